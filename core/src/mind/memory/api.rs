//! The request and reply of Remember.

use crate::base::error::Result;
use crate::base::reflect::{choice, record};
use crate::base::validate::{
    between, each, instant, length, optional, priority, share, text, time_span, up_to, valid,
    vector,
};
use crate::hearing::localization::Bearing;
use crate::vision::Sighting;
use crate::world::{Attribute, Frame, Level, MOST_ATTRIBUTES};

const LARGEST_CAPACITY: f64 = 100_000.0;
/// The error of direction at which a heard position has a precision of one half. Limen's own.
const HALF_PRECISION_DEG: f64 = 2.0;

choice! {
    /// How a thing came to be known.
    pub enum Sensor {
        /// The subject is an entity that was seen.
        Sight = "sight",
        /// The subject is a sound that was heard.
        Hearing = "hearing",
    }
}

record! {
    /// Something for an agent to remember.
    pub struct Percept {
        /// The agent's id.
        agent: i64;
        /// The id of the entity or sound.
        subject: i64;
        /// Which of the two it is.
        sensor: Sensor;
        /// Where the agent takes it to be.
        position: [f64; 3] => vector;
        /// How well it is known, from 0 to 1. Default 1.
        precision: f64 = 1.0 => share;
        /// Higher ones are evicted later, and last 1 + `priority` times as long. Default 0.
        priority: f64 => priority;
        /// How well it was seen.
        level: Level;
        /// What it was recognised as.
        kind: String => text;
        /// Whose side it is on.
        team: String => text;
        /// What else was made out.
        attributes: Vec<Attribute> => up_to(MOST_ATTRIBUTES, valid);
        /// How loud it was, in dB SPL.
        sound_level: f64 => between(-300.0, 300.0);
        /// Per second.
        velocity: [f64; 3] => vector;
        /// The standard deviation of `position`.
        uncertainty: f64 => length;
    }
}

record! {
    /// Brings the memory of every agent in `state` up to `time`, and adds to it.
    pub struct RememberRequest {
        /// The axes and unit of the request and its reply.
        frame: Frame;
        /// Rows of See. Unseen ones are passed over.
        sightings: Vec<Sighting> => each(valid);
        /// Rows of Localize. Unheard ones are passed over.
        bearings: Vec<Bearing> => each(valid);
        /// Percepts of the caller's own.
        percepts: Vec<Percept> => each(valid);
        /// In seconds; it never runs backwards.
        time: f64 => instant;
        /// From an earlier reply. Default: no one remembers anything.
        state: Vec<u8>;
        /// Records per agent. Default: as last set, at first 32.
        capacity: Option<u32> => optional(valid_capacity);
        /// The seconds for which an ordinary record lasts. Default: as last set, at first 30.
        retention: Option<f64> => optional(time_span);
    }
}

record! {
    /// One record of one agent.
    pub struct Recollection {
        /// The agent's id.
        agent: i64;
        /// The id of the entity or sound.
        subject: i64;
        /// How it came to be known.
        sensor: Sensor;
        /// Where it was last perceived, by `sensor`.
        position: [f64; 3];
        /// From 0 to 1. It falls with age, and to a tenth when the place is seen empty.
        precision: f64;
        /// The highest that it has had as what it is now believed to be.
        priority: f64;
        /// Seconds since then.
        age: f64;
        /// The best level at which it was seen.
        level: Level;
        /// Empty unless it was recognised.
        kind: String;
        /// Empty unless it was understood.
        team: String;
        /// The last value seen of each, until a good look shows it gone.
        attributes: Vec<Attribute>;
        /// How loud a sound was, in dB SPL.
        sound_level: f64;
        /// Per second, when it was last perceived.
        velocity: [f64; 3];
        /// Where it would be now, had it kept that velocity for 5 s or up to a wall; drawn towards
        /// `sound`.
        predicted: [f64; 3];
        /// The standard deviation of `predicted`; it grows with age.
        uncertainty: f64;
        /// Whether it was last learnt from a team-mate.
        hearsay: bool;
        /// That team-mate's id.
        teller: Option<i64>;
        /// The id of the last sound that was taken to come from it, since it was last seen.
        sound: Option<i64>;
    }
}

choice! {
    /// Why a record is gone.
    pub enum ForgettingReason {
        /// Its time was up.
        Expired = "expired",
        /// There was no room for it.
        Evicted = "evicted",
    }
}

record! {
    /// A record that was dropped during a call.
    pub struct Forgetting {
        /// The agent's id.
        agent: i64;
        /// The id of the entity or sound.
        subject: i64;
        /// How it had come to be known.
        sensor: Sensor;
        /// Why it is gone.
        reason: ForgettingReason;
    }
}

record! {
    /// The answer to [`RememberRequest`].
    pub struct RememberResponse {
        /// Sorted by agent, subject and sensor.
        records: Vec<Recollection>;
        /// Sorted likewise.
        forgotten: Vec<Forgetting>;
        /// For the next call.
        state: Vec<u8>;
    }
}

pub fn valid_capacity(records: &u32) -> Result<()> {
    between(1.0, LARGEST_CAPACITY)(&(*records).into())
}

impl Percept {
    pub(super) fn seen(sighting: &Sighting) -> Self {
        let Sighting {
            agent,
            entity,
            position,
            visibility,
            priority,
            level,
            kind,
            team,
            attributes,
            ..
        } = sighting.clone();
        Self {
            agent,
            subject: entity,
            position,
            precision: visibility,
            priority,
            level,
            kind,
            team,
            attributes,
            ..Self::default()
        }
    }

    pub(crate) fn heard(bearing: &Bearing) -> Self {
        let Bearing { agent, sound, position, uncertainty, priority, kind, level, .. } =
            bearing.clone();
        let precision = 1.0 / (1.0 + uncertainty / HALF_PRECISION_DEG);
        let uncertainty =
            libm::hypot(bearing.distance_uncertainty, bearing.distance * uncertainty.to_radians());
        Self {
            agent,
            uncertainty,
            subject: sound,
            sensor: Sensor::Hearing,
            position,
            precision,
            priority,
            kind,
            sound_level: level,
            ..Self::default()
        }
    }
}
