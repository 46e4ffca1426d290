//! Layers that bound what is in flight: calls, their bytes and their time.

use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::Response;
use http_body::{Frame, SizeHint};
use http_body_util::BodyExt;
use tonic::Status;

use crate::memory::ASSURED_BYTES;
use crate::protocol::Protocol;
use crate::service::{Room, Route};

/// How long the rest of a refused request is read and thrown away.
const LINGER: Duration = Duration::from_secs(2);

/// One call's place in a [`Room`], and its share of the bytes in flight. It is given up when the
/// computation has stopped, which may be after the caller has gone.
pub struct Seat {
    pub route: Route,
    bytes: AtomicUsize,
}

impl Seat {
    fn take(route: Route) -> Result<Arc<Self>, Status> {
        let Room { flag, size, occupied } = route.room();
        if occupied.inc() >= i64::from(*size) {
            occupied.dec();
            return Err(Status::resource_exhausted(format!(
                "the server is full: limit `{flag}` is {size}; try again soon"
            )));
        }
        Ok(Arc::new(Self { route, bytes: AtomicUsize::new(0) }))
    }

    fn hold(&self, more_bytes: usize) -> Result<(), Status> {
        let service = &self.route.service;
        let own = self.bytes.fetch_add(more_bytes, Relaxed) + more_bytes;
        let all = service.metrics.request_bytes.inc_by(more_bytes as i64) as usize + more_bytes;
        if own > ASSURED_BYTES && all > service.options.max_message_bytes.saturating_mul(2) {
            return Err(Status::resource_exhausted(
                "the server is full: requests in flight hold twice `max-message-bytes`; try again soon",
            ));
        }
        Ok(())
    }

    /// Holds a whole message, which is more than was read if it came compressed.
    pub fn hold_message(&self, bytes: usize) -> Result<(), Status> {
        match bytes.saturating_sub(self.bytes.load(Relaxed)) {
            0 => Ok(()),
            more_bytes => self.hold(more_bytes),
        }
    }

    /// The message that was read has been answered.
    pub fn release_bytes(&self) {
        self.route.service.metrics.request_bytes.dec_by(self.bytes.swap(0, Relaxed) as i64);
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.release_bytes();
        self.route.room().occupied.dec();
    }
}

/// Gives the request a [`Seat`], or refuses it before its body is read.
pub async fn seat(State(route): State<Route>, mut request: Request, next: Next) -> Response {
    match Seat::take(route) {
        Ok(seat) => {
            request.extensions_mut().insert(Arc::clone(&seat));
            next.run(request.map(|body| Body::new(Counted { body, seat }))).await
        }
        Err(refusal) => refuse(request, refusal),
    }
}

/// Refuses a request whose body has not been read.
pub fn refuse(request: Request, refusal: Status) -> Response {
    let protocol = Protocol::of(&request);
    discard(request.into_body());
    protocol.refuse(refusal)
}

/// Drops the call at the caller's deadline or the server's, which stops its computation.
pub async fn deadline(State(route): State<Route>, request: Request, next: Next) -> Response {
    let (protocol, longest) = (Protocol::of(&request), route.service.options.timeout);
    let asked = request.headers().get("grpc-timeout").and_then(|it| timeout(it.to_str().ok()?));
    let asked = asked.filter(|&asked| asked < longest);
    let answered = tokio::time::timeout(asked.unwrap_or(longest), next.run(request)).await;
    answered.unwrap_or_else(|_| {
        protocol.refuse(match asked {
            Some(_) => Status::deadline_exceeded("the caller's deadline has passed"),
            None => too_slow(longest),
        })
    })
}

pub fn too_slow(timeout: Duration) -> Status {
    Status::deadline_exceeded(format!("limit `timeout` is {timeout:?}, but the call needs longer"))
}

pub fn too_long(max_message_bytes: usize) -> Status {
    Status::out_of_range(format!(
        "limit `max-message-bytes` is {max_message_bytes}, but the request is longer"
    ))
}

/// Reads gRPC's form of a duration, such as `250m`.
fn timeout(text: &str) -> Option<Duration> {
    let (count, unit) = text.split_at_checked(text.len().checked_sub(1)?)?;
    let unit = match unit {
        "H" => Duration::from_secs(3600),
        "M" => Duration::from_secs(60),
        "S" => Duration::from_secs(1),
        "m" => Duration::from_millis(1),
        "u" => Duration::from_micros(1),
        "n" => Duration::from_nanos(1),
        _ => return None,
    };
    unit.checked_mul(count.parse().ok()?)
}

/// Closing on a caller that is still sending resets its connection, and it never reads why.
fn discard(mut body: Body) {
    if !body.is_end_stream()
        && let Ok(runtime) = tokio::runtime::Handle::try_current()
    {
        let read_to_end = async move { while let Some(Ok(_)) = body.frame().await {} };
        runtime.spawn(tokio::time::timeout(LINGER, read_to_end));
    }
}

/// A request's body, charged to its seat as it arrives.
struct Counted {
    body: Body,
    seat: Arc<Seat>,
}

impl HttpBody for Counted {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context,
    ) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        let frame = ready!(Pin::new(&mut self.body).poll_frame(context));
        Poll::Ready(frame.map(|frame| {
            let frame = frame.map_err(|_| Status::aborted("the request is cut short"))?;
            self.seat.hold(frame.data_ref().map_or(0, Bytes::len))?;
            Ok(frame)
        }))
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        discard(std::mem::take(&mut self.body));
    }
}
