//! The cabin that a listener rides in. It is one wall between the listener and all that is outside.

use crate::geometry::Vec3;
use crate::math::bands::Bands;
use crate::scene::{PlacedBox, PlacedScenes};

/// The boxes that are marked as the cabin of one entity.
#[derive(Clone, Copy)]
pub struct Cabin<'a> {
    /// All those of its world.
    boxes: &'a [PlacedBox],
    /// The one that is nearest to the ears.
    wall: &'a PlacedBox,
}

fn cabins_of(boxes: &[PlacedBox], entity: Option<i64>) -> impl Iterator<Item = &PlacedBox> {
    boxes.iter().filter(move |it| it.is_cabin && it.entity == entity)
}

impl<'a> Cabin<'a> {
    /// For a listener with this `body`, wherever its ears are.
    pub fn of(scenes: &'a PlacedScenes, world: i64, body: Option<i64>, ears: Vec3) -> Option<Self> {
        let boxes = scenes.boxes.get(world).items();
        let away_m = |it: &PlacedBox| {
            if it.shape.holds(ears) { 0.0 } else { (it.shape.nearest(ears) - ears).norm() }
        };
        let wall = cabins_of(boxes, body).min_by(|a, b| away_m(a).total_cmp(&away_m(b)))?;
        Some(Self { boxes, wall })
    }

    /// The share of power that gets in.
    pub fn transmission(&self) -> &'a Bands {
        &self.wall.surface.transmission
    }

    pub fn holds(&self, point: Vec3) -> bool {
        cabins_of(self.boxes, self.wall.entity).any(|it| it.shape.holds(point))
    }

    /// No two points inside it are further apart.
    pub fn width_m(&self) -> f64 {
        let reach_m =
            |it: &PlacedBox| (it.shape.centre - self.wall.shape.centre).norm() + it.shape.radius();
        2.0 * cabins_of(self.boxes, self.wall.entity).map(reach_m).fold(0.0, f64::max)
    }
}
