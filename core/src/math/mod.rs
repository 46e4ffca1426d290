//! Numerical tools that know nothing of perception.

pub mod arcsine;
pub mod bands;
pub mod checksum;
pub mod curve;
pub mod exp_log;
pub mod extremes;
pub mod fft;
pub mod graph;
pub mod prefetch;
pub mod random;
pub mod table;
pub mod welch;
