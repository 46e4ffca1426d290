//! Pre-attentive groups by proximity, similarity and motion, and voluntary ones.
//!
//! The rules and the longest default distance are Hill's. The other constants are Limen's own.

use std::cmp::Reverse;

use super::api::{Group, GroupChange};
use super::chains::{Thing, chains};
use super::zoom_lens::attention_capacity;
use crate::geometry::{Bounds, Vec3};
use crate::mind::glimpse::{Familiarity, Glimpse};
use crate::mind::tick::AgentTick;
use crate::state::saved;
use crate::world::MOST_MEMBERS;

/// By default, things are near each other while the gap between them is under this share of their
/// distance from the agent, and under this length. That suits a guard as well as Hill's pilot.
const GROUP_DISTANCE_SHARE: f64 = 0.5;
const GROUP_DISTANCE_M: f64 = 500.0;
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
    let given_m = tick.task.group_distance.map(|distance| tick.frame.length_in(distance));
    let mut components = components(glimpses, &before, given_m);
    let is_settled =
        |glimpse: &Glimpse| glimpse.familiarity == Familiarity::Settled && !glimpse.is_fresh;
    let is_wanted = |members: &[usize]| {
        tick.task.want_group.is_some()
            && members.iter().any(|&it| before[it] == tick.task.want_group)
    };
    let is_scenery = |members: &[usize]| {
        !is_wanted(members) && members.iter().all(|&it| is_settled(&glimpses[it]))
    };
    // Where there are too many, the largest to the eye come first, and scenery comes last.
    let room = (attention_capacity(tick) as f64 * CAPACITY_SHARE) as usize;
    groups.truncate(room);
    let prominence = |members: &Vec<usize>| {
        (
            is_wanted(members),
            !is_scenery(members),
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
    let unsettled = glimpses.iter().filter(|glimpse| !is_settled(glimpse)).count();
    let spare = attention_capacity(tick).saturating_sub(groups.len() + unsettled);
    components.truncate(spare.max(components.partition_point(|members| !is_scenery(members))));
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
fn components(
    glimpses: &[Glimpse],
    before: &[Option<i64>],
    given_m: Option<f64>,
) -> Vec<Vec<usize>> {
    if given_m == Some(0.0) || glimpses.len() < 2 {
        return Vec::new();
    }
    let default_m = |it: &Glimpse| (GROUP_DISTANCE_SHARE * it.offset.norm()).min(GROUP_DISTANCE_M);
    let mut things = Vec::with_capacity(glimpses.len());
    for (index, glimpse) in glimpses.iter().enumerate().filter(|(_, it)| it.group.is_none()) {
        let target = glimpse.look.target;
        things.push(Thing {
            index,
            family: &target.entity.family,
            centre: target.body.centre,
            velocity: glimpse.velocity,
            radius_m: target.body.radius(),
            reach_m: given_m.unwrap_or_else(|| default_m(glimpse)),
            before: before[index],
        });
    }
    chains(things)
}

fn describe(id: i64, members: &[usize], glimpses: &[Glimpse], tick: &AgentTick) -> Group {
    let targets = || members.iter().map(|&member| glimpses[member].look.target);
    let places = || targets().map(|target| target.position() + tick.range_error(target).offset);
    let (bounds, count) = (Bounds::of(places()), members.len() as f64);
    let family = &glimpses[members[0]].look.target.entity.family;
    Group {
        agent: tick.agent.id,
        group: id,
        center: tick.frame.vector_out(places().sum::<Vec3>() / count),
        extent: tick.frame.vector_out(bounds.high - bounds.low).map(f64::abs),
        velocity: tick.frame.vector_out(
            members.iter().map(|&member| glimpses[member].velocity).sum::<Vec3>() / count,
        ),
        count: members.len() as u32,
        family: if targets().all(|target| target.entity.family == *family) {
            family.clone()
        } else {
            String::new()
        },
        ..Group::default()
    }
}
