//! The table of scenes, with the black one that the console boots into.

use super::Emitter;
use super::actors::initialiser;
use super::data::rows;
use super::objects::is_area_of;
use super::placements::Placement;
use super::scripts::Scripts;
use crate::assets::layout::{Cast, SpriteUse, lay_out};
use crate::assets::lettering::{FILL_TILE, Lettering};
use crate::assets::map::Wishes;
use crate::assets::scenery::Scenery;
use crate::compile::Thing;
use crate::mistakes::Result;
use crate::names::c_string;
use crate::syntax::{Node, Verb};
use std::collections::{BTreeMap, BTreeSet};

/// A bit each of an actor's `inside_triggers`, beside the temporary ones.
const MOST_TRIGGERS: usize = 24;
/// The dialogue box's tiles before its first letter.
const BOX_TILES: usize = 11;

pub(super) type Fields = Vec<(&'static str, String)>;

#[derive(Default)]
pub(crate) struct SceneUsage {
    pub(crate) name: String,
    pub(crate) tiles: usize,
    pub(crate) colours: usize,
    /// What is loaded as it is shown.
    pub(crate) streamed: Vec<String>,
    pub(crate) sleepers: usize,
}

/// A scene whose actors are placed, and whose pictures are yet to be laid out.
struct Staged {
    fields: Fields,
    scenery: Scenery,
    /// How many of each type it places.
    placed: BTreeMap<usize, usize>,
    sleepers: usize,
}

impl Emitter<'_> {
    pub(super) fn scenes(&mut self, scripts: &Scripts) -> Vec<SceneUsage> {
        let project = self.project;
        // The maps may bring text, and so come before the letters are drawn.
        let staged: Vec<_> =
            (0..project.scenes.len()).map(|index| self.stage(scripts, index)).collect();
        let lettering = self.lettering();
        let mut scenes = Vec::new();
        let mut usage = Vec::new();
        for (index, Staged { mut fields, scenery, placed, sleepers }) in
            staged.into_iter().enumerate()
        {
            let scene = &project.scenes[index];
            let brought = self.brought_by(Thing::Scene(index));
            let cast = Cast {
                sheets: &self.sheets,
                sprites: self.sprite_uses(&brought, &placed),
                lettering: &lettering,
                has_dialogue: brought.contains(&Thing::DialogueBox),
                has_bands: brought.contains(&Thing::Bands),
            };
            let layout = self.noted(lay_out(project, scene.value, &scenery, &cast));
            fields.extend(self.pictures(&scene.name, &scenery, &layout, &brought));
            scenes.push(format!("[{}] = {}", scene.c, initialiser(&fields)));
            let planes = ["the background", "the foreground"]
                .iter()
                .zip(&layout.planes)
                .filter(|plane| !plane.1.looks.is_empty());
            let sprites =
                layout.sprite_streams.keys().map(|&sprite| project.sprites[sprite].name.clone());
            let streamed = planes.map(|plane| (*plane.0).to_owned()).chain(sprites).collect();
            usage.push(SceneUsage {
                name: scene.name.clone(),
                tiles: layout.tile_count,
                colours: layout.colour_count,
                streamed,
                sleepers,
            });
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
        usage
    }

    /// Text that is a value may be shown anywhere.
    fn lettering(&mut self) -> Lettering {
        let mut anywhere = self.needs.composed_glyphs.clone();
        anywhere.extend(self.project.texts.borrow().iter().flatten());
        let with_those = |glyphs: &BTreeSet<u8>, is_used: bool| -> Vec<u8> {
            glyphs
                .union(&anywhere)
                .copied()
                .filter(|glyph| is_used && !b" \n".contains(glyph))
                .collect()
        };
        let has_dialogue = self.needs.modules.contains("dialogue");
        let glyphs = with_those(
            &self.needs.glyphs,
            !self.needs.glyphs.is_empty() || self.needs.most_text_values > 0,
        );
        let dialogue_glyphs = with_those(&self.needs.dialogue_glyphs, has_dialogue);
        let tiles = |glyphs: &[u8], first: usize, blank: usize| {
            rows(
                (0..=255).map(|code| {
                    glyphs
                        .iter()
                        .position(|&glyph| glyph == code)
                        .map_or(blank, |index| first + index)
                }),
                32,
            )
        };
        self.data.text += &format!("const u8 glyph_tiles[256] = {};\n\n", tiles(&glyphs, 1, 0));
        if has_dialogue {
            self.data.text += &format!(
                "const u16 dialogue_glyphs[256] = {};\n\n",
                tiles(&dialogue_glyphs, BOX_TILES, FILL_TILE)
            );
        }
        self.noted(Lettering::draw(self.project, &glyphs, &dialogue_glyphs))
    }

    fn stage(&mut self, scripts: &Scripts, index: usize) -> Staged {
        let project = self.project;
        let (name, node) = (&project.scenes[index].name, project.scenes[index].value);
        let mut placements = self.written_placements(node, Thing::Scene(index));
        let wishes = self.wishes(index);
        let asked = (wishes.reads_tiles, wishes.changes_tiles);
        let mut scenery = Scenery::read(project, node, wishes);
        let map = node.children(Verb::Map).next();
        if let Some(map) = map {
            placements.extend(self.drawn_placements(index, &scenery.objects, map["file"].span));
            // Only now is it known that an actor in the map reads or changes its tiles.
            let wishes = self.wishes(index);
            if (wishes.reads_tiles, wishes.changes_tiles) != asked {
                scenery = Scenery::read(project, node, wishes);
            }
        }
        let mut placed = BTreeMap::new();
        placements
            .iter()
            .flat_map(|placement: &Placement| &placement.types)
            .for_each(|&it| *placed.entry(it).or_default() += 1);
        let sleepers = self.take_sleepers(&mut placements);
        self.noted(self.check_room(name, &placements, &sleepers));
        let sleeper_count = sleepers.len();
        let is_map_read = map.is_none() || scenery.has_foreground();
        let triggers = self.triggers(scripts, node, &scenery, is_map_read);
        let triggers = self.noted(triggers);
        let hud = node
            .child(Verb::Hud)
            .and_then(|line| line.map_or(Ok(0), |line| project.whole(&line["rows"], 0..=28)));
        let reset = self.reset_function(name, node);
        let fields = vec![
            ("name", c_string(name)),
            ("hud_rows", self.noted(hud).to_string()),
            ("placements", self.placement_list(&format!("{name}_actors"), placements)),
            ("sleepers", self.sleeper_grid(name, &scenery, sleepers)),
            ("trigger_count", triggers.len().to_string()),
            (
                "triggers",
                if triggers.is_empty() {
                    "NULL".into()
                } else {
                    self.table("Trigger", &format!("{name}_triggers"), &triggers)
                },
            ),
            ("updates", self.script_list(scripts, node, true)),
            ("scripts", self.script_list(scripts, node, false)),
            ("reset_variables", self.noted(reset)),
        ];
        Staged { fields, scenery, placed, sleepers: sleeper_count }
    }

    fn wishes(&self, scene: usize) -> Wishes {
        let brought = self.brought_by(Thing::Scene(scene));
        let changes_tiles = brought.contains(&Thing::TileChanging);
        let reads_tiles = changes_tiles || brought.contains(&Thing::TileReading);
        Wishes {
            reads_tiles,
            changes_tiles,
            tiles_set: self.needs.tiles_set.clone(),
            ..Wishes::default()
        }
    }

    fn triggers(
        &mut self,
        scripts: &Scripts,
        scene: &Node,
        scenery: &Scenery,
        is_map_read: bool,
    ) -> Result<Vec<String>> {
        let mut triggers = Vec::new();
        for trigger in
            scene.children(Verb::Trigger).filter(|trigger| is_map_read || trigger.has("size"))
        {
            let is_area = |object: &&_| {
                is_area_of(trigger, object) && self.project.type_like(&object.class).is_none()
            };
            let mut drawn: Vec<_> =
                scenery.objects.iter().filter(is_area).map(|object| Some(object.area)).collect();
            drawn.resize(drawn.len().max(1), None);
            for area in drawn {
                let initialiser = self.trigger(scripts, trigger, area);
                triggers.push(self.noted(initialiser));
            }
            if triggers.len() > MOST_TRIGGERS {
                return trigger.span.fail(format!("too many triggers: a scene has up to {MOST_TRIGGERS}; use actors with a `box` for the rest"));
            }
        }
        Ok(triggers)
    }

    fn sprite_uses(
        &self,
        brought: &BTreeSet<Thing>,
        placed: &BTreeMap<usize, usize>,
    ) -> BTreeMap<usize, SpriteUse> {
        let made: BTreeSet<_> = self
            .needs
            .made_in_play
            .intersection(brought)
            .flat_map(|&thing| self.brought_by(thing))
            .collect();
        let use_of = |thing: &Thing| {
            let &Thing::Sprite(sprite) = thing else { return None };
            let wearers = placed
                .iter()
                .filter(|(index, _)| self.sprite_of(**index).is_ok_and(|own| own == Some(sprite)));
            let at_once = (!made.contains(thing)).then(|| wearers.map(|(_, count)| count).sum());
            let slots = self.project.sprites[sprite]
                .value
                .get("slots")
                .map(|slots| self.project.whole(slots, 1..=64));
            Some((
                sprite,
                SpriteUse {
                    at_once,
                    streamed: self.noted(slots.transpose()).map(|slots| slots as usize),
                },
            ))
        };
        brought.iter().filter_map(use_of).collect()
    }
}
