//! One tile's camera rays, and the light that comes back along them.

use super::layout::{BLOCKS, Layout, end_of_pass, rounds_each_sample};
use super::outline::Outliner;
use crate::film::Region;
use crate::integrator::{Paths, RayCounts, Stage, TILE_PACKETS, Tally, Transport, transport};
use crate::math::{BUNDLE_PACKETS, Vector};
use crate::sample::{Numbers, PixelPattern, pixel_keys};
use crate::scene::{Integrator, Pass, Pattern, View};
use crate::simd::{F32, Mask, Row, Simd, U32, vectorized};
use crate::world::World;
use bytemuck::Zeroable;
use std::ops::Range;

/// Samples of one block that are queued together. Their rays are nearly the same ray.
const SAMPLES_TOGETHER: usize = 16;

/// One sample of each pixel of a block.
#[derive(Clone, Copy, Default)]
pub struct Shot<S: Simd> {
    /// On the film, in pixels.
    pub point: [F32<S>; 2],
    pub live: Mask<S>,
    pub key: U32<S>,
    pub block: usize,
    pub index: u32,
}

impl<S: Simd> Shot<S> {
    /// The rays through the points, moved by `offset`.
    #[inline(always)]
    pub fn rays(&self, stage: &Stage<S>, offset: [f32; 2]) -> (Vector<S>, Vector<S>) {
        let numbers = Numbers { key: self.key, index: self.index.into(), even: stage.spreads_evenly() };
        stage.projector.rays([self.point[0] + offset[0], self.point[1] + offset[1]], numbers)
    }

    #[inline(always)]
    pub fn paths(&self) -> Paths<S> {
        Paths::start(self.block, self.index, self.key)
    }
}

pub struct TileRenderer<'a, S: Simd> {
    layout: &'a Layout,
    stage: Stage<'a, S>,
    transport: Box<dyn Transport<S>>,
    pattern: PixelPattern,
    outliner: Outliner<S>,
    shots: Vec<Shot<S>>,
    /// One pass's sums, and all the passes'.
    tally: Tally<S>,
    sums: Vec<[Row; 4]>,
}

impl<'a, S: Simd> TileRenderer<'a, S> {
    pub fn new(world: &'a World, view: &'a View, layout: &'a Layout) -> Self {
        Self {
            layout,
            stage: Stage::new(world, view),
            transport: transport(view),
            pattern: PixelPattern::new(view),
            outliner: Outliner::default(),
            shots: vec![Shot::default(); TILE_PACKETS],
            tally: Tally::default(),
            sums: vec![Zeroable::zeroed(); layout.packets()],
        }
    }

    pub fn counts(&self) -> RayCounts {
        self.stage.counts
    }

    /// The sums of some whole passes over the tile at `corner`, in the order of [`BLOCKS`]; or none
    /// at all if they are all zero. `None` if `goes_on` says no between two passes.
    pub fn render(
        &mut self,
        corner: [u32; 2],
        samples: Range<u32>,
        goes_on: &dyn Fn() -> bool,
    ) -> Option<&[[Row; 4]]> {
        let view = self.stage.view;
        if !self.may_show_anything(corner) {
            let (whole, tile) =
                (Region { corner: [0, 0], size: view.size }, Region { corner, size: [self.layout.side; 2] });
            self.stage.counts.camera += (whole.overlap(tile).area() * samples.len()) as u64;
            return Some(&[]);
        }
        let mut first = samples.start;
        while first < samples.end {
            (first == samples.start || goes_on()).then_some(())?;
            let end = end_of_pass(view, first);
            self.expose(corner, first..end);
            self.collect(first == samples.start);
            first = end;
        }
        Some(&self.sums)
    }

    /// Tests the whole tile at once, by the rays through its corners.
    fn may_show_anything(&mut self, corner: [u32; 2]) -> bool {
        let Stage { world, view, projector, queue, workspace, .. } = &mut self.stage;
        let shows_sky = !world.sky.is_black() && !view.transparent;
        if shows_sky || !projector.is_convex() || view.edges.is_some() || view.pass == Pass::Cost {
            return true;
        }
        queue.reserve(BUNDLE_PACKETS);
        vectorized!(S, {
            let (side, numbers) =
                (self.layout.side as f32, Numbers { key: U32::default(), index: U32::default(), even: true });
            let x = F32::<S>::new([0.0, 1.0, 0.0, 1.0, 0.0, 1.0, 0.0, 1.0]).mul_add(side, corner[0] as f32);
            let y = F32::<S>::new([0.0, 0.0, 1.0, 1.0, 0.0, 0.0, 1.0, 1.0]).mul_add(side, corner[1] as f32);
            // Twice, since so few rays would not be given a frustum.
            for _ in 0..2 {
                queue.push_camera(!Mask::default(), projector.rays([x, y], numbers), &Paths::default());
            }
            queue.close_bundle();
        });
        let may_hit = world.may_hit_between(workspace, queue.bundles());
        queue.clear();
        may_hit
    }

    /// Adds one pass to the tally. Camera rays refill the queue as its paths end.
    fn expose(&mut self, corner: [u32; 2], samples: Range<u32>) {
        let (blocks, mut count) = (self.layout.packets(), 0);
        let enough = if self.stage.view.integrator == Integrator::PathTracer {
            2 * TILE_PACKETS
        } else {
            TILE_PACKETS
        };
        for first in samples.clone().step_by(SAMPLES_TOGETHER) {
            for block in 0..blocks {
                for index in first..samples.end.min(first + SAMPLES_TOGETHER as u32) {
                    (self.shots[count].block, self.shots[count].index) = (block, index);
                    count += 1;
                    if count == TILE_PACKETS {
                        self.shoot(corner, std::mem::take(&mut count));
                    }
                    while count == 0 && self.stage.queue.packets().len() >= enough {
                        self.transport.advance(&mut self.stage, &mut self.tally);
                    }
                }
            }
        }
        self.shoot(corner, count);
        while !self.stage.queue.is_empty() {
            self.transport.advance(&mut self.stage, &mut self.tally);
        }
    }

    /// Queues the first `count` shots.
    fn shoot(&mut self, corner: [u32; 2], count: usize) {
        let (view, shots, stage) = (self.stage.view, &mut self.shots[..count], &mut self.stage);
        let is_random = stage.needs_keys() || self.pattern.pattern != Pattern::Center;
        vectorized!(S, {
            let across = U32::<S>::new([0, 1, 2, 3, 0, 1, 2, 3]) + corner[0];
            let down = U32::<S>::new([0, 0, 0, 0, 1, 1, 1, 1]) + corner[1];
            for shot in &mut *shots {
                let block = BLOCKS[shot.block % TILE_PACKETS];
                let (x, y, mut offsets) =
                    (across + u32::from(block[0]), down + u32::from(block[1]), [0.5.into(); 2]);
                if is_random {
                    shot.key = pixel_keys(view.seed, x, y);
                    offsets = self.pattern.offsets(shot.key, shot.index);
                }
                shot.point = [x.to_float() + offsets[0], y.to_float() + offsets[1]];
                shot.live = x.less(view.size[0]) & y.less(view.size[1]);
            }
        });
        if let Some(edges) = view.edges.filter(|_| view.pass == Pass::Colour) {
            self.outliner.draw(edges, stage, shots, &mut self.tally);
        }
        stage.queue.reserve(count);
        vectorized!(S, {
            for shot in &*shots {
                let rays = shot.rays(stage, [-0.0; 2]);
                stage.queue.push_camera(shot.live, rays, &shot.paths());
                stage.counts.camera += shot.live.count() as u64;
            }
            stage.queue.close_bundle();
        });
    }

    /// Moves the tally into the sums.
    fn collect(&mut self, is_first: bool) {
        let view = self.stage.view;
        let steps = view
            .cartoon
            .filter(|_| rounds_each_sample(view) && view.pass == Pass::Colour)
            .map(|levels| levels as f32 - 1.0);
        vectorized!(S, {
            for (sums, tally) in self.sums.iter_mut().zip(self.tally.0.iter_mut()) {
                for (channel, (sum, tally)) in sums.iter_mut().zip(tally).enumerate() {
                    let mut value = std::mem::replace(tally, 0.0.into());
                    if let Some(steps) = steps.filter(|_| channel < 3) {
                        value = value.clamp(0.0, 1.0).mul_add(steps, 0.5).floor() / steps;
                    }
                    *sum = if is_first { value } else { value + *sum }.into();
                }
            }
        });
    }
}
