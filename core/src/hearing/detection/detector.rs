//! Finds each sound's clearest moment, and what keeps it from being heard.

use std::cell::OnceCell;
use std::ops::RangeInclusive;

use fearless_simd::{Level as SimdLevel, Simd, dispatch};

use super::excited::{
    Excited, Incoming, add_ears, diffuse_at_cochleas, excite_diffuse, excite_sound,
};
use super::masker_tree::{MaskerTree, Piece};
use crate::hearing::ear::{
    Binaural, FILTERS, FilterBank, Patterns, Release, Sensitivity, UpperSkirts, frontal_gain,
    loudness_sones,
};
use crate::hearing::intelligibility::intelligibility;
use crate::hearing::masking::{Moment, Overlaps, Span, Summand};
use crate::math::bands::{Bands, level_db, total};
use crate::math::extremes::greater;

/// Up to this many sounds are quicker to go through than to put in a tree.
const FEW_SOUNDS: usize = 64;
/// The same for one search among sounds that may be maskers.
const FEW_SUSPECTS: usize = 64;

/// How a sound fares at its clearest moment.
#[derive(Clone)]
pub struct Verdict {
    /// Its power relative to its masked threshold.
    detectability: f64,
    moment: Option<Moment>,
    noise: Bands,
    /// That of the sound alone, even where it stands for a stream.
    release: Release,
    /// Among the detector's streams, where it stands for one.
    stream: Option<usize>,
}

impl Verdict {
    fn new(detectability: f64, moment: Option<Moment>, noise: Bands) -> Self {
        Self { detectability, moment, noise, release: Release::NONE, stream: None }
    }

    pub fn is_audible(&self) -> bool {
        self.reaches(1.0)
    }

    /// Whether its power is at least this many times its masked threshold.
    pub fn reaches(&self, ratio: f64) -> bool {
        self.detectability >= ratio
    }

    pub fn margin_db(&self) -> f64 {
        level_db(self.detectability)
    }

    /// All else that is in the field at that moment.
    pub fn noise(&self) -> &Bands {
        &self.noise
    }
}

/// The signal's power relative to its masked threshold, and the release that this includes.
fn detect(sensitivity: &Sensitivity, signal: &Binaural, noise: &Binaural) -> (f64, Release) {
    dispatch!(SimdLevel::new(), simd => {
        let release = Release::of(simd, signal, noise);
        (sensitivity.detectability(simd, signal, noise, &release), release)
    })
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
    upper_skirts: UpperSkirts,
    /// Each sound's power at the two cochleas, then the ambient's, then that of any probe.
    cochleas: Vec<[Bands; 2]>,
    spans: Vec<Option<Span>>,
    /// In the same order.
    excited: Vec<Excited>,
    overlaps: Overlaps<Excited>,
    pub verdicts: Vec<Verdict>,
    /// For each sound that stands for a stream, the excitation by that and by all else.
    streams: Vec<[Binaural; 2]>,
    index: MaskerIndex,
}

/// The tree, and totals for its nodes. Each is made when it is first needed.
#[derive(Default)]
struct MaskerIndex {
    tree: OnceCell<MaskerTree>,
    excited: OnceCell<Vec<Excited>>,
    cochleas: OnceCell<Vec<[Bands; 2]>>,
    /// In each filter of either ear, the greatest excitation and the last sound that has it.
    peaks: OnceCell<Vec<[(f32, u32); 2 * FILTERS]>>,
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
        self.judge_some(sensitivity, ambient, incoming, now_s, |_| true);
    }

    /// The same for the sounds that are `wanted`. The others only mask, and count as inaudible.
    pub fn judge_some(
        &mut self,
        sensitivity: &Sensitivity,
        ambient: &Bands,
        incoming: &[Incoming],
        now_s: Option<f64>,
        wanted: impl Fn(usize) -> bool,
    ) {
        self.index = MaskerIndex::default();
        dispatch!(SimdLevel::new(), simd => self.excite(simd, sensitivity, ambient, incoming));
        let Self { spans, excited, overlaps, verdicts, streams, .. } = self;
        streams.clear();
        spans.clear();
        spans.extend(incoming.iter().map(|sound| sound.span));
        verdicts.clear();
        verdicts.resize(incoming.len(), Verdict::new(-1.0, None, *ambient));
        overlaps.each_moment(
            now_s,
            spans,
            excited,
            &excited[incoming.len()],
            &wanted,
            |moment, noise| {
                let signal = &excited[moment.sound].binaural;
                let (detectability, release) = detect(sensitivity, signal, &noise.binaural);
                if detectability > verdicts[moment.sound].detectability {
                    verdicts[moment.sound] = Verdict {
                        release,
                        ..Verdict::new(detectability, Some(moment), noise.field)
                    };
                }
            },
        );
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
        let diffuse = diffuse_at_cochleas(sensitivity, ambient);
        let mut totals = diffuse;
        self.cochleas.clear();
        for sound in incoming {
            let powers = sound.at_cochleas(sensitivity);
            add_ears(&mut totals, &powers);
            self.cochleas.push(powers);
        }
        self.upper_skirts.fit(simd, &sensitivity.widths);
        for (bank, total) in self.banks.iter_mut().zip(&totals) {
            bank.tune(simd, &sensitivity.widths, &self.upper_skirts, total);
        }
        self.excited.clear();
        for (sound, powers) in incoming.iter().zip(&self.cochleas) {
            self.excited.push(excite_sound(simd, &self.banks, sensitivity, sound, powers));
        }
        self.excited.push(excite_diffuse(simd, &self.banks, ambient, &diffuse));
        self.cochleas.push(diffuse);
    }

    /// Judges a sound that does not mask the others, and gives the number that it has until the next.
    pub fn probe(&mut self, sensitivity: &Sensitivity, sound: &Incoming, now_s: f64) -> usize {
        let (index, cochleas) = (self.spans.len() + 1, sound.at_cochleas(sensitivity));
        let excited = dispatch!(SimdLevel::new(), simd => excite_sound(simd, &self.banks, sensitivity, sound, &cochleas));
        let moment = Some(Moment::nearest(index, sound.span, now_s));
        self.verdicts.truncate(index);
        self.verdicts.resize(index + 1, Verdict::new(0.0, moment, [0.0; _]));
        let noise = self.noise(index);
        let (detectability, release) = detect(sensitivity, &excited.binaural, &noise.binaural);
        self.verdicts[index] =
            Verdict { release, ..Verdict::new(detectability, moment, noise.field) };
        self.cochleas.splice(index.., [cochleas]);
        self.excited.splice(index.., [excited]);
        index
    }

    /// Judges a sound together with those of its `maskers` that are like it, against the rest. It
    /// takes that verdict if they are audible, and the clearer for it. This gives the times at which
    /// all of that rest masks.
    pub fn judge_together(
        &mut self,
        sensitivity: &Sensitivity,
        sound: usize,
        maskers: &[usize],
        is_like: &dyn Fn(usize) -> bool,
    ) -> RangeInclusive<f64> {
        let (mut from_s, mut to_s) = (f64::NEG_INFINITY, f64::INFINITY);
        let Some(moment) = self.verdicts[sound].moment else { return from_s..=to_s };
        let (mut signal, mut noise) =
            (self.excited[sound].binaural.clone(), self.excited[self.spans.len()].clone());
        let mut is_alone = true;
        dispatch!(SimdLevel::new(), _simd => for &other in maskers {
            if is_like(other) {
                let share = moment.share_left_of(self.spans[other]) as f32;
                signal.add_scaled(&self.excited[other].binaural, share);
                is_alone = false;
            } else {
                noise.add(&self.excited[other]);
                if let Some(span) = self.spans[other].filter(|_| moment.time_s.is_finite()) {
                    (from_s, to_s) = (from_s.max(span.onset_s), to_s.min(span.masks_until_s()));
                }
            }
        });
        let (detectability, _) = detect(sensitivity, &signal, &noise.binaural);
        if !is_alone && detectability >= self.verdicts[sound].detectability.max(1.0) {
            let stream = Some(self.streams.len());
            self.verdicts[sound] =
                Verdict { detectability, noise: noise.field, stream, ..self.verdicts[sound] };
            self.streams.push([signal, noise.binaural]);
        }
        from_s..=to_s
    }

    /// Fills `strengths` with each sound's power at the better ear, over that of the background.
    pub fn strengths(&self, per_background: &Bands, strengths: &mut Vec<f64>) {
        let gain = frontal_gain();
        let weights: Bands = std::array::from_fn(|n| per_background[n] / gain[n]);
        strengths.clear();
        dispatch!(SimdLevel::new(), _simd => for [left, right] in &self.cochleas[..self.spans.len()] {
            let mut ratios = weights;
            (0..ratios.len()).for_each(|n| ratios[n] *= greater(left[n], right[n]));
            strengths.push(total(&ratios));
        });
    }

    /// Whether any other sound is in the field at its clearest moment.
    pub fn is_overlapped(&self, sound: usize) -> bool {
        self.verdicts[sound].noise != self.excited[self.spans.len()].field
    }

    /// A steady sound comes before all others.
    pub fn onset_s(&self, sound: usize) -> f64 {
        self.spans[sound].map_or(f64::NEG_INFINITY, |span| span.onset_s)
    }

    /// Whether `other` masks a judged sound at its clearest moment.
    pub fn masks(&self, other: usize, sound: usize) -> bool {
        let moment = self.verdicts[sound].moment;
        other != sound && moment.is_some_and(|it| it.is_masked_by(self.spans[other]))
    }

    /// Whether it would do so without its reverberation.
    pub fn is_recent(&self, other: usize, sound: usize) -> bool {
        let dry = self.spans[other].map(|span| Span { ring_s: 0.0, ..span });
        self.verdicts[sound].moment.is_some_and(|it| it.is_masked_by(dry))
    }

    /// The time of a judged sound's clearest moment.
    pub fn moment_s(&self, sound: usize) -> f64 {
        self.verdicts[sound].moment.map_or(f64::NAN, |it| it.time_s)
    }

    /// None where the sounds are few.
    fn tree(&self) -> Option<&MaskerTree> {
        let tree = || self.index.tree.get_or_init(|| MaskerTree::new(&self.spans));
        (self.spans.len() > FEW_SOUNDS).then(tree)
    }

    fn plain_maskers(&self, sound: usize) -> impl Iterator<Item = usize> {
        (0..self.spans.len()).filter(move |&other| self.masks(other, sound))
    }

    /// Whether any masker of a judged sound passes `test`. Only maskers that are among `suspects`
    /// may pass it, so the shorter of the two lists is searched.
    pub fn any_masker(
        &self,
        sound: usize,
        suspects: &[usize],
        test: impl Fn(usize) -> bool,
    ) -> bool {
        let (first, rest) = suspects.split_at(suspects.len().min(FEW_SUSPECTS));
        let is_among = |some: &[usize]| some.iter().any(|&it| test(it));
        let is_among_rest = || match self.tree().zip(self.verdicts[sound].moment) {
            Some((tree, moment)) if tree.count(moment) < rest.len() => {
                let mut is_found = false;
                tree.each_masker(moment, |masker| is_found = is_found || test(masker));
                is_found
            }
            _ => is_among(rest),
        };
        is_among(first) || !rest.is_empty() && is_among_rest()
    }

    /// Fills `maskers` with those of a judged sound, rising.
    pub fn list_maskers(&self, sound: usize, maskers: &mut Vec<usize>) {
        maskers.clear();
        match self.tree().zip(self.verdicts[sound].moment) {
            // Where many mask, sorting them would cost more than going through all.
            Some((tree, moment)) if tree.count(moment) < self.spans.len() / 8 => {
                tree.each_masker(moment, |masker| maskers.push(masker));
                maskers.sort_unstable();
            }
            _ => maskers.extend(self.plain_maskers(sound)),
        }
    }

    /// The ambient's entry in `each`, plus those of the maskers. `totals` keeps their partial sums.
    fn masker_sum<T: Clone>(
        &self,
        sound: usize,
        each: &[T],
        totals: &OnceCell<Vec<T>>,
        add: impl Fn(&mut T, &T),
    ) -> T {
        let mut sum = each[self.spans.len()].clone();
        match self.tree().zip(self.verdicts[sound].moment) {
            Some((tree, moment)) => {
                let totals = totals.get_or_init(|| tree.totals(|it| each[it].clone(), &add));
                tree.each_piece(moment, |piece| match piece {
                    Piece::Sound(masker) => add(&mut sum, &each[masker]),
                    Piece::Node(node) => add(&mut sum, &totals[node]),
                });
            }
            None => self.plain_maskers(sound).for_each(|masker| add(&mut sum, &each[masker])),
        }
        sum
    }

    fn noise(&self, sound: usize) -> Excited {
        self.masker_sum(sound, &self.excited, &self.index.excited, Excited::add)
    }

    /// `filter` counts through the left ear's, and then the right's. Of equals, the last is named.
    fn strongest_masker(&self, sound: usize, filter: usize) -> Option<usize> {
        let peak = |it: usize, filter: usize| {
            (self.excited[it].binaural.ears.as_flattened()[filter], it as u32)
        };
        let higher = |a: (f32, u32), b: (f32, u32)| if b > a { b } else { a };
        let highest = match self.tree().zip(self.verdicts[sound].moment) {
            Some((tree, moment)) => {
                let peaks = self.index.peaks.get_or_init(|| {
                    tree.totals(
                        |it| std::array::from_fn(|filter| peak(it, filter)),
                        |all, more| all.iter_mut().zip(more).for_each(|(a, &b)| *a = higher(*a, b)),
                    )
                });
                let mut highest = None;
                tree.each_piece(moment, |piece| {
                    let next = match piece {
                        Piece::Sound(masker) => peak(masker, filter),
                        Piece::Node(node) => peaks[node][filter],
                    };
                    highest = Some(highest.map_or(next, |it| higher(it, next)));
                });
                highest
            }
            None => self.plain_maskers(sound).map(|it| peak(it, filter)).reduce(higher),
        };
        highest.map(|(_, masker)| masker as usize)
    }

    /// Of the judged sound number `sound`, at its clearest moment.
    pub fn patterns(&self, sensitivity: &Sensitivity, sound: usize) -> Patterns {
        match self.verdicts[sound].stream.map(|stream| &self.streams[stream]) {
            Some([signal, noise]) => sensitivity.patterns(signal, noise),
            None => {
                sensitivity.patterns(&self.excited[sound].binaural, &self.noise(sound).binaural)
            }
        }
    }

    /// Of the judged sound number `sound`, taken as speech, at its clearest moment.
    pub fn intelligibility(&self, sensitivity: &Sensitivity, sound: usize) -> f64 {
        let noise = self.masker_sum(sound, &self.cochleas, &self.index.cochleas, add_ears);
        intelligibility(sensitivity, &self.cochleas[sound], &noise, &self.verdicts[sound].release)
    }

    /// Of the judged sound number `sound`, as if it were alone.
    pub fn loudness_sones(&self, sensitivity: &Sensitivity, sound: usize) -> f64 {
        loudness_sones(&self.excited[sound].binaural.ears, sensitivity.gain)
    }

    /// Whether `other` would be heard in the place of the judged sound number `sound`, with
    /// `more_ambient` added to the noise.
    pub fn would_hear(
        &self,
        sensitivity: &Sensitivity,
        sound: usize,
        other: &Incoming,
        more_ambient: Option<&Bands>,
    ) -> bool {
        let mut noise = self.noise(sound);
        if let Some(ambient) = more_ambient {
            let cochleas = diffuse_at_cochleas(sensitivity, ambient);
            noise.add(&dispatch!(SimdLevel::new(), simd => excite_diffuse(simd, &self.banks, ambient, &cochleas)));
        }
        let other = dispatch!(SimdLevel::new(), simd => excite_sound(simd, &self.banks, sensitivity, other, &other.at_cochleas(sensitivity)));
        detect(sensitivity, &other.binaural, &noise.binaural).0 >= 1.0
    }

    /// The masker is whatever is strongest in the filter where the sound comes nearest to being heard.
    pub fn hindrance(&self, sensitivity: &Sensitivity, sound: usize) -> Hindrance {
        let signal = &self.excited[sound].binaural;
        if detect(sensitivity, signal, &Binaural::SILENCE).0 < 1.0 {
            return Hindrance::Threshold;
        }
        let noise = self.noise(sound).binaural;
        let ratios = sensitivity.ratios(signal, &noise, &self.verdicts[sound].release);
        let ratios = ratios.as_flattened();
        let clearest =
            (0..ratios.len()).max_by(|&a, &b| ratios[a].total_cmp(&ratios[b])).unwrap_or(0);
        let strength = |other: usize| self.excited[other].binaural.ears.as_flattened()[clearest];
        match self.strongest_masker(sound, clearest) {
            Some(masker) if strength(masker) > strength(self.spans.len()) => {
                Hindrance::Sound(masker)
            }
            _ => Hindrance::Ambient,
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::StdRng};

    use super::*;
    use crate::geometry::Vec3;
    use crate::world::Agent;

    const AMBIENT: Bands = [10.0; _];

    fn random_sounds(count: usize) -> Vec<Incoming> {
        let mut random = StdRng::seed_from_u64(8);
        let sound = |n| {
            let (onset_s, duration_s) =
                (libm::pow(random.random_range(0.0..2.5), 3.0), random.random_range(0.1..1.0));
            Incoming {
                field: std::array::from_fn(|_| libm::exp(random.random_range(0.0..12.0))),
                integrated_share: 1.0,
                scattered: None,
                calm: None,
                tone: None,
                direction: Vec3::ith(n % 3, 1.0),
                span: (n % 30 > 0).then_some(Span { onset_s, duration_s, ring_s: 0.0 }),
                distance_m: 1.0,
                delay_s: 0.0,
                doppler: 1.0,
            }
        };
        let sounds: Vec<_> = (0..count / 2).map(sound).collect();
        // Twins are equally strong in every filter.
        [sounds.clone(), sounds].concat()
    }

    #[test]
    fn among_many_sounds_the_noise_and_the_masker_are_those_of_the_plain_way() {
        let (sensitivity, sounds) =
            (Sensitivity::of(&Agent::default()), random_sounds(5 * FEW_SOUNDS));
        let mut detector = Detector::default();
        detector.judge(&sensitivity, &AMBIENT, &sounds, None);
        for sound in 0..sounds.len() {
            let filter = sound % (2 * FILTERS);
            let strength = |it: usize| detector.excited[it].binaural.ears.as_flattened()[filter];
            let plain =
                detector.plain_maskers(sound).max_by(|&a, &b| strength(a).total_cmp(&strength(b)));
            assert_eq!(detector.strongest_masker(sound, filter), plain);
            let (mut maskers, all) = (Vec::new(), Vec::from_iter(0..sounds.len()));
            detector.list_maskers(sound, &mut maskers);
            assert_eq!(maskers, Vec::from_iter(detector.plain_maskers(sound)));
            let other = (7 * sound + 100) % sounds.len();
            let is_other = |it: usize| it == other && detector.masks(it, sound);
            assert_eq!(detector.any_masker(sound, &all, is_other), maskers.contains(&other));
            let sum: f32 = detector.plain_maskers(sound).chain([sounds.len()]).map(strength).sum();
            assert!(
                (detector.noise(sound).binaural.ears.as_flattened()[filter] - sum).abs()
                    <= 1e-5 * sum
            );
        }
    }

    #[test]
    fn a_verdict_does_not_depend_on_which_others_are_wanted() {
        let (sensitivity, sounds) = (Sensitivity::of(&Agent::default()), random_sounds(40));
        let (mut all, mut some) = (Detector::default(), Detector::default());
        all.judge(&sensitivity, &AMBIENT, &sounds, Some(1.5));
        some.judge_some(&sensitivity, &AMBIENT, &sounds, Some(1.5), |sound| sound % 7 == 0);
        for (sound, (all, some)) in all.verdicts.iter().zip(&some.verdicts).enumerate() {
            match sound % 7 {
                0 => assert_eq!((all.detectability, all.noise), (some.detectability, some.noise)),
                _ => assert!(all.moment.is_some() && some.moment.is_none()),
            }
        }
    }
}
