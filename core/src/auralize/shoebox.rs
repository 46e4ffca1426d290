//! Image sources in a rectangular room, where they form a lattice and all are seen (Allen &
//! Berkley 1979).
//!
//! Constants without a source are Limen's own.

use super::decay::Enclosure;
use super::echogram::Pulse;
use super::setting::Setting;
use crate::base::error::Result;
use crate::base::limits::check_limit;
use crate::geometry::{Bounds, Vec3};
use crate::math::bands::{OCTAVES, Octaves, add_scaled, product};
use crate::runtime::cancellation::stop_if_cancelled;
use crate::scene::Triangle;

/// A corner this near to a wall's plane is on it.
const FLAT_M: f64 = 1e-5;

pub struct Shoebox {
    bounds: Bounds,
    /// By axis, of the low and the high wall.
    absorption: [[Octaves; 2]; 3],
}

fn wall_area_m2(bounds: &Bounds, axis: usize) -> f64 {
    let size = bounds.high - bounds.low;
    size[(axis + 1) % 3] * size[(axis + 2) % 3]
}

impl Shoebox {
    /// Where the triangles are just six whole walls along the axes, with both ends between them.
    pub fn recognise(triangles: &[Triangle], setting: &Setting) -> Option<Self> {
        let bounds = Bounds::of(triangles.iter().flat_map(|triangle| triangle.corners));
        let mut walls = [[(0.0, None); 2]; 3];
        for triangle in triangles {
            let (area, absorption) = (triangle.area_vector(), triangle.surface.absorption);
            let axis = area.iamax();
            let is_on =
                |at: &Vec3| triangle.corners.iter().all(|it| (it[axis] - at[axis]).abs() < FLAT_M);
            let wall = &mut walls[axis][[bounds.low, bounds.high].iter().position(is_on)?];
            wall.0 += area.norm();
            if *wall.1.get_or_insert(absorption) != absorption {
                return None;
            }
        }
        let is_whole = |axis: usize| {
            walls[axis].iter().all(|wall| (wall.0 / wall_area_m2(&bounds, axis) - 1.0).abs() < 1e-6)
        };
        let holds = |point: Vec3| (point - bounds.low).min().min((bounds.high - point).min()) > 0.0;
        (holds(setting.source.position) && holds(setting.listener.position) && (0..3).all(is_whole))
            .then(|| Self {
                bounds,
                absorption: walls.map(|pair| pair.map(|wall| wall.1.unwrap_or_default())),
            })
    }

    pub fn enclosure(&self) -> Enclosure {
        let surface_m2: f64 = (0..3).map(|axis| 2.0 * wall_area_m2(&self.bounds, axis)).sum();
        let mut absorption = [0.0; OCTAVES];
        for (axis, pair) in self.absorption.iter().enumerate() {
            let share = wall_area_m2(&self.bounds, axis) / surface_m2;
            pair.iter().for_each(|wall| add_scaled(&mut absorption, wall, share));
        }
        Enclosure {
            mean_free_path_m: 4.0 * (self.bounds.high - self.bounds.low).product() / surface_m2,
            absorption,
        }
    }

    /// For each count of reflections from `-order` to `order` along one axis: where the image
    /// is, and the pressure that those walls leave.
    fn row(&self, axis: usize, source: Vec3, order: i32) -> Vec<(f64, Octaves)> {
        let (low, side) = (self.bounds.low[axis], self.bounds.high[axis] - self.bounds.low[axis]);
        let reflected = self.absorption[axis].map(|wall| wall.map(|share| (1.0 - share).sqrt()));
        let image = |n: i32| {
            let within = if n % 2 == 0 { source[axis] - low } else { side - (source[axis] - low) };
            let walls =
                (0..n.abs()).map(|bounce| &reflected[usize::from((bounce % 2 == 0) == (n > 0))]);
            (
                low + f64::from(n) * side + within,
                walls.fold([1.0; OCTAVES], |left, wall| product(&left, wall)),
            )
        };
        (-order..=order).map(image).collect()
    }

    pub fn images(&self, setting: &Setting, order: u32) -> Result<Vec<Pulse>> {
        let n = u64::from(order);
        let count = (2 * n + 1) * (2 * n * n + 2 * n + 3) / 3;
        check_limit!(setting.limits, rows, count)?;
        let order = order as i32;
        let rows = [0, 1, 2].map(|axis| self.row(axis, setting.source.position, order));
        let within =
            |axis: usize, left: i32| (-left..=left).zip(&rows[axis][(order - left) as usize..]);
        let mut pulses = Vec::with_capacity(count as usize);
        for (i, (x, x_gains)) in within(0, order) {
            stop_if_cancelled();
            for (j, (y, y_gains)) in within(1, order - i.abs()) {
                let gains = product(x_gains, y_gains);
                for (k, (z, z_gains)) in within(2, order - i.abs() - j.abs()) {
                    let bounces = (i.abs() + j.abs() + k.abs()) as u32;
                    let mut pulse =
                        setting.pulse(Vec3::new(*x, *y, *z), product(&gains, z_gains), bounces);
                    if setting.source.directivity.is_some() {
                        let flips =
                            Vec3::from([i, j, k].map(|n| if n % 2 == 0 { -1.0 } else { 1.0 }));
                        pulse.gains = product(
                            &pulse.gains,
                            &setting.emitted(pulse.direction.component_mul(&flips)),
                        );
                    }
                    pulses.push(pulse);
                }
            }
        }
        Ok(pulses)
    }
}
