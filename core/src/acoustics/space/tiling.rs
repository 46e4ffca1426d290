//! Decides where the tiles of a level lie.
//!
//! Each placed scene has a lattice of its own, which moves with it, so that nothing depends on the
//! origin or on scenes far away. It claims the tiles that its triangles come near, except on open
//! ground. Where two claims overlap, that of the earlier instance holds.
//!
//! The constants are Limen's own.

use std::sync::{Arc, OnceLock};

use super::octree::{STRADDLING_M, TILE, TILE_M};
use super::structure::{column, has_structure};
use crate::geometry::{Bounds, Vec3};
use crate::scene::{Derived, Instance, Key, PlacedScenes, SceneCache};

/// A triangle concerns the tiles within this distance, so that there is air on both its sides.
pub const MARGIN_M: f64 = 2.0;
/// A corner of the lattice. It keeps the cells' centres and faces off the round coordinates at
/// which walls stand, and a building at the origin within one tile.
const LATTICE_M: Vec3 = Vec3::new(-5.962_890_625, -5.947_265_625, -7.938_476_562_5);
/// A smaller scene is a prop or a piece of a kit, which claims only what no other has.
const PIECE_M: f64 = TILE_M / 2.0;
const FURTHEST_INDEX: f64 = (1 << 30) as f64;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TileId {
    instance: u32,
    index: [i32; 3],
}

pub struct Tiling<'a> {
    scenes: &'a PlacedScenes,
    pub cache: SceneCache,
    placement: OnceLock<Key>,
    pieces: OnceLock<Arc<PieceClaims>>,
}

struct Verdict(bool);

/// In order.
struct PieceClaims(Vec<TileId>);

impl Derived for Verdict {
    fn bytes(&self) -> usize {
        0
    }
}

impl Derived for PieceClaims {
    fn bytes(&self) -> usize {
        size_of_val(self.0.as_slice())
    }
}

impl TileId {
    /// Of its low corner, from where its scene is placed.
    fn offset(self) -> Vec3 {
        LATTICE_M + Vec3::from(self.index.map(f64::from)) * TILE_M
    }
}

impl<'a> Tiling<'a> {
    pub fn new(scenes: &'a PlacedScenes, cache: SceneCache) -> Self {
        Self { scenes, cache, placement: OnceLock::new(), pieces: OnceLock::new() }
    }

    fn instance(&self, id: TileId) -> &Instance {
        &self.scenes.instances()[id.instance as usize]
    }

    /// Where a tile's own frame is in the world.
    pub fn origin(&self, id: TileId) -> Vec3 {
        self.instance(id).position + id.offset()
    }

    pub fn bounds(&self, id: TileId) -> Bounds {
        TILE.shifted(self.origin(id))
    }

    /// Where `other` is in the frame of `id`. It is the same wherever the world's origin is.
    pub fn offset(&self, id: TileId, other: TileId) -> Vec3 {
        self.instance(other).offset_from(self.instance(id)) + (other.offset() - id.offset())
    }

    /// The scenes within `bounds` of a tile's frame, in that frame.
    pub fn excerpt(&self, id: TileId, bounds: &Bounds) -> PlacedScenes {
        self.scenes.excerpt(id.instance as usize, id.offset(), bounds)
    }

    fn placement(&self) -> Key {
        *self.placement.get_or_init(|| self.scenes.key())
    }

    /// Keeps something small about a tile, for as long as the scenes are placed just so.
    pub fn noted<T: Derived>(&self, name: &str, id: TileId, find: impl FnOnce() -> T) -> Arc<T> {
        let numbers = id.index.map(f64::from).into_iter().chain([f64::from(id.instance)]);
        self.cache.derived(Key::named(name).key(self.placement()).numbers(numbers).finish(), find)
    }

    /// Whether there is something to survey within `bounds` of a tile's frame, and its scene is there.
    fn has_work(&self, id: TileId, bounds: &Bounds) -> bool {
        let (instance, bounds) = (self.instance(id), bounds.grown(MARGIN_M));
        instance.seen_from(instance, id.offset()).reaches_into(&bounds) && {
            let scenes = self.excerpt(id, &column(&bounds));
            let key =
                Key::named("structure").key(scenes.key()).numbers(bounds.high.iter().copied());
            let judge = || Verdict(has_structure(&scenes.colliders(None), &bounds));
            self.cache.derived(key.finish(), judge).0
        }
    }

    fn is_wanted(&self, id: TileId) -> bool {
        self.noted("wanted", id, || Verdict(self.has_work(id, &TILE))).0
    }

    /// The lowest and highest index of an instance's tiles that touch `bounds`.
    fn range(&self, instance: usize, bounds: &Bounds) -> [[i32; 3]; 2] {
        let own = &self.scenes.instances()[instance];
        let index = |point: Vec3| {
            let tiles = (point - own.position - LATTICE_M) / TILE_M;
            tiles.map(|it| it.floor().clamp(-FURTHEST_INDEX, FURTHEST_INDEX) as i32)
        };
        let near = own.bounds.grown(MARGIN_M);
        [
            index(bounds.low).sup(&index(near.low)).into(),
            index(bounds.high).inf(&index(near.high)).into(),
        ]
    }

    fn tiles_of(&self, instance: usize, bounds: &Bounds) -> impl Iterator<Item = TileId> + use<> {
        let ([low, high], instance) = (self.range(instance, bounds), instance as u32);
        (low[0]..=high[0]).flat_map(move |x| {
            (low[1]..=high[1]).flat_map(move |y| {
                (low[2]..=high[2]).map(move |z| TileId { instance, index: [x, y, z] })
            })
        })
    }

    fn is_piece(&self, instance: usize) -> bool {
        self.scenes.instances()[instance].side_m() < PIECE_M
    }

    /// The claimed tiles that touch `bounds`, in order of precedence.
    pub fn claims_near(&self, bounds: &Bounds) -> Vec<TileId> {
        let (mut claims, has_pieces) = self.large_claims_near(bounds);
        if has_pieces {
            claims
                .extend(self.piece_claims().iter().filter(|&&id| self.bounds(id).touches(bounds)));
        }
        claims
    }

    /// Those of the large scenes, and whether any piece is near.
    fn large_claims_near(&self, bounds: &Bounds) -> (Vec<TileId>, bool) {
        let mut near = self.scenes.indices_near(&bounds.grown(TILE_M + MARGIN_M));
        near.sort_unstable();
        let (large, pieces) = near.split_at(near.partition_point(|&it| !self.is_piece(it)));
        let mut claims: Vec<TileId> = Vec::new();
        for id in large.iter().flat_map(|&instance| self.tiles_of(instance, bounds)) {
            let is_taken = claims.iter().any(|&other| self.offset(id, other) == Vec3::zeros());
            if !is_taken && self.is_wanted(id) {
                claims.push(id);
            }
        }
        (claims, !pieces.is_empty())
    }

    fn piece_claims(&self) -> &[TileId] {
        let choose = || {
            let (all, mut claims) = (self.scenes.instances(), Vec::new());
            for piece in (0..all.len()).filter(|&it| self.is_piece(it)) {
                let near = all[piece].bounds.grown(MARGIN_M);
                let (large, _) = self.large_claims_near(&near);
                for id in self.tiles_of(piece, &near) {
                    let own = all[piece].seen_from(&all[piece], id.offset()).bounds.grown(MARGIN_M);
                    let others =
                        large.iter().chain(&claims).map(|&it| TILE.shifted(self.offset(id, it)));
                    if !is_covered(own.intersection(&TILE), others) && self.is_wanted(id) {
                        claims.push(id);
                    }
                }
            }
            PieceClaims(claims)
        };
        let key = || Key::named("pieces").key(self.placement()).finish();
        &self.pieces.get_or_init(|| self.cache.derived(key(), choose)).0
    }

    /// The claimed tiles that overlap this one or share a face with it.
    pub fn neighbours(&self, id: TileId) -> Vec<TileId> {
        let mut near = self.claims_near(&self.bounds(id).grown(2.0 * STRADDLING_M));
        near.retain(|&other| {
            let overlap_m = self.offset(id, other).map(|it| TILE_M - it.abs());
            let overlapping = overlap_m.iter().filter(|&&it| it > 0.0).count();
            other != id && overlap_m.min() > -STRADDLING_M && overlapping >= 2
        });
        near
    }

    /// Visits the claimed tiles, until `visit` fails. It skips open ground in large blocks, and
    /// may then miss a tile that has a roof and no wall.
    pub fn each_claim<E>(&self, mut visit: impl FnMut(TileId) -> Result<(), E>) -> Result<(), E> {
        for (instance, own) in self.scenes.instances().iter().enumerate() {
            let mut waiting = vec![self.range(instance, &own.bounds.grown(MARGIN_M))];
            while let Some([low, high]) = waiting.pop() {
                let id = TileId { instance: instance as u32, index: low };
                let counts =
                    Vec3::from_fn(|axis, _| f64::from(high[axis]) - f64::from(low[axis]) + 1.0);
                if low == high {
                    let middle = Bounds::around(self.bounds(id).centre(), Vec3::zeros());
                    if self.claims_near(&middle).contains(&id) {
                        visit(id)?;
                    }
                } else if self.has_work(id, &Bounds { high: counts * TILE_M, ..TILE }) {
                    let (axis, mut first, mut second) = (counts.imax(), [low, high], [low, high]);
                    second[0][axis] += (counts[axis] / 2.0) as i32;
                    first[1][axis] = second[0][axis] - 1;
                    waiting.extend([second, first]);
                }
            }
        }
        Ok(())
    }
}

/// Whether `others` leave nothing of `bounds`.
fn is_covered(bounds: Bounds, others: impl Iterator<Item = Bounds>) -> bool {
    let mut rests = vec![bounds];
    for other in others.filter(|it| it.touches(&bounds)) {
        for mut rest in std::mem::take(&mut rests) {
            if rest.intersection(&other).size().min() <= 0.0 {
                rests.push(rest);
                continue;
            }
            for axis in 0..3 {
                let (mut below, mut above) = (rest, rest);
                (below.high[axis], above.low[axis]) = (other.low[axis], other.high[axis]);
                rests.extend([below, above].into_iter().filter(|it| it.size().min() > 0.0));
                rest.low[axis] = rest.low[axis].max(other.low[axis]);
                rest.high[axis] = rest.high[axis].min(other.high[axis]);
            }
        }
    }
    rests.is_empty()
}
