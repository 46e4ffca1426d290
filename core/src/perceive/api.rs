//! The request and reply of Perceive.

use crate::base::reflect::record;
use crate::base::validate::{each, instant, optional, time_span, valid};
use crate::base::work::Work;
use crate::hearing::PairLoss;
use crate::hearing::localization::Bearing;
use crate::mind::attention::Group;
use crate::mind::awareness::AwarenessMeter;
use crate::mind::events::Event;
use crate::mind::gaze::Glance;
use crate::mind::memory::{Recollection, valid_capacity};
use crate::mind::steering::{Heading, Observation};
use crate::mind::suspicion::Suspicion;
use crate::scene::PlacedScene;
use crate::vision::{PairExposure, Sighting, VOCABULARY};
use crate::world::{Agent, Entity, Environment, Frame, Sound, Task};

record! {
    /// One tick of the true world.
    pub struct PerceiveRequest {
        /// The axes and unit of the request and its reply.
        frame: Frame;
        /// Here `forward` is where the body faces. Eyes and head are Limen's, unless `gaze` is given.
        agents: Vec<Agent> => each(valid);
        /// What there is to see.
        entities: Vec<Entity> => each(valid);
        /// Steady sounds while they last, and each finite one at least once.
        sounds: Vec<Sound> => each(valid);
        /// The level.
        scenes: Vec<PlacedScene> => each(valid);
        /// Light, air, boxes and volumes.
        environment: Environment => valid;
        /// At most one for each agent. Those without one are idle.
        tasks: Vec<Task> => each(valid);
        /// In seconds; it never runs backwards.
        time: f64 => instant;
        /// From an earlier reply. Default: no one knows anything.
        state: Vec<u8>;
        /// Decides luck, errors and glances.
        seed: u64;
        /// Leaves nothing to chance.
        predictable: bool;
        /// Asks for rows of what is unseen and unheard too.
        explain: bool;
        /// Cuts the reply down to `events`.
        events_only: bool;
        /// With `events_only`, keeps `gaze` and `steering` too.
        with_motion: bool;
        /// Records per agent. Default: as last set, at first 32.
        capacity: Option<u32> => optional(valid_capacity);
        /// The seconds for which an ordinary record lasts. Default: as last set, at first 30.
        retention: Option<f64> => optional(time_span);
        /// Exposures that the caller has measured itself.
        exposures: Vec<PairExposure> => each(valid);
        /// Losses that the caller has measured itself. One for a finite sound stays with it.
        losses: Vec<PairLoss> => each(valid);
        /// Which reasons the caller knows: 0 for the first release's, and 1 for all of today's. One
        /// that it does not know is sent as the nearest that it does. Default: all.
        vocabulary: u32 = VOCABULARY;
        /// With `events_only`, keeps `suspicion` and `awareness` too.
        with_meters: bool;
        /// With `explain`, only the agents with these ids get those rows. Default: all.
        explain_agents: Vec<i64>;
    }
}

record! {
    /// The answer to [`PerceiveRequest`]. Each table is sorted by agent, then by the other id.
    pub struct PerceiveResponse {
        /// The individuals that are attended. Until one is noticed its level is 0.
        seen: Vec<Sighting>;
        /// The audible sounds that are at each agent now.
        heard: Vec<Bearing>;
        /// What each agent believes.
        memory: Vec<Recollection>;
        /// The groups that it perceives.
        groups: Vec<Group>;
        /// Its eyes, head and body.
        gaze: Vec<Glance>;
        /// What has changed since its last tick.
        events: Vec<Event>;
        /// For the agents that have a goal.
        steering: Vec<Heading>;
        /// The obstacles round those.
        observations: Vec<Observation>;
        /// How often an audible sound was passed over, because a listener followed 256 louder ones.
        dropped: u64;
        /// For the next call.
        state: Vec<u8>;
        /// What the tick had to work out.
        work: Work;
        /// For the agents whose task is `suspicious`.
        suspicion: Vec<Suspicion>;
        /// Each awareness that is above 0, also while it drains.
        awareness: Vec<AwarenessMeter>;
    }
}

impl PerceiveResponse {
    /// Adds the rows of later agents.
    pub(super) fn append(&mut self, later: Self) {
        let Self {
            seen,
            heard,
            memory,
            groups,
            gaze,
            events,
            steering,
            observations,
            dropped,
            state: _,
            work,
            suspicion,
            awareness,
        } = later;
        self.suspicion.extend(suspicion);
        self.awareness.extend(awareness);
        self.seen.extend(seen);
        self.heard.extend(heard);
        self.memory.extend(memory);
        self.groups.extend(groups);
        self.gaze.extend(gaze);
        self.events.extend(events);
        self.steering.extend(steering);
        self.observations.extend(observations);
        self.dropped += dropped;
        self.work += work;
    }
}
