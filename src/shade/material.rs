//! The table of materials, and the classic reflection formula.

use crate::math::Vector;
use crate::scene::Material;
use crate::simd::{F32, LANES, Simd, U32};
use rayon::prelude::*;

const SIZE: usize = 2 * LANES;

pub struct Materials(Vec<[f32; SIZE]>);

/// The material at eight points.
#[derive(Clone, Copy, Default)]
pub struct Look<S: Simd> {
    pub diffuse: Vector<S>,
    pub specular: Vector<S>,
    pub shininess: F32<S>,
}

impl Materials {
    pub fn new(materials: &[Material]) -> Self {
        let rows = materials.par_iter().with_min_len(4096).map(|material| {
            let mut row = [0.0; SIZE];
            (material.ambient + material.emission).write_to_slice(&mut row[0..]);
            material.diffuse.write_to_slice(&mut row[3..]);
            row[6] = material.shininess;
            material.specular.write_to_slice(&mut row[8..]);
            row
        });
        Self(rows.collect())
    }

    /// The most light that any surface gives off.
    pub fn brightest(&self) -> f32 {
        self.0.iter().flat_map(|row| &row[..3]).fold(0.0, |most, glow| glow.abs().max(most))
    }

    /// Fills in `look`, and returns the ambient and emitted light.
    #[inline(always)]
    pub fn look<S: Simd>(&self, ids: U32<S>, look: &mut Look<S>) -> Vector<S> {
        let table = self.0.as_flattened();
        look.read([F32::gather(table, ids, SIZE, 0), F32::gather(table, ids, SIZE, LANES)].as_flattened())
    }
}

impl<S: Simd> Look<S> {
    #[inline(always)]
    fn read(&mut self, rows: &[F32<S>]) -> Vector<S> {
        *self = Self { diffuse: Vector::at(rows, 3), shininess: rows[6], specular: Vector::at(rows, 8) };
        Vector::at(rows, 0)
    }

    /// The cosine that a highlight is a power of.
    #[inline(always)]
    pub fn alignment(&self, normal: Vector<S>, incoming: Vector<S>, to_light: Vector<S>) -> F32<S> {
        let half = to_light - incoming;
        (normal.dot(half) / half.length()).clamp(0.0, 1.0)
    }
}
