//! From hits to points on surfaces.

use super::blas::Blas;
use super::structure::Accel;
use super::tlas::BLAS;
use crate::math::{MISS, RayPacket, UNIT_ROUNDOFF, Vector};
use crate::shape::{
    Curvature, HEADER, HitAttributes, LocalSpace, Shape, ShapeKind, Soup, Sphere, SurfaceHit, Triangle,
};
use crate::simd::{F32, Mask, Simd, U32, set_bits, vectorized};

/// The share of its length by which a hit is pulled back along its ray. That is more than the error
/// in the distance, so a hit in a corner ends up on the near side of both walls.
const PULL_BACK: f32 = 12.0 * UNIT_ROUNDOFF;

/// Points just short of the hits, and how far short.
#[inline(always)]
fn pulled_back<S: Simd>(packet: &RayPacket<S>, hit: Mask<S>) -> (Vector<S>, F32<S>) {
    let pull = packet.far.only(hit) * PULL_BACK;
    (packet.direction.mul_add(packet.far.only(hit) - pull, packet.origin), pull)
}

impl Accel {
    /// Finds the surface at each lane of `hit`, which must not be empty. Other lanes get a valid
    /// material and numbers that mean nothing.
    #[doc(hidden)]
    #[inline(always)]
    pub fn surface_hit<S: Simd>(
        &self,
        packet: &RayPacket<S>,
        hit: Mask<S>,
        surface_hit: &mut SurfaceHit<S>,
        attributes: Option<&mut HitAttributes<S>>,
    ) {
        // Most packets hit only plain triangles and spheres, which are worked out in registers.
        let [triangles, spheres] = &self.plain;
        let kinds = packet.primitive >> ShapeKind::SHIFT;
        let on_triangles = hit & kinds.equals(ShapeKind::Triangle as u32);
        let on_spheres = hit & kinds.equals(ShapeKind::Sphere as u32);
        let is_plain =
            self.instances.is_none() && attributes.is_none() && !(hit & !on_triangles & !on_spheres).any();
        let ((near, pull), slots) = (pulled_back(packet, hit), packet.primitive & (ShapeKind::CUT - 1));
        let found = match (triangles, spheres) {
            (Some(triangles), _) if is_plain && !on_spheres.any() => {
                Triangle::plain_hit(&triangles.soup, slots.only(hit), near).0
            }
            (_, Some(spheres)) if is_plain && !on_triangles.any() => {
                Sphere::surface_hit(&spheres.soup, slots.only(hit), near, None)
            }
            (Some(triangles), Some(spheres)) if is_plain => on_spheres.select(
                Sphere::surface_hit(&spheres.soup, slots.only(on_spheres), near, None),
                Triangle::plain_hit(&triangles.soup, slots.only(on_triangles), near).0,
            ),
            _ => return self.general_hit(packet, hit, surface_hit, attributes),
        };
        let error_bound = pull.mul_add(found.normal.dot(packet.direction).abs(), found.error_bound);
        *surface_hit = SurfaceHit { error_bound, ..found };
    }

    #[inline(never)]
    fn general_hit<S: Simd>(
        &self,
        packet: &RayPacket<S>,
        hit: Mask<S>,
        surface_hit: &mut SurfaceHit<S>,
        mut attributes: Option<&mut HitAttributes<S>>,
    ) {
        vectorized!(S, {
            let (near, pull) = pulled_back(packet, hit);
            let placed =
                if self.instances.is_some() { hit & !packet.instance.equals(MISS) } else { Mask::default() };
            let mut first = true;
            self.root.surface_hit(
                packet.primitive,
                hit & !placed,
                near,
                &mut first,
                surface_hit,
                attributes.as_deref_mut(),
            );
            if let Some(instances) = self.instances.as_ref().filter(|_| placed.any()) {
                self.instanced_hit(instances, packet, placed, near, first, surface_hit, attributes);
            }
            surface_hit.error_bound =
                pull.mul_add(surface_hit.normal.dot(packet.direction).abs(), surface_hit.error_bound);
        });
    }

    #[inline(never)]
    #[expect(clippy::too_many_arguments, reason = "the second half of `general_hit`, kept out of its loop")]
    fn instanced_hit<S: Simd>(
        &self,
        instances: &Soup,
        packet: &RayPacket<S>,
        placed: Mask<S>,
        near: Vector<S>,
        first: bool,
        surface_hit: &mut SurfaceHit<S>,
        attributes: Option<&mut HitAttributes<S>>,
    ) {
        vectorized!(S, {
            let slots = packet.instance.only(placed);
            let records = instances.gather::<S, 2>(slots);
            let (records, mut left) = (records.as_flattened(), placed.bits());
            let (local, blases) = (LocalSpace(&records[HEADER..]), records[BLAS].to_bits());
            let (offset, point) = (local.offset(near), local.vector(local.offset(near)));
            let (mut inner, mut inner_attributes, mut inner_first) =
                (SurfaceHit::default(), HitAttributes::default(), true);
            while let Some(lane) = set_bits(left).next() {
                let (same, wanted) = (
                    placed & blases.equals(blases[lane]),
                    attributes.is_some().then_some(&mut inner_attributes),
                );
                self.blases[blases[lane] as usize].surface_hit(
                    packet.primitive,
                    same,
                    point,
                    &mut inner_first,
                    &mut inner,
                    wanted,
                );
                left &= !same.bits();
            }
            inner.flip((packet.primitive & ShapeKind::CUT).equals(ShapeKind::CUT));

            let gradient = local.gradient(inner.normal);
            let stretch = gradient.length().max(1e-30).reciprocal();
            let normal = gradient * stretch;
            let position = normal.mul_add((inner.position - point).dot(inner.normal) * stretch, near);
            let error =
                inner.error_bound.mul_add(stretch, offset.abs().dot(normal.abs()) * (12.0 * UNIT_ROUNDOFF));
            let paint = records[1].to_bits();
            let material = (paint.equals(MISS) | !placed).select(inner.material, paint).as_float();
            let shading_normal = local.gradient(inner.shading_normal).unit();
            let found = SurfaceHit {
                shading_normal,
                curvature: Curvature {
                    bulge: inner.curvature.bulge * stretch,
                    size: inner.curvature.size * stretch,
                    ..inner.curvature
                },
                ..SurfaceHit::new(position, normal, error, material)
            };
            if first {
                *surface_hit = found
            } else {
                placed.set(surface_hit, found)
            }
            if let Some(attributes) = attributes {
                let stretch = local.stretch_across(normal);
                inner_attributes.uvs.iter_mut().for_each(
                    #[inline(always)]
                    |uv| uv.scale *= stretch,
                );
                // The record maps only gradients outwards, so the tangents go by way of their duals.
                let [u, v] = inner_attributes.tangents;
                let sign = F32::splat(1.0).times_sign(u.cross(v).dot(inner.normal));
                let across = [
                    local.gradient(v.cross(inner.normal) * sign),
                    local.gradient(inner.normal.cross(u) * sign),
                ];
                let sign = F32::splat(1.0).times_sign(across[0].cross(across[1]).dot(normal));
                inner_attributes.tangents = [across[1].cross(normal) * sign, normal.cross(across[0]) * sign];
                placed.set(attributes, inner_attributes);
            }
        });
    }

    /// A number for the object that each lane has hit, from 1, or 0 for a miss.
    #[doc(hidden)]
    #[inline(always)]
    pub fn object_ids<S: Simd>(&self, packet: &RayPacket<S>) -> U32<S> {
        let (mut numbers, mut left) = ((packet.order + 1).only(packet.has_hit()), packet.has_hit().bits());
        while let Some(lane) = set_bits(left).next() {
            let order = packet.order[lane];
            let mesh = self.meshes.get(self.meshes.partition_point(|mesh| mesh.end <= order));
            let object = mesh.filter(|mesh| mesh.start <= order).map_or(order..order + 1, Clone::clone);
            let same = packet.has_hit() & packet.order.less(object.end) & !packet.order.less(object.start);
            same.set(&mut numbers, object.start + 1);
            left &= !same.bits();
        }
        numbers
    }
}

impl Blas {
    /// Sets the lanes of `hit`, and all the others too if this is the `first` to be set.
    #[inline(always)]
    fn surface_hit<S: Simd>(
        &self,
        primitives: U32<S>,
        hit: Mask<S>,
        near: Vector<S>,
        first: &mut bool,
        surface_hit: &mut SurfaceHit<S>,
        mut attributes: Option<&mut HitAttributes<S>>,
    ) {
        let (kinds, slots) = (primitives >> ShapeKind::SHIFT, primitives & (ShapeKind::CUT - 1));
        for shapes in &self.shapes {
            let here = hit & kinds.equals(shapes.kind as u32);
            if !here.any() {
                continue;
            }
            let mut own_attributes = attributes.as_ref().map(|_| HitAttributes::default());
            let found = shapes.surface_hit(slots.only(here), near, own_attributes.as_mut());
            if std::mem::take(first) {
                *surface_hit = found
            } else {
                here.set(surface_hit, found)
            }
            if let (Some(attributes), Some(own_attributes)) = (attributes.as_deref_mut(), own_attributes) {
                here.set(attributes, own_attributes);
            }
        }
    }
}
