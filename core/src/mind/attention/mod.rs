//! Attention as a zoom lens (Hill): groups by default, and individuals where attention is.

mod groups;
mod salience;
mod zoom_lens;

pub use groups::{Group, GroupChange, regroup};
pub use salience::{appraise, learn_interest};
pub use zoom_lens::{Glimpse, select};
