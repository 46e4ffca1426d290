//! Solves the balance of energy between coupled rooms for one source, in all octaves at once.
//!
//! Rooms are eliminated from the quietest to the loudest. Only sums of positive terms occur
//! (Grassmann, Taksar & Heyman 1985), so a room 100 dB down is as exact as the loudest. Exact
//! elimination would couple each pair of a room's neighbours. Here a star round the strongest stands
//! for those pairs, much as a random tree does for Kyng & Sachdeva (2016), so that the work is
//! linear. Iterative refinement then removes most of the error.

use fearless_simd::{Level as SimdLevel, dispatch, f32x8, prelude::*};

use crate::math::bands::{OCTAVE_OF_1_KHZ, OCTAVES};
use crate::math::graph::NONE;

/// A value for each octave.
pub type Lanes = [f32; OCTAVES];

/// Refinement leaves at least this share of a value, which must stay above zero. Limen's own.
const LEAST_KEPT: f32 = 0.25;
/// A neighbour with a smaller share of a room's exchange is left out of its star. Limen's own.
const LEAST_SHARE: f32 = 0.003;
/// A spoke of a star stands for a neighbour's exchange with the hub, and for this share of that
/// with the rest. Less makes refinement overshoot. Limen's own.
const REST_SHARE: f32 = 0.7;
const REFINEMENTS: usize = 2;

/// Rooms in the order in which they were added, which should be about that of their levels.
#[derive(Default)]
pub struct CoupledRooms {
    losses_m2: Vec<Lanes>,
    /// By room, the areas through which it exchanges sound with earlier ones.
    couplings: Vec<(Pair, Lanes)>,
}

/// Each term names both of its rooms, since the end of a loop over one room's could not be predicted.
#[derive(Clone, Copy)]
struct Pair {
    later: u32,
    earlier: u32,
}

/// Lists of (room, area) that grow in any order, in one allocation.
struct Chains(Vec<(u32, u32, Lanes)>);

/// The rooms after elimination.
struct Factors<S: Simd> {
    /// One over all that each room loses, from the last room to the first.
    pivots: Vec<f32x8<S>>,
    /// In that order, with the share of that which goes to the earlier room.
    pairs: Vec<Pair>,
    shares: Vec<f32x8<S>>,
}

#[inline(always)]
fn load<S: Simd>(simd: S, lanes: &Lanes) -> f32x8<S> {
    f32x8::load_array_ref(simd, lanes)
}

/// A copy that is aligned, so that no value lies across two cache lines.
#[inline(always)]
fn load_all<S: Simd>(simd: S, all: &[Lanes]) -> Vec<f32x8<S>> {
    let mut vectors = vec![f32x8::splat(simd, 0.0); all.len()];
    for (vector, lanes) in vectors.iter_mut().zip(all) {
        *vector = load(simd, lanes);
    }
    vectors
}

impl Chains {
    fn with_capacity(capacity: usize) -> Self {
        Self(Vec::with_capacity(capacity))
    }

    /// Adds to the list that starts at `head`, which is `NONE` for an empty one.
    #[inline(always)]
    fn push(&mut self, head: &mut u32, room: u32, area_m2: Lanes) {
        self.0.push((std::mem::replace(head, self.0.len() as u32), room, area_m2));
    }

    /// The item at `head`, which moves on to the next.
    #[inline(always)]
    fn next(&self, head: &mut u32) -> Option<(u32, &Lanes)> {
        let (next, room, area_m2) = self.0.get(*head as usize)?;
        *head = *next;
        Some((*room, area_m2))
    }
}

impl CoupledRooms {
    pub fn with_capacity(rooms: usize) -> Self {
        Self { losses_m2: Vec::with_capacity(rooms), couplings: Vec::with_capacity(4 * rooms) }
    }

    pub fn count(&self) -> u32 {
        self.losses_m2.len() as u32
    }

    /// Couples the room that is added next to an earlier one.
    #[inline(always)]
    pub fn couple(&mut self, earlier: u32, area_m2: Lanes) {
        self.couplings.push((Pair { later: self.count(), earlier }, area_m2));
    }

    /// Adds a room that loses sound for good through `loss_m2`, which must be above zero.
    #[inline]
    pub fn add(&mut self, loss_m2: Lanes) {
        self.losses_m2.push(loss_m2);
    }

    /// The power that crosses each unit of area in each room, from that which enters each.
    pub fn solve(&self, mut entering: Vec<Lanes>) -> Vec<Lanes> {
        dispatch!(SimdLevel::new(), simd => self.solve_in_place(simd, &mut entering));
        entering
    }

    #[inline(always)]
    fn solve_in_place<S: Simd>(&self, simd: S, powers: &mut [Lanes]) {
        let (factors, mut values) = (self.eliminate(simd), load_all(simd, powers));
        factors.apply(&mut values);
        for _ in 0..REFINEMENTS {
            let mut errors = self.surpluses(simd, powers, &values);
            factors.apply(&mut errors);
            for (value, &error) in values.iter_mut().zip(&errors) {
                *value = (*value + error).max(*value * LEAST_KEPT);
            }
        }
        for (value, power) in values.iter().zip(powers) {
            value.store_array(power);
        }
    }

    #[inline(always)]
    fn eliminate<S: Simd>(&self, simd: S) -> Factors<S> {
        let (mut losses_m2, count) = (load_all(simd, &self.losses_m2), self.losses_m2.len());
        let (mut heads, mut slots) = (vec![NONE; count], vec![0; count]);
        let mut fill = Chains::with_capacity(2 * self.couplings.len());
        let mut factors = Factors {
            pivots: Vec::with_capacity(count),
            pairs: Vec::with_capacity(2 * self.couplings.len()),
            shares: Vec::with_capacity(2 * self.couplings.len()),
        };
        let mut by_room = self.couplings.chunk_by(|a, b| a.0.later == b.0.later).rev().peekable();
        for room in (0..count).rev() {
            let start = factors.pairs.len();
            let own = by_room.next_if(|it| it[0].0.later == room as u32).unwrap_or_default();
            for (pair, area_m2) in own {
                factors.gather(start, &mut slots, *pair, load(simd, area_m2));
            }
            while let Some((earlier, area_m2)) = fill.next(&mut heads[room]) {
                let pair = Pair { later: room as u32, earlier };
                factors.gather(start, &mut slots, pair, load(simd, area_m2));
            }
            let (pairs, row) = (&factors.pairs[start..], &mut factors.shares[start..]);
            // The bits of an area, which sort as it does, and then its index.
            let (mut total_m2, mut widest) = (f32x8::splat(simd, 0.0), 0);
            for (index, area_m2) in (0..).zip(&*row) {
                total_m2 += *area_m2;
                widest = widest.max(u64::from(area_m2[OCTAVE_OF_1_KHZ].to_bits()) << 32 | index);
            }
            let (loss_m2, widest) = (losses_m2[room], widest as u32 as usize);
            let pivot = f32x8::splat(simd, 1.0) / (loss_m2 + total_m2);
            factors.pivots.push(pivot);
            let Some(&hub_m2) = row.get(widest) else { continue };
            let hub = pairs[widest].earlier;
            for (&Pair { earlier, .. }, share) in pairs.iter().zip(row) {
                let area_m2 = std::mem::replace(share, *share * pivot);
                losses_m2[earlier as usize] += *share * loss_m2;
                if (earlier != hub) & (share[OCTAVE_OF_1_KHZ] > LEAST_SHARE) {
                    let partners_m2 =
                        hub_m2 * (1.0 - REST_SHARE) + (total_m2 - area_m2) * REST_SHARE;
                    let head = &mut heads[hub.max(earlier) as usize];
                    fill.push(head, hub.min(earlier), (*share * partners_m2).to_array());
                }
            }
        }
        factors
    }

    /// What enters each room, less what it would lose at `values`.
    #[inline(always)]
    fn surpluses<S: Simd>(
        &self,
        simd: S,
        entering: &[Lanes],
        values: &[f32x8<S>],
    ) -> Vec<f32x8<S>> {
        let mut surpluses = load_all(simd, entering);
        for ((surplus, loss_m2), &value) in surpluses.iter_mut().zip(&self.losses_m2).zip(values) {
            *surplus -= load(simd, loss_m2) * value;
        }
        for (Pair { later, earlier }, area_m2) in &self.couplings {
            let [later, earlier] = [*later as usize, *earlier as usize];
            let flow = load(simd, area_m2) * (values[later] - values[earlier]);
            surpluses[earlier] += flow;
            surpluses[later] -= flow;
        }
        surpluses
    }
}

impl<S: Simd> Factors<S> {
    /// Adds an area to the room whose pairs begin at `start`. `slots` has one past the index of the
    /// last pair with each earlier room.
    #[inline(always)]
    fn gather(&mut self, start: usize, slots: &mut [u32], pair: Pair, area_m2: f32x8<S>) {
        let slot = &mut slots[pair.earlier as usize];
        if *slot as usize > start {
            self.shares[*slot as usize - 1] += area_m2;
        } else {
            self.pairs.push(pair);
            self.shares.push(area_m2);
            *slot = self.pairs.len() as u32;
        }
    }

    /// Turns the power that enters each room into that which crosses a unit of area in it.
    #[inline(always)]
    fn apply(&self, values: &mut [f32x8<S>]) {
        for (&Pair { later, earlier }, &share) in self.pairs.iter().zip(&self.shares) {
            let passed = share * values[later as usize];
            values[earlier as usize] += passed;
        }
        for (value, &pivot) in values.iter_mut().rev().zip(&self.pivots) {
            *value *= pivot;
        }
        for (&Pair { later, earlier }, &share) in self.pairs.iter().zip(&self.shares).rev() {
            let returned = share * values[earlier as usize];
            values[later as usize] += returned;
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::StdRng};

    use super::*;
    use crate::math::bands::level_db;

    /// By Gauss-Seidel, until nothing changes.
    fn exactly(losses_m2: &[f64], couplings: &[(usize, usize, f64)]) -> Vec<f64> {
        let mut rows = vec![Vec::new(); losses_m2.len()];
        for &(a, b, area_m2) in couplings {
            rows[a].push((b, area_m2));
            rows[b].push((a, area_m2));
        }
        let mut values = vec![0.0; rows.len()];
        for room in (0..rows.len()).cycle().take(8000 * rows.len()) {
            let gained: f64 = rows[room].iter().map(|&(it, area_m2)| area_m2 * values[it]).sum();
            let total_m2: f64 = rows[room].iter().map(|it| it.1).sum();
            values[room] = (gained + f64::from(room == 0)) / (total_m2 + losses_m2[room]);
        }
        values
    }

    #[test]
    fn a_block_of_rooms_is_within_a_decibel_of_its_exact_balance() {
        let mut random = StdRng::seed_from_u64(3);
        let places = Vec::from_iter((0..192i32).map(|n| [n % 8, n / 8 % 8, n / 64]));
        let steps =
            |a: usize, b: usize| (0..3).map(|n| (places[a][n] - places[b][n]).abs()).sum::<i32>();
        for loss_m2 in [1.0, 30.0, 300.0] {
            let losses_m2 =
                Vec::from_iter(places.iter().map(|_| loss_m2 * random.random_range(0.3..2.0)));
            let pairs = (0..places.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
            let mut area_m2 = || [1e-4, 2.0, 40.0][random.random_range(0..3)];
            let couplings = Vec::from_iter(
                pairs.filter(|&(a, b)| steps(a, b) == 1).map(|(a, b)| (a, b, area_m2())),
            );
            let expected = exactly(&losses_m2, &couplings);
            let mut order = Vec::from_iter(0..places.len());
            order.sort_by(|&a, &b| expected[b].total_cmp(&expected[a]));
            let rank = |room: usize| order.iter().position(|&it| it == room).unwrap();
            let mut rooms = CoupledRooms::default();
            for &room in &order {
                let own = couplings.iter().filter(|it| it.0 == room || it.1 == room);
                for &(a, b, area_m2) in own.filter(|it| rank(it.0 + it.1 - room) < rank(room)) {
                    rooms.couple(rank(a + b - room) as u32, [area_m2 as f32; OCTAVES]);
                }
                rooms.add([losses_m2[room] as f32; OCTAVES]);
            }
            let mut entering = vec![[0.0; OCTAVES]; order.len()];
            entering[0] = [1.0; OCTAVES];
            for (value, &room) in rooms.solve(entering).iter().zip(&order) {
                let error_db = level_db(f64::from(value[0]) / expected[room]);
                assert!(error_db.abs() < 1.0, "{loss_m2} {room}: {error_db}");
            }
        }
    }
}
