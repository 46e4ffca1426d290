//! How sound gets from a source to a listener: a few arrivals, and a diffuse field.

mod air;
mod arrival;
mod cabin;
mod coupled_rooms;
mod cut_plane;
mod diffuse_field;
mod directions;
mod doors;
mod edges;
mod endpoint;
mod fingerprints;
mod gain_bounds;
mod interior;
mod iso9613_2;
mod kept_endpoints;
mod numbering;
mod paths;
mod placed_tile;
mod prepare;
mod propagation;
mod refraction;
mod reverberation;
pub mod space;
mod string_pull;
mod ways;

pub use air::{Air, FASTEST_MACH, ROOM_SOUND_SPEED_M_S};
pub use arrival::{Reception, Transducer};
pub use cabin::Cabin;
pub use directions::{OFF_SURFACE_M, scattered, spread_direction};
pub use endpoint::Endpoint;
pub use iso9613_2::screening;
pub use kept_endpoints::KeptEndpoints;
pub use prepare::{PrepareRequest, PrepareResponse, prepare};
pub use propagation::{Propagation, Thoroughness};
pub use reverberation::decay_time_s;
