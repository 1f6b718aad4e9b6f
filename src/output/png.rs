//! PNG, compressed on every core. The `png` crate compresses on one, which would be the longest
//! serial step of a render, so strips go through its compressor separately and are spliced.

use rayon::prelude::*;
use std::io::{self, Write};

const STRIP_BYTES: usize = 128 << 10;
const ADLER_MODULUS: u64 = 65_521;
const UP_FILTER: u8 = 2;

/// Some rows, as an `IDAT` chunk of deflate blocks that end on a byte boundary.
struct Strip {
    chunk: Vec<u8>,
    length: usize,
    checksum: u32,
}

pub fn encode([width, height]: [u32; 2], pixels: &[u8], stream: &mut dyn Write) -> io::Result<()> {
    let row_length = pixels.len() / height as usize;
    let strip_length = (STRIP_BYTES / row_length).max(1) * row_length;
    let strips = pixels.par_chunks(strip_length).enumerate().map(|(index, rows)| {
        let above =
            (index * strip_length).checked_sub(row_length).map(|start| &pixels[start..][..row_length]);
        compress(above, rows, row_length)
    });
    let strips: Vec<Strip> = strips.collect::<io::Result<_>>()?;

    let (bit_depth, colour_type) = (8, 2);
    let header = [&width.to_be_bytes()[..], &height.to_be_bytes(), &[bit_depth, colour_type, 0, 0, 0]];
    stream.write_all(b"\x89PNG\r\n\x1a\n")?;
    stream.write_all(&chunk(b"IHDR", &header))?;
    let mut checksum = 1;
    for strip in &strips {
        stream.write_all(&strip.chunk)?;
        checksum = join_checksums(checksum, strip);
    }
    let last_block = [1, 0, 0, 0xff, 0xff];
    stream.write_all(&chunk(b"IDAT", &[&last_block, &checksum.to_be_bytes()]))?;
    stream.write_all(&chunk(b"IEND", &[]))
}

/// `above` is the row before the first, which only the image's first strip lacks.
fn compress(above: Option<&[u8]>, rows: &[u8], row_length: usize) -> io::Result<Strip> {
    let mut filtered = Vec::with_capacity(rows.len() + rows.len() / row_length);
    let mut previous = above;
    for row in rows.chunks(row_length) {
        filtered.push(UP_FILTER);
        match previous.replace(row) {
            Some(previous) => {
                filtered.extend(row.iter().zip(previous).map(|(byte, up)| byte.wrapping_sub(*up)))
            }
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
    let (body, checksum) = zlib.split_last_chunk().ok_or(io::ErrorKind::UnexpectedEof)?;
    let has_room = body.last().is_some_and(|byte| byte.leading_zeros() >= 3);
    let empty_block = &[0, 0, 0, 0xff, 0xff][usize::from(has_room)..];
    let body = if above.is_some() { &body[2..] } else { body };
    Ok(Strip {
        chunk: chunk(b"IDAT", &[body, empty_block]),
        length: filtered.len(),
        checksum: u32::from_be_bytes(*checksum),
    })
}

/// The Adler-32 of some bytes and then a strip's.
fn join_checksums(before: u32, strip: &Strip) -> u32 {
    let halves = |checksum: u32| (u64::from(checksum & 0xffff), u64::from(checksum >> 16));
    let ((sum, weighted), (strip_sum, strip_weighted)) = (halves(before), halves(strip.checksum));
    let carried = sum + ADLER_MODULUS - 1;
    let weighted = (weighted + strip_weighted + carried * strip.length as u64) % ADLER_MODULUS;
    (weighted << 16 | (carried + strip_sum) % ADLER_MODULUS) as u32
}

fn chunk(name: &[u8; 4], parts: &[&[u8]]) -> Vec<u8> {
    let length: usize = parts.iter().map(|part| part.len()).sum();
    let mut chunk = Vec::with_capacity(length + 12);
    chunk.extend((length as u32).to_be_bytes());
    chunk.extend(name);
    parts.iter().for_each(|part| chunk.extend_from_slice(part));
    chunk.extend(crc32fast::hash(&chunk[4..]).to_be_bytes());
    chunk
}
