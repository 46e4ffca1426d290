//! When an agent with a refresh looks.

use super::tick::AgentTick;
use crate::state::saved;

/// Two to the 64th over the golden ratio. Its multiples spread consecutive ids evenly.
const GOLDEN: u64 = 0x9E37_79B9_7F4A_7C15;

#[derive(Clone, Copy, Debug, Default)]
pub struct Schedule {
    /// When it last looked, unless that was at its last tick.
    pub looked_s: Option<f64>,
    /// Whether something urgent showed at its last tick, so that it must see what has become of it.
    pub is_watchful: bool,
}

/// Whether something that is done every `period_s`, on a phase that follows from `id`, falls in
/// this tick.
#[inline]
pub fn is_due(id: i64, period_s: f64, tick: &AgentTick) -> bool {
    let phase = (id.cast_unsigned().wrapping_mul(GOLDEN) >> 32) as f64 / (1u64 << 32) as f64;
    let count = |time_s: f64| (time_s / period_s + phase).floor();
    tick.now_s - tick.last_tick_s >= period_s || count(tick.now_s) != count(tick.last_tick_s)
}

impl Schedule {
    /// Whether the agent looks at this tick, whatever there is to see.
    pub fn calls_for_look(&self, tick: &AgentTick) -> bool {
        let AgentTick { agent, task, .. } = tick;
        tick.is_first
            || self.is_watchful
            || task.reward > 0.0
            || task.collided
            || is_due(agent.id, agent.refresh, tick)
    }

    pub fn note(&mut self, has_looked: bool, is_watchful: bool, tick: &AgentTick) {
        *self = Self { looked_s: (!has_looked).then_some(tick.before_s), is_watchful };
    }

    pub fn save_into(&self, mind: &mut saved::Mind) {
        (mind.looked_s, mind.watchful) = (self.looked_s, self.is_watchful);
    }
}
