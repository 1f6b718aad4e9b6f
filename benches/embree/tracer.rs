//! Embree behind octaray's two queries.

use crate::bindings::*;
use octaray::glam::Vec3;
use octaray::{Hit, Primitive, Ray, Tracer};
use rayon::prelude::*;

pub struct Device(Handle);

impl Device {
    pub fn new() -> Self {
        // SAFETY: the configuration is a C string.
        Self(unsafe { rtcNewDevice(c"frequency_level=simd512".as_ptr()) })
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: the handle is live, and scenes keep their own reference.
        unsafe { rtcReleaseDevice(self.0) }
    }
}

pub struct Embree(Handle);

// SAFETY: Embree allows a committed scene to be queried from many threads.
unsafe impl Sync for Embree {}

impl Embree {
    /// `quality` is 0 for the Morton builder, 1 for SAH and 2 for SAH with spatial splits.
    pub fn new(device: &Device, primitives: &[Primitive], quality: u32) -> Self {
        let (mut corners, mut spheres) = (Vec::new(), Vec::new());
        for primitive in primitives {
            match primitive {
                Primitive::Triangle(points) => corners.extend(points.map(|point| point.as_vec3().to_array())),
                Primitive::Ellipsoid(shape) => {
                    spheres
                        .push(shape.translation.extend(shape.matrix3.x_axis.length()).as_vec4().to_array());
                }
            }
        }
        let faces: Vec<[u32; 3]> =
            (0..corners.len() as u32 / 3).map(|face| [0, 1, 2].map(|i| 3 * face + i)).collect();
        // SAFETY: every handle is live, and each buffer has the layout of its format.
        unsafe {
            let scene = rtcNewScene(device.0);
            rtcSetSceneBuildQuality(scene, quality);
            for (kind, count) in [(TRIANGLES, faces.len()), (SPHERES, spheres.len())] {
                if count == 0 {
                    continue;
                }
                let geometry = rtcNewGeometry(device.0, kind);
                if kind == TRIANGLES {
                    rtcSetGeometryBuildQuality(geometry, quality);
                    fill(geometry, VERTEX_BUFFER, FLOAT3, &corners);
                    fill(geometry, INDEX_BUFFER, UINT3, &faces);
                } else {
                    fill(geometry, VERTEX_BUFFER, FLOAT4, &spheres);
                }
                rtcCommitGeometry(geometry);
                rtcAttachGeometry(scene, geometry);
                rtcReleaseGeometry(geometry);
            }
            rtcCommitScene(scene);
            Self(scene)
        }
    }
}

/// # Safety
/// `geometry` must be live, and `T` must have the layout of `format`.
unsafe fn fill<T: Copy>(geometry: Handle, kind: u32, format: u32, items: &[T]) {
    // SAFETY: Embree returns room for that many items of that size.
    unsafe {
        let buffer = rtcSetNewGeometryBuffer(geometry, kind, 0, format, size_of::<T>(), items.len());
        buffer.cast::<T>().copy_from(items.as_ptr(), items.len());
    }
}

impl Drop for Embree {
    fn drop(&mut self) {
        // SAFETY: the handle is live.
        unsafe { rtcReleaseScene(self.0) }
    }
}

/// Traces `N` rays a call.
pub struct Mode<'a, const N: usize> {
    pub embree: &'a Embree,
    pub flags: u32,
}

impl<const N: usize> Mode<'_, N> {
    fn each<T: Send>(
        &self,
        rays: &[Ray],
        occlusion: bool,
        answers: &mut [T],
        answer: impl Fn(&Packet<N>, usize) -> T + Sync,
    ) {
        rays.par_chunks(1024).zip(answers.par_chunks_mut(1024)).for_each(|(rays, answers)| {
            // SAFETY: a packet is only numbers.
            let mut packet: Packet<N> = unsafe { std::mem::zeroed() };
            let mut arguments = Arguments { flags: self.flags, features: u32::MAX, pointers: [0; 4] };
            packet.mask = [u32::MAX; N];
            for (rays, answers) in rays.chunks(N).zip(answers.chunks_mut(N)) {
                let mut valid = Valid([0; N]);
                for (lane, ray) in (0..N).zip(rays) {
                    for axis in 0..3 {
                        (packet.origin[axis][lane], packet.direction[axis][lane]) =
                            (ray.origin[axis], ray.direction[axis]);
                    }
                    (packet.far[lane], valid.0[lane]) = (ray.far, -i32::from(ray.far > 0.0));
                }
                packet.geometry = [INVALID; N];
                let (lanes, scene, rays) = (valid.0.as_ptr(), self.embree.0, (&raw mut packet).cast());
                // SAFETY: the packet and the flags have the size and alignment that width `N` needs.
                unsafe {
                    match (N, occlusion) {
                        _ if valid.0 == [0; N] => {}
                        (1, false) => rtcIntersect1(scene, rays, &mut arguments),
                        (1, true) => rtcOccluded1(scene, rays, &mut arguments),
                        (8, false) => rtcIntersect8(lanes, scene, rays, &mut arguments),
                        (8, true) => rtcOccluded8(lanes, scene, rays, &mut arguments),
                        (16, false) => rtcIntersect16(lanes, scene, rays, &mut arguments),
                        (16, true) => rtcOccluded16(lanes, scene, rays, &mut arguments),
                        _ => unreachable!("Embree has no packets of {N}"),
                    }
                }
                (0..N).zip(answers).for_each(|(lane, place)| *place = answer(&packet, lane));
            }
        });
    }
}

impl<const N: usize> Tracer for Mode<'_, N> {
    /// Normals keep Embree's length, and primitives its numbering, so that it pays for neither.
    fn nearest(&self, rays: &[Ray], hits: &mut [Option<Hit>]) {
        self.each(rays, false, hits, |packet, lane| {
            let normal = Vec3::from([0, 1, 2].map(|axis| packet.normal[axis][lane]));
            (packet.geometry[lane] != INVALID).then_some(Hit {
                distance: packet.far[lane],
                normal,
                primitive: packet.primitive[lane],
            })
        });
    }

    fn occluded(&self, rays: &[Ray], blocked: &mut [bool]) {
        self.each(rays, true, blocked, |packet, lane| packet.far[lane] < 0.0);
    }
}
