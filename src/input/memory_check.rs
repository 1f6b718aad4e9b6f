//! Refuses a scene that has multiplied past the memory that the process can have, while the line
//! to blame is still known. With no such ceiling, only the fixed limits apply.

use crate::scene::{Material, Scene};
use glam::DAffine3;
use memmap2::MmapMut;
use octaray_core::{InvalidScene, require};

/// The bytes that building a world takes at its peak for each of these, as measured. A primitive
/// is taken to be of the dearest kind, a smooth and textured triangle.
const PRIMITIVE: usize = 190;
const INSTANCE: usize = 250;
const OBJECT: usize = 400;
/// An object has a tree for each kind of shape in it.
const TREE: usize = 1100;
const MOST_TREES: usize = 8;
const LIGHT: usize = 150;
const MATERIAL: usize = 80;
const TEXTURED_MATERIAL: usize = 1000;

/// Less is not worth asking for.
const LEAST_ASKED: usize = 32 << 20;

#[derive(Default)]
pub struct MemoryCheck {
    /// Needs up to this are not asked for again.
    granted: usize,
    /// The objects that have been looked at, and the most trees that they may need.
    objects: usize,
    trees: usize,
    /// The materials that have been looked at, and how many of them have textures.
    materials: usize,
    textured: usize,
}

impl MemoryCheck {
    /// `lists` is the size of the reader's own growing lists, in bytes.
    #[inline]
    pub fn check(&mut self, scene: &Scene, lists: usize) -> Result<(), InvalidScene> {
        let (geometry, materials) = (scene.geometry(), scene.materials().len());
        for object in &geometry.objects[self.objects..] {
            (self.objects, self.trees) = (self.objects + 1, self.trees + object.items.len().min(MOST_TREES));
        }
        self.textured +=
            scene.materials()[self.materials..].iter().filter(|material| material.textures.is_some()).count();
        self.materials = materials;
        let building = scene.builder.stored_count() * PRIMITIVE
            + geometry.root.instances as usize * INSTANCE
            + self.objects * OBJECT
            + self.trees * TREE
            + scene.lights.len() * LIGHT
            + materials * if self.textured > 0 { TEXTURED_MATERIAL } else { MATERIAL };
        // A full list moves to one of twice the size.
        let growing = lists
            .max(materials * size_of::<Material>())
            .max(scene.builder.transform_count() * size_of::<DAffine3>());
        let needed = building.max(2 * growing);
        if needed > self.granted.max(LEAST_ASKED) { self.ask(needed + needed / 16) } else { Ok(()) }
    }

    #[cold]
    fn ask(&mut self, bytes: usize) -> Result<(), InvalidScene> {
        // The system is asked, and not the allocator, which may exit if it fails. No page is touched.
        require!(
            MmapMut::map_anon(bytes).is_ok(),
            "the scene does not fit in memory: so far it needs {} MB more, which cannot be had",
            bytes >> 20
        );
        self.granted = bytes;
        Ok(())
    }
}
