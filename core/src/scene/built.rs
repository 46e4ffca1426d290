//! A scene that is ready for rays.
//!
//! The constants are Limen's own.

use std::sync::Arc;

use super::api::{LoadSceneResponse, Scene};
use super::key::Key;
use crate::base::error::Result;
use crate::base::limits::Limits;
use crate::geometry::bvh::{Bvh, Face};
use crate::geometry::{Bounds, Vec3};
use crate::world::{Frame, Surface};

/// Single precision resolves 0.1 mm across a part of this size.
const PRECISE_SIDE_M: f64 = 2048.0;
/// A larger part is split at a gap of this share of its side. Ground without gaps stays in one
/// part, where no ray can leak between its triangles.
const GAP_SHARE: f64 = 0.25;
/// Triangles that span a part, as a sky box's do, are set apart from those this many times smaller.
const GIANT_RATIO: f64 = 16.0;
const MOST_PARTS: usize = 16;

type SourceTriangle = ([Vec3; 3], u16);

pub struct BuiltScene {
    pub parts: Vec<Arc<Part>>,
    pub surfaces: Vec<Surface>,
    pub summary: LoadSceneResponse,
}

/// Triangles that lie together, so that a far one costs the others no precision.
pub struct Part {
    pub key: Key,
    /// Triangles are single precision around its centre.
    pub bounds: Bounds,
    pub triangle_count: u64,
    /// Kept apart, so that the first opaque hit settles a line of sight.
    pub opaque: Bvh,
    pub transparent: Bvh,
}

impl BuiltScene {
    pub fn new(scene: &Scene, frame: Frame, limits: &Limits) -> Result<Self> {
        let mesh = scene.source().read(frame, limits)?;
        let summary = LoadSceneResponse::describing(&mesh, scene.digest(frame), frame);
        let (mut triangles, surfaces) = (mesh.triangles, mesh.surfaces);
        let is_air: Vec<bool> = surfaces.iter().map(Surface::is_air).collect();
        triangles.retain(|(_, material)| !is_air[usize::from(*material)]);
        let part = |(number, triangles)| {
            let key = Key::named(&summary.digest).numbers([f64::from(number)]).finish();
            Arc::new(Part::new(key, triangles, &surfaces))
        };
        Ok(Self { parts: (0..).zip(clusters(triangles)).map(part).collect(), surfaces, summary })
    }

    pub fn bytes(&self) -> usize {
        let names = self.summary.names.iter().chain(&self.summary.unmatched);
        let part_bytes =
            |it: &Arc<Part>| size_of::<Part>() + it.opaque.bytes() + it.transparent.bytes();
        size_of::<Self>()
            + self.parts.iter().map(part_bytes).sum::<usize>()
            + size_of_val(self.surfaces.as_slice())
            + names.map(|name| size_of::<String>() + name.len()).sum::<usize>()
    }
}

impl Part {
    fn new(key: Key, triangles: Vec<SourceTriangle>, surfaces: &[Surface]) -> Self {
        let bounds = bounds_of(&triangles);
        let (centre, triangle_count) = (bounds.centre(), triangles.len() as u64);
        let faces = |is_opaque: bool| {
            let is_wanted = |it: &&SourceTriangle| {
                (surfaces[usize::from(it.1)].transparency == 0.0) == is_opaque
            };
            let mut faces = Vec::with_capacity(triangles.iter().filter(is_wanted).count());
            faces.extend(triangles.iter().filter(is_wanted).map(|&(corners, material)| Face {
                corners: corners.map(|corner| (corner - centre).cast().into()),
                material,
            }));
            faces
        };
        let (opaque, transparent) = (faces(true), faces(false));
        drop(triangles);
        Self {
            key,
            bounds,
            triangle_count,
            opaque: Bvh::new(&opaque),
            transparent: Bvh::new(&transparent),
        }
    }

    #[inline]
    pub fn trees(&self) -> impl Iterator<Item = &Bvh> {
        [&self.opaque, &self.transparent].into_iter().filter(|tree| !tree.is_empty())
    }
}

fn bounds_of(triangles: &[SourceTriangle]) -> Bounds {
    Bounds::of(triangles.iter().flat_map(|(corners, _)| *corners))
}

/// The triangles, in groups that are each as compact as gaps between them allow.
fn clusters(triangles: Vec<SourceTriangle>) -> Vec<Vec<SourceTriangle>> {
    let mut done = Vec::new();
    let mut waiting = Vec::from_iter((!triangles.is_empty()).then_some(triangles));
    while let Some(mut triangles) = waiting.pop() {
        let has_room = done.len() + waiting.len() + 2 <= MOST_PARTS;
        match has_room.then(|| split_off(&mut triangles)).flatten() {
            // The larger is split further first, since it is likelier to be the level itself.
            Some(others) if others.len() > triangles.len() => waiting.extend([triangles, others]),
            Some(others) => waiting.extend([others, triangles]),
            None => done.push(triangles),
        }
    }
    done
}

/// Takes out the triangles beyond a wide gap, or else the giants.
fn split_off(triangles: &mut Vec<SourceTriangle>) -> Option<Vec<SourceTriangle>> {
    const BINS: usize = 64;
    let bounds = bounds_of(triangles);
    let (axis, side_m) = bounds.size().argmax();
    if side_m <= PRECISE_SIDE_M {
        return None;
    }
    let own = |(corners, _): &SourceTriangle| Bounds::of(corners.iter().copied());
    let bin =
        |point: Vec3| (((point - bounds.low)[axis] / side_m * BINS as f64) as usize).min(BINS - 1);
    let mut is_taken = [false; BINS];
    triangles.iter().map(own).for_each(|it| is_taken[bin(it.low)..=bin(it.high)].fill(true));
    let mut stretches = is_taken.windows((GAP_SHARE * BINS as f64) as usize);
    if let Some(gap) = stretches.position(|bins| !bins.contains(&true)) {
        return Some(triangles.extract_if(.., |it| bin(own(it).low) > gap).collect());
    }
    let is_giant = |triangle: &SourceTriangle| own(triangle).size().max() > GAP_SHARE * side_m;
    let sides_m = triangles.iter().filter(|it| !is_giant(it)).map(|it| own(it).size().max());
    let stands_out = sides_m.reduce(f64::max).is_some_and(|it| GIANT_RATIO * it < side_m);
    let has_giants = stands_out && triangles.iter().any(is_giant);
    has_giants.then(|| triangles.extract_if(.., |it| is_giant(it)).collect())
}
