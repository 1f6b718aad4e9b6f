//! The ray tracer's formula for a lit surface: Lambert's term, and Blinn's or Phong's highlight.

use super::direct::Reflectance;
use super::points::ShadingPoints;
use super::queue::PathState;
use super::wavefront::Wavefront;
use crate::light::LightSample;
use crate::material::{Finish, LACQUER, MaterialParams};
use crate::scene::Shading;
use glam::Vec4;
use octaray_core::math::{RayPacket, Vector};
use octaray_core::simd::{F32, Mask, Simd, vectorized};

/// A sample that has gathered less light than this has its threshold lowered in proportion.
const DIM_SAMPLE: f32 = 1.0 / 16.0;

/// The share of the usual threshold that holds for a sample with this much light so far. What is
/// left out is then under a thousandth of the rest, so float images keep faint light.
#[inline(always)]
pub fn dimness<S: Simd>(gathered: F32<S>) -> F32<S> {
    (gathered * DIM_SAMPLE.recip()).clamp(1e-7, 1.0)
}

#[derive(Default)]
pub struct ClassicShading<S: Simd> {
    /// The present light's threshold: less of it than this on the film is not worth a shadow ray.
    pub faintest: f32,
    /// Where it is, if it has no size.
    pub source: Option<Vec4>,
    is_first_hit: bool,
    has_phong_highlights: bool,
    /// One for each packet of points.
    terms: Vec<ClassicTerms<S>>,
}

#[derive(Clone, Copy, Default)]
struct ClassicTerms<S: Simd> {
    /// The [`dimness`] of the sample before any light's share here.
    dimness: F32<S>,
    is_glossy: bool,
}

/// A likeness of sheen, as a matt colour that brightens towards the outline, and of a coat, as more gloss.
#[inline(always)]
fn add_layers<S: Simd>(material: &mut MaterialParams<S>, Finish { layers, .. }: &Finish<S>, cosine: F32<S>) {
    let rim = ((-cosine + 1.0) * (-cosine + 1.0)).mul_add(0.5, layers.sheen_alpha.sqrt() * 0.25);
    material.diffuse += layers.sheen * rim;
    material.ambient += layers.sheen * (rim * 0.15);
    material.specular += layers.clearcoat * LACQUER;
}

impl<S: Simd> ClassicShading<S> {
    /// Gives the wavefront's points the light that they have with no light source.
    pub fn begin(&mut self, wavefront: &mut Wavefront<S>, is_first_hit: bool) {
        let uses = wavefront.world.materials.uses;
        let has_highlights = wavefront.view.shading >= Shading::Specular && (uses.gloss || uses.pbr);
        (self.is_first_hit, self.has_phong_highlights) = (is_first_hit, uses.phong_highlights);
        self.terms.resize(self.terms.len().max(wavefront.point_count), ClassicTerms::default());
        vectorized!(S, {
            for (points, terms) in wavefront.points[..wavefront.point_count].iter_mut().zip(&mut self.terms) {
                let ShadingPoints { packet, radiance, material, live, hit, finish, .. } = points;
                if uses.layers {
                    add_layers(
                        material,
                        finish,
                        hit.shading_normal.dot(wavefront.queue.packets()[*packet].direction).abs(),
                    );
                }
                let paths = &wavefront.queue.paths[*packet];
                *radiance = material.ambient + material.emission;
                terms.dimness = dimness((*radiance * paths.throughput).largest() + paths.gathered);
                terms.is_glossy =
                    has_highlights && (material.specular.abs().largest().greater(0.0) & *live).any();
            }
        });
    }
}

impl<S: Simd> Reflectance<S> for ClassicShading<S> {
    #[inline(always)]
    fn lanes(&self, index: usize, points: &ShadingPoints<S>, _: &PathState<S>) -> Mask<S> {
        // A highlight can come from behind the surface.
        match self.source.filter(|_| !self.terms[index].is_glossy) {
            Some(source) => points.live & points.faces(source),
            None => points.live,
        }
    }

    #[inline(always)]
    fn reflect(
        &self,
        index: usize,
        points: &ShadingPoints<S>,
        rays: &RayPacket<S>,
        light: &LightSample<S>,
    ) -> Vector<S> {
        let (material, normal) = (&points.material, points.hit.shading_normal);
        let mut reflected = material.diffuse * normal.dot(light.wi).max(0.0);
        if self.terms[index].is_glossy {
            let half = light.wi - rays.direction;
            let mut cosine = normal.dot(half) / half.length();
            if self.has_phong_highlights {
                material.has_phong_highlight().set(&mut cosine, rays.direction.reflect(normal).dot(light.wi));
            }
            reflected =
                material.specular.mul_add(cosine.clamp(0.0, 1.0).power(material.shininess), reflected);
        }
        light.colour * reflected
    }

    #[inline(always)]
    fn matters(
        &self,
        index: usize,
        points: &ShadingPoints<S>,
        paths: &PathState<S>,
        wi: Vector<S>,
        contribution: Vector<S>,
    ) -> Mask<S> {
        let mut least = self.terms[index].dimness * self.faintest;
        if self.is_first_hit {
            // What the camera sees directly loses nothing but a highlight's far tail.
            least = least.only(
                (points.material.diffuse.largest() * points.hit.shading_normal.dot(wi).max(0.0)).at_most(0.0),
            );
        }
        (contribution * paths.throughput).abs().largest().greater(least)
    }
}
