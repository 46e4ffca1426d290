//! Generated from `limen/v1/limen.proto`.

#![allow(missing_docs, clippy::all)]

include!("../generated/limen.v1.rs");
include!(concat!(env!("OUT_DIR"), "/limen.v1.serde.rs"));
