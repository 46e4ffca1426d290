//! One agent's eyes.
//!
//! The defaults are Limen's own. Those of the field lie among the clinical figures for people.

use std::cell::OnceCell;

use super::adaptation::Keenness;
use super::glare::EyeLight;
use crate::geometry::{Axes, Bounds, Cuboid, ROUNDING_M, Vec3};
use crate::scene::PlacedScenes;
use crate::world::{Agent, Frame};

const FIELD_OF_VIEW_DEG: f64 = 200.0;
const FIELD_ABOVE_DEG: f64 = 60.0;
const FIELD_BELOW_DEG: f64 = 75.0;
const TOUCH_RANGE_M: f64 = 0.5;

pub struct Eye<'a> {
    pub agent: &'a Agent,
    pub position: Vec3,
    pub head: Axes,
    /// The visual field moves with the eyes.
    pub gaze: Axes,
    pub range_m: f64,
    pub touch_range_m: f64,
    /// The veil that earlier light has left.
    pub afterglow_cd_m2: f64,
    pub(super) keenness: Keenness,
    /// The view fills this in when it is first needed.
    pub(super) light: OnceCell<EyeLight>,
    half_width_deg: f64,
    above_deg: f64,
    below_deg: f64,
    /// Of the half width.
    side_sine: f64,
    side_cosine: f64,
    /// Of the lesser of the reaches above and below.
    pitch_sine: f64,
}

impl<'a> Eye<'a> {
    pub fn new(agent: &'a Agent, frame: Frame, scenes: &PlacedScenes) -> Self {
        Self::at(agent, frame, scenes.colliders(None).surfaced(frame.vector_in(agent.position)))
    }

    pub(super) fn at(agent: &'a Agent, frame: Frame, position: Vec3) -> Self {
        let head = agent.head(frame);
        let field = |given: Option<f64>, naked_deg: f64| {
            given.unwrap_or(naked_deg / agent.magnification.max(1.0))
        };
        let half_width_deg = field(agent.field_of_view, FIELD_OF_VIEW_DEG) / 2.0;
        let (above_deg, below_deg) =
            (field(agent.field_above, FIELD_ABOVE_DEG), field(agent.field_below, FIELD_BELOW_DEG));
        let (side_sine, side_cosine) = libm::sincos(half_width_deg.to_radians());
        Self {
            agent,
            position,
            head,
            gaze: agent.gaze.map_or(head, |gaze| Axes::facing(frame.direction_in(gaze), head.up)),
            range_m: agent.sight_range.map_or(f64::INFINITY, |range| frame.length_in(range)),
            touch_range_m: agent.touch_range.map_or(TOUCH_RANGE_M, |range| frame.length_in(range)),
            afterglow_cd_m2: 0.0,
            keenness: Keenness::of(agent),
            light: OnceCell::new(),
            half_width_deg,
            above_deg,
            below_deg,
            side_sine,
            side_cosine,
            pitch_sine: libm::sin(above_deg.min(below_deg).to_radians()),
        }
    }

    /// Whether a horizontal direction is within the width of the field.
    pub fn faces(&self, direction: Vec3) -> bool {
        self.gaze.angles(direction).azimuth_deg.abs() <= self.half_width_deg
    }

    /// How far a point at this offset is outside the plane of the field's nearer side edge.
    #[inline]
    pub fn outside_m(&self, offset: Vec3) -> f64 {
        let (sine, cosine) = (self.side_sine, self.side_cosine);
        self.gaze.left.dot(&offset).abs() * cosine - self.gaze.forward.dot(&offset) * sine
    }

    /// False only where all of `bounds` is outside the side edges of the field.
    #[inline]
    pub fn may_cover(&self, bounds: &Bounds) -> bool {
        let ((sine, cosine), Axes { forward, left, .. }) =
            ((self.side_sine, self.side_cosine), self.gaze);
        let (offset, half) = (bounds.centre() - self.position, (bounds.high - bounds.low) * 0.5);
        let is_inside = |out: Vec3| out.dot(&offset) <= out.abs().dot(&half) + ROUNDING_M;
        let (on_left, on_right) =
            (is_inside(left * cosine - forward * sine), is_inside(-left * cosine - forward * sine));
        if cosine < 0.0 { on_left | on_right } else { on_left & on_right }
    }

    /// Whether any part of `body` is in the visual field.
    #[inline]
    pub fn covers(&self, body: &Cuboid) -> bool {
        let (pitch_sine, offset) = (self.pitch_sine, body.centre - self.position);
        let (local, outside_m) = (self.gaze.local(offset), self.outside_m(offset));
        if outside_m > body.half_size.sum() {
            return false;
        }
        (outside_m < 0.0 && local.z * local.z < pitch_sine * pitch_sine * local.norm_squared())
            || self.covers_edge_of(body)
    }

    fn covers_edge_of(&self, body: &Cuboid) -> bool {
        let offset = body.centre - self.position;
        let angles = self.gaze.angles(offset);
        let aside_deg = angles.azimuth_deg.abs() - self.half_width_deg;
        let beyond_deg =
            (angles.elevation_deg - self.above_deg).max(-angles.elevation_deg - self.below_deg);
        if aside_deg <= 0.0 && beyond_deg <= 0.0 {
            return true;
        }
        // The middle is outside, but an edge may reach in.
        let Some(toward) = offset.try_normalize(0.0) else { return true };
        let line = Axes::facing(toward, self.gaze.up);
        let half_angle_deg =
            |direction| libm::atan2(body.reach(direction), offset.norm()).to_degrees();
        aside_deg <= half_angle_deg(line.left) && beyond_deg <= half_angle_deg(line.up)
    }
}
