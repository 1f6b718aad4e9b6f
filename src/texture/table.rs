//! The textures of a world.

use super::mip_map::MipMap;
use super::opacity_map::OpacityMap;
use super::patterns::{checker, mandelbrot};
use super::per_image::PerImage;
use super::texels::Decoding;
use crate::image::{Image, Pixels};
use crate::scene::{
    Channel, ColourSpace, Curve, Filter, Texture, TextureSlot, TextureSource, Textures, UvSet, Wrap,
};
use glam::{Affine2, Vec2, Vec3};
use octaray_core::math::Vector;
use octaray_core::shape::{HitAttributes, Uv};
use octaray_core::simd::{F32, Mask, Simd, U32, set_bits, vectorized};
use std::collections::HashMap;
use std::sync::Arc;

/// For each slot, its texture's number in the table from 1, or 0 for none.
pub type TextureIds = [u32; TextureSlot::COUNT];

/// The least step in UV over which a pattern's slope is taken.
const PATTERN_STEP: f32 = 1.0 / 512.0;

#[derive(Clone)]
pub struct TextureTable {
    textures: Vec<PreparedTexture>,
    /// By the address of a material's textures.
    ids: HashMap<usize, TextureIds>,
    /// The view's, which some images are decoded with.
    curve: Curve,
}

/// Where a packet looks its textures up.
pub struct TextureSite<'a, S: Simd> {
    pub live: Mask<S>,
    pub attributes: &'a HitAttributes<S>,
    /// Of a sample, on the surface.
    pub width: F32<S>,
    /// Whether each pixel has so many samples that textures need little filtering of their own.
    pub is_dense: bool,
}

impl<'a, S: Simd> TextureSite<'a, S> {
    /// For rays that have no width.
    #[inline(always)]
    pub fn exact(live: Mask<S>, attributes: &'a HitAttributes<S>) -> Self {
        Self { live, attributes, width: F32::default(), is_dense: false }
    }
}

/// What has been made of images so far.
#[derive(Default)]
pub struct PreparedImages {
    /// By their decoding, and whether they have every level.
    mip_maps: PerImage<MipMap, (Decoding, bool)>,
    /// By their channel and their wrap.
    opacities: PerImage<OpacityMap, (usize, [Wrap; 2])>,
}

impl PreparedImages {
    pub fn forget_unused(&mut self) {
        self.mip_maps.forget_unused();
        self.opacities.forget_unused();
    }
}

#[derive(Clone)]
struct PreparedTexture {
    pattern: Pattern,
    uv_set: UvSet,
    transform: Option<Affine2>,
    reading: Reading,
}

/// What a slot takes from its texture.
#[derive(Clone, Copy)]
enum Reading {
    Colour,
    /// A direction, whose first two channels this turns as the picture is turned.
    Turned(Vec2),
    /// One channel, in all three.
    Number(usize),
    /// How fast that channel rises along u and along v.
    Slope(usize),
}

#[derive(Clone)]
enum Pattern {
    /// `encoded` is the image, if its colours depend on the view's curve.
    Image {
        mip_map: Arc<MipMap>,
        encoded: Option<Arc<Image>>,
        wrap: [Wrap; 2],
        filter: Filter,
    },
    Opacity(Arc<OpacityMap>),
    Checker(f32, [Vec3; 2]),
    Mandelbrot(u32),
}

fn mip_map(
    image: &Arc<Image>,
    decoding: Decoding,
    filter: Filter,
    images: &mut PreparedImages,
) -> Arc<MipMap> {
    let has_every_level = filter == Filter::Trilinear;
    images.mip_maps.get(
        image,
        (decoding, has_every_level),
        |_| true,
        || MipMap::new(image, decoding, has_every_level),
    )
}

impl TextureTable {
    pub fn new(curve: Curve) -> Self {
        Self { textures: Vec::new(), ids: HashMap::new(), curve }
    }

    /// Adds a material's textures, unless another material has shared them already.
    pub fn add(&mut self, textures: &Arc<Textures>, images: &mut PreparedImages) -> TextureIds {
        *self.ids.entry(Arc::as_ptr(textures).addr()).or_insert_with(|| {
            std::array::from_fn(|slot| {
                let Some(texture) = &textures.slots()[slot] else { return 0 };
                self.textures.push(PreparedTexture::new(texture, slot, self.curve, images));
                self.textures.len() as u32
            })
        })
    }

    /// Whether it serves a view with this curve.
    pub fn suits(&self, curve: Curve) -> bool {
        let is_encoded =
            |texture: &PreparedTexture| matches!(texture.pattern, Pattern::Image { encoded: Some(_), .. });
        self.curve == curve || !self.textures.iter().any(is_encoded)
    }

    /// Whether the texture with this number may give more than 1.
    pub fn may_pass_one(&self, id: u32) -> bool {
        let texture = self.textures.get((id as usize).wrapping_sub(1));
        texture.is_some_and(
            |texture| !matches!(&texture.pattern, Pattern::Image { mip_map, .. } if mip_map.is_of_bytes()),
        )
    }

    pub fn with_curve(&self, curve: Curve) -> Self {
        let (mut table, mut images) = (Self { curve, ..self.clone() }, PreparedImages::default());
        for texture in &mut table.textures {
            if let Pattern::Image { mip_map: made, encoded: Some(image), filter, .. } = &mut texture.pattern {
                *made = mip_map(image, Decoding::Curve(curve), *filter, &mut images);
            }
        }
        table
    }

    /// What each live lane's texture gives, and ones where it has none.
    #[inline(never)]
    pub fn look_up<S: Simd>(&self, ids: &U32<S>, site: &TextureSite<S>, found: &mut Vector<S>) {
        vectorized!(S, {
            let mut left = (site.live & !ids.equals(0)).bits();
            *found = 1.0.into();
            while let Some(lane) = set_bits(left).next() {
                let (texture, same) = (&self.textures[ids[lane] as usize - 1], ids.equals(ids[lane]));
                (same & site.live).set(found, texture.read(site, same & site.live));
                left &= !same.bits();
            }
        })
    }
}

impl PreparedTexture {
    fn new(texture: &Texture, slot: usize, curve: Curve, images: &mut PreparedImages) -> Self {
        let &Texture { ref source, colour_space, wrap, mut filter, uv_set, transform, channel } = texture;
        let is_number = TextureSlot::takes_number(slot);
        let (takes_alpha, is_colour) =
            (is_number && channel == Channel::Alpha, !is_number && !TextureSlot::is_direction(slot));
        // A ray has no width while it looks for holes.
        if slot == TextureSlot::Opacity as usize && filter == Filter::Trilinear {
            filter = Filter::Bilinear;
        }
        let pattern = match *source {
            TextureSource::Image(ref image)
                if slot == TextureSlot::Opacity as usize
                    && filter == Filter::Bilinear
                    && (takes_alpha || colour_space != ColourSpace::Srgb)
                    && (channel as usize) < image.channels()
                    && matches!(image.pixels(), Pixels::Bytes(_)) =>
            {
                let Pixels::Bytes(bytes) = image.pixels() else { unreachable!("just seen") };
                let (channels, channel) = (image.channels(), channel as usize);
                let make = || OpacityMap::new(image.size(), wrap, |texel| bytes[texel * channels + channel]);
                Pattern::Opacity(images.opacities.get(image, (channel, wrap), |_| true, make))
            }
            TextureSource::Image(ref image) => {
                let is_encoded = colour_space == ColourSpace::View && is_colour;
                let decoding = match colour_space {
                    _ if takes_alpha => Decoding::Alpha,
                    _ if is_encoded => Decoding::Curve(curve),
                    ColourSpace::Srgb => Decoding::Curve(Curve::Srgb),
                    _ if slot == TextureSlot::Bump as usize && image.greys.is_some() => Decoding::Height,
                    ColourSpace::View | ColourSpace::Linear => Decoding::LINEAR,
                };
                Pattern::Image {
                    mip_map: mip_map(image, decoding, filter, images),
                    encoded: is_encoded.then(|| image.clone()),
                    wrap,
                    filter,
                }
            }
            _ if takes_alpha => Pattern::Checker(1.0, [Vec3::ONE; 2]),
            TextureSource::Checker { count, colours } => Pattern::Checker(count, colours),
            TextureSource::Mandelbrot { iterations } => Pattern::Mandelbrot(iterations),
        };
        // The rotation in the transform's polar decomposition. A mirrored picture was made to be mirrored.
        let [a, b, c, d] = transform.matrix2.to_cols_array();
        let turn = Vec2::new(a + d, c - b).try_normalize().filter(|&turn| a * d > b * c && turn != Vec2::X);
        let reading = match channel as usize % 3 {
            channel if slot == TextureSlot::Bump as usize => Reading::Slope(channel),
            channel if is_number => Reading::Number(channel),
            _ => turn.filter(|_| TextureSlot::is_direction(slot)).map_or(Reading::Colour, Reading::Turned),
        };
        Self {
            pattern,
            uv_set,
            transform: Some(transform).filter(|&transform| transform != Affine2::IDENTITY),
            reading,
        }
    }

    #[inline(always)]
    fn read<S: Simd>(&self, site: &TextureSite<S>, lanes: Mask<S>) -> Vector<S> {
        let Uv { u, v, scale } = site.attributes.uvs[self.uv_set as usize];
        // Other lanes all take the one coarsest texel. A slope needs its texels blended.
        let (width, mut colour) = (lanes.select(scale * site.width, 1.0.into()), Vector::default());
        self.colour(&[u, v, width], site.is_dense && !matches!(self.reading, Reading::Slope(_)), &mut colour);
        match self.reading {
            Reading::Colour => colour,
            Reading::Turned(Vec2 { x: cosine, y: sine }) => {
                let (x, y) = (colour[0] - 0.5, colour[1] - 0.5);
                Vector([x * cosine - y * sine + 0.5, x * sine + y * cosine + 0.5, colour[2]])
            }
            Reading::Number(channel) => colour[channel].into(),
            Reading::Slope(channel) => {
                let least = if let Pattern::Image { mip_map, .. } = &self.pattern {
                    mip_map.texel_width()
                } else {
                    PATTERN_STEP
                };
                let (step, mut slopes, mut further) =
                    (width.max(least / self.stretch()), Vector::default(), colour);
                for (axis, point) in [[u + step, v, width], [u, v + step, width]].iter().enumerate() {
                    self.colour(point, false, &mut further);
                    slopes[axis] = (further[channel] - colour[channel]) / step;
                }
                slopes
            }
        }
    }

    /// How much its transform lengthens UVs.
    #[inline(always)]
    fn stretch(&self) -> f32 {
        self.transform.map_or(1.0, |transform| transform.matrix2.determinant().abs().sqrt().max(1e-20))
    }

    #[inline(never)]
    fn colour<S: Simd>(&self, &[u, v, width]: &[F32<S>; 3], is_dense: bool, colour: &mut Vector<S>) {
        vectorized!(S, {
            let mut point = [u, v];
            if let Some(Affine2 { matrix2, translation }) = self.transform {
                for axis in 0..2 {
                    point[axis] =
                        u.mul_add(matrix2.x_axis[axis], v.mul_add(matrix2.y_axis[axis], translation[axis]));
                }
            }
            *colour = match self.pattern {
                Pattern::Image { ref mip_map, wrap, filter, .. } => {
                    mip_map.look_up(point, (width * self.stretch(), is_dense), wrap, filter)
                }
                Pattern::Opacity(ref map) => map.look_up(point).into(),
                Pattern::Checker(count, colours) => checker(point[0], point[1], count, colours),
                Pattern::Mandelbrot(iterations) => mandelbrot(point[0], point[1], iterations),
            };
        })
    }
}
