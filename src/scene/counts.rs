//! How much a scene holds.

use super::builder::Scene;
use super::texture::TextureSource;
use octaray_core::geometry::ItemKind;
use std::collections::HashSet;
use std::sync::Arc;

/// What a [`Scene`] stores. An object's shapes count once, however often it is placed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// Triangles.
    pub triangles: usize,
    /// Spheres and ellipsoids.
    pub spheres: usize,
    /// Planes, disks, boxes, cylinders and cones.
    pub solids: usize,
    /// Placed objects and combinations.
    pub instances: usize,
    /// Materials.
    pub materials: usize,
    /// The different images in their textures.
    pub images: usize,
}

impl Scene {
    /// How much it stores.
    pub fn counts(&self) -> Counts {
        let textures = self
            .materials()
            .iter()
            .flat_map(|material| material.textures.iter().flat_map(|textures| textures.iter()));
        let images = textures.filter_map(|texture| match &texture.source {
            TextureSource::Image(image) => Some(Arc::as_ptr(image)),
            _ => None,
        });
        let mut counts = Counts {
            materials: self.materials().len(),
            images: images.collect::<HashSet<_>>().len(),
            ..Counts::default()
        };
        for item in
            self.geometry().objects.iter().chain([&self.geometry().root]).flat_map(|object| &object.items)
        {
            *match item.kind {
                ItemKind::Faces(_) => &mut counts.triangles,
                ItemKind::Spheres | ItemKind::Solid(octaray_core::Solid::Sphere) => &mut counts.spheres,
                ItemKind::Solid(_) => &mut counts.solids,
                ItemKind::Instance { .. } => &mut counts.instances,
            } += item.range.len();
        }
        counts
    }
}
