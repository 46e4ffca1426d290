//! Shares attention's capacity among individuals, by salience and by nearness to the focus.
//!
//! The zoom lens is Hill's. Its constants are Limen's own.

use crate::geometry::Vec3;
use crate::mind::awareness::Awareness;
use crate::mind::glimpse::Glimpse;
use crate::mind::memory::Memory;
use crate::mind::tick::AgentTick;
use crate::world::Behaviour;

/// Groups and individuals together.
const DEFAULT_CAPACITY: u32 = 16;
/// The lens falls to half this far from its middle.
const LENS_RAD: f64 = 0.035;
/// What is left of it everywhere else, except during a search.
const LENS_FLOOR: f64 = 0.5;
/// What is already attended keeps its place against rivals up to this much stronger.
const HOLD: f64 = 2.0;

/// Groups and individuals that can be perceived at once.
pub fn attention_capacity(tick: &AgentTick) -> usize {
    tick.task.attention_capacity.unwrap_or(DEFAULT_CAPACITY) as usize
}

/// Marks the individuals that get the room that `groups` leave. `focus` is a unit vector.
pub fn select_attended(
    glimpses: &mut [Glimpse],
    groups: usize,
    focus: Vec3,
    awareness: &Awareness,
    memory: &Memory,
    tick: &AgentTick,
) {
    let room = (attention_capacity(tick) - groups).min(memory.capacity as usize);
    if glimpses.len() <= room {
        return glimpses.iter_mut().for_each(|glimpse| glimpse.attended = true);
    }
    let floor = if tick.task.behaviour == Behaviour::Search { 0.0 } else { LENS_FLOOR };
    let claim = |glimpse: &Glimpse| {
        let chord = (glimpse.offset.try_normalize(0.0).unwrap_or(focus) - focus).norm() / LENS_RAD;
        let hold = if awareness.encounter(glimpse.id()).is_some() { HOLD } else { 1.0 };
        glimpse.salience * hold * (floor + 1.0 / (1.0 + chord * chord))
    };
    let mut claims: Vec<(f64, usize)> = glimpses.iter().map(claim).zip(0..).collect();
    claims.select_nth_unstable_by(room, |a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    claims[..room].iter().for_each(|&(_, index)| glimpses[index].attended = true);
}
