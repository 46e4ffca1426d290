//! The boxes and volumes of one request, in metres and the core's axes.

use crate::base::error::{Result, Within, invalid};
use crate::geometry::{Cuboid, Segment};
use crate::world::{Obstacle, Shape, Surface};

/// Hits this close are one face, met at an edge or modelled twice. Limen's own.
pub const SAME_FACE_M: f64 = 0.001;

/// A moving box.
pub struct PlacedBox {
    pub id: i64,
    pub entity: Option<i64>,
    /// Whether it muffles sound for the agents whose body is `entity`.
    pub is_cabin: bool,
    pub shape: Cuboid,
    pub surface: Surface,
}

/// Refuses a cabin that belongs to no entity.
pub(super) fn check_cabins(boxes: &[Obstacle]) -> Result<()> {
    let Some(row) = boxes.iter().position(|it| it.cabin && it.entity.is_none()) else {
        return Ok(());
    };
    let problem = invalid("needs `entity`, which is the `body` of the agents that ride in it");
    Err(problem).within("cabin").within_row("environment.boxes", row)
}

/// A volume that dims.
pub struct PlacedVolume {
    pub id: i64,
    pub shape: Cuboid,
    pub(super) outline: Shape,
    pub(super) extinction_per_m: f64,
    pub(super) foliage: f64,
}

/// Whether `segment` passes through a face of `shape`. Two points inside it have nothing between
/// them, and neither has a point that rests on it.
pub fn passes_through(shape: &Cuboid, segment: &Segment) -> bool {
    shape.clip(segment).is_some_and(|(enter, leave)| {
        let tolerance = SAME_FACE_M / segment.span().norm();
        (enter > 0.0 || leave < 1.0) && leave > tolerance && enter < 1.0 - tolerance
    })
}

impl PlacedVolume {
    pub fn optical_depth(&self, segment: &Segment) -> f64 {
        self.depth_m(segment) * self.extinction_per_m
    }

    /// The depth of dense foliage that would take as much sound.
    pub fn foliage_m(&self, segment: &Segment) -> f64 {
        self.depth_m(segment) * self.foliage
    }

    fn depth_m(&self, segment: &Segment) -> f64 {
        let inside = match self.outline {
            Shape::Box => self.shape.clip(segment),
            Shape::Ellipsoid => self.shape.clip_ellipsoid(segment),
        };
        inside.map_or(0.0, |(enter, leave)| (leave - enter) * segment.span().norm())
    }
}
