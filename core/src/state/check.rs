//! A checksum catches accidents. These checks keep bytes that were made by hand from reaching
//! the models.

use crate::base::error::{Result, invalid};
use crate::base::reflect::Record;
use crate::state::saved;

/// Far above any value that a call stores, and far below where squares overflow.
const LARGEST: f64 = 1e18;
/// Far more than steering ever winds.
const MOST_DETOUR_STEPS: u32 = 1000;

pub fn check_state(state: &mut saved::State) -> Result<()> {
    for (agent, mind) in &mut state.agents {
        let (mut times, mut points) = (true, true);
        mind.each_time_and_point(
            |time| times &= finite(&[*time]),
            |point| points &= finite_point(*point),
        );
        let sections = [
            ("time", times),
            ("position", points),
            ("memory", mind.memory.as_ref().is_none_or(valid_memory)),
            ("hearsay", mind.hearsay.iter().all(|told| valid_track(&told.track))),
            ("network", mind.network.as_ref().is_none_or(valid_network)),
            ("attention", mind.attention.as_ref().is_none_or(valid_attention)),
            (
                "sound",
                mind.sounds
                    .iter()
                    .all(|pending| pending.sound().is_none_or(|it| it.validate().is_ok())),
            ),
            (
                "course",
                mind.course
                    .as_ref()
                    .is_none_or(|course| course.detour_steps.unsigned_abs() < MOST_DETOUR_STEPS),
            ),
            ("lesson", [&mind.fear, &mind.interest].into_iter().flatten().all(valid_lessons)),
        ];
        if let Some((section, _)) = sections.iter().find(|(_, valid)| !valid) {
            return Err(invalid(format_args!(
                "is damaged: agent {agent} has an impossible {section}"
            )));
        }
    }
    Ok(())
}

fn valid_attention(attention: &saved::Attention) -> bool {
    attention.encounters.is_sorted_by(|a, b| a.subject < b.subject)
        && attention.encounters.iter().all(|encounter| (0.0..=3.0).contains(&encounter.progress))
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
        && memory.tracks.iter().all(|track| valid_track(track) && track.time_s <= memory.time_s)
}

fn valid_track(track: &saved::Track) -> bool {
    track.velocity_m_s.is_none_or(finite_point)
        && track.lead.is_none_or(|lead| finite(&[lead.uncertainty_m.into()]))
        && finite(&[track.time_s, track.precision, track.priority, track.sound_level_db])
        && finite(&[track.uncertainty_m.into(), track.height_m.into()])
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
            let refusal =
                check_state(&mut saved::State { agents: [(1, mind)].into() }).unwrap_err();
            assert!(refusal.to_string().ends_with("agent 1 has an impossible hearsay"));
        }
    }
}
