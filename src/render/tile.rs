//! One tile's camera rays, and the light that comes back along them.

use super::camera_sample::CameraSample;
use super::outline::Outliner;
use crate::film::{BLOCKS, BlockSums, Channels, FilmTile, TILE_PIXELS, TileLayout, end_of_pass};
use crate::image::Region;
use crate::integrator::{PathState, RayCounts, Wavefront, WavefrontIntegrator, integrator};
use crate::sampling::{PixelPattern, Sampler, pixel_keys};
use crate::scene::{Integrator, Pass, Pattern, View};
use crate::world::World;
use octaray_core::math::bundle_packets;
use octaray_core::simd::{F32, MOST_LANES, Mask, ROW_WIDTH, Simd, U32, vectorized};
use std::ops::Range;

/// Samples of one block that are queued together. Their rays are nearly the same ray.
const SAMPLES_TOGETHER: usize = 16;

pub struct TileRenderer<'a, S: Simd> {
    layout: &'a TileLayout,
    wavefront: Wavefront<'a, S>,
    integrator: Box<dyn WavefrontIntegrator<S>>,
    pattern: PixelPattern,
    outliner: Outliner<S>,
    camera_samples: Vec<CameraSample<S>>,
    film: FilmTile<'a, S>,
}

impl<'a, S: Simd> TileRenderer<'a, S> {
    pub fn new(world: &'a World, view: &'a View, layout: &'a TileLayout, channels: &'a Channels) -> Self {
        Self {
            layout,
            wavefront: Wavefront::new(world, view),
            integrator: integrator(view),
            pattern: PixelPattern::new(view),
            outliner: Outliner::default(),
            camera_samples: vec![CameraSample::default(); TILE_PIXELS / S::LANES],
            film: FilmTile::new(view, layout, channels, world.environment.shows_map()),
        }
    }

    pub fn counts(&self) -> RayCounts {
        self.wavefront.counts
    }

    /// The sums of some whole passes over the tile at `corner`, in the order of [`BLOCKS`]; or none
    /// at all if they are all zero. `None` if `goes_on` says no between two passes.
    pub fn render(
        &mut self,
        corner: [u32; 2],
        samples: Range<u32>,
        goes_on: &dyn Fn() -> bool,
    ) -> Option<&[BlockSums]> {
        let view = self.wavefront.view;
        if !self.may_show_anything(corner) {
            let (whole, tile) =
                (Region { corner: [0, 0], size: view.size }, Region { corner, size: [self.layout.side; 2] });
            self.wavefront.counts.camera += (whole.overlap(tile).area() * samples.len()) as u64;
            return Some(&[]);
        }
        self.wavefront.corner = corner;
        let mut first = samples.start;
        while first < samples.end {
            (first == samples.start || goes_on()).then_some(())?;
            let end = end_of_pass(view, first);
            self.expose(corner, first..end);
            self.film.end_pass(first == samples.start);
            first = end;
        }
        Some(self.film.sums())
    }

    /// Tests the whole tile at once, by the rays through its corners.
    fn may_show_anything(&mut self, corner: [u32; 2]) -> bool {
        let Wavefront { environment, view, camera, queue, tracer, .. } = &mut self.wavefront;
        let shows_environment = environment.shows() && (!view.transparent || environment.floor.is_some());
        if shows_environment || !camera.is_convex() || view.edges.is_some() || view.pass == Pass::Cost {
            return true;
        }
        queue.reserve(bundle_packets::<S>());
        vectorized!(S, {
            let (side, sampler) =
                (self.layout.side as f32, Sampler { key: U32::default(), index: U32::default(), even: true });
            let x = F32::<S>::new([0.0, 1.0, 0.0, 1.0, 0.0, 1.0, 0.0, 1.0]).mul_add(side, corner[0] as f32);
            let y = F32::<S>::new([0.0, 0.0, 1.0, 1.0, 0.0, 0.0, 1.0, 1.0]).mul_add(side, corner[1] as f32);
            // Sixteen rays, since fewer would not be given a frustum.
            for _ in 0..MOST_LANES / S::LANES {
                queue.push_camera(!Mask::default(), camera.rays([x, y], sampler), &PathState::default());
            }
            queue.close_bundle();
        });
        let may_hit = tracer.may_hit_between(queue.packets_mut());
        queue.clear();
        may_hit
    }

    /// Adds one pass to the film. Camera rays refill the queue as its paths end.
    fn expose(&mut self, corner: [u32; 2], samples: Range<u32>) {
        let (blocks, mut count) = (self.layout.blocks() * ROW_WIDTH / S::LANES, 0);
        let enough = if self.wavefront.view.integrator == Integrator::PathTracer {
            2 * self.camera_samples.len()
        } else {
            self.camera_samples.len()
        };
        for first in samples.clone().step_by(SAMPLES_TOGETHER) {
            for block in 0..blocks {
                for index in first..samples.end.min(first + SAMPLES_TOGETHER as u32) {
                    (self.camera_samples[count].block, self.camera_samples[count].index) = (block, index);
                    count += 1;
                    if count == self.camera_samples.len() {
                        self.shoot(corner, std::mem::take(&mut count));
                    }
                    while count == 0 && self.wavefront.queue.packets().len() >= enough {
                        self.integrator.advance(&mut self.wavefront, &mut self.film);
                    }
                }
            }
        }
        self.shoot(corner, count);
        while !self.wavefront.queue.is_empty() {
            self.integrator.advance(&mut self.wavefront, &mut self.film);
        }
    }

    /// Queues the first `count` camera samples.
    fn shoot(&mut self, corner: [u32; 2], count: usize) {
        let (view, camera_samples, wavefront) =
            (self.wavefront.view, &mut self.camera_samples[..count], &mut self.wavefront);
        let is_random = wavefront.needs_keys() || self.pattern.pattern != Pattern::Center;
        vectorized!(S, {
            let across = (U32::<S>::lane_numbers() & 3) + corner[0];
            let down = (U32::<S>::lane_numbers() >> 2) + corner[1];
            for sample in &mut *camera_samples {
                let block = BLOCKS[sample.block * S::LANES / ROW_WIDTH];
                let (x, y, mut offsets) =
                    (across + u32::from(block[0]), down + u32::from(block[1]), [0.5.into(); 2]);
                if is_random {
                    sample.key = pixel_keys(view.seed, x, y);
                    offsets = self.pattern.offsets(sample.key, sample.index);
                }
                sample.point = [x.to_float() + offsets[0], y.to_float() + offsets[1]];
                sample.live = x.less(view.size[0]) & y.less(view.size[1]);
            }
        });
        if let Some(edges) = view.edges.filter(|_| view.pass == Pass::Colour) {
            self.outliner.draw(edges, wavefront, camera_samples, &mut self.film);
        }
        wavefront.queue.reserve(count);
        vectorized!(S, {
            for sample in &*camera_samples {
                let rays = sample.rays(wavefront, [-0.0; 2]);
                wavefront.queue.push_camera(sample.live, rays, &sample.paths());
                wavefront.counts.camera += sample.live.count() as u64;
            }
            wavefront.queue.close_bundle();
        });
    }
}
