//! Bounds on what can reach a listener, which cost far less than a route and hold indoors too.
//!
//! Constants without a source are Limen's own.

use std::sync::Arc;

use super::diffuse_field::{DIFFUSE_REACH_M, DiffuseField};
use super::endpoint::{Endpoint, Tier};
use super::propagation::Propagation;

/// The ways through and round what is between two ends bring at most this many times the free field.
const MOST_ARRIVALS_GAIN: f64 = 1.2;
/// Hard ground adds up to 6 dB (ISO 9613-2, Table 3).
const MOST_GROUND_GAIN: f64 = 4.0;
/// Two ends that are moved out of walls come at most this much nearer.
const MOST_SURFACING_M: f64 = 0.5;

impl Propagation<'_> {
    /// A bound on the gain of all arrivals from this far away, without the diffuse field.
    #[inline]
    pub fn most_direct_gain(&self, distance_m: f64) -> f64 {
        let ground = if self.ground.is_some() { MOST_GROUND_GAIN } else { 1.0 };
        let weather = self.refraction.as_ref().map_or(1.0, |it| it.most_gain);
        MOST_ARRIVALS_GAIN * ground * weather * self.air.spreading(distance_m - MOST_SURFACING_M)
    }

    /// Beyond this distance nothing arrives with as much as this gain.
    pub fn reach_m(&self, least_gain: f64) -> f64 {
        let direct_m = (self.most_direct_gain(1.0 + MOST_SURFACING_M) / least_gain).sqrt();
        MOST_SURFACING_M
            + direct_m.max(if self.scenes.has_triangles() { DIFFUSE_REACH_M } else { 0.0 })
    }

    /// A bound on the diffuse field of `source` at a listener this far away, which may exceed it by
    /// `least_gain`. The listener is asked for only if its distance gives none under `enough_gain`.
    #[inline]
    pub fn most_diffuse_gain<'e>(
        &self,
        source: &Endpoint,
        listener: impl FnOnce() -> Option<&'e Endpoint>,
        distance_m: f64,
        [least_gain, enough_gain]: [f64; 2],
    ) -> f64 {
        if distance_m > DIFFUSE_REACH_M + MOST_SURFACING_M || !self.scenes.has_triangles() {
            return 0.0;
        }
        let (Some(from), tier) = (self.blend(source), Tier::above(least_gain)) else { return 0.0 };
        let most_at = |field: &Arc<DiffuseField>| field.most_at(distance_m, tier.floor());
        let most = source
            .field(tier)
            .get()
            .map_or_else(|| most_at(&self.field(source, from, tier)), most_at);
        if most < enough_gain && tier != Tier::WHOLE {
            return most;
        }
        let sample = listener().and_then(|it| self.sample(source, [from, self.blend(it)?], tier));
        sample.into_iter().flatten().fold(tier.floor(), f64::max)
    }
}
