//! Takes one step of steering, and learns from collisions.
//!
//! The scheme is that of Lozano et al., who give no figures. The constants are Limen's own.

use super::api::{Heading, Observation};
use super::layers::{Correction, Way};
use super::obstacles::{Vec2, azimuth_deg, sense_obstacles};
use crate::geometry::Vec3;
use crate::mind::conditioning::Conditioning;
use crate::mind::tick::AgentTick;
use crate::state::saved;
use crate::vision::{Look, Viewpoint};

/// The default speed.
const WALKING_M_S: f64 = 1.4;
/// The default room between its middle and an obstacle.
const SAFETY_M: f64 = 0.6;
/// The share of that room which full stress gives up.
const STRESS_SHARE: f64 = 0.5;
/// Without some width, the gaps between the points of an outline would look open.
const LEAST_SAFETY_M: f64 = 0.12;
/// The room that a fully learnt fear adds.
const FEAR_M: f64 = 0.7;
/// Coarse, so that one collision teaches something about the next corner.
const VIGILANCE: f64 = 0.88;
/// It wants a direction to be clear for this many seconds of walking, and at least this far.
const LOOKAHEAD_S: f64 = 1.0;
const LEAST_LOOKAHEAD_M: f64 = 1.0;
/// It senses this far beyond that.
const SENSING_M: f64 = 2.5;
/// It slows so as to take at least this long over the room that is left.
const BRAKING_S: f64 = 0.4;
/// This near to the goal, it has arrived.
const ARRIVAL_M: f64 = 0.3;
/// A goal that jumps further than this is a new one.
const NEW_GOAL_M: f64 = 2.0;
/// An agent keeps its heading between its looks, but for no longer than this.
const LONGEST_STRIDE_S: f64 = 0.25;
/// A category is half as active for an obstacle at this distance.
const NEARNESS_M: f64 = 2.0;

/// What an agent keeps from one step to the next.
#[derive(Clone, Debug)]
pub struct Navigator {
    /// None until it has had a goal.
    course: Option<Course>,
    /// Which obstacles have led to collisions.
    fear: Conditioning,
}

#[derive(Clone, Copy, Debug)]
struct Course {
    /// Of the last step.
    time_s: f64,
    goal: Vec3,
    /// Steps of the angular map from the goal, to the left. It winds on past a half turn.
    detour_steps: i32,
    /// That of the last step, for an agent with a refresh.
    stride: Option<saved::Stride>,
}

pub struct Step {
    pub heading: Heading,
    pub observations: Vec<Observation>,
}

impl Navigator {
    pub fn restore(course: Option<saved::Course>, fear: Option<saved::Lessons>) -> Self {
        let restore = |saved::Course { time_s, goal_m, detour_steps, stride }| Course {
            stride,
            time_s,
            goal: goal_m.into(),
            detour_steps,
        };
        Self { course: course.map(restore), fear: Conditioning::restore(fear, VIGILANCE) }
    }

    pub fn save_into(&self, mind: &mut saved::Mind) {
        let save = |Course { time_s, goal, detour_steps, stride }| saved::Course {
            stride,
            time_s,
            goal_m: goal.into(),
            detour_steps,
        };
        (mind.course, mind.fear) = (self.course.map(save), self.fear.save());
    }

    /// Of the last step, if there was one.
    pub fn time_s(&self) -> Option<f64> {
        self.course.map(|course| course.time_s)
    }

    /// The heading of the last step, while that will do.
    pub fn kept_heading(&self, tick: &AgentTick) -> Option<Heading> {
        let (course, goal) = (self.course?, tick.frame.vector_in(tick.task.goal?));
        let saved::Stride { azimuth_rad, speed_m_s } = course.stride?;
        let (sine, cosine) = libm::sincos(azimuth_rad);
        let (direction, arrived) = (Vec3::new(cosine, sine, 0.0), has_arrived(goal, tick));
        let holds = tick.now_s - course.time_s <= LONGEST_STRIDE_S
            && (goal - course.goal).norm() <= NEW_GOAL_M
            && (arrived || !has_arrived(course.goal, tick));
        holds.then(|| heading(direction, speed_m_s, arrived, tick))
    }

    /// None where the task has no goal. `looks` are the entities that the agent sees.
    pub fn step<'a>(
        &mut self,
        looks: impl Iterator<Item = &'a Look<'a>>,
        viewpoint: Viewpoint,
        tick: &AgentTick,
    ) -> Option<Step> {
        let AgentTick { task, frame, agent, .. } = *tick;
        let goal = frame.vector_in(task.goal?);
        let course = self.course.get_or_insert(Course {
            time_s: tick.now_s,
            goal,
            detour_steps: 0,
            stride: None,
        });
        if (goal - course.goal).norm() > NEW_GOAL_M {
            course.detour_steps = 0;
        }
        let (fear, elapsed_s) = (&mut self.fear, tick.now_s - course.time_s);
        (course.time_s, course.goal) = (tick.now_s, goal);

        let speed_m_s = tick.metres_or(task.speed, WALKING_M_S);
        let safety_m = (tick.metres_or(task.safety, SAFETY_M) * (1.0 - task.stress * STRESS_SHARE))
            .max(LEAST_SAFETY_M);
        let lookahead_m = (speed_m_s * LOOKAHEAD_S).max(LEAST_LOOKAHEAD_M);
        let range_m = lookahead_m + safety_m + SENSING_M;
        let to_goal = (goal - tick.position).xy();
        let obstacles = sense_obstacles(looks, viewpoint, range_m, tick);
        let forward_deg = azimuth_deg(agent.head(frame).forward.xy());
        let aspects: Vec<_> =
            obstacles.iter().map(|obstacle| obstacle.aspect(forward_deg)).collect();
        let stimuli: Vec<_> = obstacles
            .iter()
            .zip(&aspects)
            .map(|(obstacle, aspect)| obstacle.stimulus(aspect, range_m))
            .collect();
        if !task.freeze_learning {
            fear.fade(elapsed_s);
            stimuli.iter().zip(&aspects).for_each(|(stimulus, aspect)| {
                fear.observe(stimulus, NEARNESS_M / (NEARNESS_M + aspect.distance_m))
            });
            if task.collided {
                fear.reinforce(1.0);
            }
        }

        let (mut correction, mut observations) =
            (Correction::new(to_goal, lookahead_m), Vec::new());
        let horizontal = |vector: Vec2| {
            frame.direction_out(vector.try_normalize(0.0).unwrap_or_default().push(0.0))
        };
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
        let Way { direction, room_m } = correction.choose(&mut course.detour_steps);
        let (direction, speed_m_s) = (direction.push(0.0), speed_m_s.min(room_m / BRAKING_S));
        let stride =
            || saved::Stride { azimuth_rad: libm::atan2(direction.y, direction.x), speed_m_s };
        course.stride = (agent.refresh > 0.0).then(stride);
        Some(Step {
            heading: heading(direction, speed_m_s, has_arrived(goal, tick), tick),
            observations,
        })
    }
}

fn has_arrived(goal: Vec3, tick: &AgentTick) -> bool {
    (goal - tick.position).xy().norm() <= ARRIVAL_M
}

fn heading(direction: Vec3, speed_m_s: f64, arrived: bool, tick: &AgentTick) -> Heading {
    let AgentTick { agent, frame, .. } = *tick;
    let level = direction.xy().try_normalize(0.0).unwrap_or_default().push(0.0);
    Heading {
        agent: agent.id,
        direction: frame.direction_out(if arrived { agent.head(frame).forward } else { level }),
        velocity: frame.vector_out(direction * if arrived { 0.0 } else { speed_m_s }),
        arrived,
    }
}
