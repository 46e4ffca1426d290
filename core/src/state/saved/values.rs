//! The small values that all sections of the saved form share.

use prost::Message;

use crate::base::reflect::Choice;
use crate::geometry::Vec3;

#[derive(Clone, Copy, PartialEq, Message)]
pub struct Point {
    #[prost(double, tag = "1")]
    pub x: f64,
    #[prost(double, tag = "2")]
    pub y: f64,
    #[prost(double, tag = "3")]
    pub z: f64,
}

/// A size or direction, for which single precision is enough.
#[derive(Clone, Copy, PartialEq, Message)]
pub struct Triple {
    #[prost(float, tag = "1")]
    pub x: f32,
    #[prost(float, tag = "2")]
    pub y: f32,
    #[prost(float, tag = "3")]
    pub z: f32,
}

/// Is shown every instant and every place in a state. Durations and velocities are neither.
pub trait Visitor {
    fn time(&mut self, time_s: &mut f64);
    fn point(&mut self, point_m: &mut Point);
}

impl Point {
    /// None stands for zero, and takes no bytes.
    pub fn unless_zero(vector: Vec3) -> Option<Self> {
        (vector != Vec3::zeros()).then(|| vector.into())
    }
}

impl From<Vec3> for Triple {
    fn from(vector: Vec3) -> Self {
        Self { x: vector.x as f32, y: vector.y as f32, z: vector.z as f32 }
    }
}

impl From<Triple> for Vec3 {
    fn from(Triple { x, y, z }: Triple) -> Self {
        Self::new(x.into(), y.into(), z.into())
    }
}

pub fn singles(values: &[f64]) -> Vec<f32> {
    values.iter().map(|&value| value as f32).collect()
}

impl From<Vec3> for Point {
    fn from(vector: Vec3) -> Self {
        Self { x: vector.x, y: vector.y, z: vector.z }
    }
}

impl From<Point> for Vec3 {
    fn from(Point { x, y, z }: Point) -> Self {
        Self::new(x, y, z)
    }
}

/// An enum as it is stored.
pub fn index_of_variant(choice: impl Choice) -> u32 {
    choice.index() as u32
}

/// The enum that [`index_of_variant`] gave `index` for.
pub fn variant_at<C: Choice>(index: u32) -> C {
    C::ALL[(index as usize).min(C::ALL.len() - 1)]
}
