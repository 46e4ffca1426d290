//! `POST /v1/see` and its kin, in protobuf's JSON mapping, for callers without HTTP/2.

use std::sync::Arc;

use axum::Extension;
use axum::body::{Body, Bytes, HttpBody};
use axum::http::StatusCode;
use axum::response::Response;
use http_body_util::BodyExt;
use limen_host::{json_exceeds, to_protobuf};
use limen_proto::{Call, shortened};
use prost::Message;
use tonic::Status;

use crate::admission::{Seat, too_long};
use crate::compute::compute;
use crate::protocol::{Protocol, json_response};
use crate::service::{Answer, Service};

/// `name` is that of the request's message.
pub fn answer<C: Call>(service: &Service, name: &str, json: Bytes) -> Result<Vec<u8>, Status> {
    let request = C::WireRequest::decode(transcode(service, name, json)?)
        .map_err(|error| Status::internal(error.to_string()))?;
    serde_json::to_vec(&service.answer::<C>(request)?)
        .map_err(|error| Status::internal(error.to_string()))
}

fn transcode(service: &Service, name: &str, json: Bytes) -> Result<Bytes, Status> {
    if json_exceeds(&json, service.options.max_message_rows) {
        return Err(service.too_many_rows());
    }
    to_protobuf(name, &json)
        .map(Bytes::from)
        .map_err(|problem| Status::invalid_argument(shortened(problem)))
}

pub async fn unary(answer: Answer, Extension(seat): Extension<Arc<Seat>>, body: Body) -> Response {
    let exchange = async {
        let bytes = read(body, seat.route.service.options.max_message_bytes).await?;
        let reply = compute(&seat, move |service| answer(service, bytes.into())).await?;
        Ok(seat.route.service.memory.charge_reply(reply.len())?.attached_to(reply.into()))
    };
    exchange.await.map_or_else(
        |status| Protocol::Json.refuse(status),
        |body| json_response(StatusCode::OK, body),
    )
}

async fn read(mut body: Body, max_bytes: usize) -> Result<Vec<u8>, Status> {
    let mut bytes = Vec::new();
    // A stated length is refused before any of it arrives.
    while body.size_hint().lower().saturating_add(bytes.len() as u64) <= max_bytes as u64 {
        let Some(frame) = body.frame().await else { return Ok(bytes) };
        let frame = frame.map_err(|error| Status::from_error(error.into_inner()))?;
        bytes.extend_from_slice(frame.data_ref().map_or(&[], |data| data));
    }
    Err(too_long(max_bytes))
}
