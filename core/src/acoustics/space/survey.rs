//! Finds each tile's survey in the cache, by what the tile holds, or else makes it.

use std::sync::Arc;

use super::enclosure::ESCAPE_M;
use super::graph::TileGraph;
use super::octree::TILE;
use super::seams::Neighbourhood;
use super::tile::Tile;
use super::tiling::{MARGIN_M, TileId, Tiling};
use crate::geometry::{Bounds, Vec3};
use crate::scene::{Derived, Key, PlacedScenes};

/// Raise this when the survey of any level changes, so that files of the old one are not used.
const REVISION: f64 = 2.0;

/// The survey of one request's scenes.
pub struct Survey<'a> {
    pub tiling: Tiling<'a>,
}

pub struct SurveyedTile {
    pub id: TileId,
    /// Where the tile's own frame is in the world.
    pub origin: Vec3,
    pub tile: Arc<Tile>,
    pub graph: Arc<TileGraph>,
    site: Arc<Site>,
    joint: Arc<Joint>,
}

/// Where a tile stands among the others.
struct Site {
    neighbours: Vec<TileId>,
    /// Those that take part of it, in its frame.
    others: Vec<Bounds>,
    tile_key: Key,
}

struct Joint {
    graph_key: Key,
}

impl Derived for Site {
    fn bytes(&self) -> usize {
        size_of_val(self.neighbours.as_slice()) + size_of_val(self.others.as_slice())
    }
}

impl Derived for Joint {
    fn bytes(&self) -> usize {
        0
    }
}

impl SurveyedTile {
    /// The tile that an [`InTile`](super::InTile) of this one means.
    pub fn named(&self, tile: u32) -> TileId {
        tile.checked_sub(1).map_or(self.id, |it| self.site.neighbours[it as usize])
    }

    pub fn named_count(&self) -> usize {
        1 + self.site.neighbours.len()
    }

    /// Stands for all that the tile and its graph were made from.
    pub fn key(&self) -> Key {
        self.joint.graph_key
    }

    pub fn bytes(&self) -> usize {
        self.tile.bytes() + self.graph.bytes()
    }
}

impl<'a> Survey<'a> {
    pub fn new(scenes: &'a PlacedScenes) -> Self {
        Self { tiling: Tiling::new(scenes, scenes.cache.for_one_call()) }
    }

    fn site(&self, id: TileId) -> Arc<Site> {
        self.tiling.noted("site", id, || {
            let neighbours = self.tiling.neighbours(id);
            let earlier = neighbours.iter().filter(|&&other| other < id);
            let mut others =
                Vec::from_iter(earlier.map(|&it| TILE.shifted(self.tiling.offset(id, it))));
            others.retain(|other| other.intersection(&TILE).size().min() > 0.0);
            let key = Key::named(concat!("tile ", env!("CARGO_PKG_VERSION"))).numbers([REVISION]);
            let key = key.key(self.tiling.excerpt(id, &TILE.grown(MARGIN_M)).key());
            let corners = others.iter().flat_map(|other| <[f64; 3]>::from(other.low));
            Site { tile_key: key.numbers(corners).finish(), neighbours, others }
        })
    }

    /// The inside of a tile, for which nothing else need be built.
    pub fn tile(&self, id: TileId) -> Arc<Tile> {
        self.tile_at(id, &self.site(id))
    }

    fn tile_at(&self, id: TileId, site: &Site) -> Arc<Tile> {
        self.tiling.cache.stored(site.tile_key, || {
            let scenes = self.tiling.excerpt(id, &TILE.grown(MARGIN_M));
            Tile::new(&scenes.colliders(None), &site.others)
        })
    }

    pub fn surveyed(&self, id: TileId) -> SurveyedTile {
        let (site, tiling) = (self.site(id), &self.tiling);
        let all = || [id].into_iter().chain(site.neighbours.iter().copied());
        let surroundings = || tiling.excerpt(id, &TILE.grown(ESCAPE_M));
        let joint = tiling.noted("joint", id, || {
            let key = all().fold(Key::named("graph").key(surroundings().key()), |key, it| {
                key.key(self.site(it).tile_key).numbers(<[f64; 3]>::from(tiling.offset(id, it)))
            });
            Joint { graph_key: key.finish() }
        });
        let graph = tiling.cache.stored(joint.graph_key, || {
            let tiles: Vec<_> = all().map(|it| (self.tile(it), tiling.offset(id, it))).collect();
            let around =
                Neighbourhood(tiles.iter().map(|(tile, offset)| (&**tile, *offset)).collect());
            TileGraph::new(&surroundings().colliders(None), &around)
        });
        SurveyedTile {
            id,
            origin: tiling.origin(id),
            tile: self.tile_at(id, &site),
            graph,
            site,
            joint,
        }
    }
}
