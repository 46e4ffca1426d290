//! Joins a heard guess to a seen track, where the two could be the same thing.
//!
//! Only where they seem to be counts. Who really made the sound is the simulator's secret.
//! A guess is always held against what was seen, never against an earlier guess, or a string of
//! sounds could lead a track anywhere.

use super::api::Sensor;
use super::store::Memory;
use super::track::{Estimate, Lead, Track};
use crate::geometry::{Axes, Vec3, wrap_deg};
use crate::hearing::localization::{distance_scatter, typical_distance_m};
use crate::world::Agent;

/// In standard deviations, over azimuth, elevation and distance together. It passes 97% of true
/// pairs. Limen's own.
const GATE: f64 = 3.0;
/// About midway in the range that Localize gives, from quiet to strong noise. Limen's own.
const ELEVATION_ERROR_DEG: f64 = 15.0;
/// With more doubt than this share of its distance, a track's gate takes in the listener itself,
/// so it could explain any sound.
const VAGUEST: f64 = 1.0 / GATE;

/// A guess at where a sound is.
pub struct Clue<'a> {
    pub sound: i64,
    pub listener: Vec3,
    pub position: Vec3,
    pub azimuth_error_deg: f64,
    /// The listener, who knows its own habit of underestimating.
    pub agent: &'a Agent,
}

impl Clue<'_> {
    /// The squared Mahalanobis distance to a track.
    fn misfit(&self, track: &Track, time_s: f64) -> f64 {
        let Estimate { position, uncertainty_m: doubt_m } = track.reckoned_at(time_s);
        let heard = self.position - self.listener;
        let tracked = position + Vec3::z() * f64::from(track.height_m) - self.listener;
        if doubt_m >= VAGUEST * tracked.norm() {
            return f64::INFINITY;
        }
        let spread = (doubt_m + f64::from(track.height_m) / 2.0) / tracked.norm();
        let (a, b) = (Axes::WORLD.angles(heard), Axes::WORLD.angles(tracked));
        let distances = libm::log(heard.norm() / typical_distance_m(tracked.norm(), self.agent));
        [
            wrap_deg(a.azimuth_deg - b.azimuth_deg)
                / libm::hypot(self.azimuth_error_deg, spread.to_degrees()),
            (a.elevation_deg - b.elevation_deg)
                / libm::hypot(
                    ELEVATION_ERROR_DEG * self.agent.localization_error,
                    spread.to_degrees(),
                ),
            distances / libm::hypot(distance_scatter(self.agent), spread),
        ]
        .iter()
        .map(|deviations| deviations * deviations)
        .sum()
    }
}

/// The subject of the track that fits best, if any fits. One that is out of sight gets a lead
/// towards the bearing; the ear's distance is too poor to add anything. What was seen, and
/// when, stays as it was.
pub fn fuse(memory: &mut Memory, clue: &Clue, time_s: f64) -> Option<i64> {
    let tracks = memory.tracks.iter_mut().filter(|track| track.sensor == Sensor::Sight);
    let fits = tracks
        .map(|track| (clue.misfit(track, time_s), track))
        .filter(|(misfit, _)| *misfit <= GATE * GATE);
    let (_, track) = fits.min_by(|a, b| a.0.total_cmp(&b.0))?;
    (track.sound, track.lead) = (Some(clue.sound), None);
    let Estimate { position: predicted, uncertainty_m: doubt_m } = track.reckoned_at(time_s);
    let range_m = (predicted - clue.listener).xy().norm();
    let error_m = range_m * clue.azimuth_error_deg.to_radians();
    if doubt_m > error_m
        && let Some(bearing) = (clue.position - clue.listener).xy().try_normalize(0.0)
    {
        let gain = doubt_m * doubt_m / (doubt_m * doubt_m + error_m * error_m);
        let on_bearing = (clue.listener.xy() + bearing * range_m).push(predicted.z);
        track.lead = Some(Lead {
            position: predicted.lerp(&on_bearing, gain),
            time_s,
            // A bearing narrows only one of the two horizontal axes.
            uncertainty_m: (doubt_m * (1.0 - gain / 2.0).sqrt()) as f32,
        });
    }
    Some(track.subject)
}
