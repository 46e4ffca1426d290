//! The zones round a point, each with how far the point takes part in it.
//!
//! The constants are Limen's own.

use std::collections::BinaryHeap;
use std::sync::{Arc, Mutex, PoisonError};

use super::interior::{Interior, Spot};
use super::placed_tile::PlacedTile;
use crate::acoustics::space::{SurveyedTile, TileId};
use crate::geometry::Vec3;
use crate::math::prefetch::prefetch;
use crate::scene::Key;

/// Within this distance of a doorway, a point takes part in the room beyond it. Across the borders
/// within a hall it does so from further away, up to the second.
const BLEND_M: f32 = 2.0;
const WIDEST_BLEND_M: f32 = 8.0;
/// A point may be put in a cell beside its own, so openings count as this much larger.
const OPENING_MARGIN_M: f32 = 0.25;
/// The spacing of the points whose zones are kept.
const LATTICE_M: f64 = 0.25;

/// Each with its tile and its weight.
pub type NearZones = Vec<(Arc<PlacedTile>, u32, f64)>;

/// The zones of the lattice point that a walker is nearest to. They follow from where it is now, so
/// keeping them changes no result. Clones share them.
#[derive(Clone, Debug, Default)]
pub struct KeptZones(Arc<Mutex<Option<(Whereabouts, Weights)>>>);

type Weights = Vec<(TileId, u32, f64)>;
/// The scenes, the walker's own tile and zone, and the lattice point.
type Whereabouts = (Key, TileId, u32, Vec3);

impl KeptZones {
    pub fn near(&self, scenes: Key, interior: Interior, spot: &Spot, point: Vec3) -> NearZones {
        let SurveyedTile { id, origin, .. } = spot.tile.surveyed;
        let point = origin + (point - origin).map(|it| libm::round(it / LATTICE_M) * LATTICE_M);
        let whereabouts = (scenes, id, spot.tile.zone_of(spot.cell), point);
        let kept = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let placed = |&(tile, zone, weight): &(TileId, u32, f64)| {
            (if tile == id { Arc::clone(&spot.tile) } else { interior.tile(tile) }, zone, weight)
        };
        // A box changes the openings of only the rooms that it splits.
        let is_whole = |zones: &NearZones| zones.iter().all(|(tile, zone, _)| tile.is_whole(*zone));
        let known = kept.as_ref().filter(|it| it.0 == whereabouts);
        known.map(|it| it.1.iter().map(placed).collect()).filter(is_whole).unwrap_or_else(|| {
            let zones = zones_near(interior, spot, point);
            let named = zones.iter().map(|(tile, zone, it)| (tile.surveyed.id, *zone, *it));
            *kept = is_whole(&zones).then(|| (whereabouts, named.collect()));
            zones
        })
    }
}

/// A zone's weight is set by the furthest opening on the best way to it. That is the same from
/// both sides of a border, so nothing jumps when a point crosses one.
pub fn zones_near(interior: Interior, spot: &Spot, point: Vec3) -> NearZones {
    // Each tile comes with the nearness of each of its zones so far.
    let reached = |tile: Arc<PlacedTile>| (vec![0f32; tile.zone_count() as usize], tile);
    let (mut tiles, mut zones) = (vec![reached(Arc::clone(&spot.tile))], Vec::with_capacity(32));
    let own = spot.tile.zone_of(spot.cell);
    tiles[0].0[own as usize] = 1.0;
    // The bits of a nearness, which sort as it does, an index in `tiles`, and a zone.
    let mut waiting = BinaryHeap::with_capacity(64);
    waiting.push((1f32.to_bits(), 0, own));
    while let Some((bits, own, zone)) = waiting.pop() {
        let own_nearness = f32::from_bits(bits);
        if tiles[own as usize].0[zone as usize] > own_nearness {
            continue;
        }
        let tile = Arc::clone(&tiles[own as usize].1);
        let local = (point - tile.surveyed.origin).cast().into();
        for opening in tile.zone(zone).openings {
            let reach_m = opening.gradient_m.clamp(BLEND_M, WIDEST_BLEND_M);
            let squared_m2 = opening.squared_distance_m2(local);
            if squared_m2 >= (reach_m + OPENING_MARGIN_M) * (reach_m + OPENING_MARGIN_M) {
                continue;
            }
            let nearness =
                (1.0 - (squared_m2.sqrt() - OPENING_MARGIN_M) / reach_m).min(own_nearness);
            let far = if opening.room.tile == 0 {
                own
            } else {
                let id = tile.surveyed.named(opening.room.tile);
                tiles.iter().position(|it| it.1.surveyed.id == id).unwrap_or_else(|| {
                    tiles.push(reached(interior.tile(id)));
                    tiles.len() - 1
                }) as u32
            };
            let (room, (known, far_tile)) = (opening.room.index, &mut tiles[far as usize]);
            let next = far_tile.zone_in(room, opening.cell);
            if nearness > known[next as usize] {
                if known[next as usize] == 0.0 {
                    let zone = far_tile.zone(next);
                    prefetch(zone.openings);
                    prefetch(zone.room);
                }
                known[next as usize] = nearness;
                waiting.push((nearness.to_bits(), far, next));
            }
        }
        zones.push((tile, zone, f64::from(own_nearness * own_nearness * own_nearness)));
    }
    zones
}
