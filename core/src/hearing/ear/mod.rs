//! From the sound field at the head to excitation along the cochlea.

mod filters;
mod loss;
mod sensitivity;
mod sphere;
mod transfer;

pub use filters::{Excitation, FILTERS, FilterBank, erb_hz, excite};
pub use loss::{hearing_loss_db, protection_db, working_ears};
pub use sensitivity::{BINAURAL_ADVANTAGE_DB, Patterns, Sensitivity};
pub use sphere::{interaural_level_db, interaural_time_s, low_interaural_time_s};
pub use transfer::{diffuse_gain, directional_gains, frontal_gain};
