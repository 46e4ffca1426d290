//! The one error type of every call.

use std::fmt::Display;

/// Why a call could not be answered. "Not perceived" is a result, never an error.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The request is wrong. The text starts with the path of the field at fault.
    #[error("{0}")]
    InvalidInput(String),
    /// The request is larger than one of the [`Limits`](crate::Limits), which the text names.
    #[error("{0}")]
    LimitExceeded(String),
    /// The request names scenes, by these digests, that are not in the cache.
    #[error("unknown scenes: {}", .0.join(", "))]
    UnknownScenes(Vec<String>),
}

/// The result of a call.
pub type Result<T> = std::result::Result<T, Error>;

/// Starts the text of an error whose field is not yet known.
const UNNAMED: &str = ": ";

/// Bad input; callers add the field's path with [`Within`].
pub fn invalid(problem: impl Display) -> Error {
    Error::InvalidInput(format!("{UNNAMED}{problem}"))
}

impl Error {
    pub(crate) fn within(self, field: impl Display) -> Self {
        match self {
            Self::InvalidInput(text) => {
                let joint = if text.starts_with([':', '[']) { "" } else { "." };
                Self::InvalidInput(format!("{field}{joint}{text}"))
            }
            other => other,
        }
    }
}

/// Builds the path of a bad field from the inside out, at no cost while all is well.
pub trait Within {
    /// The error is in this field.
    fn within(self, field: &str) -> Self;
    /// The error is in this row of a list.
    fn within_row(self, list: &str, row: usize) -> Self;
}

impl<T> Within for Result<T> {
    #[inline]
    fn within(self, field: &str) -> Self {
        self.map_err(|error| error.within(field))
    }

    #[inline]
    fn within_row(self, list: &str, row: usize) -> Self {
        self.map_err(|error| error.within(format_args!("{list}[{row}]")))
    }
}

/// A name that is not among `known`, with the nearest one that is.
pub(crate) fn unknown_name(what: &str, name: &str, known: &[&str]) -> Error {
    let start: String = name.chars().take(64).flat_map(char::to_lowercase).collect();
    let likeness = |other: &str| strsim::jaro_winkler(&start, other);
    let hint = known
        .iter()
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
        .filter(|nearest| likeness(nearest) > 0.8)
        .map(|nearest| format!(" (did you mean {nearest:?}?)"))
        .unwrap_or_default();
    invalid(format_args!("unknown {what} {name:?}{hint}; choose from {}", known.join(", ")))
}
