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
    /// For each room, the areas through which it exchanges sound with earlier ones.
    couplings: Rows,
}

#[derive(Default)]
struct Rows {
    ends: Vec<usize>,
    items: Vec<(u32, Lanes)>,
}

/// Lists of (room, area) that grow in any order, in one allocation.
struct Chains(Vec<(u32, u32, Lanes)>);

/// The rooms after elimination, from the last to the first.
struct Factors {
    /// One over all that each room loses.
    pivots: Vec<Lanes>,
    /// The share of that which goes to each earlier room.
    shares: Rows,
}

#[inline(always)]
fn load<S: Simd>(simd: S, lanes: &Lanes) -> f32x8<S> {
    f32x8::load_array_ref(simd, lanes)
}

#[inline(always)]
fn add_to<S: Simd>(simd: S, sum: &mut Lanes, more: f32x8<S>) {
    (load(simd, sum) + more).store_array(sum);
}

impl Rows {
    fn with_capacity(rows: usize, items: usize) -> Self {
        Self { ends: Vec::with_capacity(rows), items: Vec::with_capacity(items) }
    }

    #[inline(always)]
    fn of(&self, row: usize) -> &[(u32, Lanes)] {
        &self.items[if row == 0 { 0 } else { self.ends[row - 1] }..self.ends[row]]
    }

    /// Adds to the row that is being written from `start`. `slots` has one past the index of each
    /// room's last item.
    #[inline(always)]
    fn gather<S: Simd>(
        &mut self,
        simd: S,
        start: usize,
        slots: &mut [u32],
        room: u32,
        area_m2: &Lanes,
    ) {
        let slot = &mut slots[room as usize];
        if *slot as usize > start {
            add_to(simd, &mut self.items[*slot as usize - 1].1, load(simd, area_m2));
        } else {
            self.items.push((room, *area_m2));
            *slot = self.items.len() as u32;
        }
    }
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
        Self {
            losses_m2: Vec::with_capacity(rooms),
            couplings: Rows::with_capacity(rooms, 4 * rooms),
        }
    }

    pub fn count(&self) -> u32 {
        self.losses_m2.len() as u32
    }

    /// Couples the room that is added next to an earlier one.
    #[inline(always)]
    pub fn couple(&mut self, earlier: u32, area_m2: Lanes) {
        self.couplings.items.push((earlier, area_m2));
    }

    /// Adds a room that loses sound for good through `loss_m2`, which must be above zero.
    #[inline]
    pub fn add(&mut self, loss_m2: Lanes) {
        self.losses_m2.push(loss_m2);
        self.couplings.ends.push(self.couplings.items.len());
    }

    /// The power that crosses each unit of area in each room, from that which enters each.
    pub fn solve(&self, entering: &[Lanes]) -> Vec<Lanes> {
        dispatch!(SimdLevel::new(), simd => self.refined(simd, entering))
    }

    #[inline(always)]
    fn refined<S: Simd>(&self, simd: S, entering: &[Lanes]) -> Vec<Lanes> {
        let (factors, mut values) = (self.eliminate(simd), entering.to_vec());
        factors.apply(simd, &mut values);
        for _ in 0..REFINEMENTS {
            let mut errors = self.surpluses(simd, entering, &values);
            factors.apply(simd, &mut errors);
            for (value, error) in values.iter_mut().zip(&errors) {
                let rough = load(simd, value);
                (rough + load(simd, error)).max(rough * LEAST_KEPT).store_array(value);
            }
        }
        values
    }

    #[inline(always)]
    fn eliminate<S: Simd>(&self, simd: S) -> Factors {
        let (mut losses_m2, count) = (self.losses_m2.clone(), self.losses_m2.len());
        let (mut heads, mut slots) = (vec![NONE; count], vec![0; count]);
        let mut fill = Chains::with_capacity(self.couplings.items.len());
        let (mut pivots, mut shares) =
            (Vec::with_capacity(count), Rows::with_capacity(count, 2 * self.couplings.items.len()));
        for room in (0..count).rev() {
            let start = shares.items.len();
            for (other, area_m2) in self.couplings.of(room) {
                shares.gather(simd, start, &mut slots, *other, area_m2);
            }
            while let Some((other, area_m2)) = fill.next(&mut heads[room]) {
                shares.gather(simd, start, &mut slots, other, area_m2);
            }
            let (row, mut total_m2) = (&mut shares.items[start..], f32x8::splat(simd, 0.0));
            // The bits of an area, which sort as it does, and then its index.
            let mut widest = 0;
            for (index, (_, area_m2)) in (0..).zip(&*row) {
                total_m2 += load(simd, area_m2);
                widest = widest.max(u64::from(area_m2[OCTAVE_OF_1_KHZ].to_bits()) << 32 | index);
            }
            let (hub, hub_m2) = row.get(widest as u32 as usize).copied().unwrap_or_default();
            let loss_m2 = load(simd, &losses_m2[room]);
            let pivot = f32x8::splat(simd, 1.0) / (loss_m2 + total_m2);
            for (other, item) in row {
                let (area_m2, share) = (load(simd, item), load(simd, item) * pivot);
                share.store_array(item);
                add_to(simd, &mut losses_m2[*other as usize], share * loss_m2);
                if *other != hub && item[OCTAVE_OF_1_KHZ] > LEAST_SHARE {
                    let partners_m2 = load(simd, &hub_m2) * (1.0 - REST_SHARE)
                        + (total_m2 - area_m2) * REST_SHARE;
                    let head = &mut heads[hub.max(*other) as usize];
                    fill.push(head, hub.min(*other), (share * partners_m2).to_array());
                }
            }
            pivots.push(pivot.to_array());
            shares.ends.push(shares.items.len());
        }
        Factors { pivots, shares }
    }

    /// What enters each room, less what it would lose at `values`.
    #[inline(always)]
    fn surpluses<S: Simd>(&self, simd: S, entering: &[Lanes], values: &[Lanes]) -> Vec<Lanes> {
        let mut surpluses = entering.to_vec();
        for (room, value) in values.iter().enumerate() {
            let value = load(simd, value);
            let mut lost = load(simd, &self.losses_m2[room]) * value;
            for (other, area_m2) in self.couplings.of(room) {
                let flow = load(simd, area_m2) * (value - load(simd, &values[*other as usize]));
                lost += flow;
                add_to(simd, &mut surpluses[*other as usize], flow);
            }
            add_to(simd, &mut surpluses[room], -lost);
        }
        surpluses
    }
}

impl Factors {
    /// Turns the power that enters each room into that which crosses a unit of area in it.
    #[inline(always)]
    fn apply<S: Simd>(&self, simd: S, values: &mut [Lanes]) {
        let count = values.len();
        for step in 0..count {
            let entering = load(simd, &values[count - 1 - step]);
            for (earlier, share) in self.shares.of(step) {
                add_to(simd, &mut values[*earlier as usize], load(simd, share) * entering);
            }
        }
        for step in (0..count).rev() {
            let mut value = load(simd, &values[count - 1 - step]) * load(simd, &self.pivots[step]);
            for (earlier, share) in self.shares.of(step) {
                value += load(simd, share) * load(simd, &values[*earlier as usize]);
            }
            value.store_array(&mut values[count - 1 - step]);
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
            for (value, &room) in rooms.solve(&entering).iter().zip(&order) {
                let error_db = level_db(f64::from(value[0]) / expected[room]);
                assert!(error_db.abs() < 1.0, "{loss_m2} {room}: {error_db}");
            }
        }
    }
}
