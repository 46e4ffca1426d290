//! Like sounds that overlap are heard as one stream: a volley, a convoy or a crowd (Bregman 1990).
//!
//! Judged apart, each is masked by the rest. So one of them stands for the stream, and gets the
//! margin that they have together against all that is unlike them. The rules for choosing it are
//! Limen's own.

use std::ops::RangeInclusive;

use super::detection::Detector;
use super::soundscape::Listener;
use super::timbre::Timbre;
use crate::math::bands::power;
use crate::runtime::cancellation::stop_if_cancelled;

/// A sound can stand for its like while none of them has this many times its strength: 6 dB.
const DOMINANCE: f64 = 4.0;
/// A stream that fails to be noticed is not judged again for a moment this near, while the same
/// sounds mask it.
const SAME_MOMENT_S: f64 = 0.02;
const CANDIDATES_PER_CHECK: usize = 64;

/// What a sound can do in a stream.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// It joins none. The listener makes it, or ignores it.
    Apart,
    /// It is at the head now, and has not been noticed yet.
    Arriving,
    /// It is at the head now, and has been noticed before.
    Known,
    /// It was noticed, and has passed.
    Remembered,
    /// It has passed unnoticed, or is still to come.
    Absent,
}

/// Buffers that one listener leaves for the next. The lists hold indices of sounds.
#[derive(Default)]
pub struct Streams {
    strengths: Vec<f64>,
    strongest_first: Vec<usize>,
    candidates: Vec<usize>,
    maskers: Vec<usize>,
    /// Those that are noticed, and so stand for their like.
    leaders: Vec<usize>,
    /// For each sound, whether it is one of those.
    leads: Vec<bool>,
    /// By moment.
    failed: Vec<Failure>,
}

/// A sound whose stream was judged in vain.
struct Failure {
    sound: usize,
    moment_s: f64,
    /// The moments for which that holds.
    holds_s: RangeInclusive<f64>,
}

/// Those that may hold at `moment_s`, with room for rounding.
fn failures_near(failed: &[Failure], moment_s: f64) -> &[Failure] {
    let failed =
        &failed[failed.partition_point(|it| it.moment_s < moment_s - 2.0 * SAME_MOMENT_S)..];
    &failed[..failed.partition_point(|it| it.moment_s <= moment_s + 2.0 * SAME_MOMENT_S)]
}

impl Streams {
    /// Raises the verdict of each sound that stands for a stream.
    pub fn judge<'t>(
        &mut self,
        detector: &mut Detector,
        listener: &Listener,
        count: usize,
        member: impl Fn(usize) -> (&'t Timbre, Role),
    ) {
        let Self { strengths, strongest_first, candidates, maskers, leaders, leads, failed } = self;
        let notice = power(listener.agent.notice_margin);
        candidates.clear();
        leaders.clear();
        failed.clear();
        for sound in 0..count {
            match member(sound).1 {
                Role::Apart | Role::Absent => {}
                Role::Remembered => leaders.push(sound),
                _ if detector.verdicts[sound].reaches(notice) => leaders.push(sound),
                _ if detector.is_overlapped(sound) => candidates.push(sound),
                _ => {}
            }
        }
        if candidates.is_empty() {
            return;
        }
        leads.clear();
        leads.resize(count, false);
        leaders.iter().for_each(|&leader| leads[leader] = true);
        detector.strengths(&listener.per_background, strengths);
        let are_like =
            |a: usize, b: usize| member(a).1 != Role::Apart && member(a).0.is_like(member(b).0);
        let stands_for = |detector: &Detector, leader: usize, sound: usize| {
            DOMINANCE * strengths[leader] >= strengths[sound]
                && detector.is_recent(leader, sound)
                && are_like(leader, sound)
        };
        // Mostly those that are noticed anyway, or the strongest of all, settle it with no sorting.
        candidates.retain(|&it| {
            !detector
                .any_masker(it, leaders, |other| leads[other] && stands_for(detector, other, it))
        });
        let strongest = (0..count).max_by(|&a, &b| strengths[a].total_cmp(&strengths[b]));
        candidates.retain(|&it| {
            let is_far_stronger = |other: usize| strengths[other] > DOMINANCE * strengths[it];
            !strongest.is_some_and(|top| {
                is_far_stronger(top) && detector.masks(top, it) && are_like(top, it)
            })
        });
        if candidates.is_empty() {
            return;
        }
        strongest_first.clear();
        strongest_first.extend(0..count);
        strongest_first.sort_by(|&a, &b| strengths[b].total_cmp(&strengths[a]));
        // The one that stood for the stream goes on doing so. After it comes the first to arrive.
        candidates.sort_by(|&a, &b| {
            let is_new = |sound| member(sound).1 != Role::Known;
            (is_new(a).cmp(&is_new(b)))
                .then(detector.onset_s(a).total_cmp(&detector.onset_s(b)))
                .then(strengths[b].total_cmp(&strengths[a]))
        });
        let noticed_apart = leaders.len();
        for (turn, &sound) in candidates.iter().enumerate() {
            if (turn + 1).is_multiple_of(CANDIDATES_PER_CHECK) {
                stop_if_cancelled();
            }
            let (strength, is_like) = (strengths[sound], |other| are_like(other, sound));
            let moment_s = detector.moment_s(sound);
            let failed_for_it = |it: &Failure| {
                strengths[it.sound] >= strength
                    && it.holds_s.contains(&moment_s)
                    && is_like(it.sound)
            };
            let leads_it = |other: usize| leads[other] && stands_for(detector, other, sound);
            let is_far_stronger = |other: usize| strengths[other] > DOMINANCE * strength;
            let far_stronger =
                || &strongest_first[..strongest_first.partition_point(|&it| is_far_stronger(it))];
            let drowns_it = |it| is_far_stronger(it) && detector.masks(it, sound) && is_like(it);
            if failures_near(failed, moment_s).iter().rev().any(failed_for_it)
                || detector.any_masker(sound, &leaders[noticed_apart..], leads_it)
                || detector.any_masker(sound, far_stronger(), drowns_it)
            {
                continue;
            }
            detector.list_maskers(sound, maskers);
            let masked_s = detector.judge_together(&listener.sensitivity, sound, maskers, &is_like);
            if detector.verdicts[sound].reaches(notice) {
                leaders.push(sound);
                leads[sound] = true;
            } else {
                let from_s = masked_s.start().max(moment_s - SAME_MOMENT_S);
                let holds_s = from_s..=masked_s.end().min(moment_s + SAME_MOMENT_S);
                let index = failed.partition_point(|it| it.moment_s <= moment_s);
                failed.insert(index, Failure { sound, moment_s, holds_s });
            }
        }
    }
}
