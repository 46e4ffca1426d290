//! What changes in an agent's knowledge.

use crate::base::reflect::{choice, record};
use crate::mind::memory::Sensor;
use crate::world::Level;

choice! {
    /// What happened. Each comes once.
    pub enum EventKind {
        /// Awareness of an entity reached 1.
        Noticed = "noticed",
        /// It is now seen better or worse.
        LevelChanged = "level_changed",
        /// Its kind, its team or one of its attributes is seen to differ from what was remembered.
        AttributeChanged = "attribute_changed",
        /// It has been unseen for `lose_after`.
        Lost = "lost",
        /// A sound arrived and was noticed.
        Heard = "heard",
        /// A record expired, or was evicted.
        Forgotten = "forgotten",
        /// A team-mate told of something new, or of more about it.
        Told = "told",
        /// An entity that the task expects is not where it was.
        Missing = "missing",
        /// Suspicion rose to 0.4, or fell from being alerted to below 0.6.
        Suspicious = "suspicious",
        /// Suspicion rose to 0.8.
        Alerted = "alerted",
        /// Suspicion fell below 0.25.
        Calmed = "calmed",
    }
}

record! {
    /// One change in what one agent knows.
    pub struct Event {
        /// The agent's id.
        agent: i64;
        /// The id of the entity or sound.
        subject: i64;
        /// Which of the two it is.
        sensor: Sensor;
        /// What happened.
        kind: EventKind;
        /// When, in seconds. It may lie between ticks.
        time: f64;
        /// The level from then on.
        level: Level;
        /// Where the agent believes the subject to be.
        position: [f64; 3];
        /// What the agent has recognised it as, if anything.
        label: String;
        /// The name of the attribute that changed, or "kind" or "team".
        attribute: String;
        /// Its new value, which is empty if it is gone. In an event of suspicion, the cause.
        value: String;
    }
}
