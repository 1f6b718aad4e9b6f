//! Traces any combination, one ray at a time. The body's tree lists where a ray crosses operands, and
//! only those change the answer, so a thousand holes that the ray misses cost nothing.

use super::body::Body;
use super::rule::{FLUSH, Rule, is_inside};
use crate::bvh::Walker;
use crate::math::{Bundle, DEAD, ENDLESS, HitId, Query};
use crate::shape::{Crossing, Kind};
use crate::simd::{F32, LANES, Simd};

/// Working memory.
#[derive(Default)]
pub struct Sweep {
    crossings: Vec<Crossing>,
    sorted: Vec<Crossing>,
    /// Where each ray's crossings end in `sorted`.
    ends: Vec<usize>,
    fars: Vec<[f32; LANES]>,
    /// All zero between rays: infinitely far along a ray, it is outside everything.
    counts: Vec<i32>,
}

impl Sweep {
    /// `wanted` gives the lanes of each packet to trace.
    pub fn trace<S: Simd>(
        &mut self,
        body: &Body,
        rule: &Rule,
        walker: &mut Walker,
        bundles: &mut [Bundle<S>],
        query: Query,
        wanted: impl Fn(usize) -> u8,
    ) {
        // Only the crossings beyond a ray's end tell whether it ends inside a mesh.
        let has_mesh = body.shapes.iter().any(|shapes| shapes.kind == Kind::Triangle);
        self.fars.clear();
        for (index, packet) in bundles.as_flattened_mut().iter_mut().enumerate() {
            self.fars.push(*packet.far.lanes());
            packet.far = F32::new(std::array::from_fn(|lane| match packet.far[lane] {
                _ if wanted(index) >> lane & 1 == 0 => DEAD,
                far if has_mesh && far > 0.0 => ENDLESS,
                far => far * 1.001,
            }));
        }
        self.crossings.clear();
        walker.prepare(bundles, body.bounds);
        body.shapes.iter().for_each(|shapes| shapes.list_crossings(walker, bundles, &mut self.crossings));
        self.sort_by_ray(self.fars.len() * LANES);
        self.counts.resize(self.counts.len().max(rule.terms.len()), 0);

        let mut start = 0;
        for (index, packet) in bundles.as_flattened_mut().iter_mut().enumerate() {
            packet.far = F32::new(self.fars[index]);
            for (lane, &end) in (0..LANES).zip(&self.ends[index * LANES..]) {
                let crossings = &mut self.sorted[std::mem::replace(&mut start, end)..end];
                if !crossings.is_empty()
                    && let size = packet.origin.lane(lane).abs().max_element() + 1.0
                    && let Some((distance, id)) = first_boundary(rule, crossings, size, &mut self.counts)
                {
                    packet.record_lane(query, lane, distance, id);
                }
            }
        }
    }

    fn sort_by_ray(&mut self, rays: usize) {
        self.ends.clear();
        self.ends.resize(rays, 0);
        self.crossings.iter().for_each(|crossing| self.ends[crossing.ray as usize] += 1);
        let mut total = 0;
        self.ends.iter_mut().for_each(|count| total += std::mem::replace(count, total));
        self.sorted.clone_from(&self.crossings);
        for &crossing in &self.crossings {
            self.sorted[self.ends[crossing.ray as usize]] = crossing;
            self.ends[crossing.ray as usize] += 1;
        }
    }
}

/// Goes along one ray from its far end, and keeps the nearest place where the result changes.
fn first_boundary(
    rule: &Rule,
    crossings: &mut [Crossing],
    size: f32,
    counts: &mut [i32],
) -> Option<(f32, HitId)> {
    crossings
        .sort_unstable_by_key(|crossing| (crossing.distance.to_bits(), crossing.id.order, !crossing.enters));
    let operand = |crossing: &Crossing| rule.operands[crossing.id.order as usize] as usize;
    let (root, mut found) = (&rule.terms[0], None);
    for place in crossings.chunk_by(|a, b| b.distance - a.distance <= FLUSH * (size + a.distance)).rev() {
        let (inside_beyond, mut cause) = (is_inside(root, counts[0]), &place[0]);
        for (index, crossing) in place.iter().enumerate().rev() {
            // Both triangles at an edge report the one crossing.
            let same =
                |other: &Crossing| other.enters == crossing.enters && operand(other) == operand(crossing);
            if !place[index + 1..].iter().take(16).any(same) {
                let before = is_inside(root, counts[0]);
                rule.count(counts, operand(crossing), if crossing.enters { -1 } else { 1 });
                cause = if is_inside(root, counts[0]) == before { cause } else { crossing };
            }
        }
        if is_inside(root, counts[0]) != inside_beyond && cause.distance < ENDLESS {
            let cut = if cause.enters == inside_beyond { 0 } else { Kind::CUT };
            found = Some((cause.distance, HitId { primitive: cause.id.primitive | cut, ..cause.id }));
        }
    }
    for crossing in &*crossings {
        rule.count(counts, operand(crossing), -counts[operand(crossing)]);
    }
    found
}
