//! The order in which one agent's faculties work during a tick.

use super::api::{PerceiveRequest, PerceiveResponse};
use crate::geometry::{Axes, Vec3};
use crate::hearing::{HearingScratch, Listener, Question, Soundscape};
use crate::mind::attention::{Glimpse, appraise, learn_interest, regroup, select};
use crate::mind::awareness::{HYSTERESIS, Stir};
use crate::mind::events::{Event, EventKind, Turn};
use crate::mind::gaze::{Situation, Stance};
use crate::mind::listening::{Airborne, Audition};
use crate::mind::memory::{ForgettingReason, Sensor};
use crate::mind::sharing::deliver;
use crate::mind::steering::step;
use crate::scene::Stage;
use crate::state::{Attention, Gaze, Lessons, Memory, Mind, Trace, Voice, stored};
use crate::vision::{Eye, SightScratch, View, each_look, luck};
use crate::world::Level;

/// What all agents of a tick share.
pub struct Surroundings<'a> {
    pub request: &'a PerceiveRequest,
    pub stage: &'a Stage,
    pub view: &'a View<'a>,
    pub airborne: &'a Airborne,
    pub soundscape: &'a Soundscape<'a>,
}

#[derive(Default)]
pub struct Scratch<'a> {
    sight: SightScratch<'a>,
    sound: HearingScratch<'a>,
    glimpses: Vec<Glimpse<'a>>,
}

/// The parts of a mind that seeing works on.
struct Seer<'m> {
    attention: &'m mut Attention,
    memory: &'m mut Memory,
    interest: &'m mut Option<Lessons>,
    /// A unit vector, and the entity there.
    focus: (Vec3, Option<i64>),
}

impl<'a> Surroundings<'a> {
    /// The agent's own rows.
    pub fn live(
        &self,
        turn: &Turn,
        mind: &mut Mind,
        scratch: &mut Scratch<'a>,
    ) -> PerceiveResponse {
        let (request, stance) = (self.request, Stance::of(turn));
        let mut reply = PerceiveResponse::default();
        let attention = mind.attention.get_or_insert_default();
        let memory = mind.memory.get_or_insert_with(|| Memory::new(turn.now_s));
        let gaze = mind.gaze.get_or_insert_with(|| Gaze::new(&stance, turn.now_s));
        memory.capacity = request.capacity.unwrap_or(memory.capacity);
        memory.retention_s = request.retention.unwrap_or(memory.retention_s);

        gaze.advance(&stance, memory, turn);
        let mut eye = Eye::new(turn.agent, turn.frame);
        let (mut body, mut in_saccade) = (eye.head.forward, false);
        if turn.agent.gaze.is_none() && !turn.task.covert {
            let (pose, up) = (gaze.pose(&stance, turn.now_s), eye.head.up);
            let up = if turn.agent.up.is_some() { up } else { Vec3::z() };
            [eye.gaze, eye.head] =
                [pose.eye, pose.head].map(|angles| Axes::facing(Axes::WORLD.direction(angles), up));
            (body, in_saccade) = (Axes::WORLD.direction(pose.body), pose.in_saccade);
        }
        let covert_focus = (Vec3::from(gaze.current.aim_m) - turn.position)
            .try_normalize(0.0)
            .filter(|_| turn.task.covert);
        let glance = gaze.row([eye.gaze.forward, eye.head.forward, body], in_saccade, turn);

        let seer = Seer {
            attention,
            memory,
            interest: &mut mind.interest,
            focus: (covert_focus.unwrap_or(eye.gaze.forward), glance.subject),
        };
        let stirs = self.see(turn, &eye, seer, scratch, &mut reply);
        let audition = self.listen(
            turn,
            eye.head,
            (&mut mind.voices, memory),
            &mut scratch.sound,
            &mut reply.events,
        );
        deliver(&mut mind.hearsay, memory, turn, &mut reply.events);
        forget(memory, attention, turn, &mut reply.events);
        attention.time_s = turn.now_s;
        gaze.plan(
            &Situation { turn, glimpses: &scratch.glimpses, attention, memory },
            &stance,
            &stirs,
            audition.alert.as_ref(),
        );

        reply.dropped = audition.dropped as u64;
        reply.events.sort_by(|a, b| {
            (a.subject, a.sensor).cmp(&(b.subject, b.sensor)).then(a.time.total_cmp(&b.time))
        });
        if !request.events_only {
            reply.heard.extend(audition.rows);
            reply.memory.extend(
                memory.traces.iter().map(|trace| trace.row(turn.agent.id, turn.now_s, turn.frame)),
            );
        }
        if !request.events_only || request.with_motion {
            reply.gaze.push(glance);
        }
        let looks = scratch.glimpses.iter().map(|glimpse| &glimpse.look);
        let heading = step(mind, looks, (self.stage, &eye), turn, &mut reply.observations);
        reply.steering.extend(heading.filter(|_| !request.events_only || request.with_motion));
        if request.events_only {
            reply.observations.clear();
        }
        reply
    }

    fn see(
        &self,
        turn: &Turn,
        eye: &Eye,
        seer: Seer,
        scratch: &mut Scratch<'a>,
        reply: &mut PerceiveResponse,
    ) -> Vec<Stir> {
        let (Seer { attention, memory, interest, focus }, Scratch { sight, glimpses, .. }) =
            (seer, scratch);
        let with_rows = !self.request.events_only;
        let explain = with_rows && self.request.explain;
        let luck = |entity| luck(turn.seed, turn.agent.id, entity);
        let eased = |entity| {
            luck(entity)
                * if attention.watch(entity).is_some_and(|watch| watch.progress >= 1.0) {
                    HYSTERESIS
                } else {
                    1.0
                }
        };
        glimpses.clear();
        each_look(self.view, eye, explain, eased, sight, |look| match look.level {
            Level::Unseen => reply.seen.push(look.row(eye, turn.frame)),
            _ => {
                let luck = luck(look.target.entity.id);
                glimpses.push(Glimpse::new(look, luck, turn.position));
            }
        });
        let groups = regroup(glimpses, attention, turn);
        appraise(glimpses, memory, interest.as_ref(), turn);
        select(glimpses, groups.len(), focus.0, attention, memory, turn);
        let stirrings =
            attention.dwell(glimpses, (self.view, eye), memory, turn, &mut reply.events);
        let recognised = stirrings.recognised.iter().map(|&number| &glimpses[number]);
        let prizes: Vec<_> =
            recognised.filter(|glimpse| glimpse.look.target.entity.priority > 0.0).collect();
        let looked_at =
            focus.1.and_then(|subject| glimpses.iter().find(|glimpse| glimpse.id() == subject));
        learn_interest(looked_at, &prizes, attention, interest, turn);
        if with_rows {
            reply.groups.extend(groups);
            reply.seen.extend(
                glimpses
                    .iter()
                    .filter(|it| explain || it.attended)
                    .map(|it| attention.row(it, eye, memory, turn)),
            );
            reply.seen.sort_by_key(|row| row.entity);
        }
        stirrings.stirs
    }

    fn listen(
        &self,
        turn: &Turn,
        head: Axes,
        (voices, memory): (&mut Vec<Voice>, &mut Memory),
        scratch: &mut HearingScratch<'a>,
        events: &mut Vec<Event>,
    ) -> Audition {
        let mut audition =
            Audition { dropped: self.airborne.take_in(voices, turn), ..Audition::default() };
        if !self.airborne.sounds.is_empty() {
            let mut listener = Listener::new(turn.agent, turn.frame, self.soundscape.air());
            listener.head = head;
            let concerned: Vec<bool> = (0..self.airborne.sounds.len())
                .map(|row| self.airborne.concerns(row, voices))
                .collect();
            let question = Question {
                explain: self.request.explain,
                now_s: Some(turn.now_s),
                concerns: &|row| concerned[row],
            };
            self.soundscape.listen(self.stage, &listener, &question, scratch, |heard| {
                audition.hear((&listener, &heard), voices, memory, turn, events)
            });
        }
        audition
    }
}

fn forget(memory: &mut Memory, attention: &mut Attention, turn: &Turn, events: &mut Vec<Event>) {
    let (retention_s, sight) = (memory.retention_s, stored(Sensor::Sight));
    let mut report = |trace: &Trace, reason| {
        let time_s = if reason == ForgettingReason::Expired {
            trace.expiry_s(retention_s).max(turn.before_s)
        } else {
            turn.now_s
        };
        if trace.sensor == sight && attention.abandon(trace.subject) {
            events.push(turn.event(EventKind::Lost, time_s, trace));
        }
        events.push(turn.event(EventKind::Forgotten, time_s, trace));
    };
    memory.expire(turn.now_s, &mut report);
    memory.evict(|trace| trace.sensor == sight && trace.time_s == turn.now_s, &mut report);
}
