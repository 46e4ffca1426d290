//! Turns each heard sound into a guess at where it is.

use super::api::{Bearing, LocalizeResponse};
use super::judgement::{Evidence, Guess};
use crate::base::error::Result;
use crate::context::Context;
use crate::geometry::Axes;
use crate::hearing::api::{HearRequest, HearingReason};
use crate::hearing::call::each_heard;
use crate::hearing::ear::{directional_gains, interaural_time_s};
use crate::hearing::soundscape::Heard;
use crate::math::bands::{level_db, product};
use crate::math::random::{Draws, Purpose, time_key};
use crate::world::Frame;

pub fn localize(request: &HearRequest, context: &Context) -> Result<LocalizeResponse> {
    Ok(LocalizeResponse {
        bearings: each_heard(request, context, |heard| {
            bearing(heard, request.frame, (!request.predictable).then_some(request.seed))
        })?,
    })
}

/// Without a seed, nothing is left to chance.
pub fn bearing(heard: &Heard, frame: Frame, seed: Option<u64>) -> Bearing {
    let Heard { listener, sound, incoming, arrival, reason, .. } = *heard;
    let agent = listener.agent;
    let unheard = Bearing {
        agent: agent.id,
        sound: sound.id,
        start: sound.start + 0.0,
        uncertainty: 180.0,
        level: heard.level_db(),
        margin: heard.margin_db,
        snr: heard.snr_db(),
        reason,
        masker: heard.masker,
        ..Bearing::default()
    };
    if reason != HearingReason::Heard {
        return unheard;
    }
    let evidence = Evidence::new(incoming, heard.noise, &listener.sensitivity, agent);
    // One draw for the life of the event, or the agent could average its error away.
    let key = [agent.id, sound.id, time_key(sound.start)];
    let draws = seed.map(|seed| Draws::new(seed, Purpose::Bearing, &key));
    let angles = Axes::WORLD.angles(incoming.direction);
    let guess = Guess::new(&evidence, angles, arrival.distance_m, agent.distance_ratio, draws);
    let [left, right] = directional_gains(Axes::WORLD.direction(guess.angles))
        .map(|gain| product(&incoming.field, &gain).iter().sum::<f64>());
    let noticed = heard.is_noticed();
    Bearing {
        azimuth: guess.angles.azimuth_deg,
        elevation: guess.angles.elevation_deg,
        distance: frame.length_out(guess.distance_m),
        position: frame.vector_out(
            listener.transducer.position + listener.head.direction(guess.angles) * guess.distance_m,
        ),
        uncertainty: evidence.azimuth_error_deg(guess.angles.azimuth_deg),
        distance_uncertainty: frame.length_out(guess.distance_error_m()),
        confusion: evidence.confusion,
        itd: interaural_time_s(guess.angles, listener.sound_speed_m_s),
        ild: level_db(left / right),
        kind: if noticed { sound.kind.clone() } else { String::new() },
        priority: if noticed { sound.priority } else { 0.0 },
        noticed,
        intelligibility: heard.intelligibility(),
        ..unheard
    }
}
