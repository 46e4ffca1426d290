//! The arrivals of one pair: through what is in the way, and round it.
//!
//! The constants are Limen's own.

use super::air::Air;
use super::arrival::{Arrival, Transducer};
use super::edges::{find_apex, nearest_graze, ways_aside};
use super::iso9613_2::{
    GRAZING, Ground, LIT_DETOUR_M, foliage_gain, route_screening, screening, screening_over_ground,
};
use super::string_pull::{shortcut, string_pull};
use crate::geometry::{Bounds, Segment, Vec3, path_length_m};
use crate::math::bands::{BANDS, Bands, product};
use crate::scene::{Colliders, Faces, PlacedScenes, WallCrossing, passes_through};

/// Besides the straight arrival.
const MOST_ROUTES: usize = 3;
/// Routes that leave the straight line within 60 degrees of each other go the same way round.
const SAME_SIDE_COSINE: f64 = 0.5;
/// ISO 9613-2 spreads sound over the straight line. That holds until a route is this many times
/// as long, and then its own length takes over.
const LONG_ROUTE: f64 = 2.0;

/// From this reverberance on, an edge beside a clear line changes the level by under 1 dB.
const DROWNS_EDGES: f64 = 3.0;
/// From this one on, so does each route after the first.
const DROWNS_ROUTES: f64 = 0.5;
/// A route with a shorter detour leaves no room for a much better one.
const SLIGHT_DETOUR_M: f64 = 0.5;
/// Indoors, a single bend is looked for this far from the line.
const INDOOR_REACH_M: f64 = 8.0;
/// Outdoors it is looked for this far, or this many times the length of the line if that is more.
const OUTDOOR_REACH_M: f64 = 100.0;
const OUTDOOR_REACH_LINES: f64 = 2.0;
/// A way round a box is looked for within this many of its radii.
const BOX_REACH_RADII: f64 = 4.0;
/// A route that strays upward at more than 45 degrees goes over the top.
const OVER_TOP_SINE: f64 = std::f64::consts::FRAC_1_SQRT_2;

struct Route {
    /// From the listener to the source.
    points: Vec<Vec3>,
    length_m: f64,
    /// The way in which it strays furthest from the straight line.
    side: Vec3,
    /// What the boxes that it goes through pass.
    passed: Bands,
}

/// A source, a listener and all that may lie between them.
pub struct PathFinder<'a, 'b> {
    pub air: &'b Air,
    pub ground: Option<Ground>,
    pub scenes: &'a PlacedScenes,
    pub world: i64,
    pub source: &'b Transducer,
    pub listener: &'b Transducer,
    /// From the listener to the source, with each moved out of any wall that it is sunk in.
    pub line: Segment,
    /// The same, with each also moved off any face that it rests on.
    pub probe: Segment,
    /// Searches the level's graph for the points between those two. It is told whether there is
    /// another route already.
    pub waypoints: &'b dyn Fn(bool) -> Option<Vec<Vec3>>,
    /// From 0 outdoors to 1 indoors.
    pub enclosure: f64,
    /// The diffuse field over the free field.
    pub reverberance: f64,
    /// How far sound bows down over a barrier, from 0 in still air to 1 downwind.
    pub bowing: f64,
}

fn side_of(points: &[Vec3], line: &Segment) -> Vec3 {
    let along = line.span().try_normalize(0.0).unwrap_or_default();
    let offsets =
        points.iter().map(|point| (point - line.from) - along * (point - line.from).dot(&along));
    let furthest = offsets.max_by(|a, b| a.norm_squared().total_cmp(&b.norm_squared()));
    furthest.and_then(|offset| offset.try_normalize(0.0)).unwrap_or_default()
}

fn is_over_top(side: Vec3) -> bool {
    side.z > OVER_TOP_SINE
}

impl Route {
    fn new(colliders: &Colliders, points: &[Vec3], line: &Segment, passed: Bands) -> Self {
        let points = string_pull(colliders, points);
        Self { length_m: path_length_m(&points), side: side_of(&points, line), points, passed }
    }
}

impl<'a> PathFinder<'a, '_> {
    /// The straight arrival, and any others.
    pub fn arrivals(&self, walls: &mut Vec<WallCrossing<'a>>) -> (Arrival, Vec<Arrival>) {
        let (line, speed_m_s) = (self.line, self.air.sound_speed_m_s);
        let mut colliders = self.scenes.colliders(Some(self.world));
        colliders.ignore_entities([self.source.entity, self.listener.entity]);
        let (mut shell, mut through) = ([1.0; BANDS], [1.0; BANDS]);
        let (mut holders, mut blocked_at) = (Vec::new(), Vec::new());
        // There is no way round a box that holds one end.
        colliders.each_box_near(
            || Bounds::of_segment(&line),
            |placed_box| {
                let crossed = passes_through(&placed_box.shape, &line);
                if placed_box.shape.holds(line.from) || placed_box.shape.holds(line.to) {
                    holders.push(placed_box.id);
                    if crossed {
                        shell = product(&shell, &placed_box.surface.transmission);
                    }
                } else if let Some((enter, leave)) =
                    placed_box.shape.clip(&line).filter(|_| crossed)
                {
                    through = product(&through, &placed_box.surface.transmission);
                    blocked_at.push(enter.midpoint(leave));
                }
            },
        );
        colliders.ignored.extend(holders);
        self.scenes.walls(&line, Faces::All, walls);
        for wall in &*walls {
            through = product(&through, &wall.surface.transmission);
            blocked_at.push(wall.distance_m / line.span().norm());
        }
        let ground = self.ground.map(|ground| ground.gain(&line, 1.0 - self.enclosure));
        let grounded = |screen: Bands, over_top: bool| match ground {
            Some(ground) if over_top => {
                std::array::from_fn(|n| screening_over_ground(screen[n], ground[n]))
            }
            Some(ground) => product(&screen, &ground),
            None => screen,
        };
        let straight = [line.from, line.to];
        if blocked_at.is_empty() {
            let graze = (self.reverberance < DROWNS_EDGES)
                .then(|| nearest_graze(&colliders, &line, LIT_DETOUR_M))
                .flatten()
                .filter(|it| self.is_above_ground(it.point));
            let passed = graze.map_or_else(
                || grounded([1.0; BANDS], false),
                |graze| {
                    let round = screening(-graze.detour_m, 0.0, speed_m_s);
                    let both = std::array::from_fn(|n| {
                        round[n] + (1.0 - round[n]) * graze.surface.transmission[n]
                    });
                    grounded(both, is_over_top(-side_of(&[graze.point], &line)))
                },
            );
            return (self.arrival(&straight, &product(&passed, &shell)), Vec::new());
        }

        let routes = self.routes(&colliders, &blocked_at);
        let screens = routes.iter().map(|route| {
            let bowing = if is_over_top(route.side) { self.bowing } else { 0.0 };
            let bent = route_screening(&route.points, route.length_m, bowing, speed_m_s);
            product(&bent, &route.passed)
        });
        let screens: Vec<Bands> = screens.collect();
        let best = screens.first().unwrap_or(&[0.0; BANDS]);
        let through = grounded(std::array::from_fn(|n| through[n] * (1.0 - best[n])), false);
        let bent = routes.iter().zip(&screens).enumerate().map(|(rank, (route, screen))| {
            // The lit side knows one edge only, so the others fade in as the shadow deepens.
            let share = |n: usize| if rank == 0 { 1.0 } else { (1.0 - best[n] / GRAZING).max(0.0) };
            let passed = grounded(*screen, is_over_top(route.side));
            self.arrival(&route.points, &std::array::from_fn(|n| passed[n] * share(n) * shell[n]))
        });
        (self.arrival(&straight, &product(&through, &shell)), bent.collect())
    }

    /// Ends that are below the ground, in a cellar, are not bound by it.
    fn is_above_ground(&self, point: Vec3) -> bool {
        let line = self.line;
        self.ground
            .is_none_or(|it| point.z > it.height_m || line.from.z.min(line.to.z) < it.height_m)
    }

    /// The best few ways round, shortest first. `blocked_at` are shares of the straight line.
    fn routes(&self, colliders: &Colliders<'a>, blocked_at: &[f64]) -> Vec<Route> {
        let line = self.probe;
        let mut routes = Vec::new();
        let (direct_m, is_drowned) = (line.span().norm(), self.reverberance >= DROWNS_ROUTES);
        // A single bend seldom gets round several things, other than over the top.
        let sides = match blocked_at.len() {
            1 => 4,
            _ if self.enclosure == 1.0 || is_drowned => 0,
            2 => 4,
            _ => 1,
        };
        let shares = Bounds::of(blocked_at.iter().map(|&share| Vec3::repeat(share)));
        let foot = line.at(shares.centre().x);
        let reach_m = if self.enclosure < 1.0 {
            (OUTDOOR_REACH_LINES * direct_m).max(OUTDOOR_REACH_M)
        } else {
            INDOOR_REACH_M
        };
        let sides = ways_aside(&line).into_iter().take(sides);
        let mut apexes: Vec<_> =
            sides.filter_map(|side| find_apex(colliders, &line, foot, side, reach_m)).collect();
        if is_drowned {
            apexes.sort_by_key(|apex| (apex - foot).norm().to_bits());
            apexes.truncate(1);
        }
        let round = |apex| Route::new(colliders, &[line.from, apex, line.to], &line, [1.0; BANDS]);
        routes.extend(apexes.into_iter().map(round));
        let is_possible = |route: &Route| {
            let mut points = route.points.iter();
            points.all(|&it| it == line.from || it == line.to || self.is_above_ground(it))
        };
        routes.retain(is_possible);
        if !routes.iter().any(|route| route.length_m < direct_m + SLIGHT_DETOUR_M) {
            let points = (self.waypoints)(!routes.is_empty());
            routes.extend(
                points.and_then(|it| self.route_by(it, colliders, &line)).filter(is_possible),
            );
        }
        let rank = |route: &Route| (route.passed != [1.0; BANDS], route.length_m.to_bits());
        routes.sort_by_key(rank);
        let mut distinct: Vec<Route> = Vec::new();
        for route in routes {
            let is_new = |kept: &Route| {
                kept.points.len() > 2 && kept.side.dot(&route.side) < SAME_SIDE_COSINE
            };
            if distinct.len() < MOST_ROUTES && distinct.iter().all(is_new) {
                distinct.push(route);
            }
        }
        distinct
    }

    fn route_by(
        &self,
        mut points: Vec<Vec3>,
        colliders: &Colliders<'a>,
        line: &Segment,
    ) -> Option<Route> {
        points.insert(0, line.from);
        points.push(line.to);
        shortcut(colliders, &mut points);
        // The waypoints know the scenes alone. A box on the way is passed, or else gone through.
        let (mut colliders, mut passed, mut leg) = (colliders.clone(), [1.0; BANDS], 1);
        let count = points.len();
        while leg < points.len() {
            let (stretch, mut crossed) =
                (Segment { from: points[leg - 1], to: points[leg] }, Vec::new());
            colliders.each_box_crossed(&stretch, |placed_box| crossed.push(placed_box));
            leg += 1;
            let Some(placed_box) = crossed.first() else { continue };
            // A waypoint inside the box is no use for getting round it.
            let skips = placed_box.shape.holds(stretch.to) && leg < points.len();
            let stretch = Segment { to: points[leg - usize::from(!skips)], ..stretch };
            let reach_m = BOX_REACH_RADII * placed_box.shape.radius();
            let round =
                |side| find_apex(&colliders, &stretch, placed_box.shape.centre, side, reach_m);
            match ways_aside(&stretch).into_iter().find_map(round) {
                Some(apex) if skips => points[leg - 1] = apex,
                Some(apex) => points.insert(leg - 1, apex),
                None => crossed.into_iter().for_each(|placed_box| {
                    passed = product(&passed, &placed_box.surface.transmission);
                    colliders.ignored.push(placed_box.id);
                }),
            }
        }
        if points.len() != count || passed != [1.0; BANDS] {
            shortcut(&colliders, &mut points);
        }
        // Without a bend, a way through a box is the straight arrival over again.
        Some(Route::new(&colliders, &points, line, passed))
            .filter(|it| it.points.len() > 2 || passed == [1.0; BANDS])
    }

    /// The sound that comes along `points`, of which what is in the way passes the share `passed`.
    fn arrival(&self, points: &[Vec3], passed: &Bands) -> Arrival {
        let (air, length_m) = (self.air, path_length_m(points));
        let mut arrival = Arrival::along(air, self.source, self.listener, points);
        let spread_m = self.line.span().norm().max(length_m / LONG_ROUTE);
        let closer =
            if points.len() > 2 { air.spreading(spread_m) / air.spreading(length_m) } else { 1.0 };
        arrival.gain = std::array::from_fn(|n| arrival.gain[n] * closer * passed[n]);
        let (volumes, mut near, mut depth_m) =
            (self.scenes.volumes.get(self.world), Vec::new(), 0.0);
        for leg in points.windows(2).map(|it| Segment { from: it[0], to: it[1] }) {
            volumes.near_segment(&leg, 0.0, &mut near);
            depth_m +=
                near.iter().map(|&index| volumes.items()[index].foliage_m(&leg)).sum::<f64>();
        }
        if depth_m > 0.0 {
            arrival.gain = product(&arrival.gain, &foliage_gain(depth_m));
        }
        arrival
    }
}
