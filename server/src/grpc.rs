//! The calls over gRPC. Tonic only frames the messages: decoding a large one is work, and is done
//! with the rest of the call.

use std::sync::Arc;

use axum::Extension;
use axum::body::{Body, Bytes};
use axum::extract::Request;
use axum::response::Response;
use futures_util::{Stream, TryStreamExt, stream};
use limen_proto::{Call, Verbatim};
use prost::Message;
use tonic::codec::EncodeBody;
use tonic::{Code, Status, Streaming};

use crate::admission::{Seat, too_long};
use crate::compute::compute;
use crate::protocol::Protocol;
use crate::rows;
use crate::service::{Answer, Service};

/// The messages of a request, not yet decoded.
pub struct Incoming {
    messages: Streaming<Bytes>,
    max_bytes: usize,
}

impl Incoming {
    pub fn new(service: &Service, request: Request) -> Self {
        let max_bytes = service.options.max_message_bytes;
        let messages = Streaming::new_request(Verbatim, request.into_body(), None, Some(max_bytes));
        Self { messages, max_bytes }
    }

    pub async fn next(&mut self) -> Result<Option<Bytes>, Status> {
        self.messages.message().await.map_err(|status| match status.code() {
            Code::OutOfRange => too_long(self.max_bytes),
            Code::Internal => Status::invalid_argument(status.message()),
            _ => status,
        })
    }
}

/// `name` is the message's, in the schema.
pub fn decode<M: Message + Default>(
    service: &Service,
    name: &str,
    bytes: Bytes,
) -> Result<M, Status> {
    if rows::protobuf_exceeds(name, &bytes, service.options.max_message_rows) {
        return Err(service.too_many_rows());
    }
    M::decode(bytes)
        .map_err(|error| Status::invalid_argument(format!("not a valid {name}: {error}")))
}

pub fn respond(messages: impl Stream<Item = Result<Vec<u8>, Status>> + Send + 'static) -> Response {
    let body = EncodeBody::new_server(
        Verbatim,
        messages.map_ok(Bytes::from),
        None,
        Default::default(),
        None,
    );
    let mut response = Response::new(Body::new(body));
    response.headers_mut().insert("content-type", tonic::metadata::GRPC_CONTENT_TYPE);
    response
}

/// `name` is that of the request's message.
pub fn answer<C: Call>(service: &Service, name: &str, request: Bytes) -> Result<Vec<u8>, Status> {
    Ok(service.answer::<C>(decode(service, name, request)?)?.encode_to_vec())
}

pub async fn unary(
    answer: Answer,
    Extension(seat): Extension<Arc<Seat>>,
    request: Request,
) -> Response {
    let exchange = async {
        let bytes = Incoming::new(&seat.route.service, request).next().await?;
        let bytes =
            bytes.ok_or_else(|| Status::invalid_argument("the request holds no message"))?;
        compute(&seat, move |service| answer(service, bytes)).await
    };
    match exchange.await {
        Ok(reply) => respond(stream::iter([Ok(reply)])),
        Err(status) => Protocol::Grpc.refuse(status),
    }
}
