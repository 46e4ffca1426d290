//! Works out all that reaches a listener from a source, and keeps what pairs can share.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::air::Air;
use super::arrival::{Reception, Transducer};
use super::coupled_rooms::DiffuseField;
use super::doors::Doors;
use super::iso9613_2::Ground;
use super::paths::PathFinder;
use super::reverberation::{Reverberation, RoomBlend};
use crate::acoustics::space::{GraphAccess, Space};
use crate::base::error::Result;
use crate::geometry::{Segment, Vec3};
use crate::math::bands::{Bands, product, spread_power};
use crate::math::graph::{Dijkstra, NONE};
use crate::scene::{PlacedScenes, WallCrossing};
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
pub struct Endpoint {
    pub transducer: Transducer,
    world: i64,
    location: OnceLock<Location>,
    ways: OnceLock<Mutex<Dijkstra>>,
    field: OnceLock<Mutex<DiffuseField>>,
}

struct Location {
    /// Its position, off any face that it rests on.
    point: Vec3,
    /// None without a scene, or in a crack.
    within: Option<(GraphAccess, RoomBlend)>,
}

impl Endpoint {
    pub fn new(transducer: Transducer, world: i64) -> Self {
        Self {
            transducer,
            world,
            location: OnceLock::new(),
            ways: OnceLock::new(),
            field: OnceLock::new(),
        }
    }

    fn location(&self, propagation: &Propagation, scenes: &PlacedScenes) -> &Location {
        self.location.get_or_init(|| {
            let point = scenes.colliders(None).off_faces(self.transducer.position);
            let within = propagation.interior(scenes, self.world).and_then(|(space, interior)| {
                let (mut colliders, mut holders) = (scenes.colliders(Some(self.world)), Vec::new());
                colliders.ignore_entities([self.transducer.entity, None]);
                colliders.each_box_holding(point, |placed_box| holders.push(placed_box.id));
                colliders.ignored.extend(holders);
                let cell = space
                    .grid
                    .locate(&colliders, point, |cell| space.room_of[cell as usize] != NONE)?;
                let access = space.waypoints.access(&space.grid, cell, point, colliders.ignored);
                Some((access, interior.reverberation.blend_at(space, cell, point)))
            });
            Location { point, within }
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

    fn interior(&self, scenes: &PlacedScenes, world: i64) -> Option<(&Space, &Interior)> {
        let build = || scenes.derived("space", Vec::new(), || Space::new(&scenes.colliders(None)));
        let space = self.space.get_or_init(|| scenes.has_triangles().then(build)).as_deref()?;
        let world = Some(world).filter(|&world| self.interiors.contains_key(&Some(world)));
        let interior = self.interiors[&world].get_or_init(|| {
            let colliders = scenes.colliders(world);
            let doors = Doors::new(space, &colliders);
            let air = self.air.octave_decay_per_m().into_iter().chain([self.air.sound_speed_m_s]);
            let (name, inputs) = (format!("rooms {world:?}"), air.chain(doors.numbers()).collect());
            Interior {
                reverberation: scenes
                    .derived(&name, inputs, || Reverberation::new(space, &doors, &self.air)),
                tolls_m: space.waypoints.tolls_m(&colliders),
            }
        });
        Some((space, interior))
    }

    fn waypoints_between(
        &self,
        scenes: &PlacedScenes,
        listener: &Endpoint,
        source: &Endpoint,
    ) -> Option<Vec<Vec3>> {
        let (space, interior) = self.interior(scenes, source.world)?;
        let [from, to] = [listener, source].map(|it| it.location(self, scenes).within.as_ref());
        let ((from, _), (to, _)) = from.zip(to)?;
        let colliders = scenes.colliders(Some(source.world));
        let ways = source.ways.get_or_init(|| Mutex::new(space.waypoints.ways(&colliders, to)));
        space.waypoints.between(&colliders, [from, to], &mut locked(ways), &interior.tolls_m)
    }

    /// Whether there is nothing but air in a world, so that all sound comes straight.
    pub fn is_free(&self, scenes: &PlacedScenes, world: i64) -> bool {
        self.ground.is_none()
            && !scenes.has_triangles()
            && scenes.boxes.get(world).items().is_empty()
            && scenes.volumes.get(world).items().is_empty()
    }

    /// All that reaches `listener` from `source`. `walls` is a buffer.
    pub fn receive<'a>(
        &self,
        scenes: &'a PlacedScenes,
        source: &Endpoint,
        listener: &Endpoint,
        walls: &mut Vec<WallCrossing<'a>>,
    ) -> Reception {
        let (mut diffuse, mut decay_time_s) = (None, 0.0);
        let [from, to] =
            [source, listener].map(|it| it.location(self, scenes).within.as_ref().map(|it| &it.1));
        let outdoors = |end: Option<&RoomBlend>| end.map_or(1.0, |it| 1.0 - it.enclosure);
        let enclosure = 1.0 - outdoors(from) * outdoors(to);
        if let (Some(from), Some(to), Some((_, interior))) =
            (from, to, self.interior(scenes, source.world))
            && enclosure > 0.0
        {
            let field = source.field.get_or_init(|| interior.reverberation.field(from).into());
            let sample = interior.reverberation.sample(&mut locked(field), to);
            let mut power = spread_power(&sample.map(|power| power * enclosure));
            power = product(&power, &self.shells(scenes, source, listener));
            if let Some(directivity) = &source.transducer.directivity {
                power = product(&power, &directivity.mean_gain);
            }
            (diffuse, decay_time_s) = (Some(power), from.decay_time_s.max(to.decay_time_s));
        }
        let distance_m = (source.transducer.position - listener.transducer.position).norm();
        let reverberance =
            diffuse.as_ref().map_or(0.0, |it| it[BAND_OF_2_KHZ]) / self.air.spreading(distance_m);
        let [from, to] = [listener, source].map(|it| it.location(self, scenes).point);
        let finder = PathFinder {
            air: &self.air,
            ground: self.ground,
            scenes,
            world: listener.world,
            source: &source.transducer,
            listener: &listener.transducer,
            probe: Segment { from, to },
            waypoints: &|| self.waypoints_between(scenes, listener, source),
            enclosure,
            reverberance,
        };
        let (straight, bent) = finder.arrivals(walls);
        Reception { straight, bent, diffuse, decay_time_s }
    }

    /// What the boxes that hold either end pass of the diffuse field outside them.
    fn shells(&self, scenes: &PlacedScenes, source: &Endpoint, listener: &Endpoint) -> Bands {
        let (mut colliders, mut passed) = (scenes.colliders(Some(source.world)), [1.0; _]);
        colliders.ignore_entities([source.transducer.entity, listener.transducer.entity]);
        for end in [source, listener] {
            colliders.each_box_holding(end.transducer.position, |it| {
                passed = product(&passed, &it.surface.transmission)
            });
        }
        passed
    }
}
