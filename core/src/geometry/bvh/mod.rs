//! An eight-wide bounding volume hierarchy (BVH) over triangles, and the queries on it.

mod build;
mod occlusion_cull;
mod packet;
mod sah;
mod traversal;
mod tree;
mod window;

pub use occlusion_cull::{BATCH_SIZE, OccludeeBatch, Occluder};
pub use packet::{ALL_RAYS, PACKET_RAYS, Packet, PacketHit, TARGET_INSET, TargetOffsets};
pub use tree::{Bvh, Face, TriangleId};
pub use window::GRAZING_M;
