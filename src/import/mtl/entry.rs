//! What one `newmtl` says, and the material that its author is likely to have meant.

use super::map::Map;
use crate::scene::{Brdf, Material, MaterialExtras, TextureSlot};
use glam::Vec3;
use std::f32::consts::TAU;
use std::ops::Mul;
use std::sync::Arc;

/// `Ps` comes with no roughness of its own.
const SHEEN_ROUGHNESS: f32 = 0.25;

#[derive(Default)]
pub struct Entry {
    pub diffuse: Option<Vec3>,
    pub specular: Option<Vec3>,
    pub emission: Option<Vec3>,
    pub filter: Option<Vec3>,
    pub shininess: Option<f32>,
    pub refractive_index: Option<f32>,
    pub illumination: Option<u32>,
    pub dissolve: Option<f32>,
    pub transparency: Option<f32>,
    pub roughness: Option<f32>,
    pub metallic: Option<f32>,
    pub sheen: Option<f32>,
    pub clearcoat: Option<f32>,
    pub clearcoat_roughness: Option<f32>,
    pub anisotropy: Option<f32>,
    pub anisotropy_turns: Option<f32>,
    maps: Vec<(TextureSlot, Map)>,
}

impl Entry {
    pub fn map(&self, slot: TextureSlot) -> Option<&Map> {
        self.maps.iter().find(|map| map.0 == slot).map(|map| &map.1)
    }

    pub fn set_map(&mut self, slot: TextureSlot, map: Map) {
        self.maps.retain(|map| map.0 != slot);
        self.maps.push((slot, map));
    }

    /// What a slot's map multiplies. Exporters write zero or nothing beside a map that says it all.
    fn factor<T>(&self, value: Option<T>, slot: TextureSlot, one: T) -> Option<T>
    where
        T: Default + PartialEq + Mul<f32, Output = T>,
    {
        let Some(map) = self.map(slot) else { return value };
        Some(value.filter(|value| *value != T::default()).unwrap_or(one) * map.options.gain)
    }

    /// The same for a number from 0 to 1.
    fn share(&self, value: Option<f32>, slot: TextureSlot) -> Option<f32> {
        self.factor(value, slot, 1.0).map(|share| share.min(1.0))
    }

    fn opacity(&self) -> f32 {
        self.dissolve.or(self.transparency.map(|clear| 1.0 - clear)).unwrap_or(1.0)
    }

    fn is_physical(&self) -> bool {
        use TextureSlot::{Clearcoat, Metallic, MetallicRoughness, Roughness, Sheen};
        self.roughness.or(self.metallic).is_some()
            || [self.sheen, self.clearcoat, self.anisotropy].iter().flatten().any(|&share| share > 0.0)
            || [Roughness, Metallic, MetallicRoughness, Sheen, Clearcoat]
                .into_iter()
                .any(|slot| self.map(slot).is_some())
    }

    /// For glass, the share of it that is clear, and the colour of that share.
    fn glass(&self, diffuse: Vec3) -> Option<(f32, Vec3)> {
        let (model, filter) =
            (self.illumination.unwrap_or(2), self.filter.filter(|&filter| filter != Vec3::ZERO));
        // Blender writes `Tf` for the clear share, whatever `illum` is, and is known by its `anisor`.
        if self.is_physical() && self.anisotropy_turns.is_some() && self.transparency.is_none() {
            return filter.map(|filter| (filter.max_element(), Vec3::ONE));
        }
        let is_stained = self.opacity() < 1.0 && filter.is_some_and(|filter| filter != Vec3::splat(filter.x));
        if !(matches!(model, 4 | 6 | 7 | 9) || is_stained) || self.map(TextureSlot::Opacity).is_some() {
            return None;
        }
        if self.opacity() < 1.0 {
            return Some((1.0 - self.opacity(), filter.unwrap_or(Vec3::ONE)));
        }
        // With no `d`, a dark grey `Tf` comes from a program that means what is held back.
        let tint = match filter {
            Some(grey) if grey == Vec3::splat(grey.x) && grey.x < 0.5 => 1.0 - grey,
            _ => filter.unwrap_or(Vec3::ONE),
        };
        // Maya gives `illum 4` and a white `Tf` to everything that is opaque.
        let has_only_glass = diffuse.max_element() < 0.1 && self.refractive_index > Some(1.0);
        let is_clear = matches!(model, 6 | 7) || tint != Vec3::ONE || has_only_glass;
        is_clear.then(|| (tint.max_element(), tint / tint.max_element()))
    }

    pub fn material(mut self) -> Material {
        self.settle_cut_out();
        let diffuse =
            self.factor(self.diffuse, TextureSlot::BaseColour, Vec3::ONE).unwrap_or(Vec3::splat(0.8));
        let (glass, mut extras) = (self.glass(diffuse), MaterialExtras::default());
        let mut material = if self.is_physical() {
            self.physical(diffuse, glass, &mut extras)
        } else {
            self.classic(diffuse, glass)
        };
        material.emission = self.factor(self.emission, TextureSlot::Emission, Vec3::ONE).unwrap_or_default();
        if glass.is_none() {
            // A material that is wholly absent is more often an exporter's slip than meant.
            let opacity = Some(self.opacity()).filter(|&opacity| opacity > 0.0);
            extras.opacity = self.share(opacity, TextureSlot::Opacity).unwrap_or(1.0);
        }
        extras.thin_walled = glass.is_some() && self.illumination == Some(9);
        for (slot, map) in &self.maps {
            match slot {
                TextureSlot::Bump => extras.bump_height *= map.options.strength * map.options.gain,
                TextureSlot::Normal => extras.normal_scale[0] = map.options.strength,
                _ => {}
            }
            material = material.with_texture(*slot, map.texture(*slot));
        }
        Material { extras: (extras != MaterialExtras::default()).then(|| Arc::new(extras)), ..material }
    }

    /// The colour map's alpha cuts the surface out if `map_d` names the same picture, or if there is
    /// no `map_d` and the picture has holes.
    fn settle_cut_out(&mut self) {
        let Some(colour) = self.map(TextureSlot::BaseColour) else { return };
        match self.map(TextureSlot::Opacity) {
            None if colour.content.has_holes => {
                let mut mask = colour.clone();
                (mask.options.channel, mask.options.gain) = (None, 1.0);
                self.set_map(TextureSlot::Opacity, mask);
            }
            Some(mask)
                if Arc::ptr_eq(&mask.image, &colour.image)
                    && !(mask.content.has_alpha
                        || mask.content.is_grey
                        || mask.options.channel.is_some()) =>
            {
                self.maps.retain(|map| map.0 != TextureSlot::Opacity);
            }
            _ => {}
        }
    }

    fn classic(&self, diffuse: Vec3, glass: Option<(f32, Vec3)>) -> Material {
        let (model, shininess) = (self.illumination.unwrap_or(2), self.shininess.unwrap_or(0.0));
        let specular = self.factor(self.specular, TextureSlot::Specular, Vec3::ONE);
        let specular = specular.filter(|_| model >= 2 && shininess >= 1.0).unwrap_or_default();
        // Glass mirrors by Fresnel's equations instead.
        let is_mirror = (3..=8).contains(&model) && glass.is_none();
        // `Ka` multiplies a light that the file does not give, and is often plain white.
        let matt = Material::matt(diffuse * glass.map_or(1.0, |(clear, _)| 1.0 - clear));
        Material {
            specular,
            shininess,
            mirror: Some(if is_mirror { specular * 0.5 } else { Vec3::ZERO }),
            transmission: glass.map(|(clear, tint)| tint * clear),
            refractive_index: glass
                .filter(|_| model >= 4)
                .map_or(1.0, |_| self.refractive_index.unwrap_or(matt.refractive_index)),
            ..matt
        }
    }

    fn physical(&self, diffuse: Vec3, glass: Option<(f32, Vec3)>, extras: &mut MaterialExtras) -> Material {
        let share = |value, slot| self.share(self.share(value, slot), TextureSlot::MetallicRoughness);
        extras.clearness = glass.map_or(0.0, |(clear, _)| clear);
        if let Some(sheen) = self.share(self.sheen, TextureSlot::Sheen).filter(|&sheen| sheen > 0.0) {
            (extras.sheen, extras.sheen_roughness) = (Vec3::splat(sheen), SHEEN_ROUGHNESS);
        }
        extras.clearcoat = self.share(self.clearcoat, TextureSlot::Clearcoat).unwrap_or(0.0);
        if extras.clearcoat > 0.0 {
            extras.clearcoat_roughness =
                self.share(self.clearcoat_roughness, TextureSlot::ClearcoatRoughness).unwrap_or(0.0).powi(2);
        }
        extras.anisotropy = self.anisotropy.unwrap_or(0.0);
        extras.anisotropy_rotation = self.anisotropy_turns.unwrap_or(0.0) * TAU;
        // The base colour tints what passes through, so black glass is taken to be colourless.
        let base = glass
            .map_or(diffuse, |(_, tint)| if diffuse.max_element() < 0.1 { tint } else { diffuse * tint });
        let like_highlight = Material::roughness_like(self.shininess.unwrap_or(0.0));
        let matt = Material::matt(base);
        Material {
            brdf: Brdf::MetallicRoughness,
            roughness: Some(
                share(self.roughness, TextureSlot::Roughness).map_or(like_highlight, |root| root * root),
            ),
            metallic: share(self.metallic, TextureSlot::Metallic).unwrap_or(0.0),
            // Exporters write 1 for none, which would take away the highlights.
            refractive_index: self
                .refractive_index
                .filter(|&index| index > 1.0)
                .unwrap_or(matt.refractive_index),
            ..matt
        }
    }
}
