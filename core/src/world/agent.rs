//! Those who perceive.
//!
//! The default `notice_margin` is Tran's. The other defaults are Limen's own.

use super::frame::Frame;
use crate::base::error::{Result, invalid};
use crate::base::reflect::{choice, record};
use crate::base::validate::{
    between, direction, length, optional, positive, share, text, up_to, valid, vector,
};
use crate::geometry::Axes;

choice! {
    /// Selects the table of hearing loss by age.
    pub enum Sex {
        /// The mean of the two tables.
        Average = "average",
        /// The male table.
        Male = "male",
        /// The female table.
        Female = "female",
    }
}

choice! {
    /// The typical audiograms of Bisgaard, Vlaming & Dahlquist (2010).
    pub enum StandardAudiogram {
        /// None of them.
        None = "none",
        /// Very mild loss.
        N1 = "n1",
        /// Mild loss.
        N2 = "n2",
        /// Moderate loss.
        N3 = "n3",
        /// Moderate to severe loss.
        N4 = "n4",
        /// Severe loss.
        N5 = "n5",
        /// Severe to profound loss.
        N6 = "n6",
        /// Profound loss.
        N7 = "n7",
        /// Very mild loss, steeply sloping.
        S1 = "s1",
        /// Mild loss, steeply sloping.
        S2 = "s2",
        /// Moderate to severe loss, steeply sloping.
        S3 = "s3",
    }
}

choice! {
    /// What a listener wears over or in the ears.
    pub enum Protector {
        /// Nothing.
        None = "none",
        /// Foam plugs.
        Earplugs = "earplugs",
        /// Earmuffs with a noise reduction rating of 25.
        Earmuffs = "earmuffs",
    }
}

choice! {
    /// An ear that hears nothing.
    pub enum DeafEar {
        /// Both ears hear.
        None = "none",
        /// The left one.
        Left = "left",
        /// The right one.
        Right = "right",
    }
}

record! {
    /// One point of an audiogram.
    pub struct HearingLoss {
        /// In Hz.
        frequency: f64 => between(10.0, 25_000.0);
        /// In dB HL.
        loss: f64 => between(-30.0, 150.0);
    }
}

record! {
    /// An observer and listener. Lengths are in the request's [`Frame`].
    pub struct Agent {
        /// Unique among all agents of a request, whatever their world.
        id: i64;
        /// Only things in the same world are perceived.
        world: i64;
        /// The eyes and ears.
        position: [f64; 3] => vector;
        /// Where the head points. Default: the frame's forward.
        forward: Option<[f64; 3]> => optional(direction);
        /// The top of the head. Default: the frame's up.
        up: Option<[f64; 3]> => optional(direction);
        /// Where the eyes point. Default: along `forward`.
        gaze: Option<[f64; 3]> => optional(direction);
        /// Per second; it shifts pitch.
        velocity: [f64; 3] => vector;
        /// The id of the entity that is this agent, or carries it.
        body: Option<i64>;
        /// The agent's side. Default: none.
        team: String => text;
        /// Full width of the visual field, in degrees. Default: 200 / `magnification`.
        field_of_view: Option<f64> => optional(positive(360.0));
        /// Reach of the field above the gaze, in degrees. Default: 60 / `magnification`.
        field_above: Option<f64> => optional(positive(90.0));
        /// Reach of the field below the gaze, in degrees. Default: 75 / `magnification`.
        field_below: Option<f64> => optional(positive(90.0));
        /// Nothing whose middle is further away is seen. Default: no cap.
        sight_range: Option<f64> => optional(length);
        /// A body this near to the eyes is detected in any light and direction. Default: 0.5 m.
        touch_range: Option<f64> => optional(length);
        /// Sharpness of sight, where 1 is normal and 0.5 needs things twice as large.
        acuity: f64 = 1.0 => positive(100.0);
        /// Of binoculars or a scope. Default 1.
        magnification: f64 = 1.0 => positive(1000.0);
        /// The factor by which night goggles brighten the scene. Default 1.
        light_gain: f64 = 1.0 => positive(1e9);
        /// In years. Default 20. Hearing loss grows from 18 to 80, and sight dulls from 25.
        age: f64 = 20.0 => between(0.0, 130.0);
        /// Selects the table of hearing loss by age.
        sex: Sex;
        /// The percentage of like people who have less loss by age and noise. Default 50.
        loss_percentile: f64 = 50.0 => between(1.0, 99.0);
        /// Past noise at work, in dBA over 8 hours a day. Default 0; it does harm from 75.
        noise_exposure: f64 => between(0.0, 100.0);
        /// The years of that noise. Default 10. The loss grows up to 40.
        noise_years: f64 = 10.0 => between(0.0, 130.0);
        /// A typical hearing loss, which replaces that by age and noise.
        standard_audiogram: StandardAudiogram;
        /// Measured hearing loss, which replaces all of those.
        audiogram: Vec<HearingLoss> => audiogram;
        /// Worn on both ears.
        protector: Protector;
        /// It leaves little sense of direction.
        deaf_ear: DeafEar;
        /// Sounds from further away are not heard and do not mask. Default: no cap.
        hearing_range: Option<f64> => optional(length);
        /// Added to all sound at the ears, in dB.
        hearing_gain: f64 => between(-200.0, 100.0);
        /// The margin above threshold at which a sound is noticed, in dB. Default 10.
        notice_margin: f64 = 10.0 => between(0.0, 300.0);
        /// Judged distance gained per unit of true distance beyond 15 m. Default 0.7.
        distance_ratio: f64 = 0.7 => positive(10.0);
        /// The seconds between its looks, in Perceive. Default: it looks at every tick.
        refresh: f64 => between(0.0, 10.0);
        /// Multiplies the least contrast that it detects, where 1 is someone who searches for
        /// seconds. Default: 3.6 for small things, and 1 for large ones.
        threshold_factor: Option<f64> => optional(between(0.01, 1e6));
        /// How far off its judgement of a far thing's distance usually is, as a share. Default 0.
        range_error: f64 => share;
        /// Scales the errors of its heard bearings and distances; 0 is none. Default 1.
        localization_error: f64 = 1.0 => between(0.0, 10.0);
    }
}

fn audiogram(points: &Vec<HearingLoss>) -> Result<()> {
    up_to(64, valid)(points)?;
    for (row, point) in points.iter().enumerate() {
        if points[..row].iter().any(|other| other.frequency == point.frequency) {
            return Err(invalid(format_args!("lists {} Hz twice", point.frequency)));
        }
    }
    Ok(())
}

impl Agent {
    pub(crate) fn head(&self, frame: Frame) -> Axes {
        frame.axes_in(self.forward, self.up)
    }

    pub(crate) fn hearing_range_m(&self, frame: Frame) -> f64 {
        self.hearing_range.map_or(f64::INFINITY, |range| frame.length_in(range))
    }

    /// Whether `entity` is this agent's body.
    pub(crate) fn owns(&self, entity: Option<i64>) -> bool {
        entity.is_some() && entity == self.body
    }
}
