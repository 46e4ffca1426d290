//! Reads requests in protobuf's JSON mapping.

mod scalar;
mod transcode;

pub use transcode::to_protobuf;
