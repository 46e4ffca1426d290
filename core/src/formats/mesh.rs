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

/// A triangle in the file's own axes.
pub struct TaggedTriangle {
    pub corners: [[f64; 3]; 3],
    /// The lowest tag among the names of its material, mesh, node and that node's ancestors.
    pub tag: Tag,
}

pub type Tag = u16;

pub const UNTAGGED: Tag = Tag::MAX;
