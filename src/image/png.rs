//! PNG, compressed on every core. The `png` crate compresses on one, which would be the longest
//! serial step of a render, so strips go through its compressors separately and are spliced.

use super::pixels::Image;
use flate2::Compression;
use flate2::write::DeflateEncoder;
use rayon::prelude::*;
use simd_adler32::Adler32;
use std::io::{self, Write};
use std::mem::replace;

/// The bytes that [`write_header`] writes.
pub const HEADER_LENGTH: u64 = 33;
pub const STRIP_ROWS: usize = 32;
const ADLER_MODULUS: u64 = 65_521;
const ZLIB_HEADER: [u8; 2] = [0x78, 0x01];
const NO_FILTER: u8 = 0;
const LEFT_FILTER: u8 = 1;
const UP_FILTER: u8 = 2;
const IN_MEMORY: &str = "writing to memory does not fail";

/// A picture that has been compressed, and is ready to be written as a PNG file.
#[derive(Clone)]
pub struct Png {
    pub(crate) size: [u32; 2],
    pub(crate) channels: usize,
    pub(crate) strips: Vec<Strip>,
}

/// Some rows, as deflate blocks that end on a byte boundary. They refer to no other rows.
#[derive(Clone, Default)]
pub struct Strip {
    blocks: Vec<u8>,
    length: usize,
    checksum: u32,
}

impl Png {
    /// Compresses an image, on the current `rayon` pool.
    pub fn new(image: &Image) -> Self {
        let (pixels, channels) = (image.to_bytes(), image.channels());
        let row_length = image.size[0] as usize * channels;
        let strips = pixels
            .par_chunks(STRIP_ROWS * row_length)
            .with_max_len(1)
            .map(|rows| Strip::new(rows, row_length, channels));
        Self { size: image.size, channels, strips: strips.collect() }
    }

    /// Writes the file.
    pub fn write(&self, stream: &mut dyn Write) -> io::Result<()> {
        write_header(self.size, self.channels, stream)?;
        self.write_data(|data| write_chunk(stream, b"IDAT", &[data]))?;
        write_chunk(stream, b"IEND", &[])
    }

    /// Hands over the zlib stream, piece by piece.
    pub(super) fn write_data(&self, mut write: impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
        write(&ZLIB_HEADER)?;
        self.strips.iter().try_for_each(|strip| write(&strip.blocks))?;
        let (last_block, checksum) = ([1, 0, 0, 0xff, 0xff], self.strips.iter().fold(1, join_checksums));
        write(&[&last_block[..], &checksum.to_be_bytes()].concat())
    }
}

pub fn write_header([width, height]: [u32; 2], channels: usize, stream: &mut dyn Write) -> io::Result<()> {
    let (bit_depth, colour_type) = (8, if channels == 4 { 6 } else { 2 });
    stream.write_all(b"\x89PNG\r\n\x1a\n")?;
    write_chunk(
        stream,
        b"IHDR",
        &[&width.to_be_bytes(), &height.to_be_bytes(), &[bit_depth, colour_type, 0, 0, 0]],
    )
}

impl Strip {
    pub fn new(rows: &[u8], row_length: usize, channels: usize) -> Self {
        let strip = by_differences(rows, row_length, channels).expect(IN_MEMORY);
        if strip.blocks.len() <= 2 * size_by_matches(rows, row_length, channels) + 256 {
            return strip;
        }
        std::cmp::min_by_key(strip, by_matches(rows, row_length).expect(IN_MEMORY), |strip| {
            strip.blocks.len()
        })
    }
}

/// Codes each byte's difference from the one above. Very fast, and good for smooth shading.
fn by_differences(rows: &[u8], row_length: usize, channels: usize) -> io::Result<Strip> {
    let mut compressor = fdeflate::Compressor::new(Vec::with_capacity(rows.len() / 4))?;
    let mut filtered = vec![0; 1 + row_length];
    for (index, row) in rows.chunks(row_length).enumerate() {
        let (filter, skipped, earlier) = if index == 0 {
            (LEFT_FILTER, channels, row)
        } else {
            (UP_FILTER, 0, &rows[(index - 1) * row_length..])
        };
        filtered[0] = filter;
        filtered[1..][..skipped].copy_from_slice(&row[..skipped]);
        for ((difference, byte), earlier) in
            filtered[1 + skipped..].iter_mut().zip(&row[skipped..]).zip(earlier)
        {
            *difference = byte.wrapping_sub(*earlier);
        }
        compressor.write_data(&filtered)?;
    }
    let mut zlib = compressor.finish()?;

    // `fdeflate` writes a two-byte header, one final block whose end code closes with a set bit,
    // zeros up to a byte boundary, and a checksum. Clear the final flag, and follow with an empty
    // stored block, whose three header bits are zeros too.
    zlib[2] &= !1;
    let (body, checksum) = zlib[2..].split_last_chunk().ok_or(io::ErrorKind::UnexpectedEof)?;
    let has_room = body.last().is_some_and(|byte| byte.leading_zeros() >= 3);
    let empty_block = &[0, 0, 0, 0xff, 0xff][usize::from(has_room)..];
    let blocks = [body, empty_block].concat();
    Ok(Strip {
        blocks,
        length: rows.len() + rows.len() / row_length,
        checksum: u32::from_be_bytes(*checksum),
    })
}

/// Refers back to earlier pixels. Slower, but far smaller where a few colours meet at hard edges.
fn by_matches(rows: &[u8], row_length: usize) -> io::Result<Strip> {
    let mut encoder = DeflateEncoder::new(Vec::new(), Compression::fast());
    let mut checksum = Adler32::new();
    for part in rows.chunks(row_length).flat_map(|row| [&[NO_FILTER], row]) {
        encoder.write_all(part)?;
        checksum.write(part);
    }
    let blocks = encoder.flush_finish()?;
    Ok(Strip { blocks, length: rows.len() + rows.len() / row_length, checksum: checksum.finish() })
}

/// Guesses, from a few rows, how many bytes [`by_matches`] would give.
fn size_by_matches(rows: &[u8], row_length: usize, channels: usize) -> usize {
    const STEP: usize = 16;
    let (mut recent, mut bits, mut looked_at) = ([0; 1024], 0, 0);
    for row in rows.chunks(row_length).step_by(STEP) {
        let mut previous = 0;
        for pixel in row.chunks_exact(channels) {
            let colour = u32::from_le_bytes([pixel[0], pixel[1], pixel[2], 0]);
            if replace(&mut previous, colour) != colour {
                let seen =
                    replace(&mut recent[(colour.wrapping_mul(0x9e37_79b1) >> 22) as usize], colour) == colour;
                bits += if seen { 14 } else { 24 };
            }
        }
        looked_at += row_length;
    }
    bits / 8 * rows.len() / looked_at
}

/// The Adler-32 of some bytes and then a strip's.
fn join_checksums(before: u32, strip: &Strip) -> u32 {
    let halves = |checksum: u32| (u64::from(checksum & 0xffff), u64::from(checksum >> 16));
    let ((sum, weighted), (strip_sum, strip_weighted)) = (halves(before), halves(strip.checksum));
    let carried = sum + ADLER_MODULUS - 1;
    let weighted = (weighted + strip_weighted + carried * strip.length as u64) % ADLER_MODULUS;
    (weighted << 16 | ((carried + strip_sum) % ADLER_MODULUS)) as u32
}

pub fn write_chunk(stream: &mut dyn Write, name: &[u8; 4], parts: &[&[u8]]) -> io::Result<()> {
    let (length, mut checksum) =
        (parts.iter().map(|part| part.len() as u32).sum::<u32>(), crc32fast::Hasher::new());
    stream.write_all(&length.to_be_bytes())?;
    for part in [&name[..]].iter().chain(parts) {
        checksum.update(part);
        stream.write_all(part)?;
    }
    stream.write_all(&checksum.finalize().to_be_bytes())
}
