//! A coarse graph through open space. It decides which way round things a route goes.
//!
//! The constants are Limen's own.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::sync::OnceLock;

use super::grid::{Grid, WallScan};
use crate::geometry::{Bounds, Segment, SpatialIndex, Vec3, path_length_m};
use crate::math::bands::{BAND_OF_500_HZ, level_db};
use crate::math::graph::{AdjacencyLists, Dijkstra, Edge, NONE, UnionFind};
use crate::scene::Colliders;

/// A waypoint stands for the cells that it can see within this distance, or more in the open.
const REACH_M: f64 = 4.0;
/// But no cell is more than this many of its own sides away, or the sky would stand for the streets.
const REACH_CELLS: f64 = 10.0;
/// The detour that a route will make to avoid each dB of a box's loss.
const DETOUR_M_PER_DB: f64 = 1.0;
/// In the open, a waypoint reaches this many sides of its own cell.
const OPEN_REACH_CELLS: f64 = 2.5;

pub struct Waypoints {
    points: Vec<Vec3>,
    of_cell: Vec<u32>,
    /// For each waypoint, a number that it shares with just those that it can reach.
    islands: Vec<u32>,
    legs: SpatialIndex<Leg>,
    /// For each waypoint, its edges in metres, tagged with their legs.
    steps: AdjacencyLists<Edge>,
}

struct Leg {
    ends: [u32; 2],
    /// The points in between, where the ends do not see each other.
    via: Option<[Vec3; 3]>,
}

/// How a source or listener joins the graph.
pub struct GraphAccess {
    point: Vec3,
    /// The boxes that are not in its way.
    ignored: Vec<i64>,
    /// The centre of its cell, which sees the first of `entries`.
    cell_centre: Vec3,
    entries: Vec<Entry>,
}

/// A waypoint near a source or listener.
struct Entry {
    waypoint: u32,
    length_m: f32,
    is_open: OnceLock<bool>,
}

impl Leg {
    fn points(&self, waypoints: &[Vec3]) -> Vec<Vec3> {
        let [from, to] = self.ends.map(|end| waypoints[end as usize]);
        [from].into_iter().chain(self.via.into_iter().flatten()).chain([to]).collect()
    }
}

impl Waypoints {
    pub fn new(colliders: &Colliders, grid: &Grid, scan: &WallScan, room_of: &[u32]) -> Self {
        let (mut points, mut of_cell) = (Vec::new(), vec![NONE; room_of.len()]);
        let mut tried_by = of_cell.clone();
        for &seed in &scan.order {
            if of_cell[seed as usize] != NONE || room_of[seed as usize] == NONE {
                continue;
            }
            let (waypoint, point) = (points.len() as u32, grid.cell(seed).centre);
            let reach_m = REACH_M.max(OPEN_REACH_CELLS * grid.cell(seed).side_m());
            points.push(point);
            of_cell[seed as usize] = waypoint;
            let mut waiting = vec![seed];
            while let Some(cell) = waiting.pop() {
                for &next in grid.open.of(cell) {
                    let centre = grid.cell(next).centre;
                    if of_cell[next as usize] == NONE
                        && std::mem::replace(&mut tried_by[next as usize], waypoint) != waypoint
                        && (centre - point).norm()
                            <= reach_m.min(REACH_M.max(REACH_CELLS * grid.cell(next).side_m()))
                        && colliders.is_open(point, centre)
                    {
                        of_cell[next as usize] = waypoint;
                        waiting.push(next);
                    }
                }
            }
        }
        let points = in_spatial_order(grid, &points, &mut of_cell);
        let legs = legs(colliders, grid, &points, &of_cell);
        let lengths: Vec<f32> =
            legs.iter().map(|leg| path_length_m(&leg.points(&points)) as f32).collect();
        let steps = (0..).zip(legs.iter().zip(&lengths)).flat_map(|(n, (leg, &length_m))| {
            let [a, b] = leg.ends;
            [(a, b), (b, a)].map(|(from, to)| (from, Edge { to, length: length_m, tag: n }))
        });
        let steps = AdjacencyLists::new(points.len(), steps);
        let mut sets = UnionFind::new(points.len());
        legs.iter().for_each(|leg| sets.join(leg.ends[0], leg.ends[1]));
        let islands = (0..points.len() as u32).map(|waypoint| sets.find(waypoint)).collect();
        let legs = SpatialIndex::new(legs, |leg| Bounds::of(leg.points(&points).into_iter()));
        Self { points, of_cell, islands, legs, steps }
    }

    /// For `point`, which sees the centre of `cell`.
    pub fn access(&self, grid: &Grid, cell: u32, point: Vec3, ignored: Vec<i64>) -> GraphAccess {
        let own = self.of_cell[cell as usize];
        let entry = |waypoint: u32| Entry {
            waypoint,
            length_m: (self.points[waypoint as usize] - point).norm() as f32,
            is_open: if waypoint == own { true.into() } else { OnceLock::new() },
        };
        let near = self.steps.of(own).iter().map(|step| step.to);
        let entries = [own].into_iter().chain(near).map(entry).collect();
        GraphAccess { point, ignored, cell_centre: grid.cell(cell).centre, entries }
    }

    fn is_open(&self, colliders: &Colliders, access: &GraphAccess, entry: &Entry) -> bool {
        *entry.is_open.get_or_init(|| {
            let mut colliders = colliders.clone();
            colliders.ignored.clone_from(&access.ignored);
            colliders.is_open(access.point, self.points[entry.waypoint as usize])
        })
    }

    /// What the boxes of `colliders` add to the length of each leg. Empty where they touch none.
    pub fn tolls_m(&self, colliders: &Colliders) -> Vec<f32> {
        let (mut tolls_m, mut near) = (Vec::new(), Vec::new());
        colliders.each_box(|placed_box| {
            self.legs.near_bounds(&placed_box.shape.bounds(), &mut near);
            let toll_m =
                -level_db(placed_box.surface.transmission[BAND_OF_500_HZ]) * DETOUR_M_PER_DB;
            for &leg in &near {
                let points = self.legs.items()[leg].points(&self.points);
                let hits = |it: &[Vec3]| {
                    placed_box.shape.clip(&Segment { from: it[0], to: it[1] }).is_some()
                };
                if points.windows(2).any(hits) {
                    tolls_m.resize(self.legs.items().len(), 0.0);
                    tolls_m[leg] += toll_m as f32;
                }
            }
        });
        tolls_m
    }

    /// The start of the search for the shortest ways from `source`.
    pub fn ways(&self, colliders: &Colliders, source: &GraphAccess) -> Dijkstra {
        let open = source.entries.iter().filter(|entry| self.is_open(colliders, source, entry));
        Dijkstra::new(self.points.len(), open.map(|entry| (entry.waypoint, entry.length_m)))
    }

    /// The points between a listener and the source of `ways`, in that order. Each sees the next.
    pub fn between(
        &self,
        colliders: &Colliders,
        [listener, source]: [&GraphAccess; 2],
        ways: &mut Dijkstra,
        tolls_m: &[f32],
    ) -> Option<Vec<Vec3>> {
        let [first, last] = [listener, source].map(|it| &it.entries[0]);
        let island = |entry: &Entry| self.islands[entry.waypoint as usize];
        if island(first) != island(last) {
            return None;
        }
        let steps = |waypoint| {
            self.steps.of(waypoint).iter().map(|&edge| Edge {
                length: edge.length + tolls_m.get(edge.tag as usize).unwrap_or(&0.0),
                ..edge
            })
        };
        let total_m =
            |ways: &Dijkstra, entry: &Entry| entry.length_m + ways.way_to(entry.waypoint).length;
        // No entry beyond this can do better than the first.
        ways.advance(steps, |ways| total_m(ways, first));
        let most_m = Some(total_m(ways, first)).filter(|it| it.is_finite())?;
        let totals_m = listener.entries.iter().map(|entry| total_m(ways, entry)).zip(0..);
        let better = totals_m.filter(|it| it.0 < most_m).map(|(it, n)| Reverse((it.to_bits(), n)));
        let mut better: BinaryHeap<_> = better.collect();
        let mut at = std::iter::from_fn(|| better.pop())
            .map(|Reverse((_, n))| &listener.entries[n])
            .find(|entry| self.is_open(colliders, listener, entry))
            .unwrap_or(first)
            .waypoint;
        let mut points = Vec::with_capacity(32);
        points.extend((at == first.waypoint).then_some(listener.cell_centre));
        points.push(self.points[at as usize]);
        while let Some(leg) = self.legs.items().get(ways.way_to(at).tag as usize) {
            let forward = leg.ends[0] == at;
            if let Some([a, b, c]) = leg.via {
                points.extend(if forward { [a, b, c] } else { [c, b, a] });
            }
            at = leg.ends[usize::from(forward)];
            points.push(self.points[at as usize]);
        }
        points.extend((at == last.waypoint).then_some(source.cell_centre));
        Some(points)
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.points.as_slice())
            + size_of_val(self.of_cell.as_slice())
            + size_of_val(self.islands.as_slice())
            + self.legs.bytes()
            + self.steps.bytes()
    }
}

/// Numbers the waypoints anew so that neighbours have near numbers, which keeps a search compact.
fn in_spatial_order(grid: &Grid, points: &[Vec3], of_cell: &mut [u32]) -> Vec<Vec3> {
    let (mut ordered, mut numbers) = (Vec::with_capacity(points.len()), vec![NONE; points.len()]);
    grid.tree.each_within(&grid.tree.bounds(), |cell| {
        let Some(number) = numbers.get_mut(of_cell[cell] as usize) else { return };
        if *number == NONE {
            *number = ordered.len() as u32;
            ordered.push(points[of_cell[cell] as usize]);
        }
        of_cell[cell] = *number;
    });
    ordered
}

/// The shortest leg between each two waypoints whose cells are open to each other.
fn legs(colliders: &Colliders, grid: &Grid, points: &[Vec3], of_cell: &[u32]) -> Vec<Leg> {
    let mut shortest = BTreeMap::new();
    for (a, &from) in (0..).zip(of_cell) {
        for &b in grid.open.of(a).iter().filter(|&&b| from < of_cell[b as usize]) {
            let to = of_cell[b as usize];
            let via = [grid.cell(a).centre, grid.link(a, b).line.to, grid.cell(b).centre];
            let length_m =
                path_length_m(&[points[from as usize], via[0], via[2], points[to as usize]]);
            let best = shortest.entry([from, to]).or_insert((length_m, via));
            if length_m < best.0 {
                *best = (length_m, via);
            }
        }
    }
    let leg = |(ends, (_, via)): ([u32; 2], (f64, [Vec3; 3]))| {
        let straight = colliders.is_open(points[ends[0] as usize], points[ends[1] as usize]);
        Leg { ends, via: (!straight).then_some(via) }
    };
    shortest.into_iter().map(leg).collect()
}
