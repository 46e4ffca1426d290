//! Shortest ways through a graph (Dijkstra 1959), found only as far as they are asked for.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::lists::NONE;
use super::paged::Paged;

/// The shortest way to a node that has been found so far.
#[derive(Clone, Copy)]
pub struct ShortestWay {
    pub length: f32,
    /// The node before it, or `NONE` at a start.
    pub previous: u32,
}

pub struct Dijkstra {
    ways: Paged<ShortestWay>,
    /// A distance's bits, which sort as it does, and then a node.
    waiting: BinaryHeap<Reverse<u64>>,
}

impl Dijkstra {
    pub fn new(count: usize) -> Self {
        let ways = Paged::new(count, ShortestWay { length: f32::INFINITY, previous: NONE });
        Self { ways, waiting: BinaryHeap::new() }
    }

    /// Makes room for this many nodes in all.
    pub fn grow(&mut self, count: usize) {
        self.ways.grow(count);
    }

    #[inline]
    pub fn way_to(&self, node: u32) -> ShortestWay {
        self.ways.get(node)
    }

    #[inline(always)]
    pub fn offer(&mut self, node: u32, length: f32, previous: u32) {
        if length < self.way_to(node).length {
            self.ways.set(node, ShortestWay { length, previous });
            self.waiting.push(Reverse(u64::from(length.to_bits()) << 32 | u64::from(node)));
        }
    }

    /// The next node whose way is final, with its length, unless that is over `reach`. The caller
    /// then offers its neighbours. Where the search has stopped before changes no way.
    #[inline]
    pub fn settle_within(&mut self, reach: f32) -> Option<(u32, f32)> {
        loop {
            let Reverse(bits) = *self.waiting.peek()?;
            let (node, length) = (bits as u32, f32::from_bits((bits >> 32) as u32));
            if length > reach {
                return None;
            }
            self.waiting.pop();
            if length == self.way_to(node).length {
                return Some((node, length));
            }
        }
    }

    /// The node that will most likely be settled next.
    #[inline]
    pub fn upcoming(&self) -> Option<u32> {
        self.waiting.peek().map(|&Reverse(bits)| bits as u32)
    }

    /// Whether all ways of up to this length have been settled.
    pub fn is_final_to(&self, length: f32) -> bool {
        self.waiting.peek().is_none_or(|Reverse(bits)| f32::from_bits((bits >> 32) as u32) > length)
    }

    pub fn bytes(&self) -> usize {
        self.ways.bytes() + self.waiting.capacity() * size_of::<u64>()
    }
}
