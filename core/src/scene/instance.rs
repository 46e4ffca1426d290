//! One part of a scene, where a request has placed it.

use std::cmp::Ordering;
use std::ops::ControlFlow;
use std::sync::Arc;

use super::api::PlacedScene;
use super::built::{BuiltScene, Part};
use super::key::KeyBuilder;
use crate::geometry::bvh::Packet;
use crate::geometry::{Axes, Bounds, Segment, Vec3};
use crate::world::Frame;

/// Offsets between scenes are rounded to this, which is more than moving the origin changes them.
const OFFSET_STEP_M: f64 = 1.0 / 65536.0;
/// Bounds are grown by this length and this share of their size, to cover all rounding.
const BOUNDS_MARGIN_M: f64 = 1e-3;
const BOUNDS_MARGIN_SHARE: f64 = 1e-5;

pub struct Instance {
    pub(super) built: Arc<BuiltScene>,
    pub(super) part: Arc<Part>,
    /// Where the scene's origin is in the world.
    pub position: Vec3,
    pub bounds: Bounds,
    /// Where the part's centre is in the world.
    centre: Vec3,
    /// The turn and scale, unless there is neither.
    pub(super) pose: Option<(Axes, f64)>,
}

impl Instance {
    pub(super) fn each_part(
        built: &Arc<BuiltScene>,
        placed: &PlacedScene,
        frame: Frame,
    ) -> impl Iterator<Item = Self> {
        let posed = placed.forward.is_some() || placed.up.is_some() || placed.scale != 1.0;
        let pose = posed.then(|| (frame.axes_in(placed.forward, placed.up), placed.scale));
        let position = frame.vector_in(placed.position);
        built.parts.iter().map(move |part| Self::new(built, part, position, pose))
    }

    fn new(
        built: &Arc<BuiltScene>,
        part: &Arc<Part>,
        position: Vec3,
        pose: Option<(Axes, f64)>,
    ) -> Self {
        let posed = |point: Vec3| pose.map_or(point, |(axes, scale)| axes.global(point) * scale);
        let own =
            if pose.is_some() { Bounds::of(part.bounds.corners().map(posed)) } else { part.bounds };
        let margin_m = BOUNDS_MARGIN_M + BOUNDS_MARGIN_SHARE * own.size().max();
        Self {
            built: Arc::clone(built),
            part: Arc::clone(part),
            position,
            bounds: own.grown(margin_m).shifted(position),
            centre: position + posed(part.bounds.centre()),
            pose,
        }
    }

    /// The length of its longest side, before it is turned.
    pub fn side_m(&self) -> f64 {
        self.part.bounds.size().max() * self.pose.map_or(1.0, |(_, scale)| scale)
    }

    fn pose_numbers(&self) -> [f64; 7] {
        let (Axes { forward, up, .. }, scale) = self.pose.unwrap_or((Axes::WORLD, 0.0));
        [forward.x, forward.y, forward.z, up.x, up.y, up.z, scale]
    }

    /// The larger comes first. Moving both alike changes nothing.
    pub(super) fn precedence(&self, other: &Self) -> Ordering {
        let equal_unless = |order: Option<Ordering>| order.unwrap_or(Ordering::Equal);
        (other.side_m().total_cmp(&self.side_m()))
            .then_with(|| self.part.key.cmp(&other.part.key))
            .then_with(|| {
                equal_unless(self.position.as_slice().partial_cmp(other.position.as_slice()))
            })
            .then_with(|| equal_unless(self.pose_numbers().partial_cmp(&other.pose_numbers())))
    }

    /// From where `other` is placed to where this is. It is the same wherever the origin is.
    pub fn offset_from(&self, other: &Self) -> Vec3 {
        // Adding zero clears the sign of -0.0, which a key would tell from 0.0.
        (self.position - other.position)
            .map(|it| (it / OFFSET_STEP_M).round() * OFFSET_STEP_M + 0.0)
    }

    /// In a frame whose origin is `offset` from where `anchor` is placed.
    pub fn seen_from(&self, anchor: &Self, offset: Vec3) -> Self {
        Self::new(&self.built, &self.part, self.offset_from(anchor) - offset, self.pose)
    }

    pub(super) fn add_to(&self, key: KeyBuilder) -> KeyBuilder {
        key.key(self.part.key).numbers(self.position.iter().copied().chain(self.pose_numbers()))
    }

    /// Whether any of its triangles does.
    pub fn reaches_into(&self, bounds: &Bounds) -> bool {
        let local = self.local_bounds(bounds);
        let meets = |corners: [Vec3; 3], _| match bounds.meets(&corners.map(|it| self.global(it))) {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        };
        self.bounds.touches(bounds)
            && self.part.trees().any(|tree| tree.each_within(&local, meets).is_break())
    }

    #[inline(always)]
    pub(super) fn global(&self, point: Vec3) -> Vec3 {
        match &self.pose {
            None => self.centre + point,
            Some((axes, scale)) => self.centre + axes.global(point) * *scale,
        }
    }

    #[inline]
    pub(super) fn local_point(&self, point: Vec3) -> Vec3 {
        let offset = point - self.centre;
        self.pose.as_ref().map_or(offset, |(axes, scale)| axes.local(offset) / *scale)
    }

    #[inline]
    pub(super) fn local(&self, segment: &Segment) -> Segment {
        Segment { from: self.local_point(segment.from), to: self.local_point(segment.to) }
    }

    pub(super) fn local_bounds(&self, bounds: &Bounds) -> Bounds {
        Bounds::of(bounds.corners().map(|corner| self.local_point(corner)))
    }

    #[inline]
    pub(super) fn local_packet(&self, packet: &Packet) -> Packet {
        let (eye, centre) = (self.local_point(packet.eye), self.local_point(packet.centre));
        let half_axes = self.pose.as_ref().map_or(packet.half_axes, |(axes, scale)| {
            packet.half_axes.map(|it| axes.local(it) / *scale)
        });
        Packet { eye, centre, half_axes }
    }
}
