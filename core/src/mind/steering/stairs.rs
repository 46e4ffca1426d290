//! Tells the risers of stairs from walls.
//!
//! The constants are Limen's own.

use crate::geometry::{Segment, Vec3};
use crate::scene::PlacedScenes;

/// A tread is looked for this far in front of a face, and a ray passes this far over a step.
const CLEARANCE_M: f64 = 0.02;
/// A ray that has climbed this many steps finds the way open.
const MOST_STEPS: usize = 32;

/// How far a level `segment` gets before a face that cannot be walked up.
///
/// Where it meets a face less than a step above a tread, it goes on from a step above that tread.
/// It then passes over a riser, and meets a wall again.
pub fn climbable_share(scenes: &PlacedScenes, segment: &Segment, step_height_m: f64) -> f64 {
    if step_height_m == 0.0 {
        return scenes.walkable_share(segment);
    }
    let (colliders, back) = (scenes.colliders(None), CLEARANCE_M / segment.span().norm());
    let (mut start, mut rise) = (0.0, Vec3::zeros());
    for _ in 0..MOST_STEPS {
        let rest = Segment { from: segment.at(start) + rise, to: segment.to + rise };
        let share_of_rest = scenes.walkable_share(&rest);
        if share_of_rest == 1.0 {
            break;
        }
        let share = start + (1.0 - start) * share_of_rest;
        start = (share - back).max(start);
        let above = segment.at(start) + rise + Vec3::z() * CLEARANCE_M;
        match colliders.cast(above, -Vec3::z(), CLEARANCE_M + step_height_m) {
            Some((_, depth_m)) => rise.z += step_height_m + 2.0 * CLEARANCE_M - depth_m,
            None => return share,
        }
    }
    1.0
}
