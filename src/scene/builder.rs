//! A scene, and the calls that build and edit it.

use super::background::Background;
use super::light::Light;
use super::limits;
use super::material::Material;
use super::view::View;
use glam::{DAffine3, DVec3};
use octaray_core::geometry::{Handle, Issuer};
use octaray_core::{
    Bounds, Geometry, GeometryBuilder, InstanceId, InvalidScene, Mesh, MeshId, ObjectId, Operation,
    Placement, Primitive, SharedMesh, Solid, require,
};
use std::ops::Range;
use std::sync::Arc;

/// A material that has been stored, and can be changed later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MaterialId(Handle);

/// Shapes, materials and lights, and a view of them.
///
/// The `add_` methods are the short way to build one. To share or change things later, store them
/// with the `insert_` methods, and use the handles that those give. A clone accepts the handles made
/// before it, and later ones are good only in the scene that made them.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    /// The camera and the picture's settings.
    pub view: View,
    /// The lights.
    pub lights: Vec<Light>,
    /// What lies beyond the shapes.
    pub background: Background,
    materials: Vec<Material>,
    material_handles: Issuer,
    /// Whether the last material has a handle, so that shapes added by value must not share it.
    is_last_material_taken: bool,
    pub(crate) builder: GeometryBuilder,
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
        let placement = self.placement(DAffine3::IDENTITY, material)?;
        self.builder.add_spheres(&[centre.extend(radius).to_array()], placement)
    }

    /// Adds a triangle mesh under a transform.
    pub fn add_mesh(
        &mut self,
        mesh: impl Into<Arc<Mesh>>,
        transform: DAffine3,
        material: &Material,
    ) -> Result<(), InvalidScene> {
        let placement = self.placement(transform, material)?;
        self.builder.add_mesh(mesh, placement)
    }

    /// Adds an exact shape under a transform.
    pub fn add_solid(
        &mut self,
        solid: Solid,
        transform: DAffine3,
        material: &Material,
    ) -> Result<(), InvalidScene> {
        let placement = self.placement(transform, material)?;
        self.builder.add_solid(solid, placement)
    }

    /// Sets aside the shapes that `add_shapes` adds, to be placed any number of times.
    pub fn define(
        &mut self,
        add_shapes: impl FnOnce(&mut Self) -> Result<(), InvalidScene>,
    ) -> Result<ObjectId, InvalidScene> {
        self.builder.begin_object()?;
        let added = add_shapes(self);
        added.and(self.builder.end_object())
    }

    /// Places an object. A `material` replaces all of its own.
    pub fn add_instance(
        &mut self,
        object: ObjectId,
        transform: DAffine3,
        material: Option<&Material>,
    ) -> Result<(), InvalidScene> {
        let placement = self.placement(transform, material.unwrap_or(&Material::default()))?;
        self.builder.add_instance(object, placement, material.is_some())
    }

    /// Adds one solid, made by `operation` from the solids and closed meshes that `add_shapes` adds.
    pub fn combine(
        &mut self,
        operation: Operation,
        add_shapes: impl FnOnce(&mut Self) -> Result<(), InvalidScene>,
    ) -> Result<(), InvalidScene> {
        self.builder.begin_operation(operation)?;
        let added = add_shapes(self);
        added.and(self.builder.end_operation())
    }

    /// Checks a material, and stores it.
    pub fn insert_material(&mut self, material: Material) -> Result<MaterialId, InvalidScene> {
        material.validate()?;
        self.materials.push(material);
        self.is_last_material_taken = true;
        Ok(MaterialId(self.material_handles.issue(self.materials.len() - 1)))
    }

    /// Makes room for this many more, if it can be had.
    pub(crate) fn reserve_materials(&mut self, count: usize) {
        _ = self.materials.try_reserve(count);
    }

    /// A stored material.
    pub fn material(&self, material: MaterialId) -> Result<&Material, InvalidScene> {
        Ok(&self.materials[self.number_of(material)? as usize])
    }

    /// Changes a stored material, for every shape that has it.
    pub fn set_material(&mut self, id: MaterialId, material: Material) -> Result<(), InvalidScene> {
        let number = self.number_of(id)?;
        material.validate().map(|()| self.materials[number as usize] = material)
    }

    /// Stores a mesh without showing it.
    pub fn insert_mesh(&mut self, mesh: &SharedMesh) -> MeshId {
        self.builder.insert_mesh(mesh)
    }

    /// A stored mesh.
    pub fn mesh(&self, mesh: MeshId) -> Result<&Mesh, InvalidScene> {
        self.builder.mesh(mesh)
    }

    /// Shows ranges of faces of stored meshes, each under its transform and in its material. In a
    /// combination, they are together one operand. If any run is refused, none is added.
    pub fn add_faces(
        &mut self,
        runs: impl IntoIterator<Item = (MeshId, Range<usize>, DAffine3, MaterialId)>,
    ) -> Result<(), InvalidScene> {
        let (mut checked, mut pending) = (Vec::new(), 0);
        for (mesh, faces, transform, material) in runs {
            self.builder.check_faces(mesh, &faces, &transform, pending)?;
            pending += faces.len();
            checked.push((mesh, faces, transform, self.number_of(material)?));
        }
        self.builder.end_operand()?;
        for (mesh, faces, transform, material) in checked {
            let placement = self.builder.place(transform, material)?;
            self.builder.add_faces(mesh, faces, placement)?;
        }
        self.builder.end_operand()
    }

    /// Places an object so that it can be moved later, which one inside another object or a
    /// combination cannot. A `material` replaces all of its own.
    pub fn insert_instance(
        &mut self,
        object: ObjectId,
        transform: DAffine3,
        material: Option<MaterialId>,
    ) -> Result<InstanceId, InvalidScene> {
        let material = material.map(|material| self.number_of(material)).transpose()?;
        self.builder.add_movable(object, transform, material)
    }

    /// Where an instance is.
    pub fn transform(&self, instance: InstanceId) -> Result<DAffine3, InvalidScene> {
        self.builder.instance_transform(instance)
    }

    /// Moves an instance.
    pub fn set_transform(&mut self, instance: InstanceId, transform: DAffine3) -> Result<(), InvalidScene> {
        self.builder.move_instance(instance, transform)
    }

    /// The shapes alone.
    pub fn geometry(&self) -> &Geometry {
        self.builder.geometry()
    }

    /// The number of triangles and other shapes, counting those of every instance.
    pub fn primitive_count(&self) -> u64 {
        self.geometry().primitive_count()
    }

    /// The box around the shapes, leaving out planes.
    pub fn bounds(&self) -> Bounds {
        self.geometry().bounds()
    }

    /// A box around the middles of most of the shapes, which a few distant ones do not stretch.
    pub fn core(&self) -> Bounds {
        self.geometry().core()
    }

    /// The primitives in the order that they were added, for another tracer to build on. `None` if
    /// the scene has more than triangles, spheres and ellipsoids.
    pub fn primitives(&self) -> Option<Vec<Primitive>> {
        self.geometry().primitives()
    }

    /// By the numbers that the geometry knows them by.
    pub(crate) fn materials(&self) -> &[Material] {
        &self.materials
    }

    /// Stores a material that is not to be changed, unless it is the one stored last.
    pub(crate) fn share_material(&mut self, material: &Material) -> Result<MaterialId, InvalidScene> {
        if self.is_last_material_taken || self.materials.last() != Some(material) {
            self.insert_material(material.clone())?;
            self.is_last_material_taken = false;
        }
        Ok(MaterialId(self.material_handles.issue(self.materials.len() - 1)))
    }

    pub(crate) fn placement(
        &mut self,
        transform: DAffine3,
        material: &Material,
    ) -> Result<Placement, InvalidScene> {
        let material = self.share_material(material)?;
        self.builder.place(transform, self.number_of(material)?)
    }

    fn number_of(&self, material: MaterialId) -> Result<u32, InvalidScene> {
        Ok(self.material_handles.resolve(material.0, "material")? as u32)
    }
}
