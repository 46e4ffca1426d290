//! The stages of one tick that concern all agents together.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use super::agent_tick::{Surroundings, run_agent_tick};
use super::api::{PerceiveRequest, PerceiveResponse};
use crate::base::error::Result;
use crate::base::limits::check_limit;
use crate::base::reflect::Record;
use crate::base::validate::sorted_by_unique;
use crate::context::Context;
use crate::hearing::Soundscape;
use crate::mind::faculties::Mind;
use crate::mind::pending_sounds::{PendingSound, TickSounds};
use crate::mind::sharing::{Member, Teams, queue_hearsay};
use crate::mind::tick::AgentTick;
use crate::state::check_time;
use crate::vision::{View, ViewRequest};
use crate::world::{Agent, Task, tasks_of};

/// An agent's own part of a tick costs about as much as this many pairs.
const WORK_PER_AGENT: u64 = 64;

/// Brings the minds of the request's agents up to its time.
pub fn run_tick(
    minds: &mut BTreeMap<i64, Mind>,
    request: &PerceiveRequest,
    context: &Context,
) -> Result<PerceiveResponse> {
    let PerceiveRequest { frame, ref entities, ref environment, ref exposures, .. } = *request;

    // 1. Check the request.
    request.validate()?;
    let agents = sorted_by_unique(&request.agents, "agents", "id", |agent| agent.id)?;
    let idle = Task::default();
    let ticks = agent_ticks(request, &agents, &idle, minds)?;

    // 2. Set out what there is to see and hear.
    let scenes = context.place_scenes(frame, &request.scenes, environment)?;
    let view = View::new(
        &ViewRequest { frame, entities, environment, exposures },
        &agents,
        &scenes,
        context,
    )?;
    let sounds = TickSounds::new(&request.sounds, pending_sounds(&agents, minds), frame)?;
    let routed = if request.scenes.is_empty() { 0 } else { sounds.sounds.len() };
    check_limit!(context.limits, sounds, routed)?;
    let soundscape = Soundscape::new(frame, &agents, &sounds.sounds, environment, &request.losses)?;
    let pairs = view.proxies.pairs_with(&agents, &context.limits)?
        + soundscape.sources.pairs_with(&agents, &context.limits)?;
    check_limit!(context.limits, rows, if request.explain { pairs } else { 0 })?;
    let work = pairs + WORK_PER_AGENT * agents.len() as u64;

    // 3. Run each agent's own tick. Nothing can be refused from here on, so the minds may change.
    let surroundings =
        Surroundings { request, view: &view, sounds: &sounds, soundscape: &soundscape };
    // Each lock is taken once, by the one thread that has its agent.
    let take = |agent: &&Agent| Mutex::new(minds.remove(&agent.id).unwrap_or_default());
    let locked: Vec<Mutex<Mind>> = agents.iter().map(take).collect();
    let replies = context.each_agent(&agents, work, |index, scratch| {
        let mind = &mut locked[index].lock().unwrap_or_else(PoisonError::into_inner);
        run_agent_tick(&surroundings, &ticks[index], mind, scratch)
    });
    let unlock = |mind: Mutex<Mind>| mind.into_inner().unwrap_or_else(PoisonError::into_inner);
    let mut ticked: Vec<Mind> = locked.into_iter().map(unlock).collect();

    // 4. Let team-mates tell each other.
    if agents.iter().any(|agent| !agent.team.is_empty()) {
        share(&ticks, &mut ticked, work, context);
    }

    // 5. Keep the minds, and join the rows.
    minds.extend(agents.iter().map(|agent| agent.id).zip(ticked));
    Ok(replies.into_iter().reduce(PerceiveResponse::followed_by).unwrap_or_default())
}

/// One for each of `agents`, unless time runs backwards for any.
fn agent_ticks<'a>(
    request: &'a PerceiveRequest,
    agents: &[&'a Agent],
    idle: &'a Task,
    minds: &BTreeMap<i64, Mind>,
) -> Result<Vec<AgentTick<'a>>> {
    let PerceiveRequest { frame, time, .. } = *request;
    let tick = |(&agent, task): (&&'a Agent, &'a Task)| {
        let mind = minds.get(&agent.id);
        check_time(time, agent.id, mind.and_then(Mind::reached_s).unwrap_or(time))?;
        Ok(AgentTick {
            agent,
            task,
            frame,
            position: frame.vector_in(agent.position),
            now_s: time,
            before_s: mind.and_then(|mind| mind.last_tick_s).unwrap_or(time),
            seed: (!request.predictable).then_some(request.seed),
        })
    };
    agents.iter().zip(tasks_of(agents, &request.tasks, idle)?).map(tick).collect()
}

/// Each with its listener's world.
fn pending_sounds<'a>(
    agents: &'a [&Agent],
    minds: &'a BTreeMap<i64, Mind>,
) -> impl Iterator<Item = (i64, &'a PendingSound)> {
    let known = agents.iter().filter_map(|agent| Some((agent.world, minds.get(&agent.id)?)));
    known.flat_map(|(world, mind)| mind.sounds.iter().map(move |sound| (world, sound)))
}

/// All news is chosen before any is queued, so that the order of the agents does not matter.
fn share(ticks: &[AgentTick], minds: &mut [Mind], work: u64, context: &Context) {
    let member = |index: usize| {
        let Mind { memory, hearsay, .. } = &minds[index];
        Some(Member { tick: &ticks[index], memory: memory.as_ref()?, hearsay })
    };
    let teams = Teams::new((0..ticks.len()).filter_map(member));
    let news = context.workers.pieces(ticks, work, |first, piece| {
        let news_for = |index| member(index).map_or_else(Vec::new, |it| teams.news_for(it));
        (first..first + piece.len()).map(news_for).collect::<Vec<_>>()
    });
    for (mind, news) in minds.iter_mut().zip(news.into_iter().flatten()) {
        queue_hearsay(&mut mind.hearsay, news);
    }
}
