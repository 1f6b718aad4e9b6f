//! Compressed data swells, glTF's accessors may share their bytes or have none, and nodes share meshes.
//! So a small file could ask for any amount of memory, and has to be held to its size.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Threads may share one. Whether it is ever exceeded does not depend on their order.
pub struct Allowance {
    what: &'static str,
    most: usize,
    spent: AtomicUsize,
}

impl Allowance {
    /// For meshes, instances and animations that are stored in this many bytes.
    pub fn of_values(bytes: usize) -> Self {
        Self { what: "values", most: bytes.saturating_mul(64).saturating_add(1 << 25), spent: 0.into() }
    }

    /// For pictures that are stored in this many bytes.
    pub fn of_texels(bytes: usize) -> Self {
        Self { what: "texels", most: bytes.saturating_mul(1024).saturating_add(1 << 28), spent: 0.into() }
    }

    pub fn most(&self) -> usize {
        self.most
    }

    pub fn spend(&self, amount: usize) -> Result<(), String> {
        _ = self.spent.fetch_update(Relaxed, Relaxed, |spent| Some(spent.saturating_add(amount)));
        self.check()
    }

    pub fn check(&self) -> Result<(), String> {
        if self.spent.load(Relaxed) <= self.most {
            return Ok(());
        }
        Err(format!("it expands to too many {}: its data allows at most {}", self.what, self.most))
    }
}
