//! Before attention: holds each glimpse against what is known of it, to find what is new, what has
//! changed, and what is to be ignored.
//!
//! The constants are Limen's own.

use super::encounter::{Encounter, Standing};
use super::encounters::{Awareness, MOST_ENCOUNTERS};
use super::motion::Motion;
use crate::base::reflect::Choice;
use crate::geometry::Vec3;
use crate::mind::events::{Event, EventKind};
use crate::mind::glimpse::{Familiarity, Glimpse};
use crate::mind::memory::{Memory, PREDICTION_S, Sensor, is_where_expected};
use crate::mind::tick::AgentTick;
use crate::vision::Viewpoint;
use crate::world::Level;

/// News stays fresh for this long, and a thing that moves after resting for this long is news.
const FRESH_S: f64 = 2.0;
/// After that its novelty halves in this time.
const NOVELTY_HALF_LIFE_S: f64 = 2.0;
/// It falls no lower than these shares.
const STILL_NOVELTY: f64 = 0.002;
const MOVING_NOVELTY: f64 = 0.02;
/// That of a thing which the eyes have not been on, and which may have more to show.
const UNSTUDIED_NOVELTY: f64 = 0.1;
/// With this many encounters, the motion of further things is not followed until they are attended.
const MOST_FOLLOWED: usize = 512;
/// The eyes are on a thing that is this near to the gaze.
const FOVEA_DEG: f64 = 2.5;

impl Awareness {
    /// Tells each glimpse how familiar it is, and takes out and gives those that the task ignores.
    pub fn review<'a>(
        &mut self,
        glimpses: &mut Vec<Glimpse<'a>>,
        viewpoint: Viewpoint<'a, '_>,
        memory: &mut Memory,
        tick: &AgentTick,
        events: &mut Vec<Event>,
    ) -> Vec<Glimpse<'a>> {
        let mut met = Vec::new();
        let review = |glimpse: &mut Glimpse<'a>| {
            let mut stranger = Encounter::new(glimpse.id(), tick.now_s);
            let (index, count) = (self.index_of(glimpse.id()), self.encounters.len() + met.len());
            let encounter = index.map_or(&mut stranger, |index| &mut self.encounters[index]);
            encounter.follow(glimpse, memory, tick, events);
            glimpse.is_placed = encounter.is_noticed()
                || memory.find(Sensor::Sight, glimpse.id()).is_some_and(|track| {
                    track.expects(glimpse.look.target.position(), tick.now_s, tick.position)
                });
            let is_ignored = encounter.heed_task(glimpse, memory, tick, events);
            encounter.describe(glimpse, viewpoint, tick.now_s);
            // Where its velocity is given, nothing need be kept of a thing until it is attended.
            let is_followed =
                glimpse.look.target.velocity == Vec3::zeros() && count < MOST_FOLLOWED;
            if index.is_err() && (is_followed || is_ignored && count < MOST_ENCOUNTERS) {
                met.push(stranger);
            }
            is_ignored
        };
        let ignored = glimpses.extract_if(.., review).collect();
        if !met.is_empty() {
            self.encounters.append(&mut met);
            self.encounters.sort_by_key(|encounter| encounter.subject);
        }
        ignored
    }
}

impl Encounter {
    /// Takes in where the thing is and how it looks, and notes any change.
    pub(super) fn follow(
        &mut self,
        glimpse: &Glimpse,
        memory: &Memory,
        tick: &AgentTick,
        events: &mut Vec<Event>,
    ) {
        let (target, now_s) = (glimpse.look.target, tick.now_s);
        if tick.before_s - self.glimpsed_s >= tick.task.lose_after {
            self.resume(target.position(), memory, tick, events);
        }
        let motion =
            self.motion.get_or_insert(Motion::new(target.position(), target.velocity, now_s));
        let has_moved = motion.follow(target.position(), target.velocity, now_s);
        (self.glimpsed_s, self.was_missed) = (now_s, false);
        self.was_fixated |= glimpse.look.eccentricity_deg() <= FOVEA_DEG;
        let Some(unchanged_s) = self.unchanged_s else { return };

        let shown = &target.checksums()[..glimpse.level.index()];
        let looks_different = self.checksums.iter().zip(shown).any(|(known, shown)| known != shown);
        self.checksums.resize(self.checksums.len().max(shown.len()), 0);
        self.checksums[..shown.len()].copy_from_slice(shown);
        if looks_different || has_moved && now_s - unchanged_s >= FRESH_S {
            (self.has_changed, self.news_s) = (true, Some(now_s));
        }
        if looks_different || has_moved {
            self.unchanged_s = Some(now_s);
        }
    }

    /// A thing that shows again after a gap is the same one only if it is where it was expected.
    fn resume(
        &mut self,
        position: Vec3,
        memory: &Memory,
        tick: &AgentTick,
        events: &mut Vec<Event>,
    ) {
        let is_expected = |motion: Motion| {
            let travel = motion.velocity() * (tick.now_s - self.glimpsed_s).min(PREDICTION_S);
            is_where_expected(position, motion.position + travel, travel.norm(), tick.position)
        };
        if self.unchanged_s.is_some() && (self.was_missed || !self.motion.is_some_and(is_expected))
        {
            let track = memory.find(Sensor::Sight, self.subject).filter(|_| self.is_noticed());
            events.extend(track.map(|track| tick.event(EventKind::Lost, tick.now_s, track)));
            *self = Self { progress: self.lingering(tick), ..Self::new(self.subject, tick.now_s) };
        }
        self.has_changed |= !self.is_habituated(tick.now_s);
        self.motion.iter_mut().for_each(Motion::interrupt);
    }

    /// Gives whether the task ignores the thing, by what shows of it or is known of it.
    fn heed_task(
        &mut self,
        glimpse: &Glimpse,
        memory: &mut Memory,
        tick: &AgentTick,
        events: &mut Vec<Event>,
    ) -> bool {
        let task = tick.task;
        let has_filters = !(task.ignore_kind.is_empty() && task.ignore_team.is_empty());
        let level = has_filters.then(|| glimpse.labels(memory)).and_then(|[kind, team]| {
            let by_kind = task.ignores(kind, None).then_some(Level::Recognised);
            by_kind.or(task.ignores(None, team).then_some(Level::Understood))
        });
        let Some(level) = level else {
            // A poorer look than the one that made it out changes nothing.
            if self.standing == Standing::Ignored && (!has_filters || glimpse.level >= self.level())
            {
                *self = Self { motion: self.motion, ..Self::new(self.subject, tick.now_s) };
            }
            return self.standing == Standing::Ignored;
        };
        if glimpse.is_placed
            && let Some(track) = memory.remove((self.subject, Sensor::Sight))
        {
            events
                .extend(self.is_noticed().then(|| tick.event(EventKind::Lost, tick.now_s, &track)));
            events.push(tick.event(EventKind::Forgotten, tick.now_s, &track));
        }
        (self.standing, self.progress) = (Standing::Ignored, level.index() as f64);
        (self.unseen_s, self.afterimage) = (f64::INFINITY, None);
        self.unchanged_s.get_or_insert(tick.now_s);
        true
    }

    fn describe<'a>(&self, glimpse: &mut Glimpse<'a>, viewpoint: Viewpoint<'a, '_>, now_s: f64) {
        let velocity = self.motion.map_or(glimpse.velocity, |motion| motion.velocity());
        if velocity != glimpse.velocity {
            glimpse.velocity = velocity;
            glimpse.look.set_in_motion(viewpoint, velocity);
        }
        if self.can_rise(glimpse) || self.has_changed {
            return;
        }
        let (familiarity, mut least) = match self.is_moving() {
            true => (Familiarity::Active, MOVING_NOVELTY),
            false => (Familiarity::Settled, STILL_NOVELTY),
        };
        if !self.was_fixated && self.level() < Level::Understood {
            least = UNSTUDIED_NOVELTY;
        }
        let stale_s = self.news_s.map_or(f64::INFINITY, |news_s| now_s - news_s - FRESH_S);
        glimpse.familiarity = familiarity;
        glimpse.is_fresh = stale_s < 0.0;
        glimpse.novelty = libm::exp2(-stale_s / NOVELTY_HALF_LIFE_S).clamp(least, 1.0);
    }
}
