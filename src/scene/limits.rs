//! The largest scenes and pictures that are accepted.

pub(crate) use octaray_core::limits::check_magnitudes;
pub use octaray_core::limits::{INSTANCES, MAGNITUDE, NESTING, OVERLAP, PRIMITIVES, TERMS};
use octaray_core::{InvalidScene, require};

/// The longest side of an image, in pixels.
pub const IMAGE_SIDE: u32 = 65_535;
/// The most pixels in an image.
pub const PIXELS: u64 = 1 << 29;
/// The most lights.
pub const LIGHTS: usize = 1_000_000;
/// The largest `maxdepth`, which also ends a path that has no limit of its own.
pub const DEPTH: u32 = 10_000;
/// The most transforms that `pushTransform` may save, in the scene and its open objects together.
pub const SAVED_TRANSFORMS: usize = 1_000_000;
/// The most lines that `repeat` and `include` may add to those that the files themselves have.
pub const REPEATED_LINES: u64 = 20_000_000;
/// The most work that they may add, in steps. A line is about 8, an operator, number or name 1, a
/// call 12, a part of a model that is placed again 60, and an object or combination 200.
pub const REPEATED_STEPS: u64 = 400_000_000;
/// The most different files that a scene and its models may name, whether or not they exist.
pub const FILES: usize = 250_000;
/// The most samples in a pixel.
pub const SAMPLES: u32 = 1 << 20;
/// The most samples on a light at one hit.
pub const LIGHT_SAMPLES: u32 = 4096;
/// The longest side of a texture or an environment map, in pixels.
pub const TEXTURE_SIDE: u32 = 16_384;
/// The most frames in an animation.
pub const FRAMES: u32 = 1_000_000;
/// The most moments in one frame's motion blur.
pub const SHUTTER_STEPS: u32 = 1024;

pub(crate) fn check_count(what: &str, count: f64, least: u32, most: u32) -> Result<u32, InvalidScene> {
    require!(
        count.fract() == 0.0 && (f64::from(least)..=f64::from(most)).contains(&count),
        "{what} must be a whole number from {least} to {most}"
    );
    Ok(count as u32)
}

pub(crate) fn check_texture(size: [u32; 2]) -> Result<(), InvalidScene> {
    require!(
        size[0].max(size[1]) <= TEXTURE_SIDE,
        "a texture may have at most {TEXTURE_SIDE} pixels on a side"
    );
    Ok(())
}

pub(crate) fn check_size(size: [f64; 2]) -> Result<[u32; 2], InvalidScene> {
    let [width, height] = size;
    require!(
        size.iter().all(|&side| side >= 1.0 && side.fract() == 0.0),
        "the width and height must be whole numbers, at least 1"
    );
    require!(
        width.max(height) <= f64::from(IMAGE_SIDE) && width * height <= PIXELS as f64,
        "an image may have at most {IMAGE_SIDE} pixels on a side and {PIXELS} in all"
    );
    Ok(size.map(|side| side as u32))
}

pub(crate) fn check_depth(depth: f64) -> Result<Option<u32>, InvalidScene> {
    require!(
        (-1.0..=f64::from(DEPTH)).contains(&depth) && depth.fract() == 0.0,
        "maxdepth must be a whole number from 0 to {DEPTH}, or -1 for as many as still show"
    );
    Ok((depth >= 0.0).then_some(depth as u32))
}
