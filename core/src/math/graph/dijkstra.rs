//! Shortest ways through a graph (Dijkstra 1959), found only as far as they are asked for.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::lists::NONE;
use super::paged::Paged;

/// A step from one node to another.
#[derive(Clone, Copy, Default)]
pub struct Edge {
    pub to: u32,
    pub length: f32,
    /// The caller's own name for it.
    pub tag: u32,
}

/// The shortest way to a node that has been found so far.
#[derive(Clone, Copy)]
pub struct ShortestWay {
    pub length: f32,
    /// That of its last edge, or `NONE` at a start.
    pub tag: u32,
}

pub struct Dijkstra {
    ways: Paged<ShortestWay>,
    /// A distance's bits, which sort as it does, and then a node.
    waiting: BinaryHeap<Reverse<u64>>,
}

impl Dijkstra {
    /// Among `count` nodes, from some that are at given distances.
    pub fn new(count: usize, starts: impl Iterator<Item = (u32, f32)>) -> Self {
        let ways = Paged::new(count, ShortestWay { length: f32::INFINITY, tag: NONE });
        let mut search = Self { ways, waiting: BinaryHeap::new() };
        starts.for_each(|(node, distance)| search.offer(node, distance, NONE));
        search
    }

    #[inline]
    pub fn way_to(&self, node: u32) -> ShortestWay {
        self.ways.get(node)
    }

    #[inline(always)]
    fn offer(&mut self, node: u32, distance: f32, tag: u32) {
        if distance < self.way_to(node).length {
            self.ways.set(node, ShortestWay { length: distance, tag });
            self.waiting.push(Reverse(u64::from(distance.to_bits()) << 32 | u64::from(node)));
        }
    }

    /// Goes on until every way up to the length `reach` is final. `steps` lists a node's
    /// edges. Where the search has stopped before changes none of those ways.
    pub fn advance<I: Iterator<Item = Edge>>(
        &mut self,
        steps: impl Fn(u32) -> I,
        reach: impl Fn(&Self) -> f32,
    ) {
        while let Some(&Reverse(bits)) = self.waiting.peek() {
            let (node, distance) = (bits as u32, f32::from_bits((bits >> 32) as u32));
            if distance > reach(self) {
                return;
            }
            self.waiting.pop();
            if distance == self.way_to(node).length {
                steps(node)
                    .for_each(|Edge { to, length, tag }| self.offer(to, distance + length, tag));
            }
        }
    }
}
