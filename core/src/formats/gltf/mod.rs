//! Reads glTF 2.0 and GLB.

mod accessor;
mod container;
mod nodes;
mod schema;

pub use container::{buffer_names, read_gltf, split_gltf};
