//! The window: it turns events into input, and shows what the worker has made.

use super::controls::{Request, Shared};
use super::overlay::Sheet;
use super::surface::WindowSurface;
use crate::image::Image;
use anyhow::{Result, anyhow};
use glam::{DVec2, DVec3};
use std::collections::HashSet;
use std::num::NonZeroU32;
use std::rc::Rc;
use std::sync::Arc;
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::{KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::event_loop::ActiveEventLoop;
use winit::keyboard::{Key, KeyCode, NamedKey, PhysicalKey};
use winit::window::{Window, WindowId};

const HELP: &str = "\
W A S D, arrows  fly         Q E  down, up    Shift  faster
drag             orbit       right drag       look around
wheel            zoom        middle drag      pan
P  save the picture          C  print the camera line
I  switch integrator         R  reset the camera
H  this help                 Esc  quit";

/// Flying goes by where the keys are, whatever their letters.
const THRUSTS: [([KeyCode; 2], DVec3); 6] = [
    ([KeyCode::KeyW, KeyCode::ArrowUp], DVec3::Z),
    ([KeyCode::KeyS, KeyCode::ArrowDown], DVec3::NEG_Z),
    ([KeyCode::KeyD, KeyCode::ArrowRight], DVec3::X),
    ([KeyCode::KeyA, KeyCode::ArrowLeft], DVec3::NEG_X),
    ([KeyCode::KeyE, KeyCode::PageUp], DVec3::Y),
    ([KeyCode::KeyQ, KeyCode::PageDown], DVec3::NEG_Y),
];
/// A window opens no larger than this, whatever the scene's size.
const LARGEST: [f64; 2] = [1920.0, 1200.0];

pub struct Screen {
    title: String,
    size: [u32; 2],
    shared: Arc<Shared>,
    opened: Option<(Rc<Window>, WindowSurface)>,
    picture: Option<Image>,
    keys: HashSet<KeyCode>,
    button: Option<MouseButton>,
    pointer: DVec2,
    shows_help: bool,
    failure: Option<String>,
}

impl Screen {
    pub fn new(title: String, size: [u32; 2], shared: Arc<Shared>) -> Self {
        let shrink = (f64::from(size[0]) / LARGEST[0]).max(f64::from(size[1]) / LARGEST[1]).max(1.0);
        let size = size.map(|side| (f64::from(side) / shrink).ceil() as u32);
        shared.change(|input| input.size = size);
        let (keys, pointer) = (HashSet::new(), DVec2::ZERO);
        Self {
            title,
            size,
            shared,
            opened: None,
            picture: None,
            keys,
            button: None,
            pointer,
            shows_help: false,
            failure: None,
        }
    }

    pub fn outcome(self) -> Result<()> {
        self.failure.map_or(Ok(()), |failure| Err(anyhow!("the window failed: {failure}")))
    }

    fn fail_on(&mut self, events: &ActiveEventLoop, outcome: Result<(), Box<dyn std::error::Error>>) {
        if let Err(error) = outcome {
            self.failure = Some(error.to_string());
            events.exit();
        }
    }

    fn open(&mut self, events: &ActiveEventLoop) -> Result<(), Box<dyn std::error::Error>> {
        let attributes = Window::default_attributes()
            .with_title(&self.title)
            .with_inner_size(PhysicalSize::<u32>::from(self.size));
        let window = Rc::new(events.create_window(attributes)?);
        self.opened = Some((window.clone(), WindowSurface::new(window)?));
        Ok(())
    }

    fn draw(&mut self) -> Result<(), Box<dyn std::error::Error>> {
        let (Some((window, surface)), [Some(width), Some(height)]) =
            (&mut self.opened, self.size.map(NonZeroU32::new))
        else {
            return Ok(());
        };
        let (status, message) = {
            let mut display = self.shared.display();
            self.picture = display.picture.take().or(self.picture.take());
            (format!("{}  H: help", display.status), display.message.clone())
        };
        let dot = (window.scale_factor().round() as usize).max(1);
        surface.show([width, height], |pixels| {
            let mut sheet = Sheet { pixels, width: width.get() as usize, dot };
            self.picture.iter().for_each(|picture| sheet.fill(picture));
            // Never wrapped: its length changes with the speed, and the text below would jump.
            let row = sheet.write(0, &format!("{status:.*}", sheet.columns()), 0xff_ffff);
            let row = sheet.write(row, &message, 0xff_c850);
            sheet.write(row + 1, if self.shows_help { HELP } else { "" }, 0xff_ffff);
        })
    }

    fn press(&mut self, events: &ActiveEventLoop, event: &KeyEvent) {
        if let PhysicalKey::Code(code) = event.physical_key {
            if event.state.is_pressed() {
                self.keys.insert(code)
            } else {
                self.keys.remove(&code)
            };
            self.steer();
        }
        let request = match &event.logical_key {
            _ if !event.state.is_pressed() || event.repeat => return,
            Key::Named(NamedKey::Escape) => return events.exit(),
            Key::Named(NamedKey::F1) => None,
            Key::Character(letter) => match letter.to_lowercase().as_str() {
                "p" => Some(Request::Save),
                "c" => Some(Request::PrintCamera),
                "i" => Some(Request::SwitchIntegrator),
                "r" => Some(Request::ResetCamera),
                "h" | "?" => None,
                _ => return,
            },
            _ => return,
        };
        self.shows_help ^= request.is_none();
        self.shared.change(|input| input.requests.extend(request));
        self.user_event(events, ());
    }

    fn steer(&self) {
        let is_down = |keys: &[KeyCode]| keys.iter().any(|key| self.keys.contains(key));
        let thrust: DVec3 =
            THRUSTS.iter().filter(|(keys, _)| is_down(keys)).map(|(_, direction)| direction).sum();
        self.shared.change(|input| {
            (input.thrust, input.is_hurried) = (thrust, is_down(&[KeyCode::ShiftLeft, KeyCode::ShiftRight]));
            input.tapped = if thrust == DVec3::ZERO { input.tapped } else { thrust };
        });
    }
}

impl ApplicationHandler for Screen {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let opened = self.open(events);
        self.fail_on(events, opened);
    }

    fn user_event(&mut self, _: &ActiveEventLoop, (): ()) {
        self.opened.iter().for_each(|(window, _)| window.request_redraw());
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::RedrawRequested => {
                let drawn = self.draw();
                self.fail_on(events, drawn);
            }
            WindowEvent::Resized(size) => {
                self.size = size.into();
                self.shared.change(|input| input.size = self.size.map(|side| side.max(1)));
            }
            WindowEvent::KeyboardInput { event, .. } => self.press(events, &event),
            WindowEvent::Focused(false) => {
                self.keys.clear();
                self.steer();
            }
            WindowEvent::MouseInput { state, button, .. } => {
                self.button = state.is_pressed().then_some(button)
            }
            WindowEvent::CursorMoved { position, .. } => {
                let now = DVec2::new(position.x, position.y);
                let drag = (now - std::mem::replace(&mut self.pointer, now)) / f64::from(self.size[1].max(1));
                match self.button {
                    Some(MouseButton::Left) => self.shared.change(|input| input.orbit += drag),
                    Some(MouseButton::Right) => self.shared.change(|input| input.look += drag),
                    Some(MouseButton::Middle) => self.shared.change(|input| input.pan += drag),
                    _ => {}
                }
            }
            WindowEvent::MouseWheel { delta, .. } => self.shared.change(|input| {
                input.zoom += match delta {
                    MouseScrollDelta::LineDelta(_, notches) => notches.into(),
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y / 40.0,
                };
            }),
            _ => {}
        }
    }
}
