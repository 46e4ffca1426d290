//! What a listener's age, past and equipment take from their hearing.

use std::f64::consts::{SQRT_2, TAU};
use std::sync::LazyLock;

use crate::base::reflect::Choice;
use crate::math::curve::Curve;
use crate::math::table::{number, table};
use crate::world::{Agent, DeafEar, Protector, Sex, StandardAudiogram};

/// The ages that ISO 7029 covers.
const YOUNGEST_YEARS: f64 = 18.0;
const OLDEST_YEARS: f64 = 80.0;
/// Its polynomials for the spread turn down beyond this age. Holding them there is Limen's own.
const OLDEST_SPREAD: f64 = 70.0;
/// The years of exposure for which ISO 1999 gives its main formula.
const LEAST_NOISE_YEARS: f64 = 10.0;
const MOST_NOISE_YEARS: f64 = 40.0;

/// In dB HL: an audiogram, or else the loss by age and noise.
pub fn hearing_loss_db(agent: &Agent) -> Curve {
    static STANDARD: LazyLock<Vec<Curve>> = LazyLock::new(|| {
        StandardAudiogram::NAMES[1..].iter().map(|name| table!("audiograms").row(&[name])).collect()
    });
    if !agent.audiogram.is_empty() {
        return Curve::new(agent.audiogram.iter().map(|point| (point.frequency, point.loss)));
    }
    if let Some(row) = agent.standard_audiogram.index().checked_sub(1) {
        return STANDARD[row].clone();
    }
    let deviate = normal_deviate(agent.loss_percentile / 100.0);
    let by_age = loss_by_age(agent.age, agent.sex, deviate);
    if agent.noise_exposure == 0.0 {
        return Curve::new(by_age);
    }
    let by_noise = loss_by_noise(agent.noise_exposure, agent.noise_years, deviate);
    // ISO 1999:2013, Formula 1.
    Curve::new(by_age.map(|(hz, age_db)| {
        let noise_db = by_noise.at(hz);
        (hz, age_db + noise_db - age_db * noise_db / 120.0)
    }))
}

/// All that an agent's sensitivity follows from, as numbers.
pub fn hearing_traits(agent: &Agent) -> impl Iterator<Item = f64> {
    let Agent { age, loss_percentile, noise_exposure, noise_years, hearing_gain, .. } = *agent;
    let choices = [
        agent.sex.index(),
        agent.standard_audiogram.index(),
        agent.protector.index(),
        agent.deaf_ear.index(),
    ];
    let audiogram = agent.audiogram.iter().flat_map(|it| [it.frequency, it.loss]);
    let numbers = [age, loss_percentile, noise_exposure, noise_years, hearing_gain];
    numbers.into_iter().chain(choices.map(|it| it as f64)).chain(audiogram)
}

/// The attenuation of what the listener wears, in dB.
pub fn protection_db(agent: &Agent) -> Option<&'static Curve> {
    static WORN: LazyLock<Vec<Curve>> = LazyLock::new(|| {
        Protector::NAMES[1..].iter().map(|name| table!("protectors").row(&[name])).collect()
    });
    agent.protector.index().checked_sub(1).map(|row| &WORN[row])
}

/// Whether the left and the right ear hear at all.
pub fn working_ears(agent: &Agent) -> [bool; 2] {
    [DeafEar::Left, DeafEar::Right].map(|ear| agent.deaf_ear != ear)
}

/// The standard normal value with `share` of the distribution below it, by Newton's method.
fn normal_deviate(share: f64) -> f64 {
    if share == 0.5 {
        return 0.0;
    }
    (0..10).fold(0.0, |z: f64, _| {
        let excess = libm::erfc(-z / SQRT_2) / 2.0 - share;
        z - excess * TAU.sqrt() * libm::exp(z * z / 2.0)
    })
}

/// One sex's loss by age at one frequency.
struct Ageing {
    hz: f64,
    factor: f64,
    exponent: f64,
    /// Polynomials in the years since 18, for those above the median and those below.
    spreads: [[f64; 6]; 2],
}

impl Ageing {
    /// `log_years` is the natural logarithm of the years since 18.
    fn loss_db(&self, age_years: f64, log_years: f64, deviate: f64) -> f64 {
        let years = age_years.clamp(YOUNGEST_YEARS, OLDEST_SPREAD) - YOUNGEST_YEARS;
        let terms = self.spreads[usize::from(deviate < 0.0)].iter().rev();
        let spread_db = terms.fold(0.0, |sum, term| sum * years + term);
        self.factor * libm::exp(log_years * self.exponent) + deviate * spread_db
    }
}

/// (Hz, dB) by ISO 7029:2017, at `deviate` standard deviations above the median.
fn loss_by_age(age_years: f64, sex: Sex, deviate: f64) -> impl Iterator<Item = (f64, f64)> {
    static TABLES: LazyLock<[Vec<Ageing>; 2]> = LazyLock::new(|| {
        let (medians, spreads) = (table!("age_loss"), table!("age_spread"));
        ["male", "female"].map(|sex| {
            let terms = ["upper", "lower"]
                .map(|side| ["0", "1", "2", "3", "4", "5"].map(|n| spreads.row(&[sex, side, n])));
            let ageing = |row: &Vec<&str>| {
                let [hz, factor, exponent] = [1, 2, 3].map(|n| number(row[n]));
                let spreads = terms.each_ref().map(|side| side.each_ref().map(|term| term.at(hz)));
                Ageing { hz, factor, exponent, spreads }
            };
            medians.rows.iter().filter(|row| row[0] == sex).map(ageing).collect()
        })
    });
    let male_share = match sex {
        Sex::Male => 1.0,
        Sex::Female => 0.0,
        Sex::Average => 0.5,
    };
    let [male, female] = &*TABLES;
    let log_years = libm::log(age_years.clamp(YOUNGEST_YEARS, OLDEST_YEARS) - YOUNGEST_YEARS);
    male.iter().zip(female).map(move |(male, female)| {
        let [male_db, female_db] =
            [male, female].map(|it| it.loss_db(age_years, log_years, deviate));
        (male.hz, male_share * male_db + (1.0 - male_share) * female_db)
    })
}

/// The permanent threshold shift of ISO 1999:2013, clause 6.3.
fn loss_by_noise(exposure_db: f64, years: f64, deviate: f64) -> Curve {
    static ROWS: LazyLock<Vec<[f64; 8]>> = LazyLock::new(|| {
        let rows = table!("noise_loss").rows;
        rows.iter().map(|row| std::array::from_fn(|n| number(row[n]))).collect()
    });
    let decades = libm::log10(years.clamp(LEAST_NOISE_YEARS, MOST_NOISE_YEARS));
    // A shorter exposure does this share of the harm of ten years (Formula 3).
    let share = (libm::log10(years + 1.0) / libm::log10(LEAST_NOISE_YEARS + 1.0)).min(1.0);
    Curve::new(ROWS.iter().map(|row| {
        let [median, upper, lower] = [2, 4, 6].map(|n| row[n] + row[n + 1] * decades);
        let factor = median + deviate * if deviate < 0.0 { lower } else { upper };
        let excess_db = (exposure_db - row[1]).max(0.0);
        (row[0], share * factor.max(0.0) * excess_db * excess_db)
    }))
}
