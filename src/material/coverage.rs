//! How much of a surface is there, at a packet's points.

use super::records::{CoverageParams, MaterialParams, PbrParams};
use super::table::MaterialTable;
use super::texturing::Finish;
use crate::sampling::to_unit;
use crate::texture::TextureSite;
use glam::Vec3;
use octaray_core::math::{MISS, Vector};
use octaray_core::shape::{Coverage, HitFilter, TentativeHits, gaps};
use octaray_core::simd::{F32, Mask, Simd, U32, vectorized};

/// What the ray tracer makes of veils.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Veils {
    /// There are none, or this is another integrator.
    ByChance,
    /// Rays stop at them, and they are drawn as thin glass.
    Drawn,
    /// The same, where true glass is to be opaque.
    DrawnAlone,
}

impl Veils {
    #[inline(always)]
    pub fn are_drawn(self) -> bool {
        self != Self::ByChance
    }
}

impl MaterialTable {
    /// Whether a ray that stops at a surface may go on through it.
    #[inline(always)]
    pub fn lets_light_through(&self, veils: Veils) -> bool {
        self.uses.glass || veils.are_drawn()
    }

    /// What a clear material or a veil lets through, where it meets another surface. A veil whose
    /// opacity varies gives way. Only for a table that has veils.
    pub fn veiled_transmission(&self, id: u32) -> Vec3 {
        let through = match self.gaps.is_veil(id) {
            true if self.gaps.but_veils[id as usize] & gaps::HOLES != 0 => 1.0,
            true => 1.0 - self.gaps.coverage[id as usize].opacity,
            false => 0.0,
        };
        self.pbr(id).transmission.lerp(Vec3::ONE, through)
    }

    /// The opacity of these materials, and their cutoffs.
    #[inline(always)]
    fn opacity<S: Simd>(&self, ids: U32<S>, site: &TextureSite<S>) -> (F32<S>, F32<S>) {
        let CoverageParams { opacity, cutoff, texture } =
            CoverageParams::gather(&self.gaps.coverage, ids.only(site.live));
        let mut texel = Vector::default();
        self.textures.look_up(&texture, site, &mut texel);
        // Blending leaves a whole texel a rounding short of whole.
        (opacity * texel[0] * site.attributes.opacity * (1.0 + 1e-6), cutoff)
    }

    /// Makes thin glass of the veils among these materials. Solid glass bends light less, the less of it there is.
    #[inline(never)]
    pub fn draw_veils<S: Simd>(
        &self,
        (veils, ids, site): (Veils, &U32<S>, &TextureSite<S>),
        (material, pbr, finish): (&mut MaterialParams<S>, &mut PbrParams<S>, &mut Finish<S>),
    ) {
        vectorized!(S, {
            if veils == Veils::DrawnAlone {
                (pbr.transmission, pbr.clearness) = Default::default();
            }
            let (opacity, cutoff) = self.opacity(*ids, site);
            let opacity = cutoff.less(0.0).select(opacity.clamp(0.0, 1.0), 1.0.into());
            let MaterialParams { ambient, diffuse, specular, emission, .. } = material;
            for colour in [ambient, diffuse, specular, emission, &mut pbr.mirror, &mut finish.layers.sheen] {
                *colour *= opacity;
            }
            finish.layers.clearcoat *= opacity;
            pbr.transmission = pbr.transmission.mul_add(opacity, -opacity + 1.0);
            pbr.ior = pbr.ior.mul_add(opacity, -opacity + 1.0);
        })
    }

    /// `None` if every surface stops every ray.
    pub fn filter<S: Simd>(&self, veils: Veils) -> Option<HitFilter<'_, S>> {
        let gaps = if veils.are_drawn() { &self.gaps.but_veils } else { &self.gaps.all };
        gaps.iter().any(|&gap| gap != 0).then(|| HitFilter {
            gaps,
            has_holes: gaps.iter().any(|gap| gap & !gaps::BACK != 0),
            has_noise: !veils.are_drawn() && self.gaps.has_veils(),
            paint: MISS,
            coverage: self,
        })
    }
}

impl<S: Simd> Coverage<S> for MaterialTable {
    fn covers(&self, hits: &TentativeHits<S>) -> Mask<S> {
        vectorized!(S, {
            let (opacity, cutoff) =
                self.opacity(hits.materials, &TextureSite::exact(hits.live, &hits.attributes));
            let is_mask = cutoff.at_least(0.0);
            is_mask & opacity.at_least(cutoff) | !is_mask & to_unit(hits.noise).less(opacity)
        })
    }
}
