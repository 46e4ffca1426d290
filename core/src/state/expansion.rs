//! Counts the memory that a state would take, before it is decoded. An empty row is two bytes in a
//! state and hundreds in memory, so its length alone does not bound that.
//!
//! The constants are Limen's own.

use prost::encoding::{DecodeContext, WireType, decode_key, decode_varint, skip_field};

use crate::base::error::{Result, invalid};
use crate::state::saved;

/// The states of one call may take this much, however short they are.
const ASSURED_BYTES: usize = 128 << 20;
/// And this many times their length besides.
const MOST_EXPANSION: usize = 16;
/// A real mind may be empty, so this many are not counted. A request can list as many agents.
const ASSURED_MINDS: usize = 1_000_000;

/// A field of the saved form that is allocated by itself, or has such fields.
struct Field {
    tag: u32,
    /// Zero where it lies within its parent.
    bytes: usize,
    fields: &'static [Field],
}

const fn allocated<T>(tag: u32, fields: &'static [Field]) -> Field {
    Field { tag, bytes: size_of::<T>(), fields }
}

const fn inline(tag: u32, fields: &'static [Field]) -> Field {
    Field { tag, bytes: 0, fields }
}

const TRACK: &[Field] = &[allocated::<saved::Fact>(10, &[])];
const MEMORY: &[Field] =
    &[allocated::<saved::Track>(4, TRACK), allocated::<saved::Track>(5, TRACK)];
const ENCOUNTER: &[Field] = &[allocated::<saved::Afterimage>(15, &[inline(1, TRACK)])];
const ATTENTION: &[Field] =
    &[allocated::<saved::Encounter>(2, ENCOUNTER), allocated::<saved::KnownGroup>(3, &[])];
const MIND: &[Field] = &[
    inline(1, MEMORY),
    inline(3, ATTENTION),
    inline(4, &[allocated::<saved::Fixation>(5, &[])]),
    allocated::<saved::PendingSound>(
        5,
        &[allocated::<saved::FiniteSound>(3, &[]), allocated::<saved::Route>(9, &[])],
    ),
    allocated::<saved::Hearsay>(6, &[inline(2, TRACK)]),
    allocated::<saved::KeptLoss>(11, &[]),
    allocated::<saved::Habit>(12, &[]),
    allocated::<saved::Track>(17, TRACK),
    allocated::<saved::Unease>(18, &[]),
];
const WORLD: &[Field] = &[
    allocated::<saved::Emitter>(3, &[allocated::<saved::Place>(6, &[])]),
    allocated::<saved::Flash>(4, &[]),
];
/// An entry of a map has its value under the tag 2.
const STATE: &[Field] = &[
    allocated::<saved::Mind>(1, &[inline(2, MIND)]),
    allocated::<saved::World>(2, &[inline(2, WORLD)]),
];

/// Refuses the protobufs of states that hold far more rows than real ones of their length.
pub fn check_expansion(bodies: &[&[u8]]) -> Result<()> {
    let length: usize = bodies.iter().map(|body| body.len()).sum();
    let most_bytes = ASSURED_BYTES + MOST_EXPANSION * length;
    // No row is shorter than two bytes or larger than a mind, so short states need no counting.
    if length / 2 * size_of::<saved::Mind>() <= most_bytes {
        return Ok(());
    }
    let total = |fields: &[Field]| {
        let mut bytes = 0;
        bodies.iter().copied().for_each(|mut body| _ = count(fields, &mut body, 0, &mut bytes));
        bytes
    };
    let minds_bytes = total(&[allocated::<saved::Mind>(1, &[])]);
    if total(STATE) > most_bytes + minds_bytes.min(ASSURED_MINDS * size_of::<saved::Mind>()) {
        return Err(invalid(format_args!(
            "has too many empty rows: {length} bytes would take over {most_bytes} in memory"
        )));
    }
    Ok(())
}

/// Reads a message from `input`, until `rest` of that is left. It stops at damage only where the
/// decoder would, which reads a row to its stated length even if its parent ends sooner.
fn count(fields: &[Field], input: &mut &[u8], rest: usize, bytes: &mut usize) -> Option<()> {
    while input.len() > rest {
        let (tag, wire_type) = decode_key(input).ok()?;
        match fields.iter().find(|it| it.tag == tag && wire_type == WireType::LengthDelimited) {
            Some(field) => {
                let length = decode_varint(input).ok()?.try_into().ok()?;
                *bytes += field.bytes;
                count(field.fields, input, input.len().checked_sub(length)?, bytes)?;
            }
            None => skip_field(wire_type, tag, input, DecodeContext::default()).ok()?,
        }
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    /// The tag of each field that is allocated, with the size of its rows.
    fn collect(fields: &[Field], found: &mut BTreeSet<(u32, usize)>) {
        for field in fields {
            assert!(field.bytes <= size_of::<saved::Mind>());
            found.extend((field.bytes > 0).then_some((field.tag, field.bytes)));
            collect(field.fields, found);
        }
    }

    #[test]
    fn every_list_and_box_of_the_saved_form_is_counted() {
        let source = concat!(
            include_str!("saved/attention.rs"),
            include_str!("saved/gaze.rs"),
            include_str!("saved/memory.rs"),
            include_str!("saved/mod.rs"),
            include_str!("saved/sounds.rs"),
            include_str!("saved/world.rs"),
        );
        let kinds = ["(message, repeated", "(string, repeated", "boxed, tag", "(btree_map"];
        let mut counted = BTreeSet::new();
        collect(STATE, &mut counted);
        assert_eq!(counted.len(), kinds.iter().map(|it| source.matches(it).count()).sum::<usize>());
    }
}
