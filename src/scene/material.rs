//! Materials, as a scene describes them.

use super::choices::choices;
use super::extras::MaterialExtras;
use super::texture::{Texture, TextureSlot, Textures};
use glam::Vec3;
use octaray_core::{InvalidScene, require};
use std::sync::Arc;

choices! {
    /// How a surface scatters light under the physical integrators.
    Brdf {
        /// Matt, and a lobe about the mirror direction.
        #[default]
        Phong = "phong",
        /// Matt, and microfacets after Cook and Torrance.
        Ggx = "ggx",
        /// Microfacets alone, coloured by `specular`.
        Metal = "metal",
        /// A smooth or rough dielectric.
        Glass = "glass",
        /// glTF's model: `diffuse` is the base colour, of which `metallic` says how much is metal.
        MetallicRoughness = "gltf",
    }
}

choices! {
    /// The shape of a classic highlight.
    Highlight {
        /// A power of the cosine between the normal and the half vector.
        #[default]
        Blinn = "blinn",
        /// A power of the cosine between the view and the mirrored light.
        Phong = "phong",
    }
}

/// How a surface gives off and reflects light. Colours are linear red, green and blue.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    /// Seen whether or not any light arrives.
    pub ambient: Vec3,
    /// Whether the physical integrators show `ambient` too. They leave out one that is a default.
    pub ambient_is_meant: bool,
    /// Given off by the surface.
    pub emission: Vec3,
    /// Scattered equally in all directions.
    pub diffuse: Vec3,
    /// The strength of highlights.
    pub specular: Vec3,
    /// The highlight's exponent.
    pub shininess: f32,
    /// The highlight's shape.
    pub highlight: Highlight,
    /// Perfect reflection. `None` is `specular` for the ray tracer, and nothing for the others.
    pub mirror: Option<Vec3>,
    /// What passes through. `None` is everything for glass, and nothing otherwise.
    pub transmission: Option<Vec3>,
    /// The index of refraction.
    pub refractive_index: f32,
    /// Turns the normal to face the viewer.
    pub two_sided: bool,
    /// The physical model.
    pub brdf: Brdf,
    /// The microfacets' alpha. `None` is smooth for metal and glass, and 1 otherwise.
    pub roughness: Option<f32>,
    /// For [`Brdf::MetallicRoughness`], from 0 to 1.
    pub metallic: f32,
    /// Its textures, if any.
    pub textures: Option<Arc<Textures>>,
    /// Its rarer parameters, if it sets any.
    pub extras: Option<Arc<MaterialExtras>>,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            ambient: Vec3::splat(0.2),
            ambient_is_meant: false,
            emission: Vec3::ZERO,
            diffuse: Vec3::ZERO,
            specular: Vec3::ZERO,
            shininess: 0.0,
            highlight: Highlight::default(),
            mirror: None,
            transmission: None,
            refractive_index: 1.5,
            two_sided: false,
            brdf: Brdf::default(),
            roughness: None,
            metallic: 0.0,
            textures: None,
            extras: None,
        }
    }
}

impl Material {
    /// A matt colour, with a little of it as ambient light for the ray tracer.
    pub fn matt(colour: Vec3) -> Self {
        Self { ambient: colour * 0.15, diffuse: colour, ..Self::default() }
    }

    /// The same material, with a texture in one of its slots.
    pub fn with_texture(mut self, slot: TextureSlot, texture: Texture) -> Self {
        Arc::make_mut(self.textures.get_or_insert_default())[slot] = Some(texture);
        self
    }

    /// The texture in a slot.
    pub fn texture(&self, slot: TextureSlot) -> Option<&Texture> {
        self.textures.as_ref()?[slot].as_ref()
    }

    /// Its rarer parameters, or their defaults.
    pub fn extras(&self) -> &MaterialExtras {
        self.extras.as_deref().unwrap_or(&MaterialExtras::NONE)
    }

    /// The same, to be changed.
    pub fn extras_mut(&mut self) -> &mut MaterialExtras {
        Arc::make_mut(self.extras.get_or_insert_default())
    }

    /// The command for a parameter that it sets, and that only glTF's model would use.
    pub(crate) fn needs_gltf(&self) -> Option<&'static str> {
        let extras = self.extras.as_deref().filter(|_| self.brdf != Brdf::MetallicRoughness)?;
        let amounts = [
            ("clearcoat", extras.clearcoat),
            ("sheen", extras.sheen.max_element()),
            ("anisotropy", extras.anisotropy),
            ("iridescence", extras.iridescence),
            ("clearness", extras.clearness),
        ];
        amounts.into_iter().find(|&(_, amount)| amount > 0.0).map(|(keyword, _)| keyword)
    }

    /// The roughness whose highlight is as wide as that of a Blinn-Phong exponent.
    pub(crate) fn roughness_like(shininess: f32) -> f32 {
        (2.0 / (shininess + 2.0)).sqrt()
    }

    /// The share that is clear in glTF's model.
    pub(crate) fn clear_share(&self) -> f32 {
        if self.brdf == Brdf::MetallicRoughness { self.extras().clearness } else { 0.0 }
    }

    /// What passes through, before any texture or base colour.
    pub(crate) fn passing_light(&self) -> Vec3 {
        match self.clear_share() {
            _ if self.extras().unlit => Vec3::ZERO,
            0.0 => self.transmission.unwrap_or(Vec3::splat(f32::from(self.brdf == Brdf::Glass))),
            share => Vec3::splat(share),
        }
    }

    pub(crate) fn is_clear(&self) -> bool {
        self.passing_light() != Vec3::ZERO
    }

    /// Whether any ray may pass as if it were not there.
    pub(crate) fn has_holes(&self) -> bool {
        let extras = self.extras();
        extras.opacity < extras.alpha_cutoff.unwrap_or(1.0) || self.texture(TextureSlot::Opacity).is_some()
    }

    /// If it needs UVs, the distance after which what it makes of them repeats.
    pub(crate) fn uv_period(&self) -> Option<f64> {
        self.textures
            .as_ref()
            .and_then(|textures| textures.period())
            .or((self.extras().anisotropy > 0.0).then_some(1.0))
    }

    pub(crate) fn validate(&self) -> Result<(), InvalidScene> {
        let optional = self.mirror.unwrap_or_default().abs() + self.transmission.unwrap_or_default().abs();
        let total =
            self.ambient.abs() + self.emission.abs() + self.diffuse.abs() + self.specular.abs() + optional;
        require!(total.is_finite(), "a material's colours must be finite");
        require!((0.0..=2e30).contains(&self.shininess), "the shininess must not be negative");
        require!(
            (0.01..=100.0).contains(&self.refractive_index),
            "the index of refraction must be between 0.01 and 100"
        );
        require!(
            (0.0..=100.0).contains(&self.roughness.unwrap_or(0.0)),
            "the roughness must be between 0 and 100"
        );
        require!((0.0..=1.0).contains(&self.metallic), "metallic must be between 0 and 1");
        self.extras.as_deref().map_or(Ok(()), MaterialExtras::validate)?;
        self.textures.iter().flat_map(|textures| textures.iter()).try_for_each(Texture::validate)
    }
}
