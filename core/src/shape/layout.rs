//! How primitives lie in a soup, and on their way to one.

use crate::bvh::packed_box;
use crate::math::Bounds;
use crate::simd::Row;

/// Every record begins with the primitive's place in the order of declaration, and its material.
pub const HEADER: usize = 2;

/// Primitives on their way into a soup: a box and a fixed number of values for each.
#[derive(Default)]
pub struct LoweredPrimitives {
    pub boxes: Vec<Row>,
    pub values: Vec<f32>,
}

impl LoweredPrimitives {
    /// Starts a primitive. The caller then appends its values.
    #[inline(always)]
    pub fn begin(&mut self, bounds: Bounds, order: u32, material: u32) {
        self.boxes.push(packed_box(bounds.low.as_vec3(), bounds.high.as_vec3()));
        self.values.extend_from_slice(&[order, material].map(f32::from_bits));
    }
}

/// A leaf's primitives, side by side. Lanes past the leaf's end hold other numbers.
#[derive(Clone, Copy)]
pub struct LeafRows<'a> {
    pub rows: &'a [f32],
    pub count: usize,
}

/// How a soup stores its members.
pub trait SoupLayout: Copy {
    /// Where the filter's values begin among those lowered after the header, and their number.
    const FIRST_ROW: usize = 0;
    const ROWS: usize;
    /// How many values after the header `span` reads.
    const RECORD: usize = Self::ROWS;
    /// The values that each is lowered to, header included.
    const LOWERED: usize = HEADER + Self::FIRST_ROW + Self::ROWS;
}
