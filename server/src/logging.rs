//! The log, and spans for an OpenTelemetry collector.

use std::collections::HashMap;
use std::time::Duration;

use axum::http::HeaderMap;
use opentelemetry::Context;
use opentelemetry::propagation::TextMapPropagator;
use opentelemetry::trace::{TraceContextExt, TracerProvider};
use opentelemetry_otlp::{SpanExporter, WithExportConfig};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::propagation::TraceContextPropagator;
use opentelemetry_sdk::trace::SdkTracerProvider;
use tracing::field::Empty;
use tracing::{Level, Span};
use tracing_opentelemetry::OpenTelemetrySpanExt;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::error::AnyError;
use crate::options::{LogFormat, Options};

const OURS: &str = env!("CARGO_CRATE_NAME");
const EXPORT_TIMEOUT: Duration = Duration::from_secs(3);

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
            .with_target(OURS, options.log);
        let provider = options.otlp_endpoint.as_deref().map(provider).transpose()?;
        let spans = provider.as_ref().map(|provider| {
            tracing_opentelemetry::layer()
                .with_tracer(provider.tracer("limen"))
                .with_filter(Targets::new().with_target(OURS, Level::DEBUG))
        });
        tracing_subscriber::registry().with(log.with_filter(wanted)).with(spans).try_init()?;
        Ok(Self(provider))
    }

    /// Sends the spans that are still queued.
    pub fn flush(self) {
        if let Some(Err(error)) = self.0.map(|it| it.shutdown_with_timeout(EXPORT_TIMEOUT)) {
            tracing::warn!(%error, "some spans did not reach the collector");
        }
    }
}

fn provider(endpoint: &str) -> Result<SdkTracerProvider, AnyError> {
    let exporter = SpanExporter::builder()
        .with_tonic()
        .with_endpoint(endpoint)
        .with_timeout(EXPORT_TIMEOUT)
        .build()?;
    let name = std::env::var("OTEL_SERVICE_NAME").unwrap_or_else(|_| "limen".into());
    let resource = Resource::builder().with_service_name(name).build();
    Ok(SdkTracerProvider::builder().with_resource(resource).with_batch_exporter(exporter).build())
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
