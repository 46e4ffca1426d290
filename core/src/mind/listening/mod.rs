//! Hearing over time: which sounds of its world each listener follows, and what it makes of them.

mod arrivals;
mod audition;
mod culling;
mod gathering;
mod habits;
mod head_turn;
mod intake;
mod lasting;
mod listen;
mod pending_sounds;
mod rousing;
mod route;
mod voices;
mod world_sounds;

pub use arrivals::Listening;
pub use audition::Alert;
pub use gathering::ListeningScratch;
pub use habits::Habits;
pub use listen::Detail;
pub use pending_sounds::PendingSounds;
pub use voices::Voice;
pub use world_sounds::WorldSounds;
