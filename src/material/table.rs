//! The materials of a world.

use super::records::{MaterialParams, MaterialRecord, PbrParams, PbrRecord};
use crate::scene::{Highlight, Material, TextureSlot};
use crate::texture::{MipMap, PerImage, TextureIds, TextureTable};
use glam::Vec3;
use octaray_core::math::Vector;
use octaray_core::shape::HitAttributes;
use octaray_core::simd::{F32, Mask, ROW_WIDTH, RecordTable, Simd, U32};
use rayon::prelude::*;

/// What any material in the table uses. The rest costs nothing.
#[derive(Clone, Copy, Default)]
pub struct MaterialFeatures {
    pub gloss: bool,
    pub sides: bool,
    pub phong_highlights: bool,
    pub glass: bool,
    pub textures: bool,
    /// Whether there are any [`PbrParams`].
    pub pbr: bool,
}

pub struct MaterialTable {
    basic: RecordTable<MaterialRecord>,
    pbr: RecordTable<PbrRecord>,
    texture_ids: RecordTable<TextureIds>,
    textures: TextureTable,
    /// The indices of refraction in use, rising. A ray's media are numbered in this, from 1.
    pub iors: Vec<f32>,
    pub uses: MaterialFeatures,
}

/// A record for each material, and then `more`.
fn tabulate<T: bytemuck::Pod + Send>(
    materials: &[Material],
    record: impl Fn(&Material) -> T + Sync,
    more: impl ExactSizeIterator<Item = T>,
) -> RecordTable<T> {
    let mut records = Vec::with_capacity(materials.len() + more.len() + RecordTable::<T>::SPARE);
    records.par_extend(materials.par_iter().with_min_len(4096).map(&record));
    records.extend(more);
    RecordTable::new(records)
}

impl MaterialTable {
    /// Each of `quad_lights` adds a material, after the others, that gives off that radiance.
    pub fn new(materials: &[Material], quad_lights: &[Vec3], mip_maps: &mut PerImage<MipMap>) -> Self {
        let (mut uses, mut iors) =
            (MaterialFeatures { sides: !quad_lights.is_empty(), ..Default::default() }, Vec::new());
        let (mut textures, mut texture_ids) = (TextureTable::default(), Vec::new());
        for (index, material) in materials.iter().enumerate() {
            uses.gloss |= material.specular != Vec3::ZERO;
            uses.sides |= material.two_sided;
            uses.phong_highlights |= material.highlight == Highlight::Phong;
            uses.pbr |= PbrRecord::is_needed_for(material);
            iors.extend(
                (PbrRecord::transmission_of(material) != Vec3::ZERO).then_some(material.refractive_index),
            );
            if let Some(own) = &material.textures {
                texture_ids.resize(materials.len() + quad_lights.len(), TextureIds::default());
                texture_ids[index] = textures.add(own, mip_maps);
            }
        }
        (uses.glass, uses.textures) = (!iors.is_empty(), !textures.is_empty());
        iors.sort_by(f32::total_cmp);
        iors.dedup();
        // A byte numbers them. Past that, glass inside glass sees a near neighbour's index.
        let iors: Vec<f32> = iors.iter().copied().step_by(iors.len().div_ceil(255).max(1)).collect();

        let basic = tabulate(
            materials,
            MaterialRecord::new,
            quad_lights.iter().copied().map(MaterialRecord::of_light),
        );
        let pbr = |material: &Material| PbrRecord::new(material, &iors);
        let pbr =
            uses.pbr.then(|| tabulate(materials, pbr, quad_lights.iter().map(|_| pbr(&Material::default()))));
        Self {
            basic,
            pbr: pbr.unwrap_or_default(),
            texture_ids: RecordTable::new(texture_ids),
            textures,
            iors,
            uses,
        }
    }

    /// The most light that any surface gives off.
    pub fn brightest(&self) -> f32 {
        let glow = |record: &MaterialRecord| (record.ambient + record.emission).abs().max_element();
        self.basic.par_iter().with_min_len(1 << 16).map(glow).reduce(|| 0.0, f32::max)
    }

    pub fn emission(&self, id: u32) -> Vec3 {
        self.basic.get(id as usize).map_or(Vec3::ZERO, |record| record.emission)
    }

    /// Only for a table that has glass.
    pub fn pbr(&self, id: u32) -> &PbrRecord {
        &self.pbr[id as usize]
    }

    #[inline(always)]
    pub fn gather<S: Simd>(&self, ids: U32<S>) -> MaterialParams<S> {
        MaterialParams::gather(&self.basic, ids)
    }

    /// The texel of each slot. `width` is that of a sample on the surface, and `gamma` the view's.
    #[inline(always)]
    pub fn texels<S: Simd>(
        &self,
        ids: U32<S>,
        live: Mask<S>,
        attributes: &HitAttributes<S>,
        width: F32<S>,
        gamma: f32,
    ) -> [Vector<S>; TextureSlot::COUNT] {
        let mut texels = [Vector::from(1.0); TextureSlot::COUNT];
        if self.uses.textures {
            let rows = self.texture_ids.gather::<S, { TextureSlot::COUNT.div_ceil(ROW_WIDTH) }>(ids);
            for (texel, texture) in texels.iter_mut().zip(rows.as_flattened()) {
                *texel = self.textures.look_up(texture.to_bits(), live, attributes, width, gamma);
            }
        }
        texels
    }

    /// Only for a table that `uses.pbr`.
    #[inline(always)]
    pub fn gather_pbr<S: Simd>(&self, ids: U32<S>) -> PbrParams<S> {
        PbrParams::gather(&self.pbr, ids)
    }
}
