//! What moving boxes do to the rooms of a space.
//!
//! A door seldom stands exactly on the border between two rooms. So a box splits each room that it
//! stands in along its own middle plane, and the links that it cuts pass only what it transmits.
//!
//! The constants are Limen's own.

use std::collections::{BTreeMap, BTreeSet};

use crate::acoustics::space::{Opening, Openings, Space};
use crate::geometry::{Cuboid, Segment, Vec3};
use crate::math::bands::{OCTAVES, Octaves, octaves_of, product};
use crate::math::graph::NONE;
use crate::scene::{Colliders, PlacedBox};

/// The largest boxes in a room split it. Any others still cut the links on its borders.
const MOST_SPLITS: usize = 4;
/// The links of cells this near to a box are tested against it.
const CELL_MARGIN_M: f64 = 0.01;

/// The boxes that cut links indoors, each with those links.
pub struct Doors<'a>(Vec<(&'a PlacedBox, Vec<[u32; 2]>)>);

/// The rooms of a space after the boxes have split them. The first parts keep the rooms' numbers.
pub struct Layout {
    /// For each part: its room, and its share of that room's volume.
    pub parts: Vec<(u32, f64)>,
    /// The cells whose part has another number than their room.
    pub moved: BTreeMap<u32, u32>,
    pub openings: Vec<Opening>,
    /// Pairs of parts with a box between them, and the open area that would pass as much.
    pub panels: Vec<([u32; 2], Octaves)>,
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

impl<'a> Doors<'a> {
    pub fn new(space: &Space, colliders: &Colliders<'a>) -> Self {
        let (grid, mut doors) = (&space.grid, Vec::new());
        let indoors = |cell: u32| {
            let room = space.rooms.get(space.room_of[cell as usize] as usize);
            room.is_some_and(|room| room.enclosure > 0.0)
        };
        colliders.each_box(|placed_box| {
            let mut links = BTreeSet::new();
            grid.tree.each_within(&placed_box.shape.bounds().grown(CELL_MARGIN_M), |cell| {
                let a = cell as u32;
                for &b in grid.open.of(a).iter().filter(|&&b| indoors(a) || indoors(b)) {
                    let line = Segment { from: grid.cell(a).centre, to: grid.cell(b).centre };
                    if cuts(&placed_box.shape, &line)
                        || cuts(&placed_box.shape, &grid.link(a, b).line)
                    {
                        links.insert([a.min(b), a.max(b)]);
                    }
                }
            });
            if !links.is_empty() {
                doors.push((placed_box, links.into_iter().collect::<Vec<_>>()));
            }
        });
        doors.sort_by_key(|(_, links)| std::cmp::Reverse(links.len()));
        Self(doors)
    }

    /// All that the layout depends on.
    pub fn numbers(&self) -> impl Iterator<Item = f64> {
        self.0.iter().flat_map(|(placed_box, _)| {
            let Cuboid { centre, axes, half_size } = placed_box.shape;
            let shape = [centre, axes.forward, axes.up, half_size].map(<[f64; 3]>::from);
            shape.into_iter().flatten().chain(placed_box.surface.transmission)
        })
    }

    pub fn layout(&self, space: &Space) -> Layout {
        let (mut passed, mut splitters) = (BTreeMap::new(), BTreeMap::<u32, Vec<&Cuboid>>::new());
        for (placed_box, links) in &self.0 {
            for link in links {
                let share = passed.entry(*link).or_insert([1.0; OCTAVES]);
                *share = product(share, &octaves_of(&placed_box.surface.transmission));
            }
            let rooms = links.iter().flatten().map(|&cell| space.room_of[cell as usize]);
            for room in rooms.collect::<BTreeSet<_>>() {
                splitters.entry(room).or_default().push(&placed_box.shape);
            }
        }
        let parts = (0..space.rooms.len() as u32).map(|room| (room, 1.0)).collect();
        let mut layout =
            Layout { parts, moved: BTreeMap::new(), openings: Vec::new(), panels: Vec::new() };
        for (&room, shapes) in &splitters {
            layout.split(space, room, &shapes[..shapes.len().min(MOST_SPLITS)]);
        }
        let is_split = |room: u32| splitters.contains_key(&room);
        let mut part_of = if splitters.is_empty() { Vec::new() } else { space.room_of.clone() };
        layout.moved.iter().for_each(|(&cell, &part)| part_of[cell as usize] = part);
        let mut openings = Openings::default();
        for &a in splitters.keys().flat_map(|&room| space.cells_of.of(room)) {
            for &b in space.grid.open.of(a) {
                let parts = [a, b].map(|cell| part_of[cell as usize]);
                if parts[0] == parts[1] || b < a && is_split(space.room_of[b as usize]) {
                    continue;
                }
                let link = space.grid.link(a, b);
                match passed.get(&[a.min(b), a.max(b)]) {
                    Some(share) => layout.panels.push((parts, share.map(|it| it * link.area_m2))),
                    None => openings.add(&space.grid, parts, &link),
                }
            }
        }
        layout.openings = openings.into_vec();
        let untouched = space.openings.iter().filter(|it| !it.rooms.into_iter().any(is_split));
        layout.openings.extend(untouched.cloned());
        layout
    }
}

impl Layout {
    fn split(&mut self, space: &Space, room: u32, shapes: &[&Cuboid]) {
        let mut by_sides = [NONE; 1 << MOST_SPLITS];
        self.parts[room as usize].1 = 0.0;
        for (n, &number) in space.cells_of.of(room).iter().enumerate() {
            let cell = space.grid.cell(number);
            let sides = shapes
                .iter()
                .fold(0, |sides, it| 2 * sides + usize::from(is_in_front(it, cell.centre)));
            if n == 0 {
                by_sides[sides] = room;
            } else if by_sides[sides] == NONE {
                by_sides[sides] = self.parts.len() as u32;
                self.parts.push((room, 0.0));
            }
            let part = by_sides[sides];
            self.parts[part as usize].1 += cell.volume_m3() / space.rooms[room as usize].volume_m3;
            if part != room {
                self.moved.insert(number, part);
            }
        }
    }
}
