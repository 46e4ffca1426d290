//! Steer: towards a goal, round what is perceived, and wider of what has led to collisions
//! (Lozano et al.).

mod api;
mod call;
mod layers;
mod navigator;
mod obstacles;
mod stairs;

pub use api::{Heading, Observation, SteerRequest, SteerResponse};
pub use call::steer;
pub use navigator::{Navigator, Step};
