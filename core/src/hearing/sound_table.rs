//! The sounds of one world, each kept from the tick that sends it until it has passed.
//!
//! A far listener keeps a sound in the table for longer, but no other listener then takes notice of
//! it. So the agents of a world can be split over several calls. The constants are Limen's own.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::earshot::{Audience, Earshot};
use super::source::Source;
use super::trajectory::{Place, Trajectory};
use crate::acoustics::Transducer;
use crate::base::error::Result;
use crate::geometry::Vec3;
use crate::math::bands::power;
use crate::math::random::time_key;
use crate::state::saved;
use crate::world::{Frame, Sound};

/// A sound that is no longer than this stays where it was made, and is routed once.
const SHORT_S: f64 = 0.5;
/// A sound is kept for this long after it has passed, for its reverberation and for late callers.
const AFTERMATH_S: f64 = 2.5;
/// Routes round corners may be this many times as long as the straight line.
const DETOUR: f64 = 2.0;
/// For agents that a tick leaves out, a sound is kept until it has spread to this level, or has
/// travelled for this long.
const FADED_DB: f64 = 20.0;
const LONGEST_WAIT_S: f64 = 30.0;

/// A finite sound's id, and the key of its start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SoundKey {
    pub id: i64,
    start: i64,
}

impl SoundKey {
    pub fn new(id: i64, start_s: f64) -> Self {
        Self { id, start: time_key(start_s) }
    }

    /// None for a steady sound.
    pub fn of(source: &Source) -> Option<Self> {
        source.start_s().map(|start_s| Self::new(source.sound.id, start_s))
    }

    pub fn start_s(self) -> f64 {
        f64::from_bits(self.start.cast_unsigned())
    }
}

#[derive(Clone, Debug)]
pub struct FiniteSound {
    /// In metres and the core's axes.
    pub source: Source,
    /// When it was first sent.
    pub sent_s: f64,
    /// For how long after its end it is kept.
    linger_s: f64,
    /// At 1 m, in all bands together.
    power: f64,
    /// Whether it came from a state of version 1, and exists only for the listeners that had it.
    pub is_inherited: bool,
    /// None for a short sound.
    pub trajectory: Option<Trajectory>,
}

#[derive(Clone, Debug, Default)]
pub struct SoundTable {
    /// Copies of a session share them.
    finite: BTreeMap<SoundKey, Arc<FiniteSound>>,
    /// By id. The rest of a steady sound is in each request.
    steady: BTreeMap<i64, Trajectory>,
}

impl FiniteSound {
    /// It goes through the saved form, so that a restored run hears the same rounded levels.
    pub fn sent(source: &Source, frame: Frame, now_s: f64) -> Result<Self> {
        let sound = &source.sound;
        // An impact is kept as the levels that it makes.
        let is_impact = !sound.spectrum.impact.materials.is_empty();
        let in_core_axes = Sound {
            position: source.transducer.position.into(),
            velocity: source.transducer.velocity.into(),
            forward: sound.forward.map(|forward| frame.direction_in(forward).into()),
            spectrum: if is_impact { sound.spectrum.resolved()? } else { sound.spectrum.clone() },
            duration: source.emission.duration_s,
            ..sound.clone()
        };
        let kept = saved::FiniteSound::from(&in_core_axes).sound(sound.id, sound.start + 0.0);
        Self::new(kept, now_s)
    }

    /// From a finite sound in metres and the core's axes.
    pub fn new(sound: Sound, sent_s: f64) -> Result<Self> {
        let source = Source::new(sound, Frame::Ros)?;
        let power = source.emission.power.iter().sum();
        let mut sound =
            Self { source, sent_s, linger_s: 0.0, power, is_inherited: false, trajectory: None };
        sound.trajectory = sound.is_long().then(|| Trajectory::new(sound.place(sent_s)));
        Ok(sound)
    }

    pub fn key(&self) -> SoundKey {
        SoundKey::new(self.source.sound.id, self.source.sound.start)
    }

    pub fn end_s(&self) -> f64 {
        self.source.sound.start + self.source.emission.duration_s.unwrap_or_default()
    }

    fn is_long(&self) -> bool {
        self.source.emission.duration_s.is_some_and(|duration_s| duration_s > SHORT_S)
    }

    /// As it was sent at `time_s`.
    fn place(&self, time_s: f64) -> Place {
        let time_s = time_s.min(self.end_s()).max(self.source.sound.start);
        place_of(&self.source, Frame::Ros, time_s)
    }

    /// Where it is at `time_s`, or where it ended.
    pub fn position_at(&self, time_s: f64) -> Vec3 {
        let moved = self.trajectory.as_ref().map(|it| it.at(time_s.min(self.end_s())));
        moved.map_or(self.source.transducer.position, |place| place.position)
    }

    fn least_linger_s(&self, speed_m_s: f64) -> f64 {
        ((self.power / power(FADED_DB)).sqrt() / speed_m_s).min(LONGEST_WAIT_S) + AFTERMATH_S
    }

    /// The time after its end in which it surely passes a listener, unless that cannot hear it.
    fn linger_for_s(&self, listener: &Earshot, from: Vec3, speed_m_s: f64) -> f64 {
        let distance_m = (from - listener.position).norm();
        let faded_m = (self.power / listener.faintest).sqrt();
        let linger_s = DETOUR * distance_m.min(faded_m) / speed_m_s + AFTERMATH_S;
        // Wind or hard ground can carry it beyond where it would have faded, but only straight, and
        // then the time for a detour is enough.
        let could_hear = distance_m <= listener.range_m.min(linger_s * speed_m_s);
        if could_hear { linger_s } else { 0.0 }
    }

    pub fn is_kept_at(&self, time_s: f64) -> bool {
        self.end_s() + self.linger_s >= time_s
    }

    /// Whether it has yet to end, or has only just ended.
    pub fn is_recent_at(&self, time_s: f64) -> bool {
        self.end_s() + AFTERMATH_S >= time_s
    }

    /// Whether it would be in the table even if this listener were the only one. `before_s` is
    /// the time of the world's tick before.
    pub fn concerns(&self, listener: &Earshot, before_s: f64, speed_m_s: f64) -> bool {
        let outlasts = |linger_s: f64| self.end_s() + linger_s >= before_s;
        self.is_recent_at(before_s)
            || outlasts(self.least_linger_s(speed_m_s))
            || outlasts(self.linger_for_s(listener, self.position_at(before_s), speed_m_s))
    }

    /// Whether it has surely passed a listener this far away by `time_s`.
    pub fn has_passed(&self, distance_m: f64, time_s: f64, speed_m_s: f64) -> bool {
        self.end_s() + DETOUR * distance_m / speed_m_s < time_s
    }

    /// It is where it is sent again from, and lasts as long as is then said.
    fn update(&mut self, again: &Self, before_s: f64) {
        let now_s = again.sent_s;
        if again.is_inherited {
            return;
        }
        self.is_inherited = false;
        if now_s <= self.source.sound.start {
            *self = Self { sent_s: self.sent_s, linger_s: self.linger_s, ..again.clone() };
            return;
        }
        let duration_s = again.source.emission.duration_s;
        if duration_s != self.source.emission.duration_s {
            self.source = self.source.lasting(duration_s);
        }
        if self.trajectory.is_none() && self.is_long() {
            self.trajectory = Some(Trajectory::new(self.place(self.sent_s)));
        }
        let is_sounding = now_s <= self.end_s();
        if let Some(trajectory) = self.trajectory.as_mut().filter(|_| is_sounding) {
            trajectory.extend(again.place(now_s), before_s);
        }
    }
}

fn place_of(source: &Source, frame: Frame, time_s: f64) -> Place {
    let Transducer { position, velocity, .. } = source.transducer;
    let forward = source.sound.forward.map(|forward| frame.direction_in(forward));
    Place { time_s, position, velocity, forward }
}

impl SoundTable {
    pub fn get(&self, key: SoundKey) -> Option<&FiniteSound> {
        self.finite.get(&key).map(Arc::as_ref)
    }

    /// By key.
    pub fn finite(&self) -> impl Iterator<Item = &FiniteSound> {
        self.finite.values().map(Arc::as_ref)
    }

    /// The keys of all finite sounds with this id.
    pub fn keys_of(&self, id: i64) -> impl Iterator<Item = SoundKey> {
        let [first, last] = [i64::MIN, i64::MAX].map(|start| SoundKey { id, start });
        self.finite.range(first..=last).map(|(&key, _)| key)
    }

    pub fn steady(&self, id: i64) -> Option<&Trajectory> {
        self.steady.get(&id)
    }

    pub fn is_empty(&self) -> bool {
        self.finite.is_empty() && self.steady.is_empty()
    }

    /// Lets go of what had passed, or was not listed, at `before_s`: the world's tick before.
    pub fn release(&mut self, before_s: f64) {
        self.finite.retain(|_, it| it.is_kept_at(before_s));
        self.steady.retain(|_, it| it.last().time_s >= before_s);
    }

    pub fn take_in_steady(&mut self, source: &Source, frame: Frame, before_s: f64, now_s: f64) {
        let place = place_of(source, frame, now_s);
        (self.steady.entry(source.sound.id))
            .and_modify(|trajectory| trajectory.extend(place, before_s))
            .or_insert_with(|| Trajectory::new(place));
    }

    /// Keeps a sound for long enough to pass `audience`. One that had faded by `before_s` is too
    /// late, and may already have been heard and let go.
    pub fn take_in(
        &mut self,
        mut sound: Arc<FiniteSound>,
        audience: &Audience,
        before_s: f64,
        speed_m_s: f64,
    ) {
        let least_s = sound.least_linger_s(speed_m_s);
        let reach_m = audience.reach_m(sound.source.transducer.position, sound.power);
        let needed_s = DETOUR * reach_m / speed_m_s + AFTERMATH_S;
        match self.finite.get_mut(&sound.key()).map(Arc::make_mut) {
            Some(known) => {
                if sound.is_inherited || sound.sent_s <= sound.end_s().max(known.sent_s) {
                    known.linger_s = known.linger_s.max(needed_s);
                }
                known.update(&sound, before_s);
            }
            None if sound.end_s() + least_s < before_s => {}
            None => {
                Arc::make_mut(&mut sound).linger_s = least_s.max(needed_s);
                self.finite.insert(sound.key(), sound);
            }
        }
    }

    pub fn restore(sounds: Vec<saved::Emitter>) -> Result<Self> {
        let mut table = Self::default();
        for saved::Emitter { id, finite, start_s, sent_s, linger_s, places, inherited } in sounds {
            let trajectory = Trajectory::restore(places);
            if let Some((sound, start_s)) = finite.zip(start_s) {
                let sound = FiniteSound::new(sound.sound(id, start_s), sent_s)?;
                table.finite.insert(
                    sound.key(),
                    Arc::new(FiniteSound {
                        linger_s,
                        trajectory,
                        is_inherited: inherited,
                        ..sound
                    }),
                );
            } else {
                table.steady.extend(trajectory.map(|trajectory| (id, trajectory)));
            }
        }
        Ok(table)
    }

    pub fn save(&self) -> Vec<saved::Emitter> {
        let finite = self.finite().map(|it| saved::Emitter {
            id: it.source.sound.id,
            finite: Some((&it.source.sound).into()),
            start_s: it.source.start_s(),
            sent_s: it.sent_s,
            linger_s: it.linger_s,
            inherited: it.is_inherited,
            places: it.trajectory.as_ref().map(Trajectory::save).unwrap_or_default(),
        });
        let steady = self.steady.iter().map(|(&id, trajectory)| saved::Emitter {
            id,
            places: trajectory.save(),
            ..saved::Emitter::default()
        });
        finite.chain(steady).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::world::spectrum::Spectrum;

    #[test]
    fn a_sound_whose_duration_changes_is_as_it_would_be_restored() {
        let sent = |duration_s, now_s| {
            let spectrum = Spectrum { preset: "speech".into(), ..Spectrum::default() };
            let sound = Sound { spectrum, duration: Some(duration_s), ..Sound::default() };
            FiniteSound::sent(&Source::new(sound, Frame::Ros).unwrap(), Frame::Ros, now_s).unwrap()
        };
        for (first_s, then_s) in [(9.0, 0.15), (0.15, 9.0)] {
            let mut sound = sent(first_s, 0.0);
            sound.update(&sent(then_s, 0.1), 0.0);
            assert_eq!(format!("{:?}", sound.source), format!("{:?}", sent(then_s, 0.1).source));
        }
    }
}
