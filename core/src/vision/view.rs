//! All that there is to see in one request, with the light that falls on it.

use std::collections::HashSet;
use std::sync::atomic::{AtomicU64, Ordering};

use super::adaptation::{Adaptation, DARKEST_CD_M2, luminance_cd_m2};
use super::api::PairExposure;
use super::bound::SightBound;
use super::eye::Eye;
use super::flashes::Shining;
use super::glare::EyeLight;
use super::kept_light::KeptLight;
use super::lamp::Lamp;
use super::lighting::{LightScratch, Lighting, Receiver, Source};
use super::occluders::BlockingBody;
use super::parts::PlacedPart;
use super::shadows::Shadows;
use super::site::Site;
use super::sky::Sky;
use super::spot::Spot;
use super::target::{CullProxy, HeldEntity, Illumination, Target};
use crate::base::error::{Result, Within, invalid};
use crate::base::limits::check_limit;
use crate::base::validate::sorted_by_unique;
use crate::context::Context;
use crate::scene::PlacedScenes;
use crate::world::{Agent, Entity, Environment, Frame, Light, PerWorld, Supplied};

pub struct View<'a> {
    /// By world and id. The spot of a beam comes right after its lamp.
    pub(super) targets: Vec<Target<'a>>,
    pub proxies: PerWorld<CullProxy>,
    pub scenes: &'a PlacedScenes,
    pub(super) bodies: PerWorld<BlockingBody>,
    pub(super) lighting: Lighting<'a>,
    lit_count: AtomicU64,
    pub(super) supplied: Supplied<f64>,
    pub(super) visual_range_m: f64,
    pub(super) clutter: f64,
    pub(super) ambient: Illumination,
    pub(super) daylight: Adaptation,
}

/// One eye, and all that there is for it to see.
#[derive(Clone, Copy)]
pub struct Viewpoint<'a, 'e> {
    pub view: &'a View<'a>,
    pub eye: &'e Eye<'e>,
}

/// The parts of a request that say what there is to see.
pub struct ViewRequest<'a> {
    pub frame: Frame,
    pub entities: &'a [Entity],
    pub environment: &'a Environment,
    pub exposures: &'a [PairExposure],
    /// Stands for the lights that have a duration. Without a clock it is None, and they are all on.
    pub flashes: Option<&'a [Shining]>,
}

impl<'a> View<'a> {
    pub fn new(
        request: &ViewRequest<'a>,
        agents: &[&Agent],
        scenes: &'a PlacedScenes,
        context: &Context,
    ) -> Result<Self> {
        let environment = request.environment;
        let entities =
            sorted_by_unique(request.entities, "entities", "id", |it| (it.world, it.id))?;
        let listed = listed_lights(request)?;
        let sky = Sky::new(environment, request.frame)?;
        let lighting = Lighting::new(lamps(request, &listed), sky, environment.illuminance);
        let spot = |lamp| Spot::of(&lighting.mounted(lamp, scenes), scenes);
        let targets = targets(request, &entities, &listed, &spot)?;
        let exists = |world, id| {
            targets.binary_search_by_key(&(world, id), |it| (it.entity.world, it.entity.id)).is_ok()
        };
        // A light that is hidden, or is not on just now, may be named too.
        let lights: HashSet<_> = match request.exposures {
            [] => HashSet::new(),
            _ => environment.lights.iter().map(|light| (light.world, light.id)).collect(),
        };
        let exists = |world, id| exists(world, id) || lights.contains(&(world, id));
        let pairs = request.exposures.iter().map(|pair| (pair.agent, pair.entity, pair.exposure));
        let supplied = Supplied::new(pairs, "exposures", "entity", agents, exists)?;
        let bodies = targets.iter().filter(|target| target.entity.blocks_sight);
        let bodies = bodies.flat_map(|target| {
            let Entity { world, id, .. } = *target.entity;
            target.shapes().map(move |&shape| (world, BlockingBody { id, shape }))
        });
        let bodies = PerWorld::new(bodies, |body| body.shape.bounds());

        let proxies =
            targets.iter().enumerate().map(|(n, it)| (it.entity.world, CullProxy::new(n, it)));
        let worlds = targets.chunk_by(|a, b| a.entity.world == b.entity.world);
        let work: usize = worlds.map(|it| it.len() * lighting.lamp_count(it[0].entity.world)).sum();
        check_limit!(context.limits, pairs, work)?;
        Ok(Self {
            proxies: PerWorld::new(proxies, CullProxy::bounds),
            targets,
            scenes,
            bodies,
            lighting,
            lit_count: AtomicU64::new(0),
            supplied,
            visual_range_m: environment.visual_range,
            clutter: environment.clutter,
            ambient: Illumination::new(environment.illuminance),
            daylight: Adaptation::daylight(),
        })
    }

    /// The same view, which reuses the shadows that earlier views left in `kept`, and adds its own.
    pub fn keeping(mut self, kept: &'a KeptLight) -> Self {
        self.lighting.keep_in(kept, self.scenes);
        self
    }

    /// How many targets have so far needed the light of lamps or the sky, whether or not it was kept.
    pub fn lit_count(&self) -> u64 {
        self.lit_count.load(Ordering::Relaxed)
    }

    fn is_lit_by_sources(&self, entity: &Entity) -> bool {
        entity.illuminance.is_none() && self.lighting.has_sources(entity.world)
    }

    /// One whose light the caller gives is taken to be lit as its background is.
    #[inline]
    pub(super) fn is_unevenly_lit(&self, entity: &Entity) -> bool {
        entity.illuminance.is_none() && self.lighting.is_uneven(entity.world)
    }

    pub(super) fn shadows(&self, world: i64) -> Shadows<'_> {
        let (bodies, visual_range_m) = (self.bodies.get(world), self.visual_range_m);
        Shadows { world, scenes: self.scenes, bodies, visual_range_m }
    }

    fn illumination(&self, illuminance_lx: f64) -> Illumination {
        let is_ambient = illuminance_lx.to_bits() == self.ambient.illuminance_lx.to_bits();
        if is_ambient { self.ambient } else { Illumination::new(illuminance_lx) }
    }

    /// It rests on the unshaded light even once the true light is known, so that what is culled does
    /// not depend on who looked first.
    #[inline]
    pub(super) fn bound<'t>(&self, target: &'t Target) -> &'t SightBound {
        target.bound.get_or_init(|| {
            let (Target { entity, body, .. }, daylight) = (target, &self.daylight);
            let unshaded_lx = || self.lighting.unshaded_lx(entity.world, body);
            let (brightest_lx, contrast) =
                (entity.illuminance.unwrap_or_else(unshaded_lx), entity.contrast.abs());
            if target.lamp().is_some() || target.colours().is_some() {
                SightBound::NONE
            } else if self.is_unevenly_lit(entity) {
                let Illumination { illuminance_lx, adaptation, .. } = &self.ambient;
                let range_lx = [*illuminance_lx, brightest_lx];
                SightBound::in_uneven_light(adaptation, daylight, contrast, range_lx)
            } else {
                let brightest = self.illumination(brightest_lx).adaptation;
                SightBound::in_even_light(&brightest, daylight, contrast)
            }
        })
    }

    #[inline]
    pub(super) fn light_on_eye<'v, 'e>(
        &'v self,
        Eye { agent, position, light, .. }: &'e Eye,
        scratch: &mut LightScratch<'v>,
    ) -> &'e EyeLight {
        light.get_or_init(|| {
            EyeLight::new(agent, *position, &self.lighting, &self.shadows(agent.world), scratch)
        })
    }

    pub(super) fn light_on_part<'v>(
        &'v self,
        entity: &Entity,
        PlacedPart { shape, illuminance_lx }: &PlacedPart,
        scratch: &mut LightScratch<'v>,
    ) -> f64 {
        let receiver = Receiver { entity, body: shape, is_kept: false };
        *illuminance_lx.get_or_init(|| self.light(receiver, scratch).illuminance_lx)
    }

    /// The light on the surface round a spot, and what the beam adds.
    fn light_round<'v>(
        &'v self,
        spot: &Spot,
        target: &Target,
        scratch: &mut LightScratch<'v>,
    ) -> Illumination {
        let (site, mut beam_lx) = (Site::on_surface(spot.centre, spot.normal), 0.0);
        let note = |source, lux| match source {
            Source::Lamp(index, _) if Some(index) == target.lamp_index() => beam_lx = lux,
            _ => {}
        };
        let shadows = self.shadows(target.entity.world);
        let total_lx = self.lighting.at(&site, usize::MAX, &shadows, scratch, note);
        let round_lx = (total_lx - beam_lx).max(DARKEST_CD_M2 / luminance_cd_m2(1.0));
        Illumination { beam_contrast: beam_lx / round_lx, ..Illumination::new(round_lx) }
    }

    #[inline]
    pub(super) fn light_on<'v, 't>(
        &'v self,
        target: &'t Target,
        scratch: &mut LightScratch<'v>,
    ) -> &'t Illumination {
        target.illumination.get_or_init(|| {
            let Target { entity, body, .. } = target;
            if self.is_lit_by_sources(entity) {
                self.lit_count.fetch_add(1, Ordering::Relaxed);
            }
            match target.spot() {
                Some(spot) => self.light_round(spot, target, scratch),
                None => self.light(Receiver { entity, body, is_kept: true }, scratch),
            }
        })
    }

    /// Lights a target that is not one of the view's own.
    pub(super) fn light_imagined(&self, Target { entity, body, illumination, .. }: &Target) {
        let receiver = Receiver { entity, body, is_kept: false };
        illumination.get_or_init(|| self.light(receiver, &mut LightScratch::default()));
    }

    fn light<'v>(&'v self, receiver: Receiver, scratch: &mut LightScratch<'v>) -> Illumination {
        let shadows = self.shadows(receiver.entity.world);
        let from_lamps_lx = || self.lighting.illuminance_lx(receiver, &shadows, scratch);
        self.illumination(receiver.entity.illuminance.unwrap_or_else(from_lamps_lx))
    }
}

/// The environment's lights that are on, by world, id and start.
fn listed_lights<'a>(request: &ViewRequest<'a>) -> Result<Vec<&'a Light>> {
    let key = |light: &Light| (light.world, light.id, light.duration.map(|_| light.start));
    let mut lights =
        sorted_by_unique(&request.environment.lights, "environment.lights", "id", key)?;
    lights.retain(|light| light.duration.is_none() || request.flashes.is_none());
    Ok(lights)
}

/// Flashes come last, so that the others keep their indices from call to call.
fn lamps(request: &ViewRequest, listed: &[&Light]) -> Vec<Lamp> {
    let listed = listed.iter().map(|light| Lamp::new(light, request.frame));
    let flashes = request.flashes.into_iter().flatten();
    let flashes = flashes.map(|it| Lamp::new(&it.light, Frame::Ros).dimmed(it.share));
    listed.chain(flashes).collect()
}

/// Entities and the lights that show, by world and id.
fn targets<'a>(
    request: &ViewRequest<'a>,
    entities: &[&'a Entity],
    listed: &[&Light],
    spot_of: &dyn Fn(usize) -> Option<Spot>,
) -> Result<Vec<Target<'a>>> {
    let ViewRequest { frame, environment, flashes, .. } = *request;
    let is_an_entity = |light: &Light| {
        entities.binary_search_by_key(&(light.world, light.id), |it| (it.world, it.id)).is_ok()
    };
    if let Some(row) = environment.lights.iter().position(|it| !it.hidden && is_an_entity(it)) {
        let problem = invalid("duplicate of an entity's id; lights are seen as entities");
        return Err(problem).within("id").within_row("environment.lights", row);
    }
    let key = |target: &Target| (target.entity.world, target.entity.id);
    let housing =
        |light, index, frame| Target::of_light(light, index, frame, environment.illuminance);
    let shown = listed.iter().zip(0..).filter(|(light, _)| !light.hidden);
    let mut lights = Vec::from_iter(shown.map(|(light, index)| housing(light, index, frame)));
    let flashes = flashes.into_iter().flatten().zip(listed.len()..);
    for (flash, index) in flashes.filter(|(it, _)| !it.light.hidden) {
        let mut target = housing(&flash.light, index, Frame::Ros);
        target.lit = Some(flash.span);
        lights.push(target);
    }
    // What the request lists comes before a flash that was kept under the same id.
    lights.sort_by_key(key);
    lights.dedup_by_key(|light| key(light));
    let of_entity = |&entity: &&'a Entity| Target::new(HeldEntity::Borrowed(entity), frame);
    let (mut targets, mut rest) = (Vec::with_capacity(entities.len() + lights.len()), entities);
    for light in lights {
        let before;
        (before, rest) = rest.split_at(rest.partition_point(|it| (it.world, it.id) <= key(&light)));
        targets.extend(before.iter().map(of_entity));
        if targets.last().map(key) != Some(key(&light)) {
            let is_beam = light.lamp().is_some_and(Spot::is_thrown_by);
            let spot = light.lamp_index().filter(|_| is_beam).and_then(spot_of);
            let spot = spot.map(|spot| light.with_spot(spot, frame));
            targets.extend([light].into_iter().chain(spot));
        }
    }
    targets.extend(rest.iter().map(of_entity));
    Ok(targets)
}
