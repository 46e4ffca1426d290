//! Steer: the steering of Perceive, on its own.

use super::api::{SteerRequest, SteerResponse};
use super::navigator::{Navigator, Step};
use crate::base::error::{Result, Within, invalid};
use crate::base::reflect::Record;
use crate::base::validate::sorted_by_unique;
use crate::context::Context;
use crate::mind::tick::AgentTick;
use crate::runtime::scouting::Scouting;
use crate::state::{check_time, saved};
use crate::vision::{Eye, SightScratch, View, ViewRequest, Viewpoint, each_look, luck};
use crate::world::{Agent, Task, tasks_of};

/// One agent's fan of rays costs about as much as this many pairs.
const WORK_PER_AGENT: u64 = 200;

pub fn steer(request: &SteerRequest, context: &Context) -> Result<SteerResponse> {
    request.validate()?;
    let SteerRequest { frame, time, ref entities, ref environment, .. } = *request;
    let (seed, idle) = ((!request.predictable).then_some(request.seed), Task::default());
    if let Some(row) = request.tasks.iter().position(|task| task.goal.is_none()) {
        return Err(invalid("is required")).within("goal").within_row("tasks", row);
    }
    let agents = sorted_by_unique(&request.agents, "agents", "id", |agent| agent.id)?;
    let tasks = tasks_of(&agents, &request.tasks, &idle)?;
    let (walkers, tasks): (Vec<&Agent>, Vec<&Task>) =
        agents.iter().zip(tasks).filter(|(_, task)| task.goal.is_some()).unzip();
    let mut state = saved::State::open(&request.state)?;
    for agent in &walkers {
        if let Some(course) = &state.agents.entry(agent.id).or_default().course {
            check_time(time, agent.id, course.time_s)?;
        }
    }
    let scenes = context.place_scenes(frame, &request.scenes, environment)?;
    let view = View::new(
        &ViewRequest { frame, entities, environment, exposures: &[], flashes: None },
        &agents,
        &scenes,
        context,
    )?;
    let work =
        view.proxies.pairs_with(&agents, &context.limits)? + WORK_PER_AGENT * walkers.len() as u64;
    let steps = context.agent_rows(
        &walkers,
        work,
        Scouting::None,
        |index, scratch: &mut SightScratch, steps| {
            let (agent, task) = (walkers[index], tasks[index]);
            let (eye, mut looks) = (Eye::new(agent, frame, &scenes), Vec::new());
            let tick = AgentTick {
                agent,
                task,
                frame,
                position: eye.position,
                now_s: time,
                before_s: time,
                last_tick_s: time,
                head_start_s: 0.0,
                is_first: true,
                seed,
            };
            let viewpoint = Viewpoint { view: &view, eye: &eye };
            let luck = |entity| luck(seed, agent.id, entity);
            each_look(viewpoint, false, &luck, scratch, &mut |look| looks.push(look));
            let saved::Mind { course, fear, .. } = &state.agents[&agent.id];
            let mut navigator = Navigator::restore(course.clone(), fear.clone());
            steps.extend(
                navigator.step(looks.iter(), viewpoint, &tick).map(|step| (step, navigator)),
            );
        },
    )?;
    let mut response = SteerResponse::default();
    for (Step { heading, observations }, navigator) in steps {
        navigator.save_into(state.agents.entry(heading.agent).or_default());
        response.headings.push(heading);
        response.observations.extend(observations);
    }
    Ok(SteerResponse { state: state.seal(), ..response })
}
