//! The saved form of sounds, and of what one listener knows of them.

use prost::Message;

use super::values::{Point, Triple, Visitor, singles};
use crate::world::Sound;
use crate::world::spectrum::Spectrum;

/// A sound that is on its way, or is or was just at the listener.
#[derive(Clone, PartialEq, Message)]
pub struct PendingSound {
    #[prost(sint64, tag = "1")]
    pub id: i64,
    /// Of a finite sound; None for a steady one.
    #[prost(double, optional, tag = "2")]
    pub start_s: Option<f64>,
    /// Version 1 kept each sound with its listeners, and did not say in which world they were. It
    /// stays here until the listener's next tick tells that.
    #[prost(message, optional, boxed, tag = "3")]
    pub unfiled: Option<Box<FiniteSound>>,
    /// When a steady sound reaches the listener, or a finite one was taken in.
    #[prost(double, tag = "4")]
    pub since_s: f64,
    /// When the entry of a steady sound can go.
    #[prost(double, tag = "5")]
    pub until_s: f64,
    /// Whether its event has been raised.
    #[prost(bool, tag = "6")]
    pub heard: bool,
    /// Whether it is taken to come from a seen track, and so has no record of its own.
    #[prost(bool, tag = "7")]
    pub fused: bool,
    /// Its power at the ear over that of the background.
    #[prost(float, tag = "8")]
    pub prominence: f32,
    #[prost(message, optional, boxed, tag = "9")]
    pub route: Option<Box<Route>>,
    /// Whether a listener with a refresh has judged it since it arrived.
    #[prost(bool, tag = "10")]
    pub judged: bool,
    /// The azimuths that the head has faced while it has been heard.
    #[prost(float, optional, tag = "11")]
    pub head_middle_deg: Option<f32>,
    #[prost(float, tag = "12")]
    pub head_span_deg: f32,
}

/// How a sound reaches one listener.
#[derive(Clone, PartialEq, Message)]
pub struct Route {
    /// Where the listener was when this was worked out.
    #[prost(message, required, tag = "1")]
    pub listener_m: Point,
    /// The power at the head, in each band.
    #[prost(float, repeated, tag = "2")]
    pub field: Vec<f32>,
    /// The share of that which comes from other directions. Empty where none does.
    #[prost(float, repeated, tag = "3")]
    pub scattered: Vec<f32>,
    #[prost(message, required, tag = "4")]
    pub direction: Triple,
    #[prost(double, tag = "5")]
    pub distance_m: f64,
    #[prost(double, tag = "6")]
    pub delay_s: f64,
    #[prost(double, tag = "7")]
    pub doppler: f64,
    #[prost(float, tag = "8")]
    pub ring_s: f32,
    /// Where a steady or long sound was heard from.
    #[prost(message, optional, tag = "9")]
    pub origin_m: Option<Point>,
    /// Of all else that the route of such a sound was worked out from.
    #[prost(fixed32, tag = "10")]
    pub checksum: u32,
    /// What calm air would multiply the power by. Empty where wind and weather take nothing.
    #[prost(float, repeated, tag = "11")]
    pub calm: Vec<f32>,
}

/// A loss that the caller has supplied for one listener and one finite sound.
#[derive(Clone, PartialEq, Message)]
pub struct KeptLoss {
    #[prost(sint64, tag = "1")]
    pub id: i64,
    #[prost(double, tag = "2")]
    pub start_s: f64,
    #[prost(double, repeated, tag = "3")]
    pub loss_db: Vec<f64>,
}

/// A sound that has kept recurring.
#[derive(Clone, PartialEq, Message)]
pub struct Habit {
    #[prost(string, tag = "1")]
    pub kind: String,
    #[prost(float, tag = "2")]
    pub level_db: f32,
    #[prost(double, tag = "3")]
    pub since_s: f64,
    #[prost(double, tag = "4")]
    pub last_s: f64,
}

/// A finite sound, as it was first sent.
#[derive(Clone, PartialEq, Message)]
pub struct FiniteSound {
    #[prost(message, required, tag = "1")]
    pub position_m: Point,
    #[prost(message, optional, tag = "2")]
    pub velocity_m_s: Option<Point>,
    #[prost(float, repeated, tag = "3")]
    pub levels_db: Vec<f32>,
    #[prost(double, optional, tag = "4")]
    pub tone_hz: Option<f64>,
    #[prost(string, tag = "5")]
    pub preset: String,
    #[prost(double, optional, tag = "6")]
    pub level_db: Option<f64>,
    #[prost(double, tag = "7")]
    pub duration_s: f64,
    #[prost(sint64, optional, tag = "8")]
    pub emitter: Option<i64>,
    #[prost(string, tag = "9")]
    pub kind: String,
    #[prost(double, tag = "10")]
    pub priority: f64,
    #[prost(message, optional, tag = "11")]
    pub forward: Option<Point>,
    #[prost(float, repeated, tag = "12")]
    pub directivity_db: Vec<f32>,
    #[prost(bool, tag = "13")]
    pub speech: bool,
}

impl PendingSound {
    pub(super) fn visit(&mut self, visitor: &mut dyn Visitor) {
        let Self { start_s, since_s, until_s, unfiled, route, .. } = self;
        start_s.iter_mut().chain([since_s, until_s]).for_each(|it| visitor.time(it));
        unfiled.iter_mut().for_each(|sound| visitor.point(&mut sound.position_m));
        if let Some(route) = route {
            route
                .origin_m
                .iter_mut()
                .chain([&mut route.listener_m])
                .for_each(|it| visitor.point(it));
        }
    }
}

impl FiniteSound {
    /// In metres and the core's axes.
    pub fn sound(&self, id: i64, start_s: f64) -> Sound {
        let vector = |Point { x, y, z }| [x, y, z];
        let doubles = |values: &[f32]| values.iter().copied().map(f64::from).collect();
        Sound {
            id,
            position: vector(self.position_m),
            spectrum: Spectrum {
                levels: doubles(&self.levels_db),
                tone: self.tone_hz,
                preset: self.preset.clone(),
                level: self.level_db,
                ..Spectrum::default()
            },
            start: start_s,
            duration: Some(self.duration_s),
            velocity: self.velocity_m_s.map(vector).unwrap_or_default(),
            emitter: self.emitter,
            kind: self.kind.clone(),
            priority: self.priority,
            forward: self.forward.map(vector),
            directivity: doubles(&self.directivity_db),
            speech: self.speech,
            ..Sound::default()
        }
    }
}

impl From<&Sound> for FiniteSound {
    /// From a finite sound in metres and the core's axes, whose spectrum is not an impact.
    fn from(sound: &Sound) -> Self {
        let point = |[x, y, z]: [f64; 3]| Point { x, y, z };
        Self {
            position_m: point(sound.position),
            velocity_m_s: Point::unless_zero(sound.velocity.into()),
            levels_db: singles(&sound.spectrum.levels),
            tone_hz: sound.spectrum.tone,
            preset: sound.spectrum.preset.clone(),
            level_db: sound.spectrum.level,
            duration_s: sound.duration.unwrap_or_default(),
            emitter: sound.emitter,
            kind: sound.kind.clone(),
            priority: sound.priority,
            forward: sound.forward.map(point),
            directivity_db: singles(&sound.directivity),
            speech: sound.speech,
        }
    }
}
