//! Programs each fixation, and carries it out.
//!
//! A fixation is programmed a latency ahead of its start, which may lie between ticks. The
//! behaviours are Hill's. Constants without a source are Limen's own.

use super::api::{GazeCause, Glance};
use super::behaviour::Chooser;
use super::motor::{GazeShift, Pose, Stance, pursuit_gain};
use super::scanpath::{FAR_M, Fixation, Scanpath};
use super::situation::{Situation, aim_for};
use crate::base::reflect::Choice;
use crate::geometry::{Angles, Axes, Vec3, angle_between_deg};
use crate::mind::awareness::{Stir, StirCause};
use crate::mind::glimpse::Glimpse;
use crate::mind::listening::Alert;
use crate::mind::memory::Memory;
use crate::mind::tick::AgentTick;
use crate::scene::PlacedScenes;
use crate::state::saved;
use crate::vision::Eye;
use crate::world::{Behaviour, Task};

/// From a stimulus to the saccade that answers it.
const LATENCY_S: f64 = 0.2;
/// Between two saccades.
const LEAST_GAP_S: f64 = 0.15;
/// An error of pursuit larger than this brings a catch-up saccade.
const CATCH_UP_DEG: f64 = 1.5;
/// A new aim this near to the last takes no saccade.
const SAME_AIM_DEG: f64 = 0.1;
/// A look ahead is given up when the body has turned this far from it.
const STALE_DEG: f64 = 35.0;
/// A new agent looks ahead for this long, with its eyes already at rest.
const FIRST_LOOK_S: f32 = 1.0;
/// How long the eyes stay on a sudden sight.
const SIGHT_CAPTURE_S: f32 = 0.5;
/// How long they stay on where a sound seemed to be.
const SOUND_CAPTURE_S: f32 = 2.0;
/// Added to a sound's margin, so that one that is only just noticed can still take the gaze.
const ALERT_ALLOWANCE_DB: f64 = 1.0;
/// A fixation is drawn out for up to this long while it is still revealing more.
const LONGEST_STUDY_S: f64 = 5.0;
/// The salience that a sight needs to interrupt a task.
const INTERRUPTION: f64 = 4.0;
/// The reach of the parafovea (Rayner & Castelhano 2007).
const PARAFOVEA_DEG: f64 = 5.0;

#[derive(Clone, Debug)]
pub struct Gaze {
    path: Scanpath,
    /// The fixation that is being programmed.
    next: Option<Fixation>,
    shift: GazeShift,
    /// Of the task's behaviour and targets, to tell when they change.
    task_checksum: u32,
}

/// Where an agent's senses point at one tick.
pub struct Orientation<'a> {
    pub eye: Eye<'a>,
    /// A unit vector to where attention is. It is the gaze, unless attention is covert.
    pub focus: Vec3,
    pub glance: Glance,
}

impl Gaze {
    /// Looking ahead.
    pub fn new(stance: &Stance, time_s: f64) -> Self {
        let aim = stance.position + Axes::WORLD.direction(stance.body) * FAR_M;
        let current =
            Fixation { aim, start_s: time_s, duration_s: FIRST_LOOK_S, ..Fixation::default() };
        Self {
            path: Scanpath { current, ..Scanpath::default() },
            next: None,
            shift: GazeShift::new(
                &Pose::at_rest(stance.body),
                aim,
                stance,
                time_s - f64::from(FIRST_LOOK_S),
            ),
            task_checksum: task_checksum(&Task::default()),
        }
    }

    fn pose(&self, stance: &Stance, time_s: f64) -> Pose {
        self.shift.pose(self.path.current.aim, stance, time_s)
    }

    /// Carries out what was programmed, up to now.
    pub fn advance(&mut self, stance: &Stance, memory: &Memory, tick: &AgentTick) {
        self.carry_out(stance, tick);
        self.pursue(stance, memory, tick);
    }

    fn carry_out(&mut self, stance: &Stance, tick: &AgentTick) {
        if let Some(next) = self.next.take_if(|next| next.start_s <= tick.now_s) {
            self.shift =
                GazeShift::new(&self.pose(stance, next.start_s), next.aim, stance, next.start_s);
            let travel_s = self.shift.travel_s(next.aim, stance);
            let [from, to] = [self.path.current.aim, next.aim].map(|aim| aim - stance.position);
            if angle_between_deg(from, to) < SAME_AIM_DEG {
                self.shift.saccade_s = 0.0;
            }
            self.path.move_on(Fixation { duration_s: next.duration_s + travel_s, ..next });
        }
    }

    fn without_history(&self) -> Self {
        Self { path: Scanpath { current: self.path.current, ..Scanpath::default() }, ..*self }
    }

    /// As it would be if it were advanced to now.
    pub fn ahead(&self, stance: &Stance, memory: &Memory, tick: &AgentTick) -> Self {
        let mut ahead = self.without_history();
        ahead.advance(stance, memory, tick);
        ahead
    }

    /// The eyes and head follow the fixations, unless the caller gives a gaze or attention is covert.
    fn own_pose(&self, stance: &Stance, tick: &AgentTick) -> Option<Pose> {
        (tick.agent.gaze.is_none() && !tick.task.covert).then(|| self.pose(stance, tick.now_s))
    }

    /// Where the head points now, though the gaze has not been advanced.
    pub fn head(&self, stance: &Stance, tick: &AgentTick) -> Axes {
        let (given, mut ahead) = (tick.agent.head(tick.frame), self.without_history());
        ahead.carry_out(stance, tick);
        ahead.own_pose(stance, tick).map_or(given, |pose| turned(pose.head, &given, tick))
    }

    pub fn orientation<'a>(
        &self,
        stance: &Stance,
        tick: &AgentTick<'a>,
        scenes: &PlacedScenes,
    ) -> Orientation<'a> {
        let AgentTick { agent, task, frame, position, .. } = *tick;
        let mut eye = Eye::new(agent, frame, scenes);
        let (mut body, mut saccade) = (eye.head.forward, false);
        if let Some(pose) = self.own_pose(stance, tick) {
            [eye.gaze, eye.head] = [pose.eye, pose.head].map(|it| turned(it, &eye.head, tick));
            (body, saccade) = (Axes::WORLD.direction(pose.body), pose.in_saccade);
        }
        let Fixation { mut aim, mut subject, mut cause, .. } = self.path.current;
        let covert_focus = (aim - position).try_normalize(0.0).filter(|_| task.covert);
        let eye_direction = frame.direction_out(eye.gaze.forward);
        if agent.gaze.is_some() && !task.covert {
            aim = position + frame.direction_in(eye_direction) * FAR_M;
            (subject, cause) = (None, GazeCause::Given);
        }
        let glance = Glance {
            agent: agent.id,
            eye: eye_direction,
            head: frame.direction_out(eye.head.forward),
            body: frame.direction_out(body),
            focus: frame.vector_out(aim),
            subject,
            cause,
            saccade,
        };
        Orientation { focus: covert_focus.unwrap_or(eye.gaze.forward), eye, glance }
    }

    /// Follows a moving target smoothly, and catches up by a saccade when it gets away.
    fn pursue(&mut self, stance: &Stance, memory: &Memory, tick: &AgentTick) {
        let cause = self.path.current.cause;
        let place =
            tick.task.places.first().filter(|_| {
                matches!(cause, GazeCause::Reach | GazeCause::Track | GazeCause::Partner)
            });
        let at = |time_s| match self.path.current.subject {
            Some(subject) => aim_for(memory, subject, cause, time_s),
            None => place.map(|&place| tick.frame.vector_in(place)),
        };
        let from_s = tick.before_s.max(self.path.current.start_s);
        let (Some(before), Some(now)) = (at(from_s), at(tick.now_s)) else { return };
        let mut aim = self.path.current.aim;
        if tick.now_s > from_s {
            let speed_deg_s = angle_between_deg(before - stance.position, now - stance.position)
                / (tick.now_s - from_s);
            aim += (now - before) * pursuit_gain(speed_deg_s);
        }
        let settled_s =
            self.shift.start_s + f64::from(self.shift.travel_s(aim, stance)) + LEAST_GAP_S;
        if tick.now_s >= settled_s
            && angle_between_deg(aim - stance.position, now - stance.position) > CATCH_UP_DEG
        {
            self.shift =
                GazeShift::new(&self.shift.pose(aim, stance, tick.now_s), now, stance, tick.now_s);
            aim = now;
        }
        self.path.current.aim = aim;
    }

    /// Programs the next fixation, if one is called for.
    pub fn plan(
        &mut self,
        situation: &Situation,
        stance: &Stance,
        stirs: &[Stir],
        alert: Option<&Alert>,
    ) {
        let tick = situation.tick;
        let task_checksum = task_checksum(tick.task);
        let turned_away = || {
            let from_ahead_deg = angle_between_deg(
                Axes::WORLD.direction(stance.body),
                self.path.current.aim - stance.position,
            );
            self.path.current.cause <= GazeCause::Spontaneous
                && self.path.current.subject.is_none()
                && from_ahead_deg > STALE_DEG
        };
        if task_checksum != self.task_checksum {
            (self.task_checksum, self.next) = (task_checksum, None);
            self.path.checked_s.clear();
            self.end_by(tick.now_s + LATENCY_S);
        } else if self.next.is_none() && turned_away() {
            self.end_by(tick.now_s);
        }
        if let Some(capture) = self.capture(situation, stirs, alert) {
            self.next = Some(capture);
        }
        if self.next.is_none() && self.path.current.end_s() - LATENCY_S <= tick.now_s {
            if self.is_studying(situation) {
                self.path.current.duration_s =
                    (tick.now_s + LATENCY_S - self.path.current.start_s) as f32;
            } else {
                // After a long pause the schedule starts afresh.
                let start_s = self.path.current.end_s().max(tick.now_s - LATENCY_S);
                self.next = Some(Chooser::choose(&mut self.path, situation, *stance, start_s));
            }
        }
    }

    fn end_by(&mut self, time_s: f64) {
        self.path.current.duration_s =
            self.path.current.duration_s.min((time_s - self.path.current.start_s) as f32);
    }

    /// Whether what it came to see is still being made out.
    fn is_studying(&self, Situation { tick, glimpses, awareness, .. }: &Situation) -> bool {
        let in_question = |it: &&Glimpse| match (self.path.current.subject, self.path.current.cause)
        {
            (Some(subject), _) => subject == it.id(),
            (None, GazeCause::Sound) => true,
            (None, GazeCause::Search) => {
                angle_between_deg(it.offset, self.path.current.aim - tick.position) < PARAFOVEA_DEG
            }
            _ => false,
        };
        tick.now_s - self.path.current.start_s < LONGEST_STUDY_S
            && glimpses.iter().filter(in_question).any(|it| {
                it.attended
                    && awareness.encounter(it.id()).is_some_and(|encounter| encounter.can_rise(it))
            })
    }

    /// Bottom-up capture. A sound comes before a sight, and a sight waits until the last has been seen.
    fn capture(
        &self,
        situation: &Situation,
        stirs: &[Stir],
        alert: Option<&Alert>,
    ) -> Option<Fixation> {
        let tick = situation.tick;
        let start_s = |stimulus_s: f64| {
            (stimulus_s + LATENCY_S)
                .max(tick.now_s - LATENCY_S)
                .max(self.shift.start_s + LEAST_GAP_S)
        };
        let fixation = |aim: Vec3, subject, cause, stimulus_s, duration_s| Fixation {
            aim,
            subject,
            cause,
            start_s: start_s(stimulus_s),
            duration_s,
        };
        let programmed = self.next.map(|next| next.cause);
        // The voice of the one who is being attended is no distraction.
        let expected = |subject: Option<i64>| {
            subject.is_some_and(|id| {
                tick.task.subjects.contains(&id) || self.path.current.subject == subject
            })
        };
        let is_loud = |alert: &&Alert| {
            (alert.margin_db + ALERT_ALLOWANCE_DB) * tick.task.distractibility
                > tick.agent.notice_margin
        };
        if let Some(alert) = alert
            .filter(is_loud)
            .filter(|alert| !expected(alert.subject) && programmed != Some(GazeCause::Sound))
        {
            let tracked = alert
                .subject
                .and_then(|subject| situation.aim_for(subject, GazeCause::Sound, tick.now_s));
            return Some(fixation(
                tracked.unwrap_or(alert.position),
                alert.subject,
                GazeCause::Sound,
                alert.time_s,
                SOUND_CAPTURE_S,
            ));
        }
        let is_capture = |cause| matches!(cause, GazeCause::Onset | GazeCause::Motion);
        if programmed.is_some_and(|cause| is_capture(cause) || cause == GazeCause::Sound)
            || (is_capture(self.path.current.cause)
                && tick.now_s < self.path.current.end_s() - LATENCY_S)
        {
            return None;
        }
        let threshold = if tick.task.behaviour == Behaviour::Idle { 0.0 } else { INTERRUPTION };
        let strong = stirs.iter().filter(|it| {
            it.salience * tick.task.distractibility > threshold
                && (matches!(it.cause, StirCause::Inkling(_)) || !expected(Some(it.subject)))
        });
        let stir = strong.max_by(|a, b| a.salience.total_cmp(&b.salience))?;
        let cause =
            if stir.cause == StirCause::Changed { GazeCause::Motion } else { GazeCause::Onset };
        let aim = match stir.cause {
            StirCause::Inkling(point) => Some(point).filter(|point| {
                let [from, to] = [self.path.current.aim, *point].map(|it| it - tick.position);
                self.path.current.subject != Some(stir.subject)
                    || angle_between_deg(from, to) > CATCH_UP_DEG
            })?,
            _ => situation.aim_for(stir.subject, cause, start_s(stir.time_s))?,
        };
        Some(fixation(aim, Some(stir.subject), cause, stir.time_s, SIGHT_CAPTURE_S))
    }
}

/// The axes of eyes or a head that point along `angles`, where the caller has `given` those of the body.
fn turned(angles: Angles, given: &Axes, tick: &AgentTick) -> Axes {
    Axes::facing(
        Axes::WORLD.direction(angles),
        if tick.agent.up.is_some() { given.up } else { Vec3::z() },
    )
}

/// Places may move from tick to tick without making the task a new one.
fn task_checksum(Task { behaviour, subjects, places, .. }: &Task) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    subjects
        .iter()
        .chain(&[behaviour.index() as i64, places.len() as i64])
        .for_each(|part| hasher.update(&part.to_le_bytes()));
    hasher.finalize()
}

impl From<saved::Gaze> for Gaze {
    fn from(gaze: saved::Gaze) -> Self {
        let saved::Gaze { current, next, shift, count, visited, checked_s, task_checksum } = gaze;
        let visited = visited.into_iter().map(Fixation::from).collect();
        Self {
            path: Scanpath { current: current.into(), visited, count, checked_s },
            next: next.map(Fixation::from),
            shift: shift.into(),
            task_checksum,
        }
    }
}

impl From<&Gaze> for saved::Gaze {
    fn from(gaze: &Gaze) -> Self {
        let Gaze { ref path, next, shift, task_checksum } = *gaze;
        Self {
            current: path.current.into(),
            next: next.map(Into::into),
            shift: shift.into(),
            count: path.count,
            visited: path.visited.iter().map(|&visit| visit.into()).collect(),
            checked_s: path.checked_s.clone(),
            task_checksum,
        }
    }
}
