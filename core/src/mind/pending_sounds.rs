//! Keeps each sound from the tick that sends it until it has passed the listener.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::tick::AgentTick;
use crate::base::error::{Result, Within};
use crate::base::validate::sorted_by_unique;
use crate::geometry::Vec3;
use crate::math::random::time_key;
use crate::state::saved;
use crate::world::{Frame, Sound};

/// A finite sound may be sent this long after it has passed the listener, and still be heard.
/// Limen's own.
const LATENESS_S: f64 = 1.0;
/// Half the speed of sound, which leaves time for cold air and for paths round corners. Limen's own.
const SLOWEST_M_S: f64 = 170.0;
/// The most sounds that one listener follows.
pub const MOST_PENDING: usize = 256;

/// A sound's id and, where it is finite, the key of its start.
type SoundKey = (i64, Option<i64>);

fn key(id: i64, start_s: Option<f64>) -> SoundKey {
    (id, start_s.map(time_key))
}

/// A sound that is on its way to one listener, or is or was just there.
#[derive(Clone, Debug, Default)]
pub struct PendingSound {
    pub id: i64,
    /// A finite sound as it was first sent, in metres and the core's axes. None for a steady one.
    pub finite: Option<Arc<Sound>>,
    /// When a steady sound reaches the listener, or a finite one was taken in.
    pub since_s: f64,
    /// When the entry can go.
    pub until_s: f64,
    /// Whether its event has been raised.
    pub heard: bool,
    /// Whether it is taken to come from a seen track, and so has no track of its own.
    pub fused: bool,
}

impl PendingSound {
    fn key(&self) -> SoundKey {
        key(self.id, self.finite.as_ref().map(|sound| sound.start))
    }

    /// It goes through the saved form, so that a restored run hears the same rounded levels.
    fn finite(sound: &Sound, duration_s: f64, frame: Frame) -> Result<Self> {
        // An impact is kept as the levels that it makes.
        let is_impact = !sound.spectrum.impact.materials.is_empty();
        let in_core_axes = Sound {
            position: frame.vector_in(sound.position).into(),
            velocity: frame.vector_in(sound.velocity).into(),
            forward: sound.forward.map(|forward| frame.direction_in(forward).into()),
            spectrum: if is_impact { sound.spectrum.resolved()? } else { sound.spectrum.clone() },
            duration: Some(duration_s),
            ..sound.clone()
        };
        Ok(Self::from(saved::PendingSound {
            id: sound.id,
            start_s: Some(sound.start + 0.0),
            finite: Some((&in_core_axes).into()),
            ..saved::PendingSound::default()
        }))
    }
}

/// Where a sound is among a listener's, which are sorted, or else where it would go.
pub fn find_pending(
    pending: &[PendingSound],
    id: i64,
    start_s: Option<f64>,
) -> std::result::Result<usize, usize> {
    pending.binary_search_by_key(&key(id, start_s), PendingSound::key)
}

/// The sounds of one tick: those of the request, and those that are pending from earlier ones.
pub struct TickSounds {
    /// In the request's frame. A finite one has its duration set.
    pub sounds: Vec<Sound>,
    /// The finite sounds of the request, with their worlds.
    offered: Vec<(i64, PendingSound)>,
}

impl TickSounds {
    /// From the sounds that the request lists, and each pending one with its listener's world.
    pub fn new<'a>(
        listed: &[Sound],
        pending: impl Iterator<Item = (i64, &'a PendingSound)>,
        frame: Frame,
    ) -> Result<Self> {
        let (mut sounds, mut offered, mut keys) = (Vec::new(), Vec::new(), Vec::new());
        for (row, sound) in listed.iter().enumerate() {
            let emission =
                sound.spectrum.emission().within("spectrum").within_row("sounds", row)?;
            let duration_s = sound.duration.or(emission.duration_s);
            keys.push((sound.world, key(sound.id, duration_s.map(|_| sound.start))));
            match duration_s {
                Some(duration_s) => {
                    offered.push((sound.world, PendingSound::finite(sound, duration_s, frame)?))
                }
                None => sounds.push(sound.clone()),
            }
        }
        sorted_by_unique(&keys, "sounds", "id", |key| key)?;
        offered.sort_by_key(|(world, offer)| (*world, offer.key()));
        // What was sent first holds, so that sending a sound again changes nothing.
        let mut finite = BTreeMap::new();
        let mut note = |world: i64, pending: &PendingSound| {
            if let Some(sound) = &pending.finite {
                finite.entry((world, pending.key())).or_insert_with(|| Arc::clone(sound));
            }
        };
        pending.for_each(|(world, pending)| note(world, pending));
        offered.iter().for_each(|(world, offer)| note(*world, offer));
        sounds.extend(finite.into_iter().map(|((world, _), sound)| Sound {
            world,
            position: frame.vector_out(sound.position.into()),
            velocity: frame.vector_out(sound.velocity.into()),
            forward: sound.forward.map(|forward| frame.direction_out(forward.into())),
            ..Sound::clone(&sound)
        }));
        Ok(Self { sounds, offered })
    }

    /// Lets go of what has passed, and takes in what is new. Gives how many had no room.
    pub fn take_in(&self, pending: &mut Vec<PendingSound>, tick: &AgentTick) -> usize {
        // The last tick, not this one: a sound may have come and gone in between.
        pending.retain(|sound| sound.until_s >= tick.before_s);
        let world = tick.agent.world;
        let range_m = tick.metres_or(tick.agent.hearing_range, f64::INFINITY);
        let first = self.offered.partition_point(|(other, _)| *other < world);
        let mut dropped = 0;
        for (_, offer) in self.offered[first..].iter().take_while(|(other, _)| *other == world) {
            let Some(sound) = &offer.finite else { continue };
            let Err(index) = find_pending(pending, sound.id, Some(sound.start)) else { continue };
            let distance_m = (Vec3::from(sound.position) - tick.position).norm();
            let end_s = sound.start + sound.duration.unwrap_or_default();
            let passed_s = end_s + distance_m / SLOWEST_M_S + LATENESS_S;
            if distance_m > range_m || passed_s < tick.before_s {
                continue;
            }
            if pending.len() < MOST_PENDING {
                // The entry outlasts the time in which the sound could be taken in again.
                let until_s = passed_s + LATENESS_S;
                pending
                    .insert(index, PendingSound { since_s: tick.now_s, until_s, ..offer.clone() });
            } else {
                dropped += 1;
            }
        }
        dropped
    }

    /// For each of `sounds`, whether it exists for a listener with these pending.
    pub fn concerning(&self, pending: &[PendingSound]) -> Vec<bool> {
        let concerns = |sound: &Sound| {
            sound.duration.is_none() || find_pending(pending, sound.id, Some(sound.start)).is_ok()
        };
        self.sounds.iter().map(concerns).collect()
    }
}

impl From<saved::PendingSound> for PendingSound {
    fn from(pending: saved::PendingSound) -> Self {
        let saved::PendingSound { id, since_s, until_s, heard, fused, .. } = pending;
        Self { id, finite: pending.sound().map(Arc::new), since_s, until_s, heard, fused }
    }
}

impl From<&PendingSound> for saved::PendingSound {
    fn from(pending: &PendingSound) -> Self {
        let PendingSound { id, ref finite, since_s, until_s, heard, fused } = *pending;
        let (start_s, finite) = finite.as_deref().map(|sound| (sound.start, sound.into())).unzip();
        Self { id, start_s, finite, since_s, until_s, heard, fused }
    }
}
