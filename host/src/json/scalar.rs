//! The forms that protobuf's JSON mapping allows for one value, and that value's encoding.

use std::ops::RangeInclusive;

use base64::Engine;
use base64::alphabet::{STANDARD, URL_SAFE};
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use prost::encoding::{WireType, encode_varint};
use prost_types::field_descriptor_proto::Type;

use crate::schema::{Field, values_of};

const ANY_PADDING: GeneralPurposeConfig =
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent);
const BASE64: GeneralPurpose = GeneralPurpose::new(&STANDARD, ANY_PADDING);
const BASE64_FOR_URLS: GeneralPurpose = GeneralPurpose::new(&URL_SAFE, ANY_PADDING);

/// A value as JSON wrote it.
#[derive(Clone, Copy)]
pub enum Scalar<'a> {
    Bool(bool),
    Whole(i128),
    Real(f64),
    Text(&'a str),
}

impl Scalar<'_> {
    /// Appends the value, without a key. None if it is not one that `field` can hold.
    pub fn encode(self, field: &Field, out: &mut Vec<u8>) -> Option<()> {
        match (field.kind, self) {
            (Type::Double, _) => out.extend_from_slice(&self.real()?.to_le_bytes()),
            (Type::Bool, Self::Bool(value)) => out.push(value.into()),
            (Type::String, Self::Text(text)) => delimit(text.as_bytes(), out),
            (Type::Bytes, Self::Text(text)) => {
                let bytes = BASE64.decode(text).or_else(|_| BASE64_FOR_URLS.decode(text));
                delimit(&bytes.ok()?, out);
            }
            (Type::Enum, Self::Text(text)) if text.parse::<i32>().is_err() => {
                let (_, number) = values_of(&field.type_name).iter().find(|it| it.0 == text)?;
                encode_varint(*number as u64, out);
            }
            (kind, _) => {
                let (allowed, number) = (range(kind)?, self.whole()?);
                // A negative number is sent as its two's complement.
                encode_varint(allowed.contains(&number).then_some(number as u64)?, out);
            }
        }
        Some(())
    }

    fn real(self) -> Option<f64> {
        match self {
            Self::Bool(_) => None,
            Self::Whole(number) => Some(number as f64),
            Self::Real(number) => Some(number),
            Self::Text(text) => text.parse().ok(),
        }
    }

    /// Plain digits are exact. A number with a point or an exponent is read as a double.
    fn whole(self) -> Option<i128> {
        let exact = match self {
            Self::Whole(number) => Some(number),
            Self::Text(text) => text.parse().ok(),
            _ => None,
        };
        exact.or_else(|| self.real().filter(|it| it.fract() == 0.0).map(|it| it as i128))
    }
}

fn range(kind: Type) -> Option<RangeInclusive<i128>> {
    Some(match kind {
        Type::Int32 | Type::Enum => i32::MIN.into()..=i32::MAX.into(),
        Type::Int64 => i64::MIN.into()..=i64::MAX.into(),
        Type::Uint32 => 0..=u32::MAX.into(),
        Type::Uint64 => 0..=u64::MAX.into(),
        _ => return None,
    })
}

fn delimit(bytes: &[u8], out: &mut Vec<u8>) {
    encode_varint(bytes.len() as u64, out);
    out.extend_from_slice(bytes);
}

pub fn wire_type(kind: Type) -> WireType {
    match kind {
        Type::Double => WireType::SixtyFourBit,
        Type::String | Type::Bytes | Type::Message => WireType::LengthDelimited,
        _ => WireType::Varint,
    }
}

/// What one value of `field` must be, in words.
pub fn allowed(field: &Field) -> String {
    match (field.kind, range(field.kind)) {
        (Type::Enum, _) => {
            let names: Vec<&str> = values_of(&field.type_name).iter().map(|it| &*it.0).collect();
            format!("one of {}", names.join(", "))
        }
        (_, Some(range)) => format!("a whole number from {} to {}", range.start(), range.end()),
        (Type::Double, _) => "a number".to_owned(),
        (Type::Bool, _) => "true or false".to_owned(),
        (Type::String, _) => "a string".to_owned(),
        (Type::Bytes, _) => "a string in base64".to_owned(),
        _ => "an object".to_owned(),
    }
}
