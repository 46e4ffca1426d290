//! Classical conditioning on Fuzzy ART categories, after Chang & Gaudiano as Lozano et al. use it.
//!
//! The categories of recent stimuli are a fading short-term memory. A collision or a reward
//! strengthens those that are active. The constants are Limen's own, and nothing is unlearnt.

use crate::mind::category::{ArtSettings, DEFAULT_CHOICE, FuzzyArt};
use crate::state::saved;

/// Once there are this many, a novel stimulus is no longer given a category.
const MOST_CATEGORIES: usize = 64;
/// The time constant with which a category's activity fades.
const SHORT_TERM_S: f64 = 2.0;
/// The share of what is left to learn that one full reinforcement teaches.
const LEARNING_RATE: f64 = 0.8;
/// A lesson carries over, fading, to stimuli up to this many times as unlike as its category allows.
const GENERALISATION: f64 = 2.0;

/// Each from 0 to 1.
pub type Stimulus = [f64; saved::FEATURES];

#[derive(Clone, Debug)]
pub struct Conditioning {
    art: FuzzyArt,
    settings: ArtSettings,
    strengths: Vec<f64>,
    activity: Vec<f64>,
}

impl Conditioning {
    pub fn restore(lessons: Option<saved::Lessons>, vigilance: f64) -> Self {
        let saved::Lessons { network, strengths, activity } = lessons.unwrap_or_default();
        Self {
            art: network.as_ref().map_or_else(|| FuzzyArt::new(saved::FEATURES), FuzzyArt::restore),
            settings: ArtSettings { vigilance, choice: DEFAULT_CHOICE, learning_rate: 1.0 },
            strengths,
            activity,
        }
    }

    /// None while nothing has been learnt.
    pub fn save(&self) -> Option<saved::Lessons> {
        Some(saved::Lessons {
            network: Some(self.art.clone().save()?),
            strengths: self.strengths.clone(),
            activity: self.activity.clone(),
        })
    }

    /// How strongly `stimulus` foretells what has been reinforced, from 0 to 1.
    pub fn strength(&mut self, stimulus: &Stimulus) -> f64 {
        if self.strengths.is_empty() {
            return 0.0;
        }
        self.art.present(stimulus, self.settings);
        let likeness = |matched: f64| {
            (GENERALISATION - (1.0 - matched) / (1.0 - self.settings.vigilance)).clamp(0.0, 1.0)
        };
        self.art
            .matches()
            .zip(&self.strengths)
            .map(|(matched, strength)| likeness(matched) * strength)
            .fold(0.0, f64::max)
    }

    pub fn category_of(&mut self, stimulus: &Stimulus) -> Option<usize> {
        self.art.present(stimulus, self.settings).winner
    }

    /// Learns the stimulus, and makes its category at least this active.
    pub fn observe(&mut self, stimulus: &Stimulus, activity: f64) {
        match self.category_of(stimulus) {
            Some(category) => {
                self.art.learn(category, self.settings.learning_rate);
                self.activity[category] = self.activity[category].max(activity);
            }
            None if self.art.len() < MOST_CATEGORIES => {
                self.art.commit();
                self.strengths.push(0.0);
                self.activity.push(activity);
            }
            None => {}
        }
    }

    pub fn fade(&mut self, elapsed_s: f64) {
        let share = libm::exp(-elapsed_s / SHORT_TERM_S);
        self.activity.iter_mut().for_each(|activity| *activity *= share);
    }

    /// `amount` runs from 0 to 1.
    pub fn reinforce(&mut self, amount: f64) {
        for (strength, activity) in self.strengths.iter_mut().zip(&self.activity) {
            *strength += LEARNING_RATE * amount * activity * (1.0 - *strength);
        }
    }
}
