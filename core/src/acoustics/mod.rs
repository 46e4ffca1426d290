//! How sound gets from a source to a listener: a few arrivals, and a diffuse field.

mod air;
mod arrival;
mod coupled_rooms;
mod cut_plane;
mod directions;
mod doors;
mod edges;
mod iso9613_2;
mod paths;
mod propagation;
mod reverberation;
pub mod space;
mod string_pull;

pub use air::{Air, FASTEST_MACH, ROOM_SOUND_SPEED_M_S};
pub use arrival::{Arrival, Reception, Transducer};
pub use directions::{OFF_SURFACE_M, scattered, spread_direction};
pub use propagation::{Endpoint, Propagation};
pub use reverberation::decay_time_s;
