//! Judges the sounds at one listener's head against each other and the background.

use std::ops::AddAssign;

use fearless_simd::{Level as SimdLevel, Simd, dispatch};

use super::intelligibility::intelligibility;
use super::masking::{Moment, Overlaps, Span, Summand};
use crate::geometry::Vec3;
use crate::hearing::ear::{
    Excitation, FILTERS, FilterBank, Patterns, Sensitivity, diffuse_gain, directional_gains, excite,
};
use crate::math::bands::{BANDS, Bands, add_scaled, gain_at, level_db, product};
use crate::world::spectrum::Tone;

/// A sound at the head, before the ear.
#[derive(Clone)]
pub struct Incoming {
    /// Mean power while it lasts.
    pub field: Bands,
    /// The share of that which comes after the first strong arrival, from other directions.
    pub scattered: Option<Bands>,
    pub tone: Option<Tone>,
    /// In the head's axes: a unit vector, or zero.
    pub direction: Vec3,
    /// None for a steady sound.
    pub span: Option<Span>,
}

impl Incoming {
    /// To the left and the right cochlea.
    #[inline(always)]
    fn ear_gains(&self, sensitivity: &Sensitivity) -> [Bands; 2] {
        let mut gains = directional_gains(self.direction);
        if let Some(shares) = &self.scattered {
            let diffuse = diffuse_gain();
            for gain in &mut gains {
                (0..BANDS).for_each(|n| gain[n] += (diffuse[n] - gain[n]) * shares[n]);
            }
        }
        sensitivity.admit(&mut gains);
        gains
    }

    #[inline(always)]
    fn at_cochleas(&self, sensitivity: &Sensitivity) -> [Bands; 2] {
        let (field, mut ears) = (self.integrated_field(), self.ear_gains(sensitivity));
        for ear in &mut ears {
            (0..BANDS).for_each(|n| ear[n] *= field[n]);
        }
        ears
    }

    /// What the ear makes of its power, given how long it lasts.
    #[inline(always)]
    pub fn integrated_field(&self) -> Bands {
        let share = self.span.map_or(1.0, |span| span.integrated_share());
        product(&self.field, &[share; BANDS])
    }
}

/// A sound's excitation of the left and right ear, and its power in the field.
#[derive(Clone)]
#[repr(align(64))]
struct Excited {
    ears: [Excitation; 2],
    field: Bands,
}

impl Summand for Excited {
    #[inline(always)]
    fn add(&mut self, other: &Self) {
        for (sum, more) in self.ears.iter_mut().zip(&other.ears) {
            add_lanes::<_, 16>(sum, more);
        }
        add_lanes::<_, 8>(&mut self.field, &other.field);
    }
}

#[inline(always)]
fn add_ears(sums: &mut [Bands; 2], more: &[Bands; 2]) {
    sums.iter_mut().zip(more).for_each(|(sum, more)| add_scaled(sum, more, 1.0));
}

/// Copying `N` at a time lets the compiler add them as one vector.
#[inline(always)]
fn add_lanes<T: Copy + AddAssign, const N: usize>(sums: &mut [T], more: &[T]) {
    let ((sums, rest), (more, last)) = (sums.as_chunks_mut::<N>(), more.as_chunks::<N>());
    for (sum, &more) in sums.iter_mut().zip(more) {
        let mut total = *sum;
        (0..N).for_each(|n| total[n] += more[n]);
        *sum = total;
    }
    rest.iter_mut().zip(last).for_each(|(sum, &more)| *sum += more);
}

/// How a sound fares at its clearest moment.
#[derive(Clone)]
pub struct Verdict {
    /// Its power relative to its masked threshold.
    detectability: f64,
    moment: Option<Moment>,
    noise: Bands,
}

impl Verdict {
    pub fn is_audible(&self) -> bool {
        self.detectability >= 1.0
    }

    pub fn margin_db(&self) -> f64 {
        level_db(self.detectability)
    }

    /// All else that is in the field at that moment.
    pub fn noise(&self) -> &Bands {
        &self.noise
    }
}

/// What keeps a sound from being heard.
pub enum Hindrance {
    /// It would not be heard in silence either.
    Threshold,
    Ambient,
    /// Another of the incoming sounds.
    Sound(usize),
}

/// One pair of ears. It serves many listeners in turn, to reuse its buffers.
#[derive(Default)]
pub struct Detector {
    banks: [FilterBank; 2],
    /// Each sound's power at the two cochleas, then the ambient's.
    cochleas: Vec<[Bands; 2]>,
    spans: Vec<Option<Span>>,
    /// The incoming sounds, then the ambient.
    excited: Vec<Excited>,
    overlaps: Overlaps<Excited>,
    pub verdicts: Vec<Verdict>,
}

impl Detector {
    /// Fills `verdicts`, one for each of `incoming`.
    pub fn judge(
        &mut self,
        sensitivity: &Sensitivity,
        ambient: &Bands,
        incoming: &[Incoming],
        now_s: Option<f64>,
    ) {
        dispatch!(SimdLevel::new(), simd => self.excite(simd, sensitivity, ambient, incoming));
        let Self { spans, excited, overlaps, verdicts, .. } = self;
        spans.clear();
        spans.extend(incoming.iter().map(|sound| sound.span));
        verdicts.clear();
        verdicts
            .resize(incoming.len(), Verdict { detectability: -1.0, moment: None, noise: *ambient });
        overlaps.each_moment(now_s, spans, excited, &excited[incoming.len()], |moment, noise| {
            let signal = &excited[moment.sound].ears;
            let detectability =
                dispatch!(SimdLevel::new(), _simd => sensitivity.detectability(signal, &noise.ears));
            if detectability > verdicts[moment.sound].detectability {
                verdicts[moment.sound] =
                    Verdict { detectability, moment: Some(moment), noise: noise.field };
            }
        });
    }

    /// Tunes the filters to the total, and fills `excited`.
    #[inline(always)]
    fn excite<S: Simd>(
        &mut self,
        simd: S,
        sensitivity: &Sensitivity,
        ambient: &Bands,
        incoming: &[Incoming],
    ) {
        let mut diffuse = [product(ambient, diffuse_gain()); 2];
        sensitivity.admit(&mut diffuse);
        let mut totals = diffuse;
        self.cochleas.clear();
        for sound in incoming {
            let powers = sound.at_cochleas(sensitivity);
            add_ears(&mut totals, &powers);
            self.cochleas.push(powers);
        }
        for (bank, total) in self.banks.iter_mut().zip(&totals) {
            bank.tune(simd, &sensitivity.widths, total);
        }
        self.excited.clear();
        for (sound, powers) in incoming.iter().zip(&self.cochleas) {
            self.excited.push(excite_sound(simd, &self.banks, sensitivity, sound, powers));
        }
        let ears = excite(simd, &self.banks, &diffuse);
        self.cochleas.push(diffuse);
        self.excited.push(Excited { ears, field: *ambient });
    }

    /// The sounds that mask a judged one at its clearest moment.
    fn maskers(&self, sound: usize) -> impl Iterator<Item = usize> {
        let moment = self.verdicts[sound].moment;
        (0..self.spans.len()).filter(move |&other| {
            other != sound && moment.is_some_and(|it| it.is_masked_by(self.spans[other]))
        })
    }

    fn noise(&self, sound: usize) -> [Excitation; 2] {
        let mut noise = self.excited[self.spans.len()].clone();
        self.maskers(sound).for_each(|masker| noise.add(&self.excited[masker]));
        noise.ears
    }

    /// Of the judged sound number `sound`, at its clearest moment.
    pub fn patterns(&self, sensitivity: &Sensitivity, sound: usize) -> Patterns {
        sensitivity.patterns(&self.excited[sound].ears, &self.noise(sound))
    }

    /// Of the judged sound number `sound`, taken as speech, at its clearest moment.
    pub fn intelligibility(&self, sensitivity: &Sensitivity, sound: usize) -> f64 {
        let mut noise = self.cochleas[self.spans.len()];
        for masker in self.maskers(sound) {
            add_ears(&mut noise, &self.cochleas[masker]);
        }
        intelligibility(sensitivity, &self.cochleas[sound], &noise)
    }

    /// Whether `other` would be heard in the place of the judged sound number `sound`.
    pub fn would_hear(&self, sensitivity: &Sensitivity, sound: usize, other: &Incoming) -> bool {
        let other = dispatch!(SimdLevel::new(), simd => excite_sound(simd, &self.banks, sensitivity, other, &other.at_cochleas(sensitivity)));
        sensitivity.detectability(&other.ears, &self.noise(sound)) >= 1.0
    }

    /// The masker is whatever is strongest in the filter where the sound comes nearest to being heard.
    pub fn hindrance(&self, sensitivity: &Sensitivity, sound: usize) -> Hindrance {
        let signal = &self.excited[sound].ears;
        if sensitivity.detectability(signal, &[[0.0; FILTERS]; 2]) < 1.0 {
            return Hindrance::Threshold;
        }
        let noise = self.noise(sound);
        let ratios = [0, 1].map(|ear| sensitivity.ratios(&signal[ear], &noise[ear]));
        let ratios = ratios.as_flattened();
        let clearest =
            (0..ratios.len()).max_by(|&a, &b| ratios[a].total_cmp(&ratios[b])).unwrap_or(0);
        let strength = |other: usize| self.excited[other].ears.as_flattened()[clearest];
        match self.maskers(sound).max_by(|&a, &b| strength(a).total_cmp(&strength(b))) {
            Some(masker) if strength(masker) > strength(self.spans.len()) => {
                Hindrance::Sound(masker)
            }
            _ => Hindrance::Ambient,
        }
    }
}

#[inline(always)]
fn excite_sound<S: Simd>(
    simd: S,
    banks: &[FilterBank; 2],
    sensitivity: &Sensitivity,
    sound: &Incoming,
    cochleas: &[Bands; 2],
) -> Excited {
    let field = sound.integrated_field();
    let ears = match sound.tone {
        None => excite(simd, banks, cochleas),
        // Outside the bands a tone has no power in the field, and so none here.
        Some(Tone { hz, .. }) => {
            let (power, gains) = (field.iter().sum::<f64>(), sound.ear_gains(sensitivity));
            [0, 1].map(|ear| {
                banks[ear].excite_tone(
                    &sensitivity.widths,
                    Tone { hz, power: power * gain_at(&gains[ear], hz) },
                )
            })
        }
    };
    Excited { ears, field }
}
