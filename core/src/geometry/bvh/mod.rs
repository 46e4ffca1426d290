//! An eight-wide bounding volume hierarchy (BVH) over triangles, and the queries on it.

mod build;
mod occlusion_cull;
mod packet;
mod sah;
mod traversal;
mod tree;
mod window;

pub use occlusion_cull::{FLOCK, Flock, Outline};
pub use packet::{ALL_LINES, Bundle, INSET, LINES, Offsets};
pub use tree::{Bvh, Face, Facet};
pub use window::GRAZING_M;
