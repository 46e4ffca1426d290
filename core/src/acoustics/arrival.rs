//! The two ends of a path, and what arrives at one from the other.
//!
//! The constants are Limen's own.

use super::air::Air;
use crate::geometry::{Vec3, path_length_m};
use crate::math::bands::{BAND_OF_500_HZ, Bands, add_scaled, loss_gain, product};
use crate::math::exp_log::exponentials;
use crate::world::{Agent, Frame, Sound};

/// The first arrival within 10 dB of the strongest sets the bearing: the precedence effect.
const STRONG: f64 = 0.1;
/// Arrivals are compared from 500 Hz to 2 kHz.
const COMPARED_BANDS: usize = 7;

/// A source or a listener.
#[derive(Clone, Debug, PartialEq)]
pub struct Transducer {
    pub position: Vec3,
    pub velocity: Vec3,
    /// The entity whose box does not muffle it.
    pub entity: Option<i64>,
    pub directivity: Option<Box<Directivity>>,
}

/// A source's directivity: the loss in dB grows as (1 - cos) / 2, from none ahead to all behind.
#[derive(Clone, Debug, PartialEq)]
pub struct Directivity {
    forward: Vec3,
    /// The natural logarithm of the gain straight behind.
    behind: Bands,
    /// Over all directions.
    pub mean_gain: Bands,
}

impl Directivity {
    pub fn gain(&self, direction: Vec3) -> Bands {
        let away = (1.0 - self.forward.dot(&direction)) / 2.0;
        exponentials(&self.behind, away, 1.0)
    }
}

impl Transducer {
    pub fn of_agent(agent: &Agent, frame: Frame) -> Self {
        let (position, velocity) =
            (frame.vector_in(agent.position), frame.vector_in(agent.velocity));
        Self { position, velocity, entity: agent.body, directivity: None }
    }

    pub fn of_sound(sound: &Sound, frame: Frame) -> Self {
        let directivity = loss_gain(&sound.directivity).map(|gains| {
            let behind = gains.map(|gain| libm::log(gain.max(1e-30)));
            let mean_gain = behind.map(|it| if it < 0.0 { libm::expm1(it) / it } else { 1.0 });
            Box::new(Directivity {
                forward: frame.axes_in(sound.forward, None).forward,
                behind,
                mean_gain,
            })
        });
        let (position, velocity) =
            (frame.vector_in(sound.position), frame.vector_in(sound.velocity));
        Self { position, velocity, entity: sound.emitter, directivity }
    }

    /// The same source somewhere else. Without a `forward` it faces the frame's.
    pub fn moved(&self, position: Vec3, velocity: Vec3, forward: Option<Vec3>) -> Self {
        let forward = forward.map_or(Vec3::x(), |forward| forward.normalize());
        let turned = |it: &Directivity| Box::new(Directivity { forward, ..*it });
        let directivity = self.directivity.as_deref().map(turned);
        Self { position, velocity, entity: self.entity, directivity }
    }
}

/// Sound that reaches a listener by one path.
pub struct Arrival {
    /// Power relative to that at 1 m.
    pub gain: Bands,
    pub distance_m: f64,
    pub delay_s: f64,
    pub doppler: f64,
    /// Where it comes from: a unit vector, or zero for a source at the listener.
    pub direction: Vec3,
    pub bends: u32,
}

impl Arrival {
    /// Along `points`, from the listener to the source, with nothing but air to weaken it.
    #[inline(always)]
    pub fn along(air: &Air, source: &Transducer, listener: &Transducer, points: &[Vec3]) -> Self {
        let way = |from: usize, to: usize| {
            (points[to] - points[from]).try_normalize(0.0).unwrap_or_default()
        };
        let (direction, last) = (way(0, 1), points.len() - 1);
        let leaving = if last == 1 { -direction } else { way(last, last - 1) };
        let distance_m = path_length_m(points);
        let mut gain = air.gain(distance_m);
        if let Some(directivity) = &source.directivity {
            gain = product(&gain, &directivity.gain(leaving));
        }
        Self {
            gain,
            distance_m,
            delay_s: distance_m / air.sound_speed_m_s,
            doppler: air.doppler(source.velocity.dot(&leaving), -listener.velocity.dot(&direction)),
            direction,
            bends: points.len() as u32 - 2,
        }
    }

    #[inline(always)]
    pub fn direct(air: &Air, source: &Transducer, listener: &Transducer) -> Self {
        Self::along(air, source, listener, &[listener.position, source.position])
    }

    fn strength(&self) -> f64 {
        self.gain[BAND_OF_500_HZ..][..COMPARED_BANDS].iter().sum()
    }
}

/// All that reaches a listener from one source.
pub struct Reception {
    pub straight: Arrival,
    /// Those that come round what is in the way.
    pub bent: Vec<Arrival>,
    /// The power of the reverberation, relative to that at 1 m.
    pub diffuse: Option<Bands>,
    /// The time in which that falls by 60 dB.
    pub decay_time_s: f64,
    /// What calm air would multiply the arrivals' power by, where wind or weather takes from it.
    pub calm: Option<Box<Bands>>,
}

impl Reception {
    /// Along the straight line alone, with a share of it passed.
    #[inline(always)]
    pub fn direct(
        air: &Air,
        source: &Transducer,
        listener: &Transducer,
        passed: Option<&Bands>,
    ) -> Self {
        let mut straight = Arrival::direct(air, source, listener);
        if let Some(passed) = passed {
            straight.gain = product(&straight.gain, passed);
        }
        Self { straight, bent: Vec::new(), diffuse: None, decay_time_s: 0.0, calm: None }
    }

    /// Multiplies the power of all but the diffuse field.
    pub(super) fn scale_arrivals(&mut self, gain: &Bands) {
        let all = std::iter::once(&mut self.straight).chain(&mut self.bent);
        all.for_each(|it| it.gain = product(&it.gain, gain));
    }

    pub fn arrivals(&self) -> impl Iterator<Item = &Arrival> {
        std::iter::once(&self.straight).chain(&self.bent)
    }

    /// The first strong arrival.
    #[inline]
    pub fn leading(&self) -> &Arrival {
        if self.bent.is_empty() {
            return &self.straight;
        }
        let strongest = self.arrivals().map(Arrival::strength).fold(0.0, f64::max);
        let strong = self.arrivals().filter(|it| it.strength() >= STRONG * strongest);
        strong.min_by(|a, b| a.delay_s.total_cmp(&b.delay_s)).unwrap_or(&self.straight)
    }

    /// The power of all but the `leading` arrival, if there is any.
    #[inline]
    pub fn trailing(&self, leading: &Arrival) -> Option<Bands> {
        if self.bent.is_empty() {
            return self.diffuse;
        }
        let others = self.arrivals().filter(|&it| !std::ptr::eq(it, leading)).map(|it| &it.gain);
        let mut sum = [0.0; _];
        others.chain(&self.diffuse).for_each(|more| add_scaled(&mut sum, more, 1.0));
        Some(sum)
    }
}
