//! How a thing is seen to move. Where the caller gives no velocity, successive positions give one.
//!
//! The constants are Limen's own.

use crate::geometry::Vec3;
use crate::state::saved;

/// A velocity is measured over about this long, which smooths over a game's uneven steps. It is
/// just under a whole number of ticks at the usual rates.
const BASELINE_S: f64 = 0.199;
/// A measured velocity that differs this much from the last is a jump, until the next confirms it.
const JUMP_M_S: f64 = 15.0;
/// A thing is still while it is slower than this, and stays this near to where it came to rest.
const STILL_M_S: f64 = 0.2;
const STILL_M: f64 = 0.25;

#[derive(Clone, Copy, Debug)]
pub struct Motion {
    /// When it was last glimpsed.
    pub position: Vec3,
    rest: Vec3,
    velocity: Vec3,
    /// The time and position at which the present measurement began. None while a velocity is given.
    start: Option<(f64, Vec3)>,
    is_doubted: bool,
}

impl Motion {
    /// A `given` velocity of zero is none.
    pub fn new(position: Vec3, given: Vec3, now_s: f64) -> Self {
        let start = (given == Vec3::zeros()).then_some((now_s, position));
        Self { position, rest: position, velocity: given, start, is_doubted: false }
    }

    pub fn velocity(&self) -> Vec3 {
        if self.is_doubted { Vec3::zeros() } else { self.velocity }
    }

    pub fn is_moving(&self) -> bool {
        self.velocity().norm() > STILL_M_S
    }

    /// After a long gap, the last position says nothing of the present velocity.
    pub fn interrupt(&mut self) {
        self.start = None;
    }

    /// Takes the next position, and gives whether the thing has left its place of rest.
    pub fn follow(&mut self, position: Vec3, given: Vec3, now_s: f64) -> bool {
        let has_moved = (position - self.rest).norm() > STILL_M || given.norm() > STILL_M_S;
        match self.start.filter(|_| given == Vec3::zeros()) {
            None => *self = Self { rest: self.rest, ..Self::new(position, given, now_s) },
            Some((start_s, start)) if now_s - start_s >= BASELINE_S => {
                let velocity = (position - start) / (now_s - start_s);
                self.is_doubted = (velocity - self.velocity).norm() > JUMP_M_S;
                (self.velocity, self.start) = (velocity, Some((now_s, position)));
            }
            Some(_) => {}
        }
        self.position = position;
        if has_moved {
            self.rest = position;
        }
        has_moved
    }
}

impl From<saved::Motion> for Motion {
    fn from(motion: saved::Motion) -> Self {
        let saved::Motion { position_m, rest_m, velocity_m_s, start_s, start_m, doubted } = motion;
        Self {
            position: position_m.into(),
            rest: rest_m.unwrap_or(position_m).into(),
            velocity: velocity_m_s.map_or(Vec3::zeros(), Vec3::from),
            start: start_s.map(|start_s| (start_s, start_m.unwrap_or(position_m).into())),
            is_doubted: doubted,
        }
    }
}

impl From<Motion> for saved::Motion {
    fn from(Motion { position, rest, velocity, start, is_doubted }: Motion) -> Self {
        let elsewhere = |point: Vec3| (point != position).then(|| point.into());
        Self {
            position_m: position.into(),
            rest_m: elsewhere(rest),
            velocity_m_s: saved::Point::unless_zero(velocity),
            start_s: start.map(|(start_s, _)| start_s),
            start_m: start.and_then(|(_, start)| elsewhere(start)),
            doubted: is_doubted,
        }
    }
}
