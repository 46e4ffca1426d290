//! The saved form of what goes on in one world, whoever perceives it.

use prost::Message;

use super::sounds::FiniteSound;
use super::values::{Point, Visitor};
use crate::world::Light;

#[derive(Clone, PartialEq, Message)]
pub struct World {
    /// Of its last tick.
    #[prost(double, tag = "1")]
    pub time_s: f64,
    /// Of the tick before that.
    #[prost(double, tag = "2")]
    pub before_s: f64,
    #[prost(message, repeated, tag = "3")]
    pub sounds: Vec<Emitter>,
    #[prost(message, repeated, tag = "4")]
    pub flashes: Vec<Flash>,
}

/// A sound, and where it has been.
#[derive(Clone, PartialEq, Message)]
pub struct Emitter {
    #[prost(sint64, tag = "1")]
    pub id: i64,
    /// None for a steady sound, which is sent at every tick.
    #[prost(message, optional, tag = "2")]
    pub finite: Option<FiniteSound>,
    #[prost(double, optional, tag = "3")]
    pub start_s: Option<f64>,
    /// When it was first sent.
    #[prost(double, tag = "4")]
    pub sent_s: f64,
    /// For how long after its end it is kept.
    #[prost(double, tag = "5")]
    pub linger_s: f64,
    /// Oldest first. Empty for a short sound, which stays where it was made.
    #[prost(message, repeated, tag = "6")]
    pub places: Vec<Place>,
    /// Whether it came from a state of version 1, and exists only for the listeners that had it.
    #[prost(bool, tag = "7")]
    pub inherited: bool,
}

#[derive(Clone, Copy, PartialEq, Message)]
pub struct Place {
    #[prost(double, tag = "1")]
    pub time_s: f64,
    #[prost(message, required, tag = "2")]
    pub position_m: Point,
    #[prost(message, optional, tag = "3")]
    pub velocity_m_s: Option<Point>,
    #[prost(message, optional, tag = "4")]
    pub forward: Option<Point>,
}

/// A light that has a duration, as it was last sent.
#[derive(Clone, PartialEq, Message)]
pub struct Flash {
    #[prost(sint64, tag = "1")]
    pub id: i64,
    #[prost(double, tag = "2")]
    pub start_s: f64,
    #[prost(double, tag = "3")]
    pub duration_s: f64,
    /// When it was first sent.
    #[prost(double, tag = "4")]
    pub sent_s: f64,
    #[prost(message, required, tag = "5")]
    pub position_m: Point,
    #[prost(double, tag = "6")]
    pub intensity_cd: f64,
    #[prost(message, optional, tag = "7")]
    pub forward: Option<Point>,
    #[prost(double, tag = "8")]
    pub cone_deg: f64,
    #[prost(sint64, optional, tag = "9")]
    pub carrier: Option<i64>,
    #[prost(string, tag = "10")]
    pub kind: String,
    #[prost(bool, tag = "11")]
    pub hidden: bool,
}

impl World {
    pub(in crate::state) fn visit(&mut self, visitor: &mut dyn Visitor) {
        let Self { time_s, before_s, sounds, flashes } = self;
        [time_s, before_s].into_iter().for_each(|it| visitor.time(it));
        for Emitter { finite, start_s, sent_s, places, .. } in sounds {
            start_s.iter_mut().chain([sent_s]).for_each(|it| visitor.time(it));
            finite.iter_mut().for_each(|sound| visitor.point(&mut sound.position_m));
            for place in places {
                visitor.time(&mut place.time_s);
                visitor.point(&mut place.position_m);
            }
        }
        for Flash { start_s, sent_s, position_m, .. } in flashes {
            [start_s, sent_s].into_iter().for_each(|it| visitor.time(it));
            visitor.point(position_m);
        }
    }
}

impl Flash {
    /// In metres and the core's axes.
    pub fn light(&self, world: i64) -> Light {
        let vector = |Point { x, y, z }| [x, y, z];
        Light {
            id: self.id,
            world,
            position: vector(self.position_m),
            intensity: self.intensity_cd,
            forward: self.forward.map(vector),
            cone: self.cone_deg,
            carrier: self.carrier,
            kind: self.kind.clone(),
            hidden: self.hidden,
            start: self.start_s,
            duration: Some(self.duration_s),
        }
    }
}
