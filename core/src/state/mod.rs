//! The saved form of what agents carry from call to call: bytes that the caller keeps.

mod check;
mod edit;
mod envelope;
mod schema;

pub use edit::{EditStateRequest, EditStateResponse, edit_state};
pub use envelope::{check_time, restored, stored};
pub use schema::{
    Attention, Cluster, Course, FEATURES, Fact, Fixation, Flight, Gaze, Hearsay, Lead, Lessons,
    Memory, Mind, Network, Shift, State, Trace, Voice, Watch,
};
