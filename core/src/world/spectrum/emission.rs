//! A spectrum as the caller gives it, and the power that it stands for.

use super::impact::Impact;
use super::presets::{VOICES, find_preset, known_preset, preset_names};
use crate::base::error::{Result, Within, invalid};
use crate::base::reflect::{Record, record};
use crate::base::validate::{between, each, optional, positive, time_span, valid};
use crate::math::bands::{
    BANDS, Bands, CENTRES_HZ, HALF_BAND, SILENCE_DB, band_position, level_db, power,
};

/// Above this, air no longer carries sound linearly by any stretch.
const LOUDEST_DB: f64 = 250.0;
/// Of a tone. Limen's own.
const DEFAULT_LEVEL_DB: f64 = 60.0;

record! {
    /// What a sound is made of. Give at most one of `levels`, `tone`, `preset` and `impact`;
    /// a `level` alone is pink noise, and nothing at all is silence.
    pub struct Spectrum {
        /// dB SPL in each of the 31 [`bands`](Spectrum::bands). -300 or less is silence.
        levels: Vec<f64> => band_levels;
        /// The frequency of a pure tone, in Hz. It is 60 dB unless `level` is given.
        tone: Option<f64> => optional(positive(1e6));
        /// One of [`Spectrum::presets`].
        preset: String => known_preset;
        /// Overall dB SPL, unweighted, to which the shape is scaled.
        level: Option<f64> => optional(decibels);
        /// How long the sound lasts, in seconds. Default: the preset's, or else steady.
        duration: Option<f64> => optional(time_span);
        /// A collision, which makes a short sound.
        impact: Impact => valid;
    }
}

fn decibels(level: &f64) -> Result<()> {
    if *level < SILENCE_DB { Ok(()) } else { between(SILENCE_DB, LOUDEST_DB)(level) }
}

fn band_levels(levels: &Vec<f64>) -> Result<()> {
    match levels.len() {
        0 | BANDS => each(decibels)(levels),
        count => Err(invalid(format_args!("must have {BANDS} values, one per band, not {count}"))),
    }
}

/// A spectrum as mean power while the sound lasts.
#[derive(Clone, Debug)]
pub struct Emission {
    pub power: Bands,
    /// Set where all the power is at one frequency, which may lie outside the bands.
    pub tone: Option<Tone>,
    pub duration_s: Option<f64>,
}

#[derive(Clone, Copy, Debug)]
pub struct Tone {
    pub hz: f64,
    pub power: f64,
}

impl Tone {
    /// Its power in the band that holds it, if any does.
    pub fn bands(&self) -> Bands {
        let band = band_position(self.hz).round();
        std::array::from_fn(|index| if index as f64 == band { self.power } else { 0.0 })
    }
}

impl Spectrum {
    /// The exact centres of the 31 third-octave bands, 20 Hz to 20 kHz.
    pub fn bands() -> [f64; 31] {
        *CENTRES_HZ
    }

    /// The names of the built-in sounds and backgrounds.
    pub fn presets() -> Vec<&'static str> {
        preset_names()
    }

    /// Noise between two frequencies, at an overall level, whose density goes as Hz to the power
    /// of `slope`: 0 is white and -1 is pink.
    pub fn noise(slope: f64, level: f64, low_hz: f64, high_hz: f64) -> Result<Self> {
        between(-4.0, 4.0)(&slope).within("slope")?;
        between(0.0, 1e6)(&low_hz).within("low")?;
        between(low_hz, 1e6)(&high_hz).within("high")?;
        let powers = CENTRES_HZ.map(|centre| {
            let (low, high) = (low_hz.max(centre / HALF_BAND), high_hz.min(centre * HALF_BAND));
            (high - low).max(0.0) * libm::pow(low * high, slope / 2.0)
        });
        Self { levels: powers.map(level_db).to_vec(), level: Some(level), ..Self::default() }
            .resolved()
    }

    /// The same sound with `levels`, `level` and `duration` worked out. A tone keeps `tone` in
    /// place of `levels`; [`Spectrum::band_levels`] has those.
    pub fn resolved(&self) -> Result<Self> {
        self.validate()?;
        let emission = self.emission()?;
        let total = emission.tone.map_or(emission.power.iter().sum(), |tone| tone.power);
        let levels = if emission.tone.is_some() {
            Vec::new()
        } else {
            emission.power.map(level_db).to_vec()
        };
        Ok(Self {
            levels,
            tone: self.tone,
            level: Some(level_db(total)),
            duration: emission.duration_s,
            ..Self::default()
        })
    }

    /// dB SPL in each band; -300 is silence.
    pub fn band_levels(&self) -> Result<[f64; 31]> {
        self.validate()?;
        let emission = self.emission()?;
        // Levels that were given come back as they were, without a round trip through power.
        let given =
            <[f64; BANDS]>::try_from(self.levels.as_slice()).ok().filter(|_| self.level.is_none());
        Ok(given.map_or_else(
            || emission.power.map(level_db),
            |levels| levels.map(|level| level.max(SILENCE_DB)),
        ))
    }

    pub(crate) fn is_voice(&self) -> bool {
        VOICES.iter().any(|name| name.eq_ignore_ascii_case(&self.preset))
    }

    /// Whether its emission has a duration. This is far quicker than working that out.
    pub(crate) fn is_finite(&self) -> bool {
        let is_finite_preset = || find_preset(&self.preset).is_ok_and(|it| it.1.is_some());
        self.duration.is_some()
            || self.impact != Impact::default()
            || (!self.preset.is_empty() && is_finite_preset())
    }

    pub(crate) fn emission(&self) -> Result<Emission> {
        let (shape, duration_s) = match (self.levels.as_slice(), self.tone, self.preset.as_str()) {
            ([], None, "") if self.impact != Impact::default() => {
                self.impact.sound().within("impact")?
            }
            _ if self.impact != Impact::default() => {
                return Err(invalid("cannot be given with levels, tone or preset"))
                    .within("impact");
            }
            ([], Some(hz), "") => {
                let tone = Tone { hz, power: power(self.level.unwrap_or(DEFAULT_LEVEL_DB)) };
                return Ok(Emission {
                    power: tone.bands(),
                    tone: Some(tone),
                    duration_s: self.duration,
                });
            }
            ([], None, "") => ([f64::from(self.level.is_some()); BANDS], None),
            ([], None, name) => find_preset(name).within("preset")?,
            (levels, None, "") => (std::array::from_fn(|band| power(levels[band])), None),
            _ => return Err(invalid("give only one of levels, tone and preset")).within("levels"),
        };
        let total: f64 = shape.iter().sum();
        let scale = match self.level.map(power) {
            None => 1.0,
            Some(wanted) if total > 0.0 => wanted / total,
            Some(0.0) => 0.0,
            Some(_) => {
                return Err(invalid(
                    "cannot be reached: there is no sound between 20 Hz and 20 kHz",
                ))
                .within("level");
            }
        };
        Ok(Emission {
            power: shape.map(|power| power * scale),
            tone: None,
            duration_s: self.duration.or(duration_s),
        })
    }
}
