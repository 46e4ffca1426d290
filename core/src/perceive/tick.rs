//! The stages of one tick that concern all agents together.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, PoisonError};

use super::agent_tick::{Surroundings, run_agent_tick};
use super::api::{PerceiveRequest, PerceiveResponse};
use super::telling::Telling;
use super::workspace::Workspace;
use super::worlds::{Intake, World, check_in_flight};
use crate::base::error::Result;
use crate::base::limits::check_limit;
use crate::base::reflect::Record;
use crate::base::validate::sorted_by_unique;
use crate::context::Context;
use crate::hearing::{PairLoss, Soundscape, check_sound_count, sources_of};
use crate::mind::faculties::Mind;
use crate::mind::listening::WorldSounds;
use crate::mind::suspicion::Colleagues;
use crate::mind::tick::AgentTick;
use crate::state::check_time;
use crate::vision::{View, ViewRequest};
use crate::world::{Agent, Supplied, Task, tasks_of};

/// An agent's own part of a tick costs about as much as this many pairs.
const WORK_PER_AGENT: u64 = 64;

/// Brings the minds of the request's agents, and their worlds, up to its time.
pub fn run_tick(
    minds: &mut BTreeMap<i64, Mind>,
    worlds: &mut BTreeMap<i64, World>,
    workspace: &mut Workspace,
    request: &PerceiveRequest,
    context: &Context,
) -> Result<PerceiveResponse> {
    let PerceiveRequest { frame, time, ref entities, ref environment, ref exposures, .. } =
        *request;

    // 1. Check the request.
    request.validate()?;
    let agents = sorted_by_unique(&request.agents, "agents", "id", |agent| agent.id)?;
    let idle = Task::default();
    let known = known_minds(&agents, minds);
    let ticks = agent_ticks(request, &agents, &idle, &known)?;
    let losses = sorted_losses(&request.losses, &agents)?;
    let has_scene = !request.scenes.is_empty();
    check_sound_count(&request.sounds, &agents, has_scene, &context.limits)?;
    check_in_flight(&request.sounds, &context.limits)?;
    let sources = sources_of(&request.sounds, frame)?;
    let intake = Intake::new(request, &agents, &known, &sources, worlds, minds)?;
    let mut pairs = intake.check(worlds, has_scene, &context.limits)?;

    // 2. Set out what there is to see.
    let scenes = context.place_scenes(frame, &request.scenes, environment)?;
    let mut soundscape = Soundscape::new(frame, environment, &scenes)?;
    soundscape.ears = Some(workspace.ears.clone());
    let flashes = intake.shining(time);
    let view = View::new(
        &ViewRequest { frame, entities, environment, exposures, flashes: Some(&flashes) },
        &agents,
        &scenes,
        context,
    )?
    .keeping(&workspace.light);
    let explained = explained_agents(request, &agents);
    let rows = pairs + view.proxies.pairs_with(&explained, &context.limits)?;
    pairs += view.proxies.pairs_with(&agents, &context.limits)?;
    check_limit!(context.limits, rows, if request.explain { rows } else { 0 })?;
    let work = pairs + WORK_PER_AGENT * agents.len() as u64;

    // 3. Take in the sounds. Nothing can be refused from here on, so the state may change.
    let listed = intake.apply(request, soundscape.air().sound_speed_m_s, worlds, minds);
    for tick in ticks.iter().filter(|tick| tick.is_first) {
        minds.entry(tick.agent.id).or_default();
    }
    let mut own = minds_of(&agents, minds);
    let needs_all = request.explain || ticks.iter().any(|tick| tick.is_first);
    let since_s = if needs_all { f64::NEG_INFINITY } else { time };
    let since_s = ticks.iter().map(|tick| tick.last_tick_s).fold(since_s, f64::min);
    let set_out = |(id, listed)| {
        let World { sounds, before_s, .. } = &worlds[&id];
        let kept = &mut workspace.endpoints;
        (id, WorldSounds::new(id, sounds, listed, *before_s..time, since_s, &soundscape, kept))
    };
    let sounds: Vec<_> = listed.into_iter().map(set_out).collect();

    // 4. Run each agent's own tick.
    let has_refresh = agents.iter().any(|agent| agent.refresh > 0.0);
    let urgent = has_refresh.then(|| view.urgent_targets(&flashes, |id| worlds[&id].before_s));
    let surroundings = Surroundings {
        urgent: urgent.as_ref(),
        request,
        agents: &agents,
        explained: &explained,
        colleagues: &Colleagues::of(&ticks),
        view: &view,
        sounds: &sounds,
        soundscape: &soundscape,
        losses: &losses,
    };
    // Each lock is taken once, by the one thread that has its agent.
    let locked: Vec<Mutex<&mut Mind>> =
        own.iter_mut().map(|mind| Mutex::new(&mut **mind)).collect();
    let replies = context.each_agent(&agents, work, |index, scratch| {
        let mind = &mut locked[index].lock().unwrap_or_else(PoisonError::into_inner);
        let mut reply = run_agent_tick(&surroundings, &ticks[index], mind, scratch);
        // Most agents have nothing to report.
        (
            std::mem::take(&mut reply.work),
            (reply != PerceiveResponse::default()).then(|| Box::new(reply)),
        )
    });

    workspace.endpoints.end_tick();

    // 5. Let team-mates tell each other, and join the rows.
    let mut reply = PerceiveResponse::default();
    if agents.iter().any(|agent| !agent.team.is_empty()) {
        let telling = Telling { surroundings: &surroundings, ticks: &ticks, work, context };
        telling.by_radio(&mut own);
        reply.work = telling.by_voice(&mut own);
    }
    reply.work.lit = view.lit_count();
    for (work, rows) in replies {
        reply.work += work;
        rows.into_iter().for_each(|rows| reply.append(*rows));
    }
    reply.seen.iter_mut().for_each(|row| row.reason = row.reason.within(request.vocabulary));
    Ok(reply)
}

/// Those of `agents` that get reasons. An id may name an agent that has yet to come, or has gone.
fn explained_agents<'a>(request: &PerceiveRequest, agents: &[&'a Agent]) -> Vec<&'a Agent> {
    if !request.explain {
        return Vec::new();
    }
    let chosen = BTreeSet::from_iter(&request.explain_agents);
    agents.iter().copied().filter(|it| chosen.is_empty() || chosen.contains(&it.id)).collect()
}

/// The mind of each of `agents`, which are sorted by id, if it has one.
fn known_minds<'m>(agents: &[&Agent], minds: &'m BTreeMap<i64, Mind>) -> Vec<Option<&'m Mind>> {
    let mut later = minds.range(agents.first().map_or(0, |it| it.id)..).peekable();
    let find = |agent: &&Agent| {
        while later.next_if(|(id, _)| **id < agent.id).is_some() {}
        later.next_if(|(id, _)| **id == agent.id).map(|(_, mind)| mind)
    };
    agents.iter().map(find).collect()
}

/// One for each of `agents`, unless time runs backwards for any.
fn agent_ticks<'a>(
    request: &'a PerceiveRequest,
    agents: &[&'a Agent],
    idle: &'a Task,
    known: &[Option<&Mind>],
) -> Result<Vec<AgentTick<'a>>> {
    let PerceiveRequest { frame, time, .. } = *request;
    let tick = |((&agent, task), &mind): ((&&'a Agent, &'a Task), &Option<&Mind>)| {
        check_time(time, agent.id, mind.and_then(Mind::reached_s).unwrap_or(time))?;
        let last_tick_s = mind.and_then(|mind| mind.last_tick_s).unwrap_or(time);
        let before_s = mind.and_then(|mind| mind.schedule.looked_s).unwrap_or(last_tick_s);
        Ok(AgentTick {
            agent,
            task,
            frame,
            position: frame.vector_in(agent.position),
            now_s: time,
            before_s,
            last_tick_s,
            head_start_s: (last_tick_s - before_s) / 2.0,
            is_first: mind.is_none_or(|mind| mind.is_new_to(agent.world)),
            seed: (!request.predictable).then_some(request.seed),
        })
    };
    agents.iter().zip(tasks_of(agents, &request.tasks, idle)?).zip(known).map(tick).collect()
}

/// By agent, then sound. One may name a sound that has passed, since the caller cannot know when.
fn sorted_losses<'a>(losses: &'a [PairLoss], agents: &[&Agent]) -> Result<Vec<&'a PairLoss>> {
    let pairs = losses.iter().map(|pair| (pair.agent, pair.sound, ()));
    Supplied::new(pairs, "losses", "sound", agents, |_, _| true)?;
    let mut sorted: Vec<&PairLoss> = losses.iter().collect();
    sorted.sort_unstable_by_key(|pair| (pair.agent, pair.sound));
    Ok(sorted)
}

/// One for each of `agents`, which are sorted by id and all have one.
fn minds_of<'m>(agents: &[&Agent], minds: &'m mut BTreeMap<i64, Mind>) -> Vec<&'m mut Mind> {
    let (Some(first), Some(last)) = (agents.first(), agents.last()) else { return Vec::new() };
    let mut ids = agents.iter().map(|agent| agent.id).peekable();
    let wanted =
        minds.range_mut(first.id..=last.id).filter(|(id, _)| ids.next_if_eq(*id).is_some());
    wanted.map(|(_, mind)| mind).collect()
}
