//! What the window and the worker tell each other.

use crate::image::Image;
use glam::{DVec2, DVec3};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

#[derive(Clone, Copy, PartialEq)]
pub enum Request {
    Save,
    PrintCamera,
    SwitchIntegrator,
    ResetCamera,
}

/// What the user has done since the worker last looked.
#[derive(Clone, Default)]
pub struct UserInput {
    /// To the right, up and ahead, from the keys that are down, and from those tapped meanwhile.
    pub thrust: DVec3,
    pub tapped: DVec3,
    pub is_hurried: bool,
    /// Drags, in heights of the window.
    pub orbit: DVec2,
    pub look: DVec2,
    pub pan: DVec2,
    /// Notches of the wheel.
    pub zoom: f64,
    pub size: [u32; 2],
    pub requests: Vec<Request>,
}

impl UserInput {
    pub fn moves(&self) -> bool {
        self.thrust != DVec3::ZERO
            || self.tapped != DVec3::ZERO
            || [self.orbit, self.look, self.pan] != [DVec2::ZERO; 3]
            || self.zoom != 0.0
    }
}

/// What the window is to show.
#[derive(Default)]
pub struct Display {
    /// Taken by the window once it has been drawn.
    pub picture: Option<Image>,
    pub status: String,
    pub message: String,
}

#[derive(Default)]
pub struct Shared {
    input: Mutex<UserInput>,
    changed: Condvar,
    is_stale: AtomicBool,
    display: Mutex<Display>,
}

impl Shared {
    pub fn new(size: [u32; 2]) -> Self {
        Self { input: Mutex::new(UserInput { size, ..UserInput::default() }), ..Self::default() }
    }

    pub fn change(&self, change: impl FnOnce(&mut UserInput)) {
        let mut input = self.input.lock().unwrap_or_else(PoisonError::into_inner);
        change(&mut input);
        self.is_stale.store(true, Relaxed);
        self.changed.notify_one();
    }

    /// Whether there is input that the worker has not taken.
    pub fn has_news(&self) -> bool {
        self.is_stale.load(Relaxed)
    }

    /// Takes the input, waiting up to `patience` for some.
    pub fn take(&self, patience: Duration) -> UserInput {
        let input = self.input.lock().unwrap_or_else(PoisonError::into_inner);
        let waited =
            self.changed.wait_timeout_while(input, patience, |input| !self.has_news() && !input.moves());
        let mut input = waited.unwrap_or_else(PoisonError::into_inner).0;
        self.is_stale.store(false, Relaxed);
        let lasting = UserInput {
            thrust: input.thrust,
            is_hurried: input.is_hurried,
            size: input.size,
            ..UserInput::default()
        };
        std::mem::replace(&mut input, lasting)
    }

    pub fn display(&self) -> MutexGuard<'_, Display> {
        self.display.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
