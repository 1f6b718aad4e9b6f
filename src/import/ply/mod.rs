//! Stanford PLY: a mesh, or with no faces a cloud of points.

mod body;
mod header;
mod piece;

use super::faces::{ABSENT, group_by_key};
use super::model::Model;
use super::not_numbers::with_only_mesh;
use super::point_cloud;
use crate::input::diagnostic::Diagnostic;
use crate::input::files::Files;
use crate::input::source::Source;
use crate::input::warnings::Concern;
use crate::scene::{Material, TextureSlot};
use glam::{Vec3, Vec4};
use header::PlyHeader;
use octaray_core::{Attribute, Mesh};
use piece::PlyPiece;

pub fn read(source: &Source, files: &mut Files) -> Result<Model, Diagnostic> {
    let (header, text) = PlyHeader::read(source)?;
    let PlyPiece { mut mesh, polygons, face_colours, mut face_textures, .. } =
        body::read(source, &header, text)?;
    let mut model = Model::flat(Vec::new());
    for what in &header.left_out {
        model.warn_not_drawn(source, what);
    }
    settle_colours(&mut mesh, face_colours);
    let materials: Vec<_> =
        header.textures.iter().map(|name| add_texture(source, files, name, &mut model)).collect();
    if mesh.faces.is_empty() {
        point_cloud::add_to(&mut model, &mesh.positions, &mesh.colours.values);
        return Ok(model);
    }
    if !mesh.uvs.faces.is_empty() {
        mesh.uvs.faces.resize(mesh.faces.len(), [ABSENT; 3]);
    }
    // A scan that has both has the same colours in each.
    if !mesh.uvs.values.is_empty() && !materials.is_empty() && materials.iter().all(Option::is_some) {
        mesh.colours = Attribute::default();
    }
    polygons.mend_concave(&mut mesh);
    let runs = if face_textures.is_empty() || materials.is_empty() {
        vec![(0, 0..mesh.faces.len())]
    } else {
        face_textures.resize(mesh.faces.len(), 0);
        group_by_key(&mut mesh, &face_textures)
    };
    let runs =
        runs.into_iter().map(|(texture, faces)| (materials.get(texture as usize).copied().flatten(), faces));
    with_only_mesh(source, mesh, runs, model)
}

/// Returns the number of a material that shows it.
fn add_texture(source: &Source, files: &mut Files, name: &str, model: &mut Model) -> Option<usize> {
    match files.image(source, name) {
        Ok(image) => Some(
            model.add_material(Material::matt(Vec3::ONE).with_texture(TextureSlot::BaseColour, image.into())),
        ),
        Err(problem) => {
            model.warn(Concern::MissingTexture, source, format!("its texture is left out: {problem}"));
            None
        }
    }
}

/// Chooses between the vertices' colours and the faces', and brings them to the range from 0 to 1.
fn settle_colours(mesh: &mut Mesh, mut of_faces: Vec<Vec4>) {
    let Mesh { faces, colours, opacities, .. } = mesh;
    // Programs that write both fill the ones that they do not use with one colour.
    let is_plain = || colours.values.iter().all(|&colour| colour == colours.values[0]);
    let is_white = || [Vec3::ONE, Vec3::splat(255.0)].contains(&colours.values[0]);
    let says_more = || {
        colours.values.is_empty()
            || is_plain() && (is_white() || of_faces.iter().any(|&colour| colour != of_faces[0]))
    };
    if !of_faces.is_empty() && says_more() {
        of_faces.resize(faces.len(), Vec4::ONE);
        let faces: Vec<_> = (0..faces.len() as u32).map(|face| [face; 3]).collect();
        *opacities =
            Attribute { values: of_faces.iter().map(|colour| colour.w).collect(), faces: faces.clone() };
        *colours = Attribute { values: of_faces.into_iter().map(Vec4::truncate).collect(), faces };
    }
    // Floats run up to 1 in some files, and to 255 in others.
    for values in [bytemuck::cast_slice_mut(&mut colours.values), &mut opacities.values[..]] {
        if values.iter().any(|&value: &f32| value > 1.5 && value.is_finite()) {
            values.iter_mut().for_each(|value| *value /= 255.0);
        }
    }
    // An alpha that is 0 throughout was never filled in.
    opacities
        .values
        .iter_mut()
        .for_each(|alpha| *alpha = if alpha.is_nan() { 1.0 } else { alpha.clamp(0.0, 1.0) });
    if [0.0, 1.0].iter().any(|plain| opacities.values.iter().all(|alpha| alpha == plain)) {
        *opacities = Attribute::default();
    }
}
