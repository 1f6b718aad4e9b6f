//! The lights of a physical render, in groups. Each hit takes one light from each group, so a
//! thousand lights cost about what one does.

use super::clusters::LightClusters;
use super::record::{LightParams, LightRecord, LightSample, kind};
use crate::sampling::{Dimension, Sampler};
use glam::Vec4;
use octaray_core::math::{MISS, RayPacket, Vector};
use octaray_core::shape::SurfaceHit;
use octaray_core::simd::{F32, Mask, RecordTable, Simd, set_bits};

struct LightGroup {
    lights: RecordTable<LightRecord>,
    clusters: LightClusters,
    hits: Hits,
    has_targets: bool,
}

/// The hits along a path that take a light from a group.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hits {
    All,
    First,
    Later,
}

impl Hits {
    /// The lanes that it includes, after scattering from `depth` surfaces.
    #[inline(always)]
    pub fn includes<S: Simd>(self, depth: F32<S>) -> Mask<S> {
        match self {
            Self::All => !Mask::default(),
            Self::First => depth.at_most(0.0),
            Self::Later => depth.greater(0.0),
        }
    }
}

/// Lights that have an area, those that fade and those that do not are grouped apart, since their
/// strengths are hard to compare.
#[derive(Clone, Copy)]
pub struct Grouping {
    /// Up to this many of each sort get a group each.
    pub most_alone: usize,
    /// Whether even those make one group after a bounce. The noise of that choice is lost in the
    /// bounce's own.
    pub chooses_after_bounce: bool,
}

impl LightGroup {
    fn new(mut lights: Vec<LightRecord>, hits: Hits, size: f32) -> Self {
        let clusters = LightClusters::new(&mut lights, size / 4.0);
        for (index, light) in lights.iter_mut().enumerate() {
            light.chance = clusters.by_power.pmf(index);
        }
        let has_targets = lights.iter().any(LightRecord::is_target);
        Self { lights: RecordTable::new(lights), clusters, hits, has_targets }
    }
}

pub struct LightSampler {
    groups: Vec<LightGroup>,
    /// For each primitive that is a light, by its order: the group, and the place in it.
    shapes: Vec<(u32, usize, usize)>,
    is_complete: bool,
}

impl LightSampler {
    /// `is_complete` says that no other shape glows. `size` is the scene's.
    pub fn new(lights: Vec<LightRecord>, is_complete: bool, grouping: Grouping, size: f32) -> Self {
        let (areas, points): (Vec<_>, Vec<_>) = lights.into_iter().partition(LightRecord::has_area);
        let (fading, steady) = points.into_iter().partition(|light| light.kind == kind::FADING);
        let mut groups = Vec::new();
        for lights in [steady, fading, areas].into_iter().filter(|lights| !lights.is_empty()) {
            let are_alone = lights.len() <= grouping.most_alone;
            let is_divided = are_alone && lights.len() > 1 && grouping.chooses_after_bounce;
            if are_alone {
                let hits = if is_divided { Hits::First } else { Hits::All };
                groups.extend(lights.iter().map(|&light| LightGroup::new(vec![light], hits, size)));
            }
            if !are_alone || is_divided {
                groups.push(LightGroup::new(lights, if is_divided { Hits::Later } else { Hits::All }, size));
            }
        }
        let mut shapes = Vec::new();
        for (group, LightGroup { lights, .. }) in groups.iter().enumerate() {
            for (place, light) in lights.iter().enumerate().filter(|(_, light)| light.order != MISS) {
                let primitives = if light.kind == kind::QUAD { 2 } else { 1 };
                shapes.extend((0..primitives).map(|offset| (light.order + offset, group, place)));
            }
        }
        shapes.sort_unstable();
        Self { groups, shapes, is_complete }
    }

    /// False only for rays that cannot hit anything that glows.
    #[inline(always)]
    pub fn may_be_hit<S: Simd>(&self, origin: Vector<S>, direction: Vector<S>) -> Mask<S> {
        let mut lanes = if self.is_complete { Mask::default() } else { !Mask::default() };
        for group in
            self.groups.iter().filter(|group| group.hits != Hits::First && group.lights[0].has_area())
        {
            lanes |= group.clusters.may_be_hit(origin, direction);
        }
        lanes
    }

    pub fn group_count(&self) -> usize {
        self.groups.len()
    }

    /// Whether any of its shadow rays has a shape to hit.
    pub fn has_targets(&self, group: usize) -> bool {
        self.groups[group].has_targets
    }

    /// Whether its lights have no size.
    pub fn has_points(&self, group: usize) -> bool {
        !self.groups[group].lights[0].has_area()
    }

    pub fn hits(&self, group: usize) -> Hits {
        self.groups[group].hits
    }

    /// Where the group is, if it is one light with no size.
    pub fn source(&self, group: usize) -> Option<Vec4> {
        if let [light] = &self.groups[group].lights[..] { light.source() } else { None }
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
        let (LightGroup { lights, clusters, .. }, point) =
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
    /// something that glows. Zero if it is never aimed at. `depths` count the surfaces that they
    /// have scattered from.
    #[inline(always)]
    pub fn pdf<S: Simd>(&self, packet: &RayPacket<S>, lanes: Mask<S>, depths: F32<S>) -> F32<S> {
        let mut pdfs = F32::default();
        for lane in set_bits(lanes.bits()) {
            let (order, is_first) = (packet.order[lane], depths[lane] <= 1.0);
            let shapes = self.shapes[self.shapes.partition_point(|shape| shape.0 < order)..].iter();
            let unserved = if is_first { Hits::Later } else { Hits::First };
            if let Some(&(_, group, place)) = shapes
                .take_while(|shape| shape.0 == order)
                .find(|shape| self.groups[shape.1].hits != unserved)
            {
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
