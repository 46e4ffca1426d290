//! The `paths` method: the model that Hear uses, as a response.
//!
//! Constants without a source are Limen's own.

use super::echogram::{BIN_S, Echogram, Pulse, by_distance};
use super::setting::Setting;
use crate::acoustics::{Endpoint, Propagation, Thoroughness};
use crate::math::bands::{OCTAVES, Octaves, octaves_of, product};

/// Where the statistical decay is shorter than that of the rooms, the tail takes theirs, up to
/// this.
const SHORT_DECAY_S: f64 = 0.1;

/// The arrivals of Hear, and its diffuse field as a tail that dies away in `decay_times_s`.
pub fn path_echogram(
    setting: &Setting,
    propagation: &Propagation,
    world: i64,
    decay_times_s: &Octaves,
) -> Echogram {
    let [source, listener] =
        [&setting.source, &setting.listener].map(|end| Endpoint::new(end.clone(), world));
    let reception = propagation.receive(&source, &listener, Thoroughness::ALL, &mut Vec::new());
    let arrivals = reception.arrivals().filter(|it| it.distance_m <= setting.longest_m);
    let pulses = arrivals.map(|it| Pulse {
        distance_m: it.distance_m,
        gains: octaves_of(&it.gain).map(f64::sqrt),
        direction: it.direction,
        order: it.bends,
    });
    let mut echogram = Echogram { pulses: by_distance(pulses.collect()), diffuse: Vec::new() };
    if let Some(diffuse) = &reception.diffuse {
        let times_s = decay_times_s
            .map(|time_s| time_s.max(reception.decay_time_s.min(SHORT_DECAY_S)).max(BIN_S));
        let kept = times_s.map(|time_s| libm::exp10(-6.0 * BIN_S / time_s));
        let onset_s = reception.leading().delay_s + BIN_S;
        let end_s = (onset_s + times_s.into_iter().fold(0.0, f64::max))
            .min(setting.longest_m / setting.air.sound_speed_m_s);
        let mut energy = product(&octaves_of(diffuse), &kept.map(|kept| 1.0 - kept));
        echogram.diffuse.resize((end_s / BIN_S) as usize, [0.0; OCTAVES]);
        for bin in echogram.diffuse.iter_mut().skip((onset_s / BIN_S) as usize) {
            (*bin, energy) = (energy, product(&energy, &kept));
        }
    }
    echogram
}
