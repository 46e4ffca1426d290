//! Limen's service: gRPC, gRPC-Web and JSON on one port.
//!
//! The flags and routes are public. The Rust items here are internal to Limen.

mod admission;
mod auth;
mod collector;
mod command;
mod compute;
mod connections;
mod conversation;
mod error;
mod files;
mod grpc;
mod json;
mod kept_rows;
mod logging;
mod memory;
mod metrics;
mod observation;
mod options;
mod origin;
mod preload;
mod protocol;
mod routes;
mod service;
mod stream;

pub use command::run;
