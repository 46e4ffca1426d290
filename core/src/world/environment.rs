//! Light, air and the things that move about a level.

use super::entity::clutter;
use super::light::Light;
use super::material::Material;
use super::medium::{Medium, known_medium};
use crate::base::reflect::{choice, record};
use crate::base::validate::{
    LARGEST_COORDINATE, between, direction, each, lux, optional, positive, share, size, valid,
    vector,
};
use crate::world::spectrum::Spectrum;

record! {
    /// The conditions of one request.
    pub struct Environment {
        /// The light that is everywhere, in lux. Default 10,000, daylight.
        illuminance: f64 = 10_000.0 => lux;
        /// The distance at which haze leaves 2% of a contrast, always in metres. Default 20,000.
        visual_range: f64 = 20_000.0 => positive(1e12);
        /// Diffuse background noise. Default: silence.
        ambient: Spectrum => valid;
        /// In degrees Celsius. Default 20.
        temperature: f64 = 20.0 => between(-90.0, 100.0);
        /// Relative, in percent. Default 70.
        humidity: f64 = 70.0 => between(0.0, 100.0);
        /// In kPa. Default 101.325.
        pressure: f64 = 101.325 => between(1.0, 1000.0);
        /// Doors, vehicles and whatever else blocks and moves.
        boxes: Vec<Obstacle> => each(valid);
        /// Smoke, dust and foliage.
        volumes: Vec<Volume> => each(valid);
        /// Lamps, torches and flares.
        lights: Vec<Light> => each(valid);
        /// Flat ground for sound outdoors, from 0 (paving, water) to 1 (grass). Default: none.
        ground: Option<f64> => optional(share);
        /// Where that ground is, along the frame's up axis. Default 0.
        ground_height: f64 => between(-LARGEST_COORDINATE, LARGEST_COORDINATE);
        /// What sound travels through. Default: air.
        medium: Medium => known_medium;
        /// The direction towards the sun or moon, which casts shadows. Default: none.
        sun: Option<[f64; 3]> => optional(direction);
        /// In lux, on a surface that faces it. It needs `sun`. Default 50,000.
        sun_illuminance: Option<f64> => optional(lux);
        /// In lux, on open level ground. It falls with how much sky a place sees. Default 0.
        sky_illuminance: f64 => lux;
        /// The rms contrast of the scenery round things, about 0.2 in nature. Default 0, plain.
        clutter: f64 => clutter;
        /// The velocity of the air 10 m up, per second. Zero is still air. Default: a light wind
        /// from each sound to each listener, as in ISO 9613-2.
        wind: Option<[f64; 3]> => optional(vector);
        /// How the air's temperature changes with height, which bends sound.
        weather: Weather;
    }
}

choice! {
    /// The state of the air near the ground.
    pub enum Weather {
        /// Not given.
        None = "none",
        /// Warm ground bends sound up, so that it fades sooner.
        Sunny = "sunny",
        /// Nothing but the wind bends sound.
        Overcast = "overcast",
        /// Cold ground bends sound down, so that it carries.
        ClearNight = "clear_night",
    }
}

record! {
    /// A moving box that stands in the way of sight and sound as one wall of its material.
    pub struct Obstacle {
        /// Unique among the boxes of its world.
        id: i64;
        /// The world that it is in.
        world: i64;
        /// The middle of the box.
        center: [f64; 3] => vector;
        /// Length, width and height. Default: 1 m each.
        size: Option<[f64; 3]> => optional(size);
        /// The direction of its length. Default: the frame's forward.
        forward: Option<[f64; 3]> => optional(direction);
        /// The direction of its height. Default: the frame's up.
        up: Option<[f64; 3]> => optional(direction);
        /// What it is made of.
        material: Material => valid;
        /// The entity that the box stands for. It neither hides nor muffles that entity, nor
        /// hinders an agent whose body that is.
        entity: Option<i64>;
        /// Whether it muffles sound after all for the agents whose body is `entity`. They see out.
        cabin: bool;
    }
}

choice! {
    /// The outline of a [`Volume`].
    pub enum Shape {
        /// A box.
        Box = "box",
        /// The ellipsoid inside that box.
        Ellipsoid = "ellipsoid",
    }
}

record! {
    /// A region that dims sight, and may dull sound.
    pub struct Volume {
        /// Unique among the volumes of its world.
        id: i64;
        /// The world that it is in.
        world: i64;
        /// The middle of the volume.
        center: [f64; 3] => vector;
        /// Length, width and height. Default: 1 m each.
        size: Option<[f64; 3]> => optional(size);
        /// The direction of its length. Default: the frame's forward.
        forward: Option<[f64; 3]> => optional(direction);
        /// The direction of its height. Default: the frame's up.
        up: Option<[f64; 3]> => optional(direction);
        /// Its outline.
        shape: Shape;
        /// Contrast falls by exp(-extinction x metres inside), in any frame. Default 1.
        extinction: f64 = 1.0 => between(0.0, 1e6);
        /// What it takes from sound, where 1 is dense foliage. Default 0, as for smoke.
        foliage: f64 => between(0.0, 100.0);
    }
}
