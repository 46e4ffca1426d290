//! Turns each heard sound into a guess at where it is.

use super::api::{Bearing, LocalizeResponse};
use super::judgement::{Evidence, Guess, distance_scatter};
use crate::base::error::Result;
use crate::context::Context;
use crate::geometry::{Angles, Axes, Segment};
use crate::hearing::api::{HearRequest, HearingReason};
use crate::hearing::call::each_heard;
use crate::hearing::ear::{directional_gains, interaural_time_s};
use crate::hearing::mixture::Heard;
use crate::math::bands::{level_db, product};
use crate::math::random::{Draws, Purpose, time_key};
use crate::world::Frame;

pub fn localize(request: &HearRequest, context: &Context) -> Result<LocalizeResponse> {
    Ok(LocalizeResponse {
        bearings: each_heard(request, context, |heard| {
            let row = bearing(heard, request.frame, (!request.predictable).then_some(request.seed));
            in_open_space(row, heard, request.frame)
        })?,
    })
}

/// A listener knows that a sound comes neither from inside a wall nor from under the ground.
pub fn in_open_space(row: Bearing, heard: &Heard, frame: Frame) -> Bearing {
    let Heard { listener, sound, origin, .. } = *heard;
    let Some(scenes) = listener.scenes.filter(|_| row.reason == HearingReason::Heard) else {
        return row;
    };
    let mut colliders = scenes.colliders(Some(listener.agent.world));
    colliders.ignore_entities([listener.agent.body, sound.emitter]);
    let freed = |point| colliders.off_faces(colliders.surfaced(point));
    let line =
        Segment { from: freed(listener.transducer.position), to: frame.vector_in(row.position) };
    let place = colliders.in_open_space(line, || freed(origin));
    if place == line.to { row } else { Bearing { position: frame.vector_out(place), ..row } }
}

/// Without a seed, nothing is left to chance.
pub fn bearing(heard: &Heard, frame: Frame, seed: Option<u64>) -> Bearing {
    let row = guess(heard, frame, seed);
    if heard.reason != HearingReason::Heard {
        return row;
    }
    let angles = Angles { azimuth_deg: row.azimuth, elevation_deg: row.elevation };
    let [left, right] = directional_gains(Axes::WORLD.direction(angles))
        .map(|gain| product(&heard.incoming.field, &gain).iter().sum::<f64>());
    Bearing {
        itd: interaural_time_s(angles, heard.listener.sound_speed_m_s),
        ild: level_db(left / right),
        intelligibility: heard.intelligibility(),
        loudness: heard.loudness_sones(),
        ..row
    }
}

/// As much of a bearing as a mind takes in: it lacks the cues, the intelligibility and the loudness.
pub fn guess(heard: &Heard, frame: Frame, seed: Option<u64>) -> Bearing {
    let Heard { listener, sound, incoming, reason, .. } = *heard;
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
    let evidence = Evidence::new(incoming, heard.noise, &listener.sensitivity, agent)
        .after_turning(heard.head_turn_deg);
    // One draw for the life of the event, or the agent could average its error away.
    let key = [agent.id, sound.id, time_key(sound.start)];
    let draws = seed.map(|seed| Draws::new(seed, Purpose::Bearing, &key));
    let angles = Axes::WORLD.angles(incoming.direction);
    let guess = Guess::new(&evidence, angles, incoming.distance_m, agent, draws);
    let noticed = heard.is_noticed();
    Bearing {
        azimuth: guess.angles.azimuth_deg,
        elevation: guess.angles.elevation_deg,
        distance: frame.length_out(guess.distance_m),
        position: frame.vector_out(
            listener.transducer.position + listener.head.direction(guess.angles) * guess.distance_m,
        ),
        uncertainty: evidence.azimuth_error_deg(guess.angles.azimuth_deg),
        distance_uncertainty: frame.length_out(distance_scatter(agent) * guess.distance_m),
        confusion: evidence.confusion,
        kind: if noticed { sound.kind.clone() } else { String::new() },
        priority: if noticed { sound.priority } else { 0.0 },
        noticed,
        ..unheard
    }
}
