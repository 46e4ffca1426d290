//! Tells when a listener with a refresh must judge what is at its head.
//!
//! The constants are Limen's own.

use super::arrivals::{AUDIBLE, Listening};
use super::pending_sounds::{PendingSound, PendingSounds};
use super::route::Route;
use crate::hearing::{LOOKAHEAD_S, Source, Span};

/// Arrivals are left unjudged while together they have less than this share of the prominence that
/// it takes to be noticed.
const UNJUDGED_SHARE: f64 = 0.25;

impl Listening<'_, '_> {
    /// When a routed sound reaches the head.
    pub(super) fn onset_s(&self, pending: &PendingSound) -> Option<f64> {
        let delay_s = pending.route.as_ref()?.delay_s();
        Some(pending.key.1.map_or(pending.since_s, |key| key.start_s() + delay_s))
    }

    /// Whether something may be noticed now: as it arrives or, if it lasts, when the agent looks.
    pub(super) fn is_roused(&self, pending: &PendingSounds, looks: bool) -> bool {
        let now_s = self.tick.now_s;
        let has_begun =
            |it: &PendingSound| self.onset_s(it).is_some_and(|onset_s| onset_s <= now_s);
        let is_lasting =
            |it: &PendingSound| it.route.as_ref().is_some_and(|it| it.anchor.is_some());
        let is_new = |it: &PendingSound| !it.is_judged && (it.since_s == now_s || has_begun(it));
        let waiting = pending.sounds.iter().filter(|it| !it.is_judged);
        let waiting: f64 = waiting.map(|it| f64::from(it.prominence)).sum();
        let has_news =
            waiting >= UNJUDGED_SHARE * self.notice() && pending.sounds.iter().any(is_new);
        if !(has_news || looks && pending.sounds.iter().any(is_lasting)) {
            return false;
        }
        pending.routes().for_each(Route::prefetch_timing);
        let (mut present, mut unjudged, mut last_moment_s) = (0.0, 0.0, f64::NEG_INFINITY);
        for it in pending.sounds.iter().filter(|it| has_begun(it)) {
            let prominence = f64::from(it.prominence);
            let Some((_, span, is_due)) = self.look_up(it).filter(|it| !self.is_apart(it.0)) else {
                continue;
            };
            // A steady sound that has been noticed must be judged to be found still audible.
            if looks && it.heard && span.is_none() && prominence >= AUDIBLE {
                return true;
            }
            if let Some(span) = span.filter(|_| !is_due) {
                if present < self.notice() {
                    present += prominence * span.share_left_at(self.tick.last_tick_s - LOOKAHEAD_S);
                }
                continue;
            }
            present += prominence;
            unjudged += if !it.is_judged || looks && is_lasting(it) { prominence } else { 0.0 };
            if !it.heard {
                last_moment_s =
                    last_moment_s.max(span.map_or(now_s, |it| it.moment_nearest_s(now_s)));
            }
        }
        // What has yet to arrive may already join a stream.
        let joins = |it: &&PendingSound| {
            it.since_s == now_s
                && self
                    .onset_s(it)
                    .is_some_and(|onset_s| now_s < onset_s && onset_s <= last_moment_s)
        };
        let joining: f64 =
            pending.sounds.iter().filter(joins).map(|it| f64::from(it.prominence)).sum();
        present + joining >= self.notice() && unjudged + joining >= UNJUDGED_SHARE * self.notice()
    }

    /// A routed sound, with its span where it is finite, and whether it is at the head.
    fn look_up(&self, pending: &PendingSound) -> Option<(&Source, Option<Span>, bool)> {
        let Some(key) = pending.key.1 else {
            return Some((self.world.steady_sound(pending.key.0)?.source, None, true));
        };
        let sound = self.sound(key)?;
        let span = pending.route.as_ref()?.span(&sound.source);
        Some((&sound.source, Some(span), self.timing(sound, span).is_due))
    }
}
