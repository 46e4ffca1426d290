//! Auralize: the impulse response of a level, and sound played through it (Astheimer).

mod api;
mod beam_count;
mod beams;
mod call;
mod decay;
mod echogram;
mod images;
mod paths;
mod playback;
mod rays;
mod render;
mod setting;
mod shoebox;

pub use api::{AuralizeMethod, AuralizeRequest, AuralizeResponse, Echo};
pub use call::auralize;
