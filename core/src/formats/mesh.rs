//! What the readers of level files take and give.

use crate::base::reflect::record;
use crate::base::validate::text;

record! {
    /// A file that a glTF names, such as `level.bin`.
    pub struct Buffer {
        /// As the glTF gives it, with percent escapes decoded.
        name: String => text;
        /// The file's contents.
        data: Vec<u8>;
    }
}

pub struct LevelFile {
    pub triangles: Vec<TaggedTriangle>,
    pub finishes: Vec<Finish>,
}

/// How one of a file's own materials looks.
pub struct Finish {
    pub name: String,
    /// The share of contrast that passes it.
    pub transparency: f64,
    /// Where there is one, `transparency` is a guess.
    pub texture: Option<AlphaTexture>,
}

/// How a texture decides which parts of a surface are there.
#[derive(Clone, Copy, PartialEq)]
pub enum AlphaTexture {
    CutOut,
    Blended,
}

/// A triangle in the file's own axes.
pub struct TaggedTriangle {
    pub corners: [[f64; 3]; 3],
    /// The lowest tag among the names of its material, mesh, node and that node's ancestors.
    pub tag: Tag,
    /// An index into the file's `finishes`.
    pub finish: Option<u32>,
}

pub type Tag = u16;

pub const UNTAGGED: Tag = Tag::MAX;
