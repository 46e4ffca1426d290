//! Steer: towards a goal, round what is perceived, and wider of what has led to collisions
//! (Lozano et al.).

use super::call::{Heading, Observation};
use super::layers::Correction;
use super::obstacles::{Vec2, azimuth_deg, sense_obstacles};
use crate::geometry::Vec3;
use crate::mind::conditioning::Conditioning;
use crate::mind::events::AgentTick;
use crate::scene::PlacedScenes;
use crate::state::{Course, Mind};
use crate::vision::{Eye, Look};
use crate::world::metres_or;

const WALKING_M_S: f64 = 1.4;
const SAFETY_M: f64 = 0.6;
/// Without some width, the gaps between the points of an outline would look open.
const LEAST_SAFETY_M: f64 = 0.12;
/// The room that a fully learnt fear adds.
const FEAR_M: f64 = 0.7;
/// Coarse, so that one collision teaches something about the next corner.
const VIGILANCE: f64 = 0.88;
/// It wants a direction to be clear for this many seconds of walking, and at least this far.
const LOOKAHEAD: (f64, f64) = (1.0, 1.0);
/// It senses this far beyond that.
const SENSING_M: f64 = 2.5;
/// It slows so as to take at least this long over the room that is left.
const BRAKING_S: f64 = 0.4;
const ARRIVAL_M: f64 = 0.3;
/// A goal that jumps further than this is a new one.
const NEW_GOAL_M: f64 = 2.0;
/// A category is half as active for an obstacle at this distance.
const NEARNESS_M: f64 = 2.0;

/// One step for an agent whose task has a goal. `looks` are the entities that it sees.
pub fn step<'a>(
    mind: &mut Mind,
    looks: impl Iterator<Item = &'a Look<'a>>,
    (scenes, eye): (&PlacedScenes, &Eye),
    tick: &AgentTick,
    observations: &mut Vec<Observation>,
) -> Option<Heading> {
    let AgentTick { task, frame, agent, .. } = *tick;
    let goal = frame.vector_in(task.goal?);
    let course = mind.course.get_or_insert(Course {
        time_s: tick.now_s,
        goal_m: goal.into(),
        detour_steps: 0,
    });
    if (goal - Vec3::from(course.goal_m)).norm() > NEW_GOAL_M {
        course.detour_steps = 0;
    }
    let mut fear = Conditioning::restore(mind.fear.as_ref(), VIGILANCE);
    fear.fade(tick.now_s - course.time_s);
    (course.time_s, course.goal_m) = (tick.now_s, goal.into());

    let speed_m_s = metres_or(frame, task.speed, WALKING_M_S);
    let safety_m =
        (metres_or(frame, task.safety, SAFETY_M) * (1.0 - task.stress / 2.0)).max(LEAST_SAFETY_M);
    let lookahead_m = (speed_m_s * LOOKAHEAD.0).max(LOOKAHEAD.1);
    let range_m = lookahead_m + safety_m + SENSING_M;
    let to_goal = (goal - tick.position).xy();
    let obstacles = sense_obstacles(looks, scenes, eye, range_m, tick);
    let forward_deg = azimuth_deg(agent.head(frame).forward.xy());
    let aspects: Vec<_> = obstacles.iter().map(|obstacle| obstacle.aspect(forward_deg)).collect();
    let stimuli: Vec<_> = obstacles
        .iter()
        .zip(&aspects)
        .map(|(obstacle, aspect)| obstacle.stimulus(aspect, range_m))
        .collect();
    if !task.freeze_learning {
        stimuli.iter().zip(&aspects).for_each(|(stimulus, aspect)| {
            fear.observe(stimulus, NEARNESS_M / (NEARNESS_M + aspect.distance_m))
        });
        if task.collided {
            fear.reinforce(1.0);
        }
    }

    let mut correction = Correction::new(to_goal, lookahead_m);
    let horizontal =
        |vector: Vec2| frame.direction_out(vector.try_normalize(0.0).unwrap_or_default().push(0.0));
    for ((obstacle, aspect), stimulus) in obstacles.iter().zip(&aspects).zip(&stimuli) {
        let alarm = fear.strength(stimulus);
        obstacle
            .points
            .iter()
            .for_each(|&point| correction.keep_from(point, safety_m + FEAR_M * alarm));
        observations.push(Observation {
            agent: agent.id,
            entity: obstacle.entity,
            azimuth: aspect.azimuth_deg,
            distance: frame.length_out(aspect.distance_m),
            size: frame.length_out(aspect.size_m),
            left: horizontal(aspect.left),
            right: horizontal(aspect.right),
            features: stimulus.to_vec(),
            category: fear.category_of(stimulus).map_or(-1, |category| category as i64),
            alarm,
        });
    }
    let (direction, room_m) = correction.choose(&mut course.detour_steps);
    let arrived = to_goal.norm() <= ARRIVAL_M;
    if !task.freeze_learning {
        mind.fear = fear.save();
    }
    Some(Heading {
        agent: agent.id,
        direction: if arrived {
            frame.direction_out(agent.head(frame).forward)
        } else {
            horizontal(direction)
        },
        velocity: frame.vector_out(
            direction.push(0.0) * if arrived { 0.0 } else { speed_m_s.min(room_m / BRAKING_S) },
        ),
        arrived,
    })
}
