//! Searches the waypoints for the shortest ways from a source, only as far as its listeners.
//!
//! The constants are Limen's own.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::{Arc, OnceLock};

use super::interior::{Interior, Spot};
use super::numbering::Numbering;
use crate::acoustics::space::{SurveyedTile, TileId};
use crate::geometry::Vec3;
use crate::math::graph::{Dijkstra, NONE};
use crate::math::prefetch::prefetch;
use crate::scene::Colliders;

/// A search ends after this many waypoints. That is about 100 m of streets, and much more of corridors.
const MOST_WAYPOINTS: u32 = 12_000;

/// How a source or listener joins the graph.
pub struct GraphAccess {
    point: Vec3,
    /// The boxes that are not in its way.
    ignored: Vec<i64>,
    /// Its cell, whose centre sees the first of `entries`.
    tile: TileId,
    cell: u32,
    cell_centre: Vec3,
    /// Made for the first search that needs them.
    entries: OnceLock<Vec<Entry>>,
}

/// A waypoint near a source or listener.
struct Entry {
    tile: TileId,
    waypoint: u32,
    point: Vec3,
    length_m: f32,
    is_open: OnceLock<bool>,
}

pub struct Ways {
    numbering: Numbering,
    search: Dijkstra,
    settled: u32,
    /// The nearest waypoint under the open sky, once the search has come to it.
    exit: Option<u32>,
}

impl GraphAccess {
    /// For `point`, which sees the centre of its cell.
    pub fn new(spot: &Spot, point: Vec3, ignored: Vec<i64>) -> Self {
        let (surveyed, cell) = (&spot.tile.surveyed, spot.cell);
        let cell_centre = surveyed.origin + surveyed.tile.grid.cell(cell).centre();
        Self { point, ignored, tile: surveyed.id, cell, cell_centre, entries: OnceLock::new() }
    }

    fn entries(&self, interior: Interior) -> &[Entry] {
        self.entries.get_or_init(|| self.find_entries(&interior.tile(self.tile).surveyed))
    }

    fn find_entries(&self, surveyed: &SurveyedTile) -> Vec<Entry> {
        let (tile, legs, point) = (&surveyed.tile, &surveyed.graph.legs, self.point);
        let own = tile.waypoints.of_cell[self.cell as usize];
        let entry = |tile: TileId, waypoint: u32, at: Vec3, is_open: OnceLock<bool>| {
            let at = surveyed.origin + at;
            Entry { tile, waypoint, point: at, length_m: (at - point).norm() as f32, is_open }
        };
        let near = legs.steps.of(own).iter().enumerate().filter_map(|(leg, (to, _))| {
            let end = legs.course(own, leg).next_back()?;
            Some(entry(surveyed.named(to.tile), to.index, end, OnceLock::new()))
        });
        let first = entry(surveyed.id, own, tile.waypoints.point(own), true.into());
        let mut entries = Vec::with_capacity(1 + legs.steps.of(own).len());
        entries.extend([first].into_iter().chain(near));
        entries
    }

    fn is_open(&self, colliders: &Colliders, entry: &Entry) -> bool {
        *entry.is_open.get_or_init(|| {
            let mut colliders = colliders.clone();
            colliders.ignored.clone_from(&self.ignored);
            colliders.is_open(self.point, entry.point)
        })
    }
}

impl Ways {
    pub fn new(interior: Interior, colliders: &Colliders, source: &GraphAccess) -> Self {
        let mut numbering = Numbering::new(|it| it.surveyed.tile.waypoints.count());
        let mut search = Dijkstra::new(0);
        for entry in
            source.entries(interior).iter().filter(|entry| source.is_open(colliders, entry))
        {
            let visit = numbering.visit(interior, entry.tile);
            search.grow(numbering.count as usize);
            search.offer(numbering.first(visit) + entry.waypoint, entry.length_m, NONE);
        }
        Self { numbering, search, settled: 0, exit: None }
    }

    /// Settles one more waypoint, and says whether there was one within reach.
    fn step(&mut self, interior: Interior, reach_m: f32) -> bool {
        let reach_m = if self.settled < MOST_WAYPOINTS { reach_m } else { -1.0 };
        let Some((number, length_m)) = self.search.settle_within(reach_m) else { return false };
        self.settled += 1;
        let (visit, waypoint) = self.numbering.split(number);
        let placed = Arc::clone(self.numbering.tile(interior, visit));
        let (graph, tolls_m) = (&placed.surveyed.graph, placed.tolls_m());
        if graph.is_exit[waypoint as usize] {
            self.exit.get_or_insert(number);
        }
        let (first, steps) = (self.numbering.first(visit), &graph.legs.steps);
        // Only within this tile, since the search may stop before it needs another.
        if let Some(next) = self.search.upcoming().and_then(|it| it.checked_sub(first))
            && next < placed.surveyed.tile.waypoints.count()
        {
            prefetch(steps.of(next));
        }
        let start = steps.start(waypoint) as u32;
        let mut tolls_m = tolls_m[tolls_m.partition_point(|it| it.0 < start)..].iter().peekable();
        for (leg, (to, step_m)) in (start..).zip(steps.of(waypoint)) {
            let first = if to.tile == 0 {
                first
            } else {
                let far = self.numbering.visit_named(interior, visit, to.tile);
                self.search.grow(self.numbering.count as usize);
                self.numbering.first(far)
            };
            let step_m = step_m + tolls_m.next_if(|it| it.0 == leg).map_or(0.0, |it| it.1);
            self.search.offer(first + to.index, length_m + step_m, number);
        }
        true
    }

    /// The points between a listener and the source, in that order, unless the way is longer than
    /// `longest_m`. Each sees the next.
    pub fn between(
        &mut self,
        interior: Interior,
        colliders: &Colliders,
        [listener, source]: [&GraphAccess; 2],
        longest_m: f32,
    ) -> Option<Vec<Vec3>> {
        let number = |ways: &Self, entry: &Entry| ways.numbering.number(entry.tile, entry.waypoint);
        let total_m = |ways: &Self, number: Option<u32>, entry: &Entry| {
            number.map_or(f32::INFINITY, |it| entry.length_m + ways.search.way_to(it).length)
        };
        let entries = listener.entries(interior);
        let (first, mut known) = (&entries[0], 0);
        let mut own = None;
        let most_m = loop {
            if own.is_none() && std::mem::replace(&mut known, self.numbering.count) != known {
                own = number(self, first);
            }
            // No entry beyond this can do better than the first.
            let most_m = total_m(self, own, first);
            if !self.step(interior, most_m.min(longest_m)) {
                break Some(most_m).filter(|&it| it <= longest_m && self.search.is_final_to(it))?;
            }
        };
        let totals_m = entries.iter().map(|it| total_m(self, number(self, it), it)).zip(0..);
        let better = totals_m.filter(|it| it.0 < most_m).map(|(it, n)| Reverse((it.to_bits(), n)));
        let mut better: BinaryHeap<_> = better.collect();
        let entry = std::iter::from_fn(|| better.pop())
            .map(|Reverse((_, n))| &entries[n])
            .find(|entry| listener.is_open(colliders, entry));
        let mut points = Vec::with_capacity(32);
        points.extend(entry.is_none().then_some(listener.cell_centre));
        self.trace_back(interior, number(self, entry.unwrap_or(first))?, source, &mut points);
        Some(points)
    }

    /// The points from the nearest place under the open sky to the source.
    pub fn down_from_sky(&mut self, interior: Interior, source: &GraphAccess) -> Option<Vec<Vec3>> {
        while self.exit.is_none() && self.step(interior, f32::MAX) {}
        let exit = self.exit?;
        let mut points = Vec::new();
        self.trace_back(interior, exit, source, &mut points);
        Some(points)
    }

    /// Appends the points from the waypoint `at` to the source.
    fn trace_back(
        &mut self,
        interior: Interior,
        mut at: u32,
        source: &GraphAccess,
        points: &mut Vec<Vec3>,
    ) {
        let (mut visit, mut waypoint) = self.numbering.split(at);
        loop {
            let surveyed = &self.numbering.tile(interior, visit).surveyed;
            let end = (surveyed.id, waypoint);
            points.push(surveyed.origin + surveyed.tile.waypoints.point(waypoint));
            at = self.search.way_to(at).previous;
            if at == NONE {
                let own = &source.entries(interior)[0];
                return points
                    .extend((end == (own.tile, own.waypoint)).then_some(source.cell_centre));
            }
            (visit, waypoint) = self.numbering.split(at);
            let surveyed = &self.numbering.tile(interior, visit).surveyed;
            let legs = &surveyed.graph.legs;
            let mut steps = legs.steps.of(waypoint).iter();
            let leg =
                steps.position(|(to, _)| to.index == end.1 && surveyed.named(to.tile) == end.0);
            let via = leg.into_iter().flat_map(|leg| legs.course(waypoint, leg).rev().skip(1));
            points.extend(via.map(|point| surveyed.origin + point));
        }
    }

    /// Ends one use of the search, and gives the bytes that it still holds.
    pub fn rest(&mut self) -> usize {
        self.numbering.release_tiles();
        self.numbering.bytes() + self.search.bytes()
    }
}
