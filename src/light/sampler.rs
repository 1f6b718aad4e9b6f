//! The lights of a physical render, in groups. Each hit takes one light from each group, so a
//! thousand lights cost about what one does.

use super::clusters::LightClusters;
use super::record::{LightParams, LightRecord, LightSample, kind};
use crate::sampling::{Dimension, Sampler};
use octaray_core::math::{MISS, RayPacket, Vector};
use octaray_core::shape::SurfaceHit;
use octaray_core::simd::{F32, Mask, RecordTable, Simd, set_bits};

struct LightGroup {
    lights: RecordTable<LightRecord>,
    clusters: LightClusters,
}

pub struct LightSampler {
    groups: Vec<LightGroup>,
    /// For each primitive that is a light, by its order: the group, and the place in it.
    shapes: Vec<(u32, usize, usize)>,
    /// Whether any shadow ray has a shape to hit.
    pub has_targets: bool,
    /// Whether any light has no size.
    pub has_points: bool,
}

impl LightSampler {
    /// Lights with no area get a group each if there are at most `most_alone[0]` of them, and likewise
    /// those that have one. `size` is the scene's.
    pub fn new(lights: Vec<LightRecord>, most_alone: [usize; 2], size: f32) -> Self {
        let has_targets = lights.iter().any(|light| light.kind == kind::SPHERE);
        let (areas, points): (Vec<_>, Vec<_>) = lights.into_iter().partition(LightRecord::has_area);
        let has_points = !points.is_empty();
        let mut groups = Vec::new();
        for (mut lights, most_alone) in [points, areas].into_iter().zip(most_alone) {
            let each = if lights.len() <= most_alone { 1 } else { lights.len() };
            groups.extend(lights.chunks_mut(each).map(|lights| {
                let clusters = LightClusters::new(lights, size / 4.0);
                for (index, light) in lights.iter_mut().enumerate() {
                    light.chance = clusters.by_power.pmf(index);
                }
                LightGroup { clusters, lights: RecordTable::new(lights.to_vec()) }
            }));
        }
        let mut shapes = Vec::new();
        for (group, LightGroup { lights, .. }) in groups.iter().enumerate() {
            for (place, light) in lights.iter().enumerate().filter(|(_, light)| light.order != MISS) {
                let primitives = if light.kind == kind::QUAD { 2 } else { 1 };
                shapes.extend((0..primitives).map(|offset| (light.order + offset, group, place)));
            }
        }
        shapes.sort_unstable();
        Self { groups, shapes, has_targets, has_points }
    }

    pub fn group_count(&self) -> usize {
        self.groups.len()
    }

    /// The group's light, if it is one quad light.
    pub fn quad(&self, group: usize) -> Option<&LightRecord> {
        let lights = &self.groups.get(group)?.lights;
        lights.first().filter(|light| lights.len() == 1 && light.kind == kind::QUAD)
    }

    /// Whether more samples of a group would differ from the first.
    pub fn is_random(&self, group: usize) -> bool {
        !matches!(&self.groups[group].lights[..], [light] if !light.has_area())
    }

    /// Like [`LightParams::sample`], for a light chosen from a group.
    #[inline(always)]
    pub fn sample<S: Simd>(
        &self,
        group: usize,
        hit: &SurfaceHit<S>,
        is_clear: Mask<S>,
        sampler: Sampler<S>,
    ) -> (Vector<S>, LightSample<S>) {
        let (LightGroup { lights, clusters }, point) =
            (&self.groups[group], sampler.pair(Dimension::Light(group)));
        if let [light] = &lights[..] {
            return LightParams::splat(light).sample(light.kind, hit, point);
        }
        let (chosen, chance) = clusters.choose(
            hit.position,
            hit.shading_normal,
            is_clear,
            sampler.bits(Dimension::Choice(group)),
        );
        let (params, mut left) = (LightParams::gather(lights, chosen), S::ALL_LANES);
        let (mut origin, mut sample) = (Vector::default(), LightSample::default());
        while let Some(lane) = set_bits(left).next() {
            let (same, found) =
                (params.kind.equals(params.kind[lane]), params.sample(params.kind[lane], hit, point));
            same.set(&mut origin, found.0);
            same.set(&mut sample, found.1);
            left &= !same.bits();
        }
        // Any weights that add up to one are right, so MIS uses a chance that a bounce can know too.
        (
            origin,
            LightSample {
                colour: sample.colour * chance.reciprocal(),
                pdf: sample.pdf * params.chance,
                ..sample
            },
        )
    }

    /// The pdf that MIS takes aiming at lights to have for each of these rays, which have hit
    /// something that glows. Zero if it is never aimed at.
    #[inline(always)]
    pub fn pdf<S: Simd>(&self, packet: &RayPacket<S>, lanes: Mask<S>) -> F32<S> {
        let mut pdfs = F32::default();
        for lane in set_bits(lanes.bits()) {
            if let Ok(found) = self.shapes.binary_search_by_key(&packet.order[lane], |shape| shape.0) {
                let (_, group, place) = self.shapes[found];
                let lights = &self.groups[group].lights;
                let pdf = lights[place].pdf(
                    packet.origin.lane(lane),
                    packet.direction.lane(lane),
                    packet.far[lane],
                );
                pdfs[lane] = pdf * lights[place].chance;
            }
        }
        pdfs
    }
}
