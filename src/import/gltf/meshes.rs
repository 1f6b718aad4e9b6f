//! Reads the meshes that are in use into a model's submeshes, side by side.

use super::buffers::Buffers;
use super::palette::Palette;
use super::parameters::Parameters;
use super::primitive::{self, Shape};
use super::schema::find;
use crate::import::deformer::Deformer;
use crate::import::model::{Model, Submesh};
use crate::import::variants::{Choice, Variants};
use crate::input::source::Source;
use crate::input::warnings::Concern;
use rayon::prelude::*;
use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::Arc;

#[derive(Default)]
pub struct Meshes {
    /// The submeshes of each, by the file's numbers.
    pub submeshes: HashMap<usize, Range<usize>>,
    /// For each submesh.
    pub deformers: Vec<Arc<Deformer>>,
}

pub fn read(
    model: &mut Model,
    buffers: &Buffers,
    used: BTreeSet<usize>,
    palette: &mut Palette,
    source: &Source,
) -> Result<Meshes, String> {
    let (document, mut jobs) = (buffers.document, Vec::new());
    for mesh in used {
        for primitive in &find(&document.meshes, mesh, "mesh")?.primitives {
            jobs.push((mesh, primitive, palette.layout(document, primitive)?));
        }
    }
    let readings: Vec<_> = jobs.par_iter().map(|job| primitive::read(buffers, job.1, job.2)).collect();
    // Which primitive went past it depends on the threads.
    buffers.allowance.check()?;
    let names = document.extensions["KHR_materials_variants"]["variants"].list().iter();
    let names = names.map(|variant| variant["name"].text().unwrap_or_default()).collect();
    let (mut meshes, mut variants) = (Meshes::default(), Variants { names, choices: Vec::new() });
    for ((index, primitive, layout), reading) in jobs.into_iter().zip(readings) {
        let (shape, left_out) = reading.map_err(|problem| format!("mesh {index}: {problem}"))?;
        left_out.into_iter().for_each(|message| model.warn(Concern::NotDrawn, source, message));
        let Some(Shape { mesh, deformer }) = shape else { continue };
        let submesh = model.submeshes.len();
        let material = primitive.material.map(|material| palette.order(material, layout));
        let mut others = Vec::new();
        for mapping in &primitive.extensions.variants.mappings {
            let material = palette.order(mapping.material, layout);
            others.extend(mapping.variants.iter().map(|&variant| (variant, material)));
        }
        if !others.is_empty() {
            variants.choices.push(Choice { submesh, usual: material, others });
        }
        model.submeshes.push(Submesh { faces: 0..mesh.faces.len(), mesh, material });
        meshes.deformers.push(Arc::new(deformer));
        meshes.submeshes.entry(index).or_insert(submesh..submesh).end += 1;
    }
    model.variants = Arc::new(variants);
    Ok(meshes)
}
