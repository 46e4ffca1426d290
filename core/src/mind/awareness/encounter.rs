//! What an agent has made of one entity that is or was lately in view.

use super::motion::Motion;
use crate::base::reflect::{Choice, choice};
use crate::mind::glimpse::Glimpse;
use crate::mind::memory::Track;
use crate::state::saved;
use crate::world::Level;

/// A thing that has been known and unchanged for this long is habituated. Limen's own.
const HABITUATION_S: f64 = 10.0;

choice! {
    /// What the agent does about a thing.
    pub enum Standing {
        /// It is on the way to being noticed, or has been noticed and not lost.
        Open = "open",
        /// It has been lost, and is still known by sight.
        Lapsed = "lapsed",
        /// The task ignores what it was made out to be.
        Ignored = "ignored",
    }
}

#[derive(Clone, Debug, Default)]
pub struct Encounter {
    pub(super) subject: i64,
    pub(super) standing: Standing,
    /// From 0 to 3. Its whole part is the level.
    pub(super) progress: f64,
    /// The seconds for which it has been out of sight. It is zero only while it is attended.
    pub(super) unseen_s: f64,
    /// The seconds for which even a straight look would not have given its level.
    pub(super) doubted_s: f64,
    /// How much it stood out when it was last attended.
    pub(super) conspicuity: f32,
    /// When the eyes last delivered it.
    pub(super) glimpsed_s: f64,
    pub(super) motion: Option<Motion>,
    /// Since when it has been known and unchanged. None until it is first noticed.
    pub(super) unchanged_s: Option<f64>,
    /// When it was last news.
    pub(super) news_s: Option<f64>,
    /// For each level from 1 that has shown, a checksum of what that level revealed.
    pub(super) checksums: Vec<u32>,
    /// Whether it has changed, or come back, since it was last attended.
    pub(super) has_changed: bool,
    pub(super) was_fixated: bool,
    /// Whether it failed to show where and when it should have.
    pub(super) was_missed: bool,
    pub(super) afterimage: Option<Box<Afterimage>>,
}

/// The last sight of a thing that has shown only briefly, and is not yet noticed.
#[derive(Clone, Debug)]
pub struct Afterimage {
    pub track: Track,
    /// When it came into sight.
    pub onset_s: f64,
    /// The time that noticing it would take.
    pub notice_s: f32,
    pub salience: f32,
}

/// The level that this much progress has reached.
pub fn level_at(progress: f64) -> Level {
    Level::ALL[(progress as usize).min(Level::ALL.len() - 1)]
}

impl Encounter {
    pub(super) fn new(subject: i64, now_s: f64) -> Self {
        Self { subject, unseen_s: f64::INFINITY, glimpsed_s: now_s, ..Self::default() }
    }

    pub(super) fn level(&self) -> Level {
        level_at(self.progress)
    }

    /// Whether its `noticed` event has been raised, and its `lost` has not.
    pub fn is_noticed(&self) -> bool {
        self.standing == Standing::Open && self.progress >= 1.0
    }

    /// Whether more viewing would raise the level.
    pub fn can_rise(&self, glimpse: &Glimpse) -> bool {
        self.progress < 1.0 || self.level() < glimpse.level
    }

    pub(super) fn is_moving(&self) -> bool {
        self.motion.is_some_and(|motion| motion.is_moving())
    }

    pub fn is_habituated(&self, now_s: f64) -> bool {
        self.progress >= 1.0
            && !self.was_missed
            && self.unchanged_s.is_some_and(|since_s| now_s - since_s >= HABITUATION_S)
    }
}

impl From<saved::Encounter> for Encounter {
    fn from(it: saved::Encounter) -> Self {
        let afterimage = |it: Box<saved::Afterimage>| {
            let saved::Afterimage { track, onset_s, notice_s, salience } = *it;
            Box::new(Afterimage { track: track.into(), onset_s, notice_s, salience })
        };
        Self {
            subject: it.subject,
            standing: saved::variant_at(it.standing),
            progress: it.progress,
            unseen_s: it.unseen_s,
            doubted_s: it.doubted_s,
            conspicuity: it.conspicuity,
            glimpsed_s: it.glimpsed_s,
            motion: it.motion.map(Motion::from),
            unchanged_s: it.unchanged_s,
            news_s: it.news_s,
            checksums: it.checksums,
            has_changed: it.changed,
            was_fixated: it.fixated,
            was_missed: it.missed,
            afterimage: it.afterimage.map(afterimage),
        }
    }
}

impl From<&Encounter> for saved::Encounter {
    fn from(it: &Encounter) -> Self {
        let afterimage = |&Afterimage { ref track, onset_s, notice_s, salience }: &Afterimage| {
            Box::new(saved::Afterimage { track: track.into(), onset_s, notice_s, salience })
        };
        Self {
            subject: it.subject,
            standing: saved::index_of_variant(it.standing),
            progress: it.progress,
            unseen_s: it.unseen_s,
            doubted_s: it.doubted_s,
            conspicuity: it.conspicuity,
            glimpsed_s: it.glimpsed_s,
            motion: it.motion.map(Into::into),
            unchanged_s: it.unchanged_s,
            news_s: it.news_s,
            checksums: it.checksums.clone(),
            changed: it.has_changed,
            fixated: it.was_fixated,
            missed: it.was_missed,
            afterimage: it.afterimage.as_deref().map(afterimage),
        }
    }
}
