//! The settings of a console's picture and sound, none of which changes what the game does.

use crate::console::Console;
use crate::console::sound::Mixer;
use crate::console::vdp::HiddenLayers;

/// All of a session's console that may be changed without an entry in the log.
pub(crate) struct Outputs<'a>(pub(super) &'a mut Console);

impl<'a> Outputs<'a> {
    pub fn mixer(self) -> &'a mut Mixer {
        self.0.mixer()
    }

    pub fn set_sample_rate(self, hertz: u32) {
        self.0.set_sample_rate(hertz);
    }

    pub fn show_borders(self, shown: bool) {
        self.0.show_borders(shown);
    }

    /// What is left out of the pictures that are drawn from now on.
    pub fn hidden_layers(self) -> &'a mut HiddenLayers {
        &mut self.0.screen().hidden_layers
    }
}
