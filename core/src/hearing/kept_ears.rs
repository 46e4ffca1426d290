//! Keeps each sensitivity that has been worked out, for all listeners with the same traits.

use std::collections::HashMap;
use std::sync::{Arc, PoisonError, RwLock};

use super::ear::{Sensitivity, hearing_traits};
use crate::math::checksum::Checksum;
use crate::world::Agent;

/// Each takes about 3 kB. Limen's own.
const MOST_KEPT: usize = 1024;

/// By the checksum of the traits.
type Kept = HashMap<u32, (Vec<f64>, Arc<Sensitivity>)>;

/// An exact cache: it changes no result. Clones share it.
#[derive(Clone, Default)]
pub struct KeptEars(Arc<RwLock<Kept>>);

impl KeptEars {
    pub fn of(&self, agent: &Agent) -> Arc<Sensitivity> {
        let mut sum = Checksum::default();
        sum.add(hearing_traits(agent));
        let (sum, kept) = (sum.finish(), self.0.read().unwrap_or_else(PoisonError::into_inner));
        if let Some((_, known)) =
            kept.get(&sum).filter(|it| hearing_traits(agent).eq(it.0.iter().copied()))
        {
            return Arc::clone(known);
        }
        drop(kept);
        let sensitivity = Arc::new(Sensitivity::of(agent));
        let mut kept = self.0.write().unwrap_or_else(PoisonError::into_inner);
        if kept.len() == MOST_KEPT {
            kept.clear();
        }
        kept.insert(sum, (hearing_traits(agent).collect(), Arc::clone(&sensitivity)));
        sensitivity
    }
}
