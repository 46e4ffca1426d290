//! Turns what is noticed into `heard` events, tracks and calls for a look. Each sound is heard
//! at most once.

use super::pending_sounds::PendingSound;
use crate::base::work::Work;
use crate::geometry::Vec3;
use crate::hearing::localization::Bearing;
use crate::mind::events::{Event, EventKind};
use crate::mind::memory::{Clue, Memory, Percept, Track, fuse};
use crate::mind::tick::AgentTick;

/// A sound that has just been noticed, and calls for a look.
pub struct Alert {
    pub sound: i64,
    pub emitter: Option<i64>,
    pub time_s: f64,
    pub position: Vec3,
    /// The track that it was taken to come from.
    pub subject: Option<i64>,
    pub margin_db: f64,
    pub kind: String,
    pub level_db: f64,
    pub priority: f64,
}

/// A sound that is noticed at this tick.
pub struct Noticed<'a> {
    pub guess: &'a Bearing,
    /// Where the ears alone put it, whatever is there.
    pub apparent: Vec3,
    pub emitter: Option<i64>,
    /// The time of its event, if it has had none yet.
    pub time_s: f64,
}

/// What one tick of listening hands on.
#[derive(Default)]
pub struct Audition {
    pub rows: Vec<Bearing>,
    pub events: Vec<Event>,
    pub alerts: Vec<Alert>,
    /// How many audible sounds had no room.
    pub dropped: usize,
    /// Whether anything could have been noticed.
    pub is_roused: bool,
    pub work: Work,
}

impl Audition {
    pub(super) fn notice(
        &mut self,
        Noticed { guess, apparent, emitter, time_s }: Noticed,
        pending: &mut PendingSound,
        memory: &mut Memory,
        tick: &AgentTick,
    ) {
        let position = tick.frame.vector_in(guess.position);
        let is_new = !std::mem::replace(&mut pending.heard, true);
        let track = Track {
            owner: emitter,
            ..Track::of_percept(Percept::heard(guess), tick.now_s, tick.frame)
        };
        let clue = Clue {
            sound: guess.sound,
            listener: tick.position,
            position: apparent,
            azimuth_error_deg: guess.uncertainty,
            agent: tick.agent,
        };
        // A sound that has been given a record of its own keeps to it.
        let has_record = memory.index_of(track.key()).is_ok();
        let subject = if has_record && !is_new { None } else { fuse(memory, &clue, tick.now_s) };
        if is_new {
            self.events.push(tick.event(EventKind::Heard, time_s, &track));
            self.alerts.push(Alert {
                sound: guess.sound,
                emitter,
                time_s,
                position,
                subject,
                margin_db: guess.margin,
                kind: guess.kind.clone(),
                level_db: guess.level,
                priority: guess.priority,
            });
        }
        let was_fused = std::mem::replace(&mut pending.fused, subject.is_some());
        // One that was evicted does not force its way back at every tick.
        if subject.is_none() && (is_new || has_record || was_fused) {
            memory.store(track);
        }
    }
}
