//! Measures the piece of wall that stands between two cells.
//!
//! The constants are Limen's own.

use serde::{Deserialize, Serialize};

use crate::geometry::{Segment, Vec3, widened};
use crate::math::bands::{Octaves, octaves_of};
use crate::scene::{COPY_M, Colliders, Contact, OVERSHOOT_M, THICKEST_WALL_M};
use crate::world::Surface;

/// The cell behind a wall is looked for this many sides of a cell past its back.
const BEYOND_STEPS: [f64; 4] = [0.01, 0.5, 1.0, 2.0];

/// A piece of wall, as one cell sees it.
pub struct Facing<'a> {
    pub area_m2: f64,
    pub surface: &'a Surface,
    /// From the start of the line that met it.
    pub gap_m: f64,
    pub back: Back,
}

/// Where a line comes out of a wall.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Back {
    exit: [f32; 3],
    /// Along the line, and as long as a cell.
    step: [f32; 3],
    /// Into the wall.
    normal: [f32; 3],
}

impl<'a> Facing<'a> {
    /// The wall that `line` meets as it crosses a face of this area. `contacts` is a buffer.
    pub fn along(
        colliders: &Colliders<'a>,
        line: &Segment,
        (axis, face_m2): (usize, f64),
        contacts: &mut Vec<Contact<'a>>,
    ) -> Option<Self> {
        let way = line.span().try_normalize(0.0)?;
        let ray =
            Segment { from: line.from - way * OVERSHOOT_M, to: line.to + way * THICKEST_WALL_M };
        contacts.clear();
        colliders.each_contact(&ray, |contact| contacts.push(contact));
        contacts.sort_by(|a, b| a.t.total_cmp(&b.t));
        let front = contacts.first()?;
        let depth_m = |far: &Contact| (ray.at(front.t) - ray.at(far.t)).dot(&front.normal);
        let is_back = |far: &&Contact| {
            (COPY_M..=THICKEST_WALL_M).contains(&depth_m(far)) && far.surface == front.surface
        };
        let back = contacts.iter().find(is_back).unwrap_or(front);
        let is_copy =
            |far: &&Contact| depth_m(far) < depth_m(back) + COPY_M && far.surface == back.surface;
        let back = contacts.iter().rfind(is_copy).unwrap_or(back);
        let [exit, step, normal] =
            [ray.at(back.t), way * face_m2.sqrt(), back.normal].map(|it| it.cast().into());
        Some(Self {
            // Summed over the three axes, this gives a slanted wall its true area.
            area_m2: face_m2 * front.normal[axis].abs(),
            surface: front.surface,
            gap_m: (line.from - ray.at(front.t)).dot(&front.normal).abs(),
            back: Back { exit, step, normal },
        })
    }

    /// The open area that would pass as much.
    pub fn passed_m2(&self) -> Octaves {
        octaves_of(&self.surface.transmission).map(|share| share * self.area_m2)
    }
}

impl Back {
    pub fn probes(&self) -> [Vec3; 4] {
        let [exit, step] = [self.exit, self.step].map(widened);
        BEYOND_STEPS.map(|steps| exit + step * steps)
    }

    /// The first cell behind the wall. `cell_at` gives a point's cell, and that cell's centre.
    pub fn beyond<T>(&self, cell_at: impl Fn(Vec3) -> Option<(T, Vec3)>) -> Option<T> {
        let [exit, normal] = [self.exit, self.normal].map(widened);
        let mut cells = self.probes().into_iter().filter_map(cell_at);
        cells.find(|(_, centre)| (centre - exit).dot(&normal) < -OVERSHOOT_M).map(|(cell, _)| cell)
    }
}
