//! A sound, with what follows from it whoever listens.

use std::collections::BTreeMap;

use super::masking::integrated_share;
use super::timbre::Timbre;
use crate::acoustics::Transducer;
use crate::base::error::{Result, Within};
use crate::base::limits::{Limits, check_limit};
use crate::base::validate::sorted_by_unique;
use crate::world::spectrum::Emission;
use crate::world::{Agent, Frame, Sound};

#[derive(Clone, Debug)]
pub struct Source {
    /// As it was given. Only `transducer` is in the core's axes.
    pub sound: Sound,
    pub transducer: Transducer,
    /// Its duration is the sound's own, where that has one.
    pub emission: Emission,
    /// The share of its power that the ear builds up.
    pub integrated_share: f64,
    pub(super) timbre: Timbre,
}

impl Source {
    pub fn new(sound: Sound, frame: Frame) -> Result<Self> {
        let mut emission = sound.spectrum.emission().within("spectrum")?;
        let duration_s = sound.duration.or(emission.duration_s).or(sound.default_duration);
        emission.duration_s = duration_s.filter(|_| !sound.steady);
        Ok(Self::emitting(emission, Transducer::of_sound(&sound, frame), sound))
    }

    fn emitting(emission: Emission, transducer: Transducer, sound: Sound) -> Self {
        let integrated_share = emission.duration_s.map_or(1.0, integrated_share);
        Self { sound, transducer, integrated_share, timbre: Timbre::of(&emission), emission }
    }

    /// The same sound with another duration, and all that follows from that.
    pub(super) fn lasting(&self, duration_s: Option<f64>) -> Self {
        let sound = Sound { duration: duration_s, ..self.sound.clone() };
        let emission = Emission { duration_s, ..self.emission.clone() };
        Self::emitting(emission, self.transducer.clone(), sound)
    }

    /// None for a steady sound.
    pub fn start_s(&self) -> Option<f64> {
        self.emission.duration_s.map(|_| self.sound.start + 0.0)
    }
}

/// Refuses too many sounds before their sources, which are large, are made. Gives the pairs of an
/// agent and a sound in its world.
pub fn check_sound_count(
    sounds: &[Sound],
    agents: &[&Agent],
    has_scene: bool,
    limits: &Limits,
) -> Result<u64> {
    check_limit!(limits, sounds, if has_scene { sounds.len() } else { 0 })?;
    let mut counts = BTreeMap::<i64, u64>::new();
    sounds.iter().for_each(|sound| *counts.entry(sound.world).or_default() += 1);
    let pairs = agents.iter().filter_map(|agent| counts.get(&agent.world)).sum();
    check_limit!(limits, pairs, pairs)?;
    Ok(pairs)
}

/// The sounds of a request, by world, id and start.
pub fn sources_of(sounds: &[Sound], frame: Frame) -> Result<Vec<Source>> {
    let mut sources = Vec::with_capacity(sounds.len());
    for (row, sound) in sounds.iter().enumerate() {
        sources.push(Source::new(sound.clone(), frame).within_row("sounds", row)?);
    }
    let key = |source: &Source| (source.sound.world, source.sound.id, source.start_s());
    sorted_by_unique(&sources, "sounds", "id", key)?;
    sources
        .sort_unstable_by(|a, b| key(a).partial_cmp(&key(b)).unwrap_or(std::cmp::Ordering::Equal));
    Ok(sources)
}
