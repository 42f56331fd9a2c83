//! The table of scenes, with the black one that the console boots into.

use super::actors::initialiser;
use super::data::rows;
use super::scripts::Scripts;
use super::{Emitter, joined};
use crate::assets::image::Image;
use crate::assets::scene::{Layout, Scenery, glyph_images};
use crate::compile::Thing;
use crate::mistakes::Result;
use crate::names::c_string;
use crate::syntax::{Node, Shape, Verb};

/// A bit each of an actor's `inside_triggers`, beside the temporary ones.
const MOST_TRIGGERS: usize = 24;

type Fields = Vec<(&'static str, String)>;

impl Emitter<'_> {
    /// Gives each scene's name, tiles and colours.
    pub(super) fn scenes(
        &mut self,
        scripts: &Scripts,
        sceneries: &[Scenery],
    ) -> Result<Vec<(String, usize, usize)>> {
        let glyphs: Vec<_> =
            self.needs.glyphs.iter().copied().filter(|&glyph| glyph != b' ').collect();
        let tile_of =
            |code: u8| glyphs.iter().position(|&glyph| glyph == code).map_or(0, |index| index + 1);
        self.data.text +=
            &format!("const u8 glyph_tiles[256] = {};\n\n", rows((0..=255).map(tile_of), 32));
        let glyphs = glyph_images(self.project, &glyphs)?;

        let mut scenes = Vec::new();
        let mut usage = Vec::new();
        for (index, (scene, scenery)) in self.project.scenes.iter().zip(sceneries).enumerate() {
            let mut fields = self.logic(scripts, index, scenery)?;
            let layout = self.layout(index, scenery, &glyphs)?;
            fields.extend(self.pictures(&scene.name, scenery, &layout));
            scenes.push(format!("[{}] = {}", scene.c, initialiser(&fields)));
            usage.push((scene.name.clone(), layout.tile_count, layout.colour_count));
        }
        let black = self.numbers("black", &[0_u16; 64]);
        let boot = [
            ("name", "\"boot\""),
            ("palettes", &black),
            ("updates", "no_scripts"),
            ("scripts", "no_scripts"),
        ];
        scenes.push(format!(
            "[BOOT_SCENE] = {}",
            initialiser(&boot.map(|(name, value)| (name, value.to_owned())))
        ));
        self.tables += &format!("const Scene scenes[] = {};\n", rows(scenes, 1));
        Ok(usage)
    }

    fn logic(&mut self, scripts: &Scripts, index: usize, scenery: &Scenery) -> Result<Fields> {
        let project = self.project;
        let name = &project.scenes[index].name;
        let node = project.scenes[index].value;
        let mut placements = self.written_placements(node, Thing::Scene(index))?;
        if let Some(map) = node.child(Verb::Map)? {
            for object in scenery.objects.iter().filter(|object| !object.class.is_empty()) {
                placements.push(self.drawn_placement(
                    object,
                    map["file"].span,
                    Thing::Scene(index),
                )?);
            }
        }
        let limit = project.settings.max_actors();
        let total = placements.iter().map(|placement| placement.count).sum::<usize>();
        let mut room = limit;
        for placement in &placements {
            room = room.checked_sub(placement.count).ok_or_else(|| {
                placement.span.mistake(format!(
                    "too many actors: the scene `{name}` places {total}, and there is room for {limit}; raise `max actors` in `game`, up to 128"
                ))
            })?;
        }
        let mut triggers = Vec::new();
        for trigger in node.children(Verb::Trigger) {
            let mut drawn: Vec<_> = (scenery.objects.iter())
                .filter(|object| {
                    !trigger.has("size")
                        && object.class.is_empty()
                        && trigger["name"].as_name() == Some(&object.name)
                })
                .map(|object| Some(object.area))
                .collect();
            drawn.resize(drawn.len().max(1), None);
            for area in drawn {
                triggers.push(self.trigger(scripts, trigger, area)?);
            }
            if triggers.len() > MOST_TRIGGERS {
                return trigger.span.fail(format!("too many triggers: a scene has up to {MOST_TRIGGERS}; use actors with a `box` for the rest"));
            }
        }
        let hud =
            node.child(Verb::Hud)?.map_or(Ok(0), |line| project.whole(&line["rows"], 0..=28))?;
        Ok(vec![
            ("name", c_string(name)),
            ("hud_rows", hud.to_string()),
            ("placements", self.placement_list(&format!("{name}_actors"), placements)),
            ("trigger_count", triggers.len().to_string()),
            (
                "triggers",
                if triggers.is_empty() {
                    "NULL".into()
                } else {
                    self.table("Trigger", &format!("{name}_triggers"), &triggers)
                },
            ),
            ("updates", self.script_list(scripts, node, true)?),
            ("scripts", self.script_list(scripts, node, false)?),
            ("reset_variables", self.reset_function(name, node)?),
        ])
    }

    fn reset_function(&mut self, name: &str, scene: &Node) -> Result<String> {
        let project = self.project;
        let mut body = String::new();
        for line in scene.children(Verb::Variable) {
            body += &format!(
                "    {} = {};\n",
                project.variables.find(&line["name"])?.c,
                project.first_value(line)?.bits
            );
        }
        for line in scene.children(Verb::Array) {
            let Shape::Index(written, _) = &line["declaration"].shape else { continue };
            let array = project.arrays.find(written)?;
            let items = project.first_items(line)?.into_iter().enumerate();
            body.extend(
                items.map(|(index, value)| format!("    {}[{index}] = {value};\n", array.c)),
            );
        }
        if body.is_empty() {
            return Ok("NULL".into());
        }
        let function = self.names.fresh(&format!("reset_{name}_variables"));
        self.tables += &format!("static void {function}(void)\n{{\n{body}}}\n\n");
        Ok(function)
    }

    fn layout(&self, index: usize, scenery: &Scenery, glyphs: &[Image]) -> Result<Layout> {
        let sprite = |thing| if let Thing::Sprite(sprite) = thing { Some(sprite) } else { None };
        let sprites = self.brought_by(Thing::Scene(index)).into_iter().filter_map(sprite).collect();
        scenery.lay_out(
            self.project,
            self.project.scenes[index].value,
            &self.sheets,
            &sprites,
            glyphs,
        )
    }

    fn pictures(&mut self, name: &str, scenery: &Scenery, layout: &Layout) -> Fields {
        let mut tiles = |part: &str, patterns: &[u32], first: usize| {
            format!(
                "{{{}, {}}}",
                self.numbers(&format!("{name}_{part}_tiles"), patterns),
                joined([first, patterns.len() / 8])
            )
        };
        let [background, foreground] = &layout.planes;
        let mut fields = vec![
            ("preloaded_tiles", tiles("sprite", &layout.preloaded, 1)),
            ("background_tiles", tiles("background", &background.patterns, background.first_tile)),
            ("foreground_tiles", tiles("foreground", &foreground.patterns, foreground.first_tile)),
        ];
        let collision: Vec<_> = scenery
            .collision
            .iter()
            .map(|row| self.numbers(&format!("{name}_cells"), row))
            .collect();
        fields.extend([
            ("width", scenery.width.to_string()),
            ("height", scenery.height.to_string()),
            ("map_pitch", scenery.map_pitch().to_string()),
            ("font_palette", layout.font_palette.to_string()),
            ("palettes", self.numbers(&format!("{name}_colours"), &layout.colours)),
            ("background", self.numbers(&format!("{name}_background"), &background.cells)),
            ("foreground", self.numbers(&format!("{name}_foreground"), &foreground.cells)),
            ("sprite_tiles", self.numbers(&format!("{name}_sprites"), &layout.sprite_tiles)),
            (
                "collision_rows",
                self.array("u8 *const", &format!("{name}_collision"), rows(collision, 4)),
            ),
        ]);
        fields
    }
}
