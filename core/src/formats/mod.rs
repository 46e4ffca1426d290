//! Turns the bytes of level and audio files into triangles and samples. Nothing here opens a path.

mod audio;
mod gltf;
mod level_file;
mod mesh;
mod obj;
mod text;
mod wav;

pub use audio::{Recording, read_audio, read_audio_instead_of};
pub use level_file::{buffer_names, read_level_file};
pub use mesh::{AlphaTexture, Buffer, Finish, Tag, UNTAGGED};
