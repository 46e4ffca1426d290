//! What the head, outer ear and middle ear do to sound.

use std::sync::LazyLock;

use crate::geometry::Vec3;
use crate::math::arcsine::arcsine_rad;
use crate::math::bands::{Bands, CENTRES_HZ, power, product};
use crate::math::curve::Curve;
use crate::math::table::table;

const AZIMUTH_STEP_DEG: usize = 5;
/// KEMAR's responses are too short to trust below this. Limen's own.
const TRUSTED_HZ: f64 = 200.0;
/// The head's shadow fades to nothing by this. Limen's own.
const SHADOWLESS_HZ: f64 = 50.0;

static CURVES: LazyLock<[Curve; 3]> = LazyLock::new(|| {
    ["free_field_to_eardrum_db", "diffuse_field_to_eardrum_db", "middle_ear_db"]
        .map(|name| table!("ear_transfer").column(name))
});

/// From a frontal free field to the cochlea (ISO 532-2).
pub fn frontal_gain_db(hz: f64) -> f64 {
    let [frontal, _, middle] = &*CURVES;
    frontal.at(hz) + middle.at(hz)
}

/// The same as a factor on the power in each band.
pub fn frontal_gain() -> &'static Bands {
    static GAIN: LazyLock<Bands> =
        LazyLock::new(|| CENTRES_HZ.map(|hz| power(frontal_gain_db(hz))));
    &GAIN
}

/// From a diffuse field to the cochlea (ISO 532-2).
pub fn diffuse_gain() -> &'static Bands {
    static GAIN: LazyLock<Bands> = LazyLock::new(|| {
        let [_, diffuse, middle] = &*CURVES;
        CENTRES_HZ.map(|hz| power(diffuse.at(hz) + middle.at(hz)))
    });
    &GAIN
}

/// To one cochlea, by azimuth towards that ear (Gardner & Martin 1994).
static BY_AZIMUTH: LazyLock<Vec<Bands>> = LazyLock::new(|| {
    let table = table!("ear_direction");
    let fade = Curve::new([(SHADOWLESS_HZ, 0.0), (TRUSTED_HZ, 1.0)].into_iter());
    let gain = |azimuth_deg: usize| {
        let curve = table.row(&[&azimuth_deg.to_string()]);
        product(
            frontal_gain(),
            &CENTRES_HZ.map(|hz| power(curve.at(hz.max(TRUSTED_HZ)) * fade.at(hz))),
        )
    };
    (0..360).step_by(AZIMUTH_STEP_DEG).map(gain).collect()
});

/// To the left and the right cochlea, from a direction in the head's axes. Zero is ahead.
///
/// The table is for sources in the horizontal plane. A raised one lies on the same cone round the ears' axis as one
/// horizontal source in front and one behind, and takes a blend of the two.
#[inline(always)]
pub fn directional_gains(direction: Vec3) -> [Bands; 2] {
    const ROWS: usize = 360 / AZIMUTH_STEP_DEG;
    let off_axis = direction.xz().norm();
    let front = if off_axis > 0.0 { 0.5 + 0.5 * direction.x / off_axis } else { 1.0 };
    // Where the cone meets the horizontal plane ahead, in rows from a whole turn to the right.
    let lateral_deg = arcsine_rad(direction.y).to_degrees();
    let position = (360.0 + lateral_deg) / AZIMUTH_STEP_DEG as f64;
    let (below, rows) = (position as usize, &*BY_AZIMUTH);
    let above = position - below as f64;
    let [a, b, c, d] = [
        front * (1.0 - above),
        front * above,
        (1.0 - front) * (1.0 - above),
        (1.0 - front) * above,
    ];
    let mut gains = [[0.0; _]; 2];
    // The right ear is the mirror image of the left, as is what lies behind of what lies ahead.
    let sides = [[below, below + 1], [2 * ROWS - below, 2 * ROWS - below - 1]];
    for (gain, [first, second]) in gains.iter_mut().zip(sides) {
        let ahead = (&rows[first % ROWS], &rows[second % ROWS]);
        let behind = (&rows[(5 * ROWS / 2 - first) % ROWS], &rows[(5 * ROWS / 2 - second) % ROWS]);
        for (n, gain) in gain.iter_mut().enumerate() {
            *gain = ahead.0[n] * a + ahead.1[n] * b + (behind.0[n] * c + behind.1[n] * d);
        }
    }
    gains
}

/// To the better cochlea, from the best direction for each band.
pub fn best_gain() -> Bands {
    std::array::from_fn(|n| BY_AZIMUTH.iter().fold(diffuse_gain()[n], |best, it| best.max(it[n])))
}
