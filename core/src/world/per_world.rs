//! Sorts things into the parallel worlds of a request.

use std::collections::BTreeMap;

use super::agent::Agent;
use crate::base::error::Result;
use crate::base::limits::{Limits, check_limit};
use crate::geometry::{Bounds, SpatialIndex};

/// Things by the world that they are in, each world with its own index.
pub struct PerWorld<T> {
    worlds: BTreeMap<i64, SpatialIndex<T>>,
    empty: SpatialIndex<T>,
}

impl<T> PerWorld<T> {
    /// From (world, thing), keeping their order.
    pub fn new(
        things: impl IntoIterator<Item = (i64, T)>,
        bounds_of: impl Fn(&T) -> Bounds,
    ) -> Self {
        let mut lists = BTreeMap::<i64, Vec<T>>::new();
        for (world, thing) in things {
            lists.entry(world).or_default().push(thing);
        }
        let worlds = lists
            .into_iter()
            .map(|(world, list)| (world, SpatialIndex::new(list, &bounds_of)))
            .collect();
        Self { worlds, empty: SpatialIndex::default() }
    }

    pub fn get(&self, world: i64) -> &SpatialIndex<T> {
        self.worlds.get(&world).unwrap_or(&self.empty)
    }

    /// Counts the pairs of an agent and a thing in its world, and refuses too many.
    pub fn pairs_with(&self, agents: &[&Agent], limits: &Limits) -> Result<u64> {
        let pairs = agents.iter().map(|agent| self.get(agent.world).items().len() as u64).sum();
        check_limit!(limits, pairs, pairs)?;
        Ok(pairs)
    }
}
