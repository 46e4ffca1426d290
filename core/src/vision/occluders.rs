//! How much contrast gets along a line of sight.

use crate::geometry::{Cuboid, Index, Segment};
use crate::scene::{Block, Cloud, Crossing, Faces, Stage, passes_through};

/// Something that hides or dims.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Blocker {
    Scene,
    Box(i64),
    Body(i64),
    Volume(i64),
}

/// An entity that hides others.
pub struct Screen {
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

/// The things near a bundle of sight lines. One serves many bundles, to reuse its buffers.
#[derive(Default)]
pub struct Corridor<'a> {
    blocks: Vec<&'a Block>,
    screens: Vec<&'a Screen>,
    clouds: Vec<&'a Cloud>,
    found: Vec<usize>,
    panes: Vec<Crossing<'a>>,
}

impl<'a> Corridor<'a> {
    /// Collects what lies within `radius` of `axis`, apart from the entities in `ignored`.
    pub fn gather(
        &mut self,
        stage: &'a Stage,
        screens: &'a Index<Screen>,
        world: i64,
        axis: &Segment,
        radius: f64,
        ignored: [Option<i64>; 2],
    ) {
        fn near<'a, T>(
            index: &'a Index<T>,
            axis: &Segment,
            radius: f64,
            found: &mut Vec<usize>,
            into: &mut Vec<&'a T>,
        ) {
            into.clear();
            if !index.items().is_empty() {
                index.near_segment(axis, radius, found);
                into.extend(found.iter().map(|&place| &index.items()[place]));
            }
        }
        near(stage.blocks.get(world), axis, radius, &mut self.found, &mut self.blocks);
        near(screens, axis, radius, &mut self.found, &mut self.screens);
        near(stage.clouds.get(world), axis, radius, &mut self.found, &mut self.clouds);
        self.blocks.retain(|block| block.entity.is_none() || !ignored.contains(&block.entity));
        self.screens.retain(|screen| !ignored.contains(&Some(screen.id)));
    }

    pub fn is_empty(&self) -> bool {
        self.blocks.is_empty() && self.screens.is_empty() && self.clouds.is_empty()
    }

    /// The opaque thing in the way, if any. Boxes are named before the scene, whose answer is
    /// `shaded` where that is known already.
    #[inline]
    pub fn blocker(&self, stage: &Stage, line: &Segment, shaded: Option<bool>) -> Option<Blocker> {
        let opaque = |block: &&&Block| {
            block.surface.transparency == 0.0 && passes_through(&block.shape, line)
        };
        if let Some(block) = self.blocks.iter().find(opaque) {
            return Some(Blocker::Box(block.id));
        }
        if shaded.unwrap_or_else(|| stage.scene_blocks(line)) {
            return Some(Blocker::Scene);
        }
        self.screens
            .iter()
            .find(|screen| passes_through(&screen.shape, line))
            .map(|screen| Blocker::Body(screen.id))
    }

    /// Whether nothing solid, not even glass, is in the way.
    pub fn is_empty_along(&mut self, stage: &'a Stage, line: &Segment) -> bool {
        stage.walls(line, Faces::Transparent, &mut self.panes);
        let boxed = self.blocks.iter().any(|block| passes_through(&block.shape, line));
        self.panes.is_empty() && !boxed && !stage.scene_blocks(line)
    }

    pub fn trace(&mut self, stage: &'a Stage, line: &Segment, shaded: Option<bool>) -> Passage {
        if let Some(blocker) = self.blocker(stage, line, shaded) {
            return Passage::Blocked(blocker);
        }
        stage.walls(line, Faces::Transparent, &mut self.panes);
        let panes = self.panes.iter().map(|pane| (pane.surface.transparency, Blocker::Scene));
        let blocks = self.blocks.iter().filter(|block| passes_through(&block.shape, line));
        let blocks = blocks.map(|block| (block.surface.transparency, Blocker::Box(block.id)));
        // Beer-Lambert law.
        let clouds = self
            .clouds
            .iter()
            .map(|cloud| (libm::exp(-cloud.optical_depth(line)), Blocker::Volume(cloud.id)));
        let (mut transmission, mut dimmest, mut dimmer) = (1.0, 1.0, None);
        for (share, thing) in panes.chain(blocks).chain(clouds) {
            transmission *= share;
            if share < dimmest {
                (dimmest, dimmer) = (share, Some(thing));
            }
        }
        Passage::Open { transmission, dimmer }
    }
}
