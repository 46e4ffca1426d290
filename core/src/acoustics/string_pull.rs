//! String pulling: tightens a chain of points until it bends only at the edges in its way.
//!
//! The constants are Limen's own.

use nalgebra::Vector2;

use super::cut_plane::{AT_END_M, CLEARANCE_M, Cut, CutPlane, shortest_on};
use crate::geometry::bvh::GRAZING_M;
use crate::geometry::{Segment, Vec3};
use crate::scene::Colliders;

/// A route with more points than this is pulled only once.
const LONG_CHAIN: usize = 6;
/// A hull with more corners than this is given up, and its apex stays.
const MOST_BENDS_AT_ONCE: usize = 24;
/// A bend slides only if that shortens the route by this much.
const LEAST_GAIN_M: f64 = 1e-3;
/// Two bends belong to one wall when their gap is under this share of the legs to either side.
const SAME_WALL_SHARE: f64 = 0.5;

#[derive(Clone, Copy)]
struct Bend {
    point: Vec3,
    /// The stretch along which it may slide.
    rail: Option<Segment>,
}

/// Appends the bends of a string from `from` to `to` that is let go at `apex`: the convex hull of
/// all that passes through their triangle.
fn wrap(
    colliders: &Colliders,
    [from, apex, to]: [Vec3; 3],
    cuts: &mut Vec<Cut>,
    bends: &mut Vec<Bend>,
) {
    let Some(plane) = CutPlane::new(from, to, apex - from) else { return };
    let (top, end) = (plane.flat(apex), plane.flat(to));
    // An edge that a leg just grazes must not be lost to rounding.
    let slack = (GRAZING_M * top.norm(), GRAZING_M * (end - top).norm());
    cuts.clear();
    colliders.each_crease_in_window(
        [from, apex, to],
        #[inline(always)]
        |edge| {
            if let Some(at) = plane.crossing(&edge)
                && (at.y > 0.0)
                    & (top.perp(&at) <= slack.0)
                    & ((end - top).perp(&(at - top)) <= slack.1)
                    & (at.norm_squared().min((at - end).norm_squared()) > AT_END_M * AT_END_M)
            {
                cuts.push(Cut { at, edge });
            }
        },
    );
    let (first, mut at) = (bends.len(), Vector2::zeros());
    let mut last: Option<(Cut, Vector2<f64>)> = None;
    loop {
        let (mut outermost, mut way) = (None, end - at);
        for cut in &*cuts {
            let other = cut.at - at;
            let turn = way.perp(&other);
            let in_line = turn.abs() <= 1e-6 * (way.norm_squared() + other.norm_squared());
            let is_further = outermost.is_some() & (other.dot(&way) > way.norm_squared());
            if in_line & is_further | !in_line & (turn > 0.0) {
                (outermost, way) = (Some(cut), other);
            }
        }
        let outermost = outermost.copied();
        let next = outermost.map_or(end, |cut| cut.at);
        let way = way.normalize();
        let outward = Vector2::new(-way.y, way.x);
        if let Some((cut, before)) = last {
            let lift =
                plane.offset((before + outward).try_normalize(1e-9).unwrap_or(-way)) * CLEARANCE_M;
            let rail = Segment { from: cut.edge.from + lift, to: cut.edge.to + lift };
            bends.push(Bend { point: from + plane.offset(cut.at) + lift, rail: Some(rail) });
        }
        let Some(cut) = outermost else { return };
        if bends.len() - first == MOST_BENDS_AT_ONCE {
            bends.truncate(first);
            return bends.push(Bend { point: apex, rail: None });
        }
        (at, last) = (next, Some((cut, outward)));
        // The hull goes on between this corner and the end.
        cuts.retain(|cut| {
            (end - at).perp(&(cut.at - at)) > 0.0 && (cut.at - at).norm_squared() > 1e-8
        });
    }
}

/// Drops the points that a straight leg can skip. Of the legs that remain, those are clear that
/// were so before.
pub fn shortcut(colliders: &Colliders, points: &mut Vec<Vec3>) {
    let (mut kept, mut at) = (1, 0);
    while at + 1 < points.len() {
        // Two at a time, since a nearer point is often hidden where a further one is not.
        let (from, last) = (points[at], points.len() - 1);
        let mut next = at + 1;
        while let Some(further) = [(next + 2).min(last), next + 1]
            .into_iter()
            .find(|&further| next < last && colliders.is_clear(from, points[further]))
        {
            next = further;
        }
        (points[kept], kept, at) = (points[next], kept + 1, next);
    }
    points.truncate(kept);
}

/// The taut form of a chain whose legs are clear.
pub fn string_pull(colliders: &Colliders, points: &[Vec3]) -> Vec<Vec3> {
    // Blocks under a kilobyte are much quicker to allocate.
    let (mut bends, mut pulled) = (Vec::with_capacity(12), Vec::with_capacity(12));
    let mut cuts = Vec::with_capacity(16);
    bends.extend(points.iter().map(|&point| Bend { point, rail: None }));
    for round in 0..2 {
        // A long route is faint whatever its shape, so it only sheds the bends that it can skip.
        let (had_several, is_long) = (bends.len() > 3, round > 0 && bends.len() > LONG_CHAIN);
        pulled.push(bends[0]);
        for pair in bends[1..].windows(2) {
            let (from, to) = (pulled[pulled.len() - 1].point, pair[1].point);
            if !is_long {
                wrap(colliders, [from, pair[0].point, to], &mut cuts, &mut pulled);
            } else if !colliders.is_clear(from, to) {
                pulled.push(pair[0]);
            }
        }
        pulled.extend(bends.last());
        bends.clear();
        std::mem::swap(&mut bends, &mut pulled);
        // One apex is taut at once, unless its bends then slide out of its plane.
        if is_long || !slide(colliders, &mut bends) && !had_several {
            break;
        }
    }
    let pulled: Vec<Vec3> = bends.iter().map(|bend| bend.point).collect();
    // Rounding may hide an edge from the hull. A slack route is better than one through a wall.
    let is_clear = pulled.windows(2).all(|leg| colliders.is_clear(leg[0], leg[1]));
    if is_clear { pulled } else { points.to_vec() }
}

/// Moves each bend along its edge to where the route is shortest. The two edges of one wall move
/// together, since each alone would hold the other back. Says whether any moved.
fn slide(colliders: &Colliders, bends: &mut [Bend]) -> bool {
    let (mut first, mut moved) = (1, false);
    while first + 1 < bends.len() {
        let (from, point) = (bends[first - 1].point, bends[first].point);
        let paired = first + 2 < bends.len()
            && (bends[first + 1].point - point).norm()
                < SAME_WALL_SHARE
                    * (point - from).norm().min((bends[first + 2].point - point).norm());
        let last = first + usize::from(paired);
        let to = bends[last + 1].point;
        let [a, b] = [first, last]
            .map(|n| bends[n].rail.map_or(bends[n].point, |it| shortest_on(&it, from, to)));
        let length_m = |a: Vec3, b: Vec3| (a - from).norm() + (b - a).norm() + (to - b).norm();
        if length_m(a, b) < length_m(point, bends[last].point) - LEAST_GAIN_M
            && colliders.is_clear(from, a)
            && colliders.is_clear(b, to)
            && (!paired || colliders.is_clear(a, b))
        {
            (bends[first].point, bends[last].point, moved) = (a, b, true);
        }
        first = last + 1;
    }
    moved
}
