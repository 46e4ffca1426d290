//! How much each sight, sound, report and absence gives cause for unease.

use super::api::SuspicionCause;
use super::colleagues::Colleagues;
use crate::geometry::Vec3;
use crate::mind::awareness::Awareness;
use crate::mind::glimpse::{Familiarity, Glimpse};
use crate::mind::listening::Alert;
use crate::mind::memory::{Memory, Sensor, Track};
use crate::mind::tick::AgentTick;
use crate::world::Level;

/// The most that each can do by itself, when it has no priority. Priority 1 takes any of them to 1.
const NEW_THING: f64 = 0.2;
const MOVING_SHAPE: f64 = 0.5;
const NEW_SOUND: f64 = 0.7;
const MISSING_THING: f64 = 0.6;
/// What is only told counts for this share. A sound that is only told counts for less again.
const TOLD_SIGHT_SHARE: f64 = 0.9;
const TOLD_SOUND_SHARE: f64 = 0.6;
/// A sound closes this share of the gap to its ceiling when it is barely noticed, and the second
/// share when it is this much louder.
const FAINT_GAIN: f64 = 0.3;
const LOUD_GAIN: f64 = 0.9;
const LOUD_DB: f64 = 20.0;

/// One cause for unease.
pub struct Evidence<'a> {
    pub cause: SuspicionCause,
    pub subject: i64,
    pub sensor: Sensor,
    pub position: Vec3,
    pub label: &'a str,
    pub time_s: f64,
    /// It takes the level no higher than this.
    pub ceiling: f64,
    /// The share of the way there that it takes the level.
    pub gain: f64,
}

fn raised_by(priority: f64, ordinary: f64) -> f64 {
    ordinary + (1.0 - ordinary) * priority.min(1.0)
}

/// To be wanted by kind or team is as good as a priority of 1.
fn concern(priority: f64, [kind, team]: [Option<&String>; 2], tick: &AgentTick) -> f64 {
    let is_wanted = kind.is_some_and(|it| tick.task.want_kind.contains(it))
        || team.is_some_and(|it| tick.task.want_team.contains(it));
    priority.max(f64::from(is_wanted))
}

fn concern_of(track: &Track, tick: &AgentTick) -> f64 {
    let labels = [&track.kind, &track.team].map(|it| Some(it).filter(|it| !it.is_empty()));
    concern(track.priority, labels, tick)
}

impl<'a> Evidence<'a> {
    fn of_track(cause: SuspicionCause, track: &'a Track, ceiling: f64, tick: &AgentTick) -> Self {
        Self {
            cause,
            subject: track.subject,
            sensor: track.sensor,
            position: track.believed_position(),
            label: &track.kind,
            time_s: tick.now_s,
            ceiling,
            gain: 1.0,
        }
    }

    /// It grows with the agent's awareness of the thing, so it begins before that is noticed.
    pub fn of_sight(
        glimpse: &'a Glimpse,
        awareness: &Awareness,
        memory: &'a Memory,
        colleagues: &Colleagues,
        tick: &AgentTick,
    ) -> Option<Self> {
        let (target, labels @ [kind, team]) = (glimpse.look.target, glimpse.labels(memory));
        let known = memory.find(Sensor::Sight, glimpse.id()).filter(|_| glimpse.is_placed);
        let priority = match glimpse.level >= Level::Recognised {
            true => target.entity.priority,
            false => known.map_or(0.0, |it| it.priority),
        };
        let concern = concern(priority, labels, tick);
        let is_team_mate = team.is_some_and(|it| !it.is_empty() && *it == tick.agent.team)
            || colleagues.has(glimpse.id(), tick);
        let is_news = glimpse.familiarity == Familiarity::New || glimpse.is_fresh;
        let is_made_out = glimpse.level >= Level::Recognised
            || known.is_some_and(|it| it.level >= Level::Recognised);
        let ceiling = if concern > 0.0 {
            raised_by(concern, NEW_THING)
        } else if is_team_mate || !is_news || target.is_lamp() {
            return None;
        } else if !is_made_out && glimpse.velocity != Vec3::zeros() {
            MOVING_SHAPE
        } else {
            NEW_THING
        };
        Some(Self {
            cause: SuspicionCause::Sight,
            subject: glimpse.id(),
            sensor: Sensor::Sight,
            position: target.position() + tick.range_error(target).offset,
            label: kind.filter(|_| awareness.has_noticed(glimpse.id())).map_or("", |it| it),
            time_s: tick.now_s,
            ceiling: ceiling * awareness.meter(glimpse.id(), tick),
            gain: 1.0,
        })
    }

    /// A sound with no priority is explained away where a colleague makes it, or it seems to come
    /// from someone harmless.
    pub fn of_sound(
        alert: &'a Alert,
        memory: &Memory,
        colleagues: &Colleagues,
        tick: &AgentTick,
    ) -> Option<Self> {
        let source = alert.subject.and_then(|id| memory.find(Sensor::Sight, id));
        let priority = concern(alert.priority, [Some(&alert.kind), None], tick);
        let is_harmless = |it: &Track| it.level >= Level::Recognised && concern_of(it, tick) == 0.0;
        let is_colleagues = alert.emitter.is_some_and(|it| colleagues.has(it, tick));
        if priority == 0.0 && (is_colleagues || source.is_some_and(is_harmless)) {
            return None;
        }
        let loudness = ((alert.margin_db - tick.agent.notice_margin) / LOUD_DB).clamp(0.0, 1.0);
        let gain = FAINT_GAIN + (LOUD_GAIN - FAINT_GAIN) * loudness;
        Some(Self {
            cause: SuspicionCause::Sound,
            subject: alert.sound,
            sensor: Sensor::Hearing,
            position: alert.position,
            label: &alert.kind,
            time_s: alert.time_s,
            ceiling: raised_by(priority, NEW_SOUND),
            // It counts as one more such sound for each unit of priority.
            gain: 1.0 - libm::pow(1.0 - gain, 1.0 + priority),
        })
    }

    /// Word of something that matters. It counts for less as it ages.
    pub fn of_hearsay(track: &'a Track, tick: &AgentTick) -> Option<Self> {
        let concern =
            Some(concern_of(track, tick)).filter(|&it| it > 0.0 && track.teller.is_some())?;
        let share = if track.sensor == Sensor::Sight { TOLD_SIGHT_SHARE } else { TOLD_SOUND_SHARE };
        let faded = (tick.now_s - track.time_s) / tick.task.calm_time;
        let ceiling = share * raised_by(concern, NEW_THING) - faded;
        Some(Self::of_track(SuspicionCause::Hearsay, track, ceiling, tick))
    }

    pub fn of_missing(track: &'a Track, tick: &AgentTick) -> Self {
        let ceiling = raised_by(track.priority, MISSING_THING);
        Self::of_track(SuspicionCause::Missing, track, ceiling, tick)
    }
}
