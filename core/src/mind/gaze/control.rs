//! Where the eyes go next (Hill). Each fixation is programmed a latency ahead of its start, which
//! lies on a clock of its own, between ticks.

use super::behaviour::Chooser;
use super::motor::{Pose, Stance, pursuit_gain};
use crate::base::reflect::{choice, record};
use crate::geometry::{Axes, Vec3, angle_between_deg};
use crate::mind::attention::Glimpse;
use crate::mind::awareness::Stir;
use crate::mind::events::AgentTick;
use crate::mind::listening::Alert;
use crate::mind::memory::Sensor;
use crate::state::{Attention, Fixation, Gaze, GazeShift, Memory, restored, stored};
use crate::world::Behaviour;

/// From a stimulus to the saccade that answers it.
const LATENCY_S: f64 = 0.2;
const LEAST_GAP_S: f64 = 0.15;
/// An error of pursuit larger than this brings a catch-up saccade.
const CATCH_UP_DEG: f64 = 1.5;
/// A look ahead is given up when the body has turned this far from it.
const STALE_DEG: f64 = 35.0;
/// How long the eyes stay on a sudden sight, and on where a sound seemed to be.
const CAPTURE_S: (f32, f32) = (0.5, 2.0);
/// A fixation is drawn out for up to this long while it is still revealing more.
const LONGEST_STUDY_S: f64 = 5.0;
/// The salience that a sight needs to interrupt a task.
const INTERRUPTION: f64 = 4.0;
const PARAFOVEA_DEG: f64 = 5.0;
const INHIBITED_PLACES: usize = 5;
/// The face is this many times as high as the middle of the body.
const FACE_HEIGHT: f64 = 1.83;

choice! {
    /// Why attention is where it is.
    pub enum GazeCause {
        /// It rests on the way ahead.
        Ahead = "ahead",
        /// A spontaneous look.
        Spontaneous = "spontaneous",
        /// Something has just been noticed.
        Onset = "onset",
        /// Something in view has started to move or to stand out.
        Motion = "motion",
        /// A sound has been noticed.
        Sound = "sound",
        /// It is searching.
        Search = "search",
        /// It is checking on a monitored target.
        Monitor = "monitor",
        /// It is reaching.
        Reach = "reach",
        /// It is tracking.
        Track = "track",
        /// It looks at its partner in conversation.
        Partner = "partner",
        /// It looks away from that partner.
        Aversion = "aversion",
        /// The caller has supplied the gaze.
        Given = "given",
    }
}

record! {
    /// One agent's eyes, head and body at the time of the tick. Directions are unit vectors.
    pub struct Glance {
        /// The agent's id.
        agent: i64;
        /// Where the eyes point.
        eye: [f64; 3];
        /// Where the head points.
        head: [f64; 3];
        /// Where the body must face for the neck to allow that.
        body: [f64; 3];
        /// The point that attention is on, or going to.
        focus: [f64; 3];
        /// The id of the entity there, if attention is on one.
        subject: Option<i64>;
        /// Why attention is there.
        cause: GazeCause;
        /// Whether the eyes are in a saccade.
        saccade: bool;
    }
}

/// What an agent has to go on when it chooses where to look.
pub struct Situation<'a> {
    pub tick: &'a AgentTick<'a>,
    pub glimpses: &'a [Glimpse<'a>],
    pub attention: &'a Attention,
    pub memory: &'a Memory,
}

impl Situation<'_> {
    pub fn aim_for(&self, subject: i64, cause: GazeCause, time_s: f64) -> Option<Vec3> {
        aim_for(self.memory, subject, cause, time_s)
    }
}

fn aim_for(memory: &Memory, subject: i64, cause: GazeCause, time_s: f64) -> Option<Vec3> {
    let track = memory.find(Sensor::Sight, subject)?;
    let height_m =
        f64::from(track.height_m) * if cause == GazeCause::Partner { FACE_HEIGHT } else { 1.0 };
    Some(track.predicted_at(time_s) + Vec3::z() * height_m)
}

impl Fixation {
    pub fn end_s(&self) -> f64 {
        self.start_s + f64::from(self.duration_s)
    }

    pub fn cause(&self) -> GazeCause {
        restored(self.cause)
    }
}

impl Stance {
    pub fn of(tick: &AgentTick) -> Self {
        Self {
            position: tick.position,
            body: Axes::WORLD.angles(tick.agent.head(tick.frame).forward),
            fixed_body: tick.task.fixed_body,
        }
    }
}

impl Gaze {
    /// Looking ahead.
    pub fn new(stance: &Stance, time_s: f64) -> Self {
        let aim = stance.position + Axes::WORLD.direction(stance.body) * 1000.0;
        Self {
            current: Fixation {
                aim_m: aim.into(),
                start_s: time_s,
                duration_s: 1.0,
                ..Fixation::default()
            },
            shift: GazeShift::new(&Pose::at_rest(stance.body), aim, stance, time_s - 1.0),
            task_checksum: task_checksum(Behaviour::Idle, &[], 0),
            ..Self::default()
        }
    }

    pub fn pose(&self, stance: &Stance, time_s: f64) -> Pose {
        self.shift.pose(self.current.aim_m.into(), stance, time_s)
    }

    /// Carries out what was programmed, up to now.
    pub fn advance(&mut self, stance: &Stance, memory: &Memory, tick: &AgentTick) {
        if let Some(next) = self.next.take_if(|next| next.start_s <= tick.now_s) {
            self.shift = GazeShift::new(
                &self.pose(stance, next.start_s),
                next.aim_m.into(),
                stance,
                next.start_s,
            );
            let left = Fixation {
                duration_s: (next.start_s - self.current.start_s) as f32,
                ..self.current
            };
            self.visited.push(left);
            self.visited.drain(..self.visited.len().saturating_sub(INHIBITED_PLACES));
            let travel_s = self.shift.travel_s(next.aim_m.into(), stance);
            // Staying on the same thing takes no saccade.
            if angle_between_deg(
                Vec3::from(left.aim_m) - stance.position,
                Vec3::from(next.aim_m) - stance.position,
            ) < 0.1
            {
                self.shift.saccade_s = 0.0;
            }
            self.current = Fixation { duration_s: next.duration_s + travel_s, ..next };
        }
        self.pursue(stance, memory, tick);
    }

    /// Follows a moving target smoothly, and catches up by a saccade when it gets away.
    fn pursue(&mut self, stance: &Stance, memory: &Memory, tick: &AgentTick) {
        let cause = self.current.cause();
        let place =
            tick.task.places.first().filter(|_| {
                matches!(cause, GazeCause::Reach | GazeCause::Track | GazeCause::Partner)
            });
        let at = |time_s| match self.current.subject {
            Some(subject) => aim_for(memory, subject, cause, time_s),
            None => place.map(|&place| tick.frame.vector_in(place)),
        };
        let from_s = tick.before_s.max(self.current.start_s);
        let (Some(before), Some(now)) = (at(from_s), at(tick.now_s)) else { return };
        let mut aim = Vec3::from(self.current.aim_m);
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
        self.current.aim_m = aim.into();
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
        let task_checksum =
            task_checksum(tick.task.behaviour, &tick.task.subjects, tick.task.places.len());
        let turned_away = || {
            let from_ahead_deg = angle_between_deg(
                Axes::WORLD.direction(stance.body),
                Vec3::from(self.current.aim_m) - stance.position,
            );
            self.current.cause() <= GazeCause::Spontaneous
                && self.current.subject.is_none()
                && from_ahead_deg > STALE_DEG
        };
        if task_checksum != self.task_checksum {
            (self.task_checksum, self.next) = (task_checksum, None);
            self.checked_s.clear();
            self.end_by(tick.now_s + LATENCY_S);
        } else if self.next.is_none() && turned_away() {
            self.end_by(tick.now_s);
        }
        if let Some(capture) = self.capture(situation, stirs, alert) {
            self.next = Some(capture);
        }
        if self.next.is_none() && self.current.end_s() - LATENCY_S <= tick.now_s {
            if self.is_studying(situation) {
                self.current.duration_s = (tick.now_s + LATENCY_S - self.current.start_s) as f32;
            } else {
                // After a long pause the schedule starts afresh.
                let start_s = self.current.end_s().max(tick.now_s - LATENCY_S);
                self.next = Some(Chooser::choose(self, situation, *stance, start_s));
            }
        }
    }

    fn end_by(&mut self, time_s: f64) {
        self.current.duration_s =
            self.current.duration_s.min((time_s - self.current.start_s) as f32);
    }

    /// Whether what it came to see is still being made out.
    fn is_studying(&self, Situation { tick, glimpses, attention, .. }: &Situation) -> bool {
        let in_question = |it: &&Glimpse| match (self.current.subject, self.current.cause()) {
            (Some(subject), _) => subject == it.id(),
            (None, GazeCause::Sound) => true,
            (None, GazeCause::Search) => {
                angle_between_deg(it.offset, Vec3::from(self.current.aim_m) - tick.position)
                    < PARAFOVEA_DEG
            }
            _ => false,
        };
        tick.now_s - self.current.start_s < LONGEST_STUDY_S
            && glimpses.iter().filter(in_question).any(|it| {
                it.attended
                    && attention.encounter(it.id()).is_some_and(|encounter| encounter.can_rise(it))
            })
    }

    /// Bottom-up capture. A sound comes before a sight, and a sight waits until the last has been seen.
    fn capture(
        &self,
        situation: &Situation,
        stirs: &[Stir],
        alert: Option<&Alert>,
    ) -> Option<Fixation> {
        let Situation { tick, glimpses, .. } = situation;
        let start_s = |stimulus_s: f64| {
            (stimulus_s + LATENCY_S)
                .max(tick.now_s - LATENCY_S)
                .max(self.shift.start_s + LEAST_GAP_S)
        };
        let fixation = |aim: Vec3, subject, cause, stimulus_s, duration_s| Fixation {
            aim_m: aim.into(),
            subject,
            cause: stored(cause),
            start_s: start_s(stimulus_s),
            duration_s,
        };
        let programmed = self.next.map(|next| next.cause());
        // The voice of the one who is being attended is no distraction.
        let expected = |subject: Option<i64>| {
            subject.is_some_and(|id| {
                tick.task.subjects.contains(&id) || self.current.subject == subject
            })
        };
        let is_loud = |alert: &&Alert| {
            (alert.margin_db + 1.0) * tick.task.distractibility > tick.agent.notice_margin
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
                CAPTURE_S.1,
            ));
        }
        let is_capture = |cause| matches!(cause, GazeCause::Onset | GazeCause::Motion);
        if programmed.is_some_and(|cause| is_capture(cause) || cause == GazeCause::Sound)
            || (is_capture(self.current.cause()) && tick.now_s < self.current.end_s() - LATENCY_S)
        {
            return None;
        }
        let threshold = if tick.task.behaviour == Behaviour::Idle { 0.0 } else { INTERRUPTION };
        let stirring = stirs.iter().map(|stir| (stir, &glimpses[stir.glimpse]));
        let strong = stirring.filter(|(_, it)| {
            it.salience * tick.task.distractibility > threshold && !expected(Some(it.id()))
        });
        let (stir, glimpse) = strong.max_by(|a, b| a.1.salience.total_cmp(&b.1.salience))?;
        let cause = if stir.is_onset { GazeCause::Onset } else { GazeCause::Motion };
        let aim = situation.aim_for(glimpse.id(), cause, start_s(stir.time_s))?;
        Some(fixation(aim, Some(glimpse.id()), cause, stir.time_s, CAPTURE_S.0))
    }

    /// `eye`, `head` and `body` are unit vectors.
    pub fn row(&self, [eye, head, body]: [Vec3; 3], saccade: bool, tick: &AgentTick) -> Glance {
        let is_given = tick.agent.gaze.is_some() && !tick.task.covert;
        let [eye, head, body] =
            [eye, head, body].map(|direction| tick.frame.direction_out(direction));
        let row = Glance { agent: tick.agent.id, eye, head, body, saccade, ..Glance::default() };
        match is_given {
            true => Glance {
                focus: tick.frame.vector_out(tick.position + tick.frame.direction_in(eye) * 1000.0),
                cause: GazeCause::Given,
                ..row
            },
            false => Glance {
                focus: tick.frame.vector_out(self.current.aim_m.into()),
                subject: self.current.subject,
                cause: self.current.cause(),
                ..row
            },
        }
    }
}

/// Places may move from tick to tick without making the task a new one.
fn task_checksum(behaviour: Behaviour, subjects: &[i64], places: usize) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    subjects
        .iter()
        .chain(&[stored(behaviour).into(), places as i64])
        .for_each(|part| hasher.update(&part.to_le_bytes()));
    hasher.finalize()
}
