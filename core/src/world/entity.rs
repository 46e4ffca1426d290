//! Things that can be seen.
//!
//! The defaults are Limen's own.

use super::frame::Frame;
use crate::base::error::{Result, invalid};
use crate::base::reflect::{choice, record};
use crate::base::validate::{
    between, direction, lux, optional, priority, share, size, text, up_to, valid, vector,
};
use crate::geometry::{Cuboid, Vec3};

const STANDING_PERSON_M: Vec3 = Vec3::new(0.3, 0.5, 1.8);
pub const MOST_ATTRIBUTES: usize = 64;
const MOST_PARTS: usize = 16;

choice! {
    /// How well a thing is seen (Xue et al.). Numbered from 0.
    pub enum Level {
        /// Not seen.
        Unseen = "unseen",
        /// Something is there.
        Detected = "detected",
        /// Its kind is known.
        Recognised = "recognised",
        /// Its team is known too.
        Understood = "understood",
    }
}

record! {
    /// A fact about an entity, such as a door's state.
    pub struct Attribute {
        /// What the fact is about.
        name: String => text;
        /// The fact.
        value: String => text;
        /// The level from which it is revealed. Default: recognised.
        level: Level = Level::Recognised => revealing;
    }
}

fn revealing(level: &Level) -> Result<()> {
    match level {
        Level::Unseen => Err(invalid("must be 1 (detected), 2 (recognised) or 3 (understood)")),
        _ => Ok(()),
    }
}

record! {
    /// One box of an entity, as it is when the entity faces the frame's forward from the origin.
    pub struct Part {
        /// The middle of the box.
        center: [f64; 3] => vector;
        /// Length, width and height.
        size: [f64; 3] => size;
        /// The direction of its length. Default: the frame's forward.
        forward: Option<[f64; 3]> => optional(direction);
        /// The direction of its height. Default: the frame's up.
        up: Option<[f64; 3]> => optional(direction);
    }
}

record! {
    /// A visible thing, shaped as a box. Lengths are in the request's [`Frame`].
    pub struct Entity {
        /// Unique among the entities of its world.
        id: i64;
        /// Only agents in the same world see it.
        world: i64;
        /// The middle of the base.
        position: [f64; 3] => vector;
        /// Length, width and height. Default: a standing person, 0.3 x 0.5 x 1.8 m.
        size: Option<[f64; 3]> => optional(size);
        /// The direction of its length. Default: the frame's forward.
        forward: Option<[f64; 3]> => optional(direction);
        /// The direction of its height. Default: the frame's up.
        up: Option<[f64; 3]> => optional(direction);
        /// Per second. Motion across the line of sight helps detection.
        velocity: [f64; 3] => vector;
        /// Revealed once recognised.
        kind: String => text;
        /// Revealed once understood.
        team: String => text;
        /// Weber contrast against the background; its sign is ignored. Default 0.3.
        contrast: f64 = 0.3 => between(-1.0, 1e9);
        /// The light on it, in lux, which replaces the environment's.
        illuminance: Option<f64> => optional(lux);
        /// Further facts, each revealed at its own level.
        attributes: Vec<Attribute> => up_to(MOST_ATTRIBUTES, valid);
        /// How much it matters to memory once recognised. Default 0, ordinary.
        priority: f64 => priority;
        /// Whether it hides other entities.
        blocks_sight: bool;
        /// Whether its shape is also part of the scene, which then must not hide it.
        in_scene: bool;
        /// Its broad class, such as "vehicle", which guides grouping and attention on sight.
        family: String => text;
        /// Red, green and blue, from 0 to 1. An odd one out draws attention.
        color: [f64; 3] => color;
        /// The boxes that it is made of, which replace `size`.
        parts: Vec<Part> => up_to(MOST_PARTS, valid);
        /// The linear red, green and blue of what is behind it. With this, its contrast follows
        /// from `color`, and `contrast` is not used.
        background: Option<[f64; 3]> => optional(color);
        /// The rms contrast of what is round it. Default: the environment's.
        clutter: Option<f64> => optional(clutter);
    }
}

fn color(color: &[f64; 3]) -> Result<()> {
    color.iter().try_for_each(share)
}

pub(super) fn clutter(value: &f64) -> Result<()> {
    between(0.0, 10.0)(value)
}

impl Entity {
    pub(crate) fn body(&self, frame: Frame) -> Cuboid {
        let axes = frame.axes_in(self.forward, self.up);
        let size = self.size.map_or(STANDING_PERSON_M, |size| frame.size_in(size));
        Cuboid::new(frame.vector_in(self.position) + axes.up * (size.z / 2.0), axes, size)
    }
}
