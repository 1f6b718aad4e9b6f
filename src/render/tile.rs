//! One tile's camera rays, and the light that comes back along them.

use crate::camera::Projector;
use crate::film::Region;
use crate::integrator::{BATCH_PACKETS, RayCounts, Whitted};
use crate::math::Vector;
use crate::scene::View;
use crate::simd::{F32, Mask, Simd, vectorized};
use crate::world::World;

pub const TILE_SIDE: u32 = 32;

/// The top left pixel of each packet's 4x2 block, within the tile. Along this Morton curve eight
/// packets make an 8x8 bundle, and consecutive bundles are neighbours.
pub const BLOCKS: [[u8; 2]; BATCH_PACKETS] = {
    let (mut blocks, mut i) = ([[0; 2]; BATCH_PACKETS], 0);
    while i < BATCH_PACKETS as u8 {
        let x = (i >> 1 & 1) << 2 | (i >> 3 & 1) << 3 | (i >> 5 & 1) << 4;
        let y = (i & 1) << 1 | (i >> 2 & 1) << 2 | (i >> 4 & 1) << 3 | (i >> 6 & 1) << 4;
        blocks[i as usize] = [x, y];
        i += 1;
    }
    blocks
};

pub struct TileRenderer<'a, S: Simd> {
    world: &'a World,
    view: &'a View,
    projector: Projector,
    integrator: Whitted<'a, S>,
    samples: Vec<Vector<S>>,
}

impl<'a, S: Simd> TileRenderer<'a, S> {
    pub fn new(world: &'a World, view: &'a View) -> Self {
        Self {
            world,
            view,
            projector: Projector::new(view, &world.frame),
            integrator: Whitted::new(world, view),
            samples: vec![Vector::default(); BATCH_PACKETS],
        }
    }

    pub fn counts(&self) -> RayCounts {
        self.integrator.counts
    }

    /// Tests the whole tile at once, by the rays through its corners.
    fn may_show_anything(&mut self, corner: [u32; 2]) -> bool {
        let Whitted { queue, walker, .. } = &mut self.integrator;
        queue.restart(1);
        vectorized!(S, {
            let x = F32::<S>::new([0.0, 1.0, 0.0, 1.0, 0.0, 1.0, 0.0, 1.0])
                .mul_add(TILE_SIDE as f32, corner[0] as f32);
            let y = F32::<S>::new([0.0, 0.0, 1.0, 1.0, 0.0, 0.0, 1.0, 1.0])
                .mul_add(TILE_SIDE as f32, corner[1] as f32);
            let (origin, direction) = self.projector.rays([x, y]);
            // Twice, since so few rays would not be given a frustum.
            for packet in 0..2 {
                queue.push_camera(packet, !Mask::default(), origin, direction);
            }
            queue.close_bundle();
        });
        self.world.may_hit_between(walker, queue.bundles())
    }

    /// The colours of the tile at `corner`, in the order of [`BLOCKS`]. `None` if all are black.
    pub fn render(&mut self, corner: [u32; 2]) -> Option<&[Vector<S>]> {
        if !self.may_show_anything(corner) {
            let whole = Region { corner: [0, 0], size: self.view.size };
            self.integrator.counts.camera +=
                whole.overlap(Region { corner, size: [TILE_SIDE; 2] }).area() as u64;
            return None;
        }
        let queue = &mut self.integrator.queue;
        queue.restart(BATCH_PACKETS);
        self.integrator.counts.camera += vectorized!(S, {
            let across = F32::<S>::new([0.5, 1.5, 2.5, 3.5, 0.5, 1.5, 2.5, 3.5]) + corner[0] as f32;
            let down = F32::<S>::new([0.5, 0.5, 0.5, 0.5, 1.5, 1.5, 1.5, 1.5]) + corner[1] as f32;
            let mut count = 0;
            for (packet, block) in BLOCKS.iter().enumerate() {
                let (x, y) = (across + f32::from(block[0]), down + f32::from(block[1]));
                let live = x.less(self.view.size[0] as f32) & y.less(self.view.size[1] as f32);
                let (origin, direction) = self.projector.rays([x, y]);
                queue.push_camera(packet, live, origin, direction);
                self.samples[packet] = Vector::default();
                count += live.count() as u64;
            }
            count
        });
        self.integrator.run(&mut self.samples);
        Some(&self.samples)
    }
}
