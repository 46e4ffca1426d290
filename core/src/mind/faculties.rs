//! All that one agent carries from tick to tick, and its saved form.

use super::awareness::Awareness;
use super::pending_sounds::PendingSound;
use super::sharing::Hearsay;
use crate::mind::attention::{Grouping, Interest};
use crate::mind::gaze::Gaze;
use crate::mind::memory::Memory;
use crate::mind::steering::Navigator;
use crate::state::saved;

/// One agent. What has not yet been used is None or empty, and is left out of the saved form.
#[derive(Clone, Debug)]
pub struct Mind {
    pub last_tick_s: Option<f64>,
    pub memory: Option<Memory>,
    pub awareness: Awareness,
    pub grouping: Grouping,
    pub interest: Interest,
    pub gaze: Option<Gaze>,
    /// By id, then start.
    pub sounds: Vec<PendingSound>,
    /// By the key of the track.
    pub hearsay: Vec<Hearsay>,
    pub navigator: Navigator,
    /// That of Categorize, which a tick only hands on.
    network: Option<saved::Network>,
}

impl Mind {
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
            sounds: sounds.into_iter().map(PendingSound::from).collect(),
            hearsay: hearsay.into_iter().map(Hearsay::from).collect(),
            navigator: Navigator::restore(course, fear),
            network,
        }
    }
}

impl From<&Mind> for saved::Mind {
    fn from(mind: &Mind) -> Self {
        let Mind {
            last_tick_s,
            memory,
            awareness,
            grouping,
            interest,
            gaze,
            sounds,
            hearsay,
            navigator,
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
            sounds: sounds.iter().map(Into::into).collect(),
            hearsay: hearsay.iter().map(Into::into).collect(),
            ..Self::default()
        };
        interest.save_into(&mut mind);
        navigator.save_into(&mut mind);
        mind
    }
}
