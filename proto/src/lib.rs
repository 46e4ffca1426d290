//! Limen's wire types and their conversions to and from the core's. The feature `grpc` adds errors
//! as statuses, and `client` adds the client.
//!
//! The `.proto` is public. The Rust items here are internal to Limen.

mod calls;
#[cfg(feature = "client")]
mod client;
#[cfg(feature = "grpc")]
mod codec;
mod messages;
mod poses;
#[cfg(feature = "grpc")]
mod status;
pub mod v1;
mod wire;

pub use calls::{Call, call};
#[cfg(feature = "client")]
pub use client::{Client, ClientSettings, Stream};
#[cfg(feature = "grpc")]
pub use codec::Verbatim;
#[cfg(feature = "grpc")]
pub use status::{Failure, shortened, to_status};
pub use wire::Wire;

/// The schema, for reflection.
pub const DESCRIPTORS: &[u8] = include_bytes!("../generated/descriptors.binpb");
