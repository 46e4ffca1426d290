//! Tells the places that are worth a survey from open ground, where sound only goes over things.
//!
//! The constants are Limen's own.

use std::ops::ControlFlow;

use super::enclosure::ESCAPE_M;
use crate::geometry::{Bounds, Segment, Vec3};
use crate::scene::{Colliders, THICKEST_WALL_M};

/// A face that is steeper than 78 degrees is a wall.
const WALL_COSINE: f64 = 0.2;
/// A larger wall is a sky box or a cliff, which encloses nothing by itself.
const GIANT_M2: f64 = 4096.0;
/// Between this many triangles and twice as many are looked at for something above or below them.
const FEWEST_SAMPLES: usize = 16;
/// Less room than this between two faces is the thickness of the ground.
const LEAST_STOREY_M: f64 = 1.5 * THICKEST_WALL_M;

/// All that [`has_structure`] looks at.
pub fn column(bounds: &Bounds) -> Bounds {
    Bounds { low: bounds.low - Vec3::z() * ESCAPE_M, high: bounds.high + Vec3::z() * ESCAPE_M }
}

/// Whether there is a wall in `bounds`, or a floor with a roof over it.
pub fn has_structure(colliders: &Colliders, bounds: &Bounds) -> bool {
    let (mut samples, mut count, mut stride) = (Vec::new(), 0usize, 1);
    let search = colliders.each_triangle_within(bounds, |triangle| {
        let normal = triangle.area_vector();
        let area_m2 = normal.norm();
        if normal.z.abs() < WALL_COSINE * area_m2 {
            return if area_m2 < GIANT_M2 {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            };
        }
        if count.is_multiple_of(stride) {
            samples.push(bounds.nearest(triangle.corners.iter().sum::<Vec3>() / 3.0));
        }
        if samples.len() == 2 * FEWEST_SAMPLES {
            (samples, stride) = (samples.iter().copied().step_by(2).collect(), 2 * stride);
        }
        count += 1;
        ControlFlow::Continue(())
    });
    let Bounds { low, high } = column(bounds);
    let has_storey = |sample: Vec3| {
        let [from, to] = [low.z, high.z].map(|z| Vec3::new(sample.x, sample.y, z));
        let mut heights_m = Vec::new();
        colliders.each_contact(&Segment { from, to }, |it| heights_m.push(it.t * (to.z - from.z)));
        heights_m.sort_by(f64::total_cmp);
        heights_m.windows(2).any(|it| (LEAST_STOREY_M..ESCAPE_M).contains(&(it[1] - it[0])))
    };
    search.is_break() || count > 0 && samples.into_iter().chain([bounds.centre()]).any(has_storey)
}
