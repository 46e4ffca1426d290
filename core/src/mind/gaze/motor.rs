//! How eyes, head and body move to an aim.
//!
//! The pose is a function of time, not a sum of steps, so the tick rate does not shape it. The aim
//! is a point in the world, which keeps the eyes still while the head turns. Constants without a
//! source are Limen's own.

use crate::geometry::{Angles, Axes, Vec3, angle_between_deg, wrap_deg};
use crate::mind::tick::AgentTick;
use crate::state::saved;

/// The head joins in beyond this angle (Stahl 1999).
const HEAD_JOINS_DEG: f64 = 15.0;
/// It covers this share of the excess (Stahl 1999).
const HEAD_SHARE: f64 = 0.77;
/// It starts this long after the eyes.
const HEAD_LAG_S: f64 = 0.03;
/// A turn of the head takes this long, and longer for each degree.
const HEAD_TURN_S: f64 = 0.25;
const HEAD_TURN_S_PER_DEG: f64 = 0.0025;
/// Likewise for a saccade: a line through those of Larsson, Nyström & Stridh (2013).
const SACCADE_S: f64 = 0.017;
const SACCADE_S_PER_DEG: f64 = 0.0028;
/// The gain of pursuit is a line through 0.98 at 10°/s and 0.75 at 60°/s.
const PURSUIT_GAIN_AT_REST: f64 = 1.026;
const PURSUIT_GAIN_LOST_PER_DEG_S: f64 = 0.0046;
const LEAST_PURSUIT_GAIN: f64 = 0.5;
const FASTEST_PURSUIT_DEG_S: f64 = 100.0;
/// How far the eyes can turn in the head.
const EYE_RANGE_DEG: f64 = 50.0;
/// The head turns until the eyes are no further out than this.
const EYE_COMFORT_DEG: f64 = 40.0;
/// How far the head can turn on the body.
const NECK_RANGE_DEG: f64 = 75.0;
/// Past this, a thing is behind, and which way round to it is a matter of history.
const BEHIND_DEG: f64 = 150.0;

/// Where an agent stands.
#[derive(Clone, Copy)]
pub struct Stance {
    pub position: Vec3,
    pub body: Angles,
    pub fixed_body: bool,
}

impl Stance {
    pub fn of(tick: &AgentTick) -> Self {
        Self {
            position: tick.position,
            body: Axes::WORLD.angles(tick.agent.head(tick.frame).forward),
            fixed_body: tick.task.fixed_body,
        }
    }
}

/// Directions in the world's axes.
#[derive(Clone, Copy)]
pub struct Pose {
    pub eye: Angles,
    pub head: Angles,
    pub body: Angles,
    pub in_saccade: bool,
}

impl Pose {
    pub fn at_rest(body: Angles) -> Self {
        Self { eye: body, head: body, body, in_saccade: false }
    }
}

fn head_share_deg(offset_deg: f64, stance: &Stance) -> f64 {
    let turn_deg = (HEAD_SHARE * (offset_deg.abs() - HEAD_JOINS_DEG))
        .max(offset_deg.abs() - EYE_COMFORT_DEG)
        .max(0.0);
    turn_deg.min(if stance.fixed_body { NECK_RANGE_DEG } else { 180.0 }).copysign(offset_deg)
}

/// Written so that 0 / 0, a movement that takes no time, counts as finished.
fn progress(share_of_time: f64) -> f64 {
    if share_of_time < 1.0 { share_of_time.max(0.0) } else { 1.0 }
}

fn head_turn(from: f64, to: f64, share_of_time: f64) -> f64 {
    let t = progress(share_of_time);
    from + (to - from) * t * t * (3.0 - 2.0 * t)
}

/// The speed goes as t²(1 - t)⁴. It peaks a third of the way through, at 2.3 times its mean, as in
/// the recordings of Larsson, Nyström & Stridh (2013).
fn saccade(from: f64, to: f64, share_of_time: f64) -> f64 {
    let t = progress(share_of_time);
    let (left, left_squared) = (1.0 - t, (1.0 - t) * (1.0 - t));
    to + (from - to) * left * left_squared * left_squared * (1.0 + 5.0 * t + 15.0 * t * t)
}

/// The latest movement of eyes and head. Its angles are where they set off, in the world's axes.
#[derive(Clone, Copy, Debug)]
pub struct GazeShift {
    pub start_s: f64,
    eye_azimuth_deg: f32,
    eye_elevation_deg: f32,
    head_azimuth_deg: f32,
    head_elevation_deg: f32,
    pub saccade_s: f32,
    head_turn_s: f32,
    /// Which way round it goes to what is behind.
    leftward: bool,
}

impl GazeShift {
    /// Sets off at `start_s` from `pose`.
    pub fn new(pose: &Pose, aim: Vec3, stance: &Stance, start_s: f64) -> Self {
        let goal = Axes::WORLD.angles(aim - stance.position);
        let amplitude_deg =
            angle_between_deg(Axes::WORLD.direction(pose.eye), aim - stance.position);
        let (offset_deg, head_deg) = (
            wrap_deg(goal.azimuth_deg - stance.body.azimuth_deg),
            wrap_deg(pose.head.azimuth_deg - stance.body.azimuth_deg),
        );
        let turn_deg = (head_share_deg(offset_deg, stance) - head_deg).abs();
        Self {
            start_s,
            eye_azimuth_deg: pose.eye.azimuth_deg as f32,
            eye_elevation_deg: pose.eye.elevation_deg as f32,
            head_azimuth_deg: pose.head.azimuth_deg as f32,
            head_elevation_deg: pose.head.elevation_deg as f32,
            saccade_s: (SACCADE_S + SACCADE_S_PER_DEG * amplitude_deg) as f32,
            head_turn_s: (HEAD_TURN_S + HEAD_TURN_S_PER_DEG * turn_deg.min(180.0)) as f32,
            leftward: if head_deg.abs() > NECK_RANGE_DEG {
                head_deg > 0.0
            } else {
                offset_deg > 0.0
            },
        }
    }

    /// The seconds until the eyes are on `aim`. Far round, that waits for the head.
    pub fn travel_s(&self, aim: Vec3, stance: &Stance) -> f32 {
        let from_head_deg = wrap_deg(
            Axes::WORLD.angles(aim - stance.position).azimuth_deg
                - f64::from(self.head_azimuth_deg),
        );
        if from_head_deg.abs() > EYE_RANGE_DEG {
            self.saccade_s.max(self.head_turn_s)
        } else {
            self.saccade_s
        }
    }

    pub fn pose(&self, aim: Vec3, stance: &Stance, time_s: f64) -> Pose {
        let (goal, body) = (Axes::WORLD.angles(aim - stance.position), stance.body);
        let eye_share = (time_s - self.start_s) / f64::from(self.saccade_s);
        let head_share = (time_s - self.start_s - HEAD_LAG_S) / f64::from(self.head_turn_s);
        // Along one axis, relative to the body.
        let swing = |eye_from: f64, head_from: f64, offset_deg: f64| {
            let head = head_turn(head_from, head_share_deg(offset_deg, stance), head_share);
            (
                head + (saccade(eye_from, offset_deg, eye_share) - head)
                    .clamp(-EYE_RANGE_DEG, EYE_RANGE_DEG),
                head,
            )
        };
        let round = |angle_deg: f64| {
            let wrong_way = angle_deg.abs() > BEHIND_DEG && (angle_deg > 0.0) != self.leftward;
            if wrong_way { angle_deg - 360f64.copysign(angle_deg) } else { angle_deg }
        };
        let head_from = wrap_deg(f64::from(self.head_azimuth_deg) - body.azimuth_deg);
        let eye_from =
            head_from + wrap_deg(f64::from(self.eye_azimuth_deg - self.head_azimuth_deg));
        let (eye_yaw, head_yaw) =
            swing(eye_from, head_from, round(wrap_deg(goal.azimuth_deg - body.azimuth_deg)));
        let [eye_from, head_from] = [self.eye_elevation_deg, self.head_elevation_deg]
            .map(|from| f64::from(from) - body.elevation_deg);
        let (eye_pitch, head_pitch) =
            swing(eye_from, head_from, goal.elevation_deg - body.elevation_deg);
        let turned = |yaw: f64, pitch: f64| Angles {
            azimuth_deg: body.azimuth_deg + yaw,
            elevation_deg: body.elevation_deg + pitch,
        };
        Pose {
            eye: turned(eye_yaw, eye_pitch),
            head: turned(head_yaw, head_pitch),
            body: turned(head_yaw - head_yaw.clamp(-NECK_RANGE_DEG, NECK_RANGE_DEG), 0.0),
            in_saccade: (0.0..1.0).contains(&eye_share),
        }
    }
}

/// The share of a target's speed that the eyes match.
pub fn pursuit_gain(speed_deg_s: f64) -> f64 {
    (PURSUIT_GAIN_AT_REST - PURSUIT_GAIN_LOST_PER_DEG_S * speed_deg_s)
        .clamp(LEAST_PURSUIT_GAIN, 1.0)
        .min(FASTEST_PURSUIT_DEG_S / speed_deg_s)
}

impl From<saved::GazeShift> for GazeShift {
    fn from(shift: saved::GazeShift) -> Self {
        Self {
            start_s: shift.start_s,
            eye_azimuth_deg: shift.eye_azimuth_deg,
            eye_elevation_deg: shift.eye_elevation_deg,
            head_azimuth_deg: shift.head_azimuth_deg,
            head_elevation_deg: shift.head_elevation_deg,
            saccade_s: shift.saccade_s,
            head_turn_s: shift.head_turn_s,
            leftward: shift.leftward,
        }
    }
}

impl From<GazeShift> for saved::GazeShift {
    fn from(shift: GazeShift) -> Self {
        Self {
            start_s: shift.start_s,
            eye_azimuth_deg: shift.eye_azimuth_deg,
            eye_elevation_deg: shift.eye_elevation_deg,
            head_azimuth_deg: shift.head_azimuth_deg,
            head_elevation_deg: shift.head_elevation_deg,
            saccade_s: shift.saccade_s,
            head_turn_s: shift.head_turn_s,
            leftward: shift.leftward,
        }
    }
}
