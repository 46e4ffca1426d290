//! The mirrors of a mesh, and the beams that pass from one to the next (Funkhouser et al. 1998).
//!
//! The constants are Limen's own.

use std::collections::BTreeMap;

use super::setting::Setting;
use crate::geometry::{Bounds, Vec3};
use crate::scene::Triangle;

/// A point this near to a plane is on it.
pub const ON_PLANE_M: f64 = 1e-6;
/// Triangles share a mirror when their normals and offsets round alike to these steps.
const NORMAL_STEPS: f64 = 1e4;
const OFFSET_STEPS_PER_M: f64 = 1e3;

#[derive(Clone, Copy)]
pub struct Plane {
    pub normal: Vec3,
    offset: f64,
}

impl Plane {
    fn through(point: Vec3, normal: Vec3) -> Self {
        Self { normal, offset: normal.dot(&point) }
    }

    #[inline]
    pub fn height(&self, point: &Vec3) -> f64 {
        self.normal.dot(point) - self.offset
    }
}

/// A rectangle round all the triangles of one plane.
pub struct Mirror {
    pub plane: Plane,
    pub corners: [Vec3; 4],
}

impl Mirror {
    /// The image of `image`, which the mirror `last` made, and how high `image` is above this one.
    /// None where no path can go that way.
    #[inline]
    pub fn reflect(
        &self,
        image: Vec3,
        last: Option<&Self>,
        setting: &Setting,
    ) -> Option<(Vec3, f64)> {
        let height = self.plane.height(&image);
        let next = image - self.plane.normal * (2.0 * height);
        let is_dead_end = last.is_some_and(|last| std::ptr::eq(last, self))
            || height.abs() < ON_PLANE_M
            || (next - setting.listener.position).norm() > setting.longest_m;
        (!is_dead_end).then_some((next, height))
    }
}

pub fn mirrors(triangles: &[Triangle]) -> Vec<Mirror> {
    let origin = triangles.first().map_or(Vec3::zeros(), |triangle| triangle.corners[0]);
    let mut planes = BTreeMap::<_, (Vec3, Vec<Vec3>)>::new();
    for triangle in triangles {
        let Some(normal) = triangle.area_vector().try_normalize(1e-10) else { continue };
        // Any direction that no real wall lies along picks one of the two normals.
        let normal = normal * normal.dot(&Vec3::new(0.31, 0.57, 0.76)).signum();
        let key = (normal * NORMAL_STEPS)
            .push(normal.dot(&(triangle.corners[0] - origin)) * OFFSET_STEPS_PER_M);
        let key: [i64; 4] = key.map(|part| part.round() as i64).into();
        planes.entry(key).or_insert((normal, Vec::new())).1.extend(triangle.corners);
    }
    let mirror = |(normal, points): (Vec3, Vec<Vec3>)| {
        let edges = [points[1] - points[0], points[2] - points[1], points[0] - points[2]];
        let u = edges[Vec3::from(edges.map(|edge| edge.norm())).imin()].normalize();
        let v = normal.cross(&u);
        let flat = points
            .iter()
            .map(|it| Vec3::new(u.dot(&(it - points[0])), v.dot(&(it - points[0])), 0.0));
        let Bounds { low, high } = Bounds::of(flat);
        let corners = [(low.x, low.y), (high.x, low.y), (high.x, high.y), (low.x, high.y)];
        Mirror {
            plane: Plane::through(points[0], normal),
            corners: corners.map(|(x, y)| points[0] + u * x + v * y),
        }
    };
    planes.into_values().map(mirror).collect()
}

/// The part of a mirror that a beam lights.
#[derive(Default)]
pub struct Aperture {
    polygon: Vec<Vec3>,
    clipped: Vec<Vec3>,
}

impl Aperture {
    /// Leaves in `polygon` the part of `mirror` that is in the beam, and says if there is any.
    #[inline]
    pub fn clip(&mut self, mirror: &Mirror, sides: &[Plane]) -> bool {
        let Self { polygon, clipped } = self;
        if sides.iter().any(|side| mirror.corners.iter().all(|it| side.height(it) < ON_PLANE_M)) {
            return false;
        }
        polygon.clear();
        polygon.extend(mirror.corners);
        for side in sides {
            let mut from = polygon[polygon.len() - 1];
            let (mut from_height, mut inside) = (side.height(&from), false);
            clipped.clear();
            for &to in &*polygon {
                let height = side.height(&to);
                if height.min(from_height) < -ON_PLANE_M && height.max(from_height) > ON_PLANE_M {
                    clipped.push(from + (to - from) * (from_height / (from_height - height)));
                }
                if height >= -ON_PLANE_M {
                    clipped.push(to);
                }
                (from, from_height, inside) = (to, height, inside || height > ON_PLANE_M);
            }
            if !inside {
                return false;
            }
            std::mem::swap(polygon, clipped);
        }
        true
    }

    /// Appends the sides of the beam from `image` through `polygon`, facing in. `facing` is the side
    /// of the mirror that is lit.
    #[inline]
    pub fn open_beam(&self, mirror: &Mirror, image: Vec3, facing: f64, sides: &mut Vec<Plane>) {
        sides.push(Plane {
            normal: mirror.plane.normal * facing,
            offset: mirror.plane.offset * facing,
        });
        let mut from = self.polygon[self.polygon.len() - 1];
        for &to in &self.polygon {
            let inward = (from - image).cross(&(to - from)).try_normalize(1e-9);
            sides.extend(inward.map(|normal| Plane::through(image, normal * facing)));
            from = to;
        }
    }
}
