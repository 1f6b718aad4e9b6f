//! How a packet's light is shared among the layers of glTF's model. From the top they are a coat, a sheen,
//! a specular reflection, and under that a matt or clear base. Each gets what those above do not return,
//! so a white material returns it all.

use super::albedo::AlbedoTable;
use super::lobe::{BsdfInput, SMOOTH_ALPHA, positive};
use super::thin_film::thin_film;
use crate::material::LACQUER;
use crate::scene::Brdf;
use octaray_core::math::Vector;
use octaray_core::simd::{F32, Simd};

/// A GGX reflection.
#[derive(Clone, Copy, Default)]
pub struct Specular<S: Simd> {
    /// Schlick's reflectance face on and at a graze, scaled up for the light that bounces between facets.
    pub fresnel: [Vector<S>; 2],
    /// All that it returns.
    pub albedo: Vector<S>,
}

#[derive(Clone, Copy, Default)]
pub struct Layers<S: Simd> {
    pub clearcoat: Specular<S>,
    pub sheen: Vector<S>,
    pub specular: Specular<S>,
    pub alpha: F32<S>,
    /// The albedo of the part of that reflection which is stretched, and its alphas along and across the grain.
    pub stretched: Vector<S>,
    pub stretched_alphas: [F32<S>; 2],
    /// The light that gets past the coat and the sheen, and then past the specular reflection.
    pub beneath_sheen: F32<S>,
    pub beneath_specular: Vector<S>,
}

impl<S: Simd> Specular<S> {
    /// `parts` are from the table. What one bounce misses comes back tinted once more (Turquin, "Practical
    /// multiple scattering compensation for microfacet models", 2019).
    #[inline(always)]
    fn new([f0, f90]: [Vector<S>; 2], parts: [F32<S>; 2]) -> Self {
        let gain = f0.mul_add((parts[0] + parts[1]).reciprocal() - 1.0, 1.0);
        Self { fresnel: [f0 * gain, f90 * gain], albedo: f0.mul_add(parts[0], f90 * parts[1]) * gain }
    }

    /// One that returns `albedo` whichever facet is met.
    #[inline(always)]
    fn even(albedo: Vector<S>, parts: [F32<S>; 2]) -> Self {
        Self { fresnel: [albedo * (parts[0] + parts[1]).reciprocal(); 2], albedo }
    }

    /// This one times `share`, and `other` times its own.
    #[inline(always)]
    fn blend(self, share: F32<S>, other: Self, others: F32<S>) -> Self {
        let [f0, f90] = self.fresnel;
        Self {
            fresnel: [
                f0.mul_add(share, other.fresnel[0] * others),
                f90.mul_add(share, other.fresnel[1] * others),
            ],
            albedo: self.albedo.mul_add(share, other.albedo * others),
        }
    }
}

impl<S: Simd> Layers<S> {
    #[inline(always)]
    pub fn new(input: &BsdfInput<S>) -> Self {
        let (material, pbr, cosine) = (input.material, input.pbr, input.frame.normal.dot(input.frame.wo));
        let mut layers = Self {
            beneath_sheen: 1.0.into(),
            beneath_specular: 1.0.into(),
            alpha: pbr.alpha,
            ..Self::default()
        };
        let (is_gltf, is_plain) =
            (material.is(Brdf::MetallicRoughness), material.is(Brdf::Ggx) & input.is_front);
        let conserves = (is_gltf | material.is(Brdf::Metal)) & input.is_front;
        if let Some(table) = input.albedos.ggx.filter(|_| conserves.any()) {
            let round = layers.stretch(input);
            let parts = table.look_up(cosine, layers.alpha);
            let (metal_f0, dielectric_f0) = (positive(pbr.metal), positive(pbr.dielectric));
            let mut metal = Specular::new([metal_f0, 1.0.into()], parts);
            let mut dielectric = Specular::new([dielectric_f0, pbr.specular_factor.into()], parts);
            // By the largest channel, so that a tinted reflection leaves no tint below.
            let mut returned = Vector::from(dielectric.albedo.largest());
            if let Some(finish) = input.finish {
                layers.add_top(input, table);
                let params = &finish.layers;
                let film = params.iridescence.only(params.film.greater(0.0));
                if film.greater(0.0).any() {
                    let over_metal = thin_film(metal_f0, cosine, params.film_ior, params.film);
                    let over_dielectric = thin_film(dielectric_f0, cosine, params.film_ior, params.film);
                    metal = metal.blend(-film + 1.0, Specular::even(over_metal, parts), film);
                    dielectric = dielectric.blend(-film + 1.0, Specular::even(over_dielectric, parts), film);
                    returned = (over_dielectric - returned).mul_add(film, returned);
                }
            }
            // The clear part of a solid reflects by itself.
            let rest = (-pbr.metallic + 1.0 - pbr.clearness.only(!input.is_thin())).max(0.0);
            let lit = layers.beneath_sheen.only(conserves);
            let whole = metal.blend(pbr.metallic * lit, dielectric, rest * lit);
            layers.specular.fresnel = [whole.fresnel[0] * round, whole.fresnel[1] * round];
            layers.stretched = whole.albedo * (-round + 1.0);
            is_gltf.set(&mut layers.beneath_specular, positive(-returned + 1.0) * layers.beneath_sheen);
        }
        // The course's formula, as it stands.
        is_plain.set(&mut layers.specular.fresnel[0], positive(material.specular));
        is_plain.set(&mut layers.specular.fresnel[1], 1.0);
        layers
    }

    /// Sets the alphas, and gives the share of the reflection that stays round. The stretched lobe keeps its
    /// light by folding, which flattens a very rough one; but that is hardly stretched, so it gives way.
    #[inline(always)]
    fn stretch(&mut self, input: &BsdfInput<S>) -> F32<S> {
        let Some(finish) = input.finish else { return 1.0.into() };
        let (across, stretch) = (input.pbr.alpha, finish.layers.anisotropy * finish.layers.anisotropy);
        let (along, lanes) = (stretch.mul_add(-across + 1.0, across), stretch.greater(SMOOTH_ALPHA));
        self.stretched_alphas = [along, across];
        lanes.set(&mut self.alpha, (along * across).sqrt());
        lanes.select((across / along).min(across * 2.0).min(1.0), 1.0.into())
    }

    #[inline(always)]
    fn add_top(&mut self, input: &BsdfInput<S>, ggx: &AlbedoTable) {
        let (Some(finish), wo) = (input.finish, input.frame.wo) else { return };
        let (params, share) = (&finish.layers, finish.layers.clearcoat.only(input.is_front));
        if share.greater(0.0).any() {
            let parts = ggx.look_up(input.clearcoat_frame().normal.dot(wo), params.clearcoat_alpha);
            self.clearcoat = Specular::new([LACQUER.into(), 1.0.into()], parts).blend(
                share,
                self.clearcoat,
                F32::default(),
            );
            self.beneath_sheen -= self.clearcoat.albedo[0];
        }
        let colour = positive(params.sheen).only(input.is_front);
        if let Some(table) = input.albedos.sheen.filter(|_| colour.largest().greater(0.0).any()) {
            // At a graze the fibres' formula gives more than there is.
            let albedo = table.look_up(input.frame.normal.dot(wo), params.sheen_alpha)[0];
            self.sheen = colour * (self.beneath_sheen / albedo.max(1.0));
            self.beneath_sheen *= (-colour.largest()).mul_add(albedo.min(1.0), 1.0).max(0.0);
        }
    }
}
