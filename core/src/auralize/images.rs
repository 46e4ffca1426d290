//! Image sources in any mesh (Borish 1984).
//!
//! An image is mirrored only in the planes that its beam can reach (Funkhouser et al. 1998), and
//! each path that results is then checked against the triangles themselves.
//!
//! Constants without a source are Limen's own.

use std::collections::BTreeMap;

use super::echogram::Pulse;
use super::setting::Setting;
use crate::base::error::Result;
use crate::base::limits::check_limit;
use crate::geometry::{Bounds, Segment, Vec3};
use crate::math::bands::{OCTAVES, product};
use crate::runtime::cancellation::stop_if_cancelled;
use crate::scene::Triangle;

/// A point this near to a plane is on it.
const ON_PLANE_M: f64 = 1e-6;
/// Rays start this far off a mirror, and look for its triangles within ten times as far.
const OFF_MIRROR_M: f64 = 2e-4;
/// Triangles share a mirror when their normals and offsets round alike to these steps.
const NORMAL_STEPS: f64 = 1e4;
const OFFSET_STEPS_PER_M: f64 = 1e3;
/// Two paths are one when their lengths, and the places of their images, differ by less than these.
const SAME_LENGTH_M: f64 = 1e-4;
const SAME_IMAGE_M: f64 = 1e-3;
/// A face is the mirror's own when their normals agree this well.
const IN_MIRROR_COSINE: f64 = 0.999;

#[derive(Clone, Copy)]
struct Plane {
    normal: Vec3,
    offset: f64,
}

impl Plane {
    fn through(point: Vec3, normal: Vec3) -> Self {
        Self { normal, offset: normal.dot(&point) }
    }

    #[inline]
    fn height(&self, point: &Vec3) -> f64 {
        self.normal.dot(point) - self.offset
    }
}

/// A rectangle round all the triangles of one plane.
struct Mirror {
    plane: Plane,
    corners: [Vec3; 4],
}

fn mirrors(triangles: &[Triangle]) -> Vec<Mirror> {
    let origin = triangles.first().map_or(Vec3::zeros(), |triangle| triangle.corners[0]);
    let mut planes = BTreeMap::<_, (Vec3, Vec<Vec3>)>::new();
    for triangle in triangles {
        let Some(normal) = triangle.area_vector().try_normalize(1e-10) else { continue };
        // Any direction that no real wall lies along picks one of the two normals.
        let normal = normal * normal.dot(&Vec3::new(0.31, 0.57, 0.76)).signum();
        let key = (normal * NORMAL_STEPS)
            .push(normal.dot(&(triangle.corners[0] - origin)) * OFFSET_STEPS_PER_M);
        let key: [i64; 4] = key.map(|part| part.round() as i64).into();
        planes.entry(key).or_insert((normal, Vec::new())).1.extend(triangle.corners);
    }
    let mirror = |(normal, points): (Vec3, Vec<Vec3>)| {
        let edges = [points[1] - points[0], points[2] - points[1], points[0] - points[2]];
        let u = edges[Vec3::from(edges.map(|edge| edge.norm())).imin()].normalize();
        let v = normal.cross(&u);
        let flat = points
            .iter()
            .map(|it| Vec3::new(u.dot(&(it - points[0])), v.dot(&(it - points[0])), 0.0));
        let Bounds { low, high } = Bounds::of(flat);
        let corners = [(low.x, low.y), (high.x, low.y), (high.x, high.y), (low.x, high.y)];
        Mirror {
            plane: Plane::through(points[0], normal),
            corners: corners.map(|(x, y)| points[0] + u * x + v * y),
        }
    };
    planes.into_values().map(mirror).collect()
}

struct BeamTracer<'a> {
    setting: &'a Setting<'a>,
    mirrors: &'a [Mirror],
    order: usize,
    /// The reflections so far: each mirror, with the image that it makes.
    chain: Vec<(&'a Mirror, Vec3)>,
    /// The sides of the beam of each link of the chain, facing in.
    sides: Vec<Plane>,
    polygon: Vec<Vec3>,
    clipped: Vec<Vec3>,
    tests: u64,
    pulses: Vec<Pulse>,
}

/// Every path of up to `order` reflections. One through a corner may be there twice.
pub fn image_sources(setting: &Setting, triangles: &[Triangle], order: u32) -> Result<Vec<Pulse>> {
    let mirrors = if order == 0 { Vec::new() } else { mirrors(triangles) };
    // The first two orders test every mirror, and every pair of them.
    check_limit!(setting.limits, reflections, (mirrors.len() as u64).pow(order.min(2)))?;
    let mut tracer = BeamTracer {
        setting,
        mirrors: &mirrors,
        order: order as usize,
        chain: Vec::new(),
        sides: Vec::new(),
        polygon: Vec::new(),
        clipped: Vec::new(),
        tests: 0,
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
        check_limit!(self.setting.limits, rows, self.pulses.len())?;
        let (end_side, listener) = (self.sides.len(), self.setting.listener.position);
        let is_last = self.chain.len() + 1 == self.order;
        for mirror in self.mirrors {
            let height = mirror.plane.height(&image);
            let next = image - mirror.plane.normal * (2.0 * height);
            let is_behind = self.chain.last().is_some_and(|last| std::ptr::eq(last.0, mirror));
            if is_behind
                || height.abs() < ON_PLANE_M
                || (next - listener).norm() > self.setting.longest_m
            {
                continue;
            }
            // The listener is in the next beam if its own mirror image is in this one.
            let ahead = mirror.plane.height(&listener);
            let unfolded = listener - mirror.plane.normal * (2.0 * ahead);
            let in_beam = |side: &Plane| side.height(&unfolded) >= -ON_PLANE_M;
            self.chain.push((mirror, next));
            if ahead * height > 0.0 && self.sides[first_side..].iter().all(in_beam) {
                self.pulses.extend(self.path());
            }
            if !is_last && self.clip(mirror, first_side) {
                self.open_beam(mirror, next, height.signum());
                self.branch(next, end_side)?;
                self.sides.truncate(end_side);
            }
            self.chain.pop();
        }
        Ok(())
    }

    /// Leaves in `polygon` the part of `mirror` that is in the beam, and says if there is any.
    fn clip(&mut self, mirror: &Mirror, first_side: usize) -> bool {
        let Self { polygon, clipped, .. } = self;
        let sides = &self.sides[first_side..];
        if sides.iter().any(|side| mirror.corners.iter().all(|it| side.height(it) < ON_PLANE_M)) {
            return false;
        }
        polygon.clear();
        polygon.extend(mirror.corners);
        for side in sides {
            let mut from = polygon[polygon.len() - 1];
            let (mut from_height, mut inside) = (side.height(&from), false);
            clipped.clear();
            for &to in &*polygon {
                let height = side.height(&to);
                if height.min(from_height) < -ON_PLANE_M && height.max(from_height) > ON_PLANE_M {
                    clipped.push(from + (to - from) * (from_height / (from_height - height)));
                }
                if height >= -ON_PLANE_M {
                    clipped.push(to);
                }
                (from, from_height, inside) = (to, height, inside || height > ON_PLANE_M);
            }
            if !inside {
                return false;
            }
            std::mem::swap(polygon, clipped);
        }
        true
    }

    /// The beam from `image` through `polygon`. `facing` is the side of the mirror that is lit.
    fn open_beam(&mut self, mirror: &Mirror, image: Vec3, facing: f64) {
        self.sides.push(Plane {
            normal: mirror.plane.normal * facing,
            offset: mirror.plane.offset * facing,
        });
        let mut from = self.polygon[self.polygon.len() - 1];
        for &to in &self.polygon {
            let inward = (from - image).cross(&(to - from)).try_normalize(1e-9);
            self.sides.extend(inward.map(|normal| Plane::through(image, normal * facing)));
            from = to;
        }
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
