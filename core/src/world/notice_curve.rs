//! A designer's curve of the seconds that noticing takes, against distance.

use crate::base::error::{Result, Within, invalid};
use crate::base::validate::{between, positive, up_to};

const MOST_POINTS: usize = 64;

pub(super) fn notice_curve(points: &Vec<[f64; 2]>) -> Result<()> {
    up_to(MOST_POINTS, |[distance, seconds]: &[f64; 2]| {
        positive(1e9)(distance).within("distance")?;
        between(0.0, 1e6)(seconds).within("seconds")
    })(points)?;
    for (row, [[nearer, sooner], [distance, seconds]]) in (1..).zip(points.array_windows()) {
        let problem = if distance <= nearer {
            format!("distances must rise, but {distance} follows {nearer}")
        } else if seconds < sooner {
            format!("seconds must not fall, but {seconds} follows {sooner}")
        } else {
            continue;
        };
        return Err(invalid(problem)).within_row("", row);
    }
    Ok(())
}

/// Straight lines from (0, 0) through the points, of which the last goes on for ever.
pub fn seconds_to_notice(points: &[[f64; 2]], distance: f64) -> f64 {
    let above = points.partition_point(|point| point[0] < distance).min(points.len() - 1);
    let [nearer, sooner] = above.checked_sub(1).map_or([0.0; 2], |below| points[below]);
    let [further, later] = points[above];
    // The order keeps a tiny gap between two distances from giving infinity times zero.
    (sooner + (later - sooner) * (distance - nearer) / (further - nearer)).min(f32::MAX.into())
}
