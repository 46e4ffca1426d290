//! A source or a listener, with what has been worked out about it.
//!
//! The constants are Limen's own.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::arrival::Transducer;
use super::diffuse_field::{Depth, DiffuseField};
use super::reverberation::RoomBlend;
use super::ways::{GraphAccess, Ways};
use crate::geometry::Vec3;

/// Floors go down in steps of 10 dB. Below the last, the whole field is about as cheap.
const FLOORS: usize = 8;
const TIERS: usize = FLOORS + 2;

pub struct Endpoint {
    pub transducer: Transducer,
    pub(super) world: i64,
    pub(super) location: OnceLock<Location>,
    /// Above the level's surface below it, if there is one.
    pub(super) height_m: OnceLock<Option<f64>>,
    /// With the bytes that it has been counted as.
    pub(super) ways: Mutex<Option<Box<(Ways, usize)>>>,
    fields: OnceLock<Box<[OnceLock<Arc<DiffuseField>>; TIERS]>>,
}

pub struct Location {
    /// Its position, out of any wall that it is sunk in.
    pub surfaced: Vec3,
    /// And then off any face that it rests on.
    pub point: Vec3,
    /// None on open ground, or in a crack.
    pub within: Option<Box<Within>>,
}

pub struct Within {
    pub access: GraphAccess,
    pub blend: RoomBlend,
}

/// One of a few depths to which a source's diffuse field is followed, so that listeners share it.
#[derive(Clone, Copy, PartialEq)]
pub struct Tier(usize);

impl Tier {
    /// Down by 70 dB,
    pub(super) const WHOLE: Self = Self(FLOORS);
    /// and by 140 dB for a listener who needs that.
    pub(super) const DEEPEST: Self = Self(FLOORS + 1);

    /// The first that leaves out nothing with more than this gain.
    pub(super) fn above(least_gain: f64) -> Self {
        (0..FLOORS).map(Self).find(|it| it.floor() <= least_gain).unwrap_or(Self::WHOLE)
    }

    /// The most gain that it leaves out.
    pub(super) fn floor(self) -> f64 {
        const GAINS: [f64; TIERS] = [1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 0.0, 0.0];
        GAINS[self.0]
    }

    pub(super) fn depth(self) -> Depth {
        match self {
            Self::WHOLE => Depth::Relative(1e-7),
            Self::DEEPEST => Depth::Relative(1e-14),
            _ => Depth::Absolute(self.floor() as f32),
        }
    }
}

impl Endpoint {
    pub fn new(transducer: Transducer, world: i64) -> Self {
        let (location, height_m, ways, fields) = Default::default();
        Self { transducer, world, location, height_m, ways, fields }
    }

    pub(super) fn field(&self, tier: Tier) -> &OnceLock<Arc<DiffuseField>> {
        &self.fields.get_or_init(Box::default)[tier.0]
    }

    /// Of its searches.
    pub fn bytes(&self) -> usize {
        let fields =
            self.fields.get().into_iter().flat_map(|it| it.iter().filter_map(OnceLock::get));
        let ways = self.ways.lock().unwrap_or_else(PoisonError::into_inner);
        size_of::<Self>()
            + fields.map(|it| it.bytes()).sum::<usize>()
            + ways.as_ref().map_or(0, |it| it.1)
    }
}
