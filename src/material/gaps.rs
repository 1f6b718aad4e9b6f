//! Which materials let rays through as if they were not there.
//!
//! A mask has holes. A veil is any other material that is not wholly opaque: each ray passes it by chance,
//! but the ray tracer follows both shares, since chance would be grainy.

use super::records::CoverageRecord;
use crate::scene::{Material, TextureSlot};
use crate::texture::TextureIds;
use octaray_core::Geometry;
use octaray_core::geometry::ItemKind;
use octaray_core::shape::gaps;
use octaray_core::simd::RecordTable;

/// Each list is empty if no material needs it.
#[derive(Default)]
pub struct Gaps {
    /// The [`gaps`] of each material, and those that are left when rays stop at veils.
    pub(super) all: Vec<u8>,
    pub(super) but_veils: Vec<u8>,
    pub(super) coverage: RecordTable<CoverageRecord>,
}

impl Gaps {
    /// There are `count` materials in all, of which these are the first.
    pub fn new(
        materials: &[Material],
        geometry: &Geometry,
        (textures, count): (&[TextureIds], usize),
    ) -> Self {
        let has_opacities = |mesh: usize| !geometry.meshes[mesh].opacities.values.is_empty();
        let any_has_opacities = (0..geometry.meshes.len()).any(has_opacities);
        if !any_has_opacities
            && !materials.iter().any(|material| {
                material.has_holes() || material.extras().single_sided || material.extras().camera_only
            })
        {
            return Self::default();
        }
        let mut varies: Vec<_> =
            materials.iter().map(|material| material.texture(TextureSlot::Opacity).is_some()).collect();
        for item in geometry.objects.iter().chain([&geometry.root]).flat_map(|object| &object.items) {
            let may_have_opacities = match item.kind {
                ItemKind::Faces(mesh) => has_opacities(mesh as usize),
                ItemKind::Instance { repaint, .. } => repaint && any_has_opacities,
                _ => false,
            };
            if may_have_opacities {
                varies[item.placement.material as usize] = true;
            }
        }
        let (mut all, mut but_veils, mut has_veils) = (vec![0; count], vec![0; count], false);
        let mut records = vec![CoverageRecord::default(); count];
        for (id, material) in materials.iter().enumerate() {
            let (extras, has_holes) = (material.extras(), material.has_holes() || varies[id]);
            let is_veil = has_holes && extras.alpha_cutoff.is_none();
            let bits = |has_holes: bool| {
                gaps::BACK * u8::from(extras.single_sided)
                    + gaps::LIGHT * u8::from(extras.camera_only)
                    + gaps::HOLES * u8::from(has_holes)
            };
            (all[id], but_veils[id]) = (bits(has_holes), bits(has_holes && (varies[id] || !is_veil)));
            has_veils |= is_veil;
            records[id] = CoverageRecord {
                opacity: extras.opacity,
                cutoff: extras.alpha_cutoff.unwrap_or(-f32::from(is_veil)),
                texture: textures.get(id).map_or(0, |ids| ids[TextureSlot::Opacity as usize]),
            };
        }
        let coverage = if all.iter().any(|gap| gap & gaps::HOLES != 0) {
            RecordTable::new(records)
        } else {
            RecordTable::default()
        };
        Self { all, but_veils: if has_veils { but_veils } else { Vec::new() }, coverage }
    }

    pub fn has_veils(&self) -> bool {
        !self.but_veils.is_empty()
    }

    pub fn is_veil(&self, id: u32) -> bool {
        self.coverage.get(id as usize).is_some_and(|record| record.cutoff < 0.0)
    }

    pub fn is_camera_only(&self, id: u32) -> bool {
        self.all.get(id as usize).is_some_and(|gap| gap & gaps::LIGHT != 0)
    }

    pub fn has_holes(&self, id: u32) -> bool {
        self.all.get(id as usize).is_some_and(|gap| gap & gaps::HOLES != 0)
    }
}
