//! Turns the bytes of level and audio files into triangles and samples. Nothing here opens a path.

mod audio;
pub mod gltf;
mod level_file;
mod mesh;
mod obj;
mod text;

pub use audio::{Recording, read_audio, read_audio_instead_of};
pub use level_file::read_level_file;
pub use mesh::{Buffer, Tag, UNTAGGED};
