//! OBJ's material libraries. One that cannot be read costs a warning and its colours, not the mesh.

mod entry;
mod map;
mod picture;
#[cfg(test)]
mod tests;

use crate::input::diagnostic::{Diagnostic, quote};
use crate::input::files::Files;
use crate::input::lines::{next_line, take_name, take_word};
use crate::input::number::{skip_blanks, take_number};
use crate::input::source::Source;
use crate::input::warnings::{Concern, Omission};
use crate::scene::{Channel, Material, TextureSlot};
use entry::Entry;
use glam::Vec3;
use map::{Map, MapLine};
use picture::Pictures;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

pub struct Library {
    materials: HashMap<String, Material>,
    pub omissions: Arc<[Omission]>,
}

/// `names` is one name with spaces in it, or several.
pub fn load(beside: &Source, names: &str, files: &mut Files) -> Vec<Result<Arc<Library>, String>> {
    let mut find = |name: &str| by_any_name(name, |name| files.find(beside, name));
    let mut found = vec![find(names)];
    if found[0].is_err() {
        // Where the extensions show the ends of the names, those may have spaces too.
        let ends: Vec<usize> =
            names.to_ascii_lowercase().match_indices(".mtl ").map(|(at, end)| at + end.len()).collect();
        let starts = [0].into_iter().chain(ends.iter().copied());
        let mut each: Vec<_> = starts
            .zip(ends.iter().copied().chain([names.len()]))
            .map(|(start, end)| find(names[start..end].trim()))
            .collect();
        if each.iter().all(Result::is_err) {
            let words: Vec<_> = names.split_whitespace().map(find).collect();
            if words.iter().any(Result::is_ok) {
                each = words;
            }
        }
        found = each;
    }
    found
        .into_iter()
        .map(|file| files.load(file?, |source, files| read(&source, files).map(Arc::new))?)
        .collect()
}

/// Exporters leave their own folders in names, and some put quotes around them.
fn by_any_name<T>(name: &str, mut open: impl FnMut(&str) -> Result<T, String>) -> Result<T, String> {
    let name = name.trim_matches('"');
    open(name).or_else(|error| open(name.rsplit(['/', '\\']).next().unwrap_or_default()).map_err(|_| error))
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

struct Reader<'a> {
    source: &'a Source,
    files: &'a mut Files,
    pictures: Pictures,
    omissions: Vec<Omission>,
    /// What has been warned of. Finding a line's number takes a pass over the file.
    said: HashSet<String>,
    /// Where the present line starts.
    offset: usize,
}

impl Reader<'_> {
    /// Lines past this many are not worth finding, since only a few warnings are shown.
    const MOST_BLAMED: usize = 16;

    fn leave_out(&mut self, message: String) {
        if self.said.insert(message.clone()) {
            let warning = if self.said.len() <= Self::MOST_BLAMED {
                Diagnostic::at(self.source, self.offset, message)
            } else {
                Diagnostic::about_file(self.source.path(), message)
            };
            self.omissions.push((Concern::NotDrawn, warning));
        }
    }

    /// The picture that a line names, with its options.
    fn map(&mut self, text: &[u8]) -> Option<Map> {
        let text = take_name(text);
        let line = MapLine::read(&text)?;
        match by_any_name(line.name, |name| self.files.image(self.source, name)) {
            Ok(image) => {
                for option in &line.left_out {
                    self.leave_out(format!("the texture option `{option}` is not drawn"));
                }
                Some(Map { content: self.pictures.content(&image), image, options: line.options })
            }
            Err(problem) => {
                let warning =
                    Diagnostic::about_file(self.source.path(), format!("a texture is left out: {problem}"));
                self.omissions.push((Concern::MissingTexture, warning));
                None
            }
        }
    }

    /// No output may replace a picture, even one that is not drawn. Says whether the line names any.
    fn protect(&mut self, text: &[u8]) -> bool {
        MapLine::read(&take_name(text))
            .map(|line| by_any_name(line.name, |name| self.files.find(self.source, name)))
            .is_some()
    }

    fn read_map(&mut self, keyword: &str, text: &[u8], entry: &mut Entry) {
        let slot = match keyword {
            "map_kd" => TextureSlot::BaseColour,
            "map_ks" => TextureSlot::Specular,
            "map_ke" => TextureSlot::Emission,
            "map_d" | "map_opacity" => TextureSlot::Opacity,
            "bump" | "map_bump" | "disp" | "map_disp" => TextureSlot::Bump,
            "norm" | "map_norm" | "map_kn" | "map_normal" => TextureSlot::Normal,
            "map_pr" | "map_rma" => TextureSlot::Roughness,
            "map_pm" => TextureSlot::Metallic,
            "map_orm" => TextureSlot::MetallicRoughness,
            "map_ps" => TextureSlot::Sheen,
            "map_pc" => TextureSlot::Clearcoat,
            "map_pcr" => TextureSlot::ClearcoatRoughness,
            _ => {
                // `map_Ka` multiplies a light that the file does not give.
                if self.protect(text) && keyword != "map_ka" {
                    self.leave_out(format!("`{}` is not drawn", quote(keyword.as_bytes())));
                }
                return;
            }
        };
        let Some(mut map) = self.map(text) else { return };
        match slot {
            // Normal maps had no keyword for decades, so they go by whichever was free.
            TextureSlot::Bump if map.content.is_normal_map => {
                if entry.map(TextureSlot::Normal).is_none() {
                    entry.set_map(TextureSlot::Normal, map);
                }
            }
            TextureSlot::Bump if keyword.ends_with("disp") => {
                self.leave_out(format!(
                    "`{keyword}` does not move the surface, and is drawn as a bump map at most"
                ));
                if entry.map(slot).is_none() {
                    entry.set_map(slot, map);
                }
            }
            _ if keyword == "map_rma" => {
                for (slot, channel) in [(slot, Channel::Red), (TextureSlot::Metallic, Channel::Green)] {
                    map.options.channel = Some(channel);
                    entry.set_map(slot, map.clone());
                }
            }
            _ => entry.set_map(slot, map),
        }
    }

    fn read_value(&mut self, keyword: &str, mut text: &[u8], entry: &mut Entry) {
        let numbers: Vec<f32> =
            std::iter::from_fn(|| take_number(&mut text)).take(3).map(|number| number as f32).collect();
        let number = numbers.first().copied();
        let colour =
            if numbers.len() == 3 { Some(Vec3::from_slice(&numbers)) } else { number.map(Vec3::splat) };
        let share = number.map(|share| share.clamp(0.0, 1.0));
        match keyword {
            "kd" => entry.diffuse = colour,
            "ks" => entry.specular = colour,
            "ke" => entry.emission = colour,
            "tf" | "kt" => entry.filter = colour.map(|colour| colour.clamp(Vec3::ZERO, Vec3::ONE)),
            "ns" => entry.shininess = number.map(|exponent| exponent.max(0.0)),
            "ni" => entry.refractive_index = number.map(|index| index.clamp(1.0, 100.0)),
            "illum" => entry.illumination = number.map(|model| model as u32),
            "d" => entry.dissolve = share,
            "tr" => entry.transparency = share,
            "pr" => entry.roughness = share,
            "pm" => entry.metallic = share,
            "ps" => entry.sheen = share,
            "pc" => entry.clearcoat = share,
            "pcr" => entry.clearcoat_roughness = share,
            "aniso" => entry.anisotropy = share,
            "anisor" => entry.anisotropy_turns = number,
            _ => return,
        }
        if number.is_none() {
            self.leave_out(format!("`{keyword}` is left out: expected plain numbers, such as 0.5"));
        }
    }
}

fn read(source: &Source, files: &mut Files) -> Result<Library, String> {
    source.check_is_text().map_err(|error| error.to_string())?;
    let (pictures, omissions, said) = Default::default();
    let mut reader = Reader { source, files, pictures, omissions, said, offset: 0 };
    let (mut text, mut entries) = (source.text(), Vec::new());
    // Takes what comes before the first name.
    let mut nameless = Entry::default();
    while !text.is_empty() {
        reader.offset = source.text().len() - text.len();
        skip_blanks(&mut text);
        let keyword = String::from_utf8_lossy(take_word(&mut text)).to_ascii_lowercase();
        let entry = entries.last_mut().map_or(&mut nameless, |(_, entry)| entry);
        match keyword.as_str() {
            "newmtl" => entries.push((take_name(text), Entry::default())),
            "bump" | "norm" | "disp" | "decal" | "refl" => reader.read_map(&keyword, text, entry),
            map if map.starts_with("map_") => reader.read_map(map, text, entry),
            _ => reader.read_value(&keyword, text, entry),
        }
        text = next_line(text);
    }
    let materials = entries.into_iter().map(|(name, entry)| (name, entry.material())).collect();
    Ok(Library { materials, omissions: reader.omissions.into() })
}
