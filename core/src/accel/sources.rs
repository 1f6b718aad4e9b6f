//! Sorts an object's items by the soup that they go into.

use crate::geometry::{Geometry, Item, ItemKind, Mesh, Object, Primitive, Solid};
use crate::math::{RenderSpace, uniform_scale};
use crate::shape::{ShapeKind, Vast};
use glam::{DAffine3, DVec3};
use std::ops::Range;

/// For each material that has a texture, the distance in UV after which it repeats. That is infinite
/// if it never does.
pub type TexturePeriod<'a> = &'a (dyn Fn(u32) -> Option<f64> + Sync);

/// A parallelogram, from a corner and two edges. Its front is towards the second times the first.
#[derive(Clone, Copy)]
pub struct Quad {
    pub corner: DVec3,
    pub edges: [DVec3; 2],
    pub material: u32,
}

/// The primitives that a run takes some of.
#[derive(Clone, Copy)]
pub(super) enum Pool<'a> {
    Faces {
        mesh: &'a Mesh,
        /// The first face's number among those that have vertex attributes, if it has any.
        attributes: Option<u32>,
        is_textured: bool,
    },
    Spheres(&'a [[f64; 4]]),
    Solid(Solid),
    /// With the distance after which its texture repeats: zero with none, infinite if it never does.
    Plane(f64),
    Quad(&'a Quad),
}

/// Consecutive primitives of one soup.
pub(super) struct PrimitiveRun<'a> {
    pub pool: Pool<'a>,
    pub transform: &'a DAffine3,
    /// The first one's number in the pool, in the soup, and in the order of declaration.
    pub start: u32,
    pub first: u32,
    pub order: u32,
    pub count: u32,
    pub material: u32,
    /// If each has a material of its own, where those begin among the sources' `materials`.
    pub own_materials: Option<u32>,
}

impl PrimitiveRun<'_> {
    pub fn end(&self) -> u32 {
        self.first + self.count
    }

    /// Takes in `next` if that is a few more plain faces, which differ only in their material. A file
    /// may change that at every face, and a run costs far more than a face does.
    fn absorb(&mut self, next: &Self, materials: &mut Vec<u32>) -> bool {
        const FEW: u32 = 16;
        let (Pool::Faces { mesh, attributes: None, .. }, Pool::Faces { mesh: other, attributes: None, .. }) =
            (self.pool, next.pool)
        else {
            return false;
        };
        let follows = std::ptr::eq(mesh, other)
            && std::ptr::eq(self.transform, next.transform)
            && (self.start + self.count, self.order + self.count) == (next.start, next.order);
        if !follows || next.count > FEW || (self.own_materials.is_none() && self.count > FEW) {
            return false;
        }
        let first = *self.own_materials.get_or_insert(materials.len() as u32);
        materials.resize((first + self.count) as usize, self.material);
        self.count += next.count;
        materials.resize((first + self.count) as usize, next.material);
        true
    }
}

pub struct SoupSources<'a> {
    pub space: RenderSpace,
    /// The order of the first quad's first triangle.
    pub first_quad: u32,
    pub(super) runs: [Vec<PrimitiveRun<'a>>; ShapeKind::ALL.len()],
    pub(super) materials: Vec<u32>,
}

impl<'a> SoupSources<'a> {
    /// Each item with the order of its first primitive. An instance takes one number for itself
    /// and one for each instance inside it.
    pub fn in_order(geometry: &'a Geometry, object: &'a Object) -> impl Iterator<Item = (&'a Item, u32)> {
        object.items.iter().scan(0, |next, item| {
            let inner = if let ItemKind::Instance { object, .. } = item.kind {
                geometry.objects[object as usize].instances
            } else {
                0
            };
            Some((item, std::mem::replace(next, *next + item.range.len() as u32 + inner as u32)))
        })
    }

    pub fn new(
        geometry: &'a Geometry,
        object: &'a Object,
        space: RenderSpace,
        quads: &'a [Quad],
        textures: Option<TexturePeriod>,
    ) -> Self {
        let (mut runs, mut materials) = (ShapeKind::ALL.map(|_| Vec::<PrimitiveRun>::new()), Vec::new());
        let mut add = |kind: ShapeKind, run: PrimitiveRun<'a>| {
            let runs = &mut runs[kind as usize];
            let first = runs.last().map_or(0, PrimitiveRun::end);
            if run.count > 0 && !runs.last_mut().is_some_and(|last| last.absorb(&run, &mut materials)) {
                runs.push(PrimitiveRun { first, ..run });
            }
        };
        let (may_be_repainted, mut detailed_faces) = (!std::ptr::eq(object, &geometry.root), 0);
        for (item, order) in Self::in_order(geometry, object) {
            let (transform, material) = (geometry.transform_of(item.placement), item.placement.material);
            let period = textures
                .and_then(|period| if may_be_repainted { Some(f64::INFINITY) } else { period(material) });
            let (kind, pool) = match item.kind {
                ItemKind::Instance { .. } => continue,
                ItemKind::Faces(mesh) => {
                    let (mesh, is_textured) = (&*geometry.meshes[mesh as usize], period.is_some());
                    let is_plain = mesh.normals.values.is_empty()
                        && mesh.colours.values.is_empty()
                        && mesh.opacities.values.is_empty()
                        && !is_textured;
                    let attributes = (!is_plain).then_some(1 + detailed_faces);
                    detailed_faces += if is_plain { 0 } else { item.range.len() as u32 };
                    (ShapeKind::Triangle, Pool::Faces { mesh, attributes, is_textured })
                }
                ItemKind::Spheres if period.is_some() || uniform_scale(&transform.matrix3).is_none() => {
                    (ShapeKind::Ellipsoid, Pool::Spheres(&geometry.spheres))
                }
                ItemKind::Spheres => (ShapeKind::Sphere, Pool::Spheres(&geometry.spheres)),
                ItemKind::Solid(Solid::Plane) => (ShapeKind::Plane, Pool::Plane(period.unwrap_or(0.0))),
                ItemKind::Solid(solid) if Vast::suits(solid, &space.after(transform)) => {
                    (ShapeKind::Vast, Pool::Solid(solid))
                }
                ItemKind::Solid(solid) => (kind_of(solid), Pool::Solid(solid)),
            };
            let run = |range: Range<u32>| {
                let order = order + range.start - item.range.start;
                PrimitiveRun {
                    pool,
                    transform,
                    start: range.start,
                    first: 0,
                    order,
                    count: range.len() as u32,
                    material,
                    own_materials: None,
                }
            };
            let mut start = item.range.start;
            if item.kind == ItemKind::Spheres {
                let least = Vast::RADIUS / space.scale / transform.matrix3.x_axis.length();
                for index in
                    item.range.clone().filter(|&index| geometry.spheres[index as usize][3].abs() >= least)
                {
                    if let Some(Primitive::Ellipsoid(placed)) = geometry.primitive(item, index)
                        && Vast::suits(Solid::Sphere, &space.after(&placed))
                    {
                        add(kind, run(start..index));
                        add(ShapeKind::Vast, run(index..index + 1));
                        start = index + 1;
                    }
                }
            }
            add(kind, run(start..item.range.end));
        }
        let first_quad =
            object.items.iter().map(|item| item.range.len() as u32).sum::<u32>() + object.instances as u32;
        for (order, quad) in (first_quad..).step_by(2).zip(quads) {
            let (pool, transform, material) = (Pool::Quad(quad), &DAffine3::IDENTITY, quad.material);
            add(
                ShapeKind::Triangle,
                PrimitiveRun {
                    pool,
                    transform,
                    start: 0,
                    first: 0,
                    order,
                    count: 2,
                    material,
                    own_materials: None,
                },
            );
        }
        Self { space, first_quad, runs, materials }
    }
}

fn kind_of(solid: Solid) -> ShapeKind {
    match solid {
        Solid::Sphere => ShapeKind::Ellipsoid,
        Solid::Plane => ShapeKind::Plane,
        Solid::Disk => ShapeKind::Disk,
        Solid::Box => ShapeKind::Box,
        Solid::Cylinder => ShapeKind::Cylinder,
        Solid::Cone => ShapeKind::Cone,
    }
}
