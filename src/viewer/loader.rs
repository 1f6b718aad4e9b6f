//! Follows a scene's files.

use super::host::ViewerHost;
use crate::input::source::Source;
use crate::scene::View;
use crate::world::{World, WorldCache};
use anyhow::Result;
use octaray_core::Backend;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

type Stamp = Option<(SystemTime, u64)>;

fn stamp(path: &Path) -> Stamp {
    path.metadata().ok().and_then(|about| Some((about.modified().ok()?, about.len())))
}

/// Reads the scene again and again.
pub struct Loader {
    path: PathBuf,
    cache: WorldCache,
    watched: Vec<(PathBuf, Stamp)>,
}

/// The scene as its file last had it.
pub struct Loaded {
    pub world: World,
    pub view: View,
    /// Roughly, for the speed of flight.
    pub size: f64,
}

impl Loader {
    pub fn new(path: &Path, backend: Backend) -> Self {
        Self { path: path.into(), cache: WorldCache::new(backend), watched: vec![(path.into(), None)] }
    }

    pub fn load(&mut self, host: &mut dyn ViewerHost) -> Result<Loaded> {
        // Stamped first, so that a save during the reading is noticed.
        self.watched.iter_mut().for_each(|(path, seen)| *seen = stamp(path));
        let mut script = host.script(Source::open(&self.path)?)?;
        let parsed = script.at(0.0);
        let new: Vec<_> =
            script.files().filter(|&file| self.watched.iter().all(|watched| watched.0 != *file)).collect();
        self.watched.extend(new.into_iter().map(|file| (file.clone(), stamp(file))));
        let scene = host.accept(parsed?)?;
        let (view, core) = (scene.view.clone(), scene.core());
        let size = core
            .size()
            .length()
            .max(core.centre().distance(view.camera.from))
            .max(view.camera.from.distance(view.camera.at) * 1e-3);
        Ok(Loaded {
            world: self.cache.lower(&scene)?,
            view: View { transparent: false, noise: None, layers: Vec::new(), ..view },
            size,
        })
    }

    pub fn files(&self) -> Vec<&Path> {
        self.watched.iter().map(|(path, _)| path.as_path()).collect()
    }

    pub fn has_changed(&self) -> bool {
        self.watched.iter().any(|(path, seen)| stamp(path) != *seen)
    }
}
