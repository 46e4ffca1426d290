//! A run of requests, in which agents and entities that have only moved take little memory.

use std::mem::take;

use super::poses::{Posed, Poses};
use crate::perceive::api::PerceiveRequest;
use crate::world::{Agent, Entity};

/// What a row of the other tables is counted as, with its spectrum or its lists.
const ROW_BYTES: usize = 400;

/// The requests, in order.
#[derive(Default)]
pub struct Journal {
    /// The first has whole tables, unless they are empty.
    entries: Vec<Entry>,
    /// Those of the last request.
    agents: Vec<Agent>,
    entities: Vec<Entity>,
}

struct Entry {
    /// Without its agents and entities.
    rest: PerceiveRequest,
    agents: Table<Agent>,
    entities: Table<Entity>,
    bytes: usize,
}

enum Table<R> {
    Whole(Vec<R>),
    Moved(Poses),
}

impl<R: Posed> Table<R> {
    fn after(last: &mut Vec<R>, rows: Vec<R>) -> Self {
        R::follow(last, &rows).map_or(Self::Whole(rows), Self::Moved)
    }

    fn bytes(&self) -> usize {
        match self {
            Self::Whole(rows) => R::bytes(rows),
            Self::Moved(poses) => poses.bytes(),
        }
    }
}

/// The rows that the first of `tables` stands for. The others are those before it, latest first.
fn rows_of<'a, R: Posed + 'a>(tables: impl Iterator<Item = &'a Table<R>>) -> Vec<R> {
    let mut latest = Poses::default();
    for table in tables {
        match table {
            Table::Whole(rows) => {
                let mut rows = rows.clone();
                R::swap(&mut rows, &mut latest);
                return rows;
            }
            Table::Moved(poses) => {
                let columns = latest.columns.iter_mut().zip(&poses.columns);
                columns
                    .filter(|(it, _)| it.is_empty())
                    .for_each(|(it, earlier)| it.clone_from(earlier));
            }
        }
    }
    Vec::new()
}

impl Entry {
    fn new(rest: PerceiveRequest, agents: Table<Agent>, entities: Table<Entity>) -> Self {
        let PerceiveRequest { sounds, tasks, exposures, losses, environment: it, .. } = &rest;
        let fixtures = it.boxes.len() + it.volumes.len() + it.lights.len();
        let rows = sounds.len() + tasks.len() + exposures.len() + losses.len() + fixtures;
        let bytes = agents.bytes() + entities.bytes() + ROW_BYTES * rows;
        Self { rest, agents, entities, bytes }
    }
}

impl Journal {
    /// Adds a request at the end.
    pub fn push(&mut self, mut request: PerceiveRequest) {
        let agents = Table::after(&mut self.agents, take(&mut request.agents));
        let entities = Table::after(&mut self.entities, take(&mut request.entities));
        self.entries.push(Entry::new(request, agents, entities));
    }

    /// How many requests it holds.
    pub fn tick_count(&self) -> usize {
        self.entries.len()
    }

    /// Of the last request.
    pub(super) fn agent_count(&self) -> usize {
        self.agents.len()
    }

    /// About the memory that the requests take.
    pub(super) fn bytes(&self) -> usize {
        self.entries.iter().map(|entry| entry.bytes).sum()
    }

    /// As it was pushed.
    pub fn request(&self, index: usize) -> PerceiveRequest {
        let latest_first = || self.entries[..=index].iter().rev();
        PerceiveRequest {
            agents: rows_of(latest_first().map(|entry| &entry.agents)),
            entities: rows_of(latest_first().map(|entry| &entry.entities)),
            ..self.entries[index].rest.clone()
        }
    }

    /// Forgets that many of the oldest requests.
    pub fn drop_first(&mut self, count: usize) {
        if count == self.entries.len() {
            *self = Self::default();
            return;
        }
        let mut first = self.request(count);
        let (agents, entities) = (take(&mut first.agents), take(&mut first.entities));
        self.entries
            .splice(..=count, [Entry::new(first, Table::Whole(agents), Table::Whole(entities))]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn requests_come_back_as_they_were_and_a_move_takes_only_its_column() {
        let request = |n: i64| {
            let position = [n as f64, 0.0, 0.0];
            let forward = Some([1.0, (n / 4) as f64, 0.0]).filter(|_| n != 6);
            let agent = |id| Agent { id, position, forward, ..Agent::default() };
            let entity = |id| Entity { id, velocity: position, ..Entity::default() };
            let (agents, entities) = ((0..10).map(agent), (0..n / 3).map(entity));
            let (agents, entities) = (agents.collect(), entities.collect());
            PerceiveRequest { time: n as f64, agents, entities, ..PerceiveRequest::default() }
        };
        let mut journal = Journal::default();
        (0..8).for_each(|n| journal.push(request(n)));
        let before = journal.bytes();
        journal.push(request(8));
        assert_eq!(journal.bytes() - before, (2 * 10 + 2) * 24);
        for (dropped, first) in [(0, 0), (2, 2), (5, 7), (3, 10)] {
            journal.drop_first(dropped);
            journal.push(request(first + journal.tick_count() as i64));
            let count = journal.tick_count();
            let held = Vec::from_iter((0..count).map(|index| journal.request(index)));
            assert_eq!(held, Vec::from_iter((first..first + count as i64).map(request)));
        }
        journal.drop_first(journal.tick_count());
        journal.push(request(12));
        assert_eq!(journal.request(0), request(12));
    }
}
