//! Gathers the links that leave a room into openings.
//!
//! The constants are Limen's own.

use std::collections::BTreeMap;

use fearless_simd::{f32x4, prelude::*};
use serde::{Deserialize, Serialize};

use super::seams::{InTile, Passage};
use crate::geometry::{Bounds, widened};

/// Openings are kept in pieces of this size, so that two doors in one wall stay apart.
const PIECE_M: f64 = 2.0;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Opening {
    pub room: InTile,
    /// A cell of that room beside the opening, which tells its part when a box has split it.
    pub cell: u32,
    /// Of a plain opening that would pass as much.
    pub area_m2: f32,
    /// The distance over which the level changes from one room's to the other's.
    pub gradient_m: f32,
    corners: [[f32; 3]; 2],
}

#[derive(Default)]
pub struct Openings(BTreeMap<(InTile, u8, [i8; 3]), Opening>);

impl Opening {
    /// From a point in the tile's frame, in the first three lanes.
    #[inline(always)]
    pub fn squared_distance_m2<S: Simd>(&self, simd: S, point: f32x4<S>) -> f32 {
        // Two overlapping loads, with the corners in the first and the last three lanes.
        let corners = self.corners.as_flattened();
        let (low, high) =
            (f32x4::from_slice(simd, &corners[..4]), f32x4::from_slice(simd, &corners[2..]));
        let high = high.slide::<1>(high);
        let gaps = (low - point).max(point - high).max(0.0);
        let squares = gaps * gaps;
        squares[0] + squares[1] + squares[2]
    }

    fn bounds(&self) -> Bounds {
        Bounds { low: widened(self.corners[0]), high: widened(self.corners[1]) }
    }
}

impl Openings {
    /// Passages of different `kind` are never joined.
    pub fn add(&mut self, passage: &Passage, kind: u8) {
        let (room, link) = (passage.room(), passage.link());
        let corners = |bounds: Bounds| [bounds.low, bounds.high].map(|it| it.cast().into());
        let piece = link.face.centre().map(|it| (it / PIECE_M + 0.01) as i8).into();
        let new = Opening {
            room,
            cell: passage.far.index,
            area_m2: 0.0,
            gradient_m: 0.0,
            corners: corners(link.face),
        };
        let opening = self.0.entry((room, kind, piece)).or_insert(new);
        let resistance = passage.resistance();
        let area_m2 = (link.area_m2 / resistance.total()) as f32;
        opening.area_m2 += area_m2;
        opening.gradient_m +=
            (resistance.gradient_m() as f32 - opening.gradient_m) * area_m2 / opening.area_m2;
        opening.corners = corners(opening.bounds().union(&link.face));
    }

    /// By rising room.
    pub fn into_vec(self) -> Vec<Opening> {
        self.0.into_values().collect()
    }
}
