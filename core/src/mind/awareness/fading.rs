//! What becomes of the things that are not attended: they fade, are lost, or are taken for granted.
//!
//! The constants are Limen's own.

use super::dwelling::{BRIEF_S, Stir, StirCause};
use super::encounter::{Afterimage, Encounter, Standing};
use super::encounters::{Awareness, MOST_ENCOUNTERS};
use super::meter::FADING_S;
use crate::mind::events::{Event, EventKind};
use crate::mind::glimpse::Glimpse;
use crate::mind::memory::{Memory, PREDICTION_S, Sensor};
use crate::mind::sighting::sighted;
use crate::mind::tick::AgentTick;
use crate::vision::Eye;
use crate::world::Level;

/// A still thing that is out of sight stays familiar for this long.
const FAMILIAR_S: f64 = 120.0;

impl Awareness {
    /// Moves each encounter that is not attended on by one tick. It gives the brief sights that are
    /// noticed only now that they are over.
    pub fn fade(
        &mut self,
        glimpses: &[Glimpse],
        eye: &Eye,
        memory: &mut Memory,
        tick: &AgentTick,
        events: &mut Vec<Event>,
    ) -> Vec<Stir> {
        let mut stirs = Vec::new();
        self.encounters.retain_mut(|encounter| {
            let glimpse = glimpses.binary_search_by_key(&encounter.subject, Glimpse::id);
            let glimpse = glimpse.ok().map(|index| &glimpses[index]);
            if glimpse.is_some_and(|glimpse| glimpse.attended) {
                return true;
            }
            // Above zero even when no time has passed, since zero means "attended at the last tick".
            encounter.unseen_s = (encounter.unseen_s + tick.elapsed_s()).max(f64::MIN_POSITIVE);
            match encounter.afterimage.take_if(|_| tick.elapsed_s() > 0.0) {
                Some(last) => stirs.extend(encounter.conclude(*last, memory, tick, events)),
                None if encounter.progress < 1.0 => {
                    encounter.progress =
                        (encounter.progress - tick.elapsed_s() / FADING_S).max(0.0);
                }
                None => {}
            }
            match glimpse {
                _ if !encounter.is_noticed() => {}
                // It takes no attention to see that a known thing is still there, but it does to
                // keep up with where one is going.
                Some(glimpse) => {
                    encounter.unseen_s = f64::MIN_POSITIVE;
                    if !encounter.is_moving() {
                        memory.observe(sighted(glimpse, eye, tick), None, true);
                    }
                }
                None => encounter.lose_if_overdue(memory, tick, events),
            }
            encounter.is_worth_keeping(tick)
        });
        if self.encounters.len() > MOST_ENCOUNTERS {
            self.drop_least_worth();
        }
        stirs
    }

    /// First go those that were never attended, and among equals those longest out of sight.
    fn drop_least_worth(&mut self) {
        let worth = |it: &Encounter| (it.is_noticed(), it.unseen_s == 0.0, it.progress > 0.0);
        self.encounters
            .sort_by(|a, b| (worth(b).cmp(&worth(a))).then(b.glimpsed_s.total_cmp(&a.glimpsed_s)));
        let held = self.encounters.partition_point(|it| it.is_noticed() || it.unseen_s == 0.0);
        self.encounters.truncate(held.max(MOST_ENCOUNTERS));
        self.encounters.sort_by_key(|encounter| encounter.subject);
    }
}

impl Encounter {
    /// Credits a brief sight with the time from the last tick that listed it to this one.
    fn conclude(
        &mut self,
        Afterimage { track, notice_s, salience, .. }: Afterimage,
        memory: &mut Memory,
        tick: &AgentTick,
        events: &mut Vec<Event>,
    ) -> Option<Stir> {
        let (viewed_s, notice_s) =
            ((tick.elapsed_s() - tick.head_start_s).min(BRIEF_S), f64::from(notice_s));
        let needed_s = notice_s * (1.0 - self.progress);
        if needed_s > viewed_s {
            self.progress = (self.progress + viewed_s / notice_s).min(1f64.next_down());
            return None;
        }
        self.progress = 1.0;
        let time_s = tick.before_s + needed_s.min(tick.task.lose_after);
        let known = memory.find(Sensor::Sight, self.subject);
        let is_same =
            known.is_some_and(|it| it.expects(track.position, track.time_s, tick.position));
        let track = memory.observe(track, None, is_same).track;
        events.push(Event {
            level: Level::Detected,
            ..tick.event(EventKind::Noticed, time_s, track)
        });
        let (subject, salience, cause) = (self.subject, salience.into(), StirCause::Noticed);
        self.come_to_know(tick.now_s).then_some(Stir { subject, salience, time_s, cause })
    }

    /// A thing that the agent is used to is taken to be where it was, until it fails to show there.
    fn lose_if_overdue(&mut self, memory: &Memory, tick: &AgentTick, events: &mut Vec<Event>) {
        let overdue_s = self.unseen_s - tick.task.lose_after;
        if overdue_s < 0.0 {
            return;
        }
        if let Some(track) = memory.find(Sensor::Sight, self.subject) {
            let matters = track.priority > 0.0 || tick.task.subjects.contains(&self.subject);
            if self.is_habituated(tick.now_s) && !matters {
                return;
            }
            let time_s =
                if overdue_s <= tick.elapsed_s() { tick.now_s - overdue_s } else { tick.now_s };
            events.push(tick.event(EventKind::Lost, time_s, track));
        }
        self.standing = Standing::Lapsed;
    }

    fn is_worth_keeping(&self, tick: &AgentTick) -> bool {
        let familiar_s = match self.unchanged_s {
            None => tick.task.lose_after.min(FADING_S),
            Some(_) if self.was_missed => 0.0,
            Some(_) if self.is_moving() => PREDICTION_S,
            Some(_) => FAMILIAR_S,
        };
        self.standing == Standing::Open && (self.progress > 0.0 || self.afterimage.is_some())
            || self.standing == Standing::Lapsed && self.lingering(tick) > 0.0
            || tick.now_s - self.glimpsed_s <= familiar_s
    }
}
