//! Chooses the next fixation, for each of Hill's gaze behaviours.
//!
//! Constants without a source are Limen's own.

use super::api::GazeCause;
use super::motor::Stance;
use super::scanpath::{FAR_M, Fixation, Scanpath};
use super::situation::Situation;
use crate::base::reflect::Choice;
use crate::geometry::{Angles, Axes, Vec3, angle_between_deg};
use crate::math::random::{Draws, Purpose};
use crate::mind::glimpse::{Familiarity, Glimpse};
use crate::mind::memory::Sensor;
use crate::world::Behaviour;

/// The median fixation (from the data of Larsson, Nyström & Stridh 2013).
const FIXATION_S: f64 = 0.228;
/// The standard deviation of its logarithm, from the same data.
const FIXATION_SPREAD: f64 = 0.52;
/// The least viewing from which anything is made out (Rayner et al. 2009).
const SHORTEST_FIXATION_S: f64 = 0.15;
/// The median look at the way ahead, and the time for which a target is held.
const REST_S: f64 = 1.5;
/// The median idle look at a thing.
const INTEREST_S: f64 = 0.8;
/// An idle agent that has turned round to something keeps watching it for this long.
const WARY_S: f64 = 10.0;
/// The salience of the way ahead, which things compete with for an idle look.
const SALIENCE_AHEAD: f64 = 3.0;
/// Idle looks stay this near to the way ahead.
const IDLE_REACH_DEG: f64 = 70.0;
/// A search looks into open space this far to either side.
const SEARCH_REACH_DEG: f64 = 80.0;
/// Of a search's looks, about this many in ten go to expected places, to things, and to open space.
const SEARCH_SHARES: [f64; 3] = [6.0, 3.0, 1.0];
/// Without chance, the choice among those steps round this many times as fast as the direction.
const SEARCH_STRIDE: f64 = 7.0;
/// A thing's appeal to a search is divided by 1, plus this for each level already made out.
const FAMILIARITY_PER_LEVEL: f64 = 3.0;
/// A target of criticality 1 is due for a look when it has had none for this long.
const CONFIDENCE_S: f64 = 2.0;
/// One that was never looked at is this many times overdue.
const UNCHECKED_OVERDUE: f64 = 1000.0;
/// The default distance that `monitor_limit` watches for.
const LIMIT_M: f64 = 10.0;
/// Nearness to that limit changes a target's urgency by at most this factor, either way.
const MOST_URGENCY: f64 = 10.0;
/// The mean look at a partner in conversation (Argyle & Cook 1976).
const PARTNER_LOOK_S: f64 = 2.95;
/// The mean looks away, with which that fills 41% of speaking and 75% of listening, as they found.
const SPEAKING_AVERSION_S: f64 = 4.25;
const LISTENING_AVERSION_S: f64 = 0.98;
/// Less than this would not read as looking away.
const LEAST_AVERSION_DEG: f64 = 10.0;
/// Percent of glances in each direction, from the right, anticlockwise (Lee, Badler & Badler 2002).
const GLANCE_SHARES: [f64; 8] = [15.54, 6.46, 17.69, 7.44, 16.80, 7.89, 20.38, 7.79];
/// Without chance, steps of the golden ratio spread successive fixations evenly.
const GOLDEN_FRACTION: f64 = 0.618_033_988_749_895;

/// Chooses one fixation, to start at `start_s`.
pub struct Chooser<'a> {
    path: &'a mut Scanpath,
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
    index: usize,
}

impl<'a> Chooser<'a> {
    pub fn choose(
        path: &'a mut Scanpath,
        situation: &'a Situation<'a>,
        stance: Stance,
        start_s: f64,
    ) -> Fixation {
        let tick = situation.tick;
        path.count = path.count.wrapping_add(1);
        let draws =
            tick.seed.map(|seed| Draws::new(seed, Purpose::Fixation, &[tick.agent.id, path.count]));
        let mut chooser = Self { path, situation, stance, start_s, draws };
        let chosen = match tick.task.behaviour {
            Behaviour::Idle => Some(chooser.idle()),
            Behaviour::Search => None,
            Behaviour::Monitor | Behaviour::MonitorLimit => {
                Some(chooser.monitor().unwrap_or_else(|| chooser.glance_ahead()))
            }
            Behaviour::Reach => chooser
                .targets()
                .max_by_key(|target| (target.subject.is_none(), usize::MAX - target.index))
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
        Fixation { aim, subject, cause, start_s: self.start_s, duration_s: duration_s as f32 }
    }

    fn hold(&self, target: &TaskTarget, cause: GazeCause) -> Fixation {
        self.fixation(target.aim, target.subject, cause, REST_S)
    }

    fn uniform(&mut self) -> f64 {
        let even = (self.path.count as f64 * GOLDEN_FRACTION).fract().abs().max(1e-9);
        self.draws.as_mut().map_or(even, Draws::uniform)
    }

    fn about_s(&mut self, median_s: f64) -> f64 {
        (median_s * libm::exp(FIXATION_SPREAD * self.draws.as_mut().map_or(0.0, Draws::normal)))
            .max(SHORTEST_FIXATION_S)
    }

    /// Picks in proportion to weight, or without chance the heaviest.
    fn pick<T>(&mut self, options: impl Iterator<Item = (f64, T)>) -> Option<T> {
        let raced = options.map(|(weight, option)| {
            (weight / self.draws.as_mut().map_or(1.0, |draws| -libm::log(draws.uniform())), option)
        });
        raced.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, option)| option)
    }

    fn freshness(&self, aim: Vec3) -> f64 {
        self.path.freshness(aim, self.stance.position, self.start_s)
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
        subjects.chain(places).enumerate().filter_map(|(index, known)| {
            known.map(|(aim, subject)| TaskTarget { aim, subject, index })
        })
    }

    fn criticality(&self, target: &TaskTarget) -> f64 {
        self.situation.tick.task.criticality.get(target.index).copied().unwrap_or(1.0)
    }

    fn far_along(&self, angles: Angles) -> Vec3 {
        self.stance.position + Axes::WORLD.direction(angles) * FAR_M
    }

    /// A glance away from `from`, with the sizes and directions of Lee, Badler & Badler (2002).
    fn glance(&mut self, from: Angles, least_deg: f64) -> Vec3 {
        let amplitude_deg = glance_amplitude_deg(self.uniform()).max(least_deg);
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
        let duration_s = self.about_s(FIXATION_S);
        self.fixation(self.far_along(self.stance.body), None, GazeCause::Ahead, duration_s)
    }

    fn idle(&mut self) -> Fixation {
        let Situation { glimpses, awareness, .. } = self.situation;
        let (position, ahead) = (self.stance.position, Axes::WORLD.direction(self.stance.body));
        let noticed = glimpses.iter().filter(|it| it.attended && awareness.has_noticed(it.id()));
        // What made it turn round would be lost again at once if it turned back.
        let was_captured = matches!(
            self.path.current.cause,
            GazeCause::Onset | GazeCause::Motion | GazeCause::Sound
        );
        let captor =
            noticed.clone().find(|it| was_captured && self.path.current.subject == Some(it.id()));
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
            .map(|it| (it.salience * it.novelty * self.freshness(position + it.offset), Some(it)))
            .collect();
        options.push((SALIENCE_AHEAD * self.freshness(position + ahead), None));
        let was_ahead = self.path.current.cause == GazeCause::Ahead;
        let (aim, subject, cause, median_s) = match self.pick(options.into_iter()).flatten() {
            Some(glimpse) => {
                (position + glimpse.offset, Some(glimpse.id()), GazeCause::Spontaneous, INTEREST_S)
            }
            None if was_ahead && self.draws.is_some() => {
                (self.glance(self.stance.body, 0.0), None, GazeCause::Spontaneous, FIXATION_S)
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
                && it.familiarity == Familiarity::New
                && memory.find(Sensor::Sight, it.id()).is_none_or(|track| track.level < it.level)
        };
        if let Some(lead) = self.pick(glimpses.iter().filter(is_lead).map(|it| (it.salience, it))) {
            return self.fixation(
                position + lead.offset,
                Some(lead.id()),
                GazeCause::Search,
                FIXATION_S,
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
        let promise = |id| {
            1.0 / (1.0
                + FAMILIARITY_PER_LEVEL
                    * memory
                        .find(Sensor::Sight, id)
                        .map_or(0.0, |track| track.level.index() as f64))
        };
        let things: Vec<_> = glimpses
            .iter()
            .map(|it| {
                (
                    it.salience
                        * it.novelty
                        * promise(it.id())
                        * self.freshness(position + it.offset),
                    (position + it.offset, Some(it.id())),
                )
            })
            .collect();
        let azimuth_deg =
            self.stance.body.azimuth_deg + SEARCH_REACH_DEG * (2.0 * self.uniform() - 1.0);
        let space = (self.far_along(Angles { azimuth_deg, ..self.stance.body }), None);
        let choices = [self.pick(places.into_iter()), self.pick(things.into_iter()), Some(space)];
        // Things that are all well known give their share of the looks to the rest.
        let mut shares = SEARCH_SHARES;
        shares[1] *= glimpses.iter().map(|it| it.novelty).fold(0.0, f64::max);
        let options =
            || shares.iter().zip(choices).filter_map(|(share, choice)| Some((share, choice?)));
        let mut left = options().map(|(share, _)| share).sum::<f64>()
            * (SEARCH_STRIDE * self.uniform()).fract();
        let (aim, subject) = options()
            .find(|(share, _)| {
                left -= *share;
                left < 0.0
            })
            .map_or(space, |(_, choice)| choice);
        let duration_s = self.about_s(FIXATION_S);
        self.fixation(aim, subject, GazeCause::Search, duration_s)
    }

    /// The target whose confidence has decayed furthest, if any is due.
    fn monitor(&mut self) -> Option<Fixation> {
        let tick = self.situation.tick;
        self.path.checked_s.resize(
            tick.task.subjects.len() + tick.task.places.len(),
            self.start_s - UNCHECKED_OVERDUE * CONFIDENCE_S,
        );
        let limit_m = tick.metres_or(tick.task.limit, LIMIT_M);
        let overdue = |target: &TaskTarget| {
            let slack = ((target.aim - self.stance.position).norm() - limit_m) / limit_m;
            let nearness = if tick.task.behaviour == Behaviour::MonitorLimit {
                1.0 / slack.clamp(1.0 / MOST_URGENCY, MOST_URGENCY)
            } else {
                1.0
            };
            self.criticality(target) * nearness * (self.start_s - self.path.checked_s[target.index])
                / CONFIDENCE_S
        };
        let (_, target) = self
            .targets()
            .map(|target| (overdue(&target), target))
            .filter(|(overdue, _)| *overdue >= 1.0)
            .max_by(|a, b| a.0.total_cmp(&b.0))?;
        self.path.checked_s[target.index] = self.start_s;
        let duration_s = self.about_s(FIXATION_S);
        Some(self.fixation(target.aim, target.subject, GazeCause::Monitor, duration_s))
    }

    fn converse(&mut self) -> Option<Fixation> {
        let partner = self.targets().next()?;

        // The mean of two exponential draws has the right mean, and few very short spells.
        let spread = self
            .draws
            .as_mut()
            .map_or(1.0, |draws| -libm::log(draws.uniform() * draws.uniform()) / 2.0);
        if self.path.current.cause != GazeCause::Partner {
            let face = partner
                .subject
                .and_then(|id| self.situation.aim_for(id, GazeCause::Partner, self.start_s));
            return Some(self.fixation(
                face.unwrap_or(partner.aim),
                partner.subject,
                GazeCause::Partner,
                PARTNER_LOOK_S * spread,
            ));
        }
        let aim = self.glance(
            Axes::WORLD.angles(self.path.current.aim - self.stance.position),
            LEAST_AVERSION_DEG,
        );
        let mean_s = if self.situation.tick.task.behaviour == Behaviour::Speak {
            SPEAKING_AVERSION_S
        } else {
            LISTENING_AVERSION_S
        };
        Some(self.fixation(aim, None, GazeCause::Aversion, mean_s * spread))
    }
}

/// From a uniform draw, by the fit of Lee, Badler & Badler (2002) and with their cap for speakers.
fn glance_amplitude_deg(uniform: f64) -> f64 {
    (-6.9 * libm::log(15.0 * uniform / 15.7)).min(27.5)
}
