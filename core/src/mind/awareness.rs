//! Noticing takes time, and dwelling raises the level. The times are Limen's own, shaped like the
//! search times of the ACQUIRE model: inversely as the cycles across the target.

use super::events::{AgentTick, Event, EventKind};
use crate::geometry::Vec3;
use crate::mind::attention::Glimpse;
use crate::mind::memory::Sensor;
use crate::state::{Attention, Encounter, Fact, Memory, Track, restored, stored};
use crate::vision::{Eye, SightReason, Sighting, View};
use crate::world::{Attribute, Level};

/// The least viewing from which anything is made out (Rayner et al. 2009).
const LEAST_VIEWING_S: f64 = 0.15;
/// Each further level takes this share of the time that noticing would.
const DWELLING_SHARE: f64 = 0.25;
/// Full awareness that never became noticing drains away in this time.
const FADING_S: f64 = 5.0;
/// What is watched stays visible down to this share of the chance that it first needed.
pub const HYSTERESIS: f64 = 0.4;
/// A rise in conspicuity by this much, as when a thing starts to move, calls for a look.
const SUDDEN_CHANGE: f64 = 0.75;
/// A seen position is good to this share of its distance.
const SEEN_UNCERTAINTY: f64 = 0.01;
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

impl Encounter {
    pub fn level(&self) -> Level {
        restored(self.progress as u32)
    }

    /// Whether more viewing would raise the level.
    pub fn can_rise(&self, glimpse: &Glimpse) -> bool {
        self.progress < 1.0 || self.level() < glimpse.level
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
            let level: Level = restored(next as u32);
            // Luck lets some see what is below the threshold; it should not take them for ever.
            let viewing_s =
                tick.task.notice_time / glimpse.look.resolution.strength(level).max(0.5);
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

impl Attention {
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
        (view, eye): (&'a View<'a>, &Eye),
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
            if encounter.progress >= 1.0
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
                glimpse.look.foveal_level(view, eye, glimpse.luck * HYSTERESIS).max(Level::Detected)
            };
            encounter.doubted_s =
                if best < held { encounter.doubted_s + (tick.now_s - from_s) } else { 0.0 };
            if encounter.doubted_s > tick.task.lose_after {
                changes.push((
                    EventKind::LevelChanged,
                    best,
                    tick.now_s - (encounter.doubted_s - tick.task.lose_after),
                ));
                (encounter.progress, encounter.doubted_s) = (stored(best).into(), 0.0);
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
            if encounter.progress >= 1.0 {
                let track = record(glimpse, encounter.level(), memory, tick, events);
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
            if encounter.progress < 1.0 {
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
            .extract_if(.., |encounter| encounter.subject == subject && encounter.progress >= 1.0)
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
            attributes: known.iter().flat_map(|track| &track.facts).map(Attribute::from).collect(),
            priority: known.map_or(0.0, |track| track.priority),
            ..glimpse.look.measures(eye, tick.frame)
        }
    }
}

/// Refreshes the record of a noticed thing with what shows of it now.
fn record<'m>(
    glimpse: &Glimpse,
    level: Level,
    memory: &'m mut Memory,
    tick: &AgentTick,
    events: &mut Vec<Event>,
) -> &'m Track {
    let (target, key) = (glimpse.look.target, (glimpse.id(), stored(Sensor::Sight)));
    let (entity, revealed, known) =
        (&target.entity, level.min(glimpse.look.level), memory.find(Sensor::Sight, glimpse.id()));
    // Only what is news is copied; the record keeps the rest.
    let label = |from: Level, truth: &String, held: Option<&String>| {
        if revealed >= from && held != Some(truth) { truth.clone() } else { String::new() }
    };
    let held =
        |name: &String| known.and_then(|track| track.facts.iter().find(|fact| fact.name == *name));
    let news = entity.attributes.iter().filter(|it| {
        revealed >= it.level && held(&it.name).is_none_or(|fact| fact.value != it.value)
    });
    let changed: Vec<&Attribute> = news.clone().filter(|it| held(&it.name).is_some()).collect();
    let position = tick.frame.vector_in(entity.position);
    let fresh = Track {
        subject: key.0,
        sensor: key.1,
        position_m: position.into(),
        time_s: tick.now_s,
        precision: glimpse.look.resolution.visibility(),
        priority: if revealed >= Level::Recognised { entity.priority } else { 0.0 },
        level: stored(level),
        kind: label(Level::Recognised, &entity.kind, known.map(|track| &track.kind)),
        team: label(Level::Understood, &entity.team, known.map(|track| &track.team)),
        facts: news.cloned().map(Fact::from).collect(),
        velocity_m_s: (target.velocity != Vec3::zeros()).then(|| target.velocity.into()),
        uncertainty_m: (SEEN_UNCERTAINTY * glimpse.offset.norm()) as f32,
        height_m: (glimpse.look.exposure.point.z - position.z) as f32,
        ..Track::default()
    };
    let track = memory.store(fresh);
    for Attribute { name, value, .. } in changed {
        events.push(Event {
            level,
            attribute: name.clone(),
            value: value.clone(),
            ..tick.event(EventKind::AttributeChanged, tick.now_s, track)
        });
    }
    track
}
