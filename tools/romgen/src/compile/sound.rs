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
        let music = match node.verb {
            Verb::PlaySound => {
                let sound = address("Sound", &project.sounds.find(&node["sound"])?.c);
                return Ok(format!("play_sound({sound});"));
            }
            Verb::StopSounds => return Ok("stop_all_sounds();".into()),
            Verb::PauseMusic => return Ok("set_music_paused(1);".into()),
            Verb::ResumeMusic => return Ok("set_music_paused(0);".into()),
            Verb::PlayMusic => address("Music", &project.tunes.find(&node["music"])?.c),
            _ => "NULL".into(),
        };
        Ok(match node.get("frames") {
            Some(frames) => format!("play_music_fading({music}, {});", self.whole(frames)?),
            None => format!("play_music({music});"),
        })
    }
}
