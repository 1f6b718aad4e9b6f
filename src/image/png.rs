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
const STRIP_BYTES: usize = 128 << 10;
const ADLER_MODULUS: u64 = 65_521;
const ZLIB_HEADER: [u8; 2] = [0x78, 0x01];
const NO_FILTER: u8 = 0;
const UP_FILTER: u8 = 2;

/// Some rows, as deflate blocks that end on a byte boundary.
struct Strip {
    blocks: Vec<u8>,
    length: usize,
    checksum: u32,
}

pub fn encode(image: &Image, stream: &mut dyn Write) -> io::Result<()> {
    write_header(image, stream)?;
    compress_image(image, |data| write_chunk(stream, b"IDAT", &[data]))?;
    write_chunk(stream, b"IEND", &[])
}

pub fn write_header(image: &Image, stream: &mut dyn Write) -> io::Result<()> {
    let ([width, height], bit_depth, colour_type) =
        (image.size, 8, if image.channels() == 4 { 6 } else { 2 });
    stream.write_all(b"\x89PNG\r\n\x1a\n")?;
    write_chunk(
        stream,
        b"IHDR",
        &[&width.to_be_bytes(), &height.to_be_bytes(), &[bit_depth, colour_type, 0, 0, 0]],
    )
}

/// Hands over the image's zlib stream, piece by piece.
pub fn compress_image(image: &Image, mut write: impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
    let pixels = image.to_bytes();
    let row_length = pixels.len() / image.size[1] as usize;
    let strip_length = (STRIP_BYTES / row_length).max(1) * row_length;
    let strips = pixels.par_chunks(strip_length).enumerate().map(|(index, rows)| {
        let above =
            (index * strip_length).checked_sub(row_length).map(|start| &pixels[start..][..row_length]);
        compress(above, rows, row_length, image.channels())
    });
    let mut checksum = 1;
    write(&ZLIB_HEADER)?;
    for strip in strips.collect::<io::Result<Vec<Strip>>>()? {
        write(&strip.blocks)?;
        checksum = join_checksums(checksum, &strip);
    }
    let last_block = [1, 0, 0, 0xff, 0xff];
    write(&[&last_block[..], &checksum.to_be_bytes()].concat())
}

/// `above` is the row before the first, which the image's first strip lacks.
fn compress(above: Option<&[u8]>, rows: &[u8], row_length: usize, channels: usize) -> io::Result<Strip> {
    let mut strip = by_differences(above, rows, row_length)?;
    if strip.blocks.len() > 2 * size_by_matches(rows, row_length, channels) + 256 {
        let other = by_matches(rows, row_length)?;
        if other.blocks.len() < strip.blocks.len() {
            strip = other;
        }
    }
    Ok(strip)
}

/// Codes each byte's difference from the one above. Very fast, and good for smooth shading.
fn by_differences<'a>(mut above: Option<&'a [u8]>, rows: &'a [u8], row_length: usize) -> io::Result<Strip> {
    let mut filtered = Vec::with_capacity(rows.len() + rows.len() / row_length);
    for row in rows.chunks(row_length) {
        filtered.push(UP_FILTER);
        match above.replace(row) {
            Some(above) => filtered.extend(row.iter().zip(above).map(|(byte, up)| byte.wrapping_sub(*up))),
            None => filtered.extend_from_slice(row),
        }
    }
    let mut compressor = fdeflate::Compressor::new(Vec::with_capacity(rows.len() / 2))?;
    compressor.write_data(&filtered)?;
    let mut zlib = compressor.finish()?;

    // `fdeflate` writes a two-byte header, one final block whose end code closes with a set bit,
    // zeros up to a byte boundary, and a checksum. Clear the final flag, and follow with an empty
    // stored block, whose three header bits are zeros too.
    zlib[2] &= !1;
    let (body, checksum) = zlib[2..].split_last_chunk().ok_or(io::ErrorKind::UnexpectedEof)?;
    let has_room = body.last().is_some_and(|byte| byte.leading_zeros() >= 3);
    let empty_block = &[0, 0, 0, 0xff, 0xff][usize::from(has_room)..];
    let blocks = [body, empty_block].concat();
    Ok(Strip { blocks, length: filtered.len(), checksum: u32::from_be_bytes(*checksum) })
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
