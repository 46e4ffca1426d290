//! Adjacency lists in compressed sparse row form.

use serde::{Deserialize, Serialize};

/// Stands for no node.
pub const NONE: u32 = u32::MAX;

/// A list for each of a range of owners, in one allocation.
#[derive(Serialize, Deserialize)]
pub struct AdjacencyLists<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy + Default> AdjacencyLists<T> {
    /// From (owner, item), keeping their order.
    pub fn new(owners: usize, entries: impl Iterator<Item = (u32, T)> + Clone) -> Self {
        let mut starts = vec![0; owners + 1];
        entries.clone().for_each(|(owner, _)| starts[owner as usize + 1] += 1);
        (0..owners).for_each(|owner| starts[owner + 1] += starts[owner]);
        let (mut next, mut items) = (starts.clone(), vec![T::default(); starts[owners] as usize]);
        for (owner, item) in entries {
            items[next[owner as usize] as usize] = item;
            next[owner as usize] += 1;
        }
        Self { starts, items }
    }

    #[inline]
    pub fn of(&self, owner: u32) -> &[T] {
        &self.items[self.starts[owner as usize] as usize..self.starts[owner as usize + 1] as usize]
    }

    /// Where an owner's list is among all the lists in a row.
    #[inline]
    pub fn start(&self, owner: u32) -> usize {
        self.starts[owner as usize] as usize
    }

    /// All the lists in a row, each of them sorted.
    pub fn into_sorted<K: Ord>(mut self, key: impl Fn(&T) -> K) -> Vec<T> {
        for ends in self.starts.windows(2) {
            self.items[ends[0] as usize..ends[1] as usize].sort_by_key(&key);
        }
        self.items
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.starts.as_slice()) + size_of_val(self.items.as_slice())
    }
}
