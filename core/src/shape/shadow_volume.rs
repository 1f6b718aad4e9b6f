//! All that a triangle hides from a light lies inside four planes: one through each edge, and its own.
//! A packet whose box is outside any of them is not shadowed, and one inside all four wholly is.

use super::layout::HEADER;
use super::primitive::{ShapeKind, Values};
use super::soup::Soup;
use super::transformed::LocalSpace;
use super::triangle::Triangle;
use crate::bvh::{Leaf, PacketBits, PacketBoxes, Shadows, packet_flags};
use crate::math::{UNIT_ROUNDOFF, Vector, each_axis};
use crate::simd::{F32, Mask, Simd, set_bits};
use glam::{Vec4, Vec4Swizzles};

/// How far a ray's own test may misplace a corner or a plane, relative to the largest coordinate.
const ERROR: f32 = 64.0 * UNIT_ROUNDOFF;
/// A light this near a plane, relative to its own coordinates, lies on it. Up to `NEAR`, relative to the
/// points' too, it depends on how far short a ray stops.
const ON: f32 = 4.0 * UNIT_ROUNDOFF;
const NEAR: f32 = 512.0 * UNIT_ROUNDOFF;

/// A point is inside where `normal . point + offset` is above `tolerance`, and outside where it is
/// below minus that.
#[derive(Clone, Copy, Default)]
struct Side<S: Simd> {
    normal: Vector<S>,
    offset: F32<S>,
    tolerance: F32<S>,
}

impl<S: Simd> Side<S> {
    /// The boxes that are wholly outside, and those wholly inside.
    #[inline(always)]
    fn divide(&self, [middle, half]: [Vector<S>; 2]) -> [Mask<S>; 2] {
        let (value, reach) =
            (self.normal.dot(middle) + self.offset, self.normal.abs().dot(half) + self.tolerance);
        [value.less(-reach), value.greater(reach)]
    }

    #[inline(always)]
    fn broadcast<T: Simd>(&self, lane: usize) -> Side<T> {
        Side {
            normal: self.normal.broadcast(lane),
            offset: self.offset.broadcast(lane),
            tolerance: self.tolerance.broadcast(lane),
        }
    }
}

/// The largest coordinate of any point, or of the light.
#[inline(always)]
fn extent(boxes: &PacketBoxes, light: Vec4) -> f32 {
    boxes.whole[0].abs().max(boxes.whole[1].abs()).max(light.xyz().abs() * light.w).max_element()
}

/// Judges the `reached` packets against a leaf of triangles. `light` is a position and 1, or a direction
/// and 0.
#[inline(always)]
pub fn judge_triangles<S: Simd>(
    soup: &Soup,
    leaf: Leaf,
    light: Vec4,
    boxes: &PacketBoxes,
    reached: PacketBits,
    shadows: &mut Shadows,
) {
    let (rows, record) =
        (soup.tables().leaf_rows::<Triangle>(leaf), soup.tables().leaf_records::<S::Narrow>(leaf));
    let (normal, offset) = (Vector::at(&record, HEADER), record[HEADER + 3]);
    let ([low, high], mut corners) = (boxes.whole, [Vector::<S::Narrow>::default(); 3]);
    let extent = extent(boxes, light);
    let mut size = F32::splat(extent);
    // The furthest that a point or a corner is from the light.
    let mut reach = F32::splat(
        (light.xyz() - low * light.w).abs().max((light.xyz() - high * light.w).abs()).max_element(),
    );
    for (index, corner) in corners.iter_mut().enumerate() {
        *corner = each_axis!(axis => rows.get(3 * axis + index));
        (size, reach) = (
            size.max(corner.abs().largest()),
            reach.max(corner.mul_add(-light.w, light.xyz()).abs().largest()),
        );
    }
    let height = offset.mul_add(-light.w, normal.dot(light.xyz()));
    // A plane's own test knows nothing of the corners, however far off they are.
    let is_edge_on = height.abs().at_most(light.xyz().abs().max_element() * ON);
    let is_vague = height.abs().at_most(if light.w > 0.0 { extent } else { 1.0 } * NEAR);

    let mut sides = [Side::default(); 4];
    for index in 0..3 {
        let (from, edge) = (corners[index], corners[(index + 1) % 3] - corners[index]);
        let across = from.mul_add(-light.w, light.xyz()).cross(edge);
        let inwards = across * F32::splat(1.0).times_sign(across.dot(corners[(index + 2) % 3] - from));
        let tolerance = edge.abs().dot(1.0) * reach * size * ERROR;
        // Seen as a sliver, a triangle has no sure inside.
        let is_sliver =
            is_vague | across.dot(corners[(index + 2) % 3] - from).abs().at_most(tolerance * 0.125);
        sides[index] = Side {
            normal: inwards,
            offset: -inwards.dot(from),
            tolerance: is_sliver.select(f32::INFINITY.into(), tolerance),
        };
    }
    let away = F32::splat(-1.0).times_sign(height);
    let tolerance = (is_vague & !is_edge_on).select(F32::splat(f32::INFINITY), (extent * ERROR).into());
    sides[3] = Side { normal: normal * away, offset: -offset * away, tolerance };

    // A triangle with no area has no normal, and is never hit.
    let mut touches = normal.abs().largest().greater(0.0);
    for side in &sides {
        touches &= !side.divide([((low + high) * 0.5).into(), ((high - low) * 0.5).into()])[0];
    }
    for lane in set_bits(touches.bits() & leaf.lanes()) {
        let (lane, is_edge_on) = (lane % 8, is_edge_on.bits() >> lane & 1 == 1);
        for flag in set_bits(packet_flags::<S>(reached & !shadows.blocked)) {
            let ([low, high], sources) = boxes.group::<S>(flag / S::LANES);
            let own = [(low + high) * 0.5, (high - low) * 0.5];
            let [mut outside, mut inside] = sides[3].broadcast(lane).divide(own);
            outside |= sources.equals(ShapeKind::Triangle.primitive(leaf.first + lane))
                | if is_edge_on { inside } else { Mask::default() };
            for side in &sides[..3] {
                let [past, within] = side.broadcast(lane).divide(own);
                (outside, inside) = (outside | past, inside & within);
            }
            let first = flag / S::LANES * S::LANES;
            shadows.blocked |= PacketBits::from(inside.bits()) << first & reached;
            shadows.unsure |= PacketBits::from((!outside).bits()) << first & reached;
        }
    }
}

/// The same for planes, which have no edges. A light that is nearly on one leaves its packets unsure.
#[inline(always)]
pub fn judge_planes<S: Simd>(
    soup: &Soup,
    leaf: Leaf,
    light: Vec4,
    boxes: &PacketBoxes,
    reached: PacketBits,
    shadows: &mut Shadows,
) {
    for slot in leaf.first..leaf.first + leaf.count {
        let (origin, normal) = LocalSpace::plane(soup, slot);
        let size = extent(boxes, light).max(origin.abs().max_element());
        let height = normal.dot(light.xyz() - origin * light.w);
        let is_vague = height.abs() <= NEAR * if light.w > 0.0 { size } else { 1.0 };
        let away = normal * -height.signum();
        let side = Side::<S> {
            normal: away.into(),
            offset: (-away.dot(origin)).into(),
            tolerance: if is_vague { f32::INFINITY } else { size * ERROR }.into(),
        };
        for flag in set_bits(packet_flags::<S>(reached)) {
            let ([low, high], sources) = boxes.group::<S>(flag / S::LANES);
            let is_clear = side.divide([(low + high) * 0.5, (high - low) * 0.5])[0]
                | sources.equals(ShapeKind::Plane.primitive(slot));
            shadows.unsure |= PacketBits::from((!is_clear).bits()) << (flag / S::LANES * S::LANES) & reached;
        }
    }
}
