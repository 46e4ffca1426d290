//! Whether a remembered thing would show, were it still where it is believed to be.
//!
//! The constants are Limen's own.

use super::api::SightReason;
use super::eye::Eye;
use super::lamp::Lamp;
use super::pair::{PairScratch, SightPair};
use super::target::{HeldEntity, Target};
use super::view::Viewpoint;
use crate::geometry::{Segment, Vec3};
use crate::state::saved::{Appearance, Triple};
use crate::world::{Entity, Frame, Level, Light};

/// To be sure that a thing is not there, the agent must be able to see this share of its place.
const LEAST_EXPOSURE: f64 = 0.5;
/// And the thing would have to be this far above its threshold.
const LEAST_STRENGTH: f64 = 1.5;

/// That of a spot may be greater, but no state holds more.
const MOST_CONTRAST: f64 = 1e9;

/// What the eyes can tell of a place.
#[derive(Clone, Copy, PartialEq)]
pub enum Prospect {
    /// The thing would be plain to see.
    Open,
    /// A box, a body, smoke, darkness or glare would conceal it.
    Concealed,
    /// Nothing can be told from where the agent stands and looks.
    Unobserved,
}

/// A thing as it is remembered.
pub struct Expected<'a> {
    pub id: i64,
    /// Of its base.
    pub position: Vec3,
    pub appearance: &'a Appearance,
    pub carrier: Option<i64>,
}

impl Target<'_> {
    /// How it looks to `eye`.
    pub fn appearance(&self, eye: &Eye) -> Appearance {
        let (entity, axes) = (&self.entity, self.body.axes);
        let is_turned = entity.forward.is_some() || entity.up.is_some() || self.spot().is_some();
        let is_sized = entity.size.is_some() || !entity.parts.is_empty() || self.spot().is_some();
        Appearance {
            size_m: is_sized.then(|| (self.body.half_size * 2.0).into()),
            forward: is_turned.then(|| axes.forward.into()),
            up: entity.up.map(|_| axes.up.into()),
            contrast: self.contrast().min(MOST_CONTRAST) as f32,
            illuminance_lx: entity.illuminance.map(|lux| lux.abs() as f32),
            intensity_cd: self
                .lamp()
                .filter(|_| self.is_lamp())
                .map(|lamp| lamp.intensity_towards_cd(eye.position) as f32),
            in_scene: entity.in_scene,
        }
    }
}

impl Expected<'_> {
    fn target(&self, world: i64) -> Target<'static> {
        let Self { id, position, appearance, carrier } = *self;
        let vector = |it: Option<Triple>| it.map(|it| Vec3::from(it).into());
        let entity = Entity {
            id,
            world,
            position: position.into(),
            size: vector(appearance.size_m),
            forward: vector(appearance.forward),
            up: vector(appearance.up),
            contrast: appearance.contrast.into(),
            illuminance: appearance.illuminance_lx.map(f64::from),
            in_scene: appearance.in_scene,
            ..Entity::default()
        };
        let target = Target::new(HeldEntity::Owned(Box::new(entity)), Frame::Ros);
        let Some(intensity_cd) = appearance.intensity_cd else { return target };
        let (position, intensity) = (target.body.centre.into(), intensity_cd.into());
        let light = Light { id, world, position, intensity, carrier, ..Light::default() };
        target.with_lamp(Lamp::new(&light, Frame::Ros), None)
    }
}

impl Viewpoint<'_, '_> {
    /// It puts the remembered thing in its place, and looks at it as at any other.
    pub fn prospect(self, expected: &Expected, luck: f64) -> Prospect {
        let Self { view, eye } = self;
        let target = expected.target(eye.agent.world);
        let line = Segment { from: eye.position, to: target.body.centre };
        if line.span().norm() > eye.range_m
            || !eye.covers(&target.body)
            || view.scenes.scene_blocks(&Segment { to: target.body.approach(&line), ..line })
        {
            return Prospect::Unobserved;
        }
        view.light_imagined(&target);
        let pair = SightPair::new(view, eye, &target);
        let Some(look) = pair.look(None, true, &|_| luck, &mut PairScratch::default()) else {
            return Prospect::Unobserved;
        };
        let is_plain = look.exposure() >= LEAST_EXPOSURE
            && look.resolution.strength(Level::Detected) >= LEAST_STRENGTH;
        match look.reason {
            SightReason::Seen if is_plain => Prospect::Open,
            SightReason::HiddenByBox
            | SightReason::HiddenByBody
            | SightReason::HiddenByVolume
            | SightReason::TooDark
            | SightReason::Dazzled
            | SightReason::Unadapted => Prospect::Concealed,
            _ => Prospect::Unobserved,
        }
    }
}
