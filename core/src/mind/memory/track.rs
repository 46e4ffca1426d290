//! What an agent believes about one thing, and how that belief ages.

use super::api::{Percept, Recollection, Sensor};
use crate::geometry::Vec3;
use crate::state::saved;
use crate::world::{Attribute, Frame, Level, MOST_ATTRIBUTES};

/// A thing that is out of sight is taken to keep its velocity for this long, and then to stop.
/// Limen's own.
const PREDICTION_S: f64 = 5.0;
/// It may stray from that at this pace, plus a share of its own speed. Both are Limen's own.
const STRAYING_M_S: f64 = 1.0;
const STRAYING_SHARE: f64 = 0.5;
/// Keeps an uncertainty finite in single precision.
const LARGEST_UNCERTAINTY_M: f64 = 1e12;

/// A memory holds at most one track for each subject and sensor.
pub type TrackKey = (i64, Sensor);

/// What is known of one thing.
#[derive(Clone, Debug, Default)]
pub struct Track {
    pub subject: i64,
    pub sensor: Sensor,
    pub position: Vec3,
    /// When it was last perceived.
    pub time_s: f64,
    /// At that time.
    pub precision: f64,
    pub priority: f64,
    /// The best that was reached.
    pub level: Level,
    pub kind: String,
    pub team: String,
    /// Oldest first.
    pub attributes: Vec<Attribute>,
    pub sound_level_db: f64,
    pub velocity: Vec3,
    /// The standard deviation of the position, when it was last perceived.
    pub uncertainty_m: f32,
    /// How far above the position the part that showed was.
    pub height_m: f32,
    /// The team-mate who told of it, unless it was last perceived at first hand.
    pub teller: Option<i64>,
    /// The sound that was last taken to come from it.
    pub sound: Option<i64>,
    pub lead: Option<Lead>,
}

/// Where a thing seemed to be, by a sound that came after the last sight of it.
#[derive(Clone, Copy, Debug)]
pub struct Lead {
    pub position: Vec3,
    pub time_s: f64,
    /// The standard deviation of the position, at that time.
    pub uncertainty_m: f32,
}

/// A position, and its standard deviation.
pub struct Estimate {
    pub position: Vec3,
    pub uncertainty_m: f64,
}

impl Track {
    pub fn of_percept(percept: Percept, time_s: f64, frame: Frame) -> Self {
        Self {
            subject: percept.subject,
            sensor: percept.sensor,
            position: frame.vector_in(percept.position),
            time_s,
            precision: percept.precision,
            priority: percept.priority,
            level: percept.level,
            kind: percept.kind,
            team: percept.team,
            attributes: percept.attributes,
            sound_level_db: percept.sound_level,
            velocity: frame.vector_in(percept.velocity),
            uncertainty_m: frame.length_in(percept.uncertainty).min(LARGEST_UNCERTAINTY_M) as f32,
            ..Self::default()
        }
    }

    pub fn key(&self) -> TrackKey {
        (self.subject, self.sensor)
    }

    pub fn expiry_s(&self, retention_s: f64) -> f64 {
        self.time_s + retention_s * (1.0 + self.priority)
    }

    /// Where it would be by its own motion, with no help from a lead: dead reckoning.
    pub fn reckoned_at(&self, time_s: f64) -> Estimate {
        Estimate {
            position: self.carried_to(time_s),
            uncertainty_m: self.strayed_m(self.uncertainty_m, time_s - self.time_s),
        }
    }

    fn carried_to(&self, time_s: f64) -> Vec3 {
        self.position + self.velocity * (time_s - self.time_s).min(PREDICTION_S)
    }

    fn strayed_m(&self, from_m: f32, elapsed_s: f64) -> f64 {
        libm::hypot(
            from_m.into(),
            (STRAYING_M_S + self.velocity.norm() * STRAYING_SHARE) * elapsed_s,
        )
    }

    pub fn predicted_at(&self, time_s: f64) -> Vec3 {
        let carried = self.carried_to(time_s);
        self.lead.map_or(carried, |lead| lead.position + (carried - self.carried_to(lead.time_s)))
    }

    /// When it was last perceived, and then when it was last taken to be heard.
    pub fn freshness(&self) -> (f64, Option<f64>) {
        (self.time_s, self.lead.map(|lead| lead.time_s))
    }

    /// Where to look for it.
    pub fn aim_at(&self, time_s: f64) -> Vec3 {
        self.predicted_at(time_s) + Vec3::z() * f64::from(self.height_m)
    }

    pub fn uncertainty_at(&self, time_s: f64) -> f64 {
        match self.lead {
            Some(lead) => self.strayed_m(lead.uncertainty_m, time_s - lead.time_s),
            None => self.strayed_m(self.uncertainty_m, time_s - self.time_s),
        }
    }

    /// Falls as a power of time, with the exponent of ACT-R's base-level decay.
    pub fn precision_at(&self, time_s: f64) -> f64 {
        self.precision / (1.0 + (time_s - self.time_s)).sqrt()
    }

    /// A poorer look updates where a thing is, but does not unlearn what it is.
    pub fn refresh(&mut self, mut fresh: Self) {
        for (known, new) in [(&mut self.kind, &mut fresh.kind), (&mut self.team, &mut fresh.team)] {
            if new.is_empty() {
                std::mem::swap(known, new);
            }
        }
        self.attributes.retain(|known| fresh.attributes.iter().all(|new| new.name != known.name));
        self.attributes.append(&mut fresh.attributes);
        fresh.attributes =
            self.attributes.split_off(self.attributes.len().saturating_sub(MOST_ATTRIBUTES));
        *self = Self {
            priority: self.priority.max(fresh.priority),
            level: self.level.max(fresh.level),
            ..fresh
        };
    }

    pub fn row(&self, agent: i64, time_s: f64, frame: Frame) -> Recollection {
        Recollection {
            agent,
            subject: self.subject,
            sensor: self.sensor,
            position: frame.vector_out(self.position),
            precision: self.precision_at(time_s),
            priority: self.priority,
            age: time_s - self.time_s,
            level: self.level,
            kind: self.kind.clone(),
            team: self.team.clone(),
            attributes: self.attributes.clone(),
            sound_level: self.sound_level_db,
            velocity: frame.vector_out(self.velocity),
            predicted: frame.vector_out(self.predicted_at(time_s)),
            uncertainty: frame.length_out(self.uncertainty_at(time_s)),
            hearsay: self.teller.is_some(),
            teller: self.teller,
            sound: self.sound,
        }
    }
}

impl From<saved::Track> for Track {
    fn from(track: saved::Track) -> Self {
        let lead = |saved::Lead { position_m, time_s, uncertainty_m }| Lead {
            position: position_m.into(),
            time_s,
            uncertainty_m,
        };
        Self {
            subject: track.subject,
            sensor: saved::variant_at(track.sensor),
            position: track.position_m.into(),
            time_s: track.time_s,
            precision: track.precision,
            priority: track.priority,
            level: saved::variant_at(track.level),
            kind: track.kind,
            team: track.team,
            attributes: track.facts.into_iter().map(Attribute::from).collect(),
            sound_level_db: track.sound_level_db,
            velocity: track.velocity_m_s.map_or(Vec3::zeros(), Vec3::from),
            uncertainty_m: track.uncertainty_m,
            height_m: track.height_m,
            teller: track.teller,
            sound: track.sound,
            lead: track.lead.map(lead),
        }
    }
}

impl From<&Track> for saved::Track {
    fn from(track: &Track) -> Self {
        let lead = |Lead { position, time_s, uncertainty_m }| saved::Lead {
            position_m: position.into(),
            time_s,
            uncertainty_m,
        };
        Self {
            subject: track.subject,
            sensor: saved::index_of_variant(track.sensor),
            position_m: track.position.into(),
            time_s: track.time_s,
            precision: track.precision,
            priority: track.priority,
            level: saved::index_of_variant(track.level),
            kind: track.kind.clone(),
            team: track.team.clone(),
            facts: track.attributes.iter().map(saved::Fact::from).collect(),
            sound_level_db: track.sound_level_db,
            velocity_m_s: (track.velocity != Vec3::zeros()).then(|| track.velocity.into()),
            uncertainty_m: track.uncertainty_m,
            height_m: track.height_m,
            teller: track.teller,
            sound: track.sound,
            lead: track.lead.map(lead),
        }
    }
}
