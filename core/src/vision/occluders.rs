//! How much contrast gets along a line of sight.

use crate::geometry::{Cuboid, Segment, SpatialIndex};
use crate::scene::{Faces, PlacedBox, PlacedScenes, PlacedVolume, WallCrossing, passes_through};

/// Something that hides or dims.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Blocker {
    Scene,
    Box(i64),
    Body(i64),
    Volume(i64),
}

/// An entity that hides others.
pub struct BlockingBody {
    pub id: i64,
    pub shape: Cuboid,
}

#[derive(Clone, Copy)]
pub enum Passage {
    Blocked(Blocker),
    Open {
        /// The share of contrast that arrives.
        transmission: f64,
        /// What took most of the rest.
        dimmer: Option<Blocker>,
    },
}

/// Where to gather occluders: a capsule in one world.
pub struct Capsule {
    pub world: i64,
    pub axis: Segment,
    pub radius_m: f64,
}

/// The things near a packet of sight lines. One serves many packets, to reuse its buffers.
#[derive(Default)]
pub struct OccluderSet<'a> {
    boxes: Vec<&'a PlacedBox>,
    bodies: Vec<&'a BlockingBody>,
    volumes: Vec<&'a PlacedVolume>,
    found: Vec<usize>,
    panes: Vec<WallCrossing<'a>>,
}

impl<'a> OccluderSet<'a> {
    /// Collects what lies in `capsule`, apart from the entities in `ignored`.
    pub fn gather(
        &mut self,
        scenes: &'a PlacedScenes,
        bodies: &'a SpatialIndex<BlockingBody>,
        capsule: &Capsule,
        ignored: [Option<i64>; 2],
    ) {
        fn near<'a, T>(
            index: &'a SpatialIndex<T>,
            capsule: &Capsule,
            found: &mut Vec<usize>,
            into: &mut Vec<&'a T>,
        ) {
            into.clear();
            if !index.items().is_empty() {
                index.near_segment(&capsule.axis, capsule.radius_m, found);
                into.extend(found.iter().map(|&found| &index.items()[found]));
            }
        }
        near(scenes.boxes.get(capsule.world), capsule, &mut self.found, &mut self.boxes);
        near(bodies, capsule, &mut self.found, &mut self.bodies);
        near(scenes.volumes.get(capsule.world), capsule, &mut self.found, &mut self.volumes);
        self.boxes.retain(|placed_box| {
            placed_box.entity.is_none() || !ignored.contains(&placed_box.entity)
        });
        self.bodies.retain(|body| !ignored.contains(&Some(body.id)));
    }

    pub fn is_empty(&self) -> bool {
        self.boxes.is_empty() && self.bodies.is_empty() && self.volumes.is_empty()
    }

    /// The opaque thing in the way, if any. Boxes are named before the scene, whose answer is
    /// `by_scene` where that is known already.
    #[inline]
    pub fn blocker(
        &self,
        scenes: &PlacedScenes,
        line: &Segment,
        by_scene: Option<bool>,
    ) -> Option<Blocker> {
        let opaque = |placed_box: &&&PlacedBox| {
            placed_box.surface.transparency == 0.0 && passes_through(&placed_box.shape, line)
        };
        if let Some(placed_box) = self.boxes.iter().find(opaque) {
            return Some(Blocker::Box(placed_box.id));
        }
        if by_scene.unwrap_or_else(|| scenes.scene_blocks(line)) {
            return Some(Blocker::Scene);
        }
        self.bodies
            .iter()
            .find(|body| passes_through(&body.shape, line))
            .map(|body| Blocker::Body(body.id))
    }

    /// Whether nothing solid, not even glass, is in the way.
    pub fn is_empty_along(&mut self, scenes: &'a PlacedScenes, line: &Segment) -> bool {
        scenes.walls(line, Faces::Transparent, &mut self.panes);
        let boxed = self.boxes.iter().any(|placed_box| passes_through(&placed_box.shape, line));
        self.panes.is_empty() && !boxed && !scenes.scene_blocks(line)
    }

    pub fn trace(
        &mut self,
        scenes: &'a PlacedScenes,
        line: &Segment,
        by_scene: Option<bool>,
    ) -> Passage {
        if let Some(blocker) = self.blocker(scenes, line, by_scene) {
            return Passage::Blocked(blocker);
        }
        scenes.walls(line, Faces::Transparent, &mut self.panes);
        let panes = self.panes.iter().map(|pane| (pane.surface.transparency, Blocker::Scene));
        let boxes = self.boxes.iter().filter(|placed_box| passes_through(&placed_box.shape, line));
        let boxes =
            boxes.map(|placed_box| (placed_box.surface.transparency, Blocker::Box(placed_box.id)));
        // Beer-Lambert law.
        let volumes = self
            .volumes
            .iter()
            .map(|volume| (libm::exp(-volume.optical_depth(line)), Blocker::Volume(volume.id)));
        let (mut transmission, mut dimmest, mut dimmer) = (1.0, 1.0, None);
        for (share, thing) in panes.chain(boxes).chain(volumes) {
            transmission *= share;
            if share < dimmest {
                (dimmest, dimmer) = (share, Some(thing));
            }
        }
        Passage::Open { transmission, dimmer }
    }
}
