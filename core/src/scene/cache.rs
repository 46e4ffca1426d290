//! Built scenes by digest, and what is derived from them. The cache changes speed, never results.

use std::any::Any;
use std::collections::HashMap;
use std::collections::hash_map::Entry as MapEntry;
use std::convert::Infallible;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::api::{LoadSceneRequest, LoadSceneResponse, PlacedScene, Scene};
use super::archive::{Archive, read_or_build};
use super::built::BuiltScene;
use super::key::Key;
use crate::base::error::{Error, Result, Within, invalid};
use crate::base::limits::{Limits, check_limit};
use crate::runtime::cancellation::stop_if_cancelled;
use crate::runtime::fork_safe::ForkSafe;
use crate::runtime::per_process::PerProcess;
use crate::world::Frame;

/// What one call may hold of each kind of thing that it works out, whatever the cache keeps.
pub const WORKING_BYTES: u64 = 192 << 20;
/// What keeping an entry costs, besides its value.
const ENTRY_BYTES: u64 = 256;
/// A full cache frees at least one part in this many, so that it need not sort at every entry.
const FREED_PARTS: u64 = 16;

/// Something that is worked out from scenes, and worth keeping with them.
pub trait Derived: Any + Send + Sync {
    fn bytes(&self) -> usize;
}

type Value = Arc<dyn Any + Send + Sync>;
type Builds = Mutex<HashMap<Key, Arc<OnceLock<Value>>>>;

/// Clones share one store.
#[derive(Clone)]
pub struct SceneCache(Arc<Shared>, Handle);

#[derive(Clone, Copy)]
enum Handle {
    /// It may be inherited by a forked child.
    OfEngine,
    /// It lives no longer than one call.
    OfCall,
}

struct Shared {
    most_bytes: u64,
    store: ForkSafe<Store>,
    /// Those under way. A forked child must not wait for its parent's.
    builds: PerProcess<Builds>,
    /// The engine's cache, where this is one call's.
    outer: Option<SceneCache>,
    archive: Option<Arc<dyn Archive>>,
    /// Whether it also keeps what each scene was made from, as recordings need.
    keeps_sources: AtomicBool,
}

#[derive(Default)]
struct Store {
    entries: HashMap<Key, Entry>,
    bytes: u64,
    uses: u64,
}

struct Entry {
    value: Value,
    /// Stands for all that it was made from.
    inputs: Key,
    bytes: u64,
    /// The number of the use that last wanted it.
    last_use: u64,
}

fn source_key(digest: &str) -> Key {
    Key::named("source").bytes(digest.as_bytes()).finish()
}

fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl SceneCache {
    pub fn new(most_bytes: u64, archive: Option<Arc<dyn Archive>>) -> Self {
        let (store, builds, keeps_sources) = Default::default();
        let shared = Shared { most_bytes, store, builds, outer: None, archive, keeps_sources };
        Self(Arc::new(shared), Handle::OfEngine)
    }

    /// What one call may hold of tiles. A large cache keeps them anyway.
    pub fn working_bytes(&self) -> u64 {
        WORKING_BYTES.max(self.0.most_bytes / 4)
    }

    /// A cache in front of this one, so that a call need not build a thing twice however little
    /// this one keeps.
    pub fn for_one_call(&self) -> Self {
        if self.working_bytes() > WORKING_BYTES {
            drop(self.store());
            return Self(Arc::clone(&self.0), Handle::OfCall);
        }
        let ((store, builds, keeps_sources), archive) =
            (Default::default(), self.0.archive.clone());
        let outer = Some(self.clone());
        Self(
            Arc::new(Shared {
                most_bytes: WORKING_BYTES,
                store,
                builds,
                outer,
                archive,
                keeps_sources,
            }),
            Handle::OfCall,
        )
    }

    fn store(&self) -> MutexGuard<'_, Store> {
        match self.1 {
            Handle::OfEngine => self.0.store.lock(),
            Handle::OfCall => self.0.store.lock_again(),
        }
    }

    fn find<T: Any + Send + Sync>(&self, name: Key, inputs: Key) -> Option<Arc<T>> {
        let store = &mut *self.store();
        let entry = store.entries.get_mut(&name).filter(|entry| entry.inputs == inputs)?;
        store.uses += 1;
        entry.last_use = store.uses;
        Arc::clone(&entry.value).downcast().ok()
    }

    /// One that is larger than the whole cache is not kept.
    fn keep(&self, name: Key, inputs: Key, value: Value, bytes: usize) {
        let (bytes, most_bytes) = (bytes as u64 + ENTRY_BYTES, self.0.most_bytes);
        if bytes <= most_bytes {
            let store = &mut *self.store();
            store.uses += 1;
            let entry = Entry { value, inputs, bytes, last_use: store.uses };
            store.bytes += bytes;
            store.bytes -= store.entries.insert(name, entry).map_or(0, |old| old.bytes);
            if store.bytes > most_bytes {
                store.shrink_to(most_bytes);
            }
        }
    }

    /// What `build` gives. Callers that ask for one key at the same time share one build, and a
    /// caller that is cancelled leaves it to the next.
    fn build_once<R: Any + Clone + Send + Sync>(&self, key: Key, build: impl FnOnce() -> R) -> R {
        struct Leave<'a>(&'a Builds, Key);
        impl Drop for Leave<'_> {
            fn drop(&mut self) {
                locked(self.0).remove(&self.1);
            }
        }
        stop_if_cancelled();
        let Ok(builds) = self.0.builds.get_or_make::<Infallible>(|| Ok(Builds::default()));
        let shared = Arc::clone(locked(&builds).entry(key).or_default());
        let _leave = Leave(&builds, key);
        let value = shared.get_or_init(|| Arc::new(build()));
        value.downcast_ref::<R>().expect("a key stands for one type").clone()
    }

    /// What is under `key`, or else what `build` makes.
    pub fn derived<T: Derived>(&self, key: Key, build: impl FnOnce() -> T) -> Arc<T> {
        self.latest(key, key, build)
    }

    /// The same for what changes often. Only the last is kept under each `name`.
    pub fn latest<T: Derived>(&self, name: Key, inputs: Key, build: impl FnOnce() -> T) -> Arc<T> {
        let keep = |value: Arc<T>| {
            self.keep(name, inputs, value.clone(), size_of::<T>() + value.bytes());
            value
        };
        let find = || self.find(name, inputs);
        find().unwrap_or_else(|| match &self.0.outer {
            Some(outer) => keep(outer.latest(name, inputs, build)),
            // A build may have ended between the two looks.
            None => self.build_once(inputs, || find().unwrap_or_else(|| keep(Arc::new(build())))),
        })
    }

    /// As [`Self::derived`], for what is also worth keeping in the archive.
    pub fn stored<T>(&self, key: Key, build: impl FnOnce() -> T) -> Arc<T>
    where
        T: Derived + Serialize + DeserializeOwned,
    {
        self.derived(key, || match &self.0.archive {
            Some(archive) => read_or_build(&**archive, key, build),
            None => build(),
        })
    }

    fn scene(&self, digest: &str) -> Option<Arc<BuiltScene>> {
        let key = Key::named(digest).finish();
        self.find(key, key)
    }

    pub fn keep_sources(&self) {
        self.0.keeps_sources.store(true, Relaxed);
    }

    pub fn source(&self, digest: &str) -> Option<Scene> {
        let key = source_key(digest);
        self.find::<Scene>(key, key).as_deref().cloned()
    }

    /// Builds the scene unless it is there.
    pub fn load(&self, scene: &Scene, frame: Frame, limits: &Limits) -> Result<Arc<BuiltScene>> {
        let digest = scene.digest(frame);
        if self.0.keeps_sources.load(Relaxed) {
            let key = source_key(digest);
            self.keep(key, key, Arc::new(scene.clone()), scene.source().bytes());
        }
        if let Some(built) = self.scene(digest) {
            return Ok(built);
        }
        let key = Key::named(digest).finish();
        let make = || {
            let built = Arc::new(BuiltScene::new(scene, frame, limits)?);
            self.keep(key, key, built.clone(), built.bytes());
            Ok(built)
        };
        // A build that a lower limit refuses is no answer for another caller.
        let attempt = Key::named(digest).bytes(&limits.triangles.to_le_bytes()).finish();
        self.build_once(attempt, || self.scene(digest).map_or_else(make, Ok))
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
        let (mut given, mut given_bytes) = (HashMap::new(), 0);
        for (row, PlacedScene { scene, digest, .. }) in placed.iter().enumerate() {
            match scene {
                Some(scene) => found.push(match given.entry(scene.digest(frame)) {
                    MapEntry::Occupied(built) => Arc::clone(built.get()),
                    MapEntry::Vacant(slot) => {
                        check_limit!(limits, scene_bytes, given_bytes)?;
                        let built = self
                            .load(scene, frame, limits)
                            .within("scene")
                            .within_row("scenes", row)?;
                        given_bytes += built.bytes();
                        Arc::clone(slot.insert(built))
                    }
                }),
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
                None => match self.scene(digest) {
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
    /// The least recently used go first, but last of all the scenes that a call is using, which
    /// only their caller could replace.
    fn shrink_to(&mut self, most_bytes: u64) {
        let is_placed =
            |it: &Entry| it.value.is::<BuiltScene>() && Arc::strong_count(&it.value) > 1;
        let mut by_use: Vec<_> =
            self.entries.iter().map(|(name, it)| (is_placed(it), it.last_use, *name)).collect();
        by_use.sort_unstable();
        for (_, _, name) in by_use {
            let is_scene = self.entries[&name].value.is::<BuiltScene>();
            let spare_bytes = if is_scene { 0 } else { most_bytes / FREED_PARTS };
            if self.bytes + spare_bytes > most_bytes {
                self.bytes -= self.entries.remove(&name).map_or(0, |entry| entry.bytes);
            }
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
