//! Joins a tile's rooms and waypoints to each other, and to those of its neighbours.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::enclosure::enclosure_and_reflectance;
use super::grid::Side;
use super::legs::Legs;
use super::openings::{Opening, Openings};
use super::seams::{InTile, Neighbourhood, Rim, Seams};
use super::walls::Back;
use crate::math::bands::{OCTAVES, Octaves, add_scaled};
use crate::math::graph::{AdjacencyLists, NONE};
use crate::scene::{Colliders, Derived};

#[derive(Serialize, Deserialize)]
pub struct TileGraph {
    pub rooms: Vec<Room>,
    /// For each room, by rising room beyond.
    pub openings: AdjacencyLists<Opening>,
    pub couplings: AdjacencyLists<Coupling>,
    pub seams: Seams,
    pub legs: Legs,
    /// For each waypoint, whether nothing is surveyed above it, as under the open sky.
    pub is_exit: Vec<bool>,
}

#[derive(Serialize, Deserialize)]
pub struct Room {
    pub volume_m3: f64,
    pub middle: [f32; 3],
    /// The side of a cube of that volume.
    pub across_m: f64,
    /// The open area that would take as much as its walls and the unsurveyed space beside it.
    pub absorption_m2: Octaves,
    /// Of its openings to other rooms.
    pub open_m2: f64,
    /// The share of a sound made here that its first reflection returns.
    pub reflectance: Octaves,
    /// From 0 outdoors to 1 indoors.
    pub enclosure: f64,
}

/// All that a room exchanges with another.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Coupling {
    pub room: InTile,
    pub open_m2: f32,
    /// The open area that would pass as much as the walls between them.
    pub walls_m2: [f32; OCTAVES],
}

impl TileGraph {
    pub fn new(colliders: &Colliders, around: &Neighbourhood) -> Self {
        let (tile, (seams, rim)) = (around.0[0].0, Seams::new(colliders, around));
        let (mut rooms, mut openings) = (Vec::with_capacity(tile.middles.len()), Vec::new());
        for (room, &middle) in (0..).zip(&tile.middles) {
            let (cells, mut own) = (tile.cells_of.of(room), Openings::default());
            let passages = cells.iter().flat_map(|&cell| seams.passages(tile, cell));
            let leaving = passages.filter(|it| it.room() != InTile { tile: 0, index: room });
            leaving.for_each(|passage| own.add(&passage, 0));
            let (own, middle) = (own.into_vec(), tile.grid.cell(middle).centre());
            let (enclosure, reflectance) =
                enclosure_and_reflectance(colliders, cells.iter().map(|&it| tile.grid.cell(it)));
            let volume_m3 = cells.iter().map(|&cell| tile.grid.cell(cell).volume_m3()).sum();
            rooms.push(Room {
                volume_m3,
                across_m: libm::cbrt(volume_m3),
                middle: middle.cast().into(),
                absorption_m2: tile.absorption_m2[room as usize],
                open_m2: own.iter().map(|it| f64::from(it.area_m2)).sum(),
                reflectance,
                enclosure,
            });
            openings.extend(own.into_iter().map(|opening| (room, opening)));
        }
        for (cell, facing) in &rim.facings {
            if let Some(room) = rooms.get_mut(tile.room_of[*cell as usize] as usize) {
                add_scaled(&mut room.absorption_m2, &facing.surface.absorption, facing.area_m2);
            }
        }
        let mut is_exit = vec![false; tile.waypoints.count() as usize];
        for &(cell, side) in &rim.outlets {
            let Some(room) = rooms.get_mut(tile.room_of[cell as usize] as usize) else { continue };
            let side_m = tile.grid.cell(cell).side_m();
            // The empty middle of a vast hall gives back what it gets.
            let lost_m2 = (1.0 - room.enclosure) * side_m * side_m;
            add_scaled(&mut room.absorption_m2, &[1.0; OCTAVES], lost_m2);
            is_exit[tile.waypoints.of_cell[cell as usize] as usize] |= side == Side::TOP;
        }
        Self {
            couplings: couplings(around, &rim, &openings),
            openings: AdjacencyLists::new(rooms.len(), openings.iter().copied()),
            legs: Legs::new(colliders, around, &seams),
            rooms,
            seams,
            is_exit,
        }
    }
}

fn couplings(
    around: &Neighbourhood,
    rim: &Rim,
    openings: &[(u32, Opening)],
) -> AdjacencyLists<Coupling> {
    let (tile, mut areas_m2) = (around.0[0].0, BTreeMap::<_, (f32, Octaves)>::new());
    for (room, opening) in openings {
        areas_m2.entry((*room, opening.room)).or_default().0 += opening.area_m2;
    }
    let within = tile.walls.iter().flat_map(|&([a, b], passed_m2)| {
        [(a, b), (b, a)].map(|(room, index)| (room, InTile { tile: 0, index }, passed_m2))
    });
    let across = |(room, back, passed_m2): (u32, Back, Octaves)| {
        let cell_at = |point| around.cell_at(point, NONE).map(|(cell, it)| (cell, it.centre()));
        let cell = back.beyond(cell_at)?;
        let beyond = InTile { index: around.room_of(cell), ..cell };
        let is_another = beyond != InTile { tile: 0, index: room };
        (room != NONE && beyond.index != NONE && is_another).then_some((room, beyond, passed_m2))
    };
    let outer = tile.outer_walls.iter().map(|&(room, back, it)| (room, back, it.map(f64::from)));
    let in_seams = rim
        .facings
        .iter()
        .map(|(cell, it)| (tile.room_of[*cell as usize], it.back, it.passed_m2()));
    for (room, beyond, passed_m2) in within.chain(outer.chain(in_seams).filter_map(across)) {
        add_scaled(&mut areas_m2.entry((room, beyond)).or_default().1, &passed_m2, 1.0);
    }
    let couplings = areas_m2.iter().map(|(&(own, room), &(open_m2, walls_m2))| {
        (own, Coupling { room, open_m2, walls_m2: walls_m2.map(|it| it as f32) })
    });
    AdjacencyLists::new(tile.middles.len(), couplings)
}

impl Derived for TileGraph {
    fn bytes(&self) -> usize {
        size_of_val(self.rooms.as_slice())
            + self.openings.bytes()
            + self.couplings.bytes()
            + self.seams.bytes()
            + self.legs.bytes()
            + self.is_exit.len()
    }
}
