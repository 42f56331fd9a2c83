//! The usual output, through `pixels`.
//!
//! `pixels` 0.17 retries an outdated surface without limit, at the size that it was last given. It
//! therefore serves only where a window's size cannot change in the midst of a frame. That rules
//! out X11, whose server resizes a window first and tells it afterwards. Should a driver make it
//! retry for ever all the same, a watchdog turns that into an error.

use super::watchdog::Watchdog;
use super::{Output, PICTURE_FORMAT, Paint};
use pixels::raw_window_handle::{HasWindowHandle, RawWindowHandle};
use pixels::wgpu::{self, Backends, TextureFormat};
use pixels::{Pixels, PixelsBuilder, SurfaceTexture};
use std::sync::Arc;
use winit::window::Window;

pub(super) struct WithPixels {
    pixels: Pixels<'static>,
    surface_size: [u32; 2],
    watchdog: Watchdog,
}

/// `None` where `pixels` cannot serve.
pub(super) fn open(window: &Arc<Window>) -> Option<WithPixels> {
    let handle = window.window_handle().ok()?.as_raw();
    if matches!(handle, RawWindowHandle::Xlib(_) | RawWindowHandle::Xcb(_)) {
        return None;
    }
    let [width, height] = <[u32; 2]>::from(window.inner_size()).map(|side| side.max(1));
    let builder = PixelsBuilder::new(1, 1, SurfaceTexture::new(width, height, window.clone()))
        .texture_format(PICTURE_FORMAT)
        .wgpu_backend(Backends::from_env().unwrap_or_default() & Backends::PRIMARY)
        // egui's text is made for a surface without sRGB conversion.
        .surface_texture_format(TextureFormat::Bgra8Unorm);
    let pixels = builder.build().ok()?;
    let watchdog = Watchdog::start(pixels.device().clone())?;
    Some(WithPixels { pixels, surface_size: [width, height], watchdog })
}

impl Output for WithPixels {
    fn device(&self) -> &wgpu::Device {
        self.pixels.device()
    }

    fn queue(&self) -> &wgpu::Queue {
        self.pixels.queue()
    }

    fn surface_format(&self) -> TextureFormat {
        self.pixels.render_texture_format()
    }

    fn picture_texture(&self) -> &wgpu::Texture {
        self.pixels.texture()
    }

    fn resize_picture(&mut self, [width, height]: [u32; 2]) -> anyhow::Result<()> {
        Ok(self.pixels.resize_buffer(width, height)?)
    }

    fn picture_mut(&mut self) -> &mut [u8] {
        self.pixels.frame_mut()
    }

    fn present(&mut self, size: [u32; 2], paint: Paint) -> anyhow::Result<()> {
        if std::mem::replace(&mut self.surface_size, size) != size {
            self.pixels.resize_surface(size[0], size[1])?;
        }
        self.watchdog.arm();
        let rendered = self.pixels.render_with(|encoder, view, gpu| {
            self.watchdog.disarm();
            paint(&gpu.device, &gpu.queue, encoder, view);
            Ok(())
        });
        self.watchdog.disarm();
        Ok(rendered?)
    }
}
