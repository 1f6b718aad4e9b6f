//! Keeps BVHs from one build to the next.

use crate::shape::ShapeSet;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Soups, by a digest of everything that went into them.
#[derive(Default)]
pub struct SoupCache {
    earlier: HashMap<u128, Arc<ShapeSet>>,
    present: Mutex<HashMap<u128, Arc<ShapeSet>>>,
}

impl SoupCache {
    /// Forgets all but what has been asked for since the last call.
    pub fn forget_unused(&mut self) {
        let present = std::mem::take(&mut *self.present());
        self.earlier = present;
    }

    fn present(&self) -> MutexGuard<'_, HashMap<u128, Arc<ShapeSet>>> {
        self.present.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn shapes(&self, digest: u128, build: impl FnOnce() -> Arc<ShapeSet>) -> Arc<ShapeSet> {
        let shapes = self.earlier.get(&digest).cloned().unwrap_or_else(build);
        self.present().insert(digest, shapes.clone());
        shapes
    }
}
