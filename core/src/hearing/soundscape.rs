//! Brings the sounds of a request to each listener, and has them judged.

use fearless_simd::{Level as SimdLevel, dispatch};

use super::api::{HearingReason, PairLoss};
use super::detection::{Detector, Hindrance, Incoming};
use super::masking::Span;
use crate::acoustics::{Air, Arrival, Endpoint, Propagation, Reception, Transducer};
use crate::base::error::{Result, Within};
use crate::base::validate::sorted_by_unique;
use crate::geometry::{Axes, Bounds, ROUNDING_M, Vec3};
use crate::hearing::ear::{Patterns, Sensitivity};
use crate::math::bands::{
    BAND_OF_500_HZ, BANDS, Bands, SILENCE_DB, gain_at, level_db, loss_gain, product, shifted,
};
use crate::scene::{PlacedScenes, WallCrossing};
use crate::world::spectrum::{Emission, Tone};
use crate::world::{Agent, Environment, Frame, PerWorld, Sound, Supplied};

/// All that there is to hear in one request.
pub struct Soundscape<'a> {
    pub sources: PerWorld<Source<'a>>,
    supplied: Supplied<Option<Bands>>,
    propagation: Propagation,
    ambient: Bands,
}

pub struct Source<'a> {
    /// Its index among the sounds as they were given.
    row: usize,
    sound: &'a Sound,
    endpoint: Endpoint,
    emission: Emission,
}

pub struct Listener<'a> {
    pub agent: &'a Agent,
    pub transducer: Transducer,
    pub head: Axes,
    pub sensitivity: Sensitivity,
    pub sound_speed_m_s: f64,
    range_m: f64,
}

/// The outcome for one pair.
#[derive(Clone, Copy)]
pub struct Heard<'a> {
    pub listener: &'a Listener<'a>,
    pub sound: &'a Sound,
    /// The first strong one.
    pub arrival: &'a Arrival,
    pub incoming: &'a Incoming,
    /// The rest of the sound field.
    pub noise: &'a Bands,
    pub margin_db: f64,
    pub reason: HearingReason,
    pub masker: Option<i64>,
    /// What judged the sound, and its index there. None beyond the listener's range.
    pub(super) judge: Option<(&'a Detector, usize)>,
}

#[derive(Default)]
pub struct HearingScratch<'a> {
    candidates: Vec<usize>,
    walls: Vec<WallCrossing<'a>>,
    paths: Vec<(&'a Source<'a>, Reception)>,
    incoming: Vec<Incoming>,
    detector: Detector,
}

/// What a listener is asked about.
pub struct ListenOptions<'a> {
    /// Asks for unheard sounds too.
    pub explain: bool,
    /// The time on the caller's clock, where there is one.
    pub now_s: Option<f64>,
    /// Whether the sound of this row exists for the listener.
    pub concerns: &'a dyn Fn(usize) -> bool,
}

impl<'a> Listener<'a> {
    pub fn new(agent: &'a Agent, frame: Frame, air: &Air) -> Self {
        Self {
            agent,
            transducer: Transducer::of_agent(agent, frame),
            head: agent.head(frame),
            sensitivity: Sensitivity::of(agent),
            sound_speed_m_s: air.sound_speed_m_s,
            range_m: agent.hearing_range.map_or(f64::INFINITY, |range| frame.length_in(range)),
        }
    }

    fn reaches(&self, source: &Source) -> bool {
        (source.endpoint.transducer.position - self.transducer.position).norm() <= self.range_m
    }
}

impl<'a> Soundscape<'a> {
    pub fn new(
        frame: Frame,
        agents: &[&Agent],
        sounds: &'a [Sound],
        environment: &Environment,
        losses: &[PairLoss],
    ) -> Result<Self> {
        let mut sources = Vec::with_capacity(sounds.len());
        for (row, sound) in sounds.iter().enumerate() {
            let mut emission =
                sound.spectrum.emission().within("spectrum").within_row("sounds", row)?;
            emission.duration_s = sound.duration.or(emission.duration_s);
            let endpoint = Endpoint::new(Transducer::of_sound(sound, frame), sound.world);
            sources.push(Source { row, sound, endpoint, emission });
        }
        let key = |source: &Source| {
            (
                source.sound.world,
                source.sound.id,
                source.emission.duration_s.map(|_| source.sound.start),
            )
        };
        sorted_by_unique(&sources, "sounds", "id", key)?;
        sources.sort_by(|a, b| key(a).partial_cmp(&key(b)).unwrap_or(std::cmp::Ordering::Equal));
        let exists = |world, id| {
            sources
                .binary_search_by_key(&(world, id), |source| (source.sound.world, source.sound.id))
                .is_ok()
        };
        let pairs = losses.iter().map(|pair| (pair.agent, pair.sound, loss_gain(&pair.loss)));
        Ok(Self {
            supplied: Supplied::new(pairs, "losses", "sound", agents, exists)?,
            sources: PerWorld::new(
                sources.into_iter().map(|source| (source.sound.world, source)),
                |source| Bounds::around(source.endpoint.transducer.position, Vec3::zeros()),
            ),
            propagation: Propagation::new(frame, environment)?,
            ambient: environment.ambient.emission().within("environment.ambient")?.power,
        })
    }

    /// `endpoint` is the listener's, and None in free field.
    #[inline(always)]
    fn receive(
        &self,
        scenes: &'a PlacedScenes,
        listener: &Listener,
        endpoint: Option<&Endpoint>,
        source: &Source,
        walls: &mut Vec<WallCrossing<'a>>,
    ) -> Reception {
        match (self.supplied.get(listener.agent.id, source.sound.id), endpoint) {
            (None, Some(endpoint)) => {
                self.propagation.receive(scenes, &source.endpoint, endpoint, walls)
            }
            (passed, _) => {
                let passed = passed.and_then(Option::as_ref);
                Reception::direct(
                    &self.propagation.air,
                    &source.endpoint.transducer,
                    &listener.transducer,
                    passed,
                )
            }
        }
    }

    pub fn air(&self) -> &Air {
        &self.propagation.air
    }

    /// Reports in the order of the sounds' ids.
    pub fn listen(
        &'a self,
        scenes: &'a PlacedScenes,
        listener: &Listener,
        options: &ListenOptions,
        scratch: &mut HearingScratch<'a>,
        report: &mut dyn FnMut(Heard),
    ) {
        let HearingScratch { candidates, walls, paths, incoming, detector } = scratch;
        let ListenOptions { explain, now_s, concerns } = *options;
        let sources = self.sources.get(listener.agent.world);
        sources.near_point(
            listener.transducer.position,
            if explain { f64::INFINITY } else { listener.range_m + ROUNDING_M },
            candidates,
        );
        let candidates = candidates
            .iter()
            .map(|&index| &sources.items()[index])
            .filter(|source| concerns(source.row));
        let world = listener.agent.world;
        let endpoint = (!self.propagation.is_free(scenes, world))
            .then(|| Endpoint::new(listener.transducer.clone(), world));
        let endpoint = endpoint.as_ref();
        paths.clear();
        incoming.clear();
        dispatch!(SimdLevel::new(), _simd => {
            for source in candidates.clone().filter(|source| listener.reaches(source)) {
                paths.push((source, self.receive(scenes, listener, endpoint, source, walls)));
            }
            for (source, reception) in &*paths {
                incoming.push(source.incoming(listener, reception));
            }
        });
        if !incoming.is_empty() {
            detector.judge(&listener.sensitivity, &self.ambient, incoming, now_s);
        }

        let mut judged = 0..;
        for source in candidates {
            let sound = source.sound;
            if !listener.reaches(source) {
                if explain {
                    let reception = &self.receive(scenes, listener, endpoint, source, walls);
                    let (arrival, incoming) =
                        (reception.leading(), &source.incoming(listener, reception));
                    report(Heard {
                        listener,
                        sound,
                        arrival,
                        incoming,
                        noise: &self.ambient,
                        margin_db: SILENCE_DB,
                        reason: HearingReason::OutOfRange,
                        masker: None,
                        judge: None,
                    });
                }
                continue;
            }
            let Some(index) = judged.next() else { break };
            let verdict = &detector.verdicts[index];
            if !explain && !verdict.is_audible() {
                continue;
            }
            let own = listener.agent.owns(sound.emitter);
            let margin_db = if own { SILENCE_DB } else { verdict.margin_db() };
            let (reason, masker) = match margin_db >= 0.0 {
                true => (HearingReason::Heard, None),
                false if !explain => continue,
                false if own => (HearingReason::OwnSound, None),
                false => why_unheard(self.air(), listener, detector, paths, index),
            };
            report(Heard {
                listener,
                sound,
                arrival: paths[index].1.leading(),
                incoming: &incoming[index],
                noise: verdict.noise(),
                margin_db,
                reason,
                masker,
                judge: Some((detector, index)),
            });
        }
    }
}

fn why_unheard(
    air: &Air,
    listener: &Listener,
    detector: &Detector,
    paths: &[(&Source, Reception)],
    index: usize,
) -> (HearingReason, Option<i64>) {
    let (source, reception) = &paths[index];
    let open = Reception::direct(air, &source.endpoint.transducer, &listener.transducer, None);
    let in_the_open = source.incoming(listener, &open);
    if in_the_open
        .tone
        .is_some_and(|tone| Tone { power: 1.0, ..tone }.bands().iter().all(|&power| power == 0.0))
    {
        return (HearingReason::OutsideHearing, None);
    }
    if reception.straight.gain != open.straight.gain
        && detector.would_hear(&listener.sensitivity, index, &in_the_open)
    {
        return (HearingReason::Muffled, None);
    }
    match detector.hindrance(&listener.sensitivity, index) {
        Hindrance::Threshold => (HearingReason::TooQuiet, None),
        Hindrance::Ambient => (HearingReason::MaskedByAmbient, None),
        Hindrance::Sound(masker) => (HearingReason::MaskedBySound, Some(paths[masker].0.sound.id)),
    }
}

impl Source<'_> {
    #[inline(always)]
    fn incoming(&self, listener: &Listener, reception: &Reception) -> Incoming {
        let (Emission { power, tone, duration_s }, arrival) = (&self.emission, reception.leading());
        let (mut gain, mut scattered) = (arrival.gain, reception.trailing(arrival));
        if let Some(scattered) = &mut scattered {
            for (gain, share) in gain.iter_mut().zip(scattered) {
                *gain += *share;
                *share /= gain.max(f64::MIN_POSITIVE);
            }
        }
        let tone = tone.map(|tone| {
            let hz = tone.hz * arrival.doppler;
            Tone { hz, power: tone.power * gain_at(&gain, hz) }
        });
        let field = match tone {
            Some(tone) => tone.bands(),
            None if arrival.doppler == 1.0 => product(power, &gain),
            None => product(&shifted(power, arrival.doppler), &gain),
        };
        let span = duration_s.map(|duration_s| {
            let diffuse = reception.diffuse.as_ref().map_or(0.0, |it| it[BAND_OF_500_HZ]);
            let reverberant = diffuse / gain[BAND_OF_500_HZ].max(f64::MIN_POSITIVE);
            Span {
                onset_s: self.sound.start + arrival.delay_s,
                duration_s,
                ring_s: Span::ring_s(reverberant, reception.decay_time_s),
            }
        });
        Incoming { field, scattered, tone, direction: listener.head.local(arrival.direction), span }
    }
}

impl Heard<'_> {
    pub fn is_noticed(&self) -> bool {
        self.margin_db >= self.listener.agent.notice_margin
    }

    pub fn level_db(&self) -> f64 {
        level_db(self.incoming.field.iter().sum())
    }

    pub fn snr_db(&self) -> f64 {
        let signal: f64 = self.incoming.integrated_field().iter().sum();
        level_db(signal / self.noise.iter().sum::<f64>())
    }

    pub fn intelligibility(&self) -> f64 {
        match self.judge {
            Some((detector, index)) if self.margin_db >= 0.0 && self.sound.is_speech() => {
                detector.intelligibility(&self.listener.sensitivity, index)
            }
            _ => 0.0,
        }
    }

    pub fn patterns(&self) -> Patterns {
        self.judge.map_or(
            Patterns { excitation_db: [SILENCE_DB; BANDS], threshold_db: [-SILENCE_DB; BANDS] },
            |(detector, index)| detector.patterns(&self.listener.sensitivity, index),
        )
    }
}
