//! The lights of one world that have a duration, each kept from the tick that sends it until it
//! has gone out.

use std::collections::BTreeMap;

use crate::math::random::time_key;
use crate::state::saved;
use crate::world::{Frame, Light};

/// A flash may be sent this long after it went out, and still be seen. Limen's own.
const LATENESS_S: f64 = 1.0;

/// By id, then the key of the start.
#[derive(Clone, Debug, Default)]
pub struct FlashTable(BTreeMap<(i64, i64), saved::Flash>);

/// A light that is on now, or has been since the tick before.
pub struct Shining {
    /// In metres and the core's axes.
    pub light: Light,
    /// The share of its intensity with which it lights other things.
    pub share: f64,
    pub span: LitSpan,
}

/// The part of a tick for which a light was on.
#[derive(Clone, Copy)]
pub struct LitSpan {
    pub from_s: f64,
    pub to_s: f64,
}

fn end_s(flash: &saved::Flash) -> f64 {
    flash.start_s + flash.duration_s
}

impl FlashTable {
    /// The table after a tick that sends `lights`. `before_s` is the time of the tick before.
    pub fn after<'a>(
        &self,
        lights: impl Iterator<Item = &'a Light>,
        frame: Frame,
        before_s: f64,
        now_s: f64,
    ) -> Self {
        let mut table = self.clone();
        for (light, duration_s) in lights.filter_map(|light| Some((light, light.duration?))) {
            let key = (light.id, time_key(light.start));
            let flash = saved::Flash {
                id: light.id,
                start_s: light.start + 0.0,
                duration_s,
                sent_s: self.0.get(&key).map_or(now_s, |known| known.sent_s),
                position_m: frame.vector_in(light.position).into(),
                intensity_cd: light.intensity + 0.0,
                forward: light.forward.map(|forward| frame.direction_in(forward).into()),
                cone_deg: light.cone,
                carrier: light.carrier,
                kind: light.kind.clone(),
                hidden: light.hidden,
            };
            table.0.insert(key, flash);
        }
        table.0.retain(|_, flash| end_s(flash) + LATENESS_S >= before_s);
        table
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Of several flashes with one id, the last is seen for as long as all were on.
    pub fn shining(&self, world: i64, before_s: f64, now_s: f64) -> Vec<Shining> {
        let mut lit: Vec<&saved::Flash> = (self.0.values())
            .filter(|it| it.start_s <= now_s && (end_s(it) > before_s || it.sent_s == now_s))
            .collect();
        lit.sort_by(|a, b| a.id.cmp(&b.id).then(a.start_s.total_cmp(&b.start_s)));
        let mut shining: Vec<Shining> = Vec::with_capacity(lit.len());
        for flash in lit {
            let earliest_s = if flash.sent_s == now_s { before_s - LATENESS_S } else { before_s };
            let to_s = end_s(flash).min(now_s);
            let mut span = LitSpan { from_s: flash.start_s.max(earliest_s).min(to_s), to_s };
            // The eye averages a flash that is shorter than a tick (the Talbot-Plateau law).
            let share = match flash.duration_s < now_s - before_s {
                true => (span.to_s - span.from_s) / (now_s - before_s),
                false => f64::from(now_s < end_s(flash)),
            };
            if let Some(earlier) = shining.last_mut().filter(|it| it.light.id == flash.id) {
                span.from_s -= (earlier.span.to_s.min(span.from_s) - earlier.span.from_s).max(0.0);
                earlier.light.hidden = true;
            }
            shining.push(Shining { light: flash.light(world), share, span });
        }
        shining
    }

    pub fn restore(flashes: Vec<saved::Flash>) -> Self {
        Self(flashes.into_iter().map(|it| ((it.id, time_key(it.start_s)), it)).collect())
    }

    pub fn save(&self) -> Vec<saved::Flash> {
        self.0.values().cloned().collect()
    }
}
