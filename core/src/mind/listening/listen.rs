//! One listener's tick: it takes in what is new, gathers what is at its head, and has that judged.

use super::arrivals::{AUDIBLE, Listening, Timing};
use super::audition::{Audition, Noticed};
use super::gathering::ListeningScratch;
use super::head_turn::HeadTurn;
use super::pending_sounds::{PendingSound, PendingSounds, key_of};
use crate::geometry::Axes;
use crate::hearing::localization::{bearing, guess, in_open_space};
use crate::hearing::{FiniteSound, Heard, HearingReason, Mixture, Part, Role};
use crate::mind::memory::Memory;

/// What a tick asks of a listener, besides its events.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Detail {
    Events,
    Rows,
    /// Rows of what is unheard too.
    Reasons,
}

impl<'a> Listening<'a, '_> {
    /// `looks` tells whether the agent looks at this tick, as one without a refresh always does.
    pub fn listen(
        self,
        pending: &mut PendingSounds,
        memory: &mut Memory,
        scratch: &mut ListeningScratch<'a>,
        looks: bool,
        detail: Detail,
    ) -> Audition {
        if looks {
            self.let_go(pending);
        }
        self.take_in(pending, &mut scratch.near);
        self.route_short(pending, &mut scratch.walls);
        if self.has_refresh() {
            self.carry_lasting(pending, scratch);
        }
        let is_roused = !self.has_refresh() || self.is_roused(pending, looks);
        if is_roused && !looks {
            self.let_go(pending);
        }
        let mut audition = Audition { is_roused, ..Audition::default() };
        if is_roused || looks && detail >= Detail::Rows {
            self.gather(pending, scratch, detail == Detail::Reasons);
            self.judge(&mut audition, pending, memory, scratch, detail);
        }
        if is_roused && self.has_refresh() {
            for it in &mut pending.sounds {
                it.is_judged = self.onset_s(it).is_some_and(|onset_s| onset_s <= self.tick.now_s);
            }
        }
        let dropped = pending.drop_faintest();
        audition.dropped =
            dropped.iter().filter(|it| self.is_a_loss(it, &mut scratch.mixture)).count();
        audition.work = self.work.take();
        audition
    }

    /// Whether a sound that had no room is still to come, and could be heard if it came alone.
    fn is_a_loss(&self, dropped: &PendingSound, mixture: &mut Mixture<'a>) -> bool {
        let sound = dropped.key.1.and_then(|key| self.sound(key));
        let Some((FiniteSound { source, .. }, route)) = sound.zip(dropped.route.as_ref()) else {
            return false;
        };
        if route.span(source).onset_s <= self.tick.now_s || f64::from(dropped.prominence) < AUDIBLE
        {
            return false;
        }
        let part = Part { source, origin: source.transducer.position, role: Role::Arriving };
        mixture.clear();
        mixture.add(part, route.incoming(source, self.listener()));
        mixture.judge(self.listener(), None);
        mixture.heard(0, self.soundscape, self.listener(), false).is_some()
    }

    /// With the way that the head faces now, if the sound is still there.
    fn head_turn(
        &self,
        heard: &Heard,
        timing: &Timing,
        pending: Option<&PendingSound>,
    ) -> Option<HeadTurn> {
        let so_far = pending.and_then(|it| it.head_turn);
        let is_over =
            heard.incoming.span.is_some_and(|it| it.onset_s + it.duration_s < self.tick.now_s);
        if !timing.is_due || is_over {
            return so_far;
        }
        Some(HeadTurn::through(so_far, Axes::WORLD.angles(heard.listener.head.forward).azimuth_deg))
    }

    /// It changes nothing but the rows, unless the listener is roused.
    fn judge(
        &self,
        audition: &mut Audition,
        pending: &mut PendingSounds,
        memory: &mut Memory,
        ListeningScratch { mixture, timings, others, .. }: &mut ListeningScratch<'a>,
        detail: Detail,
    ) {
        let (tick, soundscape, explain) = (self.tick, self.soundscape, detail == Detail::Reasons);
        if timings.is_empty() && others.is_empty() {
            return;
        }
        self.work.borrow_mut().judged += timings.len() as u64;
        let describe = if detail == Detail::Events { guess } else { bearing };
        let (listener, row) =
            (self.listener(), |heard: &Heard| describe(heard, tick.frame, tick.seed));
        mixture.judge(listener, Some(tick.now_s));
        for (index, (part, timing)) in mixture.parts().iter().zip(&*timings).enumerate() {
            let Some(mut heard) = mixture.heard(index, soundscape, listener, explain) else {
                continue;
            };
            if heard.reason != HearingReason::Heard {
                audition.rows.push(row(&heard));
                continue;
            }
            let key = key_of(part.source);
            let head_turn = self.head_turn(&heard, timing, pending.get(key));
            heard.head_turn_deg = head_turn.map_or(0.0, |it| it.span_deg.into());
            let is_wanted = detail >= Detail::Rows || heard.is_noticed();
            let guess = (timing.is_due && is_wanted).then(|| row(&heard));
            let apparent = guess.as_ref().map(|it| tick.frame.vector_in(it.position));
            let guess = guess.map(|it| in_open_space(it, &heard, tick.frame));
            let noticed = guess.as_ref().zip(apparent).filter(|_| heard.is_noticed());
            if audition.is_roused
                && part.role != Role::Apart
                && (noticed.is_some() || key.1.is_none())
            {
                let index = pending.index_of(key).unwrap_or_else(|index| {
                    let (since_s, until_s) = (timing.onset_s, tick.now_s);
                    let new = PendingSound { key, since_s, until_s, ..PendingSound::default() };
                    pending.sounds.insert(index, new);
                    index
                });
                let it = &mut pending.sounds[index];
                it.head_turn = head_turn;
                it.prominence = listener.prominence(heard.incoming) as f32;
                if key.1.is_none() {
                    it.until_s = tick.now_s + tick.task.lose_after;
                }
                let is_onset = timing.onset_s >= tick.last_tick_s || timing.is_late;
                let (time_s, emitter) =
                    (if is_onset { timing.onset_s } else { tick.now_s }, heard.sound.emitter);
                if let Some((guess, apparent)) = noticed {
                    audition.notice(Noticed { guess, apparent, emitter, time_s }, it, memory, tick);
                }
            }
            audition.rows.extend(guess.filter(|_| detail >= Detail::Rows));
        }
        for (part, incoming) in &*others {
            let heard = match self.distance_m(part.origin) <= self.earshot.range_m {
                true => mixture.probe(*part, incoming, soundscape, listener, tick.now_s),
                false => Heard::out_of_range(part.source, incoming, listener),
            };
            audition.rows.extend((heard.reason != HearingReason::Heard).then(|| row(&heard)));
        }
        audition.rows.sort_by(|a, b| a.sound.cmp(&b.sound).then(a.start.total_cmp(&b.start)));
    }
}
