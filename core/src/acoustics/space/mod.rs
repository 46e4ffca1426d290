//! The open space of a level, found from its triangles alone: rooms, openings and waypoints.

mod grid;
mod octree;
mod partition;
mod survey;
mod waypoints;

pub use survey::{Opening, Openings, Space};
pub use waypoints::GraphAccess;
