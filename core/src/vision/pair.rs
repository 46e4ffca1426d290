//! Takes each pair of an eye and an entity from the cheapest test to the dearest.

use super::api::{SightReason, Sighting};
use super::exposure::{Exposure, SightLines, SightWork};
use super::eye::Eye;
use super::lighting::LightScratch;
use super::occluders::{Blocker, Capsule, OccluderSet};
use super::resolution::{Adaptation, Resolution, haze, point_strength};
use super::target::Target;
use super::view::{View, Viewpoint};
use crate::geometry::bvh::ALL_RAYS;
use crate::geometry::{Segment, Vec3, angle_between_deg};
use crate::world::{Frame, Level};

/// From two radii away, a body's angular radius is at most this times its radius over its distance.
const ANGULAR_RADIUS_MARGIN: f64 = 1.05;
/// A target is not worth testing for hopelessness if, even this far aside, one detail is less than
/// this share of its radius. They change only the speed.
const SIDEWAYS_DEG: f64 = 90.0;
const PLAIN_DETAIL_SHARE: f64 = 0.6;

/// The outcome for one pair. There is one for each thing in view, so it is kept small.
pub struct Look<'a> {
    pub target: &'a Target<'a>,
    pub level: Level,
    pub resolution: Resolution,
    pub exposure: ExposedPart,
    pub touching: bool,
    pub reason: SightReason,
    blocker: Option<i64>,
    haze: f64,
    eccentricity_deg: f64,
}

/// An [`Exposure`], without what hides the rest.
pub struct ExposedPart {
    pub share: f64,
    transmission: f64,
    pub point: Vec3,
}

/// What stands between a target's size and its visibility.
#[derive(Clone, Copy)]
struct Conditions {
    exposed: f64,
    transmission: f64,
    haze: f64,
    adaptation: Adaptation,
    eccentricity_deg: f64,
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
    velocity: Vec3,
}

impl<'a, 'e> SightPair<'a, 'e> {
    #[inline]
    pub fn new(view: &'a View<'a>, eye: &'e Eye<'e>, target: &'a Target<'a>) -> Self {
        let offset = target.body.centre - eye.position;
        Self { view, eye, target, offset, distance_m: offset.norm(), velocity: target.velocity }
    }

    pub fn lines(&self) -> SightLines<'a> {
        let Target { entity, body, .. } = self.target;
        SightLines { eye: self.eye.position, body, stop_at_surface: entity.in_scene }
    }

    fn may_touch(&self) -> bool {
        self.distance_m <= self.eye.touch_range_m + self.target.body.half_size.sum()
    }

    /// Whether the target is sure to go unperceived if the level blocks all lines to it.
    #[inline]
    pub fn depends_on_scenes_alone(&self) -> bool {
        !self.may_touch()
            && self.view.supplied.get(self.eye.agent.id, self.target.entity.id).is_none()
    }

    /// Whether it would go unseen even with nothing in the way. Each factor is taken at its best.
    #[inline]
    pub fn is_hopeless(&self, luck: &dyn Fn(i64) -> f64) -> bool {
        let Self { eye: Eye { agent, gaze, .. }, target, .. } = *self;
        if target.lamp.is_some() || self.distance_m < 2.0 * target.radius_m {
            return false;
        }
        let bound = self.view.detail_bound(target);
        let coarsest_rad = bound.detail_rad(agent.light_gain, SIDEWAYS_DEG);
        if self.distance_m * coarsest_rad < PLAIN_DETAIL_SHARE * target.radius_m * agent.acuity {
            return false;
        }
        let per_m = self.distance_m.recip();
        let toward = self.offset * per_m;
        // The first terms of the series that gives an angle from its chord.
        let chord = (toward - gaze.forward).norm();
        let aside_rad = chord * (1.0 + chord * chord * (1.0 / 24.0))
            - ANGULAR_RADIUS_MARGIN * target.radius_m * per_m;
        let eccentricity_deg = aside_rad.max(0.0).to_degrees() * agent.magnification;
        let detail_rad = bound.detail_rad(agent.light_gain, eccentricity_deg);
        let details_per_m = per_m * agent.magnification * agent.acuity / detail_rad;
        let speed_squared = target.velocity.cross(&toward).norm_squared();
        Resolution::at_most(target.body.projected_area(toward), speed_squared, details_per_m)
            .is_hopeless(|| luck(target.entity.id))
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
            && (target.body.nearest(eye.position) - eye.position).norm() <= eye.touch_range_m;
        if excluded.is_some() && !within_touch && !explain {
            return None;
        }
        let (exposure, touching) = self.trace(blocked, within_touch, explain, scratch)?;
        if exposure.share == 0.0 && !touching && !explain {
            return None;
        }
        let light = self.view.light_on(target, &mut scratch.light);
        let conditions = Conditions {
            exposed: exposure.share,
            transmission: exposure.transmission,
            haze: haze(distance_m, self.view.visual_range_m),
            adaptation: light.adaptation_with(eye.agent.light_gain),
            eccentricity_deg: angle_between_deg(eye.gaze.forward, exposure.point - eye.position),
        };
        let resolution =
            if excluded.is_none() { self.resolve(&conditions) } else { Resolution::default() };
        let luck = luck(target.entity.id);
        let (level, (reason, blocker)) = match resolution.level(luck) {
            Level::Unseen if touching => (Level::Detected, (SightReason::Touching, None)),
            Level::Unseen if !explain => return None,
            Level::Unseen => (
                Level::Unseen,
                excluded.map_or_else(
                    || self.why_unseen(&exposure, conditions, luck),
                    |reason| (reason, None),
                ),
            ),
            level => (level, (SightReason::Seen, None)),
        };
        let Exposure { share, transmission, point, .. } = exposure;
        let Conditions { haze, eccentricity_deg, .. } = conditions;
        let exposure = ExposedPart { share, transmission, point };
        Some(Look {
            target,
            level,
            resolution,
            exposure,
            touching,
            reason,
            blocker,
            haze,
            eccentricity_deg,
        })
    }

    /// The target's exposure, and whether it can be felt: being near is not enough through a wall.
    /// None where the level hides all of it, and nothing more is asked.
    #[inline]
    fn trace(
        &self,
        blocked: Option<u64>,
        within_touch: bool,
        explain: bool,
        PairScratch { occluders, work, .. }: &mut PairScratch<'a>,
    ) -> Option<(Exposure, bool)> {
        let Self {
            view: view @ &View { scenes, .. },
            eye: Eye { agent, position, .. },
            target: Target { entity, body, .. },
            ..
        } = *self;
        if let Some(&share) = view.supplied.get(agent.id, entity.id) {
            return Some((Exposure::given(share, body), within_touch && share > 0.0));
        }
        let lines = self.lines();
        let blocked = blocked.unwrap_or_else(|| lines.trace_scenes(scenes, work).blocked);
        if blocked == ALL_RAYS && !explain && !within_touch {
            return None;
        }
        let axis = Segment { from: *position, to: body.centre };
        occluders.gather(
            scenes,
            view.bodies.get(agent.world),
            &Capsule { world: agent.world, axis, radius_m: self.target.radius_m },
            [agent.body, self.target.carrier().or(Some(entity.id))],
        );
        let exposure = lines.measure(blocked, scenes, occluders, work);
        let reach = || Segment { from: *position, to: body.nearest(*position) };
        let inside = || body.local(*position).abs() <= body.half_size;
        Some((
            exposure,
            within_touch
                && (exposure.share > 0.0 || inside())
                && occluders.is_empty_along(scenes, &reach()),
        ))
    }

    fn resolve(&self, conditions: &Conditions) -> Resolution {
        let Self { eye: Eye { agent, .. }, target, .. } = *self;
        let toward = if self.distance_m > 0.0 { self.offset / self.distance_m } else { Vec3::x() };
        let distance_m = self.distance_m / agent.magnification;
        let contrast = target.entity.contrast.abs() * conditions.transmission * conditions.haze;
        let eccentricity_deg = conditions.eccentricity_deg * agent.magnification;
        let detail_rad = conditions.adaptation.detail_off_axis_rad(
            &self.view.daylight,
            contrast,
            eccentricity_deg,
        ) / agent.acuity;
        let area_m2 = target.body.projected_area(toward) * conditions.exposed;
        let speed_rad_s = self.velocity.cross(&toward).norm() / distance_m;
        let glare = target.lamp.as_ref().map_or(0.0, |lamp| {
            let arriving = conditions.exposed * conditions.transmission * conditions.haze;
            let optics = agent.light_gain * agent.magnification * agent.magnification;
            let background_lx = self.view.ambient.illuminance_lx * agent.light_gain;
            point_strength(
                lamp.glare_lx(self.eye.position) * arriving * optics,
                background_lx,
                eccentricity_deg,
            )
        });
        Resolution { glare, ..Resolution::new(area_m2, distance_m, detail_rad, speed_rad_s) }
    }

    /// Lifts one hindrance after another, and names the one whose lifting reveals the target.
    fn why_unseen(
        &self,
        exposure: &Exposure,
        mut conditions: Conditions,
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
        let remedies: [(Remedy, _); 5] = [
            (&|it| it.eccentricity_deg = 0.0, (SightReason::TooPeripheral, None)),
            (&|it| it.transmission = 1.0, because_of(exposure.dimmer)),
            (&|it| it.exposed = 1.0, because_of(exposure.blocker)),
            (&|it| it.adaptation = self.view.daylight, (SightReason::TooDark, None)),
            (&|it| it.haze = 1.0, (SightReason::TooHazy, None)),
        ];
        for (remedy, reason) in remedies {
            remedy(&mut conditions);
            if self.resolve(&conditions).level(luck) > Level::Unseen {
                return reason;
            }
        }
        (SightReason::TooFaint, None)
    }
}

impl<'a> Look<'a> {
    fn conditions(&self, Viewpoint { view, eye }: Viewpoint) -> Conditions {
        // Making the look has lit the target.
        let light = self.target.illumination.get().unwrap_or(&view.ambient);
        Conditions {
            exposed: self.exposure.share,
            transmission: self.exposure.transmission,
            haze: self.haze,
            adaptation: light.adaptation_with(eye.agent.light_gain),
            eccentricity_deg: self.eccentricity_deg,
        }
    }

    /// The contrast that reaches the eye.
    pub fn contrast(&self) -> f64 {
        self.target.entity.contrast.abs() * self.exposure.transmission * self.haze
    }

    /// Between the gaze and the part that shows.
    pub fn eccentricity_deg(&self) -> f64 {
        self.eccentricity_deg
    }

    /// Takes the target to have a velocity that the caller did not give.
    pub fn set_in_motion(&mut self, viewpoint: Viewpoint<'a, '_>, velocity: Vec3) {
        let pair = SightPair::new(viewpoint.view, viewpoint.eye, self.target);
        self.resolution.moving =
            SightPair { velocity, ..pair }.resolve(&self.conditions(viewpoint)).moving;
    }

    /// The level that a straight look at the target would give.
    pub fn foveal_level(&self, viewpoint: Viewpoint<'a, '_>, luck: f64) -> Level {
        SightPair::new(viewpoint.view, viewpoint.eye, self.target)
            .resolve(&Conditions { eccentricity_deg: 0.0, ..self.conditions(viewpoint) })
            .level(luck)
    }

    /// A row with all that its level reveals.
    pub fn row(&self, eye: &Eye, frame: Frame) -> Sighting {
        self.row_at(self.level, eye, frame)
    }

    pub fn row_at(&self, level: Level, eye: &Eye, frame: Frame) -> Sighting {
        let entity = &self.target.entity;
        let revealed =
            |from: Level, text: &String| if level >= from { text.clone() } else { String::new() };
        Sighting {
            level,
            awareness: f64::from(level > Level::Unseen),
            kind: revealed(Level::Recognised, &entity.kind),
            team: revealed(Level::Understood, &entity.team),
            attributes: entity
                .attributes
                .iter()
                .filter(|attribute| level >= attribute.level)
                .cloned()
                .collect(),
            priority: if level >= Level::Recognised { entity.priority } else { 0.0 },
            ..self.measures(eye, frame)
        }
    }

    /// A row that reveals nothing.
    pub fn measures(&self, eye: &Eye, frame: Frame) -> Sighting {
        let Target { entity, body, .. } = self.target;
        let offset = body.centre - eye.position;
        let angles = eye.head.angles(offset);
        Sighting {
            agent: eye.agent.id,
            entity: entity.id,
            visibility: self.resolution.visibility(),
            exposure: self.exposure.share,
            distance: frame.length_out(offset.norm()),
            azimuth: angles.azimuth_deg,
            elevation: angles.elevation_deg,
            eccentricity: self.eccentricity_deg,
            contrast: self.contrast(),
            // A flash that was kept from an earlier tick is in the core's axes.
            position: match self.target.lit {
                Some(_) => frame.vector_out(self.target.position()),
                None => entity.position.map(|part| part + 0.0),
            },
            point: frame.vector_out(self.exposure.point),
            reason: self.reason,
            blocker: self.blocker,
            ..Sighting::default()
        }
    }
}
