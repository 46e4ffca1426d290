//! Whether a listener can make out what a team-mate calls to it.
//!
//! The constants are Limen's own.

use super::arrivals::Listening;
use super::pending_sounds::{PendingSounds, key_of};
use super::world_sounds::Lasting;
use crate::acoustics::{Endpoint, Thoroughness};
use crate::base::work::Work;
use crate::hearing::{Mixture, Part, Role, Source};
use crate::mind::tick::AgentTick;
use crate::world::Sound;
use crate::world::spectrum::Spectrum;

const VOICE: &str = "raised_voice";
/// A short call in expected words gets through at this Speech Intelligibility Index.
const LEAST_INTELLIGIBILITY: f64 = 0.3;
/// Of the steady and long sounds that the listener follows, this many of the loudest mask a call.
const MOST_MASKERS: usize = 4;

/// One teller's call. Its listeners share the searches from its place.
pub struct Voice {
    source: Source,
    endpoint: Endpoint,
}

impl Voice {
    pub fn of(AgentTick { agent, frame, .. }: &AgentTick) -> Option<Self> {
        let sound = Sound {
            world: agent.world,
            position: agent.position,
            spectrum: Spectrum { preset: VOICE.into(), ..Spectrum::default() },
            emitter: agent.body,
            ..Sound::default()
        };
        let source = Source::new(sound, *frame).ok()?;
        let endpoint = Endpoint::new(source.transducer.clone(), agent.world);
        Some(Self { source, endpoint })
    }
}

impl<'a> Listening<'a, '_> {
    pub fn understands(&self, voice: &'a Voice, pending: &PendingSounds) -> bool {
        let Voice { source, endpoint } = voice;
        if self.distance_m(source.transducer.position) > self.earshot.range_m {
            return false;
        }
        let (listener, mut walls, mut mixture) = (self.listener(), Vec::new(), Mixture::default());
        let is_clear = |mixture: &mut Mixture| {
            mixture.judge(listener, None);
            let heard = mixture.heard(0, self.soundscape, listener, false);
            heard.is_some_and(|it| it.intelligibility() >= LEAST_INTELLIGIBILITY)
        };
        self.work.borrow_mut().routes += 1;
        mixture.add(
            Part { source, origin: source.transducer.position, role: Role::Apart },
            self.soundscape.route(source, endpoint, listener, None, Thoroughness::ALL, &mut walls),
        );
        if !is_clear(&mut mixture) {
            return false;
        }
        let maskers = self.loudest_lasting(pending);
        for Lasting { emitting, .. } in &maskers {
            let part =
                Part { source: emitting.source, origin: emitting.position(), role: Role::Apart };
            let mut incoming = self.route(emitting, Thoroughness::ALL, &pending.losses, &mut walls);
            // It is at the head now, so it masks as a steady sound would.
            incoming.span = None;
            mixture.add(part, incoming);
        }
        maskers.is_empty() || is_clear(&mut mixture)
    }

    fn loudest_lasting(&self, pending: &PendingSounds) -> Vec<&'a Lasting<'a>> {
        let now_s = self.tick.now_s;
        let sounding = self.world.lasting.items().iter().filter(|it| {
            it.finite.is_none_or(|it| (it.source.sound.start..=it.end_s()).contains(&now_s))
        });
        let followed = |it: &'a Lasting<'a>| {
            let prominence = match self.is_apart(it.emitting.source) {
                // Its own sounds and those that it ignores are not followed, but mask all the same.
                true => self.listener().prominence(&self.soundscape.in_the_open(
                    it.emitting.source,
                    it.emitting.position(),
                    self.listener(),
                )),
                false => pending.get(key_of(it.emitting.source))?.prominence.into(),
            };
            Some((prominence, it))
        };
        let mut loudest: Vec<(f64, _)> = sounding.filter_map(followed).collect();
        loudest.sort_by(|a, b| b.0.total_cmp(&a.0));
        loudest.into_iter().take(MOST_MASKERS).map(|(_, lasting)| lasting).collect()
    }

    pub fn work_done(&self) -> Work {
        self.work.take()
    }
}
