//! The diffuse field, as a balance of energy between coupled rooms (Kuttruff, Room Acoustics).
//!
//! The constants are Limen's own.

use std::f64::consts::PI;

use super::air::Air;
use super::coupled_rooms::{CoupledRooms, DiffuseField};
use super::doors::{Doors, Layout};
use crate::acoustics::space::Space;
use crate::geometry::Vec3;
use crate::math::bands::{OCTAVE_OF_1_KHZ, OCTAVES, Octaves, add_scaled, product};
use crate::math::graph::AdjacencyLists;
use crate::scene::Derived;

/// Within this distance of an opening, a point takes part in the room beyond it.
const BLEND_M: f64 = 2.0;
/// A point may be put in a cell beside its own, so openings count as this much larger.
const OPENING_MARGIN_M: f64 = 0.25;
/// Keeps the balance solvable in a room that absorbs nothing.
const LEAST_LOSS_M2: f64 = 1e-3;

pub struct Reverberation {
    layout: Layout,
    /// For each part, indices in the layout's openings.
    openings_of: AdjacencyLists<u32>,
    decay_times_s: Vec<f64>,
    coupled_rooms: CoupledRooms,
}

/// Where a source or listener is among the rooms.
pub struct RoomBlend {
    /// Parts, with weights that sum to 1.
    weights: Vec<(u32, f64)>,
    /// The square root, so that each end of a pair brings half.
    root_reflectance: Octaves,
    pub enclosure: f64,
    pub decay_time_s: f64,
}

/// Sabine's reverberation time, from a room's volume over its absorption area.
pub fn decay_time_s(volume_per_area_m: f64, sound_speed_m_s: f64) -> f64 {
    24.0 * std::f64::consts::LN_10 * volume_per_area_m / sound_speed_m_s
}

impl Reverberation {
    pub fn new(space: &Space, doors: &Doors, air: &Air) -> Self {
        let (layout, air_per_m) = (doors.layout(space), air.octave_decay_per_m());
        let room = |part: u32| &space.rooms[layout.parts[part as usize].0 as usize];
        let mut losses = vec![[LEAST_LOSS_M2; OCTAVES]; layout.parts.len()];
        for (part, (loss, (_, share))) in (0..).zip(losses.iter_mut().zip(&layout.parts)) {
            add_scaled(loss, &room(part).absorption_m2, *share);
            add_scaled(loss, &air_per_m, 4.0 * room(part).volume_m3 * share);
        }
        // Under the sky, sound that crosses a border mostly goes on and never comes back.
        for opening in &layout.openings {
            for part in opening.rooms {
                let area_m2 = (1.0 - room(part).enclosure) * opening.area_m2;
                add_scaled(&mut losses[part as usize], &[1.0; OCTAVES], area_m2);
            }
        }
        let decay = |(part, loss): (u32, &Octaves)| {
            let volume_m3 = room(part).volume_m3 * layout.parts[part as usize].1;
            decay_time_s(volume_m3 / loss[OCTAVE_OF_1_KHZ], air.sound_speed_m_s)
        };
        let parts = (0..).zip(&layout.parts).map(|(part, &(room, share))| (room, (part, share)));
        let (parts_of, mut walls) = (AdjacencyLists::new(space.rooms.len(), parts), Vec::new());
        for ([a, b], area) in &space.walls {
            for (a, a_share) in parts_of.of(*a) {
                let piece =
                    |(b, b_share): &(u32, f64)| ([*a, *b], area.map(|it| it * a_share * b_share));
                walls.extend(parts_of.of(*b).iter().map(piece));
            }
        }
        let sides = (0..).zip(&layout.openings).flat_map(|(n, it)| it.rooms.map(|part| (part, n)));
        let open = layout.openings.iter().map(|it| (it.rooms, [it.area_m2; OCTAVES]));
        Self {
            openings_of: AdjacencyLists::new(losses.len(), sides),
            decay_times_s: (0..).zip(&losses).map(decay).collect(),
            coupled_rooms: CoupledRooms::new(
                losses,
                open.chain(layout.panels.iter().copied()).chain(walls),
            ),
            layout,
        }
    }

    /// A room's weight is set by the furthest opening on the best way to it. That is the same
    /// from both sides of a border, so nothing jumps when a point crosses one.
    pub fn blend_at(&self, space: &Space, cell: u32, point: Vec3) -> RoomBlend {
        let own = *self.layout.moved.get(&cell).unwrap_or(&space.room_of[cell as usize]);
        let (mut weights, mut waiting) = (vec![(own, 1.0)], vec![0]);
        while let Some(index) = waiting.pop() {
            let (part, weight) = weights[index];
            for &opening in self.openings_of.of(part) {
                let opening = &self.layout.openings[opening as usize];
                let gap_m = (opening.bounds.nearest(point) - point).norm() - OPENING_MARGIN_M;
                let nearness = (1.0 - gap_m / BLEND_M).min(1.0);
                if nearness <= 0.0 {
                    continue;
                }
                let next = opening.rooms[usize::from(opening.rooms[0] == part)];
                let index = weights.iter().position(|it| it.0 == next).unwrap_or_else(|| {
                    weights.push((next, 0.0));
                    weights.len() - 1
                });
                let weight = (nearness * nearness * nearness).min(weight);
                if weight > weights[index].1 {
                    weights[index].1 = weight;
                    waiting.push(index);
                }
            }
        }
        // A nook must not count for as much as the hall beside it.
        let room = |part: u32| &space.rooms[self.layout.parts[part as usize].0 as usize];
        for (part, weight) in &mut weights {
            let volume_m3 = room(*part).volume_m3 * self.layout.parts[*part as usize].1;
            *weight *= volume_m3.min(BLEND_M * BLEND_M * BLEND_M);
        }
        let total: f64 = weights.iter().map(|it| it.1).sum();
        let (mut reflectance, mut outdoors, mut decay_time_s) = ([0.0; OCTAVES], 0.0, 0.0);
        for (part, weight) in &mut weights {
            *weight /= total;
            add_scaled(&mut reflectance, &room(*part).reflectance, *weight);
            outdoors += *weight * (1.0 - room(*part).enclosure);
            decay_time_s += *weight * self.decay_times_s[*part as usize];
        }
        let indoors = weights.iter().any(|it| room(it.0).enclosure > 0.0);
        let enclosure = if indoors { (1.0 - outdoors).max(0.0) } else { 0.0 };
        RoomBlend { weights, root_reflectance: reflectance.map(f64::sqrt), enclosure, decay_time_s }
    }

    /// The diffuse power, for a source of power 1 at 1 m. In one room it is the
    /// textbook 16 pi (1 - a) / A.
    pub fn field(&self, source: &RoomBlend) -> DiffuseField {
        let entering = |&(part, weight): &(u32, f64)| {
            (part, source.root_reflectance.map(|root| root * (16.0 * PI * weight)))
        };
        self.coupled_rooms.field(source.weights.iter().map(entering))
    }

    /// What `listener` gets of a `field`.
    pub fn sample(&self, field: &mut DiffuseField, listener: &RoomBlend) -> Octaves {
        let mut sum = [0.0; OCTAVES];
        for &(part, weight) in &listener.weights {
            add_scaled(&mut sum, &self.coupled_rooms.value(field, part), weight);
        }
        product(&sum, &listener.root_reflectance)
    }
}

impl Derived for Reverberation {
    fn bytes(&self) -> usize {
        let Layout { parts, moved, openings, panels } = &self.layout;
        size_of_val(parts.as_slice())
            + 2 * size_of::<[u32; 2]>() * moved.len()
            + size_of_val(openings.as_slice())
            + size_of_val(panels.as_slice())
            + size_of_val(self.decay_times_s.as_slice())
            + self.openings_of.bytes()
            + self.coupled_rooms.bytes()
    }
}
