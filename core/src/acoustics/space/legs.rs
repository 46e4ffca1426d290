//! The legs from a tile's waypoints to those around them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::seams::{InTile, Neighbourhood, Seams};
use crate::geometry::{Vec3, path_length_m, widened};
use crate::math::graph::{AdjacencyLists, NONE};
use crate::scene::Colliders;

#[derive(Serialize, Deserialize)]
pub struct Legs {
    /// For each waypoint: where each of its legs ends, and its length in metres.
    pub steps: AdjacencyLists<(InTile, f32)>,
    /// For each waypoint, the length of its longest.
    pub longest_m: Vec<f32>,
    /// For all those legs in a row. They are kept apart, since a search needs none of them.
    courses: Vec<Course>,
}

#[derive(Serialize, Deserialize)]
struct Course {
    /// The points in between, where the ends do not see each other.
    via: Option<[[f32; 3]; 3]>,
    end: [f32; 3],
}

impl Legs {
    /// The shortest leg between each two waypoints whose cells are open to each other.
    pub fn new(colliders: &Colliders, around: &Neighbourhood, seams: &Seams) -> Self {
        let (own, mut shortest) = (around.0[0].0, BTreeMap::new());
        for (cell, &from) in (0..).zip(&own.waypoints.of_cell).filter(|(_, it)| **it != NONE) {
            for passage in seams.passages(own, cell) {
                let (far, offset) = around.0[passage.far.tile as usize];
                let index = far.waypoints.of_cell[passage.far.index as usize];
                let to = InTile { index, ..passage.far };
                if to == (InTile { tile: 0, index: from }) {
                    continue;
                }
                let (centres, end) = (passage.centres(), far.waypoints.point(index) + offset);
                let length_m =
                    path_length_m(&[own.waypoints.point(from), centres.from, centres.to, end]);
                let best = shortest.entry((from, to)).or_insert((f64::INFINITY, [end; 4]));
                if length_m < best.0 {
                    *best = (length_m, [centres.from, passage.link().line.to, centres.to, end]);
                }
            }
        }
        let (mut steps, mut courses) = (Vec::new(), Vec::with_capacity(shortest.len()));
        for ((from, to), (_, [a, b, c, end])) in shortest {
            let start = own.waypoints.point(from);
            let is_straight = colliders.is_open(start, end);
            let length_m = if is_straight {
                (end - start).norm()
            } else {
                path_length_m(&[start, a, b, c, end])
            };
            let via = (!is_straight).then(|| [a, b, c].map(|it| it.cast().into()));
            steps.push((from, (to, length_m as f32)));
            courses.push(Course { via, end: end.cast().into() });
        }
        let count = own.waypoints.count();
        let steps = AdjacencyLists::new(count as usize, steps.iter().copied());
        let longest_m = |waypoint| steps.of(waypoint).iter().map(|it| it.1).fold(0.0, f32::max);
        Self { longest_m: (0..count).map(longest_m).collect(), steps, courses }
    }

    /// The points of a waypoint's leg of this number, after the waypoint itself.
    pub fn course(
        &self,
        waypoint: u32,
        leg: usize,
    ) -> impl DoubleEndedIterator<Item = Vec3> + use<> {
        let Course { via, end } = self.courses[self.steps.start(waypoint) + leg];
        via.into_iter().flatten().chain([end]).map(widened)
    }

    pub fn bytes(&self) -> usize {
        self.steps.bytes()
            + size_of_val(self.longest_m.as_slice())
            + size_of_val(self.courses.as_slice())
    }
}
