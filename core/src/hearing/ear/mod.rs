//! From the sound field at the head to excitation along the cochlea.

mod filters;
mod loss;
mod loudness;
mod sensitivity;
mod sphere;
mod transfer;
mod unmasking;

pub use filters::{FILTERS, FilterBank, UpperSkirts, erb_hz, excite};
pub use loss::{hearing_loss_db, hearing_traits, protection_db, working_ears};
pub use loudness::loudness_sones;
pub use sensitivity::{
    BINAURAL_ADVANTAGE_DB, Patterns, Sensitivity, normal_band_floor, worth_of_bands,
};
pub use sphere::{interaural_level_db, interaural_time_s, low_interaural_time_s};
pub use transfer::{best_gain, diffuse_gain, directional_gains, frontal_gain};
pub use unmasking::{Binaural, Coherence, Release};
