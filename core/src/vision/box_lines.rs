//! Tests all the sight lines to one body against a box at once.

use crate::geometry::Cuboid;
use crate::geometry::bvh::{PACKET_RAYS, Packet, RayPattern};
use crate::math::extremes::{greater, lesser};
use crate::scene::SAME_FACE_M;

pub struct BoxLines {
    packet: Packet,
    /// Of each line's end, along each axis of the body.
    offsets: [[f32; PACKET_RAYS]; 3],
    /// An end that is nearer to a face than this share of its line rests on it.
    tolerance: f32,
}

impl BoxLines {
    pub fn new(packet: Packet, pattern: &RayPattern) -> Self {
        Self {
            offsets: [0, 1, 2].map(|axis| std::array::from_fn(|line| pattern.offset(axis, line))),
            tolerance: (SAME_FACE_M / (packet.centre - packet.eye).norm()) as f32,
            packet,
        }
    }

    /// A bit for each line that passes through a face of `shape`, by the slab test.
    pub fn through(&self, shape: &Cuboid) -> u64 {
        let Self { packet: Packet { eye, centre, half_axes }, offsets: [xs, ys, zs], .. } = self;
        let (from, middle) = (shape.local(*eye), shape.axes.local(centre - eye));
        let [a, b, c] = half_axes.map(|it| shape.axes.local(it).map(|part| part as f32));
        let (mut enter, mut leave) = ([0f32; PACKET_RAYS], [1f32; PACKET_RAYS]);
        for axis in 0..3 {
            let [low, high] =
                [-1.0, 1.0].map(|it| (it * shape.half_size[axis] - from[axis]) as f32);
            let (middle, a, b, c) = (middle[axis] as f32, a[axis], b[axis], c[axis]);
            for line in 0..PACKET_RAYS {
                let per_m = (middle + (a * xs[line] + b * ys[line] + c * zs[line])).recip();
                enter[line] = greater(enter[line], lesser(low * per_m, high * per_m));
                leave[line] = lesser(leave[line], greater(low * per_m, high * per_m));
            }
        }
        let passes: [bool; PACKET_RAYS] = std::array::from_fn(|line| {
            let (enter, leave) = (enter[line], leave[line]);
            (enter <= leave)
                & ((enter > 0.0) | (leave < 1.0))
                & (leave > self.tolerance)
                & (enter < 1.0 - self.tolerance)
        });
        passes.iter().rev().fold(0, |lines, &passes| lines << 1 | u64::from(passes))
    }
}
