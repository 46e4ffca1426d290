//! What an agent believes about one thing, and how that belief ages.

use super::api::{Percept, Recollection, Sensor};
use crate::geometry::Vec3;
use crate::state::saved;
use crate::world::{Attribute, Frame, Level, MOST_ATTRIBUTES};

/// A thing that is out of sight is taken to keep its velocity for this long, and then to stop.
/// Limen's own.
pub const PREDICTION_S: f64 = 5.0;
/// It may stray from that at this pace, plus a share of its own speed. Both are Limen's own.
const STRAYING_M_S: f64 = 1.0;
const STRAYING_SHARE: f64 = 0.5;
/// A thing is where it was expected if it is this near, plus a share of its distance from the eyes,
/// plus a share of the way that it was taken to have gone, up to a limit. All are Limen's own.
const EXPECTED_M: f64 = 1.0;
const EXPECTED_DISTANCE_SHARE: f64 = 0.02;
const EXPECTED_TRAVEL_SHARE: f64 = 0.5;
const MOST_EXPECTED_TRAVEL_M: f64 = 3.0;
/// What is left of its precision once its place has been seen empty. Limen's own.
const VACATED_SHARE: f64 = 0.1;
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
    /// From there to where the agent takes it to be, having misjudged its range. That is on the
    /// same line of sight, so the eyes find the thing again by `position`.
    pub misplacement_m: Option<saved::Triple>,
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
    /// How it looked, where it was seen during a tick.
    pub appearance: Option<saved::Appearance>,
    /// For how long it can keep its velocity before it meets a wall, once that is known.
    pub free_run_s: Option<f32>,
    /// Whether its place has since been seen empty.
    pub is_vacated: bool,
    /// When it was last recognised.
    pub recognised_s: f64,
    /// The entity that made the sound, or carried the light. It is never shown, and serves only to
    /// keep an agent from being told about itself.
    pub owner: Option<i64>,
}

/// Whether a thing at `position` is near enough to `predicted`, which is `travel_m` from where it
/// was last seen, to be taken for the same from `eye`.
pub fn is_where_expected(position: Vec3, predicted: Vec3, travel_m: f64, eye: Vec3) -> bool {
    (position - predicted).norm()
        <= EXPECTED_M
            + EXPECTED_DISTANCE_SHARE * (position - eye).norm()
            + (EXPECTED_TRAVEL_SHARE * travel_m).min(MOST_EXPECTED_TRAVEL_M)
}

/// True only if all points within `spread_m` of `position` would pass for a thing that was left
/// standing at `known`.
pub fn is_all_where_expected(position: Vec3, spread_m: f64, known: Vec3, eye: Vec3) -> bool {
    (position - known).norm() + (1.0 + EXPECTED_DISTANCE_SHARE) * spread_m
        <= EXPECTED_M + EXPECTED_DISTANCE_SHARE * (position - eye).norm()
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
            recognised_s: time_s,
            uncertainty_m: frame.length_in(percept.uncertainty).min(LARGEST_UNCERTAINTY_M) as f32,
            ..Self::default()
        }
    }

    pub fn key(&self) -> TrackKey {
        (self.subject, self.sensor)
    }

    pub fn believed_position(&self) -> Vec3 {
        self.misplacement_m.map_or(self.position, |it| self.position + Vec3::from(it))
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
        let longest_s = self.free_run_s.map_or(PREDICTION_S, f64::from);
        self.position + self.velocity * (time_s - self.time_s).min(longest_s)
    }

    /// Whether a thing that is seen at `position` from `eye` is where this one should be by then.
    pub fn expects(&self, position: Vec3, time_s: f64, eye: Vec3) -> bool {
        let travel_m = (self.carried_to(time_s) - self.position).norm();
        !self.is_vacated && is_where_expected(position, self.predicted_at(time_s), travel_m, eye)
    }

    /// Its place has been seen empty.
    pub fn vacate(&mut self) {
        (self.is_vacated, self.precision) = (true, self.precision * VACATED_SHARE);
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

    /// Updates where a thing is, and adds to what it is without unlearning anything.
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
        let misplacement = self.misplacement_m.filter(|_| self.lead.is_none());
        let misplacement = misplacement.map_or(Vec3::zeros(), Vec3::from);
        Recollection {
            agent,
            subject: self.subject,
            sensor: self.sensor,
            position: frame.vector_out(self.believed_position()),
            precision: self.precision_at(time_s),
            priority: self.priority,
            age: time_s - self.time_s,
            level: self.level,
            kind: self.kind.clone(),
            team: self.team.clone(),
            attributes: self.attributes.clone(),
            sound_level: self.sound_level_db,
            velocity: frame.vector_out(self.velocity),
            predicted: frame.vector_out(self.predicted_at(time_s) + misplacement),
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
            misplacement_m: track.misplacement_m,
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
            appearance: track.appearance,
            free_run_s: track.free_run_s,
            is_vacated: track.vacated,
            recognised_s: track.recognised_s.unwrap_or(track.time_s),
            owner: track.owner,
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
            misplacement_m: track.misplacement_m,
            time_s: track.time_s,
            precision: track.precision,
            priority: track.priority,
            level: saved::index_of_variant(track.level),
            kind: track.kind.clone(),
            team: track.team.clone(),
            facts: track.attributes.iter().map(saved::Fact::from).collect(),
            sound_level_db: track.sound_level_db,
            velocity_m_s: saved::Point::unless_zero(track.velocity),
            uncertainty_m: track.uncertainty_m,
            height_m: track.height_m,
            teller: track.teller,
            sound: track.sound,
            lead: track.lead.map(lead),
            appearance: track.appearance,
            free_run_s: track.free_run_s,
            vacated: track.is_vacated,
            recognised_s: Some(track.recognised_s).filter(|&it| it != track.time_s),
            owner: track.owner,
        }
    }
}
