//! What a PLY file's header says of the rest.

use crate::input::diagnostic::Diagnostic;
use crate::input::lines::next_line;
use crate::input::source::Source;
use std::collections::BTreeSet;

#[derive(Clone, Copy, PartialEq)]
pub enum Scalar {
    Signed(usize),
    Unsigned(usize),
    Float(usize),
}

/// The names of each value that is used, in the order of their places.
const NAMES: [&[&str]; 13] = [
    &["x"],
    &["y"],
    &["z"],
    &["nx", "normal_x"],
    &["ny", "normal_y"],
    &["nz", "normal_z"],
    &["red", "r", "diffuse_red"],
    &["green", "g", "diffuse_green"],
    &["blue", "b", "diffuse_blue"],
    &["alpha", "diffuse_alpha"],
    &["s", "u", "texture_u", "texture_s"],
    &["t", "v", "texture_v", "texture_t"],
    &["texnumber"],
];

/// Where an element's values are kept. The last is for all that are not used.
pub mod place {
    pub const POSITION: usize = 0;
    pub const NORMAL: usize = 3;
    pub const COLOUR: usize = 6;
    pub const ALPHA: usize = 9;
    pub const UV: usize = 10;
    pub const TEXTURE: usize = 12;
    pub const COUNT: usize = super::NAMES.len() + 1;
}

pub enum Property {
    /// With its place.
    Single(Scalar, usize),
    /// The types of the length and of the items.
    List(Scalar, Scalar, List),
}

#[derive(Clone, Copy, PartialEq)]
pub enum List {
    Corners,
    Strips,
    Coordinates,
    Other,
}

pub struct Element {
    name: String,
    pub is_vertex: bool,
    pub count: usize,
    pub properties: Vec<Property>,
    /// For each place, what takes its value to the usual range; zero if the element lacks it.
    pub scales: [f64; place::COUNT],
}

#[derive(Default)]
pub struct PlyHeader {
    /// `None` for text.
    pub big_endian: Option<bool>,
    pub elements: Vec<Element>,
    pub textures: Vec<String>,
    /// What it has that is not drawn.
    pub left_out: BTreeSet<&'static str>,
}

fn scalar(name: &str) -> Option<Scalar> {
    Some(match name {
        "char" | "int8" => Scalar::Signed(1),
        "uchar" | "uint8" => Scalar::Unsigned(1),
        "short" | "int16" => Scalar::Signed(2),
        "ushort" | "uint16" => Scalar::Unsigned(2),
        "int" | "int32" => Scalar::Signed(4),
        "uint" | "uint32" => Scalar::Unsigned(4),
        "long" | "int64" => Scalar::Signed(8),
        "ulong" | "uint64" => Scalar::Unsigned(8),
        "float" | "float32" => Scalar::Float(4),
        "double" | "float64" => Scalar::Float(8),
        _ => return None,
    })
}

impl PlyHeader {
    /// Also returns what follows it.
    pub fn read(source: &Source) -> Result<(Self, &[u8]), Diagnostic> {
        let (mut header, mut text) = (Self::default(), source.text());
        if !text.get(..3).is_some_and(|magic| magic.eq_ignore_ascii_case(b"ply")) {
            return Err(Diagnostic::about_file(source.path(), "a PLY file must begin with `ply`, in ASCII"));
        }
        loop {
            let (offset, line) = (
                source.text().len() - text.len(),
                String::from_utf8_lossy(&text[..text.len() - next_line(text).len()]),
            );
            let words: Vec<&str> = line.split_whitespace().collect();
            if text.is_empty() || header.read_line(&words).is_none() {
                return Err(Diagnostic::at(source, offset, "the header is damaged or cut short"));
            }
            text = next_line(text);
            if words == ["end_header"] {
                break;
            }
        }
        for element in header.elements.iter().filter(|element| element.count > 0) {
            let has_corners = || {
                element
                    .properties
                    .iter()
                    .any(|list| matches!(list, Property::List(_, _, List::Corners | List::Strips)))
            };
            let lacking = match element.name.as_str() {
                "vertex" if element.scales[place::POSITION..][..2].contains(&0.0) => "`x` and `y`",
                "face" | "tristrips" if !has_corners() => "a list called `vertex_indices`",
                _ => continue,
            };
            let message = format!("the header's `{}` element needs {lacking}", element.name);
            return Err(Diagnostic::about_file(source.path(), message));
        }
        header.elements.retain(|element| !element.properties.is_empty());
        Ok((header, text))
    }

    fn read_line(&mut self, words: &[&str]) -> Option<()> {
        match *words {
            ["format", "ascii", ..] => self.big_endian = None,
            ["format", "binary_little_endian", ..] => self.big_endian = Some(false),
            ["format", "binary_big_endian", ..] => self.big_endian = Some(true),
            ["comment", key, ref name @ ..] if key.eq_ignore_ascii_case("TextureFile") => {
                self.textures.push(name.join(" "))
            }
            ["element", name, count] => {
                let count = count.parse().ok()?;
                self.left_out.extend(match name {
                    "edge" if count > 0 => Some("edges"),
                    "material" if count > 0 => Some("`material` elements"),
                    _ => None,
                });
                let (is_vertex, properties) = (name == "vertex", Vec::new());
                self.elements.push(Element {
                    name: name.into(),
                    is_vertex,
                    count,
                    properties,
                    scales: [0.0; _],
                });
            }
            ["property", "list", length, item, name] => {
                let element = self.elements.last_mut()?;
                let list = match name {
                    "vertex_indices" | "vertex_index" if element.name == "tristrips" => List::Strips,
                    "vertex_indices" | "vertex_index" => List::Corners,
                    "texcoord" => List::Coordinates,
                    _ => List::Other,
                };
                element.properties.push(Property::List(scalar(length)?, scalar(item)?, list));
            }
            ["property", kind, name] => {
                let (element, kind) = (self.elements.last_mut()?, scalar(kind)?);
                let place = NAMES.iter().position(|names| names.contains(&name)).unwrap_or(NAMES.len());
                let is_colour = (place::COLOUR..=place::ALPHA).contains(&place);
                element.scales[place] = match kind {
                    Scalar::Unsigned(2) if is_colour => 1.0 / 65_535.0,
                    Scalar::Unsigned(_) | Scalar::Signed(_) if is_colour => 1.0 / 255.0,
                    _ => 1.0,
                };
                element.properties.push(Property::Single(kind, place));
                self.left_out.extend((name == "f_dc_0").then_some("Gaussian splats' shapes and colours"));
            }
            ["format" | "element" | "property", ..] => return None,
            _ => {}
        }
        Some(())
    }
}
