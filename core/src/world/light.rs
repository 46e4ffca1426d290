//! Lamps, torches and flares.

use crate::base::reflect::record;
use crate::base::validate::{
    between, direction, instant, optional, positive, text, time_span, vector,
};

record! {
    /// A point of light. It lights entities, casts shadows, and is seen as an entity itself.
    pub struct Light {
        /// The entity id under which it is seen; no entity of its world may have it. Lights with
        /// durations and different starts may share one.
        id: i64;
        /// The world that it is in.
        world: i64;
        /// Where it is.
        position: [f64; 3] => vector;
        /// In candelas. Default 100, a household bulb.
        intensity: f64 = 100.0 => between(0.0, 1e12);
        /// Where its cone points. Default: the frame's forward.
        forward: Option<[f64; 3]> => optional(direction);
        /// The full angle of its cone, in degrees. Default 360.
        cone: f64 = 360.0 => positive(360.0);
        /// The entity that holds it, which neither shades it nor sees it.
        carrier: Option<i64>;
        /// Revealed once recognised.
        kind: String => text;
        /// Whether it only lights things, and is not itself seen.
        hidden: bool;
        /// When a light with a duration comes on, in seconds.
        start: f64 => instant;
        /// In seconds. Default: it is on for as long as it is listed.
        duration: Option<f64> => optional(time_span);
    }
}
