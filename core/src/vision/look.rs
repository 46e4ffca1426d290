//! What one eye makes of one target.

use super::api::{SightReason, Sighting};
use super::eye::Eye;
use super::resolution::Resolution;
use super::stimulus::{Conditions, Stimulus};
use super::target::Target;
use super::view::Viewpoint;
use crate::geometry::Vec3;
use crate::world::{Frame, Level};

/// There is one for each thing in view, so it is kept small.
pub struct Look<'a> {
    pub target: &'a Target<'a>,
    pub level: Level,
    pub resolution: Resolution,
    /// In the part that shows.
    pub point: Vec3,
    pub touching: bool,
    pub reason: SightReason,
    pub(super) blocker: Option<i64>,
    pub(super) contrast: f64,
    pub(super) conditions: Conditions,
}

impl Look<'_> {
    pub(super) fn stimulus<'s>(
        &'s self,
        Viewpoint { view, eye }: Viewpoint<'s, 's>,
    ) -> Stimulus<'s> {
        Stimulus::new(eye, self.target, &view.daylight)
    }

    /// The unhidden share of the silhouette.
    pub fn exposure(&self) -> f64 {
        self.conditions.exposed
    }

    /// The contrast that is the target's own, as it reaches the eye. Unlike that against the
    /// backdrop, it holds steady as the target walks past lamps and doorways.
    pub fn own_contrast(&self) -> f64 {
        self.target.contrast() * self.conditions.transmission * self.conditions.haze
    }

    /// Between the gaze and the part that shows.
    pub fn eccentricity_deg(&self) -> f64 {
        self.conditions.eccentricity_deg
    }

    /// Takes the target to have a velocity that the caller did not give.
    pub fn set_in_motion(&mut self, viewpoint: Viewpoint, velocity: Vec3) {
        let stimulus = Stimulus { velocity, ..self.stimulus(viewpoint) };
        // What is only felt may be out of view, and then nothing of it is resolved.
        if self.reason == SightReason::Seen {
            self.resolution = stimulus.resolve(&self.conditions).resolution;
        }
    }

    /// The level that a straight look at the target would give.
    pub fn foveal_level(&self, viewpoint: Viewpoint, luck: f64) -> Level {
        let straight = Conditions { eccentricity_deg: 0.0, ..self.conditions };
        self.stimulus(viewpoint).resolve(&straight).resolution.level(luck)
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
        let beam_contrast = self.target.spot().map_or(0.0, |_| self.target.contrast());
        let offset = body.centre - eye.position;
        let angles = eye.head.angles(offset);
        Sighting {
            agent: eye.agent.id,
            entity: entity.id,
            visibility: self.resolution.visibility(),
            exposure: self.conditions.exposed,
            distance: frame.length_out(offset.norm()),
            azimuth: angles.azimuth_deg,
            elevation: angles.elevation_deg,
            eccentricity: self.conditions.eccentricity_deg,
            contrast: self.contrast,
            illuminance: self.conditions.target_lx * (1.0 + beam_contrast),
            // A flash that was kept from an earlier tick is in the core's axes.
            position: match self.target.lit {
                Some(_) => frame.vector_out(self.target.position()),
                None => entity.position.map(|part| part + 0.0),
            },
            point: frame.vector_out(self.point),
            reason: self.reason,
            blocker: self.blocker,
            ..Sighting::default()
        }
    }
}
