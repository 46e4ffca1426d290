//! Rows as sentences.

use crate::hearing::{Hearing, HearingReason};
use crate::mind::memory::{Recollection, Sensor};
use crate::vision::{SightReason, Sighting};
use crate::world::{Agent, Frame, Level};

/// What a tick adds to the row of a sound.
pub struct HeardOf {
    pub was_noticed: bool,
    pub is_ignored: bool,
    /// Negative once it has arrived.
    pub arrives_in_s: f64,
}

/// To two digits, since light spans ten powers of ten.
fn lux(value: f64) -> String {
    let decimals = (1.0 - libm::log10(value.max(1e-6)).floor()).max(0.0) as usize;
    if value == 0.0 { "no light".into() } else { format!("{value:.decimals$} lx") }
}

fn hindrance(row: &Sighting, is_ignored: bool) -> String {
    let blocker = row.blocker.unwrap_or_default();
    let text = match row.reason {
        SightReason::Seen | SightReason::Touching | SightReason::Unnoticed => {
            "it has not yet had long enough to notice it"
        }
        SightReason::OwnBody => "that is its own body, or something that it carries",
        SightReason::OutOfRange => "it is beyond its sight range",
        SightReason::OutOfView => "it is outside its field of view",
        SightReason::HiddenByScene => "the level is in the way",
        SightReason::HiddenByBox => return format!("box {blocker} is in the way"),
        SightReason::HiddenByBody => return format!("entity {blocker} is in the way"),
        SightReason::HiddenByVolume => return format!("volume {blocker} dims it too much"),
        SightReason::TooDark => "it is too dark",
        SightReason::TooHazy => "the air is too hazy",
        SightReason::TooPeripheral => "it would show only to a straight look",
        SightReason::TooFaint => "it is too small or faint for its distance",
        SightReason::Unattended if is_ignored => "its task ignores such things",
        SightReason::Unattended => "it is visible, but attention is elsewhere",
        SightReason::Dazzled if row.blocker.is_some() => {
            return format!("light {blocker} dazzles it");
        }
        SightReason::Dazzled => "the sun dazzles it",
        SightReason::Unadapted => "its eyes are not yet used to the dark",
        SightReason::Camouflaged => "it blends into its background",
    };
    text.into()
}

pub fn of_sight(row: &Sighting, awareness: f64, is_ignored: bool, frame: Frame) -> String {
    let Sighting { agent, entity, kind, .. } = row;
    let verdict = match row.level {
        Level::Unseen if row.reason == SightReason::Unattended && awareness == 1.0 => {
            format!(
                "sees entity {entity}, which it has noticed before, and attends to other things"
            )
        }
        Level::Unseen => format!("does not see entity {entity}: {}", hindrance(row, is_ignored)),
        _ if row.reason == SightReason::Touching => {
            format!("feels entity {entity}, which is within reach")
        }
        Level::Detected => format!("sees entity {entity}, but cannot tell what it is"),
        _ if kind.is_empty() => format!("sees entity {entity} clearly"),
        _ => format!("sees entity {entity}, and knows it as {kind:?}"),
    };
    let meter = match awareness {
        0.0 | 1.0 => String::new(),
        _ => format!(" Its awareness is at {:.0}%.", (100.0 * awareness).min(99.0)),
    };
    format!(
        "Agent {agent} {verdict}. The entity is {:.1} m away, {:.0}° from the gaze, {:.0}% exposed, and in {}.{meter}",
        frame.length_in(row.distance),
        row.eccentricity,
        100.0 * row.exposure,
        lux(row.illuminance),
    )
}

pub fn of_sound(row: &Hearing, heard_of: &HeardOf, agent: &Agent) -> String {
    let (sound, masker) = (row.sound, row.masker.unwrap_or_default());
    let obstacle = match row.reason {
        _ if heard_of.was_noticed => None,
        HearingReason::Heard if heard_of.is_ignored => Some("its task ignores such sounds".into()),
        HearingReason::Heard if heard_of.arrives_in_s > 0.0 => {
            Some(format!("it is still on its way, and arrives in {:.2} s", heard_of.arrives_in_s))
        }
        HearingReason::Heard if row.noticed => None,
        HearingReason::Heard => Some(format!(
            "it is audible, but short of the {:.0} dB over the threshold that it takes to be noticed",
            agent.notice_margin
        )),
        HearingReason::OwnSound => return format!("Sound {sound} is agent {}'s own.", agent.id),
        HearingReason::OutOfRange => {
            return format!("Sound {sound} is beyond agent {}'s hearing range.", agent.id);
        }
        HearingReason::OutsideHearing => Some("its pitch is outside the range of hearing".into()),
        HearingReason::Muffled => Some("what is in the way muffles it".into()),
        HearingReason::TooQuiet => Some("it is too quiet, even for silence".into()),
        HearingReason::MaskedByAmbient => Some("the background noise covers it".into()),
        HearingReason::MaskedBySound => Some(format!("sound {masker} covers it")),
        HearingReason::Refracted => Some("the wind or weather bends it away".into()),
    };
    let verdict = match obstacle {
        None => format!("has heard sound {sound}"),
        Some(obstacle) => format!("has not noticed sound {sound}: {obstacle}"),
    };
    let side = if row.margin < 0.0 { "below" } else { "above" };
    format!(
        "Agent {} {verdict}. Where it is now, the sound has {:.0} dB, which is {:.0} dB {side} the threshold.",
        agent.id,
        row.level,
        row.margin.abs(),
    )
}

pub fn of_memory(record: &Recollection, agent: &Agent, frame: Frame) -> String {
    let distance_m = (frame.vector_in(record.predicted) - frame.vector_in(agent.position)).norm();
    let (what, sensed) = match record.sensor {
        Sensor::Sight => ("entity", "seen"),
        _ => ("sound", "heard"),
    };
    let by = record.teller.map_or(String::new(), |teller| format!(" by agent {teller}"));
    let when =
        if record.age == 0.0 { "just now".into() } else { format!("{:.1} s ago", record.age) };
    format!(
        "Agent {} remembers {what} {}, {sensed}{by} {when}, and places it {distance_m:.1} m away.",
        agent.id, record.subject
    )
}
