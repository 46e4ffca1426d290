//! One thing that can be seen, and its proxy for culling.

use std::ops::Deref;
use std::sync::OnceLock;

use super::adaptation::{Adaptation, luminance_cd_m2};
use super::bound::SightBound;
use super::colour::ColourContrast;
use super::flashes::LitSpan;
use super::lamp::Lamp;
use super::parts::{PlacedPart, place_parts};
use super::spot::Spot;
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
    /// What a beam adds to a spot, as a share of the rest.
    pub beam_contrast: f64,
}

impl Illumination {
    pub fn new(illuminance_lx: f64) -> Self {
        let adaptation = Adaptation::to(luminance_cd_m2(illuminance_lx));
        Self { illuminance_lx, adaptation, beam_contrast: 0.0 }
    }
}

pub struct Target<'a> {
    pub entity: HeldEntity<'a>,
    pub body: Cuboid,
    base: Vec3,
    pub(super) radius_m: f64,
    pub velocity: Vec3,
    /// None for a plain box, as most are.
    form: Option<Box<Form>>,
    /// The view fills in these two when they are first needed.
    pub(super) illumination: OnceLock<Illumination>,
    pub(super) bound: OnceLock<SightBound>,
    /// Where it is a light with a duration.
    pub lit: Option<LitSpan>,
    checksums: OnceLock<[u32; 3]>,
}

/// What makes a target more than a grey box.
#[derive(Default)]
struct Form {
    parts: Vec<PlacedPart>,
    colours: Option<ColourContrast>,
    /// Where it is a light or the spot of one. The index is among the view's lamps.
    lamp: Option<Lamp>,
    lamp_index: Option<usize>,
    spot: Option<Spot>,
}

impl<'a> Target<'a> {
    #[inline]
    pub fn new(entity: HeldEntity<'a>, frame: Frame) -> Self {
        let (mut body, mut form) = (entity.body(frame), None);
        if !entity.parts.is_empty() || entity.background.is_some() {
            let colours = entity.background.map(|it| ColourContrast::new(entity.color, it));
            let form = form.insert(Box::new(Form { colours, ..Form::default() }));
            if !entity.parts.is_empty() {
                (form.parts, body) = place_parts(&entity, frame);
            }
        }
        Self {
            body,
            base: frame.vector_in(entity.position),
            radius_m: body.radius(),
            velocity: frame.vector_in(entity.velocity),
            form,
            illumination: OnceLock::new(),
            bound: OnceLock::new(),
            lit: None,
            checksums: OnceLock::new(),
            entity,
        }
    }

    /// The housing of a light, which is the view's lamp at `index`.
    pub fn of_light(light: &Light, index: usize, frame: Frame, ambient_lx: f64) -> Self {
        let housing = HeldEntity::Owned(Box::new(Lamp::housing(light, frame, ambient_lx)));
        Self::new(housing, frame).with_lamp(Lamp::new(light, frame), Some(index))
    }

    pub fn with_lamp(self, lamp: Lamp, lamp_index: Option<usize>) -> Self {
        let form = Form { lamp: Some(lamp), lamp_index, ..Form::default() };
        Self { form: Some(Box::new(form)), ..self }
    }

    /// The spot that this lamp throws. It has the lamp's id.
    pub fn with_spot(&self, spot: Spot, frame: Frame) -> Self {
        let Entity { id, world, ref kind, .. } = *self.entity;
        let (position, body) = (frame.vector_out(spot.centre), spot.shape());
        let entity =
            Entity { id, world, position, kind: kind.clone(), contrast: 0.0, ..Entity::default() };
        let (lamp, lamp_index) = (self.lamp().copied(), self.lamp_index());
        Self {
            body,
            radius_m: body.radius(),
            form: Some(Box::new(Form { lamp, lamp_index, spot: Some(spot), ..Form::default() })),
            lit: self.lit,
            ..Self::new(HeldEntity::Owned(Box::new(entity)), frame)
        }
    }

    /// Where it is a light, or the spot of one.
    #[inline]
    pub fn lamp(&self) -> Option<&Lamp> {
        self.form.as_ref()?.lamp.as_ref()
    }

    #[inline]
    pub(super) fn lamp_index(&self) -> Option<usize> {
        self.form.as_ref()?.lamp_index
    }

    #[inline]
    pub fn spot(&self) -> Option<&Spot> {
        self.form.as_ref()?.spot.as_ref()
    }

    #[inline]
    pub fn is_lamp(&self) -> bool {
        self.lamp().is_some() && self.spot().is_none()
    }

    #[inline]
    pub(super) fn parts(&self) -> &[PlacedPart] {
        self.form.as_ref().map_or(&[], |form| &form.parts)
    }

    /// Its parts, or else its one box.
    pub(super) fn shapes(&self) -> impl Iterator<Item = &Cuboid> {
        let whole = self.parts().is_empty().then_some(&self.body);
        self.parts().iter().map(|part| &part.shape).chain(whole)
    }

    #[inline]
    pub(super) fn colours(&self) -> Option<&ColourContrast> {
        self.form.as_ref()?.colours.as_ref()
    }

    /// Of luminance, in even light. That of a spot is known once it is lit.
    #[inline]
    pub fn contrast(&self) -> f64 {
        match (self.colours(), self.spot()) {
            (Some(colours), _) => colours.grey,
            (_, Some(_)) => self.illumination.get().map_or(0.0, |light| light.beam_contrast),
            _ => self.entity.contrast.abs(),
        }
    }

    /// The area of its silhouette. Parts that hide each other count twice, up to the box round all.
    #[inline]
    pub(super) fn projected_area(&self, toward: Vec3) -> f64 {
        let whole_m2 = self.body.projected_area(toward);
        match self.parts() {
            [] => whole_m2,
            parts => whole_m2.min(parts.iter().map(|it| it.shape.projected_area(toward)).sum()),
        }
    }

    /// Its point that is nearest to `point`.
    pub(super) fn nearest(&self, point: Vec3) -> Vec3 {
        let nearest = self.shapes().map(|shape| shape.nearest(point));
        nearest.min_by(|a, b| (a - point).norm().total_cmp(&(b - point).norm())).unwrap_or(point)
    }

    /// Saves working out again the adaptation to its own light.
    #[inline]
    pub(super) fn adaptation_to(&self, luminance: f64) -> Adaptation {
        match self.illumination.get() {
            Some(own) if luminance_cd_m2(own.illuminance_lx) == luminance => own.adaptation,
            _ => Adaptation::to(luminance),
        }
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
        self.lamp().and_then(|lamp| lamp.carrier)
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
    pub fn new(index: usize, target @ Target { body, entity, .. }: &Target) -> Self {
        let is_plain = !entity.in_scene && target.parts().is_empty();
        let half = body.bounds().high - body.centre;
        let half_size_m = [half.x.max(half.y) as f32, half.z as f32];
        Self {
            centre: body.centre,
            span_m: body.half_size.sum(),
            half_size_m: if is_plain { half_size_m } else { NEVER_HIDDEN },
            index: index as u32,
        }
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::around(self.centre, Vec3::repeat(self.span_m))
    }
}
