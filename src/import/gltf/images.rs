//! Decodes the pictures that are in use, side by side.

use super::buffers::Buffers;
use super::{ktx2, uri};
use crate::image::{Image, Pixels};
use crate::import::allowance::Allowance;
use crate::input::files::{Files, decode_texture};
use crate::input::source::Source;
use rayon::prelude::*;
use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

type Decoded = Result<Arc<Image>, String>;

/// A file's picture, which other models may share. Its bytes are let go when it is decoded.
type Pending = LazyLock<Decoded, Box<dyn FnOnce() -> Decoded + Send>>;

enum Encoded<'a> {
    View(&'a [u8]),
    Embedded(&'a str),
    File(Arc<Pending>),
}

impl Encoded<'_> {
    /// The same for two images with the same bytes.
    fn identity(&self) -> [usize; 2] {
        match self {
            Self::View(bytes) => [bytes.as_ptr().addr(), bytes.len()],
            Self::Embedded(uri) => [uri.as_ptr().addr(), uri.len()],
            Self::File(pending) => [Arc::as_ptr(pending).addr(), 0],
        }
    }

    fn decode(&self) -> Decoded {
        match self {
            Self::View(bytes) => decode(bytes),
            Self::Embedded(uri) => decode(&uri::embedded(uri)?),
            Self::File(pending) => LazyLock::force(pending).clone(),
        }
    }
}

fn decode(bytes: &[u8]) -> Decoded {
    if bytes.starts_with(ktx2::SIGNATURE) {
        return ktx2::decode(bytes).map(Arc::new);
    }
    decode_texture(bytes).map_err(|error| error.to_string())
}

/// With how many bytes it has outside the buffers.
fn locate<'a>(
    buffers: &'a Buffers,
    index: usize,
    source: &Source,
    files: &mut Files,
) -> Result<(Encoded<'a>, usize), String> {
    let image = &buffers.document.images[index];
    match (image.buffer_view, &image.uri) {
        (Some(view), _) => Ok((Encoded::View(buffers.view(view)?), 0)),
        (None, Some(uri)) if uri::is_embedded(uri) => Ok((Encoded::Embedded(uri), uri.len())),
        (None, Some(uri)) => {
            let file = uri::file(uri, source, files)?;
            let (pending, length) = files.load(file, |file, _| {
                let length = file.bytes().len();
                let explain =
                    |file: &Source, error| format!("cannot read {}: {error}", file.path().display());
                let later = move || decode(file.bytes()).map_err(|error| explain(&file, error));
                (Arc::new(Pending::new(Box::new(later))), length)
            })?;
            Ok((Encoded::File(pending), length))
        }
        (None, None) => Err("it has no data".into()),
    }
}

pub struct Images {
    decoded: HashMap<usize, Decoded>,
    /// By the address of the picture that each was made from, and the bits of its factor.
    roughness: HashMap<(usize, u32), Arc<Image>>,
    allowance: Allowance,
}

impl Images {
    pub fn new(
        buffers: &Buffers,
        used: impl Iterator<Item = usize>,
        source: &Source,
        files: &mut Files,
    ) -> Result<Self, String> {
        let (mut different, mut identities, mut size) = (HashMap::new(), Vec::new(), buffers.size);
        for index in used {
            let identity = locate(buffers, index, source, files).map(|(encoded, length)| {
                let identity = encoded.identity();
                size += if different.insert(identity, encoded).is_none() { length } else { 0 };
                identity
            });
            identities.push((index, identity));
        }
        let allowance = Allowance::of_texels(size);
        let decode = |encoded: &Encoded| {
            allowance.check()?;
            let image = encoded.decode()?;
            allowance.spend(image.area()).map(|()| image)
        };
        let pictures: HashMap<_, Decoded> =
            different.par_iter().map(|(identity, encoded)| (identity, decode(encoded))).collect();
        allowance.check()?;
        let decoded = identities.into_iter().map(|(index, identity)| {
            let picture = identity.and_then(|identity| pictures[&identity].clone());
            (index, picture.map_err(|problem| format!("image {index}: {problem}")))
        });
        Ok(Self { decoded: decoded.collect(), roughness: HashMap::new(), allowance })
    }

    /// One of those that were said to be used.
    pub fn get(&self, index: usize) -> Decoded {
        self.decoded[&index].clone()
    }

    /// A grey picture of what is left of 1 by a glossiness, which is `factor` times an image's alpha.
    pub fn roughness(&mut self, image: &Arc<Image>, factor: f32) -> Result<Arc<Image>, String> {
        let key = (Arc::as_ptr(image).addr(), factor.to_bits());
        if !self.roughness.contains_key(&key) {
            self.allowance.spend(image.area())?;
            let grey = |texel: &[u8; 4]| [255 - (factor * f32::from(texel[3])).round() as u8; 3];
            let pixels = Pixels::Bytes(image.to_bytes().as_chunks().0.iter().flat_map(grey).collect());
            self.roughness
                .insert(key, Image::new(image.size(), pixels).ok_or("an image has no alpha")?.into());
        }
        Ok(self.roughness[&key].clone())
    }
}
