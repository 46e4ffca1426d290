//! Categorize: each agent sorts what it perceives into categories of its own (Lozano et al.).

mod api;
mod call;
mod fuzzy_art;
mod growth;
mod growth_forecast;

pub use api::{Assignment, CategorizeRequest, CategorizeResponse, Category};
pub use call::categorize;
pub use fuzzy_art::{ArtSettings, DEFAULT_CHOICE, FuzzyArt};
