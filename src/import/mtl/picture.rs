//! Tells what a picture is for from its texels, since an MTL file does not say.

use crate::image::Image;
use glam::Vec3;
use std::collections::HashMap;
use std::sync::Arc;

/// How many texels' colours are looked at.
const SAMPLE: usize = 2048;

#[derive(Clone, Copy)]
pub struct Content {
    pub is_grey: bool,
    /// Whether most texels are unit vectors that point outwards.
    pub is_normal_map: bool,
    /// Whether its alpha is anywhere below 1, without being 0 throughout.
    pub has_alpha: bool,
    /// Whether its alpha reaches both 0 and 1, as a cut-out's does.
    pub has_holes: bool,
}

/// Looks at each picture once. They are known by their addresses, which `Files` keeps alive.
#[derive(Default)]
pub struct Pictures(HashMap<*const Image, Content>);

impl Pictures {
    pub fn content(&mut self, image: &Arc<Image>) -> Content {
        *self.0.entry(Arc::as_ptr(image)).or_insert_with(|| Content::of(image))
    }
}

impl Content {
    fn of(image: &Image) -> Self {
        let (bytes, channels) = (image.to_bytes(), image.channels());
        // An odd step does not keep to a few columns.
        let sample = || bytes.chunks(channels).step_by((bytes.len() / channels / SAMPLE) | 1);
        let is_grey = sample().all(|texel| texel[0].abs_diff(texel[1]).max(texel[1].abs_diff(texel[2])) <= 8);
        // Atlases are black between their islands.
        let painted = || sample().filter(|texel| texel[..3].iter().any(|&value| value > 8));
        let normals = painted().filter(|texel| {
            let vector = Vec3::from_array([0, 1, 2].map(|axis| f32::from(texel[axis]))) / 127.5 - 1.0;
            (0.7..1.25).contains(&vector.length())
                && vector.z > 0.3
                && texel[2] > texel[0].min(texel[1]).saturating_add(16)
        });
        let texels: &[[u8; 4]] = if channels == 4 { bytes.as_chunks().0 } else { &[] };
        let (least, most) = texels
            .iter()
            .fold((u8::MAX, 0), |(least, most), texel| (least.min(texel[3]), most.max(texel[3])));
        Self {
            is_grey,
            is_normal_map: !is_grey && 2 * normals.count() > painted().count(),
            has_alpha: least < u8::MAX && most > 0,
            has_holes: least == 0 && most == u8::MAX,
        }
    }
}
