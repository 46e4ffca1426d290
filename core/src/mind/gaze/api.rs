//! The gaze in the reply of Perceive.

use crate::base::reflect::{choice, record};

choice! {
    /// Why attention is where it is.
    pub enum GazeCause {
        /// It rests on the way ahead.
        Ahead = "ahead",
        /// A spontaneous look.
        Spontaneous = "spontaneous",
        /// Something has just been noticed.
        Onset = "onset",
        /// Something in view has started to move or to stand out.
        Motion = "motion",
        /// A sound has been noticed.
        Sound = "sound",
        /// It is searching.
        Search = "search",
        /// It is checking on a monitored target.
        Monitor = "monitor",
        /// It is reaching.
        Reach = "reach",
        /// It is tracking.
        Track = "track",
        /// It looks at its partner in conversation.
        Partner = "partner",
        /// It looks away from that partner.
        Aversion = "aversion",
        /// The caller has supplied the gaze.
        Given = "given",
    }
}

record! {
    /// One agent's eyes, head and body at the time of the tick. Directions are unit vectors.
    pub struct Glance {
        /// The agent's id.
        agent: i64;
        /// Where the eyes point.
        eye: [f64; 3];
        /// Where the head points.
        head: [f64; 3];
        /// Where the body must face for the neck to allow that.
        body: [f64; 3];
        /// The point that attention is on, or going to.
        focus: [f64; 3];
        /// The id of the entity there, if attention is on one.
        subject: Option<i64>;
        /// Why attention is there.
        cause: GazeCause;
        /// Whether the eyes are in a saccade.
        saccade: bool;
    }
}
