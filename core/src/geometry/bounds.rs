//! Axis-aligned boxes.

use super::vector::{Segment, Vec3};

#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub low: Vec3,
    pub high: Vec3,
}

impl Bounds {
    pub const EMPTY: Self = Self {
        low: Vec3::new(f64::INFINITY, f64::INFINITY, f64::INFINITY),
        high: Vec3::new(f64::NEG_INFINITY, f64::NEG_INFINITY, f64::NEG_INFINITY),
    };

    pub fn around(centre: Vec3, half_size: Vec3) -> Self {
        Self { low: centre - half_size, high: centre + half_size }
    }

    pub fn of(points: impl Iterator<Item = Vec3>) -> Self {
        points.fold(Self::EMPTY, |all, point| all.union(&Self { low: point, high: point }))
    }

    pub fn of_segment(segment: &Segment) -> Self {
        Self::of([segment.from, segment.to].into_iter())
    }

    pub fn union(&self, other: &Self) -> Self {
        Self { low: self.low.inf(&other.low), high: self.high.sup(&other.high) }
    }

    pub fn grown(&self, margin: f64) -> Self {
        Self { low: self.low.add_scalar(-margin), high: self.high.add_scalar(margin) }
    }

    pub fn touches(&self, other: &Self) -> bool {
        (0..3).all(|axis| self.low[axis] <= other.high[axis] && other.low[axis] <= self.high[axis])
    }

    pub fn centre(&self) -> Vec3 {
        (self.low + self.high) / 2.0
    }

    /// The point of the box that is nearest to `point`.
    pub fn nearest(&self, point: Vec3) -> Vec3 {
        point.sup(&self.low).inf(&self.high)
    }

    #[inline]
    pub fn is_within(&self, point: Vec3, radius: f64) -> bool {
        let gap = |axis: usize| {
            let (below, above) = (self.low[axis] - point[axis], point[axis] - self.high[axis]);
            let gap = if below > above { below } else { above };
            if gap > 0.0 { gap * gap } else { 0.0 }
        };
        gap(0) + gap(1) + gap(2) <= radius * radius
    }

    /// The shares of the way along `segment` at which it enters and leaves the box.
    #[inline]
    pub fn clip(&self, segment: &Segment) -> Option<(f64, f64)> {
        let span = segment.span();
        let (mut enter, mut leave) = (0.0f64, 1.0f64);
        for axis in 0..3 {
            let (low, high) =
                (self.low[axis] - segment.from[axis], self.high[axis] - segment.from[axis]);
            if span[axis] == 0.0 {
                if low > 0.0 || high < 0.0 {
                    return None;
                }
                continue;
            }
            let (a, b) = (low / span[axis], high / span[axis]);
            enter = enter.max(a.min(b));
            leave = leave.min(a.max(b));
        }
        (enter <= leave).then_some((enter, leave))
    }
}
