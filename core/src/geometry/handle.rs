//! Names for the things in one scene.

use super::error::InvalidScene;
use crate::require;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Makes and checks the handles of one list, which only grows. A clone accepts those made so far, and
/// takes a new serial, so that neither it nor the original accepts the other's later ones.
#[derive(Debug)]
pub struct Issuer {
    serial: u64,
    /// One past the last place that has a handle.
    end: u32,
    /// The stretches of the list that came by cloning, in order: each one's serial and end.
    inherited: Vec<(u64, u32)>,
}

/// A place in one of a scene's lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Handle {
    serial: u64,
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

impl Default for Issuer {
    fn default() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self { serial: NEXT.fetch_add(1, Relaxed), end: 0, inherited: Vec::new() }
    }
}

impl Clone for Issuer {
    fn clone(&self) -> Self {
        let mut inherited = self.inherited.clone();
        if self.end > inherited.last().map_or(0, |&(_, end)| end) {
            inherited.push((self.serial, self.end));
        }
        Self { end: self.end, inherited, ..Self::default() }
    }
}

impl Issuer {
    /// The handle of the list's last place.
    pub fn issue(&mut self, index: usize) -> Handle {
        let index = index as u32;
        self.end = index + 1;
        Handle { serial: self.serial_at(index), index }
    }

    /// The place of a handle in the list. `what` names it in the error.
    pub fn resolve(&self, handle: Handle, what: &str) -> Result<usize, InvalidScene> {
        require!(handle.serial == self.serial_at(handle.index), "the {what} belongs to another scene");
        Ok(handle.index as usize)
    }

    fn serial_at(&self, index: u32) -> u64 {
        let stretch = self.inherited.partition_point(|&(_, end)| end <= index);
        self.inherited.get(stretch).map_or(self.serial, |&(serial, _)| serial)
    }
}
