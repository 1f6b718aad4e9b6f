//! Traces any combination, one ray at a time. The BVH lists where a ray crosses operands, and
//! only those change the answer, so a thousand holes that the ray misses cost nothing.

use crate::accel::blas::Blas;
use crate::accel::csg_tree::{CsgTree, FLUSH, NodeState};
use crate::bvh::Traverser;
use crate::math::{DEAD, ENDLESS, HitId, Query, RayPacket};
use crate::shape::{Crossing, Crossings, ShapeKind};
use crate::simd::{F32, LaneBits, Simd};
use std::ops::Range;

/// Rays that have more crossings than this between them are taken in turns.
const MOST_CROSSINGS: usize = 1 << 19;

/// Working memory.
#[derive(Default)]
pub struct Sweep {
    crossings: Crossings,
    sorted: Vec<Crossing>,
    /// Where each ray's crossings end in `sorted`.
    ends: Vec<usize>,
    fars: Vec<f32>,
    /// All zero between rays: infinitely far along a ray, it is outside everything.
    states: Vec<NodeState>,
}

pub struct SweepJob<'a> {
    pub blas: &'a Blas,
    pub csg: &'a CsgTree,
    pub query: Query,
    /// The lanes of each packet to trace.
    pub wanted: &'a [LaneBits],
    /// For each ray, what bounds the numbers that its crossings come from.
    pub size: &'a dyn Fn(usize) -> f32,
}

impl Sweep {
    pub fn trace<S: Simd>(
        &mut self,
        job: &SweepJob,
        traverser: &mut Traverser,
        packets: &mut [RayPacket<S>],
    ) {
        self.states.resize(self.states.len().max(job.csg.nodes.len()), NodeState::default());
        self.trace_some(job, traverser, packets, 0..job.wanted.len() * S::LANES);
    }

    fn trace_some<S: Simd>(
        &mut self,
        job: &SweepJob,
        traverser: &mut Traverser,
        packets: &mut [RayPacket<S>],
        rays: Range<usize>,
    ) {
        // Only the crossings beyond a ray's end tell whether it ends inside a mesh.
        let has_mesh = job.blas.shapes.iter().any(|shapes| shapes.kind == ShapeKind::Triangle);
        self.fars.clear();
        for (index, packet) in packets.iter_mut().enumerate() {
            self.fars.extend(packet.far.lanes());
            packet.far = F32::from_fn(|lane| match packet.far[lane] {
                _ if job.wanted[index] >> lane & 1 == 0 || !rays.contains(&(index * S::LANES + lane)) => DEAD,
                _ if has_mesh => ENDLESS,
                far => far * 1.001,
            });
        }
        let most = if rays.len() > 1 { MOST_CROSSINGS } else { usize::MAX };
        job.blas.list_crossings(traverser, packets, &mut self.crossings, most);
        packets
            .iter_mut()
            .zip(self.fars.chunks(S::LANES))
            .for_each(|(packet, far)| packet.far = F32::load(far));
        if self.crossings.count > most {
            let each = (rays.len() / (2 * self.crossings.count.div_ceil(most))).max(1);
            for first in rays.clone().step_by(each) {
                self.trace_some(job, traverser, packets, first..rays.end.min(first + each));
            }
            return;
        }

        self.sort_by_ray(rays.end);
        let mut start = 0;
        for ray in rays {
            let crossings = &mut self.sorted[std::mem::replace(&mut start, self.ends[ray])..self.ends[ray]];
            if !crossings.is_empty()
                && let Some((distance, id)) =
                    first_boundary(job.csg, crossings, (job.size)(ray), &mut self.states)
            {
                packets[ray / S::LANES].record_lane(job.query, ray % S::LANES, distance, id);
            }
        }
    }

    fn sort_by_ray(&mut self, rays: usize) {
        self.ends.clear();
        self.ends.resize(rays, 0);
        self.crossings.list.iter().for_each(|crossing| self.ends[crossing.ray as usize] += 1);
        let mut total = 0;
        self.ends.iter_mut().for_each(|count| total += std::mem::replace(count, total));
        self.sorted.clone_from(&self.crossings.list);
        for &crossing in &self.crossings.list {
            self.sorted[self.ends[crossing.ray as usize]] = crossing;
            self.ends[crossing.ray as usize] += 1;
        }
    }
}

/// Cuts the crossings at one place in two, in the middle of the first operand that is both entered
/// and left there, so that what lies inside that one counts.
fn split_inside_thin(place: &[Crossing], operand: impl Fn(&Crossing) -> usize) -> [&[Crossing]; 2] {
    let middle =
        place.iter().enumerate().take(16).filter(|(_, entry)| entry.enters).find_map(|(index, entry)| {
            let exit = place[index + 1..]
                .iter()
                .take(16)
                .find(|exit| !exit.enters && operand(exit) == operand(entry))?;
            Some(entry.distance.midpoint(exit.distance))
        });
    let is_before = |crossing: &Crossing| {
        middle.is_some_and(|middle| (crossing.distance, !crossing.enters) < (middle, true))
    };
    place.split_at(place.partition_point(is_before)).into()
}

/// Goes along one ray from its far end, and keeps the nearest place where the result changes.
fn first_boundary(
    csg: &CsgTree,
    crossings: &mut [Crossing],
    size: f32,
    states: &mut [NodeState],
) -> Option<(f32, HitId)> {
    crossings
        .sort_unstable_by_key(|crossing| (crossing.distance.to_bits(), !crossing.enters, crossing.id.order));
    let operand = |crossing: &Crossing| csg.operands[crossing.id.order as usize] as usize;
    let (root, mut found) = (&csg.nodes[0], None);
    let places = crossings.chunk_by(|a, b| b.distance - a.distance <= FLUSH * (size + a.distance));
    for place in
        places.flat_map(|place| split_inside_thin(place, operand)).filter(|place| !place.is_empty()).rev()
    {
        let (inside_beyond, mut cause) = (states[0].is_inside(root), &place[0]);
        for (index, crossing) in place.iter().enumerate().rev() {
            // Both triangles at an edge report the one crossing.
            let same =
                |other: &Crossing| other.enters == crossing.enters && operand(other) == operand(crossing);
            if !place[index + 1..].iter().take(16).any(same) {
                let before = states[0].is_inside(root);
                csg.cross(states, operand(crossing), if crossing.enters { -1 } else { 1 });
                cause = if states[0].is_inside(root) == before { cause } else { crossing };
            }
        }
        if states[0].is_inside(root) != inside_beyond && cause.distance < ENDLESS {
            let cut = if cause.enters == inside_beyond { 0 } else { ShapeKind::CUT };
            found = Some((cause.distance, HitId { primitive: cause.id.primitive | cut, ..cause.id }));
        }
    }
    for crossing in &*crossings {
        csg.cross(states, operand(crossing), -states[operand(crossing)].winding());
    }
    found
}
