//! Pre-attentive groups by proximity, similarity and motion, and voluntary ones.
//!
//! The rules and the default distance are Hill's. The other constants are Limen's own.

use std::cmp::Reverse;

use super::api::{Group, GroupChange};
use super::zoom_lens::attention_capacity;
use crate::geometry::{Bounds, Vec3};
use crate::mind::glimpse::Glimpse;
use crate::mind::tick::AgentTick;
use crate::state::saved;
use crate::world::MOST_MEMBERS;

const GROUP_DISTANCE_M: f64 = 500.0;
/// Things are alike while one is less than this many times the size of the other.
const SIZE_RATIO: f64 = 2.0;
/// They move alike while their velocities differ by less than this, or than a share of the faster.
const SPEED_DIFFERENCE_M_S: f64 = 1.0;
const SPEED_DIFFERENCE_SHARE: f64 = 0.3;
/// What is already one group holds together over this many times the distance and difference.
const COHESION: f64 = 1.2;
/// A group that is out of sight keeps its id for this long.
const RECALL_S: f64 = 5.0;
/// The share of attention's capacity that groups may take. The rest is left to individuals.
const CAPACITY_SHARE: f64 = 0.75;
/// A member that is nearer than this looks no larger.
const NEAREST_M: f64 = 1.0;

/// The groups that an agent has lately seen, so that each keeps its id.
#[derive(Clone, Debug, Default)]
pub struct Grouping {
    known: Vec<KnownGroup>,
    /// The last id that a group was given.
    last_id: i64,
}

/// A group, as it was last seen.
#[derive(Clone, Debug)]
struct KnownGroup {
    id: i64,
    members: Vec<i64>,
    seen_s: f64,
}

impl Grouping {
    pub fn restore(groups: Vec<saved::KnownGroup>, last_id: i64) -> Self {
        let restore =
            |saved::KnownGroup { id, members, seen_s }| KnownGroup { id, members, seen_s };
        Self { known: groups.into_iter().map(restore).collect(), last_id }
    }

    pub fn save_into(&self, attention: &mut saved::Attention) {
        let save = |KnownGroup { id, members, seen_s }| saved::KnownGroup { id, members, seen_s };
        attention.groups = self.known.iter().cloned().map(save).collect();
        attention.last_group = self.last_id;
    }
}

/// Gives each glimpse its group, and returns the groups that there is room for, by id.
pub fn regroup(glimpses: &mut [Glimpse], grouping: &mut Grouping, tick: &AgentTick) -> Vec<Group> {
    let index_of =
        |glimpses: &[Glimpse], id: &i64| glimpses.binary_search_by_key(id, Glimpse::id).ok();
    let mut groups = Vec::new();
    for (chosen, id) in tick.task.groups.iter().zip((1..).map(|n: i64| -n)) {
        let mut members: Vec<usize> =
            chosen.members.iter().filter_map(|id| index_of(glimpses, id)).collect();
        members.retain(|&member| *glimpses[member].group.get_or_insert(id) == id);
        members.sort_unstable();
        members.dedup();
        groups.extend((!members.is_empty()).then(|| describe(id, &members, glimpses, tick)));
    }

    grouping.known.retain(|group| tick.now_s - group.seen_s <= RECALL_S);
    let mut before = vec![None; glimpses.len()];
    // The latest come first, and have the last word.
    for group in grouping.known.iter().rev() {
        group
            .members
            .iter()
            .filter_map(|id| index_of(glimpses, id))
            .for_each(|index| before[index] = Some(group.id));
    }
    let mut components =
        components(glimpses, &before, tick.metres_or(tick.task.group_distance, GROUP_DISTANCE_M));
    // Where there are too many, the largest to the eye come first.
    let room = (attention_capacity(tick) as f64 * CAPACITY_SHARE) as usize;
    groups.truncate(room);
    let prominence = |members: &Vec<usize>| {
        let wanted = tick.task.want_group.is_some()
            && members.iter().any(|&member| before[member] == tick.task.want_group);
        (
            wanted,
            members
                .iter()
                .map(|&member| {
                    glimpses[member].look.target.body.radius()
                        / glimpses[member].offset.norm().max(NEAREST_M)
                })
                .sum::<f64>()
                .to_bits(),
        )
    };
    components.sort_by_cached_key(|members| Reverse(prominence(members)));
    components.truncate(room - groups.len());
    // The larger part of a split keeps the id.
    components.sort_by_key(|members| Reverse(members.len()));

    let (mut known, mut absorbed) = (Vec::<KnownGroup>::new(), Vec::new());
    let origins: Vec<Vec<i64>> =
        components.iter().map(|members| origins(members, &before)).collect();
    for (members, from) in components.iter().zip(&origins) {
        let is_free = |id: &&i64| known.iter().all(|group| group.id != **id);
        // A few who come over from a group that goes on do not make a merger.
        let taken_in = from
            .iter()
            .skip(1)
            .find(|&id| origins.iter().all(|other| other.first() != Some(id)))
            .copied();
        let (id, change, other) = match from.first().filter(is_free) {
            Some(&id) => (
                id,
                if taken_in.is_some() { GroupChange::Merged } else { GroupChange::None },
                taken_in,
            ),
            None => {
                grouping.last_id = grouping.last_id.wrapping_add(1);
                (
                    grouping.last_id,
                    if from.is_empty() { GroupChange::Formed } else { GroupChange::Split },
                    from.first().copied(),
                )
            }
        };
        absorbed.extend(from);
        members.iter().for_each(|&member| glimpses[member].group = Some(id));
        groups.push(Group { change, other, ..describe(id, members, glimpses, tick) });
        known.push(KnownGroup {
            id,
            members: members
                .iter()
                .take(MOST_MEMBERS)
                .map(|&member| glimpses[member].id())
                .collect(),
            seen_s: tick.now_s,
        });
    }
    known.extend(grouping.known.drain(..).filter(|group| !absorbed.contains(&group.id)).take(room));
    grouping.known = known;
    groups.sort_by_key(|group| group.group);
    groups
}

/// The groups that `members` were in, the one that gave most of them first.
fn origins(members: &[usize], before: &[Option<i64>]) -> Vec<i64> {
    let mut ids: Vec<i64> = members.iter().filter_map(|&member| before[member]).collect();
    ids.sort_unstable();
    let mut runs: Vec<&[i64]> = ids.chunk_by(i64::eq).collect();
    runs.sort_by_key(|run| Reverse(run.len()));
    runs.iter().map(|run| run[0]).collect()
}

/// Chains of two or more things, each near and like the next, among those not yet in a group.
fn components(glimpses: &[Glimpse], before: &[Option<i64>], distance_m: f64) -> Vec<Vec<usize>> {
    let belong = |a: usize, b: usize| {
        let slack = if before[a].is_some() && before[a] == before[b] { COHESION } else { 1.0 };
        let (a, b) = (glimpses[a].look.target, glimpses[b].look.target);
        let speed_difference = || {
            SPEED_DIFFERENCE_M_S
                .max(SPEED_DIFFERENCE_SHARE * a.velocity.norm().max(b.velocity.norm()))
        };
        (a.body.centre - b.body.centre).norm() < slack * distance_m
            && (a.velocity - b.velocity).norm() < slack * speed_difference()
            && (1.0 / SIZE_RATIO..SIZE_RATIO).contains(&(a.body.radius() / b.body.radius()))
            && a.entity.family == b.entity.family
    };
    let mut loose: Vec<usize> =
        (0..glimpses.len()).rev().filter(|&index| glimpses[index].group.is_none()).collect();
    let (mut components, mut chain) = (Vec::new(), Vec::new());
    while let Some(first) = loose.pop().filter(|_| distance_m > 0.0) {
        chain.clear();
        chain.push(first);
        let mut next = 0;
        while let Some(&member) = chain.get(next) {
            chain.extend(loose.extract_if(.., |other| belong(member, *other)));
            next += 1;
        }
        if chain.len() > 1 {
            chain.sort_unstable();
            components.push(chain.clone());
        }
    }
    components
}

fn describe(id: i64, members: &[usize], glimpses: &[Glimpse], tick: &AgentTick) -> Group {
    let targets = || members.iter().map(|&member| glimpses[member].look.target);
    let (bounds, count) =
        (Bounds::of(targets().map(|target| target.position())), members.len() as f64);
    let family = &glimpses[members[0]].look.target.entity.family;
    Group {
        agent: tick.agent.id,
        group: id,
        center: tick
            .frame
            .vector_out(targets().map(|target| target.position()).sum::<Vec3>() / count),
        extent: tick.frame.vector_out(bounds.high - bounds.low).map(f64::abs),
        velocity: tick
            .frame
            .vector_out(targets().map(|target| target.velocity).sum::<Vec3>() / count),
        count: members.len() as u32,
        family: if targets().all(|target| target.entity.family == *family) {
            family.clone()
        } else {
            String::new()
        },
        ..Group::default()
    }
}
