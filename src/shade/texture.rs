//! Textures, ready to be looked up.

use crate::film::Image;
use crate::math::{Vector, each_axis};
use crate::scene::{Texture, Textures};
use crate::simd::{F32, LANES, Simd, U32, vectorized};
use glam::Vec3;
use rayon::prelude::*;
use std::collections::HashMap;
use std::sync::{Arc, Weak};

/// Something made from each of some pictures, by their addresses. The weak reference keeps an
/// address from being used again.
pub struct PerImage<T>(HashMap<usize, (Weak<Image>, Arc<T>)>);

impl<T> Default for PerImage<T> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<T> PerImage<T> {
    /// Makes it unless there is one that still `fits`.
    pub fn get(&mut self, image: &Arc<Image>, fits: impl Fn(&T) -> bool, make: impl Fn() -> T) -> Arc<T> {
        let (_, made) =
            self.0.entry(address(&**image)).or_insert_with(|| (Arc::downgrade(image), make().into()));
        if !fits(made) {
            *made = make().into();
        }
        made.clone()
    }

    pub fn forget_unused(&mut self) {
        self.0.retain(|_, (image, _)| image.strong_count() > 0);
    }
}

/// The textures of a world, numbered from 1.
pub struct Paints {
    paints: Vec<Paint>,
    /// By the address of a material's textures, and of a picture with whether it holds colours.
    sets: HashMap<usize, [u32; 2]>,
    pictures: HashMap<(usize, bool), u32>,
    gamma: f32,
}

pub enum Paint {
    /// With the power that decodes it.
    Picture(Arc<Pyramid>, f32),
    Checker(f32, [Vec3; 2]),
    Mandelbrot(u32),
}

impl Paints {
    pub fn new(gamma: f32) -> Self {
        Self { paints: Vec::new(), sets: HashMap::new(), pictures: HashMap::new(), gamma }
    }

    pub fn is_empty(&self) -> bool {
        self.paints.is_empty()
    }

    pub fn add(&mut self, textures: &Textures, pyramids: &mut PerImage<Pyramid>) {
        if !self.sets.contains_key(&address(textures)) {
            let colour = textures.colour.as_ref().map_or(0, |texture| self.number(texture, true, pyramids));
            let data = textures
                .metallic_roughness
                .as_ref()
                .map_or(0, |texture| self.number(texture, false, pyramids));
            self.sets.insert(address(textures), [colour, data]);
        }
    }

    /// Those of the colour and of the metallic-roughness texture, once they have been added.
    pub fn numbers(&self, textures: &Textures) -> [u32; 2] {
        self.sets[&address(textures)]
    }

    #[inline(always)]
    pub fn get(&self, number: u32) -> &Paint {
        &self.paints[number as usize - 1]
    }

    fn number(&mut self, texture: &Texture, is_colour: bool, pyramids: &mut PerImage<Pyramid>) -> u32 {
        let next = self.paints.len() as u32 + 1;
        self.paints.push(match *texture {
            Texture::Image(ref image) => {
                let number = *self.pictures.entry((address(&**image), is_colour)).or_insert(next);
                if number != next {
                    return number;
                }
                Paint::Picture(
                    pyramids.get(image, |_| true, || Pyramid::new(image)),
                    if is_colour { self.gamma } else { 1.0 },
                )
            }
            Texture::Checker { count, colours } => Paint::Checker(count, colours),
            Texture::Mandelbrot { iterations } => Paint::Mandelbrot(iterations),
        });
        next
    }
}

fn address<T>(value: &T) -> usize {
    std::ptr::from_ref(value).addr()
}

impl Paint {
    /// `width` is that of a sample, in texture coordinates.
    #[inline(never)]
    pub fn colour<S: Simd>(&self, [u, v]: [F32<S>; 2], width: F32<S>) -> Vector<S> {
        vectorized!(S, {
            match *self {
                Self::Picture(ref pyramid, gamma) => {
                    let encoded = pyramid.trilinear(u, -v, width);
                    if gamma == 1.0 { encoded } else { each_axis!(i => encoded[i].power(gamma.into())) }
                }
                Self::Checker(count, [even, odd]) => {
                    let half = ((u * count).floor() + (v * count).floor()) * 0.5;
                    half.greater(half.floor()).select(Vector::from(odd), even.into())
                }
                Self::Mandelbrot(iterations) => {
                    mandelbrot(u.mul_add(3.0, -2.25), v.mul_add(3.0, -1.5), iterations)
                }
            }
        })
    }
}

#[inline(always)]
fn mandelbrot<S: Simd>(real: F32<S>, imaginary: F32<S>, iterations: u32) -> Vector<S> {
    const ESCAPE: f32 = 256.0;
    // The main cardioid and the large bulb never escape, and would take every iteration.
    let (shifted, height) = (real - 0.25, imaginary * imaginary);
    let radius = shifted.mul_add(shifted, height);
    let trapped = (radius * (radius + shifted)).less(height * 0.25)
        | (real + 1.0).mul_add(real + 1.0, height).less(0.0625);
    let (mut x, mut y, mut steps, mut size) = (real, imaginary, F32::default(), F32::default());
    let mut going = !trapped;
    for _ in 0..iterations {
        going.set(&mut size, x.mul_add(x, y * y));
        going &= size.less(ESCAPE);
        if !going.any() {
            break;
        }
        steps += F32::splat(1.0).only(going);
        (x, y) = (x.mul_add(x, (-y).mul_add(y, real)), (x + x).mul_add(y, imaginary));
    }
    // A count that runs smoothly from one band to the next, through a cycle of hues.
    let phase = (steps + 4.0 - size.clamp(ESCAPE, 1e30).log2().log2()).max(0.0).sqrt() * 0.3;
    each_axis!(i => (phase + [0.1, 0.2, 0.35][i]).sine_cosine().1.mul_add(0.45, 0.5)).only(!(going | trapped))
}

/// A picture at every halving of its size.
pub struct Pyramid {
    /// Red in the lowest byte.
    texels: Vec<u32>,
    /// Each level's width, height and first texel, as floats or bits, in a register's worth.
    levels: Vec<[f32; LANES]>,
}

impl Pyramid {
    fn new(image: &Image) -> Self {
        let [mut width, mut height] = image.size().map(|side| side as usize);
        let bytes = image.to_bytes();
        let pixels = bytes.par_chunks(image.channels()).with_min_len(1 << 14);
        let mut texels = Vec::with_capacity(width * height * 4 / 3 + 64);
        texels.par_extend(pixels.map(|pixel| u32::from_le_bytes([pixel[0], pixel[1], pixel[2], 0])));
        let (mut levels, mut first) = (Vec::new(), 0);
        loop {
            levels.push([width as f32, height as f32, f32::from_bits(first as u32), 0.0, 0.0, 0.0, 0.0, 0.0]);
            if width * height == 1 {
                return Self { texels, levels };
            }
            let ([columns, rows], above) = ([width, height].map(|side| side.div_ceil(2)), &texels[first..]);
            let halved = (0..columns * rows).into_par_iter().with_min_len(1 << 14).map(|index| {
                let (x, y) = (index % columns * width / columns, index / columns * height / rows);
                let four = [(0, 0), (1, 0), (0, 1), (1, 1)];
                let four = four.map(|(right, down)| {
                    above[(y + down).min(height - 1) * width + (x + right).min(width - 1)]
                });
                [0xff_00ff, 0xff00].map(|mask| {
                    (four.iter().map(|texel| texel & mask).sum::<u32>() + (0x02_0202 & mask)) >> 2 & mask
                })
            });
            let halved: Vec<u32> = halved.map(|[red_and_blue, green]| red_and_blue | green).collect();
            (width, height, first) = (columns, rows, texels.len());
            texels.extend(halved);
        }
    }

    #[inline(always)]
    fn trilinear<S: Simd>(&self, x: F32<S>, y: F32<S>, width: F32<S>) -> Vector<S> {
        let texels = width * (self.levels[0][0] * self.levels[0][1]).sqrt();
        let level = texels.clamp(1.0, 1e9).log2().clamp(0.0, (self.levels.len() - 1) as f32);
        let (share, sharp) = (level - level.floor(), self.bilinear(level.floor(), x, y));
        if !share.greater(0.0).any() {
            return sharp;
        }
        (self.bilinear(-(-level).floor(), x, y) - sharp).mul_add(share, sharp)
    }

    #[inline(always)]
    fn bilinear<S: Simd>(&self, level: F32<S>, x: F32<S>, y: F32<S>) -> Vector<S> {
        let [width, height, first, ..] =
            F32::gather(self.levels.as_flattened(), level.to_integer(), LANES, 0);
        let mut sum = Vector::default();
        for (row, row_share) in neighbours(y, height) {
            for (column, column_share) in neighbours(x, width) {
                let (places, mut texels) = (first.to_bits() + row * width.to_integer() + column, [0; LANES]);
                for (texel, &place) in texels.iter_mut().zip(places.lanes()) {
                    *texel = self.texels[place as usize];
                }
                let colour = each_axis!(i => (U32::new(texels) >> (8 * i as u32) & 0xff).to_float());
                sum = colour.mul_add(row_share * column_share, sum);
            }
        }
        sum * (1.0 / 255.0)
    }
}

/// The two texels on either side of a coordinate that repeats every unit, and their shares.
#[inline(always)]
pub fn neighbours<S: Simd>(coordinate: F32<S>, size: F32<S>) -> [(U32<S>, F32<S>); 2] {
    let place = (coordinate - coordinate.floor()).clamp(0.0, 1.0).mul_add(size, -0.5);
    let (before, share) = (place.floor(), place - place.floor());
    let first = before.less(0.0).select(size - 1.0, before);
    [(first.to_integer(), -share + 1.0), ((before + 1.0).only((before + 1.0).less(size)).to_integer(), share)]
}
