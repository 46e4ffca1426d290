//! Hear: which sounds rise above each agent's masked threshold (Tran).

mod api;
mod call;
mod detection;
pub mod ear;
mod earshot;
mod intelligibility;
mod kept_ears;
pub mod localization;
mod masking;
mod mixture;
mod prominence;
mod sound_table;
mod soundscape;
mod source;
mod streams;
mod timbre;
mod trajectory;

pub use api::{HearRequest, HearResponse, Hearing, HearingReason, PairLoss};
pub use call::hear;
pub use detection::Incoming;
pub use earshot::{Audience, Earshot};
pub use kept_ears::KeptEars;
pub use masking::{LOOKAHEAD_S, Span};
pub use mixture::{Heard, Mixture, Part};
pub use prominence::Ceiling;
pub use sound_table::{FiniteSound, SoundKey, SoundTable};
pub use soundscape::{Listener, Soundscape};
pub use source::{Source, check_sound_count, sources_of};
pub use streams::Role;
pub use trajectory::Trajectory;
