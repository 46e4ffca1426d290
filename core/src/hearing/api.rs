//! The request and reply of Hear.

use crate::base::reflect::{choice, record};
use crate::base::validate::{each, valid};
use crate::math::bands::loss_db;
use crate::scene::PlacedScene;
use crate::world::{Agent, Environment, Frame, Sound};

record! {
    /// Asks what agents hear, or where they judge it to be.
    pub struct HearRequest {
        /// The axes and unit of the request and its reply.
        frame: Frame;
        /// The listeners.
        agents: Vec<Agent> => each(valid);
        /// What there is to hear.
        sounds: Vec<Sound> => each(valid);
        /// The level.
        scenes: Vec<PlacedScene> => each(valid);
        /// Air, background noise and boxes.
        environment: Environment => valid;
        /// Losses that the caller has measured itself.
        losses: Vec<PairLoss> => each(valid);
        /// Decides each pair's errors of localization, which stay the same from call to call.
        seed: u64;
        /// Leaves those errors out.
        predictable: bool;
        /// Asks for a row for every pair, heard or not, and for spectra.
        explain: bool;
    }
}

record! {
    /// Stands in for the walls and boxes between one pair.
    pub struct PairLoss {
        /// The agent's id.
        agent: i64;
        /// The sound's id.
        sound: i64;
        /// In dB: 1 value, 8 octaves from 63 Hz, or 31 bands. Empty is none.
        loss: Vec<f64> => loss_db;
    }
}

choice! {
    /// Why a sound is heard or not.
    pub enum HearingReason {
        /// It is audible.
        Heard = "heard",
        /// The agent's body makes it.
        OwnSound = "own_sound",
        /// It is beyond the agent's range cap.
        OutOfRange = "out_of_range",
        /// Its frequency is outside the range of hearing.
        OutsideHearing = "outside_hearing",
        /// It would be heard if nothing were in the way.
        Muffled = "muffled",
        /// It would not be heard even in silence.
        TooQuiet = "too_quiet",
        /// The background noise covers it.
        MaskedByAmbient = "masked_by_ambient",
        /// The sound `masker` covers it.
        MaskedBySound = "masked_by_sound",
        /// It would be heard but for the wind or weather that the request gives.
        Refracted = "refracted",
    }
}

record! {
    /// How one sound fares at one agent. Decibels stay within ±300.
    pub struct Hearing {
        /// The agent's id.
        agent: i64;
        /// The sound's id.
        sound: i64;
        /// The sound's start.
        start: f64;
        /// Whether `margin` is at least 0.
        audible: bool;
        /// Whether `margin` is at least the agent's `notice_margin`.
        noticed: bool;
        /// In dB above the masked threshold.
        margin: f64;
        /// The chance that an attentive listener would report it.
        probability: f64;
        /// Its level over that of all else at the head, in dB, with short sounds integrated.
        snr: f64;
        /// At the head while it lasts, in dB SPL.
        level: f64;
        /// Its travel time, in seconds.
        delay: f64;
        /// Heard over emitted frequency.
        doppler: f64;
        /// Empty until noticed.
        kind: String;
        /// Why it is heard or not.
        reason: HearingReason;
        /// The id of the sound that `reason` speaks of.
        masker: Option<i64>;
        /// With `explain`: dB SPL at the head in each of the 31 bands.
        spectrum: Vec<f64>;
        /// Of audible speech, the Speech Intelligibility Index, from 0 to 1. Otherwise 0.
        intelligibility: f64;
        /// With `explain`: in each band, the excitation of the auditory filter where the sound is
        /// clearest, as the dB SPL of a tone from ahead that would match it.
        excitation: Vec<f64>;
        /// With `explain`: the masked threshold of those filters, on the same scale.
        threshold: Vec<f64>;
        /// Of an audible sound, in sones: twice as many seem twice as loud. Otherwise 0.
        loudness: f64;
    }
}

record! {
    /// The answer of Hear.
    pub struct HearResponse {
        /// Sorted by agent, then sound.
        hearings: Vec<Hearing>;
    }
}
