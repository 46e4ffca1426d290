//! Rewrites a JSON request as protobuf while it is parsed, so that both end in one decoder.
//!
//! A tree of dynamic values, such as prost-reflect builds, takes 56 bytes for each number of a mesh.

use std::fmt;

use prost::encoding::{WireType, encode_key};
use prost_types::field_descriptor_proto::Type;
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use super::scalar::{Scalar, allowed, wire_type};
use crate::schema::{Field, fields_of};

/// A length is known only after its content, so it is given this much room, which holds 35 bits.
const LENGTH_BYTES: usize = 5;

/// The encoded `message`, or what is wrong with the JSON and in which field.
pub fn to_protobuf(message: &str, json: &[u8]) -> Result<Vec<u8>, String> {
    let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
    let (mut parser, mut out) = (serde_json::Deserializer::from_slice(json), Output::default());
    let request = Object { fields: fields_of(message), out: &mut out };
    match parser.deserialize_map(request).and_then(|()| parser.end()) {
        Ok(()) => Ok(out.bytes),
        Err(error) if out.fault.is_empty() || !error.is_data() => {
            Err(format!("the body is not a valid request: {error}"))
        }
        Err(error) => Err(format!("{}: {error}", out.fault.trim_start_matches('.'))),
    }
}

#[derive(Default)]
struct Output {
    bytes: Vec<u8>,
    /// The path to an error, which is written from its end as the error rises.
    fault: String,
}

impl Output {
    fn delimited<E>(&mut self, write: impl FnOnce(&mut Self) -> Result<(), E>) -> Result<(), E> {
        let start = self.bytes.len();
        self.bytes.extend_from_slice(&[0; LENGTH_BYTES]);
        write(self)?;
        let length = self.bytes.len() - start - LENGTH_BYTES;
        for place in 0..LENGTH_BYTES {
            let more = if place + 1 < LENGTH_BYTES { 0x80 } else { 0 };
            self.bytes[start + place] = (length >> (7 * place)) as u8 & 0x7f | more;
        }
        Ok(())
    }
}

/// The fields of one message.
struct Object<'a> {
    fields: &'static [Field],
    out: &'a mut Output,
}

impl<'de> Visitor<'de> for Object<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        let mut given = vec![false; self.fields.len()];
        while let Some(index) = entries.next_key_seed(Name(self.fields))? {
            let field = &self.fields[index];
            let written = match std::mem::replace(&mut given[index], true) {
                true => Err(Error::custom("is given twice")),
                false => entries.next_value_seed(Value { field, is_item: false, out: self.out }),
            };
            written.inspect_err(|_| self.out.fault.insert_str(0, &format!(".{}", field.name)))?;
        }
        Ok(())
    }
}

/// A key, which is read as the index of its field.
struct Name(&'static [Field]);

impl<'de> DeserializeSeed<'de> for Name {
    type Value = usize;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<usize, D::Error> {
        parser.deserialize_str(self)
    }
}

impl Visitor<'_> for Name {
    type Value = usize;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("the name of a field")
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<usize, E> {
        self.0.iter().position(|it| it.json_name == name || it.name == name).ok_or_else(|| {
            let known: Vec<&str> = self.0.iter().map(|field| &*field.name).collect();
            E::custom(format_args!("unknown field `{name:.60}`; expected {}", known.join(", ")))
        })
    }
}

/// The value of a field, or one item of its list.
struct Value<'a> {
    field: &'static Field,
    is_item: bool,
    out: &'a mut Output,
}

impl Value<'_> {
    fn wants_list(&self) -> bool {
        self.field.is_list && !self.is_item
    }

    /// A list of numbers has one key for all of them.
    fn is_packed(&self) -> bool {
        self.field.is_list && wire_type(self.field.kind) != WireType::LengthDelimited
    }

    fn refuse<E: Error>(&self, found: impl fmt::Display) -> E {
        E::custom(format_args!("must be {}, not {found}", self as &dyn serde::de::Expected))
    }

    fn scalar<E: Error>(self, value: Scalar) -> Result<(), E> {
        if !self.is_packed() {
            encode_key(self.field.number, wire_type(self.field.kind), &mut self.out.bytes);
        }
        if !self.wants_list() && value.encode(self.field, &mut self.out.bytes).is_some() {
            return Ok(());
        }
        Err(match value {
            Scalar::Bool(value) => self.refuse(value),
            Scalar::Whole(number) => self.refuse(number),
            Scalar::Real(number) => self.refuse(format_args!("{number:?}")),
            Scalar::Text(text) => self.refuse(format_args!("\"{text:.60}\"")),
        })
    }
}

impl<'de> DeserializeSeed<'de> for Value<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<(), D::Error> {
        parser.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Value<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.wants_list() {
            true => formatter.write_str("a list"),
            false => formatter.write_str(&allowed(self.field)),
        }
    }

    /// Null leaves a field unset, but a list cannot hold it.
    fn visit_unit<E: Error>(self) -> Result<(), E> {
        if self.is_item { Err(self.refuse("null")) } else { Ok(()) }
    }

    fn visit_bool<E: Error>(self, value: bool) -> Result<(), E> {
        self.scalar(Scalar::Bool(value))
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<(), E> {
        self.scalar(Scalar::Whole(number.into()))
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<(), E> {
        self.scalar(Scalar::Whole(number.into()))
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<(), E> {
        self.scalar(Scalar::Real(number))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<(), E> {
        self.scalar(Scalar::Text(text))
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<(), A::Error> {
        if self.wants_list() || self.field.kind != Type::Message {
            return Err(self.refuse("an object"));
        }
        let fields = fields_of(&self.field.type_name);
        encode_key(self.field.number, WireType::LengthDelimited, &mut self.out.bytes);
        self.out.delimited(|out| Object { fields, out }.visit_map(entries))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        if !self.wants_list() {
            return Err(self.refuse("a list"));
        }
        let field = self.field;
        let mut write_items = |out: &mut Output| {
            let mut row = 0usize;
            while let Some(()) = items
                .next_element_seed(Value { field, is_item: true, out })
                .inspect_err(|_| out.fault.insert_str(0, &format!("[{row}]")))?
            {
                row += 1;
            }
            Ok(())
        };
        if !self.is_packed() {
            return write_items(self.out);
        }
        encode_key(field.number, WireType::LengthDelimited, &mut self.out.bytes);
        self.out.delimited(write_items)
    }
}
