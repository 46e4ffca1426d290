//! What some team-mates know at first hand, arranged so that a listener can weigh many like
//! records at once.

use std::cmp::Ordering;
use std::ops::Range;
use std::sync::OnceLock;

use super::hearsay::is_of_use;
use super::member::Member;
use crate::geometry::ROUNDING_M;
use crate::mind::memory::{Track, TrackKey};
use crate::world::Level;

/// One record that its holder could tell.
#[derive(Clone, Copy)]
pub struct Offer<'a> {
    pub teller: &'a Member<'a>,
    pub track: &'a Track,
}

impl Offer<'_> {
    /// Of two offers of one subject, the freshest is told. Ids break a tie.
    pub fn precedence(&self, other: &Self) -> Ordering {
        let by_id = || self.teller.tick.agent.id.cmp(&other.teller.tick.agent.id);
        other.track.time_s.total_cmp(&self.track.time_s).then_with(by_id)
    }
}

/// An offer, with copies of what it is sorted by.
struct Entry<'a> {
    key: TrackKey,
    level: Level,
    time_s: f64,
    /// Among the tellers.
    teller: u32,
    track: &'a Track,
}

/// Records that say the same of one subject, apart from when and where it was.
struct Topic<'a> {
    /// By precedence.
    entries: Range<usize>,
    /// If a listener has no use for this one, it has none for the others.
    freshest: &'a Track,
    /// They all place the subject within this distance of where `freshest` does.
    spread_m: f64,
    is_remarkable: OnceLock<bool>,
}

pub struct Digest<'a> {
    entries: Vec<Entry<'a>>,
    topics: Vec<Topic<'a>>,
}

fn say_the_same(a: &Entry, b: &Entry) -> bool {
    let (x, y) = (a.track, b.track);
    (a.key, a.level) == (b.key, b.level)
        && (x.priority, x.owner, &x.kind, &x.team) == (y.priority, y.owner, &y.kind, &y.team)
}

impl<'a> Digest<'a> {
    /// `tellers` are of one team, by id.
    pub fn new(tellers: &[Member<'a>]) -> Self {
        let mut entries = Vec::with_capacity(tellers.iter().map(|it| it.memory.tracks.len()).sum());
        for (teller, Member { memory, .. }) in (0..).zip(tellers) {
            entries.extend(memory.tracks.iter().filter(|it| it.teller.is_none()).map(|track| {
                Entry { key: track.key(), level: track.level, time_s: track.time_s, teller, track }
            }));
        }
        entries.sort_unstable_by(|a, b| {
            let by_precedence = || b.time_s.total_cmp(&a.time_s).then(a.teller.cmp(&b.teller));
            (a.key, a.level).cmp(&(b.key, b.level)).then_with(by_precedence)
        });
        let mut end = 0;
        let topic = |alike: &[Entry<'a>]| {
            let tracks = || alike.iter().map(|entry| entry.track);
            let fresher =
                |a: &'a Track, b: &'a Track| if b.freshness() > a.freshness() { b } else { a };
            let freshest = tracks().fold(alike[0].track, fresher);
            let squares_m2 = tracks().map(|it| (it.position - freshest.position).norm_squared());
            end += alike.len();
            Topic {
                entries: end - alike.len()..end,
                freshest,
                spread_m: squares_m2.fold(0.0, f64::max).sqrt() + ROUNDING_M,
                is_remarkable: OnceLock::new(),
            }
        };
        let topics = entries.chunk_by(say_the_same).map(topic).collect();
        Self { entries, topics }
    }

    /// Adds to `news` the first offer of each topic that `is_news`. It does not ask about those
    /// that `listener` is sure to have no use for. `tellers` are those that it was made from.
    pub fn find_news<'t>(
        &'t self,
        tellers: &'t [Member<'a>],
        listener: &Member,
        is_news: &mut impl FnMut(&Offer) -> bool,
        news: &mut Vec<Offer<'t>>,
    ) {
        let Member { tick, memory, awareness, hearsay } = *listener;
        // All three lists are by key.
        let (mut known, mut told) = (memory.tracks.iter().peekable(), hearsay.iter().peekable());
        for Topic { entries, freshest, spread_m, is_remarkable } in &self.topics {
            let key = self.entries[entries.start].key;
            while told.next_if(|it| it.track.key() < key).is_some() {}
            if told.peek().is_some_and(|it| it.track.key() == key) {
                continue;
            }
            while known.next_if(|it| it.key() < key).is_some() {}
            let own = known.peek().copied().filter(|it| it.key() == key);
            if !is_of_use(freshest, own, memory, tick) {
                continue;
            }
            let mut offers = self.entries[entries.clone()]
                .iter()
                .take_while(|it| {
                    own.is_none_or(|own| it.time_s >= own.time_s || it.level > own.level)
                })
                .map(|it| Offer { teller: &tellers[it.teller as usize], track: it.track });
            if own.is_none() {
                let any_remarkable =
                    || offers.clone().any(|it| it.teller.finds_remarkable(it.track));
                if !(memory.has_room_to_spare() || *is_remarkable.get_or_init(any_remarkable))
                    || awareness.takes_all_for_granted(freshest, *spread_m, tick)
                {
                    continue;
                }
            }
            news.extend(offers.find(&mut *is_news));
        }
    }
}
