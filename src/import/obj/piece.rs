//! Reads some of an OBJ file's lines, knowing nothing of the others.

use crate::import::faces::ABSENT;
use crate::import::not_numbers::take_value;
use crate::import::polygons::{Polygons, fan};
use crate::input::lines::{at_line_end, next_line, take_name, take_word};
use crate::input::number::{ends_word, skip_blanks, take_digits};
use crate::input::source::Mistake;
use glam::{DVec3, Vec2, Vec3};
use octaray_core::Mesh;
use std::collections::BTreeSet;

/// What holds for the faces from some point on.
pub enum ObjSetting {
    Library(String),
    Material(String),
    /// A smoothing group, or 0 for none.
    Smooth(u64),
}

#[derive(Default)]
pub struct ObjPiece {
    pub mesh: Mesh,
    pub polygons: Polygons,
    /// The kinds of element in it that are not drawn.
    pub left_out: BTreeSet<&'static str>,
    pub changes: Vec<(usize, ObjSetting)>,
    /// Whether any reference counts back from the end, which needs the earlier pieces' counts.
    pub counts_back: bool,
    /// The largest position, coordinates and normal referred to, counting from 1, and in which line.
    pub largest: [(i64, usize); 3],
}

/// Takes `v`, `v/t`, `v//n` or `v/t/n`. Missing numbers are zero.
#[inline(always)]
pub fn take_reference(text: &mut &[u8]) -> Option<[i64; 3]> {
    let mut numbers = [0; 3];
    for number in &mut numbers {
        let sign = if text.first() == Some(&b'-') { -1 } else { 1 };
        *text = &text[usize::from(matches!(text.first(), Some(b'-' | b'+')))..];
        let digits = take_digits(text).or_else(|| {
            let digits = text.split_off(..text.iter().take_while(|byte| byte.is_ascii_digit()).count())?;
            if digits.is_empty() { Some(0) } else { str::from_utf8(digits).ok()?.parse().ok() }
        });
        *number = sign * i64::from(digits?);
        match text.split_first() {
            Some((b'/', rest)) => *text = rest,
            _ => break,
        }
    }
    (numbers[0] != 0 && text.first().is_none_or(|&byte| ends_word(byte) || byte == b'\\')).then_some(numbers)
}

/// Whether the line is over. A backslash carries it on to the next.
#[inline(always)]
fn is_over(text: &mut &[u8]) -> bool {
    while !at_line_end(text) {
        if text[0] != b'\\' {
            return false;
        }
        *text = next_line(text);
    }
    true
}

#[inline(always)]
fn take_vector(text: &mut &[u8]) -> Option<DVec3> {
    let mut next = || if is_over(text) { None } else { take_value(text) };
    Some(DVec3::new(next()?, next()?, next()?))
}

fn take_group(text: &mut &[u8]) -> u64 {
    skip_blanks(text);
    let word = take_word(text);
    let is_off = [&b"off"[..], b"null", b""].iter().any(|off| word.eq_ignore_ascii_case(off));
    str::from_utf8(word).ok().and_then(|number| number.parse().ok()).unwrap_or(u64::from(!is_off))
}

impl ObjPiece {
    pub fn counts(&self) -> [usize; 3] {
        [self.mesh.positions.len(), self.mesh.uvs.values.len(), self.mesh.normals.values.len()]
    }

    /// `before` are the earlier pieces' counts, if they are known.
    pub fn read((start, whole): (usize, &[u8]), before: Option<[usize; 3]>) -> Result<Self, Mistake> {
        let (mut piece, mut text, mut corners) = (Self::default(), whole, Default::default());
        while !text.is_empty() {
            let offset = start + whole.len() - text.len();
            skip_blanks(&mut text);
            let mesh = &mut piece.mesh;
            let read = match take_word(&mut text) {
                b"v" => piece.read_vertex(&mut text).ok_or("expected three numbers, and perhaps a colour"),
                b"vn" => take_vector(&mut text)
                    .map(|normal| mesh.normals.values.push(normal.as_vec3()))
                    .ok_or("expected three numbers"),
                b"vt" => {
                    let u = take_value(&mut text);
                    let v = if is_over(&mut text) { Some(0.0) } else { take_value(&mut text) };
                    u.zip(v)
                        .map(|(u, v)| mesh.uvs.values.push(Vec2::new(u as f32, v as f32)))
                        .ok_or("expected two numbers")
                }
                b"f" => piece
                    .read_face(&mut text, offset, before, &mut corners)
                    .ok_or("expected vertices, counted from 1"),
                keyword => {
                    piece.left_out.extend(match keyword {
                        b"l" => Some("lines (`l`)"),
                        b"p" => Some("points (`p`)"),
                        b"curv" | b"surf" => Some("free-form curves and surfaces (`curv`, `surf`)"),
                        _ => None,
                    });
                    let change = match keyword {
                        b"mtllib" => Some(ObjSetting::Library(take_name(text))),
                        b"usemtl" => Some(ObjSetting::Material(take_name(text))),
                        b"s" => Some(ObjSetting::Smooth(take_group(&mut text))),
                        _ => None,
                    };
                    piece.changes.extend(change.map(|change| (piece.mesh.faces.len(), change)));
                    Ok(())
                }
            };
            read.map_err(|message| (offset, message))?;
            text = next_line(text);
        }
        Ok(piece)
    }

    #[inline(always)]
    fn read_vertex(&mut self, text: &mut &[u8]) -> Option<()> {
        self.mesh.positions.push(take_vector(text)?);
        if let Some(colour) = take_vector(text) {
            let colours = &mut self.mesh.colours.values;
            colours.resize(self.mesh.positions.len() - 1, Vec3::ONE);
            colours.push(colour.as_vec3() / if colour.max_element() > 1.5 { 255.0 } else { 1.0 });
        }
        Some(())
    }

    #[inline(always)]
    fn read_face(
        &mut self,
        text: &mut &[u8],
        offset: usize,
        before: Option<[usize; 3]>,
        corners: &mut [Vec<u32>; 3],
    ) -> Option<()> {
        corners.iter_mut().for_each(Vec::clear);
        while !is_over(text) {
            for (kind, mut number) in
                take_reference(text)?.into_iter().enumerate().filter(|&(_, number)| number != 0)
            {
                if number < 0 {
                    self.counts_back = true;
                    number =
                        before.map_or(1, |before| number + 1 + (before[kind] + self.counts()[kind]) as i64);
                    (number > 0).then_some(())?;
                }
                if number > self.largest[kind].0 {
                    self.largest[kind] = (number, offset);
                }
                corners[kind].push((number - 1) as u32);
            }
        }
        // Fewer than three corners have no area, and make no triangle.
        let Mesh { faces, normals, uvs, .. } = &mut self.mesh;
        for (own, list) in [(&corners[1], &mut uvs.faces), (&corners[2], &mut normals.faces)] {
            if own.len() == corners[0].len() {
                list.resize(faces.len(), [ABSENT; 3]);
                fan(own, list);
            }
        }
        self.polygons.add(&corners[0], faces);
        Some(())
    }
}
