//! Barriers, ground and foliage, after ISO 9613-2:1996. Each gives a factor on power.
//!
//! The standard is for sound that travels downwind. `refraction.rs` has other conditions.

use fearless_simd::{Level as SimdLevel, dispatch};

use crate::geometry::{Segment, Vec3};
use crate::math::bands::{BANDS, Bands, CENTRES_HZ, OCTAVES, Octaves, bands_of};
use crate::math::exp_log::powers;

/// The standard begins at 63 Hz. That lower bands are screened as that one is, is Limen's own.
const LONGEST_WAVE_M: f64 = 5.5;
/// An edge that clears the line by a longer detour than this screens nothing.
pub const LIT_DETOUR_M: f64 = LONGEST_WAVE_M / 10.0;
/// What passes an edge that just touches the line: a loss of 4.8 dB.
pub const GRAZING: f64 = 1.0 / 3.0;
/// In dense foliage (Table A.1).
const FOLIAGE_DB_PER_M: Octaves = [0.02, 0.03, 0.04, 0.05, 0.06, 0.08, 0.09, 0.12];
/// The table goes no deeper.
const DEEPEST_FOLIAGE_M: f64 = 200.0;
/// The most that one edge divides power by: 20 dB.
const ONE_EDGE_CAP: f64 = 100.0;
/// Raises that to 25 dB as C3 goes from 1 to 3. The blend between the two caps is Limen's own.
const CAP_PER_C3: f64 = 108.0;

/// Equation 14. The detour is negative where the line is clear. `spacing_m` lies between the
/// first edge and the last, and raises the cap of 20 dB for one edge towards 25 dB for two.
pub fn screening(detour_m: f64, spacing_m: f64, sound_speed_m_s: f64) -> Bands {
    let (mut passed, centres_hz) = ([0.0; BANDS], &*CENTRES_HZ);
    dispatch!(SimdLevel::new(), _simd => {
        for (passed, hz) in passed.iter_mut().zip(centres_hz) {
            let waves_per_m = (hz * sound_speed_m_s.recip()).max(1.0 / LONGEST_WAVE_M);
            let spacing = (spacing_m * waves_per_m) * (spacing_m * waves_per_m);
            let c3 = (spacing + 25.0) / (spacing * (1.0 / 3.0) + 25.0);
            let loss = 3.0 + 20.0 * c3 * detour_m * waves_per_m;
            *passed = 1.0 / loss.max(1.0).min(ONE_EDGE_CAP + CAP_PER_C3 * (c3 - 1.0));
        }
    });
    passed
}

/// What passes the bends of a taut route. The standard knows two edges; each further one takes
/// what it would alone, beyond its loss at grazing. `bowing` is the share of the downwind
/// correction that applies.
pub fn route_screening(points: &[Vec3], length_m: f64, bowing: f64, sound_speed_m_s: f64) -> Bands {
    let [from, first, .., to] = *points else { return [1.0; BANDS] };
    let (near_m, far_m) = ((first - from).norm(), (to - points[points.len() - 2]).norm());
    let direct_m = (to - from).norm();
    let detour_m = (length_m - direct_m).max(1e-12);
    // Equation 18: downwind, sound curves down over a barrier.
    let bow_m = (near_m * far_m * direct_m / (2.0 * detour_m)).sqrt();
    let weather =
        if bowing > 0.0 { bowing * libm::exp(-bow_m / 2000.0) + (1.0 - bowing) } else { 1.0 };
    let mut passed =
        screening(detour_m * weather, (length_m - near_m - far_m).max(0.0), sound_speed_m_s);
    if points.len() > 4 {
        let own_m =
            |it: &[Vec3]| (it[1] - it[0]).norm() + (it[2] - it[1]).norm() - (it[2] - it[0]).norm();
        let mut detours_m: Vec<f64> = points.windows(3).map(own_m).collect();
        detours_m.sort_by(|a, b| b.total_cmp(a));
        for &detour_m in &detours_m[2..] {
            let alone = screening(detour_m, 0.0, sound_speed_m_s);
            passed.iter_mut().zip(alone).for_each(|(passed, alone)| *passed *= alone / GRAZING);
        }
    }
    passed
}

/// Flat ground.
#[derive(Clone, Copy)]
pub struct Ground {
    /// G: 0 is hard and 1 is porous.
    pub porosity: f64,
    pub height_m: f64,
}

impl Ground {
    /// Table 3, of which `share` counts.
    pub fn gain(&self, line: &Segment, share: f64) -> Bands {
        let (g, distance_m) = (self.porosity, line.span().xy().norm());
        let heights_m = [line.from, line.to].map(|end| (end.z - self.height_m).max(0.0));
        let (near, far) =
            (-libm::expm1(-distance_m / 50.0), -libm::expm1(-2.8e-6 * distance_m * distance_m));
        let [source, listener] = heights_m.map(|h| {
            let bell = |rate: f64, h: f64| libm::exp(-rate * h * h);
            let dips = [
                3.0 * bell(0.12, h - 5.0) * near + 5.7 * bell(0.09, h) * far,
                8.6 * bell(0.09, h) * near,
                14.0 * bell(0.46, h) * near,
                5.0 * bell(0.9, h) * near,
            ];
            let dip = |octave: usize| dips.get(octave - 1).unwrap_or(&0.0);
            std::array::from_fn::<_, OCTAVES, _>(|n| {
                if n == 0 { -1.5 } else { -1.5 + g * (1.5 + dip(n)) }
            })
        });
        let middle = (1.0 - 30.0 * (heights_m[0] + heights_m[1]) / distance_m.max(1e-9)).max(0.0);
        let loss_db = std::array::from_fn(|n| {
            source[n] + listener[n] - 3.0 * middle * if n == 0 { 1.0 } else { 1.0 - g }
        });
        powers(&bands_of(&loss_db).map(|loss_db| -loss_db * share), 0.0)
    }
}

/// Equation 12: over a barrier the greater loss counts, not both. What the ground adds fades as
/// the edge comes up to the line.
pub fn screening_over_ground(screen: f64, ground: f64) -> f64 {
    let lit = ((screen - GRAZING) / (1.0 - GRAZING)).max(0.0);
    if ground > 1.0 { screen * (1.0 + (ground - 1.0) * lit) } else { screen.min(ground) }
}

pub fn foliage_gain(depth_m: f64) -> Bands {
    powers(&bands_of(&FOLIAGE_DB_PER_M).map(|loss| -loss * depth_m.min(DEEPEST_FOLIAGE_M)), 0.0)
}
