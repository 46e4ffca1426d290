//! The saved form of what agents carry from call to call: bytes that the caller keeps.

mod check;
mod edit;
mod envelope;
mod expansion;
mod migrate;
pub mod saved;

pub use edit::{EditStateRequest, EditStateResponse, edit_state};
pub use envelope::check_time;
