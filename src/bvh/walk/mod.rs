//! Walks a tree with a batch of rays. Rays that travel together go down as a bundle, for as long
//! as enough of them agree; the others, and the bundle's strays, go down in a stream.

mod bundle;
mod frustum;
mod slab;
mod stream;

pub use bundle::{live_packets, packet_flags};
pub use frustum::Frustum;
pub use stream::Cursor;

use super::tree::{Leaf, Tree};
use crate::math::{BUNDLE_RAYS, Bundle, Query, RayPacket};
use crate::simd::{LANES, Simd, set_bits, vectorized};
use bundle::BundleWalk;
use glam::Vec3;
use stream::Stream;

/// The primitives under a tree.
pub trait Leaves<S: Simd> {
    /// Tests the rays in the bit set `rays` against one leaf.
    fn meet_bundle(&mut self, leaf: Leaf, bundle: &mut Bundle<S>, rays: u64, frustum: Option<&Frustum>);

    /// Tests each cursor's ray against that cursor's leaf.
    fn meet_each(&mut self, cursors: &[Cursor], packets: &mut [RayPacket<S>]);

    /// Whether there are so few that a stream never pays.
    fn are_few(&self) -> bool;
}

/// What walks have visited. Counting is off unless a [`Walker`] has one of these.
#[derive(Clone, Debug, Default)]
pub struct Visits {
    pub nodes: u64,
    pub primitives: u64,
    /// Lanes of the box and shape tests that held a live ray and a real box or shape.
    pub busy_lanes: u64,
    pub lanes: u64,
    /// Nodes and leaves visited by each ray of the batch.
    pub per_ray: Vec<u32>,
}

impl Visits {
    fn count_ray(&mut self, ray: usize, leaf: Option<Leaf>) {
        self.per_ray.resize(self.per_ray.len().max(ray + 1), 0);
        self.per_ray[ray] += 1;
        match leaf {
            Some(leaf) => self.primitives += leaf.count as u64,
            None => self.nodes += 1,
        }
    }

    fn count_lanes(&mut self, busy: usize, registers: usize) {
        self.busy_lanes += busy as u64;
        self.lanes += (registers * LANES) as u64;
    }

    #[cold]
    fn count_bundle(&mut self, first_ray: usize, rays: u64, leaf: Option<Leaf>) {
        set_bits(rays).for_each(|ray| self.count_ray(first_ray + ray, leaf));
        self.count_lanes(rays.count_ones() as usize, bundle::live_packets(rays));
    }
}

/// One thread's working memory for walks.
#[derive(Default)]
pub struct Walker {
    frusta: Vec<Option<Frustum>>,
    bundle: BundleWalk,
    stream: Stream,
    pub visits: Option<Visits>,
}

impl Walker {
    /// Readies rays for walks through any trees inside `bounds`.
    pub fn prepare<S: Simd>(&mut self, bundles: &mut [Bundle<S>], bounds: [Vec3; 2]) {
        self.frusta.clear();
        vectorized!(S, {
            for bundle in bundles {
                let count = bundle::live_rays(bundle).count_ones() as usize;
                self.frusta.push(if count > 0 { Frustum::prepare(bundle, count, bounds) } else { None });
            }
        });
    }

    /// Takes the prepared rays to every leaf that they may hit.
    pub fn walk<S: Simd>(
        &mut self,
        tree: &Tree,
        leaves: &mut dyn Leaves<S>,
        bundles: &mut [Bundle<S>],
        query: Query,
    ) {
        let Self { frusta, bundle: walk, stream, visits } = self;
        let few = leaves.are_few();
        stream.start(tree);
        vectorized!(S, {
            for (index, frustum) in frusta.iter().enumerate() {
                let (bundle, first_ray) = (&mut bundles[index], index * BUNDLE_RAYS);
                let rays = bundle::live_rays(bundle);
                if rays == 0 {
                    continue;
                }
                if frustum.is_none() && !few {
                    stream.admit_at_root(first_ray, rays);
                } else {
                    let job = bundle::Job { tree, frustum: frustum.as_ref(), few, first_ray };
                    walk.run(&job, bundle, rays, leaves, visits);
                    if walk.strays().is_empty() {
                        continue;
                    }
                    stream.admit(first_ray, bundle::live_rays(bundle), walk.strays());
                }
                if stream.is_full() {
                    stream.run(tree, leaves, bundles.as_flattened_mut(), query, visits);
                }
            }
            stream.run(tree, leaves, bundles.as_flattened_mut(), query, visits);
        });
    }
}
