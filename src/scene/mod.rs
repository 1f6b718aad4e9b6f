//! The plain, editable description of a scene, in double precision.

mod camera;
mod combination;
mod extent;
mod geometry;
mod light;
pub mod limits;
mod material;
mod mesh;
mod shell;
mod solid;
mod view;

pub use camera::{Camera, Lens, Projection};
pub use geometry::Primitive;
pub(crate) use geometry::{Form, Geometry, Item, Object, Placement};
pub use light::{Background, Light, Spot};
pub use material::{Brdf, Highlight, Material, Texture, Textures};
pub use mesh::{Attribute, Mesh};
pub(crate) use solid::Term;
pub use solid::{Operation, Solid};
pub use view::{
    BounceSampling, Edges, Integrator, LightSampling, Pass, Pattern, Shading, ToneOperator, View,
};

use crate::math::Bounds;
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

/// Shapes that have been set aside to be instanced. It is good only for the scene that made it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ObjectId(u32);

/// Shapes, materials and lights, and a view of them.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    /// The camera and the picture's settings.
    pub view: View,
    /// The lights.
    pub lights: Vec<Light>,
    /// What lies beyond the shapes.
    pub background: Background,
    pub(crate) materials: Vec<Material>,
    pub(crate) has_textures: bool,
    pub(crate) geometry: Geometry,
}

impl Scene {
    /// Checks a light, and adds it.
    pub fn add_light(&mut self, light: Light) -> Result<(), InvalidScene> {
        light.validate()?;
        require!(self.lights.len() < limits::LIGHTS, "a scene may have at most {} lights", limits::LIGHTS);
        self.lights.push(light);
        Ok(())
    }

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
        self.geometry.add_faces(mesh, faces, reach, placement)?;
        self.geometry.end_shell()
    }

    /// Adds an exact shape under a transform.
    pub fn add_solid(
        &mut self,
        solid: Solid,
        transform: DAffine3,
        material: &Material,
    ) -> Result<(), InvalidScene> {
        let placement = self.place(transform, material)?;
        self.geometry.add_single(Form::Solid(solid), placement)
    }

    /// Sets aside the shapes that `add_shapes` adds, to be placed any number of times.
    pub fn define(
        &mut self,
        add_shapes: impl FnOnce(&mut Self) -> Result<(), InvalidScene>,
    ) -> Result<ObjectId, InvalidScene> {
        self.geometry.begin_object()?;
        let added = add_shapes(self);
        let object = ObjectId(self.geometry.end_object());
        added.map(|()| object)
    }

    /// Places an object. A `material` replaces all of its own.
    pub fn add_instance(
        &mut self,
        object: ObjectId,
        transform: DAffine3,
        material: Option<&Material>,
    ) -> Result<(), InvalidScene> {
        require!((object.0 as usize) < self.geometry.objects.len(), "the object belongs to another scene");
        let placement = self.place(transform, material.unwrap_or(&Material::default()))?;
        self.geometry.add_single(Form::Instance { object: object.0, repaint: material.is_some() }, placement)
    }

    /// Adds one solid, made by `operation` from the solids and closed meshes that `add_shapes` adds.
    pub fn combine(
        &mut self,
        operation: Operation,
        add_shapes: impl FnOnce(&mut Self) -> Result<(), InvalidScene>,
    ) -> Result<(), InvalidScene> {
        self.geometry.begin_operation(operation)?;
        let added = add_shapes(self);
        added.and(self.geometry.end_operation())
    }

    /// The number of triangles and other shapes, counting those of every instance.
    pub fn primitive_count(&self) -> u64 {
        self.geometry.root.primitives
    }

    /// The box around the shapes, leaving out planes.
    pub fn bounds(&self) -> Bounds {
        self.geometry.object_bounds(&self.geometry.root, &self.geometry.bounds_of_objects())
    }

    /// A box around the middles of most of the shapes, which a few distant ones do not stretch.
    pub fn core(&self) -> Bounds {
        let sample = self.geometry.sample_bounds(&self.geometry.root, &self.geometry.bounds_of_objects());
        let ranges = [0, 1, 2].map(|axis| {
            let mut centres: Vec<f64> = sample.iter().map(|bounds| bounds.centre()[axis]).collect();
            centres.sort_by(f64::total_cmp);
            let trimmed = &centres[centres.len() / 20..centres.len() - centres.len() / 20];
            [trimmed.first(), trimmed.last()].map(|end| end.copied().unwrap_or(0.0))
        });
        Bounds::of([0, 1].map(|end| DVec3::from(ranges.map(|range| range[end]))))
    }

    /// The primitives in the order that they were added, for another tracer to build on. `None` if
    /// the scene has more than triangles, spheres and ellipsoids.
    pub fn primitives(&self) -> Option<Vec<Primitive>> {
        self.geometry
            .root
            .each_primitive()
            .map(|(item, index)| self.geometry.primitive(item, index))
            .collect()
    }

    pub(crate) fn place(
        &mut self,
        transform: DAffine3,
        material: &Material,
    ) -> Result<Placement, InvalidScene> {
        if self.materials.last() != Some(material) {
            material.validate()?;
            self.has_textures |= material.textures.is_some();
            self.materials.push(material.clone());
        }
        let transform = self.geometry.add_transform(transform)?;
        Ok(Placement { transform, material: self.materials.len() as u32 - 1 })
    }
}
