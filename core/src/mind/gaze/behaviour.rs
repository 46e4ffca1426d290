//! Chooses the next fixation, for each of Hill's gaze behaviours.

use super::control::{GazeCause, Situation};
use super::motor::Stance;
use crate::geometry::{Angles, Axes, Vec3, angle_between_deg};
use crate::math::random::{Draws, Purpose};
use crate::mind::attention::Glimpse;
use crate::mind::memory::Sensor;
use crate::state::{Fixation, Gaze, stored};
use crate::world::{Behaviour, metres_or};

/// A look at nothing in particular is aimed this far off, so that walking does not turn it.
const FAR_M: f64 = 1000.0;
/// The median fixation, and the spread of its logarithm (Larsson, Nyström & Stridh 2013).
const FIXATION: (f64, f64) = (0.228, 0.52);
const REST_S: f64 = 1.5;
const INTEREST_S: f64 = 0.8;
const WARY_S: f64 = 10.0;
/// Inhibition of return: its strength, how fast it fades (Samuel & Kat 2003), and its reach.
const INHIBITION: (f64, f64, f64) = (0.8, 1.5, 3.0);
/// The salience of the way ahead, which things compete with for an idle look.
const SALIENCE_AHEAD: f64 = 3.0;
/// Idle looks stay this near to the way ahead.
const IDLE_REACH_DEG: f64 = 70.0;
const SEARCH_REACH_DEG: f64 = 80.0;
/// Of a search's looks, about this many in ten go to expected places, to things, and to open space.
const SEARCH_SHARES: [f64; 3] = [6.0, 3.0, 1.0];
/// A target of criticality 1 is due for a look when it has had none for this long.
const CONFIDENCE_S: f64 = 2.0;
const LIMIT_M: f64 = 10.0;
/// A mean look lasts 2.95 s; with these aversions it fills 41% of speaking and 75% of listening
/// (Argyle & Cook 1976).
const SOCIAL_S: (f64, f64, f64) = (2.95, 4.25, 0.98);
/// Less than this would not read as looking away.
const LEAST_AVERSION_DEG: f64 = 10.0;
/// Percent of glances in each direction, from the right, anticlockwise (Lee, Badler & Badler 2002).
const GLANCE_SHARES: [f64; 8] = [15.54, 6.46, 17.69, 7.44, 16.80, 7.89, 20.38, 7.79];

/// Chooses one fixation, to start at `start_s`.
pub struct Chooser<'a> {
    gaze: &'a mut Gaze,
    situation: &'a Situation<'a>,
    stance: Stance,
    start_s: f64,
    /// None where nothing is left to chance.
    draws: Option<Draws>,
}

/// Something that a task names, and where the agent believes it is.
struct TaskTarget {
    aim: Vec3,
    subject: Option<i64>,
    /// Its index in the task's `criticality`.
    number: usize,
}

impl<'a> Chooser<'a> {
    pub fn choose(
        gaze: &'a mut Gaze,
        situation: &'a Situation<'a>,
        stance: Stance,
        start_s: f64,
    ) -> Fixation {
        let tick = situation.tick;
        gaze.count = gaze.count.wrapping_add(1);
        let draws =
            tick.seed.map(|seed| Draws::new(seed, Purpose::Fixation, &[tick.agent.id, gaze.count]));
        let mut chooser = Self { gaze, situation, stance, start_s, draws };
        let chosen = match tick.task.behaviour {
            Behaviour::Idle => Some(chooser.idle()),
            Behaviour::Search => None,
            Behaviour::Monitor | Behaviour::MonitorLimit => {
                Some(chooser.monitor().unwrap_or_else(|| chooser.glance_ahead()))
            }
            Behaviour::Reach => chooser
                .targets()
                .max_by_key(|target| (target.subject.is_none(), usize::MAX - target.number))
                .map(|target| chooser.hold(&target, GazeCause::Reach)),
            Behaviour::Track => {
                chooser.targets().next().map(|target| chooser.hold(&target, GazeCause::Track))
            }
            Behaviour::Speak | Behaviour::Listen => chooser.converse(),
        };
        // What it does not know of, it must first find.
        chosen.unwrap_or_else(|| chooser.search())
    }

    fn fixation(
        &self,
        aim: Vec3,
        subject: Option<i64>,
        cause: GazeCause,
        duration_s: f64,
    ) -> Fixation {
        Fixation {
            aim_m: aim.into(),
            subject,
            cause: stored(cause),
            start_s: self.start_s,
            duration_s: duration_s as f32,
        }
    }

    fn hold(&self, target: &TaskTarget, cause: GazeCause) -> Fixation {
        self.fixation(target.aim, target.subject, cause, REST_S)
    }

    /// Without chance, the golden ratio spreads successive fixations evenly.
    fn uniform(&mut self) -> f64 {
        let even = (self.gaze.count as f64 * 0.618_033_988_749_895).fract().abs().max(1e-9);
        self.draws.as_mut().map_or(even, Draws::uniform)
    }

    fn about_s(&mut self, median_s: f64) -> f64 {
        (median_s * libm::exp(FIXATION.1 * self.draws.as_mut().map_or(0.0, Draws::normal)))
            .max(0.15)
    }

    /// Picks in proportion to weight, or without chance the heaviest.
    fn pick<T>(&mut self, options: impl Iterator<Item = (f64, T)>) -> Option<T> {
        let raced = options.map(|(weight, option)| {
            (weight / self.draws.as_mut().map_or(1.0, |draws| -libm::log(draws.uniform())), option)
        });
        raced.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, option)| option)
    }

    /// From 1 down to nearly 0, for a place that was just looked at.
    fn freshness(&self, aim: Vec3) -> f64 {
        let (strength, fading_s, reach_deg) = INHIBITION;
        let toward = (aim - self.stance.position).normalize();
        let near = |visit: &&Fixation| {
            ((Vec3::from(visit.aim_m) - self.stance.position).normalize() - toward).norm()
                < reach_deg.to_radians()
        };
        let since_s = |visit: &Fixation| (self.start_s - visit.end_s()).max(0.0);
        self.gaze
            .visited
            .iter()
            .chain([&self.gaze.current])
            .filter(near)
            .map(|visit| 1.0 - strength * libm::exp(-since_s(visit) / fading_s))
            .product()
    }

    fn targets(&self) -> impl Iterator<Item = TaskTarget> + use<'a> {
        let (Situation { tick, memory, .. }, start_s) = (self.situation, self.start_s);
        let subjects = tick
            .task
            .subjects
            .iter()
            .map(move |&id| Some((memory.find(Sensor::Sight, id)?.aim_at(start_s), Some(id))));
        let places =
            tick.task.places.iter().map(|&place| Some((tick.frame.vector_in(place), None)));
        subjects.chain(places).enumerate().filter_map(|(number, known)| {
            known.map(|(aim, subject)| TaskTarget { aim, subject, number })
        })
    }

    fn criticality(&self, target: &TaskTarget) -> f64 {
        self.situation.tick.task.criticality.get(target.number).copied().unwrap_or(1.0)
    }

    fn far_along(&self, angles: Angles) -> Vec3 {
        self.stance.position + Axes::WORLD.direction(angles) * FAR_M
    }

    /// A glance away from `from`, with the sizes and directions of Lee, Badler & Badler (2002).
    fn glance(&mut self, from: Angles, least_deg: f64) -> Vec3 {
        let amplitude_deg = (-6.9 * libm::log(15.0 * self.uniform() / 15.7)).clamp(least_deg, 27.5);
        let mut left = 100.0 * self.uniform();
        let octant = GLANCE_SHARES.iter().position(|share| {
            left -= share;
            left < 0.0
        });
        let (up, right) = libm::sincos(octant.unwrap_or(0) as f64 * std::f64::consts::FRAC_PI_4);
        self.far_along(Angles {
            azimuth_deg: from.azimuth_deg - amplitude_deg * right,
            elevation_deg: from.elevation_deg + amplitude_deg * up,
        })
    }

    fn glance_ahead(&mut self) -> Fixation {
        let duration_s = self.about_s(FIXATION.0);
        self.fixation(self.far_along(self.stance.body), None, GazeCause::Ahead, duration_s)
    }

    fn idle(&mut self) -> Fixation {
        let Situation { glimpses, attention, .. } = self.situation;
        let (position, ahead) = (self.stance.position, Axes::WORLD.direction(self.stance.body));
        let noticed = glimpses.iter().filter(|it| {
            it.attended
                && attention.encounter(it.id()).is_some_and(|encounter| encounter.progress >= 1.0)
        });
        // What made it turn round would be lost again at once if it turned back.
        let was_captured = matches!(
            self.gaze.current.cause(),
            GazeCause::Onset | GazeCause::Motion | GazeCause::Sound
        );
        let captor =
            noticed.clone().find(|it| was_captured && self.gaze.current.subject == Some(it.id()));
        if let Some(it) = captor.filter(|it| ahead.dot(&it.offset) < 0.0) {
            return self.fixation(
                position + it.offset,
                Some(it.id()),
                GazeCause::Spontaneous,
                WARY_S,
            );
        }
        let in_reach = noticed.filter(|it| angle_between_deg(ahead, it.offset) <= IDLE_REACH_DEG);
        let mut options: Vec<_> = in_reach
            .map(|it| (it.salience * self.freshness(position + it.offset), Some(it)))
            .collect();
        options.push((SALIENCE_AHEAD * self.freshness(position + ahead), None));
        let was_ahead = self.gaze.current.cause() == GazeCause::Ahead;
        let (aim, subject, cause, median_s) = match self.pick(options.into_iter()).flatten() {
            Some(glimpse) => {
                (position + glimpse.offset, Some(glimpse.id()), GazeCause::Spontaneous, INTEREST_S)
            }
            None if was_ahead && self.draws.is_some() => {
                (self.glance(self.stance.body, 0.0), None, GazeCause::Spontaneous, FIXATION.0)
            }
            None => (self.far_along(self.stance.body), None, GazeCause::Ahead, REST_S),
        };
        let duration_s = self.about_s(median_s);
        self.fixation(aim, subject, cause, duration_s)
    }

    fn search(&mut self) -> Fixation {
        let Situation { glimpses, memory, .. } = self.situation;
        let position = self.stance.position;
        // Guided search (Wolfe 1994): what looks right, and has more to show, comes first.
        let is_lead = |it: &&Glimpse| {
            it.wanted
                && memory
                    .find(Sensor::Sight, it.id())
                    .is_none_or(|track| track.level < stored(it.level))
        };
        if let Some(lead) = self.pick(glimpses.iter().filter(is_lead).map(|it| (it.salience, it))) {
            return self.fixation(
                position + lead.offset,
                Some(lead.id()),
                GazeCause::Search,
                FIXATION.0,
            );
        }
        let places: Vec<_> = self
            .targets()
            .map(|target| {
                (
                    self.criticality(&target) * self.freshness(target.aim),
                    (target.aim, target.subject),
                )
            })
            .collect();
        // What is already made out is worth less of a look, unless the filters want it.
        let novelty = |id| {
            1.0 / (1.0
                + 3.0 * memory.find(Sensor::Sight, id).map_or(0.0, |track| f64::from(track.level)))
        };
        let things: Vec<_> = glimpses
            .iter()
            .map(|it| {
                (
                    it.salience * novelty(it.id()) * self.freshness(position + it.offset),
                    (position + it.offset, Some(it.id())),
                )
            })
            .collect();
        let azimuth_deg =
            self.stance.body.azimuth_deg + SEARCH_REACH_DEG * (2.0 * self.uniform() - 1.0);
        let space = (self.far_along(Angles { azimuth_deg, ..self.stance.body }), None);
        let choices = [self.pick(places.into_iter()), self.pick(things.into_iter()), Some(space)];
        let options = || {
            SEARCH_SHARES.iter().zip(choices).filter_map(|(share, choice)| Some((share, choice?)))
        };
        let mut left =
            options().map(|(share, _)| share).sum::<f64>() * (7.0 * self.uniform()).fract();
        let (aim, subject) = options()
            .find(|(share, _)| {
                left -= *share;
                left < 0.0
            })
            .map_or(space, |(_, choice)| choice);
        let duration_s = self.about_s(FIXATION.0);
        self.fixation(aim, subject, GazeCause::Search, duration_s)
    }

    /// The target whose confidence has decayed furthest, if any is due.
    fn monitor(&mut self) -> Option<Fixation> {
        let tick = self.situation.tick;
        self.gaze.checked_s.resize(
            tick.task.subjects.len() + tick.task.places.len(),
            self.start_s - 1000.0 * CONFIDENCE_S,
        );
        let limit_m = metres_or(tick.frame, tick.task.limit, LIMIT_M);
        let overdue = |target: &TaskTarget| {
            let slack = ((target.aim - self.stance.position).norm() - limit_m) / limit_m;
            let nearness = if tick.task.behaviour == Behaviour::MonitorLimit {
                1.0 / slack.clamp(0.1, 10.0)
            } else {
                1.0
            };
            self.criticality(target)
                * nearness
                * (self.start_s - self.gaze.checked_s[target.number])
                / CONFIDENCE_S
        };
        let (_, target) = self
            .targets()
            .map(|target| (overdue(&target), target))
            .filter(|(overdue, _)| *overdue >= 1.0)
            .max_by(|a, b| a.0.total_cmp(&b.0))?;
        self.gaze.checked_s[target.number] = self.start_s;
        let duration_s = self.about_s(FIXATION.0);
        Some(self.fixation(target.aim, target.subject, GazeCause::Monitor, duration_s))
    }

    fn converse(&mut self) -> Option<Fixation> {
        let partner = self.targets().next()?;
        let (look_s, speaking_s, listening_s) = SOCIAL_S;
        // The mean of two exponential draws has the right mean, and few very short spells.
        let spread = self
            .draws
            .as_mut()
            .map_or(1.0, |draws| -libm::log(draws.uniform() * draws.uniform()) / 2.0);
        if self.gaze.current.cause() != GazeCause::Partner {
            let face = partner
                .subject
                .and_then(|id| self.situation.aim_for(id, GazeCause::Partner, self.start_s));
            return Some(self.fixation(
                face.unwrap_or(partner.aim),
                partner.subject,
                GazeCause::Partner,
                look_s * spread,
            ));
        }
        let aim = self.glance(
            Axes::WORLD.angles(Vec3::from(self.gaze.current.aim_m) - self.stance.position),
            LEAST_AVERSION_DEG,
        );
        let mean_s = if self.situation.tick.task.behaviour == Behaviour::Speak {
            speaking_s
        } else {
            listening_s
        };
        Some(self.fixation(aim, None, GazeCause::Aversion, mean_s * spread))
    }
}
