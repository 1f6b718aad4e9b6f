//! STL, as text or binary.

use super::model::Model;
use super::not_numbers::{is_traceable, take_value, with_only_mesh};
use super::polygons::Polygons;
use crate::input::diagnostic::Diagnostic;
use crate::input::files::Files;
use crate::input::lines::{next_line, pieces, take_word};
use crate::input::number::skip_blanks;
use crate::input::source::{Mistake, Source};
use crate::input::warnings::Concern;
use glam::{DVec3, Vec3};
use octaray_core::{Attribute, Mesh};
use rayon::prelude::*;

const HEADER: usize = 80;
const FACET: usize = 50;

type Facet = [u8; FACET];

/// A mesh, and any reason to think that there should be more of it.
type Reading = (Mesh, Option<String>);

pub fn read(source: &Source, _: &mut Files) -> Result<Model, Diagnostic> {
    let bytes = source.text();
    // Binary files may begin with "solid" too, but their count or their first facet has a zero byte.
    // A text one may have some in its name, which its first facet follows.
    let start = &bytes[..bytes.len().min(HEADER + 4 + FACET)];
    let facets = memchr::memmem::find(start, b"facet normal").filter(|_| start.starts_with(b"solid"));
    let is_text = !start[facets.unwrap_or(0)..].contains(&0);
    let reading = if is_text { read_text(source)? } else { read_binary(bytes) };
    let (mesh, doubt) = reading
        .ok_or_else(|| Diagnostic::about_file(source.path(), "the file is cut short, or is not STL"))?;
    let mut model = Model::flat(Vec::new());
    model.is_z_up = true;
    if let Some(doubt) = doubt {
        model.warn(Concern::NotDrawn, source, format!("facets may be missing: {doubt}"));
    }
    let all = (None, 0..mesh.faces.len());
    with_only_mesh(source, mesh, [all], model)
}

/// The normal, and then the three corners.
fn vector(facet: &Facet, index: usize) -> DVec3 {
    let words = &facet.as_chunks::<4>().0[3 * index..];
    DVec3::from([0, 1, 2].map(|axis| f32::from_le_bytes(words[axis]).into()))
}

/// Tells a facet from padding or a trailer.
fn is_plausible(facet: &Facet) -> bool {
    let [a, b, c] = [1, 2, 3].map(|corner| vector(facet, corner));
    let is_text = facet.iter().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace());
    [a, b, c].into_iter().all(is_traceable) && (a != b || a != c) && !is_text
}

fn read_binary(bytes: &[u8]) -> Option<Reading> {
    let (count, rest) = bytes.get(HEADER..)?.split_first_chunk()?;
    let (count, (facets, spare)) = (u32::from_le_bytes(*count) as usize, rest.as_chunks::<FACET>());
    // Programs that stream their facets never go back to count them, so the length is believed
    // where it is that of whole facets.
    let is_utf16 = matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]);
    let (facets, doubt) = match facets.get(count..) {
        Some(more) if spare.is_empty() || count == 0 || more.iter().all(is_plausible) => {
            (&facets[..count + more.iter().rposition(is_plausible).map_or(0, |last| last + 1)], None)
        }
        Some(_) => (&facets[..count], None),
        None if spare.is_empty() && !is_utf16 && facets.iter().any(is_plausible) => {
            (facets, Some(format!("its header counts {count}, and it has {}", facets.len())))
        }
        None => return None,
    };
    let corners = (0..3 * facets.len()).into_par_iter().with_min_len(1 << 14);
    let mesh = Mesh {
        positions: corners.map(|index| vector(&facets[index / 3], 1 + index % 3)).collect(),
        faces: (0..facets.len() as u32).map(|face| [0, 1, 2].map(|corner| 3 * face + corner)).collect(),
        colours: colours(&bytes[..HEADER], facets),
        ..Mesh::default()
    };
    Some((mesh, doubt))
}

/// A facet's last two bytes may be five bits each of three colours, and a flag. Where all are the
/// same they are a default or junk, and the material is left as it is.
fn colours(header: &[u8], facets: &[Facet]) -> Attribute<Vec3> {
    let word = |facet: &Facet| u16::from_le_bytes([facet[FACET - 2], facet[FACET - 1]]);
    // Magics names a colour for the whole, and has the flag and the channels the other way round.
    let whole = memchr::memmem::find(header, b"COLOR=").and_then(|at| header[at + 6..].first_chunk::<3>());
    let has_own = |facet: &Facet| (word(facet) >> 15 == 1) == whole.is_none();
    if facets.iter().all(|facet| word(facet) == word(&facets[0])) || !facets.iter().any(has_own) {
        return Attribute::default();
    }
    let otherwise = whole.map_or(Vec3::ONE, |bytes| Vec3::from(bytes.map(f32::from)) / 255.0);
    let shifts = if whole.is_some() { [0, 5, 10] } else { [10, 5, 0] };
    let own = |facet| Vec3::from(shifts.map(|shift| f32::from(word(facet) >> shift & 31))) / 31.0;
    Attribute {
        values: facets.iter().map(|facet| if has_own(facet) { own(facet) } else { otherwise }).collect(),
        faces: (0..facets.len() as u32).map(|face| [face; 3]).collect(),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    InFacet,
    AfterFacet,
    AfterSolid,
}

#[derive(Default)]
struct TextPiece {
    positions: Vec<DVec3>,
    /// How many positions came before each facet.
    starts: Vec<usize>,
    /// `None` if no line says.
    progress: Option<Progress>,
}

#[inline]
fn next_word<'a>(text: &mut &'a [u8]) -> &'a [u8] {
    skip_blanks(text);
    take_word(text)
}

/// The next line, or the next `vertex` if a facet is written on one.
#[inline]
fn next_statement(text: &[u8]) -> &[u8] {
    match memchr::memchr3(b'\n', b'\r', b'x', text) {
        Some(end) if text[..=end].ends_with(b"vertex") => &text[end - 5..],
        end => next_line(&text[end.unwrap_or(text.len())..]),
    }
}

impl TextPiece {
    fn read((start, whole): (usize, &[u8])) -> Result<Self, Mistake> {
        let (mut text, mut piece) = (whole, Self::default());
        while !text.is_empty() {
            let offset = start + whole.len() - text.len();
            let keyword = next_word(&mut text);
            if keyword.eq_ignore_ascii_case(b"vertex") {
                let mut next = || take_value(&mut text).ok_or((offset, "expected three numbers"));
                piece.positions.push(DVec3::new(next()?, next()?, next()?));
                piece.progress = Some(Progress::InFacet);
            } else if keyword.eq_ignore_ascii_case(b"facet") || keyword.eq_ignore_ascii_case(b"outer") {
                piece.starts.push(piece.positions.len());
                piece.progress = Some(Progress::InFacet);
            } else if let Some((end, what)) = keyword.split_at_checked(3)
                && end.eq_ignore_ascii_case(b"end")
            {
                // Some write `end solid`, and some leave no blank before the solid's name.
                let what = if what.is_empty() { next_word(&mut text) } else { what };
                if what.eq_ignore_ascii_case(b"facet") {
                    piece.progress = Some(Progress::AfterFacet);
                } else if what.get(..5).is_some_and(|what| what.eq_ignore_ascii_case(b"solid")) {
                    piece.progress = Some(Progress::AfterSolid);
                }
            }
            text = if piece.progress == Some(Progress::InFacet) {
                next_statement(text)
            } else {
                next_line(text)
            };
        }
        Ok(piece)
    }
}

fn read_text(source: &Source) -> Result<Option<Reading>, Diagnostic> {
    let pieces = pieces(source.text()).into_par_iter().with_max_len(1).map(TextPiece::read);
    let pieces = Diagnostic::first_of(source, pieces.collect())?;
    let mut doubt = match pieces.iter().rev().find_map(|piece| piece.progress) {
        Some(Progress::AfterSolid) => None,
        Some(Progress::AfterFacet) => Some("it has no `endsolid`".into()),
        _ => return Ok(None),
    };
    let (mut mesh, mut starts) = (Mesh::default(), vec![0]);
    mesh.positions.reserve(pieces.iter().map(|piece| piece.positions.len()).sum());
    for piece in pieces {
        starts.extend(piece.starts.iter().map(|start| (mesh.positions.len() + start) as u32));
        mesh.positions.extend(piece.positions);
    }
    starts.push(mesh.positions.len() as u32);
    // A facet should have three corners, but some programs write whole polygons.
    let (mut polygons, mut corners) = (Polygons::default(), Vec::new());
    for facet in starts.windows(2) {
        corners.clear();
        corners.extend(facet[0]..facet[1]);
        if matches!(corners.len(), 1 | 2) {
            doubt.get_or_insert_with(|| "some have fewer than three vertices".into());
        }
        polygons.add(&corners, &mut mesh.faces);
    }
    polygons.mend_concave(&mut mesh);
    Ok(Some((mesh, doubt)))
}
