//! What the eyes hand to the mind.

use super::memory::{Memory, Sensor};
use crate::geometry::Vec3;
use crate::vision::Look;
use crate::world::Level;

/// How much attention a thing still needs.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Familiarity {
    /// It is not yet noticed, has more to show, or has changed.
    New,
    /// It is known, and moves or matters to the task.
    Active,
    /// It is known and still.
    Settled,
}

/// Something that the eyes deliver during one tick, whether or not it is attended.
pub struct Glimpse<'a> {
    /// Its level is eased for what is already watched, so that it does not flicker.
    pub look: Look<'a>,
    /// The level that the eyes allow, without that easing.
    pub level: Level,
    pub luck: f64,
    /// From the eyes to the part that shows.
    pub offset: Vec3,
    /// As the caller gives it, or else as it has been seen.
    pub velocity: Vec3,
    /// Whether the agent can tell that its record of this subject is of this thing.
    pub is_placed: bool,
    pub familiarity: Familiarity,
    /// Whether it was news a moment ago.
    pub is_fresh: bool,
    /// From 1 down to nearly 0: how much it still draws the eyes.
    pub novelty: f64,
    pub group: Option<i64>,
    /// How much it stands out by motion, contrast and colour; 1 is plain.
    pub conspicuity: f64,
    /// Its claim on attention, bottom-up and top-down together.
    pub salience: f64,
    /// Whether, as far as can be made out, it is what the task asks for.
    pub wanted: bool,
    pub attended: bool,
}

impl<'a> Glimpse<'a> {
    pub fn new(look: Look<'a>, luck: f64, eye: Vec3) -> Self {
        Self {
            level: look.resolution.level(luck),
            offset: look.point - eye,
            velocity: look.target.velocity,
            look,
            luck,
            is_placed: false,
            familiarity: Familiarity::New,
            is_fresh: false,
            novelty: 1.0,
            group: None,
            conspicuity: 1.0,
            salience: 0.0,
            wanted: false,
            attended: false,
        }
    }

    pub fn id(&self) -> i64 {
        self.look.target.entity.id
    }

    /// Its kind and its team, where they can be made out or are remembered.
    pub fn labels<'m>(&'m self, memory: &'m Memory) -> [Option<&'m String>; 2] {
        let entity = &self.look.target.entity;
        let known = memory.find(Sensor::Sight, entity.id).filter(|_| self.is_placed);
        let label = |level: Level, truth: &'m String, remembered: Option<&'m String>| {
            if self.level >= level { Some(truth) } else { remembered.filter(|it| !it.is_empty()) }
        };
        [
            label(Level::Recognised, &entity.kind, known.map(|track| &track.kind)),
            label(Level::Understood, &entity.team, known.map(|track| &track.team)),
        ]
    }
}
