//! Hear: judges every pair, and writes its row.

use std::f64::consts::SQRT_2;

use super::api::{HearRequest, HearResponse, Hearing};
use super::soundscape::{Heard, HearingScratch, ListenOptions, Listener, Soundscape};
use crate::base::error::Result;
use crate::base::limits::check_limit;
use crate::base::reflect::Record;
use crate::base::validate::sorted_by_unique;
use crate::context::Context;
use crate::hearing::ear::Patterns;
use crate::math::bands::level_db;

/// Of a normal curve with the slope that detection has at threshold. Limen's own.
const PSYCHOMETRIC_SPREAD_DB: f64 = 2.2;
/// Setting up a listener costs about as much as this many pairs.
const WORK_PER_LISTENER: u64 = 32;

pub fn hear(request: &HearRequest, context: &Context) -> Result<HearResponse> {
    Ok(HearResponse {
        hearings: each_heard(request, context, |heard| row(heard, request.explain))?,
    })
}

fn row(heard: &Heard, explain: bool) -> Hearing {
    let Heard { listener, sound, arrival, incoming, margin_db, .. } = *heard;
    let noticed = heard.is_noticed();
    let [spectrum, excitation, threshold] = if explain {
        let Patterns { excitation_db, threshold_db } = heard.patterns();
        [incoming.field.map(level_db), excitation_db, threshold_db].map(Vec::from)
    } else {
        Default::default()
    };
    Hearing {
        agent: listener.agent.id,
        sound: sound.id,
        start: sound.start + 0.0,
        audible: margin_db >= 0.0,
        noticed,
        margin: margin_db,
        probability: libm::erfc(-margin_db / PSYCHOMETRIC_SPREAD_DB / SQRT_2) / 2.0,
        snr: heard.snr_db(),
        level: heard.level_db(),
        delay: arrival.delay_s,
        doppler: arrival.doppler,
        kind: if noticed { sound.kind.clone() } else { String::new() },
        reason: heard.reason,
        masker: heard.masker,
        spectrum,
        intelligibility: heard.intelligibility(),
        excitation,
        threshold,
    }
}

/// A row for each audible sound, or with `explain` for every pair, by agent and then sound.
pub fn each_heard<R: Send>(
    request: &HearRequest,
    context: &Context,
    row: impl Fn(&Heard) -> R + Sync,
) -> Result<Vec<R>> {
    request.validate()?;
    let agents = sorted_by_unique(&request.agents, "agents", "id", |agent| agent.id)?;
    let soundscape = Soundscape::new(
        request.frame,
        &agents,
        &request.sounds,
        &request.environment,
        &request.losses,
    )?;
    let pairs = soundscape.sources.pairs_with(&agents, &context.limits)?;
    check_limit!(context.limits, rows, if request.explain { pairs } else { 0 })?;
    check_limit!(
        context.limits,
        sounds,
        if request.scenes.is_empty() { 0 } else { request.sounds.len() }
    )?;
    let scenes = context.place_scenes(request.frame, &request.scenes, &request.environment)?;

    let work = pairs + WORK_PER_LISTENER * agents.len() as u64;
    context.agent_rows(&agents, work, |index, scratch: &mut HearingScratch, rows| {
        let listener = Listener::new(agents[index], request.frame, soundscape.air());
        let options = ListenOptions { explain: request.explain, now_s: None, concerns: &|_| true };
        soundscape
            .listen(&scenes, &listener, &options, scratch, &mut |heard| rows.push(row(&heard)));
    })
}
