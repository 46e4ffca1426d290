//! Categorize: each agent sorts what it perceives into categories of its own (Lozano et al.).

mod call;
mod fuzzy_art;
mod lower_bound;

pub use call::{Assignment, CategorizeRequest, CategorizeResponse, Category, categorize};
pub use fuzzy_art::{FuzzyArt, Settings};
