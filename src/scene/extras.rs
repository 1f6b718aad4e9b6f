//! The parameters that few materials set. Most are glTF's extensions.

use glam::Vec3;
use octaray_core::{InvalidScene, require};

/// A [`Material`](super::Material)'s rarer parameters. As there, a roughness is the microfacets' alpha,
/// which is the square of glTF's.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MaterialExtras {
    /// The share of rays that meet the surface. The others go on as if it were not there.
    pub opacity: f32,
    /// If set, the surface is whole where its opacity is at least this, and absent elsewhere.
    pub alpha_cutoff: Option<f32>,
    /// Whether the camera sees through its back.
    pub single_sided: bool,
    /// Lets every ray but the camera's pass, so that it casts no shadow and shows in no mirror.
    pub camera_only: bool,
    /// Shows `diffuse` as it is, under any light, and reflects nothing.
    pub unlit: bool,
    /// Scales the slopes of a normal map, and of the clearcoat's.
    pub normal_scale: [f32; 2],
    /// How high a bump map's white is above its black, in UV.
    pub bump_height: f32,
    /// Whether light passes through unbent, as through a pane or a bubble.
    pub thin_walled: bool,
    /// The share of light that is lost in each unit of length inside it, as Beer's coefficient.
    pub absorption: Vec3,
    /// This and the rest are for `brdf gltf`. The share of the base colour that is clear, and not matt.
    pub clearness: f32,
    /// Scales what the part that is not metal reflects, at every angle.
    pub specular_factor: f32,
    /// Tints that reflection where it is seen face on.
    pub specular_tint: Vec3,
    /// How much of it is under a coat of lacquer, from 0 to 1.
    pub clearcoat: f32,
    /// The coat's roughness.
    pub clearcoat_roughness: f32,
    /// The colour of the fibres that stand on it, as on velvet.
    pub sheen: Vec3,
    /// Their roughness.
    pub sheen_roughness: f32,
    /// How far highlights are stretched along the tangent, from 0 to 1.
    pub anisotropy: f32,
    /// Turns that stretch from u towards v, in radians.
    pub anisotropy_rotation: f32,
    /// How much of it is under a thin film, from 0 to 1.
    pub iridescence: f32,
    /// The film's index of refraction.
    pub iridescence_ior: f32,
    /// Its thickness in nanometres, where its texture is 0 and where it is 1. With no texture it is the second.
    pub iridescence_thickness: [f32; 2],
}

impl Default for MaterialExtras {
    fn default() -> Self {
        Self::NONE
    }
}

impl MaterialExtras {
    pub(super) const NONE: Self = Self {
        opacity: 1.0,
        alpha_cutoff: None,
        single_sided: false,
        camera_only: false,
        unlit: false,
        normal_scale: [1.0; 2],
        bump_height: 0.01,
        thin_walled: false,
        absorption: Vec3::ZERO,
        clearness: 0.0,
        specular_factor: 1.0,
        specular_tint: Vec3::ONE,
        clearcoat: 0.0,
        clearcoat_roughness: 0.0,
        sheen: Vec3::ZERO,
        sheen_roughness: 0.0,
        anisotropy: 0.0,
        anisotropy_rotation: 0.0,
        iridescence: 0.0,
        iridescence_ior: 1.3,
        iridescence_thickness: [100.0, 400.0],
    };

    /// Sets the absorption that leaves this much of white light after `distance`.
    pub fn absorb(&mut self, left: Vec3, distance: f32) {
        let left = left.clamp(Vec3::splat(1e-9), Vec3::ONE);
        self.absorption = (left.map(f32::ln).abs() / distance).min(Vec3::MAX);
    }

    pub(super) fn validate(&self) -> Result<(), InvalidScene> {
        let shares: [(_, &[f32]); 9] = [
            ("the opacity", &[self.opacity]),
            ("the clearness", &[self.clearness]),
            ("the specular factor", &[self.specular_factor]),
            ("the clearcoat", &[self.clearcoat]),
            ("the clearcoat's roughness", &[self.clearcoat_roughness]),
            ("the sheen's colour", &self.sheen.to_array()),
            ("the sheen's roughness", &[self.sheen_roughness]),
            ("the anisotropy", &[self.anisotropy]),
            ("the iridescence", &[self.iridescence]),
        ];
        for (what, values) in shares {
            require!(
                values.iter().all(|value| (0.0..=1.0).contains(value)),
                "{what} must be between 0 and 1"
            );
        }
        let amounts: [(_, &[f32]); 4] = [
            ("the alpha cutoff", self.alpha_cutoff.as_slice()),
            ("the absorption", &self.absorption.to_array()),
            ("the specular tint", &self.specular_tint.to_array()),
            ("the film's thickness", &self.iridescence_thickness),
        ];
        for (what, values) in amounts {
            require!(
                values.iter().all(|value| (0.0..=f32::MAX).contains(value)),
                "{what} must be finite, and not negative"
            );
        }
        require!(
            (1.0..=100.0).contains(&self.iridescence_ior),
            "the film's index of refraction must be between 1 and 100"
        );
        require!(
            (self.normal_scale[0] + self.normal_scale[1] + self.bump_height + self.anisotropy_rotation)
                .is_finite(),
            "a material's scales and angles must be finite"
        );
        Ok(())
    }
}
