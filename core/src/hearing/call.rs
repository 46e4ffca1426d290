//! Hear: judges every pair, and writes its row.

use std::f64::consts::SQRT_2;

use fearless_simd::{Level as SimdLevel, dispatch};

use super::api::{HearRequest, HearResponse, Hearing};
use super::mixture::{Heard, Mixture, Part};
use super::soundscape::Soundscape;
use super::source::{Source, check_sound_count, sources_of};
use super::streams::Role;
use crate::acoustics::{Endpoint, Thoroughness};
use crate::base::error::Result;
use crate::base::limits::check_limit;
use crate::base::reflect::Record;
use crate::base::validate::sorted_by_unique;
use crate::context::Context;
use crate::geometry::{Bounds, ROUNDING_M, Vec3};
use crate::hearing::ear::Patterns;
use crate::math::bands::{level_db, loss_gain};
use crate::runtime::scouting::Scouting;
use crate::scene::WallCrossing;
use crate::world::{PerWorld, Supplied};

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
    let Heard { listener, sound, incoming, margin_db, .. } = *heard;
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
        delay: incoming.delay_s,
        doppler: incoming.doppler,
        kind: if noticed { sound.kind.clone() } else { String::new() },
        reason: heard.reason,
        masker: heard.masker,
        spectrum,
        intelligibility: heard.intelligibility(),
        excitation,
        threshold,
        loudness: heard.loudness_sones(),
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
    let has_scene = !request.scenes.is_empty();
    let pairs = check_sound_count(&request.sounds, &agents, has_scene, &context.limits)?;
    check_limit!(context.limits, rows, if request.explain { pairs } else { 0 })?;
    let sources = sources_of(&request.sounds, request.frame)?;
    let exists = |world, id| {
        sources.binary_search_by_key(&(world, id), |it| (it.sound.world, it.sound.id)).is_ok()
    };
    let losses = request.losses.iter().map(|pair| (pair.agent, pair.sound, loss_gain(&pair.loss)));
    let losses = Supplied::new(losses, "losses", "sound", &agents, exists)?;
    let placed = sources.iter().map(|source| {
        let world = source.sound.world;
        (world, (source, Endpoint::new(source.transducer.clone(), world)))
    });
    let placed =
        PerWorld::new(placed, |(it, _)| Bounds::around(it.transducer.position, Vec3::zeros()));
    let scenes = context.place_scenes(request.frame, &request.scenes, &request.environment)?;
    let soundscape = Soundscape::new(request.frame, &request.environment, &scenes)?;

    let work = pairs + WORK_PER_LISTENER * agents.len() as u64;
    context.agent_rows(&agents, work, Scouting::Pairs(pairs), |index, scratch: &mut Scratch, rows| {
        let (agent, Scratch { near, walls, mixture }) = (agents[index], scratch);
        let listener = soundscape.listener(agent, request.frame, agent.head(request.frame));
        let (ears, range_m) = (listener.transducer.position, agent.hearing_range_m(request.frame));
        let placed = placed.get(agent.world);
        placed.near_point(ears, if request.explain { f64::INFINITY } else { range_m + ROUNDING_M }, near);
        let near = near.iter().map(|&index| &placed.items()[index]);
        let is_in_range = |source: &Source| (source.transducer.position - ears).norm() <= range_m;
        let loss = |source: &Source| losses.get(agent.id, source.sound.id);

        mixture.clear();
        dispatch!(SimdLevel::new(), _simd => {
            for &(source, ref origin) in near.clone().filter(|(source, _)| is_in_range(source)) {
                let role = if agent.owns(source.sound.emitter) { Role::Apart } else { Role::Arriving };
                let incoming = soundscape.route(source, origin, &listener, loss(source), Thoroughness::ALL, walls);
                mixture.add(Part { source, origin: source.transducer.position, role }, incoming);
            }
        });
        if !mixture.parts().is_empty() {
            mixture.judge(&listener, None);
        }
        let mut judged = 0;
        for (source, origin) in near {
            if is_in_range(source) {
                let heard = mixture.heard(judged, &soundscape, &listener, request.explain);
                rows.extend(heard.as_ref().map(&row));
                judged += 1;
            } else if request.explain {
                let incoming = soundscape.route(source, origin, &listener, loss(source), Thoroughness::ALL, walls);
                rows.push(row(&Heard::out_of_range(source, &incoming, &listener)));
            }
        }
    })
}

/// Buffers that one listener leaves for the next.
#[derive(Default)]
struct Scratch<'a> {
    near: Vec<usize>,
    walls: Vec<WallCrossing<'a>>,
    mixture: Mixture<'a>,
}
