//! Numbers the zones or waypoints of many tiles for one search.

use std::sync::Arc;

use super::interior::Interior;
use super::placed_tile::PlacedTile;
use crate::acoustics::space::TileId;
use crate::math::graph::NONE;

/// Tiles are numbered as the search comes to them, so no other search has any effect on it.
pub struct Numbering {
    count_of: fn(&PlacedTile) -> u32,
    visits: Vec<Visit>,
    pub count: u32,
}

struct Visit {
    id: TileId,
    /// The number of its first zone or waypoint.
    first: u32,
    tile: Option<Arc<PlacedTile>>,
    /// For each tile that it names, an index in `visits` or `NONE`.
    named: Vec<u32>,
}

impl Numbering {
    pub fn new(count_of: fn(&PlacedTile) -> u32) -> Self {
        Self { count_of, visits: Vec::new(), count: 0 }
    }

    /// The index of the visit to a tile, which is made now if there has been none.
    pub fn visit(&mut self, interior: Interior, id: TileId) -> usize {
        self.visits.iter().position(|it| it.id == id).unwrap_or_else(|| {
            let tile = interior.tile(id);
            let (first, named) = (self.count, vec![NONE; tile.surveyed.named_count()]);
            self.count += (self.count_of)(&tile);
            self.visits.push(Visit { id, first, tile: Some(tile), named });
            self.visits.len() - 1
        })
    }

    /// The same for the tile that the visit `from` names so.
    #[inline(always)]
    pub fn visit_named(&mut self, interior: Interior, from: usize, tile: u32) -> usize {
        if self.visits[from].named[tile as usize] == NONE {
            let id = self.tile(interior, from).surveyed.named(tile);
            self.visits[from].named[tile as usize] = self.visit(interior, id) as u32;
        }
        self.visits[from].named[tile as usize] as usize
    }

    /// The same, but only if the search has come to that tile.
    pub fn find_named(&mut self, interior: Interior, from: usize, tile: u32) -> Option<usize> {
        let id = self.tile(interior, from).surveyed.named(tile);
        self.visits.iter().position(|it| it.id == id)
    }

    #[inline]
    pub fn tile(&mut self, interior: Interior, visit: usize) -> &Arc<PlacedTile> {
        let Visit { id, tile, .. } = &mut self.visits[visit];
        tile.get_or_insert_with(|| interior.tile(*id))
    }

    #[inline]
    pub fn first(&self, visit: usize) -> u32 {
        self.visits[visit].first
    }

    /// None if the search has not come to that tile.
    #[inline]
    pub fn number(&self, id: TileId, index: u32) -> Option<u32> {
        self.visits.iter().find(|it| it.id == id).map(|it| it.first + index)
    }

    /// The visit that a number belongs to, and its index in that tile.
    #[inline]
    pub fn split(&self, number: u32) -> (usize, u32) {
        let visit = self.visits.partition_point(|it| it.first <= number) - 1;
        (visit, number - self.first(visit))
    }

    /// A search that is kept must not keep its tiles from being dropped.
    pub fn release_tiles(&mut self) {
        self.visits.iter_mut().for_each(|visit| visit.tile = None);
    }

    pub fn bytes(&self) -> usize {
        self.visits.iter().map(|it| size_of::<Visit>() + size_of_val(it.named.as_slice())).sum()
    }
}
