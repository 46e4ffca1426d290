//! All of one agent's encounters, and what other faculties ask of them.

use super::encounter::{Encounter, Standing};
use crate::mind::glimpse::Glimpse;
use crate::mind::memory::{Grip, Memory, Sensor, Track, is_all_where_expected};
use crate::mind::tick::AgentTick;
use crate::state::saved;
use crate::vision::{Eye, SightReason, Sighting};
use crate::world::Level;

/// What is watched stays visible down to this share of the chance that it first needed. Limen's own.
pub const HYSTERESIS: f64 = 0.4;
/// The most things that an agent knows by sight, apart from those that it has not lost.
pub const MOST_ENCOUNTERS: usize = 4096;

#[derive(Clone, Debug, Default)]
pub struct Awareness {
    /// By subject.
    pub(super) encounters: Vec<Encounter>,
}

impl Awareness {
    pub fn restore(encounters: Vec<saved::Encounter>) -> Self {
        Self { encounters: encounters.into_iter().map(Encounter::from).collect() }
    }

    pub fn save(&self) -> Vec<saved::Encounter> {
        self.encounters.iter().map(Into::into).collect()
    }

    pub(super) fn index_of(&self, subject: i64) -> Result<usize, usize> {
        self.encounters.binary_search_by_key(&subject, |encounter| encounter.subject)
    }

    pub fn encounter(&self, subject: i64) -> Option<&Encounter> {
        self.index_of(subject).ok().map(|index| &self.encounters[index])
    }

    /// A sound may have the id of an entity, but has no encounter.
    fn encounter_of(&self, track: &Track) -> Option<&Encounter> {
        self.encounter(track.subject).filter(|_| track.sensor == Sensor::Sight)
    }

    fn encounter_mut(&mut self, subject: i64) -> Option<&mut Encounter> {
        self.index_of(subject).ok().map(|index| &mut self.encounters[index])
    }

    pub fn has_noticed(&self, subject: i64) -> bool {
        self.encounter(subject).is_some_and(Encounter::is_noticed)
    }

    /// Whether attention has been spent on it since it was last lost.
    pub fn is_watching(&self, subject: i64) -> bool {
        self.encounter(subject).is_some_and(|it| it.standing == Standing::Open && it.progress > 0.0)
    }

    /// Whether it has been noticed before, and since been lost.
    pub fn has_lost(&self, subject: i64) -> bool {
        self.encounter(subject).is_some_and(|it| it.standing == Standing::Lapsed)
    }

    /// The luck with which `subject` is looked for. It is eased for what is already noticed, so that
    /// a thing at its threshold does not flicker.
    pub fn eased_luck(&self, subject: i64, luck: f64) -> f64 {
        if self.has_noticed(subject) { luck * HYSTERESIS } else { luck }
    }

    /// The same for many subjects. One pass over the encounters is quicker than a search for each.
    /// `noticed` is a buffer.
    pub fn easing<'n>(&self, noticed: &'n mut Vec<i64>) -> impl Fn(i64, f64) -> f64 + use<'n> {
        noticed.clear();
        noticed.extend(self.encounters.iter().filter(|it| it.is_noticed()).map(|it| it.subject));
        |subject, luck| {
            if noticed.binary_search(&subject).is_ok() { luck * HYSTERESIS } else { luck }
        }
    }

    /// How firmly the present holds on to a record.
    pub fn grip(&self, track: &Track, tick: &AgentTick) -> Grip {
        match self.encounter_of(track) {
            Some(it) if it.is_noticed() && it.unseen_s == 0.0 => Grip::InHand,
            Some(it) if it.is_habituated(tick.now_s) => Grip::Familiar,
            _ if track.teller.is_some() && track.team == tick.agent.team => Grip::Routine,
            _ => Grip::Ordinary,
        }
    }

    pub fn is_used_to(&self, track: &Track, now_s: f64) -> bool {
        self.encounter_of(track).is_some_and(|it| it.is_habituated(now_s))
    }

    /// Whether a team-mate's record is of something that this agent ignores or is used to.
    pub fn takes_for_granted(&self, told: &Track, tick: &AgentTick) -> bool {
        self.takes_all_for_granted(told, 0.0, tick)
    }

    /// True only if it would do so wherever within `spread_m` the record placed the thing.
    pub fn takes_all_for_granted(&self, told: &Track, spread_m: f64, tick: &AgentTick) -> bool {
        let is_there = |it: &Encounter| {
            it.motion.is_some_and(|own| {
                is_all_where_expected(told.position, spread_m, own.position, tick.position)
            })
        };
        self.encounter_of(told).is_some_and(|it| {
            it.standing == Standing::Ignored || it.is_habituated(tick.now_s) && is_there(it)
        })
    }

    /// Notes that a thing does not show where it should.
    pub fn miss(&mut self, subject: i64) {
        if let Some(encounter) = self.encounter_mut(subject) {
            encounter.was_missed = true;
        }
    }

    /// Loses a thing whose record is gone. Gives whether it had been noticed.
    pub fn abandon(&mut self, subject: i64) -> bool {
        let noticed = self.encounter_mut(subject).filter(|encounter| encounter.is_noticed());
        noticed.map(|encounter| encounter.standing = Standing::Lapsed).is_some()
    }

    /// A glimpse as a row: what the agent knows of it, not what the eyes could deliver.
    pub fn row(&self, glimpse: &Glimpse, eye: &Eye, memory: &Memory, tick: &AgentTick) -> Sighting {
        let encounter = self.encounter(glimpse.id());
        let encounter = encounter.filter(|it| glimpse.attended || it.standing == Standing::Open);
        let level = encounter.filter(|_| glimpse.attended).map_or(Level::Unseen, Encounter::level);
        let mut known =
            match memory.find(Sensor::Sight, glimpse.id()).filter(|_| level > Level::Unseen) {
                Some(track) => Sighting {
                    kind: track.kind.clone(),
                    team: track.team.clone(),
                    attributes: track.attributes.clone(),
                    priority: track.priority,
                    ..glimpse.look.measures(eye, tick.frame)
                },
                None => glimpse.look.row_at(level.min(glimpse.look.level), eye, tick.frame),
            };
        if glimpse.attended {
            tick.range_error(glimpse.look.target).apply(&mut known, tick.frame);
        }
        Sighting {
            level,
            awareness: encounter.map_or(0.0, |encounter| encounter.progress.min(1.0)),
            reason: match level {
                Level::Unseen if glimpse.attended => SightReason::Unnoticed,
                Level::Unseen => SightReason::Unattended,
                _ => glimpse.look.reason,
            },
            ..known
        }
    }
}
