//! Surveys one tile: cuts its open space into cells, rooms and waypoints.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::grid::Grid;
use super::partition::partition_into_rooms;
use super::shape::{Resistance, resistances};
use super::walls::Back;
use super::waypoints::Waypoints;
use crate::geometry::Bounds;
use crate::math::bands::{OCTAVES, Octaves, add_scaled};
use crate::math::graph::{AdjacencyLists, NONE};
use crate::scene::{Colliders, Derived};

/// All is in the tile's own frame, and depends on nothing outside it.
#[derive(Serialize, Deserialize)]
pub struct Tile {
    pub grid: Grid,
    pub waypoints: Waypoints,
    /// For each cell; `NONE` in a crack, or in another tile.
    pub room_of: Vec<u32>,
    pub cells_of: AdjacencyLists<u32>,
    /// For each room and side.
    pub(super) resistances: Vec<[Resistance; 6]>,
    /// For each room, its roomiest cell.
    pub(super) middles: Vec<u32>,
    /// For each room, the open area that would absorb as much as its walls.
    pub(super) absorption_m2: Vec<Octaves>,
    /// Pairs of rooms with walls between them, and the open area that would pass as much.
    pub(super) walls: Vec<([u32; 2], Octaves)>,
    /// The same for a room and a wall whose back is in another tile.
    pub(super) outer_walls: Vec<(u32, Back, [f32; OCTAVES])>,
}

impl Tile {
    /// `others` are the tiles that take part of this one.
    pub fn new(colliders: &Colliders, others: &[Bounds]) -> Self {
        let (grid, scan) = Grid::new(colliders, others);
        let (room_of, middles) = partition_into_rooms(&grid, &scan);
        let mut absorption_m2 = vec![[0.0; OCTAVES]; middles.len()];
        let (mut walls, mut outer_walls) = (BTreeMap::new(), Vec::new());
        let cell_at = |point| grid.tree.own_cell_at(point).map(|it| (it, grid.cell(it).centre()));
        for (cell, facing) in &scan.facings {
            let room = room_of[*cell as usize];
            let Some(absorbed_m2) = absorption_m2.get_mut(room as usize) else { continue };
            add_scaled(absorbed_m2, &facing.surface.absorption, facing.area_m2);
            match facing.back.beyond(cell_at).map(|cell| room_of[cell as usize]) {
                Some(beyond) if beyond != NONE && beyond != room => {
                    let wall = walls.entry([room.min(beyond), room.max(beyond)]).or_default();
                    // Each wall is met once from either side.
                    add_scaled(wall, &facing.passed_m2(), 0.5);
                }
                None if facing.back.probes().into_iter().any(|it| cell_at(it).is_none()) => {
                    outer_walls.push((room, facing.back, facing.passed_m2().map(|it| it as f32)));
                }
                _ => {}
            }
        }
        let housed = (0..).zip(&room_of).filter(|(_, room)| **room != NONE);
        let cells_of = AdjacencyLists::new(middles.len(), housed.map(|(cell, &room)| (room, cell)));
        Self {
            resistances: resistances(&grid, &scan, &room_of, &cells_of, middles.len()),
            waypoints: Waypoints::new(colliders, &grid, &scan, &room_of),
            cells_of,
            walls: walls.into_iter().collect(),
            outer_walls,
            absorption_m2,
            middles,
            grid,
            room_of,
        }
    }
}

impl Derived for Tile {
    fn bytes(&self) -> usize {
        self.grid.bytes()
            + self.waypoints.bytes()
            + self.cells_of.bytes()
            + size_of_val(self.room_of.as_slice())
            + size_of_val(self.resistances.as_slice())
            + size_of_val(self.middles.as_slice())
            + size_of_val(self.absorption_m2.as_slice())
            + size_of_val(self.walls.as_slice())
            + size_of_val(self.outer_walls.as_slice())
    }
}
