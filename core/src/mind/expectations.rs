//! Things that the task expects to stay where they were seen. Unlike memories, these never expire.

use super::anticipation::{is_check_due, prospect_of};
use super::awareness::Awareness;
use super::events::{Event, EventKind};
use super::glimpse::Glimpse;
use super::memory::{Facts, Track, is_where_expected};
use super::sighting::sighted;
use super::tick::AgentTick;
use crate::geometry::Vec3;
use crate::state::saved;
use crate::vision::{Prospect, Viewpoint};
use crate::world::Level;

/// The last sight of each that was at rest, by subject.
#[derive(Clone, Debug, Default)]
pub struct Expectations(Vec<Track>);

impl Expectations {
    /// Holds each against what shows, and gives those whose place is seen empty. Such a thing is
    /// expected nowhere until it is seen again. Each list of `glimpses` is by id.
    pub fn check(
        &mut self,
        glimpses: [&[Glimpse]; 2],
        awareness: &Awareness,
        viewpoint: Viewpoint,
        tick: &AgentTick,
        events: &mut Vec<Event>,
    ) -> Vec<Track> {
        let (mut earlier, mut missing) = (std::mem::take(&mut self.0), Vec::new());
        let mut subjects = tick.task.expect.clone();
        subjects.sort_unstable();
        subjects.dedup();
        for id in subjects {
            let glimpse = glimpses.iter().find_map(|list| {
                list.binary_search_by_key(&id, Glimpse::id).ok().map(|index| &list[index])
            });
            let mut known = earlier.extract_if(.., |it| it.subject == id).next();
            let is_in_place = glimpse.zip(known.as_ref()).is_some_and(|(glimpse, known)| {
                is_where_expected(
                    glimpse.look.target.position(),
                    known.position,
                    0.0,
                    tick.position,
                )
            });
            let is_made_out = glimpse
                .is_some_and(|it| it.level >= Level::Recognised || awareness.has_noticed(id));
            // What is seen to walk off, or to be carried off, is not missing.
            let is_followed =
                glimpse.is_some() && known.as_ref().is_some_and(|it| it.time_s >= tick.before_s);
            let is_gone = |known: &mut Track| {
                !is_in_place
                    && !is_followed
                    && (is_made_out || is_check_due(known, tick))
                    && prospect_of(known, known.position, viewpoint, tick) == Prospect::Open
            };
            missing.extend(known.take_if(is_gone));
            if let Some(glimpse) = glimpse.filter(|_| is_made_out || is_in_place || is_followed) {
                known = (glimpse.velocity == Vec3::zeros())
                    .then(|| sight_of(glimpse, known, viewpoint, tick));
            }
            self.0.extend(known);
        }
        events.extend(missing.iter().map(|it| tick.event(EventKind::Missing, tick.now_s, it)));
        missing
    }

    pub fn restore(tracks: Vec<saved::Track>) -> Self {
        Self(tracks.into_iter().map(Track::from).collect())
    }

    pub fn save(&self) -> Vec<saved::Track> {
        self.0.iter().map(Into::into).collect()
    }
}

/// A poor look keeps what a better one made of the thing.
fn sight_of(
    glimpse: &Glimpse,
    known: Option<Track>,
    viewpoint: Viewpoint,
    tick: &AgentTick,
) -> Track {
    let mut track = sighted(glimpse, viewpoint.eye, tick);
    if let Some(Track { kind, priority, .. }) = known {
        (track.kind, track.priority) = (kind, priority);
    }
    let facts = Facts::of_entity(&glimpse.look.target.entity, glimpse.level, tick.now_s);
    track.revise(Facts { attributes: &[], ..facts });
    track
}
