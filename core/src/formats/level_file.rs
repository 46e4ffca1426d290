//! Reads a level file in any of the known formats.

use super::mesh::{Buffer, Tag, TaggedTriangle};
use super::obj::read_obj;
use super::text::decode_text;
use crate::base::error::{Result, invalid};
use crate::base::limits::Limits;
use crate::formats::gltf::{read_gltf, split_gltf};

/// Reads glTF, GLB or OBJ, whichever the bytes are. `tag` is asked about each name in the file.
pub fn read_level_file(
    bytes: &[u8],
    buffers: &[Buffer],
    tag: &mut dyn FnMut(&str) -> Tag,
    limits: &Limits,
) -> Result<Vec<TaggedTriangle>> {
    let triangles = match split_gltf(bytes)? {
        Some(file) => read_gltf(&file, buffers, tag, limits)?,
        None => read_obj(&decode_text(bytes)?, tag, limits)?,
    };
    if triangles.is_empty() {
        return Err(invalid("holds no triangles; it may be cut short, or not glTF, GLB or OBJ"));
    }
    Ok(triangles)
}
