//! From UVs to texels.

use crate::scene::Wrap;
use octaray_core::simd::{F32, Mask, Simd, U32};

/// Rows run downwards. Where the image repeats, adding 1 would only round.
#[inline(always)]
pub fn from_top<S: Simd>([u, v]: [F32<S>; 2], wrap: [Wrap; 2]) -> [F32<S>; 2] {
    [u, if wrap[1] == Wrap::Repeat { -v } else { -v + 1.0 }]
}

/// The texel whose centre is before a coordinate, from -1, and how far past it that is.
#[inline(always)]
pub fn texel_before<S: Simd>(coordinate: F32<S>, size: F32<S>, wrap: Wrap) -> (F32<S>, F32<S>) {
    let within = match wrap {
        Wrap::Repeat => coordinate - coordinate.floor(),
        Wrap::Mirror => coordinate.mul_add(0.5, 0.5).floor().mul_add(-2.0, coordinate).abs(),
        Wrap::Clamp => coordinate,
    };
    let place = within.clamp(0.0, 1.0).mul_add(size, -0.5);
    (place.floor(), place - place.floor())
}

/// The two texels on either side of a coordinate, and their shares. In `snaps` the nearer has it all.
#[inline(always)]
pub fn neighbours<S: Simd>(
    coordinate: F32<S>,
    size: F32<S>,
    wrap: Wrap,
    snaps: Mask<S>,
) -> [(U32<S>, F32<S>); 2] {
    let (before, share) = texel_before(coordinate, size, wrap);
    let share = snaps.select((share + 0.5).floor(), share);
    let ends = if wrap == Wrap::Repeat { [size - 1.0, F32::default()] } else { [F32::default(), size - 1.0] };
    let (first, second) =
        (before.less(0.0).select(ends[0], before), (before + 1.0).less(size).select(before + 1.0, ends[1]));
    [(first.to_integer(), -share + 1.0), (second.to_integer(), share)]
}
