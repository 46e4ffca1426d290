//! What moving boxes do to the rooms of a tile.
//!
//! A door seldom stands exactly on the border between two rooms. So a box splits each room that it
//! stands in along its own middle plane, and the links that it cuts pass only what it transmits.
//! Each box and each room is cached by itself, so a move costs only the rooms that it touches.
//!
//! The constants are Limen's own.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use once_cell::race::OnceBox;

use crate::acoustics::space::{InTile, Opening, Openings, SurveyedTile};
use crate::geometry::{Bounds, Cuboid, Segment, Vec3};
use crate::math::bands::{OCTAVES, Octaves, add_scaled, octaves_of, product};
use crate::scene::{Derived, Key, PlacedBox, SceneCache};

/// The largest boxes in a room split it. Any others still cut the links on its borders.
const MOST_SPLITS: usize = 4;
/// The links of cells this near to a box are tested against it.
const CELL_MARGIN_M: f64 = 0.01;

/// What a box cuts in one tile.
pub struct Door {
    key: Key,
    /// In the tile's frame.
    shape: Cuboid,
    transmission: Octaves,
    /// From a cell of this tile to another cell.
    links: BTreeSet<(u32, InTile)>,
    rooms: BTreeSet<u32>,
    /// The legs that pass through it, once a search has needed them.
    legs: OnceBox<Vec<u32>>,
}

/// A room after the boxes in it have split it.
pub struct SplitRoom {
    /// The room's cells, rising, each with an index in `parts`.
    cells: Vec<(u32, u8)>,
    pub parts: Vec<Part>,
}

#[derive(Default)]
pub struct Part {
    /// Of its room's volume.
    pub share: f64,
    pub openings: Vec<Opening>,
    pub panels: Vec<Panel>,
}

/// A box between a part and a room.
pub struct Panel {
    pub room: InTile,
    /// A cell of that room behind the box.
    pub cell: u32,
    /// The open area that would pass as much.
    pub area_m2: Octaves,
}

fn is_in_front(shape: &Cuboid, point: Vec3) -> bool {
    shape.local(point)[shape.half_size.imin()] > 0.0
}

/// A link that only enters the box from the front or back is left, so a thick box counts once.
fn cuts(shape: &Cuboid, line: &Segment) -> bool {
    let is_beside = |point| {
        let beyond = shape.local(point).abs() - shape.half_size;
        (0..3).any(|axis| axis != shape.half_size.imin() && beyond[axis] > 0.0)
    };
    shape.clip(line).is_some()
        && (is_in_front(shape, line.from) != is_in_front(shape, line.to)
            || is_beside(line.from)
            || is_beside(line.to))
}

/// Two copies of a tile have the same key, and may have different doors.
fn name(kind: &str, surveyed: &SurveyedTile, world: i64, number: i64) -> Key {
    let name = Key::named(kind).key(surveyed.key()).numbers(surveyed.origin.iter().copied());
    name.bytes(&world.to_le_bytes()).bytes(&number.to_le_bytes()).finish()
}

/// One for each of one world's `boxes`.
pub fn doors_in(
    surveyed: &SurveyedTile,
    world: i64,
    boxes: &[&PlacedBox],
    cache: &SceneCache,
) -> Vec<Arc<Door>> {
    let door = |placed_box: &&PlacedBox| {
        let shape =
            Cuboid { centre: placed_box.shape.centre - surveyed.origin, ..placed_box.shape };
        let transmission = octaves_of(&placed_box.surface.transmission);
        let vectors = [shape.centre, shape.axes.forward, shape.axes.up, shape.half_size];
        let numbers = vectors.into_iter().flat_map(<[f64; 3]>::from).chain(transmission);
        let key = Key::named("door").key(surveyed.key()).numbers(numbers).finish();
        cache.latest(name("door", surveyed, world, placed_box.id), key, || {
            Door::new(surveyed, key, shape, transmission)
        })
    };
    boxes.iter().map(door).collect()
}

/// The rooms of a tile that any of its `doors` splits.
pub fn split_rooms(
    surveyed: &SurveyedTile,
    world: i64,
    doors: &[Arc<Door>],
    cache: &SceneCache,
) -> BTreeMap<u32, Arc<SplitRoom>> {
    let mut doors = Vec::from_iter(doors);
    doors.sort_by_key(|door| std::cmp::Reverse(door.links.len()));
    let mut doors_of = BTreeMap::<u32, Vec<&Door>>::new();
    for door in &doors {
        door.rooms.iter().for_each(|&room| doors_of.entry(room).or_default().push(door));
    }
    let split = |(room, doors): (u32, Vec<&Door>)| {
        let key = Key::named("split").numbers([f64::from(room)]);
        let key = doors.iter().fold(key, |key, door| key.key(door.key)).finish();
        (
            room,
            cache.latest(name("split", surveyed, world, room.into()), key, || {
                SplitRoom::new(surveyed, room, &doors)
            }),
        )
    };
    doors_of.into_iter().map(split).collect()
}

impl Door {
    fn new(surveyed: &SurveyedTile, key: Key, shape: Cuboid, transmission: Octaves) -> Self {
        let SurveyedTile { tile, graph, .. } = surveyed;
        let is_indoors =
            |room: u32| graph.rooms.get(room as usize).is_some_and(|it| it.enclosure > 0.0);
        let (mut links, near) = (BTreeSet::new(), shape.bounds().grown(CELL_MARGIN_M));
        let mut offer = |cell: u32, is_touched: bool| {
            for passage in graph.seams.passages(tile, cell) {
                // The two tiles of a seam must agree, and neither knows the other's rooms.
                let counts = passage.far.tile != 0
                    || is_touched
                        && (is_indoors(tile.room_of[cell as usize])
                            || is_indoors(passage.far_room));
                if counts
                    && (cuts(&shape, &passage.centres()) || cuts(&shape, &passage.link().line))
                {
                    links.insert((cell, passage.far));
                    if passage.far.tile == 0 {
                        links.insert((passage.far.index, InTile { tile: 0, index: cell }));
                    }
                }
            }
        };
        tile.grid.tree.each_within(&near, |cell| offer(cell, true));
        graph.seams.cells_beside(&near).for_each(|cell| offer(cell, false));
        let rooms = links.iter().map(|&(cell, _)| tile.room_of[cell as usize]).collect();
        Self { key, shape, transmission, links, rooms, legs: OnceBox::new() }
    }

    /// The numbers of the legs between the tile's waypoints that pass through it.
    pub fn legs(&self, surveyed: &SurveyedTile) -> &[u32] {
        self.legs.get_or_init(|| {
            let (waypoints, legs, bounds) =
                (&surveyed.tile.waypoints, &surveyed.graph.legs, self.shape.bounds());
            let gap_m =
                |point: Vec3| ((bounds.nearest(point) - point).norm() - CELL_MARGIN_M) as f32;
            let gaps_m =
                Vec::from_iter((0..waypoints.count()).map(|it| gap_m(waypoints.point(it))));
            let is_in_reach = |&(it, &gap_m): &(u32, &f32)| legs.longest_m[it as usize] >= gap_m;
            let mut crossing = Vec::new();
            for (waypoint, start_m) in (0..).zip(&gaps_m).filter(is_in_reach) {
                // A leg must be long enough to reach the box from both of its ends.
                let reaches = |(_, (to, length_m)): &(usize, &(InTile, f32))| {
                    length_m >= start_m
                        && (to.tile != 0 || length_m - start_m >= gaps_m[to.index as usize])
                };
                for (leg, _) in legs.steps.of(waypoint).iter().enumerate().filter(reaches) {
                    let mut from = waypoints.point(waypoint);
                    let crosses = |to: Vec3| {
                        let line = Segment { from: std::mem::replace(&mut from, to), to };
                        bounds.touches(&Bounds::of_segment(&line))
                            && self.shape.clip(&line).is_some()
                    };
                    if legs.course(waypoint, leg).any(crosses) {
                        crossing.push((legs.steps.start(waypoint) + leg) as u32);
                    }
                }
            }
            Box::new(crossing)
        })
    }
}

impl SplitRoom {
    fn new(surveyed: &SurveyedTile, room: u32, doors: &[&Door]) -> Self {
        let SurveyedTile { tile, graph, .. } = surveyed;
        let mut passed = BTreeMap::new();
        for door in doors {
            for link in door.links.iter().filter(|(cell, _)| tile.room_of[*cell as usize] == room) {
                let share = passed.entry(*link).or_insert([1.0; OCTAVES]);
                *share = product(share, &door.transmission);
            }
        }
        let sides_at = |point| {
            let splitters = doors.iter().take(MOST_SPLITS);
            splitters.fold(0, |sides, it| 2 * sides + u8::from(is_in_front(&it.shape, point)))
        };
        let mut part_of_sides = [u8::MAX; 1 << MOST_SPLITS];
        let (mut borders, cells) = (Vec::new(), tile.cells_of.of(room));
        let mut sides_of = vec![0; tile.room_of.len()];
        cells.iter().for_each(|&it| sides_of[it as usize] = sides_at(tile.grid.cell(it).centre()));
        for &cell in cells {
            let sides = sides_of[cell as usize];
            if part_of_sides[usize::from(sides)] == u8::MAX {
                part_of_sides[usize::from(sides)] = borders.len() as u8;
                borders.push((0.0, Openings::default(), BTreeMap::new()));
            }
            let (volume_m3, openings, panels) =
                &mut borders[usize::from(part_of_sides[usize::from(sides)])];
            *volume_m3 += tile.grid.cell(cell).volume_m3();
            for passage in graph.seams.passages(tile, cell) {
                let is_within = passage.room() == InTile { tile: 0, index: room };
                if is_within && sides_of[passage.far.index as usize] == sides {
                    continue;
                }
                let far_sides = sides_at(passage.centres().to);
                let Some(share) = passed.get(&(cell, passage.far)) else {
                    openings.add(&passage, far_sides);
                    continue;
                };
                let panel = Panel {
                    room: passage.room(),
                    cell: passage.far.index,
                    area_m2: [0.0; OCTAVES],
                };
                let panel = panels.entry((passage.room(), far_sides)).or_insert(panel);
                add_scaled(&mut panel.area_m2, share, passage.link().area_m2);
            }
        }
        let part = |(volume_m3, openings, panels): (f64, Openings, BTreeMap<_, Panel>)| Part {
            share: volume_m3 / graph.rooms[room as usize].volume_m3,
            openings: openings.into_vec(),
            panels: panels.into_values().collect(),
        };
        let with_part = |&cell: &u32| (cell, part_of_sides[usize::from(sides_of[cell as usize])]);
        Self {
            cells: cells.iter().map(with_part).collect(),
            parts: borders.into_iter().map(part).collect(),
        }
    }

    /// For one of the room's cells.
    pub fn part_of(&self, cell: u32) -> u32 {
        let index = self.cells.binary_search_by_key(&cell, |it| it.0);
        index.map_or(0, |index| self.cells[index].1.into())
    }
}

impl Derived for Door {
    fn bytes(&self) -> usize {
        2 * (self.links.len() * size_of::<(u32, InTile)>() + self.rooms.len() * size_of::<u32>())
    }
}

impl Derived for SplitRoom {
    fn bytes(&self) -> usize {
        let own =
            |it: &Part| size_of_val(it.openings.as_slice()) + size_of_val(it.panels.as_slice());
        size_of_val(self.cells.as_slice())
            + self.parts.iter().map(|part| size_of::<Part>() + own(part)).sum::<usize>()
    }
}
