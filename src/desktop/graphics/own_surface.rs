//! An output on the wgpu beneath `pixels`, for what `pixels` cannot do: X11, OpenGL, which must be
//! told of the display before it starts, and going on after an error.

use super::{Output, PICTURE_FORMAT, Paint, largest_side, no_usable_gpu};
use anyhow::bail;
use pixels::wgpu::{self, Backends, CurrentSurfaceTexture, TextureFormat};
use pollster::block_on;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use winit::event_loop::OwnedDisplayHandle;
use winit::window::Window;

pub(super) struct OwnSurface {
    /// `None` once it is lost.
    surface: Option<wgpu::Surface<'static>>,
    configuration: wgpu::SurfaceConfiguration,
    is_outdated: bool,
    picture: Vec<u8>,
    picture_texture: wgpu::Texture,
    queue: wgpu::Queue,
    device: wgpu::Device,
    instance: wgpu::Instance,
    window: Arc<Window>,
}

impl OwnSurface {
    /// OpenGL is loaded only if nothing else works.
    pub fn open(window: &Arc<Window>, display: &OwnedDisplayHandle) -> anyhow::Result<Self> {
        let allowed = Backends::from_env().unwrap_or_default();
        [Backends::PRIMARY, Backends::SECONDARY]
            .into_iter()
            .find_map(|backends| Self::open_with(backends & allowed, window, display))
            .ok_or_else(no_usable_gpu)
    }

    fn open_with(
        backends: Backends,
        window: &Arc<Window>,
        display: &OwnedDisplayHandle,
    ) -> Option<Self> {
        let usual =
            wgpu::InstanceDescriptor::new_with_display_handle_from_env(Box::new(display.clone()));
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor { backends, ..usual });
        let surface = instance.create_surface(window.clone()).ok()?;
        let adapter = wgpu::util::initialize_adapter_from_env_or_default(&instance, Some(&surface));
        let adapter = block_on(adapter).ok()?;
        let wanted =
            wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) = block_on(adapter.request_device(&wanted)).ok()?;
        let formats = surface.get_capabilities(&adapter).formats;
        let configuration = wgpu::SurfaceConfiguration {
            format: egui_wgpu::preferred_framebuffer_format(&formats).ok()?,
            present_mode: wgpu::PresentMode::AutoVsync,
            ..surface.get_default_config(&adapter, 1, 1)?
        };
        // wgpu panics here if the surface is unusable, as when a library of the driver's is missing.
        catch_unwind(AssertUnwindSafe(|| surface.configure(&device, &configuration))).ok()?;
        Some(Self {
            surface: Some(surface),
            configuration,
            is_outdated: true,
            picture: vec![0; 4],
            picture_texture: new_picture_texture(&device, [1, 1]),
            queue,
            device,
            instance,
            window: window.clone(),
        })
    }

    /// Asks once. What went wrong is mended on the next call, at the size that the window has then.
    fn next_frame(&mut self, size: [u32; 2]) -> anyhow::Result<Option<wgpu::SurfaceTexture>> {
        let surface = match &self.surface {
            Some(surface) => surface,
            None => self.surface.insert(self.instance.create_surface(self.window.clone())?),
        };
        let configuration = &mut self.configuration;
        if self.is_outdated || size != [configuration.width, configuration.height] {
            [configuration.width, configuration.height] = size;
            surface.configure(&self.device, configuration);
            self.is_outdated = false;
        }
        match surface.get_current_texture() {
            CurrentSurfaceTexture::Success(frame) => return Ok(Some(frame)),
            CurrentSurfaceTexture::Suboptimal(frame) => {
                self.is_outdated = true;
                return Ok(Some(frame));
            }
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => {}
            CurrentSurfaceTexture::Outdated => self.is_outdated = true,
            CurrentSurfaceTexture::Lost => (self.surface, self.is_outdated) = (None, true),
            CurrentSurfaceTexture::Validation => bail!("the window's surface gave no frame"),
        }
        Ok(None)
    }
}

fn new_picture_texture(device: &wgpu::Device, [width, height]: [u32; 2]) -> wgpu::Texture {
    device.create_texture(&wgpu::TextureDescriptor {
        label: Some("picture"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: PICTURE_FORMAT,
        usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
        view_formats: &[],
    })
}

impl Output for OwnSurface {
    fn device(&self) -> &wgpu::Device {
        &self.device
    }

    fn queue(&self) -> &wgpu::Queue {
        &self.queue
    }

    fn surface_format(&self) -> TextureFormat {
        self.configuration.format
    }

    fn picture_texture(&self) -> &wgpu::Texture {
        &self.picture_texture
    }

    fn resize_picture(&mut self, size: [u32; 2]) -> anyhow::Result<()> {
        if size.iter().any(|side| *side > largest_side(&self.device)) {
            bail!("a picture of {} by {} is too large for it", size[0], size[1]);
        }
        self.picture.resize(4 * size[0] as usize * size[1] as usize, 0);
        self.picture_texture = new_picture_texture(&self.device, size);
        Ok(())
    }

    fn picture_mut(&mut self) -> &mut [u8] {
        &mut self.picture
    }

    fn present(&mut self, size: [u32; 2], paint: Paint) -> anyhow::Result<()> {
        let Some(frame) = self.next_frame(size)? else { return Ok(()) };
        let texture = &self.picture_texture;
        let layout = wgpu::TexelCopyBufferLayout {
            bytes_per_row: Some(4 * texture.width()),
            ..Default::default()
        };
        self.queue.write_texture(texture.as_image_copy(), &self.picture, layout, texture.size());
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let view = frame.texture.create_view(&Default::default());
        paint(&self.device, &self.queue, &mut encoder, &view);
        self.queue.submit([encoder.finish()]);
        frame.present();
        Ok(())
    }
}
