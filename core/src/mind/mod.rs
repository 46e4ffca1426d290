//! What an agent makes of its senses over time. Each faculty keeps its own part of the state.

pub mod anticipation;
pub mod attention;
pub mod awareness;
pub mod category;
pub mod conditioning;
pub mod events;
pub mod expectations;
pub mod faculties;
pub mod forgetting;
pub mod gaze;
pub mod glimpse;
pub mod listening;
pub mod memory;
pub mod refresh;
pub mod sharing;
pub mod sighting;
pub mod steering;
pub mod suspicion;
pub mod tick;
