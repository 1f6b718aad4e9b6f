//! The numbers after a PLY file's header, as text or in either byte order.

use super::header::{PlyHeader, Scalar};
use super::piece::PlyPiece;
use crate::import::not_numbers::take_value;
use crate::input::diagnostic::Diagnostic;
use crate::input::lines::{at_line_end, next_line, pieces};
use crate::input::source::Source;
use rayon::prelude::*;

const CUT_SHORT: &str = "the file ends before all the elements that its header promises";

pub fn read(source: &Source, header: &PlyHeader, body: &[u8]) -> Result<PlyPiece, Diagnostic> {
    match header.big_endian {
        None => read_text(source, header, body),
        Some(order) => {
            read_binary(header, body, order).ok_or_else(|| Diagnostic::about_file(source.path(), CUT_SHORT))
        }
    }
}

#[inline(always)]
fn take_binary(bytes: &mut &[u8], kind: Scalar, big_endian: bool) -> Option<f64> {
    let (Scalar::Signed(size) | Scalar::Unsigned(size) | Scalar::Float(size)) = kind;
    let word = bytes
        .first_chunk()
        .copied()
        .unwrap_or_else(|| std::array::from_fn(|index| bytes.get(index).copied().unwrap_or(0)));
    *bytes = bytes.get(size..)?;
    // The value's bits end up at the top.
    let spare = 64 - 8 * size;
    let bits = if big_endian { u64::from_be_bytes(word) } else { u64::from_le_bytes(word) << spare };
    Some(match kind {
        Scalar::Signed(_) => (bits as i64 >> spare) as f64,
        Scalar::Unsigned(_) => (bits >> spare) as i64 as f64,
        Scalar::Float(4) => f32::from_bits((bits >> 32) as u32).into(),
        Scalar::Float(_) => f64::from_bits(bits),
    })
}

fn read_binary(header: &PlyHeader, mut body: &[u8], big_endian: bool) -> Option<PlyPiece> {
    let mut piece = PlyPiece::default();
    for element in &header.elements {
        // The header is not trusted with more memory than the file could fill.
        let room = element.count.min(body.len() / 3);
        if element.is_vertex {
            piece.mesh.positions.reserve(room)
        } else {
            piece.mesh.faces.reserve(room)
        }
        (0..element.count).try_for_each(|_| {
            piece.read(
                element,
                #[inline(always)]
                |kind| take_binary(&mut body, kind, big_endian),
            )
        })?;
    }
    Some(piece)
}

/// The lines of `text` that are not blank, each from its start to the end of `text`.
fn lines(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let all = std::iter::from_fn(move || {
        let line = text;
        text = next_line(line);
        (!line.is_empty()).then_some(line)
    });
    all.filter(|line| !at_line_end(&mut { line }))
}

fn read_text(source: &Source, header: &PlyHeader, body: &[u8]) -> Result<PlyPiece, Diagnostic> {
    let texts = pieces(body);
    let counts: Vec<usize> = texts.par_iter().map(|(_, text)| lines(text).count()).collect();
    let running =
        |total: &mut usize, count: usize| Some(std::mem::replace(total, total.saturating_add(count)));
    let firsts: Vec<usize> = counts.iter().copied().scan(0, running).collect();
    let ends: Vec<usize> =
        header.elements.iter().map(|element| element.count).chain([0]).scan(0, running).skip(1).collect();
    if counts.iter().sum::<usize>() < ends.last().copied().unwrap_or(0) {
        return Err(Diagnostic::about_file(source.path(), CUT_SHORT));
    }
    let pieces = texts.par_iter().zip(firsts).with_max_len(1).map(|(&(start, text), first)| {
        let mut piece = PlyPiece::default();
        for (number, mut line) in (first..).zip(lines(text)) {
            let Some(element) = header.elements.get(ends.partition_point(|&end| end <= number)) else {
                break;
            };
            let offset = source.text().len() - body.len() + start + text.len() - line.len();
            let read = piece.read(
                element,
                #[inline(always)]
                |_| take_value(&mut line),
            );
            read.ok_or((offset, "expected the numbers that the header describes"))?;
        }
        Ok(piece)
    });
    let pieces = Diagnostic::first_of(source, pieces.collect())?;
    let mut whole = PlyPiece::default();
    whole.mesh.positions.reserve(pieces.iter().map(|piece| piece.mesh.positions.len()).sum());
    whole.mesh.faces.reserve(pieces.iter().map(|piece| piece.mesh.faces.len()).sum());
    pieces.iter().for_each(|piece| whole.append(piece));
    Ok(whole)
}
