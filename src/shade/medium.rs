//! Which glass a ray is inside, and what happens where it meets other glass.

use crate::math::Vector;
use crate::simd::{F32, LANES, Mask, Simd, U32};

/// A stack of up to eight media, a byte each, innermost in the lowest. Zero is air.
#[derive(Clone, Copy, Default)]
pub struct Media<S: Simd>(pub [U32<S>; 2]);

/// A boundary between two media.
#[derive(Clone, Copy, Default)]
pub struct Interface<S: Simd> {
    /// The index of refraction beyond it, over the one before it.
    pub ratio: F32<S>,
    /// What a ray that passes through is then inside.
    pub beyond: Media<S>,
}

impl<S: Simd> Media<S> {
    #[inline(always)]
    pub fn choose(mask: Mask<S>, yes: Self, no: Self) -> Self {
        Self([mask.select(yes.0[0], no.0[0]), mask.select(yes.0[1], no.0[1])])
    }

    /// Crosses several surfaces that lie at one place, each given as its medium, its index of
    /// refraction and whether the ray leaves it. The ray passes straight from the first medium into
    /// the last.
    #[inline(always)]
    pub fn meet_all(self, surfaces: &mut Vec<(u32, f32, bool)>, indices: &[f32]) -> Interface<S> {
        let mut whole = Interface { ratio: 1.0.into(), beyond: self };
        surfaces.sort_by_key(|&(_, _, leaves)| !leaves);
        while !surfaces.is_empty() {
            let (medium, index, leaves) = surfaces.remove(0);
            // Two solids of one medium have no boundary where they touch.
            if let Some(other) = surfaces.iter().position(|other| other.0 == medium && other.2 != leaves) {
                surfaces.remove(other);
                continue;
            }
            let leaves = Mask::from_bits(if leaves { u8::MAX } else { 0 });
            let next = whole.beyond.meet(medium.into(), index.into(), leaves, indices);
            whole = Interface { ratio: whole.ratio * next.ratio, ..next };
        }
        whole
    }

    /// Crosses the surface of a `medium` with this `index` of refraction. `indices` are those that
    /// media are numbered in.
    #[inline(always)]
    pub fn meet(self, medium: U32<S>, index: F32<S>, leaves: Mask<S>, indices: &[f32]) -> Interface<S> {
        let [inner, outer] = self.0;
        let pushed = Self([inner << 8 | medium, outer << 8 | inner >> 24]);
        let popped = Self([inner >> 8 | outer << 24, outer >> 8]);
        // Where solids overlap, the one entered last fills the overlap, and the other's wall is not there.
        let on_top = (inner & 0xff).equals(medium);
        let buried = !on_top & (inner >> 8 & 0xff).equals(medium);
        let dug_out = Self([(popped.0[0] & !0xff) | (inner & 0xff), popped.0[1]]);
        let left = Self::choose(on_top, popped, Self::choose(buried, dug_out, self));
        let (other, mut other_index) = (leaves.select(left.0[0], inner) & 0xff, F32::default());
        for lane in 0..LANES {
            other_index[lane] = indices.get((other[lane] as usize).wrapping_sub(1)).copied().unwrap_or(1.0);
        }
        let own_index = (leaves & buried).select(other_index, index);
        let ratio = leaves.select(other_index, own_index) / leaves.select(own_index, other_index);
        Interface { ratio, beyond: Self::choose(leaves, left, pushed) }
    }
}

impl<S: Simd> Interface<S> {
    /// The lanes with the same glass on both sides, for rays that come through `media`. Such a wall
    /// is not there, so crossing it is no bounce.
    #[inline(always)]
    pub fn is_absent(&self, media: Media<S>) -> Mask<S> {
        let (before, beyond) = (media.0[0] & 0xff, self.beyond.0[0] & 0xff);
        before.equals(beyond) & !before.equals(0) & (self.ratio - 1.0).abs().at_most(0.0)
    }

    /// The share that is reflected, by Fresnel's equations, and the cosine of the rest's direction.
    #[inline(always)]
    pub fn fresnel(&self, cosine: F32<S>) -> (F32<S>, F32<S>) {
        let (ratio, cosine) = (self.ratio, cosine.clamp(1e-7, 1.0));
        let beyond_squared = cosine.mul_add(cosine, ratio.mul_add(ratio, -1.0)) / (ratio * ratio);
        let beyond = beyond_squared.max(0.0).sqrt();
        let across = (cosine - ratio * beyond) / (cosine + ratio * beyond);
        let along = (ratio * cosine - beyond) / (ratio * cosine + beyond);
        ((across.mul_add(across, along * along) * 0.5).only((ratio - 1.0).abs().greater(0.0)), beyond)
    }

    /// The share that is reflected, and Snell's direction for the rest. `normal` faces the ray.
    #[inline(always)]
    pub fn refract(&self, incoming: Vector<S>, normal: Vector<S>) -> (F32<S>, Vector<S>) {
        let cosine = -incoming.dot(normal);
        let (reflected, beyond) = self.fresnel(cosine);
        let along = normal.mul_add(cosine, incoming) * self.ratio.reciprocal();
        (reflected, normal.mul_add(-beyond, along).unit())
    }
}
