//! The GGX distribution of facets (Walter and others, 2007).

use crate::math::Vector;
use crate::sample;
use crate::simd::{F32, Simd};
use std::f32::consts::PI;

/// Facets about a unit normal.
#[derive(Clone, Copy)]
pub struct Facets<S: Simd> {
    pub normal: Vector<S>,
    pub alpha: F32<S>,
}

impl<S: Simd> Facets<S> {
    /// Smith's share of the facets that a direction with this cosine can see.
    #[inline(always)]
    pub fn unmasked(self, cosine: F32<S>) -> F32<S> {
        let (cosine, squared) = (cosine.abs(), self.alpha * self.alpha);
        cosine * 2.0 / (cosine + (cosine * cosine).mul_add(-squared + 1.0, squared).sqrt())
    }

    /// The density of `facet` among those that a view with this cosine sees, over their own cosine.
    #[inline(always)]
    pub fn visible(self, facet: Vector<S>, view_cosine: F32<S>) -> F32<S> {
        // The sine comes from a cross product, which keeps its digits when alpha is tiny.
        let (cosine, tilt, squared) =
            (self.normal.dot(facet), self.normal.cross(facet), self.alpha * self.alpha);
        let spread = (cosine * cosine).mul_add(squared, tilt.dot(tilt));
        (squared * self.unmasked(view_cosine) / (spread * spread * PI * view_cosine))
            .only(cosine.greater(0.0))
    }

    /// A facet that `view` sees (Dupuy and Benyoub, "Sampling visible GGX normals with spherical
    /// caps", 2023).
    #[inline(always)]
    pub fn sample(self, view: Vector<S>, [u, v]: [F32<S>; 2]) -> Vector<S> {
        let view = self.stretch(view);
        self.stretch(sample::cone(self.normal, u * (view.dot(self.normal).max(0.0) + 1.0), v) + view)
    }

    #[inline(always)]
    fn stretch(self, vector: Vector<S>) -> Vector<S> {
        let upright = self.normal * self.normal.dot(vector);
        (vector - upright).mul_add(self.alpha, upright).unit()
    }
}
