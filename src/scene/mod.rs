//! The plain, editable description of a scene, in double precision.

mod camera;
mod geometry;
mod light;
pub mod limits;
mod material;
mod mesh;

pub use camera::Camera;
pub use geometry::Primitive;
pub(crate) use geometry::{Form, Geometry, Item, Placement};
pub use light::Light;
pub use material::Material;
pub use mesh::{Attribute, Mesh};

use glam::{DAffine3, DVec3};
use std::sync::Arc;

/// Why a scene, or a part of one, cannot be rendered.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct InvalidScene(pub(crate) String);

/// Returns an [`InvalidScene`] with this message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)*) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::scene::InvalidScene(format!($($message)*)).into());
        }
    };
}
pub(crate) use require;

/// How a scene is to be pictured. A [`World`](crate::World) can be rendered with any view.
#[derive(Clone, Debug, PartialEq)]
pub struct View {
    /// Width and height, in pixels.
    pub size: [u32; 2],
    /// Where the picture is taken from.
    pub camera: Camera,
    /// Mirror bounces after the first hit. `None` follows as many as still show.
    pub max_depth: Option<u32>,
}

impl Default for View {
    fn default() -> Self {
        Self { size: [640, 480], camera: Camera::default(), max_depth: Some(5) }
    }
}

impl View {
    /// Checks the view against the [`limits`].
    pub fn validate(&self) -> Result<(), InvalidScene> {
        limits::check_size(self.size.map(f64::from))?;
        limits::check_depth(self.max_depth.map_or(-1.0, f64::from))?;
        self.camera.validate()
    }
}

/// Shapes, materials and lights, and a view of them.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    /// The camera and the picture's settings.
    pub view: View,
    /// The lights.
    pub lights: Vec<Light>,
    pub(crate) materials: Vec<Material>,
    pub(crate) geometry: Geometry,
}

impl Scene {
    /// Adds a sphere.
    pub fn add_sphere(
        &mut self,
        centre: DVec3,
        radius: f64,
        material: &Material,
    ) -> Result<(), InvalidScene> {
        let placement = self.place(DAffine3::IDENTITY, material)?;
        self.geometry.add_spheres(&[centre.extend(radius).to_array()], placement)
    }

    /// Adds a triangle mesh under a transform.
    pub fn add_mesh(
        &mut self,
        mesh: impl Into<Arc<Mesh>>,
        transform: DAffine3,
        material: &Material,
    ) -> Result<(), InvalidScene> {
        let mesh = mesh.into();
        let reach = mesh.validate()?;
        let placement = self.place(transform, material)?;
        let faces = 0..mesh.faces.len();
        let mesh = self.geometry.add_mesh(mesh);
        self.geometry.add_faces(mesh, faces, reach, placement)
    }

    /// The number of triangles and other shapes.
    pub fn primitive_count(&self) -> usize {
        self.geometry.primitive_count
    }

    /// The primitives in the order that they were added, for another tracer to build on. `None` if
    /// the scene has more than triangles, spheres and ellipsoids.
    pub fn primitives(&self) -> Option<Vec<Primitive>> {
        let each =
            self.geometry.items.iter().flat_map(|item| item.range.clone().map(move |index| (item, index)));
        each.map(|(item, index)| self.geometry.primitive(item, index)).collect()
    }

    pub(crate) fn place(
        &mut self,
        transform: DAffine3,
        material: &Material,
    ) -> Result<Placement, InvalidScene> {
        if self.materials.last() != Some(material) {
            material.validate()?;
            self.materials.push(material.clone());
        }
        let transform = self.geometry.add_transform(transform)?;
        Ok(Placement { transform, material: self.materials.len() as u32 - 1 })
    }
}
