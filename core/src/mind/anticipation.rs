//! Holds beliefs about what is out of sight against what the agent knows and sees of the level.
//!
//! The constants are Limen's own.

use super::awareness::Awareness;
use super::glimpse::Glimpse;
use super::memory::{Memory, PREDICTION_S, Sensor, Track};
use super::tick::AgentTick;
use crate::geometry::{Segment, Vec3};
use crate::scene::PlacedScenes;
use crate::vision::{Expected, Prospect, Viewpoint, luck};

/// The place of a thing that is out of sight is checked this often.
const CHECK_S: f64 = 0.25;
/// A thing is expected to stop this far short of a wall.
const STANDOFF_M: f64 = 0.3;

/// Weakens each belief whose place is seen empty, and tells `awareness` of what fails to show.
pub fn check_places(
    memory: &mut Memory,
    awareness: &mut Awareness,
    glimpses: &[Glimpse],
    viewpoint: Viewpoint,
    tick: &AgentTick,
) {
    for track in memory.tracks.iter_mut().filter(|track| !track.is_vacated) {
        if track.appearance.is_none() || !is_check_due(track, tick) {
            continue;
        }
        let glimpse = glimpses.binary_search_by_key(&track.subject, Glimpse::id).ok();
        if glimpse.is_some_and(|index| glimpses[index].is_placed) {
            continue;
        }
        let prospect = prospect_of(track, track.predicted_at(tick.now_s), viewpoint, tick);
        if prospect == Prospect::Open {
            track.vacate();
        }
        if prospect != Prospect::Unobserved && glimpse.is_none() {
            awareness.miss(track.subject);
        }
    }
}

/// Whether a thing has been out of sight for long enough, and this tick has one of its checks.
pub(super) fn is_check_due(track: &Track, tick: &AgentTick) -> bool {
    let checks = |time_s: f64| ((time_s - track.time_s - tick.task.lose_after) / CHECK_S).floor();
    checks(tick.now_s) >= 0.0 && checks(tick.now_s) > checks(tick.before_s)
}

/// Whether the thing would show, were it at `position`.
pub(super) fn prospect_of(
    track: &Track,
    position: Vec3,
    viewpoint: Viewpoint,
    tick: &AgentTick,
) -> Prospect {
    let Some(appearance) = &track.appearance else { return Prospect::Unobserved };
    let expected = Expected { id: track.subject, position, appearance, carrier: track.owner };
    viewpoint.prospect(&expected, luck(tick.seed, tick.agent.id, track.subject))
}

/// Finds, once for each thing that has gone out of sight on the move, where a wall would stop it.
pub fn stop_at_walls(memory: &mut Memory, scenes: &PlacedScenes, tick: &AgentTick) {
    let is_open = |track: &&mut Track| {
        track.free_run_s.is_none()
            && track.sensor == Sensor::Sight
            && track.time_s < tick.now_s
            && track.velocity != Vec3::zeros()
    };
    for track in memory.tracks.iter_mut().filter(is_open) {
        let from = track.position + Vec3::z() * f64::from(track.height_m);
        let way = Segment { from, to: from + track.velocity * PREDICTION_S };
        let mut share = scenes.walkable_share(&way);
        let mut colliders = scenes.colliders(Some(tick.agent.world));
        colliders.ignore_entities([Some(track.subject), track.owner]);
        colliders.each_box_crossed(&way, |it| {
            // It may be riding in or on one.
            let entry = it.shape.clip(&way).map(|(enter, _)| enter).filter(|&enter| enter > 0.0);
            share = share.min(entry.unwrap_or(1.0));
        });
        if share < 1.0 {
            share = (share - STANDOFF_M / way.span().norm()).max(0.0);
        }
        track.free_run_s = Some((share * PREDICTION_S) as f32);
    }
}
