//! Shares attention's capacity among individuals, by novelty, salience and nearness to the focus.
//!
//! The zoom lens is Hill's. Its constants are Limen's own.

use crate::geometry::Vec3;
use crate::mind::awareness::Awareness;
use crate::mind::glimpse::{Familiarity, Glimpse};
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
/// A thing at this distance has twice the claim of one far off that looks the same.
const NEAR_M: f64 = 5.0;
/// So many things that were just made out still count as new: the span of visual short-term memory
/// (Luck & Vogel 1997).
const FRESH_SPAN: usize = 4;

/// One glimpse's claim on attention.
struct Claim {
    index: usize,
    strength: f64,
    familiarity: Familiarity,
}

/// Groups and individuals that can be perceived at once.
pub fn attention_capacity(tick: &AgentTick) -> usize {
    tick.task.attention_capacity.unwrap_or(DEFAULT_CAPACITY) as usize
}

/// Marks the individuals that get the room that `groups` leave. `focus` is a unit vector.
///
/// Half of that room is kept for what is new. What is known and still gets only what is left over.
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
    let mut claims: Vec<Claim> = Vec::with_capacity(glimpses.len());
    for (index, glimpse) in glimpses.iter().enumerate() {
        let chord = (glimpse.offset.try_normalize(0.0).unwrap_or(focus) - focus).norm() / LENS_RAD;
        let hold = match glimpse.id() {
            id if awareness.is_watching(id) => HOLD,
            // Taking it up again would raise events that bring nothing new.
            id if awareness.has_lost(id) && glimpse.familiarity != Familiarity::New => HOLD.recip(),
            _ => 1.0,
        };
        let nearness = 1.0 + NEAR_M * NEAR_M / glimpse.offset.norm_squared().max(1.0);
        let familiarity = match glimpse.familiarity {
            Familiarity::Settled if chord <= 1.0 => Familiarity::Active,
            other => other,
        };
        let strength = glimpse.salience * hold * nearness * (floor + 1.0 / (1.0 + chord * chord));
        claims.push(Claim { index, strength, familiarity });
    }
    claims.sort_by(|a, b| b.strength.total_cmp(&a.strength));
    let is_recent =
        |it: &&mut Claim| it.familiarity == Familiarity::New || glimpses[it.index].is_fresh;
    claims
        .iter_mut()
        .filter(is_recent)
        .take(FRESH_SPAN)
        .for_each(|it| it.familiarity = Familiarity::New);

    // An agent that can attend to only one thing stays with what its task wants.
    let is_absorbed = attention_capacity(tick) == 1 && glimpses[claims[0].index].wanted;
    let kept = if is_absorbed { 0 } else { room.div_ceil(2) };
    let mut count = 0;
    for (most, most_familiar) in
        [(kept, Familiarity::New), (room, Familiarity::Active), (room, Familiarity::Settled)]
    {
        for claim in claims.iter().filter(|claim| claim.familiarity <= most_familiar) {
            if count < most && !std::mem::replace(&mut glimpses[claim.index].attended, true) {
                count += 1;
            }
        }
    }
}
