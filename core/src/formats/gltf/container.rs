//! glTF 2.0 and GLB: the container and its buffers.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use super::accessor::Data;
use super::materials::finish_of;
use super::nodes::flatten_nodes;
use super::schema::{BufferSpec, Document};
use crate::base::error::{Result, invalid};
use crate::base::limits::Limits;
use crate::formats::mesh::{Buffer, LevelFile, Tag};
use crate::formats::text::decode_text;

const COMPRESSIONS: [&str; 3] =
    ["KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression"];
const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

pub struct File<'a> {
    document: Document,
    binary_chunk: Option<&'a [u8]>,
}

/// None where the bytes are neither GLB nor JSON.
pub fn split_gltf(bytes: &[u8]) -> Result<Option<File<'_>>> {
    let is_glb = bytes.starts_with(b"glTF");
    let (json, binary_chunk) = if is_glb { glb_chunks(bytes)? } else { (bytes, None) };
    let json = decode_text(json)?;
    if !is_glb && !json.trim_start().starts_with('{') {
        return Ok(None);
    }
    let document: Document =
        serde_json::from_str(json.trim_end_matches('\0')).map_err(|error| {
            let state = if error.is_eof() { "is cut short" } else { "is not valid glTF 2.0" };
            invalid(format_args!("{state}: {error}"))
        })?;
    if !document.asset.version.starts_with('2') {
        return Err(invalid(format_args!(
            "is glTF {:.20}; only 2.0 is read",
            document.asset.version
        )));
    }
    if let Some(name) =
        document.extensions_required.iter().find(|name| COMPRESSIONS.contains(&name.as_str()))
    {
        return Err(invalid(format_args!(
            "needs {name}; export the level without mesh compression"
        )));
    }
    Ok(Some(File { document, binary_chunk }))
}

fn glb_chunks(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let cut_short =
        || invalid(format_args!("is cut short: the GLB ends after {} bytes", bytes.len()));
    let word = |at: usize| {
        let word = bytes.get(at..).and_then(<[u8]>::first_chunk).ok_or_else(cut_short)?;
        Ok(u32::from_le_bytes(*word) as usize)
    };
    let chunk = |at: usize| -> Result<&[u8]> {
        let length = word(at)?;
        bytes.get(at + 8..).and_then(|rest| rest.get(..length)).ok_or_else(cut_short)
    };
    if word(4)? != 2 {
        return Err(invalid(format_args!("is GLB version {}; only 2 is read", word(4)?)));
    }
    if word(8)? > bytes.len() {
        return Err(cut_short());
    }
    let json = chunk(12)?;
    let next = 20 + json.len();
    let has_binary = bytes.get(next + 4..next + 8) == Some(b"BIN\0");
    Ok((json, has_binary.then(|| chunk(next)).transpose()?))
}

fn file_name(uri: &str) -> Option<Cow<'_, str>> {
    (!uri.starts_with("data:"))
        .then(|| percent_encoding::percent_decode_str(uri).decode_utf8_lossy())
}

impl File<'_> {
    pub fn buffer_names(&self) -> Vec<String> {
        let uris = self.document.buffers.iter().filter_map(|buffer| buffer.uri.as_deref());
        let mut names: Vec<String> = uris.filter_map(file_name).map(String::from).collect();
        names.sort();
        names.dedup();
        names
    }
}

pub fn read_gltf(
    file: &File,
    given: &[Buffer],
    tag: &mut dyn FnMut(&str) -> Tag,
    limits: &Limits,
) -> Result<LevelFile> {
    let given: std::collections::HashMap<_, _> =
        given.iter().map(|buffer| (buffer.name.as_str(), &buffer.data)).collect();
    let contents = |(index, buffer): (usize, &BufferSpec)| {
        let Some(uri) = &buffer.uri else {
            return Ok(Cow::Borrowed(file.binary_chunk.filter(|_| index == 0).unwrap_or_default()));
        };
        if let Some(name) = file_name(uri) {
            let data = given.get(name.as_ref()).map(|data| Cow::Borrowed(data.as_slice()));
            return data.ok_or_else(|| {
                invalid(format_args!("names the buffer {name:?}, which was not given with it"))
            });
        }
        let data = uri.split_once(";base64,").and_then(|(_, data)| BASE64.decode(data).ok());
        data.map(Cow::Owned)
            .ok_or_else(|| invalid(format_args!("buffer {index} is not valid base64")))
    };
    let buffers =
        file.document.buffers.iter().enumerate().map(contents).collect::<Result<Vec<_>>>()?;
    let materials = file.document.materials.iter().enumerate();
    Ok(LevelFile {
        triangles: flatten_nodes(&Data { document: &file.document, buffers }, tag, limits)?,
        finishes: materials.map(|(index, material)| finish_of(index, material)).collect(),
    })
}
