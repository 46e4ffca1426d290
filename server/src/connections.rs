//! Accepts connections, with or without TLS, and drains them.

use std::pin::pin;
use std::time::Duration;

use axum::{Extension, Router};
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use hyper_util::server::conn::auto::Builder;
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::time::timeout;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::server::TlsStream;
use tokio_util::either::Either;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tower_layer::Layer;

use crate::auth::Certified;
use crate::error::AnyError;
use crate::service::Service;

/// For a new connection to say something, and to finish its handshake.
const GREETING_TIMEOUT: Duration = Duration::from_secs(10);
/// Pings find the clients that vanished without closing. Their own pings are never refused.
const PING_INTERVAL: Duration = Duration::from_secs(60);
/// After the system runs out of descriptors, the next accept would fail as well.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);
/// Above the limits on calls, so that overload is refused rather than queued in the client.
const SPARE_HTTP2_STREAMS: u32 = 1024;

/// One type for both, so that hyper is compiled once.
type Socket = Either<TcpStream, TlsStream<TcpStream>>;

#[derive(Clone)]
struct Http {
    builder: Builder<TokioExecutor>,
    tls: Option<TlsAcceptor>,
    router: Router,
    draining: CancellationToken,
}

/// Serves until `stop` resolves and the calls in flight are answered.
pub async fn serve(
    listener: TcpListener,
    tls: Option<TlsAcceptor>,
    router: Router,
    service: &Service,
    stop: impl Future<Output = ()>,
) {
    let mut builder = Builder::new(TokioExecutor::new());
    builder.http1().timer(TokioTimer::new()).header_read_timeout(service.options.idle_timeout);
    let calls = service.requests.size.saturating_add(service.streams.size);
    builder
        .http2()
        .timer(TokioTimer::new())
        .adaptive_window(true)
        .max_concurrent_streams(calls.saturating_add(SPARE_HTTP2_STREAMS))
        .keep_alive_interval(PING_INTERVAL)
        .keep_alive_timeout(PING_INTERVAL);
    let http = Http { builder, tls, router, draining: service.draining.clone() };
    let (open, mut stop) = (TaskTracker::new(), pin!(stop));
    loop {
        let accepted = tokio::select! {
            accepted = listener.accept() => accepted,
            () = &mut stop => break,
        };
        match accepted {
            Ok((socket, peer)) => {
                let http = http.clone();
                open.spawn(async move {
                    if let Err(error) = http.greet(socket).await {
                        tracing::debug!(%peer, %error, "a connection broke");
                    }
                });
            }
            Err(error) => {
                tracing::warn!(%error, "cannot accept a connection");
                tokio::time::sleep(ACCEPT_PAUSE).await;
            }
        }
    }
    drop(listener);
    tracing::info!(connections = open.len(), "draining");
    service.draining.cancel();
    open.close();
    if timeout(service.options.drain_timeout, open.wait()).await.is_err() {
        tracing::warn!(connections = open.len(), "the drain timeout has passed");
    }
}

impl Http {
    async fn greet(self, socket: TcpStream) -> Result<(), AnyError> {
        socket.set_nodelay(true)?;
        let mut first_byte = [0];
        let spoken = timeout(GREETING_TIMEOUT, socket.peek(&mut first_byte));
        let Some(spoken) = self.draining.run_until_cancelled(spoken).await else { return Ok(()) };
        spoken??;
        let Some(tls) = &self.tls else { return self.converse(Either::Left(socket), None).await };
        let socket = timeout(GREETING_TIMEOUT, tls.accept(socket)).await??;
        let certified = socket.get_ref().1.peer_certificates().map(|_| Certified);
        self.converse(Either::Right(socket), certified).await
    }

    async fn converse(&self, socket: Socket, certified: Option<Certified>) -> Result<(), AnyError> {
        let router = TowerToHyperService::new(Extension(certified).layer(self.router.clone()));
        let mut connection = pin!(self.builder.serve_connection(TokioIo::new(socket), router));
        if let Some(ended) = self.draining.run_until_cancelled(connection.as_mut()).await {
            return ended;
        }
        connection.as_mut().graceful_shutdown();
        connection.await
    }
}
