//! A material's use of a texture, before the picture has been decoded.

use super::parameters::Parameters;
use super::schema::{Document, find};
use crate::image::Image;
use crate::scene::{Channel, ColourSpace, Filter, Texture, TextureSlot, UvSet, Wrap};
use glam::{Affine2, Vec2};
use serde_json::Value;
use std::sync::Arc;

pub struct Map {
    pub slot: TextureSlot,
    pub image: usize,
    /// By the file's numbers.
    pub uv_set: usize,
    channel: Channel,
    wrap: [Wrap; 2],
    filter: Filter,
    transform: Affine2,
}

impl Map {
    /// `used` is what glTF calls a texture info.
    pub fn new(
        document: &Document,
        used: &Value,
        slot: TextureSlot,
        channel: Channel,
    ) -> Result<Self, String> {
        let index = used["index"].whole().ok_or("a material does not say which")?;
        let texture = find(&document.textures, index, "texture")?;
        let sources = [
            &texture["extensions"]["EXT_texture_webp"],
            &texture["extensions"]["KHR_texture_basisu"],
            texture,
        ];
        let image = sources.iter().find_map(|holder| holder["source"].whole());
        let image = image.ok_or_else(|| format!("texture {index} has no PNG, JPEG, WebP or KTX2 image"))?;
        find(&document.images, image, "image")?;
        let sampler = texture["sampler"].whole().and_then(|sampler| document.samplers.get(sampler));
        let setting = |name: &str| sampler.and_then(|sampler| sampler[name].whole());
        // The numbers are OpenGL's.
        let wrap = ["wrapS", "wrapT"].map(|name| match setting(name) {
            Some(33071) => Wrap::Clamp,
            Some(33648) => Wrap::Mirror,
            _ => Wrap::Repeat,
        });
        let filter = match (setting("magFilter"), setting("minFilter")) {
            (Some(9728), _) => Filter::Nearest,
            (_, Some(9728 | 9729)) => Filter::Bilinear,
            _ => Filter::Trilinear,
        };
        let moved = &used["extensions"]["KHR_texture_transform"];
        let uv_set = moved["texCoord"].whole().or(used["texCoord"].whole()).unwrap_or(0);
        Ok(Self { slot, image, uv_set, channel, wrap, filter, transform: transform(moved) })
    }

    pub fn texture(&self, image: Arc<Image>, uv_set: UvSet) -> Texture {
        use TextureSlot::{BaseColour, Emission, Sheen, Specular};
        // Alpha is linear in any space.
        let is_colour = matches!(self.slot, BaseColour | Emission | Sheen | Specular | TextureSlot::Opacity);
        let colour_space = if is_colour { ColourSpace::Srgb } else { ColourSpace::Linear };
        let Self { wrap, filter, transform, channel, .. } = *self;
        Texture { colour_space, wrap, filter, uv_set, transform, channel, ..image.into() }
    }
}

fn transform(moved: &Value) -> Affine2 {
    let pair = |name: &str, default| moved[name].reals().map_or(default, Vec2::from);
    // glTF's v runs downwards, which reverses the angle.
    let angle = -moved["rotation"].real().unwrap_or(0.0);
    let own =
        Affine2::from_scale_angle_translation(pair("scale", Vec2::ONE), angle, pair("offset", Vec2::ZERO));
    let flip = Affine2::from_cols(Vec2::X, Vec2::NEG_Y, Vec2::Y);
    flip * own * flip
}
