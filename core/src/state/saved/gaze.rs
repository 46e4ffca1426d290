//! The saved form of gaze.

use prost::Message;

use super::values::{Point, Visitor};

#[derive(Clone, PartialEq, Message)]
pub struct Gaze {
    #[prost(message, required, tag = "1")]
    pub current: Fixation,
    /// The one that is being programmed.
    #[prost(message, optional, tag = "2")]
    pub next: Option<Fixation>,
    #[prost(message, required, tag = "3")]
    pub shift: GazeShift,
    /// How many fixations it has chosen, which keys the draws of the next.
    #[prost(sint64, tag = "4")]
    pub count: i64,
    /// The latest fixations that have ended, oldest first.
    #[prost(message, repeated, tag = "5")]
    pub visited: Vec<Fixation>,
    /// When each monitored target was last looked at.
    #[prost(double, repeated, tag = "6")]
    pub checked_s: Vec<f64>,
    /// A checksum of the task's behaviour and targets, to tell when they change.
    #[prost(fixed32, tag = "7")]
    pub task_checksum: u32,
}

#[derive(Clone, Copy, PartialEq, Message)]
pub struct Fixation {
    #[prost(message, required, tag = "1")]
    pub aim_m: Point,
    #[prost(sint64, optional, tag = "2")]
    pub subject: Option<i64>,
    /// The index of a `GazeCause`.
    #[prost(uint32, tag = "3")]
    pub cause: u32,
    #[prost(double, tag = "4")]
    pub start_s: f64,
    /// From its start. Until it has started, this leaves out the time to get there.
    #[prost(float, tag = "5")]
    pub duration_s: f32,
}

/// The latest movement of eyes and head. Angles are in the world's axes.
#[derive(Clone, Copy, PartialEq, Message)]
pub struct GazeShift {
    #[prost(double, tag = "1")]
    pub start_s: f64,
    #[prost(float, tag = "2")]
    pub eye_azimuth_deg: f32,
    #[prost(float, tag = "3")]
    pub eye_elevation_deg: f32,
    #[prost(float, tag = "4")]
    pub head_azimuth_deg: f32,
    #[prost(float, tag = "5")]
    pub head_elevation_deg: f32,
    #[prost(float, tag = "6")]
    pub saccade_s: f32,
    #[prost(float, tag = "7")]
    pub head_turn_s: f32,
    /// Which way round it goes to what is behind.
    #[prost(bool, tag = "8")]
    pub leftward: bool,
}

impl Gaze {
    pub fn fixations(&mut self) -> impl Iterator<Item = &mut Fixation> {
        self.visited.iter_mut().chain(&mut self.next).chain([&mut self.current])
    }

    pub(super) fn visit(&mut self, visitor: &mut dyn Visitor) {
        self.checked_s.iter_mut().chain([&mut self.shift.start_s]).for_each(|it| visitor.time(it));
        for fixation in self.fixations() {
            visitor.time(&mut fixation.start_s);
            visitor.point(&mut fixation.aim_m);
        }
    }
}
