//! Finds out early that a search for image sources would pass the limit on reflections.
//!
//! It follows a few random beams of each order, and lets each stand for those that were left out.
//! The constants are Limen's own.

use super::beams::{Aperture, Mirror, Plane};
use super::setting::Setting;
use crate::base::error::Result;
use crate::base::forecast::{Forecast, LateLimit};
use crate::geometry::Vec3;
use crate::math::random::{Draws, Purpose};
use crate::runtime::cancellation::stop_if_cancelled;

/// A search is sampled once it has used this share of the limit.
pub const SAMPLED_SHARE: f64 = 0.005;
/// The sampling may use this share, until the search is seen to fit.
const SAMPLING_SHARE: f64 = 0.02;
const BEAMS_PER_ORDER: usize = 8;
const FEWEST_SAMPLES: usize = 32;
/// A sample stops at this many times the limit.
const PLAINLY_TOO_MANY: f64 = 1e3;

struct Beam<'a> {
    mirror: Option<&'a Mirror>,
    image: Vec3,
    sides: Vec<Plane>,
}

pub fn check_forecast(setting: &Setting, mirrors: &[Mirror], order: usize) -> Result<()> {
    let limit = setting.limits.reflections;
    let (mut forecast, mut spent) = (Forecast::new(LateLimit::reflections(limit)), 0);
    for sample in 0.. {
        let mut draws = Draws::new(0, Purpose::Forecast, &[sample as i64]);
        forecast.observe(0.0, guess_tests(setting, mirrors, order, &mut draws, &mut spent))?;
        if spent as f64 > SAMPLING_SHARE * limit as f64
            || (sample >= FEWEST_SAMPLES && forecast.fits())
        {
            break;
        }
    }
    forecast.conclude()
}

/// On average, at most the tests of the whole search. Adds its own tests to `spent`.
fn guess_tests(
    setting: &Setting,
    mirrors: &[Mirror],
    order: usize,
    draws: &mut Draws,
    spent: &mut usize,
) -> f64 {
    let mut beams = vec![Beam { mirror: None, image: setting.source.position, sides: Vec::new() }];
    let (mut all_beams, mut tests) = (1.0, mirrors.len() as f64);
    for _ in 1..order {
        if beams.is_empty() || tests > PLAINLY_TOO_MANY * setting.limits.reflections as f64 {
            break;
        }
        stop_if_cancelled();
        *spent += beams.len() * mirrors.len();
        let (chosen, count) = some_reflections(setting, mirrors, &beams, draws);
        all_beams *= count as f64 / beams.len() as f64;
        tests += all_beams * mirrors.len() as f64;
        beams = chosen;
    }
    tests
}

/// An even choice among the beams that `beams` give rise to, and how many of those there are.
fn some_reflections<'a>(
    setting: &Setting,
    mirrors: &'a [Mirror],
    beams: &[Beam],
    draws: &mut Draws,
) -> (Vec<Beam<'a>>, usize) {
    let (mut chosen, mut count, mut aperture) = (Vec::new(), 0, Aperture::default());
    for (beam, mirror) in beams.iter().flat_map(|beam| mirrors.iter().map(move |it| (beam, it))) {
        let reflection = mirror.reflect(beam.image, beam.mirror, setting);
        let Some((image, height)) = reflection.filter(|_| aperture.clip(mirror, &beam.sides))
        else {
            continue;
        };
        count += 1;
        // Reservoir sampling.
        let slot = (draws.uniform() * count as f64) as usize;
        if slot < BEAMS_PER_ORDER {
            if chosen.len() == BEAMS_PER_ORDER {
                chosen.swap_remove(slot);
            }
            let mut sides = Vec::new();
            aperture.open_beam(mirror, image, height.signum(), &mut sides);
            chosen.push(Beam { mirror: Some(mirror), image, sides });
        }
    }
    (chosen, count)
}
