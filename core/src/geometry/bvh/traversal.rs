//! Watertight segment queries, eight boxes or triangles at a time.
//!
//! The test of triangles may not fuse a multiply with an add: two of them must compute their shared
//! edge to the same bits, and so must every vector width. Boxes are padded, so their test may.
//!
//! The constants are Limen's own.

use std::cell::Cell;
use std::ops::ControlFlow;

use fearless_simd::{Level as SimdLevel, dispatch, f32x8, mask32x8, prelude::*, u32x8};

use super::tree::{Bvh, LEAF, Leaf, Node, Row, WIDTH};
use crate::geometry::bounds::Bounds;
use crate::geometry::vector::{Segment, Vec3};

/// A surface nearer than this to either end, such as the floor under a foot, is not in the way.
const END_TOLERANCE_M: f32 = 1e-4;
/// A tree that needs a deeper stack than this gets one on the heap.
const USUAL_STACK_SIZE: usize = 64;
/// Boxes seem larger by this share of the scene, which is more than rounding can move a plane.
pub(super) const BOX_PADDING: f32 = 16.0 * f32::EPSILON;

/// Where a segment crosses a triangle. A shared edge gives a hit for each of its triangles.
#[derive(Clone, Copy, Debug)]
pub struct Hit {
    /// The share of the way along the segment.
    pub t: f64,
    /// A unit vector, to the side from which the corners run anticlockwise.
    pub normal: Vec3,
    pub material: u16,
}

impl Leaf {
    fn hit(&self, lane: usize, t: f64) -> Hit {
        let [a, b, c] = self.triangle(lane);
        let normal = (b - a).cross(&(c - a)).try_normalize(0.0).unwrap_or(Vec3::z());
        Hit { t, normal, material: self.materials[lane] }
    }
}

impl Bvh {
    #[inline]
    pub fn blocks(&self, segment: &Segment) -> bool {
        self.blocks_with(SimdLevel::new(), segment)
    }

    #[inline]
    fn blocks_with(&self, width: SimdLevel, segment: &Segment) -> bool {
        dispatch!(width, simd => match self.ray(segment) {
            Some((ray, _)) => self.trace(simd, &ray, |_, _, _| ControlFlow::Break(())).is_break(),
            None => false,
        })
    }

    /// The same for one of several segments that run close together. The leaf `likely` is tried
    /// first, and any leaf that blocks is left there for the next.
    pub fn blocks_again(&self, segment: &Segment, likely: &mut u32) -> bool {
        let Some((ray, _)) = self.ray(segment) else { return false };
        dispatch!(SimdLevel::new(), simd => {
            if let Some(leaf) = self.leaves.get(*likely as usize)
                && ray.crosses_any(simd, leaf)
            {
                return true;
            }
            let blocker = self.walk(
                simd,
                #[inline(always)]
                |node| ray.boxes_crossed(simd, node, 1.0),
                #[inline(always)]
                |index, leaf| match ray.crosses_any(simd, leaf) {
                    true => ControlFlow::Break(index),
                    false => ControlFlow::Continue(()),
                },
            );
            *likely = blocker.break_value().unwrap_or(*likely);
            blocker.is_break()
        })
    }

    /// Visits every hit, in no particular order.
    pub fn each_hit(&self, segment: &Segment, mut visit: impl FnMut(Hit)) {
        let Some((ray, (enter, leave))) = self.ray(segment) else { return };
        let mut report = |leaf: &Leaf, lane: usize, t: f32| {
            visit(leaf.hit(lane, enter + f64::from(t) * (leave - enter)));
            ControlFlow::Continue(())
        };
        let _ = dispatch!(SimdLevel::new(), simd => self.trace(simd, &ray, &mut report));
    }

    /// The hit that is nearest to the segment's start.
    pub fn first_hit(&self, segment: &Segment) -> Option<Hit> {
        let (ray, (enter, leave)) = self.ray(segment)?;
        let (nearest_t, mut nearest) = (Cell::new(1.0), None);
        let _ = dispatch!(SimdLevel::new(), simd => self.walk::<_, ()>(
            simd,
            #[inline(always)]
            |node| ray.boxes_crossed(simd, node, nearest_t.get()),
            #[inline(always)]
            |index, leaf| {
                let (mut lanes, t) = ray.triangles_crossed(simd, leaf).unwrap_or_default();
                while lanes != 0 {
                    let lane = take_lane(&mut lanes);
                    if t[lane] < nearest_t.get() {
                        nearest_t.set(t[lane]);
                        nearest = Some((index, lane));
                    }
                }
                ControlFlow::Continue(())
            },
        ));
        let t = enter + f64::from(nearest_t.get()) * (leave - enter);
        nearest.map(|(leaf, lane)| self.leaves[leaf as usize].hit(lane, t))
    }

    /// Visits at least the triangles that reach into `bounds`, until `visit` breaks.
    pub fn each_within(
        &self,
        bounds: &Bounds,
        mut visit: impl FnMut([Vec3; 3], u16) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        if self.is_empty() {
            return ControlFlow::Continue(());
        }
        let region = Region::new(bounds, self.extent);
        let mut visit_leaf = |leaf: &Leaf| {
            let mut used = (0..WIDTH).filter(|&lane| !leaf.corners[0][0][lane].is_nan());
            used.try_for_each(|lane| visit(leaf.triangle(lane), leaf.materials[lane]))
        };
        self.each_leaf_within(&region, &mut visit_leaf)
    }

    fn each_leaf_within(
        &self,
        region: &Region,
        visit: &mut dyn FnMut(&Leaf) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        dispatch!(SimdLevel::new(), simd => self.walk(
            simd,
            #[inline(always)]
            |node| region.boxes_touched(simd, node),
            #[inline(always)]
            |_, leaf| visit(leaf),
        ))
    }

    /// False only where no triangle reaches into `bounds`.
    pub fn may_reach_into(&self, bounds: &Bounds) -> bool {
        let region = Region::new(bounds, self.extent);
        !self.is_empty()
            && dispatch!(SimdLevel::new(), simd => self.walk(
                simd,
                #[inline(always)]
                |node| region.boxes_touched(simd, node),
                #[inline(always)]
                |_, leaf| match region.may_touch_triangles(simd, leaf) {
                    true => ControlFlow::Break(()),
                    false => ControlFlow::Continue(()),
                },
            ))
            .is_break()
    }

    /// The segment in single precision, and the part of it that this covers. Far ends are first
    /// cut off in double precision, or they would blur the ray where it meets the triangles.
    #[inline(always)]
    pub(super) fn ray(&self, segment: &Segment) -> Option<(Ray, (f64, f64))> {
        if self.is_empty() {
            return None;
        }
        let reach = 2.0 * f64::from(self.extent) + 1.0;
        let within = |point: Vec3| {
            (point.x.abs() <= reach) & (point.y.abs() <= reach) & (point.z.abs() <= reach)
        };
        if within(segment.from) & within(segment.to) {
            return Some((Ray::new(segment, self.extent)?, (0.0, 1.0)));
        }
        let (enter, leave) = Bounds::around(Vec3::zeros(), Vec3::repeat(reach)).clip(segment)?;
        let near_part = Segment { from: segment.at(enter), to: segment.at(leave) };
        Some((Ray::new(&near_part, self.extent)?, (enter, leave)))
    }

    #[inline(always)]
    fn trace<S: Simd>(
        &self,
        simd: S,
        ray: &Ray,
        mut visit: impl FnMut(&Leaf, usize, f32) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        self.walk(
            simd,
            #[inline(always)]
            |node| ray.boxes_crossed(simd, node, 1.0),
            #[inline(always)]
            |_, leaf| {
                let Some((mut lanes, t)) = ray.triangles_crossed(simd, leaf) else {
                    return ControlFlow::Continue(());
                };
                while lanes != 0 {
                    let lane = take_lane(&mut lanes);
                    visit(leaf, lane, t[lane])?;
                }
                ControlFlow::Continue(())
            },
        )
    }

    /// Visits the leaves, with their indices, under the children that are `wanted`.
    #[inline(always)]
    pub(super) fn walk<S: Simd, B>(
        &self,
        simd: S,
        wanted: impl Fn(&Node) -> mask32x8<S>,
        mut visit: impl FnMut(u32, &Leaf) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let (mut usual, mut large) = ([0; USUAL_STACK_SIZE + WIDTH], Vec::new());
        let stack: &mut [u32] = if self.stack_size <= USUAL_STACK_SIZE {
            &mut usual
        } else {
            large.resize(self.stack_size + WIDTH, 0);
            &mut large
        };
        let (mut next, mut waiting) = (0, 0);
        loop {
            if next & LEAF == 0 {
                let node = &self.nodes[next as usize];
                let wanted = wanted(node);
                let lanes = wanted.to_bitmask();
                if lanes != 0 {
                    // All are pushed at once, since a loop over them could not be predicted.
                    let children = u32x8::load_array_ref(simd, &node.children).compress(wanted);
                    children.store_slice(&mut stack[waiting..waiting + WIDTH]);
                    waiting += lanes.count_ones() as usize - 1;
                    next = node.children[lanes.ilog2() as usize % WIDTH];
                    self.prefetch(node.children[lanes.trailing_zeros() as usize % WIDTH]);
                    continue;
                }
            } else {
                visit(next & !LEAF, &self.leaves[(next & !LEAF) as usize])?;
            }
            if waiting == 0 {
                return ControlFlow::Continue(());
            }
            waiting -= 1;
            next = stack[waiting];
        }
    }
}

#[inline(always)]
pub(super) fn take_lane(lanes: &mut u64) -> usize {
    let lane = lanes.trailing_zeros() as usize % WIDTH;
    *lanes &= *lanes - 1;
    lane
}

#[inline(always)]
pub(super) fn single(vector: Vec3) -> [f32; 3] {
    [vector.x as f32, vector.y as f32, vector.z as f32]
}

/// The axes, with the one along which `span` runs furthest last. It takes no branch, since none
/// could be predicted.
#[inline(always)]
pub(super) fn axes_by_length([x, y, z]: [f32; 3]) -> [usize; 3] {
    let (x, y, z) = (x.abs(), y.abs(), z.abs());
    const ORDERS: [[u8; 3]; 4] = [[1, 2, 0], [0, 2, 1], [0, 1, 2], [0, 1, 2]];
    ORDERS[usize::from(y > x) + 2 * usize::from((z > x) & (z > y))].map(usize::from)
}

/// A box in single precision, which seems slightly larger than it is.
struct Region {
    low: [f32; 3],
    high: [f32; 3],
}

impl Region {
    #[inline]
    fn new(bounds: &Bounds, extent: f32) -> Self {
        let padded = bounds.grown(f64::from(BOX_PADDING * (extent + 1.0)));
        Self { low: single(padded.low), high: single(padded.high) }
    }

    #[inline(always)]
    fn boxes_touched<S: Simd>(&self, simd: S, node: &Node) -> mask32x8<S> {
        let mut touched = mask32x8::splat(simd, true);
        for axis in 0..3 {
            touched &= f32x8::load_array_ref(simd, &node.planes[axis]).simd_le(self.high[axis]);
            touched &= f32x8::load_array_ref(simd, &node.planes[axis + 3]).simd_ge(self.low[axis]);
        }
        touched
    }

    #[inline(always)]
    fn may_touch_triangles<S: Simd>(&self, simd: S, leaf: &Leaf) -> bool {
        let mut touched = mask32x8::splat(simd, true);
        for axis in 0..3 {
            let a = f32x8::load_array_ref(simd, &leaf.corners[0][axis]);
            let b = f32x8::load_array_ref(simd, &leaf.corners[1][axis]);
            let c = f32x8::load_array_ref(simd, &leaf.corners[2][axis]);
            touched &=
                a.min(b).min(c).simd_le(self.high[axis]) & a.max(b).max(c).simd_ge(self.low[axis]);
        }
        touched.any_true()
    }
}

pub(super) struct Ray {
    /// Per axis, the rows of [`Node::planes`] at which the ray enters and leaves.
    planes: [(Row, Row); 3],
    /// Per axis, the shares of the way at which it would meet those planes if they were at zero.
    /// They make boxes seem slightly larger.
    offsets: [(f32, f32); 3],
    inverse_span: [f32; 3],
    /// The axes, with the one along which the ray runs furthest last.
    order: [usize; 3],
    /// In that order.
    origin: [f32; 3],
    shear: [f32; 3],
    t_range: (f32, f32),
}

impl Ray {
    /// None for a segment too short to cross anything.
    #[inline(always)]
    fn new(segment: &Segment, extent: f32) -> Option<Self> {
        let (origin, span) = (single(segment.from), single(segment.span()));
        let order = axes_by_length(span);
        // Large but finite, since zero times infinity would lose a box.
        let inverse = |axis: usize| 1.0 / span[axis].abs().max(1e-20).copysign(span[axis]);
        let inverse_span = [inverse(0), inverse(1), inverse(2)];
        let along = inverse_span[order[2]];
        let margin = END_TOLERANCE_M * along.abs() + 4.0 * f32::EPSILON;
        let padding = BOX_PADDING * (extent + 1.0);
        let planes = |axis: usize| Row::crossed(axis, span[axis].is_sign_negative());
        let padded = |axis: usize| {
            let step = padding.copysign(span[axis]);
            (
                -(origin[axis] + step) * inverse_span[axis],
                (step - origin[axis]) * inverse_span[axis],
            )
        };
        (margin < 0.5).then_some(Self {
            planes: [planes(0), planes(1), planes(2)],
            offsets: [padded(0), padded(1), padded(2)],
            inverse_span,
            order,
            origin: [origin[order[0]], origin[order[1]], origin[order[2]]],
            shear: [span[order[0]] * along, span[order[1]] * along, along],
            t_range: (margin, 1.0 - margin),
        })
    }

    /// The children whose boxes the ray may cross, up to a share of its way.
    #[inline(always)]
    pub(super) fn boxes_crossed<S: Simd>(&self, simd: S, node: &Node, most_t: f32) -> mask32x8<S> {
        let (mut enter, mut leave) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, most_t));
        for axis in 0..3 {
            let ((near, far), offsets) = (self.planes[axis], self.offsets[axis]);
            let (near, far) = (node.row(simd, near), node.row(simd, far));
            enter = enter.max(near.mul_add(self.inverse_span[axis], offsets.0));
            leave = leave.min(far.mul_add(self.inverse_span[axis], offsets.1));
        }
        enter.simd_le(leave)
    }

    /// A bit for each triangle crossed, and where.
    #[inline(always)]
    fn triangles_crossed<S: Simd>(&self, simd: S, leaf: &Leaf) -> Option<(u64, [f32; WIDTH])> {
        let (inside, t) = self.line_through(simd, leaf);
        if !inside.any_true() {
            return None;
        }
        Some(((inside & self.spans(t)).to_bitmask(), t.to_array()))
    }

    #[inline(always)]
    pub(super) fn crosses_any<S: Simd>(&self, simd: S, leaf: &Leaf) -> bool {
        let (inside, t) = self.line_through(simd, leaf);
        (inside & self.spans(t)).any_true()
    }

    #[inline(always)]
    fn spans<S: Simd>(&self, t: f32x8<S>) -> mask32x8<S> {
        t.simd_gt(self.t_range.0) & t.simd_lt(self.t_range.1)
    }

    /// The triangles that the ray's whole line crosses, and where (Woop, Benthin & Wald 2013).
    #[inline(always)]
    fn line_through<S: Simd>(&self, simd: S, leaf: &Leaf) -> (mask32x8<S>, f32x8<S>) {
        let [ax, ay, az] = self.sheared(simd, &leaf.corners[0]);
        let [bx, by, bz] = self.sheared(simd, &leaf.corners[1]);
        let [cx, cy, cz] = self.sheared(simd, &leaf.corners[2]);
        let (u, v, w) = (cx * by - cy * bx, ax * cy - ay * cx, bx * ay - by * ax);
        let inside = u.min(v).min(w).simd_ge(0.0) | u.max(v).max(w).simd_le(0.0);
        (inside, (u * az + v * bz + w * cz) * self.shear[2] / (u + v + w))
    }

    /// Corners in a space where the ray starts at zero and runs along the last axis.
    #[inline(always)]
    fn sheared<S: Simd>(&self, simd: S, corner: &[[f32; WIDTH]; 3]) -> [f32x8<S>; 3] {
        let x = f32x8::load_array_ref(simd, &corner[self.order[0].min(2)]) - self.origin[0];
        let y = f32x8::load_array_ref(simd, &corner[self.order[1].min(2)]) - self.origin[1];
        let z = f32x8::load_array_ref(simd, &corner[self.order[2].min(2)]) - self.origin[2];
        [x - z * self.shear[0], y - z * self.shear[1], z]
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::StdRng};

    use super::*;
    use crate::geometry::bvh::tree::Face;

    #[test]
    fn every_vector_width_gives_the_answers_of_a_search_without_the_tree() {
        let mut random = StdRng::seed_from_u64(1);
        // Whole coordinates make many rays meet edges and corners exactly.
        let mut point =
            |reach: i32| Vec3::from_fn(|_, _| random.random_range(-reach..=reach).into());
        let faces: Vec<Face> = (0..400)
            .map(|_| {
                let centre = point(12);
                Face { corners: [(); 3].map(|()| (centre + point(2)).cast().into()), material: 0 }
            })
            .collect();
        let (tree, singles) = (Bvh::new(&faces), faces.chunks(1).map(Bvh::new).collect::<Vec<_>>());
        let best = SimdLevel::new();
        let mut widths = vec![best, SimdLevel::baseline()];
        #[cfg(target_arch = "x86_64")]
        widths.extend(
            best.as_avx2()
                .map(SimdLevel::Avx2)
                .into_iter()
                .chain(best.as_sse4_2().map(SimdLevel::Sse4_2)),
        );
        let mut blocked = 0;
        for _ in 0..3000 {
            let segment = Segment { from: point(14), to: point(14) };
            let expected = tree.blocks(&segment);
            for &width in &widths {
                assert_eq!(tree.blocks_with(width, &segment), expected, "{width:?} {segment:?}");
            }
            let off_grid = Segment {
                from: segment.from + Vec3::new(0.113, 0.271, 0.059),
                to: segment.to * 1.0137,
            };
            assert_eq!(tree.blocks(&off_grid), singles.iter().any(|face| face.blocks(&off_grid)));
            blocked += usize::from(expected);
        }
        assert!((600..2700).contains(&blocked), "{blocked}");
    }
}
