//! LightAt: the light that falls on points.

use super::lighting::LightScratch;
use super::site::Site;
use super::view::{View, ViewRequest};
use crate::base::error::Result;
use crate::base::limits::check_limit;
use crate::base::reflect::{Record, record};
use crate::base::validate::{each, valid, vector};
use crate::context::Context;
use crate::runtime::cancellation::stop_if_cancelled;
use crate::scene::PlacedScene;
use crate::world::{Environment, Frame};

record! {
    /// Asks how much light falls on each point.
    pub struct LightAtRequest {
        /// The axes and unit of the points.
        frame: Frame;
        /// The level, which casts shadows.
        scenes: Vec<PlacedScene> => each(valid);
        /// The light, and the boxes and volumes that shade it. Lights with a duration are on.
        environment: Environment => valid;
        /// The world whose lights, boxes and volumes count.
        world: i64;
        /// Where to measure.
        points: Vec<[f64; 3]> => each(vector);
    }
}

record! {
    /// The answer to [`LightAtRequest`].
    pub struct LightAtResponse {
        /// For each point, in lux, on a surface that faces each light.
        illuminance: Vec<f64>;
    }
}

pub fn light_at(request: &LightAtRequest, context: &Context) -> Result<LightAtResponse> {
    let LightAtRequest { frame, world, ref scenes, ref environment, ref points } = *request;
    check_limit!(context.limits, rows, points.len())?;
    request.validate()?;
    let scenes = context.place_scenes(frame, scenes, environment)?;
    let unpeopled =
        ViewRequest { frame, entities: &[], environment, exposures: &[], flashes: None };
    let view = View::new(&unpeopled, &[], &scenes, context)?;
    let rays = points.len() as u64 * view.lighting.ray_count(world) as u64;
    check_limit!(context.limits, pairs, rays)?;
    let pieces = context.workers.pieces(points, rays, |_, piece| {
        let (shadows, mut scratch) = (view.shadows(world), LightScratch::default());
        let measure = |&point: &[f64; 3]| {
            stop_if_cancelled();
            let colliders = scenes.colliders(None);
            let point = colliders.off_faces(colliders.surfaced(frame.vector_in(point)));
            view.lighting.at(&Site::in_air(point), usize::MAX, &shadows, &mut scratch, |_, _| ())
        };
        piece.iter().map(measure).collect::<Vec<_>>()
    });
    Ok(LightAtResponse { illuminance: pieces.concat() })
}
