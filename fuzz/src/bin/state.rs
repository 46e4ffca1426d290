//! Any bytes with a good checksum are refused, or are a state that every call can take, and whose
//! successor opens again.
#![no_main]

use limen_core::{
    Agent, CategorizeRequest, EditStateRequest, Entity, Light, PairLoss, PerceiveRequest,
    RememberRequest, Sound,
};
use limen_fuzz::ENGINE;

/// A little after the last tick of the saved states that are the seeds.
const TIME_S: f64 = 3.5;

fn perceive(state: &[u8]) -> PerceiveRequest {
    let mut request = PerceiveRequest::default();
    (request.state, request.time) = (state.to_vec(), TIME_S);
    for id in 1..=2 {
        let (mut agent, mut entity) = (Agent::default(), Entity::default());
        (agent.id, agent.team, agent.position) = (id, "watch".into(), [0.0, id as f64, 1.65]);
        (entity.id, entity.position) = (10 + id, [8.0, id as f64, 0.0]);
        request.agents.push(agent);
        request.entities.push(entity);
    }
    let mut shout = Sound::default();
    (shout.spectrum.preset, shout.start, shout.duration) = ("shout".into(), 3.4, Some(0.5));
    let mut hum = Sound::default();
    (hum.id, hum.spectrum.level, hum.position) = (71, Some(70.0), [9.0, 0.0, 1.0]);
    request.sounds = vec![shout, hum];
    let (mut flash, mut loss) = (Light::default(), PairLoss::default());
    (flash.id, flash.start, flash.duration) = (108, 3.45, Some(0.01));
    (loss.agent, loss.sound, loss.loss) = (1, 50, vec![10.0]);
    request.environment.lights.push(flash);
    request.losses.push(loss);
    request.explain = true;
    request
}

fn reopen(state: Vec<u8>) -> limen_core::Result<Vec<u8>> {
    let mut request = EditStateRequest::default();
    (request.states, request.forget) = (vec![state.clone(), state], vec![12]);
    Ok(ENGINE.edit_state(&request)?.state)
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // Without a mended checksum no mutation would get past the first check.
    let sealed = &bytes[..bytes.len().saturating_sub(4)];
    let Ok(state) = reopen([sealed, &crc32fast::hash(sealed).to_le_bytes()].concat()) else {
        return;
    };
    let (mut remember, mut categorize) = (RememberRequest::default(), CategorizeRequest::default());
    (remember.state, remember.time) = (state.clone(), TIME_S);
    (categorize.state, categorize.agent) = (state.clone(), vec![1]);
    (categorize.features, categorize.width) = (vec![0.2, 0.7], 2);
    let successors = [
        ENGINE.perceive(&perceive(&state)).map(|reply| reply.state),
        ENGINE.remember(&remember).map(|reply| reply.state),
        ENGINE.categorize(&categorize).map(|reply| reply.state),
    ];
    for successor in successors.into_iter().flatten() {
        reopen(successor).unwrap();
    }
});
