//! The calls over gRPC. Tonic only frames the messages: decoding a large one is work, and is done
//! with the rest of the call.

use std::sync::Arc;

use axum::Extension;
use axum::body::{Body, Bytes};
use axum::extract::Request;
use axum::http::HeaderValue;
use axum::response::Response;
use futures_util::{Stream, TryStreamExt, stream};
use http_body_util::BodyExt;
use limen_proto::{Call, Verbatim};
use prost::Message;
use tonic::codec::{CompressionEncoding, EncodeBody};
use tonic::metadata::MetadataValue;
use tonic::{Code, Status, Streaming};

use crate::admission::{Seat, too_long};
use crate::compute::compute;
use crate::protocol::Protocol;
use crate::service::{Answer, Service};

pub const ACCEPT_ENCODING: &str = "grpc-accept-encoding";
const ENCODINGS: &str = "identity,gzip";

/// The messages of a request, not yet decoded.
pub struct Incoming {
    messages: Streaming<Bytes>,
    seat: Arc<Seat>,
}

impl Incoming {
    pub fn new(seat: &Arc<Seat>, request: Request) -> Result<Self, Status> {
        let encoding = match request.headers().get("grpc-encoding").map(HeaderValue::as_bytes) {
            None | Some(b"identity") => None,
            Some(b"gzip") => Some(CompressionEncoding::Gzip),
            Some(other) => return Err(unknown_encoding(&String::from_utf8_lossy(other))),
        };
        let max_bytes = Some(seat.route.service.options.max_message_bytes);
        let messages = Streaming::new_request(Verbatim, request.into_body(), encoding, max_bytes);
        Ok(Self { messages, seat: Arc::clone(seat) })
    }

    pub async fn next(&mut self) -> Result<Option<Bytes>, Status> {
        let too_long = || too_long(self.seat.route.service.options.max_message_bytes);
        let message = self.messages.message().await.map_err(|status| match status.code() {
            Code::OutOfRange => too_long(),
            // Tonic's code for a message that unpacks past the limit would invite a retry.
            Code::ResourceExhausted if status.message().contains("decompressing") => too_long(),
            Code::Internal => Status::invalid_argument(status.message()),
            _ => status,
        })?;
        self.seat.hold_message(message.as_ref().map_or(0, Bytes::len))?;
        Ok(message)
    }
}

fn unknown_encoding(name: &str) -> Status {
    let mut refusal =
        Status::unimplemented(format!("grpc-encoding: must be gzip or identity, not {name:.60}"));
    refusal.metadata_mut().insert(ACCEPT_ENCODING, MetadataValue::from_static(ENCODINGS));
    refusal
}

/// `name` is the message's, in the schema.
pub fn decode<M: Message + Default>(
    service: &Service,
    name: &str,
    bytes: Bytes,
) -> Result<M, Status> {
    if limen_host::protobuf_exceeds(name, &bytes, service.options.max_message_rows) {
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
    response.headers_mut().insert(ACCEPT_ENCODING, HeaderValue::from_static(ENCODINGS));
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
        let bytes = Incoming::new(&seat, request)?.next().await?;
        let bytes =
            bytes.ok_or_else(|| Status::invalid_argument("the request holds no message"))?;
        let reply = compute(&seat, move |service| answer(service, bytes)).await?;
        let mut charge = Some(seat.route.service.memory.charge_reply(reply.len())?);
        // Tonic copies the reply into the body's one frame of data, so that is what is charged.
        let mut charged = move |data| match charge.take() {
            Some(charge) => charge.attached_to(data),
            None => data,
        };
        let response = respond(stream::iter([Ok(reply)]));
        Ok(response.map(|body| Body::new(body.map_frame(move |it| it.map_data(&mut charged)))))
    };
    exchange.await.unwrap_or_else(|status| Protocol::Grpc.refuse(status))
}
