//! Remember: a bounded store of what each agent has perceived (Xue et al.).

mod api;
mod fusion;
mod store;

pub use api::{
    Forgetting, ForgettingReason, Percept, Recollection, RememberRequest, RememberResponse, Sensor,
    remember, valid_capacity,
};
pub use fusion::Clue;
