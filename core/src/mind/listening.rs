//! Sounds as events: each is taken in once, arrives after its delay, and is heard at most once.

use std::collections::BTreeMap;

use super::events::{AgentTick, Event, EventKind};
use crate::base::error::{Result, Within};
use crate::base::validate::sorted_by_unique;
use crate::geometry::Vec3;
use crate::hearing::localization::{Bearing, bearing};
use crate::hearing::{Heard, HearingReason, Listener};
use crate::math::random::time_key;
use crate::mind::memory::{Clue, Percept};
use crate::state::{FiniteSound, Memory, Mind, PendingSound};
use crate::world::{Agent, Frame, Sound};

/// A finite sound may be sent this long after it has passed the listener, and still be heard.
const LATENESS_S: f64 = 1.0;
/// Half the speed of sound, which leaves time for cold air and for paths round corners.
const SLOWEST_M_S: f64 = 170.0;
const MOST_PENDING: usize = 256;

/// A sound's id and, where it is finite, the key of its start.
type Key = (i64, Option<i64>);

fn key(id: i64, start_s: Option<f64>) -> Key {
    (id, start_s.map(time_key))
}

impl PendingSound {
    fn key(&self) -> Key {
        key(self.id, self.start_s)
    }
}

fn index_of(sounds: &[PendingSound], key: Key) -> std::result::Result<usize, usize> {
    sounds.binary_search_by_key(&key, PendingSound::key)
}

/// The sounds of one tick: those of the request, and those that agents have in flight.
pub struct TickSounds {
    /// In the request's frame. A finite one has its duration set.
    pub sounds: Vec<Sound>,
    /// The finite sounds of the request, with their worlds.
    offered: Vec<(i64, PendingSound)>,
}

impl TickSounds {
    pub fn new<'a, 'm>(
        listed: &[Sound],
        minds: impl Iterator<Item = (&'a Agent, &'m Mind)>,
        frame: Frame,
    ) -> Result<Self> {
        let (mut sounds, mut offered, mut keys) = (Vec::new(), Vec::new(), Vec::new());
        for (row, sound) in listed.iter().enumerate() {
            let duration_s = sound.duration.or(sound
                .spectrum
                .emission()
                .within("spectrum")
                .within_row("sounds", row)?
                .duration_s);
            keys.push((sound.world, key(sound.id, duration_s.map(|_| sound.start))));
            match duration_s {
                Some(duration_s) => {
                    offered.push((sound.world, in_flight(sound, duration_s, frame)?))
                }
                None => sounds.push(sound.clone()),
            }
        }
        sorted_by_unique(&keys, "sounds", "id", |key| key)?;
        offered.sort_by_key(|(world, pending)| (*world, pending.key()));
        // What was sent first holds, so that sending a sound again changes nothing.
        let mut finite = BTreeMap::new();
        let flying = minds
            .flat_map(|(agent, mind)| mind.sounds.iter().map(|pending| (agent.world, pending)));
        for (world, pending) in flying
            .chain(offered.iter().map(|(world, pending)| (*world, pending)))
            .filter(|(_, pending)| pending.finite.is_some())
        {
            finite.entry((world, pending.key())).or_insert(pending);
        }
        let in_frame = |sound: Sound| Sound {
            position: frame.vector_out(sound.position.into()),
            velocity: frame.vector_out(sound.velocity.into()),
            forward: sound.forward.map(|forward| frame.direction_out(forward.into())),
            ..sound
        };
        sounds.extend(
            finite
                .into_iter()
                .filter_map(|((world, _), pending)| pending.sound(world))
                .map(in_frame),
        );
        Ok(Self { sounds, offered })
    }

    /// Lets go of what has passed, and takes in what is new. Gives how many had no room.
    pub fn take_in(&self, sounds: &mut Vec<PendingSound>, tick: &AgentTick) -> usize {
        // The last tick, not this one: a sound may have come and gone in between.
        sounds.retain(|pending| pending.until_s >= tick.before_s);
        let world = tick.agent.world;
        let range_m =
            tick.agent.hearing_range.map_or(f64::INFINITY, |range| tick.frame.length_in(range));
        let first = self.offered.partition_point(|(other, _)| *other < world);
        let mut dropped = 0;
        for (_, offer) in self.offered[first..].iter().take_while(|(other, _)| *other == world) {
            let (Some(finite), Some(start_s), Err(index)) =
                (&offer.finite, offer.start_s, index_of(sounds, offer.key()))
            else {
                continue;
            };
            let distance_m = (Vec3::from(finite.position_m) - tick.position).norm();
            let passed_s = start_s + finite.duration_s + distance_m / SLOWEST_M_S + LATENESS_S;
            if distance_m > range_m || passed_s < tick.before_s {
                continue;
            }
            if sounds.len() < MOST_PENDING {
                // The entry outlasts the time in which the sound could be taken in again.
                sounds.insert(
                    index,
                    PendingSound {
                        since_s: tick.now_s,
                        until_s: passed_s + LATENESS_S,
                        ..offer.clone()
                    },
                );
            } else {
                dropped += 1;
            }
        }
        dropped
    }

    /// Whether the sound of this row exists for a listener with these voices.
    pub fn concerns(&self, row: usize, sounds: &[PendingSound]) -> bool {
        let sound = &self.sounds[row];
        sound.duration.is_none() || index_of(sounds, key(sound.id, Some(sound.start))).is_ok()
    }
}

fn in_flight(sound: &Sound, duration_s: f64, frame: Frame) -> Result<PendingSound> {
    let Sound { id, position, spectrum, start, velocity, emitter, kind, priority, .. } =
        sound.clone();
    // An impact is kept as the levels that it makes.
    let spectrum =
        if spectrum.impact.materials.is_empty() { spectrum } else { spectrum.resolved()? };
    let finite = FiniteSound {
        position_m: frame.vector_in(position).into(),
        velocity_m_s: (velocity != [0.0; 3]).then(|| frame.vector_in(velocity).into()),
        levels_db: spectrum.levels.iter().map(|&level| level as f32).collect(),
        tone_hz: spectrum.tone,
        preset: spectrum.preset,
        level_db: spectrum.level,
        duration_s,
        emitter,
        kind,
        priority,
        forward: sound.forward.map(|forward| frame.direction_in(forward).into()),
        directivity_db: sound.directivity.iter().map(|&loss| loss as f32).collect(),
        speech: sound.speech,
    };
    Ok(PendingSound {
        id,
        start_s: Some(start + 0.0),
        finite: Some(finite),
        ..PendingSound::default()
    })
}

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
        (listener, heard): (&Listener, &Heard),
        sounds: &mut Vec<PendingSound>,
        memory: &mut Memory,
        tick: &AgentTick,
        events: &mut Vec<Event>,
    ) {
        let (span, is_noticed) = (heard.incoming.span, heard.is_noticed(listener));
        let row = || bearing(listener, heard, tick.frame, tick.seed);
        let index = match index_of(sounds, key(heard.sound.id, span.map(|_| heard.sound.start))) {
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
            let track = Percept::heard(&guess).into_track(tick.now_s, tick.frame);
            let clue = Clue {
                sound: guess.sound,
                listener: tick.position,
                position,
                azimuth_error_deg: guess.uncertainty,
                distance_ratio: tick.agent.distance_ratio,
            };
            // A sound that has been given a record of its own keeps to it.
            let has_record = memory.index_of(track.key()).is_ok();
            let subject = if has_record && !is_new { None } else { memory.fuse(&clue, tick.now_s) };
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
