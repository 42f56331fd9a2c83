//! Actions that ask something of the engine or of a module, and have no actor to act on.

use super::code::hole;
use super::{Compiler, Thing};
use crate::assets::font;
use crate::mistakes::Result;
use crate::names::c_string;
use crate::project::Kind;
use crate::source::Span;
use crate::syntax::{Node, Verb, parse_expression, unescape};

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
        let c = match node.verb {
            Verb::Text => return self.text(node),
            Verb::Shoot | Verb::Emit | Verb::Open => {
                let driver =
                    node.arguments().skip(1).find_map(|argument| self.first_type(argument));
                return self.repeat_for(driver, |compiler| compiler.launch(node));
            }
            Verb::GoTo => format!(
                "next_scene = &scenes[{}];",
                hole("u16", &project.scenes.find(&node["scene"])?.c)
            ),
            Verb::Pause => "pause_wanted = 1;".into(),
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
                let last = self.whole_or(node, "last", "27")?;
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
        self.bring(Thing::Sprite(project.sprites.index_of(&kind.value["sprite"])?));
        let speed =
            format!("{}, {}", self.rate_or(node, "vx", "0")?, self.rate_or(node, "vy", "0")?);
        self.write(format!(
            "{function}({}, {at}, {speed}{shooter});",
            hole(c_type, format!("&{}", kind.c))
        ));
        Ok(())
    }

    /// `{value}` in the text prints a number, `{value:3}` one of three digits, and `{{` a brace.
    fn text(&mut self, node: &Node) -> Result {
        node["text"].text()?;
        let column = self.whole(&node["column"])?;
        let row = self.whole(&node["row"])?;
        self.write(format!("begin_text({column}, {row});"));
        let sources = self.project.sources;
        let quoted = node["text"].span;
        let written = sources.text(quoted);
        let start = quoted.start + written.find('"').map_or(0, |quote| quote + 1);
        let mut rest =
            Span { start, end: quoted.start + written.rfind('"').unwrap_or(0), ..quoted };
        while let Some(brace) = sources.text(rest).find('{') {
            let text = sources.text(rest);
            let opening = rest.start + brace;
            let is_doubled = text[brace + 1..].starts_with('{');
            self.print(Span { end: opening + usize::from(is_doubled), ..rest })?;
            if is_doubled {
                rest.start = opening + 2;
                continue;
            }
            let Some((inside, _)) = text[brace + 1..].split_once('}') else {
                return Span { start: opening, end: opening + 1, ..rest }
                    .fail("this `{` is never closed; write `{{` for a brace");
            };
            let (value, digits) = inside.split_once(':').unwrap_or((inside, "1"));
            let span = Span { start: opening + 1, end: opening + 1 + value.len(), ..rest };
            let Ok(digits @ 1..=5) = digits.trim().parse::<u8>() else {
                return span.fail("after the colon comes a number of digits, from 1 to 5");
            };
            let value = self.whole(&parse_expression(sources, span)?)?;
            self.needs.glyphs.extend(b"-0123456789");
            self.write(format!("print_number({value}, {});", hole("u16", digits)));
            rest.start = opening + inside.len() + 2;
        }
        self.print(rest)
    }

    fn print(&mut self, span: Span) -> Result {
        let text = unescape(self.project.sources.text(span)).replace("}}", "}");
        let encode = |letter: char| {
            font::encode(letter).ok_or_else(|| {
                span.mistake(format!(
                    "the font has no `{letter}`; it has ASCII and the accented letters of Latin-1"
                ))
            })
        };
        let bytes = text.chars().map(encode).collect::<Result<Vec<_>>>()?;
        if !bytes.is_empty() {
            self.write(format!("print_text({});", hole("const char *", c_string(&bytes))));
        }
        self.needs.glyphs.extend(bytes);
        Ok(())
    }
}
