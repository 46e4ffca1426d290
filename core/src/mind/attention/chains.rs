//! Finds the chains of things that are each near and like the next.
//!
//! The things that are not yet in a chain wait in a k-d tree over place, velocity and size, so that
//! neither far things nor unlike ones are compared. The constants are Limen's own.

use std::ops::Range;

use crate::geometry::{Bounds, Vec3};
use crate::runtime::cancellation::stop_if_cancelled;

/// Things are alike while one is less than this many times the size of the other.
const SIZE_RATIO: f64 = 2.0;
/// They move alike while their velocities differ by less than this, or than a share of the faster.
const SPEED_DIFFERENCE_M_S: f64 = 1.0;
const SPEED_DIFFERENCE_SHARE: f64 = 0.3;
/// What is already one group holds together over this many times the distance and difference.
const COHESION: f64 = 1.2;
/// So few things need no tree.
const FEW: usize = 32;
const LEAF_SIZE: usize = 8;
/// The tree's tests are this much looser than the true ones, to cover rounding.
const MARGIN: f64 = 1.0 + 1e-9;
const STEPS_PER_CHECK: usize = 64;

/// What grouping needs to know of one thing.
#[derive(Clone, Copy)]
pub struct Thing<'a> {
    pub index: usize,
    pub family: &'a str,
    pub centre: Vec3,
    pub velocity: Vec3,
    pub radius_m: f64,
    /// Two things are near while they are within the lesser of their reaches.
    pub reach_m: f64,
    /// The group that it was in.
    pub before: Option<i64>,
}

fn speed_difference_m_s(faster_m_s: f64) -> f64 {
    SPEED_DIFFERENCE_M_S.max(SPEED_DIFFERENCE_SHARE * faster_m_s)
}

impl Thing<'_> {
    /// For two of one family.
    #[inline]
    fn draws_in(&self, other: &Self) -> bool {
        let slack =
            if self.before.is_some() && self.before == other.before { COHESION } else { 1.0 };
        let (u, v) = (self.velocity, other.velocity);
        (self.centre - other.centre).norm() < slack * self.reach_m.min(other.reach_m)
            && (u - v).norm() < slack * speed_difference_m_s(u.norm().max(v.norm()))
            && (1.0 / SIZE_RATIO..SIZE_RATIO).contains(&(self.radius_m / other.radius_m))
    }

    /// False only where it draws in none of the things within `spread`, and is not one of them.
    fn may_draw_in(&self, spread: &Spread) -> bool {
        let slack = MARGIN * if self.before.is_some() { COHESION } else { 1.0 };
        let speed_m_s = || speed_difference_m_s(self.velocity.norm().max(spread.fastest_m_s));
        spread.centres.is_within(self.centre, slack * self.reach_m.min(spread.reach_m))
            && spread.velocities.is_within(self.velocity, slack * speed_m_s())
            && self.radius_m < SIZE_RATIO * spread.largest_m
            && MARGIN * SIZE_RATIO * self.radius_m >= spread.smallest_m
    }
}

/// Bounds on some things.
struct Spread {
    centres: Bounds,
    velocities: Bounds,
    fastest_m_s: f64,
    smallest_m: f64,
    largest_m: f64,
    reach_m: f64,
}

impl Spread {
    const EMPTY: Self = Self {
        centres: Bounds::EMPTY,
        velocities: Bounds::EMPTY,
        fastest_m_s: 0.0,
        smallest_m: f64::INFINITY,
        largest_m: 0.0,
        reach_m: 0.0,
    };

    fn of(things: &[Thing]) -> Self {
        things.iter().fold(Self::EMPTY, |all, it| {
            all.union(&Self {
                centres: Bounds { low: it.centre, high: it.centre },
                velocities: Bounds { low: it.velocity, high: it.velocity },
                fastest_m_s: it.velocity.norm(),
                smallest_m: it.radius_m,
                largest_m: it.radius_m,
                reach_m: it.reach_m,
            })
        })
    }

    #[inline]
    fn union(&self, other: &Self) -> Self {
        Self {
            centres: self.centres.union(&other.centres),
            velocities: self.velocities.union(&other.velocities),
            fastest_m_s: self.fastest_m_s.max(other.fastest_m_s),
            smallest_m: self.smallest_m.min(other.smallest_m),
            largest_m: self.largest_m.max(other.largest_m),
            reach_m: self.reach_m.max(other.reach_m),
        }
    }

    /// Halves `things` along the measure in which they differ most, against what a chain allows.
    fn halve(&self, things: &mut [Thing]) {
        let ((place, side_m), (way, side_m_s)) =
            (self.centres.size().argmax(), self.velocities.size().argmax());
        let by_place = side_m / self.reach_m;
        let by_velocity = side_m_s / speed_difference_m_s(self.fastest_m_s);
        let by_size = libm::log2(self.largest_m / self.smallest_m);
        let measure = |it: &Thing| {
            if by_place >= by_velocity.max(by_size) {
                it.centre[place]
            } else if by_velocity >= by_size {
                it.velocity[way]
            } else {
                it.radius_m
            }
        };
        things.select_nth_unstable_by(things.len() / 2, |a, b| measure(a).total_cmp(&measure(b)));
    }
}

struct Node {
    spread: Spread,
    /// As many as are left under it. Those of a leaf are kept within this range.
    loose: Range<usize>,
    /// The first child is the next node. None in a leaf.
    second_child: Option<usize>,
}

/// The things of one family that are not yet in a chain.
struct Loose<'t, 'a> {
    things: &'t mut [Thing<'a>],
    /// Empty where the things are few.
    nodes: Vec<Node>,
    left: usize,
    comparisons: usize,
}

impl<'t, 'a> Loose<'t, 'a> {
    fn new(things: &'t mut [Thing<'a>]) -> Self {
        let mut loose = Self { left: things.len(), things, nodes: Vec::new(), comparisons: 0 };
        if loose.left > FEW {
            loose.split(0..loose.left);
        }
        loose
    }

    fn split(&mut self, range: Range<usize>) {
        let (node, things) = (self.nodes.len(), &mut self.things[range.clone()]);
        self.nodes.push(Node {
            spread: Spread::of(things),
            loose: range.clone(),
            second_child: None,
        });
        if things.len() > LEAF_SIZE {
            if node.is_multiple_of(STEPS_PER_CHECK) {
                stop_if_cancelled();
            }
            self.nodes[node].spread.halve(things);
            let middle = range.start + range.len() / 2;
            self.split(range.start..middle);
            self.nodes[node].second_child = Some(self.nodes.len());
            self.split(middle..range.end);
        }
    }

    /// Moves to `taken` what `member` draws in, and `member` itself if it is still here.
    fn take_near(&mut self, member: &Thing, taken: &mut Vec<Thing<'a>>) {
        let before = taken.len();
        if self.nodes.is_empty() {
            self.take_among(0..self.left, member, taken);
        } else {
            self.take_under(0, member, taken);
        }
        self.left -= taken.len() - before;
    }

    fn take_under(&mut self, node: usize, member: &Thing, taken: &mut Vec<Thing<'a>>) {
        let (Node { spread, loose, second_child }, before) = (&self.nodes[node], taken.len());
        self.comparisons += 1;
        if loose.is_empty() || !member.may_draw_in(spread) {
            return;
        }
        match *second_child {
            Some(second) => {
                [node + 1, second].into_iter().for_each(|it| self.take_under(it, member, taken))
            }
            None => self.take_among(loose.clone(), member, taken),
        }
        self.nodes[node].loose.end -= taken.len() - before;
        // Where most things are alone, a refit for each would cost more than it saves.
        if taken[before..].iter().any(|it| it.index != member.index)
            || self.nodes[node].loose.is_empty()
        {
            self.refit(node);
        }
    }

    /// Bounds that still held what is gone would draw in the searches of all its neighbours.
    fn refit(&mut self, node: usize) {
        let Node { loose, second_child, .. } = &self.nodes[node];
        self.nodes[node].spread = match *second_child {
            Some(second) => self.nodes[node + 1].spread.union(&self.nodes[second].spread),
            None => Spread::of(&self.things[loose.clone()]),
        };
    }

    /// Those that are left move to the front of `range`.
    fn take_among(&mut self, range: Range<usize>, member: &Thing, taken: &mut Vec<Thing<'a>>) {
        self.comparisons += range.len();
        let mut end = range.end;
        for at in range.rev() {
            let other = &self.things[at];
            if other.index == member.index || member.draws_in(other) {
                taken.push(*other);
                end -= 1;
                self.things[at] = self.things[end];
            }
        }
    }
}

/// The indices in each chain of two or more, rising, and the chains by their first. `things` come by
/// rising index.
pub fn chains(things: Vec<Thing>) -> Vec<Vec<usize>> {
    counted_chains(things).0
}

/// With the number of comparisons that they took.
fn counted_chains(mut things: Vec<Thing>) -> (Vec<Vec<usize>>, usize) {
    let (mut chains, mut comparisons) = (Vec::<Vec<usize>>::new(), 0);
    let [_, .., last] = things[..] else { return (chains, comparisons) };
    let mut is_taken = vec![false; last.index + 1];
    things.sort_by_key(|it| it.family);
    let (mut shuffled, mut searches) = (Vec::with_capacity(things.len()), 0);
    let (mut waiting, mut chain) = (Vec::with_capacity(things.len()), Vec::new());
    for family in things.chunk_by(|a, b| a.family == b.family) {
        shuffled.clear();
        shuffled.extend_from_slice(family);
        let mut loose = Loose::new(&mut shuffled);
        // A thing of just half another's size draws it in, but not the reverse, so order matters.
        for first in family {
            if is_taken[first.index] {
                continue;
            }
            loose.take_near(first, &mut waiting);
            // The last found goes next, so a chain soon runs through a crowd and empties the tree.
            while let Some(member) = waiting.pop() {
                searches += 1;
                if searches % STEPS_PER_CHECK == 0 {
                    stop_if_cancelled();
                }
                is_taken[member.index] = true;
                chain.push(member.index);
                if member.index != first.index {
                    loose.take_near(&member, &mut waiting);
                }
            }
            if chain.len() > 1 {
                chain.sort_unstable();
                chains.push(chain.clone());
            }
            chain.clear();
        }
        comparisons += loose.comparisons;
    }
    chains.sort_unstable_by_key(|chain| chain[0]);
    (chains, comparisons)
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::StdRng};

    use super::*;

    /// People over a square, with the default reach unless one is given.
    fn crowd(
        count: usize,
        side_m: f64,
        reach_m: Option<f64>,
        top_speed_m_s: f64,
    ) -> Vec<Thing<'static>> {
        let mut random = StdRng::seed_from_u64(3);
        let thing = |index| {
            let centre = Vec3::new(random.random(), random.random(), 0.0) * side_m;
            Thing {
                index,
                family: ["", "", "cart"][random.random_range(0..3)],
                centre,
                velocity: Vec3::from_fn(|_, _| random.random_range(-1.0..1.0)) * top_speed_m_s,
                radius_m: [0.25, 0.5, 0.9, 1.0, 5.0][random.random_range(0..5)],
                reach_m: reach_m.unwrap_or(0.5 * centre.norm()),
                before: [None, None, Some(1), Some(2)][random.random_range(0..4)],
            }
        };
        (0..count).map(thing).collect()
    }

    fn by_comparing_all(mut loose: Vec<Thing>) -> Vec<Vec<usize>> {
        let mut chains = Vec::new();
        while !loose.is_empty() {
            let (mut chain, mut next) = (vec![loose.remove(0)], 0);
            while let Some(&member) = chain.get(next) {
                chain.extend(
                    loose.extract_if(.., |it| it.family == member.family && member.draws_in(it)),
                );
                next += 1;
            }
            let mut indices: Vec<usize> = chain.iter().map(|it| it.index).collect();
            indices.sort_unstable();
            chains.extend((indices.len() > 1).then_some(indices));
        }
        chains
    }

    #[test]
    fn the_tree_finds_the_chains_that_comparing_all_pairs_does() {
        for (count, side_m) in [(30, 2.0), (1500, 30.0)] {
            for (reach_m, speed_m_s) in
                [(Some(1.0), 0.0), (Some(3.0), 1.0), (None, 0.0), (None, 0.8)]
            {
                let things = crowd(count, side_m, reach_m, speed_m_s);
                let expected = by_comparing_all(things.clone());
                assert!(!expected.is_empty());
                assert_eq!(chains(things), expected, "{count} {reach_m:?} {speed_m_s}");
            }
        }
    }

    #[test]
    fn ten_times_the_things_take_far_fewer_than_a_hundred_times_the_comparisons() {
        let (sparse, dense, default) = ((200.0, Some(0.5)), (1.0, Some(5.0)), (200.0, None));
        for (side_m, reach_m) in [sparse, dense, default] {
            for speed_m_s in [0.0, 2.0, 30.0] {
                let [few, many] = [2000, 20_000]
                    .map(|count| counted_chains(crowd(count, side_m, reach_m, speed_m_s)).1);
                assert!(many < 20 * few, "{side_m} {reach_m:?} {speed_m_s}: {few} {many}");
            }
        }
    }
}
