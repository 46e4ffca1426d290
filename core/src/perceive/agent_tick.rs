//! The stages of one agent's tick, in order.

use super::api::{PerceiveRequest, PerceiveResponse};
use super::peek::sees_something_urgent;
use crate::base::work::Work;
use crate::geometry::{Axes, Vec3};
use crate::hearing::{PairLoss, Soundscape};
use crate::mind::anticipation::{check_places, stop_at_walls};
use crate::mind::attention::{Grouping, Interest, appraise, regroup, select_attended};
use crate::mind::awareness::{Awareness, Stir, Stirrings};
use crate::mind::expectations::Expectations;
use crate::mind::faculties::Mind;
use crate::mind::forgetting::forget;
use crate::mind::gaze::{Gaze, Glance, Orientation, Situation, Stance};
use crate::mind::glimpse::Glimpse;
use crate::mind::listening::{
    Alert, Detail, Habits, Listening, ListeningScratch, PendingSounds, WorldSounds,
};
use crate::mind::memory::{Memory, Track};
use crate::mind::sharing::{Hearsay, deliver_hearsay};
use crate::mind::sighting::is_known_beam;
use crate::mind::steering::{Navigator, Step};
use crate::mind::suspicion::{Colleagues, Evidence, Unease};
use crate::mind::tick::AgentTick;
use crate::vision::{
    Afterglow, Eye, SightReason, SightScratch, Sighting, Urgent, UrgentTargets, View, Viewpoint,
    each_look, luck,
};
use crate::world::{Agent, Level};

/// What all agents of a tick share.
pub struct Surroundings<'a> {
    pub request: &'a PerceiveRequest,
    /// By id.
    pub agents: &'a [&'a Agent],
    /// Those that get reasons, by id.
    pub explained: &'a [&'a Agent],
    pub colleagues: &'a Colleagues<'a>,
    pub view: &'a View<'a>,
    /// None where no agent has a refresh.
    pub urgent: Option<&'a UrgentTargets>,
    /// For each world that has agents, by its id.
    pub sounds: &'a [(i64, WorldSounds<'a>)],
    pub soundscape: &'a Soundscape<'a>,
    /// By agent, then sound.
    pub losses: &'a [&'a PairLoss],
}

impl<'a> Surroundings<'a> {
    /// What one listener has to go on.
    pub fn listening<'l>(
        &'l self,
        head: &'l dyn Fn() -> Axes,
        tick: &'l AgentTick<'l>,
    ) -> Listening<'a, 'l> {
        let Self { sounds, soundscape, losses, .. } = *self;
        let losses = &losses[losses.partition_point(|pair| pair.agent < tick.agent.id)..];
        let losses = &losses[..losses.partition_point(|pair| pair.agent == tick.agent.id)];
        let (_, sounds) = &sounds[sounds.partition_point(|it| it.0 < tick.agent.world)];
        Listening::new(sounds, soundscape, losses, head, tick)
    }
}

/// Buffers that one agent leaves for the next.
#[derive(Default)]
pub struct TickScratch<'a> {
    urgent: Vec<Urgent>,
    noticed: Vec<i64>,
    sight: SightScratch<'a>,
    listening: ListeningScratch<'a>,
    glimpses: Vec<Glimpse<'a>>,
    /// Those that the task ignores.
    ignored: Vec<Glimpse<'a>>,
}

/// Brings one mind up to now, and gives the agent's own rows.
pub fn run_agent_tick<'a>(
    surroundings: &Surroundings<'a>,
    tick: &AgentTick,
    mind: &mut Mind,
    scratch: &mut TickScratch<'a>,
) -> PerceiveResponse {
    let mut work = Work::default();
    let is_urgent = sees_something_urgent(
        surroundings.view,
        surroundings.urgent,
        tick,
        mind,
        &mut scratch.urgent,
        &mut work,
    );
    let is_due = is_urgent
        || mind.schedule.calls_for_look(tick)
        || tick.task.goal.is_some() && mind.navigator.kept_heading(tick).is_none();
    // An urgent thing has only now come into sight.
    let tick =
        &AgentTick { head_start_s: if is_urgent { 0.0 } else { tick.head_start_s }, ..*tick };
    let mut stages = Stages::new(surroundings, tick, mind, scratch);
    // Between its looks an agent only listens, and looks at once if a sound calls for that.
    let startles = if is_due { Vec::new() } else { stages.listen(None) };
    let looks = is_due || !startles.is_empty();
    let mut reply = if looks {
        let mut orientation = stages.move_eyes();
        stages.adapt(&mut orientation.eye);
        stages.see(&orientation.eye);
        stages.review(&orientation.eye);
        stages.attend(orientation.focus);
        let stirs = stages.notice(&orientation);
        let alerts = if is_due { stages.listen(Some(orientation.eye.head)) } else { startles };
        stages.update_memory();
        let missing = stages.expect(&orientation.eye);
        stages.suspect(&alerts, &missing);
        stages.plan_gaze(&stirs, alerts.first());
        stages.steer(&orientation.eye);
        stages.report(Some(orientation.glance))
    } else {
        stages.carry_on()
    };
    mind.schedule.note(looks, is_urgent, tick);
    reply.work += work;
    reply
}

/// What the stages work on.
struct Stages<'a, 'm> {
    surroundings: &'m Surroundings<'a>,
    tick: &'m AgentTick<'m>,
    /// Whether it may have noticed a sound.
    is_roused: bool,
    memory: &'m mut Memory,
    awareness: &'m mut Awareness,
    grouping: &'m mut Grouping,
    interest: &'m mut Interest,
    gaze: &'m mut Gaze,
    afterglow: &'m mut Option<Afterglow>,
    sounds: &'m mut PendingSounds,
    habits: &'m mut Habits,
    hearsay: &'m mut Vec<Hearsay>,
    navigator: &'m mut Navigator,
    expectations: &'m mut Expectations,
    unease: &'m mut Unease,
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
        if tick.is_first {
            (mind.sounds, mind.afterglow) = (PendingSounds::default(), None);
        }
        let memory = mind.memory.get_or_insert_with(|| Memory::new(tick.now_s));
        memory.configure(surroundings.request.capacity, surroundings.request.retention);
        (mind.last_tick_s, mind.world) = (Some(tick.now_s), Some(tick.agent.world));
        let mut reply = PerceiveResponse::default();
        match tick.task.suspicious {
            true => mind.unease.decay(tick, &mut reply.events),
            false => mind.unease = Unease::default(),
        }
        Self {
            surroundings,
            tick,
            is_roused: false,
            memory,
            awareness: &mut mind.awareness,
            grouping: &mut mind.grouping,
            interest: &mut mind.interest,
            gaze: mind.gaze.get_or_insert_with(|| Gaze::new(&Stance::of(tick), tick.now_s)),
            afterglow: &mut mind.afterglow,
            sounds: &mut mind.sounds,
            habits: &mut mind.habits,
            hearsay: &mut mind.hearsay,
            navigator: &mut mind.navigator,
            expectations: &mut mind.expectations,
            unease: &mut mind.unease,
            scratch,
            reply,
        }
    }

    fn wants_rows(&self) -> bool {
        !self.surroundings.request.events_only
    }

    fn wants_motion(&self) -> bool {
        self.wants_rows() || self.surroundings.request.with_motion
    }

    fn wants_reasons(&self) -> bool {
        let is_explained = |it: &&Agent| it.id.cmp(&self.tick.agent.id);
        self.wants_rows() && self.surroundings.explained.binary_search_by(is_explained).is_ok()
    }

    /// Carries out the movement of eyes and head that the last tick planned.
    fn move_eyes(&mut self) -> Orientation<'m> {
        let stance = Stance::of(self.tick);
        self.gaze.advance(&stance, self.memory, self.tick);
        self.gaze.orientation(&stance, self.tick, self.surroundings.view.scenes)
    }

    /// Lets the eyes get used to the light that they are in.
    fn adapt(&mut self, eye: &mut Eye) {
        let viewpoint = Viewpoint { view: self.surroundings.view, eye };
        let afterglow = Afterglow::after(*self.afterglow, viewpoint, self.tick.elapsed_s());
        (eye.afterglow_cd_m2, *self.afterglow) = (afterglow.veil_cd_m2(), Some(afterglow));
    }

    /// Gathers a glimpse of all that the eyes can make out.
    fn see(&mut self, eye: &Eye) {
        let (tick, explain) = (self.tick, self.wants_reasons());
        let TickScratch { sight, glimpses, noticed, .. } = self.scratch;
        let luck = |entity| luck(tick.seed, tick.agent.id, entity);
        let easing = self.awareness.easing(noticed);
        let eased = |entity| easing(entity, luck(entity));
        let viewpoint = Viewpoint { view: self.surroundings.view, eye };
        glimpses.clear();
        self.reply.work.looks = 1;
        each_look(viewpoint, explain, &eased, sight, &mut |look| match look.level {
            Level::Unseen => self.reply.seen.push(look.row(eye, tick.frame)),
            _ if is_known_beam(&look, self.memory, tick) => {
                let row = || Sighting {
                    reason: SightReason::Unattended,
                    ..look.measures(eye, tick.frame)
                };
                self.reply.seen.extend(explain.then(row));
            }
            _ => {
                let luck = luck(look.target.entity.id);
                glimpses.push(Glimpse::new(look, luck, tick.position));
            }
        });
        self.reply.work.pairs += std::mem::take(&mut sight.traced_pairs);
        self.reply.work.rays += std::mem::take(&mut sight.rays);
    }

    /// Holds what shows, and what fails to show, against what is known.
    fn review(&mut self, eye: &Eye) {
        let (tick, TickScratch { glimpses, ignored, .. }) = (self.tick, &mut *self.scratch);
        let viewpoint = Viewpoint { view: self.surroundings.view, eye };
        stop_at_walls(self.memory, viewpoint.view.scenes, tick);
        *ignored =
            self.awareness.review(glimpses, viewpoint, self.memory, tick, &mut self.reply.events);
        check_places(self.memory, self.awareness, glimpses, viewpoint, tick);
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
        let events = &mut self.reply.events;
        let Stirrings { mut stirs, recognised } =
            self.awareness.dwell(glimpses, viewpoint, self.memory, tick, events);
        stirs.extend(self.awareness.fade(glimpses, eye, self.memory, tick, events));
        let subject = orientation.glance.subject;
        let looked_at = subject.and_then(|id| glimpses.iter().find(|glimpse| glimpse.id() == id));
        self.interest.learn(looked_at, recognised.iter().map(|&index| &glimpses[index]), tick.task);
        if self.wants_rows() {
            let explain = self.wants_reasons();
            let shown = glimpses
                .iter()
                .chain(&self.scratch.ignored)
                .filter(|glimpse| explain || glimpse.attended);
            self.reply.seen.extend(shown.map(|it| self.awareness.row(it, eye, self.memory, tick)));
            self.reply.seen.sort_by_key(|row| row.entity);
        }
        stirs
    }

    /// Takes in new sounds, judges those that are at the head now, and gives those that call for a
    /// look. The `head` is given if the agent has looked.
    fn listen(&mut self, head: Option<Axes>) -> Vec<Alert> {
        let tick = self.tick;
        let detail = match (self.wants_rows(), self.wants_reasons()) {
            (_, true) => Detail::Reasons,
            (true, false) => Detail::Rows,
            (false, false) => Detail::Events,
        };
        let gaze = &*self.gaze;
        let turned = || head.unwrap_or_else(|| gaze.head(&Stance::of(tick), tick));
        let mut audition = self.surroundings.listening(&turned, tick).listen(
            self.sounds,
            self.memory,
            &mut self.scratch.listening,
            head.is_some(),
            detail,
        );
        (self.is_roused, self.reply.heard) = (audition.is_roused, audition.rows);
        self.reply.work += audition.work;
        self.reply.events.append(&mut audition.events);
        self.reply.dropped = audition.dropped as u64;
        self.habits.startling(audition.alerts, tick.now_s)
    }

    /// Takes in the hearsay that is due, and forgets what is too old or has no room.
    fn update_memory(&mut self) {
        let (present, events) = (self.surroundings.agents, &mut self.reply.events);
        deliver_hearsay(self.hearsay, present, self.memory, self.awareness, self.tick, events);
        forget(self.memory, self.awareness, self.tick, events);
    }

    /// Gives the things that the task expects, and that are found to be missing.
    fn expect(&mut self, eye: &Eye) -> Vec<Track> {
        let viewpoint = Viewpoint { view: self.surroundings.view, eye };
        let glimpses = [&self.scratch.glimpses[..], &self.scratch.ignored];
        self.expectations.check(
            glimpses,
            self.awareness,
            viewpoint,
            self.tick,
            &mut self.reply.events,
        )
    }

    /// Feeds suspicion with all that this tick has brought.
    fn suspect(&mut self, alerts: &[Alert], missing: &[Track]) {
        let (tick, memory, awareness) = (self.tick, &*self.memory, &*self.awareness);
        if !tick.task.suspicious {
            return;
        }
        let colleagues = self.surroundings.colleagues;
        let told = memory.tracks.iter().filter_map(|it| Evidence::of_hearsay(it, tick));
        let heard =
            alerts.iter().rev().filter_map(|it| Evidence::of_sound(it, memory, colleagues, tick));
        let missed = missing.iter().map(|it| Evidence::of_missing(it, tick));
        let attended = self.scratch.glimpses.iter().filter(|it| it.attended);
        let seen =
            attended.filter_map(|it| Evidence::of_sight(it, awareness, memory, colleagues, tick));
        self.unease.weigh(told.chain(heard).chain(missed), seen, tick, &mut self.reply.events);
    }

    /// Decides where to look next.
    fn plan_gaze(&mut self, stirs: &[Stir], alert: Option<&Alert>) {
        let situation = Situation {
            tick: self.tick,
            glimpses: &self.scratch.glimpses,
            awareness: self.awareness,
            memory: self.memory,
        };
        self.gaze.plan(&situation, &Stance::of(self.tick), stirs, alert);
    }

    /// Chooses a heading, for an agent that has a goal.
    fn steer(&mut self, eye: &Eye) {
        // What is ignored is still in the way.
        let looks = self.scratch.glimpses.iter().chain(&self.scratch.ignored).map(|it| &it.look);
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

    /// Ends a tick at which the agent does not look. Its eyes and feet go on as they were.
    fn carry_on(mut self) -> PerceiveResponse {
        if self.is_roused {
            self.update_memory();
        }
        let glance = self.wants_motion().then(|| {
            let (stance, scenes) = (Stance::of(self.tick), self.surroundings.view.scenes);
            self.reply.steering.extend(self.navigator.kept_heading(self.tick));
            self.gaze
                .ahead(&stance, self.memory, self.tick)
                .orientation(&stance, self.tick, scenes)
                .glance
        });
        self.report(glance)
    }

    fn report(mut self, glance: Option<Glance>) -> PerceiveResponse {
        let AgentTick { agent, now_s, frame, .. } = *self.tick;
        self.reply.events.sort_by(|a, b| {
            (a.subject, a.sensor).cmp(&(b.subject, b.sensor)).then(a.time.total_cmp(&b.time))
        });
        if self.wants_rows() {
            self.reply.memory =
                self.memory.tracks.iter().map(|it| it.row(agent.id, now_s, frame)).collect();
        }
        if self.wants_motion() {
            self.reply.gaze.extend(glance);
        }
        if self.wants_rows() || self.surroundings.request.with_meters {
            self.reply.awareness = self.awareness.meters(self.tick);
            self.reply
                .suspicion
                .extend(self.tick.task.suspicious.then(|| self.unease.row(self.tick)));
        }
        self.reply
    }
}
