//! Copying and pasting text through the system's clipboard.
//!
//! `egui-winit` does this itself under Wayland. Its support for the other systems cannot be had
//! without three crates for images, so there it is left with a private clipboard, and what goes in
//! and out of that is exchanged with `arboard` here.

use egui::{Event, OutputCommand, PlatformOutput};
use winit::raw_window_handle::{HasDisplayHandle, RawDisplayHandle};
use winit::window::Window;

pub(super) struct Clipboard(arboard::Clipboard);

impl Clipboard {
    /// `None` under Wayland, and where the system has no clipboard.
    pub(super) fn connect(window: &Window, egui: &mut egui_winit::State) -> Option<Self> {
        if matches!(window.display_handle().ok()?.as_raw(), RawDisplayHandle::Wayland(_)) {
            return None;
        }
        let system = arboard::Clipboard::new().ok()?;
        // The keys that paste make no event while the private clipboard is empty.
        egui.set_clipboard_text(" ".into());
        Some(Self(system))
    }

    /// Puts the system's text into each paste. Without any, nothing is pasted.
    pub(super) fn fill_pastes(&mut self, events: &mut Vec<Event>) {
        events.retain_mut(|event| {
            let Event::Paste(text) = event else { return true };
            *text = self.0.get_text().unwrap_or_default().replace("\r\n", "\n");
            !text.is_empty()
        });
    }

    /// Hands what was copied to the system, and not to the private clipboard.
    pub(super) fn take_copies(&mut self, output: &mut PlatformOutput) {
        output.commands.retain(|command| {
            let OutputCommand::CopyText(text) = command else { return true };
            let _ = self.0.set_text(text);
            false
        });
    }
}
