//! Static level geometry: its source, its built form, the cache, and where a request places it.

mod api;
mod built;
mod cache;
mod colliders;
mod digest;
mod movables;
mod placed;
mod source;

pub use api::{LoadSceneRequest, LoadSceneResponse, PlacedScene, Scene};
pub use cache::{Derived, SceneCache, load_scene};
pub use colliders::{Contact, OVERSHOOT_M, Solids, Triangle};
pub use movables::{Block, Cloud, passes_through};
pub use placed::{Cover, Crossing, Faces, Stage, THICKEST_WALL_M};
pub use source::{MaterialRule, SceneSource, UpAxis};
