//! What every other room stands on: errors, limits, the `record!` macro and validation.

pub mod error;
pub mod forecast;
pub mod limits;
pub mod reflect;
pub mod validate;
pub mod work;
