//! Has one agent sense the tick's world again, with reasons, while no time passes.

use super::api::{WhyRequest, WhyResponse};
use super::words::{HeardOf, of_memory, of_sight, of_sound};
use crate::base::error::{Result, Within, invalid};
use crate::base::reflect::Record;
use crate::context::Context;
use crate::hearing::{HearRequest, Hearing, hear};
use crate::mind::memory::Sensor;
use crate::perceive::{PerceiveRequest, PerceiveResponse, Session};
use crate::vision::VOCABULARY;
use crate::world::{Agent, Sound};

pub fn why(request: &WhyRequest, context: &Context) -> Result<WhyResponse> {
    request.validate()?;
    let WhyRequest { ref tick, agent: id, subject } = *request;
    let Some(agent) = tick.agents.iter().find(|it| it.id == id) else {
        return Err(invalid(format_args!("no agent of the last tick has the id {id}")))
            .within("agent");
    };
    let mut session = Session::open(&tick.state).within("tick")?;
    if !session.rest_at(id, tick.time) {
        let problem = invalid(format_args!("must be the one that came after agent {id}'s tick"));
        return Err(problem).within("tick.state");
    }
    let again = look_again(tick, agent);
    let sounds = sounds_about(&session, tick, agent.world);
    // Of the sounds that share the id, the latest that has begun.
    let sound = sounds.iter().filter(|it| it.id == subject).max_by(|a, b| {
        (a.start <= tick.time).cmp(&(b.start <= tick.time)).then(a.start.total_cmp(&b.start))
    });
    let was_noticed = sound.is_some_and(|it| session.has_heard(id, it.id, it.start));
    let reply = session.advance(&again, context).within("tick")?;

    let task = again.tasks.first().cloned().unwrap_or_default();
    let remembered = |sensor| {
        let record = reply.memory.iter().find(|it| (it.subject, it.sensor) == (subject, sensor));
        record.map(|it| of_memory(it, agent, tick.frame))
    };
    let mut sentences = Vec::new();
    if let Some(row) = reply.seen.iter().find(|it| it.entity == subject) {
        let entity = tick.entities.iter().find(|it| (it.id, it.world) == (subject, agent.world));
        let is_ignored = entity.is_some_and(|it| task.ignores(Some(&it.kind), Some(&it.team)));
        let meter = reply.awareness.iter().find(|it| it.entity == subject);
        sentences.push(of_sight(row, meter.map_or(0.0, |it| it.awareness), is_ignored, tick.frame));
    }
    sentences.extend(remembered(Sensor::Sight));
    if let Some(sound) = sound
        && let Some(row) = listen_again(&again, &reply, &sounds, sound, context)?
    {
        let heard_of = HeardOf {
            was_noticed,
            is_ignored: task.ignores(Some(&sound.kind), None),
            arrives_in_s: if sound.is_steady() { 0.0 } else { sound.start + row.delay - tick.time },
        };
        sentences.push(of_sound(&row, &heard_of, agent));
    }
    sentences.extend(remembered(Sensor::Hearing));
    if sentences.is_empty() {
        sentences
            .push(format!("Agent {id}'s world has no entity, light or recent sound {subject}."));
    }
    Ok(WhyResponse { text: sentences.join(" ") })
}

/// The tick for that agent alone, without its state.
fn look_again(tick: &PerceiveRequest, agent: &Agent) -> PerceiveRequest {
    let mut again = PerceiveRequest {
        agents: vec![Agent { refresh: 0.0, ..agent.clone() }],
        state: Vec::new(),
        explain: true,
        explain_agents: Vec::new(),
        events_only: false,
        vocabulary: VOCABULARY,
        ..tick.clone()
    };
    again.tasks.retain(|it| it.agent == agent.id);
    again.exposures.retain(|it| it.agent == agent.id);
    again.losses.retain(|it| it.agent == agent.id);
    again
}

/// The steady sounds of the tick, and the finite ones that the world still keeps.
fn sounds_about(session: &Session, tick: &PerceiveRequest, world: i64) -> Vec<Sound> {
    let steady = tick.sounds.iter().filter(|it| it.world == world && it.is_steady()).cloned();
    let finite = session.finite_sounds(world).map(|kept| Sound {
        world,
        position: tick.frame.vector_out(kept.position_at(tick.time)),
        velocity: tick.frame.vector_out(kept.source.sound.velocity.into()),
        forward: kept.source.sound.forward.map(|it| tick.frame.vector_out(it.into())),
        ..kept.source.sound.clone()
    });
    steady.chain(finite).collect()
}

/// A tick has rows only for what is at the head. This also judges what has passed, or is to come.
fn listen_again(
    again: &PerceiveRequest,
    reply: &PerceiveResponse,
    sounds: &[Sound],
    sound: &Sound,
    context: &Context,
) -> Result<Option<Hearing>> {
    let head = reply.gaze.first().map(|glance| glance.head);
    let mut request = HearRequest {
        frame: again.frame,
        agents: vec![Agent { forward: head, ..again.agents[0].clone() }],
        sounds: sounds.to_vec(),
        scenes: again.scenes.clone(),
        environment: again.environment.clone(),
        losses: again.losses.clone(),
        explain: true,
        ..HearRequest::default()
    };
    request.losses.retain(|loss| sounds.iter().any(|it| it.id == loss.sound));
    let rows = hear(&request, context)?.hearings;
    Ok(rows.into_iter().find(|it| (it.sound, it.start) == (sound.id, sound.start)))
}
