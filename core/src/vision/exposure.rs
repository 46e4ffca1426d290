//! How much of a body shows, from sight lines to points on its silhouette.

use super::occluders::{Blocker, Corridor, Passage};
use crate::geometry::bvh::{ALL_LINES, Bundle, INSET, LINES, Offsets};
use crate::geometry::{Cuboid, Segment, Vec3};
use crate::scene::{Cover, Stage};

/// Across and up, from -1 to 1: the middle, then the head and the corners.
const PROBES: [(f32, f32); 6] =
    [(0.0, 0.0), (0.0, 0.95), (-0.9, 0.6), (0.9, 0.6), (-0.9, -0.9), (0.9, -0.9)];
const ALL_PROBES: u64 = (1 << PROBES.len()) - 1;
/// The other lines are a Fibonacci lattice, which gives each point a row and a column of its own.
/// An edge in either direction is so found to one part in this many.
const LATTICE_POINTS: usize = LINES - PROBES.len();
const LATTICE_STEP: usize = 21;
/// Probes crowd the outline, so beside the lattice they count only enough to be noticed.
const PROBE_WEIGHT: f64 = 0.05;
/// Probes whose transmissions differ by more than this disagree.
const EVEN_TRANSMISSION: f64 = 0.05;

/// How far across, and how far up, each line goes.
const PLACES: [[f32; LINES]; 2] = {
    let (mut places, mut line) = ([[0.0; LINES]; 2], 0);
    while line < LINES {
        (places[0][line], places[1][line]) = match line.checked_sub(PROBES.len()) {
            None => PROBES[line],
            Some(n) => (spread(n * LATTICE_STEP % LATTICE_POINTS), spread(n)),
        };
        line += 1;
    }
    places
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

/// A sheet through the middle of a body that covers its silhouette, as the way across it and the
/// way up. Being inside the body, its points do not poke through a wall that it leans on.
struct Sheet([[f32; 2]; 3]);

impl Sheet {
    fn new(body: &Cuboid, eye: Vec3) -> Self {
        // In these units the body is a cube, and shares of area are the same as in the world.
        let view = body.local(eye).component_div(&body.half_size);
        let (level, whole) = (view.xy().norm(), view.norm());
        let view = if whole > 0.0 { view * whole.recip() } else { Vec3::x() };
        let is_level = level > 1e-9 * whole;
        let across = if is_level { Vec3::z().cross(&view) * (whole / level) } else { Vec3::y() };
        let up = view.cross(&across);
        // Leans out to the corners that bound the silhouette, without a jump when seen square on.
        let lean = |part: f64| (8.0 * part as f32).clamp(-1.0, 1.0);
        Self([0, 1, 2].map(|axis| [lean(across[axis]), lean(up[axis])]))
    }

    #[inline(always)]
    fn offset(&self, axis: usize, line: usize) -> f32 {
        let [across, up] = self.0[axis];
        (across * PLACES[0][line] + up * PLACES[1][line]).clamp(-INSET, INSET)
    }

    fn offsets(&self) -> Offsets {
        let mut offsets = [[0.0; LINES]; 3];
        for (axis, offsets) in offsets.iter_mut().enumerate() {
            (0..LINES).for_each(|line| offsets[line] = self.offset(axis, line));
        }
        offsets
    }
}

/// The numbers of the bits that are set.
fn each_line(mut lines: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let line = lines.trailing_zeros() as usize;
        lines &= lines.wrapping_sub(1);
        (line < LINES).then_some(line)
    })
}

fn weight(lines: u64) -> f64 {
    PROBE_WEIGHT * f64::from((lines & ALL_PROBES).count_ones())
        + f64::from((lines & !ALL_PROBES).count_ones())
}

/// One eye's lines to one body.
pub struct Lines<'a> {
    pub eye: Vec3,
    pub body: &'a Cuboid,
    /// Ends them just short of the body, which is then not hidden by its own triangles in the scene.
    pub stop_at_surface: bool,
}

impl Lines<'_> {
    fn offsets(&self) -> Offsets {
        Sheet::new(self.body, self.eye).offsets()
    }

    fn point(&self, sheet: &Sheet, line: usize) -> Vec3 {
        let inside = Vec3::from([0, 1, 2].map(|axis| f64::from(sheet.offset(axis, line))));
        self.body.centre + self.body.axes.global(inside.component_mul(&self.body.half_size))
    }

    fn bundle(&self) -> Bundle {
        let Cuboid { centre, axes, half_size } = *self.body;
        Bundle {
            eye: self.eye,
            centre,
            half_axes: [axes.forward * half_size.x, axes.left * half_size.y, axes.up * half_size.z],
        }
    }

    /// See [`Stage::shade`].
    #[inline]
    pub fn shade(&self, stage: &Stage) -> (u64, Option<Cover>) {
        if self.stop_at_surface {
            (0, None)
        } else {
            stage.shade(&self.bundle(), &|| self.offsets())
        }
    }

    /// Adds all else that hides or dims to the level's `shade`. That takes single lines, so the
    /// lattice is used only where the probes disagree.
    pub fn measure<'a>(
        &self,
        shade: u64,
        stage: &'a Stage,
        corridor: &mut Corridor<'a>,
    ) -> Exposure {
        let is_even = shade == 0 || shade == ALL_LINES;
        if !self.stop_at_surface
            && corridor.is_empty()
            && !stage.may_glaze(&self.bundle(), &|| self.offsets())
        {
            return match is_even {
                true => Exposure::given(f64::from(shade == 0), self.body),
                false => self.showing(ALL_LINES & !shade, ALL_LINES),
            };
        }
        let sheet = Sheet::new(self.body, self.eye);
        let mut passage = |line: usize| {
            let mut segment = Segment { from: self.eye, to: self.point(&sheet, line) };
            if self.stop_at_surface {
                segment.to = self.body.approach(&segment);
            }
            let is_shaded = shade >> line & 1 == 1;
            corridor.trace(stage, &segment, (!self.stop_at_surface).then_some(is_shaded))
        };
        let mut passages = [Passage::Blocked(Blocker::Scene); LINES];
        (0..PROBES.len()).for_each(|line| passages[line] = passage(line));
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
        (PROBES.len()..LINES).for_each(|line| passages[line] = passage(line));
        self.summarise(&passages)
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
        let transmission = if open == 0 { 0.0 } else { (passed / weight(open)).min(1.0) };
        let showing = self.showing(open, (1 << passages.len()) - 1);
        Exposure { transmission, blocker: hider, dimmer: fader, ..showing }
    }

    /// Where the lines `open`, of those `traced`, are clear and the level blocks the rest.
    fn showing(&self, open: u64, traced: u64) -> Exposure {
        let mut exposure = Exposure::given(weight(open) / weight(traced), self.body);
        let (mut across, mut up) = (0.0, 0.0);
        for line in each_line(open) {
            let weight = if line < PROBES.len() { PROBE_WEIGHT as f32 } else { 1.0 };
            (across, up) = (across + PLACES[0][line] * weight, up + PLACES[1][line] * weight);
        }
        let [across, up] = [across, up].map(|sum| sum / weight(open) as f32);
        let from_middle = |line: usize| {
            let gap = (PLACES[0][line] - across).abs() + (PLACES[1][line] - up).abs();
            u64::from(gap.to_bits()) << 8 | line as u64
        };
        if let Some(nearest) = each_line(open).map(from_middle).min() {
            exposure.point = self.point(&Sheet::new(self.body, self.eye), nearest as usize & 0xff);
        }
        exposure
    }
}
