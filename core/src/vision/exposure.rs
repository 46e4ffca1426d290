//! How much of a body shows, from sight lines to points on its silhouette.
//!
//! The constants are Limen's own.

use std::ops::Range;

use super::box_lines::BoxLines;
use super::likely_blockers::LikelyBlockers;
use super::occluders::{Blocker, OccluderSet, Passage};
use crate::geometry::bvh::{ALL_RAYS, NO_LEAF, PACKET_RAYS, Packet, PacketHit, RayPattern};
use crate::geometry::{Cuboid, Segment, Vec3};
use crate::scene::{PlacedScenes, SceneTriangle};

/// Across and up, from -1 to 1: the middle, then the head and the corners.
const PROBES: [(f32, f32); 6] =
    [(0.0, 0.0), (0.0, 0.95), (-0.9, 0.6), (0.9, 0.6), (-0.9, -0.9), (0.9, -0.9)];
const ALL_PROBES: u64 = (1 << PROBES.len()) - 1;
/// The other lines are a Fibonacci lattice, which gives each point a row and a column of its own.
/// An edge in either direction is so found to one part in this many.
const LATTICE_POINTS: usize = PACKET_RAYS - PROBES.len();
const LATTICE_STEP: usize = 21;
/// Probes crowd the outline, so beside the lattice they count only enough to be noticed.
const PROBE_WEIGHT: f64 = 0.05;
/// Probes whose transmissions differ by more than this disagree.
const EVEN_TRANSMISSION: f64 = 0.05;
/// A billboard leans fully out to a corner once the view is turned by about 1 over this, in
/// radians.
const LEAN_RATE: f32 = 8.0;

/// A body with a larger radius is dimmed only by what lies before its near side.
pub const LARGE_RADIUS_M: f64 = 1.5;

/// How far across, and how far up, each line goes.
const SAMPLES: [[f32; PACKET_RAYS]; 2] = {
    let (mut indices, mut line) = ([[0.0; PACKET_RAYS]; 2], 0);
    while line < PACKET_RAYS {
        (indices[0][line], indices[1][line]) = match line.checked_sub(PROBES.len()) {
            None => PROBES[line],
            Some(n) => (spread(n * LATTICE_STEP % LATTICE_POINTS), spread(n)),
        };
        line += 1;
    }
    indices
};

const fn spread(n: usize) -> f32 {
    (2 * n + 1) as f32 / LATTICE_POINTS as f32 - 1.0
}

#[derive(Clone, Copy)]
pub struct Exposure {
    /// The unhidden share of the silhouette.
    pub share: f64,
    /// The mean share of contrast that arrives from that part.
    pub transmission: f64,
    /// A point of that part, near its middle.
    pub point: Vec3,
    /// What hides the body, and what dims it.
    pub blocker: Option<Blocker>,
    pub dimmer: Option<Blocker>,
}

impl Exposure {
    pub fn given(share: f64, body: &Cuboid) -> Self {
        Self {
            share,
            transmission: f64::from(share > 0.0),
            point: body.centre,
            blocker: Some(Blocker::Scene),
            dimmer: None,
        }
    }
}

/// A billboard through the middle of a body that covers its silhouette, as the way across it and the
/// way up. Being inside the body, its points do not poke through a wall that it leans on.
fn billboard(body: &Cuboid, eye: Vec3) -> [[f32; 2]; 3] {
    // In these units the body is a cube, and shares of area are the same as in the world.
    let view = body.local(eye).component_div(&body.half_size);
    let (horizontal, whole) = (view.xy().norm(), view.norm());
    let view = if whole > 0.0 { view * whole.recip() } else { Vec3::x() };
    let is_horizontal = horizontal > 1e-9 * whole;
    let across =
        if is_horizontal { Vec3::z().cross(&view) * (whole / horizontal) } else { Vec3::y() };
    let up = view.cross(&across);
    // Leans out to the corners that bound the silhouette, without a jump when seen square on.
    let lean = |part: f64| (LEAN_RATE * part as f32).clamp(-1.0, 1.0);
    [0, 1, 2].map(|axis| [lean(across[axis]), lean(up[axis])])
}

/// The numbers of the bits that are set.
fn each_line(mut lines: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let line = lines.trailing_zeros() as usize;
        lines &= lines.wrapping_sub(1);
        (line < PACKET_RAYS).then_some(line)
    })
}

fn weight(lines: u64) -> f64 {
    PROBE_WEIGHT * f64::from((lines & ALL_PROBES).count_ones())
        + f64::from((lines & !ALL_PROBES).count_ones())
}

/// `passed` is the weighted sum over the lines that are `open`.
fn mean_transmission(passed: f64, open: u64) -> f64 {
    if open == 0 { 0.0 } else { (passed / weight(open)).min(1.0) }
}

/// What has been traced. A line counts once, however many kinds of thing it is tested against.
#[derive(Default)]
pub struct SightWork {
    pub pairs: u64,
    pub lines: u64,
}

/// One eye's lines to one body.
pub struct SightLines<'a> {
    pub eye: Vec3,
    pub body: &'a Cuboid,
    /// Ends them just short of the body, which is then not hidden by its own triangles in the scene.
    pub stop_at_surface: bool,
    /// They serve such lines, whose bodies seldom move.
    pub likely_blockers: Option<&'a LikelyBlockers>,
}

impl SightLines<'_> {
    fn pattern(&self) -> RayPattern {
        RayPattern { samples: &SAMPLES, billboard: billboard(self.body, self.eye) }
    }

    fn point(&self, pattern: &RayPattern, line: usize) -> Vec3 {
        let inside = Vec3::from([0, 1, 2].map(|axis| f64::from(pattern.offset(axis, line))));
        self.body.centre + self.body.axes.global(inside.component_mul(&self.body.half_size))
    }

    fn packet(&self) -> Packet {
        let Cuboid { centre, axes, half_size } = *self.body;
        Packet {
            eye: self.eye,
            centre,
            half_axes: [axes.forward * half_size.x, axes.left * half_size.y, axes.up * half_size.z],
        }
    }

    fn segment(&self, pattern: &RayPattern, line: usize) -> Segment {
        let segment = Segment { from: self.eye, to: self.point(pattern, line) };
        match self.stop_at_surface {
            true => Segment { to: self.body.approach(&segment), ..segment },
            false => segment,
        }
    }

    /// A bit for each of `lines` that the scenes block.
    fn trace_singly(
        &self,
        lines: Range<usize>,
        scenes: &PlacedScenes,
        work: &mut SightWork,
    ) -> u64 {
        let pattern = self.pattern();
        work.lines += lines.len() as u64;
        let segments = lines.map(|line| (line, self.segment(&pattern, line)));
        let trace = |likely: &mut u32| scenes.scene_blocks_bundle(segments, likely);
        match self.likely_blockers {
            Some(blockers) => blockers.with(self.body.centre, self.eye, trace),
            None => trace(&mut { NO_LEAF }),
        }
    }

    /// The lines that the scenes block. Those that stop at the surface make no packet, so only their
    /// probes are traced, which stand for all if they are all blocked.
    #[inline]
    pub fn trace_scenes(
        &self,
        scenes: &PlacedScenes,
        work: &mut SightWork,
    ) -> PacketHit<SceneTriangle> {
        work.pairs += 1;
        if self.stop_at_surface {
            let blocked = self.trace_singly(0..PROBES.len(), scenes, work);
            let blocked = if blocked == ALL_PROBES { ALL_RAYS } else { blocked };
            return PacketHit { blocked, cover: None };
        }
        work.lines += PACKET_RAYS as u64;
        scenes.trace_packet(&self.packet(), &|| self.pattern())
    }

    /// Whether each box is across all of the lines or none, so that the probes can stand for them.
    fn boxes_are_even(&self, pattern: &RayPattern, occluders: &OccluderSet) -> bool {
        occluders.boxes().is_empty() || {
            let lines = BoxLines::new(self.packet(), pattern);
            occluders.boxes().iter().all(|it| [0, ALL_RAYS].contains(&lines.through(&it.shape)))
        }
    }

    /// Where nothing but the scenes and opaque boxes can be in the way.
    fn past_boxes(
        &self,
        mut blocked: u64,
        pattern: &RayPattern,
        occluders: &OccluderSet,
    ) -> Exposure {
        let (lines, mut worst) = (BoxLines::new(self.packet(), pattern), (0, Blocker::Scene));
        for placed_box in occluders.boxes() {
            let hidden = lines.through(&placed_box.shape);
            if hidden.count_ones() > worst.0 {
                worst = (hidden.count_ones(), Blocker::Box(placed_box.id));
            }
            blocked |= hidden;
        }
        let shown = match blocked {
            0 | ALL_RAYS => Exposure::given(f64::from(blocked == 0), self.body),
            _ => self.showing(ALL_RAYS & !blocked, ALL_RAYS),
        };
        Exposure { blocker: (blocked != 0).then_some(worst.1), ..shown }
    }

    /// Adds all else that hides or dims to the rays that the scenes have `blocked`. That takes single
    /// lines, so the lattice is used only where the probes disagree, or a box has an edge in view.
    pub fn measure<'a>(
        &self,
        mut blocked: u64,
        scenes: &'a PlacedScenes,
        occluders: &mut OccluderSet<'a>,
        work: &mut SightWork,
    ) -> Exposure {
        let is_even = self.stop_at_surface || blocked == 0 || blocked == ALL_RAYS;
        if !self.stop_at_surface
            && !occluders.has_neighbours()
            && !scenes.may_cross_glass(&self.packet(), &|| self.pattern())
        {
            return match is_even {
                true => Exposure::given(f64::from(blocked == 0), self.body),
                false => self.showing(ALL_RAYS & !blocked, ALL_RAYS),
            };
        }
        if !self.stop_at_surface && occluders.is_empty() && !scenes.has_glass() {
            return self.past_scenes_alone(blocked);
        }
        let pattern = self.pattern();
        let stop_at_surface = self.stop_at_surface || self.body.radius() > LARGE_RADIUS_M;
        if !stop_at_surface
            && occluders.has_only_opaque_boxes()
            && !scenes.may_cross_glass(&self.packet(), &|| self.pattern())
        {
            return self.past_boxes(blocked, &pattern, occluders);
        }
        let near_side = Self { stop_at_surface, ..*self };
        let is_even = is_even && self.boxes_are_even(&pattern, occluders);
        let mut passage = |line: usize, blocked: u64| {
            occluders.trace(scenes, &near_side.segment(&pattern, line), blocked >> line & 1 == 1)
        };
        let mut passages = [Passage::Blocked(Blocker::Scene); PACKET_RAYS];
        (0..PROBES.len()).for_each(|line| passages[line] = passage(line, blocked));
        let agrees = |other: &Passage| match (passages[0], *other) {
            (Passage::Blocked(_), Passage::Blocked(_)) => true,
            (Passage::Open { transmission: a, .. }, Passage::Open { transmission: b, .. }) => {
                (a - b).abs() <= EVEN_TRANSMISSION
            }
            _ => false,
        };
        if is_even && passages[..PROBES.len()].iter().all(agrees) {
            return Exposure {
                point: self.body.centre,
                ..self.summarise(&passages[..PROBES.len()])
            };
        }
        if self.stop_at_surface {
            blocked |= self.trace_singly(PROBES.len()..PACKET_RAYS, scenes, work);
        }
        (PROBES.len()..PACKET_RAYS).for_each(|line| passages[line] = passage(line, blocked));
        self.summarise(&passages)
    }

    /// What single lines would give, to the last bit, where they could meet nothing but the scenes.
    fn past_scenes_alone(&self, blocked: u64) -> Exposure {
        let is_even = blocked == 0 || blocked == ALL_RAYS;
        let traced = if is_even { ALL_PROBES } else { ALL_RAYS };
        let open = traced & !blocked;
        let passed = each_line(open).fold(0.0, |sum, line| sum + weight(1 << line));
        let shown = match is_even {
            true => Exposure::given(f64::from(blocked == 0), self.body),
            false => self.showing(open, traced),
        };
        let blocker = (blocked != 0).then_some(Blocker::Scene);
        Exposure { transmission: mean_transmission(passed, open), blocker, ..shown }
    }

    fn summarise(&self, passages: &[Passage]) -> Exposure {
        let (mut open, mut passed, mut hider, mut fader) = (0, 0.0, None, None);
        for (line, passage) in passages.iter().enumerate() {
            match *passage {
                Passage::Blocked(blocker) => hider = hider.or(Some(blocker)),
                Passage::Open { transmission, dimmer } => {
                    open |= 1 << line;
                    passed += transmission * weight(1 << line);
                    fader = fader.or(dimmer);
                }
            }
        }
        let transmission = mean_transmission(passed, open);
        let showing = self.showing(open, (1 << passages.len()) - 1);
        Exposure { transmission, blocker: hider, dimmer: fader, ..showing }
    }

    /// Where the lines `open`, of those `traced`, are clear and the level blocks the rest.
    fn showing(&self, open: u64, traced: u64) -> Exposure {
        let mut exposure = Exposure::given(weight(open) / weight(traced), self.body);
        let (mut across, mut up) = (0.0, 0.0);
        for line in each_line(open) {
            let weight = if line < PROBES.len() { PROBE_WEIGHT as f32 } else { 1.0 };
            (across, up) = (across + SAMPLES[0][line] * weight, up + SAMPLES[1][line] * weight);
        }
        let [across, up] = [across, up].map(|sum| sum / weight(open) as f32);
        let from_middle = |line: usize| {
            let gap = (SAMPLES[0][line] - across).abs() + (SAMPLES[1][line] - up).abs();
            u64::from(gap.to_bits()) << 8 | line as u64
        };
        if let Some(nearest) = each_line(open).map(from_middle).min() {
            exposure.point = self.point(&self.pattern(), nearest as usize & 0xff);
        }
        exposure
    }
}
