//! STL, as text or binary.

use super::model::{Model, Submesh};
use crate::input::diagnostic::Diagnostic;
use crate::input::files::Files;
use crate::input::lines::{next_line, pieces, take_word};
use crate::input::number::{skip_blanks, take_number};
use crate::input::source::Source;
use glam::DVec3;
use octaray_core::Mesh;
use rayon::prelude::*;

const HEADER: usize = 80;
const FACET: usize = 50;

pub fn read(source: &Source, _: &mut Files) -> Result<Model, Diagnostic> {
    let bytes = source.text();
    // Binary files may begin with "solid" too, but their count of facets has a zero byte in it.
    let is_text = !bytes[..bytes.len().min(HEADER + 4 + FACET)].contains(&0);
    let positions = if is_text { read_text(source)? } else { read_binary(bytes) };
    let positions = positions.filter(|positions| positions.len() % 3 == 0);
    let positions = positions
        .ok_or_else(|| Diagnostic::about_file(source.path(), "the file is cut short, or is not STL"))?;
    let faces =
        (0..positions.len() as u32 / 3).map(|face| [0, 1, 2].map(|corner| 3 * face + corner)).collect();
    let mut model = Model::flat(vec![Submesh::whole(source, Mesh { positions, faces, ..Mesh::default() })?]);
    model.is_z_up = true;
    Ok(model)
}

fn read_binary(bytes: &[u8]) -> Option<Vec<DVec3>> {
    let (count, facets) = bytes.get(HEADER..)?.split_first_chunk()?;
    let facets = facets.as_chunks::<FACET>().0.get(..u32::from_le_bytes(*count) as usize)?;
    let corners = (0..3 * facets.len()).into_par_iter().with_min_len(1 << 14).map(|index| {
        // A normal comes first.
        let words = &facets[index / 3].as_chunks::<4>().0[3 + index % 3 * 3..];
        DVec3::from([0, 1, 2].map(|axis| f32::from_le_bytes(words[axis]).into()))
    });
    Some(corners.collect())
}

fn read_text(source: &Source) -> Result<Option<Vec<DVec3>>, Diagnostic> {
    let pieces = pieces(source.text()).into_par_iter().with_max_len(1).map(|(start, whole)| {
        let (mut text, mut positions, mut has_ended) = (whole, Vec::new(), None);
        while !text.is_empty() {
            let offset = start + whole.len() - text.len();
            skip_blanks(&mut text);
            let keyword = take_word(&mut text);
            if keyword.eq_ignore_ascii_case(b"vertex") {
                let mut next = || take_number(&mut text).ok_or((offset, "expected three numbers"));
                positions.push(DVec3::new(next()?, next()?, next()?));
            }
            has_ended =
                if keyword.is_empty() { has_ended } else { Some(keyword.eq_ignore_ascii_case(b"endsolid")) };
            text = next_line(text);
        }
        Ok((positions, has_ended))
    });
    let pieces = Diagnostic::first_of(source, pieces.collect())?;
    let has_ended = pieces.iter().rev().find_map(|piece| piece.1) == Some(true);
    Ok(has_ended.then(|| pieces.into_iter().flat_map(|piece| piece.0).collect()))
}
