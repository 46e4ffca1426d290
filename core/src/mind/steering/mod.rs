//! Steer: towards a goal, round what is perceived, and wider of what has led to collisions
//! (Lozano et al.).

mod call;
mod layers;
mod navigator;
mod obstacles;

pub use call::{Heading, Observation, SteerRequest, SteerResponse, steer};
pub use navigator::step;
