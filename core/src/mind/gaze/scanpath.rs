//! Fixations, and what the latest ones mean for the choice of the next.

use super::api::GazeCause;
use crate::geometry::Vec3;
use crate::state::saved;

/// A look at nothing in particular is aimed this far off, so that walking does not turn it.
pub const FAR_M: f64 = 1000.0;
/// Inhibition of return holds for this many places. Limen's own.
const INHIBITED_PLACES: usize = 5;
/// It takes this share of the appeal of a place that was just looked at. Limen's own.
const INHIBITION: f64 = 0.8;
/// It fades with this time constant, so as to last about 3 s (after Samuel & Kat 2003).
const INHIBITION_FADING_S: f64 = 1.5;
/// It reaches this far round the place. Limen's own.
const INHIBITION_REACH_DEG: f64 = 3.0;

#[derive(Clone, Copy, Debug, Default)]
pub struct Fixation {
    /// The point in the world that is looked at.
    pub aim: Vec3,
    pub subject: Option<i64>,
    pub cause: GazeCause,
    pub start_s: f64,
    /// From its start. Until it has started, this leaves out the time to get there.
    pub duration_s: f32,
}

impl Fixation {
    pub fn end_s(&self) -> f64 {
        self.start_s + f64::from(self.duration_s)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Scanpath {
    pub current: Fixation,
    /// The latest fixations that have ended, oldest first.
    pub visited: Vec<Fixation>,
    /// How many fixations have been chosen, which keys the draws of the next.
    pub count: i64,
    /// When each monitored target was last looked at.
    pub checked_s: Vec<f64>,
}

impl Scanpath {
    /// Ends the current fixation when `next` starts.
    pub fn move_on(&mut self, next: Fixation) {
        let duration_s = (next.start_s - self.current.start_s) as f32;
        self.visited.push(Fixation { duration_s, ..self.current });
        self.visited.drain(..self.visited.len().saturating_sub(INHIBITED_PLACES));
        self.current = next;
    }

    /// Inhibition of return: from 1 down to nearly 0, for a place that was just looked at.
    pub fn freshness(&self, aim: Vec3, eye: Vec3, time_s: f64) -> f64 {
        let toward = (aim - eye).normalize();
        let is_near = |visit: &&Fixation| {
            ((visit.aim - eye).normalize() - toward).norm() < INHIBITION_REACH_DEG.to_radians()
        };
        let since_s = |visit: &Fixation| (time_s - visit.end_s()).max(0.0);
        let visits = self.visited.iter().chain([&self.current]).filter(is_near);
        visits
            .map(|visit| 1.0 - INHIBITION * libm::exp(-since_s(visit) / INHIBITION_FADING_S))
            .product()
    }
}

impl From<saved::Fixation> for Fixation {
    fn from(
        saved::Fixation { aim_m, subject, cause, start_s, duration_s }: saved::Fixation,
    ) -> Self {
        Self { aim: aim_m.into(), subject, cause: saved::variant_at(cause), start_s, duration_s }
    }
}

impl From<Fixation> for saved::Fixation {
    fn from(Fixation { aim, subject, cause, start_s, duration_s }: Fixation) -> Self {
        Self {
            aim_m: aim.into(),
            subject,
            cause: saved::index_of_variant(cause),
            start_s,
            duration_s,
        }
    }
}
