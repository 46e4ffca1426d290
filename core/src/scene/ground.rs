//! GroundAt: the first surface straight below a point.
//!
//! The constants are Limen's own.

use super::api::PlacedScene;
use super::cache::SceneCache;
use super::colliders::Colliders;
use super::placed::{PlacedScenes, RESTING_M};
use crate::base::error::Result;
use crate::base::limits::{Limits, check_limit};
use crate::base::reflect::{Record, record};
use crate::base::validate::{LARGEST_COORDINATE, each, valid, vector};
use crate::geometry::Vec3;
use crate::runtime::workers::Workers;
use crate::world::{Environment, Frame};

/// From the highest point that a request can name to the lowest scene that it can place.
const DEEPEST_M: f64 = 3.0 * LARGEST_COORDINATE;
/// A long ray is inexact, so its hit is found again from this far above.
const SECOND_LOOK_M: f64 = 1.0;

record! {
    /// Asks for the first surface straight below each point.
    pub struct GroundAtRequest {
        /// The axes and unit of the points.
        frame: Frame;
        /// The level. Glass counts, and air does not.
        scenes: Vec<PlacedScene> => each(valid);
        /// Only its boxes matter here.
        environment: Environment => valid;
        /// The world whose boxes count.
        world: i64;
        /// Where to look down from. One that is less than 1 cm under a surface finds that surface.
        points: Vec<[f64; 3]> => each(vector);
    }
}

record! {
    /// The answer to [`GroundAtRequest`].
    pub struct GroundAtResponse {
        /// Each point, moved down onto the surface. One with nothing below it is unchanged.
        points: Vec<[f64; 3]>;
        /// For each point, whether anything is below it.
        found: Vec<bool>;
    }
}

pub fn ground_at(
    request: &GroundAtRequest,
    cache: &SceneCache,
    limits: &Limits,
    workers: &Workers,
) -> Result<GroundAtResponse> {
    let GroundAtRequest { frame, scenes, environment, world, points } = request;
    check_limit!(limits, rows, points.len())?;
    request.validate()?;
    let scenes = PlacedScenes::new(*frame, scenes, environment, cache, limits)?;
    let pieces = workers.pieces(points, points.len() as u64, |_, piece| {
        let colliders = scenes.colliders(Some(*world));
        let lowered = |&point: &[f64; 3]| {
            let (height_m, mut point) = (height_below(&colliders, frame.vector_in(point)), point);
            if let Some(height_m) = height_m {
                point[frame.up_axis()] = frame.length_out(height_m);
            }
            // Adding zero clears -0.0, which the wire does not carry.
            (point.map(|part| part + 0.0), height_m.is_some())
        };
        piece.iter().map(lowered).collect::<Vec<_>>()
    });
    let (points, found) = pieces.into_iter().flatten().unzip();
    Ok(GroundAtResponse { points, found })
}

fn height_below(colliders: &Colliders, point: Vec3) -> Option<f64> {
    let look = |from_m: f64, reach_m: f64| {
        let (_, depth_m) = colliders.cast(point.xy().push(from_m), -Vec3::z(), reach_m)?;
        Some(from_m - depth_m)
    };
    let top_m = point.z + RESTING_M;
    let rough_m = look(top_m, DEEPEST_M)?;
    look(top_m.min(rough_m + SECOND_LOOK_M), 2.0 * SECOND_LOOK_M).or(Some(rough_m))
}
