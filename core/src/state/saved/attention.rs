//! The saved form of awareness and groups.

use prost::Message;

use super::memory::Track;
use super::values::{Point, Visitor};

#[derive(Clone, PartialEq, Message)]
pub struct Attention {
    /// Of the last tick.
    #[prost(double, tag = "1")]
    pub time_s: f64,
    /// By subject.
    #[prost(message, repeated, tag = "2")]
    pub encounters: Vec<Encounter>,
    #[prost(message, repeated, tag = "3")]
    pub groups: Vec<KnownGroup>,
    /// The last id that a group was given.
    #[prost(sint64, tag = "4")]
    pub last_group: i64,
    /// How the thing that was last looked at appeared, for a reward to act on.
    #[prost(float, repeated, tag = "5")]
    pub last_looked_at: Vec<f32>,
}

/// What an agent has made of one entity that is or was lately in view.
#[derive(Clone, PartialEq, Message)]
pub struct Encounter {
    #[prost(sint64, tag = "1")]
    pub subject: i64,
    /// From 0 to 3. Its whole part is the level.
    #[prost(double, tag = "2")]
    pub progress: f64,
    /// The seconds for which it has been out of sight. It is zero only while it is attended.
    #[prost(double, tag = "3")]
    pub unseen_s: f64,
    /// The seconds for which even a straight look would not have given its level.
    #[prost(double, tag = "4")]
    pub doubted_s: f64,
    /// How much it stood out when it was last seen.
    #[prost(float, tag = "5")]
    pub conspicuity: f32,
    /// The index of a `Standing`.
    #[prost(uint32, tag = "6")]
    pub standing: u32,
    /// When the eyes last delivered it.
    #[prost(double, tag = "7")]
    pub glimpsed_s: f64,
    /// Where it then was. Version 1 did not keep this.
    #[prost(message, optional, tag = "8")]
    pub motion: Option<Motion>,
    /// Since when it has been known and unchanged.
    #[prost(double, optional, tag = "9")]
    pub unchanged_s: Option<f64>,
    /// When it was last news.
    #[prost(double, optional, tag = "10")]
    pub news_s: Option<f64>,
    /// For each level from 1 that has shown, a checksum of what that level revealed.
    #[prost(fixed32, repeated, tag = "11")]
    pub checksums: Vec<u32>,
    /// Whether it has changed since it was last attended.
    #[prost(bool, tag = "12")]
    pub changed: bool,
    /// Whether the eyes have been on it.
    #[prost(bool, tag = "13")]
    pub fixated: bool,
    /// Whether it failed to show where and when it should have.
    #[prost(bool, tag = "14")]
    pub missed: bool,
    #[prost(message, optional, boxed, tag = "15")]
    pub afterimage: Option<Box<Afterimage>>,
}

/// How a thing has been seen to move.
#[derive(Clone, Copy, PartialEq, Message)]
pub struct Motion {
    #[prost(message, required, tag = "1")]
    pub position_m: Point,
    /// Where it came to rest, unless that is its position.
    #[prost(message, optional, tag = "2")]
    pub rest_m: Option<Point>,
    #[prost(message, optional, tag = "3")]
    pub velocity_m_s: Option<Point>,
    /// When the measurement of its velocity began. None while the caller gives one.
    #[prost(double, optional, tag = "4")]
    pub start_s: Option<f64>,
    /// Where it then was, unless that is its position.
    #[prost(message, optional, tag = "5")]
    pub start_m: Option<Point>,
    /// Whether the velocity changed too fast to be believed.
    #[prost(bool, tag = "6")]
    pub doubted: bool,
}

/// The last sight of a thing that has shown only briefly, and is not yet noticed.
#[derive(Clone, PartialEq, Message)]
pub struct Afterimage {
    #[prost(message, required, tag = "1")]
    pub track: Track,
    /// When it came into sight.
    #[prost(double, tag = "2")]
    pub onset_s: f64,
    /// The time that noticing it would take.
    #[prost(float, tag = "3")]
    pub notice_s: f32,
    #[prost(float, tag = "4")]
    pub salience: f32,
}

/// A group, as it was last seen.
#[derive(Clone, PartialEq, Message)]
pub struct KnownGroup {
    #[prost(sint64, tag = "1")]
    pub id: i64,
    #[prost(sint64, repeated, tag = "2")]
    pub members: Vec<i64>,
    #[prost(double, tag = "3")]
    pub seen_s: f64,
}

impl Attention {
    pub(super) fn visit(&mut self, visitor: &mut dyn Visitor) {
        visitor.time(&mut self.time_s);
        self.groups.iter_mut().for_each(|group| visitor.time(&mut group.seen_s));
        for Encounter { glimpsed_s, motion, unchanged_s, news_s, afterimage, .. } in
            &mut self.encounters
        {
            unchanged_s
                .iter_mut()
                .chain(news_s)
                .chain([glimpsed_s])
                .for_each(|it| visitor.time(it));
            if let Some(Motion { position_m, rest_m, start_s, start_m, .. }) = motion {
                start_s.iter_mut().for_each(|it| visitor.time(it));
                rest_m
                    .iter_mut()
                    .chain(start_m)
                    .chain([position_m])
                    .for_each(|it| visitor.point(it));
            }
            if let Some(afterimage) = afterimage {
                visitor.time(&mut afterimage.onset_s);
                afterimage.track.visit(visitor);
            }
        }
    }
}
