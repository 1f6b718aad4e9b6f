//! Primitives that Draco has compressed.

use super::accessor::{Accessor, Component};
use super::buffers::Buffers;
use super::schema::Draco;
use draco_core::{DataType, DecodeLimits, DecoderBuffer, Mesh, MeshDecoder};

pub struct Decoded<'a> {
    mesh: Mesh,
    about: &'a Draco,
    buffers: &'a Buffers<'a>,
}

impl<'a> Decoded<'a> {
    pub fn new(about: &'a Draco, buffers: &'a Buffers) -> Result<Self, String> {
        buffers.allowance.check()?;
        let most = buffers.allowance.most() as u64;
        let limits = DecodeLimits::default().with_max_points(most).with_max_faces(most / 3);
        let mut stream = DecoderBuffer::new(buffers.view(about.buffer_view)?)
            .with_limits(limits.with_max_decoded_bytes(most.saturating_mul(16)));
        let mut mesh = Mesh::new();
        let decoded = MeshDecoder::new().decode(&mut stream, &mut mesh);
        decoded.map_err(|error| format!("its Draco data cannot be decoded: {error}"))?;
        let values = mesh.num_points().saturating_mul(mesh.num_attributes().max(1) as usize);
        buffers.allowance.spend(values.saturating_add(3 * mesh.num_faces()))?;
        Ok(Self { mesh, about, buffers })
    }

    /// Three for each triangle.
    pub fn indices(&self) -> Vec<u32> {
        self.mesh.faces().as_flattened().iter().map(|point| point.0).collect()
    }

    /// `None` if this attribute is not compressed. `accessor` is the one that describes it.
    pub fn attribute(&self, name: &str, accessor: usize) -> Option<Result<Accessor<'a>, String>> {
        let id = u32::try_from(*self.about.attributes.get(name)?).ok();
        let Some(attribute) = id.and_then(|id| self.mesh.attribute_by_unique_id(id)) else {
            return Some(Err(format!("its Draco data has no {name}")));
        };
        let component = match attribute.data_type() {
            DataType::Int8 => Component::I8,
            DataType::Uint8 => Component::U8,
            DataType::Int16 => Component::I16,
            DataType::Uint16 => Component::U16,
            DataType::Int32 => Component::I32,
            DataType::Uint32 => Component::U32,
            _ => Component::F32,
        };
        let width = usize::from(attribute.num_components()).clamp(1, 4);
        let numbers = attribute.read_f32s(self.mesh.num_points(), width);
        let is_normalised =
            self.buffers.document.accessors.get(accessor).is_some_and(|about| about.normalized);
        Some(Ok(Accessor::decoded(&numbers, width, component, is_normalised, &self.buffers.allowance)))
    }
}
