//! Routes steady and long sounds: at every tick, or for a listener with a refresh only when the
//! route that it carries no longer holds.

use std::sync::Arc;

use super::arrivals::{Listening, NEGLIGIBLE};
use super::gathering::ListeningScratch;
use super::pending_sounds::{PendingLosses, PendingSound, PendingSounds, key_of};
use super::route::{Anchor, Route, is_within_drift};
use super::world_sounds::{Emitting, Lasting, due_s};
use crate::acoustics::Endpoint;
use crate::geometry::{ROUNDING_M, Vec3};
use crate::hearing::{FiniteSound, Incoming, Span};
use crate::mind::refresh::is_due;
use crate::scene::WallCrossing;

impl<'a> Listening<'a, '_> {
    /// Whether the steady sound with this id is in the request, and within the listener's range.
    pub(super) fn is_listed_in_range(&self, id: i64) -> bool {
        self.world
            .steady_sound(id)
            .is_some_and(|it| self.distance_m(it.position()) <= self.earshot.range_m)
    }

    /// Whether a long sound has passed, or never was for this listener.
    pub(super) fn is_gone(&self, lasting: &Lasting, known: Option<&PendingSound>) -> bool {
        lasting.finite.is_some_and(|it| {
            it.is_inherited && known.is_none()
                || self.has_passed(it, Span::LONGEST_TAIL_S)
                || !self.is_concerned_by(it)
        })
    }

    /// Where the sound that is now at the head set out, if that is not where it is.
    fn left_behind(
        &self,
        Lasting { emitting, finite, trajectory }: &Lasting<'a>,
    ) -> Option<Emitting<'a>> {
        let end_s = finite.map_or(f64::INFINITY, FiniteSound::end_s);
        let then =
            trajectory.heard_from(self.earshot.position, self.tick.now_s, end_s, self.speed_m_s());
        // Most sounds have not gone far, and their listeners can share the work on them.
        (!is_within_drift(
            then.position - emitting.position(),
            self.distance_m(emitting.position()),
        ))
        .then(|| {
            let moved =
                emitting.source.transducer.moved(then.position, then.velocity, then.forward);
            let endpoint = Arc::new(Endpoint::new(moved, self.tick.agent.world));
            Emitting::new(emitting.source, endpoint, self.soundscape)
        })
    }

    /// From where it was when it left. None where it is culled, which takes `may_cull`.
    pub(super) fn route_lasting(
        &self,
        lasting: &Lasting<'a>,
        may_cull: bool,
        losses: &PendingLosses,
        walls: &mut Vec<WallCrossing<'a>>,
    ) -> Option<(Vec3, Incoming)> {
        let earlier = self.left_behind(lasting);
        let emitting = earlier.as_ref().unwrap_or(&lasting.emitting);
        let is_culled = may_cull && self.culled(emitting, NEGLIGIBLE, losses).is_some();
        (!is_culled).then(|| {
            (
                emitting.position(),
                self.route(emitting, self.thoroughness(emitting, NEGLIGIBLE), losses, walls),
            )
        })
    }

    /// Renews the routes that no longer hold. All listeners with one refresh look at a sound at the
    /// same tick, so that they share the work on it.
    pub(super) fn carry_lasting(
        &self,
        pending: &mut PendingSounds,
        ListeningScratch { near, walls, .. }: &mut ListeningScratch<'a>,
    ) {
        let (tick, ears, mut new) = (self.tick, self.earshot.position, Vec::new());
        self.world.lasting.near_point(ears, self.earshot.range_m + ROUNDING_M, near);
        for lasting in near.iter().map(|&index| &self.world.lasting.items()[index]) {
            let Lasting { emitting, finite, trajectory } = lasting;
            let (source, first_s) =
                (emitting.source, finite.map_or(trajectory.first().time_s, due_s));
            let is_its_turn = tick.is_first
                || self.is_since_last_tick(first_s)
                || is_due(source.sound.id, tick.agent.refresh, tick);
            if !is_its_turn || self.distance_m(emitting.position()) > self.earshot.range_m {
                continue;
            }
            let (key, losses) = (key_of(source), &pending.losses);
            let known = pending.index_of(key).ok().map(|index| &mut pending.sounds[index]);
            if self.is_gone(lasting, known.as_deref()) {
                continue;
            }
            let checksum = |ends, length_m| {
                self.soundscape.checksum(
                    source,
                    &emitting.endpoint,
                    tick.agent,
                    self.loss_of(source, losses),
                    ends,
                    length_m,
                )
            };
            let holds = |it: &PendingSound| {
                let origin =
                    self.left_behind(lasting).map_or(emitting.position(), |it| it.position());
                let is_faint = f64::from(it.prominence) < self.notice();
                it.route
                    .as_ref()
                    .is_some_and(|it| it.holds_between([ears, origin], is_faint, checksum))
            };
            if known.as_deref().is_some_and(holds) {
                self.work.borrow_mut().reused_routes += 1;
                continue;
            }
            let Some((origin, incoming)) = self.route_lasting(lasting, true, losses, walls) else {
                known.into_iter().for_each(|it| it.route = None);
                continue;
            };
            let mut route = Box::new(Route::new(&incoming, self.listener()));
            route.anchor =
                Some(Anchor { origin, checksum: checksum([ears, origin], incoming.distance_m) });
            let (route, prominence) = (Some(route), self.listener().prominence(&incoming) as f32);
            match known {
                Some(it) => (it.route, it.prominence) = (route, prominence),
                None => {
                    let since_s = trajectory.first().time_s + incoming.delay_s;
                    new.push(PendingSound {
                        key,
                        since_s,
                        until_s: self.tick.last_tick_s,
                        route,
                        prominence,
                        ..PendingSound::default()
                    });
                }
            }
        }
        pending.add(new);
    }
}
