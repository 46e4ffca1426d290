//! How much contrast gets along a line of sight.

use crate::geometry::{Cuboid, Segment, SpatialIndex, Sweep};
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
    /// Whether the indices had anything in the neighbourhood, even if it is clear of the capsule.
    has_neighbours: bool,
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
        /// In the order of their ids. Gives whether there were any neighbours.
        #[inline(always)]
        fn near<'a, T>(
            index: &'a SpatialIndex<T>,
            sweep: &Sweep,
            counts: impl Fn(&T) -> bool,
            into: &mut Vec<&'a T>,
        ) -> bool {
            let mut has_neighbours = false;
            index.each_along(sweep, |found, is_met| {
                let item = &index.items()[found];
                if (is_met || !has_neighbours) && counts(item) {
                    has_neighbours = true;
                    into.extend(is_met.then_some(item));
                }
            });
            into.sort_unstable_by_key(|&item| std::ptr::from_ref(item));
            has_neighbours
        }
        let (boxes, volumes) = (scenes.boxes.get(capsule.world), scenes.volumes.get(capsule.world));
        self.boxes.clear();
        self.bodies.clear();
        self.volumes.clear();
        self.has_neighbours = false;
        if boxes.items().is_empty() && bodies.items().is_empty() && volumes.items().is_empty() {
            return;
        }
        let sweep = Sweep::new(&capsule.axis, capsule.radius_m);
        let is_foreign = |entity: Option<i64>| entity.is_none() || !ignored.contains(&entity);
        self.has_neighbours = near(boxes, &sweep, |it| is_foreign(it.entity), &mut self.boxes)
            | near(bodies, &sweep, |it| is_foreign(Some(it.id)), &mut self.bodies)
            | near(volumes, &sweep, |_| true, &mut self.volumes);
    }

    pub fn boxes(&self) -> &[&'a PlacedBox] {
        &self.boxes
    }

    pub fn has_only_opaque_boxes(&self) -> bool {
        !self.boxes.is_empty()
            && self.boxes.iter().all(|placed_box| placed_box.surface.transparency == 0.0)
            && self.bodies.is_empty()
            && self.volumes.is_empty()
    }

    pub fn has_neighbours(&self) -> bool {
        self.has_neighbours
    }

    pub fn is_empty(&self) -> bool {
        self.boxes.is_empty() && self.bodies.is_empty() && self.volumes.is_empty()
    }

    /// The opaque thing in the way, if any. Boxes are named before the scene, whose answer is
    /// `by_scene`.
    #[inline]
    pub fn blocker(&self, line: &Segment, by_scene: bool) -> Option<Blocker> {
        let opaque = |placed_box: &&&PlacedBox| {
            placed_box.surface.transparency == 0.0 && passes_through(&placed_box.shape, line)
        };
        if let Some(placed_box) = self.boxes.iter().find(opaque) {
            return Some(Blocker::Box(placed_box.id));
        }
        if by_scene {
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

    pub fn trace(&mut self, scenes: &'a PlacedScenes, line: &Segment, by_scene: bool) -> Passage {
        if let Some(blocker) = self.blocker(line, by_scene) {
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
