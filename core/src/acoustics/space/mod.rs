//! The open space of a level, found from its triangles alone: rooms, openings and waypoints.
//!
//! It is surveyed in tiles, each when it is first needed. A `Tile` knows only what is inside it,
//! and its `TileGraph` joins it to its neighbours.

mod enclosure;
mod graph;
mod grid;
mod legs;
mod octree;
mod openings;
mod partition;
mod seams;
mod shape;
mod structure;
mod survey;
mod tile;
mod tiling;
mod walls;
mod waypoints;

pub use graph::{Coupling, Room};
pub use openings::{Opening, Openings};
pub use seams::InTile;
pub use survey::{Survey, SurveyedTile};
pub use tiling::TileId;
