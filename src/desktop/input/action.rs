//! What a hotkey or a menu item can ask for.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(in crate::desktop) enum Action {
    Overlay,
    Help,
    Open,
    Reload,
    Quit,
    Pause,
    Reset,
    FastForward,
    Rewind,
    SlowMotion,
    NextFrame,
    PreviousFrame,
    NextLine,
    PreviousLine,
    NextPhase,
    PreviousPhase,
    NextEvent,
    PreviousEvent,
    SaveState,
    LoadState,
    PreviousSlot,
    NextSlot,
    Slots,
    Undo,
    Controls,
    Cheats,
    Record,
    InputDisplay,
    InputEditor,
    FullScreen,
    Screenshot,
    Clip,
    ClipLastSeconds,
    Quieter,
    Louder,
}

impl Action {
    /// Each with its name in menus and its usual key, in the order of the help screen.
    pub const ALL: [(Self, &str, &str); 35] = [
        (Self::Overlay, "Overlay", "F1"),
        (Self::Help, "Keys and hints", "F2"),
        (Self::Open, "Open…", "Ctrl+O"),
        (Self::Reload, "Reload", "Ctrl+Shift+R"),
        (Self::Quit, "Quit", "Ctrl+Q"),
        (Self::Pause, "Pause or play", "P"),
        (Self::Reset, "Reset", "Ctrl+R"),
        (Self::FastForward, "Fast forward (hold)", "Tab"),
        (Self::Rewind, "Rewind (hold)", "Backspace"),
        (Self::SlowMotion, "Slow motion", "F4"),
        (Self::NextFrame, "Next frame", "Period"),
        (Self::PreviousFrame, "Previous frame", "Comma"),
        (Self::NextLine, "Next scanline", "Shift+Period"),
        (Self::PreviousLine, "Previous scanline", "Shift+Comma"),
        (Self::NextPhase, "Next phase", "Ctrl+Period"),
        (Self::PreviousPhase, "Previous phase", "Ctrl+Comma"),
        (Self::NextEvent, "Next event of a script", "Alt+Period"),
        (Self::PreviousEvent, "Previous event of a script", "Alt+Comma"),
        (Self::SaveState, "Save state", "F5"),
        (Self::LoadState, "Load state", "F8"),
        (Self::PreviousSlot, "Previous slot", "F6"),
        (Self::NextSlot, "Next slot", "F7"),
        (Self::Slots, "Save slots…", "F3"),
        (Self::Undo, "Undo load, save or lost future", "Ctrl+Z"),
        (Self::Controls, "Controls…", "F9"),
        (Self::Cheats, "Cheats…", "F10"),
        (Self::Record, "Start or stop recording", "Ctrl+K"),
        (Self::InputDisplay, "Input display", "Ctrl+I"),
        (Self::InputEditor, "Edit the input", "Ctrl+E"),
        (Self::FullScreen, "Full screen", "F11"),
        (Self::Screenshot, "Screenshot", "F12"),
        (Self::Clip, "Start or stop a clip", "Shift+F12"),
        (Self::ClipLastSeconds, "Clip the last seconds", "Ctrl+F12"),
        (Self::Quieter, "Quieter", "Minus"),
        (Self::Louder, "Louder", "Equal"),
    ];

    pub fn label(self) -> &'static str {
        Self::ALL.iter().find(|entry| entry.0 == self).map_or("", |entry| entry.1)
    }

    /// Whether holding its key down asks for it again and again.
    pub fn repeats(self) -> bool {
        (Self::NextFrame..=Self::PreviousEvent).contains(&self)
            || matches!(self, Self::Quieter | Self::Louder)
    }
}
