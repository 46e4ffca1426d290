//! A spatial index that is cheap enough to build for every request.

use std::ops::Range;

use super::bounds::{Bounds, Sweep};
use super::vector::{ROUNDING_M, Segment, Vec3};

/// Items in a leaf. Limen's own; it changes only the speed.
const LEAF_SIZE: usize = 8;

/// Items in a tree of median splits. Queries may visit more than they ask for, never fewer.
pub struct SpatialIndex<T> {
    items: Vec<T>,
    /// Of each item.
    bounds: Vec<Bounds>,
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
    build(&points.map(|point| Bounds { low: point, high: point }).collect::<Vec<_>>()).0
}

fn build(bounds: &[Bounds]) -> (Vec<usize>, Vec<Node>) {
    let mut order: Vec<(i64, usize)> = (0..bounds.len()).map(|item| (0, item)).collect();
    let mut nodes = Vec::with_capacity(4 * bounds.len() / LEAF_SIZE);
    if !bounds.is_empty() {
        split(&mut order, 0, bounds, &mut nodes);
    }
    (order.into_iter().map(|(_, item)| item).collect(), nodes)
}

/// `members` start at `first` in the whole order. Each has room for a key to sort it by.
fn split(members: &mut [(i64, usize)], first: usize, bounds: &[Bounds], nodes: &mut Vec<Node>) {
    let all = members.iter().fold(Bounds::EMPTY, |all, &(_, item)| all.union(&bounds[item]));
    let node = nodes.len();
    nodes.push(Node { bounds: all, members: first..first + members.len(), skip_to: node + 1 });
    if members.len() > LEAF_SIZE {
        let (axis, half) = ((all.high - all.low).imax(), members.len() / 2);
        for (key, item) in members.iter_mut() {
            *key = total_order(bounds[*item].low[axis] + bounds[*item].high[axis]);
        }
        members.select_nth_unstable_by_key(half, |&(key, _)| key);
        let (low, high) = members.split_at_mut(half);
        split(low, first, bounds, nodes);
        split(high, first + half, bounds, nodes);
        nodes[node] = Node { bounds: all, members: 0..0, skip_to: nodes.len() };
    }
}

/// Whole numbers that compare as [`f64::total_cmp`] does.
fn total_order(value: f64) -> i64 {
    let bits = value.to_bits().cast_signed();
    bits ^ (bits >> 63 & i64::MAX)
}

impl<T> Default for SpatialIndex<T> {
    fn default() -> Self {
        Self { items: Vec::new(), bounds: Vec::new(), order: Vec::new(), nodes: Vec::new() }
    }
}

impl<T> SpatialIndex<T> {
    pub fn new(items: Vec<T>, bounds_of: impl Fn(&T) -> Bounds) -> Self {
        let bounds: Vec<Bounds> = items.iter().map(bounds_of).collect();
        let (order, nodes) = build(&bounds);
        Self { items, bounds, order, nodes }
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

    /// The same indices, for a caller that may stop early.
    #[inline]
    pub fn indices_where(&self, wanted: impl Fn(&Bounds) -> bool) -> impl Iterator<Item = usize> {
        let (mut next, mut members) = (0, 0..0);
        std::iter::from_fn(move || {
            loop {
                if let Some(member) = members.next() {
                    return Some(self.order[member]);
                }
                let node = self.nodes.get(next)?;
                if self.nodes.len() == 1 || wanted(&node.bounds) {
                    (next, members) = (next + 1, node.members.clone());
                } else {
                    next = node.skip_to;
                }
            }
        })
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

    /// Only the items whose own bounds touch `wanted`.
    pub fn near_bounds(&self, wanted: &Bounds, found: &mut Vec<usize>) {
        let wanted = wanted.grown(ROUNDING_M);
        self.find(|bounds| bounds.touches(&wanted), found);
        found.retain(|&index| self.bounds[index].touches(&wanted));
    }

    /// Visits those same items in the order given, and allocates only where they are many.
    #[inline]
    pub fn each_touching<'s>(&'s self, wanted: &Bounds, mut visit: impl FnMut(&'s T)) {
        let (grown, mut few, mut count) = (wanted.grown(ROUNDING_M), [0; 2 * LEAF_SIZE], 0);
        self.each_index(
            |bounds| bounds.touches(&grown),
            |indices| {
                for &index in indices.iter().filter(|&&index| self.bounds[index].touches(&grown)) {
                    few[count % few.len()] = index;
                    count += 1;
                }
            },
        );
        let mut many = Vec::new();
        let found = few.get_mut(..count).unwrap_or_else(|| {
            self.near_bounds(wanted, &mut many);
            &mut many
        });
        found.sort_unstable();
        found.iter().for_each(|&index| visit(&self.items[index]));
    }

    /// Only the items whose own bounds come within `radius` of the segment, along each axis.
    pub fn near_segment(&self, segment: &Segment, radius: f64, found: &mut Vec<usize>) {
        found.clear();
        self.each_along(&Sweep::new(segment, radius), |index, is_met| {
            found.extend(is_met.then_some(index));
        });
        found.sort_unstable();
    }

    /// Visits the index of every item in a leaf that `sweep` meets, with whether it meets the item's
    /// own bounds. They come in no particular order.
    #[inline]
    pub fn each_along(&self, sweep: &Sweep, mut visit: impl FnMut(usize, bool)) {
        self.each_index(
            |bounds| sweep.meets(bounds),
            |indices| {
                indices.iter().for_each(|&index| visit(index, sweep.meets(&self.bounds[index])))
            },
        );
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::StdRng};

    use super::*;

    #[test]
    fn queries_give_just_the_items_that_they_meet_in_the_order_given() {
        let mut random = StdRng::seed_from_u64(6);
        let mut point = |reach: f64| Vec3::from_fn(|_, _| random.random_range(-reach..reach));
        let boxes: Vec<Bounds> =
            (0..300).map(|_| Bounds::around(point(10.0), point(1.0).abs())).collect();
        let (index, mut found) =
            (SpatialIndex::new((0..300).collect(), |&n: &usize| boxes[n]), Vec::new());
        let all_that =
            |meet: &dyn Fn(&Bounds) -> bool| Vec::from_iter((0..300).filter(|&n| meet(&boxes[n])));
        let mut counts = Vec::new();
        for trial in 0..200 {
            let from = point(10.0);
            let to = if trial % 2 == 0 { point(10.0) } else { from + Vec3::ith(trial % 3, 9.0) };
            let (segment, radius) = (Segment { from, to }, (trial % 5) as f64 / 2.0);
            index.near_segment(&segment, radius, &mut found);
            assert_eq!(found, all_that(&|it| it.grown(radius).clip(&segment).is_some()));
            let wanted = Bounds::of_segment(&segment);
            found.clear();
            index.each_touching(&wanted, |&n| found.push(n));
            assert_eq!(found, all_that(&|it| it.touches(&wanted)));
            counts.push(found.len());
        }
        assert!(counts.contains(&1) && counts.iter().any(|&count| count > 2 * LEAF_SIZE));
    }
}
