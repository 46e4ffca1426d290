//! The order in which one agent's faculties work during a tick.

use super::api::{PerceiveRequest, PerceiveResponse};
use crate::geometry::{Axes, Vec3};
use crate::hearing::{HearingScratch, ListenOptions, Listener, Soundscape};
use crate::mind::attention::{Glimpse, appraise, learn_interest, regroup, select};
use crate::mind::awareness::{HYSTERESIS, Stir};
use crate::mind::events::{AgentTick, Event, EventKind};
use crate::mind::gaze::{Situation, Stance};
use crate::mind::listening::{Audition, TickSounds};
use crate::mind::memory::{ForgettingReason, Sensor};
use crate::mind::sharing::deliver;
use crate::mind::steering::step;
use crate::scene::PlacedScenes;
use crate::state::{Attention, Gaze, Lessons, Memory, Mind, PendingSound, Track, stored};
use crate::vision::{Eye, SightScratch, View, each_look, luck};
use crate::world::Level;

/// What all agents of a tick share.
pub struct Surroundings<'a> {
    pub request: &'a PerceiveRequest,
    pub scenes: &'a PlacedScenes,
    pub view: &'a View<'a>,
    pub airborne: &'a TickSounds,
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
        tick: &AgentTick,
        mind: &mut Mind,
        scratch: &mut Scratch<'a>,
    ) -> PerceiveResponse {
        let (request, stance) = (self.request, Stance::of(tick));
        let mut reply = PerceiveResponse::default();
        let attention = mind.attention.get_or_insert_default();
        let memory = mind.memory.get_or_insert_with(|| Memory::new(tick.now_s));
        let gaze = mind.gaze.get_or_insert_with(|| Gaze::new(&stance, tick.now_s));
        memory.capacity = request.capacity.unwrap_or(memory.capacity);
        memory.retention_s = request.retention.unwrap_or(memory.retention_s);

        gaze.advance(&stance, memory, tick);
        let mut eye = Eye::new(tick.agent, tick.frame);
        let (mut body, mut in_saccade) = (eye.head.forward, false);
        if tick.agent.gaze.is_none() && !tick.task.covert {
            let (pose, up) = (gaze.pose(&stance, tick.now_s), eye.head.up);
            let up = if tick.agent.up.is_some() { up } else { Vec3::z() };
            [eye.gaze, eye.head] =
                [pose.eye, pose.head].map(|angles| Axes::facing(Axes::WORLD.direction(angles), up));
            (body, in_saccade) = (Axes::WORLD.direction(pose.body), pose.in_saccade);
        }
        let covert_focus = (Vec3::from(gaze.current.aim_m) - tick.position)
            .try_normalize(0.0)
            .filter(|_| tick.task.covert);
        let glance = gaze.row([eye.gaze.forward, eye.head.forward, body], in_saccade, tick);

        let seer = Seer {
            attention,
            memory,
            interest: &mut mind.interest,
            focus: (covert_focus.unwrap_or(eye.gaze.forward), glance.subject),
        };
        let stirs = self.see(tick, &eye, seer, scratch, &mut reply);
        let audition = self.listen(
            tick,
            eye.head,
            (&mut mind.sounds, memory),
            &mut scratch.sound,
            &mut reply.events,
        );
        deliver(&mut mind.hearsay, memory, tick, &mut reply.events);
        forget(memory, attention, tick, &mut reply.events);
        attention.time_s = tick.now_s;
        gaze.plan(
            &Situation { tick, glimpses: &scratch.glimpses, attention, memory },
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
                memory.tracks.iter().map(|track| track.row(tick.agent.id, tick.now_s, tick.frame)),
            );
        }
        if !request.events_only || request.with_motion {
            reply.gaze.push(glance);
        }
        let looks = scratch.glimpses.iter().map(|glimpse| &glimpse.look);
        let heading = step(mind, looks, (self.scenes, &eye), tick, &mut reply.observations);
        reply.steering.extend(heading.filter(|_| !request.events_only || request.with_motion));
        if request.events_only {
            reply.observations.clear();
        }
        reply
    }

    fn see(
        &self,
        tick: &AgentTick,
        eye: &Eye,
        seer: Seer,
        scratch: &mut Scratch<'a>,
        reply: &mut PerceiveResponse,
    ) -> Vec<Stir> {
        let (Seer { attention, memory, interest, focus }, Scratch { sight, glimpses, .. }) =
            (seer, scratch);
        let with_rows = !self.request.events_only;
        let explain = with_rows && self.request.explain;
        let luck = |entity| luck(tick.seed, tick.agent.id, entity);
        let eased = |entity| {
            luck(entity)
                * if attention.encounter(entity).is_some_and(|encounter| encounter.progress >= 1.0)
                {
                    HYSTERESIS
                } else {
                    1.0
                }
        };
        glimpses.clear();
        each_look(self.view, eye, explain, eased, sight, |look| match look.level {
            Level::Unseen => reply.seen.push(look.row(eye, tick.frame)),
            _ => {
                let luck = luck(look.target.entity.id);
                glimpses.push(Glimpse::new(look, luck, tick.position));
            }
        });
        let groups = regroup(glimpses, attention, tick);
        appraise(glimpses, memory, interest.as_ref(), tick);
        select(glimpses, groups.len(), focus.0, attention, memory, tick);
        let stirrings =
            attention.dwell(glimpses, (self.view, eye), memory, tick, &mut reply.events);
        let recognised = stirrings.recognised.iter().map(|&number| &glimpses[number]);
        let prizes: Vec<_> =
            recognised.filter(|glimpse| glimpse.look.target.entity.priority > 0.0).collect();
        let looked_at =
            focus.1.and_then(|subject| glimpses.iter().find(|glimpse| glimpse.id() == subject));
        learn_interest(looked_at, &prizes, attention, interest, tick);
        if with_rows {
            reply.groups.extend(groups);
            reply.seen.extend(
                glimpses
                    .iter()
                    .filter(|it| explain || it.attended)
                    .map(|it| attention.row(it, eye, memory, tick)),
            );
            reply.seen.sort_by_key(|row| row.entity);
        }
        stirrings.stirs
    }

    fn listen(
        &self,
        tick: &AgentTick,
        head: Axes,
        (sounds, memory): (&mut Vec<PendingSound>, &mut Memory),
        scratch: &mut HearingScratch<'a>,
        events: &mut Vec<Event>,
    ) -> Audition {
        let mut audition =
            Audition { dropped: self.airborne.take_in(sounds, tick), ..Audition::default() };
        if !self.airborne.sounds.is_empty() {
            let mut listener = Listener::new(tick.agent, tick.frame, self.soundscape.air());
            listener.head = head;
            let concerned: Vec<bool> = (0..self.airborne.sounds.len())
                .map(|row| self.airborne.concerns(row, sounds))
                .collect();
            let options = ListenOptions {
                explain: self.request.explain,
                now_s: Some(tick.now_s),
                concerns: &|row| concerned[row],
            };
            self.soundscape.listen(self.scenes, &listener, &options, scratch, |heard| {
                audition.hear((&listener, &heard), sounds, memory, tick, events)
            });
        }
        audition
    }
}

fn forget(
    memory: &mut Memory,
    attention: &mut Attention,
    tick: &AgentTick,
    events: &mut Vec<Event>,
) {
    let (retention_s, sight) = (memory.retention_s, stored(Sensor::Sight));
    let mut report = |track: &Track, reason| {
        let time_s = if reason == ForgettingReason::Expired {
            track.expiry_s(retention_s).max(tick.before_s)
        } else {
            tick.now_s
        };
        if track.sensor == sight && attention.abandon(track.subject) {
            events.push(tick.event(EventKind::Lost, time_s, track));
        }
        events.push(tick.event(EventKind::Forgotten, time_s, track));
    };
    memory.expire(tick.now_s, &mut report);
    memory.evict(|track| track.sensor == sight && track.time_s == tick.now_s, &mut report);
}
