//! Works out all that reaches a listener from a source, and keeps what pairs can share.
//!
//! The constants are Limen's own.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock, PoisonError};

use super::air::Air;
use super::arrival::Reception;
use super::cabin::Cabin;
use super::diffuse_field::DiffuseField;
use super::edges::find_apex;
use super::endpoint::{Endpoint, Location, Tier, Within};
use super::interior::PlacedTiles;
use super::iso9613_2::Ground;
use super::paths::PathFinder;
use super::refraction::{Bending, Passage, Refraction};
use super::reverberation::RoomBlend;
use super::ways::{GraphAccess, Ways};
use crate::base::error::Result;
use crate::geometry::{Segment, Vec3};
use crate::math::bands::{Bands, Octaves, product, spread_power};

use crate::runtime::cancellation::stop_if_cancelled;
use crate::scene::{Key, PlacedScenes, WORKING_BYTES, WallCrossing};
use crate::world::{Environment, Frame};

const BAND_OF_2_KHZ: usize = 20;
/// The waypoints are searched between ends that are at most this far apart. Other ways lead over
/// the roofs.
const INDOOR_SEARCH_M: f64 = 256.0;
const OUTDOOR_SEARCH_M: f64 = 96.0;
/// A way may be this many times as long as the straight line, and this much more.
const LONGEST_WAY_RATIO: f64 = 3.0;
const SPARE_DETOUR_M: f64 = 96.0;
/// An end's height is measured from a surface that is at most this far below it.
const HIGHEST_M: f64 = 10_000.0;

/// How sound travels during one request. It works out each part when that is first needed.
pub struct Propagation<'a> {
    pub air: Air,
    air_per_m: OnceLock<Octaves>,
    pub(super) ground: Option<Ground>,
    pub(super) ground_height_m: f64,
    pub(super) refraction: Option<Refraction>,
    has_cabins: bool,
    pub scenes: &'a PlacedScenes,
    pub(super) scenes_key: OnceLock<Key>,
    tiles: PlacedTiles<'a>,
    /// Of the searches that endpoints keep. Past [`WORKING_BYTES`], each pair does its own.
    kept_bytes: AtomicU64,
}

/// How much of what arrives is of interest.
#[derive(Clone, Copy)]
pub struct Thoroughness {
    /// Diffuse sound with less gain may be left out.
    pub least_gain: f64,
    /// Whether the level is searched for ways that take more than one bend.
    pub searches: bool,
}

impl Thoroughness {
    pub const ALL: Self = Self { least_gain: 0.0, searches: true };
}

impl<'a> Propagation<'a> {
    pub fn new(frame: Frame, environment: &Environment, scenes: &'a PlacedScenes) -> Result<Self> {
        let height_m = frame.length_in(environment.ground_height);
        Ok(Self {
            air: Air::new(environment)?,
            air_per_m: OnceLock::new(),
            ground: environment.ground.map(|porosity| Ground { porosity, height_m }),
            ground_height_m: height_m,
            refraction: Refraction::of(frame, environment),
            has_cabins: environment.boxes.iter().any(|it| it.cabin),
            scenes,
            scenes_key: OnceLock::new(),
            tiles: PlacedTiles::new(scenes),
            kept_bytes: AtomicU64::new(0),
        })
    }

    pub(super) fn air_per_m(&self) -> &Octaves {
        self.air_per_m.get_or_init(|| self.air.octave_decay_per_m())
    }

    fn location<'e>(&self, end: &'e Endpoint) -> &'e Location {
        end.location.get_or_init(|| {
            stop_if_cancelled();
            let surfaced = self.scenes.colliders(None).surfaced(end.transducer.position);
            let point = self.scenes.colliders(None).off_faces(surfaced);
            let (mut colliders, mut holders) = (self.scenes.colliders(Some(end.world)), Vec::new());
            colliders.ignore_entities([end.transducer.entity, None]);
            colliders.each_box_holding(point, |placed_box| holders.push(placed_box.id));
            colliders.ignored.extend(holders);
            let interior = self.tiles.of(end.world);
            let within = interior.locate(&colliders, point).map(|spot| {
                let blend = RoomBlend::new(interior, &self.air, self.air_per_m(), &spot, point);
                Box::new(Within {
                    access: GraphAccess::new(&spot, point, colliders.ignored),
                    blend,
                })
            });
            Location { surfaced, point, within }
        })
    }

    fn has_room(&self) -> bool {
        self.kept_bytes.load(Ordering::Relaxed) < WORKING_BYTES
    }

    pub(super) fn field(
        &self,
        source: &Endpoint,
        blend: &RoomBlend,
        tier: Tier,
    ) -> Arc<DiffuseField> {
        let follow =
            || Arc::new(blend.field(self.tiles.of(source.world), self.air_per_m(), tier.depth()));
        if source.field(tier).get().is_none() && !self.has_room() {
            return follow();
        }
        Arc::clone(source.field(tier).get_or_init(|| {
            let field = follow();
            self.kept_bytes.fetch_add(field.bytes() as u64, Ordering::Relaxed);
            field
        }))
    }

    pub(super) fn blend<'e>(&self, end: &'e Endpoint) -> Option<&'e RoomBlend> {
        self.location(end).within.as_ref().map(|it| &it.blend)
    }

    /// The diffuse field of `source` where it is heard from `to`.
    pub(super) fn sample(
        &self,
        source: &Endpoint,
        [from, to]: [&RoomBlend; 2],
        tier: Tier,
    ) -> Option<Octaves> {
        let (mut near, mut far) = (None, None);
        to.sample(from, |tile, zone| {
            match near.get_or_insert_with(|| self.field(source, from, tier)).value(tile, zone) {
                (_, false) if tier == Tier::WHOLE => {
                    far.get_or_insert_with(|| self.field(source, from, Tier::DEEPEST))
                        .value(tile, zone)
                        .0
                }
                (value, _) => value,
            }
        })
    }

    /// What `job` makes of the search for ways from `end`.
    fn with_ways<R>(
        &self,
        end: &Endpoint,
        access: &GraphAccess,
        job: impl FnOnce(&mut Ways) -> R,
    ) -> R {
        let mut slot = end.ways.lock().unwrap_or_else(PoisonError::into_inner);
        let mut kept = slot.take().unwrap_or_else(|| {
            let colliders = self.scenes.colliders(Some(end.world));
            Box::new((Ways::new(self.tiles.of(end.world), &colliders, access), 0))
        });
        let (result, bytes) = (job(&mut kept.0), kept.0.rest());
        let more_bytes = bytes.saturating_sub(std::mem::replace(&mut kept.1, bytes));
        if more_bytes == 0 || self.has_room() {
            *slot = Some(kept);
        }
        if more_bytes > 0 {
            self.kept_bytes.fetch_add(more_bytes as u64, Ordering::Relaxed);
        }
        result
    }

    fn waypoints_between(
        &self,
        listener: &Endpoint,
        source: &Endpoint,
        has_route: bool,
    ) -> Option<Vec<Vec3>> {
        let [from, to] = [listener, source].map(|it| self.location(it));
        let distance_m = (to.point - from.point).norm();
        let is_searched = |(from, to): &(&Within, &Within)| {
            let is_indoors = from.blend.enclosure.min(to.blend.enclosure) == 1.0;
            distance_m <= if is_indoors { INDOOR_SEARCH_M } else { OUTDOOR_SEARCH_M }
        };
        let ends = from.within.as_deref().zip(to.within.as_deref()).filter(is_searched);
        let searched = ends.and_then(|(from, to)| {
            let (interior, colliders) =
                (self.tiles.of(source.world), self.scenes.colliders(Some(source.world)));
            let longest_m = (LONGEST_WAY_RATIO * distance_m + SPARE_DETOUR_M) as f32;
            let ends = [&from.access, &to.access];
            self.with_ways(source, &to.access, |ways| {
                ways.between(interior, &colliders, ends, longest_m)
            })
        });
        searched.or_else(|| if has_route { None } else { self.over_the_roofs(listener, source) })
    }

    /// Leads each end that is among buildings out to the open sky, and joins the two there.
    fn over_the_roofs(&self, listener: &Endpoint, source: &Endpoint) -> Option<Vec<Vec3>> {
        let from_sky = |end: &Endpoint| match self.location(end).within.as_deref() {
            Some(Within { access, .. }) => self.with_ways(end, access, |ways| {
                ways.down_from_sky(self.tiles.of(end.world), access)
            }),
            None => Some(Vec::new()),
        };
        let (down, mut points) = (from_sky(source)?, from_sky(listener)?);
        if points.is_empty() && down.is_empty() {
            return None;
        }
        let [from, to] = [(&points, listener), (&down, source)]
            .map(|(way, end)| way.first().copied().unwrap_or(self.location(end).point));
        let (colliders, line) = (self.scenes.colliders(None), Segment { from, to });
        points.reverse();
        if !colliders.is_open(from, to) {
            let reach_m = line.span().norm() + SPARE_DETOUR_M;
            points.push(find_apex(&colliders, &line, line.at(0.5), Vec3::z(), reach_m)?);
        }
        points.extend(down);
        Some(points)
    }

    /// Whether there is nothing but air in a world, so that all sound comes straight.
    pub fn is_free(&self, world: i64) -> bool {
        self.ground.is_none()
            && self.refraction.is_none()
            && !self.scenes.has_triangles()
            && self.scenes.boxes.get(world).items().is_empty()
            && self.scenes.volumes.get(world).items().is_empty()
    }

    /// Whether the request gives wind or weather that bends sound.
    pub fn refracts(&self) -> bool {
        self.refraction.is_some()
    }

    /// The one that a listener with this `body` rides in.
    #[inline]
    pub fn cabin(&self, world: i64, body: Option<i64>, ears: Vec3) -> Option<Cabin<'a>> {
        self.has_cabins.then(|| Cabin::of(self.scenes, world, body, ears))?
    }

    /// Above the flat ground where the caller gives one, and otherwise above the level.
    fn height_m(&self, end: &Endpoint) -> f64 {
        let point = self.location(end).point;
        let cast = || Some(self.scenes.colliders(None).cast(point, -Vec3::z(), HIGHEST_M)?.1);
        let above_level_m = self.ground.is_none().then(|| *end.height_m.get_or_init(cast));
        above_level_m.flatten().unwrap_or(point.z - self.ground_height_m)
    }

    fn bending(&self, source: &Endpoint, listener: &Endpoint, outdoors: f64) -> Option<Bending> {
        let refraction = self.refraction.as_ref().filter(|_| outdoors > 0.0)?;
        Some(refraction.bending(&Passage {
            span: listener.transducer.position - source.transducer.position,
            heights_m: [source, listener].map(|end| self.height_m(end)),
            outdoors,
            sound_speed_m_s: self.air.sound_speed_m_s,
        }))
    }

    /// All that reaches `listener` from `source`.  `walls` is a buffer.
    pub fn receive(
        &self,
        source: &Endpoint,
        listener: &Endpoint,
        Thoroughness { least_gain, searches }: Thoroughness,
        walls: &mut Vec<WallCrossing<'a>>,
    ) -> Reception {
        stop_if_cancelled();
        let (mut diffuse, mut decay_time_s) = (None, 0.0);
        let [from, to] = [source, listener].map(|it| self.blend(it));
        let outdoors = |end: Option<&RoomBlend>| end.map_or(1.0, |it| 1.0 - it.enclosure);
        let enclosure = 1.0 - outdoors(from) * outdoors(to);
        if let (Some(from), Some(to)) = (from, to)
            && enclosure > 0.0
            && let Some(sample) = self.sample(source, [from, to], Tier::above(least_gain))
        {
            let mut power = spread_power(&sample.map(|power| power * enclosure));
            power = product(&power, &self.shells(source, listener));
            if let Some(directivity) = &source.transducer.directivity {
                power = product(&power, &directivity.mean_gain);
            }
            (diffuse, decay_time_s) = (Some(power), from.decay_time_s.max(to.decay_time_s));
        }
        let distance_m = (source.transducer.position - listener.transducer.position).norm();
        let reverberance =
            diffuse.as_ref().map_or(0.0, |it| it[BAND_OF_2_KHZ]) / self.air.spreading(distance_m);
        let [from, to] = [listener, source].map(|it| self.location(it));
        let cabin =
            self.cabin(listener.world, listener.transducer.entity, listener.transducer.position);
        let is_aboard = cabin.is_some_and(|it| it.holds(source.transducer.position));
        let bending = self.bending(source, listener, if is_aboard { 0.0 } else { 1.0 - enclosure });
        let finder = PathFinder {
            air: &self.air,
            ground: self.ground,
            scenes: self.scenes,
            world: listener.world,
            source: &source.transducer,
            listener: &listener.transducer,
            line: Segment { from: from.surfaced, to: to.surfaced },
            probe: Segment { from: from.point, to: to.point },
            waypoints: &|has_route| {
                searches.then(|| self.waypoints_between(listener, source, has_route))?
            },
            enclosure,
            reverberance,
            bowing: bending.as_ref().map_or(1.0, |it| it.bowing),
        };
        let (straight, bent) = finder.arrivals(walls);
        let mut reception = Reception { straight, bent, diffuse, decay_time_s, calm: None };
        if let Some(Bending { gain, calm, .. }) = bending {
            reception.scale_arrivals(&gain);
            reception.calm = calm;
        }
        if let Some(passed) = cabin.filter(|_| !is_aboard).map(|it| it.transmission()) {
            reception.scale_arrivals(passed);
            reception.diffuse = reception.diffuse.map(|power| product(&power, passed));
        }
        reception
    }

    /// What the boxes that hold either end pass of the diffuse field outside them.
    fn shells(&self, source: &Endpoint, listener: &Endpoint) -> Bands {
        let (mut colliders, mut passed) = (self.scenes.colliders(Some(source.world)), [1.0; _]);
        colliders.ignore_entities([source.transducer.entity, listener.transducer.entity]);
        for end in [source, listener] {
            colliders.each_box_holding(end.transducer.position, |it| {
                passed = product(&passed, &it.surface.transmission)
            });
        }
        passed
    }
}
