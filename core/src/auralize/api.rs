//! The request and reply of Auralize.

use crate::base::error::{Result, invalid};
use crate::base::reflect::{choice, record};
use crate::base::validate::{between, each, optional, positive, valid};
use crate::scene::PlacedScene;
use crate::world::{Agent, Environment, Frame, Sound};

choice! {
    /// How an impulse response is worked out.
    pub enum AuralizeMethod {
        /// Exact mirror reflections, up to `order`.
        Image = "image",
        /// Rays that scatter, until they die away.
        Rays = "rays",
        /// The arrivals and the reverberation that Hear uses.
        Paths = "paths",
    }
}

record! {
    /// Asks what a level does to sound between two points.
    pub struct AuralizeRequest {
        /// The axes and unit of the request and its reply.
        frame: Frame;
        /// The level.
        scenes: Vec<PlacedScene> => each(valid);
        /// Air and boxes; for the `paths` method, ground and foliage too.
        environment: Environment => valid;
        /// Without a dry recording, a spectrum that has a duration is played in its place.
        source: Sound => valid;
        /// Who listens.
        listener: Agent => valid;
        /// How the response is worked out.
        method: AuralizeMethod;
        /// The most reflections of an image source: a whole number. Default 3.
        order: f64 = 3.0 => order;
        /// How many rays are traced. Default 4,000.
        rays: Option<u32> => optional(count(1.0, 1e8));
        /// In Hz. Default: the recording's, or else 48,000.
        sample_rate: Option<u32> => optional(count(1000.0, 768_000.0));
        /// The response ends at most this many seconds after the straight path. Default 10.
        duration: f64 = 10.0 => positive(600.0);
        /// Decides how rays scatter, and the noise that stands for reverberation.
        seed: u64;
        /// Asks for the left and the right ear.
        binaural: bool;
        /// A dry WAV, AIFF, FLAC, MP3 or Ogg Vorbis file. Its channels are mixed.
        recording: Vec<u8>;
        /// Dry samples, in place of `recording`.
        samples: Vec<f64> => each(between(-1e12, 1e12));
        /// Applies the listener's hearing loss, gain, protector and deaf ear to `audio`.
        as_heard: bool;
    }
}

fn order(value: &f64) -> Result<()> {
    between(0.0, 1000.0)(value)?;
    if value.fract() == 0.0 { Ok(()) } else { Err(invalid("must be a whole number")) }
}

fn count(least: f64, most: f64) -> impl Fn(&u32) -> Result<()> {
    move |&value| between(least, most)(&value.into())
}

record! {
    /// Sound that reaches the listener by one path.
    pub struct Echo {
        /// Its travel time, in seconds.
        delay: f64;
        /// Its pressure at 1 kHz, relative to that at 1 m from the source.
        gain: f64;
        /// A unit vector from the listener to where it comes from.
        direction: [f64; 3];
        /// How many times it was reflected, or with the `paths` method bent.
        order: u32;
    }
}

record! {
    /// The answer of Auralize. Lists by octave run from 63 Hz to 8 kHz, and a time is 0 where
    /// there is no decay to measure.
    pub struct AuralizeResponse {
        /// In Hz.
        sample_rate: u32;
        /// 1, or 2 for the left and the right ear. Their samples alternate.
        channels: u32;
        /// Pressure relative to that at 1 m from the source, from the moment of emission.
        response: Vec<f64>;
        /// The dry sound as it arrives. Empty without one.
        audio: Vec<f64>;
        /// By delay.
        arrivals: Vec<Echo>;
        /// For each arrival, its gain in each of the 8 octaves.
        gains: Vec<f64>;
        /// The response's reverberation time, in seconds, by octave.
        rt60: Vec<f64>;
        /// Its early decay time, in seconds, by octave.
        edt: Vec<f64>;
        /// Its first 50 ms over the rest, in dB, by octave.
        c50: Vec<f64>;
        /// Sabine's reverberation time for the space round the source, in seconds, by octave.
        sabine: Vec<f64>;
        /// Eyring's, likewise.
        eyring: Vec<f64>;
    }
}
