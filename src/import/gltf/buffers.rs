//! A document's binary data, by buffer view.

use super::schema::{Document, find};
use super::{meshopt, uri};
use crate::import::allowance::Allowance;
use crate::input::files::Files;
use crate::input::source::Source;
use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::{Arc, OnceLock};

enum Buffer<'a> {
    Inside(Cow<'a, [u8]>),
    File(Arc<Source>),
}

impl Buffer<'_> {
    fn bytes(&self) -> &[u8] {
        match self {
            Self::Inside(bytes) => bytes,
            Self::File(source) => source.bytes(),
        }
    }
}

pub struct Buffers<'a> {
    pub document: &'a Document,
    pub allowance: Allowance,
    /// The bytes in all the different buffers.
    pub size: usize,
    /// One that cannot be had matters only if it is used.
    buffers: Vec<Result<Buffer<'a>, String>>,
    /// For each view, if it is compressed and has been asked for.
    decoded: Vec<OnceLock<Result<Vec<u8>, String>>>,
}

impl<'a> Buffers<'a> {
    pub fn new(
        document: &'a Document,
        mut chunk: Option<&'a [u8]>,
        source: &Source,
        files: &mut Files,
    ) -> Self {
        let buffers = document.buffers.iter().enumerate().map(|(index, buffer)| match &buffer.uri {
            None => {
                let bytes = chunk.take().ok_or_else(|| format!("buffer {index} has no data"))?;
                Ok(Buffer::Inside(bytes.into()))
            }
            Some(uri) if uri::is_embedded(uri) => Ok(Buffer::Inside(uri::embedded(uri)?.into())),
            Some(uri) => {
                let file = uri::file(uri, source, files)?;
                files.load(file, |source, _| Arc::new(source)).map(Buffer::File)
            }
        });
        let buffers: Vec<_> = buffers.collect();
        let different: HashSet<_> =
            buffers.iter().flatten().map(|buffer| (buffer.bytes().as_ptr(), buffer.bytes().len())).collect();
        let size = different.iter().map(|buffer| buffer.1).sum();
        let decoded = vec![OnceLock::new(); document.buffer_views.len()];
        Self { document, allowance: Allowance::of_values(size), size, buffers, decoded }
    }

    pub fn view(&self, index: usize) -> Result<&[u8], String> {
        let view = find(&self.document.buffer_views, index, "buffer view")?;
        let slice = |buffer: usize, offset: usize, length: usize| {
            let bytes = find(&self.buffers, buffer, "buffer")?.as_ref().map_err(String::clone)?.bytes();
            let inside = bytes.get(offset..).and_then(|rest| rest.get(..length));
            inside.ok_or_else(|| format!("buffer {buffer} is cut short: view {index} runs past its end"))
        };
        let Some(packed) = &view.extensions.meshopt else {
            return slice(view.buffer, view.byte_offset, view.byte_length);
        };
        let decoded = self.decoded[index].get_or_init(|| {
            let bytes = slice(packed.buffer, packed.byte_offset, packed.byte_length)?;
            meshopt::decode(packed, bytes, &self.allowance)
        });
        decoded.as_deref().map_err(String::clone)
    }
}
