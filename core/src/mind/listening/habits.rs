//! A sound that keeps recurring stops turning the head: the orienting response habituates
//! (Sokolov 1963). It is still heard.
//!
//! The constants are Limen's own.

use super::audition::Alert;
use crate::state::saved;

/// Sounds of one kind are the same to the listener while their levels differ by no more than this.
const SAME_LEVEL_DB: f64 = 10.0;
/// They draw no more looks once they have recurred for this long.
const HABITUATION_S: f64 = 10.0;
/// After a silence of this length they are new again.
const RECOVERY_S: f64 = 10.0;
const MOST_HABITS: usize = 8;

/// The sounds that have lately recurred, the latest last.
#[derive(Clone, Debug, Default)]
pub struct Habits(Vec<Habit>);

#[derive(Clone, Debug)]
struct Habit {
    kind: String,
    level_db: f32,
    since_s: f64,
    last_s: f64,
}

impl Habits {
    /// Those of the sounds just noticed that the listener is not used to, the clearest first.
    pub fn startling(&mut self, mut alerts: Vec<Alert>, now_s: f64) -> Vec<Alert> {
        self.0.retain(|habit| now_s - habit.last_s <= RECOVERY_S);
        alerts.retain(|alert| self.recur(alert, now_s) < HABITUATION_S || alert.priority > 0.0);
        alerts.sort_by(|a, b| b.margin_db.total_cmp(&a.margin_db));
        alerts
    }

    /// Notes a sound, and gives the time for which its like has recurred.
    fn recur(&mut self, Alert { kind, level_db, .. }: &Alert, now_s: f64) -> f64 {
        let is_same = |it: &Habit| {
            it.kind == *kind && (f64::from(it.level_db) - level_db).abs() <= SAME_LEVEL_DB
        };
        let habit = match self.0.iter().rposition(is_same) {
            Some(index) => Habit { last_s: now_s, ..self.0.remove(index) },
            None => Habit {
                kind: kind.clone(),
                level_db: *level_db as f32,
                since_s: now_s,
                last_s: now_s,
            },
        };
        let recurred_s = now_s - habit.since_s;
        self.0.push(habit);
        self.0.drain(..self.0.len().saturating_sub(MOST_HABITS));
        recurred_s
    }

    pub fn restore(habits: Vec<saved::Habit>) -> Self {
        let restore = |saved::Habit { kind, level_db, since_s, last_s }| Habit {
            kind,
            level_db,
            since_s,
            last_s,
        };
        Self(habits.into_iter().map(restore).collect())
    }

    pub fn save(&self) -> Vec<saved::Habit> {
        let save = |Habit { kind, level_db, since_s, last_s }| saved::Habit {
            kind,
            level_db,
            since_s,
            last_s,
        };
        self.0.iter().cloned().map(save).collect()
    }
}
