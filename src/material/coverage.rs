//! Where materials let rays through as if they were not there.

use super::records::{CoverageParams, CoverageRecord};
use super::table::MaterialTable;
use crate::scene::{Material, TextureSlot};
use crate::texture::TextureSite;
use octaray_core::Geometry;
use octaray_core::geometry::ItemKind;
use octaray_core::math::Vector;
use octaray_core::shape::{Coverage, HitFilter, TentativeHits, gaps};
use octaray_core::simd::{F32, Mask, RecordTable, Simd, vectorized};

impl MaterialTable {
    /// `materials` are those that it was made from. Any that a mesh with opacities uses has holes.
    pub fn find_gaps(&mut self, materials: &[Material], geometry: &Geometry) {
        let mut note = |id: usize, gap: u8| {
            self.gaps.resize(materials.len(), 0);
            self.gaps[id] |= gap;
        };
        for (id, material) in materials
            .iter()
            .enumerate()
            .filter(|(_, material)| material.extras.is_some() || material.textures.is_some())
        {
            let extras = material.extras();
            if extras.single_sided {
                note(id, gaps::BACK);
            }
            if extras.opacity < extras.alpha_cutoff.unwrap_or(1.0)
                || material.texture(TextureSlot::Opacity).is_some()
            {
                note(id, gaps::HOLES);
            }
        }
        let has_opacities = |mesh: usize| !geometry.meshes[mesh].opacities.values.is_empty();
        if (0..geometry.meshes.len()).any(has_opacities) {
            for item in geometry.objects.iter().chain([&geometry.root]).flat_map(|object| &object.items) {
                if matches!(item.kind, ItemKind::Faces(mesh) if has_opacities(mesh as usize)) {
                    note(item.placement.material as usize, gaps::HOLES);
                }
            }
        }
        if self.gaps.iter().any(|gap| gap & gaps::HOLES != 0) {
            let record = |(id, material): (usize, &Material)| CoverageRecord {
                opacity: material.extras().opacity,
                cutoff: material.extras().alpha_cutoff.unwrap_or(-1.0),
                texture: self.texture_ids.get(id).map_or(0, |ids| ids[TextureSlot::Opacity as usize]),
            };
            self.coverage = RecordTable::new(materials.iter().enumerate().map(record).collect());
        }
    }

    pub(super) fn has_holes(&self, id: u32) -> bool {
        self.gaps.get(id as usize).is_some_and(|gap| gap & gaps::HOLES != 0)
    }

    /// `None` if every surface stops every ray.
    pub fn filter<S: Simd>(&self) -> Option<HitFilter<'_, S>> {
        (!self.gaps.is_empty()).then_some(HitFilter {
            gaps: &self.gaps,
            has_holes: !self.coverage.is_empty(),
            coverage: self,
        })
    }
}

impl<S: Simd> Coverage<S> for MaterialTable {
    fn covers(&self, hits: &TentativeHits<S>) -> Mask<S> {
        vectorized!(S, {
            let CoverageParams { opacity, cutoff, texture } =
                CoverageParams::gather(&self.coverage, hits.materials.only(hits.live));
            let (site, mut texel) = (
                TextureSite { live: hits.live, attributes: &hits.attributes, width: F32::default() },
                Vector::default(),
            );
            self.textures.look_up(&texture, &site, &mut texel);
            let (opacity, chance) = (
                opacity * texel[0] * hits.attributes.opacity,
                (hits.noise >> 8).to_float() * 0.5f32.powi(24),
            );
            let is_mask = cutoff.at_least(0.0);
            // Blending leaves a whole texel a rounding short of whole.
            is_mask & (opacity * (1.0 + 1e-6)).at_least(cutoff)
                | !is_mask & chance.less(opacity * (1.0 + 1e-6))
        })
    }
}
