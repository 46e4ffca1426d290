//! Where the eyes go next, and how eyes, head and body get there (Hill).

mod api;
mod behaviour;
mod control;
mod motor;
mod scanpath;
mod situation;

pub use api::{GazeCause, Glance};
pub use control::{Gaze, Orientation};
pub use motor::Stance;
pub use situation::Situation;
