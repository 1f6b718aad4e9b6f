//! OBJ's material libraries. One that cannot be read costs a warning and its colours, not the mesh.

use crate::input::diagnostic::Diagnostic;
use crate::input::files::Files;
use crate::input::lines::{next_line, take_name, take_word};
use crate::input::number::{skip_blanks, take_number};
use crate::input::source::Source;
use crate::input::warnings::{Concern, Omission};
use crate::scene::{Material, TextureSlot};
use glam::Vec3;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

const OTHER_MAPS: [&[u8]; 5] = [b"bump", b"norm", b"disp", b"decal", b"refl"];

pub struct Library {
    materials: HashMap<String, Material>,
    pub omissions: Arc<[Omission]>,
}

/// `names` is one name with spaces in it, or several.
pub fn load(beside: &Source, names: &str, files: &mut Files) -> Result<Vec<Arc<Library>>, String> {
    let found = files.find(beside, names).map(|file| vec![file]).or_else(|error| {
        names.split_whitespace().map(|name| files.find(beside, name).map_err(|_| error.clone())).collect()
    });
    found?
        .into_iter()
        .map(|file| files.load(file, |source, files| read(&source, files).map(Arc::new))?)
        .collect()
}

/// Finds each wanted name in the last library that has it. A model may name thousands of libraries,
/// and thousands may share a large one, so each is searched from the shorter side.
pub fn look_up<'a>(
    mut wanted: HashSet<&'a str>,
    libraries: &'a [Arc<Library>],
) -> HashMap<&'a str, &'a Material> {
    let (mut found, mut seen) = (HashMap::new(), HashSet::new());
    for library in libraries.iter().rev().filter(|library| seen.insert(Arc::as_ptr(library))) {
        let materials = &library.materials;
        let matches: Vec<_> = if wanted.capacity() < materials.len() {
            wanted.iter().filter_map(|&name| materials.get_key_value(name)).collect()
        } else {
            materials.iter().filter(|(name, _)| wanted.contains(name.as_str())).collect()
        };
        for (name, material) in matches {
            wanted.remove(name.as_str());
            found.insert(name.as_str(), material);
        }
    }
    found
}

#[derive(Clone)]
struct MtlEntry {
    material: Material,
    opacity: f32,
    illumination: f32,
}

impl MtlEntry {
    fn finish(self) -> Material {
        let Self { mut material, opacity, illumination } = self;
        if material.textures.is_some() && material.diffuse == Vec3::ZERO {
            material.diffuse = Vec3::ONE;
        }
        // A fully clear material is more often an exporter's slip than meant.
        if opacity < 1.0 && (opacity > 0.0 || illumination >= 4.0) {
            material.transmission = Some(Vec3::splat(1.0 - opacity.max(0.0)));
            material.diffuse *= opacity.max(0.0);
        }
        if illumination < 4.0 || material.refractive_index < 1.0 {
            material.refractive_index = 1.0;
        }
        if illumination < 2.0 || material.shininess < 1.0 {
            material.specular = Vec3::ZERO;
        }
        let mirror = if (3.0..=8.0).contains(&illumination) { material.specular * 0.5 } else { Vec3::ZERO };
        // `Ka` multiplies a light that the file does not give, and is often plain white.
        Material { ambient: Material::matt(material.diffuse).ambient, mirror: Some(mirror), ..material }
    }
}

/// Options come before a texture's name, and an exporter's own folders may too. Gives the name with
/// those folders, and without.
fn texture_names(line: &str) -> [&str; 2] {
    let name = if line.starts_with('-') { line.rsplit(' ').next().unwrap_or_default() } else { line };
    [name, name.rsplit(['/', '\\']).next().unwrap_or_default()]
}

fn read(source: &Source, files: &mut Files) -> Result<Library, String> {
    source.check_is_text().map_err(|error| error.to_string())?;
    let fresh = MtlEntry { material: Material::matt(Vec3::splat(0.8)), opacity: 1.0, illumination: 2.0 };
    let (mut text, mut entries) = (source.text(), vec![(String::new(), fresh.clone())]);
    let mut omissions = Vec::new();
    while !text.is_empty() {
        skip_blanks(&mut text);
        let keyword = take_word(&mut text).to_ascii_lowercase();
        let (name, mut rest) = (take_name(text), text);
        let numbers: Vec<f32> =
            std::iter::from_fn(|| take_number(&mut rest)).take(3).map(|number| number as f32).collect();
        let last = entries.len() - 1;
        let entry = &mut entries[last].1;
        let colour = || if numbers.len() == 3 { Vec3::from_slice(&numbers) } else { Vec3::splat(numbers[0]) };
        match (&keyword[..], numbers.first()) {
            (b"newmtl", _) => entries.push((name, fresh.clone())),
            (b"kd", Some(_)) => entry.material.diffuse = colour(),
            (b"ks", Some(_)) => entry.material.specular = colour(),
            (b"ke", Some(_)) => entry.material.emission = colour(),
            (b"ns", Some(&exponent)) => entry.material.shininess = exponent.max(0.0),
            (b"ni", Some(&index)) => entry.material.refractive_index = index.min(100.0),
            (b"d", Some(&opacity)) => entry.opacity = opacity,
            (b"tr", Some(&clearness)) => entry.opacity = 1.0 - clearness,
            (b"illum", Some(&model)) => entry.illumination = model,
            (b"map_kd", _) => {
                let [name, bare] = texture_names(&name);
                match files.image(source, name).or_else(|error| files.image(source, bare).map_err(|_| error))
                {
                    Ok(image) => {
                        entry.material =
                            entry.material.clone().with_texture(TextureSlot::BaseColour, image.into())
                    }
                    Err(problem) => omissions.push((
                        Concern::MissingTexture,
                        Diagnostic::about_file(source.path(), format!("a texture is left out: {problem}")),
                    )),
                }
            }
            // These are not drawn, but no output may replace them either.
            (map, _) if map.starts_with(b"map_") || OTHER_MAPS.contains(&map) => {
                let [name, bare] = texture_names(&name);
                let _ = files.find(source, name).or_else(|_| files.find(source, bare));
            }
            _ => {}
        }
        text = next_line(text);
    }
    let materials = entries.into_iter().skip(1).map(|(name, entry)| (name, entry.finish())).collect();
    Ok(Library { materials, omissions: omissions.into() })
}
