//! Lowers triangles many at a time. The arithmetic is in double precision, as plain loops over a
//! structure of arrays, which the compiler vectorises.

use super::layout::{HEADER, LoweredPrimitives, SoupLayout};
use super::triangle::Triangle;
use crate::simd::{F32, ROW_WIDTH, Row, Simd};
use glam::{DAffine3, DVec3};

const SIZE: usize = 64;

#[repr(align(64))]
pub struct TriangleBatch {
    /// By corner and axis.
    corners: [[[f64; SIZE]; 3]; 3],
    /// Minus one where the front is on the other side.
    signs: [f64; SIZE],
    /// The order, the material and the number among the vertex attributes.
    labels: [[u32; SIZE]; 3],
    count: usize,
}

impl Default for TriangleBatch {
    fn default() -> Self {
        Self { corners: [[[0.0; SIZE]; 3]; 3], signs: [0.0; SIZE], labels: [[0; SIZE]; 3], count: 0 }
    }
}

impl TriangleBatch {
    pub const SIZE: usize = SIZE;

    /// Appends triangles, each with its labels.
    #[inline(always)]
    pub fn extend(&mut self, transform: &DAffine3, triangles: impl Iterator<Item = ([DVec3; 3], [u32; 3])>) {
        let first = self.count;
        for (place, (corners, labels)) in (first..SIZE).zip(triangles) {
            for (index, [x, y, z]) in self.corners.iter_mut().enumerate() {
                self.labels[index][place] = labels[index];
                [x[place], y[place], z[place]] = corners[index].into();
            }
            self.count = place + 1;
        }
        let places = first..self.count.min(SIZE);
        for [x, y, z] in &mut self.corners {
            for place in places.clone() {
                [x[place], y[place], z[place]] =
                    transform.transform_point3(DVec3::new(x[place], y[place], z[place])).into();
            }
        }
        self.signs[places].fill(if transform.matrix3.determinant() < 0.0 { -1.0 } else { 1.0 });
    }

    #[inline(always)]
    fn corner(&self, corner: usize, place: usize) -> DVec3 {
        let [x, y, z] = &self.corners[corner];
        DVec3::new(x[place], y[place], z[place])
    }

    /// Empties the batch.
    #[inline(always)]
    pub fn lower<S: Simd>(&mut self, lowered: &mut LoweredPrimitives) {
        let (mut values, count) = ([[0.0; SIZE]; Triangle::LOWERED], std::mem::take(&mut self.count));
        #[expect(clippy::needless_range_loop, reason = "it is a place in every row")]
        for place in 0..SIZE {
            let (a, b, c) = (self.corner(0, place), self.corner(1, place), self.corner(2, place));
            let (first, second) = (b - a, c - a);
            let normal = first.cross(second);
            let area = normal.length_squared();
            // With no area there is no plane: every distance is 0 / 0, and nothing is hit.
            let has_area = area > 1e-24 * first.length_squared() * second.length_squared();
            let scale = self.signs[place] / area.sqrt();
            let n = normal * if has_area { scale } else { 0.0 };
            let numbers = [n.x, n.y, n.z, n.dot(a), a.x, b.x, c.x, a.y, b.y, c.y, a.z, b.z, c.z];
            for row in 0..numbers.len() {
                values[HEADER + row][place] = numbers[row] as f32;
            }
        }
        for (row, labels) in [0, 1, Triangle::LOWERED - 1].into_iter().zip(&self.labels) {
            values[row] = bytemuck::cast(*labels);
        }
        for first in (0..count).step_by(ROW_WIDTH) {
            let (mut rows, mut boxes) =
                ([[F32::<S>::default(); ROW_WIDTH]; 2], [F32::<S>::splat(1.0); ROW_WIDTH]);
            for (row, values) in rows.as_flattened_mut().iter_mut().zip(&values) {
                *row = F32::load(&values[first..]);
            }
            for (axis, &[a, b, c]) in rows.as_flattened()[6..].as_chunks().0.iter().enumerate() {
                (boxes[axis], boxes[axis + 4]) = (a.min(b).min(c), -a.max(b).max(c));
            }
            let (boxes, halves) = (F32::transpose(boxes), [F32::transpose(rows[0]), F32::transpose(rows[1])]);
            for lane in 0..ROW_WIDTH.min(count - first) {
                lowered.boxes.push(boxes[lane].into());
                lowered.values.extend_from_slice(
                    [Row::from(halves[0][lane]).0, Row::from(halves[1][lane]).0].as_flattened(),
                );
            }
        }
    }
}
