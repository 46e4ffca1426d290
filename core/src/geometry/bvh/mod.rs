//! An eight-wide bounding volume hierarchy (BVH) over triangles, and the queries on it.

mod batch;
mod build;
mod occlusion_cull;
mod packet;
mod sah;
mod traversal;
mod tree;
mod window;

pub use batch::{BATCH_RAYS, NO_LEAF, RayBatch};
pub use occlusion_cull::{BATCH_SIZE, OccludeeBatch, Occluder};
pub use packet::{ALL_RAYS, PACKET_RAYS, Packet, PacketHit, RayPattern};
pub use traversal::Hit;
pub use tree::{Bvh, Face, TriangleId};
pub use window::GRAZING_M;
