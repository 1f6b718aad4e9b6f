//! Names for the things in one scene.

use super::error::InvalidScene;
use crate::require;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// Tells one scene's handles from another's. A copy of a scene accepts the original's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Owner(u32);

/// A place in one of a scene's lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Handle {
    owner: Owner,
    index: u32,
}

/// A mesh that has been stored, to be placed any number of times.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MeshId(pub(super) Handle);

/// Shapes that have been set aside to be instanced. It is good only for the scene that made it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ObjectId(pub(super) Handle);

/// An instance that can be moved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct InstanceId(pub(super) Handle);

impl Default for Owner {
    fn default() -> Self {
        static NEXT: AtomicU32 = AtomicU32::new(0);
        Self(NEXT.fetch_add(1, Relaxed))
    }
}

impl Owner {
    pub fn handle(self, index: usize) -> Handle {
        Handle { owner: self, index: index as u32 }
    }

    /// The place of a handle in a list of this length. `what` names it in the error.
    pub fn resolve(self, handle: Handle, length: usize, what: &str) -> Result<usize, InvalidScene> {
        require!(
            handle.owner == self && (handle.index as usize) < length,
            "the {what} belongs to another scene"
        );
        Ok(handle.index as usize)
    }
}
