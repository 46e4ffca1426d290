//! What an agent has made of each thing in view: whether it has noticed it, how well it has made
//! it out, and whether it has grown used to it.

mod dwelling;
mod encounter;
mod encounters;
mod fading;
mod meter;
mod motion;
mod review;

pub use dwelling::{Stir, StirCause, Stirrings};
pub use encounters::Awareness;
pub use meter::AwarenessMeter;
