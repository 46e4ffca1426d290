//! Noticing takes time, and dwelling raises the level.
//!
//! The times are shaped like the search times of the ACQUIRE model: inversely as the cycles across
//! the target. Constants without a source are Limen's own.

use std::ops::Range;

use super::encounter::{Afterimage, Encounter, Standing, level_at};
use super::encounters::{Awareness, HYSTERESIS};
use crate::base::reflect::Choice;
use crate::geometry::Vec3;
use crate::mind::events::{Event, EventKind};
use crate::mind::glimpse::{Familiarity, Glimpse};
use crate::mind::memory::{Memory, Sensor};
use crate::mind::sighting::{remember_sight, sighted};
use crate::mind::tick::AgentTick;
use crate::vision::Viewpoint;
use crate::world::{Level, Task, seconds_to_notice};

/// The least viewing from which anything is made out (Rayner et al. 2009).
const LEAST_VIEWING_S: f64 = 0.15;
/// Each further level takes this share of the time that noticing would.
const DWELLING_SHARE: f64 = 0.25;
/// A rise in conspicuity by this much, as when a thing starts to move, calls for a look.
const SUDDEN_CHANGE: f64 = 0.75;
/// A notice curve can make the periphery very slow. From this awareness on, the agent looks.
const INKLING: f64 = 0.2;
/// Luck lets some see what is below the threshold. They take no longer than at this strength.
const LEAST_STRENGTH: f64 = 0.5;
/// A sight that is shorter than this is brief: the tick that ends it is a large part of it.
pub const BRIEF_S: f64 = 0.5;

/// A sight that calls for a look.
pub struct Stir {
    pub subject: i64,
    pub salience: f64,
    pub time_s: f64,
    pub cause: StirCause,
}

#[derive(Clone, Copy, PartialEq)]
pub enum StirCause {
    Noticed,
    Changed,
    /// It is not yet noticed, so no memory says where it is. It shows at this point.
    Inkling(Vec3),
}

/// What one tick of awareness hands on.
#[derive(Default)]
pub struct Stirrings {
    pub stirs: Vec<Stir>,
    /// The glimpses that were just recognised.
    pub recognised: Vec<usize>,
}

/// A level that was reached, or fallen to.
struct Step {
    kind: EventKind,
    level: Level,
    time_s: f64,
}

/// The viewing that it takes to reach `level` from the one below.
fn rise_s(glimpse: &Glimpse, level: Level, viewpoint: Viewpoint, tick: &AgentTick) -> f64 {
    let Task { notice_time, ref notice_curve, .. } = *tick.task;
    let viewing_s = notice_time / glimpse.look.resolution.strength(level).max(LEAST_STRENGTH);
    match level {
        Level::Detected if glimpse.look.touching => 0.0,
        Level::Detected if notice_curve.is_empty() => viewing_s,
        Level::Detected => {
            let distance_m = glimpse.look.equivalent_distance_m(viewpoint, glimpse.velocity);
            seconds_to_notice(notice_curve, tick.frame.length_out(distance_m))
        }
        _ => LEAST_VIEWING_S.min(notice_time) + DWELLING_SHARE * viewing_s,
    }
}

impl Awareness {
    /// Moves each attended encounter on by one tick, and keeps what is noticed in `memory`.
    pub fn dwell<'a>(
        &mut self,
        glimpses: &[Glimpse<'a>],
        viewpoint: Viewpoint<'a, '_>,
        memory: &mut Memory,
        tick: &AgentTick,
        events: &mut Vec<Event>,
    ) -> Stirrings {
        let mut stirrings = Stirrings::default();
        for (number, glimpse) in glimpses.iter().enumerate().filter(|(_, it)| it.attended) {
            let index = self.index_of(glimpse.id()).unwrap_or_else(|index| {
                self.encounters.insert(index, Encounter::new(glimpse.id(), tick.now_s));
                self.encounters[index].follow(glimpse, memory, tick, events);
                index
            });
            let encounter = &mut self.encounters[index];
            if encounter.standing == Standing::Lapsed {
                // A full memory has no room for scenery, which would only push out more of it.
                let is_scenery = glimpse.familiarity == Familiarity::Settled
                    && memory.find(Sensor::Sight, glimpse.id()).is_none();
                if is_scenery && !memory.has_room_to_spare() {
                    continue;
                }
                (encounter.standing, encounter.progress) =
                    (Standing::Open, encounter.lingering(tick));
                (encounter.unseen_s, encounter.doubted_s) = (f64::INFINITY, 0.0);
            }
            let (earlier, stir) = (encounter.level(), |time_s, cause| Stir {
                subject: glimpse.id(),
                salience: glimpse.salience,
                time_s,
                cause,
            });
            if earlier > Level::Unseen
                && glimpse.conspicuity > f64::from(encounter.conspicuity) + SUDDEN_CHANGE
            {
                stirrings.stirs.push(stir(tick.now_s, StirCause::Changed));
            }
            let steps = encounter.view(glimpse, viewpoint, tick);
            if !encounter.is_noticed() {
                if !tick.task.notice_curve.is_empty()
                    && encounter.progress >= INKLING
                    && glimpse.familiarity != Familiarity::Settled
                {
                    stirrings.stirs.push(stir(tick.now_s, StirCause::Inkling(glimpse.look.point)));
                }
                continue;
            }
            if earlier == Level::Unseen && encounter.come_to_know(tick.now_s) {
                stirrings
                    .stirs
                    .extend(steps.first().map(|step| stir(step.time_s, StirCause::Noticed)));
                encounter.checksums =
                    glimpse.look.target.checksums()[..glimpse.level.index()].into();
            }
            if earlier < Level::Recognised && encounter.level() >= Level::Recognised {
                stirrings.recognised.push(number);
            }
            encounter.has_changed = false;
            let track =
                remember_sight(glimpse, encounter.level(), viewpoint.eye, memory, tick, events);
            for Step { kind, level, time_s } in steps {
                events.push(Event { level, ..tick.event(kind, time_s, track) });
            }
        }
        stirrings
    }
}

impl Encounter {
    /// It has just been noticed. Gives whether that is news, as against a known thing taken up again.
    pub(super) fn come_to_know(&mut self, now_s: f64) -> bool {
        let is_news = std::mem::take(&mut self.has_changed) || self.unchanged_s.is_none();
        self.unchanged_s.get_or_insert(now_s);
        if is_news {
            self.news_s = Some(now_s);
        }
        is_news
    }

    /// Spends this tick's viewing on it.
    fn view<'a>(
        &mut self,
        glimpse: &Glimpse<'a>,
        viewpoint: Viewpoint<'a, '_>,
        tick: &AgentTick,
    ) -> Vec<Step> {
        let (goes_on, lit) = (std::mem::take(&mut self.unseen_s) == 0.0, glimpse.look.target.lit);
        // A thing that is listed at one tick is taken to stay until the next.
        let (from_s, to_s) = match lit {
            Some(lit) if goes_on && lit.from_s <= tick.last_tick_s => {
                (tick.before_s.min(lit.to_s), lit.to_s)
            }
            Some(lit) => (lit.from_s, lit.to_s),
            None => {
                (if goes_on { tick.before_s } else { tick.now_s - tick.head_start_s }, tick.now_s)
            }
        };
        self.conspicuity = glimpse.conspicuity as f32;
        let mut steps = Vec::from_iter(self.doubt(glimpse, viewpoint, to_s - from_s, tick));
        self.rise(glimpse, from_s..to_s, viewpoint, tick, &mut steps);

        let earlier = self.afterimage.take();
        let onset_s = if goes_on { earlier.map(|it| it.onset_s) } else { Some(tick.now_s) };
        let is_brief = |onset_s: &f64| tick.now_s - onset_s < BRIEF_S;
        if let Some(onset_s) =
            onset_s.filter(is_brief).filter(|_| !self.is_noticed() && lit.is_none())
        {
            self.afterimage = Some(Box::new(Afterimage {
                track: sighted(glimpse, viewpoint.eye, tick),
                onset_s,
                notice_s: rise_s(glimpse, Level::Detected, viewpoint, tick) as f32,
                salience: glimpse.salience as f32,
            }));
        }
        steps
    }

    /// A glance elsewhere unlearns nothing: a level falls only when no look could give it.
    fn doubt<'a>(
        &mut self,
        glimpse: &Glimpse<'a>,
        viewpoint: Viewpoint<'a, '_>,
        viewed_s: f64,
        tick: &AgentTick,
    ) -> Option<Step> {
        let held = self.level();
        let best = if glimpse.look.level >= held {
            held
        } else {
            glimpse.look.foveal_level(viewpoint, glimpse.luck * HYSTERESIS).max(Level::Detected)
        };
        self.doubted_s = if best < held { self.doubted_s + viewed_s } else { 0.0 };
        let overdue_s = self.doubted_s - tick.task.lose_after;
        (overdue_s > 0.0).then(|| {
            (self.progress, self.doubted_s) = (best.index() as f64, 0.0);
            Step { kind: EventKind::LevelChanged, level: best, time_s: tick.now_s - overdue_s }
        })
    }

    fn rise(
        &mut self,
        glimpse: &Glimpse,
        viewed_s: Range<f64>,
        viewpoint: Viewpoint,
        tick: &AgentTick,
        steps: &mut Vec<Step>,
    ) {
        let (mut from_s, to_s) = (viewed_s.start, viewed_s.end);
        while self.can_rise(glimpse) {
            let next = self.progress.floor() + 1.0;
            let level = level_at(next);
            let whole_s = rise_s(glimpse, level, viewpoint, tick);
            let reached_s = from_s + whole_s * (next - self.progress);
            if reached_s > to_s {
                self.progress = (self.progress + (to_s - from_s) / whole_s).min(next.next_down());
                return;
            }
            (self.progress, from_s) = (next, reached_s);
            let kind =
                if level == Level::Detected { EventKind::Noticed } else { EventKind::LevelChanged };
            steps.push(Step { kind, level, time_s: reached_s });
        }
    }
}
