//! Built scenes by digest, and what is derived from them. The cache changes speed, never results.

use std::any::Any;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::api::{LoadSceneRequest, LoadSceneResponse, PlacedScene, Scene};
use super::built::BuiltScene;
use crate::base::error::{Error, Result, Within, invalid};
use crate::base::limits::{Limits, check_limit};
use crate::world::Frame;

/// Something that is worked out from scenes, and worth keeping with them.
pub trait Derived: Any + Send + Sync {
    fn bytes(&self) -> usize;
}

/// Clones share one store.
#[derive(Clone, Default)]
pub struct SceneCache(Arc<Mutex<Store>>);

#[derive(Default)]
struct Store {
    entries: HashMap<String, Entry>,
    uses: u64,
}

struct Entry {
    value: Arc<dyn Any + Send + Sync>,
    /// What it was made from, besides that which its key names.
    inputs: Vec<f64>,
    bytes: u64,
    /// The number of the use that last wanted it.
    last_use: u64,
}

impl SceneCache {
    fn store(&self) -> MutexGuard<'_, Store> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn find<T: Any + Send + Sync>(&self, key: &str, inputs: &[f64]) -> Option<Arc<T>> {
        let store = &mut *self.store();
        let entry = store.entries.get_mut(key).filter(|entry| entry.inputs == inputs)?;
        store.uses += 1;
        entry.last_use = store.uses;
        Arc::clone(&entry.value).downcast().ok()
    }

    fn keep(&self, key: String, entry: Entry, most_bytes: u64) {
        if entry.bytes <= most_bytes {
            let store = &mut *self.store();
            store.uses += 1;
            store.entries.insert(key, Entry { last_use: store.uses, ..entry });
            store.shrink_to(most_bytes);
        }
    }

    /// What is under `key`, if it was made from the same `inputs`; or else what `build` makes.
    pub fn derived<T: Derived>(
        &self,
        key: String,
        inputs: Vec<f64>,
        most_bytes: u64,
        build: impl FnOnce() -> T,
    ) -> Arc<T> {
        self.find(&key, &inputs).unwrap_or_else(|| {
            let value = Arc::new(build());
            let bytes = (value.bytes() + key.len() + size_of_val(inputs.as_slice())) as u64;
            // It must not push out the scenes that it was made from, whose digests are in its key.
            let scenes = key.split(' ').filter_map(|digest| self.find::<BuiltScene>(digest, &[]));
            if bytes + scenes.map(|scene| scene.bytes()).sum::<u64>() <= most_bytes {
                self.keep(
                    key,
                    Entry { value: value.clone(), inputs, bytes, last_use: 0 },
                    most_bytes,
                );
            }
            value
        })
    }

    /// Builds the scene unless it is there. One that is larger than the whole cache is not kept.
    pub fn load(&self, scene: &Scene, frame: Frame, limits: &Limits) -> Result<Arc<BuiltScene>> {
        let digest = scene.digest(frame);
        if let Some(built) = self.find(digest, &[]) {
            return Ok(built);
        }
        let built = Arc::new(BuiltScene::new(scene, frame, limits)?);
        let entry =
            Entry { value: built.clone(), inputs: Vec::new(), bytes: built.bytes(), last_use: 0 };
        self.keep(digest.to_owned(), entry, limits.cache_bytes);
        Ok(built)
    }

    /// The scenes of a request, or all the digests that are missing.
    pub fn resolve(
        &self,
        placed: &[PlacedScene],
        frame: Frame,
        limits: &Limits,
    ) -> Result<Vec<Arc<BuiltScene>>> {
        check_limit!(limits, scenes, placed.len())?;
        let (mut found, mut missing) = (Vec::with_capacity(placed.len()), Vec::new());
        for (row, PlacedScene { scene, digest, .. }) in placed.iter().enumerate() {
            match scene {
                Some(scene) => found.push(
                    self.load(scene, frame, limits).within("scene").within_row("scenes", row)?,
                ),
                // A placed scene with nothing set is how some clients send "none".
                None if digest.is_empty() => {
                    found.push(self.load(&Scene::default(), frame, limits)?)
                }
                None if digest.len() != 64
                    || !digest.bytes().all(|byte| byte.is_ascii_hexdigit()) =>
                {
                    return Err(invalid("must be the 64 hexadecimal digits that LoadScene gave"))
                        .within("digest")
                        .within_row("scenes", row);
                }
                None => match self.find(digest, &[]) {
                    Some(built) => found.push(built),
                    None if missing.contains(digest) => {}
                    None => missing.push(digest.clone()),
                },
            }
        }
        if missing.is_empty() { Ok(found) } else { Err(Error::UnknownScenes(missing)) }
    }
}

impl Store {
    fn shrink_to(&mut self, most_bytes: u64) {
        let mut by_use: Vec<_> =
            self.entries.values().map(|entry| (entry.last_use, entry.bytes)).collect();
        by_use.sort_unstable();
        let mut kept_bytes = 0;
        let newest_to_go = by_use.iter().rev().find(|(_, bytes)| {
            kept_bytes += bytes;
            kept_bytes > most_bytes
        });
        if let Some(&(cutoff, _)) = newest_to_go {
            self.entries.retain(|_, entry| entry.last_use > cutoff);
        }
    }
}

pub fn load_scene(
    request: &LoadSceneRequest,
    cache: &SceneCache,
    limits: &Limits,
) -> Result<LoadSceneResponse> {
    Ok(cache.load(&request.scene, request.frame, limits).within("scene")?.summary.clone())
}
