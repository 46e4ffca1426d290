//! A spatial index that is cheap enough to build for every request.

use std::ops::Range;

use super::bounds::Bounds;
use super::vector::{ROUNDING_M, Segment, Vec3};

/// Items in a leaf. Limen's own; it changes only the speed.
const LEAF_SIZE: usize = 8;

/// Items in a tree of median splits. Queries may visit more than they ask for, never fewer.
pub struct SpatialIndex<T> {
    items: Vec<T>,
    /// Indices in `items`, grouped by leaf.
    order: Vec<usize>,
    /// Depth first.
    nodes: Vec<Node>,
}

struct Node {
    bounds: Bounds,
    /// The part of `order` that a leaf holds; empty in other nodes.
    members: Range<usize>,
    /// The first node that is not below this one.
    skip_to: usize,
}

/// The numbers of `points`, with those that are near each other together.
pub fn spatial_order(points: impl ExactSizeIterator<Item = Vec3>) -> Vec<usize> {
    if points.len() <= LEAF_SIZE {
        return (0..points.len()).collect();
    }
    SpatialIndex::new(points.collect(), |&point| Bounds { low: point, high: point }).order
}

impl<T> Default for SpatialIndex<T> {
    fn default() -> Self {
        Self { items: Vec::new(), order: Vec::new(), nodes: Vec::new() }
    }
}

impl<T> SpatialIndex<T> {
    pub fn new(items: Vec<T>, bounds_of: impl Fn(&T) -> Bounds) -> Self {
        let bounds: Vec<Bounds> = items.iter().map(bounds_of).collect();
        let mut index = Self { order: (0..items.len()).collect(), items, nodes: Vec::new() };
        if !bounds.is_empty() {
            index.split(0..bounds.len(), &bounds);
        }
        index
    }

    fn split(&mut self, members: Range<usize>, bounds: &[Bounds]) {
        let order = &mut self.order[members.clone()];
        let all = order.iter().fold(Bounds::EMPTY, |all, &item| all.union(&bounds[item]));
        let node = self.nodes.len();
        self.nodes.push(Node { bounds: all, members: members.clone(), skip_to: node + 1 });
        if order.len() > LEAF_SIZE {
            let (axis, half) = ((all.high - all.low).imax(), order.len() / 2);
            let centre = |item: usize| bounds[item].low[axis] + bounds[item].high[axis];
            order.select_nth_unstable_by(half, |&a, &b| centre(a).total_cmp(&centre(b)));
            self.split(members.start..members.start + half, bounds);
            self.split(members.start + half..members.end, bounds);
            self.nodes[node] = Node { bounds: all, members: 0..0, skip_to: self.nodes.len() };
        }
    }

    /// In the order given.
    pub fn items(&self) -> &[T] {
        &self.items
    }

    /// Visits indices in [`Self::items`], in no particular order.
    #[inline]
    fn each_index(&self, wanted: impl Fn(&Bounds) -> bool, mut visit: impl FnMut(&[usize])) {
        let mut next = 0;
        while let Some(node) = self.nodes.get(next) {
            if wanted(&node.bounds) {
                visit(&self.order[node.members.clone()]);
                next += 1;
            } else {
                next = node.skip_to;
            }
        }
    }

    /// Fills `found` with such indices, rising.
    fn find(&self, wanted: impl Fn(&Bounds) -> bool, found: &mut Vec<usize>) {
        found.clear();
        self.each_index(wanted, |indices| found.extend(indices));
        found.sort_unstable();
    }

    pub fn near_point(&self, point: Vec3, radius: f64, found: &mut Vec<usize>) {
        if radius == f64::INFINITY {
            found.clear();
            return found.extend(0..self.items.len());
        }
        self.find(|bounds| bounds.is_within(point, radius), found);
    }

    /// In no particular order.
    #[inline]
    pub fn each_where(&self, wanted: impl Fn(&Bounds) -> bool, mut visit: impl FnMut(&T)) {
        let visit = |indices: &[usize]| indices.iter().for_each(|&index| visit(&self.items[index]));
        self.each_index(wanted, visit);
    }

    pub fn near_bounds(&self, wanted: &Bounds, found: &mut Vec<usize>) {
        let wanted = wanted.grown(ROUNDING_M);
        self.find(|bounds| bounds.touches(&wanted), found);
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.items.as_slice())
            + size_of_val(self.order.as_slice())
            + size_of_val(self.nodes.as_slice())
    }

    pub fn near_segment(&self, segment: &Segment, radius: f64, found: &mut Vec<usize>) {
        self.find(|bounds| bounds.grown(radius + ROUNDING_M).clip(segment).is_some(), found);
    }
}
