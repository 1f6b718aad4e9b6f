//! From a `.gltf` or `.glb` file's bytes to its document and its binary chunk.

use super::schema::Document;
use crate::input::diagnostic::quote;
use serde_json::Value;

pub fn open(file: &[u8]) -> Result<(Document, Option<&[u8]>), String> {
    let opened = || {
        let (json, binary) = if file.starts_with(b"glTF") { chunks(file)? } else { (file, None) };
        Ok((parse(json)?, binary))
    };
    opened().map_err(|problem: String| format!("this is not readable glTF 2: {problem}"))
}

fn chunks(file: &[u8]) -> Result<(&[u8], Option<&[u8]>), String> {
    const SHORT: &str = "it is cut short";
    let word = |at: usize| Some(u32::from_le_bytes(*file.get(at..)?.first_chunk()?) as usize);
    let chunk = |at: usize, kind: &[u8]| {
        let is_there = file.get(at + 4..at + 8) == Some(kind);
        is_there.then(|| file[at + 8..].get(..word(at)?)).map(|bytes| bytes.ok_or(SHORT)).transpose()
    };
    let version = word(4).ok_or(SHORT)?;
    if version != 2 {
        return Err(format!("its version is {version}"));
    }
    let json = chunk(12, b"JSON")?.ok_or("its header is damaged")?;
    // Some exporters leave the padding out of the length, and some leave it out altogether.
    let end = 20 + json.len();
    Ok((json, chunk(end, b"BIN\0")?.or(chunk(end.next_multiple_of(4), b"BIN\0")?)))
}

fn parse(json: &[u8]) -> Result<Document, String> {
    let text = String::from_utf8_lossy(json);
    let text = text.trim_start_matches('\u{feff}').trim_end_matches(['\0', ' ']);
    if let Ok(document) = serde_json::from_str::<Document>(text) {
        return check_version(&document.asset).map(|()| document);
    }
    let mut loose: Value = serde_json::from_str(text).map_err(|error| error.to_string())?;
    check_version(&loose["asset"])?;
    tidy(&mut loose);
    let text = loose.to_string();
    serde_json::from_str(&text).map_err(|error| {
        // The place is one in the tidied text, so it is shown and not numbered.
        let (message, end) = (error.to_string(), error.column().min(text.len()));
        let problem = message.rsplit_once(" at line ").map_or(&*message, |parts| parts.0);
        format!("{problem:.200}, at the end of `{}`", quote(&text.as_bytes()[end.saturating_sub(48)..end]))
    })
}

fn check_version(asset: &Value) -> Result<(), String> {
    match asset["minVersion"].as_str().or(asset["version"].as_str()) {
        Some(version) if version.split('.').next() != Some("2") => {
            Err(format!("its version is {}", quote(version.as_bytes())))
        }
        _ => Ok(()),
    }
}

/// The specification lets a whole number be written as `1.0`, and exporters write null for what is absent.
fn tidy(value: &mut Value) {
    match value {
        Value::Object(members) => {
            members.retain(|_, member| !member.is_null());
            members.values_mut().for_each(tidy);
        }
        Value::Array(items) => items.iter_mut().for_each(tidy),
        _ => {
            if let Some(whole) = value.as_f64().filter(|&number| number == number as u64 as f64) {
                *value = (whole as u64).into();
            }
        }
    }
}
