//! Rays from one eye to many points in one box, for the price of about one.
//!
//! The tree is walked once, with the frustum that holds them all. Most triangles miss the whole frustum
//! or cover it; only the rest are tested against single rays. As in `traversal`, two triangles
//! compute their shared edge to the same bits, so nothing leaks.
//!
//! The constants are Limen's own.

use std::hint::select_unpredictable;
use std::ops::ControlFlow;

use fearless_simd::{Level as SimdLevel, dispatch, f32x8, mask32x8, prelude::*};

use super::traversal::{BOX_PADDING, axes_by_length, single, take_lane};
use super::tree::{Bvh, Leaf, Node, Row, TriangleId, WIDTH};
use crate::geometry::vector::Vec3;

/// Five vectors of eight.
pub const PACKET_RAYS: usize = 40;
/// A bit for each ray.
pub const ALL_RAYS: u64 = (1 << PACKET_RAYS) - 1;
/// No point is further out than this share of the half size. The rest is room for rounding, and
/// keeps the floor out of the frustum.
const TARGET_INSET: f32 = 0.975;
/// The frustum is cut a little wider than that, to hold every ray whatever the rounding.
pub(super) const FRUSTUM_INSET: f32 = 0.985;
/// A surface within this share of a ray's length of either end is not in the way.
const END_SHARE: f32 = 1e-6;

/// A window is wider than its rays by this share of the whole frustum's, to cover rounding.
const WINDOW_MARGIN: f32 = 1e-3;
/// And by this much, where the box is too thin for that to be enough.
const LEAST_WINDOW_MARGIN: f32 = 1e-6;
/// A box that reaches further towards the eye than this share of its distance gets no window.
const DEEPEST_WINDOWED: f32 = 0.75;

/// Where in the box the rays end.
pub struct RayPattern {
    /// How far across, and how far up, each ray goes on a billboard.
    pub samples: &'static [[f32; PACKET_RAYS]; 2],
    /// For each axis of the box, its part in the ways across and up.
    pub billboard: [[f32; 2]; 3],
}

impl RayPattern {
    /// Along one axis of the box, as a share of its half size.
    #[inline(always)]
    pub fn offset(&self, axis: usize, ray: usize) -> f32 {
        let [across, up] = self.billboard[axis];
        (across * self.samples[0][ray] + up * self.samples[1][ray])
            .clamp(-TARGET_INSET, TARGET_INSET)
    }

    /// The same for eight rays.
    #[inline(always)]
    fn offsets<S: Simd>(&self, simd: S, axis: usize, first: usize) -> f32x8<S> {
        let ([across, up], [xs, ys]) = (self.billboard[axis], self.samples);
        let offsets = f32x8::from_slice(simd, &xs[first..first + WIDTH]) * across
            + f32x8::from_slice(simd, &ys[first..first + WIDTH]) * up;
        offsets.max(-TARGET_INSET).min(TARGET_INSET)
    }
}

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
    /// A triangle that was found to hide the whole box.
    pub cover: Option<T>,
}

impl<T> PacketHit<T> {
    pub const CLEAR: Self = Self { blocked: 0, cover: None };
}

impl Bvh {
    #[inline]
    pub fn trace_packet(
        &self,
        packet: &Packet,
        pattern: &dyn Fn() -> RayPattern,
    ) -> PacketHit<TriangleId> {
        if self.is_empty() {
            return PacketHit::CLEAR;
        }
        dispatch!(SimdLevel::new(), simd => {
            let mut frustum = Frustum::new(packet, pattern);
            let slabs = Slabs::new(&frustum, self.extent);
            let outcome = self.walk(
                simd,
                #[inline(always)]
                |node| slabs.boxes_crossed(simd, node),
                #[inline(always)]
                |index, leaf| frustum.meet(simd, leaf).map_break(|lane| Some(TriangleId { leaf: index, lane: lane? })),
            );
            PacketHit { blocked: frustum.blocked, cover: outcome.break_value().flatten() }
        })
    }
}

/// The packet in a space where the eye is at zero and the box's centre at (0, 0, 1).
struct Frustum<'a, S: Simd> {
    origin: [f32; 3],
    span: [f32; 3],
    half_axes: [[f32; 3]; 3],
    /// The axes, with the one along which the frustum runs furthest last.
    order: [usize; 3],
    shear: [f32; 3],
    /// How far the points can be from the centre, along each axis of that space.
    reach: [f32; 3],
    pattern: &'a dyn Fn() -> RayPattern,
    /// Worked out when first needed.
    rays: Option<[Rays<S>; VECTORS]>,
    window: Window,
    blocked: u64,
}

const VECTORS: usize = PACKET_RAYS / WIDTH;

#[derive(Clone, Copy)]
struct Rays<S: Simd> {
    ends: Lanes<S>,
    /// Where they cross the plane at a depth of 1.
    slopes: [f32x8<S>; 2],
}

/// A rectangle at a depth of 1, through which all rays pass that are still clear. Where there is
/// none it is NaN, and then nothing is outside it.
struct Window {
    middle: [f32; 2],
    half_size: [f32; 2],
    margin: [f32; 2],
}

impl Window {
    #[inline(always)]
    fn new([x, y, z]: [f32; 3]) -> Self {
        let per_depth = if z < DEEPEST_WINDOWED { 1.0 / (1.0 - z) } else { f32::NAN };
        let [x, y] = [x * per_depth, y * per_depth];
        let margin =
            [x * WINDOW_MARGIN + LEAST_WINDOW_MARGIN, y * WINDOW_MARGIN + LEAST_WINDOW_MARGIN];
        Self { middle: [0.0; 2], half_size: [x + margin[0], y + margin[1]], margin }
    }

    /// Some ray must still be clear.
    #[inline(always)]
    fn shrink<S: Simd>(&mut self, simd: S, rays: &[Rays<S>; VECTORS], blocked: u64) {
        let far = f32x8::splat(simd, f32::MAX);
        let (mut low, mut high) = ([far; 2], [-far; 2]);
        for (n, Rays { slopes, .. }) in rays.iter().enumerate() {
            let is_blocked = mask32x8::from_bitmask(simd, blocked >> (n * WIDTH) & 0xff);
            for axis in 0..2 {
                low[axis] = low[axis].min(is_blocked.select(far, slopes[axis]));
                high[axis] = high[axis].max(is_blocked.select(-far, slopes[axis]));
            }
        }
        for axis in 0..2 {
            let (low, high) = (low[axis].reduce_min(), high[axis].reduce_max());
            self.middle[axis] = 0.5 * (low + high);
            self.half_size[axis] = 0.5 * (high - low) + self.margin[axis];
        }
    }

    /// The triangles that are wholly beyond one of its sides.
    #[inline(always)]
    fn is_beside<S: Simd>(&self, [a, b, c]: &[Lanes<S>; 3]) -> mask32x8<S> {
        let mut beside = mask32x8::splat(a[0].simd, false);
        for axis in 0..2 {
            let low = self.half_size[axis] - self.middle[axis];
            let high = -(self.middle[axis] + self.half_size[axis]);
            let most = a[2].mul_add(low, a[axis]).max(b[2].mul_add(low, b[axis]));
            let least = a[2].mul_add(high, a[axis]).min(b[2].mul_add(high, b[axis]));
            beside |= most.max(c[2].mul_add(low, c[axis])).simd_lt(0.0)
                | least.min(c[2].mul_add(high, c[axis])).simd_gt(0.0);
        }
        beside
    }

    /// The planes through the eye that have all of it behind them.
    #[inline(always)]
    fn is_behind<S: Simd>(&self, [x, y, z]: Lanes<S>) -> mask32x8<S> {
        let middle = x.mul_add(self.middle[0], y.mul_add(self.middle[1], z));
        x.abs().mul_add(self.half_size[0], y.abs().mul_add(self.half_size[1], middle)).simd_lt(0.0)
    }
}

type Lanes<S> = [f32x8<S>; 3];

#[inline(always)]
fn cross<S: Simd>([ax, ay, az]: Lanes<S>, [bx, by, bz]: Lanes<S>) -> Lanes<S> {
    [ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx]
}

impl<'a, S: Simd> Frustum<'a, S> {
    #[inline(always)]
    fn new(packet: &Packet, pattern: &'a dyn Fn() -> RayPattern) -> Self {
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
            pattern,
            rays: None,
            window: Window::new([0.0; 3]),
            blocked: 0,
        };
        for half_axis in &half_axes {
            let sheared = frustum.sheared(half_axis);
            (0..3).for_each(|axis| frustum.reach[axis] += FRUSTUM_INSET * sheared[axis].abs());
        }
        frustum.window = Window::new(frustum.reach);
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
    fn corner(&self, simd: S, corner: &[[f32; WIDTH]; 3]) -> Lanes<S> {
        let [i, j, k] = [self.order[0].min(2), self.order[1].min(2), self.order[2].min(2)];
        let z = f32x8::load_array_ref(simd, &corner[k]) - self.origin[k];
        let x = f32x8::load_array_ref(simd, &corner[i]) - self.origin[i] - z * self.shear[0];
        let y = f32x8::load_array_ref(simd, &corner[j]) - self.origin[j] - z * self.shear[1];
        [x, y, z * self.shear[2]]
    }

    /// The least and the most that `normal` times a point of the frustum can be.
    #[inline(always)]
    fn range(&self, [x, y, z]: Lanes<S>) -> (f32x8<S>, f32x8<S>) {
        let spread = x.abs() * self.reach[0] + y.abs() * self.reach[1] + z.abs() * self.reach[2];
        (z - spread, z + spread)
    }

    /// A point is in a triangle's shadow when it is inside the three planes through the eye and
    /// its edges, and beyond the triangle's own. Breaks once no ray is clear, with the lane of any
    /// triangle that covers them all.
    #[inline(always)]
    fn meet(&mut self, simd: S, leaf: &Leaf) -> ControlFlow<Option<usize>> {
        let corners @ [a, b, c] = [
            self.corner(simd, &leaf.corners[0]),
            self.corner(simd, &leaf.corners[1]),
            self.corner(simd, &leaf.corners[2]),
        ];
        let near = a[2].simd_eq(a[2]) & !self.window.is_beside(&corners);
        if !near.any_true() {
            return ControlFlow::Continue(());
        }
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
        let misses = self.window.is_behind(u) | self.window.is_behind(v) | self.window.is_behind(w);
        let (u, v, w) = (self.range(u), self.range(v), self.range(w));
        let touches =
            u.1.simd_ge(0.0) & v.1.simd_ge(0.0) & w.1.simd_ge(0.0) & furthest.simd_gt(volume);
        let mut lanes = (touches & near & !misses).to_bitmask();
        if lanes == 0 {
            return ControlFlow::Continue(());
        }
        let between = nearest.simd_gt(volume * (1.0 + 8.0 * END_SHARE))
            & volume.simd_gt(furthest * (2.0 * END_SHARE));
        let covering = u.0.simd_gt(0.0) & v.0.simd_gt(0.0) & w.0.simd_gt(0.0) & between;
        if covering.any_true() {
            self.blocked = ALL_RAYS;
            return ControlFlow::Break(Some(take_lane(&mut covering.to_bitmask())));
        }
        if self.rays.is_none() {
            self.rays = Some(self.aim(simd));
        }
        let (Some(rays), before) = (&self.rays, self.blocked) else {
            return ControlFlow::Continue(());
        };
        while lanes != 0 {
            let lane = take_lane(&mut lanes);
            let mut planes = [[0.0; 3]; 3];
            for (part, lanes) in planes.as_flattened_mut().iter_mut().zip(edges.as_flattened()) {
                *part = lanes.as_array()[lane];
            }
            self.blocked |= rays_blocked(rays, &planes, volume.as_array()[lane]);
        }
        if self.blocked == ALL_RAYS {
            return ControlFlow::Break(None);
        }
        if self.blocked != before {
            self.window.shrink(simd, rays, self.blocked);
        }
        ControlFlow::Continue(())
    }

    #[inline(always)]
    fn aim(&self, simd: S) -> [Rays<S>; VECTORS] {
        let (pattern, zero, one) =
            ((self.pattern)(), f32x8::splat(simd, 0.0), f32x8::splat(simd, 1.0));
        let [a, b, c] = &self.half_axes;
        let steps = [self.sheared(a), self.sheared(b), self.sheared(c)];
        let mut rays = [Rays { ends: [zero, zero, one], slopes: [zero; 2] }; VECTORS];
        for (n, Rays { ends, slopes }) in rays.iter_mut().enumerate() {
            for (axis, step) in steps.iter().enumerate() {
                let offsets = pattern.offsets(simd, axis, n * WIDTH);
                for (end, &step) in ends.iter_mut().zip(step) {
                    *end += offsets * step;
                }
            }
            let per_depth = one / ends[2];
            *slopes = [ends[0] * per_depth, ends[1] * per_depth];
        }
        rays
    }
}

/// A bit for each ray that is inside the three planes, and ends beyond their triangle.
#[inline(always)]
fn rays_blocked<S: Simd>(rays: &[Rays<S>; VECTORS], [u, v, w]: &[[f32; 3]; 3], volume: f32) -> u64 {
    let mut blocked = 0;
    for (n, &Rays { ends: [x, y, z], .. }) in rays.iter().enumerate() {
        let (u, v, w) = (
            x * u[0] + y * u[1] + z * u[2],
            x * v[0] + y * v[1] + z * v[2],
            x * w[0] + y * w[1] + z * w[2],
        );
        let depth = u + v + w;
        let between =
            depth.simd_gt(volume * (1.0 + END_SHARE)) & depth.simd_lt(volume * (1.0 / END_SHARE));
        blocked |= (u.min(v).min(w).simd_ge(0.0) & between).to_bitmask() << (n * WIDTH);
    }
    blocked
}

/// Per axis, what a box's two planes say about when the frustum can be inside it. Boxes seem slightly
/// larger than they are, so here fusing a multiply with an add changes no result.
struct Slabs([Slab; 3]);

/// A time is a plane times the first number, plus the second.
#[derive(Clone, Copy, Default)]
struct Slab {
    /// The rows of [`Node::planes`] that the middle ray meets first and last.
    rows: (Row, Row),
    /// By the fastest ray.
    enter_near: (f32, f32),
    /// By the slowest, where that runs the other way.
    enter_far: (f32, f32),
    /// By the slowest, where it does not.
    leave_far: (f32, f32),
}

impl Slabs {
    #[inline(always)]
    fn new<S: Simd>(frustum: &Frustum<S>, extent: f32) -> Self {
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
            let is_spreading = slowest.is_sign_negative();
            *slab = Slab {
                rows: Row::crossed(axis, span.is_sign_negative()),
                enter_near: (near, -(origin + way * padding) * near),
                enter_far: (far, select_unpredictable(is_spreading, far_offset, f32::MIN)),
                leave_far: (far, select_unpredictable(is_spreading, f32::MAX, far_offset)),
            };
        }
        Self(slabs)
    }

    #[inline(always)]
    fn boxes_crossed<S: Simd>(&self, simd: S, node: &Node) -> mask32x8<S> {
        let (mut enter, mut leave) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, 1.0));
        for Slab { rows, enter_near, enter_far, leave_far } in &self.0 {
            let (near, far) = (node.row(simd, rows.0), node.row(simd, rows.1));
            let by_near = near.mul_add(enter_near.0, enter_near.1);
            enter = enter.max(by_near.max(far.mul_add(enter_far.0, enter_far.1)));
            leave = leave.min(far.mul_add(leave_far.0, leave_far.1));
        }
        enter.simd_le(leave)
    }
}
