//! The viewport dialect: OBJ with an eye, a window, lights, and shapes that carry their materials.

use super::parsed::Parsed;
use crate::import::{Polygons, take_reference};
use crate::input::diagnostic::{Diagnostic, quote};
use crate::input::lines::{at_line_end, next_line, take_word};
use crate::input::number::{skip_blanks, take_number};
use crate::input::source::Source;
use crate::input::warnings::{Concern, Warnings};
use crate::scene::{Camera, Highlight, Light, Material, Projection, View};
use glam::{DAffine3, DMat3, DVec3};
use octaray_core::{InvalidScene, Mesh, Solid, require};

const MATERIAL: &str = "and 13 for its material: specular(3) exponent ambient(3) diffuse(3) mirror(3)";
const COMMANDS: [(&str, usize, &str); 8] = [
    ("eye", 3, "for a position"),
    ("viewport", 12, "for four corners"),
    ("sphere", 17, "4 for the centre and radius"),
    ("ellipsoid", 22, "9 for the centre, radii and an unused rotation"),
    ("triangle", 22, "9 for the corners"),
    ("pointlight", 6, "for a position and a colour"),
    ("directionallight", 6, "for a direction and a colour"),
    ("v", 3, "for a position"),
];
const OBJ_COMMANDS: [&str; 7] = ["vt", "vn", "g", "o", "s", "usemtl", "mtllib"];
const MESH_MATERIAL: [f64; 13] = [0.4, 0.4, 0.4, 20.0, 0.4, 0.4, 0.4, 0.4, 0.4, 0.4, 0.2, 0.2, 0.2];
const NO_VIEWPORT: &str =
    "a file named *.scene needs a `viewport` line or, in the scene language, a `camera` line";

#[derive(Default)]
struct ViewportReader {
    parsed: Parsed,
    eye: DVec3,
    window: Option<([DVec3; 4], usize)>,
    mesh: Mesh,
    polygons: Polygons,
}

fn material(numbers: &[f64]) -> Material {
    let colour = |first: usize| DVec3::from_slice(&numbers[first..]).as_vec3();
    Material {
        specular: colour(0),
        shininess: numbers[3] as f32,
        ambient: colour(4),
        diffuse: colour(7),
        mirror: Some(colour(10)),
        highlight: Highlight::Phong,
        two_sided: true,
        ..Material::default()
    }
}

/// Whether a file is in this dialect. One that is named so, but has no `viewport` line, is in the
/// scene language if it may come by a camera.
pub fn is_dialect(source: &Source) -> Result<bool, Diagnostic> {
    if !source.path().extension().is_some_and(|extension| extension.eq_ignore_ascii_case("scene")) {
        return Ok(false);
    }
    let (mut text, mut may_have_camera) = (source.text(), false);
    while !text.is_empty() {
        skip_blanks(&mut text);
        let word = take_word(&mut text);
        if word.eq_ignore_ascii_case(b"viewport") {
            return Ok(true);
        }
        // The scene language allows blanks from outside ASCII.
        let keyword = word.split(|byte| !byte.is_ascii()).find(|part| !part.is_empty()).unwrap_or_default();
        may_have_camera |=
            keyword.eq_ignore_ascii_case(b"camera") || keyword.eq_ignore_ascii_case(b"include");
        text = next_line(text);
    }
    if may_have_camera { Ok(false) } else { Err(Diagnostic::about_file(source.path(), NO_VIEWPORT)) }
}

pub fn read(source: &Source) -> Result<Parsed, Diagnostic> {
    let (mut reader, mut warnings, mut text) =
        (ViewportReader::default(), Warnings::default(), source.text());
    while !text.is_empty() {
        let offset = source.text().len() - text.len();
        let warning =
            reader.read_line(&mut text, offset).map_err(|error| Diagnostic::at(source, offset, error.0))?;
        if let Some((concern, message)) = warning {
            warnings.add(concern, || Diagnostic::at(source, offset, message));
        }
        text = next_line(text);
    }
    let ViewportReader { mut parsed, eye, window, mut mesh, polygons } = reader;
    parsed.warnings = warnings.finish();
    let (window, offset) = window.ok_or_else(|| Diagnostic::about_file(source.path(), NO_VIEWPORT))?;
    let mut camera =
        Camera { up: window[3] - window[0], ..Camera::looking(eye, window.iter().sum::<DVec3>() / 4.0) };
    let axes = DMat3::from_cols_array_2d(&camera.axes().map(Into::into)).transpose();
    camera.projection = Projection::Viewport(window.map(|corner| axes * (corner - eye)));
    camera.validate().map_err(|_| {
        Diagnostic::at(source, offset, "the viewport must have a height, and the eye be off it")
    })?;
    parsed.scene.view = View { size: [800, 800], camera, max_depth: Some(2), ..View::default() };
    polygons.mend_concave(&mut mesh);
    let added = parsed.scene.add_mesh(mesh, DAffine3::IDENTITY, &material(&MESH_MATERIAL));
    added.map_err(|error| Diagnostic::about_file(source.path(), error.0)).map(|()| parsed)
}

impl ViewportReader {
    /// Returns a warning, if there is one.
    fn read_line(
        &mut self,
        text: &mut &[u8],
        offset: usize,
    ) -> Result<Option<(Concern, String)>, InvalidScene> {
        if at_line_end(text) {
            return Ok(None);
        }
        let keyword = quote(take_word(text)).to_lowercase();
        if keyword == "f" {
            return self.read_face(text).map(|()| None);
        }
        let Some(&(_, count, what)) = COMMANDS.iter().find(|known| known.0 == keyword) else {
            return Ok((!OBJ_COMMANDS.contains(&keyword.as_str()))
                .then(|| (Concern::UnknownCommand, format!("unknown command `{keyword}` is skipped"))));
        };
        let numbers: Vec<f64> = std::iter::from_fn(|| take_number(text)).take(count).collect();
        require!(
            numbers.len() == count,
            "expected {count} numbers: {what} {}",
            if count > 13 { MATERIAL } else { "" }
        );
        let (vector, scene) = (|first: usize| DVec3::from_slice(&numbers[first..]), &mut self.parsed.scene);
        let own_material = || material(&numbers[count - MESH_MATERIAL.len()..]);
        match keyword.as_str() {
            "eye" => self.eye = vector(0),
            "viewport" => self.window = Some(([0, 3, 6, 9].map(vector), offset)),
            "sphere" => scene.add_sphere(vector(0), numbers[3], &own_material())?,
            "ellipsoid" => {
                let transform = DAffine3::from_mat3_translation(DMat3::from_diagonal(vector(3)), vector(0));
                scene.add_solid(Solid::Sphere, transform, &own_material())?;
            }
            "triangle" => {
                let mesh = Mesh {
                    positions: [0, 3, 6].map(vector).into(),
                    faces: vec![[0, 1, 2]],
                    ..Mesh::default()
                };
                scene.add_mesh(mesh, DAffine3::IDENTITY, &own_material())?;
            }
            "pointlight" => scene.add_light(Light::point(vector(0), vector(3).as_vec3()))?,
            "directionallight" => {
                scene.add_light(Light::Directional { towards: -vector(0), colour: vector(3).as_vec3() })?
            }
            _ => self.mesh.positions.push(vector(0)),
        }
        Ok((!at_line_end(text)).then(|| (Concern::ExtraArguments, "extra arguments are ignored".into())))
    }

    fn read_face(&mut self, text: &mut &[u8]) -> Result<(), InvalidScene> {
        let (count, mut corners) = (self.mesh.positions.len() as i64, Vec::new());
        while !at_line_end(text) {
            let index = take_reference(text)
                .map_or(-1, |[index, ..]| if index < 0 { count + index } else { index - 1 });
            require!(
                (0..count).contains(&index),
                "expected the numbers of earlier vertices, from 1 to {count}"
            );
            corners.push(index as u32);
        }
        require!(corners.len() >= 3, "a face needs at least three vertices");
        self.polygons.add(&corners, &mut self.mesh.faces);
        Ok(())
    }
}
