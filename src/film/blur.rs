//! The average of several pictures.

use super::words::{read_words, write_words};
use crate::image::{Image, Pixels};
use std::io::{self, Read, Write};

/// Averages linear pictures of one size, such as the moments of one frame.
#[derive(Clone, Default)]
pub struct Blur {
    sum: Option<([u32; 2], Vec<f32>)>,
    count: u32,
    /// The sum of the pictures' adaptation luminances, and how many had one.
    adaptation: (f32, u32),
}

impl Blur {
    /// Adds a picture. One of another size or kind than the first is refused, and gives `false`.
    pub fn add(&mut self, image: &Image) -> bool {
        let values = image.to_floats();
        let (size, sums) = self.sum.get_or_insert_with(|| (image.size, vec![0.0; values.len()]));
        let fits = *size == image.size && sums.len() == values.len();
        if fits {
            sums.iter_mut().zip(&*values).for_each(|(sum, value)| *sum += value);
            self.count += 1;
            if let Some(luminance) = image.adaptation {
                self.adaptation = (self.adaptation.0 + luminance, self.adaptation.1 + 1);
            }
        }
        fits
    }

    /// How many pictures have been added.
    pub fn count(&self) -> u32 {
        self.count
    }

    /// The average, if there was anything to take it of.
    pub fn finish(self) -> Option<Image> {
        let (size, mut sums) = self.sum?;
        sums.iter_mut().for_each(|sum| *sum /= self.count as f32);
        let (total, metered) = self.adaptation;
        let adaptation = (metered > 0).then(|| total / metered as f32);
        Some(Image { adaptation, ..Image::of(size, Pixels::Floats(sums)) })
    }

    /// Stores it as little-endian words: the count, the width, the height, the sum and the count of
    /// adaptation luminances, and then the sums.
    pub fn write(&self, stream: &mut dyn Write) -> io::Result<()> {
        let ([width, height], sums) = self.sum.as_ref().map_or(([0; 2], &[][..]), |sum| (sum.0, &sum.1));
        write_words(&[self.count, width, height, self.adaptation.0.to_bits(), self.adaptation.1], stream)?;
        write_words(bytemuck::cast_slice(sums), stream)
    }

    /// Reads what [`Blur::write`] stored, which must end the stream.
    pub fn read(stream: &mut dyn Read) -> io::Result<Self> {
        let (mut head, mut bytes) = ([0; 5], Vec::new());
        read_words(&mut head, stream)?;
        stream.read_to_end(&mut bytes)?;
        let [count, size @ .., total, metered] = head;
        let sums = bytes.as_chunks().0.iter().map(|&word| f32::from_le_bytes(word)).collect();
        match Image::new(size, Pixels::Floats(sums)).map(|image| image.pixels) {
            _ if count == 0 => Ok(Self::default()),
            Some(Pixels::Floats(sums)) => {
                Ok(Self { sum: Some((size, sums)), count, adaptation: (f32::from_bits(total), metered) })
            }
            _ => Err(io::Error::other("the sums do not fit the picture's size")),
        }
    }
}
