//! The reply of Localize.

use crate::base::reflect::record;
use crate::base::validate::{between, instant, priority, text, vector};
use crate::hearing::api::HearingReason;

record! {
    /// One agent's guess at where one sound is. It never holds the true position. In the row of
    /// an unheard sound the guess is zero, with an uncertainty of 180.
    pub struct Bearing {
        /// The agent's id.
        agent: i64;
        /// The sound's id.
        sound: i64;
        /// The sound's start.
        start: f64 => instant;
        /// In degrees to the left of the head.
        azimuth: f64;
        /// In degrees above the head's forward.
        elevation: f64;
        /// The judged distance.
        distance: f64;
        /// Where those three point to, but moved out of any wall or floor.
        position: [f64; 3] => vector;
        /// The standard deviation of `azimuth`, in degrees, apart from front-back confusion.
        uncertainty: f64 => between(0.0, 180.0);
        /// The standard deviation of `distance`.
        distance_uncertainty: f64;
        /// The chance that front and back are swapped.
        confusion: f64;
        /// By how many seconds the left ear seems to lead.
        itd: f64;
        /// By how many dB the left ear seems louder.
        ild: f64;
        /// At the head, in dB SPL.
        level: f64 => between(-300.0, 300.0);
        /// Empty until noticed.
        kind: String => text;
        /// 0 until noticed.
        priority: f64 => priority;
        /// Why the sound is heard or not.
        reason: HearingReason;
        /// In dB above the masked threshold.
        margin: f64;
        /// Whether `margin` is at least the agent's `notice_margin`.
        noticed: bool;
        /// Of audible speech, the Speech Intelligibility Index, from 0 to 1. Otherwise 0.
        intelligibility: f64;
        /// Its level over that of all else at the head, in dB, with short sounds integrated.
        snr: f64;
        /// The id of the sound that `reason` speaks of.
        masker: Option<i64>;
        /// Of an audible sound, in sones: twice as many seem twice as loud. Otherwise 0.
        loudness: f64;
    }
}

record! {
    /// The answer of Localize.
    pub struct LocalizeResponse {
        /// Sorted by agent, then sound.
        bearings: Vec<Bearing>;
    }
}
