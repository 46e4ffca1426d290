//! The rows of suspicion.

use crate::base::reflect::{choice, record};

choice! {
    /// What last fed an agent's suspicion.
    pub enum SuspicionCause {
        /// Nothing: the level is 0.
        None = "none",
        /// The entity `subject` was glimpsed or seen.
        Sight = "sight",
        /// The sound `subject` was heard.
        Sound = "sound",
        /// A team-mate told of `subject`.
        Hearsay = "hearsay",
        /// The entity `subject` is not where it was.
        Missing = "missing",
    }
}

choice! {
    /// Which thresholds an agent's suspicion has passed.
    pub enum AlertLevel {
        /// It has not risen to 0.4, or has since fallen below 0.25.
        Calm = "calm",
        /// It has risen to 0.4.
        Suspicious = "suspicious",
        /// It has risen to 0.8, and has not since fallen below 0.6.
        Alerted = "alerted",
    }
}

record! {
    /// How uneasy one agent is, and about what.
    pub struct Suspicion {
        /// The agent's id.
        agent: i64;
        /// From 0 to 1.
        level: f64;
        /// What last fed it.
        cause: SuspicionCause;
        /// The id of that entity or sound.
        subject: Option<i64>;
        /// Where the agent takes that to have been: the place to search.
        position: [f64; 3];
        /// Which thresholds the level has passed.
        alert: AlertLevel;
    }
}
