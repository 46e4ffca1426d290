//! The request and reply of Steer.

use super::navigator::step;
use crate::base::error::{Result, Within, invalid};
use crate::base::reflect::{Record, record};
use crate::base::validate::{each, instant, sorted_by_unique, valid};
use crate::context::Context;
use crate::mind::events::AgentTick;
use crate::scene::PlacedScene;
use crate::state::{State, check_time};
use crate::vision::{Eye, SightScratch, View, ViewRequest, each_look, luck};
use crate::world::{Agent, Entity, Environment, Frame, Task, tasks_of};

/// One agent's fan of rays costs about as much as this many pairs.
const WORK_PER_AGENT: u64 = 200;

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

pub fn steer(request: &SteerRequest, context: &Context) -> Result<SteerResponse> {
    request.validate()?;
    let SteerRequest { frame, time, ref entities, ref environment, .. } = *request;
    let (seed, idle) = ((!request.predictable).then_some(request.seed), Task::default());
    if let Some(row) = request.tasks.iter().position(|task| task.goal.is_none()) {
        return Err(invalid("is required")).within("goal").within_row("tasks", row);
    }
    let agents = sorted_by_unique(&request.agents, "agents", "id", |agent| agent.id)?;
    let mut walkers: Vec<_> =
        agents.iter().zip(tasks_of(&agents, &request.tasks, &idle)?).collect();
    walkers.retain(|(_, task)| task.goal.is_some());
    let mut state = State::open(&request.state)?;
    for (agent, _) in &walkers {
        state
            .agents
            .entry(agent.id)
            .or_default()
            .course
            .iter()
            .try_for_each(|course| check_time(time, agent.id, course.time_s))?;
    }
    let scenes = context.place_scenes(frame, &request.scenes, environment)?;
    let view = View::new(
        &ViewRequest { frame, entities, environment, exposures: &[] },
        &agents,
        &scenes,
        context,
    )?;
    let work =
        view.proxies.pairs_with(&agents, &context.limits)? + WORK_PER_AGENT * walkers.len() as u64;
    let steps = context.agent_rows(
        &walkers.iter().map(|it| *it.0).collect::<Vec<_>>(),
        work,
        |index, scratch: &mut SightScratch, steps| {
            let (agent, task) = walkers[index];
            let (eye, mut looks, mut observations) =
                (Eye::new(agent, frame), Vec::new(), Vec::new());
            let tick = AgentTick {
                agent,
                task,
                frame,
                position: eye.position,
                now_s: time,
                before_s: time,
                seed,
            };
            each_look(
                &view,
                &eye,
                false,
                |entity| luck(seed, agent.id, entity),
                scratch,
                |look| looks.push(look),
            );
            let mut mind = state.agents[&agent.id].clone();
            let heading = step(&mut mind, looks.iter(), (&scenes, &eye), &tick, &mut observations);
            steps.push((agent.id, mind, heading, observations));
        },
    )?;
    let mut response = SteerResponse::default();
    for (agent, mind, heading, observations) in steps {
        state.agents.insert(agent, mind);
        response.headings.extend(heading);
        response.observations.extend(observations);
    }
    Ok(SteerResponse { state: state.seal(), ..response })
}
