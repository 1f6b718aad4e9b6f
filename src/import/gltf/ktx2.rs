//! KTX2 pictures that Basis Universal has compressed.

use crate::image::{Image, Pixels};
use crate::scene::limits;
use basisu::{DecodeFlags, TargetFormat, Transcoder};

pub const SIGNATURE: &[u8] = b"\xabKTX 20\xbb";

/// Where the header says how long the first level is once it has been inflated.
const INFLATED_LENGTH: usize = 96;

/// The largest MIP level.
pub fn decode(bytes: &[u8]) -> Result<Image, String> {
    let explain = |error: basisu::Error| format!("its KTX2 data cannot be decoded ({error:?})");
    let texture = Transcoder::new(bytes).map_err(explain)?;
    let size: [u32; 2] = texture.base_dimensions().into();
    limits::check_texture(size).map_err(|error| error.0)?;
    let inflated =
        bytes.get(INFLATED_LENGTH..).and_then(<[u8]>::first_chunk).copied().map_or(0, u64::from_le_bytes);
    let most = (64 << 20) + 4096 * bytes.len() as u64;
    if inflated.max(4 * u64::from(size[0]) * u64::from(size[1])) > most {
        return Err("its KTX2 data is too short for the size that it claims".into());
    }
    let texels = texture.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE).map_err(explain)?;
    let texels = if texture.has_alpha() {
        texels
    } else {
        texels.as_chunks().0.iter().flat_map(|&[red, green, blue, _]| [red, green, blue]).collect()
    };
    Image::new(size, Pixels::Bytes(texels)).ok_or_else(|| "the image has no pixels".into())
}
