//! All that there is to see in one request, with the light that falls on it.

use std::borrow::Cow;

use super::api::PairExposure;
use super::lighting::{Lamp, Shadows};
use super::occluders::{Corridor, Screen};
use super::resolution::{Adaptation, Prospect};
use super::target::{Mark, Target};
use crate::base::error::{Result, Within, invalid};
use crate::base::limits::check_limit;
use crate::base::validate::sorted_by_unique;
use crate::context::Context;
use crate::scene::Stage;
use crate::world::{Agent, Entity, Environment, Frame, Supplied, Worlds};

pub struct View<'a> {
    /// By world and id.
    pub(super) targets: Vec<Target<'a>>,
    pub marks: Worlds<Mark>,
    pub(super) stage: &'a Stage,
    pub(super) screens: Worlds<Screen>,
    pub(super) supplied: Supplied<f64>,
    pub(super) visual_range_m: f64,
    pub(super) ambient_lx: f64,
    pub(super) daylight: Adaptation,
}

/// The parts of a request that say what there is to see.
pub struct Sights<'a> {
    pub frame: Frame,
    pub entities: &'a [Entity],
    pub environment: &'a Environment,
    pub exposures: &'a [PairExposure],
}

impl<'a> View<'a> {
    pub fn new(
        sights: &Sights<'a>,
        agents: &[&Agent],
        stage: &'a Stage,
        context: &Context,
    ) -> Result<Self> {
        let environment = sights.environment;
        let mut targets = targets(sights)?;
        let exists = |world, id| {
            targets.binary_search_by_key(&(world, id), |it| (it.entity.world, it.entity.id)).is_ok()
        };
        let pairs = sights.exposures.iter().map(|pair| (pair.agent, pair.entity, pair.exposure));
        let supplied = Supplied::new(pairs, "exposures", "entity", agents, exists)?;
        let screens = targets.iter().filter(|target| target.entity.blocks_sight);
        let screens = screens.map(|target| {
            (target.entity.world, Screen { id: target.entity.id, shape: target.body })
        });
        let screens = Worlds::new(screens, |screen| screen.shape.bounds());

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
                let mut corridor = Corridor::default();
                let light_on = |Target { entity, body, .. }: &Target| {
                    let shadows = Shadows {
                        stage,
                        screens: screens.get(entity.world),
                        visual_range_m: environment.visual_range,
                    };
                    entity.illuminance.unwrap_or_else(|| {
                        shadows.illuminance_lx(
                            lamps_in(entity.world),
                            entity,
                            body,
                            environment.illuminance,
                            &mut corridor,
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
        for Target { entity, adaptation, prospect, .. } in &mut targets {
            // Neighbours are mostly alike, and this is dear.
            let looks = (*adaptation, entity.contrast.abs());
            let known = last.filter(|(known, _)| *known == looks).map(|(_, prospect)| prospect);
            *prospect = known.unwrap_or_else(|| Prospect::new(&looks.0, &daylight, looks.1));
            last = Some((looks, *prospect));
        }
        let marks = targets.iter().enumerate().map(|(n, it)| (it.entity.world, Mark::new(n, it)));
        Ok(Self {
            marks: Worlds::new(marks, Mark::bounds),
            targets,
            stage,
            screens,
            supplied,
            visual_range_m: environment.visual_range,
            ambient_lx: environment.illuminance,
            daylight,
        })
    }
}

/// Entities and lights, by world and id.
fn targets<'a>(sights: &Sights<'a>) -> Result<Vec<Target<'a>>> {
    let Sights { frame, entities, environment, .. } = *sights;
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
            prospect: Prospect::default(),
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
