//! EditState: for save games, spawning and episode resets.

use std::collections::{BTreeMap, HashSet};

use super::envelope::check_together;
use crate::base::error::{Result, Within};
use crate::base::reflect::{Record, record};
use crate::base::validate::{instant, vector};
use crate::geometry::Vec3;
use crate::math::random::time_key;
use crate::state::saved;
use crate::world::Frame;

/// The index of `Sensor::Sight`.
const SIGHT: u32 = 0;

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
        /// The ids of entities that every agent forgets, with no event.
        forget: Vec<i64>;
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
    check_together(&request.states).within("states")?;
    let mut merged = saved::State::default();
    for (row, bytes) in request.states.iter().enumerate().filter(|(_, bytes)| !bytes.is_empty()) {
        let saved::State { agents, worlds } =
            saved::State::unseal(bytes).within_row("states", row)?;
        merged.agents.extend(agents);
        for (id, world) in worlds {
            let world =
                merged.worlds.remove(&id).into_iter().fold(world, |b, a| merge_worlds(a, b));
            merged.worlds.insert(id, world);
        }
    }
    select(&mut merged, &request.keep, &request.drop);
    let shift = &mut Shift {
        time_s: request.shift_time,
        offset: request.frame.vector_in(request.shift_origin),
    };
    merged.worlds.values_mut().for_each(|world| world.visit(shift));
    let forgotten = request.forget.iter().copied().collect();
    for mind in merged.agents.values_mut() {
        mind.visit(shift);
        if request.clear_memory {
            clear_memory(mind);
        }
        forget(mind, &forgotten);
    }
    if request.clear_memory {
        merged.worlds.clear();
    }
    Ok(EditStateResponse { state: merged.seal(), agents: merged.agents.into_keys().collect() })
}

/// The union of their sounds and flashes. Where both hold one, the world that has run further wins.
fn merge_worlds(a: saved::World, b: saved::World) -> saved::World {
    let (earlier, mut later) = if a.time_s <= b.time_s { (a, b) } else { (b, a) };
    if earlier.time_s == later.time_s {
        later.before_s = later.before_s.min(earlier.before_s);
    }
    let mut sounds = BTreeMap::new();
    for sound in earlier.sounds.into_iter().chain(later.sounds) {
        let key = (sound.start_s.is_none(), sound.id, sound.start_s.map(time_key));
        // Each was kept for long enough to reach the listeners in its own state.
        let kept_s = sounds.get(&key).map_or(0.0, |it: &saved::Emitter| it.linger_s);
        sounds.insert(key, saved::Emitter { linger_s: sound.linger_s.max(kept_s), ..sound });
    }
    let flashes = earlier.flashes.into_iter().chain(later.flashes);
    let flashes: BTreeMap<_, _> = flashes.map(|it| ((it.id, time_key(it.start_s)), it)).collect();
    saved::World {
        sounds: sounds.into_values().collect(),
        flashes: flashes.into_values().collect(),
        ..later
    }
}

/// A world goes with the last of its agents.
fn select(state: &mut saved::State, keep: &[i64], drop: &[i64]) {
    let [keep, drop] = [keep, drop].map(|ids| ids.iter().collect::<HashSet<_>>());
    if keep.is_empty() && drop.is_empty() {
        return;
    }
    state.agents.retain(|id, _| (keep.is_empty() || keep.contains(id)) && !drop.contains(id));
    let peopled: HashSet<i64> = state.agents.values().filter_map(|mind| mind.world).collect();
    state.worlds.retain(|id, _| peopled.contains(id));
}

struct Shift {
    time_s: f64,
    offset: Vec3,
}

impl saved::Visitor for Shift {
    fn time(&mut self, time_s: &mut f64) {
        *time_s += self.time_s;
    }

    fn point(&mut self, point_m: &mut saved::Point) {
        *point_m = (Vec3::from(*point_m) + self.offset).into();
    }
}

fn clear_memory(mind: &mut saved::Mind) {
    let saved::Mind { network, fear, interest, .. } = std::mem::take(mind);
    *mind = saved::Mind { network, fear, interest, ..saved::Mind::default() };
    [&mut mind.fear, &mut mind.interest]
        .into_iter()
        .flatten()
        .for_each(|lessons| lessons.activity.fill(0.0));
}

fn forget(mind: &mut saved::Mind, entities: &HashSet<i64>) {
    let stays = |track: &saved::Track| track.sensor != SIGHT || !entities.contains(&track.subject);
    if let Some(memory) = &mut mind.memory {
        memory.tracks.retain(stays);
        memory.aside.retain(stays);
    }
    mind.hearsay.retain(|told| stays(&told.track));
    mind.expectations.retain(stays);
    mind.unease.take_if(|it| it.sensor == SIGHT && entities.contains(&it.subject));
    if let Some(attention) = &mut mind.attention {
        attention.encounters.retain(|encounter| !entities.contains(&encounter.subject));
        for group in &mut attention.groups {
            group.members.retain(|member| !entities.contains(member));
        }
    }
    if let Some(gaze) = &mut mind.gaze {
        let is_forgotten = |subject: Option<i64>| subject.is_some_and(|id| entities.contains(&id));
        gaze.next.take_if(|next| is_forgotten(next.subject));
        gaze.fixations().filter(|it| is_forgotten(it.subject)).for_each(|it| it.subject = None);
    }
}
