//! Gathers geometry, and checks it against the limits as it comes.

use super::error::InvalidScene;
use super::handle::{InstanceId, Issuer, MeshId, ObjectId};
use super::limits;
use super::mesh::{Mesh, SharedMesh};
use super::object::{Geometry, Item, ItemKind, Object, Placement, flattens};
use super::shell::{Outlines, Shell};
use super::solid::Solid;
use crate::require;
use glam::{DAffine3, DVec3};
use std::ops::Range;
use std::sync::Arc;

pub(super) type Added = Result<(), InvalidScene>;

/// Gathers [`Geometry`]. Shapes go to the innermost object or combination that has been begun and
/// not yet ended, and otherwise are shown.
#[derive(Clone, Debug, Default)]
pub struct GeometryBuilder {
    pub(super) geometry: Geometry,
    pub(super) open: Vec<OpenObject>,
    mesh_handles: Issuer,
    object_handles: Issuer,
    instance_handles: Issuer,
    /// The transforms of movable instances, in order.
    movable_transforms: Vec<u32>,
    /// For each mesh, a bound on its coordinates.
    reaches: Vec<f64>,
    /// Whether the last transform is a movable instance's own, which nothing else may share.
    is_last_transform_taken: bool,
    /// Primitives that take up memory, in all the objects.
    stored: usize,
    /// Parts that instances have copied into combinations, in all the objects.
    pub(super) copied: usize,
    pub(super) outlines: Outlines,
}

/// An object or a combination that has not yet ended.
#[derive(Clone, Debug, Default)]
pub(super) struct OpenObject {
    pub object: Object,
    /// The CSG nodes that are open, outermost first. Empty unless it is a combination.
    pub operations: Vec<u32>,
    /// Triangles so far that are to be one operand, and its node.
    pub shell: Option<(Shell, u32)>,
}

impl GeometryBuilder {
    /// What has been gathered, leaving out any object that is still open.
    pub fn geometry(&self) -> &Geometry {
        &self.geometry
    }

    /// Stores a transform, and pairs it with the number of a material.
    pub fn place(&mut self, transform: DAffine3, material: u32) -> Result<Placement, InvalidScene> {
        let transforms = &mut self.geometry.transforms;
        if self.is_last_transform_taken || transforms.last() != Some(&transform) {
            limits::check_magnitudes(transform.to_cols_array())?;
            transforms.push(transform);
            self.is_last_transform_taken = false;
        }
        Ok(Placement { transform: transforms.len() as u32 - 1, material })
    }

    /// Stores a mesh without showing it.
    pub fn insert_mesh(&mut self, mesh: &SharedMesh) -> MeshId {
        let meshes = &mut self.geometry.meshes;
        if !meshes.last().is_some_and(|last| Arc::ptr_eq(last, &mesh.mesh)) {
            meshes.push(mesh.mesh.clone());
            self.reaches.push(mesh.reach);
        }
        MeshId(self.mesh_handles.issue(meshes.len() - 1))
    }

    /// A stored mesh.
    pub fn mesh(&self, mesh: MeshId) -> Result<&Mesh, InvalidScene> {
        Ok(&self.geometry.meshes[self.mesh_handles.resolve(mesh.0, "mesh")?])
    }

    /// A stored mesh, for a reader to append to. The reader answers for its indices, and for no new
    /// coordinate being larger than `reach`.
    #[doc(hidden)]
    pub fn grow_mesh(&mut self, mesh: MeshId, reach: f64) -> Result<&mut Mesh, InvalidScene> {
        let index = self.mesh_handles.resolve(mesh.0, "mesh")?;
        self.reaches[index] = self.reaches[index].max(reach);
        Ok(Arc::make_mut(&mut self.geometry.meshes[index]))
    }

    /// Checks a mesh, and adds all of it. In a combination it is one operand.
    pub fn add_mesh(&mut self, mesh: impl Into<Arc<Mesh>>, placement: Placement) -> Added {
        let mesh = SharedMesh::new(mesh)?;
        let id = self.insert_mesh(&mesh);
        self.add_faces(id, 0..mesh.faces.len(), placement)?;
        self.end_operand()
    }

    /// Adds some of a stored mesh's faces. In a combination, faces are one operand until
    /// [`GeometryBuilder::end_operand`] or another kind of shape.
    pub fn add_faces(&mut self, mesh: MeshId, faces: Range<usize>, placement: Placement) -> Added {
        let index = self.mesh_with(mesh, &faces)?;
        self.add(
            ItemKind::Faces(index as u32),
            faces.start as u32..faces.end as u32,
            self.reaches[index],
            placement,
        )
    }

    /// Checks that faces could be added under a transform, after `pending` other primitives.
    #[doc(hidden)]
    pub fn check_faces(
        &self,
        mesh: MeshId,
        faces: &Range<usize>,
        transform: &DAffine3,
        pending: usize,
    ) -> Added {
        limits::check_magnitudes(transform.to_cols_array())?;
        reach_under(transform, self.reaches[self.mesh_with(mesh, faces)?])?;
        self.check_stored(pending + faces.len())
    }

    /// Adds spheres, each given as its centre and radius.
    pub fn add_spheres(&mut self, spheres: &[[f64; 4]], placement: Placement) -> Added {
        limits::check_magnitudes(spheres.as_flattened().iter().copied())?;
        let largest = spheres.as_flattened().iter().fold(0.0, |largest, value| value.abs().max(largest));
        let first = self.geometry.spheres.len() as u32;
        self.geometry.spheres.extend_from_slice(spheres);
        self.add(ItemKind::Spheres, first..first + spheres.len() as u32, 2.0 * largest, placement)
    }

    /// Makes room for this many more spheres, if it can be had.
    pub fn reserve_spheres(&mut self, count: usize) {
        _ = self.geometry.spheres.try_reserve(count);
    }

    /// Makes room for this many more runs of shapes, if it can be had.
    #[doc(hidden)]
    pub fn reserve_items(&mut self, count: usize) {
        _ = self.current().items.try_reserve(count);
    }

    /// Adds an exact shape. One that its transform flattens is left out.
    pub fn add_solid(&mut self, solid: Solid, placement: Placement) -> Added {
        if flattens(&self.transform(placement)?.matrix3) {
            Ok(())
        } else {
            self.add(ItemKind::Solid(solid), 0..1, 1.0, placement)
        }
    }

    /// Places an object. With `repaint`, the placement's material replaces all of its own. One that
    /// its transform flattens is left out.
    pub fn add_instance(&mut self, object: ObjectId, placement: Placement, repaint: bool) -> Added {
        if flattens(&self.transform(placement)?.matrix3) {
            Ok(())
        } else {
            self.add_instance_item(object, placement, repaint)
        }
    }

    /// Places an object so that it can be moved later, which one inside another object or a
    /// combination cannot. A `material` replaces all of its own.
    pub fn add_movable(
        &mut self,
        object: ObjectId,
        transform: DAffine3,
        material: Option<u32>,
    ) -> Result<InstanceId, InvalidScene> {
        require!(self.open.is_empty(), "an instance inside an object or a combination cannot be movable");
        self.is_last_transform_taken = true;
        let placement = self.place(transform, material.unwrap_or(0))?;
        self.is_last_transform_taken = true;
        self.add_instance_item(object, placement, material.is_some())?;
        self.movable_transforms.push(placement.transform);
        Ok(InstanceId(self.instance_handles.issue(self.geometry.root.items.len() - 1)))
    }

    /// Where a movable instance is.
    pub fn instance_transform(&self, instance: InstanceId) -> Result<DAffine3, InvalidScene> {
        Ok(*self.geometry.transform_of(self.movable(instance)?.1))
    }

    /// Moves an instance. One that its transform flattens cannot be hit.
    pub fn move_instance(&mut self, instance: InstanceId, transform: DAffine3) -> Added {
        let (object, placement) = self.movable(instance)?;
        limits::check_magnitudes(transform.to_cols_array())?;
        let reach = reach_under(&transform, self.geometry.objects[object].reach)?;
        self.geometry.root.reach = self.geometry.root.reach.max(reach);
        self.geometry.transforms[placement.transform as usize] = transform;
        Ok(())
    }

    /// Sends later shapes to a new object, until [`GeometryBuilder::end_object`].
    pub fn begin_object(&mut self) -> Added {
        require!(self.open.len() < limits::NESTING, "objects may be nested at most {} deep", limits::NESTING);
        self.open.push(OpenObject::default());
        Ok(())
    }

    /// Ends the innermost object, which can then be instanced.
    pub fn end_object(&mut self) -> Result<ObjectId, InvalidScene> {
        let ended = self.open.pop_if(|open| open.operations.is_empty());
        let ended = ended.ok_or_else(|| InvalidScene("there is no object to end".into()))?;
        self.geometry.objects.push(ended.object);
        Ok(ObjectId(self.object_handles.issue(self.geometry.objects.len() - 1)))
    }

    /// The primitives that take up memory, where an instance is one.
    pub fn stored_count(&self) -> usize {
        self.stored
    }

    /// The transforms that have been stored.
    pub fn transform_count(&self) -> usize {
        self.geometry.transforms.len()
    }

    /// Only another builder's placement can name a missing transform, or a movable instance's.
    fn transform(&self, placement: Placement) -> Result<&DAffine3, InvalidScene> {
        let found = self.geometry.transforms.get(placement.transform as usize);
        let found = found.filter(|_| self.movable_transforms.binary_search(&placement.transform).is_err());
        found.ok_or_else(|| InvalidScene("the placement belongs to another scene".into()))
    }

    /// The index of a mesh that has these faces.
    fn mesh_with(&self, mesh: MeshId, faces: &Range<usize>) -> Result<usize, InvalidScene> {
        let index = self.mesh_handles.resolve(mesh.0, "mesh")?;
        let count = self.geometry.meshes[index].faces.len();
        require!(faces.start <= faces.end && faces.end <= count, "the mesh has only {count} faces");
        Ok(index)
    }

    fn check_stored(&self, more: usize) -> Added {
        require!(
            self.stored + more <= limits::PRIMITIVES,
            "a scene may store at most {} primitives",
            limits::PRIMITIVES
        );
        Ok(())
    }

    /// The object that an instance places, and how.
    fn movable(&self, instance: InstanceId) -> Result<(usize, Placement), InvalidScene> {
        let items = &self.geometry.root.items;
        match items[self.instance_handles.resolve(instance.0, "instance")?] {
            Item { kind: ItemKind::Instance { object, .. }, placement, .. } => {
                Ok((object as usize, placement))
            }
            _ => Err(InvalidScene("the instance belongs to another scene".into())),
        }
    }

    fn add_instance_item(&mut self, object: ObjectId, placement: Placement, repaint: bool) -> Added {
        let index = self.object_handles.resolve(object.0, "object")?;
        self.add(
            ItemKind::Instance { object: index as u32, repaint },
            0..1,
            self.geometry.objects[index].reach,
            placement,
        )
    }

    /// The object that shapes are being added to.
    pub(super) fn current(&mut self) -> &mut Object {
        self.open.last_mut().map_or(&mut self.geometry.root, |open| &mut open.object)
    }

    fn add(&mut self, kind: ItemKind, range: Range<u32>, reach: f64, placement: Placement) -> Added {
        let reach = reach_under(self.transform(placement)?, reach)?;
        self.current().reach = self.current().reach.max(reach);
        let item = Item { kind, range, placement, node: 0 };
        if self.is_combining() { self.add_operands(item) } else { self.push(item) }
    }

    pub(super) fn push(&mut self, item: Item) -> Added {
        let count = item.range.len();
        self.check_stored(count)?;
        if let ItemKind::Instance { object, .. } = item.kind {
            let Object { instances, depth, primitives, .. } = self.geometry.objects[object as usize];
            let parent = self.current();
            let instances = parent.instances + instances + 1;
            require!(
                instances <= limits::INSTANCES,
                "this makes more than {} instances, counting nested ones",
                limits::INSTANCES
            );
            require!(depth < limits::NESTING, "objects may be nested at most {} deep", limits::NESTING);
            (parent.instances, parent.depth) = (instances, parent.depth.max(depth + 1));
            parent.primitives += primitives;
        } else {
            self.current().primitives += count as u64;
        }
        self.stored += count;
        let items = &mut self.current().items;
        match items.last_mut() {
            Some(last)
                if (last.kind, last.placement, last.node, last.range.end)
                    == (item.kind, item.placement, item.node, item.range.start) =>
            {
                last.range.end = item.range.end;
            }
            _ => items.extend((count > 0).then_some(item)),
        }
        Ok(())
    }
}

/// A bound on coordinates after a transform, from one before it.
#[inline]
fn reach_under(transform: &DAffine3, reach: f64) -> Result<f64, InvalidScene> {
    let reach = (transform.matrix3.abs() * DVec3::splat(reach) + transform.translation.abs()).max_element();
    limits::check_magnitudes([reach]).map(|()| reach)
}
