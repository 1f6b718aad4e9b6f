//! What a buffer's or an image's URI stands for.

use crate::input::files::Files;
use crate::input::source::{FileId, Source};
use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use percent_encoding::percent_decode_str;

pub fn is_embedded(uri: &str) -> bool {
    uri.starts_with("data:")
}

pub fn embedded(uri: &str) -> Result<Vec<u8>, String> {
    let (kind, text) = uri.split_once(',').ok_or("its embedded data is damaged")?;
    let mut bytes: Vec<u8> = percent_decode_str(text).collect();
    if !kind.ends_with(";base64") {
        return Ok(bytes);
    }
    bytes.retain(|&byte| byte != b'=' && !byte.is_ascii_whitespace());
    BASE64_STANDARD_NO_PAD.decode(bytes).map_err(|error| format!("its embedded data is damaged: {error}"))
}

pub fn file(uri: &str, beside: &Source, files: &mut Files) -> Result<FileId, String> {
    // Some exporters do not escape a percent sign in a name.
    let found = files.find(beside, &percent_decode_str(uri).decode_utf8_lossy());
    found.or_else(|problem| files.find(beside, uri).map_err(|_| problem))
}
