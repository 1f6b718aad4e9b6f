//! Textures, as a scene describes them.

use super::choices::choices;
use super::limits;
use crate::image::Image;
use glam::{Affine2, Vec3};
use octaray_core::{InvalidScene, require};
use std::ops::{Index, IndexMut};
use std::sync::Arc;

choices! {
    /// What a texture does to its material.
    #[non_exhaustive]
    TextureSlot {
        /// Takes the place of `ambient`, so lights do not affect it.
        Ambient = "ambient",
        /// Multiplies `diffuse` and `ambient`.
        #[default]
        BaseColour = "diffuse",
        /// Green multiplies the square root of `roughness`, and blue `metallic`, as in glTF.
        MetallicRoughness = "metallicroughness",
        /// Multiplies `emission`.
        Emission = "emission",
        /// Multiplies `specular`, or under `brdf gltf` the `specular_tint`.
        Specular = "specular",
        /// Multiplies `sheen`.
        Sheen = "sheen",
        /// The normal: red along u, green along v, and blue outwards, each from -1 to 1.
        Normal = "normal",
        /// The same, for the clearcoat.
        ClearcoatNormal = "clearcoatnormal",
        /// Red and green give a direction as a normal map's do, and blue multiplies `anisotropy`.
        Anisotropy = "anisotropy",
        /// The surface's height, which tilts its normal. This and the rest go by one [`Channel`].
        Bump = "bump",
        /// Multiplies `opacity`.
        Opacity = "opacity",
        /// Multiplies the square root of `roughness`.
        Roughness = "roughness",
        /// Multiplies `metallic`.
        Metallic = "metallic",
        /// Multiplies `clearness`.
        Clearness = "clearness",
        /// Multiplies `specular_factor`.
        SpecularFactor = "reflectance",
        /// Multiplies `clearcoat`.
        Clearcoat = "clearcoat",
        /// Multiplies the square root of `clearcoat_roughness`.
        ClearcoatRoughness = "clearcoatroughness",
        /// Multiplies the square root of `sheen_roughness`.
        SheenRoughness = "sheenroughness",
        /// Multiplies `iridescence`.
        Iridescence = "iridescence",
        /// Chooses within `iridescence_thickness`.
        IridescenceThickness = "thickness",
    }
}

choices! {
    /// One of a texel's numbers.
    Channel {
        /// The first, which is also a grey picture's.
        #[default]
        Red = "red",
        /// The second.
        Green = "green",
        /// The third.
        Blue = "blue",
        /// The fourth. It is always linear, and is 1 in a picture that has none.
        Alpha = "alpha",
    }
}

impl TextureSlot {
    pub(crate) const COUNT: usize = Self::IridescenceThickness as usize + 1;

    pub(crate) fn takes_number(slot: usize) -> bool {
        slot >= Self::Bump as usize
    }

    /// Whether the slot with this number takes a direction, whose texels have no curve.
    pub(crate) fn is_direction(slot: usize) -> bool {
        (Self::Normal as usize..=Self::Anisotropy as usize).contains(&slot)
    }
}

/// A material's textures, indexed by [`TextureSlot`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Textures([Option<Texture>; TextureSlot::COUNT]);

/// A colour for each UV, and how it is looked up.
#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    /// Where the colours come from.
    pub source: TextureSource,
    /// How an image's values are decoded. Patterns are always linear.
    pub colour_space: ColourSpace,
    /// What lies outside an image, along u and along v.
    pub wrap: [Wrap; 2],
    /// How an image's texels are blended.
    pub filter: Filter,
    /// Which of a mesh's UVs it goes by.
    pub uv_set: UvSet,
    /// From those UVs to its own. In both, v runs upwards.
    pub transform: Affine2,
    /// What it gives a slot that takes one number.
    pub channel: Channel,
}

/// An image or a pattern.
#[derive(Clone, Debug)]
pub enum TextureSource {
    /// A picture over the unit square. v runs upwards.
    Image(Arc<Image>),
    /// Squares of two colours.
    Checker {
        /// Squares along each unit.
        count: f32,
        /// The colour of the square at the origin, and of its neighbours.
        colours: [Vec3; 2],
    },
    /// The Mandelbrot set, whole within the unit square.
    Mandelbrot {
        /// Steps after which a point counts as inside.
        iterations: u32,
    },
}

choices! {
    /// How an image's values stand for light.
    ColourSpace {
        /// Encoded with the `gamma` of whatever view shows it, so that it looks like its file. In a slot
        /// that takes no colour it is linear.
        #[default]
        View = "view",
        /// With no curve, which suits data such as roughness. A float image is always linear.
        Linear = "linear",
        /// Encoded with the sRGB curve.
        Srgb = "srgb",
    }
}

choices! {
    /// What a texture shows outside the unit interval.
    Wrap {
        /// The same again.
        #[default]
        Repeat = "repeat",
        /// The same again, with every other copy mirrored.
        Mirror = "mirror",
        /// Its edge.
        Clamp = "clamp",
    }
}

choices! {
    /// How a texture's texels are blended.
    Filter {
        /// Not at all.
        Nearest = "nearest",
        /// The four around the point.
        Bilinear = "bilinear",
        /// Those in the two MIP levels whose texels are nearest a sample's size.
        #[default]
        Trilinear = "trilinear",
    }
}

choices! {
    /// One of a mesh's sets of texture coordinates.
    UvSet {
        /// [`Mesh::uvs`](crate::Mesh::uvs).
        #[default]
        First = "uv1",
        /// [`Mesh::second_uvs`](crate::Mesh::second_uvs).
        Second = "uv2",
    }
}

impl From<TextureSource> for Texture {
    fn from(source: TextureSource) -> Self {
        let (colour_space, wrap, filter, uv_set, transform, channel) = Default::default();
        Self { source, colour_space, wrap, filter, uv_set, transform, channel }
    }
}

impl From<Arc<Image>> for Texture {
    fn from(image: Arc<Image>) -> Self {
        TextureSource::Image(image).into()
    }
}

/// Pictures are the same only if they are shared: comparing their pixels would be slow.
impl PartialEq for TextureSource {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Image(a), Self::Image(b)) => Arc::ptr_eq(a, b),
            (Self::Checker { count: a, colours: c }, Self::Checker { count: b, colours: d }) => {
                (a, c) == (b, d)
            }
            (Self::Mandelbrot { iterations: a }, Self::Mandelbrot { iterations: b }) => a == b,
            _ => false,
        }
    }
}

impl Texture {
    pub(crate) fn validate(&self) -> Result<(), InvalidScene> {
        require!(self.transform.is_finite(), "a texture's transform must be finite");
        match self.source {
            TextureSource::Image(ref image) => limits::check_texture(image.size()),
            TextureSource::Checker { count, colours: [first, second] } => {
                require!(
                    count > 0.0 && (first + second + count).is_finite(),
                    "the number of squares must be above 0"
                );
                Ok(())
            }
            TextureSource::Mandelbrot { iterations } => {
                limits::check_count("the number of iterations", iterations.into(), 1, 100_000).map(drop)
            }
        }
    }

    /// The distance in UV after which it repeats, both ways.
    fn period(&self) -> f64 {
        match self.source {
            _ if self.transform != Affine2::IDENTITY => f64::INFINITY,
            TextureSource::Image(_) if self.wrap == [Wrap::Repeat; 2] => 1.0,
            TextureSource::Image(_) if !self.wrap.contains(&Wrap::Clamp) => 2.0,
            TextureSource::Checker { count, .. } => 2.0 / f64::from(count),
            _ => f64::INFINITY,
        }
    }
}

impl Textures {
    /// Each slot's texture, in the order of the slots.
    pub(crate) fn slots(&self) -> &[Option<Texture>; TextureSlot::COUNT] {
        &self.0
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Texture> {
        self.0.iter().flatten()
    }

    /// The distance in UV after which they all repeat. It is infinite unless they agree.
    pub(crate) fn period(&self) -> Option<f64> {
        self.iter().map(Texture::period).reduce(|a, b| if a == b { a } else { f64::INFINITY })
    }
}

impl Index<TextureSlot> for Textures {
    type Output = Option<Texture>;

    fn index(&self, slot: TextureSlot) -> &Option<Texture> {
        &self.0[slot as usize]
    }
}

impl IndexMut<TextureSlot> for Textures {
    fn index_mut(&mut self, slot: TextureSlot) -> &mut Option<Texture> {
        &mut self.0[slot as usize]
    }
}
