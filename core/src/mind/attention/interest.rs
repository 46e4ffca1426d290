//! Learns which sights are worth a look, by conditioning (Lozano et al.).

use crate::mind::conditioning::{Conditioning, Stimulus};
use crate::mind::glimpse::Glimpse;
use crate::state::saved;
use crate::world::Task;

/// Fine enough to tell a dog from a person. Limen's own.
const VIGILANCE: f64 = 0.96;
/// The speed that is halfway up the scale of its feature. Limen's own.
const HALF_SPEED_M_S: f64 = 2.0;

#[derive(Clone, Debug)]
pub struct Interest {
    conditioning: Conditioning,
    /// How the thing that was last looked at appeared, for a reward to act on.
    last_looked_at: Option<[f32; saved::FEATURES]>,
}

impl Interest {
    pub fn restore(lessons: Option<saved::Lessons>, last_looked_at: &[f32]) -> Self {
        Self {
            conditioning: Conditioning::restore(lessons, VIGILANCE),
            last_looked_at: last_looked_at.try_into().ok(),
        }
    }

    pub fn save_into(&self, mind: &mut saved::Mind) {
        mind.interest = self.conditioning.save();
        if let (Some(attention), Some(features)) = (&mut mind.attention, self.last_looked_at) {
            attention.last_looked_at = features.into();
        }
    }

    /// From 0 to 1: how often things like this one have been worth a look.
    pub fn strength(&mut self, glimpse: &Glimpse) -> f64 {
        self.conditioning.strength(&stimulus(glimpse))
    }

    /// Notes how the thing being `looked_at` appears. The task's reward then teaches that such things
    /// deserve a look, and so does each thing just `recognised` that has a priority.
    pub fn learn<'a>(
        &mut self,
        looked_at: Option<&Glimpse>,
        recognised: impl Iterator<Item = &'a Glimpse<'a>>,
        task: &Task,
    ) {
        if let Some(glimpse) = looked_at {
            self.last_looked_at = Some(stimulus(glimpse).map(|feature| feature as f32));
        }
        if task.freeze_learning {
            return;
        }
        let last =
            self.last_looked_at.filter(|last| last.iter().all(|it| (0.0..=1.0).contains(it)));
        if let Some(last) = last.filter(|_| task.reward > 0.0) {
            self.reward(&last.map(f64::from), task.reward);
        }
        for glimpse in recognised {
            let priority = glimpse.look.target.entity.priority;
            if priority > 0.0 {
                self.reward(&stimulus(glimpse), priority.min(1.0));
            }
        }
    }

    /// Only this stimulus is credited, not those that came before it.
    fn reward(&mut self, stimulus: &Stimulus, amount: f64) {
        self.conditioning.fade(f64::INFINITY);
        self.conditioning.observe(stimulus, 1.0);
        self.conditioning.reinforce(amount);
    }
}

/// What shows of a thing before it is recognised: its shape, speed, contrast and colour.
fn stimulus(glimpse: &Glimpse) -> Stimulus {
    let target = glimpse.look.target;
    let (half_size, [red, green, blue]) = (target.body.half_size, target.entity.color);
    let squash = |value: f64| value / (value + 1.0);
    [
        squash(half_size.xy().max()),
        squash(half_size.z),
        squash(glimpse.velocity.norm() / HALF_SPEED_M_S),
        squash(glimpse.look.own_contrast()),
        red,
        green,
        blue,
    ]
}
