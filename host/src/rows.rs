//! Counts a request's listed messages before it is decoded. An empty agent is two bytes on the
//! wire and hundreds in memory, so a limit on bytes alone does not bound a request.

use prost::encoding::{DecodeContext, WireType, decode_key, decode_varint, skip_field};
use prost_types::field_descriptor_proto::Type;

use crate::schema::fields_of;

/// Whether an encoded `message` has more than `most` rows. Damage is left for the decoder to name.
pub fn protobuf_exceeds(message: &str, mut bytes: &[u8], most: usize) -> bool {
    let mut rows = 0;
    // A row takes at least two bytes, so most requests need no counting.
    if bytes.len() / 2 > most {
        count(message, &mut bytes, 0, &mut rows, most);
    }
    rows > most
}

/// Reads until `rest` is left. Like the decoder, it reads a message to its stated length even if
/// its parent ends sooner.
fn count(
    message: &str,
    bytes: &mut &[u8],
    rest: usize,
    rows: &mut usize,
    most: usize,
) -> Option<()> {
    let fields = fields_of(message);
    while bytes.len() > rest && *rows <= most {
        let (number, wire_type) = decode_key(bytes).ok()?;
        let nested = || fields.iter().find(|it| it.number == number && it.kind == Type::Message);
        match (wire_type == WireType::LengthDelimited).then(nested).flatten() {
            Some(field) => {
                let length = decode_varint(bytes).ok()?.try_into().ok()?;
                *rows += usize::from(field.is_list);
                if length > 0 {
                    count(&field.type_name, bytes, bytes.len().checked_sub(length)?, rows, most)?;
                }
            }
            None => skip_field(wire_type, number, bytes, DecodeContext::default()).ok()?,
        }
    }
    Some(())
}

/// The same for JSON, where a row is an object that follows `[` or `,`.
pub fn json_exceeds(bytes: &[u8], most: usize) -> bool {
    let (mut rest, mut rows) = (bytes, 0);
    while bytes.len() / 3 > most
        && rows <= most
        && let Some(at) = memchr::memchr(b'{', rest)
    {
        rows += usize::from(matches!(rest[..at].trim_ascii_end().last(), Some(b'[' | b',')));
        rest = &rest[at + 1..];
    }
    rows > most
}

#[cfg(test)]
mod tests {
    use limen_proto::v1::{
        EntitySpec, EnvironmentSpec, PerceiveRequest, PerceiveStreamRequest, SeeRequest, Xyz,
    };
    use prost::Message;

    use super::*;

    #[test]
    fn both_encodings_count_rows_at_any_depth_and_nothing_else() {
        let entity = EntitySpec {
            position: Some(Xyz::default()),
            attributes: vec![Default::default(); 2],
            ..Default::default()
        };
        let request = SeeRequest { entities: vec![entity; 3], ..Default::default() };
        let json = serde_json::to_vec_pretty(&request).unwrap();
        for (most, exceeds) in [(8, true), (9, false)] {
            assert_eq!(protobuf_exceeds("SeeRequest", &request.encode_to_vec(), most), exceeds);
            assert_eq!(json_exceeds(&json, most), exceeds);
        }
    }

    #[test]
    fn rows_count_even_past_the_stated_end_of_their_parent() {
        let boxes = vec![Default::default(); 9];
        let environment = Some(EnvironmentSpec { boxes, ..Default::default() });
        let tick = Some(PerceiveRequest { environment, ..Default::default() });
        let mut bytes = PerceiveStreamRequest { tick, ..Default::default() }.encode_to_vec();
        bytes[1] = 2;
        assert!(protobuf_exceeds("PerceiveStreamRequest", &bytes, 8));
    }
}
