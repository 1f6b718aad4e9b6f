//! The lights of a physical render, in groups. Each hit takes one light from each group, so a
//! thousand lights cost about what one does.

use super::record::{LightParams, LightRecord, LightSample, kind};
use crate::sampling::{Dimension, DiscreteDistribution, Sampler};
use octaray_core::math::{MISS, RayPacket, Vector};
use octaray_core::shape::SurfaceHit;
use octaray_core::simd::{F32, Mask, RecordTable, Simd, set_bits};

struct LightGroup {
    lights: RecordTable<LightRecord>,
    choice: DiscreteDistribution,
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
    /// Up to `most_groups` lights get a group each. `size` is the scene's.
    pub fn new(lights: Vec<LightRecord>, most_groups: usize, size: f32) -> Self {
        let has_targets = lights.iter().any(|light| light.kind == kind::SPHERE);
        let has_points = lights.iter().any(|light| !light.has_area());
        let mut groups: Vec<Vec<LightRecord>> = Vec::new();
        if lights.len() <= most_groups {
            groups.extend(lights.into_iter().map(|light| vec![light]));
        } else {
            // The strengths of lights that fade and lights that do not are hard to compare.
            let (steady, fading) =
                lights.into_iter().partition(|light| matches!(light.kind, kind::POINT | kind::DISTANT));
            groups
                .extend([steady, fading].into_iter().filter(|lights: &Vec<LightRecord>| !lights.is_empty()));
        }
        let mut shapes = Vec::new();
        for (group, lights) in groups.iter().enumerate() {
            for (place, light) in lights.iter().enumerate().filter(|(_, light)| light.order != MISS) {
                let primitives = if light.kind == kind::QUAD { 2 } else { 1 };
                shapes.extend((0..primitives).map(|offset| (light.order + offset, group, place)));
            }
        }
        shapes.sort_unstable();
        let groups = groups.into_iter().map(|lights| {
            let weights: Vec<f64> = lights.iter().map(|light| light.strength(size / 4.0)).collect();
            LightGroup { choice: DiscreteDistribution::new(&weights), lights: RecordTable::new(lights) }
        });
        Self { groups: groups.collect(), shapes, has_targets, has_points }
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
        sampler: Sampler<S>,
    ) -> (Vector<S>, LightSample<S>) {
        let (LightGroup { lights, choice }, point) =
            (&self.groups[group], sampler.pair(Dimension::Light(group)));
        if let [light] = &lights[..] {
            return LightParams::splat(light).sample(light.kind, hit, point);
        }
        let chosen = choice.sample(sampler.bits(Dimension::Choice(group))[0]);
        let (params, mut left) = (LightParams::gather(lights, chosen), S::ALL_LANES);
        let (mut origin, mut sample) = (Vector::default(), LightSample::default());
        while let Some(lane) = set_bits(left).next() {
            let (same, found) =
                (params.kind.equals(params.kind[lane]), params.sample(params.kind[lane], hit, point));
            same.set(&mut origin, found.0);
            same.set(&mut sample, found.1);
            left &= !same.bits();
        }
        let mut chances = F32::default();
        for lane in 0..S::LANES {
            chances[lane] = choice.pmf(chosen[lane] as usize);
        }
        (
            origin,
            LightSample { colour: sample.colour * chances.reciprocal(), pdf: sample.pdf * chances, ..sample },
        )
    }

    /// The pdf with which aiming at lights would have chosen each of these rays, which have hit
    /// something that glows. Zero if it is never aimed at.
    #[inline(always)]
    pub fn pdf<S: Simd>(&self, packet: &RayPacket<S>, lanes: Mask<S>) -> F32<S> {
        let mut pdfs = F32::default();
        for lane in set_bits(lanes.bits()) {
            if let Ok(found) = self.shapes.binary_search_by_key(&packet.order[lane], |shape| shape.0) {
                let (_, group, place) = self.shapes[found];
                let LightGroup { lights, choice } = &self.groups[group];
                let pdf = lights[place].pdf(
                    packet.origin.lane(lane),
                    packet.direction.lane(lane),
                    packet.far[lane],
                );
                pdfs[lane] = pdf * choice.pmf(place);
            }
        }
        pdfs
    }
}
