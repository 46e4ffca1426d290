//! Occlusion culling: tests many boxes at once against what one face hides from an eye.
//!
//! A box counts as hidden only with room to spare for rounding, so that a packet would have found
//! all its rays blocked. Culling thus changes the speed, and never a result. The constants are
//! Limen's own.

use fearless_simd::{Level as SimdLevel, dispatch, f32x8, prelude::*, u32x8};

use super::packet::FRUSTUM_INSET;
use super::traversal::single;
use super::tree::{Bvh, TriangleId, WIDTH};
use crate::geometry::vector::Vec3;

/// How many boxes a batch holds.
pub const BATCH_SIZE: usize = 256;
const GONE: u32 = u32::MAX;
/// The share of its distance by which each box is grown.
const SPARE: f32 = 1e-4;
/// Edges that look shorter than this, in radians, and faces seen as nearly edge on, are too
/// sensitive to rounding.
const LEAST_ANGLE: f64 = 0.01;
/// A box must be this many times as deep as the face.
const LEAST_DEPTH: f64 = 1.01;
/// And at most this many, or the face would count as touching the eye.
const MOST_DEPTH: f64 = 1e5;

/// A face that may hide things: a triangle, or two that make a quad. All is relative to the eye.
pub struct Occluder {
    /// The ends of the triangle's longest edge, then its third corner.
    pub corners: [Vec3; 3],
    /// The far corner of a triangle that shares that edge.
    pub fourth_corner: Option<Vec3>,
}

impl Bvh {
    pub fn occluder(&self, TriangleId { leaf, lane }: TriangleId, eye: Vec3) -> Occluder {
        let corners = &self.leaves[leaf as usize].corners;
        let corner = |n: usize, lane: usize| corners[n].each_ref().map(|axis| axis[lane]);
        let eye = nalgebra::Vector3::from(single(eye));
        let from_eye = |corner: [f32; 3]| (nalgebra::Vector3::from(corner) - eye).cast::<f64>();
        let own = [0, 1, 2].map(|n| corner(n, lane));
        let [a, b, c] = own.map(from_eye);
        let sides = [b - c, c - a, a - b].map(|side| side.norm_squared());
        let third = Vec3::from(sides).imax();
        let (first, second) = ((third + 1) % 3, (third + 2) % 3);
        let (mut firsts, mut seconds) = ([0; 3], [0; 3]);
        dispatch!(SimdLevel::new(), simd => for (n, corners) in corners.iter().enumerate() {
            firsts[n] = lanes_at(simd, corners, own[first]);
            seconds[n] = lanes_at(simd, corners, own[second]);
        });
        let any = |[a, b, c]: [u64; 3]| a | b | c;
        let mate = (any(firsts) & any(seconds) & !(1 << lane)).trailing_zeros() as usize;
        let far = (0..3).find(|&n| mate < WIDTH && (firsts[n] | seconds[n]) >> mate & 1 == 0);
        let all = [a, b, c];
        Occluder {
            corners: [all[first], all[second], all[third]],
            fourth_corner: far.map(|n| from_eye(corner(n, mate))),
        }
    }
}

#[inline(always)]
fn lanes_at<S: Simd>(simd: S, [xs, ys, zs]: &[[f32; WIDTH]; 3], [x, y, z]: [f32; 3]) -> u64 {
    let same = f32x8::load_array_ref(simd, xs).simd_eq(x)
        & f32x8::load_array_ref(simd, ys).simd_eq(y)
        & f32x8::load_array_ref(simd, zs).simd_eq(z);
    same.to_bitmask()
}

/// Half-spaces, as a normal and what it times a point must exceed.
struct ShadowVolume([([f32; 3], f32); 6]);

impl ShadowVolume {
    /// None where rounding could decide what is in it, up to `reach_m` from the eye.
    fn new(occluder: Occluder, reach_m: f64) -> Option<Self> {
        let Occluder { corners: [a, b, c], fourth_corner: far } = occluder;
        let (a, b) = if a.cross(&b).dot(&c) > 0.0 { (a, b) } else { (b, a) };
        let least = LEAST_ANGLE * LEAST_ANGLE;
        let edge = |from: Vec3, to: Vec3| {
            let normal = from.cross(&to);
            (normal.norm_squared() > least * from.norm_squared() * to.norm_squared())
                .then(|| (single(normal), 0.0))
        };
        let face = |a: Vec3, b: Vec3, c: Vec3| {
            let normal = (b - a).cross(&(c - a));
            let volume = normal.dot(&a);
            let is_sound = volume > 0.0
                && volume * volume
                    > least * least * a.norm_squared() * b.norm_squared() * c.norm_squared()
                && normal.norm() * reach_m < MOST_DEPTH * volume;
            is_sound.then(|| (single(normal), (LEAST_DEPTH * volume) as f32))
        };
        let (own, left, right) = (face(a, b, c)?, edge(b, c)?, edge(c, a)?);
        let shared = edge(a, b)?;
        let mate = far.and_then(|d| Some([face(b, a, d)?, edge(a, d)?, edge(d, b)?]));
        let [first, second, third] = mate.unwrap_or([shared; 3]);
        Some(Self([own, left, right, first, second, third]))
    }
}

/// Upright boxes round an eye, which give up the nearest one at a time.
#[repr(align(32))]
pub struct OccludeeBatch {
    /// The offset from the eye along each axis, half the width, and half the height.
    columns: [[f32; BATCH_SIZE]; 5],
    /// The squared distance, with the index in its lowest bits.
    keys: [u32; BATCH_SIZE],
    /// The key that was last given up. It leaves `keys` at the next search.
    taken: u32,
    count: usize,
    furthest_m: f32,
}

impl Default for OccludeeBatch {
    fn default() -> Self {
        Self {
            columns: [[0.0; BATCH_SIZE]; 5],
            keys: [GONE; BATCH_SIZE],
            taken: GONE,
            count: 0,
            furthest_m: 0.0,
        }
    }
}

impl OccludeeBatch {
    pub fn len(&self) -> usize {
        self.count
    }

    /// Takes a box if it is `wanted`, without a branch. No shadow hides an infinite one.
    #[inline(always)]
    pub fn offer(&mut self, offset: Vec3, [half_width, half_height]: [f32; 2], wanted: bool) {
        let ([x, y, z], index) = (single(offset), self.count % BATCH_SIZE);
        for (column, value) in self.columns.iter_mut().zip([x, y, z, half_width, half_height]) {
            column[index] = value;
        }
        self.count += usize::from(wanted);
    }

    /// Ends the offers.
    pub fn close(&mut self) {
        let [xs, ys, zs, half_widths, half_heights] = &mut self.columns;
        dispatch!(SimdLevel::new(), _simd => {
            let mut furthest = 0;
            for index in 0..self.count.next_multiple_of(WIDTH).min(BATCH_SIZE) {
                let squared = xs[index] * xs[index] + ys[index] * ys[index] + zs[index] * zs[index];
                let spare = SPARE * squared.sqrt();
                half_widths[index] = FRUSTUM_INSET * half_widths[index] + spare;
                half_heights[index] = FRUSTUM_INSET * half_heights[index] + spare;
                let key = squared.to_bits() & !(BATCH_SIZE as u32 - 1) | index as u32;
                self.keys[index] = if index < self.count { key } else { GONE };
                furthest = furthest.max(if index < self.count { key } else { 0 });
            }
            self.furthest_m = f32::from_bits(furthest).sqrt();
        });
    }

    /// The index of the nearest box that is left. Once there is none, offers start afresh.
    #[inline]
    pub fn take_nearest(&mut self) -> Option<usize> {
        let keys = &mut self.keys.as_chunks_mut::<WIDTH>().0[..self.count.div_ceil(WIDTH)];
        let taken = self.taken;
        self.taken = dispatch!(SimdLevel::new(), simd => {
            let gone = u32x8::splat(simd, GONE);
            let mut least = gone;
            for keys in keys {
                let before = u32x8::load_array_ref(simd, keys);
                let left = before.simd_eq(taken).select(gone, before);
                left.store_array(keys);
                least = least.min(left);
            }
            least.reduce_min()
        });
        if self.taken == GONE {
            self.count = 0;
            return None;
        }
        Some(self.taken as usize % BATCH_SIZE)
    }

    /// Drops the boxes that a face hides.
    pub fn drop_behind(&mut self, occluder: Occluder) {
        if let Some(shadow) = ShadowVolume::new(occluder, 2.0 * f64::from(self.furthest_m)) {
            dispatch!(SimdLevel::new(), simd => self.drop_within(simd, &shadow));
        }
    }

    #[inline(always)]
    fn drop_within<S: Simd>(&mut self, simd: S, shadow: &ShadowVolume) {
        let [xs, ys, zs, half_widths, half_heights] =
            self.columns.each_ref().map(|column| column.as_chunks::<WIDTH>().0);
        let keys = &mut self.keys.as_chunks_mut::<WIDTH>().0[..self.count.div_ceil(WIDTH)];
        let (gone, mut left) = (u32x8::splat(simd, GONE), 0);
        for (n, keys) in keys.iter_mut().enumerate() {
            let (x, y, z) = (
                f32x8::load_array_ref(simd, &xs[n]),
                f32x8::load_array_ref(simd, &ys[n]),
                f32x8::load_array_ref(simd, &zs[n]),
            );
            let half_width = f32x8::load_array_ref(simd, &half_widths[n]);
            let half_height = f32x8::load_array_ref(simd, &half_heights[n]);
            let mut hidden = f32x8::splat(simd, 0.0).simd_le(0.0);
            for &([nx, ny, nz], least) in &shadow.0 {
                let middle = x.mul_add(nx, y.mul_add(ny, z * nz));
                let spread = half_height.mul_add(nz.abs(), least);
                hidden &= middle.simd_gt(half_width.mul_add(nx.abs() + ny.abs(), spread));
            }
            let kept = hidden.select(gone, u32x8::load_array_ref(simd, keys));
            kept.store_array(keys);
            left += WIDTH - kept.simd_eq(gone).to_bitmask().count_ones() as usize;
        }
        if 4 * left + WIDTH <= 3 * self.count {
            self.close_gaps(simd);
        }
    }

    /// Moves the boxes that are left to the front, so that later faces have fewer to test.
    #[inline(always)]
    fn close_gaps<S: Simd>(&mut self, simd: S) {
        let (gone, mut left) = (u32x8::splat(simd, GONE), 0);
        for first in (0..self.count).step_by(WIDTH) {
            let keys = u32x8::from_slice(simd, &self.keys[first..][..WIDTH]);
            let is_left = !keys.simd_eq(gone);
            for column in &mut self.columns {
                let values = f32x8::from_slice(simd, &column[first..][..WIDTH]);
                values.compress(is_left).store_slice(&mut column[left..][..WIDTH]);
            }
            gone.store_slice(&mut self.keys[first..][..WIDTH]);
            keys.compress_merge(is_left, gone).store_slice(&mut self.keys[left..][..WIDTH]);
            left += is_left.to_bitmask().count_ones() as usize;
        }
        self.count = left;
    }
}
