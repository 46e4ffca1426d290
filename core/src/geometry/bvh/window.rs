//! Finds the edges that pass through a flat window.
//!
//! A few more are found, so here fusing a multiply with an add changes no result.
//!
//! The constants are Limen's own.

use std::ops::ControlFlow;

use fearless_simd::{Level as SimdLevel, dispatch, f32x8, mask32x8, prelude::*};

use super::traversal::{single, take_lane};
use super::tree::{Bvh, Face, Leaf, WIDTH};
use crate::geometry::bounds::Bounds;
use crate::geometry::vector::Vec3;

/// An edge that passes this near to a window is still found.
pub const GRAZING_M: f64 = 2e-4;

/// A convex polygon.
struct Window<const N: usize> {
    /// Its own plane, from both sides.
    faces: [Plane; 2],
    rims: [Plane; N],
    low: [f32; 3],
    high: [f32; 3],
    /// More than rounding can change a distance by.
    padding: f32,
}

#[derive(Clone, Copy)]
struct Plane {
    out: [f32; 3],
    offset: f32,
    /// The rows of a node's planes that give the corner that is furthest in.
    rows: [usize; 3],
}

impl Plane {
    #[inline(always)]
    fn new(out: Vec3, on: Vec3) -> Self {
        let row = |axis: usize| axis + 3 * usize::from(out[axis] < 0.0);
        Self { out: single(out), offset: -out.dot(&on) as f32, rows: [row(0), row(1), row(2)] }
    }

    #[inline(always)]
    fn beyond<S: Simd>(&self, simd: S, [x, y, z]: [&[f32; WIDTH]; 3]) -> f32x8<S> {
        let sum = f32x8::load_array_ref(simd, x).mul_add(self.out[0], self.offset);
        let sum = f32x8::load_array_ref(simd, y).mul_add(self.out[1], sum);
        f32x8::load_array_ref(simd, z).mul_add(self.out[2], sum)
    }

    #[inline(always)]
    fn boxes_beyond<S: Simd>(&self, simd: S, planes: &[[f32; WIDTH]; 6]) -> f32x8<S> {
        let [x, y, z] = self.rows;
        self.beyond(simd, [&planes[x.min(5)], &planes[y.min(5)], &planes[z.min(5)]])
    }

    #[inline(always)]
    fn corners_beyond<S: Simd>(&self, simd: S, leaf: &Leaf) -> [f32x8<S>; 3] {
        let [a, b, c] = &leaf.corners;
        [
            self.beyond(simd, a.each_ref()),
            self.beyond(simd, b.each_ref()),
            self.beyond(simd, c.each_ref()),
        ]
    }
}

const EDGES: [(usize, usize); 3] = [(0, 1), (1, 2), (2, 0)];

impl<const N: usize> Window<N> {
    #[inline(always)]
    fn new(corners: &[Vec3; N], extent: f32) -> Option<Self> {
        let normal = (corners[1] - corners[0]).cross(&(corners[2] - corners[0]));
        let normal = normal.try_normalize(1e-12)?;
        let padding = 2e-6 * f64::from(extent) + 1.1 * GRAZING_M;
        let faces = [Plane::new(normal, corners[0]), Plane::new(-normal, corners[0])];
        let mut rims = [faces[0]; N];
        for (n, &corner) in corners.iter().enumerate() {
            let out = (corners[(n + 1) % N] - corner).cross(&normal);
            let length = Some(out.norm()).filter(|&it| it > 0.0)?;
            rims[n] = Plane::new(out * length.recip(), corner);
        }
        let Bounds { low, high } = Bounds::of(corners.iter().copied()).grown(padding);
        Some(Self { faces, rims, low: single(low), high: single(high), padding: padding as f32 })
    }

    // No closures here: they would not be compiled for the vector unit.
    #[inline(always)]
    fn boxes_met<S: Simd>(&self, simd: S, planes: &[[f32; WIDTH]; 6]) -> mask32x8<S> {
        let [front, back] = &self.faces;
        let mut beyond = front.boxes_beyond(simd, planes).max(back.boxes_beyond(simd, planes));
        for rim in &self.rims {
            beyond = beyond.max(rim.boxes_beyond(simd, planes));
        }
        let mut met = beyond.simd_le(self.padding);
        for axis in 0..3 {
            met &= f32x8::load_array_ref(simd, &planes[axis]).simd_le(self.high[axis]);
            met &= f32x8::load_array_ref(simd, &planes[axis + 3]).simd_ge(self.low[axis]);
        }
        met
    }

    /// A bit for each edge, as in [`Leaf::creases`].
    #[inline(always)]
    fn edges_met<S: Simd>(&self, simd: S, leaf: &Leaf) -> u64 {
        let (heights, padding) = (self.faces[0].corners_beyond(simd, leaf), self.padding);
        let mut met = [heights[0].simd_le(padding); 3];
        for (a, b) in EDGES {
            met[a] = heights[a].simd_le(padding) & heights[b].simd_ge(-padding)
                | heights[b].simd_le(padding) & heights[a].simd_ge(-padding);
        }
        if !(met[0] | met[1] | met[2]).any_true() {
            return 0;
        }
        let gaps = [heights[0].abs(), heights[1].abs(), heights[2].abs()];
        for rim in &self.rims {
            let beyond = rim.corners_beyond(simd, leaf);
            for (a, b) in EDGES {
                // How far beyond the rim the edge meets the plane, times the sum of the gaps.
                let crossing = beyond[a].mul_add(gaps[b], beyond[b] * gaps[a]);
                let doubt = beyond[a].abs() + beyond[b].abs() + gaps[a] + gaps[b] + 2.0 * padding;
                met[a] &= crossing.simd_le(doubt * padding);
            }
        }
        met[0].to_bitmask() | met[1].to_bitmask() << WIDTH | met[2].to_bitmask() << (2 * WIDTH)
    }
}

/// See [`Leaf::creases`]. An edge that two of the faces share counts once, or where they lie flat
/// beside each other, not at all.
pub(super) fn creases<'a>(faces: impl Iterator<Item = &'a Face>) -> u32 {
    const FLAT_RAD: f64 = 1e-5;
    let (mut seen, mut count, mut creases) = ([(0, 0, [[0.0; 3]; 3]); 3 * WIDTH], 0, 0);
    for (lane, Face { corners, .. }) in faces.enumerate() {
        let keys = corners.map(|[x, y, z]| {
            x.to_bits() ^ y.to_bits().rotate_left(11) ^ z.to_bits().rotate_left(22)
        });
        for (from, to) in EDGES {
            let (a, b, c) = (corners[from], corners[to], corners[3 - from - to]);
            let (key, bit) = (keys[from].wrapping_add(keys[to]), 1 << (from * WIDTH + lane));
            let is_same = |(other, _, [p, q, _]): &&(u32, u32, [[f32; 3]; 3])| {
                *other == key && ([*p, *q] == [a, b] || [*q, *p] == [a, b])
            };
            if let Some(&(_, mate, [.., d])) = seen[..count].iter().find(is_same) {
                let [a, b, c, d] = [a, b, c, d].map(|it| nalgebra::Vector3::from(it).cast::<f64>());
                let (near, far) = ((b - a).cross(&(c - a)), (d - a).cross(&(b - a)));
                if near.cross(&far).norm() < FLAT_RAD * near.dot(&far) {
                    creases &= !mate;
                }
            } else {
                (seen[count], count, creases) = ((key, bit, [a, b, c]), count + 1, creases | bit);
            }
        }
    }
    creases
}

impl Bvh {
    /// Every triangle, with its material.
    pub fn triangles(&self) -> impl Iterator<Item = ([Vec3; 3], u16)> {
        self.leaves.iter().flat_map(|leaf| {
            let used = (0..WIDTH).filter(|&lane| !leaf.corners[0][0][lane].is_nan());
            used.map(|lane| (leaf.triangle(lane), leaf.materials[lane]))
        })
    }

    /// Visits the triangles with an edge through a convex polygon, and a few that just miss it.
    pub fn each_in_window<const N: usize>(
        &self,
        corners: &[Vec3; N],
        mut visit: impl FnMut([Vec3; 3], u16),
    ) {
        self.walk_window(corners, |leaf, edges| {
            let mut lanes = (edges | edges >> WIDTH | edges >> (2 * WIDTH)) % (1 << WIDTH);
            while lanes != 0 {
                let lane = take_lane(&mut lanes);
                visit(leaf.triangle(lane), leaf.materials[lane]);
            }
        });
    }

    /// The same for the edges themselves, but for many that are repeats or lie within a flat face.
    #[inline]
    pub fn each_crease_in_window(&self, corners: &[Vec3; 3], mut visit: impl FnMut(Vec3, Vec3)) {
        self.walk_window(
            corners,
            #[inline(always)]
            |leaf, edges| {
                let mut edges = edges & u64::from(leaf.creases);
                while edges != 0 {
                    let (corner, lane) =
                        (edges.trailing_zeros() as usize / WIDTH, take_lane(&mut edges));
                    visit(leaf.corner(corner, lane), leaf.corner(corner + 1, lane));
                }
            },
        );
    }

    #[inline(always)]
    fn walk_window<const N: usize>(&self, corners: &[Vec3; N], mut visit: impl FnMut(&Leaf, u64)) {
        if self.is_empty() {
            return;
        }
        dispatch!(SimdLevel::new(), simd => {
            let Some(window) = Window::new(corners, self.extent) else { return };
            let _ = self.walk(
                simd,
                #[inline(always)]
                |node| window.boxes_met(simd, &node.planes),
                #[inline(always)]
                |_, leaf| {
                    visit(leaf, window.edges_met(simd, leaf));
                    ControlFlow::<()>::Continue(())
                },
            );
        });
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::StdRng};

    use super::*;

    fn face(corners: [Vec3; 3]) -> Face {
        Face { corners: corners.map(single), material: 0 }
    }

    #[test]
    fn a_shared_edge_counts_once_unless_it_is_flat() {
        let count = |far: Vec3| {
            let faces = [[Vec3::zeros(), Vec3::x(), Vec3::y()], [Vec3::x(), Vec3::zeros(), far]];
            creases(faces.map(face).iter()).count_ones()
        };
        assert_eq!(count(-Vec3::y()), 4);
        assert_eq!(count(Vec3::new(0.0, -1.0, 0.001)), 5);
        assert_eq!(count(Vec3::new(1.0, 1.0, 0.0)), 5, "folded back on itself");
    }

    #[test]
    fn every_edge_through_a_window_is_found_and_few_others() {
        let mut random = StdRng::seed_from_u64(4);
        let mut point = |reach: f64| Vec3::from_fn(|_, _| random.random_range(-reach..reach));
        let mut triangle = |spread: f64, size: f64| {
            let centre = point(spread);
            [(); 3].map(|()| centre + point(size))
        };
        let tree = Bvh::new(&(0..3000).map(|_| face(triangle(20.0, 2.0))).collect::<Vec<_>>());
        let (mut through, mut found) = (0, 0);
        for _ in 0..200 {
            let window @ [a, b, c] = triangle(10.0, 12.0);
            let mut edges = Vec::new();
            tree.each_crease_in_window(&window, |from, to| edges.push([from, to]));
            found += edges.len();
            for (corners, _) in tree.triangles() {
                for [from, to] in EDGES.map(|(from, to)| [corners[from], corners[to]]) {
                    let height = |end: Vec3| (b - a).cross(&(c - a)).dot(&(end - a));
                    let sides = [(a, b), (b, c), (c, a)]
                        .map(|(p, q)| (p - from).cross(&(q - from)).dot(&(to - from)) > 0.0);
                    if height(from) * height(to) < 0.0 && sides == [sides[0]; 3] {
                        through += 1;
                        assert!(edges.contains(&[from, to]));
                    }
                }
            }
        }
        assert!(through > 2000 && found < through + through / 50, "{through} {found}");
    }
}
