//! Turns what is audible into `heard` events, tracks and calls for a look. Each sound is heard
//! at most once.

use super::events::{Event, EventKind};
use super::pending_sounds::{MOST_PENDING, PendingSound, find_pending};
use super::tick::AgentTick;
use crate::geometry::Vec3;
use crate::hearing::localization::{Bearing, bearing};
use crate::hearing::{Heard, HearingReason};
use crate::mind::memory::{Clue, Memory, Percept, Track, fuse};

/// A sound that has just been noticed, and calls for a look.
pub struct Alert {
    pub time_s: f64,
    pub position: Vec3,
    /// The track that it was taken to come from.
    pub subject: Option<i64>,
    pub margin_db: f64,
}

/// What one tick of listening hands on.
#[derive(Default)]
pub struct Audition {
    pub rows: Vec<Bearing>,
    /// For the clearest of the sounds that were just noticed.
    pub alert: Option<Alert>,
    pub dropped: usize,
}

impl Audition {
    /// Takes the outcome for one sound.
    pub fn hear(
        &mut self,
        heard: &Heard,
        sounds: &mut Vec<PendingSound>,
        memory: &mut Memory,
        tick: &AgentTick,
        events: &mut Vec<Event>,
    ) {
        let (span, is_noticed) = (heard.incoming.span, heard.is_noticed());
        let row = || bearing(heard, tick.frame, tick.seed);
        let index = match find_pending(sounds, heard.sound.id, span.map(|_| heard.sound.start)) {
            _ if heard.reason != HearingReason::Heard => return self.rows.push(row()),
            Ok(index) => index,
            Err(_) if sounds.len() >= MOST_PENDING => return self.dropped += 1,
            Err(index) => {
                sounds.insert(
                    index,
                    PendingSound {
                        id: heard.sound.id,
                        since_s: tick.now_s + heard.arrival.delay_s,
                        ..PendingSound::default()
                    },
                );
                index
            }
        };
        let pending = &mut sounds[index];
        let (onset_s, is_over) = match span {
            // A sound that was sent late is judged once, at the tick that takes it in.
            Some(span) => (
                span.onset_s,
                span.onset_s + span.duration_s < tick.before_s && pending.since_s < tick.now_s,
            ),
            None => {
                pending.until_s = tick.now_s + tick.task.lose_after;
                (pending.since_s, false)
            }
        };
        if onset_s > tick.now_s || is_over {
            return;
        }
        let guess = row();
        if is_noticed {
            let (position, is_new) = (
                tick.frame.vector_in(guess.position),
                !std::mem::replace(&mut pending.heard, true),
            );
            let track = Track::of_percept(Percept::heard(&guess), tick.now_s, tick.frame);
            let clue = Clue {
                sound: guess.sound,
                listener: tick.position,
                position,
                azimuth_error_deg: guess.uncertainty,
                distance_ratio: tick.agent.distance_ratio,
            };
            // A sound that has been given a record of its own keeps to it.
            let has_record = memory.index_of(track.key()).is_ok();
            let subject =
                if has_record && !is_new { None } else { fuse(memory, &clue, tick.now_s) };
            if is_new {
                let time_s = if onset_s >= tick.before_s || pending.since_s == tick.now_s {
                    onset_s
                } else {
                    tick.now_s
                };
                events.push(tick.event(EventKind::Heard, time_s, &track));
                if self.alert.as_ref().is_none_or(|alert| guess.margin > alert.margin_db) {
                    self.alert = Some(Alert { time_s, position, subject, margin_db: guess.margin });
                }
            }
            let was_fused = std::mem::replace(&mut pending.fused, subject.is_some());
            // One that was evicted does not force its way back at every tick.
            if subject.is_none() && (is_new || has_record || was_fused) {
                memory.store(track);
            }
        }
        self.rows.push(guess);
    }
}
