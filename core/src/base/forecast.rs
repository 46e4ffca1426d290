//! Refuses work that will pass a limit, from a random sample of it.
//!
//! The first test is a bet. Each sample multiplies a stake, by a factor whose mean is at most 1 if
//! the work is within the limit. Such a stake grows N-fold with a chance of at most 1 in N (Ville's
//! inequality), however unevenly the work is spread. Work that is too near a large limit for the
//! bet is refused once the sampling ends, and not after all of it has been done. The constants are
//! Limen's own.

use super::error::{Error, Result};

/// The bet refuses work that is within its limit at most once in so many times.
const ODDS: f64 = 1e6;
/// The shares of the stake that are risked on a sample. Bold bets suit even work.
const RISKS: [f64; 3] = [0.1, 0.5, 0.95];
/// Work is taken to fit when its estimate is this far below the limit.
const STANDARD_ERRORS: f64 = 3.0;

/// A limit that only the work itself can show to be passed.
#[derive(Clone, Copy)]
pub struct LateLimit {
    name: &'static str,
    pub value: u64,
    /// So much is done within about a second.
    quick: u64,
}

impl LateLimit {
    pub fn rows(value: u64) -> Self {
        Self { name: "rows", value, quick: 500_000 }
    }

    pub fn reflections(value: u64) -> Self {
        Self { name: "reflections", value, quick: 5_000_000 }
    }

    /// Whether the work can simply be counted as it is done.
    pub fn is_soon_reached(self) -> bool {
        self.value <= self.quick
    }
}

pub struct Forecast {
    limit: LateLimit,
    stakes: [f64; RISKS.len()],
    /// Of the guesses at the whole work, one from each sample.
    sum: f64,
    sum_of_squares: f64,
    count: f64,
}

impl Forecast {
    pub fn new(limit: LateLimit) -> Self {
        Self { limit, stakes: [1.0; RISKS.len()], sum: 0.0, sum_of_squares: 0.0, count: 0.0 }
    }

    /// Takes the part of the work that is `known`, and an unbiased guess at the `rest`.
    pub fn observe(&mut self, known: f64, rest: f64) -> Result<()> {
        self.sum += known + rest;
        self.sum_of_squares += (known + rest) * (known + rest);
        self.count += 1.0;
        let ratio = rest / (self.limit.value as f64 - known).max(1.0);
        for (stake, risk) in self.stakes.iter_mut().zip(RISKS) {
            *stake *= 1.0 - risk + risk * ratio;
        }
        if self.stakes.iter().sum::<f64>() < ODDS * RISKS.len() as f64 {
            return Ok(());
        }
        let LateLimit { name, value, .. } = self.limit;
        Err(Error::LimitExceeded(format!(
            "limit `{name}` is {value}, but a sample of the work shows that the call needs more"
        )))
    }

    /// Whether the guesses so far show that the work is within the limit.
    pub fn fits(&self) -> bool {
        self.mean() + self.doubt() <= self.limit.value as f64
    }

    /// Whether they show that it is past a large limit, so that more samples would change nothing.
    pub fn is_past(&self) -> bool {
        !self.limit.is_soon_reached() && self.mean() - self.doubt() > self.limit.value as f64
    }

    fn mean(&self) -> f64 {
        self.sum / self.count
    }

    fn doubt(&self) -> f64 {
        let mean = self.mean();
        let variance = (self.sum_of_squares / self.count - mean * mean).max(0.0);
        STANDARD_ERRORS * (variance / (self.count - 1.0).max(1.0)).sqrt()
    }

    /// For when there is no time for more samples.
    pub fn conclude(&self) -> Result<()> {
        if self.fits() || self.limit.is_soon_reached() {
            return Ok(());
        }
        Err(likely_past(self.limit.name, self.limit.value, self.mean()))
    }
}

/// The refusal of work whose `estimate` is past a limit, or too near it to tell.
pub fn likely_past(name: &str, limit: u64, estimate: f64) -> Error {
    Error::LimitExceeded(format!(
        "limit `{name}` is {limit}, but a sample of the work shows that the call may need more. \
         Its estimate is {estimate:.0}"
    ))
}
