//! Draws the window. An `Output` holds the console's picture, and egui places it among the panels.
//!
//! A frame that cannot be drawn is skipped, and the game goes on. If the GPU reports an error, it is
//! opened afresh for the next frame.

mod own_surface;
mod textures;
mod watchdog;
mod with_pixels;

use crate::console::vdp::Picture;
use anyhow::{anyhow, bail};
use egui_wgpu::{Renderer, RendererOptions, ScreenDescriptor};
use own_surface::OwnSurface;
use pixels::wgpu::{self, FilterMode, TextureFormat};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};
use textures::Textures;
use winit::event_loop::OwnedDisplayHandle;
use winit::window::Window;

/// The first texture that is registered with egui's renderer gets this name.
pub(super) const PICTURE_TEXTURE: egui::TextureId = egui::TextureId::User(0);
const PICTURE_FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;
/// Time enough for a driver to restart.
const LONGEST_FAILURE: Duration = Duration::from_secs(10);

const DRIVER_ADVICE: &str = if cfg!(target_os = "linux") {
    "install a Vulkan or OpenGL driver (on Debian and Ubuntu: libvulkan1 and mesa-vulkan-drivers, \
     or libegl1 and libwayland-egl1)"
} else {
    "install your graphics card's latest driver"
};

type Paint<'a> =
    &'a mut dyn FnMut(&wgpu::Device, &wgpu::Queue, &mut wgpu::CommandEncoder, &wgpu::TextureView);

/// A GPU, with the window's surface and a texture for the console's picture.
trait Output {
    fn device(&self) -> &wgpu::Device;
    fn queue(&self) -> &wgpu::Queue;
    fn surface_format(&self) -> TextureFormat;
    fn picture_texture(&self) -> &wgpu::Texture;
    fn resize_picture(&mut self, size: [u32; 2]) -> anyhow::Result<()>;
    fn picture_mut(&mut self) -> &mut [u8];
    /// Paints and shows a frame of this size, unless the surface has none to give just now.
    fn present(&mut self, size: [u32; 2], paint: Paint) -> anyhow::Result<()>;
}

/// What egui has made of one frame.
pub(super) struct FrameContents<'a> {
    pub shapes: &'a [egui::ClippedPrimitive],
    pub textures: &'a egui::TexturesDelta,
    pub pixels_per_point: f32,
    pub picture: Picture<'a>,
    /// Each of the picture's pixels is repeated this often before the GPU smooths the rest of the
    /// way, which keeps pixels sharp and of even size at any scale.
    pub zoom: [usize; 2],
    /// If not, the GPU takes the nearest pixel.
    pub is_smoothed: bool,
}

pub(super) struct Graphics {
    /// `None` between an error and the next frame.
    gpu: Option<Gpu>,
    textures: Textures,
    window: Arc<Window>,
    display: OwnedDisplayHandle,
    failing_since: Option<Instant>,
}

struct Gpu {
    renderer: Renderer,
    output: Box<dyn Output>,
    picture_filter: FilterMode,
    first_error: Arc<OnceLock<String>>,
}

impl Graphics {
    pub fn new(window: Arc<Window>, display: OwnedDisplayHandle) -> anyhow::Result<Self> {
        let output: Box<dyn Output> = match with_pixels::open(&window) {
            Some(output) => Box::new(output),
            None => Box::new(OwnSurface::open(&window, &display)?),
        };
        let textures = Textures::default();
        let gpu = Some(Gpu::new(output, &textures));
        Ok(Self { gpu, textures, window, display, failing_since: None })
    }

    pub fn largest_texture_side(&self) -> Option<usize> {
        self.gpu.as_ref().map(|gpu| largest_side(gpu.output.device()) as usize)
    }

    /// Returns whether the frame was shown. It fails only once the GPU has failed for a long time.
    pub fn draw(&mut self, contents: &FrameContents) -> anyhow::Result<bool> {
        let drawn = self.try_to_draw(contents);
        self.textures.follow(contents.textures);
        match drawn {
            Ok(is_shown) => {
                self.failing_since = None;
                Ok(is_shown)
            }
            Err(error) => {
                if self.failing_since.get_or_insert_with(Instant::now).elapsed() > LONGEST_FAILURE {
                    let cause = error.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
                    bail!("the GPU keeps failing to draw ({cause}); {DRIVER_ADVICE}");
                }
                Ok(false)
            }
        }
    }

    /// After an error there is no `gpu`.
    fn try_to_draw(&mut self, contents: &FrameContents) -> anyhow::Result<bool> {
        let mut gpu = match self.gpu.take() {
            Some(gpu) => gpu,
            None => {
                Gpu::new(Box::new(OwnSurface::open(&self.window, &self.display)?), &self.textures)
            }
        };
        // egui's renderer panics if the device is lost in the midst of a frame.
        let drawn = catch_unwind(AssertUnwindSafe(|| gpu.draw(contents, &self.window)));
        let is_shown = drawn.map_err(|_| anyhow!("the renderer gave up"))??;
        self.gpu = Some(gpu);
        Ok(is_shown)
    }
}

fn largest_side(device: &wgpu::Device) -> u32 {
    device.limits().max_texture_dimension_2d
}

fn no_usable_gpu() -> anyhow::Error {
    anyhow!("found no usable GPU; {DRIVER_ADVICE}, or use --headless")
}

impl Gpu {
    fn new(output: Box<dyn Output>, textures: &Textures) -> Self {
        let device = output.device();
        let first_error = Arc::<OnceLock<String>>::default();
        let on_error = first_error.clone();
        let on_loss = first_error.clone();
        // Without a handler, wgpu panics.
        device.on_uncaptured_error(Arc::new(move |error| drop(on_error.set(error.to_string()))));
        device.set_device_lost_callback(move |_, cause| drop(on_loss.set(cause)));
        let options = RendererOptions { dithering: false, ..RendererOptions::default() };
        let mut renderer = Renderer::new(device, output.surface_format(), options);
        let view = output.picture_texture().create_view(&Default::default());
        renderer.register_native_texture(device, &view, FilterMode::Linear);
        for (id, image) in textures.iter() {
            renderer.update_texture(device, output.queue(), *id, image);
        }
        Self { renderer, output, picture_filter: FilterMode::Linear, first_error }
    }

    fn check(&self) -> anyhow::Result<()> {
        self.first_error.get().map_or(Ok(()), |error| Err(anyhow!("{error}")))
    }

    fn draw(&mut self, contents: &FrameContents, window: &Window) -> anyhow::Result<bool> {
        self.check()?;
        for (id, change) in &contents.textures.set {
            self.renderer.update_texture(self.output.device(), self.output.queue(), *id, change);
        }
        self.set_picture(contents)?;
        let largest = largest_side(self.output.device());
        let size = <[u32; 2]>::from(window.inner_size()).map(|side| side.min(largest));
        let screen =
            ScreenDescriptor { size_in_pixels: size, pixels_per_point: contents.pixels_per_point };
        let mut is_shown = false;
        if !size.contains(&0) {
            self.output.present(size, &mut |device, queue, encoder, view| {
                self.renderer.update_buffers(device, queue, encoder, contents.shapes, &screen);
                self.renderer.render(&mut begin_pass(encoder, view), contents.shapes, &screen);
                // Wayland lets a window present only once its last frame was seen, so a hidden one
                // would block. With this notice, winit asks for no frame until then.
                window.pre_present_notify();
                is_shown = true;
            })?;
        }
        contents.textures.free.iter().for_each(|id| self.renderer.free_texture(id));
        self.check().map(|()| is_shown)
    }

    fn set_picture(&mut self, contents: &FrameContents) -> anyhow::Result<()> {
        let FrameContents { picture, zoom, is_smoothed, .. } = *contents;
        let filter = if is_smoothed { FilterMode::Linear } else { FilterMode::Nearest };
        let size = [picture.width() * zoom[0], picture.height() * zoom[1]].map(|side| side as u32);
        let texture = self.output.picture_texture();
        if size != [texture.width(), texture.height()] || filter != self.picture_filter {
            self.picture_filter = filter;
            self.output.resize_picture(size)?;
            let view = self.output.picture_texture().create_view(&Default::default());
            self.renderer.update_egui_texture_from_wgpu_texture(
                self.output.device(),
                &view,
                filter,
                PICTURE_TEXTURE,
            );
        }
        let width = size[0] as usize;
        let bands = self.output.picture_mut().as_chunks_mut().0.chunks_exact_mut(width * zoom[1]);
        for (band, row) in bands.zip(picture.rows()) {
            band.chunks_exact_mut(zoom[0]).zip(row).for_each(|(run, pixel)| run.fill(*pixel));
            (1..zoom[1]).for_each(|copy| band.copy_within(..width, copy * width));
        }
        Ok(())
    }
}

fn begin_pass(
    encoder: &mut wgpu::CommandEncoder,
    view: &wgpu::TextureView,
) -> wgpu::RenderPass<'static> {
    let target = wgpu::RenderPassColorAttachment {
        view,
        depth_slice: None,
        resolve_target: None,
        ops: wgpu::Operations {
            load: wgpu::LoadOp::Clear(wgpu::Color::BLACK),
            store: wgpu::StoreOp::Store,
        },
    };
    let pass =
        wgpu::RenderPassDescriptor { color_attachments: &[Some(target)], ..Default::default() };
    encoder.begin_render_pass(&pass).forget_lifetime()
}
