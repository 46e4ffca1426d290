//! The saved form of beliefs.

use prost::Message;

use super::values::{Point, Triple, Visitor, index_of_variant, variant_at};
use crate::world::Attribute;

#[derive(Clone, PartialEq, Message)]
pub struct Memory {
    /// Of the last call.
    #[prost(double, tag = "1")]
    pub time_s: f64,
    #[prost(uint32, tag = "2")]
    pub capacity: u32,
    #[prost(double, tag = "3")]
    pub retention_s: f64,
    /// By subject, then sensor.
    #[prost(message, repeated, tag = "4")]
    pub tracks: Vec<Track>,
    /// Earlier beliefs about subjects that have since been met as strangers.
    #[prost(message, repeated, tag = "5")]
    pub aside: Vec<Track>,
}

/// What is known of one thing.
#[derive(Clone, PartialEq, Message)]
pub struct Track {
    #[prost(sint64, tag = "1")]
    pub subject: i64,
    /// The index of a `Sensor`.
    #[prost(uint32, tag = "2")]
    pub sensor: u32,
    #[prost(message, required, tag = "3")]
    pub position_m: Point,
    /// When it was last perceived.
    #[prost(double, tag = "4")]
    pub time_s: f64,
    /// At that time.
    #[prost(double, tag = "5")]
    pub precision: f64,
    #[prost(double, tag = "6")]
    pub priority: f64,
    /// The index of the best `Level` that was reached.
    #[prost(uint32, tag = "7")]
    pub level: u32,
    #[prost(string, tag = "8")]
    pub kind: String,
    #[prost(string, tag = "9")]
    pub team: String,
    /// Oldest first.
    #[prost(message, repeated, tag = "10")]
    pub facts: Vec<Fact>,
    #[prost(double, tag = "11")]
    pub sound_level_db: f64,
    #[prost(message, optional, tag = "12")]
    pub velocity_m_s: Option<Point>,
    /// The standard deviation of the position, when it was last perceived.
    #[prost(float, tag = "13")]
    pub uncertainty_m: f32,
    /// How far above the position the part that showed was.
    #[prost(float, tag = "14")]
    pub height_m: f32,
    /// The team-mate who told of it, unless it was last perceived at first hand.
    #[prost(sint64, optional, tag = "15")]
    pub teller: Option<i64>,
    /// The sound that was last taken to come from it.
    #[prost(sint64, optional, tag = "16")]
    pub sound: Option<i64>,
    #[prost(message, optional, tag = "17")]
    pub lead: Option<Lead>,
    #[prost(message, optional, tag = "18")]
    pub appearance: Option<Appearance>,
    /// For how long it can keep its velocity before it meets a wall, once that is known.
    #[prost(float, optional, tag = "19")]
    pub free_run_s: Option<f32>,
    /// Whether its place has since been seen empty.
    #[prost(bool, tag = "20")]
    pub vacated: bool,
    /// When it was last recognised, unless that is `time_s`.
    #[prost(double, optional, tag = "21")]
    pub recognised_s: Option<f64>,
    /// The entity that made the sound, or carried the light.
    #[prost(sint64, optional, tag = "22")]
    pub owner: Option<i64>,
    /// From the position to where the agent takes it to be, having misjudged its range.
    #[prost(message, optional, tag = "23")]
    pub misplacement_m: Option<Triple>,
}

/// How a thing looked. What is absent is as in a default entity.
#[derive(Clone, Copy, PartialEq, Message)]
pub struct Appearance {
    #[prost(message, optional, tag = "1")]
    pub size_m: Option<Triple>,
    #[prost(message, optional, tag = "2")]
    pub forward: Option<Triple>,
    #[prost(message, optional, tag = "3")]
    pub up: Option<Triple>,
    #[prost(float, tag = "4")]
    pub contrast: f32,
    #[prost(float, optional, tag = "5")]
    pub illuminance_lx: Option<f32>,
    /// Of a light, towards the eye.
    #[prost(float, optional, tag = "6")]
    pub intensity_cd: Option<f32>,
    #[prost(bool, tag = "7")]
    pub in_scene: bool,
}

/// Where a thing seemed to be, by a sound that came after the last sight of it.
#[derive(Clone, Copy, PartialEq, Message)]
pub struct Lead {
    #[prost(message, required, tag = "1")]
    pub position_m: Point,
    #[prost(double, tag = "2")]
    pub time_s: f64,
    /// The standard deviation of the position, at that time.
    #[prost(float, tag = "3")]
    pub uncertainty_m: f32,
}

#[derive(Clone, PartialEq, Message)]
pub struct Fact {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(string, tag = "2")]
    pub value: String,
    /// The index of a `Level`.
    #[prost(uint32, tag = "3")]
    pub level: u32,
}

/// What a team-mate has said, on its way.
#[derive(Clone, PartialEq, Message)]
pub struct Hearsay {
    #[prost(double, tag = "1")]
    pub arrival_s: f64,
    #[prost(message, required, tag = "2")]
    pub track: Track,
}

impl From<&Attribute> for Fact {
    fn from(it: &Attribute) -> Self {
        Self { name: it.name.clone(), value: it.value.clone(), level: index_of_variant(it.level) }
    }
}

impl From<Fact> for Attribute {
    fn from(Fact { name, value, level }: Fact) -> Self {
        Self { name, value, level: variant_at(level) }
    }
}

impl Track {
    pub(super) fn visit(&mut self, visitor: &mut dyn Visitor) {
        self.recognised_s.iter_mut().chain([&mut self.time_s]).for_each(|it| visitor.time(it));
        visitor.point(&mut self.position_m);
        if let Some(lead) = &mut self.lead {
            visitor.time(&mut lead.time_s);
            visitor.point(&mut lead.position_m);
        }
    }
}
