//! A binary tree over triangles, split top-down by the surface area heuristic (Wald 2007).
//!
//! The constants are Limen's own.

use std::ops::Range;

use super::tree::{Face, WIDTH};

/// Splits are tried at the borders of this many bins on each axis.
const BINS: usize = 16;
/// Below this depth splits are halves, so that no arrangement of triangles takes quadratic time.
const DEEPEST_HEURISTIC: usize = 48;

/// The fourth lane only fills a vector.
#[derive(Clone, Copy)]
pub struct Aabb {
    pub low: [f32; 4],
    pub high: [f32; 4],
}

impl Aabb {
    const EMPTY: Self = Self { low: [f32::MAX; 4], high: [f32::MIN; 4] };

    fn grow(&mut self, other: &Self) {
        for axis in 0..4 {
            let (low, high) = (other.low[axis], other.high[axis]);
            self.low[axis] = if low < self.low[axis] { low } else { self.low[axis] };
            self.high[axis] = if high > self.high[axis] { high } else { self.high[axis] };
        }
    }

    fn doubled_centre(&self) -> [f32; 4] {
        std::array::from_fn(|axis| self.low[axis] + self.high[axis])
    }

    pub fn half_area(&self) -> f32 {
        let [x, y, z] = [0, 1, 2].map(|axis| self.high[axis] - self.low[axis]);
        x * y + y * z + z * x
    }
}

pub struct BinaryNode {
    pub bounds: Aabb,
    /// Indices in [`BinaryBvh::faces`].
    pub members: Range<usize>,
    /// The first of two neighbours, which come after it. None for a leaf.
    pub first_child: Option<usize>,
}

pub struct BinaryBvh {
    pub nodes: Vec<BinaryNode>,
    /// Each face's bounds and number, in the order of the leaves.
    pub faces: Vec<(Aabb, u32)>,
}

impl BinaryBvh {
    pub fn new(faces: &[Face]) -> Self {
        let bounds = |face: &Face| {
            let mut bounds = Aabb::EMPTY;
            face.corners.iter().for_each(|&[x, y, z]| {
                bounds.grow(&Aabb { low: [x, y, z, 0.0], high: [x, y, z, 0.0] })
            });
            bounds
        };
        let mut tree =
            Self { nodes: Vec::new(), faces: faces.iter().map(bounds).zip(0..).collect() };
        tree.add(0..faces.len());
        let mut pending = vec![(0, 0)];
        while let Some((node, depth)) = pending.pop() {
            let members = tree.nodes[node].members.clone();
            if members.len() > WIDTH {
                let faces = &mut tree.faces[members.clone()];
                let split = (depth < DEEPEST_HEURISTIC).then(|| partition(faces)).flatten();
                let (middle, first) =
                    (members.start + split.unwrap_or(members.len() / 2), tree.nodes.len());
                tree.nodes[node].first_child = Some(first);
                tree.add(members.start..middle);
                tree.add(middle..members.end);
                pending.extend([(first, depth + 1), (first + 1, depth + 1)]);
            }
        }
        tree
    }

    fn add(&mut self, members: Range<usize>) {
        let mut bounds = Aabb::EMPTY;
        self.faces[members.clone()].iter().for_each(|(face, _)| bounds.grow(face));
        self.nodes.push(BinaryNode { bounds, members, first_child: None });
    }
}

/// Moves one side of the cheapest split to the front, and gives its length. None where all the
/// faces are in one place.
fn partition(faces: &mut [(Aabb, u32)]) -> Option<usize> {
    // A fourth way to split sets large faces apart, or a floor would swell the boxes of all on it.
    let key = |face: &Aabb| {
        let [x, y, z, _] = face.doubled_centre();
        [x, y, z, face.half_area().sqrt()]
    };
    let mut keys = Aabb::EMPTY;
    faces
        .iter()
        .map(|(face, _)| key(face))
        .for_each(|key| keys.grow(&Aabb { low: key, high: key }));
    let scale: [f32; 4] =
        std::array::from_fn(|axis| BINS as f32 / (keys.high[axis] - keys.low[axis]));
    let bin = |key: [f32; 4], axis: usize| {
        usize::from(((key[axis] - keys.low[axis]) * scale[axis]) as u8).min(BINS - 1)
    };
    let mut bins = [[(Aabb::EMPTY, 0usize); BINS]; 4];
    for (face, _) in faces.iter() {
        let key = key(face);
        for (axis, bins) in bins.iter_mut().enumerate() {
            let (bounds, count) = &mut bins[bin(key, axis)];
            bounds.grow(face);
            *count += 1;
        }
    }
    let mut best = (f32::INFINITY, None);
    for (axis, bins) in bins.iter().enumerate() {
        let (mut below, mut above) = ([f32::INFINITY; BINS], [f32::INFINITY; BINS]);
        running_costs(bins.iter().zip(&mut below));
        running_costs(bins.iter().zip(&mut above).rev());
        for split in 1..BINS {
            if below[split - 1] + above[split] < best.0 {
                best = (below[split - 1] + above[split], Some((axis, split)));
            }
        }
    }
    let ((axis, split), mut front) = (best.1?, 0);
    for index in 0..faces.len() {
        if bin(key(&faces[index].0), axis) < split {
            faces.swap(front, index);
            front += 1;
        }
    }
    Some(front)
}

/// The cost of each bin with all before it. Eight triangles cost as much to test as one.
fn running_costs<'a>(bins: impl Iterator<Item = (&'a (Aabb, usize), &'a mut f32)>) {
    let (mut all, mut total) = (Aabb::EMPTY, 0);
    for ((bounds, count), cost) in bins {
        all.grow(bounds);
        total += count;
        if total > 0 {
            *cost = all.half_area() * total.div_ceil(WIDTH) as f32;
        }
    }
}
