//! Keeps BVHs and prepared images from one world to the next.

use super::tables::World;
use crate::light::EnvironmentMaps;
use crate::scene::Scene;
use crate::texture::PreparedImages;
use octaray_core::accel::SoupCache;
use octaray_core::{Backend, InvalidScene};
use std::sync::PoisonError;

/// Lowers one scene after another, such as an animation's frames, and builds again only the BVHs
/// whose shapes have changed. Each texture and environment map is prepared once. The worlds are just
/// what [`World::with_backend`] would give.
pub struct WorldCache {
    backend: Backend,
    soups: SoupCache,
    images: PreparedImages,
    maps: EnvironmentMaps,
}

impl WorldCache {
    /// An empty cache.
    pub fn new(backend: Backend) -> Self {
        let (soups, images, maps) = Default::default();
        Self { backend, soups, images, maps }
    }

    /// Lowers a scene, and keeps its BVHs in place of the last one's.
    pub fn lower(&mut self, scene: &Scene) -> Result<World, InvalidScene> {
        self.images.forget_unused();
        self.maps.lock().unwrap_or_else(PoisonError::into_inner).forget_unused();
        let world = World::build(scene, self.backend, None, Some(&self.soups), &mut self.images, &self.maps);
        self.soups.forget_unused();
        world
    }
}
