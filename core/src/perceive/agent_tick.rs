//! The stages of one agent's tick, in order.

use super::api::{PerceiveRequest, PerceiveResponse};
use crate::geometry::{Axes, Vec3};
use crate::hearing::{HearingScratch, ListenOptions, Listener, Soundscape};
use crate::mind::attention::{Grouping, Interest, appraise, regroup, select_attended};
use crate::mind::awareness::{Awareness, Stir, Stirrings};
use crate::mind::faculties::Mind;
use crate::mind::forgetting::forget;
use crate::mind::gaze::{Gaze, Glance, Orientation, Situation, Stance};
use crate::mind::glimpse::Glimpse;
use crate::mind::listening::{Alert, Audition};
use crate::mind::memory::Memory;
use crate::mind::pending_sounds::{PendingSound, TickSounds};
use crate::mind::sharing::{Hearsay, deliver_hearsay};
use crate::mind::steering::{Navigator, Step};
use crate::mind::tick::AgentTick;
use crate::vision::{Eye, SightScratch, View, Viewpoint, each_look, luck};
use crate::world::Level;

/// What all agents of a tick share.
pub struct Surroundings<'a> {
    pub request: &'a PerceiveRequest,
    pub view: &'a View<'a>,
    pub sounds: &'a TickSounds,
    pub soundscape: &'a Soundscape<'a>,
}

/// Buffers that one agent leaves for the next.
#[derive(Default)]
pub struct TickScratch<'a> {
    sight: SightScratch<'a>,
    hearing: HearingScratch<'a>,
    glimpses: Vec<Glimpse<'a>>,
}

/// Brings one mind up to now, and gives the agent's own rows.
pub fn run_agent_tick<'a>(
    surroundings: &Surroundings<'a>,
    tick: &AgentTick,
    mind: &mut Mind,
    scratch: &mut TickScratch<'a>,
) -> PerceiveResponse {
    let mut stages = Stages::new(surroundings, tick, mind, scratch);
    let orientation = stages.move_eyes();
    stages.see(&orientation.eye);
    stages.attend(orientation.focus);
    let stirs = stages.notice(&orientation);
    let alert = stages.listen(orientation.eye.head);
    stages.update_memory();
    stages.plan_gaze(&stirs, alert.as_ref());
    stages.steer(&orientation.eye);
    stages.report(orientation.glance)
}

/// What the stages work on.
struct Stages<'a, 'm> {
    surroundings: &'m Surroundings<'a>,
    tick: &'m AgentTick<'m>,
    stance: Stance,
    memory: &'m mut Memory,
    awareness: &'m mut Awareness,
    grouping: &'m mut Grouping,
    interest: &'m mut Interest,
    gaze: &'m mut Gaze,
    sounds: &'m mut Vec<PendingSound>,
    hearsay: &'m mut Vec<Hearsay>,
    navigator: &'m mut Navigator,
    scratch: &'m mut TickScratch<'a>,
    reply: PerceiveResponse,
}

impl<'a, 'm> Stages<'a, 'm> {
    fn new(
        surroundings: &'m Surroundings<'a>,
        tick: &'m AgentTick,
        mind: &'m mut Mind,
        scratch: &'m mut TickScratch<'a>,
    ) -> Self {
        let stance = Stance::of(tick);
        let memory = mind.memory.get_or_insert_with(|| Memory::new(tick.now_s));
        memory.configure(surroundings.request.capacity, surroundings.request.retention);
        mind.last_tick_s = Some(tick.now_s);
        Self {
            surroundings,
            tick,
            stance,
            memory,
            awareness: &mut mind.awareness,
            grouping: &mut mind.grouping,
            interest: &mut mind.interest,
            gaze: mind.gaze.get_or_insert_with(|| Gaze::new(&stance, tick.now_s)),
            sounds: &mut mind.sounds,
            hearsay: &mut mind.hearsay,
            navigator: &mut mind.navigator,
            scratch,
            reply: PerceiveResponse::default(),
        }
    }

    fn wants_rows(&self) -> bool {
        !self.surroundings.request.events_only
    }

    fn wants_motion(&self) -> bool {
        self.wants_rows() || self.surroundings.request.with_motion
    }

    fn wants_reasons(&self) -> bool {
        self.wants_rows() && self.surroundings.request.explain
    }

    /// Carries out the movement of eyes and head that the last tick planned.
    fn move_eyes(&mut self) -> Orientation<'m> {
        self.gaze.advance(&self.stance, self.memory, self.tick);
        self.gaze.orientation(&self.stance, self.tick)
    }

    /// Gathers a glimpse of all that the eyes can make out.
    fn see(&mut self, eye: &Eye) {
        let (tick, explain) = (self.tick, self.wants_reasons());
        let TickScratch { sight, glimpses, .. } = self.scratch;
        let luck = |entity| luck(tick.seed, tick.agent.id, entity);
        let eased = |entity| self.awareness.eased_luck(entity, luck(entity));
        let viewpoint = Viewpoint { view: self.surroundings.view, eye };
        glimpses.clear();
        each_look(viewpoint, explain, &eased, sight, &mut |look| match look.level {
            Level::Unseen => self.reply.seen.push(look.row(eye, tick.frame)),
            _ => {
                let luck = luck(look.target.entity.id);
                glimpses.push(Glimpse::new(look, luck, tick.position));
            }
        });
    }

    /// Groups the glimpses, and chooses the individuals that get attention.
    fn attend(&mut self, focus: Vec3) {
        let glimpses = &mut self.scratch.glimpses;
        let groups = regroup(glimpses, self.grouping, self.tick);
        appraise(glimpses, self.memory, self.interest, self.tick);
        select_attended(glimpses, groups.len(), focus, self.awareness, self.memory, self.tick);
        if self.wants_rows() {
            self.reply.groups = groups;
        }
    }

    /// Raises awareness of what is attended, and remembers what is noticed.
    fn notice(&mut self, orientation: &Orientation) -> Vec<Stir> {
        let (tick, eye, glimpses) = (self.tick, &orientation.eye, &self.scratch.glimpses);
        let viewpoint = Viewpoint { view: self.surroundings.view, eye };
        let Stirrings { stirs, recognised } =
            self.awareness.dwell(glimpses, viewpoint, self.memory, tick, &mut self.reply.events);
        let subject = orientation.glance.subject;
        let looked_at = subject.and_then(|id| glimpses.iter().find(|glimpse| glimpse.id() == id));
        self.interest.learn(looked_at, recognised.iter().map(|&index| &glimpses[index]), tick.task);
        if self.wants_rows() {
            let explain = self.wants_reasons();
            let shown = glimpses.iter().filter(|glimpse| explain || glimpse.attended);
            self.reply.seen.extend(shown.map(|it| self.awareness.row(it, eye, self.memory, tick)));
            self.reply.seen.sort_by_key(|row| row.entity);
        }
        stirs
    }

    /// Takes in new sounds, and judges those that are at the head now.
    fn listen(&mut self, head: Axes) -> Option<Alert> {
        let (tick, Surroundings { request, view, sounds, soundscape }) =
            (self.tick, self.surroundings);
        let mut audition =
            Audition { dropped: sounds.take_in(self.sounds, tick), ..Audition::default() };
        if !sounds.sounds.is_empty() {
            let mut listener = Listener::new(tick.agent, tick.frame, soundscape.air());
            listener.head = head;
            let concerning = sounds.concerning(self.sounds);
            let options = ListenOptions {
                explain: request.explain,
                now_s: Some(tick.now_s),
                concerns: &|row| concerning[row],
            };
            soundscape.listen(
                view.scenes,
                &listener,
                &options,
                &mut self.scratch.hearing,
                &mut |heard| {
                    audition.hear(&heard, self.sounds, self.memory, tick, &mut self.reply.events)
                },
            );
        }
        self.reply.dropped = audition.dropped as u64;
        if self.wants_rows() {
            self.reply.heard = audition.rows;
        }
        audition.alert
    }

    /// Takes in the hearsay that is due, and forgets what is too old or has no room.
    fn update_memory(&mut self) {
        deliver_hearsay(self.hearsay, self.memory, self.tick, &mut self.reply.events);
        forget(self.memory, self.awareness, self.tick, &mut self.reply.events);
    }

    /// Decides where to look next.
    fn plan_gaze(&mut self, stirs: &[Stir], alert: Option<&Alert>) {
        let situation = Situation {
            tick: self.tick,
            glimpses: &self.scratch.glimpses,
            awareness: self.awareness,
            memory: self.memory,
        };
        self.gaze.plan(&situation, &self.stance, stirs, alert);
    }

    /// Chooses a heading, for an agent that has a goal.
    fn steer(&mut self, eye: &Eye) {
        let looks = self.scratch.glimpses.iter().map(|glimpse| &glimpse.look);
        let viewpoint = Viewpoint { view: self.surroundings.view, eye };
        let Some(Step { heading, observations }) = self.navigator.step(looks, viewpoint, self.tick)
        else {
            return;
        };
        if self.wants_motion() {
            self.reply.steering.push(heading);
        }
        if self.wants_rows() {
            self.reply.observations = observations;
        }
    }

    fn report(mut self, glance: Glance) -> PerceiveResponse {
        let AgentTick { agent, now_s, frame, .. } = *self.tick;
        self.reply.events.sort_by(|a, b| {
            (a.subject, a.sensor).cmp(&(b.subject, b.sensor)).then(a.time.total_cmp(&b.time))
        });
        if self.wants_rows() {
            self.reply.memory =
                self.memory.tracks.iter().map(|it| it.row(agent.id, now_s, frame)).collect();
        }
        if self.wants_motion() {
            self.reply.gaze.push(glance);
        }
        self.reply
    }
}
