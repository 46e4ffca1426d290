//! Errors as codes with messages. The codes are gRPC's, so that a client handles both ways alike.

use limen_core::Error;

/// The call succeeded.
pub const LIMEN_OK: i32 = 0;
/// An argument or the request is wrong. The message names the field.
pub const LIMEN_INVALID_INPUT: i32 = 3;
/// The request names scenes that the engine no longer holds. Load them again.
pub const LIMEN_UNKNOWN_SCENES: i32 = 5;
/// The request is larger than one of the engine's limits.
pub const LIMEN_LIMIT_EXCEEDED: i32 = 11;
/// There is no call of that name.
pub const LIMEN_UNKNOWN_CALL: i32 = 12;
/// A fault in Limen. The handles can still be used.
pub const LIMEN_INTERNAL: i32 = 13;

pub(crate) struct Failure {
    pub code: i32,
    pub message: String,
}

pub(crate) type Outcome<T> = Result<T, Failure>;

impl Failure {
    pub fn invalid(message: impl Into<String>) -> Self {
        Self { code: LIMEN_INVALID_INPUT, message: message.into() }
    }

    pub fn internal(message: impl ToString) -> Self {
        Self { code: LIMEN_INTERNAL, message: message.to_string() }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let code = match error {
            Error::InvalidInput(_) => LIMEN_INVALID_INPUT,
            Error::LimitExceeded(_) => LIMEN_LIMIT_EXCEEDED,
            Error::UnknownScenes(_) => LIMEN_UNKNOWN_SCENES,
            _ => LIMEN_INTERNAL,
        };
        Self { code, message: error.to_string() }
    }
}
