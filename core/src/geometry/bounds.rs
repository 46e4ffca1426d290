//! Axis-aligned boxes.

use super::vector::{ROUNDING_M, Segment, Vec3};
use crate::math::extremes::{greater, lesser};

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

    #[inline]
    pub fn union(&self, other: &Self) -> Self {
        Self {
            low: self.low.zip_map(&other.low, lesser),
            high: self.high.zip_map(&other.high, greater),
        }
    }

    pub fn grown(&self, margin: f64) -> Self {
        Self { low: self.low.add_scalar(-margin), high: self.high.add_scalar(margin) }
    }

    #[inline]
    pub fn touches(&self, other: &Self) -> bool {
        let overlaps = |n: usize| (self.low[n] <= other.high[n]) & (other.low[n] <= self.high[n]);
        overlaps(0) & overlaps(1) & overlaps(2)
    }

    pub fn holds(&self, other: &Self) -> bool {
        (0..3).all(|axis| self.low[axis] <= other.low[axis] && other.high[axis] <= self.high[axis])
    }

    /// What the two share. It is inside out where they do not touch.
    pub fn intersection(&self, other: &Self) -> Self {
        Self { low: self.low.sup(&other.low), high: self.high.inf(&other.high) }
    }

    pub fn shifted(&self, offset: Vec3) -> Self {
        Self { low: self.low + offset, high: self.high + offset }
    }

    pub fn size(&self) -> Vec3 {
        self.high - self.low
    }

    pub fn corners(&self) -> impl Iterator<Item = Vec3> {
        let ends = [self.low, self.high];
        (0..8).map(move |n| Vec3::from_fn(|axis, _| ends[n >> axis & 1][axis]))
    }

    /// Whether a triangle reaches into the box, by separating axes (Akenine-Möller 2001).
    pub fn meets(&self, corners: &[Vec3; 3]) -> bool {
        let (centre, half) = (self.centre(), self.size() / 2.0);
        let (a, b, c) = (corners[0] - centre, corners[1] - centre, corners[2] - centre);
        let (low, high) = (a.inf(&b).inf(&c), a.sup(&b).sup(&c));
        if (low - half).max() > 0.0 || (high + half).min() < 0.0 {
            return false;
        }
        let overlaps = |axis: Vec3| {
            let (reach, a, b, c) =
                (half.dot(&axis.abs()), a.dot(&axis), b.dot(&axis), c.dot(&axis));
            ((a <= reach) | (b <= reach) | (c <= reach))
                & ((a >= -reach) | (b >= -reach) | (c >= -reach))
        };
        let across = |edge: Vec3| {
            overlaps(Vec3::new(0.0, edge.z, -edge.y))
                && overlaps(Vec3::new(-edge.z, 0.0, edge.x))
                && overlaps(Vec3::new(edge.y, -edge.x, 0.0))
        };
        (a.abs() - half).max() <= 0.0
            || overlaps((b - a).cross(&(c - a))) && across(b - a) && across(c - b) && across(a - c)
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
            let gap = greater(above, below);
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

/// A cube that moves along a segment, made ready to be tested against many boxes.
pub struct Sweep {
    from: Vec3,
    inverse_span: Vec3,
    half_side_m: f64,
}

impl Sweep {
    #[inline]
    pub fn new(segment: &Segment, half_side_m: f64) -> Self {
        // Large but finite, since zero times infinity would lose a box.
        let inverse_span = segment.span().map(|it| 1.0 / greater(it.abs(), 1e-100).copysign(it));
        Self { from: segment.from, inverse_span, half_side_m: half_side_m + ROUNDING_M }
    }

    #[inline(always)]
    pub fn meets(&self, bounds: &Bounds) -> bool {
        let (mut enter, mut leave) = (0.0, 1.0);
        for axis in 0..3 {
            let share = |plane: f64| (plane - self.from[axis]) * self.inverse_span[axis];
            let low = share(bounds.low[axis] - self.half_side_m);
            let high = share(bounds.high[axis] + self.half_side_m);
            enter = greater(enter, lesser(low, high));
            leave = lesser(leave, greater(low, high));
        }
        enter <= leave
    }
}
