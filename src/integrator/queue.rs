//! A batch of rays, each with the path that it continues.

use crate::bsdf::MediumStack;
use crate::film::SampleIds;
use crate::sampling::Sampler;
use octaray_core::math::{BUNDLE_RAYS, DEAD, ENDLESS, FROM_CAMERA, RayPacket, Vector, bundle_packets};
use octaray_core::simd::{F32, Mask, Simd, U32};

/// What each lane of a packet carries from one bounce to the next.
#[derive(Clone, Copy, Default)]
pub struct PathState<S: Simd> {
    /// How much of the light that arrives along the ray reaches the film.
    pub throughput: Vector<S>,
    /// In the ray tracer, the light that the sample has gathered on the way here.
    pub gathered: F32<S>,
    pub samples: SampleIds<S>,
    /// Kept only by a queue that `carries_history`.
    pub history: PathHistory<S>,
}

#[derive(Clone, Copy, Default)]
pub struct PathHistory<S: Simd> {
    /// For random numbers.
    pub key: U32<S>,
    /// The surfaces that it has scattered from. The ray tracer counts them only if there is glass.
    pub depth: F32<S>,
    /// The pdf with which its direction was chosen. Zero if there was no other.
    pub pdf: F32<S>,
    /// In the ray tracer, the branches that it may still split into.
    pub branches: F32<S>,
    pub media: MediumStack<S>,
}

impl<S: Simd> PathState<S> {
    #[inline(always)]
    pub fn start(samples: SampleIds<S>, key: U32<S>) -> Self {
        Self {
            throughput: 1.0.into(),
            gathered: F32::default(),
            samples,
            history: PathHistory { key, ..PathHistory::default() },
        }
    }

    #[inline(always)]
    pub fn sampler(&self, even: bool) -> Sampler<S> {
        Sampler { key: self.history.key, index: self.samples.indices(), even }
    }
}

#[derive(Default)]
pub struct RayQueue<S: Simd> {
    packets: Vec<RayPacket<S>>,
    pub paths: Vec<PathState<S>>,
    /// Lanes in use, counting idle ones that pad a bundle.
    length: usize,
    carries_history: bool,
}

impl<S: Simd> RayQueue<S> {
    pub fn new(carries_history: bool) -> Self {
        Self { carries_history, ..Self::default() }
    }

    #[inline(always)]
    pub fn carries_history(&self) -> bool {
        self.carries_history
    }

    pub fn clear(&mut self) {
        self.length = 0;
    }

    /// Makes room for this many more packets.
    pub fn reserve(&mut self, packets: usize) {
        let packets = ((self.length + packets * S::LANES).div_ceil(BUNDLE_RAYS) + 1) * bundle_packets::<S>();
        if self.packets.len() < packets {
            self.packets.resize(packets, RayPacket::idle());
            self.paths.resize(packets, PathState::default());
        }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    #[inline(always)]
    fn packet_count(&self) -> usize {
        self.length.div_ceil(BUNDLE_RAYS) * bundle_packets::<S>()
    }

    #[inline(always)]
    pub fn packets_mut(&mut self) -> &mut [RayPacket<S>] {
        let count = self.packet_count();
        &mut self.packets[..count]
    }

    #[inline(always)]
    pub fn packets(&self) -> &[RayPacket<S>] {
        &self.packets[..self.packet_count()]
    }

    /// The packets, with their paths to change.
    #[inline(always)]
    pub fn parts(&mut self) -> (&[RayPacket<S>], &mut [PathState<S>]) {
        (&self.packets[..self.packet_count()], &mut self.paths)
    }

    /// Appends a packet of camera rays as it is. The queue must hold only whole packets.
    #[inline(always)]
    pub fn push_camera(
        &mut self,
        live: Mask<S>,
        (origin, direction): (Vector<S>, Vector<S>),
        paths: &PathState<S>,
    ) {
        let index = self.length / S::LANES;
        self.packets[index].aim(FROM_CAMERA.into(), origin, direction, ENDLESS.into(), live);
        let place = &mut self.paths[index];
        (place.throughput, place.gathered, place.samples) = (paths.throughput, paths.gathered, paths.samples);
        if self.carries_history {
            place.history = paths.history;
        }
        self.length += S::LANES;
    }

    /// Appends the `live` lanes, leaving no gaps.
    #[inline(always)]
    pub fn push(
        &mut self,
        live: Mask<S>,
        source: U32<S>,
        (origin, direction): (Vector<S>, Vector<S>),
        paths: &PathState<S>,
    ) {
        let (index, filled) = (self.length / S::LANES, (self.length % S::LANES) as u32);
        let lanes = U32::<S>::lane_numbers();
        let spill =
            Spill { order: U32::packing(live.bits()).permute(lanes - filled), free: !lanes.less(filled) };
        let [here, next, ..] = &mut self.packets[index..] else { unreachable!("room was made") };
        let [these, following, ..] = &mut self.paths[index..] else { unreachable!("room was made") };
        for axis in 0..3 {
            spill.floats(origin[axis], &mut here.origin[axis], &mut next.origin[axis]);
            spill.floats(direction[axis], &mut here.direction[axis], &mut next.direction[axis]);
            spill.floats(
                paths.throughput[axis],
                &mut these.throughput[axis],
                &mut following.throughput[axis],
            );
        }
        spill.floats(paths.gathered, &mut these.gathered, &mut following.gathered);
        spill.integers(paths.samples.0, &mut these.samples.0, &mut following.samples.0);
        spill.integers(source, &mut here.source, &mut next.source);
        if self.carries_history {
            let (history, these, following) = (&paths.history, &mut these.history, &mut following.history);
            spill.integers(history.key, &mut these.key, &mut following.key);
            spill.floats(history.depth, &mut these.depth, &mut following.depth);
            spill.floats(history.branches, &mut these.branches, &mut following.branches);
            spill.floats(history.pdf, &mut these.pdf, &mut following.pdf);
            for half in 0..2 {
                spill.integers(history.media.0[half], &mut these.media.0[half], &mut following.media.0[half]);
            }
        }
        let end = filled + live.count() as u32;
        here.far = lanes.less(end).select(F32::splat(ENDLESS), DEAD.into());
        next.far = (lanes + S::LANES as u32).less(end).select(F32::splat(ENDLESS), DEAD.into());
        self.length += live.count();
    }

    /// Readies the queue for `count` rays from one bundle. If most of it survives, it stays one
    /// bundle, since its rays may still travel together.
    #[inline(always)]
    pub fn expect(&mut self, count: usize) {
        if count > BUNDLE_RAYS / 2 && self.length % BUNDLE_RAYS + count > BUNDLE_RAYS {
            self.close_bundle();
        }
    }

    /// Pads the last bundle with idle lanes. This must precede a trace.
    #[inline(always)]
    pub fn close_bundle(&mut self) {
        let end = self.length.next_multiple_of(BUNDLE_RAYS);
        for packet in &mut self.packets[self.length.div_ceil(S::LANES)..end / S::LANES] {
            packet.far = DEAD.into();
        }
        self.length = end;
    }
}

/// Packs live lanes in after a packet's filled ones; those that do not fit start the next packet.
struct Spill<S: Simd> {
    order: U32<S>,
    free: Mask<S>,
}

impl<S: Simd> Spill<S> {
    #[inline(always)]
    fn floats(&self, values: F32<S>, here: &mut F32<S>, next: &mut F32<S>) {
        *next = values.permute(self.order);
        self.free.set(here, *next);
    }

    #[inline(always)]
    fn integers(&self, values: U32<S>, here: &mut U32<S>, next: &mut U32<S>) {
        *next = values.permute(self.order);
        self.free.set(here, *next);
    }
}
