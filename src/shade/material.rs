//! The table of materials, and the classic reflection formula.

use crate::math::Vector;
use crate::scene::Material;
use crate::simd::{F32, LANES, Simd, U32};
use rayon::prelude::*;

const SIZE: usize = 2 * LANES;
/// A highlight fainter than this is none, which spares its shadow ray.
const FAINTEST_HIGHLIGHT: f32 = 1.0 / (1 << 20) as f32;

pub struct Materials(Vec<[f32; SIZE]>);

/// The material at eight points.
#[derive(Clone, Copy)]
pub struct Look<S: Simd> {
    /// Ambient and emitted light.
    pub glow: Vector<S>,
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

    #[inline(always)]
    pub fn look<S: Simd>(&self, ids: U32<S>) -> Look<S> {
        let mut rows = [[F32::default(); LANES]; 2];
        if ids.equals(ids[0]).bits() == u8::MAX {
            for (row, &value) in rows.as_flattened_mut().iter_mut().zip(&self.0[ids[0] as usize]) {
                *row = F32::splat(value);
            }
        } else {
            let table = self.0.as_flattened();
            rows = [F32::gather(table, ids, SIZE, 0), F32::gather(table, ids, SIZE, LANES)];
        }
        let rows = rows.as_flattened();
        Look {
            glow: Vector::at(rows, 0),
            diffuse: Vector::at(rows, 3),
            shininess: rows[6],
            specular: Vector::at(rows, 8),
        }
    }
}

impl<S: Simd> Look<S> {
    /// The share of a light's colour that goes back along `incoming`, by Lambert and Blinn.
    #[inline(always)]
    pub fn reflected(&self, normal: Vector<S>, incoming: Vector<S>, to_light: Vector<S>) -> Vector<S> {
        let matt = self.diffuse * normal.dot(to_light).max(0.0);
        if !self.specular.abs().largest().greater(0.0).any() {
            return matt;
        }
        let half = to_light - incoming;
        let highlight = (normal.dot(half) / half.length()).min(1.0).power(self.shininess);
        self.specular.mul_add(highlight.only(highlight.greater(FAINTEST_HIGHLIGHT)), matt)
    }
}
