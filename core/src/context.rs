//! What every call is given besides its request. None of it changes a result.

use std::sync::Arc;

use crate::base::error::Result;
use crate::base::limits::Limits;
use crate::geometry::spatial_order;
use crate::runtime::scouting::Scouting;
use crate::runtime::workers::Workers;
use crate::scene::{Archive, PlacedScene, PlacedScenes, SceneCache};
use crate::world::{Agent, Environment, Frame};

/// The limits, the threads and the cache of scenes of one engine.
pub struct Context {
    pub limits: Limits,
    pub workers: Workers,
    pub cache: SceneCache,
}

impl Context {
    pub fn new(threads: usize, limits: Limits, archive: Option<Arc<dyn Archive>>) -> Self {
        Self {
            workers: Workers::new(threads),
            cache: SceneCache::new(limits.cache_bytes, archive),
            limits,
        }
    }

    /// Finds or builds the scenes of a request, and places them with its boxes and volumes.
    pub fn place_scenes(
        &self,
        frame: Frame,
        scenes: &[PlacedScene],
        environment: &Environment,
    ) -> Result<PlacedScenes> {
        PlacedScenes::new(frame, scenes, environment, &self.cache, &self.limits)
    }

    /// What `job` gives for each agent's index, in order. `work` counts their pairs or rays.
    pub fn each_agent<S: Default, R: Send>(
        &self,
        agents: &[&Agent],
        work: u64,
        job: impl Fn(usize, &mut S) -> R + Sync,
    ) -> Vec<R> {
        self.workers.each(&working_order(agents), work, job)
    }

    /// The rows that `fill` appends for each agent's index, in order, within the limit on rows.
    pub fn agent_rows<S: Default, R: Send>(
        &self,
        agents: &[&Agent],
        work: u64,
        scouting: Scouting,
        fill: impl Fn(usize, &mut S, &mut Vec<R>) + Sync,
    ) -> Result<Vec<R>> {
        self.workers.rows(&working_order(agents), work, scouting, &self.limits, fill)
    }
}

/// Agents that are near each other in one world use the same things, which then stay in the
/// processor's cache.
fn working_order(agents: &[&Agent]) -> Vec<usize> {
    let mut order = spatial_order(agents.iter().map(|agent| agent.position.into()));
    order.sort_by_key(|&index| agents[index].world);
    order
}
