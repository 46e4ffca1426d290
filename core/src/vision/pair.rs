//! Takes each pair of an eye and an entity from the cheapest test to the dearest.

use super::api::SightReason;
use super::exposure::{Exposure, LARGE_RADIUS_M, SightLines, SightWork};
use super::eye::Eye;
use super::glare::Glare;
use super::lighting::LightScratch;
use super::look::Look;
use super::occluders::{Blocker, Capsule, OccluderSet};
use super::parts::PartSum;
use super::resolution::{MOTION_WINDOW_S, Resolution, haze};
use super::stimulus::{Conditions, Resolved, Stimulus};
use super::target::Target;
use super::view::View;
use crate::geometry::bvh::ALL_RAYS;
use crate::geometry::{Cuboid, Segment, Vec3, angle_between_deg};
use crate::world::Level;

/// From two radii away, a body's angular radius is at most this times its radius over its distance.
const ANGULAR_RADIUS_MARGIN: f64 = 1.05;
/// A target is not worth testing for hopelessness if, even this far aside, the least patch that is
/// detected is less than this share of its radius. They change only the speed.
const SIDEWAYS_DEG: f64 = 90.0;
const PLAIN_SIDE_SHARE: f64 = 0.9;

/// What the sight lines to a target find.
struct Traced {
    exposure: Exposure,
    /// Being near is not enough through a wall.
    touching: bool,
    /// Where the target has parts, the light on those that show.
    parts_lx: Option<f64>,
}

/// What one pair leaves for the next.
#[derive(Default)]
pub struct PairScratch<'a> {
    occluders: OccluderSet<'a>,
    light: LightScratch<'a>,
    pub work: SightWork,
}

pub struct SightPair<'a, 'e> {
    view: &'a View<'a>,
    eye: &'e Eye<'e>,
    target: &'a Target<'a>,
    /// From the eye to the target's middle.
    offset: Vec3,
    distance_m: f64,
}

impl<'a, 'e> SightPair<'a, 'e> {
    #[inline]
    pub fn new(view: &'a View<'a>, eye: &'e Eye<'e>, target: &'a Target<'a>) -> Self {
        let offset = target.body.centre - eye.position;
        Self { view, eye, target, offset, distance_m: offset.norm() }
    }

    pub fn lines(&self) -> SightLines<'a> {
        self.lines_to(&self.target.body)
    }

    fn lines_to(&self, body: &'a Cuboid) -> SightLines<'a> {
        SightLines {
            eye: self.eye.position,
            body,
            stop_at_surface: self.target.entity.in_scene,
            likely_blockers: self.view.lighting.likely_blockers(),
        }
    }

    fn may_touch(&self) -> bool {
        self.distance_m <= self.eye.touch_range_m + self.target.body.half_size.sum()
    }

    /// Whether the target is sure to go unperceived if the level blocks all lines to it.
    #[inline]
    pub fn depends_on_scenes_alone(&self) -> bool {
        !self.may_touch()
            && self.target.parts().is_empty()
            && self.view.supplied.get(self.eye.agent.id, self.target.entity.id).is_none()
    }

    /// Whether it would go unseen even with nothing in the way. Each factor is taken at its best.
    #[inline]
    pub fn is_hopeless(&self, luck: &dyn Fn(i64) -> f64) -> bool {
        let Self { eye: &Eye { agent, ref gaze, keenness, .. }, target, .. } = *self;
        if self.distance_m < 2.0 * target.radius_m {
            return false;
        }
        let bound = self.view.bound(target);
        let coarsest_rad = bound.side_rad(keenness, agent.light_gain, SIDEWAYS_DEG);
        if self.distance_m * coarsest_rad < PLAIN_SIDE_SHARE * target.radius_m * agent.acuity {
            return false;
        }
        let per_m = self.distance_m.recip();
        let toward = self.offset * per_m;
        // The first terms of the series that gives an angle from its chord.
        let chord = (toward - gaze.forward).norm();
        let aside_rad = chord * (1.0 + chord * chord * (1.0 / 24.0))
            - ANGULAR_RADIUS_MARGIN * target.radius_m * per_m;
        let eccentricity_deg = aside_rad.max(0.0).to_degrees() * agent.magnification;
        let rad_per_m = per_m * agent.magnification * agent.acuity;
        let shift_rad = target.velocity.cross(&toward).norm() * MOTION_WINDOW_S * rad_per_m;
        let at_most = Resolution {
            size: target.body.projected_area(toward).sqrt() * rad_per_m
                / bound.side_rad(keenness, agent.light_gain, eccentricity_deg),
            moving: shift_rad * (1.0 + 1e-9) > bound.detail_rad(agent.light_gain, eccentricity_deg),
            ..Resolution::default()
        };
        at_most.is_hopeless(|| luck(target.entity.id))
    }

    /// None where the target is unseen and no one asks why.
    pub fn look(
        &self,
        blocked: Option<u64>,
        explain: bool,
        luck: &dyn Fn(i64) -> f64,
        scratch: &mut PairScratch<'a>,
    ) -> Option<Look<'a>> {
        let Self { eye, target, distance_m, .. } = *self;
        let excluded = if eye.agent.owns(Some(target.entity.id)) || eye.agent.owns(target.carrier())
        {
            Some(SightReason::OwnBody)
        } else if distance_m > eye.range_m {
            Some(SightReason::OutOfRange)
        } else {
            (!eye.covers(&target.body)).then_some(SightReason::OutOfView)
        };
        let within_touch = excluded != Some(SightReason::OwnBody)
            && self.may_touch()
            && (target.nearest(eye.position) - eye.position).norm() <= eye.touch_range_m;
        if excluded.is_some() && !within_touch && !explain {
            return None;
        }
        let Traced { exposure, touching, parts_lx } =
            self.trace(blocked, within_touch, explain, scratch)?;
        if exposure.share == 0.0 && !touching && !explain {
            return None;
        }
        let is_in_sight = excluded.is_none() && exposure.share > 0.0;
        let (conditions, dazzler) =
            self.conditions(&exposure, parts_lx, is_in_sight, &mut scratch.light);
        let mut resolved = self.stimulus().resolve(&conditions);
        if excluded.is_some() {
            resolved.resolution = Resolution::default();
        }
        let Resolved { resolution, contrast } = resolved;
        let luck = luck(target.entity.id);
        let (level, (reason, blocker)) = match resolution.level(luck) {
            Level::Unseen if touching => (Level::Detected, (SightReason::Touching, None)),
            Level::Unseen if !explain => return None,
            Level::Unseen => (
                Level::Unseen,
                excluded.map_or_else(
                    || self.why_unseen(&exposure, conditions, dazzler, luck),
                    |reason| (reason, None),
                ),
            ),
            level => (level, (SightReason::Seen, None)),
        };
        let point = exposure.point;
        Some(Look {
            target,
            level,
            resolution,
            point,
            touching,
            reason,
            blocker,
            contrast,
            conditions,
        })
    }

    fn stimulus(&self) -> Stimulus<'_> {
        let Self { view, eye, target, offset, distance_m } = *self;
        let (daylight, velocity) = (&view.daylight, target.velocity);
        Stimulus { eye, target, daylight, offset, distance_m, velocity }
    }

    /// They come with the light that dazzles most. Only for what `is_in_sight` are the backdrop and
    /// the glare worth finding.
    #[inline]
    fn conditions(
        &self,
        exposure: &Exposure,
        parts_lx: Option<f64>,
        is_in_sight: bool,
        scratch: &mut LightScratch<'a>,
    ) -> (Conditions, Option<i64>) {
        let Self { view, eye, target, .. } = *self;
        let target_lx = parts_lx.unwrap_or_else(|| view.light_on(target, scratch).illuminance_lx);
        let (mut backdrop, mut glare) = (None, Glare::default());
        let is_whole = exposure.share == 1.0 && target.parts().is_empty();
        let (part, sight) = ((!is_whole).then_some(exposure.point), exposure.point - eye.position);
        if is_in_sight && (view.lighting.has_sources(eye.agent.world) || target.is_lamp()) {
            let light = view.light_on_eye(eye, scratch);
            let ends_lx = target_lx.max(light.illuminance_lx);
            backdrop = view.backdrop(target, eye.position, part, ends_lx, scratch);
            if light.glares() {
                let radius_deg = self.stimulus().side_rad(exposure.share, 1.0).to_degrees() / 2.0;
                let lamp = target.lamp().filter(|_| target.is_lamp());
                let own = lamp.map(|lamp| (lamp.id, lamp.glare_lx(eye.position)));
                glare = light.glare(eye.agent, eye.gaze.forward, sight, radius_deg, own);
            }
        }
        let conditions = Conditions {
            exposed: exposure.share,
            transmission: exposure.transmission,
            haze: haze(self.air_m(part), view.visual_range_m),
            eccentricity_deg: angle_between_deg(eye.gaze.forward, sight),
            clutter: target.entity.clutter.unwrap_or(view.clutter),
            target_lx,
            backdrop,
            glare_cd_m2: glare.veil_cd_m2,
            afterglow_cd_m2: eye.afterglow_cd_m2,
        };
        (conditions, glare.worst)
    }

    /// The depth of air before the target. A large one is judged by the near side of the `part` that
    /// shows, or of all of it.
    #[inline]
    fn air_m(&self, part: Option<Vec3>) -> f64 {
        let Self { eye: &Eye { position, .. }, target, .. } = *self;
        if target.radius_m <= LARGE_RADIUS_M {
            return self.distance_m;
        }
        let near = match part {
            Some(point) => target.body.approach(&Segment { from: position, to: point }),
            None => target.body.nearest(position),
        };
        self.distance_m.min((near - position).norm() + LARGE_RADIUS_M)
    }

    /// None where the level hides all of the target, and nothing more is asked.
    #[inline]
    fn trace(
        &self,
        blocked: Option<u64>,
        within_touch: bool,
        explain: bool,
        PairScratch { occluders, work, light }: &mut PairScratch<'a>,
    ) -> Option<Traced> {
        let Self {
            view: view @ &View { scenes, .. },
            eye: Eye { agent, position, .. },
            target: target @ Target { entity, body, .. },
            ..
        } = *self;
        if let Some(&share) = view.supplied.get(agent.id, entity.id) {
            let (exposure, touching) = (Exposure::given(share, body), within_touch && share > 0.0);
            return Some(Traced { exposure, touching, parts_lx: None });
        }
        let blocked = match target.parts() {
            [] => blocked.unwrap_or_else(|| self.lines().trace_scenes(scenes, work).blocked),
            _ => 0,
        };
        if blocked == ALL_RAYS && !explain && !within_touch {
            return None;
        }
        let axis = Segment { from: *position, to: body.centre };
        occluders.gather(
            scenes,
            view.bodies.get(agent.world),
            &Capsule { world: agent.world, axis, radius_m: target.radius_m },
            [agent.body, target.carrier().filter(|_| target.is_lamp()).or(Some(entity.id))],
        );
        let mut parts = PartSum::default();
        for part in target.parts() {
            let lines = self.lines_to(&part.shape);
            let blocked = lines.trace_scenes(scenes, work).blocked;
            let exposure = lines.measure(blocked, scenes, occluders, work);
            let toward = (part.shape.centre - position).try_normalize(0.0).unwrap_or(Vec3::x());
            parts.add(&part.shape, toward, exposure, || view.light_on_part(entity, part, light));
        }
        let whole = || self.lines().measure(blocked, scenes, occluders, work);
        let mut exposure = parts.exposure().unwrap_or_else(whole);
        if exposure.share > 0.0 && self.is_lamp_walled_off(exposure.point) {
            exposure = Exposure::given(0.0, body);
        }
        let reach = || Segment { from: *position, to: target.nearest(*position) };
        let inside = || body.local(*position).abs() <= body.half_size;
        let touching = within_touch
            && (exposure.share > 0.0 || inside())
            && occluders.is_empty_along(scenes, &reach());
        Some(Traced { exposure, touching, parts_lx: parts.illuminance_lx() })
    }

    /// The housing of a lamp may reach through a thin wall that it hangs on.
    #[inline]
    fn is_lamp_walled_off(&self, shown: Vec3) -> bool {
        let Self { view, eye: &Eye { agent, position, .. }, target, .. } = *self;
        target.lamp_index().filter(|_| target.is_lamp()).is_some_and(|index| {
            let outside = target.body.approach(&Segment { from: position, to: shown });
            view.lighting.is_walled_off(index, outside, agent.body, &view.shadows(agent.world))
        })
    }

    /// Lifts one hindrance after another, and names the one whose lifting reveals the target.
    fn why_unseen(
        &self,
        exposure: &Exposure,
        mut conditions: Conditions,
        dazzler: Option<i64>,
        luck: f64,
    ) -> (SightReason, Option<i64>) {
        let because_of = |blocker| match blocker {
            None | Some(Blocker::Scene) => (SightReason::HiddenByScene, None),
            Some(Blocker::Box(id)) => (SightReason::HiddenByBox, Some(id)),
            Some(Blocker::Body(id)) => (SightReason::HiddenByBody, Some(id)),
            Some(Blocker::Volume(id)) => (SightReason::HiddenByVolume, Some(id)),
        };
        if exposure.share == 0.0 {
            return because_of(exposure.blocker);
        }
        type Remedy<'r> = &'r dyn Fn(&mut Conditions);
        let remedies: [(Remedy, _); 8] = [
            (&|it| it.eccentricity_deg = 0.0, (SightReason::TooPeripheral, None)),
            (&|it| it.transmission = 1.0, because_of(exposure.dimmer)),
            (&|it| it.exposed = 1.0, because_of(exposure.blocker)),
            (&|it| it.glare_cd_m2 = 0.0, (SightReason::Dazzled, dazzler)),
            (&|it| it.afterglow_cd_m2 = 0.0, (SightReason::Unadapted, None)),
            (&|it| it.clutter = 0.0, (SightReason::Camouflaged, None)),
            (
                &|it| it.brighten(self.target, self.eye.agent.light_gain),
                (SightReason::TooDark, None),
            ),
            (&|it| it.haze = 1.0, (SightReason::TooHazy, None)),
        ];
        for (remedy, reason) in remedies {
            remedy(&mut conditions);
            if self.stimulus().resolve(&conditions).resolution.level(luck) > Level::Unseen {
                return reason;
            }
        }
        (SightReason::TooFaint, None)
    }
}
