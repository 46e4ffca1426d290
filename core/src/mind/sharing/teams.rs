//! Chooses what each agent starts to be told.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use super::digest::{Digest, Offer};
use super::hearsay::{Hearsay, would_take};
use super::member::Member;
use crate::geometry::{Bounds, ROUNDING_M, SpatialIndex};
use crate::mind::memory::Track;
use crate::runtime::cancellation::stop_if_cancelled;

/// The agents of one tick that have a team, by where they are.
pub struct Teams<'a> {
    /// By world and team.
    cells: BTreeMap<(i64, &'a str), SpatialIndex<Cell<'a>>>,
}

/// Team-mates who are near each other, and whose voices carry about as far.
struct Cell<'a> {
    /// By id.
    tellers: Vec<Member<'a>>,
    positions: Bounds,
    longest_range_m: f64,
    /// Made for the first listener in reach.
    digest: OnceLock<Digest<'a>>,
}

/// A cell's side in metres, which is its tellers' range rounded up, and its place in that grid.
fn cell_of(teller: &Member) -> (u32, [i64; 3]) {
    let side_m = (teller.range_m().min(1e9) as u32).next_power_of_two();
    (side_m, teller.tick.position.map(|it| (it / f64::from(side_m)).floor() as i64).into())
}

fn cells_of(team: Vec<Member>) -> SpatialIndex<Cell> {
    let mut placed: Vec<_> = team.into_iter().map(|it| (cell_of(&it), it)).collect();
    placed.sort_unstable_by_key(|(cell, teller)| (*cell, teller.tick.agent.id));
    let cells = placed.chunk_by(|a, b| a.0 == b.0).map(|together| {
        let tellers: Vec<_> = together.iter().map(|&(_, teller)| teller).collect();
        Cell {
            positions: Bounds::of(tellers.iter().map(|it| it.tick.position)),
            longest_range_m: tellers.iter().map(Member::range_m).fold(0.0, f64::max) + ROUNDING_M,
            tellers,
            digest: OnceLock::new(),
        }
    });
    SpatialIndex::new(cells.collect(), |cell| cell.positions.grown(cell.longest_range_m))
}

/// Whether `offer`, which is from the listener's team, adds to what it knows.
pub(super) fn is_news(&Offer { teller, track }: &Offer, listener: &Member) -> bool {
    let Member { tick, memory, awareness, .. } = *listener;
    // Scenery, and the team's own comings and goings, must not fill a memory.
    let is_worth_room = || {
        memory.has_room_to_spare()
            || memory.index_of(track.key()).is_ok()
            || teller.finds_remarkable(track)
    };
    teller.reaches(tick) && would_take(track, memory, awareness, tick) && is_worth_room()
}

impl<'a> Teams<'a> {
    pub fn new(agents: impl Iterator<Item = Member<'a>> + Clone) -> Self {
        let mut teams = BTreeMap::<_, Vec<_>>::new();
        for teller in agents.filter(|it| !it.tick.agent.team.is_empty() && it.range_m() > 0.0) {
            let agent = teller.tick.agent;
            teams.entry((agent.world, agent.team.as_str())).or_default().push(teller);
        }
        Self { cells: teams.into_iter().map(|(key, team)| (key, cells_of(team))).collect() }
    }

    /// What team-mates in range start to tell this agent: whatever adds to what it knows,
    /// one message at a time for each subject, and no more than its memory could hold.
    pub fn news_for(&self, listener: Member) -> Vec<Hearsay> {
        self.news_by(&listener, |offer| is_news(offer, &listener))
    }

    /// The same, from only those tellers that it `understands`, by their ids.
    pub fn news_heard_by(
        &self,
        listener: Member,
        mut understands: impl FnMut(i64) -> bool,
    ) -> Vec<Hearsay> {
        self.news_by(&listener, |it| is_news(it, &listener) && understands(it.teller.tick.agent.id))
    }

    pub(super) fn news_by(
        &self,
        listener: &Member,
        mut is_news: impl FnMut(&Offer) -> bool,
    ) -> Vec<Hearsay> {
        let Member { tick, memory, hearsay, .. } = *listener;
        let room = (memory.capacity as usize).saturating_sub(hearsay.len());
        let team = (tick.agent.world, tick.agent.team.as_str());
        let Some(cells) = self.cells.get(&team).filter(|_| room > 0) else { return Vec::new() };
        stop_if_cancelled();
        let mut news = Vec::new();
        for index in cells.indices_where(|bounds| bounds.is_within(tick.position, 0.0)) {
            let Cell { tellers, positions, longest_range_m, digest } = &cells.items()[index];
            if positions.is_within(tick.position, *longest_range_m)
                && tellers.iter().any(|teller| teller.reaches(tick))
            {
                let digest = digest.get_or_init(|| Digest::new(tellers));
                digest.find_news(tellers, listener, &mut is_news, &mut news);
            }
        }
        news.sort_unstable_by(|a, b| {
            a.track.key().cmp(&b.track.key()).then_with(|| a.precedence(b))
        });
        news.dedup_by_key(|offer| offer.track.key());
        news.sort_by(|Offer { track: a, .. }, Offer { track: b, .. }| {
            b.priority.total_cmp(&a.priority).then(b.time_s.total_cmp(&a.time_s))
        });
        let message = |Offer { teller, track }| Hearsay {
            arrival_s: tick.now_s + teller.tick.task.share_delay,
            track: Track { teller: Some(teller.tick.agent.id), ..track.clone() },
        };
        news.into_iter().take(room).map(message).collect()
    }
}
