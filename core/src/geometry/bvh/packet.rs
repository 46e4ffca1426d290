//! Rays from one eye to many points in one box, for the price of about one.
//!
//! The tree is walked once, with the frustum that holds them all. Most triangles miss the whole frustum
//! or cover it; only the rest are tested against single rays. As in `traversal`, two triangles
//! compute their shared edge to the same bits, so nothing leaks.
//!
//! The constants are Limen's own.

use std::ops::ControlFlow;

use fearless_simd::{Level as SimdLevel, dispatch, f32x8, prelude::*};

use super::traversal::{BOX_PADDING, axes_by_length, single, take_lane};
use super::tree::{Bvh, Leaf, Node, TriangleId, WIDTH};
use crate::geometry::vector::Vec3;

/// Five vectors of eight.
pub const PACKET_RAYS: usize = 40;
/// A bit for each ray.
pub const ALL_RAYS: u64 = (1 << PACKET_RAYS) - 1;
/// No point is further out than this share of the half size. The rest is room for rounding, and
/// keeps the floor out of the frustum.
pub const TARGET_INSET: f32 = 0.975;
/// The frustum is cut a little wider than that, to hold every ray whatever the rounding.
pub(super) const FRUSTUM_INSET: f32 = 0.985;
/// A surface within this share of a ray's length of either end is not in the way.
const END_SHARE: f32 = 1e-6;

/// The points in the box's axes, as shares of its half size.
pub type TargetOffsets = [[f32; PACKET_RAYS]; 3];

#[derive(Clone, Copy)]
pub struct Packet {
    pub eye: Vec3,
    pub centre: Vec3,
    /// From the centre to the middles of three faces.
    pub half_axes: [Vec3; 3],
}

/// What is in the way of a packet. `T` names a triangle.
#[derive(Clone, Copy)]
pub struct PacketHit<T> {
    /// A bit for each ray that is blocked.
    pub blocked: u64,
    /// Where all are blocked, the triangle that blocked the last.
    pub last_blocker: Option<T>,
}

impl<T> PacketHit<T> {
    pub const CLEAR: Self = Self { blocked: 0, last_blocker: None };
}

impl Bvh {
    #[inline]
    pub fn trace_packet(
        &self,
        packet: &Packet,
        offsets: &dyn Fn() -> TargetOffsets,
    ) -> PacketHit<TriangleId> {
        if self.is_empty() {
            return PacketHit::CLEAR;
        }
        dispatch!(SimdLevel::new(), simd => {
            let mut frustum = Frustum::new(packet, offsets);
            let slabs = Slabs::new(&frustum, self.extent);
            let outcome = self.walk(
                #[inline(always)]
                |node| slabs.boxes_crossed(simd, node),
                #[inline(always)]
                |index, leaf| frustum.meet(simd, leaf).map_break(|lane| TriangleId { leaf: index, lane }),
            );
            PacketHit { blocked: frustum.blocked, last_blocker: outcome.break_value() }
        })
    }
}

/// The packet in a space where the eye is at zero and the box's centre at (0, 0, 1).
struct Frustum<'a> {
    origin: [f32; 3],
    span: [f32; 3],
    half_axes: [[f32; 3]; 3],
    /// The axes, with the one along which the frustum runs furthest last.
    order: [usize; 3],
    shear: [f32; 3],
    /// How far the points can be from the centre, along each axis of that space.
    reach: [f32; 3],
    offsets: &'a dyn Fn() -> TargetOffsets,
    /// Worked out when first needed.
    points: Option<TargetOffsets>,
    blocked: u64,
}

type Lanes<S> = [f32x8<S>; 3];

#[inline(always)]
fn cross<S: Simd>([ax, ay, az]: Lanes<S>, [bx, by, bz]: Lanes<S>) -> Lanes<S> {
    [ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx]
}

impl<'a> Frustum<'a> {
    #[inline(always)]
    fn new(packet: &Packet, offsets: &'a dyn Fn() -> TargetOffsets) -> Self {
        let (span, [a, b, c]) = (single(packet.centre - packet.eye), packet.half_axes);
        let order = axes_by_length(span);
        let inverse = 1.0 / span[order[2]];
        let shear = [span[order[0]] * inverse, span[order[1]] * inverse, inverse];
        let half_axes = [single(a), single(b), single(c)];
        let mut frustum = Self {
            origin: single(packet.eye),
            span,
            half_axes,
            order,
            shear,
            reach: [0.0; 3],
            offsets,
            points: None,
            blocked: 0,
        };
        for half_axis in &half_axes {
            let sheared = frustum.sheared(half_axis);
            (0..3).for_each(|axis| frustum.reach[axis] += FRUSTUM_INSET * sheared[axis].abs());
        }
        frustum
    }

    #[inline(always)]
    fn sheared(&self, vector: &[f32; 3]) -> [f32; 3] {
        let z = vector[self.order[2].min(2)];
        [
            vector[self.order[0].min(2)] - z * self.shear[0],
            vector[self.order[1].min(2)] - z * self.shear[1],
            z * self.shear[2],
        ]
    }

    #[inline(always)]
    fn corner<S: Simd>(&self, simd: S, corner: &[[f32; WIDTH]; 3]) -> Lanes<S> {
        let [i, j, k] = [self.order[0].min(2), self.order[1].min(2), self.order[2].min(2)];
        let z = f32x8::load_array_ref(simd, &corner[k]) - self.origin[k];
        let x = f32x8::load_array_ref(simd, &corner[i]) - self.origin[i] - z * self.shear[0];
        let y = f32x8::load_array_ref(simd, &corner[j]) - self.origin[j] - z * self.shear[1];
        [x, y, z * self.shear[2]]
    }

    /// The least and the most that `normal` times a point of the frustum can be.
    #[inline(always)]
    fn range<S: Simd>(&self, [x, y, z]: Lanes<S>) -> (f32x8<S>, f32x8<S>) {
        let spread = x.abs() * self.reach[0] + y.abs() * self.reach[1] + z.abs() * self.reach[2];
        (z - spread, z + spread)
    }

    /// A point is in a triangle's shadow when it is inside the three planes through the eye and
    /// its edges, and beyond the triangle's own. Breaks at the lane that leaves no ray clear.
    #[inline(always)]
    fn meet<S: Simd>(&mut self, simd: S, leaf: &Leaf) -> ControlFlow<usize> {
        let [a, b, c] = [
            self.corner(simd, &leaf.corners[0]),
            self.corner(simd, &leaf.corners[1]),
            self.corner(simd, &leaf.corners[2]),
        ];
        let mut edges = [cross(b, c), cross(c, a), cross(a, b)];
        let volume = a[0] * edges[0][0] + a[1] * edges[0][1] + a[2] * edges[0][2];
        let side = f32x8::splat(simd, 1.0).copysign(volume);
        for part in edges.as_flattened_mut() {
            *part *= side;
        }
        let [u, v, w] = edges;
        let (volume, (nearest, furthest)) = (
            volume.abs(),
            self.range([u[0] + v[0] + w[0], u[1] + v[1] + w[1], u[2] + v[2] + w[2]]),
        );
        let (u, v, w) = (self.range(u), self.range(v), self.range(w));
        let touches =
            u.1.simd_ge(0.0) & v.1.simd_ge(0.0) & w.1.simd_ge(0.0) & furthest.simd_gt(volume);
        let mut lanes = touches.to_bitmask();
        if lanes == 0 {
            return ControlFlow::Continue(());
        }
        let between = nearest.simd_gt(volume * (1.0 + 8.0 * END_SHARE))
            & volume.simd_gt(furthest * (2.0 * END_SHARE));
        let covering = u.0.simd_gt(0.0) & v.0.simd_gt(0.0) & w.0.simd_gt(0.0) & between;
        if covering.any_true() {
            self.blocked = ALL_RAYS;
            return ControlFlow::Break(take_lane(&mut covering.to_bitmask()));
        }
        while lanes != 0 {
            let lane = take_lane(&mut lanes);
            let mut planes = [[0.0; 3]; 3];
            for (part, lanes) in planes.as_flattened_mut().iter_mut().zip(edges.as_flattened()) {
                *part = lanes.as_array()[lane];
            }
            self.blocked |= self.rays_blocked(simd, &planes, volume.as_array()[lane]);
            if self.blocked == ALL_RAYS {
                return ControlFlow::Break(lane);
            }
        }
        ControlFlow::Continue(())
    }

    #[inline(always)]
    fn rays_blocked<S: Simd>(&mut self, simd: S, [u, v, w]: &[[f32; 3]; 3], volume: f32) -> u64 {
        if self.points.is_none() {
            let (offsets, mut points) =
                ((self.offsets)(), [[0.0; PACKET_RAYS], [0.0; PACKET_RAYS], [1.0; PACKET_RAYS]]);
            for (half_axis, offsets) in self.half_axes.iter().zip(&offsets) {
                for (points, step) in points.iter_mut().zip(self.sheared(half_axis)) {
                    (0..PACKET_RAYS).for_each(|ray| points[ray] += offsets[ray] * step);
                }
            }
            self.points = Some(points);
        }
        let Some([xs, ys, zs]) = &self.points else { return 0 };
        let mut blocked = 0;
        for first in (0..PACKET_RAYS).step_by(WIDTH) {
            let x = f32x8::from_slice(simd, &xs[first..first + WIDTH]);
            let y = f32x8::from_slice(simd, &ys[first..first + WIDTH]);
            let z = f32x8::from_slice(simd, &zs[first..first + WIDTH]);
            let (u, v, w) = (
                x * u[0] + y * u[1] + z * u[2],
                x * v[0] + y * v[1] + z * v[2],
                x * w[0] + y * w[1] + z * w[2],
            );
            let depth = u + v + w;
            let between = depth.simd_gt(volume * (1.0 + END_SHARE))
                & depth.simd_lt(volume * (1.0 / END_SHARE));
            blocked |=
                (u.simd_ge(0.0) & v.simd_ge(0.0) & w.simd_ge(0.0) & between).to_bitmask() << first;
        }
        blocked
    }
}

/// Per axis, what a box's two planes say about when the frustum can be inside it. Boxes seem slightly
/// larger than they are, so here fusing a multiply with an add changes no result.
struct Slabs([Slab; 3]);

/// A time is a plane times the first number, plus the second.
#[derive(Clone, Copy, Default)]
struct Slab {
    /// The rows of [`Node::planes`] that the middle ray meets first and last.
    rows: (usize, usize),
    /// By the fastest ray.
    enter_near: (f32, f32),
    /// By the slowest, where that runs the other way.
    enter_far: (f32, f32),
    /// By the slowest, where it does not.
    leave_far: (f32, f32),
}

impl Slabs {
    #[inline(always)]
    fn new(frustum: &Frustum, extent: f32) -> Self {
        let [x, y, z] = frustum.origin;
        let padding = BOX_PADDING * (extent.max(x.abs()).max(y.abs()).max(z.abs()) + 1.0);
        let mut slabs = [Slab::default(); 3];
        for (axis, slab) in slabs.iter_mut().enumerate() {
            let (span, origin, [a, b, c]) =
                (frustum.span[axis], frustum.origin[axis], &frustum.half_axes);
            let reach = FRUSTUM_INSET * (a[axis].abs() + b[axis].abs() + c[axis].abs());
            let (way, slowest) = (1f32.copysign(span), span.abs() - reach);
            let near = way / (span.abs() + reach + 1e-20);
            let far = way / (slowest + 1e-20f32.copysign(slowest));
            let far_offset = (way * padding - origin) * far;
            let flip = 3 * usize::from(span.is_sign_negative());
            let is_spreading = slowest.is_sign_negative();
            *slab = Slab {
                rows: (axis + flip, axis + 3 - flip),
                enter_near: (near, -(origin + way * padding) * near),
                enter_far: (far, if is_spreading { far_offset } else { f32::MIN }),
                leave_far: (far, if is_spreading { f32::MAX } else { far_offset }),
            };
        }
        Self(slabs)
    }

    #[inline(always)]
    fn boxes_crossed<S: Simd>(&self, simd: S, node: &Node) -> u64 {
        let (mut enter, mut leave) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, 1.0));
        for Slab { rows, enter_near, enter_far, leave_far } in &self.0 {
            let near = f32x8::load_array_ref(simd, &node.planes[rows.0.min(5)]);
            let far = f32x8::load_array_ref(simd, &node.planes[rows.1.min(5)]);
            let by_near = near.mul_add(enter_near.0, enter_near.1);
            enter = enter.max(by_near.max(far.mul_add(enter_far.0, enter_far.1)));
            leave = leave.min(far.mul_add(leave_far.0, leave_far.1));
        }
        enter.simd_le(leave).to_bitmask()
    }
}
