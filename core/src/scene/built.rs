//! A scene that is ready for rays.

use super::api::{LoadSceneResponse, Scene};
use crate::base::error::Result;
use crate::base::limits::Limits;
use crate::geometry::Vec3;
use crate::geometry::bvh::{Bvh, Face};
use crate::world::{Frame, Surface};

pub struct BuiltScene {
    /// Triangles are single precision around this point, so distance from zero costs no detail.
    pub centre: Vec3,
    /// Kept apart, so that the first opaque hit settles a line of sight.
    pub opaque: Bvh,
    pub transparent: Bvh,
    pub surfaces: Vec<Surface>,
    pub summary: LoadSceneResponse,
}

impl BuiltScene {
    pub fn new(scene: &Scene, frame: Frame, limits: &Limits) -> Result<Self> {
        let mesh = scene.source().read(frame, limits)?;
        let (centre, summary) = (
            mesh.bounds().centre(),
            LoadSceneResponse::describing(&mesh, scene.digest(frame), frame),
        );
        let surfaces = mesh.surfaces;
        let is_air: Vec<bool> = surfaces.iter().map(Surface::is_air).collect();
        let (opaque, transparent): (Vec<Face>, Vec<Face>) = mesh
            .triangles
            .into_iter()
            .filter(|(_, material)| !is_air[usize::from(*material)])
            .map(|(corners, material)| Face {
                corners: corners.map(|corner| (corner - centre).cast().into()),
                material,
            })
            .partition(|face| surfaces[usize::from(face.material)].transparency == 0.0);
        Ok(Self {
            centre,
            opaque: Bvh::new(&opaque),
            transparent: Bvh::new(&transparent),
            surfaces,
            summary,
        })
    }

    pub fn bytes(&self) -> u64 {
        let names: usize = self
            .summary
            .names
            .iter()
            .chain(&self.summary.unmatched)
            .map(|name| size_of::<String>() + name.len())
            .sum();
        (size_of::<Self>()
            + self.opaque.bytes()
            + self.transparent.bytes()
            + size_of_val(self.surfaces.as_slice())
            + names) as u64
    }
}
