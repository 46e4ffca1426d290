//! What one listener keeps of the sounds of its world.

use std::collections::BTreeMap;

use super::head_turn::HeadTurn;
use super::route::Route;
use crate::hearing::{FiniteSound, SoundKey, Source};
use crate::state::saved;

/// The most sounds that one listener follows. Limen's own.
const MOST_PENDING: usize = 256;

/// A sound's id and, where it is finite, its key.
pub type PendingKey = (i64, Option<SoundKey>);

pub fn key_of(source: &Source) -> PendingKey {
    (source.sound.id, SoundKey::of(source))
}

/// In dB, as the caller supplied them for finite sounds that are still in the world's table.
pub type PendingLosses = BTreeMap<SoundKey, Vec<f64>>;

/// A sound that is on its way to one listener, or is or was just there.
#[derive(Clone, Debug, Default)]
pub struct PendingSound {
    pub key: PendingKey,
    /// When a steady sound reaches the listener, or a finite one was taken in.
    pub since_s: f64,
    /// When the entry of a steady sound can go. That of a short one stays at least until then.
    pub until_s: f64,
    /// Whether its event has been raised.
    pub heard: bool,
    /// Whether it is taken to come from a seen track, and so has no track of its own.
    pub fused: bool,
    /// See [`Listener::prominence`](crate::hearing::Listener::prominence).
    pub prominence: f32,
    /// Of a short sound, or of any for a listener with a refresh.
    pub route: Option<Box<Route>>,
    /// Whether such a listener has judged it since it arrived.
    pub is_judged: bool,
    pub head_turn: Option<HeadTurn>,
    /// See [`saved::PendingSound::unfiled`].
    pub unfiled: Option<Box<saved::FiniteSound>>,
}

#[derive(Clone, Debug, Default)]
pub struct PendingSounds {
    /// By key.
    pub(super) sounds: Vec<PendingSound>,
    pub(super) losses: PendingLosses,
    /// The prominence of the short sounds that have lately been culled, together.
    pub(super) passed_over: f32,
}

impl PendingSound {
    pub fn finite(key: SoundKey, since_s: f64) -> Self {
        Self { key: (key.id, Some(key)), since_s, until_s: since_s, ..Self::default() }
    }
}

impl PendingSounds {
    pub(super) fn index_of(&self, key: PendingKey) -> Result<usize, usize> {
        self.sounds.binary_search_by_key(&key, |sound| sound.key)
    }

    pub(super) fn get(&self, key: PendingKey) -> Option<&PendingSound> {
        self.index_of(key).ok().map(|index| &self.sounds[index])
    }

    pub(super) fn routes(&self) -> impl Iterator<Item = &Route> {
        self.sounds.iter().filter_map(|it| it.route.as_deref())
    }

    /// Whether the event of a steady sound, or of the finite one with this start, has been raised.
    pub fn has_heard(&self, id: i64, start_s: f64) -> bool {
        let keys = [None, Some(SoundKey::new(id, start_s))];
        keys.into_iter().any(|key| self.get((id, key)).is_some_and(|it| it.heard))
    }

    /// Adds those of `sounds` that it does not have yet.
    pub(super) fn add(&mut self, sounds: impl IntoIterator<Item = PendingSound>) {
        let known = self.sounds.len();
        self.sounds.extend(sounds);
        if self.sounds.len() > known {
            self.sounds.sort_by_key(|sound| sound.key);
            self.sounds.dedup_by_key(|sound| sound.key);
        }
    }

    /// Lets go of the faintest until the rest fit. One that has been heard stays, or it could be
    /// heard twice.
    pub(super) fn drop_faintest(&mut self) -> Vec<PendingSound> {
        if self.sounds.len() <= MOST_PENDING {
            return Vec::new();
        }
        self.sounds
            .sort_by(|a, b| b.heard.cmp(&a.heard).then(b.prominence.total_cmp(&a.prominence)));
        let dropped = self.sounds.split_off(MOST_PENDING);
        self.sounds.sort_by_key(|sound| sound.key);
        dropped
    }

    /// Hands over the sounds that a state of version 1 kept here, for their world's table.
    pub fn take_unfiled(&mut self) -> impl Iterator<Item = FiniteSound> {
        self.sounds.iter_mut().filter_map(|pending| {
            let (sound, key) = pending.unfiled.take().zip(pending.key.1)?;
            let mut sound =
                FiniteSound::new(sound.sound(key.id, key.start_s()), pending.since_s).ok()?;
            sound.is_inherited = true;
            Some(sound)
        })
    }

    pub fn restore(
        sounds: Vec<saved::PendingSound>,
        losses: Vec<saved::KeptLoss>,
        passed_over: f32,
    ) -> Self {
        let sound = |it: saved::PendingSound| PendingSound {
            key: (it.id, it.start_s.map(|start_s| SoundKey::new(it.id, start_s))),
            since_s: it.since_s,
            until_s: it.until_s,
            heard: it.heard,
            fused: it.fused,
            prominence: it.prominence,
            route: it.route.map(|route| Box::new(Route::from(*route))),
            unfiled: it.unfiled,
            is_judged: it.judged,
            head_turn: it
                .head_middle_deg
                .map(|middle_deg| HeadTurn { middle_deg, span_deg: it.head_span_deg }),
        };
        let loss = |it: saved::KeptLoss| (SoundKey::new(it.id, it.start_s), it.loss_db);
        let mut pending = Self {
            sounds: Vec::new(),
            losses: losses.into_iter().map(loss).collect(),
            passed_over,
        };
        // A shift of the clock can change the order of the keys.
        pending.add(sounds.into_iter().map(sound));
        pending
    }

    pub fn save_into(&self, mind: &mut saved::Mind) {
        let sound = |it: &PendingSound| saved::PendingSound {
            id: it.key.0,
            start_s: it.key.1.map(SoundKey::start_s),
            unfiled: it.unfiled.clone(),
            judged: it.is_judged,
            head_middle_deg: it.head_turn.map(|turn| turn.middle_deg),
            head_span_deg: it.head_turn.map_or(0.0, |turn| turn.span_deg),
            since_s: it.since_s,
            until_s: it.until_s,
            heard: it.heard,
            fused: it.fused,
            prominence: it.prominence,
            route: it.route.as_deref().map(|route| Box::new(route.into())),
        };
        let loss = |(key, loss_db): (&SoundKey, &Vec<f64>)| saved::KeptLoss {
            id: key.id,
            start_s: key.start_s(),
            loss_db: loss_db.clone(),
        };
        mind.passed_over = self.passed_over;
        mind.sounds = self.sounds.iter().map(sound).collect();
        mind.losses = self.losses.iter().map(loss).collect();
    }
}
