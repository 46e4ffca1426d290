//! Reads requests and options, and writes replies.

use limen_proto::{Call, Wire};
use prost::Message;
use serde::de::DeserializeOwned;

use crate::status::{Failure, Outcome};

/// Requests and replies are protobuf's binary encoding.
pub const LIMEN_PROTOBUF: i32 = 0;
/// Requests and replies are protobuf's JSON mapping, in UTF-8.
pub const LIMEN_JSON: i32 = 1;

#[derive(Clone, Copy)]
enum Encoding {
    Protobuf,
    Json,
}

#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub name: &'a str,
    encoding: Encoding,
    bytes: &'a [u8],
}

impl<'a> Request<'a> {
    pub fn new(name: &'a str, encoding: i32, bytes: &'a [u8]) -> Outcome<Self> {
        let encoding = match encoding {
            LIMEN_PROTOBUF => Encoding::Protobuf,
            LIMEN_JSON => Encoding::Json,
            other => {
                let problem =
                    format!("encoding: must be LIMEN_PROTOBUF or LIMEN_JSON, not {other}");
                return Err(Failure::invalid(problem));
            }
        };
        Ok(Self { name, encoding, bytes })
    }

    /// `message` is the request's name in the schema.
    pub fn read<C: Call>(self, message: &str) -> Outcome<C::Request> {
        let decoded = match self.encoding {
            Encoding::Protobuf => C::WireRequest::decode(self.bytes),
            Encoding::Json => C::WireRequest::decode(
                &limen_host::to_protobuf(message, self.bytes).map_err(Failure::invalid)?[..],
            ),
        };
        let wire =
            decoded.map_err(|error| Failure::invalid(format!("not a valid {message}: {error}")))?;
        Ok(Wire::from_wire(wire, C::Request::default())?)
    }

    pub fn write<C: Call>(self, response: C::Response) -> Outcome<Vec<u8>> {
        let wire: C::WireResponse = response.into_wire();
        match self.encoding {
            Encoding::Protobuf => Ok(wire.encode_to_vec()),
            Encoding::Json => serde_json::to_vec(&wire).map_err(Failure::internal),
        }
    }
}

/// No text means the defaults.
pub(crate) fn options<T: DeserializeOwned + Default>(json: &str) -> Outcome<T> {
    if json.is_empty() {
        return Ok(T::default());
    }
    serde_json::from_str(json).map_err(|error| Failure::invalid(format!("options: {error}")))
}
