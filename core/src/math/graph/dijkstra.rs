//! Shortest ways through a graph (Dijkstra 1959), found only as far as they are asked for.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::lists::NONE;
use super::paged::Paged;

pub struct Dijkstra {
    ways: Paged<(f32, u32)>,
    /// A distance's bits, which sort as it does, and then a node.
    waiting: BinaryHeap<Reverse<u64>>,
}

impl Dijkstra {
    /// Among `count` nodes, from some that are at given distances.
    pub fn new(count: usize, starts: impl Iterator<Item = (u32, f32)>) -> Self {
        let ways = Paged::new(count, (f32::INFINITY, NONE));
        let mut search = Self { ways, waiting: BinaryHeap::new() };
        starts.for_each(|(node, distance)| search.offer(node, distance, NONE));
        search
    }

    /// The least distance found so far, and the tag of the last step there.
    #[inline]
    pub fn way_to(&self, node: u32) -> (f32, u32) {
        self.ways.get(node)
    }

    #[inline(always)]
    fn offer(&mut self, node: u32, distance: f32, tag: u32) {
        if distance < self.way_to(node).0 {
            self.ways.set(node, (distance, tag));
            self.waiting.push(Reverse(u64::from(distance.to_bits()) << 32 | u64::from(node)));
        }
    }

    /// Goes on until every way up to the length `reach` is final. `steps` lists a node's
    /// (neighbour, length, tag). Where the search has stopped before changes none of those ways.
    pub fn advance<I: Iterator<Item = (u32, f32, u32)>>(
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
            if distance == self.way_to(node).0 {
                steps(node)
                    .for_each(|(next, length, tag)| self.offer(next, distance + length, tag));
            }
        }
    }
}
