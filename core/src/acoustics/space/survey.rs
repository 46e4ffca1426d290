//! Surveys a level: cuts its open space into cells, rooms and waypoints.
//!
//! The constants are Limen's own.

use std::collections::BTreeMap;

use super::grid::{Grid, Link};
use super::partition::partition_into_rooms;
use super::waypoints::Waypoints;
use crate::acoustics::directions::{OFF_SURFACE_M, scattered, spread_direction};
use crate::geometry::Bounds;
use crate::math::bands::{OCTAVES, Octaves, add_scaled, octaves_of};
use crate::math::graph::{AdjacencyLists, NONE};
use crate::math::random::{Draws, Purpose};
use crate::scene::{Colliders, Derived};

/// From the middle of each room, to find how enclosed it is.
const PROBE_RAYS: usize = 96;
/// A ray that meets this many surfaces in a row is trapped.
const TRAPPING_BOUNCES: usize = 3;
/// A place is wholly outdoors where less than the first share of rays is trapped, as beside a
/// lone wall, and wholly enclosed from the second, as in a courtyard.
const OUTDOOR_TRAPPED: f64 = 0.1;
const ENCLOSED_TRAPPED: f64 = 0.35;
/// Openings are kept in pieces of this size, so that two doors in one wall stay apart.
const OPENING_PIECE_M: f64 = 2.0;

pub struct Space {
    pub grid: Grid,
    pub waypoints: Waypoints,
    /// For each cell; `NONE` in a crack.
    pub room_of: Vec<u32>,
    pub cells_of: AdjacencyLists<u32>,
    pub rooms: Vec<Room>,
    pub openings: Vec<Opening>,
    /// Pairs of rooms with walls between them, and the open area that would pass as much.
    pub walls: Vec<([u32; 2], Octaves)>,
}

#[derive(Clone, Default)]
pub struct Room {
    pub volume_m3: f64,
    /// The open area that would absorb as much as its walls.
    pub absorption_m2: Octaves,
    /// The share of a sound made here that its first reflection returns.
    pub reflectance: Octaves,
    /// From 0 outdoors to 1 indoors.
    pub enclosure: f64,
}

#[derive(Clone)]
pub struct Opening {
    pub rooms: [u32; 2],
    pub area_m2: f64,
    pub bounds: Bounds,
}

/// Gathers links between rooms into openings.
#[derive(Default)]
pub struct Openings(BTreeMap<([u32; 2], [i64; 3]), Opening>);

impl Openings {
    pub fn add(&mut self, grid: &Grid, [a, b]: [u32; 2], link: &Link) {
        let (rooms, offset) = ([a.min(b), a.max(b)], link.face.centre() - grid.tree.bounds().low);
        let piece = offset.map(|part| (part / OPENING_PIECE_M + 0.01) as i64).into();
        let opening = Opening { rooms, area_m2: 0.0, bounds: link.face };
        let opening = self.0.entry((rooms, piece)).or_insert(opening);
        opening.area_m2 += link.area_m2;
        opening.bounds = opening.bounds.union(&link.face);
    }

    pub fn into_vec(self) -> Vec<Opening> {
        self.0.into_values().collect()
    }
}

impl Space {
    pub fn new(colliders: &Colliders) -> Self {
        let (grid, scan) = Grid::new(colliders);
        let (room_of, middles) = partition_into_rooms(&grid, &scan);
        let housed = || (0..).zip(&room_of).filter(|(_, room)| **room != NONE);
        let mut rooms: Vec<Room> =
            middles.iter().map(|&cell| Room::seen_from(colliders, &grid, cell)).collect();
        let mut openings = Openings::default();
        for (cell, &room) in housed() {
            rooms[room as usize].volume_m3 += grid.cell(cell).volume_m3();
            for &next in grid.open.of(cell).iter().filter(|&&next| room < room_of[next as usize]) {
                openings.add(&grid, [room, room_of[next as usize]], &grid.link(cell, next));
            }
        }
        let mut walls = BTreeMap::new();
        for facing in &scan.facings {
            let [room, beyond] = [facing.cell, facing.beyond].map(|cell| room_of[cell as usize]);
            let Some(own) = rooms.get_mut(room as usize) else { continue };
            let absorption = facing.surface.map_or([1.0; OCTAVES], |surface| surface.absorption);
            add_scaled(&mut own.absorption_m2, &absorption, facing.area_m2);
            if let Some(surface) = facing.surface.filter(|_| beyond != NONE && beyond != room) {
                let wall =
                    walls.entry([room.min(beyond), room.max(beyond)]).or_insert([0.0; OCTAVES]);
                // Each wall is met once from either side.
                add_scaled(wall, &octaves_of(&surface.transmission), facing.area_m2 / 2.0);
            }
        }
        Self {
            waypoints: Waypoints::new(colliders, &grid, &scan, &room_of),
            cells_of: AdjacencyLists::new(rooms.len(), housed().map(|(cell, &room)| (room, cell))),
            openings: openings.into_vec(),
            walls: walls.into_iter().collect(),
            grid,
            room_of,
            rooms,
        }
    }
}

impl Derived for Space {
    fn bytes(&self) -> usize {
        self.grid.tree.bytes()
            + self.grid.open.bytes()
            + self.waypoints.bytes()
            + self.cells_of.bytes()
            + size_of_val(self.room_of.as_slice())
            + size_of_val(self.rooms.as_slice())
            + size_of_val(self.openings.as_slice())
            + size_of_val(self.walls.as_slice())
    }
}

impl Room {
    fn seen_from(colliders: &Colliders, grid: &Grid, cell: u32) -> Self {
        let (from, outline) = (grid.cell(cell).centre, grid.tree.bounds());
        let reach_m = (outline.high - outline.low).norm();
        let (mut hits, mut trapped, mut reflected) = (0.0f64, 0.0, [0.0; OCTAVES]);
        let mut draws = Draws::new(0, Purpose::Scattering, &[]);
        for n in 0..PROBE_RAYS {
            let (mut from, mut way) = (from, spread_direction(n, PROBE_RAYS));
            for bounce in 1..=TRAPPING_BOUNCES {
                let Some((contact, length_m)) = colliders.cast(from, way, reach_m) else { break };
                if bounce == 1 {
                    hits += 1.0;
                    add_scaled(&mut reflected, &contact.surface.absorption.map(|it| 1.0 - it), 1.0);
                }
                trapped += f64::from(bounce == TRAPPING_BOUNCES) / PROBE_RAYS as f64;
                from += way * length_m + contact.normal * OFF_SURFACE_M;
                way = scattered(contact.normal, &mut draws);
            }
        }

        Self {
            reflectance: reflected.map(|sum| if hits > 0.0 { sum / hits } else { 1.0 }),
            enclosure: ((trapped - OUTDOOR_TRAPPED) / (ENCLOSED_TRAPPED - OUTDOOR_TRAPPED))
                .clamp(0.0, 1.0),
            ..Self::default()
        }
    }
}
