//! What `/metrics` shows.

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

type Labels<const N: usize> = [(&'static str, &'static str); N];

pub struct Metrics {
    registry: Registry,
    pub calls: Family<Labels<3>, Counter>,
    pub durations: Family<Labels<1>, Histogram, fn() -> Histogram>,
    pub requests: Gauge,
    pub streams: Gauge,
    pub request_bytes: Gauge,
    pub reply_bytes: Gauge,
    pub kept_row_bytes: Gauge,
}

impl Metrics {
    pub fn new() -> Self {
        let mut it = Self {
            registry: Registry::with_prefix("limen"),
            calls: Family::default(),
            durations: Family::new_with_constructor(|| {
                Histogram::new(exponential_buckets(0.000_25, 2.0, 18))
            }),
            requests: Gauge::default(),
            streams: Gauge::default(),
            request_bytes: Gauge::default(),
            reply_bytes: Gauge::default(),
            kept_row_bytes: Gauge::default(),
        };
        let registry = &mut it.registry;
        registry.register("calls", "Calls that have ended", it.calls.clone());
        registry.register("call_duration_seconds", "Of answered calls", it.durations.clone());
        registry.register("requests_in_flight", "Admitted and not yet ended", it.requests.clone());
        registry.register("streams_open", "Admitted and not yet closed", it.streams.clone());
        registry.register("request_bytes", "Held by calls in flight", it.request_bytes.clone());
        registry.register("reply_bytes", "Made and not yet sent", it.reply_bytes.clone());
        registry.register("kept_row_bytes", "Kept by streams", it.kept_row_bytes.clone());
        it
    }

    /// In the OpenMetrics format.
    pub fn text(&self) -> String {
        let mut text = String::new();
        // Writing to a string cannot fail.
        let _ = prometheus_client::encoding::text::encode(&mut text, &self.registry);
        text
    }
}
