//! `POST /v1/see` and its kin, in protobuf's JSON mapping, for callers without HTTP/2.

use std::sync::Arc;

use axum::Extension;
use axum::body::{Body, Bytes, HttpBody};
use axum::http::StatusCode;
use axum::response::Response;
use http_body_util::BodyExt;
use limen_proto::{Call, shortened};
use tonic::Status;

use crate::admission::{Seat, too_long};
use crate::compute::compute;
use crate::protocol::{Protocol, json_response};
use crate::rows;
use crate::service::{Answer, Service};

pub fn answer<C: Call>(service: &Service, bytes: Bytes) -> Result<Vec<u8>, Status> {
    if rows::json_exceeds(&bytes, service.options.max_message_rows) {
        return Err(service.too_many_rows());
    }
    let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    let request = serde_json::from_slice(json).map_err(|error| {
        Status::invalid_argument(shortened(format!("the body is not a valid request: {error}")))
    })?;
    serde_json::to_vec(&service.answer::<C>(request)?)
        .map_err(|error| Status::internal(error.to_string()))
}

pub async fn unary(answer: Answer, Extension(seat): Extension<Arc<Seat>>, body: Body) -> Response {
    let exchange = async {
        let bytes = read(body, seat.route.service.options.max_message_bytes).await?;
        compute(&seat, move |service| answer(service, bytes.into())).await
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
