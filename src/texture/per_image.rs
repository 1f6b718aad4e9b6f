//! Keeps what has been made from images, from one world to the next.

use crate::image::Image;
use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Weak};

/// Something made from each of some pictures, by their addresses. The weak reference keeps an
/// address from being used again.
pub struct PerImage<T, K = ()>(HashMap<(usize, K), (Weak<Image>, Arc<T>)>);

impl<T, K> Default for PerImage<T, K> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<T, K: Eq + Hash> PerImage<T, K> {
    /// Makes it unless there is one of this `kind` that still `fits`.
    pub fn get(
        &mut self,
        image: &Arc<Image>,
        kind: K,
        fits: impl Fn(&T) -> bool,
        make: impl Fn() -> T,
    ) -> Arc<T> {
        let (_, made) = self
            .0
            .entry((Arc::as_ptr(image).addr(), kind))
            .or_insert_with(|| (Arc::downgrade(image), make().into()));
        if !fits(made) {
            *made = make().into();
        }
        made.clone()
    }

    pub fn forget_unused(&mut self) {
        self.0.retain(|_, (image, _)| image.strong_count() > 0);
    }
}
