//! The winit event loop: it wakes for the next frame, passes input on, and draws.

use super::app::App;
use super::clipboard::Clipboard;
use super::graphics::{FrameContents, Graphics};
use super::input::game_pads::GamePads;
use super::settings::Scaler;
use anyhow::{Context, anyhow};
use std::sync::Arc;
use std::time::{Duration, Instant};
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::{DeviceEvent, DeviceId, KeyEvent, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::keyboard::{KeyCode, ModifiersState, PhysicalKey};
use winit::window::{CursorGrabMode, Fullscreen, Window, WindowId};

const SIZE_FOR_PLAY: LogicalSize<f64> = LogicalSize::new(880.0, 696.0);
const SIZE_WITH_OVERLAY: LogicalSize<f64> = LogicalSize::new(1280.0, 800.0);
/// The wait before another try at a frame that could not be shown.
const RETRY_DELAY: Duration = Duration::from_millis(10);
/// A click asks for a text field in one of egui's passes, and the field takes the focus in the next.
const PASSES_TO_SETTLE: u8 = 2;

pub(super) fn run(app: &mut App) -> anyhow::Result<()> {
    let events = EventLoop::new().map_err(|_| {
        anyhow!("cannot open a window, as no display answers; to run without one, add --headless --frames N")
    })?;
    let mut handler = Handler { app, open: None, failure: None };
    handler.app.input.game_pads = GamePads::connect();
    let ran = events.run_app(&mut handler).context("lost the display");
    handler.failure.map_or(ran, Err)
}

struct Handler<'a> {
    app: &'a mut App,
    open: Option<OpenWindow>,
    failure: Option<anyhow::Error>,
}

struct OpenWindow {
    window: Arc<Window>,
    /// Its clipboard must go before `graphics`, which keeps the display's connection open in a panic.
    egui: egui_winit::State,
    clipboard: Option<Clipboard>,
    graphics: Graphics,
    /// What egui has changed since the last frame was drawn.
    textures: egui::TexturesDelta,
    /// How many of egui's passes may still move the focus, after the last click or Enter.
    unsettled_passes: u8,
    modifiers: ModifiersState,
    repaint_at: Option<Instant>,
    is_occluded: bool,
    title: String,
    is_full_screen: bool,
    holds_pointer: bool,
    has_grown_for_overlay: bool,
}

impl Handler<'_> {
    fn stop_on_error(&mut self, events: &ActiveEventLoop, result: anyhow::Result<()>) {
        if let Err(error) = result {
            self.failure.get_or_insert(error);
            events.exit();
        }
    }
}

impl ApplicationHandler for Handler<'_> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.open.is_none() {
            let opened = OpenWindow::new(events, self.app).map(|open| self.open = Some(open));
            self.stop_on_error(events, opened);
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(open) = &mut self.open else { return };
        match &event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => events.exit(),
            WindowEvent::RedrawRequested => {
                let drawn = open.draw(self.app);
                return self.stop_on_error(events, drawn);
            }
            WindowEvent::Occluded(hidden) => open.is_occluded = *hidden,
            WindowEvent::ModifiersChanged(modifiers) => open.modifiers = modifiers.state(),
            WindowEvent::Focused(false) => self.app.input.release_all(),
            WindowEvent::MouseInput { state, button, .. }
                if self.app.input.pointer.take_button(*button, state.is_pressed()) =>
            {
                return;
            }
            WindowEvent::MouseInput { .. } | WindowEvent::Touch(_) => {
                open.unsettled_passes = PASSES_TO_SETTLE;
            }
            WindowEvent::KeyboardInput {
                event: KeyEvent { physical_key: PhysicalKey::Code(key), state, .. },
                is_synthetic,
                ..
            } => {
                if !state.is_pressed() {
                    self.app.input.release(*key);
                } else if *is_synthetic || open.offer_key(*key, self.app) {
                    return open.window.request_redraw();
                }
            }
            _ => {}
        }
        if open.egui.on_window_event(&open.window, &event).repaint {
            open.window.request_redraw();
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let DeviceEvent::MouseMotion { delta: (right, down) } = event {
            self.app.input.pointer.take_motion(egui::vec2(right as f32, down as f32));
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let Some(open) = &mut self.open else { return };
        let now = Instant::now();
        let is_minimised = open.window.is_minimized() == Some(true);
        let has_changed = self.app.advance(now, is_minimised);
        if self.app.has_quit {
            return events.exit();
        }
        open.follow(self.app);
        let is_due = open.repaint_at.take_if(|then| *then <= now).is_some();
        if (has_changed || is_due) && !is_minimised && !open.is_occluded {
            open.window.request_redraw();
        }
        let wake = self.app.next_wake(now);
        events.set_control_flow(ControlFlow::WaitUntil(wake.min(open.repaint_at.unwrap_or(wake))));
    }

    /// After Cmd+Q on macOS the loop never returns, so the outputs are finished here. The GPU's
    /// surface must go before the display's connection does.
    fn exiting(&mut self, events: &ActiveEventLoop) {
        if self.open.is_some() {
            let finished = self.app.finish();
            self.stop_on_error(events, finished);
        }
        self.open = None;
    }
}

impl OpenWindow {
    fn new(events: &ActiveEventLoop, app: &App) -> anyhow::Result<Self> {
        let size = if app.shows_overlay { SIZE_WITH_OVERLAY } else { SIZE_FOR_PLAY };
        let room = events
            .primary_monitor()
            .map(|monitor| monitor.size().to_logical::<f64>(monitor.scale_factor()));
        let size = room.map_or(size, |room| {
            LogicalSize::new(size.width.min(room.width), size.height.min(room.height))
        });
        let attributes = Window::default_attributes()
            .with_title(app.title())
            .with_inner_size(size)
            .with_min_inner_size(LogicalSize::new(256, 224));
        let window = events.create_window(attributes);
        let window = Arc::new(window.context("cannot open a window; try --headless")?);
        let graphics = Graphics::new(window.clone(), events.owned_display_handle())?;
        let context = egui::Context::default();
        super::theme::apply(&context);
        let mut egui = egui_winit::State::new(
            context,
            egui::ViewportId::ROOT,
            &window,
            Some(window.scale_factor() as f32),
            None,
            graphics.largest_texture_side(),
        );
        Ok(Self {
            clipboard: Clipboard::connect(&window, &mut egui),
            window,
            graphics,
            egui,
            textures: Default::default(),
            unsettled_passes: 0,
            modifiers: ModifiersState::empty(),
            repaint_at: Some(Instant::now()),
            is_occluded: false,
            title: app.title(),
            is_full_screen: false,
            holds_pointer: false,
            has_grown_for_overlay: app.shows_overlay,
        })
    }

    /// Makes the window what the application wants it to be.
    fn follow(&mut self, app: &App) {
        let title = app.title();
        if title != self.title {
            self.window.set_title(&title);
            self.title = title;
        }
        if self.is_full_screen != app.settings.full_screen {
            self.is_full_screen = app.settings.full_screen;
            self.window.set_fullscreen(self.is_full_screen.then_some(Fullscreen::Borderless(None)));
        }
        if self.holds_pointer != app.input.pointer.is_captured() {
            self.holds_pointer ^= true;
            // Each platform has only one of the two ways to hold it.
            let grab = |mode| self.window.set_cursor_grab(mode);
            let _ = match self.holds_pointer {
                true => grab(CursorGrabMode::Locked).or_else(|_| grab(CursorGrabMode::Confined)),
                false => grab(CursorGrabMode::None),
            };
        }
        if app.shows_overlay && !std::mem::replace(&mut self.has_grown_for_overlay, true) {
            let size: LogicalSize<f64> =
                self.window.inner_size().to_logical(self.window.scale_factor());
            if size.width < SIZE_WITH_OVERLAY.width && !self.is_full_screen {
                let _ = self.window.request_inner_size(SIZE_WITH_OVERLAY);
            }
        }
    }

    /// Returns whether the application took the key. Keys can come faster than frames, so egui first
    /// learns of whatever may have moved the focus: a letter meant for a field must not play the game.
    fn offer_key(&mut self, key: KeyCode, app: &mut App) -> bool {
        while self.unsettled_passes > 0 {
            self.run_egui(app);
        }
        let is_taken = app.take_key(key, self.modifiers, self.egui.egui_ctx());
        let moves_focus = [KeyCode::Enter, KeyCode::NumpadEnter, KeyCode::Tab, KeyCode::Escape];
        if !is_taken && moves_focus.contains(&key) {
            self.unsettled_passes = PASSES_TO_SETTLE;
        }
        is_taken
    }

    fn run_egui(&mut self, app: &mut App) -> Vec<egui::epaint::ClippedShape> {
        let context = self.egui.egui_ctx().clone();
        let mut input = self.egui.take_egui_input(&self.window);
        if let Some(clipboard) = &mut self.clipboard {
            clipboard.fill_pastes(&mut input.events);
        }
        let mut output = context.run_ui(input, |ui| app.show(ui));
        if let Some(clipboard) = &mut self.clipboard {
            clipboard.take_copies(&mut output.platform_output);
        }
        self.egui.handle_platform_output(&self.window, output.platform_output);
        let viewport = output.viewport_output.get(&egui::ViewportId::ROOT);
        self.repaint_at = viewport.and_then(|root| Instant::now().checked_add(root.repaint_delay));
        self.textures.append(output.textures_delta);
        self.unsettled_passes = self.unsettled_passes.saturating_sub(1);
        output.shapes
    }

    fn draw(&mut self, app: &mut App) -> anyhow::Result<()> {
        let shapes = self.run_egui(app);
        let context = self.egui.egui_ctx();
        let pixels_per_point = context.pixels_per_point();
        let is_shown = self.graphics.draw(&FrameContents {
            shapes: &context.tessellate(shapes, pixels_per_point),
            textures: &std::mem::take(&mut self.textures),
            pixels_per_point,
            picture: app.game.console().picture(),
            zoom: app.screen.zoom,
            is_smoothed: app.settings.scaler != Scaler::Nearest,
        })?;
        if !is_shown {
            self.repaint_at = Some(Instant::now() + RETRY_DELAY);
        }
        Ok(())
    }
}
