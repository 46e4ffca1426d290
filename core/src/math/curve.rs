//! Interpolates values that are given at a few frequencies.

/// Values against frequency: linear in log frequency between points, constant beyond the ends.
#[derive(Clone)]
pub struct Curve {
    /// (ln Hz, value), rising in frequency.
    points: Vec<(f64, f64)>,
}

impl Curve {
    /// From at least one (Hz, value), in any order.
    pub fn new(points: impl Iterator<Item = (f64, f64)>) -> Self {
        let mut points: Vec<_> = points.map(|(hz, value)| (libm::log(hz), value)).collect();
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        Self { points }
    }

    pub fn at(&self, hz: f64) -> f64 {
        let x = libm::log(hz);
        self.before(self.points.partition_point(|point| point.0 < x), x)
    }

    /// At rising natural logarithms of frequency.
    pub fn at_each<const N: usize>(&self, log_hz: &[f64; N]) -> [f64; N] {
        let mut above = 0;
        log_hz.map(|x| {
            while self.points.get(above).is_some_and(|point| point.0 < x) {
                above += 1;
            }
            self.before(above, x)
        })
    }

    /// At `x`, where `above` is the first point that is not lower.
    #[inline]
    fn before(&self, above: usize, x: f64) -> f64 {
        let (low, high) =
            (self.points[above.saturating_sub(1)], self.points[above.min(self.points.len() - 1)]);
        if high.0 == low.0 {
            low.1
        } else {
            low.1 + (high.1 - low.1) * (x - low.0) / (high.0 - low.0)
        }
    }
}
