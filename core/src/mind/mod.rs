//! What an agent makes of its senses over time. Each faculty keeps its own part of the state.

pub mod attention;
pub mod awareness;
pub mod category;
pub mod conditioning;
pub mod events;
pub mod gaze;
pub mod listening;
pub mod memory;
pub mod sharing;
pub mod steering;
