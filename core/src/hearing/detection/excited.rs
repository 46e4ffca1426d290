//! One sound, from the field at the head to the excitation of the ears.

use std::ops::AddAssign;

use fearless_simd::Simd;

use crate::geometry::Vec3;
use crate::hearing::ear::{
    Binaural, Coherence, FilterBank, Sensitivity, diffuse_gain, directional_gains, excite,
};
use crate::hearing::masking::{Span, Summand};
use crate::math::bands::{BANDS, Bands, gain_at, product};
use crate::world::spectrum::Tone;

/// A sound at the head, before the ear.
#[derive(Clone)]
pub struct Incoming {
    /// Mean power while it lasts.
    pub field: Bands,
    /// The share of that which the ear builds up in the time.
    pub integrated_share: f64,
    /// The share of the power that comes after the first strong arrival, from other directions.
    pub scattered: Option<Bands>,
    /// What calm air would multiply the field by, where wind or weather takes from it.
    pub calm: Option<Box<Bands>>,
    pub tone: Option<Tone>,
    /// In the head's axes: a unit vector, or zero.
    pub direction: Vec3,
    /// None for a steady sound.
    pub span: Option<Span>,
    /// These three are of the first strong arrival.
    pub distance_m: f64,
    pub delay_s: f64,
    pub doppler: f64,
}

impl Incoming {
    /// What would arrive but for the wind or weather, where that is more.
    pub fn in_calm_air(&self) -> Option<Self> {
        let gains = self.calm.as_deref()?;
        let tone = self.tone.map(|it| Tone { power: it.power * gain_at(gains, it.hz), ..it });
        let field = tone.map_or_else(|| product(&self.field, gains), |it| it.bands());
        Some(Self { field, tone, calm: None, ..*self })
    }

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
    pub(super) fn at_cochleas(&self, sensitivity: &Sensitivity) -> [Bands; 2] {
        let (field, mut ears) = (self.integrated_field(), self.ear_gains(sensitivity));
        for ear in &mut ears {
            (0..BANDS).for_each(|n| ear[n] *= field[n]);
        }
        ears
    }

    /// What the ear makes of its power, given how long it lasts.
    #[inline(always)]
    pub fn integrated_field(&self) -> Bands {
        product(&self.field, &[self.integrated_share; BANDS])
    }
}

/// A sound's excitation of the left and right ear, and its power in the field.
#[derive(Clone)]
#[repr(align(64))]
pub struct Excited {
    pub binaural: Binaural,
    pub field: Bands,
}

impl Summand for Excited {
    #[inline(always)]
    fn add(&mut self, other: &Self) {
        for (sum, more) in self.binaural.ears.iter_mut().zip(&other.binaural.ears) {
            add_lanes::<_, 16>(sum, more);
        }
        let (channels, more) = (&mut self.binaural.channels, &other.binaural.channels);
        add_lanes::<_, 16>(channels.as_flattened_mut(), more.as_flattened());
        add_lanes::<_, 8>(&mut self.field, &other.field);
    }
}

#[inline(always)]
pub fn add_ears(sums: &mut [Bands; 2], more: &[Bands; 2]) {
    add_lanes::<_, 8>(sums.as_flattened_mut(), more.as_flattened());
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

#[inline(always)]
pub fn excite_sound<S: Simd>(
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
    let coherence = Coherence::of(simd, sound.direction.y, sound.scattered.as_ref());
    Excited { binaural: Binaural::new(simd, ears, coherence), field }
}

#[inline(always)]
pub fn diffuse_at_cochleas(sensitivity: &Sensitivity, field: &Bands) -> [Bands; 2] {
    let mut cochleas = [product(field, diffuse_gain()); 2];
    sensitivity.admit(&mut cochleas);
    cochleas
}

#[inline(always)]
pub fn excite_diffuse<S: Simd>(
    simd: S,
    banks: &[FilterBank; 2],
    field: &Bands,
    cochleas: &[Bands; 2],
) -> Excited {
    let binaural = Binaural::new(simd, excite(simd, banks, cochleas), Coherence::diffuse(simd));
    Excited { binaural, field: *field }
}
