//! What each agent is doing, and how its attention works.
//!
//! The defaults are Limen's own.

use super::agent::Agent;
use super::notice_curve::notice_curve;
use crate::base::error::{Result, Within, invalid};
use crate::base::reflect::{choice, record};
use crate::base::validate::{
    between, length, optional, positive, share, sorted_by_unique, text, up_to, valid, vector,
};

const MOST_TARGETS: usize = 64;
pub const MOST_MEMBERS: usize = 4096;

choice! {
    /// What an agent does with its eyes (Hill). Sounds and sudden sights can interrupt any of them.
    pub enum Behaviour {
        /// Looks ahead, with spontaneous glances and looks at whatever stands out.
        Idle = "idle",
        /// Looks through `places`, the things in view and the space ahead.
        Search = "search",
        /// Returns to each of `subjects` and `places` as its confidence in them decays.
        Monitor = "monitor",
        /// The same, more often as one seems to near the distance `limit`.
        MonitorLimit = "monitor_limit",
        /// Keeps its eyes on the first place or subject, which a hand is going to.
        Reach = "reach",
        /// Follows the first subject or place, through cover by prediction.
        Track = "track",
        /// Looks at and away from the first subject or place, as a speaker does.
        Speak = "speak",
        /// The same, as a listener does.
        Listen = "listen",
    }
}

choice! {
    /// How an agent tells its team-mates.
    pub enum ShareBy {
        /// All within `share_range` get the word, whatever is in the way.
        Radio = "radio",
        /// They must also make out its raised voice, which walls and noise can stop.
        Voice = "voice",
    }
}

record! {
    /// Entities that an agent chooses to take as one, wherever they are.
    pub struct VoluntaryGroup {
        /// Their ids.
        members: Vec<i64> => up_to(MOST_MEMBERS, |_| Ok(()));
    }
}

record! {
    /// One agent's behaviour, filters and goal for one tick.
    /// Lengths are in the request's [`Frame`](crate::Frame).
    pub struct Task {
        /// The agent's id.
        agent: i64;
        /// What it does with its eyes.
        behaviour: Behaviour;
        /// Entities that the behaviour is about. It can look only at those that it knows of.
        subjects: Vec<i64> => up_to(MOST_TARGETS, |_| Ok(()));
        /// Points that the behaviour is about.
        places: Vec<[f64; 3]> => up_to(MOST_TARGETS, vector);
        /// How much each of `subjects`, then each of `places`, matters. Default 1.
        criticality: Vec<f64> => up_to(2 * MOST_TARGETS, positive(1000.0));
        /// The distance that `monitor_limit` watches for. Default 10 m.
        limit: Option<f64> => optional(positive(1e9));
        /// Moves attention without moving the eyes.
        covert: bool;
        /// Keeps the body from turning, as in a seat.
        fixed_body: bool;
        /// How readily sounds and sudden sights take the gaze; 0 is never. Default 1.
        distractibility: f64 = 1.0 => between(0.0, 100.0);
        /// Favours the members of this group.
        want_group: Option<i64>;
        /// Favours what is nearer than this.
        want_within: Option<f64> => optional(positive(1e9));
        /// Favours these broad classes.
        want_family: Vec<String> => up_to(MOST_TARGETS, text);
        /// Favours these kinds, as far as they can be made out.
        want_kind: Vec<String> => up_to(MOST_TARGETS, text);
        /// Favours these teams, as far as they can be made out.
        want_team: Vec<String> => up_to(MOST_TARGETS, text);
        /// Groups of its own choosing. Their ids are -1, -2 and so on.
        groups: Vec<VoluntaryGroup> => up_to(MOST_TARGETS, valid);
        /// Like things this near to each other form a group; 0 is never. Default: half of their
        /// distance from the agent, up to 500 m.
        group_distance: Option<f64> => optional(length);
        /// Groups and individuals that it can perceive at once. Default 16.
        attention_capacity: Option<u32> => optional(|&percepts: &u32| between(1.0, 4096.0)(&percepts.into()));
        /// The seconds needed to notice what is only just visible. Default 3.
        notice_time: f64 = 3.0 => between(0.0, 1e6);
        /// The seconds after which what is unseen is lost. Default 1.
        lose_after: f64 = 1.0 => positive(1e6);
        /// It tells team-mates this near what it knows; 0 is never. Default 30 m.
        share_range: Option<f64> => optional(length);
        /// The seconds that telling takes. Default 1.
        share_delay: f64 = 1.0 => between(0.0, 1e6);
        /// From 0 to 1: teaches that things like the one last looked at deserve a look.
        reward: f64 => share;
        /// Where to walk to. Default: no steering.
        goal: Option<[f64; 3]> => optional(vector);
        /// Per second. Default 1.4 m.
        speed: Option<f64> => optional(positive(1e9));
        /// The room that it keeps between its middle and obstacles. Default 0.6 m.
        safety: Option<f64> => optional(length);
        /// From 0 to 1. Full stress halves `safety`.
        stress: f64 => share;
        /// From the ground to its eyes. Default 1.65 m.
        eye_height: Option<f64> => optional(positive(1e9));
        /// Says that it has just hit something, which it learns from.
        collided: bool;
        /// Learns nothing from collisions and rewards.
        freeze_learning: bool;
        /// Things and sounds of these kinds take no attention and raise no events, once made out.
        ignore_kind: Vec<String> => up_to(MOST_TARGETS, text);
        /// Nor do things of these teams.
        ignore_team: Vec<String> => up_to(MOST_TARGETS, text);
        /// It walks up stairs whose steps are no higher than this. Default 0: stairs are obstacles.
        step_height: f64 => length;
        /// Pairs of a distance and the seconds that it takes to notice a default person there, looked
        /// at by day. Anything else counts as that person at the distance where it would be as plain.
        /// Default: `notice_time` decides.
        notice_curve: Vec<[f64; 2]> => notice_curve;
        /// Keeps a level of suspicion, and raises its events.
        suspicious: bool;
        /// Entities that raise `missing` when they are not where they were last seen at rest.
        expect: Vec<i64> => up_to(MOST_TARGETS, |_| Ok(()));
        /// How it tells its team-mates.
        share_by: ShareBy;
        /// The seconds in which suspicion falls from 1 to 0. Default 30.
        calm_time: f64 = 30.0 => between(1e-3, 1e6);
    }
}

impl Task {
    /// Whether a thing of this kind and team is to be ignored. What is not known is None.
    pub(crate) fn ignores(&self, kind: Option<&String>, team: Option<&String>) -> bool {
        kind.is_some_and(|kind| self.ignore_kind.contains(kind))
            || team.is_some_and(|team| self.ignore_team.contains(team))
    }
}

/// The task of each of `agents`, which are sorted by id. Those without one get `idle`.
pub fn tasks_of<'a>(agents: &[&Agent], tasks: &'a [Task], idle: &'a Task) -> Result<Vec<&'a Task>> {
    sorted_by_unique(tasks, "tasks", "agent", |task| task.agent)?;
    let mut assigned = vec![idle; agents.len()];
    for (row, task) in tasks.iter().enumerate() {
        let targets = task.subjects.len() + task.places.len();
        let (field, problem) = match agents.binary_search_by_key(&task.agent, |agent| agent.id) {
            Err(_) => ("agent", format!("no agent has the id {}", task.agent)),
            Ok(_) if targets == 0 && task.behaviour > Behaviour::Search => {
                ("behaviour", "needs subjects or places".to_owned())
            }
            Ok(_) if ![0, targets].contains(&task.criticality.len()) => (
                "criticality",
                format!("has {} values for {targets} subjects and places", task.criticality.len()),
            ),
            Ok(index) => {
                assigned[index] = task;
                continue;
            }
        };
        return Err(invalid(problem)).within(field).within_row("tasks", row);
    }
    Ok(assigned)
}
