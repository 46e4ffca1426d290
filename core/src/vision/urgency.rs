//! The things that cannot wait for an agent's next look: those with a priority, brief lights, and
//! what those light up.
//!
//! The constants are Limen's own.

use super::flashes::Shining;
use super::lamp::Lamp;
use super::pair::{PairScratch, SightPair};
use super::target::Target;
use super::view::{View, Viewpoint};
use crate::base::work::Work;
use crate::geometry::{Bounds, ROUNDING_M, Vec3};
use crate::runtime::cancellation::stop_if_cancelled;
use crate::world::{Frame, PerWorld};

/// A light with a duration is urgent for this long after it comes on.
const ONSET_S: f64 = 0.5;
/// So is a thing on which it may throw this share of the ambient light,
const LIT_SHARE: f64 = 0.25;
/// and at least this much.
const LEAST_LIT_LX: f64 = 1e-4;

/// By where they are.
pub struct UrgentTargets(PerWorld<Urgent>);

#[derive(Clone, Copy)]
pub struct Urgent {
    /// Among the view's targets.
    index: usize,
    centre: Vec3,
    pub id: i64,
    /// Whether it is urgent only for the light on it.
    pub is_only_lit: bool,
}

impl View<'_> {
    fn urgent(&self, index: usize, is_only_lit: bool) -> Urgent {
        let target = &self.targets[index];
        Urgent { index, centre: target.body.centre, id: target.entity.id, is_only_lit }
    }

    /// The thing with this id, for a task that follows it.
    pub fn subject(&self, world: i64, id: i64) -> Option<Urgent> {
        let key = |target: &Target| (target.entity.world, target.entity.id);
        let index = self.targets.partition_point(|it| key(it) < (world, id));
        self.targets.get(index).filter(|it| key(it) == (world, id))?;
        Some(self.urgent(index, false))
    }

    /// `before_s` gives the time of each world's tick before.
    pub fn urgent_targets(
        &self,
        flashes: &[Shining],
        before_s: impl Fn(i64) -> f64,
    ) -> UrgentTargets {
        let mut chosen = Vec::from_iter(
            self.targets.iter().map(|it| (it.entity.priority > 0.0).then_some(false)),
        );
        let is_new = |it: &&Shining| {
            it.span.from_s > before_s(it.light.world) || it.span.from_s - it.light.start < ONSET_S
        };
        for Shining { light, share, .. } in flashes.iter().filter(is_new) {
            stop_if_cancelled();
            let (lamp, least_lx) = (
                Lamp::new(light, Frame::Ros),
                (LIT_SHARE * self.ambient.illuminance_lx).max(LEAST_LIT_LX),
            );
            let reach_m = (light.intensity * share / least_lx).sqrt();
            self.proxies.get(light.world).each_where(
                |bounds| bounds.is_within(light.position.into(), reach_m),
                |proxy| {
                    let nearest = || proxy.bounds().nearest(light.position.into());
                    let choice = &mut chosen[proxy.index as usize];
                    if choice.is_none() && lamp.glare_lx(nearest()) * share >= least_lx {
                        *choice = Some(true);
                    }
                },
            );
            if let Some(own) = self.subject(light.world, light.id).filter(|_| !light.hidden) {
                chosen[own.index] = Some(false);
                if self.targets.get(own.index + 1).is_some_and(|it| it.spot().is_some()) {
                    chosen[own.index + 1] = Some(false);
                }
            }
        }
        let urgent = chosen.into_iter().enumerate().filter_map(|(index, is_only_lit)| {
            Some((self.targets[index].entity.world, self.urgent(index, is_only_lit?)))
        });
        UrgentTargets(PerWorld::new(urgent, |it| Bounds::around(it.centre, Vec3::zeros())))
    }
}

impl UrgentTargets {
    /// Appends those within `range_m` of `position`, in no particular order.
    pub fn near(&self, world: i64, position: Vec3, range_m: f64, found: &mut Vec<Urgent>) {
        let is_near = |bounds: &Bounds| bounds.is_within(position, range_m + ROUNDING_M);
        self.0.get(world).each_where(is_near, |it| {
            found.extend(((it.centre - position).norm() <= range_m).then_some(*it))
        });
    }
}

impl Viewpoint<'_, '_> {
    /// Whether the eye can make out any of `targets`.
    pub fn glimpses_any(
        &self,
        targets: &[Urgent],
        luck: &dyn Fn(i64) -> f64,
        work: &mut Work,
    ) -> bool {
        let mut scratch = PairScratch::default();
        let shows = targets.iter().any(|it| {
            let pair = SightPair::new(self.view, self.eye, &self.view.targets[it.index]);
            pair.look(None, false, luck, &mut scratch).is_some()
        });
        work.pairs += scratch.work.pairs;
        work.rays += scratch.work.lines;
        shows
    }
}
