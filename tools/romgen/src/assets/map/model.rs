//! What a Tiled map holds, by the names of its JSON format.

use serde::Deserialize;
use serde_json::Value;
use std::path::PathBuf;

/// The top bits of a tile's number. The fourth turns a hexagon.
pub(super) const FLIP_ACROSS: u32 = 1 << 31;
pub(super) const FLIP_DOWN: u32 = 1 << 30;
pub(super) const FLIP_DIAGONAL: u32 = 1 << 29;
pub(super) const NUMBER_BITS: u32 = (1 << 28) - 1;

#[derive(Deserialize)]
pub(super) struct TiledMap {
    pub(super) orientation: String,
    pub(super) width: u32,
    pub(super) height: u32,
    pub(super) tilewidth: u32,
    pub(super) tileheight: u32,
    #[serde(default)]
    pub(super) infinite: bool,
    pub(super) backgroundcolor: Option<String>,
    pub(super) parallaxoriginx: Option<f64>,
    pub(super) parallaxoriginy: Option<f64>,
    #[serde(default)]
    pub(super) tilesets: Vec<TileSet>,
    #[serde(default)]
    pub(super) layers: Vec<Layer>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct TileSet {
    pub(super) firstgid: u32,
    pub(super) name: String,
    pub(super) tilewidth: u32,
    pub(super) tileheight: u32,
    pub(super) margin: u32,
    pub(super) spacing: u32,
    pub(super) columns: u32,
    pub(super) image: Option<PathBuf>,
    pub(super) transparentcolor: Option<String>,
    pub(super) tileoffset: Point,
    pub(super) objectalignment: String,
    pub(super) tiles: Vec<Tile>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Tile {
    pub(super) id: u32,
    pub(super) class: String,
    pub(super) properties: Properties,
    /// In a collection of pictures, its own, and the part of that which it is.
    pub(super) image: Option<PathBuf>,
    pub(super) x: u32,
    pub(super) y: u32,
    pub(super) width: u32,
    pub(super) height: u32,
    pub(super) animation: Vec<Frame>,
    pub(super) objectgroup: Option<Layer>,
}

#[derive(Deserialize)]
pub(super) struct Frame {
    pub(super) tileid: u32,
    pub(super) duration: u32,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Layer {
    #[serde(rename = "type")]
    pub(super) kind: String,
    pub(super) name: String,
    pub(super) class: String,
    pub(super) properties: Properties,
    pub(super) visible: Option<bool>,
    pub(super) opacity: Option<f64>,
    pub(super) tintcolor: Option<String>,
    pub(super) offsetx: f64,
    pub(super) offsety: f64,
    pub(super) parallaxx: Option<f64>,
    pub(super) parallaxy: Option<f64>,
    /// The whole of a finite layer is one chunk, once it is read.
    pub(super) chunks: Vec<Chunk>,
    pub(super) objects: Vec<Object>,
    pub(super) layers: Vec<Layer>,
    pub(super) image: Option<PathBuf>,
    pub(super) transparentcolor: Option<String>,
    pub(super) repeatx: bool,
    pub(super) repeaty: bool,
}

#[derive(Deserialize)]
pub(super) struct Chunk {
    pub(super) x: i32,
    pub(super) y: i32,
    pub(super) width: u32,
    pub(super) data: Vec<u32>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Object {
    pub(super) id: u32,
    pub(super) name: String,
    pub(super) class: String,
    pub(super) properties: Properties,
    pub(super) x: f64,
    pub(super) y: f64,
    pub(super) width: f64,
    pub(super) height: f64,
    pub(super) rotation: f64,
    pub(super) gid: u32,
    pub(super) ellipse: bool,
    pub(super) polygon: Vec<Point>,
    pub(super) polyline: Vec<Point>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
pub(super) struct Point {
    pub(super) x: f64,
    pub(super) y: f64,
}

#[derive(Clone, Deserialize)]
pub(crate) struct Property {
    pub(crate) name: String,
    pub(crate) value: Value,
}

#[derive(Clone, Default, Deserialize)]
pub(super) struct Properties(pub(super) Vec<Property>);

impl Properties {
    pub(super) fn get(&self, name: &str) -> Option<&Value> {
        self.0
            .iter()
            .rfind(|property| property.name.trim().eq_ignore_ascii_case(name))
            .map(|property| &property.value)
    }

    /// Before Tiled 0.16, every property was text.
    pub(super) fn is_set(&self, name: &str) -> bool {
        self.get(name).is_some_and(|value| {
            *value == true
                || value.as_str().is_some_and(|text| text.trim().eq_ignore_ascii_case("true"))
        })
    }
}

impl Chunk {
    /// Each tile that is there, with its column and row.
    pub(super) fn tiles(&self) -> impl Iterator<Item = (isize, isize, u32)> {
        let width = self.width.max(1) as isize;
        let placed = (0..).zip(&self.data).map(move |(at, &tile)| {
            (self.x as isize + at % width, self.y as isize + at / width, tile)
        });
        placed.filter(|tile| tile.2 & NUMBER_BITS != 0)
    }
}

/// As `#rrggbb` or `#aarrggbb`, with or without the `#`.
pub(super) fn rgb_of(text: Option<&str>) -> Option<[u8; 3]> {
    let [_, rgb @ ..] =
        u32::from_str_radix(text?.trim().trim_start_matches('#'), 16).ok()?.to_be_bytes();
    Some(rgb)
}
