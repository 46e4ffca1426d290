//! Undoes a tick that panics, without copying the state before every tick.
//!
//! The constants are Limen's own.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use super::journal::Journal;
use crate::base::error::Result;
use crate::perceive::api::{PerceiveRequest, PerceiveResponse};
use crate::perceive::session::Session;

/// The state is copied once the requests since the last copy are this many,
const MOST_TICKS: usize = 100;
/// or take this much memory, and this much for each agent. A copy takes the longer the more agents
/// there are, so a fixed bound would make its cost quadratic.
const MOST_BYTES: usize = 32 << 20;
const MOST_BYTES_PER_AGENT: usize = 20 << 10;

/// A session, with an earlier copy of it and the requests that lead from there.
#[derive(Default)]
pub struct Undoable {
    now: Arc<Session>,
    checkpoint: Arc<Session>,
    since: Journal,
    /// The request that led to the checkpoint.
    before: Option<PerceiveRequest>,
}

impl From<Arc<Session>> for Undoable {
    fn from(now: Arc<Session>) -> Self {
        Self { checkpoint: Arc::clone(&now), now, since: Journal::default(), before: None }
    }
}

impl Undoable {
    /// As it was after the last tick that was answered.
    pub fn session(&self) -> &Arc<Session> {
        &self.now
    }

    /// That of the last tick that was answered.
    pub fn last_request(&self) -> Option<PerceiveRequest> {
        let last = self.since.tick_count().checked_sub(1);
        last.map(|index| self.since.request(index)).or_else(|| self.before.clone())
    }

    /// Runs `tick` in place. If that panics, the session is put back before the panic goes on.
    pub fn advance(
        &mut self,
        request: PerceiveRequest,
        tick: impl Fn(&mut Session, &PerceiveRequest) -> Result<PerceiveResponse>,
    ) -> Result<PerceiveResponse> {
        if is_full(&self.since) {
            *self = Self { before: self.last_request(), ..Arc::clone(&self.now).into() };
        }
        let session = Arc::make_mut(&mut self.now);
        let response = match catch_unwind(AssertUnwindSafe(|| tick(session, &request))) {
            Ok(outcome) => outcome?,
            Err(panic) => {
                session.clone_from(&self.checkpoint);
                // Each was answered before, and a reply depends only on its request and the state.
                for index in 0..self.since.tick_count() {
                    _ = tick(session, &self.since.request(index));
                }
                resume_unwind(panic)
            }
        };
        self.since.push(request);
        Ok(response)
    }
}

fn is_full(journal: &Journal) -> bool {
    let most_bytes = MOST_BYTES.max(MOST_BYTES_PER_AGENT * journal.agent_count());
    journal.tick_count() >= MOST_TICKS || journal.bytes() >= most_bytes
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::limits::Limits;
    use crate::context::Context;
    use crate::world::{Agent, Entity};

    #[test]
    fn a_tick_that_panics_has_not_happened() {
        const FATAL_SEED: u64 = 13;
        let context = Context::new(1, Limits::default(), None);
        let tick = |session: &mut Session, request: &PerceiveRequest| {
            let response = session.advance(request, &context);
            assert_ne!(request.seed, FATAL_SEED, "a fault after the state has changed");
            response
        };
        let request = |n: usize, seed| PerceiveRequest {
            time: n as f64 / 10.0,
            seed,
            agents: vec![Agent::default()],
            entities: vec![Entity { position: [5.0, n as f64 / 50.0, 0.0], ..Entity::default() }],
            ..PerceiveRequest::default()
        };
        let (mut troubled, mut calm) = (Undoable::default(), Session::default());
        for n in 0..2 * MOST_TICKS + 5 {
            if n % 25 < 2 {
                let fatal = AssertUnwindSafe(|| troubled.advance(request(n + 9, FATAL_SEED), tick));
                assert!(catch_unwind(fatal).is_err());
                assert_eq!(troubled.session().state(), calm.state());
            }
            assert_eq!(troubled.advance(request(n, 0), tick), tick(&mut calm, &request(n, 0)));
            assert!(troubled.since.tick_count() <= MOST_TICKS);
        }
    }

    #[test]
    fn a_larger_crowd_is_copied_no_more_often() {
        let ticks_between_copies = |agents: i64, entities: i64, changes: bool| {
            let mut journal = Journal::default();
            while !is_full(&journal) {
                let n = journal.tick_count() as f64;
                let (position, priority) = ([n, 0.0, 0.0], if changes { n } else { 0.0 });
                let agents = (0..agents).map(|id| Agent { id, position, ..Agent::default() });
                let entities =
                    (0..entities).map(|id| Entity { id, position, priority, ..Entity::default() });
                let (agents, entities) = (agents.collect(), entities.collect());
                journal.push(PerceiveRequest { agents, entities, ..PerceiveRequest::default() });
            }
            journal.tick_count()
        };
        assert_eq!(ticks_between_copies(10_000, 10_000, false), MOST_TICKS);
        assert!((40..MOST_TICKS).contains(&ticks_between_copies(10_000, 10_000, true)));
        assert_eq!(ticks_between_copies(1, 200_000, true), 1);
    }
}
