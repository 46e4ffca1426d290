//! LineOfSight: whether anything opaque lies between two points.

use super::occluders::{Capsule, OccluderSet};
use crate::base::error::{Result, Within, invalid};
use crate::base::limits::check_limit;
use crate::base::reflect::{Record, record};
use crate::base::validate::{each, valid, vector};
use crate::context::Context;
use crate::geometry::bvh::{BATCH_RAYS, RayBatch};
use crate::geometry::{Segment, SpatialIndex};
use crate::scene::PlacedScene;
use crate::world::{Environment, Frame};

record! {
    /// Asks which segments are clear of opaque triangles and boxes.
    pub struct LineOfSightRequest {
        /// The axes and unit of the points.
        frame: Frame;
        /// The level.
        scenes: Vec<PlacedScene> => each(valid);
        /// Only its boxes matter here.
        environment: Environment => valid;
        /// The world whose boxes count.
        world: i64;
        /// One end of each segment, or one point for all.
        origins: Vec<[f64; 3]> => each(vector);
        /// The other end of each segment, or one point for all.
        targets: Vec<[f64; 3]> => each(vector);
    }
}

record! {
    /// The answer to [`LineOfSightRequest`].
    pub struct LineOfSightResponse {
        /// For each segment, whether it is clear.
        clear: Vec<bool>;
    }
}

pub fn line_of_sight(
    request: &LineOfSightRequest,
    context: &Context,
) -> Result<LineOfSightResponse> {
    let LineOfSightRequest { frame, origins, targets, world, .. } = request;
    let count = match (origins.len(), targets.len()) {
        (1, count) | (count, 1) => count,
        (count, other) if count == other => count,
        (count, other) => {
            return Err(invalid(format_args!("has {other} rows, but origins has {count}")))
                .within("targets");
        }
    };
    check_limit!(context.limits, pairs, count)?;
    request.validate()?;
    let scenes = context.place_scenes(*frame, &request.scenes, &request.environment)?;
    let (no_bodies, has_boxes) =
        (SpatialIndex::default(), !scenes.boxes.get(*world).items().is_empty());
    let point =
        |points: &[[f64; 3]], row: usize| frame.vector_in(points[row.min(points.len() - 1)]);
    let longer = if origins.len() == count { origins } else { targets };
    let pieces = context.workers.pieces(longer, count as u64, |first, piece| {
        let (mut occluders, mut batch) = (OccluderSet::default(), RayBatch::default());
        let (mut lines, mut clear) = (Vec::new(), Vec::with_capacity(piece.len()));
        let mut passes_boxes = |line: &Segment| {
            let capsule = Capsule { world: *world, axis: *line, radius_m: 0.0 };
            occluders.gather(&scenes, &no_bodies, &capsule, [None; 2]);
            occluders.blocker(line, false).is_none()
        };
        let end = first + piece.len();
        for start in (first..end).step_by(BATCH_RAYS) {
            let line = |row| Segment { from: point(origins, row), to: point(targets, row) };
            lines.clear();
            lines.extend((start..end.min(start + BATCH_RAYS)).map(line));
            let blocked = scenes.scene_blocks_each(&lines, &mut [], &mut batch);
            let is_clear = |(n, line)| blocked >> n & 1 == 0 && (!has_boxes || passes_boxes(line));
            clear.extend(lines.iter().enumerate().map(is_clear));
        }
        clear
    });
    Ok(LineOfSightResponse { clear: pieces.concat() })
}
