//! How a sight, or word of one, changes what is believed about a thing.
//!
//! An id is the simulator's secret. What was known of a thing carries over to a new sight of it only
//! where the agent could tell that it is the same: it kept contact, found the thing where it expected
//! it, or recognised it.

use super::store::Memory;
use super::track::Track;
use crate::world::{Attribute, Entity, Level, MOST_ATTRIBUTES};

/// What a thing is, as far as a look at `level` reveals it.
#[derive(Clone, Copy)]
pub struct Facts<'a> {
    pub level: Level,
    pub kind: &'a String,
    pub team: &'a String,
    pub attributes: &'a [Attribute],
    pub priority: f64,
    /// When they were seen.
    pub time_s: f64,
}

/// A fact that differs from what was believed. One that is gone has an empty value.
pub struct Change {
    pub name: String,
    pub value: String,
}

/// What a sight did to a memory.
pub struct Revision<'m> {
    pub track: &'m Track,
    pub changes: Vec<Change>,
    /// Whether the thing was taken for one that the agent had no record of.
    pub is_new: bool,
}

impl<'a> Facts<'a> {
    pub fn of_entity(entity: &'a Entity, level: Level, time_s: f64) -> Self {
        let Entity { kind, team, attributes, priority, .. } = entity;
        Self { level, kind, team, attributes, priority: *priority, time_s }
    }

    pub fn of_track(track: &'a Track) -> Self {
        let Track { level, kind, team, attributes, priority, .. } = track;
        let time_s = track.recognised_s;
        Self { level: *level, kind, team, attributes, priority: *priority, time_s }
    }
}

impl Track {
    /// Replaces all that a look at the level of `facts` can tell, and keeps the rest.
    pub fn revise(&mut self, facts: Facts) -> Vec<Change> {
        let (known, mut changes) = (self.level, Vec::new());
        let mut note = |from: Level, name: &str, value: &String| {
            changes.extend(
                (known >= from).then(|| Change { name: name.into(), value: value.clone() }),
            );
        };
        let mut is_another = false;
        for (name, from, held, seen) in [
            ("kind", Level::Recognised, &mut self.kind, facts.kind),
            ("team", Level::Understood, &mut self.team, facts.team),
        ] {
            if facts.level >= from && held != seen {
                note(from, name, seen);
                held.clone_from(seen);
                is_another |= known >= from;
            }
        }
        if facts.level >= Level::Recognised {
            self.priority = facts.priority.max(if is_another { 0.0 } else { self.priority });
            self.recognised_s = facts.time_s;
        }
        let is_gone = |held: &mut Attribute| {
            held.level <= facts.level && facts.attributes.iter().all(|it| it.name != held.name)
        };
        for gone in self.attributes.extract_if(.., is_gone) {
            note(Level::Unseen, &gone.name, &String::new());
        }
        for (row, seen) in facts.attributes.iter().enumerate() {
            let is_repeated = || facts.attributes[row + 1..].iter().any(|it| it.name == seen.name);
            match self.attributes.iter_mut().find(|held| held.name == seen.name) {
                Some(held) if held.value == seen.value => {}
                _ if seen.level > facts.level || is_repeated() => {}
                Some(held) => {
                    note(Level::Unseen, &seen.name, &seen.value);
                    held.clone_from(seen);
                }
                None => {
                    note(seen.level, &seen.name, &seen.value);
                    self.attributes.push(seen.clone());
                }
            }
        }
        self.attributes.drain(..self.attributes.len().saturating_sub(MOST_ATTRIBUTES));
        self.level = known.max(facts.level);
        changes
    }

    /// Takes what `other` says that the thing is, and keeps where it is.
    fn identify_as(&mut self, other: Self) {
        let Self { level, kind, team, attributes, priority, recognised_s, .. } = other;
        (self.level, self.kind, self.team, self.attributes) = (level, kind, team, attributes);
        (self.priority, self.recognised_s) = (priority, recognised_s);
    }
}

impl Memory {
    /// Records where a thing is `seen`, and any `facts` about it. Unless it `is_same`, what was
    /// believed of that subject is kept aside until the thing is recognised.
    pub fn observe(&mut self, seen: Track, facts: Option<Facts>, is_same: bool) -> Revision<'_> {
        let (index, is_new) = match self.index_of(seen.key()) {
            Err(index) => {
                self.tracks.insert(index, seen);
                (index, true)
            }
            Ok(index) => {
                let earlier = std::mem::replace(&mut self.tracks[index], seen);
                let is_stranger = !is_same && earlier.level >= Level::Recognised;
                match is_stranger {
                    true => self.set_aside(earlier),
                    false => self.tracks[index].identify_as(earlier),
                }
                (index, is_stranger)
            }
        };
        let track = &mut self.tracks[index];
        if let Some(facts) = facts.filter(|facts| facts.level >= Level::Recognised) {
            let is_recalled = |it: &Track| it.key() == track.key() && it.kind == *facts.kind;
            if let Some(recalled) = self.aside.iter().position(is_recalled) {
                let earlier = self.aside.remove(recalled);
                if track.level < Level::Recognised {
                    track.identify_as(earlier);
                }
            }
        }
        let changes = facts.map(|facts| track.revise(facts)).unwrap_or_default();
        Revision { track, changes, is_new }
    }

    /// Where there are too many, the least important goes, and among equals the oldest.
    fn set_aside(&mut self, track: Track) {
        self.aside.retain(|it| it.key() != track.key() || it.kind != track.kind);
        self.aside.push(track);
        self.aside
            .sort_by(|a, b| b.priority.total_cmp(&a.priority).then(b.time_s.total_cmp(&a.time_s)));
        self.aside.truncate(self.capacity as usize);
    }
}
