//! All that there is to see in one request, with the light that falls on it.

use std::borrow::Cow;

use super::api::PairExposure;
use super::eye::Eye;
use super::lighting::{Lamp, Shadows};
use super::occluders::{BlockingBody, OccluderSet};
use super::resolution::{Adaptation, DetailBound};
use super::target::{CullProxy, Target};
use crate::base::error::{Result, Within, invalid};
use crate::base::limits::check_limit;
use crate::base::validate::sorted_by_unique;
use crate::context::Context;
use crate::scene::PlacedScenes;
use crate::world::{Agent, Entity, Environment, Frame, PerWorld, Supplied};

pub struct View<'a> {
    /// By world and id.
    pub(super) targets: Vec<Target<'a>>,
    pub proxies: PerWorld<CullProxy>,
    pub scenes: &'a PlacedScenes,
    pub(super) bodies: PerWorld<BlockingBody>,
    pub(super) supplied: Supplied<f64>,
    pub(super) visual_range_m: f64,
    pub(super) ambient_lx: f64,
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
}

impl<'a> View<'a> {
    pub fn new(
        request: &ViewRequest<'a>,
        agents: &[&Agent],
        scenes: &'a PlacedScenes,
        context: &Context,
    ) -> Result<Self> {
        let environment = request.environment;
        let mut targets = targets(request)?;
        let exists = |world, id| {
            targets.binary_search_by_key(&(world, id), |it| (it.entity.world, it.entity.id)).is_ok()
        };
        let pairs = request.exposures.iter().map(|pair| (pair.agent, pair.entity, pair.exposure));
        let supplied = Supplied::new(pairs, "exposures", "entity", agents, exists)?;
        let bodies = targets.iter().filter(|target| target.entity.blocks_sight);
        let bodies = bodies.map(|target| {
            (target.entity.world, BlockingBody { id: target.entity.id, shape: target.body })
        });
        let bodies = PerWorld::new(bodies, |body| body.shape.bounds());

        let lamps: Vec<Lamp> = targets.iter().filter_map(|target| target.lamp).collect();
        if !lamps.is_empty() {
            let lamps_in = |world| {
                &lamps[lamps.partition_point(|it| it.world < world)
                    ..lamps.partition_point(|it| it.world <= world)]
            };
            let work: usize =
                targets.iter().map(|target| lamps_in(target.entity.world).len()).sum();
            check_limit!(context.limits, pairs, work)?;
            let lit = context.workers.pieces(&targets, work as u64, |_, piece| {
                let mut occluders = OccluderSet::default();
                let light_on = |Target { entity, body, .. }: &Target| {
                    let shadows = Shadows {
                        scenes,
                        bodies: bodies.get(entity.world),
                        visual_range_m: environment.visual_range,
                    };
                    entity.illuminance.unwrap_or_else(|| {
                        shadows.illuminance_lx(
                            lamps_in(entity.world),
                            entity,
                            body,
                            environment.illuminance,
                            &mut occluders,
                        )
                    })
                };
                piece.iter().map(light_on).collect::<Vec<f64>>()
            });
            for (target, illuminance_lx) in targets.iter_mut().zip(lit.concat()) {
                (target.illuminance_lx, target.adaptation) =
                    (illuminance_lx, Adaptation::to_illuminance(illuminance_lx));
            }
        }
        let (daylight, mut last) = (Adaptation::daylight(), None);
        for Target { entity, adaptation, detail_bound, .. } in &mut targets {
            // Neighbours are mostly alike, and this is dear.
            let looks = (*adaptation, entity.contrast.abs());
            let known =
                last.filter(|(known, _)| *known == looks).map(|(_, detail_bound)| detail_bound);
            *detail_bound = known.unwrap_or_else(|| DetailBound::new(&looks.0, &daylight, looks.1));
            last = Some((looks, *detail_bound));
        }
        let proxies =
            targets.iter().enumerate().map(|(n, it)| (it.entity.world, CullProxy::new(n, it)));
        Ok(Self {
            proxies: PerWorld::new(proxies, CullProxy::bounds),
            targets,
            scenes,
            bodies,
            supplied,
            visual_range_m: environment.visual_range,
            ambient_lx: environment.illuminance,
            daylight,
        })
    }
}

/// Entities and lights, by world and id.
fn targets<'a>(request: &ViewRequest<'a>) -> Result<Vec<Target<'a>>> {
    let ViewRequest { frame, entities, environment, .. } = *request;
    let entities =
        sorted_by_unique(entities, "entities", "id", |entity| (entity.world, entity.id))?;
    sorted_by_unique(&environment.lights, "environment.lights", "id", |light| {
        (light.world, light.id)
    })?;
    let ambient = Adaptation::to_illuminance(environment.illuminance);
    let target = |entity: Cow<'a, Entity>, lamp| {
        let body = entity.body(frame);
        Target {
            body,
            radius_m: body.radius(),
            velocity: frame.vector_in(entity.velocity),
            lamp,
            illuminance_lx: entity.illuminance.unwrap_or(environment.illuminance),
            adaptation: entity.illuminance.map_or(ambient, Adaptation::to_illuminance),
            detail_bound: DetailBound::default(),
            entity,
        }
    };
    let mut targets: Vec<Target> =
        entities.iter().map(|&entity| target(Cow::Borrowed(entity), None)).collect();
    for (row, light) in environment.lights.iter().enumerate() {
        if entities
            .binary_search_by_key(&(light.world, light.id), |entity| (entity.world, entity.id))
            .is_ok()
        {
            let problem = invalid("duplicate of an entity's id; lights are seen as entities");
            return Err(problem).within("id").within_row("environment.lights", row);
        }
        targets
            .push(target(Cow::Owned(Lamp::housing(light, frame)), Some(Lamp::new(light, frame))));
    }
    targets.sort_by_key(|target| (target.entity.world, target.entity.id));
    Ok(targets)
}
