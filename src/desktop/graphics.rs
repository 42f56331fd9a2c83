//! Draws the window. `pixels` holds the console's picture, and egui places it among the panels.

use crate::console::vdp::Picture;
use anyhow::{Context, anyhow};
use egui_wgpu::{Renderer, RendererOptions, ScreenDescriptor};
use pixels::wgpu::{self, FilterMode, TextureFormat};
use pixels::{Pixels, PixelsBuilder, SurfaceTexture};
use std::sync::Arc;
use winit::window::Window;

/// The first texture that is registered with egui's renderer gets this name.
pub(super) const PICTURE_TEXTURE: egui::TextureId = egui::TextureId::User(0);

const DRIVER_ADVICE: &str = if cfg!(target_os = "linux") {
    "install a Vulkan driver (on Debian and Ubuntu: libvulkan1 and mesa-vulkan-drivers)"
} else {
    "install your graphics card's latest driver"
};

pub(super) struct Graphics {
    pixels: Pixels<'static>,
    renderer: Renderer,
    window: Arc<Window>,
    surface_size: [u32; 2],
}

impl Graphics {
    pub fn new(window: Arc<Window>) -> anyhow::Result<Self> {
        let [width, height] = <[u32; 2]>::from(window.inner_size()).map(|side| side.max(1));
        let builder = || {
            PixelsBuilder::new(1, 1, SurfaceTexture::new(width, height, window.clone()))
                .texture_format(TextureFormat::Rgba8Unorm)
        };
        // egui's text is made for a surface without sRGB conversion, which OpenGL may not offer.
        let pixels = builder()
            .wgpu_backend(wgpu::Backends::from_env().unwrap_or_default() & wgpu::Backends::PRIMARY)
            .surface_texture_format(TextureFormat::Bgra8Unorm)
            .build()
            .or_else(|_| builder().build())
            .map_err(|_| anyhow!("found no usable GPU; {DRIVER_ADVICE}, or use --headless"))?;
        let options = RendererOptions { dithering: false, ..RendererOptions::default() };
        let mut renderer = Renderer::new(pixels.device(), pixels.render_texture_format(), options);
        let view = pixels.texture().create_view(&Default::default());
        renderer.register_native_texture(pixels.device(), &view, FilterMode::Linear);
        Ok(Self { pixels, renderer, window, surface_size: [width, height] })
    }

    pub fn largest_texture_side(&self) -> usize {
        self.pixels.device().limits().max_texture_dimension_2d as usize
    }

    /// Each pixel is repeated `zoom` times before the GPU smooths the rest of the way, which keeps
    /// pixels sharp and of even size at any scale.
    pub fn set_picture(&mut self, picture: Picture, zoom: [usize; 2]) -> anyhow::Result<()> {
        let size = [picture.width() * zoom[0], picture.height() * zoom[1]].map(|side| side as u32);
        if size != [self.pixels.texture().width(), self.pixels.texture().height()] {
            self.pixels.resize_buffer(size[0], size[1])?;
            let view = self.pixels.texture().create_view(&Default::default());
            self.renderer.update_egui_texture_from_wgpu_texture(
                self.pixels.device(),
                &view,
                FilterMode::Linear,
                PICTURE_TEXTURE,
            );
        }
        let width = size[0] as usize;
        let bands = self.pixels.frame_mut().as_chunks_mut().0.chunks_exact_mut(width * zoom[1]);
        for (band, row) in bands.zip(picture.rows()) {
            band.chunks_exact_mut(zoom[0]).zip(row).for_each(|(run, pixel)| run.fill(*pixel));
            (1..zoom[1]).for_each(|copy| band.copy_within(..width, copy * width));
        }
        Ok(())
    }

    pub fn draw(
        &mut self,
        shapes: &[egui::ClippedPrimitive],
        textures: &egui::TexturesDelta,
        pixels_per_point: f32,
    ) -> anyhow::Result<()> {
        for (id, change) in &textures.set {
            self.renderer.update_texture(self.pixels.device(), self.pixels.queue(), *id, change);
        }
        let size: [u32; 2] = self.window.inner_size().into();
        if !size.contains(&0) {
            if std::mem::replace(&mut self.surface_size, size) != size {
                self.pixels.resize_surface(size[0], size[1])?;
            }
            self.render(shapes, &ScreenDescriptor { size_in_pixels: size, pixels_per_point })?;
        }
        textures.free.iter().for_each(|id| self.renderer.free_texture(id));
        Ok(())
    }

    fn render(
        &mut self,
        shapes: &[egui::ClippedPrimitive],
        screen: &ScreenDescriptor,
    ) -> anyhow::Result<()> {
        let rendered = self.pixels.render_with(|encoder, view, gpu| {
            self.renderer.update_buffers(&gpu.device, &gpu.queue, encoder, shapes, screen);
            let target = wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations {
                    load: wgpu::LoadOp::Clear(wgpu::Color::BLACK),
                    store: wgpu::StoreOp::Store,
                },
            };
            let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments: &[Some(target)],
                ..Default::default()
            });
            self.renderer.render(&mut pass.forget_lifetime(), shapes, screen);
            Ok(())
        });
        rendered.with_context(|| format!("the GPU failed to draw; {DRIVER_ADVICE}"))
    }
}
