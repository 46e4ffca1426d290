//! Keeps, from call to call, which rays from lamps to bodies the scenes block.
//!
//! Those rays are nearly all the cost of lighting, and depend only on the scenes, the body and where
//! the lamp is. All else is worked out afresh along the rays that are open, so a door, a walker or a
//! flickering flame spoils nothing. The constants are Limen's own, and change only the speed.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use super::likely_blockers::LikelyBlockers;
use crate::geometry::{Axes, Cuboid, Vec3};
use crate::scene::Key;
use crate::world::Entity;

/// One entry has a bit for each of this many consecutive lamps.
pub const LAMPS_PER_ENTRY: usize = u64::BITS as usize;
/// They fill a table of 7 MB.
const MOST_ENTRIES: usize = 28_000;
/// Once in this many calls, a full table drops the entries that none of them used.
const SWEEP_CALLS: u64 = 64;

/// An exact cache of shadows. It changes how long lighting takes, and never a result.
#[derive(Default)]
pub struct KeptLight(Mutex<Table>, OnceLock<LikelyBlockers>);

#[derive(Default)]
struct Table {
    /// The number of the last call.
    call: u64,
    scenes: Option<Key>,
    lamps: Vec<LampHistory>,
    /// By world, entity and run of lamps.
    entries: HashMap<(i64, i64, usize), Entry>,
    traced_rays: u64,
    reused_rays: u64,
}

#[derive(Clone, Copy)]
struct LampHistory {
    position_bits: [u64; 3],
    /// Neither it nor the scenes have moved since this call.
    still_since: u64,
}

struct Entry {
    body_bits: [[u64; 3]; 5],
    in_scene: bool,
    /// The call in which the rays held.
    call: u64,
    rays: ShadowRays,
}

/// For each height on one body, a bit for each lamp of one run.
#[derive(Clone, Copy, Default)]
pub struct ShadowRays {
    known: [u64; 3],
    open: [u64; 3],
    traced: u32,
}

/// One call's use of the cache. It has its own copy of the history, since calls may overlap.
pub struct KeptLightLease<'a> {
    kept: &'a KeptLight,
    call: u64,
    lamps: Vec<LampHistory>,
}

fn bits(vector: Vec3) -> [u64; 3] {
    [vector.x, vector.y, vector.z].map(f64::to_bits)
}

fn body_bits(body: &Cuboid) -> [[u64; 3]; 5] {
    let Cuboid { centre, axes: Axes { forward, left, up }, half_size } = *body;
    [centre, forward, left, up, half_size].map(bits)
}

fn lamp_bit(lamp: usize) -> u64 {
    1 << (lamp % LAMPS_PER_ENTRY)
}

impl ShadowRays {
    pub fn is_known(&self, lamp: usize, sample: usize) -> bool {
        self.known[sample] & lamp_bit(lamp) != 0
    }

    pub fn is_open(&self, lamp: usize, sample: usize) -> bool {
        self.open[sample] & lamp_bit(lamp) != 0
    }

    pub fn record(&mut self, lamp: usize, sample: usize, is_open: bool) {
        self.known[sample] |= lamp_bit(lamp);
        self.open[sample] |= lamp_bit(lamp) * u64::from(is_open);
        self.traced += 1;
    }
}

impl KeptLight {
    fn table(&self) -> MutexGuard<'_, Table> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Starts a call that has these scenes, and lamps at these positions.
    pub(super) fn lease(
        &self,
        scenes: Key,
        positions: impl Iterator<Item = Vec3>,
    ) -> KeptLightLease<'_> {
        let table = &mut *self.table();
        table.call += 1;
        let call = table.call;
        if table.scenes.replace(scenes) != Some(scenes) {
            table.lamps.clear();
        }
        let history = |(index, position_bits)| {
            let before: Option<&LampHistory> = table.lamps.get(index);
            let unmoved = before.filter(|it| it.position_bits == position_bits);
            LampHistory { position_bits, still_since: unmoved.map_or(call, |it| it.still_since) }
        };
        table.lamps = positions.map(bits).enumerate().map(history).collect();
        if table.entries.len() >= MOST_ENTRIES && call.is_multiple_of(SWEEP_CALLS) {
            table.entries.retain(|_, entry| entry.call + SWEEP_CALLS >= call);
        }
        KeptLightLease { kept: self, call, lamps: table.lamps.clone() }
    }

    /// How many rays were traced, and how many reused, since this was last asked.
    #[cfg(test)]
    pub(super) fn take_counts(&self) -> (u64, u64) {
        let table = &mut *self.table();
        (std::mem::take(&mut table.traced_rays), std::mem::take(&mut table.reused_rays))
    }
}

impl KeptLightLease<'_> {
    pub fn blockers(&self) -> &LikelyBlockers {
        self.kept.1.get_or_init(LikelyBlockers::default)
    }

    /// What still holds of the rays from `lamps`, which are all of one run.
    pub fn recall(&self, entity: &Entity, body: &Cuboid, lamps: &[usize]) -> ShadowRays {
        let table = &mut *self.kept.table();
        let holds = |entry: &&Entry| {
            entry.call <= self.call
                && entry.in_scene == entity.in_scene
                && entry.body_bits == body_bits(body)
        };
        let Some(entry) = table.entries.get(&entry_key(entity, lamps)).filter(holds) else {
            return ShadowRays::default();
        };
        let unmoved = lamps.iter().filter(|&&lamp| self.lamps[lamp].still_since <= entry.call);
        let valid = unmoved.fold(0, |bits, &lamp| bits | lamp_bit(lamp));
        let [known, open] =
            [entry.rays.known, entry.rays.open].map(|it| it.map(|bits| bits & valid));
        table.reused_rays += known.iter().map(|bits| u64::from(bits.count_ones())).sum::<u64>();
        ShadowRays { known, open, traced: 0 }
    }

    pub fn keep(&self, entity: &Entity, body: &Cuboid, lamps: &[usize], rays: ShadowRays) {
        let (table, key) = (&mut *self.kept.table(), entry_key(entity, lamps));
        table.traced_rays += u64::from(rays.traced);
        if table.entries.len() < MOST_ENTRIES || table.entries.contains_key(&key) {
            let (body_bits, in_scene) = (body_bits(body), entity.in_scene);
            table.entries.insert(key, Entry { body_bits, in_scene, call: self.call, rays });
        }
    }
}

fn entry_key(entity: &Entity, lamps: &[usize]) -> (i64, i64, usize) {
    (entity.world, entity.id, lamps[0] / LAMPS_PER_ENTRY)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_table_stops_growing_and_later_makes_room() {
        let (kept, scenes) = (KeptLight::default(), Key::named("level").finish());
        let body = Cuboid::new(Vec3::zeros(), Axes::WORLD, Vec3::repeat(1.0));
        let lease = || kept.lease(scenes, [Vec3::z()].into_iter());
        let keep = |lease: &KeptLightLease, id| {
            lease.keep(&Entity { id, ..Entity::default() }, &body, &[0], ShadowRays::default());
        };
        let first = lease();
        (0..2 * MOST_ENTRIES as i64).for_each(|id| keep(&first, id));
        assert_eq!(kept.table().entries.len(), MOST_ENTRIES);
        (0..2 * SWEEP_CALLS).for_each(|_| keep(&lease(), 7));
        assert_eq!(kept.table().entries.len(), 1);
    }
}
