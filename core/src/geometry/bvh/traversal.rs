//! Watertight segment queries, eight boxes or triangles at a time.
//!
//! The test of triangles may not fuse a multiply with an add: two of them must compute their shared
//! edge to the same bits, and so must every vector width. Boxes are padded, so their test may.
//!
//! The constants are Limen's own.

use std::ops::ControlFlow;

use fearless_simd::{Level as SimdLevel, dispatch, f32x8, prelude::*};

use super::tree::{Bvh, LEAF, Leaf, Node, WIDTH};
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
    /// A unit vector, to either side.
    pub normal: Vec3,
    pub material: u16,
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

    /// Visits every hit, in no particular order.
    pub fn each_hit(&self, segment: &Segment, mut visit: impl FnMut(Hit)) {
        let Some((ray, (enter, leave))) = self.ray(segment) else { return };
        let mut report = |leaf: &Leaf, lane: usize, t: f32| {
            let [a, b, c] = leaf.triangle(lane);
            let normal = (b - a).cross(&(c - a)).try_normalize(0.0).unwrap_or(Vec3::z());
            visit(Hit {
                t: enter + f64::from(t) * (leave - enter),
                normal,
                material: leaf.materials[lane],
            });
            ControlFlow::Continue(())
        };
        let _ = dispatch!(SimdLevel::new(), simd => self.trace(simd, &ray, &mut report));
    }

    /// The segment in single precision, and the part of it that this covers. Far ends are first
    /// cut off in double precision, or they would blur the ray where it meets the triangles.
    #[inline(always)]
    fn ray(&self, segment: &Segment) -> Option<(Ray, (f64, f64))> {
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
            #[inline(always)]
            |node| ray.boxes_crossed(simd, node),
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

    /// Visits the leaves, with their indices, under the children that `wanted` gives a bit.
    #[inline(always)]
    pub(super) fn walk<B>(
        &self,
        wanted: impl Fn(&Node) -> u64,
        mut visit: impl FnMut(u32, &Leaf) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let (mut usual, mut large) = ([0; USUAL_STACK_SIZE], Vec::new());
        let stack: &mut [u32] = if self.stack_size <= USUAL_STACK_SIZE {
            &mut usual
        } else {
            large.resize(self.stack_size, 0);
            &mut large
        };
        let (mut next, mut waiting) = (0, 0);
        loop {
            if next & LEAF == 0 {
                let node = &self.nodes[next as usize];
                let mut lanes = wanted(node);
                if lanes != 0 {
                    next = node.children[take_lane(&mut lanes)];
                    while lanes != 0 {
                        self.prefetch(next);
                        stack[waiting] = next;
                        waiting += 1;
                        next = node.children[take_lane(&mut lanes)];
                    }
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
    let main = usize::from(y > x).max(2 * usize::from((z > x) & (z > y)));
    [usize::from(main == 0), 1 + usize::from(main != 2), main]
}

struct Ray {
    /// Per axis, the rows of [`Node::planes`] at which the ray enters and leaves.
    planes: [(usize, usize); 3],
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
        let planes = |axis: usize| {
            let flip = 3 * usize::from(span[axis].is_sign_negative());
            (axis + flip, axis + 3 - flip)
        };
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

    /// A bit for each child whose box the ray may cross.
    #[inline(always)]
    fn boxes_crossed<S: Simd>(&self, simd: S, node: &Node) -> u64 {
        let (mut enter, mut leave) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, 1.0));
        for axis in 0..3 {
            let ((near, far), offsets) = (self.planes[axis], self.offsets[axis]);
            let near = f32x8::load_array_ref(simd, &node.planes[near.min(5)]);
            let far = f32x8::load_array_ref(simd, &node.planes[far.min(5)]);
            enter = enter.max(near.mul_add(self.inverse_span[axis], offsets.0));
            leave = leave.min(far.mul_add(self.inverse_span[axis], offsets.1));
        }
        enter.simd_le(leave).to_bitmask()
    }

    /// A bit for each triangle crossed, and where (Woop, Benthin & Wald 2013).
    #[inline(always)]
    fn triangles_crossed<S: Simd>(&self, simd: S, leaf: &Leaf) -> Option<(u64, [f32; WIDTH])> {
        let [ax, ay, az] = self.sheared(simd, &leaf.corners[0]);
        let [bx, by, bz] = self.sheared(simd, &leaf.corners[1]);
        let [cx, cy, cz] = self.sheared(simd, &leaf.corners[2]);
        let (u, v, w) = (cx * by - cy * bx, ax * cy - ay * cx, bx * ay - by * ax);
        let inside = (u.simd_ge(0.0) & v.simd_ge(0.0) & w.simd_ge(0.0))
            | (u.simd_le(0.0) & v.simd_le(0.0) & w.simd_le(0.0));
        if !inside.any_true() {
            return None;
        }
        let t = (u * az + v * bz + w * cz) * self.shear[2] / (u + v + w);
        let crossed = inside & t.simd_gt(self.t_range.0) & t.simd_lt(self.t_range.1);
        Some((crossed.to_bitmask(), t.to_array()))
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
