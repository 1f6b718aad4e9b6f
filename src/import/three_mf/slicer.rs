//! What slicers' own settings say of a project's shapes. Modifiers, blockers and the like are stored as
//! meshes, but are not printed.

use super::package::Package;
use super::xml::walk;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::RangeInclusive;

/// PrusaSlicer's, and then those of Bambu Studio and OrcaSlicer.
const PARTS: [&str; 2] = ["metadata/slic3r_pe_model.config", "metadata/model_settings.config"];

/// Objects are those of the root part, by their ids.
#[derive(Default)]
pub struct SlicerSettings {
    /// Runs of each object's triangles, and components of each, that are not printed.
    pub triangles: HashMap<u32, Vec<RangeInclusive<usize>>>,
    pub components: HashSet<(u32, u32)>,
    pub left_out: BTreeSet<&'static str>,
}

impl SlicerSettings {
    pub fn read(package: &mut Package) -> Self {
        let mut settings = Self::default();
        for part in PARTS {
            if package.has(part) && package.unpack(part).and_then(|text| settings.add(part, &text)).is_err() {
                settings.left_out.insert("slicer's settings, which are damaged,");
            }
        }
        settings
    }

    fn add(&mut self, part: &str, text: &[u8]) -> Result<(), String> {
        let (mut object, mut volume, mut extruders) = (0, None, HashSet::new());
        walk(part, text, |tag| {
            let (key, value) = (tag.text("key"), tag.text("value"));
            let mut kind = None;
            match (tag.name, key.as_deref()) {
                (b"object", _) => object = tag.required("id")?,
                (b"volume", _) => volume = Some(tag.required("firstid")?..=tag.required("lastid")?),
                (b"part", _) => {
                    kind = tag.text("subtype").filter(|kind| kind != "normal_part");
                    self.components.extend(kind.is_some().then_some((object, tag.required("id")?)));
                }
                (b"metadata", Some("volume_type")) => {
                    kind = value.filter(|kind| kind != "ModelPart");
                    self.triangles
                        .entry(object)
                        .or_default()
                        .extend(volume.take().filter(|_| kind.is_some()));
                }
                (b"metadata", Some("extruder")) => extruders.extend(value.filter(|number| number != "0")),
                _ => {}
            }
            if matches!(kind.as_deref(), Some("negative_part" | "NegativeVolume")) {
                self.left_out.insert("slicer's negative volumes");
            }
            Ok(())
        })?;
        self.left_out.extend((extruders.len() > 1).then_some("slicer's filament colours"));
        Ok(())
    }

    /// Takes out of `list`, which has something for each of an object's triangles, those that are not printed.
    pub fn drop_triangles<T>(&self, object: u32, list: &mut Vec<T>) {
        let Some(mut runs) = self.triangles.get(&object).cloned() else { return };
        runs.sort_by_key(|run| std::cmp::Reverse(*run.start()));
        let mut numbers = 0..;
        list.retain(|_| {
            let number = numbers.next().unwrap_or(0);
            while runs.pop_if(|run| *run.end() < number).is_some() {}
            !runs.last().is_some_and(|run| run.contains(&number))
        });
    }
}
