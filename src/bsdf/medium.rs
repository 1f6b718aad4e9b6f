//! Which glass a ray is inside, and what happens where it meets other glass.

use crate::material::Medium;
use octaray_core::math::{Vector, each_axis};
use octaray_core::simd::{F32, Mask, Simd, U32, set_bits};
use std::f32::consts::LOG2_E;

/// A stack of up to eight media, a byte each, innermost in the lowest. Zero is air.
#[derive(Clone, Copy, Default)]
pub struct MediumStack<S: Simd>(pub [U32<S>; 2]);

/// A boundary between two media.
#[derive(Clone, Copy, Default)]
pub struct MediumInterface<S: Simd> {
    /// The index of refraction beyond it, over the one before it.
    pub eta: F32<S>,
    /// What a ray that passes through is then inside.
    pub beyond: MediumStack<S>,
}

#[inline(always)]
fn numbered(media: &[Medium], number: u32) -> Option<&Medium> {
    media.get((number as usize).wrapping_sub(1))
}

/// Beer's law, in the media with these `numbers`. `distance` is in the scene's own units.
#[inline(always)]
pub fn transmittance<S: Simd>(numbers: U32<S>, distance: F32<S>, media: &[Medium]) -> Vector<S> {
    let mut absorption = Vector::<S>::default();
    for lane in set_bits((!numbers.equals(0)).bits()) {
        absorption.set_lane(
            lane,
            numbered(media, numbers[lane]).map_or([0.0; 3], |medium| medium.absorption).into(),
        );
    }
    each_axis!(i => (absorption[i] * distance * -LOG2_E).exp2())
}

impl<S: Simd> MediumStack<S> {
    #[inline(always)]
    pub fn choose(mask: Mask<S>, yes: Self, no: Self) -> Self {
        Self([mask.select(yes.0[0], no.0[0]), mask.select(yes.0[1], no.0[1])])
    }

    /// Crosses several surfaces that lie at one place, each given as its medium, its index of
    /// refraction and whether the ray leaves it. The ray passes straight from the first medium into
    /// the last.
    #[inline(always)]
    pub fn meet_all(self, surfaces: &mut Vec<(u32, f32, bool)>, media: &[Medium]) -> MediumInterface<S> {
        let mut whole = MediumInterface { eta: 1.0.into(), beyond: self };
        surfaces.sort_by_key(|&(_, _, leaves)| !leaves);
        while !surfaces.is_empty() {
            let (medium, ior, leaves) = surfaces.remove(0);
            // Two solids of one medium have no boundary where they touch.
            if let Some(other) = surfaces.iter().position(|other| other.0 == medium && other.2 != leaves) {
                surfaces.remove(other);
                continue;
            }
            let leaves = Mask::from_bits(if leaves { S::ALL_LANES } else { 0 });
            let next = whole.beyond.meet(medium.into(), ior.into(), leaves, media);
            whole = MediumInterface { eta: whole.eta * next.eta, ..next };
        }
        whole
    }

    /// Crosses the surface of a `medium` with this index of refraction. Number 0 has no inside, and
    /// changes nothing. `media` are those that the others are numbered in.
    #[inline(always)]
    pub fn meet(self, medium: U32<S>, ior: F32<S>, leaves: Mask<S>, media: &[Medium]) -> MediumInterface<S> {
        let [inner, outer] = self.0;
        let pushed = Self([inner << 8 | medium, outer << 8 | inner >> 24]);
        let popped = Self([inner >> 8 | outer << 24, outer >> 8]);
        // Where solids overlap, the one entered last fills the overlap, and the other's wall is not there.
        let on_top = (inner & 0xff).equals(medium);
        let buried = !on_top & (inner >> 8 & 0xff).equals(medium);
        let dug_out = Self([(popped.0[0] & !0xff) | (inner & 0xff), popped.0[1]]);
        let left = Self::choose(on_top, popped, Self::choose(buried, dug_out, self));
        let other = leaves.select(left.0[0], inner) & 0xff;
        let other_ior = F32::from_fn(|lane| numbered(media, other[lane]).map_or(1.0, |medium| medium.ior));
        let own_ior = (leaves & buried).select(other_ior, ior);
        let eta = leaves.select(other_ior, own_ior) / leaves.select(own_ior, other_ior);
        let is_thin = medium.equals(0);
        MediumInterface {
            eta: is_thin.select(1.0.into(), eta),
            beyond: Self::choose(is_thin, self, Self::choose(leaves, left, pushed)),
        }
    }

    /// The share of light that crosses this `distance` of the innermost medium.
    #[inline(always)]
    pub fn transmittance(self, distance: F32<S>, media: &[Medium]) -> Vector<S> {
        transmittance(self.0[0] & 0xff, distance, media)
    }
}

impl<S: Simd> MediumInterface<S> {
    /// The lanes with the same glass on both sides, for rays that come through `media`. Such a wall
    /// is not there, so crossing it is no bounce.
    #[inline(always)]
    pub fn is_absent(&self, media: MediumStack<S>) -> Mask<S> {
        let (before, beyond) = (media.0[0] & 0xff, self.beyond.0[0] & 0xff);
        before.equals(beyond) & !before.equals(0) & (self.eta - 1.0).abs().at_most(0.0)
    }
}
