//! A material's parameters.

use crate::scene::{Brdf, Highlight, Material, MaterialExtras, TextureSlot};
use glam::Vec3;
use octaray_core::math::Vector;
use octaray_core::simd::{F32, Mask, Simd, U32, record};

/// What a coat reflects face on.
pub const LACQUER: f32 = 0.04;

record! {
    /// What the core language can say of a material.
    pub struct MaterialRecord / MaterialParams {
        ambient: Vec3,
        diffuse: Vec3,
        shininess: f32,
        /// Bits from [`flag`].
        flags: u32,
        specular: Vec3,
        emission: Vec3,
    }
}

record! {
    /// The rest, for physically based rendering (PBR). All zero unless some material uses it.
    pub struct PbrRecord / PbrParams {
        mirror: Vec3,
        transmission: Vec3,
        ior: f32,
        /// Its number among the world's media.
        medium: u32,
        /// GGX's.
        alpha: f32,
        metallic: f32,
        /// The reflectance of the metal, seen face on, and that of the rest.
        metal: Vec3,
        dielectric: Vec3,
        /// Scales the latter at every angle.
        specular_factor: f32,
        /// The share of the surface that is clear, whatever its tint.
        clearness: f32,
    }
}

record! {
    /// What lies over the base, and what tilts its normal. Gathered only if some material has any.
    pub struct LayerRecord / LayerParams {
        clearcoat: f32,
        clearcoat_alpha: f32,
        sheen: Vec3,
        sheen_alpha: f32,
        anisotropy: f32,
        /// The cosine and sine of its rotation.
        along_u: f32,
        along_v: f32,
        iridescence: f32,
        film_ior: f32,
        thinnest_film: f32,
        film: f32,
        normal_scale: f32,
        clearcoat_normal_scale: f32,
        bump_height: f32,
    }
}

record! {
    pub struct CoverageRecord / CoverageParams {
        opacity: f32,
        /// Negative for a veil.
        cutoff: f32,
        texture: u32,
    }
}

/// What fills a clear material.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Medium {
    pub ior: f32,
    pub absorption: [f32; 3],
}

/// The material's [`Brdf`] is in the bits from `BRDF` up.
pub(super) mod flag {
    pub const TWO_SIDED: u32 = 1;
    pub const PHONG_HIGHLIGHT: u32 = 2;
    pub const AMBIENT_IS_MEANT: u32 = 4;
    pub const DARK_BEHIND: u32 = 8;
    pub const AMBIENT_TEXTURE: u32 = 16;
    pub const HAS_MIRROR: u32 = 32;
    pub const UNLIT: u32 = 64;
    /// The base colour tints what passes through.
    pub const TINTS: u32 = 128;
    pub const HOLES: u32 = 256;
    pub const BRDF: u32 = 9;
}

/// Thin glass is glTF's model with nothing but its clear part.
pub fn brdf_of(material: &Material) -> Brdf {
    if material.brdf == Brdf::Glass && material.extras().thin_walled {
        Brdf::MetallicRoughness
    } else {
        material.brdf
    }
}

impl MaterialRecord {
    pub fn new(material: &Material) -> Self {
        let Material { mut ambient, mut diffuse, mut specular, shininess, mut emission, .. } = *material;
        if material.extras().unlit {
            return Self { emission: diffuse, flags: flag::UNLIT | flag::TWO_SIDED, ..Self::default() };
        }
        match material.brdf {
            Brdf::Metal => {
                (diffuse, specular) = (Vec3::ZERO, if specular == Vec3::ZERO { diffuse } else { specular })
            }
            Brdf::Glass if material.ambient_is_meant => diffuse = Vec3::ZERO,
            Brdf::Glass => (ambient, diffuse) = (Vec3::ZERO, Vec3::ZERO),
            // A glow lies under the coat, which sends some of it back.
            Brdf::MetallicRoughness => emission *= 1.0 - LACQUER * material.extras().clearcoat,
            _ => {}
        }
        let has_ambient_texture = material.texture(TextureSlot::Ambient).is_some();
        let flags = [
            (material.two_sided, flag::TWO_SIDED),
            (material.highlight == Highlight::Phong, flag::PHONG_HIGHLIGHT),
            (material.ambient_is_meant || has_ambient_texture, flag::AMBIENT_IS_MEANT),
            (has_ambient_texture, flag::AMBIENT_TEXTURE),
            (material.mirror.is_some(), flag::HAS_MIRROR),
            (material.clear_share() > 0.0, flag::TINTS),
            (material.has_holes(), flag::HOLES),
        ];
        let flags: u32 = flags.into_iter().map(|(holds, bit)| bit * u32::from(holds)).sum();
        Self {
            ambient,
            diffuse,
            shininess,
            flags: flags | (brdf_of(material) as u32) << flag::BRDF,
            specular,
            emission,
        }
    }

    /// What it lights other things with.
    pub fn glow(&self) -> Vec3 {
        if self.flags & flag::UNLIT == 0 { self.emission } else { Vec3::ZERO }
    }

    /// A quad light's: black, and giving off light from its front.
    pub fn of_light(emission: Vec3) -> Self {
        Self { emission, flags: flag::DARK_BEHIND, ..Self::default() }
    }
}

impl PbrRecord {
    pub fn is_needed_for(material: &Material) -> bool {
        material.mirror.is_some() || material.transmission.is_some() || material.brdf != Brdf::Phong
    }

    /// `media` are the world's, in order.
    pub fn new(material: &Material, media: &[Medium]) -> Self {
        let (extras, ior, transmission) =
            (material.extras(), material.refractive_index, material.passing_light());
        let number = |own| 1 + media.partition_point(|other| *other < own).min(media.len().max(1) - 1) as u32;
        Self {
            mirror: material.mirror.unwrap_or_default(),
            transmission,
            ior,
            medium: Medium::inside(material).map_or(0, number),
            alpha: material
                .roughness
                .unwrap_or(f32::from(matches!(material.brdf, Brdf::Ggx | Brdf::MetallicRoughness))),
            metallic: match material.brdf {
                Brdf::Metal => 1.0,
                Brdf::MetallicRoughness => material.metallic,
                _ => 0.0,
            },
            metal: Vec3::ZERO,
            dielectric: extras.specular_tint * ((ior - 1.0) / (ior + 1.0)).powi(2),
            specular_factor: extras.specular_factor,
            clearness: transmission.max_element().max(0.0),
        }
    }
}

impl Medium {
    /// `None` if the material is opaque, or has no inside.
    pub fn inside(material: &Material) -> Option<Self> {
        let extras = material.extras();
        (material.is_clear() && !extras.thin_walled)
            .then(|| Self { ior: material.refractive_index, absorption: extras.absorption.into() })
    }
}

impl LayerRecord {
    pub fn has_layers(material: &Material) -> bool {
        let extras = material.extras();
        material.brdf == Brdf::MetallicRoughness
            && extras.clearcoat + extras.sheen.max_element() + extras.anisotropy + extras.iridescence > 0.0
    }

    pub fn new(material: &Material) -> Self {
        let (own, none) = (material.extras(), MaterialExtras::default());
        let layers = if Self::has_layers(material) && !own.unlit { own } else { &none };
        let (along_v, along_u) = layers.anisotropy_rotation.sin_cos();
        Self {
            clearcoat: layers.clearcoat,
            clearcoat_alpha: layers.clearcoat_roughness,
            sheen: layers.sheen,
            sheen_alpha: layers.sheen_roughness,
            anisotropy: layers.anisotropy,
            along_u,
            along_v,
            iridescence: layers.iridescence,
            film_ior: layers.iridescence_ior,
            thinnest_film: layers.iridescence_thickness[0],
            film: layers.iridescence_thickness[1],
            normal_scale: own.normal_scale[0],
            clearcoat_normal_scale: own.normal_scale[1],
            bump_height: own.bump_height,
        }
    }
}

impl<S: Simd> MaterialParams<S> {
    #[inline(always)]
    pub(super) fn has(&self, bit: u32) -> Mask<S> {
        (self.flags & bit).equals(U32::splat(bit))
    }

    #[inline(always)]
    pub fn is(&self, brdf: Brdf) -> Mask<S> {
        (self.flags >> flag::BRDF).equals(brdf as u32)
    }

    #[inline(always)]
    pub fn is_two_sided(&self) -> Mask<S> {
        self.has(flag::TWO_SIDED)
    }

    #[inline(always)]
    pub fn is_unlit(&self) -> Mask<S> {
        self.has(flag::UNLIT)
    }

    #[inline(always)]
    pub fn has_holes(&self) -> Mask<S> {
        self.has(flag::HOLES)
    }

    #[inline(always)]
    pub fn is_dark_behind(&self) -> Mask<S> {
        self.has(flag::DARK_BEHIND)
    }

    #[inline(always)]
    pub fn ambient_is_meant(&self) -> Mask<S> {
        self.has(flag::AMBIENT_IS_MEANT)
    }

    #[inline(always)]
    pub fn has_phong_highlight(&self) -> Mask<S> {
        self.has(flag::PHONG_HIGHLIGHT)
    }

    /// What Whitted's ray tracer mirrors. A rough glTF surface would look wrong as a mirror.
    #[inline(always)]
    pub fn classic_mirror(&self, pbr: &PbrParams<S>) -> Vector<S> {
        let polish =
            self.is(Brdf::MetallicRoughness).select(pbr.alpha.mul_add(-4.0, 1.0).max(0.0), F32::splat(1.0));
        self.has(flag::HAS_MIRROR).select(pbr.mirror, self.specular * polish)
    }
}
