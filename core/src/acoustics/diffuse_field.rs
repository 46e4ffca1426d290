//! Follows one source's diffuse sound from zone to zone, loudest first, as far as it matters.
//!
//! A rough level for each zone sets the order, as in fast marching (Sethian 1996). The zones that
//! are reached are then solved together, so nothing is worked out for a level as a whole.
//!
//! The constants are Limen's own.

use std::collections::BinaryHeap;
use std::hint::select_unpredictable;
use std::sync::Arc;

use super::coupled_rooms::{CoupledRooms, Lanes};
use super::interior::Interior;
use super::numbering::Numbering;
use super::placed_tile::{PlacedTile, Zone};
use crate::acoustics::space::{Coupling, InTile, TileId};
use crate::geometry::{Vec3, widened};
use crate::math::bands::{OCTAVE_OF_1_KHZ, OCTAVES, Octaves};
use crate::math::extremes::greater;
use crate::math::graph::NONE;
use crate::math::prefetch::prefetch;
use crate::scene::{Derived, Key};

/// Diffuse sound is followed at most this far from its source.
pub const DIFFUSE_REACH_M: f64 = 128.0;
/// And this far under the open sky, where it falls by about a decibel a metre.
const OUTDOOR_REACH_M: f32 = 40.0;
const MOST_ZONES: u32 = 4096;
/// A zone's value is trusted where it is this many times the level at which the search stopped.
const TRUSTED_RATIO: f32 = 30.0;
/// Couplings that bring a zone less than this share of its sound are left out.
const NEGLIGIBLE_SHARE: f32 = 0.003;
/// A zone moves up the queue only when its rough level has grown by this factor.
const REQUEUE_RATIO: f32 = 1.3;

/// Rough levels may be this many times too low.
const ROUGHNESS: f32 = 3.0;
/// A field is followed down by at least 20 dB, or what is left out would raise the rest.
const LEAST_DEPTH: f32 = 0.01;
/// A listener may draw on a zone from this many of its sides away from its middle, and this much more.
const ZONE_REACH_SIDES: f64 = 1.5;
const ZONE_REACH_M: f64 = 2.0;

const ENVELOPE_STEP_M: f64 = 2.0;
/// Room is made for this many at the start. It changes only the speed.
const USUAL_ZONES: usize = 640;

/// How far down a field is followed.
#[derive(Clone, Copy)]
pub enum Depth {
    /// To this share of the level of the loudest zone, at 1 kHz.
    Relative(f32),
    /// Until what is left out is under this level, in every octave.
    Absolute(f32),
}

pub struct DiffuseField {
    numbering: Numbering,
    /// For each numbered zone, an index in `values` or `NONE`.
    ranks: Vec<u32>,
    values: Vec<Lanes>,
    /// The first this many of the values would hardly change if the search went on.
    trusted: u32,
    /// Whether a lower floor would reach further.
    is_cut_short: bool,
    /// For each step of distance from the source, the most that a listener there or further off can
    /// draw from any zone, in any octave.
    envelope: Vec<f32>,
}

/// What is known of a zone that the search has come to.
#[derive(Clone, Copy)]
struct Front {
    /// What enters it from the zones before it.
    inflow: f32,
    /// The area through which that comes, and roughly what it and the zones after it take.
    area_m2: f32,
    /// As it was last queued, or as it was settled.
    level: f32,
    /// How far sound has come under the open sky.
    outdoor_m: f32,
    rank: u32,
}

struct March<'a> {
    interior: Interior<'a>,
    air_per_m: &'a Octaves,
    /// The octave by which zones are ordered. Walls pass most in the lowest.
    octave: usize,
    /// For each settled zone, the last step of the envelope that it counts in.
    reaches: Vec<u8>,
    numbering: Numbering,
    fronts: Vec<Front>,
    /// A level's bits, which sort as it does, and then a zone's number.
    waiting: BinaryHeap<u64>,
    /// Zones with a lower level are left out.
    least: f32,
    rooms: CoupledRooms,
}

/// The zone that is being settled.
#[derive(Clone, Copy)]
struct Giver {
    visit: usize,
    /// Zero where its sound goes no further.
    level: f32,
    outdoor_m: f32,
    /// It is not coupled to earlier zones that send it less.
    least_flow: f32,
}

/// For each room of a tile, [`drain_m2`]. A march touches many more rooms than it settles.
struct Drains(Vec<f32>);

impl Derived for Drains {
    fn bytes(&self) -> usize {
        size_of_val(self.0.as_slice())
    }
}

/// Roughly the area through which a zone and those after it take sound, as in an endless row of them.
fn drain_m2(zone: Zone, air_per_m: &Octaves, octave: usize) -> f32 {
    let loss_m2 = zone.loss_m2(air_per_m, octave).min(zone.loss_m2(air_per_m, OCTAVE_OF_1_KHZ));
    (loss_m2 + (loss_m2 * zone.open_m2()).sqrt()) as f32
}

#[inline(always)]
fn lanes(of_octave: impl Fn(usize) -> f32) -> Lanes {
    let mut lanes = [0.0; OCTAVES];
    (0..OCTAVES).for_each(|octave| lanes[octave] = of_octave(octave));
    lanes
}

impl DiffuseField {
    /// From the zones in which a source at `origin` stands, each with its share of `power`.
    pub fn new(
        interior: Interior,
        air_per_m: &Octaves,
        (origin, zones, power): (Vec3, &[(TileId, u32, f64)], &Octaves),
        depth: Depth,
    ) -> Self {
        let numbering = Numbering::new(PlacedTile::zone_count);
        let (fronts, waiting) =
            (Vec::with_capacity(8 * USUAL_ZONES), BinaryHeap::with_capacity(USUAL_ZONES));
        let (octave, share, floor) = match depth {
            Depth::Relative(share) => (OCTAVE_OF_1_KHZ, share, f32::INFINITY),
            Depth::Absolute(level) => {
                let strongest = power.iter().copied().fold(0.0, f64::max) as f32;
                (0, LEAST_DEPTH, level / (ROUGHNESS * strongest))
            }
        };
        let mut march = March {
            interior,
            air_per_m,
            octave,
            reaches: Vec::with_capacity(USUAL_ZONES),
            numbering,
            fronts,
            waiting,
            least: 0.0,
            rooms: CoupledRooms::with_capacity(USUAL_ZONES),
        };
        for &(tile, zone, share) in zones {
            let visit = march.numbering.visit(interior, tile);
            march.add_fronts(visit);
            march.feed(march.numbering.first(visit) + zone, share as f32, 0.0, 0.0);
        }
        let (mut trusted, mut is_full) = (0, false);
        while let Some(bits) = march.waiting.pop() {
            let (number, rank) = (bits as u32, march.rooms.count());
            let front = &mut march.fronts[number as usize];
            if front.rank != NONE {
                continue;
            }
            if front.level < march.least || rank == MOST_ZONES {
                is_full = front.level >= march.least;
                break;
            }
            (front.rank, front.level) = (rank, front.inflow / front.area_m2);
            march.least = march.least.max(floor.min(share * front.level));
            trusted += u32::from(trusted == rank && front.level >= TRUSTED_RATIO * march.least);
            march.prefetch_next();
            march.settle(number, origin);
        }
        let March { mut numbering, fronts, rooms, reaches, .. } = march;
        let is_cut_short = !is_full && fronts.iter().any(|it| it.rank == NONE && it.level > 0.0);
        let ranks: Vec<u32> = fronts.iter().map(|front| front.rank).collect();
        let mut entering = vec![[0.0; OCTAVES]; rooms.count() as usize];
        for &(tile, zone, share) in zones {
            let rank = numbering.number(tile, zone).map_or(NONE, |it| ranks[it as usize]);
            if let Some(entering) = entering.get_mut(rank as usize) {
                *entering = lanes(|octave| entering[octave] + (power[octave] * share) as f32);
            }
        }
        numbering.release_tiles();
        let values = rooms.solve(entering);
        let mut envelope = vec![0f32; reaches.iter().max().map_or(0, |&it| usize::from(it) + 1)];
        for (&step, value) in reaches.iter().zip(&values) {
            let most = &mut envelope[usize::from(step)];
            *most = value.iter().copied().fold(*most, greater);
        }
        (1..envelope.len())
            .rev()
            .for_each(|step| envelope[step - 1] = envelope[step - 1].max(envelope[step]));
        Self { numbering, ranks, values, trusted, is_cut_short, envelope }
    }

    /// The most that a listener this far from the source can get, where what is left out is under
    /// `floor`. Beyond its last zone, that is taken to spread on.
    #[inline]
    pub fn most_at(&self, distance_m: f64, floor: f64) -> f64 {
        let steps = distance_m / ENVELOPE_STEP_M;
        let last = self.envelope.len() as f64;
        let spread = || floor * (last * last) / (steps * steps);
        self.envelope.get(steps as usize).map_or_else(spread, |&it| floor.max(it.into()))
    }

    /// The power that crosses each unit of area in a zone, and whether a lower floor would leave
    /// that as it is.
    #[inline]
    pub fn value(&self, tile: TileId, zone: u32) -> (Octaves, bool) {
        let rank = self.numbering.number(tile, zone).and_then(|it| self.ranks.get(it as usize));
        let rank = rank.copied().unwrap_or(NONE);
        let value = self.values.get(rank as usize).map(|it| it.map(f64::from));
        (value.unwrap_or_default(), rank < self.trusted || !self.is_cut_short)
    }

    pub fn bytes(&self) -> usize {
        self.numbering.bytes()
            + size_of_val(self.ranks.as_slice())
            + size_of_val(self.values.as_slice())
    }
}

impl March<'_> {
    /// Those of a tile, unless it has been visited before.
    #[inline(always)]
    fn add_fronts(&mut self, visit: usize) {
        if self.fronts.len() < self.numbering.count as usize {
            self.add_new_fronts(visit);
        }
    }

    fn add_new_fronts(&mut self, visit: usize) {
        let (tile, first) = (self.numbering.tile(self.interior, visit), self.fronts.len());
        let (air_per_m, octave) = (self.air_per_m, self.octave);
        let name = Key::named("drains").key(tile.surveyed.key()).numbers([octave as f64]).finish();
        let inputs =
            Key::named("air").key(name).numbers([octave, OCTAVE_OF_1_KHZ].map(|it| air_per_m[it]));
        let drains = self.interior.cache().latest(name, inputs.finish(), || {
            let rooms = 0..tile.surveyed.graph.rooms.len() as u32;
            Drains(rooms.map(|it| drain_m2(tile.whole_room(it), air_per_m, octave)).collect())
        });
        let unseen = |area_m2| Front {
            inflow: 0.0,
            area_m2,
            level: 0.0,
            outdoor_m: f32::INFINITY,
            rank: NONE,
        };
        self.fronts.extend(drains.0.iter().copied().map(unseen));
        self.fronts.resize(first + tile.zone_count() as usize, unseen(0.0));
        for part in tile.parts() {
            self.fronts[first + part as usize].area_m2 =
                drain_m2(tile.zone(part), air_per_m, octave);
        }
    }

    /// A survey is far larger than the processor's cache, and each source takes a new way through it.
    #[inline(always)]
    fn prefetch_next(&mut self) {
        let Some(&bits) = self.waiting.peek() else { return };
        let (visit, index) = self.numbering.split(bits as u32);
        let tile = self.numbering.tile(self.interior, visit);
        let graph = &tile.surveyed.graph;
        if let Some(room) = graph.rooms.get(index as usize) {
            prefetch(room);
            prefetch(graph.couplings.of(index));
        }
    }

    /// Adds a zone to the balance, and hands its sound on.
    fn settle(&mut self, number: u32, origin: Vec3) {
        let (front, (visit, index)) = (self.fronts[number as usize], self.numbering.split(number));
        let tile = Arc::clone(self.numbering.tile(self.interior, visit));
        let zone = tile.zone(index);
        let distance_m = (tile.surveyed.origin + widened(zone.room.middle) - origin).norm();
        let goes_on = front.outdoor_m <= OUTDOOR_REACH_M && distance_m <= DIFFUSE_REACH_M;
        let reach_m = distance_m + ZONE_REACH_SIDES * zone.room.across_m + ZONE_REACH_M;
        self.reaches.push((reach_m / ENVELOPE_STEP_M) as u8);
        let giver = Giver {
            visit,
            level: if goes_on { front.level } else { 0.0 },
            outdoor_m: front.outdoor_m + ((1.0 - zone.room.enclosure) * zone.room.across_m) as f32,
            least_flow: NEGLIGIBLE_SHARE * front.inflow,
        };
        let graph = &tile.surveyed.graph;
        let (couplings, first) =
            (graph.couplings.of(zone.room_number), self.numbering.first(visit));
        for Coupling { room, open_m2, walls_m2 } in couplings {
            let whole_m2 = |octave: usize| walls_m2[octave] + open_m2;
            if (room.tile == 0) & zone.part.is_none() & !tile.is_split(room.index) {
                self.couple(giver, first + room.index, whole_m2);
                continue;
            }
            let Some(far) = self.visit_named(giver, room.tile) else { continue };
            let (far_first, far_tile) =
                (self.numbering.first(far), self.numbering.tile(self.interior, far));
            if zone.part.is_none() && !far_tile.is_split(room.index) {
                self.couple(giver, far_first + room.index, whole_m2);
                continue;
            }
            for (part, share) in Arc::clone(far_tile).zones_of(room.index) {
                self.couple(giver, far_first + part, |octave| {
                    walls_m2[octave] * (share * zone.share()) as f32
                });
            }
            for it in zone.openings.iter().filter(|it| zone.part.is_none() && it.room == *room) {
                self.couple_cell(giver, it.room, it.cell, &[it.area_m2.into(); OCTAVES]);
            }
        }
        if let Some(part) = zone.part {
            for it in &part.openings {
                self.couple_cell(giver, it.room, it.cell, &[it.area_m2.into(); OCTAVES]);
            }
            part.panels
                .iter()
                .for_each(|it| self.couple_cell(giver, it.room, it.cell, &it.area_m2));
        }
        self.rooms.add(lanes(|octave| zone.loss_m2(self.air_per_m, octave) as f32));
    }

    /// A tile is visited only when sound goes into it.
    #[inline(always)]
    fn visit_named(&mut self, giver: Giver, tile: u32) -> Option<usize> {
        if tile == 0 {
            return Some(giver.visit);
        }
        if giver.level == 0.0 {
            return self.numbering.find_named(self.interior, giver.visit, tile);
        }
        let visit = self.numbering.visit_named(self.interior, giver.visit, tile);
        self.add_fronts(visit);
        Some(visit)
    }

    /// Couples to the zone of a cell in `room`.
    fn couple_cell(&mut self, giver: Giver, room: InTile, cell: u32, area_m2: &Octaves) {
        if let Some(far) = self.visit_named(giver, room.tile) {
            let zone = self.numbering.tile(self.interior, far).zone_in(room.index, cell);
            self.couple(giver, self.numbering.first(far) + zone, |octave| area_m2[octave] as f32);
        }
    }

    #[inline(always)]
    fn couple(&mut self, giver: Giver, number: u32, area_m2: impl Fn(usize) -> f32) {
        let front = &self.fronts[number as usize];
        if front.rank == NONE {
            let passing_m2 = area_m2(self.octave);
            self.feed(number, giver.level * passing_m2, passing_m2, giver.outdoor_m);
        // Walls pass most in the lowest octave.
        } else if front.level * area_m2(0) > giver.least_flow && front.rank < self.rooms.count() {
            self.rooms.couple(front.rank, lanes(area_m2));
        }
    }

    /// Lets power into a zone that is not yet settled.
    #[inline(always)]
    fn feed(&mut self, number: u32, power: f32, area_m2: f32, outdoor_m: f32) {
        let front = &mut self.fronts[number as usize];
        front.inflow += power;
        front.area_m2 += area_m2;
        front.outdoor_m = front.outdoor_m.min(outdoor_m);
        let has_grown = front.inflow > REQUEUE_RATIO * front.level * front.area_m2;
        front.level = select_unpredictable(has_grown, front.inflow / front.area_m2, front.level);
        if has_grown & (front.level >= self.least) {
            self.waiting.push(u64::from(front.level.to_bits()) << 32 | u64::from(number));
        }
    }
}
