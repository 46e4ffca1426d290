//! People tell the bearing of a far thing well, and its distance badly.
//!
//! The model and its constants are Limen's own.

use super::api::Sighting;
use super::target::Target;
use crate::geometry::Vec3;
use crate::math::random::{Draws, Purpose};
use crate::world::{Agent, Frame};

/// The error grows from nothing to its full share between these distances.
const SURE_M: f64 = 10.0;
const UNSURE_M: f64 = 30.0;

/// How one agent misplaces one thing, along its line of sight.
#[derive(Clone, Copy, Default)]
pub struct RangeError {
    /// From where the thing is to where it seems to be.
    pub offset: Vec3,
    /// The standard deviation of that.
    pub spread_m: f64,
    /// The judged distance over the true one, less 1.
    excess: f64,
}

impl RangeError {
    /// One draw per pair: looking again does not mend a judgement, and coming nearer does.
    pub fn new(agent: &Agent, seed: Option<u64>, eye: Vec3, target: &Target) -> Self {
        if agent.range_error == 0.0 {
            return Self::default();
        }
        let sight = target.body.centre - eye;
        let share =
            agent.range_error * ((sight.norm() - SURE_M) / (UNSURE_M - SURE_M)).clamp(0.0, 1.0);
        let draw = |seed| Draws::new(seed, Purpose::Range, &[agent.id, target.entity.id]).normal();
        let excess = libm::expm1(share * seed.map_or(0.0, draw));
        Self { offset: sight * excess, spread_m: share * sight.norm() * (1.0 + excess), excess }
    }

    /// Moves a row of something seen to where it seems to be.
    pub fn apply(&self, row: &mut Sighting, frame: Frame) {
        if self.excess != 0.0 {
            for point in [&mut row.position, &mut row.point] {
                *point = frame.vector_out(frame.vector_in(*point) + self.offset);
            }
            row.distance *= 1.0 + self.excess;
        }
    }
}
