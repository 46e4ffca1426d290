//! Shapes and rays. All of it is in metres, with +X forward, +Y left and +Z up.

mod bounds;
pub mod bvh;
mod cuboid;
mod spatial_index;
mod vector;

pub use bounds::{Bounds, Sweep};
pub use cuboid::Cuboid;
pub use spatial_index::{SpatialIndex, spatial_order};
pub use vector::{
    Angles, Axes, ROUNDING_M, Segment, Vec3, angle_between_deg, path_length_m, widened, wrap_deg,
};
