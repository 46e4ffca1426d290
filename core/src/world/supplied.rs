//! Values that the caller has measured itself for single pairs.

use std::collections::HashMap;

use super::agent::Agent;
use crate::base::error::{Result, Within, invalid};

pub struct Supplied<T>(HashMap<(i64, i64), T>);

impl<T> Supplied<T> {
    /// From rows of (agent, `other`, value) in the request's `list`. `agents` are sorted by id,
    /// and `exists` says whether a world holds a thing of some id.
    pub fn new(
        rows: impl Iterator<Item = (i64, i64, T)>,
        list: &str,
        other: &str,
        agents: &[&Agent],
        exists: impl Fn(i64, i64) -> bool,
    ) -> Result<Self> {
        let mut values = HashMap::new();
        for (row, (agent, id, value)) in rows.enumerate() {
            let (field, problem) = match agents.binary_search_by_key(&agent, |agent| agent.id) {
                Err(_) => ("agent", format!("no agent has the id {agent}")),
                Ok(index) if !exists(agents[index].world, id) => {
                    (other, format!("no {other} in the agent's world has the id {id}"))
                }
                Ok(_) if values.insert((agent, id), value).is_some() => {
                    (other, "duplicate of an earlier pair".to_owned())
                }
                Ok(_) => continue,
            };
            return Err(invalid(problem)).within(field).within_row(list, row);
        }
        Ok(Self(values))
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub fn get(&self, agent: i64, other: i64) -> Option<&T> {
        if self.0.is_empty() { None } else { self.0.get(&(agent, other)) }
    }
}
