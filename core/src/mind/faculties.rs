//! All that one agent carries from tick to tick, and its saved form.

use super::awareness::Awareness;
use super::expectations::Expectations;
use super::listening::{Habits, PendingSounds};
use super::refresh::Schedule;
use super::sharing::Hearsay;
use super::suspicion::Unease;
use crate::mind::attention::{Grouping, Interest};
use crate::mind::gaze::Gaze;
use crate::mind::memory::Memory;
use crate::mind::steering::Navigator;
use crate::state::saved;
use crate::vision::Afterglow;

/// One agent. What has not yet been used is None or empty, and is left out of the saved form.
#[derive(Clone, Debug)]
pub struct Mind {
    pub last_tick_s: Option<f64>,
    pub schedule: Schedule,
    pub memory: Option<Memory>,
    pub awareness: Awareness,
    pub grouping: Grouping,
    pub interest: Interest,
    pub gaze: Option<Gaze>,
    pub afterglow: Option<Afterglow>,
    /// That of its last tick.
    pub world: Option<i64>,
    pub sounds: PendingSounds,
    pub habits: Habits,
    /// By the key of the track.
    pub hearsay: Vec<Hearsay>,
    pub navigator: Navigator,
    pub expectations: Expectations,
    pub unease: Unease,
    /// That of Categorize, which a tick only hands on.
    network: Option<saved::Network>,
}

impl Mind {
    /// Whether it has had no tick yet, or had its last in another world.
    pub fn is_new_to(&self, world: i64) -> bool {
        self.last_tick_s.is_none() || self.world.is_some_and(|last| last != world)
    }

    /// The latest time that any call has brought it to.
    pub fn reached_s(&self) -> Option<f64> {
        let remembered_s = self.memory.as_ref().map(|memory| memory.time_s);
        [self.last_tick_s, remembered_s, self.navigator.time_s()]
            .into_iter()
            .flatten()
            .reduce(f64::max)
    }
}

impl Default for Mind {
    fn default() -> Self {
        saved::Mind::default().into()
    }
}

impl From<saved::Mind> for Mind {
    fn from(mind: saved::Mind) -> Self {
        let saved::Mind {
            memory,
            network,
            attention,
            gaze,
            sounds,
            hearsay,
            course,
            fear,
            interest,
            world,
            losses,
            habits,
            looked_s,
            watchful,
            passed_over,
            afterglow,
            expectations,
            unease,
        } = mind;
        let last_tick_s = attention.as_ref().map(|attention| attention.time_s);
        let saved::Attention { time_s: _, encounters, groups, last_group, last_looked_at } =
            attention.unwrap_or_default();
        Self {
            last_tick_s,
            memory: memory.map(Memory::from),
            awareness: Awareness::restore(encounters),
            grouping: Grouping::restore(groups, last_group),
            interest: Interest::restore(interest, &last_looked_at),
            gaze: gaze.map(Gaze::from),
            afterglow: afterglow.map(Afterglow::from),
            world,
            sounds: PendingSounds::restore(sounds, losses, passed_over),
            schedule: Schedule { looked_s, is_watchful: watchful },
            habits: Habits::restore(habits),
            hearsay: hearsay.into_iter().map(Hearsay::from).collect(),
            navigator: Navigator::restore(course, fear),
            expectations: Expectations::restore(expectations),
            unease: Unease::restore(unease),
            network,
        }
    }
}

impl From<&Mind> for saved::Mind {
    fn from(mind: &Mind) -> Self {
        let Mind {
            last_tick_s,
            schedule,
            memory,
            awareness,
            grouping,
            interest,
            gaze,
            afterglow,
            world,
            sounds,
            habits,
            hearsay,
            navigator,
            expectations,
            unease,
            network,
        } = mind;
        let attention = last_tick_s.map(|time_s| {
            let mut attention =
                saved::Attention { time_s, encounters: awareness.save(), ..Default::default() };
            grouping.save_into(&mut attention);
            attention
        });
        let mut mind = Self {
            memory: memory.as_ref().map(Into::into),
            network: network.clone(),
            attention,
            gaze: gaze.as_ref().map(Into::into),
            afterglow: afterglow.map(Into::into),
            world: *world,
            habits: habits.save(),
            expectations: expectations.save(),
            unease: unease.save(),
            hearsay: hearsay.iter().map(Into::into).collect(),
            ..Self::default()
        };
        schedule.save_into(&mut mind);
        sounds.save_into(&mut mind);
        interest.save_into(&mut mind);
        navigator.save_into(&mut mind);
        mind
    }
}
