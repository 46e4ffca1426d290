//! What all routes share.

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Arc;

use limen_core::{Engine, Limits};
use limen_host::{RecordingFolder, open_cache_dir};
use limen_proto::{Call, Wire, to_status};
use prometheus_client::metrics::gauge::Gauge;
use prost::bytes::Bytes;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
use tonic::Status;

use crate::error::AnyError;
use crate::memory::{CALLS_BYTES, Memory, cache_bytes_within, cap_bytes};
use crate::metrics::Metrics;
use crate::options::Options;

/// A bounded number of calls of one kind.
pub struct Room {
    /// The flag that sets `size`.
    pub flag: &'static str,
    pub size: u32,
    pub occupied: Gauge,
}

/// One call in one protocol, from the bytes of a request to those of its reply. Handlers take it as
/// a pointer, so that they are compiled once for all calls.
pub type Answer = fn(&Service, Bytes) -> Result<Vec<u8>, Status>;

pub struct Service {
    pub options: Options,
    pub engine: Engine,
    pub recordings: Option<RecordingFolder>,
    pub metrics: Metrics,
    pub memory: Memory,
    pub requests: Room,
    pub streams: Room,
    /// Cancelled at SIGTERM.
    pub draining: CancellationToken,
    /// One for each thread: small calls run in order, and none waits long behind a large one.
    turns: Semaphore,
    /// Prepare has a queue of its own, so that no tick ever waits for its turn to end.
    prepare_turns: Semaphore,
}

impl Service {
    pub fn new(options: Options) -> Result<Self, AnyError> {
        let mut limits = Limits::default();
        if let Some(cap_bytes) = cap_bytes() {
            limits.cache_bytes = limits.cache_bytes.min(cache_bytes_within(cap_bytes));
        }
        options.limit.iter().try_for_each(|(name, value)| limits.set(name, *value))?;
        let threads = options.threads.or_else(|| std::thread::available_parallelism().ok());
        let archive = options.cache_dir.as_deref().map(open_cache_dir).transpose();
        let archive = archive.map_err(|error| format!("--cache-dir: {error}"))?;
        let engine = Engine::with_archive(threads, limits.clone(), archive);
        let open = |path: &Path| {
            engine.keep_scene_sources();
            RecordingFolder::open(path, options.record_bytes).map_err(|error| {
                format!("--record: cannot create the folder {}: {error}", path.display())
            })
        };
        let recordings = options.record.as_deref().map(open).transpose()?;
        let metrics = Metrics::new();
        let max_memory_bytes = options
            .max_memory_bytes
            .unwrap_or_else(|| CALLS_BYTES.saturating_add(limits.cache_bytes as usize));
        Ok(Self {
            memory: Memory::new(
                max_memory_bytes,
                metrics.reply_bytes.clone(),
                metrics.kept_row_bytes.clone(),
            ),
            engine,
            recordings,
            requests: Room {
                flag: "max-requests",
                size: options.max_requests.get(),
                occupied: metrics.requests.clone(),
            },
            streams: Room {
                flag: "max-streams",
                size: options.max_streams.get(),
                occupied: metrics.streams.clone(),
            },
            draining: CancellationToken::new(),
            turns: Semaphore::new(threads.map_or(1, NonZeroUsize::get).min(Semaphore::MAX_PERMITS)),
            prepare_turns: Semaphore::new(1),
            metrics,
            options,
        })
    }

    pub fn too_many_rows(&self) -> Status {
        Status::out_of_range(format!(
            "limit `max-message-rows` is {}, but the request lists more",
            self.options.max_message_rows
        ))
    }

    /// Converts a request, has the core answer it, and converts the answer.
    pub fn answer<C: Call>(&self, request: C::WireRequest) -> Result<C::WireResponse, Status> {
        Wire::from_wire(request, C::Request::default())
            .and_then(|request| match &self.recordings {
                Some(folder) => {
                    C::run_with(&self.engine, &request, &|it| folder.perceive(&self.engine, it))
                }
                None => C::run(&self.engine, &request),
            })
            .map(Wire::into_wire)
            .map_err(|error| to_status(&error))
    }
}

/// One call of the service, as its layers know it.
#[derive(Clone)]
pub struct Route {
    pub service: Arc<Service>,
    pub call: &'static str,
    pub is_stream: bool,
}

impl Route {
    pub fn room(&self) -> &Room {
        if self.is_stream { &self.service.streams } else { &self.service.requests }
    }

    pub fn turns(&self) -> &Semaphore {
        if self.call == "Prepare" { &self.service.prepare_turns } else { &self.service.turns }
    }
}
