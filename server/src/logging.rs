//! The log, and spans for an OpenTelemetry collector.

use std::collections::HashMap;

use axum::http::HeaderMap;
use opentelemetry::Context;
use opentelemetry::propagation::TextMapPropagator;
use opentelemetry::trace::{TraceContextExt, TracerProvider};
use opentelemetry_sdk::propagation::TraceContextPropagator;
use opentelemetry_sdk::trace::SdkTracerProvider;
use tracing::field::Empty;
use tracing::{Level, Span};
use tracing_opentelemetry::OpenTelemetrySpanExt;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

use crate::collector::{self, EXPORT_TIMEOUT};
use crate::error::AnyError;
use crate::options::{LogFormat, Options};

const OURS: &str = env!("CARGO_CRATE_NAME");

pub struct Logging(Option<SdkTracerProvider>);

impl Logging {
    /// It must be called inside a tokio runtime.
    pub fn start(options: &Options) -> Result<Self, AnyError> {
        let log = tracing_subscriber::fmt::layer().with_ansi(false).with_writer(std::io::stderr);
        let log = match options.log_format {
            LogFormat::Text => log.boxed(),
            LogFormat::Json => log.json().flatten_event(true).with_span_list(false).boxed(),
        };
        // The libraries' own debug lines can hold headers, and so tokens.
        let wanted = Targets::new()
            .with_default(options.log.min(Level::WARN))
            // It reports bad audio, which is the caller's to hear of and no fault of the server's.
            .with_target("symphonia", LevelFilter::OFF)
            .with_target(OURS, options.log);
        let provider = match &options.otlp_endpoint {
            Some(endpoint) => Ok(Some(collector::provider(endpoint)?)),
            None => collector::from_environment(),
        };
        let (provider, unusable) =
            provider.map_or_else(|error| (None, Some(error)), |it| (it, None));
        let spans = provider.as_ref().map(|provider| {
            tracing_opentelemetry::layer()
                .with_tracer(provider.tracer("limen"))
                .with_filter(Targets::new().with_target(OURS, Level::DEBUG))
        });
        tracing_subscriber::registry().with(log.with_filter(wanted)).with(spans).try_init()?;
        // Those variables may be set for a whole cluster, so they never keep the server from starting.
        if let Some(error) = unusable {
            tracing::warn!(%error, "no spans are exported: OTEL_EXPORTER_OTLP_* cannot be followed");
        }
        Ok(Self(provider))
    }

    /// Sends the spans that are still queued.
    pub fn flush(self) {
        if let Some(Err(error)) = self.0.map(|it| it.shutdown_with_timeout(EXPORT_TIMEOUT)) {
            tracing::warn!(%error, "some spans did not reach the collector");
        }
    }
}

/// The W3C trace context of a request, which is empty if it has none.
pub fn caller(headers: &HeaderMap) -> Context {
    let found = |name: &str| Some((name.to_owned(), headers.get(name)?.to_str().ok()?.to_owned()));
    let fields: HashMap<_, _> =
        ["traceparent", "tracestate"].into_iter().filter_map(found).collect();
    TraceContextPropagator::new().extract_with_context(&Context::new(), &fields)
}

pub fn span(call: &'static str, protocol: &'static str, caller: &Context) -> Span {
    let parent = caller.span().span_context().clone();
    let span = tracing::debug_span!(
        "call",
        otel.name = format_args!("limen.v1.Perception/{call}"),
        otel.kind = "server",
        otel.status_code = Empty,
        rpc.system = protocol,
        rpc.grpc.status_code = Empty,
        trace_id = parent.is_valid().then(|| tracing::field::display(parent.trace_id())),
    );
    // This fails only where no collector is set, and then there is nothing to join.
    let _ = span.set_parent(caller.clone());
    span
}
