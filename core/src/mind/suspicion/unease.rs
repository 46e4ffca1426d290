//! The level itself, with its cause and its thresholds.

use super::api::{AlertLevel, Suspicion, SuspicionCause};
use super::evidence::Evidence;
use crate::base::reflect::Choice;
use crate::geometry::Vec3;
use crate::mind::events::{Event, EventKind};
use crate::mind::memory::Sensor;
use crate::mind::tick::AgentTick;
use crate::state::saved;

/// From one alert level to the next, at what level of suspicion, and with what event.
type Threshold = (AlertLevel, AlertLevel, f64, EventKind);

const RISING: [Threshold; 2] = [
    (AlertLevel::Calm, AlertLevel::Suspicious, 0.4, EventKind::Suspicious),
    (AlertLevel::Suspicious, AlertLevel::Alerted, 0.8, EventKind::Alerted),
];
/// These are lower, so that a level which hovers raises no stream of events.
const FALLING: [Threshold; 2] = [
    (AlertLevel::Alerted, AlertLevel::Suspicious, 0.6, EventKind::Suspicious),
    (AlertLevel::Suspicious, AlertLevel::Calm, 0.25, EventKind::Calmed),
];
/// Fresh evidence that cannot raise the level still becomes its cause, if by itself it would have
/// given this share of it.
const DIVERTING_SHARE: f64 = 0.5;
/// Evidence must beat the level by more than rounding.
const LEAST_RISE: f64 = 1e-9;

#[derive(Clone, Debug, Default)]
pub struct Unease {
    level: f64,
    alert: AlertLevel,
    cause: SuspicionCause,
    subject: i64,
    sensor: Sensor,
    position: Vec3,
    label: String,
}

impl Unease {
    /// Lets the level decay since the last tick.
    pub fn decay(&mut self, tick: &AgentTick, events: &mut Vec<Event>) {
        let (earlier, calm_time_s) = (self.level, tick.task.calm_time);
        self.level = (earlier - (tick.now_s - tick.last_tick_s) / calm_time_s).max(0.0);
        for (from, to, threshold, kind) in FALLING {
            if self.alert == from && self.level < threshold {
                self.alert = to;
                let time_s = tick.last_tick_s + (earlier - threshold).max(0.0) * calm_time_s;
                events.push(self.event(kind, time_s.min(tick.now_s), tick));
            }
        }
        if self.level == 0.0 {
            *self = Self::default();
        }
    }

    /// Only sounds add up. Anything else holds the level at its own, so a crowd is no worse than
    /// the worst in it. Nothing draws the agent's thoughts from what it is watching, unless it is worse.
    pub fn weigh<'a>(
        &mut self,
        others: impl Iterator<Item = Evidence<'a>>,
        sights: impl Iterator<Item = Evidence<'a>>,
        tick: &AgentTick,
        events: &mut Vec<Event>,
    ) {
        let sight = sights.reduce(|a, b| if b.ceiling > a.ceiling { b } else { a });
        let mut is_held = false;
        if let Some(sight) = sight {
            let is_striking = sight.ceiling >= DIVERTING_SHARE * self.level;
            is_held = self.take(&sight, is_striking && self.is_about(&sight), tick, events);
        }
        for it in others {
            let is_striking = it.cause != SuspicionCause::Hearsay
                && it.ceiling * it.gain >= DIVERTING_SHARE * self.level;
            self.take(&it, is_striking && !is_held, tick, events);
        }
    }

    fn is_about(&self, evidence: &Evidence) -> bool {
        (evidence.subject, evidence.sensor) == (self.subject, self.sensor) && self.level > 0.0
    }

    /// Gives whether it has become the cause, as it does if it raises the level or `diverts`.
    fn take(
        &mut self,
        evidence: &Evidence,
        diverts: bool,
        tick: &AgentTick,
        events: &mut Vec<Event>,
    ) -> bool {
        let is_same = self.is_about(evidence);
        let Evidence { cause, subject, sensor, position, label, time_s, ceiling, gain } = *evidence;
        let rise = (ceiling - self.level) * gain;
        if rise <= LEAST_RISE && !diverts {
            return false;
        }
        self.level = (self.level + rise.max(0.0)).min(1.0);
        if !(is_same && label.is_empty()) {
            label.clone_into(&mut self.label);
        }
        (self.cause, self.subject, self.sensor, self.position) = (cause, subject, sensor, position);
        for (from, to, threshold, kind) in RISING {
            if self.alert == from && self.level >= threshold {
                self.alert = to;
                events.push(self.event(kind, time_s, tick));
            }
        }
        true
    }

    fn event(&self, kind: EventKind, time_s: f64, tick: &AgentTick) -> Event {
        Event {
            agent: tick.agent.id,
            subject: self.subject,
            sensor: self.sensor,
            kind,
            time: time_s,
            position: tick.frame.vector_out(self.position),
            label: self.label.clone(),
            value: SuspicionCause::NAMES[self.cause.index()].into(),
            ..Event::default()
        }
    }

    pub fn row(&self, tick: &AgentTick) -> Suspicion {
        Suspicion {
            agent: tick.agent.id,
            level: self.level,
            cause: self.cause,
            subject: (self.cause != SuspicionCause::None).then_some(self.subject),
            position: tick.frame.vector_out(self.position),
            alert: self.alert,
        }
    }

    pub fn restore(saved: Option<Box<saved::Unease>>) -> Self {
        saved.map_or_else(Self::default, |it| Self {
            level: it.level,
            alert: saved::variant_at(it.alert),
            cause: saved::variant_at(it.cause),
            subject: it.subject,
            sensor: saved::variant_at(it.sensor),
            position: it.position_m.into(),
            label: it.label,
        })
    }

    pub fn save(&self) -> Option<Box<saved::Unease>> {
        let saved = || saved::Unease {
            level: self.level,
            alert: saved::index_of_variant(self.alert),
            cause: saved::index_of_variant(self.cause),
            subject: self.subject,
            sensor: saved::index_of_variant(self.sensor),
            position_m: self.position.into(),
            label: self.label.clone(),
        };
        (self.level > 0.0).then(|| Box::new(saved()))
    }
}
