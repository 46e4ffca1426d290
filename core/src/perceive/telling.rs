//! The last stage of a tick, in which team-mates tell each other.
//!
//! All news is chosen before any is queued, so that the order of the agents does not matter.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use super::agent_tick::Surroundings;
use crate::base::work::Work;
use crate::context::Context;
use crate::mind::faculties::Mind;
use crate::mind::gaze::Stance;
use crate::mind::listening::{Listening, Voice};
use crate::mind::refresh::is_due;
use crate::mind::sharing::{Member, Teams, queue_hearsay};
use crate::mind::tick::AgentTick;
use crate::world::ShareBy;

/// One who tells by voice starts a call this often, since each takes routes. Limen's own.
const CALL_PERIOD_S: f64 = 0.25;

/// Each listener's turn costs about `work` over the number of agents.
pub struct Telling<'a> {
    pub surroundings: &'a Surroundings<'a>,
    pub ticks: &'a [AgentTick<'a>],
    pub work: u64,
    pub context: &'a Context,
}

fn member<'a>(tick: &'a AgentTick, mind: &'a Mind) -> Option<Member<'a>> {
    let Mind { memory, awareness, hearsay, .. } = mind;
    Some(Member { tick, memory: memory.as_ref()?, awareness, hearsay })
}

impl Telling<'_> {
    fn teams<'m>(
        &'m self,
        minds: &'m [&mut Mind],
        tells: impl Fn(&AgentTick) -> bool + Clone,
    ) -> Teams<'m> {
        let tellers = self.ticks.iter().zip(minds).filter(move |(tick, _)| tells(tick));
        Teams::new(tellers.filter_map(|(tick, mind)| member(tick, mind)))
    }

    fn each_listener<R: Send>(&self, job: impl Fn(usize) -> R + Sync) -> impl Iterator<Item = R> {
        let piece = |first, piece: &[_]| Vec::from_iter((first..first + piece.len()).map(&job));
        self.context.workers.pieces(self.ticks, self.work, piece).into_iter().flatten()
    }

    /// A listener with a refresh takes this in when it looks.
    pub fn by_radio(&self, minds: &mut [&mut Mind]) {
        let teams = self.teams(minds, |tick| tick.task.share_by == ShareBy::Radio);
        let news = Vec::from_iter(self.each_listener(|index| {
            member(&self.ticks[index], minds[index])
                .filter(|_| minds[index].schedule.looked_s.is_none())
                .map_or_else(Vec::new, |listener| teams.news_for(listener))
        }));
        for (mind, news) in minds.iter_mut().zip(news) {
            queue_hearsay(&mut mind.hearsay, news);
        }
    }

    pub fn by_voice(&self, minds: &mut [&mut Mind]) -> Work {
        let calls = |tick: &AgentTick| {
            tick.task.share_by == ShareBy::Voice && is_due(tick.agent.id, CALL_PERIOD_S, tick)
        };
        let voice = |tick: &AgentTick| Some((tick.agent.id, Voice::of(tick)?));
        let voices =
            BTreeMap::from_iter(self.ticks.iter().filter(|it| calls(it)).filter_map(voice));
        let mut work = Work::default();
        if voices.is_empty() {
            return work;
        }
        let teams = self.teams(minds, calls);
        let news = Vec::from_iter(self.each_listener(|index| {
            let (tick, mind) = (&self.ticks[index], &*minds[index]);
            let (listener, gaze) = member(tick, mind).zip(mind.gaze.as_ref())?;
            let head = || gaze.head(&Stance::of(tick), tick);
            let listening = LazyCell::new(|| self.surroundings.listening(&head, tick));
            let mut verdicts = BTreeMap::new();
            let news = teams.news_heard_by(listener, |teller| {
                let judge = || Listening::understands(&listening, &voices[&teller], &mind.sounds);
                *verdicts.entry(teller).or_insert_with(judge)
            });
            (!verdicts.is_empty()).then(|| (news, listening.work_done()))
        }));
        for (mind, (news, done)) in
            minds.iter_mut().zip(news.into_iter().map(Option::unwrap_or_default))
        {
            queue_hearsay(&mut mind.hearsay, news);
            work += done;
        }
        work
    }
}
