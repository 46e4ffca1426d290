//! Gathers the sounds that are at a listener's head, and those that mask them.

use super::arrivals::{Listening, NEGLIGIBLE, Timing};
use super::pending_sounds::{PendingSound, PendingSounds, key_of};
use super::world_sounds::{Lasting, Short};
use crate::acoustics::Thoroughness;
use crate::geometry::ROUNDING_M;
use crate::hearing::{FiniteSound, Incoming, LOOKAHEAD_S, Mixture, Part, Role, Source};
use crate::math::prefetch::prefetch;
use crate::mind::tick::AgentTick;
use crate::scene::WallCrossing;

/// Buffers that one listener leaves for the next.
#[derive(Default)]
pub struct ListeningScratch<'a> {
    pub(super) near: Vec<usize>,
    pub(super) walls: Vec<WallCrossing<'a>>,
    pub(super) mixture: Mixture<'a>,
    /// For each part of the mixture.
    pub(super) timings: Vec<Timing>,
    /// Sounds that are no part of it, where reasons are asked for.
    pub(super) others: Vec<(Part<'a>, Incoming)>,
}

impl<'a> Listening<'a, '_> {
    /// Whether the listener makes it, or ignores it.
    pub(super) fn is_apart(&self, source: &Source) -> bool {
        let AgentTick { agent, task, .. } = self.tick;
        agent.owns(source.sound.emitter) || task.ignores(Some(&source.sound.kind), None)
    }

    fn role(&self, source: &Source, timing: Timing, pending: Option<&PendingSound>) -> Role {
        if self.is_apart(source) {
            return Role::Apart;
        }
        match (timing.is_due, pending.is_some_and(|it| it.heard)) {
            (true, false) => Role::Arriving,
            (true, true) => Role::Known,
            (false, true) => Role::Remembered,
            (false, false) => Role::Absent,
        }
    }

    /// Fills the mixture with all that is at the head, or masks what is.
    pub(super) fn gather(
        &self,
        pending: &PendingSounds,
        scratch: &mut ListeningScratch<'a>,
        explain: bool,
    ) {
        let ListeningScratch { near, walls, mixture, timings, others } = scratch;
        let now_s = self.tick.now_s;
        mixture.clear();
        timings.clear();
        others.clear();
        let mut add = |part: Part<'a>, incoming: Incoming, timing: Timing, counts: bool| {
            if counts && incoming.span.is_none_or(|span| span.onset_s <= now_s + LOOKAHEAD_S) {
                mixture.add(part, incoming);
                timings.push(timing);
            } else if explain {
                others.push((part, incoming));
            }
        };
        let reach_m = if explain { f64::INFINITY } else { self.earshot.range_m + ROUNDING_M };
        self.world.lasting.near_point(self.earshot.position, reach_m, near);
        let short = pending.sounds.iter().filter_map(|it| {
            let (route, sound) = it
                .route
                .as_ref()
                .zip(self.sound(it.key.1?).filter(|it| it.trajectory.is_none()))?;
            Some((it, route, sound, self.timing(sound, route.span(&sound.source))))
        });
        if !explain && near.is_empty() && !short.clone().any(|(.., timing)| timing.is_due) {
            return;
        }
        pending.routes().for_each(prefetch);
        for (it, route, FiniteSound { source, .. }, timing) in short {
            self.work.borrow_mut().reused_routes += u64::from(it.since_s < now_s);
            let (origin, role) = (source.transducer.position, self.role(source, timing, Some(it)));
            add(
                Part { source, origin, role },
                route.incoming(source, self.listener()),
                timing,
                true,
            );
        }
        for lasting in near.iter().map(|&index| &self.world.lasting.items()[index]) {
            let Lasting { emitting, finite, trajectory } = lasting;
            let (source, is_in_range) =
                (emitting.source, self.distance_m(emitting.position()) <= self.earshot.range_m);
            let known = pending.get(key_of(source));
            if !(is_in_range || explain) || self.is_gone(lasting, known) {
                continue;
            }
            let carried = known.and_then(|it| it.route.as_ref()).filter(|_| self.has_refresh());
            let carried = carried
                .and_then(|it| Some((it.anchor?.origin, it.incoming(source, self.listener()))));
            // A listener with a refresh has only the routes that it carries.
            let is_followed = is_in_range && (carried.is_some() || !self.has_refresh());
            let mut route =
                |may_cull| self.route_lasting(lasting, may_cull, &pending.losses, walls);
            let routed = carried.or_else(|| is_followed.then(|| route(true))?);
            let is_followed = is_followed && routed.is_some();
            let Some((origin, incoming)) = routed.or_else(|| explain.then(|| route(false))?) else {
                continue;
            };
            let (timing, is_spent) = match finite.zip(incoming.span) {
                Some((sound, span)) => (self.timing(sound, span), self.is_spent(sound, span)),
                None => {
                    let first = trajectory.first();
                    let onset_s = known.map_or(first.time_s + incoming.delay_s, |it| it.since_s);
                    (Timing { is_due: onset_s <= now_s, onset_s, is_late: false }, false)
                }
            };
            let counts =
                is_followed && !is_spent && self.listener().prominence(&incoming) >= NEGLIGIBLE;
            add(
                Part { source, origin, role: self.role(source, timing, known) },
                incoming,
                timing,
                counts,
            );
        }
        for Short { sound, emitting } in self.world.short.items().iter().take_while(|_| explain) {
            let source = &sound.source;
            let is_about = !self.has_passed(sound, 0.0) || self.is_sent_late(sound);
            if is_about && self.is_concerned_by(sound) && pending.get(key_of(source)).is_none() {
                let part = Part { source, origin: source.transducer.position, role: Role::Absent };
                others
                    .push((part, self.route(emitting, Thoroughness::ALL, &pending.losses, walls)));
            }
        }
    }
}
