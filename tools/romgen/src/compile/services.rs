//! Actions that ask something of the engine or of a module, and have no actor to act on.

use super::code::hole;
use super::{Compiler, Thing};
use crate::mistakes::Result;
use crate::project::Kind;
use crate::syntax::{Node, Verb};

impl Compiler<'_> {
    pub(super) fn whole_or(&mut self, node: &Node, name: &str, default: &str) -> Result<String> {
        node.get(name).map_or(Ok(default.into()), |value| self.whole(value))
    }

    pub(super) fn rate_or(&mut self, node: &Node, name: &str, default: &str) -> Result<String> {
        let Some(written) = node.get(name) else { return Ok(default.into()) };
        let value = self.value_as(written, Kind::Fraction)?;
        value.check_small(written.span)?;
        Ok(value.c)
    }

    pub(super) fn service(&mut self, node: &Node) -> Result {
        let project = self.project;
        if matches!(node.verb, Verb::Pause | Verb::Unpause) {
            self.has_paused = node.verb == Verb::Pause;
        }
        let c = match node.verb {
            Verb::Text => return self.text(node),
            Verb::Log => return self.log(node),
            Verb::EraseText => self.erase_text(node)?,
            Verb::SetTile | Verb::ClearTile => {
                let driver = node.arguments().find_map(|argument| self.first_type(argument));
                return self.repeat_for(driver, |compiler| compiler.change_tile(node));
            }
            Verb::Save | Verb::Load | Verb::EraseSave => {
                if !project.saves_anything() {
                    return node
                        .span
                        .fail("nothing is saved; declare what is, as in `saved var best = 0`");
                }
                let function = match node.verb {
                    Verb::Save => "store",
                    Verb::Load => "load",
                    _ => "erase",
                };
                format!("{function}_saved_values();")
            }
            Verb::Shoot | Verb::Emit | Verb::Open => {
                let driver =
                    node.arguments().skip(1).find_map(|argument| self.first_type(argument));
                return self.repeat_for(driver, |compiler| compiler.launch(node));
            }
            Verb::GoTo => format!(
                "next_scene = &scenes[{}];",
                hole("u16", &project.scenes.find(&node["scene"])?.c)
            ),
            Verb::Pause if project.is_format_1() => "pause_wanted = 1;".into(),
            Verb::Pause => {
                self.needs.waits_in_pause = true;
                "pause_wanted = 1, pausing_script = script;".into()
            }
            Verb::Unpause => "pause_wanted = 0;".into(),
            Verb::Layout => match project.whole(&node["width"], 256..=320) {
                Ok(width @ (256 | 320)) => format!("wanted_screen_width = {width};"),
                _ => return node["width"].span.fail("the screen is 256 or 320 pixels wide"),
            },
            Verb::LoadPalettes | Verb::PreloadPalettes => {
                let number = match node["palette"].name()? {
                    "normal" => 0,
                    _ => project.palettes.index_of(&node["palette"])? + 1,
                };
                let function = if node.verb == Verb::LoadPalettes {
                    "show_palettes"
                } else {
                    "preload_palettes"
                };
                format!("{function}({});", hole("u16", number))
            }
            Verb::FadeIn | Verb::FadeOut => {
                format!(
                    "start_fade({}, {});",
                    u8::from(node.verb == Verb::FadeIn),
                    self.whole_or(node, "frames", "20")?
                )
            }
            Verb::PlaySound
            | Verb::StopSounds
            | Verb::PlayMusic
            | Verb::StopMusic
            | Verb::PauseMusic
            | Verb::ResumeMusic => self.sound_action(node)?,
            Verb::TimerAfter | Verb::TimerEvery | Verb::StopTimer => {
                self.use_module("timers");
                let timer = hole("Event", &project.timers.find(&node["name"])?.c);
                let repeats = node.verb == Verb::TimerEvery;
                match node.get("frames") {
                    Some(frames) => format!(
                        "start_timer(self, {timer}, {}, {});",
                        self.whole(frames)?,
                        u8::from(repeats)
                    ),
                    None => format!("stop_timer(self, {timer});"),
                }
            }
            Verb::CameraAt => {
                self.use_module("camera");
                format!("aim_camera({}, {});", self.whole(&node["x"])?, self.whole(&node["y"])?)
            }
            Verb::Scroll => {
                self.use_module("scroll");
                let first = self.whole_or(node, "first", "0")?;
                let last = self.whole_or(node, "last", "32767")?;
                if node.has("rows") {
                    self.bring(Thing::Bands);
                }
                let parallax = self.rate_or(node, "parallax", "0")?;
                let drift = self.rate_or(node, "drift", "0")?;
                format!("scroll_rows({first}, {last}, {parallax}, {drift});")
            }
            other => unreachable!("{other:?} is no line of a script"),
        };
        self.write(c);
        Ok(())
    }

    /// A projectile, a particle or a temporary trigger.
    fn launch(&mut self, node: &Node) -> Result {
        let project = self.project;
        let at = format!("{}, {}", self.whole(&node["x"])?, self.whole(&node["y"])?);
        if node.verb == Verb::Open {
            let index = project.triggers.index_of(&node["trigger"])?;
            self.bring(Thing::Trigger(index));
            let trigger = &project.triggers[index].c;
            let frames = self.whole_or(node, "frames", "1")?;
            self.write(format!(
                "open_trigger({}, {at}, {frames});",
                hole("const Trigger *", format!("&{trigger}"))
            ));
            return Ok(());
        }
        let (table, module, function, c_type, shooter) = match node.verb {
            Verb::Shoot => (
                &project.projectiles,
                "projectiles",
                "shoot_projectile",
                "const ProjectileKind *",
                ", self",
            ),
            _ => (&project.particles, "particles", "emit_particle", "const ParticleKind *", ""),
        };
        let kind = table.find(&node["kind"])?;
        self.use_module(module);
        let sprite = Thing::Sprite(project.sprites.index_of(&kind.value["sprite"])?);
        self.bring(sprite);
        self.needs.made_in_play.insert(sprite);
        let speed =
            format!("{}, {}", self.rate_or(node, "vx", "0")?, self.rate_or(node, "vy", "0")?);
        self.write(format!(
            "{function}({}, {at}, {speed}{shooter});",
            hole(c_type, format!("&{}", kind.c))
        ));
        Ok(())
    }

    pub(super) fn use_tiles(&mut self, how: Thing) {
        self.needs.modules.extend(["tiles", "strings"]);
        self.bring(how);
    }

    fn change_tile(&mut self, node: &Node) -> Result {
        self.use_tiles(Thing::TileChanging);
        let at = format!("{}, {}", self.whole(&node["x"])?, self.whole(&node["y"])?);
        let c = match node.get("tile").map(|tile| self.value(tile)).transpose()? {
            None => format!("clear_tile({at});"),
            Some(class) if class.kind == Kind::Text => {
                format!("set_tile_of_class({at}, {});", class.c)
            }
            Some(number) => {
                let number = number.converted(Kind::Whole, node["tile"].span)?;
                self.needs.tiles_set.extend(number.constant.map(|constant| constant.bits));
                format!("set_tile({at}, {});", number.c)
            }
        };
        self.write(c);
        Ok(())
    }

    fn erase_text(&mut self, node: &Node) -> Result<String> {
        if !node.has("at") && !node.has("size") {
            return Ok("erase_all_text();".into());
        }
        let mut values = Vec::new();
        for (name, usual) in [("column", "0"), ("row", "0"), ("width", "40"), ("height", "1")] {
            values.push(self.whole_or(node, name, usual)?);
        }
        Ok(format!("erase_text({});", values.join(", ")))
    }
}
