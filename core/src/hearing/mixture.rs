//! All the sounds at one listener's head, and the outcome for each.

use std::cell::OnceCell;

use super::api::HearingReason;
use super::detection::{Detector, Hindrance, Incoming};
use super::soundscape::{Listener, Soundscape};
use super::source::Source;
use super::streams::{Role, Streams};
use crate::geometry::Vec3;
use crate::hearing::ear::Patterns;
use crate::math::bands::{BANDS, Bands, SILENCE_DB, level_db};
use crate::runtime::cancellation::stop_if_cancelled;
use crate::world::Sound;
use crate::world::spectrum::Tone;

/// A band counts as hindered when the open air would bring this many times its power. Limen's own.
const HINDERED: f64 = 1.001;
const PARTS_PER_CHECK: usize = 256;

/// One sound of a mixture.
#[derive(Clone, Copy)]
pub struct Part<'a> {
    pub source: &'a Source,
    /// Where it is heard from.
    pub origin: Vec3,
    pub role: Role,
}

/// It serves many listeners in turn, to reuse its buffers.
#[derive(Default)]
pub struct Mixture<'a> {
    parts: Vec<Part<'a>>,
    incoming: Vec<Incoming>,
    detector: Detector,
    streams: Streams,
    now_s: Option<f64>,
    /// It also judges the parts that only mask, once someone asks why they are unheard.
    thorough: OnceCell<Box<Detector>>,
}

/// A short sound that is not at the head has no outcome, unless one is to be explained.
fn only_masks(part: &Part, incoming: &Incoming) -> bool {
    matches!(part.role, Role::Absent | Role::Remembered) && incoming.span.is_some()
}

/// The outcome for one pair.
#[derive(Clone, Copy)]
pub struct Heard<'a> {
    pub listener: &'a Listener<'a>,
    pub sound: &'a Sound,
    /// Where it is made.
    pub origin: Vec3,
    pub incoming: &'a Incoming,
    /// The rest of the sound field.
    pub noise: &'a Bands,
    pub margin_db: f64,
    pub reason: HearingReason,
    pub masker: Option<i64>,
    /// How far the head has swung while the listener has heard it.
    pub head_turn_deg: f64,
    /// What judged the sound, and its index there. None beyond the listener's range.
    judge: Option<(&'a Detector, usize)>,
}

impl<'a> Mixture<'a> {
    pub fn clear(&mut self) {
        self.parts.clear();
        self.incoming.clear();
    }

    #[inline(always)]
    pub fn add(&mut self, part: Part<'a>, incoming: Incoming) {
        self.parts.push(part);
        self.incoming.push(incoming);
    }

    pub fn parts(&self) -> &[Part<'a>] {
        &self.parts
    }

    /// Judges each sound against the others, and like sounds together. `now_s` is the time on the
    /// caller's clock, where there is one.
    pub fn judge(&mut self, listener: &Listener, now_s: Option<f64>) {
        (self.now_s, self.thorough) = (now_s, OnceCell::new());
        let wanted = |index: usize| !only_masks(&self.parts[index], &self.incoming[index]);
        self.detector.judge_some(
            &listener.sensitivity,
            &listener.ambient,
            &self.incoming,
            now_s,
            wanted,
        );
        let member = |index: usize| (&self.parts[index].source.timbre, self.parts[index].role);
        self.streams.judge(&mut self.detector, listener, self.parts.len(), member);
    }

    /// For the part at `index`, once judged. None where it is unheard or only masks, and no one asks why.
    pub fn heard<'h>(
        &'h self,
        index: usize,
        soundscape: &Soundscape,
        listener: &'h Listener,
        explain: bool,
    ) -> Option<Heard<'h>> {
        if (index + 1).is_multiple_of(PARTS_PER_CHECK) {
            stop_if_cancelled();
        }
        let (part, incoming) = (self.parts[index], &self.incoming[index]);
        let judge_all = || {
            let mut detector = Box::<Detector>::default();
            detector.judge(&listener.sensitivity, &listener.ambient, &self.incoming, self.now_s);
            detector
        };
        let detector = match explain && only_masks(&part, incoming) {
            true => self.thorough.get_or_init(judge_all),
            false => &self.detector,
        };
        (explain || detector.verdicts[index].is_audible())
            .then(|| self.outcome((detector, index), part, incoming, soundscape, listener))
            .filter(|heard| explain || heard.reason == HearingReason::Heard)
    }

    /// How a sound that is no part of the judged mixture would fare against it.
    pub fn probe<'h>(
        &'h mut self,
        part: Part<'h>,
        incoming: &'h Incoming,
        soundscape: &Soundscape,
        listener: &'h Listener,
        now_s: f64,
    ) -> Heard<'h> {
        stop_if_cancelled();
        let index = self.detector.probe(&listener.sensitivity, incoming, now_s);
        self.outcome((&self.detector, index), part, incoming, soundscape, listener)
    }

    fn outcome<'h>(
        &'h self,
        (detector, index): (&'h Detector, usize),
        part: Part<'h>,
        incoming: &'h Incoming,
        soundscape: &Soundscape,
        listener: &'h Listener,
    ) -> Heard<'h> {
        let (sound, verdict) = (&part.source.sound, &detector.verdicts[index]);
        let own = listener.agent.owns(sound.emitter);
        let margin_db = if own { SILENCE_DB } else { verdict.margin_db() };
        let (reason, masker) = match margin_db >= 0.0 {
            true => (HearingReason::Heard, None),
            false if own => (HearingReason::OwnSound, None),
            false => {
                let open = soundscape.in_the_open(part.source, part.origin, listener);
                self.why_unheard((detector, index), incoming, &open, soundscape, listener)
            }
        };
        let (noise, judge) = (verdict.noise(), Some((detector, index)));
        Heard {
            listener,
            sound,
            origin: part.origin,
            incoming,
            noise,
            margin_db,
            reason,
            masker,
            head_turn_deg: 0.0,
            judge,
        }
    }

    fn why_unheard(
        &self,
        (detector, index): (&Detector, usize),
        incoming: &Incoming,
        in_the_open: &Incoming,
        soundscape: &Soundscape,
        Listener { sensitivity, ambient, .. }: &Listener,
    ) -> (HearingReason, Option<i64>) {
        let is_outside = |tone| Tone { power: 1.0, ..tone }.bands() == [0.0; BANDS];
        if in_the_open.tone.is_some_and(is_outside) {
            return (HearingReason::OutsideHearing, None);
        }
        // A route may be kept from a tick that had wind.
        let calm = incoming.in_calm_air().filter(|_| soundscape.propagation.refracts());
        if calm.is_some_and(|it| detector.would_hear(sensitivity, index, &it, None)) {
            return (HearingReason::Refracted, None);
        }
        // Without a cabin in the way, the background would be louder too.
        let shut_out = (**ambient != soundscape.ambient)
            .then(|| std::array::from_fn(|n| soundscape.ambient[n] - ambient[n]));
        let is_hindered = (0..BANDS).any(|n| in_the_open.field[n] > HINDERED * incoming.field[n]);
        if is_hindered && detector.would_hear(sensitivity, index, in_the_open, shut_out.as_ref()) {
            return (HearingReason::Muffled, None);
        }
        match detector.hindrance(sensitivity, index) {
            Hindrance::Threshold => (HearingReason::TooQuiet, None),
            Hindrance::Ambient => (HearingReason::MaskedByAmbient, None),
            Hindrance::Sound(masker) => {
                (HearingReason::MaskedBySound, Some(self.parts[masker].source.sound.id))
            }
        }
    }
}

impl<'a> Heard<'a> {
    pub fn out_of_range(
        source: &'a Source,
        incoming: &'a Incoming,
        listener: &'a Listener,
    ) -> Self {
        Self {
            listener,
            sound: &source.sound,
            origin: source.transducer.position,
            incoming,
            noise: &listener.ambient,
            margin_db: SILENCE_DB,
            reason: HearingReason::OutOfRange,
            masker: None,
            head_turn_deg: 0.0,
            judge: None,
        }
    }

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

    pub fn loudness_sones(&self) -> f64 {
        let judge = self.judge.filter(|_| self.margin_db >= 0.0);
        judge.map_or(0.0, |(it, index)| it.loudness_sones(&self.listener.sensitivity, index))
    }

    pub fn patterns(&self) -> Patterns {
        self.judge.map_or(
            Patterns { excitation_db: [SILENCE_DB; BANDS], threshold_db: [-SILENCE_DB; BANDS] },
            |(detector, index)| detector.patterns(&self.listener.sensitivity, index),
        )
    }
}
