//! Pixels for the window: the picture, scaled to fit, with text over it.

use crate::image::Image;
use font8x8::legacy::BASIC_LEGACY;

const GLYPH: usize = 8;
const LINE: usize = GLYPH + 4;

/// Rows of `0x00RRGGBB`.
pub struct Sheet<'a> {
    pub pixels: &'a mut [u32],
    pub width: usize,
    /// The side of one dot of text.
    pub dot: usize,
}

impl Sheet<'_> {
    pub fn fill(&mut self, image: &Image) {
        let ([across, down], bytes, height) =
            (image.size().map(|side| side as usize), image.to_bytes(), self.pixels.len() / self.width);
        let pack = |&[red, green, blue]: &[u8; 3]| u32::from_be_bytes([0, red, green, blue]);
        for (y, row) in self.pixels.chunks_exact_mut(self.width).enumerate() {
            let source = &bytes.as_chunks::<3>().0[y * down / height * across..][..across];
            if across == self.width {
                row.iter_mut().zip(source).for_each(|(pixel, colour)| *pixel = pack(colour));
            } else {
                let step = (across << 16) / self.width;
                row.iter_mut().enumerate().for_each(|(x, pixel)| *pixel = pack(&source[(x * step) >> 16]));
            }
        }
    }

    /// The letters that fit in a row.
    pub fn columns(&self) -> usize {
        (self.width / (GLYPH * self.dot)).saturating_sub(1).max(1)
    }

    /// Writes from text row `first` down, on a darkened ground, and returns the row after.
    pub fn write(&mut self, first: usize, text: &str, colour: u32) -> usize {
        let columns = self.columns();
        let lines: Vec<Vec<char>> = text.lines().map(|line| line.chars().collect()).collect();
        let mut rows = self.pixels.chunks_exact_mut(self.width).skip(first * LINE * self.dot);
        let mut count = 0;
        for line in lines.iter().flat_map(|line| line.chunks(columns)) {
            for (y, row) in (0..LINE * self.dot).zip(&mut rows) {
                for (x, pixel) in row.iter_mut().enumerate().take((line.len() + 1) * GLYPH * self.dot) {
                    let (x, y) = ((x / self.dot).wrapping_sub(GLYPH / 2), (y / self.dot).wrapping_sub(2));
                    let glyph = line.get(x / GLYPH).map(|&letter| {
                        BASIC_LEGACY.get(letter as usize).unwrap_or(&BASIC_LEGACY[usize::from(b'?')])
                    });
                    let is_lit =
                        glyph.and_then(|glyph| glyph.get(y)).is_some_and(|bits| bits >> (x % GLYPH) & 1 == 1);
                    *pixel = if is_lit { colour } else { *pixel >> 2 & 0x3f_3f3f };
                }
            }
            count += 1;
        }
        first + count
    }
}
