//! Reads a map's file, with the tile sets and templates that it names, as any version of Tiled
//! wrote them. The `tiled` crate reads neither JSON nor old tile sets.

use super::model::{NUMBER_BITS, TiledMap};
use super::xml;
use crate::mistakes::Result;
use crate::source::{Sources, Span, decode_text};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::read::{GzDecoder, ZlibDecoder};
use serde_json::{Value, json};
use std::collections::HashMap;
use std::io::Read;
use std::path::{Path, PathBuf};

const MOST_TILES: u64 = 1 << 22;
const DEEPEST: usize = 100;

type Reading<T> = std::result::Result<T, Box<dyn std::error::Error>>;

struct Files<'a> {
    sources: &'a Sources,
    span: Span,
    /// Each with the first number of its tiles, and its file if it has one.
    tile_sets: Vec<Value>,
    templates: HashMap<PathBuf, Value>,
}

pub(super) fn read(sources: &Sources, path: &Path, span: Span) -> Result<TiledMap> {
    let mut files = Files { sources, span, tile_sets: Vec::new(), templates: HashMap::new() };
    let refuse =
        |cause: &dyn std::fmt::Display| span.mistake(format!("{}: {cause}", path.display()));
    let mut map = files.document(path)?;
    if map.get("orientation").is_none() {
        return Err(refuse(&"this is no map; it must be one that Tiled saved as .tmx or .tmj"));
    }
    for tile_set in items(&mut map, "tilesets") {
        files.add_tile_set(tile_set.take(), path)?;
    }
    let size = ["width", "height"].map(|side| map[side].clone());
    files.settle_layers(&mut map, path, &size)?;
    map["tilesets"] = files.tile_sets.into();
    serde_json::from_value(map)
        .map_err(|error| refuse(&format!("{error}; open it in Tiled, and save it again")))
}

fn items<'a>(value: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    value
        .get_mut(key)
        .and_then(Value::as_array_mut)
        .into_iter()
        .flatten()
        .filter(|item| item.is_object())
}

fn beside(file: &Path, name: &str) -> PathBuf {
    file.with_file_name("").join(name.trim().replace('\\', "/"))
}

/// Gives a tile, an object or a layer the keys of today's Tiled, and a picture's whole path.
fn modernise(thing: &mut Value, file: &Path, type_is_class: bool) {
    let Some(keys) = thing.as_object_mut() else { return };
    keys.retain(|_, value| !value.is_null());
    if type_is_class && let Some(class) = keys.remove("type").filter(|class| class != "") {
        keys.insert("class".into(), class);
    }
    if let Some(Value::Object(named)) = keys.get("properties") {
        let listed =
            named.iter().map(|(name, value)| json!({"name": name, "value": value})).collect();
        keys.insert("properties".into(), listed);
    }
    if let Some(name) =
        keys.remove("image").as_ref().and_then(Value::as_str).filter(|name| !name.is_empty())
    {
        keys.insert("image".into(), beside(file, name).to_string_lossy().into());
    }
}

impl Files<'_> {
    fn document(&self, path: &Path) -> Result<Value> {
        let bytes = self.sources.read_input(path, self.span)?;
        let parse = || -> Reading<Value> {
            let text = decode_text(&bytes)?;
            if text.trim_start().starts_with('{') {
                return Ok(serde_json::from_str(&text)?);
            }
            let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
            let document = roxmltree::Document::parse_with_options(text.trim_start(), options)?;
            if document.descendants().any(|node| node.ancestors().nth(DEEPEST).is_some()) {
                return Err(format!("it is nested more than {DEEPEST} deep").into());
            }
            Ok(xml::as_json(document.root_element()))
        };
        parse().map_err(|error| {
            self.span.mistake(format!(
                "{}: {error}; it must be a file that Tiled saved as .tmx or as JSON",
                path.display()
            ))
        })
    }

    /// Gives the number of its first tile.
    fn add_tile_set(&mut self, mut tile_set: Value, holder: &Path) -> Result<u64> {
        let first = tile_set["firstgid"].clone();
        let file = tile_set["source"].as_str().map(|name| beside(holder, name));
        if let Some(file) = &file {
            tile_set = self.document(file)?;
            tile_set["file"] = file.canonicalize().unwrap_or_default().to_string_lossy().into();
        }
        let file = file.as_deref().unwrap_or(holder);
        // Before Tiled 1.2, JSON had these by the tile's ID.
        let mut by_id = tile_set["tiles"].as_object().cloned().unwrap_or_default();
        for (id, properties) in tile_set["tileproperties"].as_object().into_iter().flatten() {
            if let Some(tile) = by_id.entry(id).or_insert(json!({})).as_object_mut() {
                tile.insert("properties".into(), properties.clone());
            }
        }
        if !tile_set["tiles"].is_array() {
            let with_id = |(id, mut tile): (String, Value)| {
                tile.as_object_mut()?.insert("id".into(), id.parse::<u32>().ok()?.into());
                Some(tile)
            };
            tile_set["tiles"] = by_id.into_iter().filter_map(with_id).collect();
        }
        modernise(&mut tile_set, file, false);
        for tile in items(&mut tile_set, "tiles") {
            modernise(tile, file, true);
            if let Some(shapes) = tile.get_mut("objectgroup") {
                modernise(shapes, file, false);
                items(shapes, "objects").for_each(|shape| modernise(shape, file, true));
            }
        }
        tile_set["firstgid"] = first.clone();
        self.tile_sets.push(tile_set);
        Ok(first.as_u64().unwrap_or(1))
    }

    fn settle_layers(&mut self, holder: &mut Value, file: &Path, map_size: &[Value; 2]) -> Result {
        for layer in items(holder, "layers") {
            modernise(layer, file, false);
            self.settle_layers(layer, file, map_size)?;
            for object in items(layer, "objects") {
                modernise(object, file, true);
                self.apply_template(object, file)?;
            }
            if layer["type"] == "tilelayer" {
                decode_layer(layer, map_size).map_err(|cause| {
                    self.span.mistake(format!(
                        "{}: the layer {}: {cause}; open the map in Tiled, and save it again",
                        file.display(),
                        layer["name"]
                    ))
                })?;
            }
        }
        Ok(())
    }

    /// An object has all that its template has, unless it says otherwise.
    fn apply_template(&mut self, object: &mut Value, map: &Path) -> Result {
        let Some(path) = object["template"].as_str().map(|name| beside(map, name)) else {
            return Ok(());
        };
        if !self.templates.contains_key(&path) {
            let template = self.read_template(&path)?;
            self.templates.insert(path.clone(), template);
        }
        for (key, value) in self.templates[&path].as_object().into_iter().flatten() {
            match (&mut object[key], value) {
                (Value::Array(own), Value::Array(inherited)) if key == "properties" => {
                    drop(own.splice(0..0, inherited.clone()))
                }
                (own @ Value::Null, _) => *own = value.clone(),
                _ => {}
            }
        }
        Ok(())
    }

    /// Its object, whose tile is given the number that it has in the map.
    fn read_template(&mut self, path: &Path) -> Result<Value> {
        let mut template = self.document(path)?;
        let (mut object, mut tile_set) = (template["object"].take(), template["tileset"].take());
        modernise(&mut object, path, true);
        let (Some(tile), Some(own_first), Some(name)) =
            (object["gid"].as_u64(), tile_set["firstgid"].as_u64(), tile_set["source"].as_str())
        else {
            return Ok(object);
        };
        let file = beside(path, name).canonicalize().unwrap_or_default();
        let known = self
            .tile_sets
            .iter()
            .find(|known| known["file"].as_str().map(Path::new) == Some(&file));
        let first = match known.and_then(|known| known["firstgid"].as_u64()) {
            Some(first) => first,
            None => {
                // Far above the map's own, whose last is not known until its picture is read.
                tile_set["firstgid"] =
                    (u64::from(NUMBER_BITS) / 2 + (self.tile_sets.len() << 20) as u64).into();
                self.add_tile_set(tile_set, path)?
            }
        };
        object["gid"] = tile.saturating_add(first).saturating_sub(own_first).into();
        Ok(object)
    }
}

fn decode_layer(layer: &mut Value, [width, height]: &[Value; 2]) -> Reading<()> {
    let [encoding, compression] =
        ["encoding", "compression"].map(|key| layer[key].as_str().unwrap_or_default().to_owned());
    if layer.get("chunks").is_none() {
        let side = |key: &str, usual: &Value| layer.get(key).unwrap_or(usual).clone();
        let mut whole = json!({"x": 0, "y": 0, "width": side("width", width), "height": side("height", height)});
        whole["data"] = layer["data"].take();
        // An infinite map's empty layer has no chunk.
        let is_empty = whole["data"].is_null()
            || whole["data"].as_str().is_some_and(|text| text.trim().is_empty());
        layer["chunks"] = if is_empty { json!([]) } else { json!([whole]) };
    }
    for chunk in items(layer, "chunks") {
        let [width, height] = ["width", "height"].map(|side| chunk[side].as_u64().unwrap_or(0));
        let count = width.saturating_mul(height);
        if count > MOST_TILES {
            return Err(format!(
                "it is {width}x{height} tiles, and a layer has up to {MOST_TILES}"
            )
            .into());
        }
        if let Some(text) = chunk["data"].as_str() {
            chunk["data"] = decode_tiles(text, &encoding, &compression, count)?.into();
        }
        let found = chunk["data"].as_array().map_or(0, Vec::len) as u64;
        if found < count {
            return Err(format!("it has {found} tiles, and {width}x{height} make {count}").into());
        }
        chunk["data"].as_array_mut().into_iter().for_each(|tiles| tiles.truncate(count as usize));
    }
    Ok(())
}

fn decode_tiles(text: &str, encoding: &str, compression: &str, count: u64) -> Reading<Vec<u32>> {
    if encoding != "base64" {
        let numbers = text
            .split(|letter: char| letter == ',' || letter.is_whitespace())
            .filter(|word| !word.is_empty());
        return numbers
            .map(|word| {
                word.parse().map_err(|_| format!("`{word:.20}` is no tile's number").into())
            })
            .collect();
    }
    let packed = STANDARD.decode(text.split_whitespace().collect::<String>())?;
    let packed = packed.as_slice();
    let reader: Box<dyn Read> = match compression {
        "" => Box::new(packed),
        "gzip" => Box::new(GzDecoder::new(packed)),
        "zlib" => Box::new(ZlibDecoder::new(packed)),
        "zstd" => Box::new(ruzstd::decoding::StreamingDecoder::new(packed)?),
        other => return Err(format!("the compression `{other}` is not known").into()),
    };
    let mut bytes = Vec::new();
    reader.take(count * 4).read_to_end(&mut bytes)?;
    Ok(bytes.as_chunks().0.iter().map(|&number| u32::from_le_bytes(number)).collect())
}
