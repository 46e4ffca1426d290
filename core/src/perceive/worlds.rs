//! What goes on in each world from tick to tick, whoever perceives it: sounds and flashes.

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::api::PerceiveRequest;
use crate::base::error::Result;
use crate::base::limits::{Limits, check_limit};
use crate::hearing::{Audience, Earshot, FiniteSound, SoundKey, SoundTable, Source};
use crate::mind::faculties::Mind;
use crate::state::saved;
use crate::vision::{FlashTable, Shining};
use crate::world::{Agent, Light, Sound};

#[derive(Clone, Debug, Default)]
pub struct World {
    /// Of its last tick.
    time_s: f64,
    /// Of the tick before that.
    pub before_s: f64,
    pub sounds: SoundTable,
    flashes: FlashTable,
}

/// What a request brings to each world that it concerns. Nothing changes until it is applied.
pub struct Intake<'a>(BTreeMap<i64, WorldIntake<'a>>);

#[derive(Default)]
struct WorldIntake<'a> {
    before_s: f64,
    agents: Vec<&'a Agent>,
    /// Those whose sounds may still be with them, as in a state of version 1.
    unfiled: Vec<&'a Agent>,
    listed: &'a [Source],
    finite: Vec<Arc<FiniteSound>>,
    lights: Vec<&'a Light>,
    /// With those lights in it.
    flashes: FlashTable,
}

impl World {
    /// The time of the tick before one at `now_s`. Several calls may make up one tick.
    fn before(&self, now_s: f64) -> f64 {
        if now_s > self.time_s { self.time_s } else { self.before_s.min(now_s) }
    }

    pub fn restore(
        saved::World { time_s, before_s, sounds, flashes }: saved::World,
    ) -> Result<Self> {
        let (sounds, flashes) = (SoundTable::restore(sounds)?, FlashTable::restore(flashes));
        Ok(Self { time_s, before_s, sounds, flashes })
    }

    pub fn save(&self) -> saved::World {
        let Self { time_s, before_s, ref sounds, ref flashes } = *self;
        saved::World { time_s, before_s, sounds: sounds.save(), flashes: flashes.save() }
    }
}

/// Refuses too many finite sounds before their sources, which are large, are made.
/// [`Intake::check`] then adds those of earlier ticks.
pub fn check_in_flight(sounds: &[Sound], limits: &Limits) -> Result<()> {
    if sounds.len() as u64 <= limits.in_flight {
        return Ok(());
    }
    let finite = sounds.iter().filter(|it| !it.is_steady());
    check_limit!(limits, in_flight, finite.count())
}

impl<'a> Intake<'a> {
    /// `known` has the mind of each of `agents`, if any. `sources` are the request's sounds, by world.
    pub fn new(
        request: &'a PerceiveRequest,
        agents: &[&'a Agent],
        known: &[Option<&Mind>],
        sources: &'a [Source],
        worlds: &BTreeMap<i64, World>,
        minds: &BTreeMap<i64, Mind>,
    ) -> Result<Self> {
        let PerceiveRequest { frame, time, .. } = *request;
        let mut intake = BTreeMap::<i64, WorldIntake>::new();
        for (&agent, mind) in agents.iter().zip(known) {
            let world = intake.entry(agent.world).or_default();
            world.agents.push(agent);
            world.unfiled.extend(mind.is_some_and(|it| it.world.is_none()).then_some(agent));
        }
        for light in request.environment.lights.iter().filter(|light| light.duration.is_some()) {
            intake.entry(light.world).or_default().lights.push(light);
        }
        for listed in sources.chunk_by(|a, b| a.sound.world == b.sound.world) {
            let finite = listed.iter().filter(|source| source.start_s().is_some());
            let world = intake.entry(listed[0].sound.world).or_default();
            world.finite = finite
                .map(|it| FiniteSound::sent(it, frame, time).map(Arc::new))
                .collect::<Result<_>>()?;
            world.finite.sort_by_key(|it| it.key());
            world.listed = listed;
        }
        // A world whose agents are all left out may run on a clock of its own. An empty one has none.
        if !intake.is_empty() && worlds.keys().any(|id| !intake.contains_key(id)) {
            let peopled = peopled(minds);
            worlds
                .keys()
                .filter(|id| !peopled.contains(id))
                .for_each(|&id| _ = intake.entry(id).or_default());
        }
        let none = FlashTable::default();
        for (id, it) in &mut intake {
            let world = worlds.get(id);
            it.before_s = world.map_or(time, |world| world.before(time));
            let flashes = world.map_or(&none, |world| &world.flashes);
            it.flashes = flashes.after(it.lights.iter().copied(), frame, it.before_s, time);
        }
        Ok(Self(intake))
    }

    /// The lights with a duration that count at this tick, by world and id.
    pub fn shining(&self, now_s: f64) -> Vec<Shining> {
        self.0.iter().flat_map(|(&id, it)| it.flashes.shining(id, it.before_s, now_s)).collect()
    }

    /// Refuses too many sounds, and gives the pairs of an agent and a sound that is not yet over.
    pub fn check(
        &self,
        worlds: &BTreeMap<i64, World>,
        has_scene: bool,
        limits: &Limits,
    ) -> Result<u64> {
        let others = worlds.iter().filter(|(id, _)| !self.0.contains_key(id));
        let mut kept: usize =
            others.map(|(_, it)| it.sounds.finite().count() + it.flashes.len()).sum();
        let (mut sounding, mut pairs) = (0, 0);
        for (id, it) in &self.0 {
            let is_listed =
                |key: SoundKey| it.finite.binary_search_by_key(&key, |it| it.key()).is_ok();
            let earlier = worlds.get(id).into_iter().flat_map(|world| world.sounds.finite());
            let mut count = it.listed.len();
            for sound in
                earlier.filter(|sound| sound.is_kept_at(it.before_s) && !is_listed(sound.key()))
            {
                kept += 1;
                // A short one is routed once, at the tick that sends it.
                count += usize::from(sound.trajectory.is_some() && sound.is_recent_at(it.before_s));
            }
            kept += it.finite.len() + it.flashes.len();
            sounding += count;
            pairs += count as u64 * it.agents.len() as u64;
        }
        check_limit!(limits, sounds, if has_scene { sounding } else { 0 })?;
        check_limit!(limits, in_flight, kept)?;
        check_limit!(limits, pairs, pairs)?;
        Ok(pairs)
    }

    /// Brings the worlds up to the request's time. It gives the id of each that has agents in the
    /// request, with the sounds listed for it.
    pub fn apply(
        self,
        request: &PerceiveRequest,
        speed_m_s: f64,
        worlds: &mut BTreeMap<i64, World>,
        minds: &mut BTreeMap<i64, Mind>,
    ) -> Vec<(i64, &'a [Source])> {
        let PerceiveRequest { frame, time, .. } = *request;
        let (mut heard_in, mut idle) = (Vec::new(), Vec::new());
        for (id, WorldIntake { before_s, agents, unfiled, listed, finite, flashes, .. }) in self.0 {
            let world = worlds.entry(id).or_default();
            (world.time_s, world.before_s, world.flashes) = (time, before_s, flashes);
            world.sounds.release(before_s);
            let audience =
                |agents: &[&Agent]| Audience::of(agents.iter().map(|it| Earshot::of(it, frame)));
            for agent in unfiled {
                for sound in
                    minds.get_mut(&agent.id).into_iter().flat_map(|it| it.sounds.take_unfiled())
                {
                    let sent_s = sound.sent_s;
                    world.sounds.take_in(Arc::new(sound), &audience(&[agent]), sent_s, speed_m_s);
                }
            }
            let all = LazyCell::new(|| audience(&agents));
            finite.into_iter().for_each(|it| world.sounds.take_in(it, &all, before_s, speed_m_s));
            for source in listed.iter().filter(|source| source.start_s().is_none()) {
                world.sounds.take_in_steady(source, frame, before_s, time);
            }
            if !agents.is_empty() {
                heard_in.push((id, listed));
            } else if world.sounds.is_empty() && world.flashes.len() == 0 {
                idle.push(id);
            }
        }
        if !idle.is_empty() {
            let peopled = peopled(minds);
            idle.iter().filter(|id| !peopled.contains(id)).for_each(|id| _ = worlds.remove(id));
        }
        heard_in
    }
}

fn peopled(minds: &BTreeMap<i64, Mind>) -> HashSet<i64> {
    minds.values().filter_map(|mind| mind.world).collect()
}
