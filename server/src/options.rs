//! The flags, each of which is also a `LIMEN_*` variable.

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;
use std::time::Duration;

use axum::http::{HeaderValue, Uri};
use clap::{Parser, ValueEnum};
use limen_core::reflect::Choice;
use limen_core::{Frame, Limits};
use limen_host::Allowance;

use crate::error::AnyError;

const LONGEST_WAIT_S: f64 = 1e7;

/// Serves Limen over gRPC, gRPC-Web and JSON.
#[derive(Parser)]
#[command(name = "limen", version)]
pub struct Options {
    /// Where to listen. Port 0 takes a free one.
    #[arg(long, env = "LIMEN_LISTEN", value_name = "HOST:PORT", default_value = "127.0.0.1:50051")]
    pub listen: String,
    /// Threads that share one large call [default: one per core]
    #[arg(long, env = "LIMEN_THREADS")]
    pub threads: Option<NonZeroUsize>,
    /// A level file to build before serving, such as unreal=keep.glb. May be repeated.
    #[arg(long, env = "LIMEN_SCENE", value_name = "FRAME=FILE", value_delimiter = ',', value_parser = scene)]
    pub scene: Vec<(Frame, PathBuf)>,
    /// A folder that keeps the surveys of levels for later runs. Servers may share one.
    #[arg(long, env = "LIMEN_CACHE_DIR", value_name = "FOLDER")]
    pub cache_dir: Option<PathBuf>,
    /// A folder to record each run of ticks in, for `limen replay`.
    #[arg(long, env = "LIMEN_RECORD", value_name = "FOLDER")]
    pub record: Option<PathBuf>,
    /// Recording ends before this server's recordings pass this size together.
    #[arg(long, env = "LIMEN_RECORD_BYTES", value_name = "N", default_value_t = Allowance::DEFAULT_BYTES)]
    pub record_bytes: u64,

    /// Bearer tokens that callers may give, one a line. LIMEN_TOKEN may hold one more.
    #[arg(long, env = "LIMEN_TOKEN_FILE", value_name = "FILE", help_heading = "Security")]
    pub token_file: Option<PathBuf>,
    /// The server's certificate chain, in PEM. Turns TLS on.
    #[arg(
        long,
        env = "LIMEN_TLS_CERTIFICATE",
        value_name = "FILE",
        requires = "tls_key",
        help_heading = "Security"
    )]
    pub tls_certificate: Option<PathBuf>,
    /// Its private key, in PEM.
    #[arg(
        long,
        env = "LIMEN_TLS_KEY",
        value_name = "FILE",
        requires = "tls_certificate",
        help_heading = "Security"
    )]
    pub tls_key: Option<PathBuf>,
    /// Callers must show a certificate from one of these authorities, in PEM.
    #[arg(
        long,
        env = "LIMEN_TLS_CLIENT_CA",
        value_name = "FILE",
        requires = "tls_certificate",
        help_heading = "Security"
    )]
    pub tls_client_ca: Option<PathBuf>,
    /// A site whose pages may call, such as https://game.example. May be repeated.
    #[arg(long, env = "LIMEN_CORS_ORIGIN", value_name = "ORIGIN", value_delimiter = ',', value_parser = origin, help_heading = "Security")]
    pub cors_origin: Vec<HeaderValue>,

    /// Changes a limit on the work of one call, such as triangles=1000000. May be repeated.
    #[arg(long, env = "LIMEN_LIMIT", value_name = "NAME=VALUE", value_delimiter = ',', value_parser = limit, help_heading = "Limits")]
    pub limit: Vec<(String, u64)>,
    /// The largest request. All requests in flight may hold twice this.
    #[arg(long, env = "LIMEN_MAX_MESSAGE_BYTES", value_name = "N", default_value_t = 256 << 20, help_heading = "Limits")]
    pub max_message_bytes: usize,
    /// Agents, entities, sounds and other listed messages in one request.
    #[arg(
        long,
        env = "LIMEN_MAX_MESSAGE_ROWS",
        value_name = "N",
        default_value_t = 1_000_000,
        help_heading = "Limits"
    )]
    pub max_message_rows: usize,
    /// While the server holds more memory than this, long calls run one at a time and the others
    /// are refused [default: cache_bytes + 2 GiB]
    #[arg(long, env = "LIMEN_MAX_MEMORY_BYTES", value_name = "N", help_heading = "Limits")]
    pub max_memory_bytes: Option<usize>,
    /// Requests in flight; more are refused at once.
    #[arg(
        long,
        env = "LIMEN_MAX_REQUESTS",
        value_name = "N",
        default_value = "64",
        help_heading = "Limits"
    )]
    pub max_requests: NonZeroU32,
    /// Open streams; more are refused at once.
    #[arg(
        long,
        env = "LIMEN_MAX_STREAMS",
        value_name = "N",
        default_value = "64",
        help_heading = "Limits"
    )]
    pub max_streams: NonZeroU32,
    /// The longest that a request or a stream's tick may take.
    #[arg(long, env = "LIMEN_TIMEOUT", value_name = "SECONDS", default_value = "120", value_parser = seconds, help_heading = "Limits")]
    pub timeout: Duration,
    /// A stream that is silent for this long gets its state back and is closed.
    #[arg(long, env = "LIMEN_IDLE_TIMEOUT", value_name = "SECONDS", default_value = "300", value_parser = seconds, help_heading = "Limits")]
    pub idle_timeout: Duration,
    /// How long calls in flight may go on after SIGTERM.
    #[arg(long, env = "LIMEN_DRAIN_TIMEOUT", value_name = "SECONDS", default_value = "20", value_parser = seconds, help_heading = "Limits")]
    pub drain_timeout: Duration,

    /// What to log: error, warn, info, or debug for a line per call.
    #[arg(
        long,
        env = "LIMEN_LOG",
        value_name = "LEVEL",
        default_value = "info",
        help_heading = "Telemetry"
    )]
    pub log: tracing::Level,
    /// How to write the log, on standard error.
    #[arg(
        long,
        env = "LIMEN_LOG_FORMAT",
        value_name = "FORMAT",
        default_value = "text",
        help_heading = "Telemetry"
    )]
    pub log_format: LogFormat,
    /// An OpenTelemetry collector that takes spans over gRPC, such as http://127.0.0.1:4317. Without
    /// it, OTEL_EXPORTER_OTLP_ENDPOINT applies.
    #[arg(long, env = "LIMEN_OTLP_ENDPOINT", value_name = "URL", value_parser = collector, help_heading = "Telemetry")]
    pub otlp_endpoint: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum LogFormat {
    Text,
    Json,
}

fn limit(text: &str) -> Result<(String, u64), AnyError> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    let value = value.trim().parse()?;
    Limits::default().set(name.trim(), value)?;
    Ok((name.trim().to_owned(), value))
}

fn scene(text: &str) -> Result<(Frame, PathBuf), AnyError> {
    let expected = || format!("expected FRAME=FILE, with one of {}", Frame::NAMES.join(", "));
    let (frame, path) = text.split_once('=').ok_or_else(expected)?;
    let frame = Frame::NAMES.iter().position(|name| name.eq_ignore_ascii_case(frame.trim()));
    Ok((Frame::ALL[frame.ok_or_else(expected)?], path.into()))
}

fn seconds(text: &str) -> Result<Duration, AnyError> {
    match text.parse() {
        Ok(seconds @ 0.001..=LONGEST_WAIT_S) => Ok(Duration::from_secs_f64(seconds)),
        _ => Err(format!("expected seconds, from 0.001 to {LONGEST_WAIT_S}").into()),
    }
}

/// Browsers send an origin in lower case and with no slash at its end.
fn origin(text: &str) -> Result<HeaderValue, AnyError> {
    let origin = text.trim().trim_end_matches('/').to_ascii_lowercase();
    match origin.parse::<Uri>() {
        Ok(uri) if uri.scheme().is_some() && uri.path() == "/" && !origin.contains('*') => {
            Ok(origin.try_into()?)
        }
        _ => Err("expected SCHEME://HOST or SCHEME://HOST:PORT, with no wildcard".into()),
    }
}

pub fn collector(text: &str) -> Result<String, AnyError> {
    match text.parse::<Uri>()?.scheme_str() {
        Some("http") => Ok(text.to_owned()),
        _ => Err("expected http://HOST:PORT".into()),
    }
}
