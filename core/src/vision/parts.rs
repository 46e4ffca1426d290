//! An entity that is made of several boxes.

use std::sync::OnceLock;

use super::exposure::Exposure;
use crate::geometry::{Axes, Bounds, Cuboid, Vec3};
use crate::world::{Entity, Frame, Part};

pub struct PlacedPart {
    pub shape: Cuboid,
    /// The view fills this in when it is first needed.
    pub illuminance_lx: OnceLock<f64>,
}

/// The entity's parts, and the box along its own axes that holds them all.
pub fn place_parts(entity: &Entity, frame: Frame) -> (Vec<PlacedPart>, Cuboid) {
    let (base, axes) = (frame.vector_in(entity.position), frame.axes_in(entity.forward, entity.up));
    let local = |&Part { center, size, forward, up }: &Part| {
        Cuboid::new(frame.vector_in(center), frame.axes_in(forward, up), frame.size_in(size))
    };
    let placed = |part: Cuboid| {
        let [forward, left, up] =
            [part.axes.forward, part.axes.left, part.axes.up].map(|it| axes.global(it));
        let (centre, axes) = (base + axes.global(part.centre), Axes { forward, left, up });
        PlacedPart { shape: Cuboid { centre, axes, ..part }, illuminance_lx: OnceLock::new() }
    };
    let hull = entity.parts.iter().fold(Bounds::EMPTY, |hull, it| hull.union(&local(it).bounds()));
    (
        entity.parts.iter().map(local).map(placed).collect(),
        Cuboid::new(base + axes.global(hull.centre()), axes, hull.high - hull.low),
    )
}

/// Adds up what shows of each part.
#[derive(Default)]
pub struct PartSum {
    whole_m2: f64,
    shown_m2: f64,
    passed_m2: f64,
    lit_lm: f64,
    /// The part of which most shows, with that area, and the first that is hidden at all.
    plainest: Option<(f64, Exposure)>,
    hidden: Option<Exposure>,
}

impl PartSum {
    pub fn add(
        &mut self,
        part: &Cuboid,
        toward: Vec3,
        exposure: Exposure,
        lux: impl FnOnce() -> f64,
    ) {
        let area_m2 = part.projected_area(toward);
        let shown_m2 = area_m2 * exposure.share;
        self.whole_m2 += area_m2;
        if shown_m2 > 0.0 {
            self.shown_m2 += shown_m2;
            self.passed_m2 += shown_m2 * exposure.transmission;
            self.lit_lm += shown_m2 * lux();
        }
        if self.plainest.is_none_or(|(most_m2, _)| shown_m2 > most_m2) {
            self.plainest = Some((shown_m2, exposure));
        }
        self.hidden = self.hidden.or((exposure.share < 1.0).then_some(exposure));
    }

    /// None without any parts.
    pub fn exposure(&self) -> Option<Exposure> {
        let (_, plainest) = self.plainest?;
        Some(Exposure {
            share: self.shown_m2 / self.whole_m2,
            transmission: self.per_area(self.passed_m2).unwrap_or(0.0),
            blocker: self.hidden.and_then(|it| it.blocker),
            ..plainest
        })
    }

    /// The mean light on what shows, if anything does.
    pub fn illuminance_lx(&self) -> Option<f64> {
        self.per_area(self.lit_lm)
    }

    fn per_area(&self, sum: f64) -> Option<f64> {
        (self.shown_m2 > 0.0).then(|| sum / self.shown_m2)
    }
}
