//! Links a tile's outermost cells to those of its neighbours, whose grids need not line up.
//!
//! The constants are Limen's own.

use once_cell::race::OnceBox;
use serde::{Deserialize, Serialize};

use super::grid::{Link, Side};
use super::octree::{Cell, STRADDLING_M, TILE};
use super::shape::Resistance;
use super::tile::Tile;
use super::walls::Facing;
use crate::geometry::{Bounds, Segment, Vec3};
use crate::math::graph::NONE;
use crate::scene::Colliders;

/// The cell across a seam is looked for this far past it, since overlapping tiles leave a gap.
const ACROSS_M: [f64; 3] = [0.05, STRADDLING_M / 2.0, STRADDLING_M];
/// It changes only the speed.
const LINKS_PER_RUN: usize = 32;

/// A cell, room or waypoint, as one tile names it.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct InTile {
    /// 0 for that tile itself, and then its neighbours in their order.
    pub tile: u32,
    pub index: u32,
}

/// A tile and then its neighbours, each with its offset from that tile.
pub struct Neighbourhood<'a>(pub Vec<(&'a Tile, Vec3)>);

/// The open links that leave a tile.
#[derive(Serialize, Deserialize)]
pub struct Seams {
    /// By rising cell.
    links: Vec<SeamLink>,
    /// Round the far cells of each run of links, once a box has needed them.
    #[serde(skip)]
    runs: OnceBox<Vec<Bounds>>,
}

#[derive(Serialize, Deserialize)]
struct SeamLink {
    cell: u32,
    far: InTile,
    far_room: u32,
    far_resistance: Resistance,
    /// In the near tile's frame.
    far_cell: Cell,
    /// The side of the cell that found the other, and whether that is the far one.
    side: Side,
    is_from_far: bool,
}

/// What stitching finds besides the open links.
#[derive(Default)]
pub struct Rim<'a> {
    /// Walls in the seams, each with the cell that sees it.
    pub facings: Vec<(u32, Facing<'a>)>,
    /// The ports that have no tile beyond them.
    pub outlets: Vec<(u32, Side)>,
}

/// An open link from a cell, within its tile or across a seam.
pub struct Passage<'a> {
    pub far: InTile,
    pub far_room: u32,
    tile: &'a Tile,
    cell: u32,
    seam: Option<&'a SeamLink>,
}

impl Neighbourhood<'_> {
    /// The cell that holds `point`, in any tile but `except`.
    pub fn cell_at(&self, point: Vec3, except: u32) -> Option<(InTile, Cell)> {
        (0..).zip(&self.0).filter(|(tile, _)| *tile != except).find_map(|(tile, (own, offset))| {
            let index = own.grid.tree.own_cell_at(point - offset)?;
            Some((InTile { tile, index }, own.grid.cell(index).shifted(*offset)))
        })
    }

    pub fn room_of(&self, cell: InTile) -> u32 {
        self.0[cell.tile as usize].0.room_of[cell.index as usize]
    }
}

impl SeamLink {
    fn link(&self, near: &Cell) -> Link {
        let (small, large) =
            if self.is_from_far { (&self.far_cell, near) } else { (near, &self.far_cell) };
        let link = Link::new(small, large, self.side);
        // Cells of one size each find the other.
        let share = if small.side_m() == large.side_m() { 0.5 } else { 1.0 };
        Link { area_m2: share * link.area_m2, ..link }
    }
}

impl Seams {
    pub fn new<'a>(colliders: &Colliders<'a>, around: &Neighbourhood) -> (Self, Rim<'a>) {
        let (mut links, mut rim, mut contacts) = (Vec::new(), Rim::default(), Vec::new());
        let grid = &around.0[0].0.grid;
        for (tile, (own, offset)) in (0..).zip(&around.0) {
            for &(index, side) in &own.grid.ports {
                let small = own.grid.cell(index).shifted(*offset);
                let face = small.centre() + side.outward() * small.side_m() / 2.0;
                if !TILE.is_within(face, STRADDLING_M) {
                    continue;
                }
                let across = |past_m| around.cell_at(face + side.outward() * past_m, tile);
                let Some((other, large)) = ACROSS_M.into_iter().find_map(across) else {
                    rim.outlets.extend((tile == 0).then_some((index, side)));
                    continue;
                };
                if large.side_m() < small.side_m() || tile != 0 && other.tile != 0 {
                    continue;
                }
                let is_from_far = tile != 0;
                let (cell, far, far_cell) = match is_from_far {
                    true => (other.index, InTile { tile, index }, small),
                    false => (index, other, large),
                };
                let far_room = around.room_of(far);
                let far_side = if is_from_far { side } else { side.opposite() };
                let resistances = around.0[far.tile as usize].0.resistances.get(far_room as usize);
                let far_resistance = resistances.map(|it| it[far_side.index()]).unwrap_or_default();
                let seam =
                    SeamLink { cell, far, far_room, far_resistance, far_cell, side, is_from_far };
                let link = seam.link(grid.cell(cell));
                let Segment { from, to } = link.line;
                if colliders.is_open(from, to) {
                    links.push(seam);
                    continue;
                }
                let line = if is_from_far { Segment { from: to, to: from } } else { link.line };
                let facing =
                    Facing::along(colliders, &line, (link.axis, link.area_m2), &mut contacts);
                rim.facings.extend(facing.map(|facing| (cell, facing)));
            }
        }
        links.retain(|link| {
            link.far_room != NONE && around.0[0].0.room_of[link.cell as usize] != NONE
        });
        links.sort_by_key(|link| link.cell);
        links.shrink_to_fit();
        (Self { links, runs: OnceBox::new() }, rim)
    }

    /// All the open links from a cell of `tile`.
    #[inline]
    pub fn passages<'a>(&'a self, tile: &'a Tile, cell: u32) -> impl Iterator<Item = Passage<'a>> {
        let within = tile.grid.open.of(cell).iter().map(move |&index| Passage {
            far: InTile { tile: 0, index },
            far_room: tile.room_of[index as usize],
            tile,
            cell,
            seam: None,
        });
        let from_here = &self.links[self.links.partition_point(|link| link.cell < cell)..];
        within.chain(from_here.iter().take_while(move |link| link.cell == cell).map(move |link| {
            Passage { far: link.far, far_room: link.far_room, tile, cell, seam: Some(link) }
        }))
    }

    /// The cells that have a link to another tile's cell within `bounds`.
    pub fn cells_beside(&self, bounds: &Bounds) -> impl Iterator<Item = u32> {
        let (runs, beyond) =
            (self.links.chunks(LINKS_PER_RUN), |it: &SeamLink| it.far_cell.bounds());
        let round =
            |run: &[SeamLink]| run.iter().fold(Bounds::EMPTY, |all, it| all.union(&beyond(it)));
        let around = self.runs.get_or_init(|| Box::new(runs.clone().map(round).collect()));
        let near = runs.zip(around).filter(|(_, it)| it.touches(bounds)).flat_map(|(run, _)| run);
        near.filter(move |link| beyond(link).touches(bounds)).map(|link| link.cell)
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.links.as_slice())
            + self.links.len().div_ceil(LINKS_PER_RUN) * size_of::<Bounds>()
    }
}

impl Passage<'_> {
    pub fn link(&self) -> Link {
        let grid = &self.tile.grid;
        self.seam.map_or_else(
            || grid.link(self.cell, self.far.index),
            |it| it.link(grid.cell(self.cell)),
        )
    }

    /// Of the border between its two rooms.
    pub fn resistance(&self) -> Resistance {
        let Tile { grid, room_of, resistances, .. } = self.tile;
        let (side, far) = match self.seam {
            Some(it) => {
                (if it.is_from_far { it.side.opposite() } else { it.side }, it.far_resistance)
            }
            None => {
                let side = Side::between(grid.cell(self.cell), grid.cell(self.far.index));
                (side, resistances[self.far_room as usize][side.opposite().index()])
            }
        };
        let near = resistances[room_of[self.cell as usize] as usize][side.index()];
        near.with(far)
    }

    /// From the near cell's centre to the far one's.
    pub fn centres(&self) -> Segment {
        let far = self.seam.map_or_else(|| self.tile.grid.cell(self.far.index), |it| &it.far_cell);
        Segment { from: self.tile.grid.cell(self.cell).centre(), to: far.centre() }
    }

    pub fn room(&self) -> InTile {
        InTile { tile: self.far.tile, index: self.far_room }
    }
}
