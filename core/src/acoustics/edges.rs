//! Looks beside a straight line: for a way round what boxes it, or for an edge that nearly does.
//!
//! The constants are Limen's own.

use nalgebra::Vector2;

use super::cut_plane::{AT_END_M, CLEARANCE_M, CutPlane, shortest_on};
use crate::geometry::{Axes, Segment, Vec3};
use crate::scene::Colliders;
use crate::world::Surface;

/// A way round is looked for at this distance from the line, and then ever further.
const FIRST_OFFSET_M: f64 = 0.4;

const OFFSET_GROWTH: f64 = 2.5;

/// The four ways off a line: up, left, right and down.
pub fn ways_aside(line: &Segment) -> [Vec3; 4] {
    let axes = Axes::facing(line.span().try_normalize(0.0).unwrap_or(Vec3::x()), Vec3::z());
    [axes.up, axes.left, -axes.left, -axes.up]
}

/// A point to one `side` of `foot`, within `reach_m`, that both ends of `line` see.
pub fn find_apex(
    colliders: &Colliders,
    line: &Segment,
    foot: Vec3,
    side: Vec3,
    reach_m: f64,
) -> Option<Vec3> {
    std::iter::successors(Some(FIRST_OFFSET_M), |offset_m| Some(offset_m * OFFSET_GROWTH))
        .take_while(|&offset_m| offset_m <= reach_m)
        .map(|offset_m| foot + side * offset_m)
        .find(|&apex| colliders.is_open(line.from, apex) && colliders.is_open(apex, line.to))
}

/// The edge that comes nearest to blocking a clear line.
pub struct Graze<'a> {
    pub point: Vec3,
    /// How much longer the way over it is.
    pub detour_m: f64,
    pub surface: &'a Surface,
}

pub fn nearest_graze<'a>(
    colliders: &Colliders<'a>,
    line: &Segment,
    most_detour_m: f64,
) -> Option<Graze<'a>> {
    let (Segment { from, to }, length_m) = (*line, line.span().norm());
    let reach_m = (most_detour_m * (2.0 * length_m + most_detour_m)).sqrt() / 2.0;
    let (end, mut nearest) = (Vector2::new(length_m, 0.0), None::<Graze>);
    for side in &ways_aside(line)[..2] {
        let (plane, out) = (CutPlane::new(from, to, *side)?, side * reach_m);
        colliders.each_in_window([from - out, to - out, to + out, from + out], |triangle| {
            let Some([a, b]) = plane.cut(&triangle) else { return };
            let (tip, foot) = if a.at.y.abs() < b.at.y.abs() { (a, b) } else { (b, a) };
            // A floor that runs beside the line is no edge: the face must hide behind its tip
            // from both ends.
            let (face, sign) = (foot.at - tip.at, tip.at.y.signum());
            if !(AT_END_M..length_m - AT_END_M).contains(&tip.at.x)
                || tip.at.y.abs() > reach_m
                || sign * tip.at.perp(&face) <= 0.0
                || sign * (end - tip.at).perp(&face) <= 0.0
            {
                return;
            }
            let point = shortest_on(&tip.edge, from, to);
            let detour_m = (point - from).norm() + (to - point).norm() - length_m;
            let seen =
                from + plane.offset(tip.at - Vector2::y() * sign * CLEARANCE_M.min(tip.at.y.abs()));
            if detour_m < nearest.as_ref().map_or(most_detour_m, |it| it.detour_m)
                && colliders.is_clear(from, seen)
                && colliders.is_clear(seen, to)
            {
                nearest = Some(Graze { point, detour_m, surface: triangle.surface });
            }
        });
    }
    nearest
}
