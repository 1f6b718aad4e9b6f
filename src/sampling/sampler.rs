//! Hashes, and two sequences that are shuffled afresh for each pixel and dimension: Sobol's (Burley,
//! "Practical hash-based Owen scrambling", 2020) within pixels, and a cheaper lattice for the rest.

use octaray_core::simd::{F32, Simd, U32};

/// What a pair of numbers is for. Pairs for different dimensions are independent.
#[derive(Clone, Copy)]
pub enum Dimension {
    /// The light that falls on the floor.
    Floor,
    Pixel,
    Lens,
    Direction,
    Lobe,
    /// A point on one of a group of lights, and the choice of that light.
    Light(usize),
    Choice(usize),
}

impl Dimension {
    fn key(self) -> u32 {
        let number = match self {
            Self::Floor => u32::MAX,
            Self::Pixel => 1,
            Self::Lens => 2,
            Self::Direction => 3,
            Self::Lobe => 4,
            Self::Light(group) => 5 + 2 * group as u32,
            Self::Choice(group) => 6 + 2 * group as u32,
        };
        number.wrapping_mul(0x9e37_79b9)
    }
}

/// Wellons's `lowbias32`.
#[inline(always)]
pub fn hash<S: Simd>(mut bits: U32<S>) -> U32<S> {
    bits = (bits ^ bits >> 16) * 0x7feb_352d;
    bits = (bits ^ bits >> 15) * 0x846c_a68b;
    bits ^ bits >> 16
}

#[inline(always)]
pub fn pixel_keys<S: Simd>(seed: u32, x: U32<S>, y: U32<S>) -> U32<S> {
    hash(hash(y << 16 | x) + hash(U32::splat(seed)))
}

/// From 32 random bits to a number in 0..1.
#[inline(always)]
pub fn to_unit<S: Simd>(bits: U32<S>) -> F32<S> {
    (bits >> 8).to_float() * (1.0 / (1 << 24) as f32)
}

/// The random numbers of one sample in each lane.
#[derive(Clone, Copy)]
pub struct Sampler<S: Simd> {
    /// The pixel's key, hashed again at each bounce.
    pub key: U32<S>,
    pub index: U32<S>,
    /// Whether a pixel's samples are spread evenly, or are independent.
    pub even: bool,
}

impl<S: Simd> Sampler<S> {
    /// Sample `part` of the `parts` that this one is divided into.
    #[inline(always)]
    pub fn part(self, part: u32, parts: u32) -> Self {
        Self { index: self.index * parts + part, ..self }
    }

    /// For sample `index` of the `pixel`-th along a tile's Morton curve. Each run of sixteen samples is spread
    /// evenly, and so are those of neighbours taken together, so that a filter cancels their errors (Ahmed and
    /// Wonka, "Screen-space blue-noise diffusion of Monte Carlo sampling error", 2020).
    #[inline(always)]
    pub fn across_tile(tile_key: u32, pixel: U32<S>, index: U32<S>) -> Self {
        Self {
            key: hash(hash(U32::splat(tile_key)) + (index >> 4)),
            index: pixel << 4 | (index & 15),
            even: true,
        }
    }

    /// The key for the next bounce.
    #[inline(always)]
    pub fn next_key(self) -> U32<S> {
        hash(self.key + 0x68bc_21eb)
    }

    #[inline(always)]
    pub fn bits(self, dimension: Dimension) -> [U32<S>; 2] {
        let key = hash(self.key + dimension.key());
        if !self.even {
            let first = hash(key ^ hash(self.index));
            return [first, hash(first + key)];
        }
        // Each aligned run of 2^k indices is shuffled into another such run.
        let inverse = scramble(reverse(self.index), key);
        if !matches!(dimension, Dimension::Pixel) {
            return [inverse + key * 0x2c1b_3c6d, inverse * LATTICE + (key ^ key >> 15) * 0x297a_2d39];
        }
        let shuffled = reverse(inverse);
        // Pascal's triangle modulo 2 is the second dimension's matrix. The first's is the identity.
        let mut second = shuffled;
        for (shift, mask) in STAGES {
            second ^= second >> shift & mask;
        }
        [
            reverse(scramble(shuffled, key * 0x2c1b_3c6d + 1)),
            reverse(scramble(second, (key ^ key >> 15) * 0x297a_2d39)),
        ]
    }

    #[inline(always)]
    pub fn pair(self, dimension: Dimension) -> [F32<S>; 2] {
        let [first, second] = self.bits(dimension);
        [to_unit(first), to_unit(second)]
    }
}

/// The points `(i, LATTICE i) / 2^k`, modulo 1, are well apart for every `k` from 2 to 16 (an extensible
/// rank-1 lattice: Hickernell and others, 2000).
const LATTICE: u32 = 17_939;

const STAGES: [(u32, u32); 5] =
    [(1, 0x5555_5555), (2, 0x3333_3333), (4, 0x0f0f_0f0f), (8, 0x00ff_00ff), (16, 0xffff)];

#[inline(always)]
fn reverse<S: Simd>(mut bits: U32<S>) -> U32<S> {
    for (shift, mask) in STAGES {
        bits = (bits >> shift & mask) | (bits & mask) << shift;
    }
    bits
}

/// Flips each bit by a hash of those below it, with Vegdahl's constants.
#[inline(always)]
fn scramble<S: Simd>(mut bits: U32<S>, key: U32<S>) -> U32<S> {
    bits ^= bits * 0x3d20_adea;
    bits = (bits + key) * (key >> 16 | 1);
    bits ^= bits * 0x0552_6c56;
    bits ^ (bits * 0x53a2_2864)
}
