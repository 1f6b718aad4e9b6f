//! Buffer views that meshoptimizer has compressed.

use super::schema::Meshopt;
use crate::import::allowance::Allowance;
use meshoptimizer_rs::{Error, Limits, Workspace, codec};

pub fn decode(about: &Meshopt, bytes: &[u8], allowance: &Allowance) -> Result<Vec<u8>, String> {
    allowance.spend(about.count.saturating_mul(about.byte_stride.div_ceil(4)))?;
    unpack(about, bytes).map_err(|error| format!("its meshopt data cannot be decoded: {error}"))
}

fn unpack(about: &Meshopt, bytes: &[u8]) -> Result<Vec<u8>, Error> {
    let (count, stride) = (about.count, about.byte_stride);
    let workspace = &mut Workspace::new(Limits { max_bytes: usize::MAX, ..Limits::default() });
    let mut data = match about.mode.as_str() {
        "ATTRIBUTES" => codec::decode_vertex_buffer(count, stride, bytes, workspace),
        "TRIANGLES" => codec::decode_index_buffer(count, stride, bytes, workspace),
        "INDICES" => codec::decode_index_sequence(count, stride, bytes, workspace),
        _ => Err(Error::InvalidParameter),
    }?;
    match about.filter.as_deref() {
        None | Some("NONE") => Ok(()),
        Some("OCTAHEDRAL") => codec::decode_filter_oct(&mut data, count, stride, workspace),
        Some("QUATERNION") => codec::decode_filter_quat(&mut data, count, stride, workspace),
        Some("EXPONENTIAL") => codec::decode_filter_exp(&mut data, count, stride, workspace),
        Some("COLOR") => codec::decode_filter_color(&mut data, count, stride, workspace),
        Some(_) => Err(Error::InvalidParameter),
    }?;
    Ok(data)
}
