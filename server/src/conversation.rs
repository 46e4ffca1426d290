//! Carries a stream's ticks, and ends it with its state when it is idle or the server stops.

use std::sync::Arc;

use axum::Extension;
use axum::extract::Request;
use axum::response::Response;
use limen_proto::v1::PerceiveStreamRequest;
use prost::Message;
use tokio::sync::mpsc::{self, Sender};
use tokio::time::timeout;
use tonic::{Code, Status};

use crate::admission::{Seat, too_slow};
use crate::compute::compute;
use crate::grpc::{self, Incoming};
use crate::logging;
use crate::observation::Observation;
use crate::protocol::Protocol;
use crate::stream::Ticks;

type Replies = Sender<Result<Vec<u8>, Status>>;

pub async fn open(Extension(seat): Extension<Arc<Seat>>, request: Request) -> Response {
    let (protocol, caller) = (Protocol::of(&request), logging::caller(request.headers()));
    let incoming = match Incoming::new(&seat, request) {
        Ok(incoming) => incoming,
        Err(refusal) => return protocol.refuse(refusal),
    };
    let (replies, mut outgoing) = mpsc::channel(1);
    // A task of its own, so that a caller who has stopped reading still times out.
    tokio::spawn(async move {
        let ended = tokio::select! {
            ended = converse(&seat, incoming, protocol, &caller, &replies) => ended,
            () = replies.closed() => return,
        };
        let patience = seat.route.service.options.idle_timeout;
        drop(seat);
        if let Err(status) = ended {
            // The caller may have gone meanwhile.
            let _ = replies.send_timeout(Err(status), patience).await;
        }
    });
    grpc::respond(futures_util::stream::poll_fn(move |context| outgoing.poll_recv(context)))
}

async fn converse(
    seat: &Arc<Seat>,
    mut incoming: Incoming,
    protocol: Protocol,
    caller: &opentelemetry::Context,
    replies: &Replies,
) -> Result<(), Status> {
    let service = &seat.route.service;
    let (idle, longest) = (service.options.idle_timeout, service.options.timeout);
    let too_idle =
        || Status::unavailable(format!("limit `idle-timeout` is {idle:?}; open another stream"));
    let mut ticks = Ticks::default();
    // Until a tick succeeds, a checkpoint would be empty, and replace the state that the caller has.
    let mut has_state = false;
    let ending = loop {
        let message = tokio::select! {
            biased;
            () = service.draining.cancelled() => break Status::unavailable("the server is stopping"),
            message = timeout(idle, incoming.next()) => message,
        };
        let bytes = match message {
            Ok(Ok(Some(bytes))) => bytes,
            Ok(Ok(None)) => return Ok(()),
            Ok(Err(status)) => break status,
            Err(_) => break too_idle(),
        };
        let observation = Observation::start(service, "PerceiveStream.tick", protocol, caller);
        let tick = compute(seat, move |service| {
            let request =
                grpc::decode::<PerceiveStreamRequest>(service, "PerceiveStreamRequest", bytes);
            let answered = request.map(|request| {
                let reply = ticks.answer(service, request);
                (reply.encode_to_vec(), Status::new(reply.error_code.into(), reply.error_message))
            });
            Ok((answered, ticks))
        });
        let answered;
        (answered, ticks) =
            match timeout(longest, tick).await.unwrap_or_else(|_| Err(too_slow(longest))) {
                Ok(outcome) => outcome,
                // A tick that is stopped halfway leaves no state to give back.
                Err(status) => {
                    observation.end(Some(&status));
                    return Err(status);
                }
            };
        seat.release_bytes();
        match answered {
            Ok((reply, status)) => {
                has_state |= status.code() == Code::Ok;
                observation.end(Some(&status));
                replies.send_timeout(Ok(reply), idle).await.map_err(|_| too_idle())?;
            }
            Err(status) => {
                observation.end(Some(&status));
                break status;
            }
        }
    };
    if has_state {
        let closing = compute(seat, move |_| Ok(ticks.closing().encode_to_vec())).await?;
        replies.send_timeout(Ok(closing), idle).await.map_err(|_| too_idle())?;
    }
    Err(ending)
}
