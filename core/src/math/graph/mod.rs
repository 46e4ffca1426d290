//! Compact graphs, and searches through them.

mod dijkstra;
mod lists;
mod paged;
mod union_find;

pub use dijkstra::{Dijkstra, Edge};
pub use lists::{AdjacencyLists, NONE};
pub use paged::Paged;
pub use union_find::UnionFind;
