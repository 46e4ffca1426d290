//! One world's view of the survey: finds its tiles, and the cell that serves a point.
//!
//! The constants are Limen's own.

use std::collections::HashMap;
use std::sync::{Arc, PoisonError, RwLock};

use super::placed_tile::{OVERHANG_M, PlacedTile};
use crate::acoustics::space::{Survey, TileId};
use crate::geometry::{Bounds, Vec3};
use crate::math::graph::NONE;
use crate::scene::{Colliders, PlacedScenes, SceneCache};

/// A point within the survey may be served by a cell of a tile that is this near.
const BESIDE_M: f64 = 1.0;
/// And a point outside it by the nearest tile within this distance.
pub const OUTSKIRTS_M: f64 = 24.0;

/// The tiles that one request is using, for all its worlds.
pub struct PlacedTiles<'a> {
    scenes: &'a PlacedScenes,
    survey: Survey<'a>,
    held: RwLock<Held>,
}

#[derive(Default)]
struct Held {
    /// Under None for the worlds that have no boxes.
    tiles: HashMap<(Option<i64>, TileId), Arc<PlacedTile>>,
    bytes: u64,
}

#[derive(Clone, Copy)]
pub struct Interior<'a> {
    tiles: &'a PlacedTiles<'a>,
    world: Option<i64>,
}

/// The cell that serves a point.
pub struct Spot {
    pub tile: Arc<PlacedTile>,
    pub cell: u32,
    /// How far the point is outside the survey.
    pub outside_m: f64,
}

impl<'a> PlacedTiles<'a> {
    pub fn new(scenes: &'a PlacedScenes) -> Self {
        Self { scenes, survey: Survey::new(scenes), held: RwLock::default() }
    }

    pub fn of(&self, world: i64) -> Interior<'_> {
        let has_boxes = !self.scenes.boxes.get(world).items().is_empty();
        Interior { tiles: self, world: has_boxes.then_some(world) }
    }
}

impl Interior<'_> {
    pub fn cache(&self) -> &SceneCache {
        &self.tiles.survey.tiling.cache
    }

    pub fn tile(&self, id: TileId) -> Arc<PlacedTile> {
        let (PlacedTiles { scenes, survey, held }, key) = (self.tiles, (self.world, id));
        if let Some(tile) = held.read().unwrap_or_else(PoisonError::into_inner).tiles.get(&key) {
            return Arc::clone(tile);
        }
        let (surveyed, mut boxes) = (survey.surveyed(id), Vec::new());
        let near = survey.tiling.bounds(id).grown(OVERHANG_M);
        scenes.colliders(self.world).each_box_near(|| near, |it| boxes.push(it));
        boxes.retain(|it| it.shape.bounds().touches(&near));
        let world = self.world.unwrap_or_default();
        let tile = Arc::new(PlacedTile::new(surveyed, world, &boxes, &survey.tiling.cache));
        let held = &mut *held.write().unwrap_or_else(PoisonError::into_inner);
        if held.bytes > scenes.cache.working_bytes() {
            *held = Held::default();
        }
        held.bytes += tile.surveyed.bytes() as u64;
        Arc::clone(held.tiles.entry(key).or_insert(tile))
    }

    /// The nearest cell in a room whose centre `point` can see. None in a crack or on open ground.
    pub fn locate(&self, colliders: &Colliders, point: Vec3) -> Option<Spot> {
        let tiling = &self.tiles.survey.tiling;
        let within =
            |reach_m: f64| tiling.claims_near(&Bounds::around(point, Vec3::repeat(reach_m)));
        let gap_m = |id: TileId| (tiling.bounds(id).nearest(point) - point).norm();
        let spot = |id: TileId, outside_m: f64| {
            let placed = self.tile(id);
            let (origin, tile) = (placed.surveyed.origin, &placed.surveyed.tile);
            let cell = tile.grid.locate(point - origin, |&cell| {
                tile.room_of[cell as usize] != NONE
                    && colliders.is_open(point, origin + tile.grid.cell(cell).centre())
            })?;
            Some(Spot { tile: placed, cell, outside_m })
        };
        let mut near = within(BESIDE_M);
        if let Some(own) = near.iter().position(|&id| gap_m(id) == 0.0) {
            near.swap(0, own);
            return near.into_iter().find_map(|id| spot(id, 0.0));
        }
        let nearest = within(OUTSKIRTS_M).into_iter().min_by_key(|&id| gap_m(id).to_bits());
        nearest.filter(|&id| gap_m(id) < OUTSKIRTS_M).and_then(|id| spot(id, gap_m(id)))
    }
}
