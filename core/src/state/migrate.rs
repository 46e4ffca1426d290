//! Brings the states of earlier releases up to the present version.

use crate::state::saved;

/// Version 2 only adds fields. The sounds that version 1 kept with each listener move to their
/// world's table at the listener's next tick.
pub fn from_version_1(state: &mut saved::State) {
    for attention in state.agents.values_mut().filter_map(|mind| mind.attention.as_mut()) {
        for encounter in &mut attention.encounters {
            encounter.glimpsed_s = attention.time_s - encounter.unseen_s;
            encounter.unchanged_s = (encounter.progress >= 1.0).then_some(attention.time_s);
        }
    }
}
