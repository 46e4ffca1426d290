//! EditState: for save games, spawning and episode resets.

use std::collections::HashSet;

use crate::base::error::{Result, Within};
use crate::base::reflect::{Record, record};
use crate::base::validate::{instant, vector};
use crate::geometry::Vec3;
use crate::state::saved;
use crate::world::Frame;

record! {
    /// Changes states, in the order of these fields.
    pub struct EditStateRequest {
        /// The axes and unit of `shift_origin`.
        frame: Frame;
        /// Merged into one. Where several hold an agent, the last wins.
        states: Vec<Vec<u8>>;
        /// The ids of the agents to keep. Default: all.
        keep: Vec<i64>;
        /// The ids of agents to drop.
        drop: Vec<i64>;
        /// Added to every time, in seconds.
        shift_time: f64 => instant;
        /// Added to every position.
        shift_origin: [f64; 3] => vector;
        /// Clears all but what was learnt, so that time may start again.
        clear_memory: bool;
    }
}

record! {
    /// The answer to [`EditStateRequest`].
    pub struct EditStateResponse {
        /// For the next call.
        state: Vec<u8>;
        /// The ids of the agents in it, sorted.
        agents: Vec<i64>;
    }
}

pub fn edit_state(request: &EditStateRequest) -> Result<EditStateResponse> {
    request.validate()?;
    let mut merged = saved::State::default();
    for (row, bytes) in request.states.iter().enumerate().filter(|(_, bytes)| !bytes.is_empty()) {
        merged.agents.extend(saved::State::unseal(bytes).within_row("states", row)?.agents);
    }
    let [keep, drop] = [&request.keep, &request.drop].map(|ids| ids.iter().collect::<HashSet<_>>());
    merged.agents.retain(|id, _| (keep.is_empty() || keep.contains(id)) && !drop.contains(id));
    let offset = request.frame.vector_in(request.shift_origin);
    for mind in merged.agents.values_mut() {
        mind.each_time_and_point(
            |time| *time += request.shift_time,
            |point| *point = (Vec3::from(*point) + offset).into(),
        );
        if request.clear_memory {
            let saved::Mind { network, fear, interest, .. } = std::mem::take(mind);
            *mind = saved::Mind { network, fear, interest, ..saved::Mind::default() };
            [&mut mind.fear, &mut mind.interest]
                .into_iter()
                .flatten()
                .for_each(|lessons| lessons.activity.fill(0.0));
        }
    }
    Ok(EditStateResponse { state: merged.seal(), agents: merged.agents.into_keys().collect() })
}
