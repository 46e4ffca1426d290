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
pub use colliders::{Colliders, Contact, OVERSHOOT_M, Triangle};
pub use movables::{PlacedBox, PlacedVolume, passes_through};
pub use placed::{Faces, PlacedScenes, SceneTriangle, THICKEST_WALL_M, WallCrossing};
pub use source::{MaterialRule, SceneSource, UpAxis};
