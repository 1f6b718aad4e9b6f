//! What one model part of a 3MF file says.

use super::package::part_key;
use super::xml::{Tag, walk};
use crate::input::diagnostic::quote;
use crate::input::number::take_number;
use crate::scene::{Filter, Wrap};
use glam::{DAffine3, DVec3, Vec2, Vec4};
use std::collections::{BTreeSet, HashMap};

/// An object, where a component or the build puts it.
pub struct Reference {
    /// `None` for the part that this is in.
    pub part: Option<String>,
    pub object: u32,
    pub transform: DAffine3,
}

/// A group of properties, and which of them each corner takes.
pub type Paint = (u32, [u32; 3]);

#[derive(Default)]
pub struct Object {
    pub name: Option<String>,
    pub positions: Vec<DVec3>,
    pub faces: Vec<[u32; 3]>,
    /// One for each face.
    pub paints: Vec<Option<Paint>>,
    pub components: Vec<Reference>,
    /// For faces with none of their own.
    paint: Option<Paint>,
}

pub enum Group {
    Materials(Vec<Vec4>),
    Colours(Vec<Vec4>),
    /// With the id of their picture.
    Coordinates(u32, Vec<Vec2>),
    NotDrawn,
}

pub struct Picture {
    pub part: String,
    pub wrap: [Wrap; 2],
    pub filter: Filter,
}

/// Resources are listed by their ids.
#[derive(Default)]
pub struct Document {
    pub millimetres_per_unit: f64,
    pub objects: HashMap<u32, Object>,
    pub groups: HashMap<u32, Group>,
    pub pictures: HashMap<u32, Picture>,
    pub build: Vec<Reference>,
    pub left_out: BTreeSet<&'static str>,
}

/// A document, and the resource whose contents are being read.
#[derive(Default)]
struct Reader {
    document: Document,
    object: Option<(u32, Object)>,
    group: Option<(u32, Group)>,
}

fn unit(tag: &Tag) -> Result<f64, String> {
    Ok(match tag.text("unit").as_deref() {
        Some("micron") => 0.001,
        None | Some("millimeter") => 1.0,
        Some("centimeter") => 10.0,
        Some("inch") => 25.4,
        Some("foot") => 304.8,
        Some("meter") => 1000.0,
        Some(other) => return Err(format!("`{}` is not one of 3MF's units", quote(other.as_bytes()))),
    })
}

fn colour(tag: &Tag, name: &str) -> Result<Vec4, String> {
    let text = tag.text(name).unwrap_or_default();
    let digits = text.trim_start_matches('#');
    let bytes = match (u32::from_str_radix(digits, 16), digits.len()) {
        (Ok(opaque), 6) => opaque << 8 | 255,
        (Ok(whole), 8) => whole,
        _ => return Err(format!("`{name}` must be #RRGGBB or #RRGGBBAA")),
    };
    Ok(Vec4::from(bytes.to_be_bytes().map(f32::from)) / 255.0)
}

fn reference(tag: &Tag) -> Result<Reference, String> {
    let transform = match tag.text("transform").filter(|text| !text.is_empty()) {
        None => DAffine3::IDENTITY,
        Some(text) => {
            let numbers: Option<Vec<f64>> =
                text.split_whitespace().map(|word| take_number(&mut word.as_bytes())).collect();
            let numbers = numbers.and_then(|numbers| numbers.try_into().ok());
            DAffine3::from_cols_array(&numbers.ok_or("`transform` must be twelve numbers")?)
        }
    };
    let part = tag.text("path").filter(|path| !path.is_empty()).map(|path| part_key(path.as_bytes()));
    Ok(Reference { part, object: tag.required("objectid")?, transform })
}

fn picture(tag: &Tag) -> Result<Picture, String> {
    let wrap = ["tilestyleu", "tilestylev"].map(|name| match tag.text(name).as_deref() {
        Some("mirror") => Wrap::Mirror,
        Some("clamp" | "none") => Wrap::Clamp,
        _ => Wrap::Repeat,
    });
    let filter =
        if tag.text("filter").as_deref() == Some("nearest") { Filter::Nearest } else { Filter::default() };
    Ok(Picture {
        part: part_key(tag.text("path").ok_or("`texture2d` needs `path`")?.as_bytes()),
        wrap,
        filter,
    })
}

fn left_out(tag: &Tag) -> Option<&'static str> {
    Some(match tag.name {
        b"triangle" if tag.has("paint_color") || tag.has("mmu_segmentation") => "slicer's painted filaments",
        b"compositematerials" => "composite materials",
        b"multiproperties" => "layered properties (`multiproperties`)",
        b"beamlattice" => "beam lattices",
        b"slicestack" => "slices",
        b"booleanshape" => "boolean shapes",
        b"displacement2d" => "displacements",
        b"levelset" | b"volumedata" => "volumes",
        name if name.ends_with(b"displayproperties") => "display properties (gloss, metal and translucency)",
        _ => return None,
    })
}

impl Object {
    fn add_triangle(&mut self, tag: &Tag) -> Result<(), String> {
        let face: [u32; 3] = [tag.required("v1")?, tag.required("v2")?, tag.required("v3")?];
        if let Some(corner) = face.iter().find(|&&corner| corner as usize >= self.positions.len()) {
            return Err(format!("there is no vertex {corner}: the object has {}", self.positions.len()));
        }
        let group = tag.optional("pid")?.or(self.paint.map(|paint| paint.0));
        self.paints.push(match (group, tag.optional("p1")?) {
            (Some(group), Some(first)) => Some((
                group,
                [first, tag.optional("p2")?.unwrap_or(first), tag.optional("p3")?.unwrap_or(first)],
            )),
            _ => self.paint,
        });
        self.faces.push(face);
        Ok(())
    }
}

impl Reader {
    fn visit(&mut self, tag: &Tag) -> Result<(), String> {
        self.document.left_out.extend(left_out(tag));
        let object = self.object.as_mut().map(|(_, object)| object);
        match (tag.name, object, self.group.as_mut().map(|(_, group)| group)) {
            (b"vertex", Some(object), _) => {
                object.positions.push(DVec3::new(tag.required("x")?, tag.required("y")?, tag.required("z")?));
            }
            (b"triangle", Some(object), _) => object.add_triangle(tag)?,
            (b"component", Some(object), _) => object.components.push(reference(tag)?),
            (b"base", _, Some(Group::Materials(list))) => list.push(colour(tag, "displaycolor")?),
            (b"color", _, Some(Group::Colours(list))) => list.push(colour(tag, "color")?),
            (b"tex2coord", _, Some(Group::Coordinates(_, list))) => {
                list.push(Vec2::new(tag.required("u")?, tag.required("v")?))
            }
            (b"model", ..) => self.document.millimetres_per_unit = unit(tag)?,
            (b"item", ..) => self.document.build.push(reference(tag)?),
            (b"texture2d", ..) => drop(self.document.pictures.insert(tag.required("id")?, picture(tag)?)),
            (b"basematerials", ..) => self.begin_group(tag, Group::Materials(Vec::new()))?,
            (b"colorgroup", ..) => self.begin_group(tag, Group::Colours(Vec::new()))?,
            (b"texture2dgroup", ..) => {
                self.begin_group(tag, Group::Coordinates(tag.required("texid")?, Vec::new()))?
            }
            (b"compositematerials" | b"multiproperties", ..) => self.begin_group(tag, Group::NotDrawn)?,
            (b"slicestack", ..) => self.end_resource(),
            (b"object", ..) => {
                self.end_resource();
                let index = tag.optional("pindex")?.unwrap_or(0);
                // Each node that shows the object has a copy of its name, so that is kept short.
                let name = tag.text("name").map(|name| quote(name.as_bytes()));
                let paint = tag.optional("pid")?.map(|group| (group, [index; 3]));
                self.object = Some((tag.required("id")?, Object { name, paint, ..Object::default() }));
            }
            _ => {}
        }
        Ok(())
    }

    fn begin_group(&mut self, tag: &Tag, group: Group) -> Result<(), String> {
        self.end_resource();
        self.group = Some((tag.required("id")?, group));
        Ok(())
    }

    fn end_resource(&mut self) {
        self.document.objects.extend(self.object.take());
        self.document.groups.extend(self.group.take());
    }
}

impl Document {
    pub fn read(part: &str, text: &[u8]) -> Result<Self, String> {
        let mut reader = Reader::default();
        walk(part, text, |tag| reader.visit(tag))?;
        reader.end_resource();
        let is_model = reader.document.millimetres_per_unit > 0.0;
        is_model
            .then_some(reader.document)
            .ok_or_else(|| format!("`{}` has no `model`", quote(part.as_bytes())))
    }
}
