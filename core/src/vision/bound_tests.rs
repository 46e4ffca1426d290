//! No dimmer light, and no veil, lets an eye do better than the bound.

use super::adaptation::{Adaptation, Keenness};
use super::bound::SightBound;
use crate::world::Agent;

fn steps(from: f64, factor: f64, count: u32) -> impl Iterator<Item = f64> {
    (0..count).map(move |step| from * libm::pow(factor, f64::from(step)))
}

fn least_side_rad(luminance: f64, contrast: f64, keenness: Keenness, aside_deg: f64) -> f64 {
    let adaptation = Adaptation::to(luminance);
    adaptation.ricco_rad(keenness, aside_deg)
        / adaptation.for_detection(contrast, 0.0, keenness, aside_deg).excess().sqrt()
}

fn observers() -> impl Iterator<Item = (Keenness, f64)> {
    let keenness = |threshold_factor| Keenness::of(&Agent { threshold_factor, ..Agent::default() });
    let factors = [None, Some(0.2), Some(1.0), Some(6.0)];
    factors.into_iter().flat_map(move |it| [0.0, 10.0, 90.0, 600.0].map(|deg| (keenness(it), deg)))
}

#[test]
fn the_bound_for_even_light_holds_for_any_dimmer_light_and_any_veil() {
    let daylight = Adaptation::daylight();
    for (contrast, brightest) in
        steps(0.004, 1.9, 14).flat_map(|it| steps(1e-6, 2.3, 27).map(move |light| (it, light)))
    {
        let bound = SightBound::in_even_light(&Adaptation::to(brightest), &daylight, contrast);
        let dimmer = steps(brightest, 0.6, 8).map(|light| (light, contrast));
        let veiled = steps(1.0, 1.7, 16).map(|it| (brightest * it, contrast / it));
        for (luminance, reaching) in dimmer.chain(veiled) {
            for (keenness, aside_deg) in observers() {
                let side_rad = least_side_rad(luminance, reaching, keenness, aside_deg);
                let case = format!("{contrast} {brightest} {luminance} {aside_deg}");
                assert!(bound.side_rad(keenness, 1.0, aside_deg) <= side_rad, "{case}");
                let detail_rad =
                    Adaptation::to(luminance).detail_off_axis_rad(&daylight, reaching, aside_deg);
                assert!(bound.detail_rad(1.0, aside_deg) <= detail_rad, "{case}");
            }
        }
    }
}
