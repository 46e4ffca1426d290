//! Finds the sounds that mask at a moment, without going through them all.
//!
//! It is a k-d tree over when each sound starts and stops masking. A node whose sounds all mask
//! stands for them.

use std::ops::Range;

use crate::hearing::masking::{Moment, Span};
use crate::runtime::cancellation::stop_if_cancelled;

const LEAF_SIZE: usize = 8;

/// Some of the maskers.
#[derive(Clone, Copy)]
pub enum Piece {
    Sound(usize),
    /// All the sounds under this node.
    Node(usize),
}

struct Member {
    sound: usize,
    /// From and until when it masks.
    ends_s: [f64; 2],
}

struct Node {
    members: Range<usize>,
    /// When any of them masks, and when all do.
    any_s: [f64; 2],
    all_s: [f64; 2],
    /// The first node that is not below this one.
    skip_to: usize,
}

pub struct MaskerTree {
    /// Grouped by leaf.
    members: Vec<Member>,
    /// Of each sound, in `members`.
    places: Vec<usize>,
    /// Depth first.
    nodes: Vec<Node>,
}

impl MaskerTree {
    /// There must be at least one span.
    pub fn new(spans: &[Option<Span>]) -> Self {
        let always_s = [f64::NEG_INFINITY, f64::INFINITY];
        let member = |(sound, span): (usize, &Option<Span>)| Member {
            sound,
            ends_s: span.map_or(always_s, |it| [it.onset_s, it.masks_until_s()]),
        };
        let members = spans.iter().enumerate().map(member).collect();
        let mut tree = Self { members, places: vec![0; spans.len()], nodes: Vec::new() };
        tree.split(0..spans.len(), 0);
        for (place, member) in tree.members.iter().enumerate() {
            tree.places[member.sound] = place;
        }
        tree
    }

    fn split(&mut self, range: Range<usize>, end: usize) {
        let (node, members) = (self.nodes.len(), &mut self.members[range.clone()]);
        let (mut any_s, mut all_s) = (members[0].ends_s, members[0].ends_s);
        for &Member { ends_s: [from_s, until_s], .. } in &*members {
            any_s = [any_s[0].min(from_s), any_s[1].max(until_s)];
            all_s = [all_s[0].max(from_s), all_s[1].min(until_s)];
        }
        self.nodes.push(Node { members: range.clone(), any_s, all_s, skip_to: node + 1 });
        if members.len() <= LEAF_SIZE {
            return members.sort_unstable_by_key(|it| it.sound);
        }
        stop_if_cancelled();
        let half = members.len() / 2;
        members.select_nth_unstable_by(half, |a, b| {
            a.ends_s[end].total_cmp(&b.ends_s[end]).then(a.sound.cmp(&b.sound))
        });
        self.split(range.start..range.start + half, 1 - end);
        self.split(range.start + half..range.end, 1 - end);
        self.nodes[node].skip_to = self.nodes.len();
    }

    fn is_leaf(&self, node: usize) -> bool {
        self.nodes[node].skip_to == node + 1
    }

    /// A total for each node. `join` adds its second argument to its first.
    pub fn totals<T: Clone>(&self, of: impl Fn(usize) -> T, join: impl Fn(&mut T, &T)) -> Vec<T> {
        let (count, mut totals) = (self.nodes.len(), Vec::<T>::with_capacity(self.nodes.len()));
        // Children come before their parents while the list is built.
        for (node, Node { members, .. }) in self.nodes.iter().enumerate().rev() {
            let mut total;
            if self.is_leaf(node) {
                total = of(self.members[members.start].sound);
                self.members[members.clone()][1..]
                    .iter()
                    .for_each(|it| join(&mut total, &of(it.sound)));
            } else {
                total = totals[count - 1 - (node + 1)].clone();
                join(&mut total, &totals[count - 1 - self.nodes[node + 1].skip_to]);
            }
            totals.push(total);
        }
        totals.reverse();
        totals
    }

    /// Visits pieces that together hold each masker once. A sound does not mask its own moment.
    pub fn each_piece(&self, Moment { sound, time_s }: Moment, mut visit: impl FnMut(Piece)) {
        let holds = |[from_s, until_s]: [f64; 2]| {
            time_s.is_infinite() || (from_s..=until_s).contains(&time_s)
        };
        let (own_place, mut next) = (self.places.get(sound), 0);
        while let Some(Node { members, any_s, all_s, skip_to }) = self.nodes.get(next) {
            if holds(*all_s) && !own_place.is_some_and(|place| members.contains(place)) {
                visit(Piece::Node(next));
            } else if holds(*any_s) && self.is_leaf(next) {
                let maskers = self.members[members.clone()]
                    .iter()
                    .filter(|it| it.sound != sound && holds(it.ends_s));
                maskers.for_each(|it| visit(Piece::Sound(it.sound)));
            } else if holds(*any_s) {
                next += 1;
                continue;
            }
            next = *skip_to;
        }
    }

    /// In no particular order.
    pub fn each_masker(&self, moment: Moment, mut visit: impl FnMut(usize)) {
        self.each_piece(moment, |piece| match piece {
            Piece::Sound(sound) => visit(sound),
            Piece::Node(node) => {
                self.members[self.nodes[node].members.clone()].iter().for_each(|it| visit(it.sound))
            }
        });
    }

    /// Of the maskers.
    pub fn count(&self, moment: Moment) -> usize {
        let mut count = 0;
        self.each_piece(moment, |piece| match piece {
            Piece::Sound(_) => count += 1,
            Piece::Node(node) => count += self.nodes[node].members.len(),
        });
        count
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::StdRng};

    use super::*;

    fn random_spans(count: usize, random: &mut StdRng) -> Vec<Option<Span>> {
        let mut tenths = |most: u32| f64::from(random.random_range(1..most)) / 10.0;
        let mut span = || Span { onset_s: tenths(40), duration_s: tenths(15), ring_s: tenths(3) };
        (0..count).map(|n| (n % 9 != 3).then(&mut span)).collect()
    }

    #[test]
    fn the_pieces_hold_each_masker_once() {
        let mut random = StdRng::seed_from_u64(4);
        for count in 1..120 {
            let spans = random_spans(count, &mut random);
            let tree = MaskerTree::new(&spans);
            let totals = tree.totals(|sound| 1_u128 << sound, |sum, more| *sum += more);
            // The last is a probe, which is not in the tree.
            for sound in 0..=count {
                let time_s =
                    if sound % 7 == 0 { f64::INFINITY } else { (sound % 60) as f64 / 10.0 };
                let moment = Moment { sound, time_s };
                let plain = (0..count).filter(|&n| n != sound && moment.is_masked_by(spans[n]));
                let (mut sum, mut listed) = (0, Vec::new());
                tree.each_piece(moment, |piece| match piece {
                    Piece::Sound(sound) => sum += 1 << sound,
                    Piece::Node(node) => sum += totals[node],
                });
                assert_eq!(sum, plain.clone().map(|n| 1 << n).sum::<u128>());
                tree.each_masker(moment, |masker| listed.push(masker));
                assert_eq!(tree.count(moment), listed.len());
                listed.sort_unstable();
                assert_eq!(listed, Vec::from_iter(plain));
            }
        }
    }

    #[test]
    fn thousands_of_maskers_come_in_few_pieces() {
        let pieces = |spans: &[Option<Span>]| {
            let mut count = 0;
            MaskerTree::new(spans).each_piece(Moment { sound: 5, time_s: 2.05 }, |_| count += 1);
            count
        };
        assert_eq!(pieces(&[None; 8192]), 10 + LEAF_SIZE - 1);
        let scattered = pieces(&random_spans(8192, &mut StdRng::seed_from_u64(5)));
        assert!((10..200).contains(&scattered), "{scattered}");
    }
}
