//! Adaptation to the dark. Light that has gone still veils the eye, as Crawford's equivalent
//! background, and that veil decays.
//!
//! Constants without a source are Limen's own.

use super::adaptation::luminance_cd_m2;
use super::lighting::LightScratch;
use super::view::Viewpoint;
use crate::math::exp_log::exponential;
use crate::state::saved;

/// The light that bleaches the eye fully.
const FULL_BLEACH_CD_M2: f64 = 1e4;
/// For the cones, the rods, the rods' slow part and the nerves. The first three are fitted to Pugh
/// (1975), as are the veils after a full bleach. The last is from Pattanaik et al. (2000).
const TIME_CONSTANTS_S: [f64; 4] = [43.0, 77.0, 310.0, 0.15];
const BLEACHED_CD_M2: [f64; 3] = [87.0, 4200.0, 0.028];
/// The cones take over from rods that are veiled by more than this.
const CONE_PLATEAU_CD_M2: f64 = 0.03;
/// Light that falls by less than this factor, as a flame's does, leaves no veil.
const UNNOTICED_FALL: f64 = 2.0;
/// The sun's own disc, beyond which nothing is worse.
const BLINDING_CD_M2: f64 = 1e9;
/// Far below the eye's own noise.
const NEGLIGIBLE_CD_M2: f64 = 1e-9;

/// What one agent's eyes carry from look to look.
#[derive(Clone, Copy, Debug)]
pub struct Afterglow {
    /// At its last look.
    luminance_cd_m2: f64,
    /// How far each of the four mechanisms is from where it would settle in that.
    lags_cd_m2: [f64; 4],
}

fn settled_cd_m2(luminance_cd_m2: f64) -> [f64; 4] {
    let bleach = (luminance_cd_m2 / FULL_BLEACH_CD_M2).min(1.0);
    let [cone, rod, slow] = BLEACHED_CD_M2;
    [cone * bleach, rod * bleach * bleach, slow * bleach * bleach, luminance_cd_m2]
}

impl Afterglow {
    /// The light is taken to have stayed as it was until now. Eyes with no past are used to it.
    pub fn after(
        earlier: Option<Self>,
        Viewpoint { view, eye }: Viewpoint,
        elapsed_s: f64,
    ) -> Self {
        let light = view.light_on_eye(eye, &mut LightScratch::default());
        let luminance_cd_m2 =
            luminance_cd_m2(light.illuminance_lx * eye.agent.light_gain).min(BLINDING_CD_M2);
        let mut lags_cd_m2 = [0.0; 4];
        let is_unsettled =
            |it: &Self| it.luminance_cd_m2 != luminance_cd_m2 || it.lags_cd_m2 != lags_cd_m2;
        if let Some(earlier) = earlier.filter(is_unsettled) {
            let [before, now] = [earlier.luminance_cd_m2, luminance_cd_m2].map(settled_cd_m2);
            lags_cd_m2 = std::array::from_fn(|n| {
                let decayed = earlier.lags_cd_m2[n] * exponential(-elapsed_s / TIME_CONSTANTS_S[n]);
                let lag = decayed + (before[n] - now[n]);
                if lag.abs() < NEGLIGIBLE_CD_M2 { 0.0 } else { lag }
            });
        }
        Self { luminance_cd_m2, lags_cd_m2 }
    }

    pub fn veil_cd_m2(&self) -> f64 {
        let settled = settled_cd_m2(self.luminance_cd_m2);
        let [cone, rod, slow, neural] = std::array::from_fn(|n| {
            (self.lags_cd_m2[n] - (UNNOTICED_FALL - 1.0) * settled[n]).max(0.0)
        });
        neural + cone + (rod + slow).min(CONE_PLATEAU_CD_M2)
    }
}

impl From<saved::Afterglow> for Afterglow {
    fn from(it: saved::Afterglow) -> Self {
        Self { luminance_cd_m2: it.luminance_cd_m2, lags_cd_m2: it.lags_cd_m2() }
    }
}

impl From<Afterglow> for saved::Afterglow {
    fn from(Afterglow { luminance_cd_m2, lags_cd_m2 }: Afterglow) -> Self {
        let [cone_cd_m2, rod_cd_m2, slow_rod_cd_m2, neural_cd_m2] = lags_cd_m2;
        Self { luminance_cd_m2, cone_cd_m2, rod_cd_m2, slow_rod_cd_m2, neural_cd_m2 }
    }
}
