//! Where materials let rays through as if they were not there.

use super::records::{CoverageParams, CoverageRecord, MaterialParams, PbrParams, is_veil};
use super::table::MaterialTable;
use super::texturing::Finish;
use crate::sampling::to_unit;
use crate::scene::{Material, TextureSlot};
use crate::texture::TextureSite;
use glam::Vec3;
use octaray_core::Geometry;
use octaray_core::geometry::ItemKind;
use octaray_core::math::Vector;
use octaray_core::shape::{Coverage, HitFilter, TentativeHits, gaps};
use octaray_core::simd::{F32, Mask, RecordTable, Simd, U32, vectorized};

impl MaterialTable {
    /// `materials` are those that it was made from. Any that a mesh with opacities uses has holes.
    pub fn find_gaps(&mut self, materials: &[Material], geometry: &Geometry) {
        let (mut found, mut veils) = (Vec::new(), Vec::new());
        let mut note = |id: usize, gap: u8| {
            found.resize(materials.len(), 0);
            found[id] |= gap;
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
            if is_veil(material) {
                note(id, 0);
                veils.push(id);
            } else if extras.opacity < extras.alpha_cutoff.unwrap_or(1.0)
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
        if !veils.is_empty() || found.iter().any(|gap| gap & gaps::HOLES != 0) {
            let record = |(id, material): (usize, &Material)| CoverageRecord {
                opacity: material.extras().opacity,
                cutoff: material.extras().alpha_cutoff.unwrap_or(-1.0),
                texture: self.texture_ids.get(id).map_or(0, |ids| ids[TextureSlot::Opacity as usize]),
                veil: if is_veil(material) && found[id] & gaps::HOLES == 0 {
                    1.0 - material.extras().opacity
                } else {
                    0.0
                },
            };
            let mut records: Vec<_> = materials.iter().enumerate().map(record).collect();
            records.resize(self.count(), CoverageRecord::default());
            self.coverage = RecordTable::new(records);
        }
        self.gaps_but_veils = (!veils.is_empty()).then(|| found.clone());
        veils.into_iter().for_each(|id| found[id] |= gaps::HOLES);
        self.gaps = found;
    }

    pub fn has_veils(&self) -> bool {
        self.gaps_but_veils.is_some()
    }

    /// What a clear material or a veil lets through, before any texture. Only for a table that has veils.
    pub fn veiled_transmission(&self, id: u32) -> Vec3 {
        self.pbr(id)
            .transmission
            .lerp(Vec3::ONE, self.coverage.get(id as usize).map_or(0.0, |record| record.veil))
    }

    /// Makes thin glass of the veils among these materials.
    #[inline(always)]
    pub fn draw_veils<S: Simd>(
        &self,
        ids: U32<S>,
        (material, pbr, finish): (&mut MaterialParams<S>, &mut PbrParams<S>, &mut Finish<S>),
    ) {
        let veil = CoverageParams::gather(&self.coverage, ids).veil;
        let opacity = -veil + 1.0;
        let MaterialParams { ambient, diffuse, specular, emission, .. } = material;
        for colour in [ambient, diffuse, specular, emission, &mut pbr.mirror, &mut finish.layers.sheen] {
            *colour *= opacity;
        }
        pbr.transmission = pbr.transmission.mul_add(opacity, veil);
    }

    pub(super) fn has_holes(&self, id: u32) -> bool {
        self.gaps.get(id as usize).is_some_and(|gap| gap & gaps::HOLES != 0)
    }

    /// `None` if every surface stops every ray. With `meets_veils`, they stop rays too.
    pub fn filter<S: Simd>(&self, meets_veils: bool) -> Option<HitFilter<'_, S>> {
        (!self.gaps.is_empty()).then_some(HitFilter {
            gaps: self.gaps_but_veils.as_ref().filter(|_| meets_veils).unwrap_or(&self.gaps),
            has_holes: !self.coverage.is_empty(),
            coverage: self,
        })
    }
}

impl<S: Simd> Coverage<S> for MaterialTable {
    fn covers(&self, hits: &TentativeHits<S>) -> Mask<S> {
        vectorized!(S, {
            let CoverageParams { opacity, cutoff, texture, .. } =
                CoverageParams::gather(&self.coverage, hits.materials.only(hits.live));
            let (site, mut texel) = (
                TextureSite { live: hits.live, attributes: &hits.attributes, width: F32::default() },
                Vector::default(),
            );
            self.textures.look_up(&texture, &site, &mut texel);
            let (opacity, chance) = (opacity * texel[0] * hits.attributes.opacity, to_unit(hits.noise));
            let is_mask = cutoff.at_least(0.0);
            // Blending leaves a whole texel a rounding short of whole.
            is_mask & (opacity * (1.0 + 1e-6)).at_least(cutoff)
                | !is_mask & chance.less(opacity * (1.0 + 1e-6))
        })
    }
}
