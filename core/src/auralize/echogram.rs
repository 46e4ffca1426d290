//! A response before it is turned into samples.

use crate::geometry::Vec3;
use crate::math::bands::{Octaves, product};
use crate::math::graph::AdjacencyLists;
use crate::runtime::cancellation::stop_if_cancelled;

/// The time step of a response's energy. Limen's own.
pub const BIN_S: f64 = 0.001;

/// One arrival, as the methods find it.
#[derive(Clone, Copy)]
pub struct Pulse {
    pub distance_m: f64,
    /// Pressure relative to that at 1 m.
    pub gains: Octaves,
    pub direction: Vec3,
    pub order: u32,
}

/// A response before it is turned into samples.
#[derive(Default)]
pub struct Echogram {
    pub pulses: Vec<Pulse>,
    /// The energy that comes from all round, in each `BIN_S` since emission.
    pub diffuse: Vec<Octaves>,
}

impl Echogram {
    /// Behind a wall that passes these shares of the power.
    pub fn muffle(&mut self, passed: &Octaves) {
        let pressures = passed.map(f64::sqrt);
        self.pulses.iter_mut().for_each(|it| it.gains = product(&it.gains, &pressures));
        self.diffuse.iter_mut().for_each(|it| *it = product(it, passed));
    }
}

/// A stable sort. Pulses are large and many, so their numbers are dealt into bins by distance and
/// sorted there, and then each is moved once.
pub fn by_distance(mut pulses: Vec<Pulse>) -> Vec<Pulse> {
    let distances_m: Vec<f64> = pulses.iter().map(|pulse| pulse.distance_m).collect();
    let (count, furthest_m) = (pulses.len(), distances_m.iter().copied().fold(1.0, f64::max));
    let bins_per_m = count as f64 / furthest_m;
    let bins = distances_m.iter().map(|distance_m| (distance_m * bins_per_m) as u32).zip(0..);
    let mut order = AdjacencyLists::new(count + 1, bins)
        .into_sorted(|&index: &u32| distances_m[index as usize].to_bits());
    stop_if_cancelled();
    for first in 0..count {
        let (held, mut to) = (pulses[first], first);
        loop {
            let from = std::mem::replace(&mut order[to], to as u32) as usize;
            if from == first {
                break pulses[to] = held;
            }
            (pulses[to], to) = (pulses[from], from);
        }
    }
    pulses
}
