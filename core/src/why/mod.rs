//! Why: what one agent made of one entity or sound at a tick, in words.

mod api;
mod call;
mod words;

pub use api::{WhyRequest, WhyResponse};
pub use call::why;
