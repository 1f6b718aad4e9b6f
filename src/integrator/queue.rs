//! A batch of rays, each with the path that it continues.

use crate::math::{BUNDLE_PACKETS, BUNDLE_RAYS, Bundle, DEAD, ENDLESS, MISS, RayPacket, Vector};
use crate::simd::{F32, LANES, Mask, Simd, U32};

/// Packets of camera rays in a batch.
pub const BATCH_PACKETS: usize = 128;

#[derive(Clone, Copy)]
pub struct Paths<S: Simd> {
    /// How much of the light that arrives along the ray reaches the film.
    pub weight: Vector<S>,
    /// Which of the batch's samples it goes to.
    pub sample: U32<S>,
}

pub struct Queue<S: Simd> {
    bundles: Vec<Bundle<S>>,
    pub paths: Vec<Paths<S>>,
    /// Lanes in use, counting idle ones that pad a bundle.
    length: usize,
}

impl<S: Simd> Default for Queue<S> {
    fn default() -> Self {
        Self { bundles: Vec::new(), paths: Vec::new(), length: 0 }
    }
}

impl<S: Simd> Queue<S> {
    /// Empties the queue, and makes room for `packets`.
    pub fn restart(&mut self, packets: usize) {
        self.length = 0;
        let bundles = packets.div_ceil(BUNDLE_PACKETS) + 1;
        if self.bundles.len() < bundles {
            self.bundles.resize(bundles, [RayPacket::idle(); BUNDLE_PACKETS]);
            let idle = Paths { weight: Vector::default(), sample: U32::default() };
            self.paths.resize(bundles * BUNDLE_PACKETS, idle);
        }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    #[inline(always)]
    pub fn bundles(&mut self) -> &mut [Bundle<S>] {
        &mut self.bundles[..self.length.div_ceil(BUNDLE_RAYS)]
    }

    #[inline(always)]
    pub fn packets(&self) -> &[RayPacket<S>] {
        self.bundles[..self.length.div_ceil(BUNDLE_RAYS)].as_flattened()
    }

    /// Appends a packet of camera rays as it is. The first is for samples `8 * packet` onwards.
    #[inline(always)]
    pub fn push_camera(&mut self, packet: usize, live: Mask<S>, origin: Vector<S>, direction: Vector<S>) {
        let index = self.length / LANES;
        self.bundles.as_flattened_mut()[index].aim(MISS.into(), origin, direction, ENDLESS.into(), live);
        self.paths[index] =
            Paths { weight: 1.0.into(), sample: U32::lane_numbers() + (packet * LANES) as u32 };
        self.length += LANES;
    }

    /// Appends the `live` lanes, leaving no gaps.
    #[inline(always)]
    pub fn push(
        &mut self,
        live: Mask<S>,
        leaves: U32<S>,
        origin: Vector<S>,
        direction: Vector<S>,
        paths: Paths<S>,
    ) {
        let (index, filled) = (self.length / LANES, (self.length % LANES) as u32);
        let lanes = U32::<S>::lane_numbers();
        let spill =
            Spill { order: U32::packing(live.bits()).permute(lanes - filled), free: !lanes.less(filled) };
        let [here, next, ..] = &mut self.bundles.as_flattened_mut()[index..] else {
            unreachable!("room was made")
        };
        let [these, following, ..] = &mut self.paths[index..] else { unreachable!("room was made") };
        for axis in 0..3 {
            (here.origin[axis], next.origin[axis]) = spill.place(here.origin[axis], origin[axis]);
            (here.direction[axis], next.direction[axis]) = spill.place(here.direction[axis], direction[axis]);
            (these.weight[axis], following.weight[axis]) =
                spill.place(these.weight[axis], paths.weight[axis]);
        }
        (these.sample, following.sample) = spill.place_integers(these.sample, paths.sample);
        (here.leaves, next.leaves) = spill.place_integers(here.leaves, leaves);
        let end = filled + live.count() as u32;
        here.far = lanes.less(end).select(F32::splat(ENDLESS), DEAD.into());
        next.far = (lanes + LANES as u32).less(end).select(F32::splat(ENDLESS), DEAD.into());
        self.length += live.count();
    }

    /// Whether `count` more rays would spill into another bundle.
    #[inline(always)]
    pub fn would_straddle(&self, count: usize) -> bool {
        self.length % BUNDLE_RAYS + count > BUNDLE_RAYS
    }

    /// Pads the last bundle with idle lanes. This must precede a trace.
    #[inline(always)]
    pub fn close_bundle(&mut self) {
        let end = self.length.next_multiple_of(BUNDLE_RAYS);
        for packet in &mut self.bundles.as_flattened_mut()[self.length.div_ceil(LANES)..end / LANES] {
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
    fn place(&self, mut present: F32<S>, new: F32<S>) -> (F32<S>, F32<S>) {
        let rotated = new.permute(self.order);
        self.free.set(&mut present, rotated);
        (present, rotated)
    }

    #[inline(always)]
    fn place_integers(&self, present: U32<S>, new: U32<S>) -> (U32<S>, U32<S>) {
        let (here, next) = self.place(present.as_float(), new.as_float());
        (here.to_bits(), next.to_bits())
    }
}
