//! Reads glTF 2.0 and GLB.

mod accessor;
mod container;
mod materials;
mod nodes;
mod pose;
mod schema;

pub use container::{read_gltf, split_gltf};
