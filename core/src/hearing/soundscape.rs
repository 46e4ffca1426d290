//! Brings a sound to a listener's head.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::sync::Arc;

use super::detection::Incoming;
use super::kept_ears::KeptEars;
use super::masking::Span;
use super::prominence::{Ceiling, Prominence};
use super::source::Source;
use crate::acoustics::{
    Air, Endpoint, Propagation, Reception, Thoroughness, Transducer, screening,
};
use crate::base::error::{Result, Within};
use crate::geometry::{Axes, Vec3};
use crate::hearing::ear::{Sensitivity, hearing_traits};
use crate::math::bands::{BAND_OF_500_HZ, Bands, gain_at, product, shifted};
use crate::math::checksum::Checksum;
use crate::scene::{PlacedScenes, WallCrossing};
use crate::world::spectrum::{Emission, Tone};
use crate::world::{Agent, Environment, Frame};

/// The air, the level and the background noise of one request.
pub struct Soundscape<'a> {
    pub propagation: Propagation<'a>,
    pub(super) ambient: Bands,
    prominence: Prominence,
    /// Those of a session.
    pub ears: Option<KeptEars>,
}

pub struct Listener<'a> {
    pub agent: &'a Agent,
    pub transducer: Transducer,
    pub head: Axes,
    pub sensitivity: Arc<Sensitivity>,
    pub sound_speed_m_s: f64,
    /// None in a free field.
    pub endpoint: Option<Endpoint>,
    /// The level, unless it is empty.
    pub scenes: Option<&'a PlacedScenes>,
    /// One over the power of the background and of the noise inside the ear.
    pub(super) per_background: Bands,
    /// The background noise at the head, which a cabin muffles.
    pub(super) ambient: Cow<'a, Bands>,
    prominence: OnceCell<Prominence>,
}

impl Listener<'_> {
    /// See [`Prominence::of`].
    pub fn prominence(&self, incoming: &Incoming) -> f64 {
        let own = || Prominence::new(&self.ambient, &self.sensitivity.band_floor);
        let (field, scattered) = (incoming.integrated_field(), incoming.scattered.as_ref());
        self.prominence.get_or_init(own).of(&field, scattered, incoming.tone.is_some())
    }
}

impl<'a> Soundscape<'a> {
    pub fn new(frame: Frame, environment: &Environment, scenes: &'a PlacedScenes) -> Result<Self> {
        let propagation = Propagation::new(frame, environment, scenes)?;
        let ambient = environment.ambient.emission().within("environment.ambient")?.power;
        Ok(Self { propagation, prominence: Prominence::normal(&ambient), ambient, ears: None })
    }

    /// The most prominence that a sound can have for a normal listener, where its gain is 1.
    pub fn ceiling(&self, Source { emission, integrated_share, .. }: &Source) -> Ceiling {
        self.prominence.ceiling(&emission.power, *integrated_share, emission.tone.is_some())
    }

    /// The share of that which is left after a detour round an edge.
    pub fn share_after(&self, detour_m: f64, Source { emission, .. }: &Source) -> f64 {
        let left = product(&emission.power, &screening(detour_m, 0.0, self.air().sound_speed_m_s));
        self.prominence.of(&left, None, false)
            / self.prominence.of(&emission.power, None, false).max(f64::MIN_POSITIVE)
    }

    pub fn air(&self) -> &Air {
        &self.propagation.air
    }

    pub fn listener<'l>(&'l self, agent: &'l Agent, frame: Frame, head: Axes) -> Listener<'l> {
        let transducer = Transducer::of_agent(agent, frame);
        let sensitivity =
            self.ears.as_ref().map_or_else(|| Arc::new(Sensitivity::of(agent)), |it| it.of(agent));
        let is_free = self.propagation.is_free(agent.world);
        let ambient = match self.propagation.cabin(agent.world, agent.body, transducer.position) {
            Some(cabin) => Cow::Owned(product(&self.ambient, cabin.transmission())),
            None => Cow::Borrowed(&self.ambient),
        };
        let background: &Bands = &ambient;
        Listener {
            agent,
            head,
            sound_speed_m_s: self.air().sound_speed_m_s,
            endpoint: (!is_free).then(|| Endpoint::new(transducer.clone(), agent.world)),
            scenes: (!is_free).then_some(self.propagation.scenes),
            per_background: std::array::from_fn(|n| {
                (background[n] + sensitivity.band_floor[n]).recip()
            }),
            transducer,
            sensitivity,
            ambient,
            prominence: OnceCell::new(),
        }
    }

    /// What reaches the listener of a sound that is made at `origin`. A loss that the caller has
    /// `supplied` replaces the level, even where it is None.  `walls` is a buffer.
    #[inline(always)]
    pub fn route(
        &self,
        source: &Source,
        origin: &Endpoint,
        listener: &Listener,
        supplied: Option<&Option<Bands>>,
        thoroughness: Thoroughness,
        walls: &mut Vec<WallCrossing<'a>>,
    ) -> Incoming {
        let reception = match (supplied, &listener.endpoint) {
            (None, Some(head)) => self.propagation.receive(origin, head, thoroughness, walls),
            (passed, _) => {
                let passed = passed.and_then(Option::as_ref);
                Reception::direct(self.air(), &origin.transducer, &listener.transducer, passed)
            }
        };
        incoming(source, listener, &reception)
    }

    /// A checksum of all that the route of a sound and its prominence depend on, besides its `ends`.
    pub fn checksum(
        &self,
        source: &Source,
        origin: &Endpoint,
        agent: &Agent,
        loss_db: Option<&Vec<f64>>,
        ends: [Vec3; 2],
        length_m: f64,
    ) -> u32 {
        let Source { emission, sound, .. } = source;
        let facing = origin
            .transducer
            .directivity
            .as_ref()
            .map(|it| it.gain((ends[0] - ends[1]).try_normalize(0.0).unwrap_or_default()));
        let cabin = self.propagation.cabin(agent.world, agent.body, ends[0]);
        let numbers = [
            &emission.power[..],
            &self.ambient,
            facing.as_ref().map_or(&[], |it| it),
            loss_db.map_or(&[], |it| it),
            cabin.map_or(&[], |it| it.transmission()),
        ];
        let others = [
            emission.tone.map_or(0.0, |it| it.hz),
            sound.emitter.map_or(0.5, |it| it as f64),
            f64::from(loss_db.is_some()),
        ];
        let mut sum = Checksum::default();
        sum.add(numbers.into_iter().flatten().copied().chain(others).chain(hearing_traits(agent)));
        self.propagation.add_surroundings(&mut sum, agent.world, ends, length_m);
        sum.finish()
    }

    /// What would reach the listener from `position` with nothing in the way.
    pub fn in_the_open(&self, source: &Source, position: Vec3, listener: &Listener) -> Incoming {
        let origin = Transducer { position, ..source.transducer.clone() };
        incoming(
            source,
            listener,
            &Reception::direct(self.air(), &origin, &listener.transducer, None),
        )
    }
}

#[inline(always)]
fn incoming(source: &Source, listener: &Listener, reception: &Reception) -> Incoming {
    let (Emission { power, tone, duration_s }, arrival) = (&source.emission, reception.leading());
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
            onset_s: source.sound.start + arrival.delay_s,
            duration_s,
            ring_s: Span::ring_s(reverberant, reception.decay_time_s),
        }
    });
    // The diffuse field is not bent.
    let calm = reception.calm.as_deref().map(|calm| {
        let diffuse = reception.diffuse.unwrap_or_default();
        let share = |n: usize| diffuse[n] / gain[n].max(f64::MIN_POSITIVE);
        Box::new(std::array::from_fn(|n| calm[n] + (1.0 - calm[n]) * share(n)))
    });
    Incoming {
        field,
        integrated_share: source.integrated_share,
        calm,
        scattered,
        tone,
        direction: listener.head.local(arrival.direction),
        span,
        distance_m: arrival.distance_m,
        delay_s: arrival.delay_s,
        doppler: arrival.doppler,
    }
}
