//! The part of Embree 4's C interface that the comparison needs.

use std::ffi::{c_char, c_void};

pub type Handle = *mut c_void;

pub const INVALID: u32 = u32::MAX;
pub const TRIANGLES: u32 = 0;
pub const SPHERES: u32 = 50;
pub const INDEX_BUFFER: u32 = 0;
pub const VERTEX_BUFFER: u32 = 1;
pub const UINT3: u32 = 0x5003;
pub const FLOAT3: u32 = 0x9003;
pub const FLOAT4: u32 = 0x9004;
pub const COHERENT: u32 = 1 << 16;

/// `RTCRayHit`, `RTCRayHit8` or `RTCRayHit16`. Each begins with the matching `RTCRay`.
#[repr(C, align(64))]
pub struct Packet<const N: usize> {
    pub origin: [[f32; N]; 3],
    pub near: [f32; N],
    pub direction: [[f32; N]; 3],
    pub time: [f32; N],
    pub far: [f32; N],
    pub mask: [u32; N],
    pub id_and_flags: [[u32; N]; 2],
    pub normal: [[f32; N]; 3],
    pub barycentric: [[f32; N]; 2],
    pub primitive: [u32; N],
    pub geometry: [u32; N],
    pub instance: [[u32; N]; 2],
}

#[repr(C, align(64))]
pub struct Valid<const N: usize>(pub [i32; N]);

/// `RTCIntersectArguments` or `RTCOccludedArguments`.
#[repr(C)]
pub struct Arguments {
    pub flags: u32,
    pub features: u32,
    /// The context and two callbacks, then room for a field that some builds have.
    pub pointers: [usize; 4],
}

#[link(name = "embree4")]
unsafe extern "C" {
    pub fn rtcNewDevice(configuration: *const c_char) -> Handle;
    pub fn rtcReleaseDevice(device: Handle);
    pub fn rtcNewScene(device: Handle) -> Handle;
    pub fn rtcReleaseScene(scene: Handle);
    pub fn rtcSetSceneBuildQuality(scene: Handle, quality: u32);
    pub fn rtcCommitScene(scene: Handle);
    pub fn rtcNewGeometry(device: Handle, kind: u32) -> Handle;
    pub fn rtcSetGeometryBuildQuality(geometry: Handle, quality: u32);
    pub fn rtcSetNewGeometryBuffer(
        geometry: Handle,
        kind: u32,
        slot: u32,
        format: u32,
        stride: usize,
        count: usize,
    ) -> *mut c_void;
    pub fn rtcCommitGeometry(geometry: Handle);
    pub fn rtcAttachGeometry(scene: Handle, geometry: Handle) -> u32;
    pub fn rtcReleaseGeometry(geometry: Handle);
    pub fn rtcIntersect1(scene: Handle, packet: *mut c_void, arguments: *mut Arguments);
    pub fn rtcOccluded1(scene: Handle, packet: *mut c_void, arguments: *mut Arguments);
    pub fn rtcIntersect8(valid: *const i32, scene: Handle, packet: *mut c_void, arguments: *mut Arguments);
    pub fn rtcOccluded8(valid: *const i32, scene: Handle, packet: *mut c_void, arguments: *mut Arguments);
    pub fn rtcIntersect16(valid: *const i32, scene: Handle, packet: *mut c_void, arguments: *mut Arguments);
    pub fn rtcOccluded16(valid: *const i32, scene: Handle, packet: *mut c_void, arguments: *mut Arguments);
}
