//! The goal, correction and motor layers over an angular map (Lozano et al.).
//!
//! The map is centred on the goal, and the goal layer falls away to both sides. On its own that
//! would hold an agent in a U for ever. So the motor layer remembers how far it has wound away from
//! the goal, and may unwind only through open directions: it follows a wall until that lets it go.
//! The constants are Limen's own.

use super::obstacles::{Vec2, azimuth_deg, heading};

/// The directions of the map.
const STEPS: usize = 72;
const STEP_DEG: f64 = 360.0 / STEPS as f64;
/// Wound further than this, it is going round the inside of something, and starts afresh.
const MOST_WINDING: i32 = STEPS as i32 * 3 / 2;

/// A goal beside a wall must be reachable, so safety is at most this share of the gap between them.
const GOAL_GAP_SHARE: f64 = 0.9;
/// A direction is open with this share of the most room that any has, so one always is.
const OPEN_SHARE: f64 = 0.9;
/// The gap that it was taking may have shifted by this many steps towards the goal.
const GAP_SHIFT_STEPS: i32 = 2;

/// A direction to take, and the room along it.
pub struct Way {
    pub direction: Vec2,
    pub room_m: f64,
}

/// How far the agent could walk in each direction before it came too near to something.
pub struct Correction {
    goal: Vec2,
    directions: [Vec2; STEPS],
    room_m: [f64; STEPS],
}

impl Correction {
    /// `goal` is relative to the agent.
    pub fn new(goal: Vec2, lookahead_m: f64) -> Self {
        let goal_deg = azimuth_deg(goal);
        Self {
            goal,
            directions: std::array::from_fn(|step| heading(goal_deg + STEP_DEG * step as f64)),
            room_m: [lookahead_m.min(goal.norm()); STEPS],
        }
    }

    pub fn keep_from(&mut self, point: Vec2, safety_m: f64) {
        let safety_m = safety_m.min(GOAL_GAP_SHARE * (point - self.goal).norm());
        for (room_m, direction) in self.room_m.iter_mut().zip(&self.directions) {
            let (along, aside) = (point.dot(direction), point.perp(direction));
            if along > 0.0 && aside.abs() < safety_m {
                *room_m =
                    room_m.min((along - (safety_m * safety_m - aside * aside).sqrt()).max(0.0));
            }
        }
    }

    /// The motor layer. It updates `detour_steps`.
    pub fn choose(&self, detour_steps: &mut i32) -> Way {
        let index = |steps: i32| steps.rem_euclid(STEPS as i32) as usize;
        let enough_m = OPEN_SHARE * self.room_m.iter().copied().fold(0.0, f64::max);
        let is_open = |steps: i32| self.room_m[index(steps)] >= enough_m;
        let first_open = |from: i32, side: i32| {
            (0..STEPS as i32).map(|n| from + side * n).find(|&steps| is_open(steps)).unwrap_or(from)
        };
        let mut steps = if detour_steps.abs() > MOST_WINDING { 0 } else { *detour_steps };
        let side = steps.signum();
        if side == 0 {
            steps = [first_open(0, 1), first_open(0, -1)]
                .into_iter()
                .min_by_key(|steps| steps.abs())
                .unwrap_or(0);
        } else if is_open(steps) {
            while steps != 0 && is_open(steps - side) {
                steps -= side;
            }
        } else {
            let shifted = (1..=GAP_SHIFT_STEPS)
                .map(|n| steps - side * n)
                .find(|&steps| steps * side >= 0 && is_open(steps));
            steps = shifted.unwrap_or_else(|| first_open(steps, side));
        }
        *detour_steps = steps;
        Way { direction: self.directions[index(steps)], room_m: self.room_m[index(steps)] }
    }
}
