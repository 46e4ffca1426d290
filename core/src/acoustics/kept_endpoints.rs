//! Keeps the searches from still sources, for as long as their world stays as it is.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::sync::Arc;

use super::arrival::Transducer;
use super::endpoint::Endpoint;
use super::propagation::Propagation;
use crate::scene::Key;

/// What one session may keep. Limen's own.
const MOST_BYTES: usize = 128 << 20;

/// By world, the bits of the position, and the entity.
type Endpoints = HashMap<(i64, [u64; 3], Option<i64>), (Key, Arc<Endpoint>)>;

/// An exact cache: it changes no result.
#[derive(Clone, Default)]
pub struct KeptEndpoints {
    /// Those of the tick before, and those of this one.
    earlier: Endpoints,
    now: Endpoints,
}

impl KeptEndpoints {
    /// Gives the endpoints of one world at this tick.
    pub fn of_world(
        &mut self,
        propagation: &Propagation,
        world: i64,
    ) -> impl FnMut(Transducer) -> Arc<Endpoint> {
        let key = LazyCell::new(move || propagation.key(world));
        move |transducer| {
            if propagation.is_free(world) {
                return Arc::new(Endpoint::new(transducer, world));
            }
            let name = (world, transducer.position.map(f64::to_bits).into(), transducer.entity);
            let kept = self
                .earlier
                .remove(&name)
                .filter(|it| it.0 == *key && it.1.transducer == transducer);
            let endpoint =
                kept.map_or_else(|| Arc::new(Endpoint::new(transducer, world)), |it| it.1);
            self.now.insert(name, (*key, Arc::clone(&endpoint)));
            endpoint
        }
    }

    /// Keeps those that this tick has used, as far as there is room.
    pub fn end_tick(&mut self) {
        let mut bytes = 0;
        self.now.retain(|_, (_, endpoint)| {
            bytes += endpoint.bytes();
            bytes <= MOST_BYTES
        });
        std::mem::swap(&mut self.earlier, &mut self.now);
        self.now.clear();
    }
}
