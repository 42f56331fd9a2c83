//! A scene's tiles, planes and walls, as the engine's tables.

use super::data::rows;
use super::scenes::Fields;
use super::{Emitter, joined};
use crate::assets::layout::{Layout, Look, PlaneLayout, Tiles};
use crate::assets::scenery::Scenery;
use crate::assets::walls::{self, Slopes};
use crate::compile::Thing;
use crate::names::c_string;
use crate::syntax::Verb;
use std::collections::{BTreeSet, HashMap};

/// In cells.
const CHUNK: usize = 16;

impl Emitter<'_> {
    pub(super) fn pictures(
        &mut self,
        name: &str,
        scenery: &Scenery,
        layout: &Layout,
        brought: &BTreeSet<Thing>,
    ) -> Fields {
        let [background, foreground] = &layout.planes;
        let mut fields = vec![
            ("width", scenery.width.to_string()),
            ("height", scenery.height.to_string()),
            ("parallax_x", scenery.parallax[0].to_string()),
            ("parallax_y", scenery.parallax[1].to_string()),
            ("font_palette", layout.font_palette.to_string()),
            ("dialogue_tile", layout.dialogue_tile.to_string()),
            ("palettes", self.numbers(&format!("{name}_colours"), &layout.colours)),
            ("sprite_tiles", self.numbers(&format!("{name}_sprites"), &layout.sprite_tiles)),
            ("sprite_streams", self.sprite_streams(name, layout)),
            ("preloaded_tiles", self.tiles(&format!("{name}_sprite"), &layout.preloaded)),
            ("background_tiles", self.tiles(&format!("{name}_background"), &background.tiles)),
            ("foreground_tiles", self.tiles(&format!("{name}_foreground"), &foreground.tiles)),
            (
                "streamed_tiles",
                format!("{{NULL, {}, {}}}", layout.streamed.first, layout.streamed.count),
            ),
            (
                "foreground",
                self.plane_picture(&format!("{name}_foreground"), foreground, &layout.streamed),
            ),
            match background.fills_plane {
                true => (
                    "background_plane",
                    self.words(&format!("{name}_background"), &background.cells),
                ),
                false => (
                    "background",
                    self.plane_picture(&format!("{name}_background"), background, &layout.streamed),
                ),
            },
        ];
        self.make_room("SCROLLS_BY_LINE", (scenery.parallax[1] != 0).into());
        if layout.planes.iter().any(|plane| !plane.looks.is_empty()) {
            self.needs.modules.insert("tile_streaming");
            self.make_room("MOST_STREAMED_TILES", layout.streamed.count);
            self.make_room("MOST_TILE_KEYS", layout.key_count + 1);
        }
        fields.extend(self.tile_animations(name, layout));
        fields.extend(self.walls(name, scenery, layout, brought));
        fields
    }

    fn tiles(&mut self, hint: &str, tiles: &Tiles) -> String {
        if tiles.patterns.is_empty() {
            return "NULL".into();
        }
        format!(
            "{{{}, {}, {}}}",
            self.bytes(&format!("{hint}_tiles"), &tiles.patterns, 2),
            tiles.first,
            tiles.count
        )
    }

    fn plane_picture(&mut self, hint: &str, plane: &PlaneLayout, streamed: &Tiles) -> String {
        if plane.cells.is_empty() {
            return "NULL".into();
        }
        let (columns, rows) = (plane.columns, plane.cells.len() / plane.columns);
        let mut known = HashMap::new();
        let (mut cells, mut chunks) = (Vec::new(), Vec::new());
        for (top, left) in (0..rows)
            .step_by(CHUNK)
            .flat_map(|top| (0..columns).step_by(CHUNK).map(move |left| (top, left)))
        {
            let cell = |at: usize| {
                let (column, row) = (left + at % CHUNK, top + at / CHUNK);
                if column < columns && row < rows { plane.cells[row * columns + column] } else { 0 }
            };
            let chunk: [u16; CHUNK * CHUNK] = std::array::from_fn(cell);
            chunks.push(*known.entry(chunk).or_insert_with(|| {
                cells.extend(chunk);
                (cells.len() / chunk.len() - 1) as u16
            }));
        }
        let mut looks = "NULL".into();
        if !plane.looks.is_empty() {
            let patterns = self.bytes(&format!("{hint}_patterns"), &streamed.patterns, 2);
            let look = |look: &Look| {
                format!("{{{}, {}, {patterns} + {}}}", look.cell, look.key * 2, look.pattern * 32)
            };
            looks = self.array(
                "StreamedLook",
                &format!("{hint}_looks"),
                super::data::rows(plane.looks.iter().map(look), 2),
            );
        }
        let [cells, chunks] = [("cells", cells), ("chunks", chunks)]
            .map(|(part, words)| self.words(&format!("{hint}_{part}"), &words));
        format!(
            "{{{cells}, {chunks}, {}, {looks}}}",
            joined([columns.div_ceil(CHUNK), columns, rows])
        )
    }

    fn tile_animations(&mut self, name: &str, layout: &Layout) -> Fields {
        if layout.animations.is_empty() {
            return Fields::new();
        }
        self.needs.modules.insert("tile_animation");
        self.make_room("MOST_TILE_ANIMATIONS", layout.animations.len());
        let mut items = Vec::new();
        for (tiles, periods) in &layout.animations {
            let (tiles, list) = (
                self.tiles(&format!("{name}_animated"), tiles),
                self.numbers(&format!("{name}_periods"), periods),
            );
            items.push(format!("{{{tiles}, {}, {list}}}", periods.len()));
        }
        vec![
            (
                "tile_animations",
                self.table("TileAnimation", &format!("{name}_tile_animations"), &items),
            ),
            ("tile_animation_count", items.len().to_string()),
        ]
    }

    fn walls(
        &mut self,
        name: &str,
        scenery: &Scenery,
        layout: &Layout,
        brought: &BTreeSet<Thing>,
    ) -> Fields {
        let mut slopes = Slopes::default();
        let columns = scenery.walls.columns;
        let mut cells = scenery.walls.cells(&mut slopes);
        let stamps: Vec<_> = layout
            .stamps
            .iter()
            .map(|stamp| stamp.as_ref().map(|(_, walls)| walls.cells(&mut slopes)))
            .collect();
        if stamps.iter().flatten().chain([&cells]).any(|cells| walls::has_ladder(cells)) {
            self.needs.modules.insert("ladders");
        }
        let mut fields = vec![("tile_grid", self.tile_grid(name, scenery, layout, &stamps))];
        if !slopes.0.is_empty() {
            self.needs.modules.insert("slopes");
            let can_be_anywhere = stamps.iter().flatten().any(|cells| walls::has_slope(cells));
            walls::mark_near_slopes(
                &mut cells,
                columns,
                (!can_be_anywhere).then(|| self.reach_of_platformers(brought)),
            );
            let heights = self.bytes(&format!("{name}_slopes"), slopes.0.as_flattened(), 2);
            fields.extend([
                ("has_slopes", "1".into()),
                ("slope_heights", format!("(const u8 (*)[8]){heights}")),
            ]);
        }
        let mut starts = HashMap::new();
        let mut distinct = Vec::new();
        let start_of = |row| {
            *starts.entry(row).or_insert_with(|| {
                distinct.extend_from_slice(row);
                distinct.len() - columns
            })
        };
        let starts: Vec<_> = cells.chunks(columns).map(start_of).collect();
        let all = self.bytes(&format!("{name}_walls"), &distinct, 2);
        let pointers = rows(starts.iter().map(|start| format!("{all} + {start}")), 4);
        fields.push((
            "collision_rows",
            self.array("u8 *const", &format!("{name}_collision"), pointers),
        ));
        fields
    }

    /// How many cells from its feet any of them can touch a slope, in a move of one more.
    fn reach_of_platformers(&self, brought: &BTreeSet<Thing>) -> usize {
        let reach = |thing: &Thing| {
            let &Thing::Type(index) = thing else { return None };
            self.project.types[index].value.node.children(Verb::Platformer).next()?;
            self.area_of(index).ok().map(|[.., width, _]| (width as usize / 2).div_ceil(8))
        };
        brought.iter().filter_map(reach).max().unwrap_or(0).clamp(2, 16) + 2
    }

    fn tile_grid(
        &mut self,
        name: &str,
        scenery: &Scenery,
        layout: &Layout,
        walls: &[Option<Vec<u8>>],
    ) -> String {
        let Some(grid) = &scenery.tile_grid else { return "NULL".into() };
        self.make_room("MOST_CHANGEABLE_ROWS", scenery.height / 8);
        self.make_room("MOST_CHANGEABLE_COLUMNS", scenery.width / 8);
        let mut items = Vec::new();
        for ((stamp, cells), walls) in grid.stamps.iter().zip(&layout.stamps).zip(walls) {
            let content = match (cells, walls) {
                (Some((cells, _)), Some(walls)) => {
                    format!("(const u16[]){{{}}}, (const u8[]){{{}}}", joined(cells), joined(walls))
                }
                _ => "NULL, NULL".into(),
            };
            let class = self
                .project
                .font
                .encode(&stamp.class, self.project.settings.span)
                .unwrap_or_default();
            items.push(format!(
                "{{{}, {}, {}, {content}}}",
                stamp.number,
                stamp.below,
                c_string(class)
            ));
        }
        let sizes = joined([
            grid.tile_size[0],
            grid.tile_size[1],
            grid.columns,
            grid.grid.len() / grid.columns,
            items.len(),
        ]);
        let stamps = self.table("TileStamp", &format!("{name}_stamps"), &items);
        format!("{{{sizes}, {}, {stamps}}}", self.words(&format!("{name}_grid"), &grid.grid))
    }
}
