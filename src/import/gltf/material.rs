//! What a material and its extensions say, as a `Material` and the maps that it still needs.

use super::map::Map;
use super::parameters::Parameters;
use super::schema::Document;
use crate::scene::Channel::{self, Alpha, Green, Red};
use crate::scene::{Brdf, Material, MaterialExtras, TextureSlot as Slot};
use glam::Vec3;
use serde_json::Value;

/// The highest index of refraction that a material may have, and the share that it reflects face on.
const DENSEST: f32 = 100.0;
const DENSEST_REFLECTS: f32 = 0.96;

pub struct Recipe {
    pub plain: Material,
    /// Those that matter most come first, since only two sets of UVs are kept.
    pub maps: Vec<Map>,
    /// Why any others cannot be had.
    pub problems: Vec<String>,
    pub is_opaque: bool,
    /// The factor of the glossiness that a map in the `Roughness` slot holds in its alpha.
    pub glossiness: f32,
}

impl Recipe {
    pub fn new(document: &Document, about: &Value) -> Self {
        let mut mixer = Mixer { about, extras: MaterialExtras::default(), wanted: Vec::new() };
        let is_opaque = !matches!(about["alphaMode"].as_str(), Some("MASK" | "BLEND"));
        let glossiness = mixer.extension("pbrSpecularGlossiness")["glossinessFactor"].share_or(1.0);
        let mut plain = mixer.colour(is_opaque);
        mixer.extras.single_sided = about["doubleSided"] != true;
        mixer.extras.unlit = mixer.extension("unlit").is_object();
        if !mixer.extras.unlit {
            mixer.reflection(&mut plain, glossiness);
            mixer.emission(&mut plain);
            mixer.transmission();
            mixer.layers();
        }
        plain.extras = (mixer.extras != MaterialExtras::default()).then(|| mixer.extras.into());
        // Tangents follow the first set.
        mixer.wanted.sort_by_key(|wanted| wanted.1 != Slot::Normal);
        let (mut maps, mut problems) = (Vec::new(), Vec::new());
        for (used, slot, channel) in mixer.wanted {
            match Map::new(document, used, slot, channel) {
                Ok(map) => maps.push(map),
                Err(problem) => problems.push(problem),
            }
        }
        Self { plain, maps, problems, is_opaque, glossiness }
    }
}

fn alpha(roughness: &Value, default: f32) -> f32 {
    roughness.share_or(default).powi(2)
}

struct Mixer<'a> {
    about: &'a Value,
    extras: MaterialExtras,
    wanted: Vec<(&'a Value, Slot, Channel)>,
}

impl<'a> Mixer<'a> {
    fn extension(&self, name: &str) -> &'a Value {
        &self.about["extensions"][format!("KHR_materials_{name}")]
    }

    fn map(&mut self, used: &'a Value, slot: Slot, channel: Channel) {
        if used.is_object() {
            self.wanted.push((used, slot, channel));
        }
    }

    fn colour(&mut self, is_opaque: bool) -> Material {
        let (older, core) = (self.extension("pbrSpecularGlossiness"), &self.about["pbrMetallicRoughness"]);
        let (factor, texture) = if older.is_object() {
            (&older["diffuseFactor"], &older["diffuseTexture"])
        } else {
            (&core["baseColorFactor"], &core["baseColorTexture"])
        };
        self.map(texture, Slot::BaseColour, Red);
        if !is_opaque {
            self.map(texture, Slot::Opacity, Alpha);
            self.extras.opacity = factor[3].share_or(1.0);
            self.extras.alpha_cutoff =
                (self.about["alphaMode"] == "MASK").then(|| self.about["alphaCutoff"].amount_or(0.5));
        }
        Material { brdf: Brdf::MetallicRoughness, ..Material::matt(factor.colour_or(1.0)) }
    }

    fn reflection(&mut self, material: &mut Material, glossiness: f32) {
        let (older, core) = (self.extension("pbrSpecularGlossiness"), &self.about["pbrMetallicRoughness"]);
        let roughness = if older.is_object() {
            // A dielectric that reflects nearly everything can be tinted to reflect any colour.
            material.refractive_index = DENSEST;
            self.extras.specular_tint = older["specularFactor"].colour_or(1.0) / DENSEST_REFLECTS;
            self.map(&older["specularGlossinessTexture"], Slot::Specular, Red);
            self.map(&older["specularGlossinessTexture"], Slot::Roughness, Red);
            (1.0 - glossiness).powi(2)
        } else {
            material.metallic = core["metallicFactor"].share_or(1.0);
            self.map(&core["metallicRoughnessTexture"], Slot::MetallicRoughness, Red);
            // 0 stands for infinity.
            let index = self.extension("ior")["ior"].amount_or(1.5);
            material.refractive_index = if index == 0.0 { DENSEST } else { index.clamp(1.0, DENSEST) };
            let specular = self.extension("specular");
            self.extras.specular_factor = specular["specularFactor"].share_or(1.0);
            self.extras.specular_tint = specular["specularColorFactor"].colour_or(1.0);
            self.map(&specular["specularTexture"], Slot::SpecularFactor, Alpha);
            self.map(&specular["specularColorTexture"], Slot::Specular, Red);
            alpha(&core["roughnessFactor"], 1.0)
        };
        material.roughness = Some(roughness);
        self.extras.normal_scale[0] = self.about["normalTexture"]["scale"].real().unwrap_or(1.0);
        self.map(&self.about["normalTexture"], Slot::Normal, Red);

        let brushed = self.extension("anisotropy");
        self.extras.anisotropy = brushed["anisotropyStrength"].share_or(0.0);
        if self.extras.anisotropy > 0.0 {
            self.extras.anisotropy_rotation = brushed["anisotropyRotation"].real().unwrap_or(0.0);
            self.map(&brushed["anisotropyTexture"], Slot::Anisotropy, Red);
        }
    }

    fn emission(&mut self, material: &mut Material) {
        let strength = self.extension("emissive_strength")["emissiveStrength"].amount_or(1.0);
        material.emission = self.about["emissiveFactor"].colour_or(0.0) * strength;
        if material.emission != Vec3::ZERO {
            self.map(&self.about["emissiveTexture"], Slot::Emission, Red);
        }
    }

    /// Rays measure a volume's thickness for themselves, so only whether it has any matters.
    fn transmission(&mut self) {
        let (clear, volume) = (self.extension("transmission"), self.extension("volume"));
        let is_solid = volume["thicknessFactor"].amount_or(0.0) > 0.0;
        self.extras.clearness = clear["transmissionFactor"].share_or(0.0);
        if self.extras.clearness > 0.0 {
            self.extras.thin_walled = !is_solid;
            self.map(&clear["transmissionTexture"], Slot::Clearness, Red);
        }
        self.extras.single_sided &= !is_solid;
        if let Some(distance) = volume["attenuationDistance"].real().filter(|&far| is_solid && far > 0.0) {
            self.extras.absorb(volume["attenuationColor"].colour_or(1.0), distance);
        }
    }

    fn layers(&mut self) {
        let coat = self.extension("clearcoat");
        self.extras.clearcoat = coat["clearcoatFactor"].share_or(0.0);
        if self.extras.clearcoat > 0.0 {
            self.extras.clearcoat_roughness = alpha(&coat["clearcoatRoughnessFactor"], 0.0);
            self.extras.normal_scale[1] = coat["clearcoatNormalTexture"]["scale"].real().unwrap_or(1.0);
            self.map(&coat["clearcoatTexture"], Slot::Clearcoat, Red);
            self.map(&coat["clearcoatRoughnessTexture"], Slot::ClearcoatRoughness, Green);
            self.map(&coat["clearcoatNormalTexture"], Slot::ClearcoatNormal, Red);
        }
        let sheen = self.extension("sheen");
        self.extras.sheen = sheen["sheenColorFactor"].colour_or(0.0).min(Vec3::ONE);
        if self.extras.sheen != Vec3::ZERO {
            self.extras.sheen_roughness = alpha(&sheen["sheenRoughnessFactor"], 0.0);
            self.map(&sheen["sheenColorTexture"], Slot::Sheen, Red);
            self.map(&sheen["sheenRoughnessTexture"], Slot::SheenRoughness, Alpha);
        }
        let film = self.extension("iridescence");
        self.extras.iridescence = film["iridescenceFactor"].share_or(0.0);
        if self.extras.iridescence > 0.0 {
            self.extras.iridescence_ior = film["iridescenceIor"].amount_or(1.3).clamp(1.0, DENSEST);
            self.extras.iridescence_thickness = [
                film["iridescenceThicknessMinimum"].amount_or(100.0),
                film["iridescenceThicknessMaximum"].amount_or(400.0),
            ];
            self.map(&film["iridescenceTexture"], Slot::Iridescence, Red);
            self.map(&film["iridescenceThicknessTexture"], Slot::IridescenceThickness, Green);
        }
    }
}
