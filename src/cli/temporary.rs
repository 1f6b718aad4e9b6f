//! Temporary files, which must go even when the program ends with no time to drop anything.

use std::ffi::CString;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// A signal may have stopped the very thread that holds the list, so the wait for it is bounded.
const MOST_TRIES: u32 = 1 << 20;

static PATHS: Mutex<Vec<CString>> = Mutex::new(Vec::new());

fn paths() -> MutexGuard<'static, Vec<CString>> {
    PATHS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// While this lives, [`sweep`] removes a file, or a folder whose files were noted after it.
pub struct TemporaryPath(CString);

impl TemporaryPath {
    pub fn note(path: &Path) -> Self {
        let path = CString::new(path.as_os_str().as_encoded_bytes()).unwrap_or_default();
        let copy = path.clone();
        paths().push(copy);
        Self(path)
    }
}

impl Drop for TemporaryPath {
    fn drop(&mut self) {
        paths().retain(|path| *path != self.0);
    }
}

/// The program's last act. It neither allocates nor blocks, so a signal handler may call it.
pub fn sweep() {
    let Some(paths) = (0..MOST_TRIES).find_map(|_| PATHS.try_lock().ok()) else { return };
    for path in paths.iter().rev() {
        // SAFETY: both take a string that ends in a zero, and only read it.
        unsafe {
            libc::unlink(path.as_ptr());
            libc::rmdir(path.as_ptr());
        }
    }
}
