//! Prepare: builds scenes and surveys them ahead of the calls that would wait for that.

use super::space::Survey;
use crate::base::error::Result;
use crate::base::limits::{Limits, check_limit};
use crate::base::reflect::{Record, record};
use crate::base::validate::{each, valid};
use crate::context::Context;
use crate::scene::PlacedScene;
use crate::world::{Environment, Frame};

/// A scene or a tile takes about as long as this many rays.
const WORK_EACH: u64 = 1 << 16;
const SMALL_TRIANGLES: u64 = 500_000;

record! {
    /// Asks for all that later calls would work out about a level.
    pub struct PrepareRequest {
        /// The axes and unit of the scenes.
        frame: Frame;
        /// The level, as later calls will place it.
        scenes: Vec<PlacedScene> => each(valid);
    }
}

record! {
    /// The answer to [`PrepareRequest`].
    pub struct PrepareResponse {
        /// The tiles of the level's acoustic survey, whether they were built now or before.
        tile_count: u64;
        /// What they take of the limit `cache_bytes`.
        survey_bytes: u64;
    }
}

pub fn prepare(request: &PrepareRequest, context: &Context) -> Result<PrepareResponse> {
    let (PrepareRequest { frame, scenes }, Context { limits, workers, cache }) = (request, context);
    check_limit!(limits, scenes, scenes.len())?;
    request.validate()?;
    // Large scenes take too much memory to build side by side. They, and bad ones, are left to be
    // placed, which also checks the limits in order.
    let small = Limits { triangles: limits.triangles.min(SMALL_TRIANGLES), ..limits.clone() };
    workers.pieces(scenes, scenes.len() as u64 * WORK_EACH, |_, piece| {
        let mut given = piece.iter().filter_map(|placed| placed.scene.as_ref());
        let mut bytes = 0;
        given.all(|scene| {
            bytes += cache.load(scene, *frame, &small).map_or(0, |built| built.bytes() as u64);
            bytes <= limits.scene_bytes / scenes.len() as u64 * piece.len() as u64
        })
    });
    let scenes = context.place_scenes(*frame, scenes, &Environment::default())?;
    let (survey, mut tiles) = (Survey::new(&scenes), Vec::new());
    survey.tiling.each_claim(|id| {
        tiles.push(id);
        check_limit!(limits, tiles, tiles.len())
    })?;
    let bytes = workers.pieces(&tiles, tiles.len() as u64 * WORK_EACH, |_, piece| {
        piece.iter().map(|&id| survey.surveyed(id).bytes() as u64).sum::<u64>()
    });
    Ok(PrepareResponse { tile_count: tiles.len() as u64, survey_bytes: bytes.into_iter().sum() })
}
