//! Perceive: one whole tick. It composes the faculties, and holds no model of its own.

use std::sync::{Mutex, PoisonError};

use super::agent_tick::Surroundings;
use super::api::{PerceiveRequest, PerceiveResponse};
use crate::base::error::Result;
use crate::base::limits::check_limit;
use crate::base::reflect::Record;
use crate::base::validate::sorted_by_unique;
use crate::context::Context;
use crate::hearing::Soundscape;
use crate::mind::events::AgentTick;
use crate::mind::listening::TickSounds;
use crate::mind::sharing::Teams;
use crate::state::{Mind, State, check_time};
use crate::vision::{View, ViewRequest};
use crate::world::{Task, tasks_of};

/// An agent's own part of a tick costs about as much as this many pairs.
const WORK_PER_AGENT: u64 = 64;

/// A state that stays open from tick to tick, for [`Engine::advance`](crate::Engine::advance).
#[derive(Clone, Debug, Default)]
pub struct Session(State);

impl Session {
    /// The state as bytes, for a later request to go on from.
    pub fn state(&self) -> Vec<u8> {
        self.0.seal()
    }

    pub(crate) fn advance(
        &mut self,
        request: &PerceiveRequest,
        context: &Context,
    ) -> Result<PerceiveResponse> {
        if request.state.is_empty() {
            return run_tick(&mut self.0, request, context);
        }
        let mut given = State::open(&request.state)?;
        let response = run_tick(&mut given, request, context)?;
        self.0 = given;
        Ok(response)
    }
}

/// All that can fail comes before the first change to `state`.
fn run_tick(
    state: &mut State,
    request: &PerceiveRequest,
    context: &Context,
) -> Result<PerceiveResponse> {
    request.validate()?;
    let PerceiveRequest { frame, time, ref entities, ref environment, ref exposures, .. } =
        *request;
    let (seed, idle, blank) =
        ((!request.predictable).then_some(request.seed), Task::default(), Mind::default());
    let agents = sorted_by_unique(&request.agents, "agents", "id", |agent| agent.id)?;
    let known =
        || agents.iter().map(|&agent| (agent, state.agents.get(&agent.id).unwrap_or(&blank)));
    let mut ticks = Vec::with_capacity(agents.len());
    for ((agent, mind), task) in known().zip(tasks_of(&agents, &request.tasks, &idle)?) {
        let before_s = mind.attention.as_ref().map_or(time, |attention| attention.time_s);
        let others = mind
            .memory
            .iter()
            .map(|memory| memory.time_s)
            .chain(mind.course.iter().map(|course| course.time_s));
        check_time(time, agent.id, others.fold(before_s, f64::max))?;
        ticks.push(AgentTick {
            agent,
            task,
            frame,
            position: frame.vector_in(agent.position),
            now_s: time,
            before_s,
            seed,
        });
    }
    let scenes = context.place_scenes(frame, &request.scenes, environment)?;
    let view = View::new(
        &ViewRequest { frame, entities, environment, exposures },
        &agents,
        &scenes,
        context,
    )?;
    let airborne = TickSounds::new(&request.sounds, known(), frame)?;
    check_limit!(
        context.limits,
        sounds,
        if request.scenes.is_empty() { 0 } else { airborne.sounds.len() }
    )?;
    let soundscape =
        Soundscape::new(frame, &agents, &airborne.sounds, environment, &request.losses)?;
    let pairs = view.proxies.pairs_with(&agents, &context.limits)?
        + soundscape.sources.pairs_with(&agents, &context.limits)?;
    check_limit!(context.limits, rows, if request.explain { pairs } else { 0 })?;
    let work = pairs + WORK_PER_AGENT * agents.len() as u64;

    let surroundings = Surroundings {
        request,
        scenes: &scenes,
        view: &view,
        airborne: &airborne,
        soundscape: &soundscape,
    };
    // Each lock is taken once, by the one thread that has its agent.
    let minds: Vec<Mutex<Mind>> = agents
        .iter()
        .map(|agent| Mutex::new(state.agents.remove(&agent.id).unwrap_or_default()))
        .collect();
    let live = |number: usize, scratch: &mut _| {
        let mind = &mut minds[number].lock().unwrap_or_else(PoisonError::into_inner);
        surroundings.live(&ticks[number], mind, scratch)
    };
    let replies = context.each_agent(&agents, work, live);
    let mut minds: Vec<Mind> = minds
        .into_iter()
        .map(|mind| mind.into_inner().unwrap_or_else(PoisonError::into_inner))
        .collect();

    if agents.iter().any(|agent| !agent.team.is_empty()) {
        let teams = Teams::new(ticks.iter().zip(&minds));
        let news = context.workers.pieces(&ticks, work, |first, piece| {
            piece
                .iter()
                .zip(&minds[first..])
                .map(|(tick, mind)| teams.news_for(tick, mind))
                .collect::<Vec<_>>()
        });
        for (mind, news) in minds.iter_mut().zip(news.into_iter().flatten()) {
            mind.hearsay.extend(news);
            mind.hearsay.sort_by_key(|told| told.track.key());
        }
    }
    state.agents.extend(agents.iter().map(|agent| agent.id).zip(minds));
    Ok(replies.into_iter().reduce(PerceiveResponse::followed_by).unwrap_or_default())
}
