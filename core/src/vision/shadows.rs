//! How much light gets from a source to a point.
//!
//! The constants are Limen's own.

use super::lamp::{LAMP_SIZE_M, Lamp};
use super::occluders::{BlockingBody, Capsule, OccluderSet, Passage};
use crate::geometry::{Axes, Segment, SpatialIndex, Vec3};
use crate::scene::{Colliders, PlacedScenes};

/// A face near a lamp is a wall, and not its fitting, if it goes on this far in two of four
/// directions. It may bend by the second length on the way.
const WALL_REACH_M: f64 = 0.3;
const WALL_BEND_M: f64 = 0.08;
/// Walls are looked for a little beyond where a shadow ray starts, so that none slips between.
pub const NEAR_LAMP_M: f64 = 1.05 * LAMP_SIZE_M;

/// All that shades, in one world.
#[derive(Clone, Copy)]
pub struct Shadows<'a> {
    pub world: i64,
    pub scenes: &'a PlacedScenes,
    pub bodies: &'a SpatialIndex<BlockingBody>,
    pub visual_range_m: f64,
}

impl<'a> Shadows<'a> {
    /// The share that passes all but the scenes' opaque triangles and the `ignored` entities.
    pub fn transmission(
        &self,
        segment: &Segment,
        ignored: [Option<i64>; 2],
        occluders: &mut OccluderSet<'a>,
    ) -> f64 {
        let capsule = Capsule { world: self.world, axis: *segment, radius_m: 0.0 };
        occluders.gather(self.scenes, self.bodies, &capsule, ignored);
        match occluders.trace(self.scenes, segment, false) {
            Passage::Open { transmission, .. } => transmission,
            Passage::Blocked(_) => 0.0,
        }
    }

    /// Whether a wall or a door is close in front of a lamp, on the way to `point`. Shadow rays
    /// start further out, to be clear of its fitting.
    pub fn is_walled_off(&self, lamp: &Lamp, point: Vec3, ignored: Option<i64>) -> bool {
        let whole = Segment { from: lamp.position, to: point };
        let near = Segment { to: whole.at((NEAR_LAMP_M / whole.span().norm()).min(1.0)), ..whole };
        let mut colliders = self.scenes.colliders(Some(self.world));
        if colliders.is_clear(near.from, near.to) {
            return false;
        }
        colliders.ignore_entities([lamp.carrier, ignored]);
        let mut is_walled = false;
        colliders.each_contact(&near, |contact| {
            is_walled = is_walled
                || contact.surface.transparency == 0.0
                    && is_wide(&colliders, near.at(contact.t), contact.normal);
        });
        is_walled
    }
}

fn is_wide(colliders: &Colliders, point: Vec3, normal: Vec3) -> bool {
    let Axes { left, up, .. } = Axes::facing(normal, Vec3::z());
    let goes_on = |way: &Vec3| {
        let further = point + way * WALL_REACH_M;
        !colliders.is_clear(further + normal * WALL_BEND_M, further - normal * WALL_BEND_M)
    };
    [left, -left, up, -up].into_iter().filter(goes_on).count() >= 2
}
