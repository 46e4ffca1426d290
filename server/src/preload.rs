//! Builds and prepares the levels that `--scene` names.

use std::path::{Component, Path};
use std::sync::Arc;

use limen_core::{
    Buffer, Engine, Frame, LoadSceneRequest, PlacedScene, PrepareRequest, SceneSource,
};

use crate::error::AnyError;
use crate::files::{about, read};
use crate::service::Service;

/// Returns once they are built. They are prepared in the background, since a vast level would
/// outlast a probe's patience, and a call that comes early shares the tiles that it needs.
pub fn preload(service: &Arc<Service>) -> Result<(), AnyError> {
    let mut levels = Vec::new();
    for (frame, path) in &service.options.scene {
        levels.push((path.clone(), build(&service.engine, *frame, path)?));
    }
    if !levels.is_empty() {
        let service = Arc::clone(service);
        std::thread::Builder::new().spawn(move || {
            levels.iter().for_each(|(path, level)| prepare(&service.engine, path, level));
        })?;
    }
    Ok(())
}

fn prepare(engine: &Engine, path: &Path, level: &PrepareRequest) {
    match engine.prepare(level) {
        Ok(survey) => tracing::info!(file = ?path, tiles = survey.tile_count, "prepared a scene"),
        Err(error) => {
            tracing::warn!(file = ?path, %error, "calls will survey this scene as they go")
        }
    }
}

/// Builds a level file with the default material, under the digest that a client would get for it.
fn build(engine: &Engine, frame: Frame, path: &Path) -> Result<PrepareRequest, AnyError> {
    let mut source = SceneSource::default();
    source.file = read(path)?;
    // Named as Python's `Scene.load` names it, since the name is part of the digest.
    source.material.name = "concrete".into();
    for name in SceneSource::buffer_names(&source.file).map_err(|error| about(path, error))? {
        let is_below = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        if !Path::new(&name).components().all(is_below) {
            return Err(about(path, format_args!("names {name:?}, which is outside its folder")));
        }
        let mut buffer = Buffer::default();
        buffer.data = read(&path.with_file_name(&name))?;
        buffer.name = name;
        source.buffers.push(buffer);
    }
    let mut request = LoadSceneRequest::default();
    (request.frame, request.scene) = (frame, source.into());
    let built = engine.load_scene(&request).map_err(|error| about(path, error))?;
    tracing::info!(file = ?path, digest = built.digest, triangles = built.triangle_count, "built a scene");
    built.warnings.iter().for_each(|warning| tracing::warn!(file = ?path, "{warning}"));
    let (mut placed, mut level) = (PlacedScene::default(), PrepareRequest::default());
    placed.digest = built.digest;
    (level.frame, level.scenes) = (frame, vec![placed]);
    Ok(level)
}
