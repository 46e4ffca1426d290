//! Static level geometry: its source, its built form, the cache, and where a request places it.

mod api;
mod archive;
mod built;
mod cache;
mod colliders;
mod digest;
mod ground;
mod heightmap;
mod instance;
mod key;
mod movables;
mod open_space;
mod placed;
mod rules;
mod see_through;
mod source;
mod sunk;

pub use api::{LoadSceneRequest, LoadSceneResponse, PlacedScene, Scene};
pub use archive::Archive;
pub use cache::{Derived, SceneCache, WORKING_BYTES, load_scene};
pub use colliders::{Colliders, Contact, OVERSHOOT_M, Triangle};
pub use ground::{GroundAtRequest, GroundAtResponse, ground_at};
pub use heightmap::Heightmap;
pub use instance::Instance;
pub use key::Key;
pub use movables::{PlacedBox, PlacedVolume, SAME_FACE_M, passes_through};
pub use placed::{COPY_M, Faces, PlacedScenes, SceneTriangle, THICKEST_WALL_M, WallCrossing};
pub use rules::MaterialRule;
pub use source::{SceneSource, UpAxis};
pub use sunk::FURTHEST_SURFACING_M;
