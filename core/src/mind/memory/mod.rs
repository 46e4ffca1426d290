//! Remember: a bounded store of what each agent has perceived (Xue et al.).

mod api;
mod belief;
mod call;
mod fusion;
mod store;
mod track;

pub use api::{
    Forgetting, ForgettingReason, Percept, Recollection, RememberRequest, RememberResponse, Sensor,
    valid_capacity,
};
pub use belief::{Change, Facts, Revision};
pub use call::remember;
pub use fusion::{Clue, fuse};
pub use store::{Grip, Memory};
pub use track::{PREDICTION_S, Track, TrackKey, is_all_where_expected, is_where_expected};
