//! A material's parameters, and what textures do to them.

use crate::scene::{Brdf, Highlight, Material, TextureSlot};
use glam::Vec3;
use octaray_core::math::Vector;
use octaray_core::simd::{F32, Mask, Simd, U32, record};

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
    }
}

/// The material's [`Brdf`] is in the bits from `BRDF` up.
mod flag {
    pub const TWO_SIDED: u32 = 1;
    pub const PHONG_HIGHLIGHT: u32 = 2;
    pub const AMBIENT_IS_MEANT: u32 = 4;
    pub const DARK_BEHIND: u32 = 8;
    pub const AMBIENT_TEXTURE: u32 = 16;
    pub const HAS_MIRROR: u32 = 32;
    pub const BRDF: u32 = 8;
}

impl MaterialRecord {
    pub fn new(material: &Material) -> Self {
        let Material { ambient, mut diffuse, mut specular, shininess, emission, .. } = *material;
        match material.brdf {
            Brdf::Metal => {
                (diffuse, specular) = (Vec3::ZERO, if specular == Vec3::ZERO { diffuse } else { specular })
            }
            Brdf::Glass => diffuse = Vec3::ZERO,
            _ => {}
        }
        let has_ambient_texture = material.texture(TextureSlot::Ambient).is_some();
        let flags = [
            (material.two_sided, flag::TWO_SIDED),
            (material.highlight == Highlight::Phong, flag::PHONG_HIGHLIGHT),
            (material.ambient_is_meant || has_ambient_texture, flag::AMBIENT_IS_MEANT),
            (has_ambient_texture, flag::AMBIENT_TEXTURE),
            (material.mirror.is_some(), flag::HAS_MIRROR),
        ];
        let flags: u32 = flags.into_iter().map(|(holds, bit)| bit * u32::from(holds)).sum();
        Self {
            ambient,
            diffuse,
            shininess,
            flags: flags | (material.brdf as u32) << flag::BRDF,
            specular,
            emission,
        }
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

    pub fn transmission_of(material: &Material) -> Vec3 {
        material.transmission.unwrap_or(Vec3::splat(f32::from(material.brdf == Brdf::Glass)))
    }

    /// `iors` are those of the world's media.
    pub fn new(material: &Material, iors: &[f32]) -> Self {
        let ior = material.refractive_index;
        Self {
            mirror: material.mirror.unwrap_or_default(),
            transmission: Self::transmission_of(material),
            ior,
            medium: 1 + iors.partition_point(|&other| other < ior).min(iors.len().max(1) - 1) as u32,
            alpha: material
                .roughness
                .unwrap_or(f32::from(matches!(material.brdf, Brdf::Ggx | Brdf::MetallicRoughness))),
            metallic: material.metallic,
        }
    }
}

impl<S: Simd> MaterialParams<S> {
    /// Applies vertex colours, and the texel of each [`TextureSlot`], which is white if the slot is
    /// empty. `pbr` is `None` if no material needs it.
    #[inline(always)]
    pub fn apply_textures(
        &mut self,
        pbr: Option<&mut PbrParams<S>>,
        texels: &[Vector<S>; TextureSlot::COUNT],
        vertex_colour: Vector<S>,
    ) {
        let (colour, replaces_ambient) =
            (texels[TextureSlot::BaseColour as usize] * vertex_colour, self.has(flag::AMBIENT_TEXTURE));
        self.ambient = replaces_ambient
            .select(texels[TextureSlot::Ambient as usize] * vertex_colour, self.ambient * colour);
        self.diffuse *= colour;
        let Some(pbr) = pbr else { return };
        let [_, roughness, metallic] = texels[TextureSlot::MetallicRoughness as usize].0;
        (pbr.alpha, pbr.metallic) = (pbr.alpha * roughness * roughness, pbr.metallic * metallic);
        self.specular *= (self.is(Brdf::Metal) & !replaces_ambient).select(colour, 1.0.into());
        // glTF's base colour is a metal's reflectance, and a dielectric's is 4%.
        let is_gltf = self.is(Brdf::MetallicRoughness);
        is_gltf.set(&mut self.specular, (self.diffuse - 0.04).mul_add(pbr.metallic, 0.04));
        self.diffuse *=
            is_gltf.select((-pbr.metallic + 1.0) * (-pbr.transmission.largest() + 1.0), 1.0.into());
    }

    #[inline(always)]
    fn has(&self, bit: u32) -> Mask<S> {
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
