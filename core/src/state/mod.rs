//! The saved form of what agents carry from call to call: bytes that the caller keeps.

mod check;
mod edit;
mod envelope;
mod schema;

pub use edit::{EditStateRequest, EditStateResponse, edit_state};
pub use envelope::{check_time, restored, stored};
pub use schema::{
    Attention, Course, Encounter, FEATURES, Fact, FiniteSound, Fixation, Gaze, GazeShift, Hearsay,
    KnownGroup, Lead, Lessons, Memory, Mind, Network, PendingSound, State, Track,
};
