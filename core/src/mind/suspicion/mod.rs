//! A guard's unease: one level that rises with what matters, and decays. It is a device for games,
//! and all its constants are Limen's own.

mod api;
mod colleagues;
mod evidence;
mod unease;

pub use api::{AlertLevel, Suspicion, SuspicionCause};
pub use colleagues::Colleagues;
pub use evidence::Evidence;
pub use unease::Unease;
