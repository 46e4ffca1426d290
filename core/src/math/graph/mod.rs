//! Compact graphs, and searches through them.

mod dijkstra;
mod lists;
mod paged;
mod union_find;

pub use dijkstra::Dijkstra;
pub use lists::{AdjacencyLists, NONE};
pub use union_find::UnionFind;
