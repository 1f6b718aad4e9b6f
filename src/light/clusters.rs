//! Chooses among lights by what each is likely to give a point. They are gathered into a few clusters,
//! which every point weighs (a fixed cut through the tree of Conty Estevez and Kulla, "Importance
//! sampling of many lights with adaptive tree splitting", 2018). Within one, a light's power decides.

use super::record::{LightRecord, kind};
use crate::sampling::{DiscreteDistribution, to_unit};
use glam::Vec3;
use octaray_core::math::Vector;
use octaray_core::simd::{F32, Mask, Simd, U32};
use std::ops::Range;

const MOST_CLUSTERS: usize = 16;
/// Where a distant light is taken to be.
const DISTANT: f32 = 1e12;

/// Some lights, as a point sees them from afar.
#[derive(Clone)]
struct Cluster {
    members: Range<usize>,
    centre: Vec3,
    radius: f32,
    /// Their light that does not fade, and at unit distance that which does.
    steady: f32,
    fading: f32,
    /// The way that it shines, if it is one quad light.
    front: Option<Vec3>,
}

pub struct LightClusters {
    clusters: Vec<Cluster>,
    /// Among all the lights, by their strength at a typical distance.
    pub by_power: DiscreteDistribution,
}

impl LightRecord {
    /// A sphere around it.
    fn extent(&self) -> (Vec3, f32) {
        let Self { position, first, second, .. } = *self;
        match self.kind {
            kind::DISTANT => (position * DISTANT, 0.0),
            kind::SPHERE => (position, first.x),
            kind::QUAD | kind::TRIANGLE | kind::UNEVEN_TRIANGLE => {
                let middle = (first + second) / if self.kind == kind::QUAD { 2.0 } else { 3.0 };
                (
                    position + middle,
                    [Vec3::ZERO, first, second]
                        .map(|corner| corner.distance(middle))
                        .into_iter()
                        .fold(0.0, f32::max),
                )
            }
            _ => (position, 0.0),
        }
    }
}

impl Cluster {
    /// `distance` is a typical one.
    fn new(lights: &[LightRecord], members: Range<usize>, distance: f32) -> Self {
        let lights = &lights[members.clone()];
        let (low, high) = corners(lights);
        let centre = low.midpoint(high);
        let reaches =
            lights.iter().map(LightRecord::extent).map(|(own, radius)| own.distance(centre) + radius);
        let (mut steady, mut fading) = (0.0, 0.0);
        for light in lights {
            let strength = light.strength(distance);
            if light.strength(2.0 * distance) > strength / 2.0 {
                steady += strength
            } else {
                fading += strength * f64::from(distance).powi(2)
            }
        }
        let front = match lights {
            [light] if light.kind == kind::QUAD => light.first.cross(light.second).try_normalize(),
            _ => None,
        };
        // A quad's strength is its mean over all directions, which is a quarter of that straight ahead.
        let fading = if front.is_some() { fading * 4.0 } else { fading };
        Self {
            members,
            centre,
            radius: reaches.fold(0.0, f32::max) * 1.001,
            steady: steady.min(1e30) as f32,
            fading: fading.min(1e30) as f32,
            front,
        }
    }

    /// Zero only where none of its light can arrive.
    #[inline(always)]
    fn importance<S: Simd>(&self, position: Vector<S>, normal: Vector<S>, is_clear: Mask<S>) -> F32<S> {
        let towards = Vector::from(self.centre) - position;
        let closeness = (towards.dot(towards) + self.radius.powi(2).max(1e-30)).reciprocal();
        let (scale, height) = (closeness.sqrt(), normal.dot(towards));
        let cosine = (is_clear.select(height.abs(), height) + self.radius).max(0.0) * scale;
        let light = closeness.mul_add(self.fading, self.steady);
        match self.front {
            Some(front) => cosine * light * (-towards.dot(front) * scale).max(0.0),
            None => cosine * light,
        }
    }
}

/// The box around the lights' centres.
fn corners(lights: &[LightRecord]) -> (Vec3, Vec3) {
    let centres = lights.iter().map(|light| light.extent().0);
    centres
        .fold((Vec3::INFINITY, Vec3::NEG_INFINITY), |(low, high), centre| (low.min(centre), high.max(centre)))
}

impl LightClusters {
    /// Puts `lights` in the order of their clusters. `distance` is a typical one.
    pub fn new(lights: &mut [LightRecord], distance: f32) -> Self {
        let mut clusters = vec![Cluster::new(lights, 0..lights.len(), distance)];
        while clusters.len() < MOST_CLUSTERS.min(lights.len()) {
            let vagueness = |cluster: &Cluster| match cluster.members.len() {
                1 => -1.0,
                _ => {
                    f64::from(cluster.radius)
                        * f64::from(cluster.steady + cluster.fading / (distance * distance))
                }
            };
            clusters.sort_by(|a, b| vagueness(a).total_cmp(&vagueness(b)));
            let Some(Cluster { members, .. }) = clusters.pop() else { break };
            let own = &mut lights[members.clone()];
            let (low, high) = corners(own);
            let axis = (high - low).max_position();
            let place = |light: &LightRecord| light.extent().0[axis];
            own.sort_by(|a, b| place(a).total_cmp(&place(b)));
            let before = own.partition_point(|light| place(light) < low.midpoint(high)[axis]);
            let middle =
                members.start + if before == 0 || before == own.len() { own.len() / 2 } else { before };
            clusters.extend(
                [members.start..middle, middle..members.end].map(|half| Cluster::new(lights, half, distance)),
            );
        }
        clusters.sort_by_key(|cluster| cluster.members.start);
        let weights: Vec<f64> = lights.iter().map(|light| light.strength(distance)).collect();
        Self { clusters, by_power: DiscreteDistribution::new(&weights) }
    }

    /// The rays that pass through the sphere around any cluster, with a wide margin for rounding.
    #[inline(always)]
    pub fn may_be_hit<S: Simd>(&self, origin: Vector<S>, direction: Vector<S>) -> Mask<S> {
        let mut lanes = Mask::default();
        for &Cluster { centre, radius, .. } in &self.clusters {
            let towards = Vector::from(centre) - origin;
            let aside = direction.mul_add(-towards.dot(direction).max(0.0), towards);
            let reach =
                towards.abs().largest().mul_add(1e-4, centre.abs().max_element().mul_add(1e-5, radius));
            lanes |= aside.dot(aside).at_most(reach * reach);
        }
        lanes
    }

    /// A light for each point, and the chance of that choice. Light passes through where a surface
    /// `is_clear`. The chance is infinite where no light can arrive.
    #[inline(always)]
    pub fn choose<S: Simd>(
        &self,
        position: Vector<S>,
        normal: Vector<S>,
        is_clear: Mask<S>,
        bits: [U32<S>; 2],
    ) -> (U32<S>, F32<S>) {
        let (mut weights, mut total) = ([F32::default(); MOST_CLUSTERS], F32::default());
        for (weight, cluster) in weights.iter_mut().zip(&self.clusters) {
            *weight = cluster.importance(position, normal, is_clear).min(1e36);
            total += *weight;
        }
        // Each lane takes the last cluster of any weight whose stretch its number has reached.
        let (target, mut before) = (to_unit(bits[0]) * total, F32::default());
        let (mut chosen, mut own) = (U32::default(), F32::default());
        for (index, &weight) in (0..).zip(&weights[..self.clusters.len()]) {
            let reached = before.at_most(target) & weight.greater(0.0);
            (chosen, own) = (reached.select(index.into(), chosen), reached.select(weight, own));
            before += weight;
        }
        let chance = total.greater(0.0).select(own / total, f32::INFINITY.into());
        if self.clusters.len() == self.by_power.len() {
            return (chosen, chance);
        }
        let mut members = [U32::default(); 2];
        for lane in 0..S::LANES {
            let Range { start, end } = self.clusters[chosen[lane] as usize].members;
            (members[0][lane], members[1][lane]) = (start as u32, end as u32);
        }
        let light = self.by_power.sample(bits[1], members);
        (light.index, chance * light.chance)
    }
}
