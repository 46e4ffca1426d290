//! See: what each agent makes out, and how well (Xue et al.).

mod api;
mod call;
mod culling;
mod exposure;
mod eye;
mod lighting;
mod line_of_sight;
mod occluders;
mod pair;
mod resolution;
mod target;
mod view;

pub use api::{PairExposure, SeeRequest, SeeResponse, SightReason, Sighting};
pub use call::{SightScratch, each_look, luck, see};
pub use eye::Eye;
pub use line_of_sight::{LineOfSightRequest, LineOfSightResponse, line_of_sight};
pub use pair::Look;
pub use view::{View, ViewRequest, Viewpoint};
