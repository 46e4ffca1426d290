//! For each sound, the sum of all the others that overlap it.
//!
//! Sums are built by adding only. Taking a loud sound away from a total would leave rounding error
//! where the quiet background was.
//!
//! Constants without a source are Limen's own.

use std::ops::Range;

use fearless_simd::{Level as SimdLevel, dispatch};

use crate::runtime::cancellation::stop_if_cancelled;

/// The ear's integration time (Plomp & Bouman 1959; Poulsen 1981).
const INTEGRATION_S: f64 = 0.2;
/// A sound is judged at a moment up to this long after the present, so what is about to start masks.
pub const LOOKAHEAD_S: f64 = INTEGRATION_S / 2.0;
/// A sound goes on masking for this long after it ends.
const FORWARD_MASKING_S: f64 = 0.2;
/// Bounds the time for which a sound must be kept in mind.
const LONGEST_RING_S: f64 = 2.0;
/// A long sound is judged at up to this many moments, and heard if any is clear.
const MOST_MOMENTS: usize = 4;
/// Reverberation masks until it has fallen to this share of its sound.
const RING_END_SHARE: f64 = 0.1;
const MOMENTS_PER_CHECK: usize = 256;

/// The share of a sound's power that the ear builds up (Plomp & Bouman 1959).
pub fn integrated_share(duration_s: f64) -> f64 {
    -libm::expm1(-duration_s / INTEGRATION_S)
}

/// When a finite sound is at the listener.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub onset_s: f64,
    pub duration_s: f64,
    /// For how long its reverberation goes on masking.
    pub ring_s: f64,
}

impl Span {
    /// No sound masks anything that is judged this long after its end.
    pub const LONGEST_TAIL_S: f64 = LONGEST_RING_S + FORWARD_MASKING_S + LOOKAHEAD_S;

    /// The time in which reverberation, which is `share` of a sound, stops masking.
    pub fn ring_s(share: f64, decay_time_s: f64) -> f64 {
        if share > RING_END_SHARE {
            (decay_time_s * libm::log10(RING_END_SHARE.recip() * share) / 6.0).min(LONGEST_RING_S)
        } else {
            0.0
        }
    }

    /// The share of its power that the ear still holds at `time_s`.
    pub fn share_left_at(&self, time_s: f64) -> f64 {
        let since_s = time_s - (self.onset_s + self.duration_s);
        if since_s > 0.0 { libm::exp(-since_s / INTEGRATION_S) } else { 1.0 }
    }

    pub fn masks_until_s(&self) -> f64 {
        self.onset_s + self.duration_s + self.ring_s + FORWARD_MASKING_S
    }

    pub fn moment_nearest_s(self, time_s: f64) -> f64 {
        let inset_s = self.duration_s.min(INTEGRATION_S) / 2.0;
        self.onset_s + (time_s - self.onset_s).clamp(inset_s, self.duration_s - inset_s)
    }

    /// The middles of windows of the integration time, from its start to its end.
    fn moments_s(self) -> impl Iterator<Item = f64> {
        let window_s = self.duration_s.min(INTEGRATION_S);
        let count = ((self.duration_s / INTEGRATION_S) as usize).clamp(1, MOST_MOMENTS);
        (0..count).map(move |n| {
            let share = n as f64 / (count - 1).max(1) as f64;
            self.onset_s + window_s / 2.0 + (self.duration_s - window_s) * share
        })
    }
}

/// A time at which a sound is judged. With no clock, a steady sound is judged against all others,
/// at infinity.
#[derive(Clone, Copy)]
pub struct Moment {
    pub sound: usize,
    pub time_s: f64,
}

impl Moment {
    /// As near to `now_s` as the sound allows.
    pub fn nearest(sound: usize, span: Option<Span>, now_s: f64) -> Self {
        Self { sound, time_s: span.map_or(now_s, |span| span.moment_nearest_s(now_s)) }
    }

    /// The share of another sound's power that the ear still holds at this moment.
    pub fn share_left_of(&self, span: Option<Span>) -> f64 {
        span.map_or(1.0, |span| span.share_left_at(self.time_s))
    }

    /// Whether another sound, which is steady where `span` is None, masks at this moment.
    pub fn is_masked_by(&self, span: Option<Span>) -> bool {
        span.is_none_or(|span| {
            self.time_s.is_infinite()
                || (span.onset_s..=span.masks_until_s()).contains(&self.time_s)
        })
    }
}

pub trait Summand: Clone {
    fn add(&mut self, other: &Self);
}

/// Buffers that one listener leaves for the next.
pub struct Overlaps<T> {
    /// By time.
    moments: Vec<Moment>,
    /// Sounds, each with a run of moments that it masks.
    runs: Vec<(usize, Range<usize>)>,
    suffixes: Vec<T>,
}

impl<T> Default for Overlaps<T> {
    fn default() -> Self {
        Self { moments: Vec::new(), runs: Vec::new(), suffixes: Vec::new() }
    }
}

impl<T: Summand> Overlaps<T> {
    /// Calls `judge` for every moment of each `wanted` sound, with `background` plus all that masks it.
    /// Given the time, each sound has one moment, as near to it as the sound allows.
    pub fn each_moment(
        &mut self,
        now_s: Option<f64>,
        spans: &[Option<Span>],
        sounds: &[T],
        background: &T,
        wanted: &impl Fn(usize) -> bool,
        mut judge: impl FnMut(Moment, &T),
    ) {
        self.moments.clear();
        for (sound, span) in spans.iter().enumerate() {
            let at = |time_s| Moment { sound, time_s };
            match (span, now_s) {
                (Some(span), None) => self.moments.extend(span.moments_s().map(at)),
                (None, None) => self.moments.push(at(f64::INFINITY)),
                (_, Some(now_s)) => self.moments.push(Moment::nearest(sound, *span, now_s)),
            }
        }
        self.moments.sort_by(|a, b| a.time_s.total_cmp(&b.time_s));
        let ends = || self.moments.first().into_iter().chain(self.moments.last());
        let is_uniform = self.moments.iter().all(|it| it.time_s.is_finite())
            || spans.iter().all(Option::is_none);
        if is_uniform
            && self.moments.len() == spans.len()
            && spans.iter().all(|&span| ends().all(|end| end.is_masked_by(span)))
        {
            let mut judge = |moment: Moment, noise: &T| {
                if wanted(moment.sound) {
                    judge(moment, noise);
                }
            };
            return dispatch!(SimdLevel::new(), _simd => self.all_but_each(sounds, background, &mut judge));
        }
        self.find_runs(spans);
        self.descend(
            0..self.moments.len(),
            0..self.runs.len(),
            sounds,
            background,
            wanted,
            &mut judge,
        );
    }

    /// The usual case, in which every sound masks every other: prefix and suffix sums.
    #[inline(always)]
    fn all_but_each(&mut self, sounds: &[T], background: &T, judge: &mut impl FnMut(Moment, &T)) {
        let mut later = background.clone();
        self.suffixes.clear();
        for moment in self.moments.iter().rev() {
            self.suffixes.push(later.clone());
            later.add(&sounds[moment.sound]);
        }
        let mut turns = self.moments.iter().zip(self.suffixes.iter_mut().rev());
        let Some((&first, noise)) = turns.next() else { return };
        judge(first, noise);
        let mut earlier = sounds[first.sound].clone();
        for (&moment, noise) in turns {
            noise.add(&earlier);
            earlier.add(&sounds[moment.sound]);
            judge(moment, noise);
        }
    }

    fn find_runs(&mut self, spans: &[Option<Span>]) {
        let Self { moments, runs, .. } = self;
        let before = |time_s: f64| moments.partition_point(|moment| moment.time_s < time_s);
        let first_steady = before(f64::INFINITY);
        runs.clear();
        runs.extend(spans.iter().enumerate().map(|(sound, span)| match span {
            Some(span) => (sound, before(span.onset_s)..before(span.masks_until_s().next_up())),
            None => (sound, 0..moments.len()),
        }));
        // A sound does not mask itself: its run is cut at each of its own moments.
        for (index, moment) in moments.iter().enumerate() {
            let start = std::mem::replace(&mut runs[moment.sound].1.start, index + 1);
            runs.push((moment.sound, start..index));
        }
        let finite = spans.iter().enumerate().filter(|(_, span)| span.is_some());
        runs.extend(finite.map(|(sound, _)| (sound, first_steady..moments.len())));
        runs.retain(|(_, run)| !run.is_empty());
    }

    /// Adds the runs that cover all of `moments`, and hands those that cover some to its halves.
    /// So each sound is added a number of times that grows only with the logarithm of their count.
    fn descend(
        &mut self,
        moments: Range<usize>,
        runs: Range<usize>,
        sounds: &[T],
        outer: &T,
        wanted: &impl Fn(usize) -> bool,
        judge: &mut impl FnMut(Moment, &T),
    ) {
        if !self.moments[moments.clone()].iter().any(|moment| wanted(moment.sound)) {
            return;
        }
        if moments.len() >= MOMENTS_PER_CHECK {
            stop_if_cancelled();
        }
        let mut noise = outer.clone();
        let first_partial = self.runs.len();
        dispatch!(SimdLevel::new(), _simd => for index in runs {
            let (sound, run) = self.runs[index].clone();
            if run.start <= moments.start && moments.end <= run.end {
                noise.add(&sounds[sound]);
            } else if run.start < moments.end && moments.start < run.end {
                self.runs.push((sound, run));
            }
        });
        if moments.len() == 1 {
            judge(self.moments[moments.start], &noise);
        } else {
            let (middle, partial) =
                (moments.start.midpoint(moments.end), first_partial..self.runs.len());
            self.descend(moments.start..middle, partial.clone(), sounds, &noise, wanted, judge);
            self.descend(middle..moments.end, partial, sounds, &noise, wanted, judge);
        }
        self.runs.truncate(first_partial);
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::StdRng};

    use super::*;

    impl Summand for u64 {
        fn add(&mut self, other: &Self) {
            *self += other;
        }
    }

    #[test]
    fn each_overlapping_sound_is_added_exactly_once() {
        let mut random = StdRng::seed_from_u64(2);
        for count in 0..60 {
            let mut span = || Span {
                onset_s: random.random_range(0..20) as f64 / 10.0,
                duration_s: random.random_range(1..15) as f64 / 10.0,
                ring_s: random.random_range(0..3) as f64 / 10.0,
            };
            let spans: Vec<_> =
                (0..count).map(|n| (n % 5 != 3 && count % 7 != 0).then(&mut span)).collect();
            let bits: Vec<u64> = (0..count).map(|n| 1 << n).collect();
            let mut judged = 0;
            Overlaps::default().each_moment(
                (count % 3 == 0).then_some(1.0),
                &spans,
                &bits,
                &0,
                &|_| true,
                |moment, &noise| {
                    let maskers =
                        (0..count).filter(|&n| n != moment.sound && moment.is_masked_by(spans[n]));
                    assert_eq!(noise, maskers.map(|n| bits[n]).sum::<u64>());
                    judged |= bits[moment.sound];
                },
            );
            assert_eq!(judged, bits.iter().sum::<u64>());
        }
    }
}
