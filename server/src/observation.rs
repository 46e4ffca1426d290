//! Counts, times, logs and traces each call. Labels are constants, never a caller's text.

use std::sync::Arc;
use std::time::Instant;

use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::Response;
use tonic::{Code, Status};
use tracing::Span;

use crate::logging;
use crate::protocol::Protocol;
use crate::service::{Route, Service};

/// By gRPC's numbers.
#[rustfmt::skip]
const CODES: [&str; 17] = [
    "OK", "CANCELLED", "UNKNOWN", "INVALID_ARGUMENT", "DEADLINE_EXCEEDED", "NOT_FOUND",
    "ALREADY_EXISTS", "PERMISSION_DENIED", "RESOURCE_EXHAUSTED", "FAILED_PRECONDITION", "ABORTED",
    "OUT_OF_RANGE", "UNIMPLEMENTED", "INTERNAL", "UNAVAILABLE", "DATA_LOSS", "UNAUTHENTICATED",
];

/// The codes that make a server's span an error, by OpenTelemetry's conventions for gRPC.
const SERVER_FAULTS: [Code; 6] = [
    Code::Unknown,
    Code::DeadlineExceeded,
    Code::Unimplemented,
    Code::Internal,
    Code::Unavailable,
    Code::DataLoss,
];

/// A call under way. One that is dropped before it ends was cancelled.
pub struct Observation {
    service: Arc<Service>,
    call: &'static str,
    protocol: &'static str,
    span: Span,
    started: Instant,
    status: Status,
}

impl Observation {
    pub fn start(
        service: &Arc<Service>,
        call: &'static str,
        protocol: Protocol,
        caller: &opentelemetry::Context,
    ) -> Self {
        Self {
            service: Arc::clone(service),
            call,
            protocol: protocol.name(),
            span: logging::span(call, protocol.name(), caller),
            started: Instant::now(),
            status: Status::cancelled(""),
        }
    }

    pub fn end(mut self, refusal: Option<&Status>) {
        self.status = refusal.cloned().unwrap_or_else(|| Status::ok(""));
    }
}

impl Drop for Observation {
    fn drop(&mut self) {
        let Self { service, call, protocol, span, started, status } = &*self;
        let (code, seconds) = (CODES[status.code() as usize], started.elapsed().as_secs_f64());
        let labels = [("call", *call), ("protocol", *protocol), ("code", code)];
        service.metrics.calls.get_or_create(&labels).inc();
        span.record("rpc.grpc.status_code", status.code() as i64);
        if status.code() == Code::Ok {
            service.metrics.durations.get_or_create(&[("call", *call)]).observe(seconds);
        } else if SERVER_FAULTS.contains(&status.code()) {
            span.record("otel.status_code", "ERROR");
        }
        // Debug formatting escapes the caller's text, so that it cannot forge a line of the log.
        let error = (!status.message().is_empty()).then(|| tracing::field::debug(status.message()));
        if status.code() == Code::Internal {
            tracing::error!(parent: span, call, protocol, code, seconds, error, "call");
        } else {
            tracing::debug!(parent: span, call, protocol, code, seconds, error, "call");
        }
    }
}

pub async fn layer(State(route): State<Route>, request: Request, next: Next) -> Response {
    let caller = logging::caller(request.headers());
    let observation =
        Observation::start(&route.service, route.call, Protocol::of(&request), &caller);
    let response = next.run(request).await;
    observation.end(response.extensions().get());
    response
}
