//! Passes over sounds that bounds show to be too faint, before they are routed.
//!
//! The constants are Limen's own.

use super::arrivals::{Listening, NEGLIGIBLE};
use super::pending_sounds::{PendingLosses, PendingSounds};
use super::world_sounds::Emitting;
use crate::acoustics::Thoroughness;
use crate::geometry::ROUNDING_M;
use crate::hearing::Ceiling;

/// A listener with a refresh passes over short sounds while their prominence together is under its
/// notice margin and under this. It takes at most 3 dB from a stream that is noticed.
const MOST_PASSED_OVER: f64 = 10.0;
/// What has been passed over counts for about this long: a short sound's length, and the time in
/// which it fades from a stream.
const PASSED_OVER_S: f64 = 0.3;
/// One sound may take this share of what is left, so that many fainter ones still fit.
const SHARE_OF_ONE: f64 = 0.3;
/// Such a listener needs no diffuse sound with less prominence, while it has that much to spare.
const FAINT: f64 = 0.4;
/// The share of a cut that is left to the diffuse sound that is not followed.
const UNFOLLOWED_SHARE: f64 = 0.5;

/// A way that has to be searched for is taken to be at least this much longer than the straight line.
const WINDING_M: f64 = 0.5;
/// Below this share of the prominence that it takes to be noticed, a sound's direction plays no part.
const MASKER_SHARE: f64 = 0.5;

impl Listening<'_, '_> {
    /// A cabin muffles the background that a ceiling counts on, but not the sounds inside it.
    fn ceiling(&self, emitting: &Emitting) -> Ceiling {
        let is_aboard = self.cabin.is_some_and(|it| it.holds(emitting.position()));
        if is_aboard { Ceiling::UNBOUNDED } else { emitting.ceiling }
    }

    /// The prominence of a sound for this listener at a gain of 1, at most.
    fn most_of(&self, ceiling: f64) -> f64 {
        if self.is_fast { f64::INFINITY } else { ceiling * self.earshot.keenness }
    }

    /// The gain below which a sound with this ceiling has less than `least` prominence.
    fn least_gain(&self, ceiling: f64, least: f64) -> f64 {
        UNFOLLOWED_SHARE * least.min(FAINT / UNFOLLOWED_SHARE) / self.most_of(ceiling)
    }

    /// What leaves out nothing with as much prominence as `cut`.
    pub(super) fn thoroughness(&self, emitting: &Emitting, cut: f64) -> Thoroughness {
        Thoroughness {
            least_gain: self.least_gain(self.ceiling(emitting).diffuse, cut),
            searches: true,
        }
    }

    fn most_direct(&self, emitting: &Emitting) -> f64 {
        let distance_m = self.distance_m(emitting.position());
        self.most_of(self.ceiling(emitting).direct)
            * self.soundscape.propagation.most_direct_gain(distance_m)
    }

    /// A bound under `enough` will do.
    fn most_diffuse(&self, emitting: &Emitting, cut: f64, enough: f64) -> f64 {
        let ceiling = self.ceiling(emitting).diffuse;
        let (least_gain, listener) =
            (self.least_gain(ceiling, cut), || self.listener().endpoint.as_ref());
        let distance_m = self.distance_m(emitting.position());
        self.most_of(ceiling)
            * self.soundscape.propagation.most_diffuse_gain(
                &emitting.endpoint,
                listener,
                distance_m,
                [least_gain, enough / self.most_of(ceiling)],
            )
    }

    /// Sounds with this ceiling play no part from further away.
    pub(super) fn reach_m(&self, ceiling: f64) -> f64 {
        let ceiling = if self.cabin.is_some() { f64::INFINITY } else { ceiling };
        let reach_m = self.soundscape.propagation.reach_m(NEGLIGIBLE / self.most_of(ceiling));
        reach_m.min(self.earshot.range_m) + ROUNDING_M
    }

    /// The most prominence that a sound can have here, unless that may be `cut` or more.
    pub(super) fn culled(
        &self,
        emitting: &Emitting,
        cut: f64,
        losses: &PendingLosses,
    ) -> Option<f64> {
        let direct = self.most_direct(emitting);
        if direct >= cut || self.loss_of(emitting.source, losses).is_some() {
            return None;
        }
        let total = Some(direct + self.most_diffuse(emitting, cut, cut - direct))
            .filter(|&total| total < cut);
        total.inspect(|_| self.work.borrow_mut().culled_routes += 1)
    }

    /// The most prominence that a winding way could bring, where a listener with a refresh need not
    /// search for one: that is under the `cut`, and the diffuse sound can only mask.
    pub(super) fn shadowed(
        &self,
        emitting: &Emitting,
        cut: f64,
        losses: &PendingLosses,
    ) -> Option<f64> {
        if !self.has_refresh() || self.loss_of(emitting.source, losses).is_some() {
            return None;
        }
        let winding =
            self.most_direct(emitting) * self.soundscape.share_after(WINDING_M, emitting.source);
        let masker = MASKER_SHARE * self.notice();
        (winding < cut && self.most_diffuse(emitting, cut, masker) < masker).then_some(winding)
    }

    /// The prominence below which a short sound is passed over now.
    pub(super) fn cut(&self, pending: &PendingSounds) -> f64 {
        if !self.has_refresh() {
            return NEGLIGIBLE;
        }
        let spare = self.notice().min(MOST_PASSED_OVER) - f64::from(pending.passed_over);
        (SHARE_OF_ONE * spare).max(NEGLIGIBLE)
    }

    /// Counts a short sound that is passed over against what may be.
    pub(super) fn pass_over(&self, pending: &mut PendingSounds, prominence: f64) {
        if self.has_refresh() && prominence >= NEGLIGIBLE {
            pending.passed_over += prominence as f32;
        }
    }

    pub(super) fn forget_passed_over(&self, pending: &mut PendingSounds) {
        if pending.passed_over > 0.0 {
            let left = f64::from(pending.passed_over)
                / (1.0 + (self.tick.now_s - self.tick.last_tick_s) / PASSED_OVER_S);
            pending.passed_over = if left < NEGLIGIBLE / 10.0 { 0.0 } else { left as f32 };
        }
    }
}
