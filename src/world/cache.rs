//! Keeps trees from one world to the next.

use super::{World, lower};
use crate::scene::{InvalidScene, Scene};
use crate::shade::Prepared;
use crate::shape::Shapes;
use crate::simd::Backend;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Lowers one scene after another, such as an animation's frames, and builds again only the trees
/// whose shapes have changed. Each texture and environment map is prepared once. The worlds are just what [`World::with_backend`] would give.
pub struct WorldCache {
    backend: Backend,
    /// By a digest of everything that went into them.
    earlier: HashMap<u128, Arc<Shapes>>,
    present: Mutex<HashMap<u128, Arc<Shapes>>>,
    prepared: Prepared,
}

impl WorldCache {
    /// An empty cache.
    pub fn new(backend: Backend) -> Self {
        Self { backend, earlier: HashMap::new(), present: Mutex::default(), prepared: Prepared::default() }
    }

    /// Lowers a scene, and keeps its trees in place of the last one's.
    pub fn lower(&mut self, scene: &Scene) -> Result<World, InvalidScene> {
        let mut prepared = std::mem::take(&mut self.prepared);
        prepared.forget_unused();
        let world = lower::lower(scene, self.backend, Some(self), &mut prepared);
        self.prepared = prepared;
        let present = std::mem::take(&mut *self.present());
        self.earlier = present;
        world
    }

    fn present(&self) -> MutexGuard<'_, HashMap<u128, Arc<Shapes>>> {
        self.present.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn shapes(&self, digest: u128, build: impl FnOnce() -> Arc<Shapes>) -> Arc<Shapes> {
        let shapes = self.earlier.get(&digest).cloned().unwrap_or_else(build);
        self.present().insert(digest, shapes.clone());
        shapes
    }
}
