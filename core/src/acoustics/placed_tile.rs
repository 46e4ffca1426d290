//! A surveyed tile with one world's boxes in it.
//!
//! Here a zone is a room, or a part of one that a box has split. A room's first part keeps the
//! room's number, and further parts are numbered after all the rooms.
//!
//! The constants are Limen's own.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use super::doors::{Door, Part, SplitRoom, doors_in, split_rooms};
use crate::acoustics::space::{Opening, Room, SurveyedTile};

use crate::math::bands::{BAND_OF_500_HZ, Octaves, level_db};
use crate::scene::{PlacedBox, SceneCache};

/// Links and legs reach at most about this far out of their tile.
pub const OVERHANG_M: f64 = 8.0;
/// The detour that a route will make to avoid each dB of a box's loss.
const DETOUR_M_PER_DB: f64 = 1.0;
/// Under the sky, sound mostly goes on and never comes back. Each cubic metre there takes as much
/// as an opening of this area.
const ESCAPE_PER_M: f64 = 1.2;
/// Keeps the balance solvable in a room that absorbs nothing.
const LEAST_LOSS_M2: f64 = 1e-3;

pub struct PlacedTile {
    pub surveyed: SurveyedTile,
    /// By room, each with the number of its second part.
    splits: BTreeMap<u32, (u32, Arc<SplitRoom>)>,
    /// For each room up to one past the last of those, whether it is one.
    is_split: Vec<bool>,
    /// For each zone after the rooms: its room, and its index among that room's parts.
    further_parts: Vec<(u32, u32)>,
    /// Each with what it adds to the length of a leg through it.
    doors: Vec<(Arc<Door>, f32)>,
    tolls_m: OnceLock<Vec<(u32, f32)>>,
}

#[derive(Clone, Copy)]
pub struct Zone<'a> {
    pub room_number: u32,
    pub room: &'a Room,
    pub part: Option<&'a Part>,
    pub openings: &'a [Opening],
}

impl PlacedTile {
    pub fn new(
        surveyed: SurveyedTile,
        world: i64,
        boxes: &[&PlacedBox],
        cache: &SceneCache,
    ) -> Self {
        let (mut splits, mut further_parts) = (BTreeMap::new(), Vec::new());
        let doors = doors_in(&surveyed, world, boxes, cache);
        for (room, split) in split_rooms(&surveyed, world, &doors, cache) {
            let second = surveyed.graph.rooms.len() + further_parts.len();
            further_parts.extend((1..split.parts.len() as u32).map(|part| (room, part)));
            splits.insert(room, (second as u32, split));
        }
        let count = splits.last_key_value().map_or(0, |(&room, _)| room + 1);
        let is_split = (0..=count).map(|room| splits.contains_key(&room)).collect();
        let toll_m = |it: &&PlacedBox| {
            (-level_db(it.surface.transmission[BAND_OF_500_HZ]) * DETOUR_M_PER_DB) as f32
        };
        let doors = doors.into_iter().zip(boxes.iter().map(toll_m)).collect();
        Self { surveyed, splits, is_split, further_parts, doors, tolls_m: OnceLock::new() }
    }

    pub fn zone_count(&self) -> u32 {
        (self.surveyed.graph.rooms.len() + self.further_parts.len()) as u32
    }

    #[inline(always)]
    pub fn zone(&self, zone: u32) -> Zone<'_> {
        let graph = &self.surveyed.graph;
        let further = (zone as usize).checked_sub(graph.rooms.len());
        let (room_number, part) = further.map_or((zone, 0), |it| self.further_parts[it]);
        let part =
            self.is_split(room_number).then(|| &self.splits[&room_number].1.parts[part as usize]);
        Zone {
            room_number,
            room: &graph.rooms[room_number as usize],
            openings: part.map_or_else(|| graph.openings.of(room_number), |it| &it.openings),
            part,
        }
    }

    /// A room as it is without boxes.
    pub fn whole_room(&self, room_number: u32) -> Zone<'_> {
        let graph = &self.surveyed.graph;
        let (room, openings) = (&graph.rooms[room_number as usize], graph.openings.of(room_number));
        Zone { room_number, room, openings, part: None }
    }

    /// The zones that are parts of rooms.
    pub fn parts(&self) -> impl Iterator<Item = u32> {
        self.splits.keys().copied().chain(self.surveyed.graph.rooms.len() as u32..self.zone_count())
    }

    #[inline(always)]
    pub fn is_split(&self, room: u32) -> bool {
        // Whether a room is past the end could not be predicted.
        self.is_split[(room as usize).min(self.is_split.len() - 1)]
    }

    /// For a cell that is in a room.
    pub fn zone_of(&self, cell: u32) -> u32 {
        self.zone_in(self.surveyed.tile.room_of[cell as usize], cell)
    }

    /// The same where its room is known.
    #[inline]
    pub fn zone_in(&self, room: u32, cell: u32) -> u32 {
        if !self.is_split(room) {
            return room;
        }
        let (second, split) = &self.splits[&room];
        split.part_of(cell).checked_sub(1).map_or(room, |further| second + further)
    }

    /// Each with its share of the room.
    pub fn zones_of(&self, room: u32) -> impl Iterator<Item = (u32, f64)> {
        let further =
            self.splits.get(&room).map(|(second, it)| *second..second + it.parts.len() as u32 - 1);
        [room]
            .into_iter()
            .chain(further.into_iter().flatten())
            .map(|it| (it, self.zone(it).share()))
    }

    /// The legs that pass through boxes, rising, each with what those add to its length.
    #[inline]
    pub fn tolls_m(&self) -> &[(u32, f32)] {
        self.tolls_m.get_or_init(|| {
            let mut tolls_m = BTreeMap::new();
            for (door, toll_m) in &self.doors {
                for &leg in door.legs(&self.surveyed) {
                    *tolls_m.entry(leg).or_insert(0.0) += toll_m;
                }
            }
            tolls_m.into_iter().collect()
        })
    }
}

impl Zone<'_> {
    #[inline]
    pub fn share(&self) -> f64 {
        self.part.map_or(1.0, |part| part.share)
    }

    pub fn volume_m3(&self) -> f64 {
        self.room.volume_m3 * self.share()
    }

    pub fn open_m2(&self) -> f64 {
        let of_part = |it: &Part| it.openings.iter().map(|it| f64::from(it.area_m2)).sum();
        self.part.map_or(self.room.open_m2, of_part)
    }

    /// The area through which it loses sound for good.
    #[inline(always)]
    pub fn loss_m2(&self, air_per_m: &Octaves, octave: usize) -> f64 {
        let per_m = (1.0 - self.room.enclosure) * ESCAPE_PER_M + 4.0 * air_per_m[octave];
        LEAST_LOSS_M2
            + self.share() * (self.room.absorption_m2[octave] + per_m * self.room.volume_m3)
    }
}
