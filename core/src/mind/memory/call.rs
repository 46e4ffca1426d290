//! Remember: brings the memories in a state up to date, and adds percepts to them.

use std::collections::BTreeMap;

use super::api::{Forgetting, Percept, RememberRequest, RememberResponse};
use super::belief::Facts;
use super::store::{Grip, Memory};
use super::track::{Track, TrackKey};
use crate::base::error::{Result, Within, invalid};
use crate::base::limits::{Limits, check_limit};
use crate::base::reflect::Record;
use crate::hearing::HearingReason;
use crate::state::{check_time, saved};
use crate::world::Level;

pub fn remember(request: &RememberRequest, limits: &Limits) -> Result<RememberResponse> {
    check_limit!(
        limits,
        rows,
        request.sightings.len() + request.bearings.len() + request.percepts.len()
    )?;
    request.validate()?;
    let RememberRequest { frame, time, .. } = *request;
    let mut state = saved::State::open(&request.state)?;
    let mut fresh = fresh_tracks(request)?;
    for &agent in fresh.keys() {
        state
            .agents
            .entry(agent)
            .or_default()
            .memory
            .get_or_insert_with(|| (&Memory::new(time)).into());
    }
    let mut response = RememberResponse::default();
    for (&agent, mind) in &mut state.agents {
        let Some(mut memory) = mind.memory.take().map(Memory::from) else { continue };
        check_time(time, agent, memory.time_s)?;
        memory.configure(request.capacity, request.retention);
        let mut forget = |track: &Track, reason| {
            response.forgotten.push(Forgetting {
                agent,
                subject: track.subject,
                sensor: track.sensor,
                reason,
            });
        };
        memory.expire(time, &mut forget);
        for Fresh { track, is_sighting } in fresh.remove(&agent).unwrap_or_default().into_values() {
            if is_sighting {
                memory.observe(track.clone(), Some(Facts::of_track(&track)), true);
            } else {
                memory.store(track);
            }
        }
        memory.evict(|_| Grip::Ordinary, &mut forget);
        response.records.extend(memory.tracks.iter().map(|track| track.row(agent, time, frame)));
        mind.memory = Some((&memory).into());
    }
    response.forgotten.sort_by_key(|row| (row.agent, row.subject, row.sensor));
    response.state = state.seal();
    Ok(response)
}

struct Fresh {
    track: Track,
    /// A sighting tells all that its level reveals. Other percepts tell only what they give.
    is_sighting: bool,
}

type Tracks = BTreeMap<TrackKey, Fresh>;

/// The percepts of a request, by agent.
fn fresh_tracks(request: &RememberRequest) -> Result<BTreeMap<i64, Tracks>> {
    // Of several events of one sound, the latest is kept.
    let mut bearings: Vec<_> = request
        .bearings
        .iter()
        .enumerate()
        .filter(|(_, row)| row.reason == HearingReason::Heard)
        .collect();
    bearings.sort_by(|(_, a), (_, b)| {
        (a.agent, a.sound).cmp(&(b.agent, b.sound)).then(b.start.total_cmp(&a.start))
    });
    bearings.dedup_by(|(_, earlier), (_, later)| {
        (earlier.agent, earlier.sound) == (later.agent, later.sound) && earlier.start < later.start
    });

    let seen = request.sightings.iter().enumerate().filter(|(_, row)| row.level > Level::Unseen);
    let seen = seen.map(|(row, sighting)| ("sightings", row, Percept::seen(sighting)));
    let heard =
        bearings.into_iter().map(|(row, bearing)| ("bearings", row, Percept::heard(bearing)));
    let given = request
        .percepts
        .iter()
        .enumerate()
        .map(|(row, percept)| ("percepts", row, percept.clone()));
    let mut fresh = BTreeMap::<i64, Tracks>::new();
    for (list, row, percept) in seen.chain(heard).chain(given) {
        let (agent, track) =
            (percept.agent, Track::of_percept(percept, request.time, request.frame));
        let (key, is_sighting) = (track.key(), list == "sightings");
        if let Some(twin) =
            fresh.entry(agent).or_default().insert(key, Fresh { track, is_sighting })
        {
            return Err(invalid(format_args!(
                "duplicate: agent {agent} perceives subject {} twice by one sensor",
                twin.track.subject
            )))
            .within_row(list, row);
        }
    }
    Ok(fresh)
}
