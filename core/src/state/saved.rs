//! The private protobuf schema of saved state, in SI units and the core's axes.
//!
//! It is a format and no more: each faculty converts its own section to and from its working types.
//! Saved states must open in every later release, so never reuse or retype a tag.

use std::collections::BTreeMap;

use prost::Message;

use crate::base::reflect::Choice;
use crate::geometry::Vec3;
use crate::world::spectrum::Spectrum;
use crate::world::{Attribute, Sound};

#[derive(Clone, PartialEq, Message)]
pub struct State {
    #[prost(btree_map = "sint64, message", tag = "1")]
    pub agents: BTreeMap<i64, Mind>,
}

/// One agent, with a section for each faculty that it has used.
#[derive(Clone, PartialEq, Message)]
pub struct Mind {
    #[prost(message, optional, tag = "1")]
    pub memory: Option<Memory>,
    #[prost(message, optional, tag = "2")]
    pub network: Option<Network>,
    #[prost(message, optional, tag = "3")]
    pub attention: Option<Attention>,
    #[prost(message, optional, tag = "4")]
    pub gaze: Option<Gaze>,
    /// By sound id, then start.
    #[prost(message, repeated, tag = "5")]
    pub sounds: Vec<PendingSound>,
    /// By the key of the track.
    #[prost(message, repeated, tag = "6")]
    pub hearsay: Vec<Hearsay>,
    #[prost(message, optional, tag = "7")]
    pub course: Option<Course>,
    /// Which obstacles have led to collisions.
    #[prost(message, optional, tag = "8")]
    pub fear: Option<Lessons>,
    /// Which sights have been worth a look.
    #[prost(message, optional, tag = "9")]
    pub interest: Option<Lessons>,
}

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

#[derive(Clone, Copy, PartialEq, Message)]
pub struct Point {
    #[prost(double, tag = "1")]
    pub x: f64,
    #[prost(double, tag = "2")]
    pub y: f64,
    #[prost(double, tag = "3")]
    pub z: f64,
}

/// A Fuzzy ART network.
#[derive(Clone, PartialEq, Message)]
pub struct Network {
    /// Features per sample.
    #[prost(uint32, tag = "1")]
    pub width: u32,
    /// Twice `width` for each category.
    #[prost(double, repeated, tag = "2")]
    pub weights: Vec<f64>,
    /// How many samples each category has learnt from.
    #[prost(uint64, repeated, tag = "3")]
    pub samples: Vec<u64>,
}

/// The numbers in each stimulus that [`Lessons`] are learnt from.
pub const FEATURES: usize = 7;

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

/// One encounter with an entity, from the first glimpse until it is lost.
#[derive(Clone, PartialEq, Message)]
pub struct Encounter {
    #[prost(sint64, tag = "1")]
    pub subject: i64,
    /// From 0 to 3. Its whole part is the level.
    #[prost(double, tag = "2")]
    pub progress: f64,
    /// The seconds for which it has not been seen.
    #[prost(double, tag = "3")]
    pub unseen_s: f64,
    /// The seconds for which even a straight look would not have given its level.
    #[prost(double, tag = "4")]
    pub doubted_s: f64,
    /// How much it stood out when it was last seen.
    #[prost(float, tag = "5")]
    pub conspicuity: f32,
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

#[derive(Clone, PartialEq, Message)]
pub struct Gaze {
    #[prost(message, required, tag = "1")]
    pub current: Fixation,
    /// The one that is being programmed.
    #[prost(message, optional, tag = "2")]
    pub next: Option<Fixation>,
    #[prost(message, required, tag = "3")]
    pub shift: GazeShift,
    /// How many fixations it has chosen, which keys the draws of the next.
    #[prost(sint64, tag = "4")]
    pub count: i64,
    /// The latest fixations that have ended, oldest first.
    #[prost(message, repeated, tag = "5")]
    pub visited: Vec<Fixation>,
    /// When each monitored target was last looked at.
    #[prost(double, repeated, tag = "6")]
    pub checked_s: Vec<f64>,
    /// A checksum of the task's behaviour and targets, to tell when they change.
    #[prost(fixed32, tag = "7")]
    pub task_checksum: u32,
}

#[derive(Clone, Copy, PartialEq, Message)]
pub struct Fixation {
    #[prost(message, required, tag = "1")]
    pub aim_m: Point,
    #[prost(sint64, optional, tag = "2")]
    pub subject: Option<i64>,
    /// The index of a `GazeCause`.
    #[prost(uint32, tag = "3")]
    pub cause: u32,
    #[prost(double, tag = "4")]
    pub start_s: f64,
    /// From its start. Until it has started, this leaves out the time to get there.
    #[prost(float, tag = "5")]
    pub duration_s: f32,
}

/// The latest movement of eyes and head. Angles are in the world's axes.
#[derive(Clone, Copy, PartialEq, Message)]
pub struct GazeShift {
    #[prost(double, tag = "1")]
    pub start_s: f64,
    #[prost(float, tag = "2")]
    pub eye_azimuth_deg: f32,
    #[prost(float, tag = "3")]
    pub eye_elevation_deg: f32,
    #[prost(float, tag = "4")]
    pub head_azimuth_deg: f32,
    #[prost(float, tag = "5")]
    pub head_elevation_deg: f32,
    #[prost(float, tag = "6")]
    pub saccade_s: f32,
    #[prost(float, tag = "7")]
    pub head_turn_s: f32,
    /// Which way round it goes to what is behind.
    #[prost(bool, tag = "8")]
    pub leftward: bool,
}

/// A sound that is on its way, or is or was just at the listener.
#[derive(Clone, PartialEq, Message)]
pub struct PendingSound {
    #[prost(sint64, tag = "1")]
    pub id: i64,
    /// Of a finite sound; None for a steady one.
    #[prost(double, optional, tag = "2")]
    pub start_s: Option<f64>,
    /// Until it can no longer matter.
    #[prost(message, optional, tag = "3")]
    pub finite: Option<FiniteSound>,
    /// When a steady sound reaches the listener, or a finite one was taken in.
    #[prost(double, tag = "4")]
    pub since_s: f64,
    /// When the entry can go.
    #[prost(double, tag = "5")]
    pub until_s: f64,
    /// Whether its event has been raised.
    #[prost(bool, tag = "6")]
    pub heard: bool,
    /// Whether it is taken to come from a seen track, and so has no record of its own.
    #[prost(bool, tag = "7")]
    pub fused: bool,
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
    /// The finite sound, if it is one, in metres and the core's axes.
    pub fn sound(&self) -> Option<Sound> {
        let FiniteSound {
            position_m,
            velocity_m_s,
            levels_db,
            tone_hz,
            preset,
            level_db,
            duration_s,
            emitter,
            kind,
            priority,
            forward,
            directivity_db,
            speech,
        } = self.finite.clone()?;
        let vector = |Point { x, y, z }| [x, y, z];
        Some(Sound {
            id: self.id,
            position: vector(position_m),
            spectrum: Spectrum {
                levels: levels_db.into_iter().map(f64::from).collect(),
                tone: tone_hz,
                preset,
                level: level_db,
                ..Spectrum::default()
            },
            start: self.start_s?,
            duration: Some(duration_s),
            velocity: velocity_m_s.map(vector).unwrap_or_default(),
            emitter,
            kind,
            priority,
            forward: forward.map(vector),
            directivity: directivity_db.into_iter().map(f64::from).collect(),
            speech,
            ..Sound::default()
        })
    }
}

/// What a team-mate has said, on its way.
#[derive(Clone, PartialEq, Message)]
pub struct Hearsay {
    #[prost(double, tag = "1")]
    pub arrival_s: f64,
    #[prost(message, required, tag = "2")]
    pub track: Track,
}

#[derive(Clone, PartialEq, Message)]
pub struct Course {
    /// Of the last step.
    #[prost(double, tag = "1")]
    pub time_s: f64,
    #[prost(message, required, tag = "2")]
    pub goal_m: Point,
    /// Steps of the angular map from the goal, to the left. It winds on past a half turn.
    #[prost(sint32, tag = "3")]
    pub detour_steps: i32,
}

/// Categories of stimuli, and what has been associated with each.
#[derive(Clone, PartialEq, Message)]
pub struct Lessons {
    #[prost(message, optional, tag = "1")]
    pub network: Option<Network>,
    #[prost(double, repeated, tag = "2")]
    pub strengths: Vec<f64>,
    /// The short-term memory: how active each has lately been.
    #[prost(double, repeated, tag = "3")]
    pub activity: Vec<f64>,
}

impl Mind {
    /// Visits every instant and every place in the world. Durations and velocities are neither.
    pub(super) fn each_time_and_point(
        &mut self,
        mut time: impl FnMut(&mut f64),
        mut point: impl FnMut(&mut Point),
    ) {
        let Self {
            memory,
            network: _,
            attention,
            gaze,
            sounds,
            hearsay,
            course,
            fear: _,
            interest: _,
        } = self;
        memory.iter_mut().for_each(|memory| time(&mut memory.time_s));
        hearsay.iter_mut().for_each(|told| time(&mut told.arrival_s));
        let remembered = memory.iter_mut().flat_map(|memory| &mut memory.tracks);
        for track in remembered.chain(hearsay.iter_mut().map(|told| &mut told.track)) {
            time(&mut track.time_s);
            point(&mut track.position_m);
            if let Some(lead) = &mut track.lead {
                time(&mut lead.time_s);
                point(&mut lead.position_m);
            }
        }
        if let Some(attention) = attention {
            time(&mut attention.time_s);
            attention.groups.iter_mut().for_each(|cluster| time(&mut cluster.seen_s));
        }
        if let Some(gaze) = gaze {
            gaze.checked_s.iter_mut().chain([&mut gaze.shift.start_s]).for_each(&mut time);
            for fixation in gaze.visited.iter_mut().chain(&mut gaze.next).chain([&mut gaze.current])
            {
                time(&mut fixation.start_s);
                point(&mut fixation.aim_m);
            }
        }
        for pending in sounds {
            pending
                .start_s
                .iter_mut()
                .chain([&mut pending.since_s, &mut pending.until_s])
                .for_each(&mut time);
            pending.finite.iter_mut().for_each(|finite| point(&mut finite.position_m));
        }
        if let Some(course) = course {
            time(&mut course.time_s);
            point(&mut course.goal_m);
        }
    }
}

impl From<Vec3> for Point {
    fn from(vector: Vec3) -> Self {
        Self { x: vector.x, y: vector.y, z: vector.z }
    }
}

impl From<Point> for Vec3 {
    fn from(Point { x, y, z }: Point) -> Self {
        Self::new(x, y, z)
    }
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

/// An enum as it is stored.
pub fn index_of_variant(choice: impl Choice) -> u32 {
    choice.index() as u32
}

/// The enum that [`index_of_variant`] gave `index` for.
pub fn variant_at<C: Choice>(index: u32) -> C {
    C::ALL[(index as usize).min(C::ALL.len() - 1)]
}

impl From<&Sound> for FiniteSound {
    /// From a finite sound in metres and the core's axes, whose spectrum is not an impact.
    fn from(sound: &Sound) -> Self {
        let point = |[x, y, z]: [f64; 3]| Point { x, y, z };
        let singles = |values: &[f64]| values.iter().map(|&value| value as f32).collect();
        Self {
            position_m: point(sound.position),
            velocity_m_s: (sound.velocity != [0.0; 3]).then(|| point(sound.velocity)),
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
