//! Frees emitters and eyes that a game has put on a surface, or a little inside one.
//!
//! A triangle soup has no inside, so this goes by how much room there is on either side of a face.
//! The constants are Limen's own.

use super::colliders::Colliders;
use super::placed::{RESTING_M, THICKEST_WALL_M};
use crate::geometry::{Segment, Vec3};

/// A point that is deeper in a wall is taken to be there on purpose.
const DEEPEST_M: f64 = 0.15;
/// Nothing is put in a narrower gap, so the gap is the inside of a wall however its faces are wound.
const NARROWEST_GAP_M: f64 = 0.5;
/// A point with nothing this far below it has fallen through the ground.
const BOTTOMLESS_M: f64 = 100.0;
/// Probes reach this many times as far as what they look for.
const PROBE_MARGIN: f64 = 1.1;
/// A point is set down this far off its face.
const CLEAR_M: f64 = 2.0 * PROBE_MARGIN * RESTING_M;
/// [`Colliders::surfaced`] moves no point further.
pub const FURTHEST_SURFACING_M: f64 = PROBE_MARGIN * (DEEPEST_M + CLEAR_M);

const AXES: [Vec3; 3] =
    [Vec3::new(0.0, 0.0, 1.0), Vec3::new(1.0, 0.0, 0.0), Vec3::new(0.0, 1.0, 0.0)];

impl Colliders<'_> {
    /// A point that rests on a face, as a footstep does, moved to the side with more room.
    pub fn off_faces(&self, point: Vec3) -> Vec3 {
        if self.is_far_from_all(point, CLEAR_M / 2.0) {
            return point;
        }
        AXES.into_iter().fold(point, |point, axis| {
            if self.is_clear(point - axis * CLEAR_M / 2.0, point + axis * CLEAR_M / 2.0) {
                return point;
            }
            let [up, down] = [axis, -axis].map(|way| {
                let from = point + way * CLEAR_M;
                (from, self.room_m(from, way))
            });
            if down.1 > up.1 { down.0 } else { up.0 }
        })
    }

    /// A point that is a little inside a wall or under the ground, moved out by the nearest face.
    pub fn surfaced(&self, point: Vec3) -> Vec3 {
        if self.is_far_from_all(point, DEEPEST_M) {
            return point;
        }
        let is_near =
            |axis: &Vec3| !self.is_clear(point - axis * DEEPEST_M, point + axis * DEEPEST_M);
        let ways = AXES.into_iter().filter(is_near).flat_map(|axis| [axis, -axis]);
        let ways_out = ways.filter_map(|way| Some((way, self.depth_m(point, way)?)));
        let nearest = ways_out.min_by(|a, b| a.1.total_cmp(&b.1));
        nearest.map_or(point, |(way, depth_m)| point + way * (depth_m + CLEAR_M))
    }

    /// How far a sunk point is from the open along `way`. None if it is not sunk that way.
    fn depth_m(&self, point: Vec3, way: Vec3) -> Option<f64> {
        let (face, depth_m) = self.cast(point, way, DEEPEST_M)?;
        let is_inside = match self.cast(point, -way, BOTTOMLESS_M) {
            Some((back, back_m)) => {
                let thickness_m = depth_m + back_m;
                thickness_m <= NARROWEST_GAP_M
                    || thickness_m <= PROBE_MARGIN * THICKEST_WALL_M
                        && face.is_from_behind
                        && back.is_from_behind
            }
            None => way == Vec3::z(),
        };
        let has_room = self.room_m(point + way * (depth_m + CLEAR_M), way) > THICKEST_WALL_M;
        (is_inside && has_room).then_some(depth_m)
    }

    /// How far a ray gets, up to a little more than a wall is thick.
    fn room_m(&self, from: Vec3, way: Vec3) -> f64 {
        let reach_m = PROBE_MARGIN * THICKEST_WALL_M;
        let contact = self.first_contact(&Segment { from, to: from + way * reach_m });
        contact.map_or(1.0, |contact| contact.t) * reach_m
    }
}
