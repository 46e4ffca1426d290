//! Reads a level file in any of the known formats, and names the formats that it cannot read.

use super::mesh::{Buffer, LevelFile, Tag};
use super::obj::read_obj;
use super::text::decode_text;
use crate::base::error::{Error, Result, invalid};
use crate::base::limits::Limits;
use crate::formats::gltf::{read_gltf, split_gltf};

const EXPORT: &str = "export it as GLB, as Blender can";
const EXPORT_OR_PYTHON: &str =
    "export it as GLB, or read it with Python's Scene.load from a file with the usual ending";
/// A format's mark is looked for in this many bytes.
const HEAD_BYTES: usize = 1024;

/// Reads glTF, GLB or OBJ, whichever the bytes are. `tag` is asked about each name in the file.
pub fn read_level_file(
    bytes: &[u8],
    buffers: &[Buffer],
    tag: &mut dyn FnMut(&str) -> Tag,
    limits: &Limits,
) -> Result<LevelFile> {
    let level = split_gltf(bytes).and_then(|gltf| match gltf {
        Some(file) => read_gltf(&file, buffers, tag, limits),
        None => Ok(LevelFile {
            triangles: read_obj(&decode_text(bytes)?, tag, limits)?,
            finishes: Vec::new(),
        }),
    });
    level.map_err(|error| naming_the_format(bytes, error))
}

/// The files that must be given with a level. Textures are not among them.
pub fn buffer_names(bytes: &[u8]) -> Result<Vec<String>> {
    let gltf = split_gltf(bytes).map_err(|error| naming_the_format(bytes, error))?;
    Ok(gltf.map(|file| file.buffer_names()).unwrap_or_default())
}

/// `error`, unless the bytes are of another format.
fn naming_the_format(bytes: &[u8], error: Error) -> Error {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(HEAD_BYTES)]);
    let head = head.trim_start_matches(['\u{feff}', ' ', '\r', '\n']);
    let starts = |marks: &[&str]| marks.iter().any(|mark| head.starts_with(mark));
    let (format, advice) = if starts(&["Kaydara FBX", "; FBX", "FBXHeaderExtension"]) {
        ("FBX", EXPORT)
    } else if starts(&["#usda", "PXR-USDC"]) || starts(&["PK\x03\x04"]) && head.contains(".usd") {
        ("USD", EXPORT)
    } else if starts(&["BLENDER"]) {
        ("a Blender file", EXPORT)
    } else if starts(&["ply\n", "ply\r"]) {
        ("PLY", EXPORT_OR_PYTHON)
    } else if starts(&["solid"]) || is_binary_stl(bytes) {
        ("STL", EXPORT_OR_PYTHON)
    } else if starts(&["<"]) && head.contains("<COLLADA") {
        ("COLLADA", EXPORT_OR_PYTHON)
    } else {
        return error;
    };
    invalid(format_args!("is {format}, not glTF, GLB or OBJ; {advice}"))
}

/// It has no mark: only a header of 80 bytes, a count, and 50 bytes for each triangle.
fn is_binary_stl(bytes: &[u8]) -> bool {
    let body = bytes.get(80..).and_then(<[u8]>::split_first_chunk);
    body.is_some_and(|(count, rest)| {
        rest.len() as u64 == 50 * u64::from(u32::from_le_bytes(*count))
    })
}
