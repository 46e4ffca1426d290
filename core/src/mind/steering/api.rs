//! The request and reply of Steer.

use crate::base::reflect::record;
use crate::base::validate::{each, instant, valid};
use crate::scene::PlacedScene;
use crate::world::{Agent, Entity, Environment, Frame, Task};

record! {
    /// Asks which way agents should go. It is the steering of Perceive on its own.
    pub struct SteerRequest {
        /// The axes and unit of the request and its reply.
        frame: Frame;
        /// The walkers.
        agents: Vec<Agent> => each(valid);
        /// Those that an agent sees are obstacles to it.
        entities: Vec<Entity> => each(valid);
        /// The level.
        scenes: Vec<PlacedScene> => each(valid);
        /// Light, haze, boxes and volumes.
        environment: Environment => valid;
        /// The goals. Each task needs one.
        tasks: Vec<Task> => each(valid);
        /// In seconds; it never runs backwards.
        time: f64 => instant;
        /// From an earlier reply. Default: nothing is learnt yet.
        state: Vec<u8>;
        /// Decides each pair's luck in seeing.
        seed: u64;
        /// Makes thresholds sharp, with nothing left to luck.
        predictable: bool;
    }
}

record! {
    /// Where one agent should go.
    pub struct Heading {
        /// The agent's id.
        agent: i64;
        /// A horizontal unit vector, for its body to face.
        direction: [f64; 3];
        /// Per second. It slows near obstacles and the goal.
        velocity: [f64; 3];
        /// Whether it is within 0.3 m of the goal, seen from above.
        arrived: bool;
    }
}

record! {
    /// One obstacle, as one agent perceives it.
    pub struct Observation {
        /// The agent's id.
        agent: i64;
        /// The entity's id; none for the level and boxes.
        entity: Option<i64>;
        /// Of its nearest point, in degrees to the left of the body.
        azimuth: f64;
        /// To its nearest point.
        distance: f64;
        /// Across, between the two rays that bound it.
        size: f64;
        /// The unit vector of the ray that bounds it on the left.
        left: [f64; 3];
        /// The same on the right.
        right: [f64; 3];
        /// Direction, distance, size, red, green, blue and state, each from 0 to 1.
        features: Vec<f64>;
        /// The Fuzzy ART category of those, or -1.
        category: i64;
        /// From 0 to 1: how strongly it foretells a collision.
        alarm: f64;
    }
}

record! {
    /// The answer to [`SteerRequest`].
    pub struct SteerResponse {
        /// Sorted by agent.
        headings: Vec<Heading>;
        /// Sorted by agent; entities come first, by id.
        observations: Vec<Observation>;
        /// For the next call.
        state: Vec<u8>;
    }
}
