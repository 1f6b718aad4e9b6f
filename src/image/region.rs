//! Rectangles of pixels.

use octaray_core::{InvalidScene, require};

/// A rectangle of pixels, measured from the top left corner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    /// The first column and row.
    pub corner: [u32; 2],
    /// The width and height.
    pub size: [u32; 2],
}

impl Region {
    /// Checks that this can be cropped from an image of `size`.
    pub fn check_crop_of(self, size: [u32; 2]) -> Result<(), InvalidScene> {
        let [width, height] = size;
        require!(
            self.area() > 0 && self.overlap(Self { corner: [0, 0], size }) == self,
            "the crop must have pixels, and lie inside the {width}x{height} image"
        );
        Ok(())
    }

    /// The part that lies in both, which may have no pixels.
    pub(crate) fn overlap(self, other: Self) -> Self {
        let corner = [0, 1].map(|axis| self.corner[axis].max(other.corner[axis]));
        let size = [0, 1].map(|axis| self.end(axis).min(other.end(axis)).saturating_sub(corner[axis]));
        Self { corner, size }
    }

    pub(crate) fn end(self, axis: usize) -> u32 {
        self.corner[axis].saturating_add(self.size[axis])
    }

    pub(crate) fn area(self) -> usize {
        self.size[0] as usize * self.size[1] as usize
    }
}
