//! Reads animations into clips.

use super::accessor::Accessor;
use super::buffers::Buffers;
use super::hierarchy::{self, Hierarchy};
use super::schema::{Animation, Channel, Target, find};
use crate::import::clip::{Clip, Interpolation, Property, Track};
use crate::import::model::Model;
use crate::import::rig::{Rest, Rig};
use crate::input::diagnostic::quote;
use crate::input::source::Source;
use crate::input::warnings::Concern;
use std::collections::HashMap;
use std::sync::Arc;

/// A damaged channel costs a warning, since the model can be drawn without it.
pub fn add(model: &mut Model, rig: &mut Rig, buffers: &Buffers, hierarchy: &Hierarchy, source: &Source) {
    let mut reader = TrackReader { buffers, hierarchy, numbers: HashMap::new() };
    for (index, animation) in buffers.document.animations.iter().enumerate() {
        let mut tracks = Vec::new();
        for channel in &animation.channels {
            match reader.read(model, animation, channel) {
                Ok(track) => tracks.extend(track),
                Err(problem) => {
                    model.warn(
                        Concern::NotDrawn,
                        source,
                        format!("part of animation {index} is left out: {problem}"),
                    );
                }
            }
        }
        for track in &tracks {
            rig.rests.entry(track.node).or_insert_with(|| {
                let about = &buffers.document.nodes[hierarchy.visits[track.node].node];
                let (transform, placing) = hierarchy::transform(about);
                Rest { transform, placing, weights: model.nodes[track.node].weights.clone() }
            });
        }
        let name = animation.name.clone().filter(|name| !name.is_empty());
        rig.clips.push(Clip { name: name.unwrap_or_else(|| index.to_string()), tracks });
    }
}

/// The file's node, if it names one, and what of it changes.
fn aim(target: &Target) -> Result<(Option<usize>, Property), String> {
    let pointer = target.extensions["KHR_animation_pointer"]["pointer"].as_str();
    let (node, path) = match pointer.and_then(|pointer| pointer.strip_prefix("/nodes/")?.split_once('/')) {
        Some((node, path)) => (node.parse().ok(), path),
        None => (target.node, target.path.as_str()),
    };
    let property = match path {
        "translation" => Property::Translation,
        "rotation" => Property::Rotation,
        "scale" => Property::Scale,
        "weights" => Property::Weights,
        _ => return Err(format!("`{}` cannot be animated", quote(pointer.unwrap_or(path).as_bytes()))),
    };
    Ok((node, property))
}

struct TrackReader<'a> {
    buffers: &'a Buffers<'a>,
    hierarchy: &'a Hierarchy,
    /// By accessor and width. Channels often share their times.
    numbers: HashMap<(usize, usize), Arc<[f32]>>,
}

impl TrackReader<'_> {
    /// `None` if it changes nothing that the model has.
    fn read(
        &mut self,
        model: &Model,
        animation: &Animation,
        channel: &Channel,
    ) -> Result<Option<Track>, String> {
        let (node, property) = aim(&channel.target)?;
        let Some(node) = node.and_then(|node| *self.hierarchy.places.get(node)?) else { return Ok(None) };
        let (element, width) = match property {
            Property::Translation | Property::Scale => (3, 3),
            Property::Rotation => (4, 4),
            Property::Weights => (1, model.nodes[node].weights.len()),
        };
        if width == 0 {
            return Ok(None);
        }
        let sampler = find(&animation.samplers, channel.sampler, "sampler")?;
        let interpolation = match sampler.interpolation.as_deref() {
            None | Some("LINEAR") => Interpolation::Linear,
            Some("STEP") => Interpolation::Step,
            Some("CUBICSPLINE") => Interpolation::CubicSpline,
            Some(other) => return Err(format!("`{}` is not an interpolation", quote(other.as_bytes()))),
        };
        self.buffers.allowance.spend(width)?;
        let (times, values) = (self.numbers(sampler.input, 1)?, self.numbers(sampler.output, element)?);
        let track = Track::new(node, property, interpolation, times, values, width);
        track.map(Some).ok_or_else(|| "a sampler has too few values".into())
    }

    fn numbers(&mut self, index: usize, width: usize) -> Result<Arc<[f32]>, String> {
        if !self.numbers.contains_key(&(index, width)) {
            let accessor = Accessor::new(self.buffers, index)?;
            let numbers = match width {
                1 => accessor.floats::<[f32; 1], 1>(None)?.into_flattened(),
                3 => accessor.floats::<[f32; 3], 3>(None)?.into_flattened(),
                _ => accessor.normalised().floats::<[f32; 4], 4>(None)?.into_flattened(),
            };
            self.numbers.insert((index, width), numbers.into());
        }
        Ok(self.numbers[&(index, width)].clone())
    }
}
