//! The command line that `limen-server` and `limen serve` share.

use std::ffi::OsString;
use std::sync::Arc;

use clap::Parser;
use tokio::net::TcpListener;

use crate::auth::Auth;
use crate::error::AnyError;
use crate::logging::Logging;
use crate::options::Options;
use crate::preload::preload;
use crate::service::Service;
use crate::{connections, files, routes};

/// Serves as `arguments` say until interrupted, and gives the exit code.
pub fn run(program: &str, arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let options = match Options::try_parse_from([program.into()].into_iter().chain(arguments)) {
        Ok(options) => options,
        Err(usage) => {
            // With the output closed there is no one to tell.
            let _ = usage.print();
            return usage.exit_code() as u8;
        }
    };
    start(options).map_or_else(
        |error| {
            eprintln!("{program}: {error}");
            1
        },
        |()| 0,
    )
}

fn start(options: Options) -> Result<(), AnyError> {
    // Each call computes on a thread of its own, and a stream's may overlap its cancelled last.
    let calls = options.max_requests.get() as usize + 2 * options.max_streams.get() as usize;
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .max_blocking_threads(calls + 1)
        .enable_all()
        .build()?;
    let logging = runtime.block_on(async { Logging::start(&options) })?;
    let served = runtime.block_on(serve(options));
    logging.flush();
    // A scene that is still being built for no one must not hold up the exit.
    runtime.shutdown_background();
    served
}

async fn serve(options: Options) -> Result<(), AnyError> {
    let (auth, tls) = (Auth::new(&options)?, files::tls(&options)?);
    let service = Arc::new(Service::new(options)?);
    let options = &service.options;
    preload(&service)?;
    let stop = stop_signal()?;
    let listener = TcpListener::bind(&options.listen).await;
    let listener =
        listener.map_err(|error| format!("cannot listen on {}: {error}", options.listen))?;
    let address = listener.local_addr()?;
    if let Some(risk) = auth.risk(address.ip(), tls.is_some()) {
        tracing::warn!(%address, "{risk}");
    }
    let router = routes::router(&service, auth).await?;
    // Scripts read the port from this line.
    println!("listening on {address}");
    tracing::info!(%address, tls = tls.is_some(), version = env!("CARGO_PKG_VERSION"), "serving");
    connections::serve(listener, tls, router, &service, stop).await;
    Ok(())
}

#[cfg(unix)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(windows)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}
