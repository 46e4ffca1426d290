//! A checksum catches accidents. These checks keep bytes that were made by hand from reaching
//! the models.

use crate::base::error::{Result, invalid};
use crate::base::reflect::Record;
use crate::base::validate::direction;
use crate::geometry::Vec3;
use crate::math::bands::{BANDS, loss_db};
use crate::state::saved;

/// Far above any value that a call stores, and far below where squares overflow.
const LARGEST: f64 = 1e18;
/// Far more than steering ever winds.
const MOST_DETOUR_STEPS: u32 = 1000;

pub fn check_state(state: &mut saved::State) -> Result<()> {
    let refuse = |owner: &str, id: i64, sections: &[(&str, bool)]| {
        sections.iter().find(|(_, valid)| !valid).map_or(Ok(()), |(section, _)| {
            Err(invalid(format_args!("is damaged: {owner} {id} has an impossible {section}")))
        })
    };
    for (&agent, mind) in &mut state.agents {
        let mut numbers = Finite { times: true, points: true };
        mind.visit(&mut numbers);
        let is_wound_up = |it: &saved::Course| {
            it.detour_steps.unsigned_abs() >= MOST_DETOUR_STEPS
                || it.stride.is_some_and(|it| !finite(&[it.azimuth_rad, it.speed_m_s]))
        };
        let last_tick_s = mind.attention.as_ref().map(|it| it.time_s);
        let sections = [
            ("time", numbers.times && mind.looked_s <= last_tick_s),
            ("position", numbers.points),
            ("memory", mind.memory.as_ref().is_none_or(valid_memory)),
            ("hearsay", mind.hearsay.iter().all(|told| valid_track(&told.track))),
            ("expectation", mind.expectations.iter().all(valid_track)),
            ("suspicion", mind.unease.as_ref().is_none_or(|it| it.level > 0.0 && it.level <= 1.0)),
            ("network", mind.network.as_ref().is_none_or(valid_network)),
            ("attention", mind.attention.as_ref().is_none_or(valid_attention)),
            (
                "sound",
                mind.sounds.iter().all(valid_pending)
                    && (0.0..=f32::MAX).contains(&mind.passed_over),
            ),
            ("loss", mind.losses.iter().all(|it| loss_db(&it.loss_db).is_ok())),
            ("adaptation", mind.afterglow.as_ref().is_none_or(valid_afterglow)),
            ("course", !mind.course.as_ref().is_some_and(is_wound_up)),
            ("lesson", [&mind.fear, &mind.interest].into_iter().flatten().all(valid_lessons)),
        ];
        refuse("agent", agent, &sections)?;
    }
    for (&id, world) in &mut state.worlds {
        let mut finite = Finite { times: true, points: true };
        world.visit(&mut finite);
        let sections = [
            ("time", finite.times),
            ("position", finite.points),
            ("sound", world.sounds.iter().all(valid_emitter)),
            ("light", world.flashes.iter().all(|flash| flash.light(id).validate().is_ok())),
        ];
        refuse("world", id, &sections)?;
    }
    Ok(())
}

/// Whether all that it has been shown is finite.
struct Finite {
    times: bool,
    points: bool,
}

impl saved::Visitor for Finite {
    fn time(&mut self, time_s: &mut f64) {
        self.times &= finite(&[*time_s]);
    }

    fn point(&mut self, point_m: &mut saved::Point) {
        self.points &= finite_point(*point_m);
    }
}

fn valid_sound(sound: &saved::FiniteSound, start_s: Option<f64>) -> bool {
    start_s.is_some_and(|start_s| {
        let sound = sound.sound(0, start_s);
        sound.validate().is_ok() && sound.spectrum.emission().is_ok()
    })
}

fn valid_emitter(emitter: &saved::Emitter) -> bool {
    let valid_place = |place: &saved::Place| {
        place.velocity_m_s.is_none_or(finite_point)
            && place.forward.is_none_or(|it| direction(&Vec3::from(it).into()).is_ok())
    };
    let is_whole = match &emitter.finite {
        Some(sound) => valid_sound(sound, emitter.start_s),
        None => emitter.start_s.is_none() && !emitter.places.is_empty(),
    };
    is_whole
        && finite(&[emitter.linger_s])
        && emitter.places.is_sorted_by(|a, b| a.time_s <= b.time_s)
        && emitter.places.iter().all(valid_place)
}

fn valid_pending(pending: &saved::PendingSound) -> bool {
    let valid_route = |route: &saved::Route| {
        route.field.len() == BANDS
            && [0, BANDS].contains(&route.scattered.len())
            && route.field.iter().all(|power| (0.0..=f32::MAX).contains(power))
            && route.scattered.iter().all(|share| (0.0..=1.0).contains(share))
            && Vec3::from(route.direction).norm() <= 1.0 + 1e-6
            && [route.distance_m, route.delay_s, route.doppler, route.ring_s.into()]
                .iter()
                .all(|it| (0.0..=LARGEST).contains(it))
    };
    pending.unfiled.as_deref().is_none_or(|sound| valid_sound(sound, pending.start_s))
        && pending.route.as_deref().is_none_or(valid_route)
        && pending.head_middle_deg.is_none_or(|it| it.abs() <= 180.0)
        && (0.0..=360.0).contains(&pending.head_span_deg)
}

fn valid_attention(attention: &saved::Attention) -> bool {
    let valid_afterimage =
        |it: &saved::Afterimage| valid_track(&it.track) && it.track.time_s <= attention.time_s;
    let valid_encounter = |it: &saved::Encounter| {
        (0.0..=3.0).contains(&it.progress)
            && it.motion.and_then(|motion| motion.velocity_m_s).is_none_or(finite_point)
            && it.afterimage.as_deref().is_none_or(valid_afterimage)
    };
    attention.encounters.is_sorted_by(|a, b| a.subject < b.subject)
        && attention.encounters.iter().all(valid_encounter)
}

fn valid_afterglow(it: &saved::Afterglow) -> bool {
    it.luminance_cd_m2 >= 0.0 && finite(&[it.luminance_cd_m2]) && finite(&it.lags_cd_m2())
}

fn valid_lessons(saved::Lessons { network, strengths, activity }: &saved::Lessons) -> bool {
    let categories = network.as_ref().map_or(0, |network| network.samples.len());
    network
        .as_ref()
        .is_none_or(|network| valid_network(network) && network.width as usize == saved::FEATURES)
        && [strengths, activity]
            .iter()
            .all(|list| list.len() == categories && list.iter().all(|it| (0.0..=1.0).contains(it)))
}

fn finite(values: &[f64]) -> bool {
    values.iter().all(|value| value.abs() <= LARGEST)
}

fn finite_point(saved::Point { x, y, z }: saved::Point) -> bool {
    finite(&[x, y, z])
}

fn valid_memory(memory: &saved::Memory) -> bool {
    finite(&[memory.time_s, memory.retention_s])
        && memory.tracks.is_sorted_by(|a, b| (a.subject, a.sensor) < (b.subject, b.sensor))
        && (memory.tracks.iter().chain(&memory.aside))
            .all(|track| valid_track(track) && track.time_s <= memory.time_s)
}

fn valid_track(track: &saved::Track) -> bool {
    track.velocity_m_s.is_none_or(finite_point)
        && track.misplacement_m.is_none_or(|it| finite_point(Vec3::from(it).into()))
        && track.lead.is_none_or(|lead| finite(&[lead.uncertainty_m.into()]))
        && finite(&[track.time_s, track.precision, track.priority, track.sound_level_db])
        && finite(&[track.uncertainty_m.into(), track.height_m.into()])
        && track.free_run_s.is_none_or(|it| finite(&[it.into()]))
        && track.appearance.as_ref().is_none_or(valid_appearance)
}

fn valid_appearance(it: &saved::Appearance) -> bool {
    let amounts = [Some(it.contrast), it.illuminance_lx, it.intensity_cd];
    let is_direction = |it: saved::Triple| direction(&Vec3::from(it).into()).is_ok();
    it.size_m.is_none_or(|size| finite_point(Vec3::from(size).into()))
        && [it.forward, it.up].into_iter().flatten().all(is_direction)
        && amounts.into_iter().flatten().all(|it| (0.0..=LARGEST).contains(&it.into()))
}

fn valid_network(saved::Network { width, weights, samples }: &saved::Network) -> bool {
    *width > 0
        && !samples.is_empty()
        && weights.len() as u64 == 2 * u64::from(*width) * samples.len() as u64
        && weights.iter().all(|weight| (0.0..=1.0).contains(weight))
}

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn hearsay_is_checked_before_it_can_become_a_memory() {
        let imprecise = saved::Track { precision: 1e308, ..saved::Track::default() };
        for track in [imprecise, saved::Track { height_m: 1e30, ..saved::Track::default() }] {
            let mind = saved::Mind {
                hearsay: vec![saved::Hearsay { arrival_s: 0.0, track }],
                ..saved::Mind::default()
            };
            let mut state = saved::State { agents: [(1, mind)].into(), ..saved::State::default() };
            let refusal = check_state(&mut state).unwrap_err();
            assert!(refusal.to_string().ends_with("agent 1 has an impossible hearsay"));
        }
    }
}
