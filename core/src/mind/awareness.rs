//! Noticing takes time, and dwelling raises the level.
//!
//! The times are shaped like the search times of the ACQUIRE model: inversely as the cycles across
//! the target. Constants without a source are Limen's own.

use super::events::{Event, EventKind};
use super::glimpse::Glimpse;
use super::sighting::remember_sight;
use super::tick::AgentTick;
use crate::base::reflect::Choice;
use crate::mind::memory::{Memory, Sensor};
use crate::state::saved;
use crate::vision::{Eye, SightReason, Sighting, Viewpoint};
use crate::world::Level;

/// The least viewing from which anything is made out (Rayner et al. 2009).
const LEAST_VIEWING_S: f64 = 0.15;
/// Each further level takes this share of the time that noticing would.
const DWELLING_SHARE: f64 = 0.25;
/// Full awareness that never became noticing drains away in this time.
const FADING_S: f64 = 5.0;
/// What is watched stays visible down to this share of the chance that it first needed.
const HYSTERESIS: f64 = 0.4;
/// A rise in conspicuity by this much, as when a thing starts to move, calls for a look.
const SUDDEN_CHANGE: f64 = 0.75;
/// Luck lets some see what is below the threshold. They take no longer than at this strength.
const LEAST_STRENGTH: f64 = 0.5;
/// Of those that fade while unseen, at most this many are kept.
const MOST_FADING: usize = 64;

/// A glimpse that calls for a look.
pub struct Stir {
    pub glimpse: usize,
    pub time_s: f64,
    /// Whether it was just noticed, as against changed.
    pub is_onset: bool,
}

/// What one tick of awareness hands on.
#[derive(Default)]
pub struct Stirrings {
    pub stirs: Vec<Stir>,
    /// The glimpses that were just recognised.
    pub recognised: Vec<usize>,
}

/// One encounter with an entity, from the first glimpse until it is lost.
#[derive(Clone, Debug, Default)]
pub struct Encounter {
    subject: i64,
    /// From 0 to 3. Its whole part is the level.
    progress: f64,
    /// The seconds for which it has not been seen.
    unseen_s: f64,
    /// The seconds for which even a straight look would not have given its level.
    doubted_s: f64,
    /// How much it stood out when it was last seen.
    conspicuity: f32,
}

/// All of one agent's encounters.
#[derive(Clone, Debug, Default)]
pub struct Awareness {
    /// By subject.
    encounters: Vec<Encounter>,
}

/// The level that this much progress has reached.
fn level_at(progress: f64) -> Level {
    Level::ALL[(progress as usize).min(Level::ALL.len() - 1)]
}

impl Encounter {
    fn level(&self) -> Level {
        level_at(self.progress)
    }

    pub fn is_noticed(&self) -> bool {
        self.progress >= 1.0
    }

    /// Whether more viewing would raise the level.
    pub fn can_rise(&self, glimpse: &Glimpse) -> bool {
        !self.is_noticed() || self.level() < glimpse.level
    }

    /// Spends the time from `from_s` to now on rising, and reports each level with its time.
    fn rise(
        &mut self,
        glimpse: &Glimpse,
        mut from_s: f64,
        tick: &AgentTick,
        mut reached: impl FnMut(Level, f64),
    ) {
        while self.can_rise(glimpse) {
            let next = self.progress.floor() + 1.0;
            let level = level_at(next);

            let viewing_s =
                tick.task.notice_time / glimpse.look.resolution.strength(level).max(LEAST_STRENGTH);
            let whole_s = match level {
                Level::Detected if glimpse.look.touching => 0.0,
                Level::Detected => viewing_s,
                _ => LEAST_VIEWING_S.min(tick.task.notice_time) + DWELLING_SHARE * viewing_s,
            };
            let reached_s = from_s + whole_s * (next - self.progress);
            if reached_s > tick.now_s {
                self.progress =
                    (self.progress + (tick.now_s - from_s) / whole_s).min(next.next_down());
                return;
            }
            (self.progress, from_s) = (next, reached_s);
            reached(level, reached_s);
        }
    }
}

impl Awareness {
    pub fn restore(encounters: Vec<saved::Encounter>) -> Self {
        let restore = |saved::Encounter { subject, progress, unseen_s, doubted_s, conspicuity }| {
            Encounter { subject, progress, unseen_s, doubted_s, conspicuity }
        };
        Self { encounters: encounters.into_iter().map(restore).collect() }
    }

    pub fn save(&self) -> Vec<saved::Encounter> {
        let save =
            |&Encounter { subject, progress, unseen_s, doubted_s, conspicuity }: &Encounter| {
                saved::Encounter { subject, progress, unseen_s, doubted_s, conspicuity }
            };
        self.encounters.iter().map(save).collect()
    }

    pub fn has_noticed(&self, subject: i64) -> bool {
        self.encounter(subject).is_some_and(Encounter::is_noticed)
    }

    /// The luck with which `subject` is looked for. It is eased for what is already noticed, so that
    /// a thing at its threshold does not flicker.
    pub fn eased_luck(&self, subject: i64, luck: f64) -> f64 {
        if self.has_noticed(subject) { luck * HYSTERESIS } else { luck }
    }

    pub fn encounter(&self, subject: i64) -> Option<&Encounter> {
        self.encounters
            .binary_search_by_key(&subject, |encounter| encounter.subject)
            .ok()
            .map(|index| &self.encounters[index])
    }

    /// Moves each encounter on by one tick, and keeps what is noticed in `memory`.
    pub fn dwell<'a>(
        &mut self,
        glimpses: &[Glimpse<'a>],
        viewpoint: Viewpoint<'a, '_>,
        memory: &mut Memory,
        tick: &AgentTick,
        events: &mut Vec<Event>,
    ) -> Stirrings {
        self.fade_unseen(glimpses, memory, tick, events);
        let mut stirrings = Stirrings::default();
        for (number, glimpse) in glimpses.iter().enumerate().filter(|(_, glimpse)| glimpse.attended)
        {
            let index = self
                .encounters
                .binary_search_by_key(&glimpse.id(), |encounter| encounter.subject)
                .unwrap_or_else(|index| {
                    self.encounters.insert(
                        index,
                        Encounter {
                            subject: glimpse.id(),
                            unseen_s: f64::INFINITY,
                            ..Encounter::default()
                        },
                    );
                    index
                });
            let encounter = &mut self.encounters[index];
            // When between two ticks it came into sight is not known, so none of that time counts.
            let from_s = if std::mem::take(&mut encounter.unseen_s) == 0.0 {
                tick.before_s
            } else {
                tick.now_s
            };
            if encounter.is_noticed()
                && glimpse.conspicuity > f64::from(encounter.conspicuity) + SUDDEN_CHANGE
            {
                stirrings.stirs.push(Stir { glimpse: number, time_s: tick.now_s, is_onset: false });
            }
            encounter.conspicuity = glimpse.conspicuity as f32;

            let mut changes = Vec::new();
            // A glance elsewhere unlearns nothing: a level falls only when no look could give it.
            let held = encounter.level();
            let best = if glimpse.look.level >= held {
                held
            } else {
                glimpse.look.foveal_level(viewpoint, glimpse.luck * HYSTERESIS).max(Level::Detected)
            };
            encounter.doubted_s =
                if best < held { encounter.doubted_s + (tick.now_s - from_s) } else { 0.0 };
            if encounter.doubted_s > tick.task.lose_after {
                changes.push((
                    EventKind::LevelChanged,
                    best,
                    tick.now_s - (encounter.doubted_s - tick.task.lose_after),
                ));
                (encounter.progress, encounter.doubted_s) = (best.index() as f64, 0.0);
            }
            encounter.rise(glimpse, from_s, tick, |level, time_s| {
                changes.push((
                    if level == Level::Detected {
                        EventKind::Noticed
                    } else {
                        EventKind::LevelChanged
                    },
                    level,
                    time_s,
                ));
                match level {
                    Level::Detected => {
                        stirrings.stirs.push(Stir { glimpse: number, time_s, is_onset: true })
                    }
                    Level::Recognised => stirrings.recognised.push(number),
                    _ => {}
                }
            });
            if encounter.is_noticed() {
                let track = remember_sight(glimpse, encounter.level(), memory, tick, events);
                for (kind, level, time_s) in changes {
                    events.push(Event { level, ..tick.event(kind, time_s, track) });
                }
            }
        }
        stirrings
    }

    fn fade_unseen(
        &mut self,
        glimpses: &[Glimpse],
        memory: &Memory,
        tick: &AgentTick,
        events: &mut Vec<Event>,
    ) {
        let mut fading = 0;
        self.encounters.retain_mut(|encounter| {
            if glimpses
                .binary_search_by_key(&encounter.subject, Glimpse::id)
                .is_ok_and(|index| glimpses[index].attended)
            {
                return true;
            }
            // Above zero even when no time has passed, since zero means "seen at the last tick".
            encounter.unseen_s = (encounter.unseen_s + tick.elapsed_s()).max(f64::MIN_POSITIVE);
            if !encounter.is_noticed() {
                encounter.progress -= tick.elapsed_s() / FADING_S;
                fading += 1;
                return encounter.progress > 0.0 && fading <= MOST_FADING;
            }
            let overdue_s = encounter.unseen_s - tick.task.lose_after;
            if overdue_s >= 0.0
                && let Some(track) = memory.find(Sensor::Sight, encounter.subject)
            {
                events.push(tick.event(EventKind::Lost, tick.now_s - overdue_s, track));
            }
            overdue_s < 0.0
        });
    }

    /// Ends the encounter with a thing whose record is gone. Gives whether it had been noticed.
    pub fn abandon(&mut self, subject: i64) -> bool {
        self.encounters
            .extract_if(.., |encounter| encounter.subject == subject && encounter.is_noticed())
            .count()
            > 0
    }

    /// A glimpse as a row: what the agent knows of it, not what the eyes could deliver.
    pub fn row(&self, glimpse: &Glimpse, eye: &Eye, memory: &Memory, tick: &AgentTick) -> Sighting {
        let encounter = self.encounter(glimpse.id());
        let level = encounter.filter(|_| glimpse.attended).map_or(Level::Unseen, Encounter::level);
        let known = memory.find(Sensor::Sight, glimpse.id()).filter(|_| level > Level::Unseen);
        Sighting {
            level,
            awareness: encounter.map_or(0.0, |encounter| encounter.progress.min(1.0)),
            reason: match level {
                Level::Unseen if glimpse.attended => SightReason::Unnoticed,
                Level::Unseen => SightReason::Unattended,
                _ => glimpse.look.reason,
            },
            kind: known.map(|track| track.kind.clone()).unwrap_or_default(),
            team: known.map(|track| track.team.clone()).unwrap_or_default(),
            attributes: known.map(|track| track.attributes.clone()).unwrap_or_default(),
            priority: known.map_or(0.0, |track| track.priority),
            ..glimpse.look.measures(eye, tick.frame)
        }
    }
}
