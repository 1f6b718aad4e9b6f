//! Parallel loops over a few hundred long jobs.

use rayon::prelude::*;
use std::sync::{Mutex, PoisonError};

/// On cache lines of its own.
#[derive(Default)]
#[repr(align(128))]
struct Apart<W>(Mutex<W>);

/// Maps `jobs` in parallel, and lends each its thread's working memory. `work` must not wait for the pool.
///
/// Left to itself, `rayon` lets a thread keep a quarter of the jobs while the others have none.
pub fn map_with_scratch<J: Send, W: Default + Send, R: Send>(
    jobs: Vec<J>,
    work: impl Fn(&mut W, J) -> R + Sync,
) -> Vec<R> {
    let threads = if jobs.len() > 1 { rayon::current_num_threads() } else { 1 };
    let scratch: Vec<Apart<W>> = std::iter::repeat_with(Apart::default).take(threads).collect();
    let results = jobs.into_par_iter().with_max_len(1).map(|job| {
        let own = &scratch[rayon::current_thread_index().unwrap_or(0) % threads];
        work(&mut own.0.lock().unwrap_or_else(PoisonError::into_inner), job)
    });
    results.collect()
}
