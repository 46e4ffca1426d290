//! Things that can be heard.

use crate::base::reflect::record;
use crate::base::validate::{
    direction, instant, optional, priority, text, time_span, valid, vector,
};
use crate::math::bands::loss_db;
use crate::world::spectrum::Spectrum;

record! {
    /// A point source. Lengths are in the request's [`Frame`](crate::Frame).
    pub struct Sound {
        /// Unique in its world; finite sounds with different starts may share one.
        id: i64;
        /// Only agents in the same world hear it.
        world: i64;
        /// Where it is made.
        position: [f64; 3] => vector;
        /// At 1 m.
        spectrum: Spectrum => valid;
        /// When a finite sound begins at its source, in seconds.
        start: f64 => instant;
        /// In seconds. Default: the spectrum's, or else the sound is steady.
        duration: Option<f64> => optional(time_span);
        /// Per second; it shifts pitch.
        velocity: [f64; 3] => vector;
        /// The id of the entity that makes it. An agent's own sounds mask, but are not reported.
        emitter: Option<i64>;
        /// Revealed once noticed.
        kind: String => text;
        /// How much it matters to memory once noticed. Default 0, ordinary.
        priority: f64 => priority;
        /// The way in which it is loudest, and has its `spectrum`. Default: the frame's forward.
        forward: Option<[f64; 3]> => optional(direction);
        /// How much quieter it is straight behind, in dB: 1 value, 8 octaves from 63 Hz, or 31
        /// bands. Default: the same all round.
        directivity: Vec<f64> => loss_db;
        /// Whether it has an intelligibility. The presets of voices always do.
        speech: bool;
        /// Makes it last for as long as it is listed, whatever its duration or its spectrum's.
        steady: bool;
        /// The seconds that it lasts if neither it nor its spectrum has a duration. Default: it is
        /// then steady.
        default_duration: Option<f64> => optional(time_span);
    }
}

impl Sound {
    pub(crate) fn is_steady(&self) -> bool {
        self.steady
            || self.duration.or(self.default_duration).is_none() && !self.spectrum.is_finite()
    }

    pub(crate) fn is_speech(&self) -> bool {
        self.speech || self.spectrum.is_voice()
    }
}
