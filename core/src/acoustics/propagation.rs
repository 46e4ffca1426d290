//! Works out all that reaches a listener from a source, and keeps what pairs can share.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::air::Air;
use super::arrival::{End, Reception};
use super::coupled_rooms::Field;
use super::doors::Doors;
use super::iso9613_2::Ground;
use super::paths::Pair;
use super::reverberation::{Presence, Reverberation};
use crate::acoustics::space::{Access, Space};
use crate::base::error::Result;
use crate::geometry::{Segment, Vec3};
use crate::math::bands::{Bands, product, spread_power};
use crate::math::graph::{NONE, Search};
use crate::scene::{Crossing, Stage};
use crate::world::{Environment, Frame};

const BAND_OF_2_KHZ: usize = 20;

/// How sound travels during one request. It works out each part when that is first needed, and
/// must always be given the same stage.
pub struct Propagation {
    pub air: Air,
    ground: Option<Ground>,
    space: OnceLock<Option<Arc<Space>>>,
    /// One for each world that has boxes, and under None one for all the others.
    interiors: BTreeMap<Option<i64>, OnceLock<Interior>>,
}

/// A space, with the boxes of one world in it.
struct Interior {
    reverberation: Arc<Reverberation>,
    tolls_m: Vec<f32>,
}

/// A source or a listener, with what has been worked out about it.
pub struct Station {
    pub end: End,
    world: i64,
    place: OnceLock<Place>,
    ways: OnceLock<Mutex<Search>>,
    field: OnceLock<Mutex<Field>>,
}

struct Place {
    /// Its position, off any face that it rests on.
    point: Vec3,
    /// None without a scene, or in a crack.
    within: Option<(Access, Presence)>,
}

impl Station {
    pub fn new(end: End, world: i64) -> Self {
        Self { end, world, place: OnceLock::new(), ways: OnceLock::new(), field: OnceLock::new() }
    }

    fn place(&self, propagation: &Propagation, stage: &Stage) -> &Place {
        self.place.get_or_init(|| {
            let point = stage.solids(None).off_faces(self.end.position);
            let within = propagation.interior(stage, self.world).and_then(|(space, interior)| {
                let (mut solids, mut holders) = (stage.solids(Some(self.world)), Vec::new());
                solids.ignore_entities([self.end.entity, None]);
                solids.each_box_holding(point, |block| holders.push(block.id));
                solids.ignored.extend(holders);
                let cell = space
                    .grid
                    .locate(&solids, point, |cell| space.room_of[cell as usize] != NONE)?;
                let access = space.waypoints.access(&space.grid, cell, point, solids.ignored);
                Some((access, interior.reverberation.presence(space, cell, point)))
            });
            Place { point, within }
        })
    }
}

/// A panic ends the whole call, so what it left behind goes unused.
fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Propagation {
    pub fn new(frame: Frame, environment: &Environment) -> Result<Self> {
        let height_m = frame.length_in(environment.ground_height);
        let worlds = environment.boxes.iter().map(|it| Some(it.world)).chain([None]);
        Ok(Self {
            air: Air::new(environment)?,
            ground: environment.ground.map(|porosity| Ground { porosity, height_m }),
            space: OnceLock::new(),
            interiors: worlds.map(|world| (world, OnceLock::new())).collect(),
        })
    }

    fn interior(&self, stage: &Stage, world: i64) -> Option<(&Space, &Interior)> {
        let build = || stage.derived("space", Vec::new(), || Space::new(&stage.solids(None)));
        let space = self.space.get_or_init(|| stage.has_triangles().then(build)).as_deref()?;
        let world = Some(world).filter(|&world| self.interiors.contains_key(&Some(world)));
        let interior = self.interiors[&world].get_or_init(|| {
            let solids = stage.solids(world);
            let doors = Doors::new(space, &solids);
            let air = self.air.octave_decay_per_m().into_iter().chain([self.air.sound_speed_m_s]);
            let (name, inputs) = (format!("rooms {world:?}"), air.chain(doors.numbers()).collect());
            Interior {
                reverberation: stage
                    .derived(&name, inputs, || Reverberation::new(space, &doors, &self.air)),
                tolls_m: space.waypoints.tolls_m(&solids),
            }
        });
        Some((space, interior))
    }

    fn waypoints_between(
        &self,
        stage: &Stage,
        listener: &Station,
        source: &Station,
    ) -> Option<Vec<Vec3>> {
        let (space, interior) = self.interior(stage, source.world)?;
        let [from, to] = [listener, source].map(|it| it.place(self, stage).within.as_ref());
        let ((from, _), (to, _)) = from.zip(to)?;
        let solids = stage.solids(Some(source.world));
        let ways = source.ways.get_or_init(|| Mutex::new(space.waypoints.ways(&solids, to)));
        space.waypoints.between(&solids, [from, to], &mut locked(ways), &interior.tolls_m)
    }

    /// Whether there is nothing but air in a world, so that all sound comes straight.
    pub fn is_free(&self, stage: &Stage, world: i64) -> bool {
        self.ground.is_none()
            && !stage.has_triangles()
            && stage.blocks.get(world).items().is_empty()
            && stage.clouds.get(world).items().is_empty()
    }

    /// All that reaches `listener` from `source`. `walls` is a buffer.
    pub fn receive<'a>(
        &self,
        stage: &'a Stage,
        source: &Station,
        listener: &Station,
        walls: &mut Vec<Crossing<'a>>,
    ) -> Reception {
        let (mut diffuse, mut decay_time_s) = (None, 0.0);
        let [from, to] =
            [source, listener].map(|it| it.place(self, stage).within.as_ref().map(|it| &it.1));
        let outdoors = |end: Option<&Presence>| end.map_or(1.0, |it| 1.0 - it.enclosure);
        let enclosure = 1.0 - outdoors(from) * outdoors(to);
        if let (Some(from), Some(to), Some((_, interior))) =
            (from, to, self.interior(stage, source.world))
            && enclosure > 0.0
        {
            let field = source.field.get_or_init(|| interior.reverberation.field(from).into());
            let sample = interior.reverberation.sample(&mut locked(field), to);
            let mut power = spread_power(&sample.map(|power| power * enclosure));
            power = product(&power, &self.shells(stage, source, listener));
            if let Some(beam) = &source.end.beam {
                power = product(&power, &beam.mean_gain);
            }
            (diffuse, decay_time_s) = (Some(power), from.decay_time_s.max(to.decay_time_s));
        }
        let distance_m = (source.end.position - listener.end.position).norm();
        let reverberance =
            diffuse.as_ref().map_or(0.0, |it| it[BAND_OF_2_KHZ]) / self.air.spreading(distance_m);
        let [from, to] = [listener, source].map(|it| it.place(self, stage).point);
        let pair = Pair {
            air: &self.air,
            ground: self.ground,
            stage,
            world: listener.world,
            source: &source.end,
            listener: &listener.end,
            probe: Segment { from, to },
            waypoints: &|| self.waypoints_between(stage, listener, source),
            enclosure,
            reverberance,
        };
        let (straight, bent) = pair.arrivals(walls);
        Reception { straight, bent, diffuse, decay_time_s }
    }

    /// What the boxes that hold either end pass of the diffuse field outside them.
    fn shells(&self, stage: &Stage, source: &Station, listener: &Station) -> Bands {
        let (mut solids, mut passed) = (stage.solids(Some(source.world)), [1.0; _]);
        solids.ignore_entities([source.end.entity, listener.end.entity]);
        for end in [source, listener] {
            solids.each_box_holding(end.end.position, |it| {
                passed = product(&passed, &it.surface.transmission)
            });
        }
        passed
    }
}
