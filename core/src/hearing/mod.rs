//! Hear: which sounds rise above each agent's masked threshold (Tran).

mod api;
mod call;
mod detection;
pub mod ear;
mod intelligibility;
pub mod localization;
mod masking;
mod soundscape;

pub use api::{HearRequest, HearResponse, Hearing, HearingReason, PairLoss};
pub use call::hear;
pub use soundscape::{Heard, HearingScratch, ListenOptions, Listener, Soundscape};
