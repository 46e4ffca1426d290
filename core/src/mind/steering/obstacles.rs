//! The obstacles round an agent, seen from above, as the observation vectors of Lozano et al.
//!
//! The constants are Limen's own.

use nalgebra::Vector2;

use super::stairs::climbable_share;
use crate::geometry::{Cuboid, Segment, Vec3, wrap_deg};
use crate::mind::conditioning::Stimulus;
use crate::mind::tick::AgentTick;
use crate::scene::PlacedScenes;
use crate::vision::{Eye, Look, Viewpoint};
use crate::world::Level;

pub type Vec2 = Vector2<f64>;

/// In a whole turn.
const RAYS: usize = 96;
/// The default.
const EYE_HEIGHT_M: f64 = 1.65;
/// What is lower than this share of the eyes' height is stepped over.
const STEP_SHARE: f64 = 0.2;
/// A wall this near is known even outside the field of view, as one knows what is at one's back.
const FELT_M: f64 = 1.5;
/// Neighbouring rays whose ends are further apart than this have met different obstacles.
const GAP_M: f64 = 1.0;
/// An outline is marked by points this far apart, or by this many along a longer side.
const OUTLINE_SPACING_M: f64 = 0.2;
const MOST_POINTS_A_SIDE: f64 = 64.0;
/// The size that is halfway up the scale of its feature.
const HALF_SIZE_M: f64 = 2.0;
/// A moving thing is avoided where it will be after this long, too.
const FORESIGHT_S: f64 = 0.7;

/// Something in the way.
pub struct SensedObstacle {
    /// None for the level and its boxes.
    pub entity: Option<i64>,
    /// On its outline, relative to the agent.
    pub points: Vec<Vec2>,
    color: [f64; 3],
    /// Its revealed attributes, hashed to a number from 0 to 1.
    state: f64,
}

/// An obstacle as it appears. Azimuths are degrees to the left of some direction.
pub struct Aspect {
    pub azimuth_deg: f64,
    pub distance_m: f64,
    /// Across, between the two rays that bound it.
    pub size_m: f64,
    pub left: Vec2,
    pub right: Vec2,
}

pub fn azimuth_deg(vector: Vec2) -> f64 {
    libm::atan2(vector.y, vector.x).to_degrees()
}

pub fn heading(azimuth_deg: f64) -> Vec2 {
    let (sine, cosine) = libm::sincos(azimuth_deg.to_radians());
    Vec2::new(cosine, sine)
}

impl SensedObstacle {
    pub fn aspect(&self, forward_deg: f64) -> Aspect {
        let nearest = self
            .points
            .iter()
            .min_by(|a, b| a.norm_squared().total_cmp(&b.norm_squared()))
            .copied()
            .unwrap_or_default();
        let aside = |point: &&Vec2| libm::atan2(nearest.perp(point), nearest.dot(point));
        let by_side = |a: &&Vec2, b: &&Vec2| aside(a).total_cmp(&aside(b));
        let [left, right] =
            [self.points.iter().max_by(by_side), self.points.iter().min_by(by_side)]
                .map(|point| point.copied().unwrap_or_default());
        Aspect {
            azimuth_deg: wrap_deg(azimuth_deg(nearest) - forward_deg),
            distance_m: nearest.norm(),
            size_m: (left - right).norm(),
            left,
            right,
        }
    }

    /// Direction, distance, size, colour and state.
    pub fn stimulus(&self, aspect: &Aspect, range_m: f64) -> Stimulus {
        let [red, green, blue] = self.color;
        [
            aspect.azimuth_deg / 360.0 + 0.5,
            (aspect.distance_m / range_m).min(1.0),
            aspect.size_m / (aspect.size_m + HALF_SIZE_M),
            red,
            green,
            blue,
            self.state,
        ]
    }
}

/// The entities that are seen, then the level and its boxes, within `range_m`.
pub fn sense_obstacles<'a>(
    looks: impl Iterator<Item = &'a Look<'a>>,
    viewpoint: Viewpoint,
    range_m: f64,
    tick: &AgentTick,
) -> Vec<SensedObstacle> {
    let eye_height_m = tick.metres_or(tick.task.eye_height, EYE_HEIGHT_M);
    let knee = tick.position - Vec3::z() * ((1.0 - STEP_SHARE) * eye_height_m);
    let in_the_way = |look: &&Look| {
        let bounds = look.target.body.bounds();
        look.target.lamp().is_none()
            && bounds.high.z > knee.z
            && bounds.low.z < tick.position.z
            && (bounds.nearest(knee) - knee).xy().norm() < range_m
    };
    let mut obstacles: Vec<SensedObstacle> =
        looks.filter(in_the_way).map(|look| from_entity(look, tick.position)).collect();
    obstacles.extend(from_scenes(
        viewpoint.view.scenes,
        viewpoint.eye,
        [knee, tick.position],
        range_m,
        tick.frame.length_in(tick.task.step_height),
    ));
    obstacles
}

fn from_entity(look: &Look, position: Vec3) -> SensedObstacle {
    let (target, entity) = (look.target, &look.target.entity);
    let mut points: Vec<Vec2> =
        outline(&target.body).map(|point| (point - position).xy()).collect();
    if target.velocity != Vec3::zeros() {
        points
            .extend(points.clone().iter().map(|point| point + target.velocity.xy() * FORESIGHT_S));
    }
    let mut hasher = crc32fast::Hasher::new();
    entity
        .attributes
        .iter()
        .filter(|it| look.level >= it.level.max(Level::Detected))
        .for_each(|it| hasher.update(it.value.as_bytes()));
    SensedObstacle {
        entity: Some(entity.id),
        points,
        color: entity.color,
        state: f64::from(hasher.finalize()) / f64::from(u32::MAX),
    }
}

fn outline(body: &Cuboid) -> impl Iterator<Item = Vec3> {
    let corners = [(1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0), (1.0, -1.0)];
    let corners = corners.map(|(x, y)| {
        body.centre + body.axes.global(Vec3::new(x, y, 0.0).component_mul(&body.half_size))
    });
    (0..4).flat_map(move |side| {
        let edge = Segment { from: corners[side], to: corners[(side + 1) % 4] };
        let count = (edge.span().norm() / OUTLINE_SPACING_M).ceil().clamp(1.0, MOST_POINTS_A_SIDE);
        (0..count as usize).map(move |n| edge.at(n as f64 / count))
    })
}

/// Fans of horizontal rays from each of `origins`; a run of neighbouring hits is one obstacle.
fn from_scenes(
    scenes: &PlacedScenes,
    eye: &Eye,
    origins: [Vec3; 2],
    range_m: f64,
    step_height_m: f64,
) -> Vec<SensedObstacle> {
    let (boxes, mut near) = (scenes.boxes.get(eye.agent.world), Vec::new());
    boxes.near_point(eye.position, range_m + (origins[0] - origins[1]).norm(), &mut near);
    let boxes = || {
        near.iter()
            .map(|&index| &boxes.items()[index])
            .filter(|placed_box| !eye.agent.owns(placed_box.entity))
    };
    let hit = |ray: usize| {
        let direction = heading(360.0 * ray as f64 / RAYS as f64).push(0.0);
        let span = direction * if eye.faces(direction) { range_m } else { FELT_M };
        let share_from = |from: Vec3| {
            let segment = Segment { from, to: from + span };
            let entries = boxes()
                .filter_map(|placed_box| placed_box.shape.clip(&segment))
                .map(|(enter, _)| enter)
                .filter(|&enter| enter > 0.0);
            entries.fold(climbable_share(scenes, &segment, step_height_m), f64::min)
        };
        let share = share_from(origins[0]).min(share_from(origins[1]));
        (share < 1.0).then(|| span.xy() * share)
    };
    let hits: Vec<Option<Vec2>> = (0..RAYS).map(hit).collect();
    let joined =
        |a: &Option<Vec2>, b: &Option<Vec2>| a.zip(*b).is_some_and(|(a, b)| (a - b).norm() < GAP_M);
    let mut runs: Vec<Vec<Vec2>> =
        hits.chunk_by(joined).map(|run| run.iter().flatten().copied().collect()).collect();
    if runs.len() > 1 && joined(&hits[RAYS - 1], &hits[0]) {
        let first = runs.remove(0);
        runs.last_mut().into_iter().for_each(|last| last.extend(&first));
    }
    runs.into_iter()
        .filter(|run| !run.is_empty())
        .map(|points| SensedObstacle { entity: None, points, color: [0.0; 3], state: 0.0 })
        .collect()
}
