//! Perceive: one whole tick. It runs the senses and the mind in order, and holds no model of its own.

mod agent_tick;
mod api;
mod peek;
mod session;
mod telling;
mod tick;
pub mod undo;
mod workspace;
mod worlds;

pub use api::{PerceiveRequest, PerceiveResponse};
pub use session::Session;
