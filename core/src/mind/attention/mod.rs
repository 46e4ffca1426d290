//! Attention as a zoom lens (Hill): groups by default, and individuals where attention is.

mod api;
mod chains;
mod groups;
mod interest;
mod salience;
mod zoom_lens;

pub use api::{Group, GroupChange};
pub use groups::{Grouping, regroup};
pub use interest::Interest;
pub use salience::appraise;
pub use zoom_lens::select_attended;
