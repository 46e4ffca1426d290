//! Moves a guessed place out of walls, floors and the void round a level.
//!
//! The constants are Limen's own.

use super::colliders::{Colliders, Contact};
use super::placed::{COPY_M, WALKABLE_COSINE};
use crate::geometry::{Segment, Vec3};

/// A place that is moved ends this far from the face that stopped it.
const STANDOFF_M: f64 = 0.3;
/// Uneven ground may take a few tries to clear.
const MOST_LIFTS: usize = 4;
/// A place with nothing this far below it is outside the level.
const BOTTOMLESS_M: f64 = 1000.0;

impl<'a> Colliders<'a> {
    /// A place in the open, as near as may be to `line.to` and on the same bearing from `line.from`.
    /// It may lie beyond walls. `also_open` gives another point that is known to be in the open.
    pub fn in_open_space(&self, mut line: Segment, also_open: impl FnOnce() -> Vec3) -> Vec3 {
        let mut faces = self.faces_along(&line);
        if faces.is_empty() || self.is_clear(also_open(), line.to) {
            return line.to;
        }
        // An error of elevation is no reason to search another storey.
        for _ in 0..MOST_LIFTS {
            let Some(floor) = faces.first().filter(|it| it.normal.z.abs() >= WALKABLE_COSINE)
            else {
                break;
            };
            let depth_m = (line.at(floor.t) - line.to).dot(&floor.normal);
            line.to.z += (depth_m + STANDOFF_M) / floor.normal.z;
            faces = self.faces_along(&line);
        }
        self.last_open_place(&line, &faces)
    }

    /// Nearest first, without copies.
    fn faces_along(&self, line: &Segment) -> Vec<Contact<'a>> {
        let mut faces = Vec::new();
        self.each_contact(line, |contact| faces.push(contact));
        faces.sort_by(|a, b| a.t.total_cmp(&b.t).then(a.is_from_behind.cmp(&b.is_from_behind)));
        let copy = COPY_M / line.span().norm();
        faces.dedup_by(|b, a| b.t - a.t < copy && a.is_from_behind == b.is_from_behind);
        faces
    }

    /// The line is in the open wherever it has left as many solids as it has entered. The first face
    /// shows which winding enters. Where windings are mixed, that errs towards the near side.
    fn last_open_place(&self, line: &Segment, faces: &[Contact]) -> Vec3 {
        let Some(first) = faces.first() else { return line.to };
        let standoff = STANDOFF_M / line.span().norm();
        let has_ground = |point| self.cast(point, -Vec3::z(), BOTTOMLESS_M).is_some();
        let step =
            |face: &Contact| if face.is_from_behind == first.is_from_behind { 1 } else { -1 };
        let mut depth: i32 = faces.iter().map(step).sum();
        let mut furthest = 1.0;
        for face in faces.iter().rev() {
            let has_room = furthest == 1.0 || furthest - face.t >= standoff;
            if depth == 0 && has_room && (has_ground(line.at(furthest)) || !has_ground(line.from)) {
                return line.at(furthest);
            }
            (depth, furthest) = (depth - step(face), face.t - standoff);
        }
        line.at(furthest.max(first.t / 2.0))
    }
}
