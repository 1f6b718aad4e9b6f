//! Puts pixels in a window.
//!
//! X11 is served by `x11rb`. With its own X11 support, `softbuffer` loads Xlib before `main`, which
//! would add milliseconds to every render.

use std::error::Error;
use std::num::NonZeroU32;
use std::rc::Rc;
use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};
use winit::window::Window;
use x11rb::connection::{Connection, RequestConnection};
use x11rb::protocol::xproto::{ConnectionExt, CreateGCAux, ImageFormat};
use x11rb::rust_connection::RustConnection;

pub enum WindowSurface {
    X11(Box<X11>),
    Other(Box<softbuffer::Surface<Rc<Window>, Rc<Window>>>),
}

impl WindowSurface {
    pub fn new(window: Rc<Window>) -> Result<Self, Box<dyn Error>> {
        if let RawWindowHandle::Xlib(handle) = window.window_handle()?.as_raw() {
            return Ok(Self::X11(Box::new(X11::new(handle.window as u32)?)));
        }
        let context = softbuffer::Context::new(window.clone())?;
        Ok(Self::Other(Box::new(softbuffer::Surface::new(&context, window)?)))
    }

    /// Shows the rows of `0xRRGGBB` pixels that `paint` makes.
    pub fn show(
        &mut self,
        [width, height]: [NonZeroU32; 2],
        paint: impl FnOnce(&mut [u32]),
    ) -> Result<(), Box<dyn Error>> {
        match self {
            Self::X11(surface) => {
                surface.pixels.resize(width.get() as usize * height.get() as usize, 0);
                paint(&mut surface.pixels);
                surface.present(width.get() as usize)
            }
            Self::Other(surface) => {
                surface.resize(width, height)?;
                let mut buffer = surface.buffer_mut()?;
                paint(&mut buffer);
                Ok(buffer.present()?)
            }
        }
    }
}

pub struct X11 {
    connection: RustConnection,
    window: u32,
    context: u32,
    depth: u8,
    pixels: Vec<u32>,
}

impl X11 {
    fn new(window: u32) -> Result<Self, Box<dyn Error>> {
        let (connection, _) = RustConnection::connect(None)?;
        let depth = connection.get_geometry(window)?.reply()?.depth;
        if ![24, 32].contains(&depth) {
            return Err(format!("the display has {depth}-bit colour, and 24 bits are needed").into());
        }
        let context = connection.generate_id()?;
        connection.create_gc(context, window, &CreateGCAux::new().graphics_exposures(0))?.check()?;
        Ok(Self { connection, window, context, depth, pixels: Vec::new() })
    }

    fn present(&self, width: usize) -> Result<(), Box<dyn Error>> {
        let Self { ref connection, window, context, depth, ref pixels } = *self;
        // Half of the longest request leaves room for its header.
        let rows = (connection.maximum_request_bytes() / 2 / size_of::<u32>() / width).max(1);
        for (index, band) in pixels.chunks(rows * width).enumerate() {
            let (height, top) = ((band.len() / width) as u16, (index * rows) as i16);
            let (format, bytes) = (ImageFormat::Z_PIXMAP, bytemuck::cast_slice(band));
            connection.put_image(format, window, context, width as u16, height, 0, top, 0, depth, bytes)?;
        }
        Ok(connection.flush()?)
    }
}
