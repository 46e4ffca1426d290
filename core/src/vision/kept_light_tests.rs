//! Whole views with and without kept light, and the counts of their work.

use super::api::SeeRequest;
use super::call::{SightScratch, each_look};
use super::eye::Eye;
use super::kept_light::KeptLight;
use super::view::{View, ViewRequest, Viewpoint};
use crate::base::limits::Limits;
use crate::context::Context;
use crate::scene::{PlacedScene, PlacedScenes, SceneSource};
use crate::world::{Agent, Entity, Light, Obstacle, Volume};

const PEOPLE: u64 = 6;
/// More than one entry holds.
const LAMPS: u64 = 70;
/// Three for each lamp and person.
const SHADOW_RAYS: u64 = 3 * PEOPLE * LAMPS;

/// A row of people at night, between a guard and a row of lamps. A low wall shades some of them.
fn yard() -> SeeRequest {
    let vertices = vec![[12.0, -4.0, 0.0], [12.0, 1.0, 0.0], [12.0, 1.0, 1.6], [12.0, -4.0, 1.6]];
    let wall =
        SceneSource { vertices, triangles: vec![[0, 1, 2], [0, 2, 3]], ..SceneSource::default() };
    let person = |id| Entity { id, position: [10.0, id as f64 - 3.0, 0.0], ..Entity::default() };
    let lamp = |id| Light {
        id,
        position: [16.0, 0.2 * id as f64 - 7.0, 2.0],
        hidden: true,
        ..Light::default()
    };
    let mut request = SeeRequest {
        agents: vec![Agent { position: [0.0, 0.0, 1.65], ..Agent::default() }],
        entities: (0..PEOPLE as i64).map(person).collect(),
        scenes: vec![PlacedScene { scene: Some(wall.into()), ..PlacedScene::default() }],
        ..SeeRequest::default()
    };
    request.environment.illuminance = 0.1;
    request.environment.lights = (0..LAMPS as i64).map(lamp).collect();
    request
}

fn context() -> Context {
    Context::new(1, Limits::default(), None)
}

fn place(request: &SeeRequest) -> PlacedScenes {
    context().place_scenes(request.frame, &request.scenes, &request.environment).unwrap()
}

fn view<'a>(request: &'a SeeRequest, scenes: &'a PlacedScenes) -> View<'a> {
    let SeeRequest { frame, ref entities, ref environment, .. } = *request;
    let parts = ViewRequest { frame, entities, environment, exposures: &[], flashes: None };
    View::new(&parts, &[], scenes, &context()).unwrap()
}

#[derive(Debug, PartialEq)]
struct Outcome {
    lux_bits: Vec<Option<u64>>,
    lit_count: u64,
    traced_pairs: u64,
    rays: u64,
}

fn look(request: &SeeRequest, view: &View) -> Outcome {
    let mut scratch = SightScratch::default();
    for agent in &request.agents {
        let eye = Eye::new(agent, request.frame, view.scenes);
        each_look(Viewpoint { view, eye: &eye }, false, &|_| 0.5, &mut scratch, &mut |_| ());
    }
    let lights = view.targets.iter().map(|target| target.illumination.get());
    Outcome {
        lux_bits: lights.map(|light| light.map(|it| it.illuminance_lx.to_bits())).collect(),
        lit_count: view.lit_count(),
        traced_pairs: scratch.traced_pairs,
        rays: scratch.rays,
    }
}

fn afresh(request: &SeeRequest) -> Outcome {
    look(request, &view(request, &place(request)))
}

fn keeping(request: &SeeRequest, kept: &KeptLight) -> Outcome {
    look(request, &view(request, &place(request)).keeping(kept))
}

#[test]
fn a_still_world_reuses_every_ray() {
    let (request, kept) = (yard(), KeptLight::default());
    for counts in [(SHADOW_RAYS, 0), (0, SHADOW_RAYS), (0, SHADOW_RAYS)] {
        assert_eq!(keeping(&request, &kept), afresh(&request));
        assert_eq!(kept.take_counts(), counts);
    }
}

#[test]
fn each_change_gives_the_same_bits_and_traces_only_the_rays_that_it_moves() {
    const BETWEEN: [f64; 3] = [14.0, 2.0, 1.5];
    type Change = fn(&mut SeeRequest);
    let (one_body, one_lamp) = (3 * LAMPS, 3 * PEOPLE);
    let changes: [(Change, u64); 16] = [
        (|it| it.entities[1].position[1] += 0.3, one_body),
        (|it| it.entities[1].size = Some([0.3, 0.5, 1.2]), one_body),
        (|it| it.entities[1].up = Some([0.0, 0.5, 1.0]), one_body),
        (|it| it.environment.lights[30].position[2] = 9.0, one_lamp),
        (|it| it.environment.lights[69].position[2] = 9.0, one_lamp),
        (
            |it| it.environment.lights.push(Light { id: 99, hidden: true, ..Light::default() }),
            one_lamp,
        ),
        (|it| it.environment.lights.truncate(60), 0),
        (|it| it.environment.lights.iter_mut().for_each(|lamp| lamp.id = -lamp.id), SHADOW_RAYS),
        (|it| it.environment.lights[30].intensity = 80.0, 0),
        (|it| it.environment.lights[30].cone = 20.0, 0),
        (|it| it.scenes[0].position[1] = 2.0, SHADOW_RAYS),
        (|it| it.environment.boxes.push(Obstacle { center: BETWEEN, ..Obstacle::default() }), 0),
        (|it| it.environment.volumes.push(Volume { center: BETWEEN, ..Volume::default() }), 0),
        (
            |it| {
                it.entities.push(Entity {
                    id: 9,
                    position: [14.0, 2.0, 0.0],
                    illuminance: Some(1.0),
                    blocks_sight: true,
                    ..Entity::default()
                })
            },
            0,
        ),
        (|it| it.environment.visual_range = 300.0, 0),
        (|it| it.environment.illuminance = 0.2, 0),
    ];
    for (number, (change, traced)) in changes.into_iter().enumerate() {
        let (before, mut after, kept) = (yard(), yard(), KeptLight::default());
        change(&mut after);
        keeping(&before, &kept);
        kept.take_counts();
        assert_ne!(
            afresh(&after).lux_bits[..PEOPLE as usize],
            afresh(&before).lux_bits,
            "change {number}"
        );
        assert_eq!(keeping(&after, &kept), afresh(&after), "change {number}");
        assert_eq!(kept.take_counts().0, traced, "change {number}");
        assert_eq!(keeping(&before, &kept), afresh(&before), "undoing change {number}");
    }
}

#[test]
fn a_body_that_becomes_part_of_the_scene_is_no_longer_shaded_by_it() {
    let (mut request, kept) = (yard(), KeptLight::default());
    request.entities[1].position[0] = 11.9;
    let shaded = keeping(&request, &kept);
    request.entities[1].in_scene = true;
    assert_ne!(afresh(&request).lux_bits, shaded.lux_bits);
    assert_eq!(keeping(&request, &kept), afresh(&request));
}

#[test]
fn views_that_overlap_do_not_take_each_others_rays() {
    let (early, mut late, kept) = (yard(), yard(), KeptLight::default());
    late.environment.lights[30].position[2] = 9.0;
    let scenes = place(&early);
    let views = [&early, &early, &late, &late].map(|it| view(it, &scenes).keeping(&kept));
    for (index, request) in [(2, &late), (0, &early), (3, &late), (1, &early)] {
        assert_eq!(look(request, &views[index]), afresh(request));
    }
}

#[test]
fn only_what_a_line_reaches_is_lit() {
    let mut request = yard();
    let counts = |it: Outcome| (it.lit_count, it.traced_pairs, it.rays);
    assert_eq!(counts(afresh(&request)), (PEOPLE, PEOPLE, 40 * PEOPLE));
    request.entities[0].position[0] = -10.0;
    request.entities[1] =
        Entity { id: 1, position: [13.0, -3.0, 0.0], size: Some([0.5; 3]), ..Entity::default() };
    request.entities[2].illuminance = Some(5.0);
    request.entities[3].in_scene = true;
    assert_eq!(counts(afresh(&request)), (PEOPLE - 3, PEOPLE - 1, 40 * (PEOPLE - 2) + 6));
}

#[test]
fn a_lamp_that_is_too_far_to_count_costs_no_ray() {
    let (mut request, kept) = (yard(), KeptLight::default());
    request.environment.lights[10..].iter_mut().for_each(|lamp| lamp.position[0] = 400.0);
    keeping(&request, &kept);
    assert_eq!(kept.take_counts(), (3 * PEOPLE * 10, 0));
}
