//! A material at a packet's points, with its textures and vertex colours applied.

use super::records::{LayerParams, MaterialParams, PbrParams, flag};
use super::table::MaterialTable;
use crate::scene::{Brdf, TextureSlot as Slot};
use crate::texture::{TextureSite, TextureTable};
use octaray_core::math::{Vector, each_axis};
use octaray_core::shape::SurfaceHit;
use octaray_core::simd::{F32, Mask, ROW_WIDTH, Simd, U32, vectorized};

/// Filled in only if the world has layers or bumps.
#[derive(Clone, Copy, Default)]
pub struct Finish<S: Simd> {
    pub layers: LayerParams<S>,
    pub untilted_normal: Vector<S>,
    pub clearcoat_normal: Vector<S>,
    /// The way that highlights are stretched. It need be neither of unit length nor square to the normal.
    pub grain: Vector<S>,
}

/// The textures of a packet's materials.
struct Texels<'a, S: Simd> {
    ids: [[F32<S>; ROW_WIDTH]; Slot::COUNT.div_ceil(ROW_WIDTH)],
    table: &'a TextureTable,
    site: &'a TextureSite<'a, S>,
}

impl<S: Simd> Texels<'_, S> {
    #[inline(always)]
    fn has(&self, slot: Slot) -> Mask<S> {
        self.site.live & !self.ids.as_flattened()[slot as usize].to_bits().equals(0)
    }

    /// Ones where the slot is empty.
    #[inline(always)]
    fn get(&self, slot: Slot) -> Vector<S> {
        if !self.has(slot).any() {
            return 1.0.into();
        }
        let mut found = Vector::default();
        self.table.look_up(&self.ids.as_flattened()[slot as usize].to_bits(), self.site, &mut found);
        found
    }

    /// A number from 0 to 1.
    #[inline(always)]
    fn share(&self, slot: Slot) -> F32<S> {
        self.get(slot)[0].clamp(0.0, 1.0)
    }

    /// What multiplies an alpha, whose square root the texture goes by.
    #[inline(always)]
    fn squared(&self, slot: Slot) -> F32<S> {
        let share = self.share(slot);
        share * share
    }
}

impl MaterialTable {
    #[inline(always)]
    fn texels<'a, S: Simd>(
        &self,
        (table, site): (&'a TextureTable, &'a TextureSite<S>),
        ids: U32<S>,
    ) -> Texels<'a, S> {
        let ids = if self.uses.textures { self.texture_ids.gather(ids) } else { [[F32::default(); _]; _] };
        Texels { ids, table, site }
    }

    /// What these materials light other things with.
    #[inline(always)]
    pub fn glow<S: Simd>(&self, textures: (&TextureTable, &TextureSite<S>), ids: U32<S>) -> Vector<S> {
        let material = self.gather(ids);
        (material.emission * self.texels(textures, ids).get(Slot::Emission)).only(!material.is_unlit())
    }

    /// Fills in the parameters of `hit`'s materials, as far as the world uses them, and tilts its shading normal.
    #[inline(never)]
    pub fn describe<S: Simd>(
        &self,
        (table, site): (&TextureTable, &TextureSite<S>),
        hit: &mut SurfaceHit<S>,
        (material, pbr, finish): (&mut MaterialParams<S>, &mut PbrParams<S>, &mut Finish<S>),
    ) {
        vectorized!(S, {
            let (texels, vertex_colour) = (self.texels((table, site), hit.material), site.attributes.colour);
            *material = self.gather(hit.material);
            let (colour, replaces_ambient) =
                (texels.get(Slot::BaseColour) * vertex_colour, material.has(flag::AMBIENT_TEXTURE));
            material.ambient =
                replaces_ambient.select(texels.get(Slot::Ambient) * vertex_colour, material.ambient * colour);
            material.diffuse *= colour;
            material.emission *= material.is_unlit().select(colour, texels.get(Slot::Emission));
            let specular = texels.get(Slot::Specular);
            material.specular *= specular;
            if self.uses.pbr {
                *pbr = self.gather_pbr(hit.material);
                material.specular *=
                    (material.is(Brdf::Metal) & !replaces_ambient).select(colour, 1.0.into());
                pbr.dielectric *= specular;
                apply_to_base(&texels, material, pbr);
            }
            if self.uses.layers || self.uses.bumps {
                *finish = Finish {
                    layers: LayerParams::gather(&self.layers, hit.material),
                    untilted_normal: hit.shading_normal,
                    clearcoat_normal: hit.shading_normal,
                    grain: Vector::default(),
                };
                if self.uses.layers {
                    apply_to_layers(&texels, &mut finish.layers);
                }
                if self.uses.bumps || self.uses.anisotropy {
                    apply_to_frame(&texels, hit, finish);
                }
            }
        })
    }
}

/// Parts glTF's base colour into metal, matt and clear.
#[inline(always)]
fn apply_to_base<S: Simd>(texels: &Texels<S>, material: &mut MaterialParams<S>, pbr: &mut PbrParams<S>) {
    let ([_, roughness, metallic], is_gltf) =
        (texels.get(Slot::MetallicRoughness).0, material.is(Brdf::MetallicRoughness));
    pbr.alpha *= roughness * roughness * texels.squared(Slot::Roughness);
    // Blinn's exponent for a highlight of that width.
    let has_none = (is_gltf | material.is(Brdf::Metal)) & material.shininess.at_most(0.0);
    (has_none | texels.has(Slot::MetallicRoughness) | texels.has(Slot::Roughness))
        .set(&mut material.shininess, (F32::splat(2.0) / (pbr.alpha * pbr.alpha) - 2.0).clamp(1.0, 2000.0));
    pbr.metal = is_gltf.select(material.diffuse, material.specular);
    if !is_gltf.any() {
        return;
    }
    pbr.metallic *= is_gltf.select((metallic * texels.share(Slot::Metallic)).clamp(0.0, 1.0), 1.0.into());
    pbr.specular_factor *= texels.share(Slot::SpecularFactor);
    pbr.dielectric = each_axis!(i => pbr.dielectric[i].min(1.0)) * pbr.specular_factor;
    let rest = -pbr.metallic + 1.0;
    let clear = is_gltf.select(rest * texels.share(Slot::Clearness), 1.0.into());
    pbr.clearness *= clear;
    pbr.transmission *= material.has(flag::TINTS).select(material.diffuse, 1.0.into()) * clear;
    is_gltf.set(&mut material.specular, pbr.metal.mul_add(pbr.metallic, pbr.dielectric * rest));
    material.diffuse *= is_gltf.select((rest - pbr.clearness).max(0.0), 1.0.into());
    material.ambient *= is_gltf.select((-pbr.clearness + 1.0).max(0.0), 1.0.into());
}

#[inline(always)]
fn apply_to_layers<S: Simd>(texels: &Texels<S>, layers: &mut LayerParams<S>) {
    layers.clearcoat *= texels.share(Slot::Clearcoat);
    layers.clearcoat_alpha *= texels.squared(Slot::ClearcoatRoughness);
    layers.sheen *= texels.get(Slot::Sheen);
    layers.sheen_alpha *= texels.squared(Slot::SheenRoughness);
    layers.iridescence *= texels.share(Slot::Iridescence);
    layers.film = (layers.film - layers.thinnest_film)
        .mul_add(texels.share(Slot::IridescenceThickness), layers.thinnest_film);
}

/// Tilts the normals, and finds the grain.
#[inline(always)]
fn apply_to_frame<S: Simd>(texels: &Texels<S>, hit: &mut SurfaceHit<S>, finish: &mut Finish<S>) {
    let (normal, [along_u, along_v], layers) =
        (hit.shading_normal, texels.site.attributes.tangents, &mut finish.layers);
    // In steps, since the square of a tangent's length may not fit a float.
    let along_u = along_u * along_u.abs().largest().max(1e-30).reciprocal();
    let along_u = normal.mul_add(-normal.dot(along_u), along_u);
    let has_frame = along_u.dot(along_u).greater(1e-12);
    let along_u = has_frame.select(along_u.unit(), normal.tangents()[0]);
    let along_v = normal.cross(along_u) * F32::splat(1.0).times_sign(normal.cross(along_u).dot(along_v));

    let mut tilted = Mask::default();
    let maps = [
        (Slot::Normal, layers.normal_scale, &mut hit.shading_normal),
        (Slot::ClearcoatNormal, layers.clearcoat_normal_scale, &mut finish.clearcoat_normal),
    ];
    for (slot, scale, target) in maps {
        let lanes = texels.has(slot) & has_frame;
        if lanes.any() {
            let way = texels.get(slot).mul_add(2.0, -1.0);
            lanes.set(
                target,
                along_u.mul_add(way[0], along_v * way[1]).mul_add(scale, normal * way[2].max(1e-3)).unit(),
            );
            tilted |= lanes;
        }
    }
    let lanes = texels.has(Slot::Bump) & has_frame;
    if lanes.any() {
        let slopes = texels.get(Slot::Bump) * -layers.bump_height;
        let bumped = along_u.mul_add(slopes[0], along_v.mul_add(slopes[1], hit.shading_normal)).unit();
        lanes.set(&mut hit.shading_normal, bumped);
        tilted |= lanes;
    }
    // Any bend at all has rays kept on the true surface's side.
    hit.curvature.bend = hit.curvature.bend.max(F32::splat(1e-6).only(tilted));

    let (texel, has_map) = (texels.get(Slot::Anisotropy), texels.has(Slot::Anisotropy));
    let (x, y) = (texel[0].mul_add(2.0, -1.0), texel[1].mul_add(2.0, -1.0).only(has_map));
    layers.anisotropy *= texel[2].clamp(0.0, 1.0);
    finish.grain = along_u.mul_add(
        x * layers.along_u - y * layers.along_v,
        along_v * (x * layers.along_v + y * layers.along_u),
    );
}
