//! Actions on music and sound effects.

use super::Compiler;
use super::code::hole;
use crate::mistakes::Result;
use crate::syntax::{Node, Verb};

impl Compiler<'_> {
    /// Gives the action's C.
    pub(super) fn sound_action(&mut self, node: &Node) -> Result<String> {
        let project = self.project;
        let address =
            |c_type: &str, name: &str| hole(&format!("const {c_type} *"), format!("&{name}"));
        Ok(match node.verb {
            Verb::PlaySound => format!(
                "play_sound({});",
                address("Sound", &project.sounds.find(&node["sound"])?.c)
            ),
            Verb::PlayMusic => {
                format!("play_music({});", address("Music", &project.tunes.find(&node["music"])?.c))
            }
            _ => "play_music(NULL);".into(),
        })
    }
}
