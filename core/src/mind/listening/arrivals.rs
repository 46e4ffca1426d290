//! One listener at one tick, and when and how each sound of its world reaches it.
//!
//! The constants are Limen's own.

use std::cell::{OnceCell, RefCell};

use super::pending_sounds::PendingLosses;
use super::world_sounds::{Emitting, FASTEST_CULLED_M_S, WorldSounds};
use crate::acoustics::{Cabin, Thoroughness};
use crate::base::work::Work;
use crate::geometry::{Axes, Vec3};
use crate::hearing::{
    Earshot, FiniteSound, Incoming, LOOKAHEAD_S, Listener, PairLoss, SoundKey, Soundscape, Source,
    Span,
};
use crate::math::bands::{loss_gain, power};
use crate::mind::tick::AgentTick;
use crate::scene::WallCrossing;

/// A finite sound may be sent this long after it has passed the listener, and still be heard.
pub const LATENESS_S: f64 = 1.0;
/// A sound with less prominence is below the threshold of hearing.
pub const AUDIBLE: f64 = 1.0;
/// A sound that is 17 dB below that plays no part. It is 20 to 30 dB below the threshold.
pub const NEGLIGIBLE: f64 = 0.02;

/// What one listener has to go on at one tick.
pub struct Listening<'a: 'l, 'l> {
    pub(super) world: &'a WorldSounds<'a>,
    pub(super) soundscape: &'a Soundscape<'a>,
    pub(super) tick: &'l AgentTick<'l>,
    head: &'l dyn Fn() -> Axes,
    /// The request's for this listener, by sound.
    pub(super) losses: &'l [&'l PairLoss],
    pub(super) earshot: Earshot,
    pub(super) cabin: Option<Cabin<'a>>,
    /// Whether it moves too fast for sounds to be culled.
    pub(super) is_fast: bool,
    notice: OnceCell<f64>,
    /// It is dear to set up, and most ticks bring no sound.
    listener: OnceCell<Listener<'l>>,
    pub(super) work: RefCell<Work>,
}

#[derive(Clone, Copy)]
pub struct Timing {
    /// Whether it is at the head during this tick.
    pub is_due: bool,
    pub onset_s: f64,
    /// Whether it was sent too late to be judged at its onset.
    pub is_late: bool,
}

impl<'a, 'l> Listening<'a, 'l> {
    pub fn new(
        world: &'a WorldSounds<'a>,
        soundscape: &'a Soundscape<'a>,
        losses: &'l [&'l PairLoss],
        head: &'l dyn Fn() -> Axes,
        tick: &'l AgentTick<'l>,
    ) -> Self {
        let earshot = Earshot::of(tick.agent, tick.frame);
        Self {
            world,
            soundscape,
            tick,
            head,
            losses,
            earshot,
            cabin: soundscape.propagation.cabin(
                tick.agent.world,
                tick.agent.body,
                earshot.position,
            ),
            is_fast: tick.frame.vector_in(tick.agent.velocity).norm() > FASTEST_CULLED_M_S,
            notice: OnceCell::new(),
            listener: OnceCell::new(),
            work: RefCell::default(),
        }
    }

    pub(super) fn listener(&self) -> &Listener<'l> {
        let AgentTick { agent, frame, .. } = *self.tick;
        self.listener.get_or_init(|| self.soundscape.listener(agent, frame, (self.head)()))
    }

    pub(super) fn speed_m_s(&self) -> f64 {
        self.soundscape.air().sound_speed_m_s
    }

    pub(super) fn distance_m(&self, position: Vec3) -> f64 {
        (position - self.earshot.position).norm()
    }

    pub(super) fn sound(&self, key: SoundKey) -> Option<&'a FiniteSound> {
        self.world.table.get(key).filter(|sound| self.is_concerned_by(sound))
    }

    pub(super) fn is_concerned_by(&self, sound: &FiniteSound) -> bool {
        sound.concerns(&self.earshot, self.world.before_s, self.speed_m_s())
    }

    /// Whether something that happened at `time_s` is new to this tick.
    pub(super) fn is_since_last_tick(&self, time_s: f64) -> bool {
        time_s > self.tick.last_tick_s || time_s == self.tick.now_s
    }

    /// Whether it passed the listener over `slack_s` before its last tick.
    pub(super) fn has_passed(&self, sound: &FiniteSound, slack_s: f64) -> bool {
        let distance_m = self.distance_m(sound.position_at(self.tick.now_s));
        sound.has_passed(distance_m, self.tick.last_tick_s - slack_s, self.speed_m_s())
    }

    /// A sound that is sent after it has passed is judged once, at the tick that takes it in.
    pub(super) fn is_sent_late(&self, sound: &FiniteSound) -> bool {
        self.is_since_last_tick(sound.sent_s) && !self.has_passed(sound, LATENESS_S)
    }

    pub(super) fn timing(&self, sound: &FiniteSound, span: Span) -> Timing {
        let is_late = self.is_sent_late(sound);
        let goes_on = span.onset_s + span.duration_s >= self.tick.last_tick_s;
        let is_due = span.onset_s <= self.tick.now_s && (goes_on || is_late);
        Timing { is_due, onset_s: span.onset_s, is_late }
    }

    /// Whether it is over, and can mask nothing that is judged at this tick.
    pub(super) fn is_spent(&self, sound: &FiniteSound, span: Span) -> bool {
        span.masks_until_s() < self.tick.last_tick_s - LOOKAHEAD_S && !self.is_sent_late(sound)
    }

    /// The power, relative to its threshold, at which it notices a sound.
    pub(super) fn notice(&self) -> f64 {
        *self.notice.get_or_init(|| power(self.tick.agent.notice_margin))
    }

    pub(super) fn has_refresh(&self) -> bool {
        self.tick.agent.refresh > 0.0
    }

    /// In dB, where the caller has supplied one.
    pub(super) fn loss_of<'p>(
        &'p self,
        source: &Source,
        pending: &'p PendingLosses,
    ) -> Option<&'p Vec<f64>> {
        match SoundKey::of(source) {
            Some(key) => pending.get(&key),
            None => {
                let index = self.losses.binary_search_by_key(&source.sound.id, |pair| pair.sound);
                index.ok().map(|index| &self.losses[index].loss)
            }
        }
    }

    pub(super) fn route(
        &self,
        emitting: &Emitting,
        thoroughness: Thoroughness,
        pending_losses: &PendingLosses,
        walls: &mut Vec<WallCrossing<'a>>,
    ) -> Incoming {
        self.work.borrow_mut().routes += 1;
        let Emitting { source, endpoint, .. } = emitting;
        let supplied = self.loss_of(source, pending_losses).map(|loss_db| loss_gain(loss_db));

        self.soundscape.route(
            source,
            endpoint,
            self.listener(),
            supplied.as_ref(),
            thoroughness,
            walls,
        )
    }
}
