//! Walks through the tags of an XML part. Prefixes are ignored, since 3MF's names differ without them.

use crate::input::diagnostic::quote;
use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::Event;
use std::borrow::Cow;
use std::str::FromStr;

pub struct Tag<'a> {
    pub name: &'a [u8],
    attributes: Vec<(&'a [u8], Cow<'a, [u8]>)>,
}

impl Tag<'_> {
    fn raw(&self, name: &str) -> Option<&[u8]> {
        self.attributes.iter().find(|attribute| attribute.0 == name.as_bytes()).map(|attribute| &*attribute.1)
    }

    pub fn has(&self, name: &str) -> bool {
        self.raw(name).is_some_and(|value| !value.is_empty())
    }

    pub fn text(&self, name: &str) -> Option<String> {
        let text = String::from_utf8_lossy(self.raw(name)?);
        Some(unescape(&text).as_deref().unwrap_or(&text).trim().into())
    }

    pub fn optional<T: FromStr>(&self, name: &str) -> Result<Option<T>, String> {
        let parse = |value: &[u8]| {
            let number = str::from_utf8(value.trim_ascii()).ok().and_then(|text| text.parse().ok());
            number.ok_or_else(|| format!("`{name}` cannot be `{}`", quote(value)))
        };
        self.raw(name).filter(|value| !value.is_empty()).map(parse).transpose()
    }

    pub fn required<T: FromStr>(&self, name: &str) -> Result<T, String> {
        self.optional(name)?.ok_or_else(|| format!("`{}` needs `{name}`", quote(self.name)))
    }
}

/// Shows `visit` each tag that opens an element. An error names the part and the line.
pub fn walk(
    part: &str,
    text: &[u8],
    mut visit: impl FnMut(&Tag) -> Result<(), String>,
) -> Result<(), String> {
    let (mut reader, mut depth) = (Reader::from_reader(text), 0usize);
    let mut read = || loop {
        if text.iter().take(4).any(|&byte| byte == 0) {
            return Err("3MF allows only UTF-8".into());
        }
        let event = reader.read_event().map_err(|error| quote(error.to_string().as_bytes()))?;
        match &event {
            Event::Start(tag) | Event::Empty(tag) => {
                depth += usize::from(matches!(event, Event::Start(_)));
                let mut attributes = Vec::new();
                for attribute in tag.attributes().with_checks(false) {
                    let attribute = attribute.map_err(|error| error.to_string())?;
                    attributes.push((attribute.key.local_name().into_inner(), attribute.value));
                }
                visit(&Tag { name: tag.local_name().into_inner(), attributes })?;
            }
            Event::End(_) => depth = depth.saturating_sub(1),
            Event::Eof if depth > 0 => return Err("it is cut short".into()),
            Event::Eof => return Ok(()),
            _ => {}
        }
    };
    read().map_err(|problem: String| {
        let before = text.get(..reader.buffer_position() as usize).unwrap_or(text);
        format!(
            "in `{}`, line {}: {problem}",
            quote(part.as_bytes()),
            1 + memchr::memchr_iter(b'\n', before).count()
        )
    })
}
