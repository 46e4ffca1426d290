//! The diffuse field, as a balance of energy between coupled rooms (Kuttruff, Room Acoustics).
//!
//! The constants are Limen's own.

use std::collections::BinaryHeap;
use std::f64::consts::PI;
use std::hint::select_unpredictable;
use std::sync::Arc;

use fearless_simd::{Level as SimdLevel, dispatch, f32x4, prelude::*};

use super::air::Air;
use super::diffuse_field::{DIFFUSE_REACH_M, Depth, DiffuseField};
use super::interior::{Interior, OUTSKIRTS_M, Spot};
use super::placed_tile::PlacedTile;
use crate::acoustics::space::TileId;
use crate::geometry::Vec3;
use crate::math::bands::{OCTAVE_OF_1_KHZ, OCTAVES, Octaves, add_scaled, power, product};
use crate::math::prefetch::prefetch;

/// Within this distance of a doorway, a point takes part in the room beyond it. Across the borders
/// within a hall it does so from further away, up to the second.
const BLEND_M: f32 = 2.0;
const WIDEST_BLEND_M: f32 = 8.0;
/// A smaller zone counts for less than the hall beside it.
const NOOK_M3: f64 = 64.0;
/// A point may be put in a cell beside its own, so openings count as this much larger.
const OPENING_MARGIN_M: f32 = 0.25;
/// Covers rounding.
const BELOW_ONE: f32 = 0.999;
/// Diffuse sound fades by this much over the outskirts of the survey, and over as long a stretch
/// at the end of its reach, so that it does not stop with a jump.
const FADE_DB: f64 = 40.0;

/// Where a source or listener is among the rooms.
pub struct RoomBlend {
    point: Vec3,
    /// Zones, with weights that sum to 1.
    weights: Vec<(TileId, u32, f64)>,
    /// The square root of the reflectance, so that each end of a pair brings half.
    gain: Octaves,
    pub enclosure: f64,
    pub decay_time_s: f64,
}

/// Sabine's reverberation time, from a room's volume over its absorption area.
pub fn decay_time_s(volume_per_area_m: f64, sound_speed_m_s: f64) -> f64 {
    24.0 * std::f64::consts::LN_10 * volume_per_area_m / sound_speed_m_s
}

fn fade(into_m: f64) -> f64 {
    if into_m > 0.0 { power(-FADE_DB * into_m / OUTSKIRTS_M) } else { 1.0 }
}

/// A zone's weight is set by the furthest opening on the best way to it. That is the same from
/// both sides of a border, so nothing jumps when a point crosses one.
#[inline(always)]
fn zones_near<S: Simd>(
    simd: S,
    interior: Interior,
    spot: &Spot,
    point: Vec3,
) -> Vec<(Arc<PlacedTile>, u32, f64)> {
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
        let local = (point - tile.surveyed.origin).cast::<f32>();
        let local = f32x4::from_slice(simd, &[local.x, local.y, local.z, 0.0]);
        for opening in tile.zone(zone).openings {
            let reach_m = opening.gradient_m.clamp(BLEND_M, WIDEST_BLEND_M);
            let squared_m2 = opening.squared_distance_m2(simd, local);
            // Most openings lead to a zone that is known to be nearer, which takes no root to tell.
            let is_plain = (opening.room.tile == 0) & !tile.is_split(opening.room.index);
            let index = select_unpredictable(is_plain, opening.room.index, 0);
            let known = tiles[own as usize].0[index as usize] * f32::from(u8::from(is_plain));
            let useful_m = reach_m * (1.0 - known * BELOW_ONE) + OPENING_MARGIN_M;
            if (squared_m2 >= useful_m * useful_m) | (own_nearness <= known) {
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

impl RoomBlend {
    pub fn new(
        interior: Interior,
        air: &Air,
        air_per_m: &Octaves,
        spot: &Spot,
        point: Vec3,
    ) -> Self {
        let surveyed = &spot.tile.surveyed;
        let cell = surveyed.tile.grid.cell(spot.cell).bounds().shifted(surveyed.origin);
        let within = if spot.outside_m > 0.0 { cell.nearest(point) } else { point };
        let mut zones =
            dispatch!(SimdLevel::new(), simd => zones_near(simd, interior, spot, within));
        for (tile, zone, weight) in &mut zones {
            *weight *= tile.zone(*zone).volume_m3().min(NOOK_M3);
        }
        let total: f64 = zones.iter().map(|it| it.2).sum();
        let (mut reflectance, mut enclosure, mut time_s) = ([0.0; OCTAVES], 0.0, 0.0);
        let mut outdoors = 0.0;
        for (tile, zone, weight) in &mut zones {
            let zone = tile.zone(*zone);
            let depth_m = zone.volume_m3() / zone.loss_m2(air_per_m, OCTAVE_OF_1_KHZ);
            *weight /= total;
            add_scaled(&mut reflectance, &zone.room.reflectance, *weight);
            enclosure += *weight * zone.room.enclosure;
            outdoors += *weight * (1.0 - zone.room.enclosure);
            time_s += *weight * decay_time_s(depth_m, air.sound_speed_m_s);
        }
        let faded = fade(spot.outside_m);
        Self {
            point,
            weights: zones.iter().map(|(tile, zone, it)| (tile.surveyed.id, *zone, *it)).collect(),
            gain: reflectance.map(|it| it.sqrt() * faded),
            // Exactly 0 or 1 where all the zones agree.
            enclosure: faded * enclosure / (enclosure + outdoors),
            decay_time_s: time_s,
        }
    }

    /// The diffuse power, for a source of power 1 at 1 m. In one room it is the
    /// textbook 16 pi (1 - a) / A.
    pub fn field(&self, interior: Interior, air_per_m: &Octaves, depth: Depth) -> DiffuseField {
        let power = self.gain.map(|gain| 16.0 * PI * gain);
        DiffuseField::new(interior, air_per_m, (self.point, &self.weights, &power), depth)
    }

    /// What a listener here gets of the field of `source`, which `value` gives for each zone. None
    /// beyond its reach.
    pub fn sample(
        &self,
        source: &Self,
        mut value: impl FnMut(TileId, u32) -> Octaves,
    ) -> Option<Octaves> {
        let spare_m = DIFFUSE_REACH_M - (self.point - source.point).norm();
        (spare_m > 0.0).then(|| {
            let (mut sum, faded) = ([0.0; OCTAVES], fade(OUTSKIRTS_M - spare_m));
            for &(tile, zone, weight) in &self.weights {
                add_scaled(&mut sum, &value(tile, zone), weight * faded);
            }
            product(&sum, &self.gain)
        })
    }
}
