//! How an image is cut into tiles, and a pixel's samples into passes. Both depend on the view alone,
//! so the sums are the same however the work is then divided.

use crate::denoise::FILTER_REACH;
use crate::image::Region;
use crate::scene::{Denoiser, Integrator, Pass, View};
use octaray_core::InvalidScene;
use octaray_core::simd::ROW_WIDTH;

pub const LARGEST_SIDE: usize = 32;
pub const TILE_PIXELS: usize = LARGEST_SIDE * LARGEST_SIDE;
const TILE_BLOCKS: usize = TILE_PIXELS / ROW_WIDTH;

/// The top left pixel of each 4x2 block, within the tile. Along this Morton curve one or two blocks
/// make a packet and eight make a bundle, and consecutive bundles are neighbours.
pub const BLOCKS: [[u8; 2]; TILE_BLOCKS] = {
    let (mut blocks, mut i) = ([[0; 2]; TILE_BLOCKS], 0);
    while i < TILE_BLOCKS as u8 {
        let x = (i >> 1 & 1) << 2 | (i >> 3 & 1) << 3 | (i >> 5 & 1) << 4;
        let y = (i & 1) << 1 | (i >> 2 & 1) << 2 | (i >> 4 & 1) << 3 | (i >> 6 & 1) << 4;
        blocks[i as usize] = [x, y];
        i += 1;
    }
    blocks
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TileLayout {
    pub side: u32,
    /// The pixels to be rendered, and those of them that were asked for.
    pub region: Region,
    crop: Region,
}

impl TileLayout {
    pub fn new(view: &View, crop: Option<Region>, linear: bool) -> Result<Self, InvalidScene> {
        view.validate()?;
        let whole = Region { corner: [0, 0], size: view.size };
        let crop = crop.unwrap_or(whole);
        crop.check_crop_of(view.size)?;
        // Samples fill the batches when there are many, and small tiles share out more evenly.
        let side =
            if view.samples_taken() >= 16 && !rounds_each_sample(view) { 8 } else { LARGEST_SIDE as u32 };
        let region = match view.denoiser() {
            _ if !linear && view.develops_as_a_whole() => whole,
            Denoiser::Off => crop,
            Denoiser::Filter => {
                let corner = crop.corner.map(|first| first.saturating_sub(FILTER_REACH as u32));
                whole.overlap(Region {
                    corner,
                    size: [0, 1].map(|axis| crop.end(axis) + FILTER_REACH as u32 - corner[axis]),
                })
            }
            Denoiser::OpenImageDenoise => whole,
        };
        Ok(Self { side, region, crop })
    }

    /// The crop, within the region.
    pub fn wanted(&self) -> Region {
        Region {
            corner: [0, 1].map(|axis| self.crop.corner[axis] - self.region.corner[axis]),
            size: self.crop.size,
        }
    }

    pub fn blocks(&self) -> usize {
        (self.side * self.side) as usize / ROW_WIDTH
    }

    fn tiles_along(&self, axis: usize) -> usize {
        (self.region.end(axis).div_ceil(self.side) - self.region.corner[axis] / self.side) as usize
    }

    pub fn count(&self) -> usize {
        self.tiles_along(0) * self.tiles_along(1)
    }

    /// Tiles are laid on the whole image, so that a crop's batches are the whole image's.
    pub fn corner(&self, index: usize) -> [u32; 2] {
        let place = [index % self.tiles_along(0), index / self.tiles_along(0)];
        [0, 1].map(|axis| (self.region.corner[axis] / self.side + place[axis] as u32) * self.side)
    }
}

impl View {
    /// Whether one pixel's byte depends on the others.
    fn develops_as_a_whole(&self) -> bool {
        self.pass == Pass::Depth || self.is_metered()
    }
}

/// Whether the cartoon's levels apply before samples are averaged, which keeps its bands smooth.
/// One sample of a physical integrator is mostly noise.
pub fn rounds_each_sample(view: &View) -> bool {
    view.cartoon.is_some() && view.integrator == Integrator::RayTracer
}

/// Where the pass that starts at sample `first` ends. A physical render's passes start small, so
/// that a picture comes soon, and then grow by a quarter.
pub fn end_of_pass(view: &View, first: u32) -> u32 {
    let length = match view.integrator {
        _ if rounds_each_sample(view) => 1,
        Integrator::RayTracer => 16,
        _ if first < 16 => first.max(4),
        _ => (first / 4).clamp(16, 256),
    };
    (first + length).min(view.samples_taken())
}
