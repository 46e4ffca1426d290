//! Finds the few targets that an eye may see, among all those near it.
//!
//! Targets are traced nearest first, and a face that hides one is tried against all the rest.

use super::eye::Eye;
use super::pair::Pair;
use super::target::NEVER_HIDDEN;
use super::view::View;
use crate::geometry::Bounds;
use crate::geometry::bvh::{ALL_LINES, FLOCK, Flock};

pub struct Shortlist {
    /// Places among the view's targets, rising, each with the lines to it that the level blocks
    /// where that is known already.
    pub entries: Vec<(u32, Option<u64>)>,
    flock: Flock,
    /// Of the flock's boxes.
    places: [u32; FLOCK],
}

impl Default for Shortlist {
    fn default() -> Self {
        Self { entries: Vec::new(), flock: Flock::default(), places: [0; FLOCK] }
    }
}

impl Shortlist {
    pub fn take_all(&mut self, view: &View, eye: &Eye) {
        let marks = view.marks.get(eye.agent.world).items();
        self.entries.clear();
        self.entries.extend(marks.iter().map(|mark| (mark.place, None)));
    }

    /// Leaves out only targets that are sure to go unseen.
    pub fn take_likely(&mut self, view: &View, eye: &Eye, luck: &impl Fn(i64) -> f64) {
        let (marks, range_m) = (view.marks.get(eye.agent.world), eye.range_m + 1e-6);
        self.entries.clear();
        let may_count = |bounds: &Bounds| {
            bounds.is_within(eye.position, range_m) && eye.may_cover(bounds)
                || bounds.is_within(eye.position, eye.touch_range_m + 1e-6)
        };
        marks.each_where(may_count, |mark| {
            let offset = mark.centre - eye.position;
            let (squared_m2, touch_m) = (offset.norm_squared(), eye.touch_range_m + mark.span_m);
            let is_near = squared_m2 <= (touch_m + 1e-6) * (touch_m + 1e-6);
            let is_ahead =
                (squared_m2 <= range_m * range_m) & (eye.outside_m(offset) <= mark.span_m);
            let id = || view.targets[mark.place as usize].entity.id;
            let is_given =
                !view.supplied.is_empty() && view.supplied.get(eye.agent.id, id()).is_some();
            let half_size_m = if is_near | is_given { NEVER_HIDDEN } else { mark.half_size_m };
            self.places[self.flock.len() % FLOCK] = mark.place;
            self.flock.offer(offset, half_size_m, is_near | is_ahead);
            if self.flock.len() == FLOCK {
                self.sift(view, eye, luck);
            }
        });
        self.sift(view, eye, luck);
        self.entries.sort_unstable_by_key(|entry| entry.0);
    }

    /// Empties the flock.
    #[inline(never)]
    fn sift(&mut self, view: &View, eye: &Eye, luck: &impl Fn(i64) -> f64) {
        self.flock.close();
        while let Some(nearest) = self.flock.take_nearest() {
            let place = self.places[nearest];
            let pair = Pair::new(view, eye, &view.targets[place as usize]);
            if !pair.depends_on_level_alone() {
                self.entries.push((place, None));
            } else if !pair.is_hopeless(luck) {
                match pair.lines().shade(view.stage) {
                    (ALL_LINES, Some(cover)) => {
                        self.flock.drop_behind(view.stage.outline(cover, eye.position));
                    }
                    (shade, _) => self.entries.push((place, Some(shade))),
                }
            }
        }
    }
}
