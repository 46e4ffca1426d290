//! Scenes as requests name them, and the request and reply of LoadScene.

use std::sync::Arc;

use once_cell::race::OnceBox;

use super::digest::digest_of;
use super::source::{Mesh, SceneSource};
use crate::base::error::Result;
use crate::base::limits::Limits;
use crate::base::reflect::{Choice, record};
use crate::base::validate::{between, direction, optional, text, vector};
use crate::geometry::Bounds;
use crate::world::Frame;

/// A [`SceneSource`] that is cheap to clone and hashed only once.
#[derive(Clone, Debug, Default)]
pub struct Scene(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    source: SceneSource,
    /// They take no lock, which a fork in the middle of the hashing would leave held.
    digests: [OnceBox<String>; Frame::ALL.len()],
}

impl From<SceneSource> for Scene {
    fn from(source: SceneSource) -> Self {
        Self(Arc::new(Shared { source, ..Shared::default() }))
    }
}

impl PartialEq for Scene {
    fn eq(&self, other: &Self) -> bool {
        self.source() == other.source()
    }
}

impl Scene {
    /// What the scene was made from.
    pub fn source(&self) -> &SceneSource {
        &self.0.source
    }

    /// SHA-256 of the source and the frame, in hexadecimal.
    pub fn digest(&self, frame: Frame) -> &str {
        self.0.digests[frame.index()].get_or_init(|| digest_of(self.source(), frame).into())
    }

    /// The corners of every triangle, where they land in `frame`.
    pub fn triangles(&self, frame: Frame, limits: &Limits) -> Result<Vec<[[f64; 3]; 3]>> {
        let mesh = self.source().read(frame, limits)?;
        Ok(mesh
            .triangles
            .iter()
            .map(|(corners, _)| corners.map(|corner| frame.vector_out(corner)))
            .collect())
    }

    /// Reads the source and describes it, without building or caching it.
    pub fn inspect(&self, frame: Frame, limits: &Limits) -> Result<LoadSceneResponse> {
        Ok(LoadSceneResponse::describing(
            &self.source().read(frame, limits)?,
            self.digest(frame),
            frame,
        ))
    }
}

record! {
    /// A scene, and where it stands. A streamed level is a list of these.
    pub struct PlacedScene {
        /// From [`LoadSceneResponse`]. Ignored where `scene` is given.
        digest: String => text;
        /// The scene itself, in place of a digest.
        scene: Option<Scene>;
        /// Where the scene's origin goes.
        position: [f64; 3] => vector;
        /// Where the frame's forward axis is turned to. Default: not turned.
        forward: Option<[f64; 3]> => optional(direction);
        /// Where the frame's up axis is turned to. Default: not turned.
        up: Option<[f64; 3]> => optional(direction);
        /// The same along all axes. Default 1.
        scale: f64 = 1.0 => between(1e-6, 1e6);
    }
}

impl From<Scene> for PlacedScene {
    fn from(scene: Scene) -> Self {
        Self { scene: Some(scene), ..Self::default() }
    }
}

record! {
    /// Builds a scene and keeps it in the cache.
    pub struct LoadSceneRequest {
        /// The frame of the scene's vertices, or into which its file is imported.
        frame: Frame;
        /// What to build.
        scene: Scene;
    }
}

record! {
    /// The answer to [`LoadSceneRequest`].
    pub struct LoadSceneResponse {
        /// Names the scene in later requests.
        digest: String;
        /// With instances expanded.
        triangle_count: u64;
        /// The low corner of its bounds.
        low: [f64; 3];
        /// The high corner of its bounds.
        high: [f64; 3];
        /// The names in a file that material rules can match: the first 1,000, sorted.
        names: Vec<String>;
        /// The patterns of the rules that matched no name.
        unmatched: Vec<String>;
        /// What may not be as it was meant, in words: an empty scene, or cut-out materials.
        warnings: Vec<String>;
    }
}

impl LoadSceneResponse {
    pub(super) fn describing(mesh: &Mesh, digest: &str, frame: Frame) -> Self {
        let Bounds { low, high } = mesh.bounds();
        // Some frames turn an axis round, and with it low and high.
        let bounds =
            Bounds::of([low, high].into_iter().map(|corner| frame.vector_out(corner).into()));
        Self {
            digest: digest.to_owned(),
            triangle_count: mesh.triangles.len() as u64,
            low: bounds.low.into(),
            high: bounds.high.into(),
            names: mesh.names.iter().cloned().collect(),
            unmatched: mesh.unmatched.clone(),
            warnings: mesh.warnings.clone(),
        }
    }
}
