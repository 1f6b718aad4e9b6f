//! From hits to points on surfaces.

use super::World;
use super::body::Body;
use super::nested::BODY;
use crate::math::{MISS, ROUNDING, RayPacket, Vector};
use crate::shape::{Coat, Contact, Facet, HEADER, Kind, Local, Soup};
use crate::simd::{LANES, Mask, Simd, U32, set_bits, vectorized};

/// The share of its length by which a hit is pulled back along its ray. That is more than the error
/// in the distance, so a hit in a corner ends up on the near side of both walls.
const PULL_BACK: f32 = 12.0 * ROUNDING;

impl World {
    /// Finds the surface at each lane of `hit`, which must not be empty. Other lanes get a valid
    /// material and numbers that mean nothing.
    #[inline(always)]
    pub(crate) fn contact<S: Simd>(
        &self,
        packet: &RayPacket<S>,
        hit: Mask<S>,
        contact: &mut Contact<S>,
        mut coat: Option<&mut Coat<S>>,
    ) {
        let pull = packet.far.only(hit) * PULL_BACK;
        let near = packet.direction.mul_add(packet.far.only(hit) - pull, packet.origin);
        let placed =
            if self.instances.is_some() { hit & !packet.instance.equals(MISS) } else { Mask::default() };
        let mut first = true;
        self.root.contact(packet.primitive, hit & !placed, near, &mut first, contact, coat.as_deref_mut());
        if let Some(instances) = self.instances.as_ref().filter(|_| placed.any()) {
            self.placed_contact(instances, packet, placed, near, first, contact, coat);
        }
        contact.gap = pull.mul_add(contact.normal.dot(packet.direction).abs(), contact.gap);
    }

    #[inline(never)]
    #[expect(clippy::too_many_arguments, reason = "the second half of `contact`, kept out of its loop")]
    fn placed_contact<S: Simd>(
        &self,
        instances: &Soup,
        packet: &RayPacket<S>,
        placed: Mask<S>,
        near: Vector<S>,
        first: bool,
        contact: &mut Contact<S>,
        coat: Option<&mut Coat<S>>,
    ) {
        vectorized!(S, {
            let slots = packet.instance.only(placed);
            let records = [instances.gather(slots, 0), instances.gather(slots, LANES)];
            let (records, mut left) = (records.as_flattened(), placed.bits());
            let (local, bodies) = (Local(&records[HEADER..]), records[BODY].to_bits());
            let (offset, point) = (local.offset(near), local.vector(local.offset(near)));
            let (mut inner, mut inner_coat, mut inner_first) = (Contact::default(), Coat::default(), true);
            while let Some(lane) = set_bits(left).next() {
                let (same, wanted) =
                    (placed & bodies.equals(bodies[lane]), coat.is_some().then_some(&mut inner_coat));
                self.bodies[bodies[lane] as usize].contact(
                    packet.primitive,
                    same,
                    point,
                    &mut inner_first,
                    &mut inner,
                    wanted,
                );
                left &= !same.bits();
            }
            inner.turn_over((packet.primitive & Kind::CUT).equals(Kind::CUT));

            let gradient = local.gradient(inner.normal);
            let stretch = gradient.length().max(1e-30).reciprocal();
            let normal = gradient * stretch;
            let position = normal.mul_add((inner.position - point).dot(inner.normal) * stretch, near);
            let error = inner.gap.mul_add(stretch, offset.abs().dot(normal.abs()) * (12.0 * ROUNDING));
            let paint = records[1].to_bits();
            let material = (paint.equals(MISS) | !placed).select(inner.material, paint).as_float();
            let shading_normal = local.gradient(inner.shading_normal).unit();
            let found = Contact {
                shading_normal,
                facet: Facet {
                    bulge: inner.facet.bulge * stretch,
                    size: inner.facet.size * stretch,
                    ..inner.facet
                },
                ..Contact::new(position, normal, error, material)
            };
            if first {
                *contact = found
            } else {
                placed.set(contact, found)
            }
            if let Some(coat) = coat {
                inner_coat.density *= local.stretch_across(normal);
                placed.set(coat, inner_coat);
            }
        });
    }

    /// A number for the object that each lane has hit, from 1, or 0 for a miss.
    #[inline(always)]
    pub(crate) fn object_numbers<S: Simd>(&self, packet: &RayPacket<S>) -> U32<S> {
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

impl Body {
    /// Sets the lanes of `hit`, and all the others too if this is the `first` to be set.
    #[inline(always)]
    fn contact<S: Simd>(
        &self,
        primitives: U32<S>,
        hit: Mask<S>,
        near: Vector<S>,
        first: &mut bool,
        contact: &mut Contact<S>,
        mut coat: Option<&mut Coat<S>>,
    ) {
        let (kinds, slots) = (primitives >> Kind::SHIFT, primitives & (Kind::CUT - 1));
        for shapes in &self.shapes {
            let here = hit & kinds.equals(shapes.kind as u32);
            if !here.any() {
                continue;
            }
            let mut own_coat = coat.as_ref().map(|_| Coat::default());
            let found = shapes.contact(slots.only(here), near, own_coat.as_mut());
            if std::mem::take(first) {
                *contact = found
            } else {
                here.set(contact, found)
            }
            if let (Some(coat), Some(own_coat)) = (coat.as_deref_mut(), own_coat) {
                here.set(coat, own_coat);
            }
        }
    }
}
