//! Solves the balance of energy between coupled rooms, in all octaves at once.
//!
//! Rooms are eliminated one by one, fewest neighbours first. Only sums of positive terms occur
//! (Grassmann, Taksar & Heyman 1985), so a room 100 dB down is as exact as the loudest.
//!
//! A room's parent is the first of its neighbours to be eliminated after it, and the others are
//! ancestors too. So a source and a listener concern their ancestors alone, however large the level.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use fearless_simd::{Level as SimdLevel, dispatch};

use crate::math::bands::{OCTAVES, Octaves, add_product, add_scaled, product};
use crate::math::graph::{NONE, Paged};

pub struct CoupledRooms {
    /// For each room, its index in the order of elimination.
    ranks: Vec<u32>,
    /// For each rank: 1 over all that its room loses, and where its shares end.
    pivots: Vec<(Octaves, usize)>,
    /// Of what a room loses, the share that goes to the neighbour of each later rank.
    shares: Vec<(u32, [f32; OCTAVES])>,
}

/// What comes of one source, in the rooms that have been asked about.
pub struct DiffuseField {
    /// For each rank, an index in the lists below.
    slots: Paged<u32>,
    /// The power that enters a room; once it is solved, that which crosses each unit of area in it.
    values: Vec<Octaves>,
    is_solved: Vec<bool>,
    /// A buffer of ranks.
    path: Vec<u32>,
}

impl DiffuseField {
    #[inline(always)]
    fn at(&mut self, rank: u32) -> &mut Octaves {
        &mut self.values[self.slots.get(rank) as usize]
    }

    /// Makes room for a rank, and says whether it is new.
    #[inline(always)]
    fn reach(&mut self, rank: u32) -> bool {
        let is_new = self.slots.get(rank) == NONE;
        if is_new {
            self.slots.set(rank, self.values.len() as u32);
            self.values.push([0.0; OCTAVES]);
            self.is_solved.push(false);
        }
        is_new
    }
}

impl CoupledRooms {
    /// From the area through which each room loses sound for good, which must be above zero, and
    /// the areas through which pairs exchange it.
    pub fn new(
        mut losses: Vec<Octaves>,
        couplings: impl Iterator<Item = ([u32; 2], Octaves)>,
    ) -> Self {
        let mut rows = vec![BTreeMap::new(); losses.len()];
        for ([a, b], area) in couplings {
            for (room, other) in [(a, b), (b, a)] {
                add_scaled(rows[room as usize].entry(other).or_insert([0.0; OCTAVES]), &area, 1.0);
            }
        }
        let order =
            elimination_order(rows.iter().map(|row| row.keys().copied().collect()).collect());
        let mut ranks = vec![0; order.len()];
        (0..).zip(&order).for_each(|(rank, (room, _))| ranks[*room as usize] = rank);
        let shares = Vec::with_capacity(order.iter().map(|(_, later)| later.len()).sum());
        let mut coupled_rooms = Self { ranks, pivots: Vec::with_capacity(order.len()), shares };
        // For each room, the earlier rooms that hand on to it: (their areas, its index among them).
        let mut feeders: Vec<Vec<(usize, usize)>> = vec![Vec::new(); losses.len()];
        let mut columns: Vec<Vec<(u32, Octaves)>> = Vec::with_capacity(order.len());
        let mut areas = vec![[0.0; OCTAVES]; losses.len()];
        dispatch!(SimdLevel::new(), _simd => for (room, later) in order {
            later.iter().for_each(|&other| areas[other as usize] = [0.0; OCTAVES]);
            rows[room as usize].iter().for_each(|(&other, area)| areas[other as usize] = *area);
            for (step, index) in std::mem::take(&mut feeders[room as usize]) {
                let (column, pivot) = (&columns[step], &coupled_rooms.pivots[step]);
                let share = product(&column[index].1, &pivot.0);
                for (other, area) in &column[index + 1..] {
                    add_product(&mut areas[*other as usize], area, &share);
                }
            }
            let column: Vec<_> =
                later.iter().map(|&other| (other, areas[other as usize])).collect();
            let (loss, mut total) = (losses[room as usize], losses[room as usize]);
            column.iter().for_each(|(_, area)| add_scaled(&mut total, area, 1.0));
            let inverse = total.map(f64::recip);
            for (index, (other, area)) in column.iter().enumerate() {
                let share = product(area, &inverse);
                add_product(&mut losses[*other as usize], &share, &loss);
                feeders[*other as usize].push((columns.len(), index));
                let rank = coupled_rooms.ranks[*other as usize];
                coupled_rooms.shares.push((rank, share.map(|share| share as f32)));
            }
            coupled_rooms.pivots.push((inverse, coupled_rooms.shares.len()));
            columns.push(column);
        });
        coupled_rooms
    }

    #[inline(always)]
    fn shares(&self, rank: u32) -> &[(u32, [f32; OCTAVES])] {
        let first = (rank as usize).checked_sub(1).map_or(0, |before| self.pivots[before].1);
        &self.shares[first..self.pivots[rank as usize].1]
    }

    /// The rank of a room, and then those of its ancestors.
    #[inline(always)]
    fn ancestry(&self, room: u32) -> impl Iterator<Item = u32> {
        let parent = |&rank: &u32| self.shares(rank).first().map(|share| share.0);
        std::iter::successors(Some(self.ranks[room as usize]), parent)
    }

    /// From the power that enters some rooms.
    pub fn field(&self, entering: impl Iterator<Item = (u32, Octaves)>) -> DiffuseField {
        let slots = Paged::new(self.ranks.len(), NONE);
        let mut field =
            DiffuseField { slots, values: Vec::new(), is_solved: Vec::new(), path: Vec::new() };
        let mut reached = Vec::new();
        for (room, power) in entering {
            reached.extend(self.ancestry(room).take_while(|&rank| field.reach(rank)));
            add_scaled(field.at(self.ranks[room as usize]), &power, 1.0);
        }
        reached.sort_unstable();
        dispatch!(SimdLevel::new(), _simd => for &rank in &reached {
            let entering = *field.at(rank);
            for (later, share) in self.shares(rank) {
                let sum = field.at(*later);
                *sum = std::array::from_fn(|n| sum[n] + f64::from(share[n]) * entering[n]);
            }
        });
        field
    }

    /// The power that crosses each unit of area in a room.
    #[inline]
    pub fn value(&self, field: &mut DiffuseField, room: u32) -> Octaves {
        let rank = self.ranks[room as usize];
        if field.is_solved.get(field.slots.get(rank) as usize) != Some(&true) {
            dispatch!(SimdLevel::new(), _simd => self.solve(field, room));
        }
        *field.at(rank)
    }

    #[inline(always)]
    fn solve(&self, field: &mut DiffuseField, room: u32) {
        for rank in self.ancestry(room) {
            field.reach(rank);
            if std::mem::replace(&mut field.is_solved[field.slots.get(rank) as usize], true) {
                break;
            }
            field.path.push(rank);
        }
        while let Some(rank) = field.path.pop() {
            let mut value = product(field.at(rank), &self.pivots[rank as usize].0);
            for (later, share) in self.shares(rank) {
                add_product(&mut value, &share.map(f64::from), field.at(*later));
            }
            *field.at(rank) = value;
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.ranks.as_slice())
            + size_of_val(self.pivots.as_slice())
            + size_of_val(self.shares.as_slice())
    }
}

/// Each room with the neighbours that it has when it is eliminated, in the order of their ranks.
fn elimination_order(mut neighbours: Vec<Vec<u32>>) -> Vec<(u32, Vec<u32>)> {
    let mut waiting: BinaryHeap<_> =
        (0..).zip(&neighbours).map(|(room, it)| Reverse((it.len(), room))).collect();
    let (mut order, mut ranks) = (Vec::new(), vec![usize::MAX; neighbours.len()]);
    let mut listed_by = vec![(u32::MAX, u32::MAX); neighbours.len()];
    while let Some(Reverse((count, room))) = waiting.pop() {
        if ranks[room as usize] != usize::MAX || count != neighbours[room as usize].len() {
            continue;
        }
        let later = std::mem::take(&mut neighbours[room as usize]);
        for &other in &later {
            let list = &mut neighbours[other as usize];
            list.retain(|&it| it != room);
            list.iter().for_each(|&it| listed_by[it as usize] = (room, other));
            list.extend(
                later.iter().filter(|&&it| it != other && listed_by[it as usize] != (room, other)),
            );
            waiting.push(Reverse((list.len(), other)));
        }
        ranks[room as usize] = order.len();
        order.push((room, later));
    }
    order.iter_mut().for_each(|(_, later)| later.sort_unstable_by_key(|&it| ranks[it as usize]));
    // Any order with children before parents will do, and this one keeps each family together.
    let parent = |later: &[u32]| later.first().map_or(order.len(), |&it| ranks[it as usize]);
    let mut sizes = vec![1; order.len() + 1];
    order.iter().enumerate().for_each(|(rank, it)| sizes[parent(&it.1)] += sizes[rank]);
    // For each rank, the end of the stretch that is still free for its descendants.
    let (mut ends, mut indices) = (vec![order.len(); order.len() + 1], vec![0; order.len()]);
    for (rank, (room, later)) in order.iter().enumerate().rev() {
        ends[rank] = ends[parent(later)] - 1;
        ends[parent(later)] -= sizes[rank];
        indices[*room as usize] = ends[rank];
    }
    order.sort_unstable_by_key(|(room, _)| indices[*room as usize]);
    order
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::StdRng};

    use super::*;

    #[test]
    fn every_room_loses_what_enters_it() {
        let mut random = StdRng::seed_from_u64(3);
        let losses: Vec<Octaves> =
            (0..60).map(|_| [random.random_range(0.1..2.0); OCTAVES]).collect();
        let mut coupling = |a: u32| {
            (
                [a % 60, (a + random.random_range(1..60)) % 60],
                [random.random_range(0.0..9.0); OCTAVES],
            )
        };
        let couplings: Vec<_> = (0..90).map(&mut coupling).collect();
        let coupled_rooms = CoupledRooms::new(losses.clone(), couplings.iter().copied());
        let mut field = coupled_rooms.field([7, 31].map(|room| (room, [1.0; OCTAVES])).into_iter());
        let values: Vec<_> = (0..60).map(|room| coupled_rooms.value(&mut field, room)).collect();
        let mut lost: Vec<f64> =
            losses.iter().zip(&values).map(|(loss, it)| loss[0] * it[0]).collect();
        for ([a, b], area) in couplings {
            let flow = area[0] * (values[a as usize][0] - values[b as usize][0]);
            lost[a as usize] += flow;
            lost[b as usize] -= flow;
        }
        for (room, lost) in lost.into_iter().enumerate() {
            assert!((lost - f64::from(room == 7 || room == 31)).abs() < 1e-5, "{room}: {lost}");
        }
    }
}
