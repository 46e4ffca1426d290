//! Tells whether what a search or a route was worked out from has changed.
//!
//! The constants are Limen's own.

use super::propagation::Propagation;
use crate::geometry::{Cuboid, ROUNDING_M, Vec3};
use crate::math::bands::OCTAVES;
use crate::math::checksum::Checksum;
use crate::scene::{Key, PlacedBox};

/// A door that is this far off a route may still offer a better one.
const SPARE_REACH_M: f64 = 20.0;

fn pose(Cuboid { centre, axes, half_size }: &Cuboid) -> impl Iterator<Item = f64> {
    [*centre, axes.forward, axes.up, *half_size].into_iter().flat_map(<[f64; 3]>::from)
}

impl Propagation<'_> {
    fn scenes_key(&self) -> Key {
        *self.scenes_key.get_or_init(|| self.scenes.key())
    }

    /// Stands for all that the searches of an endpoint in `world` depend on, besides itself.
    pub fn key(&self, world: i64) -> Key {
        let key = Key::named("propagation").key(self.scenes_key());
        let mut key = key.numbers(*self.air_per_m()).numbers([self.air.sound_speed_m_s]);
        for PlacedBox { id, entity, shape, surface, .. } in self.scenes.boxes.get(world).items() {
            let ids = [*id, entity.is_some().into(), entity.unwrap_or_default()];
            key = key.bytes(ids.map(i64::to_le_bytes).as_flattened()).numbers(pose(shape));
            key = key.numbers(surface.transmission).numbers([f64::from(surface.is_air())]);
        }
        key.finish()
    }

    /// Adds all that a route of this length depends on, besides its ends, of which the listener's is
    /// the first. Only the boxes and volumes that it could pass count.
    pub fn add_surroundings(&self, sum: &mut Checksum, world: i64, ends: [Vec3; 2], length_m: f64) {
        let Key(scenes) = self.scenes_key();
        sum.add(scenes.as_chunks().0.iter().map(|&it| f64::from(u32::from_le_bytes(it))));
        sum.add(self.ground.into_iter().flat_map(|it| [it.porosity, it.height_m]));
        sum.add([self.air.sound_speed_m_s, self.air_per_m()[OCTAVES - 1]]);
        if let Some(refraction) = &self.refraction {
            let steps = refraction.steps(ends[0] - ends[1]);
            sum.add([steps, refraction.has_wind().into(), self.ground_height_m]);
        }
        let reach_m = (length_m + SPARE_REACH_M) / 2.0;
        let (middle, mut near) = ((ends[0] + ends[1]) / 2.0, Vec::new());
        let is_near = |it: &Cuboid| it.bounds().is_within(middle, reach_m);
        let (boxes, volumes) = (self.scenes.boxes.get(world), self.scenes.volumes.get(world));
        boxes.near_point(middle, reach_m + ROUNDING_M, &mut near);
        for it in near.iter().map(|&index| &boxes.items()[index]).filter(|it| is_near(&it.shape)) {
            sum.add(pose(&it.shape).chain([it.surface.transmission.iter().sum()]));
        }
        volumes.near_point(middle, reach_m + ROUNDING_M, &mut near);
        for it in near.iter().map(|&index| &volumes.items()[index]).filter(|it| is_near(&it.shape))
        {
            sum.add(pose(&it.shape));
        }
    }
}
