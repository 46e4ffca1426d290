//! Auralize: finds the arrivals by the chosen method, renders them and measures the decay.

use super::api::{AuralizeMethod, AuralizeRequest, AuralizeResponse, Echo};
use super::decay::{Enclosure, Measures};
use super::echogram::{BIN_S, Echogram, Pulse, by_distance};
use super::images::{image_sources, without_repeats};
use super::paths::path_echogram;
use super::playback::{dry_sound, play};
use super::rays::{measure_enclosure, trace_rays};
use super::render::Ears;
use super::setting::Setting;
use super::shoebox::Shoebox;
use crate::acoustics::{Air, Cabin, Propagation, Transducer};
use crate::base::error::Result;
use crate::base::limits::check_limit;
use crate::base::reflect::Record;
use crate::context::Context;
use crate::math::bands::{OCTAVE_OF_1_KHZ, OCTAVES, octaves_of};

/// Limen's own.
const DEFAULT_RAYS: u32 = 4000;
/// A level with more is not searched for the six walls of a plain room.
const MOST_SHOEBOX_TRIANGLES: u64 = 1_000_000;

pub fn auralize(request: &AuralizeRequest, context: &Context) -> Result<AuralizeResponse> {
    let AuralizeRequest { frame, environment, source, listener, .. } = request;
    let limits = &context.limits;
    check_limit!(limits, samples, request.samples.len())?;
    request.validate()?;
    let (dry, rate_hz) = dry_sound(request, limits)?;
    let air = &Air::new(environment)?;
    let (from, to) = (Transducer::of_sound(source, *frame), Transducer::of_agent(listener, *frame));
    let longest_m = (from.position - to.position).norm() + request.duration * air.sound_speed_m_s;
    let ears = Ears {
        head: request.binaural.then(|| listener.head(*frame)),
        rate_hz: rate_hz.into(),
        sound_speed_m_s: air.sound_speed_m_s,
    };
    // A response is built in all its octaves at once.
    let most_samples = longest_m / air.sound_speed_m_s * ears.rate_hz.max(1.0 / BIN_S);
    check_limit!(
        limits,
        samples,
        (most_samples * OCTAVES as f64).max(most_samples + (dry.len() * ears.count()) as f64)
    )?;

    let scenes = context.place_scenes(*frame, &request.scenes, environment)?;
    let mut colliders = scenes.colliders(Some(listener.world));
    colliders.ignore_entities([from.entity, to.entity]);
    let [source_end, listener_end] = [from, to].map(|end| Transducer {
        position: colliders.off_faces(scenes.colliders(None).surfaced(end.position)),
        ..end
    });
    let setting = Setting {
        colliders,
        air,
        source: source_end,
        listener: listener_end,
        longest_m,
        seed: request.seed,
        limits,
    };
    let may_be_shoebox = scenes.triangle_count() <= MOST_SHOEBOX_TRIANGLES;
    let shoebox = may_be_shoebox
        .then(|| Shoebox::recognise(&setting.colliders.triangles(), &setting))
        .flatten();
    let enclosure =
        shoebox.as_ref().map_or_else(|| measure_enclosure(&setting), Shoebox::enclosure);
    let [sabine, eyring] =
        [Enclosure::sabine_s, Enclosure::eyring_s].map(|time_s| time_s(&enclosure, air));
    let mirrored = |order: u32| -> Result<Vec<Pulse>> {
        let mut pulses = match &shoebox {
            Some(shoebox) => by_distance(shoebox.images(&setting, order)?),
            None if order == 0 => image_sources(&setting, &[], 0)?,
            None => {
                check_limit!(limits, triangles, scenes.triangle_count())?;
                let triangles = setting.colliders.triangles();
                without_repeats(by_distance(image_sources(&setting, &triangles, order)?))
            }
        };
        pulses.retain(|pulse| pulse.distance_m <= longest_m);
        setting.weaken(&mut pulses);
        Ok(pulses)
    };
    let mut echogram = match request.method {
        AuralizeMethod::Image => {
            Echogram { pulses: mirrored(request.order as u32)?, diffuse: Vec::new() }
        }
        AuralizeMethod::Rays => {
            let count = request.rays.unwrap_or(DEFAULT_RAYS) as usize;
            Echogram {
                diffuse: trace_rays(&setting, count, &context.workers)?,
                pulses: mirrored(0)?,
            }
        }
        AuralizeMethod::Paths => {
            let propagation = Propagation::new(*frame, environment, &scenes)?;
            path_echogram(&setting, &propagation, listener.world, &eyring)
        }
    };
    // The paths have passed through the listener's cabin already.
    let cabin = Cabin::of(&scenes, listener.world, listener.body, setting.listener.position)
        .filter(|it| request.method != AuralizeMethod::Paths && !it.holds(setting.source.position));
    if let Some(cabin) = cabin {
        echogram.muffle(&octaves_of(cabin.transmission()));
    }

    let response = ears.render(&echogram, &setting);
    let audio = play(request, &setting, &ears, &echogram, &response, &dry)?;
    let Measures { rt60_s, edt_s, c50_db } = Measures::of(&echogram, air.sound_speed_m_s);
    let echo = |pulse: &Pulse| Echo {
        delay: pulse.distance_m / air.sound_speed_m_s,
        gain: pulse.gains[OCTAVE_OF_1_KHZ],
        direction: frame.direction_out(pulse.direction),
        order: pulse.order,
    };
    Ok(AuralizeResponse {
        sample_rate: rate_hz,
        channels: ears.count() as u32,
        response: interleaved(response),
        audio: interleaved(audio),
        arrivals: echogram.pulses.iter().map(echo).collect(),
        gains: echogram.pulses.iter().map(|pulse| pulse.gains).collect::<Vec<_>>().into_flattened(),
        rt60: rt60_s.into(),
        edt: edt_s.into(),
        c50: c50_db.into(),
        sabine: sabine.into(),
        eyring: eyring.into(),
    })
}

fn interleaved(mut channels: Vec<Vec<f64>>) -> Vec<f64> {
    match channels.as_slice() {
        [left, right] => left.iter().zip(right).flat_map(|(left, right)| [*left, *right]).collect(),
        _ => channels.pop().unwrap_or_default(),
    }
}
