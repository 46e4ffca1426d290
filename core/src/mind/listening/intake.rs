//! Keeps a listener's short sounds up to date: lets go of the old, and routes the new.

use std::sync::Arc;

use super::arrivals::{LATENESS_S, Listening};
use super::pending_sounds::{PendingSound, PendingSounds, key_of};
use super::route::Route;
use super::world_sounds::{Emitting, Short, due_s};
use crate::acoustics::Endpoint;
use crate::hearing::{FiniteSound, PairLoss};
use crate::scene::WallCrossing;

impl<'a> Listening<'a, '_> {
    pub(super) fn let_go(&self, pending: &mut PendingSounds) {
        pending.losses.retain(|&key, _| self.sound(key).is_some());
        pending.sounds.retain_mut(|it| {
            let Some(key) = it.key.1 else {
                it.route.take_if(|_| !self.has_refresh() || !self.is_listed_in_range(it.key.0));
                // The last look, not this one: a sound may have come and gone in between.
                let is_recent = it.until_s >= self.tick.before_s;
                (it.heard, it.fused) = (it.heard && is_recent, it.fused && is_recent);
                return is_recent || it.route.is_some();
            };
            if it.until_s > self.tick.last_tick_s && it.route.is_some() {
                return true;
            }
            let Some(sound) = self.sound(key) else { return false };
            if sound.trajectory.is_some() {
                let distance_m = self.distance_m(sound.position_at(self.tick.now_s));
                it.route.take_if(|_| !self.has_refresh() || distance_m > self.earshot.range_m);
                return true;
            }
            it.route.as_ref().is_none_or(|route| !self.is_spent(sound, route.span(&sound.source)))
        });
    }

    /// Adds the short sounds that are new, and those whose supplied loss is.
    pub(super) fn take_in(&self, pending: &mut PendingSounds, near: &mut Vec<usize>) {
        let is_in_reach = |sound: &FiniteSound| {
            sound.trajectory.is_none()
                && self.distance_m(sound.source.transducer.position) <= self.earshot.range_m
                && !self.has_passed(sound, LATENESS_S)
                && self.is_concerned_by(sound)
        };
        let mut taken = Vec::new();
        for PairLoss { sound: id, loss, .. } in self.losses {
            for sound in self.world.meant_by(*id).into_iter().filter_map(|key| self.sound(key)) {
                let key = sound.key();
                if pending.losses.insert(key, loss.clone()).as_ref() != Some(loss) {
                    match pending.index_of((key.id, Some(key))) {
                        Ok(index) => pending.sounds[index].route = None,
                        Err(_) => taken.extend(
                            (due_s(sound) <= self.tick.now_s && is_in_reach(sound)).then_some(key),
                        ),
                    }
                }
            }
        }
        self.forget_passed_over(pending);
        self.world.short.near_point(
            self.earshot.position,
            self.reach_m(self.world.short_ceiling),
            near,
        );
        for Short { sound, emitting } in near.iter().map(|&index| &self.world.short.items()[index])
        {
            let is_new = self.tick.is_first || self.is_since_last_tick(due_s(sound));
            if is_new && is_in_reach(sound) && pending.get(key_of(&sound.source)).is_none() {
                match self.culled(emitting, self.cut(pending), &pending.losses) {
                    Some(prominence) => self.pass_over(pending, prominence),
                    None => taken.push(sound.key()),
                }
            }
        }
        pending.add(taken.into_iter().map(|key| PendingSound::finite(key, self.tick.now_s)));
    }

    /// Routes each short sound once, and again only if the listener moves on before it arrives.
    pub(super) fn route_short(
        &self,
        pending: &mut PendingSounds,
        walls: &mut Vec<WallCrossing<'a>>,
    ) {
        let mut sounds = std::mem::take(&mut pending.sounds);
        sounds.retain_mut(|it| {
            let Some(key) = it.key.1 else { return true };
            // A cabin that drives on would leave behind a sound that was made inside it.
            let is_aboard = |it: &Route| {
                key.start_s() <= self.tick.last_tick_s
                    && self.cabin.is_some_and(|cabin| it.distance_m() <= cabin.width_m())
            };
            let holds = |it: &Route| {
                key.start_s() + it.delay_s() <= self.tick.last_tick_s
                    || it.holds_at(self.earshot.position)
                    || is_aboard(it)
            };
            // One that has been judged has arrived, which saves fetching its route.
            if it.route.as_deref().is_some_and(|route| it.is_judged || holds(route)) {
                return true;
            }
            let Some(FiniteSound { source, .. }) =
                self.sound(key).filter(|it| it.trajectory.is_none())
            else {
                return true;
            };
            let cut = self.cut(pending);
            let own;
            let emitting = match self.world.short_sound(key) {
                Some(shared) => shared,
                None => {
                    let endpoint = Endpoint::new(source.transducer.clone(), self.tick.agent.world);
                    own = Emitting::new(source, Arc::new(endpoint), self.soundscape);
                    &own
                }
            };
            let mut thoroughness = self.thoroughness(emitting, cut);
            if let Some(prominence) = self.shadowed(emitting, cut, &pending.losses) {
                thoroughness.searches = false;
                self.pass_over(pending, prominence);
            }
            let incoming = self.route(emitting, thoroughness, &pending.losses, walls);
            let prominence = self.listener().prominence(&incoming);
            if !it.heard && prominence < cut {
                self.pass_over(pending, prominence);
                return false;
            }
            it.until_s = incoming.span.map_or(it.since_s, |span| span.masks_until_s());
            (it.prominence, it.is_judged) = (prominence as f32, false);
            it.route = Some(Box::new(Route::new(&incoming, self.listener())));
            true
        });
        pending.sounds = sounds;
    }
}
