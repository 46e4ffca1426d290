//! Image sources in any mesh (Borish 1984).
//!
//! An image is mirrored only in the planes that its beam can reach (Funkhouser et al. 1998), and
//! each path that results is then checked against the triangles themselves.
//!
//! Constants without a source are Limen's own.

use super::beam_count::{SAMPLED_SHARE, check_forecast};
use super::beams::{Aperture, Mirror, ON_PLANE_M, Plane, mirrors};
use super::echogram::Pulse;
use super::setting::Setting;
use crate::base::error::Result;
use crate::base::limits::check_limit;
use crate::geometry::{Segment, Vec3};
use crate::math::bands::{OCTAVES, product};
use crate::runtime::cancellation::stop_if_cancelled;
use crate::scene::Triangle;

/// Rays start this far off a mirror, and look for its triangles within ten times as far.
const OFF_MIRROR_M: f64 = 2e-4;
/// Two paths are one when their lengths, and the places of their images, differ by less than these.
const SAME_LENGTH_M: f64 = 1e-4;
const SAME_IMAGE_M: f64 = 1e-3;
/// A face is the mirror's own when their normals agree this well.
const IN_MIRROR_COSINE: f64 = 0.999;

struct BeamTracer<'a> {
    setting: &'a Setting<'a>,
    mirrors: &'a [Mirror],
    order: usize,
    /// The reflections so far: each mirror, with the image that it makes.
    chain: Vec<(&'a Mirror, Vec3)>,
    /// The sides of the beam of each link of the chain, facing in.
    sides: Vec<Plane>,
    aperture: Aperture,
    tests: u64,
    has_forecast: bool,
    pulses: Vec<Pulse>,
}

/// Every path of up to `order` reflections. One through a corner may be there twice.
pub fn image_sources(setting: &Setting, triangles: &[Triangle], order: u32) -> Result<Vec<Pulse>> {
    let mirrors = mirrors(triangles);
    // The first two orders test every mirror, and every pair of them.
    check_limit!(setting.limits, reflections, (mirrors.len() as u64).pow(order.min(2)))?;
    let mut tracer = BeamTracer {
        setting,
        mirrors: &mirrors,
        order: order as usize,
        chain: Vec::new(),
        sides: Vec::new(),
        aperture: Aperture::default(),
        tests: 0,
        has_forecast: false,
        pulses: Vec::new(),
    };
    tracer.pulses.extend(tracer.path());
    tracer.branch(setting.source.position, 0)?;
    Ok(tracer.pulses)
}

/// For pulses that are sorted by distance.
pub fn without_repeats(pulses: Vec<Pulse>) -> Vec<Pulse> {
    let mut kept: Vec<Pulse> = Vec::with_capacity(pulses.len());
    for pulse in pulses {
        let mut as_far =
            kept.iter().rev().take_while(|it| pulse.distance_m - it.distance_m < SAME_LENGTH_M);
        if !as_far
            .any(|it| (it.direction - pulse.direction).norm() * pulse.distance_m < SAME_IMAGE_M)
        {
            kept.push(pulse);
        }
    }
    kept
}

impl BeamTracer<'_> {
    /// Mirrors `image`, whose beam is `sides[first_side..]`, in all that the beam reaches.
    fn branch(&mut self, image: Vec3, first_side: usize) -> Result<()> {
        if self.chain.len() == self.order {
            return Ok(());
        }
        stop_if_cancelled();
        self.tests += self.mirrors.len() as u64;
        check_limit!(self.setting.limits, reflections, self.tests)?;
        if !self.has_forecast
            && self.tests as f64 > SAMPLED_SHARE * self.setting.limits.reflections as f64
        {
            self.has_forecast = true;
            check_forecast(self.setting, self.mirrors, self.order)?;
        }
        check_limit!(self.setting.limits, rows, self.pulses.len())?;
        let (end_side, listener) = (self.sides.len(), self.setting.listener.position);
        let is_last = self.chain.len() + 1 == self.order;
        let last = self.chain.last().map(|link| link.0);
        for mirror in self.mirrors {
            let Some((next, height)) = mirror.reflect(image, last, self.setting) else { continue };
            // The listener is in the next beam if its own mirror image is in this one.
            let ahead = mirror.plane.height(&listener);
            let unfolded = listener - mirror.plane.normal * (2.0 * ahead);
            let in_beam = |side: &Plane| side.height(&unfolded) >= -ON_PLANE_M;
            self.chain.push((mirror, next));
            if ahead * height > 0.0 && self.sides[first_side..].iter().all(in_beam) {
                self.pulses.extend(self.path());
            }
            if !is_last && self.aperture.clip(mirror, &self.sides[first_side..]) {
                self.aperture.open_beam(mirror, next, height.signum(), &mut self.sides);
                self.branch(next, end_side)?;
                self.sides.truncate(end_side);
            }
            self.chain.pop();
        }
        Ok(())
    }

    /// The path by the mirrors of the chain, if they are there and nothing is in the way.
    fn path(&self) -> Option<Pulse> {
        let Setting { colliders, source, listener, .. } = self.setting;
        let (mut at, mut from, mut gains) = (listener.position, listener.position, [1.0; OCTAVES]);
        for (Mirror { plane, corners }, image) in self.chain.iter().rev() {
            let (near, far) = (plane.height(&at), plane.height(image));
            if near * far.signum() > ON_PLANE_M {
                return None;
            }
            at += (image - at) * (near / (near - far));
            let inward =
                (corners[0].lerp(&corners[2], 0.5) - at).try_normalize(0.0).unwrap_or_default();
            let (spot, off) =
                (at + inward * OFF_MIRROR_M, plane.normal * -far.signum() * OFF_MIRROR_M);
            let mut surface = None;
            colliders.each_contact(
                &Segment { from: spot + off * 10.0, to: spot - off * 10.0 },
                |contact| {
                    if contact.normal.dot(&plane.normal).abs() > IN_MIRROR_COSINE {
                        surface = Some(contact.surface);
                    }
                },
            );
            gains = product(&gains, &surface?.absorption.map(|share| (1.0 - share).sqrt()));
            if !colliders.is_clear(from, spot + off) {
                return None;
            }
            from = spot + off;
        }
        let leaving = (at - source.position).try_normalize(0.0).unwrap_or_default();
        let image = self.chain.last().map_or(source.position, |last| last.1);
        let gains = product(&gains, &self.setting.emitted(leaving));
        colliders
            .is_clear(from, source.position)
            .then(|| self.setting.pulse(image, gains, self.chain.len() as u32))
    }
}
