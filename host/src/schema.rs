//! What must be known of the schema to read a request before it is decoded.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use prost::Message;
use prost_types::field_descriptor_proto::{Label, Type};
use prost_types::{EnumDescriptorProto, FieldDescriptorProto, FileDescriptorSet};

pub struct Field {
    pub number: u32,
    pub name: String,
    pub json_name: String,
    pub kind: Type,
    /// Of its message or enum, if it is one.
    pub type_name: String,
    pub is_list: bool,
}

#[derive(Default)]
struct Schema {
    messages: BTreeMap<String, Vec<Field>>,
    enums: BTreeMap<String, Vec<(String, i32)>>,
}

static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
    let mut schema = Schema::default();
    for file in FileDescriptorSet::decode(limen_proto::DESCRIPTORS).unwrap_or_default().file {
        for message in &file.message_type {
            let fields = message.field.iter().map(field).collect();
            schema.messages.insert(message.name().to_owned(), fields);
        }
        schema.enums.extend(file.enum_type.iter().map(|it| (it.name().to_owned(), values(it))));
    }
    schema
});

fn field(described: &FieldDescriptorProto) -> Field {
    Field {
        number: described.number() as u32,
        name: described.name().to_owned(),
        json_name: described.json_name().to_owned(),
        kind: described.r#type(),
        type_name: described.type_name().trim_start_matches(".limen.v1.").to_owned(),
        is_list: described.label() == Label::Repeated,
    }
}

fn values(described: &EnumDescriptorProto) -> Vec<(String, i32)> {
    described.value.iter().map(|value| (value.name().to_owned(), value.number())).collect()
}

pub fn fields_of(message: &str) -> &'static [Field] {
    SCHEMA.messages.get(message).map_or(&[], Vec::as_slice)
}

/// The names and numbers of an enum.
pub fn values_of(name: &str) -> &'static [(String, i32)] {
    SCHEMA.enums.get(name).map_or(&[], Vec::as_slice)
}
