//! Ray tracing with scattering.
//!
//! Mirrored rays are caught as they pass near the listener. The scattered share of each
//! reflection is sent straight to the listener: "diffuse rain" (Schröder 2011).
//!
//! Constants without a source are Limen's own.

use std::f64::consts::PI;

use super::decay::Enclosure;
use super::echogram::BIN_S;
use super::setting::Setting;
use crate::acoustics::{OFF_SURFACE_M, scattered, spread_direction};
use crate::base::error::Result;
use crate::base::forecast::{Forecast, LateLimit};
use crate::base::limits::check_limit;
use crate::geometry::Vec3;
use crate::math::bands::{OCTAVES, Octaves, add_scaled, product};
use crate::math::random::{Draws, Purpose};
use crate::runtime::cancellation::stop_if_cancelled;
use crate::runtime::workers::Workers;
use crate::scene::Contact;

/// A mirrored ray that passes this near to the listener is heard.
const CATCH_RADIUS_M: f64 = 0.5;
/// A ray ends once it is 60 dB down in every octave.
const FAINTEST: f64 = 1e-6;
/// Ends a ray in a room that absorbs nothing.
const MOST_BOUNCES: usize = 20_000;
/// So many rays go ahead, and more until they are seen to fit or have bounced so often.
const FEWEST_SCOUTS: usize = 64;
const SCOUTED_BOUNCES: usize = 300_000;
/// Rays are summed in this many batches, whatever the number of threads.
const BATCHES: usize = 8;
/// The walks that measure a space, and the steps of each.
const WALK_COUNT: usize = 64;
const WALK_STEPS: usize = 64;
/// A walk that meets nothing within this distance has left through an opening.
const HORIZON_M: f64 = 10_000.0;

/// Measures the space round the source by diffuse walks, which meet each surface by its area.
pub fn measure_enclosure(setting: &Setting) -> Enclosure {
    let (mut absorbed, mut walked_m, mut hits, mut escapes) = ([0.0; OCTAVES], 0.0, 0.0f64, 0.0);
    for walk in 0..WALK_COUNT {
        let mut draws = Draws::new(0, Purpose::Scattering, &[walk as i64]);
        let (mut at, mut way) = (setting.source.position, spread_direction(walk, WALK_COUNT));
        for step in 0..WALK_STEPS {
            let Some((contact, length_m)) = setting.colliders.cast(at, way, HORIZON_M) else {
                escapes += 1.0;
                break;
            };
            // The first step starts in the air, and so is no free path.
            if step > 0 {
                (walked_m, hits) = (walked_m + length_m, hits + 1.0);
                add_scaled(&mut absorbed, &contact.surface.absorption, 1.0);
            }
            at += way * length_m + contact.normal * OFF_SURFACE_M;
            way = scattered(contact.normal, &mut draws);
        }
    }
    Enclosure {
        mean_free_path_m: walked_m / hits.max(1.0),
        absorption: absorbed.map(|sum| (sum + escapes) / (hits + escapes)),
    }
}

/// The reflected energy that reaches the listener in each `BIN_S`.
pub fn trace_rays(setting: &Setting, count: usize, workers: &Workers) -> Result<Vec<Octaves>> {
    if count as f64 * MOST_BOUNCES as f64 > setting.limits.reflections as f64 {
        check_forecast(setting, count)?;
    }
    let batch = |&first: &usize| {
        let (mut bins, mut bounces) = (Vec::new(), 0);
        for ray in (first..count).step_by(BATCHES) {
            bounces += follow(setting, ray, count, &mut bins);
            // The scouts may have missed rays that live far longer.
            check_limit!(setting.limits, reflections, bounces * BATCHES)?;
        }
        Ok(bins)
    };
    let batches: [usize; BATCHES] = std::array::from_fn(|first| first);
    let pieces = workers.pieces(&batches, count as u64, |_, piece| {
        piece.iter().map(batch).collect::<Result<Vec<_>>>()
    });
    let mut total: Vec<Octaves> = Vec::new();
    for bins in pieces.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten() {
        total.resize(total.len().max(bins.len()), [0.0; OCTAVES]);
        total
            .iter_mut()
            .zip(&bins)
            .for_each(|(sum, bin)| add_scaled(sum, bin, 4.0 * PI / count as f64));
    }
    let air_per_m = setting.air.octave_decay_per_m();
    for (n, bin) in total.iter_mut().enumerate() {
        let beyond_m = n as f64 * BIN_S * setting.air.sound_speed_m_s - 1.0;
        *bin = product(bin, &air_per_m.map(|decay| libm::exp(-decay * beyond_m)));
    }
    Ok(total)
}

/// Sends random rays ahead, to show whether all of them would pass the limit on reflections.
fn check_forecast(setting: &Setting, count: usize) -> Result<()> {
    let mut forecast = Forecast::new(LateLimit::reflections(setting.limits.reflections));
    let (mut draws, mut bins, mut spent) = (Draws::new(0, Purpose::Forecast, &[]), Vec::new(), 0);
    for scout in 1.. {
        let bounces = follow(setting, (draws.uniform() * count as f64) as usize, count, &mut bins);
        forecast.observe(0.0, bounces as f64 * count as f64)?;
        spent += 1 + bounces;
        if scout >= FEWEST_SCOUTS && (forecast.fits() || spent > SCOUTED_BOUNCES) {
            break;
        }
    }
    forecast.conclude()
}

/// Adds what one ray of unit power brings, before the air absorbs any. Gives its bounces.
fn follow(setting: &Setting, ray: usize, count: usize, bins: &mut Vec<Octaves>) -> usize {
    stop_if_cancelled();
    let (listener, mut draws) =
        (setting.listener.position, setting.draws(Purpose::Scattering, ray));
    let (mut at, mut way) = (setting.source.position, spread_direction(ray, count));
    let mut power = setting.emitted(way).map(|pressure| pressure * pressure);
    let (mut travelled_m, mut mirrored) = (0.0, false);
    let mut deliver = |from: Vec3, distance_m: f64, power: &Octaves, share: f64| {
        if distance_m <= setting.longest_m && setting.colliders.is_clear(from, listener) {
            let bin = (distance_m / (setting.air.sound_speed_m_s * BIN_S)) as usize;
            bins.resize(bins.len().max(bin + 1), [0.0; OCTAVES]);
            add_scaled(&mut bins[bin], power, share);
        }
    };
    for bounce in 1..MOST_BOUNCES {
        let hit = setting.colliders.cast(at, way, setting.longest_m - travelled_m);
        let (length_m, along_m) =
            (hit.map_or(f64::INFINITY, |hit| hit.1), (listener - at).dot(&way));
        // The ray is caught where it passes nearest, by the disc that faces it.
        if mirrored
            && (0.0..length_m).contains(&along_m)
            && (at + way * along_m - listener).norm() < CATCH_RADIUS_M
        {
            deliver(
                at + way * along_m,
                travelled_m + along_m,
                &power,
                1.0 / (PI * CATCH_RADIUS_M * CATCH_RADIUS_M),
            );
        }
        let Some((Contact { normal, surface, .. }, _)) = hit else { return bounce };
        (at, travelled_m) = (at + way * length_m + normal * OFF_SURFACE_M, travelled_m + length_m);
        power = product(&power, &surface.absorption.map(|share| 1.0 - share));
        let (rise_m, gap_m) = ((listener - at).dot(&normal), (listener - at).norm());
        if rise_m > 0.0 && surface.scattering > 0.0 {
            let share = surface.scattering * rise_m / gap_m * setting.air.spreading(gap_m) / PI;
            deliver(at, travelled_m + gap_m, &power, share);
        }
        if power.iter().all(|&power| power < FAINTEST) {
            return bounce;
        }
        mirrored = draws.uniform() >= surface.scattering;
        way = if mirrored {
            way - normal * (2.0 * way.dot(&normal))
        } else {
            scattered(normal, &mut draws)
        };
    }
    MOST_BOUNCES
}
