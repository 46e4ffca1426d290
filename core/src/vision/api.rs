//! The request and reply of See.

use crate::base::reflect::{choice, record};
use crate::base::validate::{each, priority, share, text, up_to, valid, vector};
use crate::scene::PlacedScene;
use crate::world::{Agent, Attribute, Entity, Environment, Frame, Level, MOST_ATTRIBUTES};

/// The number of the newest set of reasons.
pub const VOCABULARY: u32 = 1;

record! {
    /// Asks what agents see.
    pub struct SeeRequest {
        /// The axes and unit of the request and its reply.
        frame: Frame;
        /// The observers.
        agents: Vec<Agent> => each(valid);
        /// What there is to see.
        entities: Vec<Entity> => each(valid);
        /// The level.
        scenes: Vec<PlacedScene> => each(valid);
        /// Light, haze, boxes and volumes.
        environment: Environment => valid;
        /// Exposures that the caller has measured itself.
        exposures: Vec<PairExposure> => each(valid);
        /// Decides each pair's luck, which stays the same from call to call.
        seed: u64;
        /// Makes thresholds sharp, with nothing left to luck.
        predictable: bool;
        /// Asks for a row for every pair, seen or not.
        explain: bool;
        /// Which reasons the caller knows: 0 for the first release's, and 1 for all of today's. One
        /// that it does not know is sent as the nearest that it does. Default: all.
        vocabulary: u32 = VOCABULARY;
    }
}

record! {
    /// Stands in for Limen's own rays, for one pair.
    pub struct PairExposure {
        /// The agent's id.
        agent: i64;
        /// The entity's id.
        entity: i64;
        /// The unhidden share of the silhouette, from 0 to 1.
        exposure: f64 => share;
    }
}

choice! {
    /// Why an entity is seen or not.
    pub enum SightReason {
        /// It is seen.
        Seen = "seen",
        /// It is detected only because it is within the touch range.
        Touching = "touching",
        /// It is the agent's body.
        OwnBody = "own_body",
        /// It is beyond the agent's range cap.
        OutOfRange = "out_of_range",
        /// It is outside the field of view.
        OutOfView = "out_of_view",
        /// The level is in the way.
        HiddenByScene = "hidden_by_scene",
        /// The box `blocker` is in the way.
        HiddenByBox = "hidden_by_box",
        /// The entity `blocker` is in the way.
        HiddenByBody = "hidden_by_body",
        /// The volume `blocker` dims it too much.
        HiddenByVolume = "hidden_by_volume",
        /// It would be seen by daylight.
        TooDark = "too_dark",
        /// It would be seen in clear air.
        TooHazy = "too_hazy",
        /// It would be seen if the agent looked straight at it.
        TooPeripheral = "too_peripheral",
        /// It is too small for its distance and contrast.
        TooFaint = "too_faint",
        /// In Perceive: it is visible, but attention is elsewhere.
        Unattended = "unattended",
        /// In Perceive: awareness of it is still rising.
        Unnoticed = "unnoticed",
        /// It would be seen without the glare of the light `blocker`, or with none, of the sun.
        Dazzled = "dazzled",
        /// In Perceive: it will be seen once the eyes are used to the dark.
        Unadapted = "unadapted",
        /// It would be seen against a plain background.
        Camouflaged = "camouflaged",
    }
}

impl SightReason {
    /// As it is told to a caller with this vocabulary.
    pub(crate) fn within(self, vocabulary: u32) -> Self {
        match self {
            Self::Dazzled | Self::Camouflaged if vocabulary == 0 => Self::TooFaint,
            Self::Unadapted if vocabulary == 0 => Self::TooDark,
            reason => reason,
        }
    }
}

record! {
    /// What one agent makes of one entity. Rows of unseen entities are the simulator's truth.
    pub struct Sighting {
        /// The agent's id.
        agent: i64;
        /// The entity's id.
        entity: i64;
        /// How well it is seen.
        level: Level;
        /// From 0 to 1. Recognition is at 0.3 and understanding at 0.7.
        visibility: f64 => share;
        /// The unhidden share of the silhouette, from 0 to 1.
        exposure: f64;
        /// From the eyes to its middle.
        distance: f64;
        /// Of its middle, in degrees to the left of the head.
        azimuth: f64;
        /// Of its middle, in degrees above the head's forward.
        elevation: f64;
        /// Degrees between the gaze and `point`.
        eccentricity: f64;
        /// The contrast that reaches the eyes.
        contrast: f64;
        /// The middle of its base.
        position: [f64; 3] => vector;
        /// A point in the part that shows.
        point: [f64; 3];
        /// Empty until recognised.
        kind: String => text;
        /// Empty until understood.
        team: String => text;
        /// Those revealed at this level.
        attributes: Vec<Attribute> => up_to(MOST_ATTRIBUTES, valid);
        /// 0 until recognised.
        priority: f64 => priority;
        /// Why it is seen or not.
        reason: SightReason;
        /// The id of the box, entity, volume or light that `reason` speaks of.
        blocker: Option<i64>;
        /// From 0 to 1, at which it is noticed. In See, which takes no time, it is 0 or 1.
        awareness: f64;
        /// The light on it, in lux.
        illuminance: f64;
    }
}

record! {
    /// The answer to [`SeeRequest`].
    pub struct SeeResponse {
        /// Sorted by agent, then entity.
        sightings: Vec<Sighting>;
    }
}
