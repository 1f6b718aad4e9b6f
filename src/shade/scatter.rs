//! How a surface scatters light under the physical integrators. It is a sum of four lobes: matt,
//! glossy, mirror and glass. A lobe that no lane of a packet has is skipped.

use super::material::Look;
use super::medium::Interface;
use super::microfacet::Facets;
use crate::math::Vector;
use crate::sample;
use crate::scene::{BounceSampling, Brdf};
use crate::simd::{F32, Mask, Simd};
use std::f32::consts::{FRAC_1_PI, PI, TAU};

/// A smaller alpha is a perfect mirror, or a perfect window.
const SMOOTH: f32 = 2e-4;

/// Eight points, each seen from one direction.
#[derive(Clone, Copy, Default)]
pub struct Scatter<S: Simd> {
    /// On the viewer's side.
    normal: Vector<S>,
    view: Vector<S>,
    matt: Vector<S>,
    /// Whether any lane has more than that. If none has, the rest is not filled in.
    is_complex: bool,
    uniform: bool,
    glossy: Vector<S>,
    has_gloss: Mask<S>,
    is_phong: Mask<S>,
    /// Phong's exponent, and the facets' alpha.
    exponent: F32<S>,
    alpha: F32<S>,
    mirror: Vector<S>,
    glass: Vector<S>,
    is_smooth: Mask<S>,
    pub interface: Interface<S>,
    /// The chance of sampling each lobe.
    chances: [F32<S>; 4],
}

/// Directions chosen for eight paths.
pub struct Bounce<S: Simd> {
    pub direction: Vector<S>,
    pub weight: Vector<S>,
    /// For each steradian. Zero where the direction was the only possible one.
    pub density: F32<S>,
    pub passes_through: Mask<S>,
}

#[inline(always)]
fn positive<S: Simd>(colour: Vector<S>) -> Vector<S> {
    Vector([colour[0].max(0.0), colour[1].max(0.0), colour[2].max(0.0)])
}

#[inline(always)]
fn schlick<S: Simd>(colour: Vector<S>, cosine: F32<S>) -> Vector<S> {
    let rest = (-cosine + 1.0).clamp(0.0, 1.0);
    (-colour + 1.0).mul_add(rest * rest * rest * rest * rest, colour)
}

impl<S: Simd> Scatter<S> {
    /// `from_behind` are the lanes that see the back of `normal`, where only glass scatters.
    #[inline(always)]
    pub fn set(
        &mut self,
        look: &Look<S>,
        normal: Vector<S>,
        view: Vector<S>,
        from_behind: Mask<S>,
        sampling: BounceSampling,
    ) {
        (self.normal, self.matt) =
            (from_behind.select(-normal, normal), positive(look.diffuse).only(!from_behind));
        let (beyond, is_phong) = (&look.beyond, look.is(Brdf::Phong));
        let others = look.specular.largest().max(beyond.mirror.largest()).max(beyond.transmission.largest());
        self.uniform = sampling == BounceSampling::Hemisphere;
        self.is_complex = (others.greater(0.0) | !is_phong).any();
        if !self.is_complex {
            return;
        }
        let (specular, cosine) = (positive(look.specular), self.normal.dot(view));
        (self.view, self.is_phong, self.exponent) = (view, is_phong, look.shininess);
        (self.alpha, self.is_smooth) = (beyond.alpha.max(SMOOTH), beyond.alpha.less(SMOOTH));
        self.glass = positive(beyond.transmission);
        let is_glass =
            look.is(Brdf::Glass) | (look.is(Brdf::MetallicRoughness) & self.glass.largest().greater(0.0));
        let (reflects, is_polished) = (!from_behind & !is_glass, self.is_smooth & !is_phong);
        let at_view = is_phong.select(specular, schlick(specular, cosine));
        self.glossy = specular.only(reflects & !is_polished);
        self.mirror = positive(beyond.mirror).only(!from_behind) + at_view.only(reflects & is_polished);

        let matt = self.matt.largest();
        // Facets reflect more than their colour says near the horizon, so they keep a fair share.
        let glossy = is_phong
            .select(at_view.largest(), at_view.largest().max(matt * 0.25).max(0.01))
            .only(reflects & !is_polished);
        self.chances = [matt, glossy, self.mirror.largest(), self.glass.largest()];
        if sampling != BounceSampling::Brdf {
            self.chances[..2].copy_from_slice(&[matt + glossy, F32::default()]);
        }
        let scale = (matt + glossy + self.chances[2] + self.chances[3]).max(1e-30).reciprocal();
        for chance in &mut self.chances {
            *chance *= scale;
        }
        self.has_gloss = glossy.greater(0.0);
    }

    /// Says what lies on either side of glass. This must follow [`Scatter::set`] if there is any.
    #[inline(always)]
    pub fn set_interface(&mut self, interface: Interface<S>) {
        self.interface = interface;
        self.is_smooth |= (interface.ratio - 1.0).abs().less(1e-4);
    }

    /// Pi times the cosine times the BSDF, and the density with which `sample` chooses `direction`.
    /// Neither counts the lobes that have only one direction.
    #[inline(always)]
    pub fn evaluate(&self, direction: Vector<S>) -> (Vector<S>, F32<S>) {
        let cosine = self.normal.dot(direction);
        let above = cosine.greater(0.0);
        let mut density = if self.uniform { F32::splat(1.0 / TAU) } else { cosine * FRAC_1_PI }.only(above);
        let mut value = self.matt * cosine.only(above);
        if !self.is_complex {
            return (value, density);
        }
        density *= self.chances[0];
        let phong = self.has_gloss & self.is_phong & above;
        if phong.any() {
            let lobe = (-self.view).reflect(self.normal).dot(direction);
            let lobe = lobe.min(1.0).power(self.exponent).only(phong & lobe.greater(0.0));
            value += self.glossy * (lobe * self.exponent.mul_add(0.5, 1.0) * cosine);
            density += lobe * (self.exponent + 1.0) * (1.0 / TAU) * self.chances[1];
        }
        let (ggx, glass) =
            (self.has_gloss & !self.is_phong & above, self.chances[3].greater(0.0) & !self.is_smooth);
        if !(ggx | glass).any() {
            return (value, density);
        }
        let (facets, ratio) = (self.facets(), above.select(1.0.into(), self.interface.ratio));
        let facet = direction.mul_add(ratio, self.view).unit();
        let facet = facet * F32::splat(1.0).times_sign(facet.dot(self.normal));
        let (inward, outward) = (facet.dot(self.view), facet.dot(direction));
        let spread = outward.mul_add(ratio, inward);
        // From facets to directions: a quarter for reflection.
        let jacobian = inward * outward.abs() * ratio * ratio / (spread * spread).max(1e-20);
        let is_possible = inward.greater(0.0) & (outward * cosine).greater(0.0);
        let lobe = (facets.visible(facet, self.normal.dot(self.view).max(1e-4)) * jacobian).only(is_possible);
        let strength = lobe * facets.unmasked(cosine) * PI;
        value += (schlick(self.glossy, inward) * strength).only(ggx);
        density += (lobe * self.chances[1]).only(ggx);
        if glass.any() {
            let reflected = self.interface.fresnel(inward).0;
            let share = above.select(reflected, -reflected + 1.0);
            value += (self.glass_colour(!above) * (strength * share)).only(glass);
            density += (lobe * share * self.chances[3]).only(glass);
        }
        (value, density)
    }

    #[inline(always)]
    fn facets(&self) -> Facets<S> {
        Facets { normal: self.normal, alpha: self.alpha }
    }

    /// Only what passes through is tinted. Its radiance falls as its beam widens.
    #[inline(always)]
    fn glass_colour(&self, passes_through: Mask<S>) -> Vector<S> {
        let ratio = self.interface.ratio;
        passes_through.select(self.glass * (ratio * ratio).reciprocal(), self.glass.largest().into())
    }

    /// `choice` picks the lobe, and `point` the direction in it.
    #[inline(always)]
    pub fn sample(&self, choice: F32<S>, point: [F32<S>; 2]) -> Bounce<S> {
        let mut direction = if self.uniform {
            sample::cone(self.normal, point[0], point[1])
        } else {
            sample::cosine_hemisphere(self.normal, point)
        };
        if !self.is_complex {
            let (value, density) = self.evaluate(direction);
            let weight = if self.uniform { value * 2.0 } else { self.matt };
            return Bounce {
                direction: direction.renormalized(),
                weight,
                density: density.max(1e-12),
                passes_through: Mask::default(),
            };
        }
        let [matt, glossy, mirror, glass] = self.chances;
        let is_glass = glass.greater(0.0) & choice.at_least(matt + glossy + mirror);
        let is_mirror = mirror.greater(0.0) & choice.at_least(matt + glossy) & !is_glass;
        let is_glossy = glossy.greater(0.0) & choice.at_least(matt) & !is_glass & !is_mirror;
        let is_exact = is_mirror | (is_glass & self.is_smooth);

        let mut facet = self.normal;
        let is_rough = (is_glossy & !self.is_phong) | (is_glass & !self.is_smooth);
        if is_rough.any() {
            is_rough.set(&mut facet, self.facets().sample(self.view, point));
        }
        (is_glossy | is_mirror | is_glass).set(&mut direction, (-self.view).reflect(facet));
        if (is_glossy & self.is_phong).any() {
            let drop = -point[0].power((self.exponent + 1.0).reciprocal()) + 1.0;
            direction =
                (is_glossy & self.is_phong).select(sample::cone(direction, drop, point[1]), direction);
        }
        let (mut passes_through, mut exact_weight) = (Mask::default(), self.mirror * mirror.reciprocal());
        if is_glass.any() {
            let (reflected, refracted) = self.interface.refract(-self.view, facet);
            passes_through = is_glass
                & reflected.less(1.0)
                & ((choice - matt - glossy - mirror) / glass).at_least(reflected);
            passes_through.set(&mut direction, refracted);
            is_glass.set(&mut exact_weight, self.glass_colour(passes_through) * glass.reciprocal());
        }
        let direction = direction.renormalized();
        let (value, density) = self.evaluate(direction);
        // A rough facet can send a ray to the wrong side, where it is lost.
        let is_kept = density.greater(1e-20) & (self.normal.dot(direction).greater(0.0) ^ passes_through);
        let weight = is_exact.select(exact_weight, (value * (density * PI).reciprocal()).only(is_kept));
        Bounce { direction, weight, density: density.only(!is_exact), passes_through }
    }
}

#[cfg(test)]
mod tests;
