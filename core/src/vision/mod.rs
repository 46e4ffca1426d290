//! See: what each agent makes out, and how well (Xue et al.).

mod adaptation;
mod afterglow;
mod api;
mod backdrop;
mod bound;
mod box_lines;
mod call;
mod colour;
mod culling;
mod expectation;
mod exposure;
mod eye;
mod flashes;
mod glare;
mod judged_range;
mod kept_light;
mod lamp;
mod light_at;
mod lighting;
mod likely_blockers;
mod line_of_sight;
mod look;
mod occluders;
mod pair;
mod parts;
mod plainness;
mod resolution;
mod row_forecast;
mod shadows;
mod site;
mod sky;
mod spot;
mod stimulus;
mod target;
mod urgency;
mod view;

pub use afterglow::Afterglow;
pub use api::{PairExposure, SeeRequest, SeeResponse, SightReason, Sighting, VOCABULARY};
pub use call::{SightScratch, each_look, luck, see};
pub use expectation::{Expected, Prospect};
pub use eye::Eye;
pub use flashes::{FlashTable, Shining};
pub use judged_range::RangeError;
pub use kept_light::KeptLight;
pub use light_at::{LightAtRequest, LightAtResponse, light_at};
pub use line_of_sight::{LineOfSightRequest, LineOfSightResponse, line_of_sight};
pub use look::Look;
pub use target::Target;
pub use urgency::{Urgent, UrgentTargets};
pub use view::{View, ViewRequest, Viewpoint};

#[cfg(test)]
mod bound_tests;
#[cfg(test)]
mod kept_light_tests;
