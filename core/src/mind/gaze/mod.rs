//! Where the eyes go next, and how eyes, head and body get there (Hill).

mod behaviour;
mod control;
mod motor;

pub use control::{GazeCause, Glance, Situation};
pub use motor::Stance;
