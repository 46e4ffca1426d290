//! See: what each agent makes out, and how well (Xue et al.).

mod api;
mod call;
mod culling;
mod expectation;
mod exposure;
mod eye;
mod flashes;
mod kept_light;
mod lamp;
mod lighting;
mod line_of_sight;
mod occluders;
mod pair;
mod resolution;
mod row_forecast;
mod target;
mod urgency;
mod view;

pub use api::{PairExposure, SeeRequest, SeeResponse, SightReason, Sighting, VOCABULARY};
pub use call::{SightScratch, each_look, luck, see};
pub use expectation::{Expected, Prospect};
pub use eye::Eye;
pub use flashes::{FlashTable, Shining};
pub use kept_light::KeptLight;
pub use line_of_sight::{LineOfSightRequest, LineOfSightResponse, line_of_sight};
pub use pair::Look;
pub use urgency::{Urgent, UrgentTargets};
pub use view::{View, ViewRequest, Viewpoint};

#[cfg(test)]
mod kept_light_tests;
