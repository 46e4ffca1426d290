//! Remember: a bounded store of what each agent has perceived (Xue et al.).

mod api;
mod call;
mod fusion;
mod store;
mod track;

pub use api::{
    Forgetting, ForgettingReason, Percept, Recollection, RememberRequest, RememberResponse, Sensor,
    valid_capacity,
};
pub use call::remember;
pub use fusion::{Clue, fuse};
pub use store::Memory;
pub use track::Track;
