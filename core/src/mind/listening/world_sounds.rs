//! The sounds of one world at one tick, set out so that its listeners share the work on each.

use std::ops::Range;
use std::sync::Arc;

use crate::acoustics::{Endpoint, KeptEndpoints};
use crate::geometry::{Bounds, SpatialIndex, Vec3};
use crate::hearing::{
    Ceiling, FiniteSound, LOOKAHEAD_S, SoundKey, SoundTable, Soundscape, Source, Trajectory,
};

/// At this speed the Doppler shift is a fifth of a band. Beyond it no sound is culled. Limen's own.
pub const FASTEST_CULLED_M_S: f64 = 17.0;

pub struct WorldSounds<'a> {
    pub(super) table: &'a SoundTable,
    /// The time of the world's tick before.
    pub(super) before_s: f64,
    /// The finite sounds that the request lists, sorted.
    pub(super) listed: Vec<SoundKey>,
    /// The short sounds that some listener may not have taken in yet, by key.
    pub(super) short: SpatialIndex<Short<'a>>,
    /// The highest of their ceilings.
    pub(super) short_ceiling: f64,
    /// The steady sounds by id, and then the long ones.
    pub(super) lasting: SpatialIndex<Lasting<'a>>,
}

pub struct Short<'a> {
    pub sound: &'a FiniteSound,
    pub emitting: Emitting<'a>,
}

/// A steady or long sound. Its route changes as it and its listeners move.
pub struct Lasting<'a> {
    /// Where it is now, or where it ended.
    pub emitting: Emitting<'a>,
    /// None for a steady sound.
    pub finite: Option<&'a FiniteSound>,
    pub trajectory: &'a Trajectory,
}

/// A sound at one place.
pub struct Emitting<'a> {
    pub source: &'a Source,
    pub endpoint: Arc<Endpoint>,
    /// See [`Soundscape::ceiling`].
    pub ceiling: Ceiling,
}

impl<'a> Emitting<'a> {
    pub fn new(source: &'a Source, endpoint: Arc<Endpoint>, soundscape: &Soundscape) -> Self {
        let is_fast = endpoint.transducer.velocity.norm() > FASTEST_CULLED_M_S;
        Self {
            source,
            endpoint,
            ceiling: if is_fast { Ceiling::UNBOUNDED } else { soundscape.ceiling(source) },
        }
    }

    pub fn position(&self) -> Vec3 {
        self.endpoint.transducer.position
    }

    fn bounds(&self) -> Bounds {
        Bounds::around(self.position(), Vec3::zeros())
    }
}

/// When listeners take a finite sound in.
pub fn due_s(sound: &FiniteSound) -> f64 {
    sound.sent_s.max(sound.source.sound.start - LOOKAHEAD_S)
}

impl<'a> WorldSounds<'a> {
    /// `listed` are the request's sounds in this world, which `table` has taken in. `tick_s` runs
    /// from the world's tick before to this one. Short sounds that were due before `since_s` are
    /// of no more interest to any listener.
    pub fn new(
        world: i64,
        table: &'a SoundTable,
        listed: &'a [Source],
        tick_s: Range<f64>,
        since_s: f64,
        soundscape: &Soundscape,
        kept: &mut KeptEndpoints,
    ) -> Self {
        let (before_s, now_s) = (tick_s.start, tick_s.end);
        let mut endpoints = kept.of_world(&soundscape.propagation, world);
        let mut placed =
            |source, transducer| Emitting::new(source, endpoints(transducer), soundscape);
        let steady = listed.iter().filter(|source| source.start_s().is_none());
        let steady = steady.filter_map(|source| {
            let trajectory = table.steady(source.sound.id)?;
            Some(Lasting {
                emitting: placed(source, source.transducer.clone()),
                finite: None,
                trajectory,
            })
        });
        let (mut short, mut lasting) = (Vec::new(), Vec::from_iter(steady));
        for sound in table.finite().filter(|sound| due_s(sound) <= now_s) {
            let source = &sound.source;
            if let Some(trajectory) = &sound.trajectory {
                let place = trajectory.at(now_s.min(sound.end_s()));
                let transducer =
                    source.transducer.moved(place.position, place.velocity, place.forward);
                lasting.push(Lasting {
                    emitting: placed(source, transducer),
                    finite: Some(sound),
                    trajectory,
                });
            } else if due_s(sound) >= since_s && !sound.is_inherited {
                let endpoint = Arc::new(Endpoint::new(source.transducer.clone(), world));
                short.push(Short { sound, emitting: Emitting::new(source, endpoint, soundscape) });
            }
        }
        let mut listed: Vec<SoundKey> = listed.iter().filter_map(SoundKey::of).collect();
        listed.sort_unstable();
        Self {
            table,
            before_s,
            listed,
            short_ceiling: short.iter().map(|it| it.emitting.ceiling.direct).fold(0.0, f64::max),
            short: SpatialIndex::new(short, |it| it.emitting.bounds()),
            lasting: SpatialIndex::new(lasting, |it| it.emitting.bounds()),
        }
    }

    pub(super) fn steady_sound(&self, id: i64) -> Option<&Emitting<'a>> {
        let all = self.lasting.items();
        let found = all.binary_search_by_key(&(false, id), |it| {
            (it.finite.is_some(), it.emitting.source.sound.id)
        });
        found.ok().map(|index| &all[index].emitting)
    }

    pub(super) fn short_sound(&self, key: SoundKey) -> Option<&Emitting<'a>> {
        let short = self.short.items();
        short
            .binary_search_by_key(&key, |it| it.sound.key())
            .ok()
            .map(|index| &short[index].emitting)
    }

    /// The finite sounds that a loss for this id is meant for: those listed with it, or else all.
    pub(super) fn meant_by(&self, id: i64) -> Vec<SoundKey> {
        let from = &self.listed[self.listed.partition_point(|key| key.id < id)..];
        match &from[..from.partition_point(|key| key.id == id)] {
            [] => self.table.keys_of(id).collect(),
            listed => listed.into(),
        }
    }
}
