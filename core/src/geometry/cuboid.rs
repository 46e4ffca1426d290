//! Oriented boxes, and the ellipsoids inside them.
//!
//! The constants are Limen's own.

use super::bounds::Bounds;
use super::vector::{Axes, Segment, Vec3};

/// A flat side is given this much, so that nothing divides by it.
const THINNEST_M: f64 = 1e-6;
/// A point that is less deep in a box only rests on it.
const HELD_DEPTH_M: f64 = 0.001;
/// A line to a box stops this short of it, clear of any triangles that model the same box.
const SKIN_M: f64 = 0.01;

#[derive(Clone, Copy, Debug)]
pub struct Cuboid {
    pub centre: Vec3,
    pub axes: Axes,
    pub half_size: Vec3,
}

impl Cuboid {
    pub fn new(centre: Vec3, axes: Axes, size: Vec3) -> Self {
        Self { centre, axes, half_size: size.map(|side| side.max(THINNEST_M) / 2.0) }
    }

    pub fn bounds(&self) -> Bounds {
        let Axes { forward, left, up } = self.axes;
        let reach = Axes { forward: forward.abs(), left: left.abs(), up: up.abs() };
        Bounds::around(self.centre, reach.global(self.half_size))
    }

    /// Of the sphere through the corners.
    pub fn radius(&self) -> f64 {
        self.half_size.norm()
    }

    pub fn local(&self, point: Vec3) -> Vec3 {
        self.axes.local(point - self.centre)
    }

    /// The point of the box that is nearest to `point`.
    pub fn nearest(&self, point: Vec3) -> Vec3 {
        let inside = Bounds::around(Vec3::zeros(), self.half_size).nearest(self.local(point));
        self.centre + self.axes.global(inside)
    }

    /// Whether `point` is inside, and does not just rest on it.
    pub fn holds(&self, point: Vec3) -> bool {
        (self.half_size - self.local(point).abs()).min() > HELD_DEPTH_M
    }

    /// Of the face that is nearest to `point`, to either side.
    pub fn normal_at(&self, point: Vec3) -> Vec3 {
        self.axes.global(Vec3::ith((self.local(point).abs() - self.half_size).iamin(), 1.0))
    }

    /// Two for each face.
    pub fn triangles(&self) -> impl Iterator<Item = [Vec3; 3]> {
        (0..12).map(|n| {
            let (axis, face, half) = (n / 4, [1.0, -1.0][n / 2 % 2], [1.0, -1.0][n % 2]);
            [(-1.0, -1.0), (half, -half), (1.0, 1.0)].map(|(u, v)| {
                let signs = Vec3::from_fn(|row, _| [face, u, v][(row + 3 - axis) % 3]);
                self.centre + self.axes.global(signs.component_mul(&self.half_size))
            })
        })
    }

    /// The area of the silhouette, seen from far along the unit vector `direction`.
    pub fn projected_area(&self, direction: Vec3) -> f64 {
        let half = self.half_size;
        4.0 * self.axes.local(direction).abs().dot(&Vec3::new(
            half.y * half.z,
            half.x * half.z,
            half.x * half.y,
        ))
    }

    /// How far the box reaches from its centre along the unit vector `direction`.
    pub fn reach(&self, direction: Vec3) -> f64 {
        self.axes.local(direction).abs().dot(&self.half_size)
    }

    /// The shares of the way along `segment` at which it enters and leaves the box.
    pub fn clip(&self, segment: &Segment) -> Option<(f64, f64)> {
        let local = Segment { from: self.local(segment.from), to: self.local(segment.to) };
        Bounds::around(Vec3::zeros(), self.half_size).clip(&local)
    }

    /// Where `segment`, which ends inside the box, meets its skin.
    pub fn approach(&self, segment: &Segment) -> Vec3 {
        let skin = Self { half_size: self.half_size.add_scalar(SKIN_M), ..*self };
        skin.clip(segment).map_or(segment.to, |(enter, _)| segment.at(enter))
    }

    /// As [`Self::clip`], for the ellipsoid that touches the six faces.
    pub fn clip_ellipsoid(&self, segment: &Segment) -> Option<(f64, f64)> {
        let from = self.local(segment.from).component_div(&self.half_size);
        let span = self.axes.local(segment.span()).component_div(&self.half_size);
        let middle = -from.dot(&span) / span.norm_squared();
        let half = ((1.0 - (from + span * middle).norm_squared()) / span.norm_squared()).sqrt();
        let (enter, leave) = ((middle - half).max(0.0), (middle + half).min(1.0));
        (half > 0.0 && enter <= leave).then_some((enter, leave))
    }
}
