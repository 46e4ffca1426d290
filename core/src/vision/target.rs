//! One thing that can be seen, and its proxy for culling.

use std::ops::Deref;
use std::sync::OnceLock;

use super::flashes::LitSpan;
use super::lamp::Lamp;
use super::resolution::{Adaptation, DetailBound};
use crate::base::reflect::Choice;
use crate::geometry::{Bounds, Cuboid, Vec3};
use crate::world::{Attribute, Entity, Frame, Light};

/// Like a `Cow`, but as small as a reference, since there is one for every entity at every call.
pub enum HeldEntity<'a> {
    Borrowed(&'a Entity),
    Owned(Box<Entity>),
}

impl Deref for HeldEntity<'_> {
    type Target = Entity;

    #[inline]
    fn deref(&self) -> &Entity {
        match self {
            Self::Borrowed(entity) => entity,
            Self::Owned(entity) => entity,
        }
    }
}

/// The light on a target.
#[derive(Clone, Copy)]
pub struct Illumination {
    pub illuminance_lx: f64,
    /// Of a naked eye that looks at it.
    pub adaptation: Adaptation,
}

impl Illumination {
    pub fn new(illuminance_lx: f64) -> Self {
        Self { illuminance_lx, adaptation: Adaptation::to_illuminance(illuminance_lx) }
    }

    /// Of an eye whose goggles brighten the scene by `light_gain`.
    #[inline]
    pub fn adaptation_with(&self, light_gain: f64) -> Adaptation {
        if light_gain == 1.0 {
            self.adaptation
        } else {
            Adaptation::to_illuminance(self.illuminance_lx * light_gain)
        }
    }
}

pub struct Target<'a> {
    pub entity: HeldEntity<'a>,
    pub body: Cuboid,
    base: Vec3,
    pub(super) radius_m: f64,
    pub velocity: Vec3,
    /// Where the target is a light.
    pub lamp: Option<Box<Lamp>>,
    /// The view fills in these two when they are first needed.
    pub(super) illumination: OnceLock<Illumination>,
    pub(super) detail_bound: OnceLock<DetailBound>,
    /// Where it is a light with a duration.
    pub lit: Option<LitSpan>,
    checksums: OnceLock<[u32; 3]>,
}

impl<'a> Target<'a> {
    #[inline]
    pub fn new(entity: HeldEntity<'a>, frame: Frame) -> Self {
        let body = entity.body(frame);
        Self {
            body,
            base: frame.vector_in(entity.position),
            radius_m: body.radius(),
            velocity: frame.vector_in(entity.velocity),
            lamp: None,
            illumination: OnceLock::new(),
            detail_bound: OnceLock::new(),
            lit: None,
            checksums: OnceLock::new(),
            entity,
        }
    }

    /// The housing of a light.
    pub fn of_light(light: &Light, frame: Frame) -> Self {
        let housing = HeldEntity::Owned(Box::new(Lamp::housing(light, frame)));
        Self { lamp: Some(Box::new(Lamp::new(light, frame))), ..Self::new(housing, frame) }
    }

    /// For each level from 1, a checksum of what it reveals, in whatever order that is listed.
    pub fn checksums(&self) -> &[u32; 3] {
        self.checksums.get_or_init(|| {
            let Entity { kind, team, attributes, .. } = &*self.entity;
            let hash = |text: &String| crc32fast::hash(text.as_bytes());
            let mut sums = [0, hash(kind), hash(team)];
            for Attribute { name, value, level } in attributes {
                let sum = &mut sums[level.index() - 1];
                let mut hasher = crc32fast::Hasher::new_with_initial(hash(name).rotate_left(1));
                hasher.update(value.as_bytes());
                *sum = sum.wrapping_add(hasher.finalize());
            }
            sums
        })
    }

    /// The entity that holds it, where it is a light.
    pub fn carrier(&self) -> Option<i64> {
        self.lamp.as_ref().and_then(|lamp| lamp.carrier)
    }

    /// The middle of its base.
    pub fn position(&self) -> Vec3 {
        self.base
    }
}

/// The little of a target that culling needs, so that many fit in the processor's cache.
pub struct CullProxy {
    pub centre: Vec3,
    /// No point of the body is further from its centre.
    pub span_m: f64,
    /// Half the width and height of an upright box round it.
    pub half_size_m: [f32; 2],
    /// Among the view's targets.
    pub index: u32,
}

/// The half size of what counts whether or not the level is in the way.
pub const NEVER_HIDDEN: [f32; 2] = [f32::INFINITY; 2];

impl CullProxy {
    pub fn new(index: usize, Target { body, entity, .. }: &Target) -> Self {
        let half = body.bounds().high - body.centre;
        let half_size_m = [half.x.max(half.y) as f32, half.z as f32];
        Self {
            centre: body.centre,
            span_m: body.half_size.sum(),
            half_size_m: if entity.in_scene { NEVER_HIDDEN } else { half_size_m },
            index: index as u32,
        }
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::around(self.centre, Vec3::repeat(self.span_m))
    }
}
