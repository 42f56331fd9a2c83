//! Turns Tiled's XML into the shape of its JSON, so that one reader serves for both.

use roxmltree::Node;
use serde_json::{Map, Value, json};

const NUMBERS: &str = "id gid firstgid x y width height tilewidth tileheight tilecount columns margin spacing \
    offsetx offsety parallaxx parallaxy parallaxoriginx parallaxoriginy opacity rotation tileid duration";
const FLAGS: [&str; 4] = ["visible", "infinite", "repeatx", "repeaty"];

pub(super) fn as_json(element: Node) -> Value {
    let mut object = Map::new();
    for attribute in element.attributes() {
        let (name, text) = (attribute.name(), attribute.value());
        let value = match number(text) {
            Some(number) if NUMBERS.split_whitespace().any(|known| known == name) => number,
            _ if FLAGS.contains(&name) => (!matches!(text.trim(), "0" | "false")).into(),
            _ => text.into(),
        };
        object.insert(name.into(), value);
    }
    let tag = element.tag_name().name();
    for child in element.children().filter(Node::is_element) {
        let inner = || child.children().filter(Node::is_element);
        match child.tag_name().name() {
            name @ ("objectgroup" | "object" | "tileset") if matches!(tag, "tile" | "template") => {
                object.insert(name.into(), as_json(child));
            }
            name @ ("layer" | "objectgroup" | "imagelayer" | "group") => {
                let mut layer = as_json(child);
                layer["type"] = if name == "layer" { "tilelayer" } else { name }.into();
                push(&mut object, "layers", layer);
            }
            "tile" if tag != "tileset" => {}
            name @ ("tileset" | "tile" | "object") => {
                push(&mut object, &format!("{name}s"), as_json(child))
            }
            "properties" => inner().for_each(|it| push(&mut object, "properties", property(it))),
            "animation" => inner().for_each(|it| push(&mut object, "animation", as_json(it))),
            "image" => {
                object.insert("image".into(), child.attribute("source").unwrap_or_default().into());
                object.insert("transparentcolor".into(), child.attribute("trans").into());
            }
            "data" => {
                object.extend(
                    ["encoding", "compression"]
                        .map(|name| (name.into(), child.attribute(name).into())),
                );
                object.insert("data".into(), tile_data(child));
                for part in inner().filter(|it| it.has_tag_name("chunk")) {
                    let mut chunk = as_json(part);
                    chunk["data"] = tile_data(part);
                    push(&mut object, "chunks", chunk);
                }
            }
            name @ ("polygon" | "polyline") => {
                let points = child.attribute("points").unwrap_or_default().split_whitespace();
                let point = |text: &str| {
                    text.split_once(',').map(|(x, y)| json!({"x": number(x), "y": number(y)}))
                };
                object.insert(
                    name.into(),
                    points.map(|text| point(text).unwrap_or_default()).collect(),
                );
            }
            name @ ("ellipse" | "point") => drop(object.insert(name.into(), true.into())),
            name @ ("tileoffset" | "text") => drop(object.insert(name.into(), as_json(child))),
            _ => {}
        }
    }
    object.into()
}

fn push(object: &mut Map<String, Value>, key: &str, item: Value) {
    if let Value::Array(items) = object.entry(key).or_insert(json!([])) {
        items.push(item);
    }
}

fn number(text: &str) -> Option<Value> {
    let text = text.trim();
    text.parse::<i64>().map(Value::from).or_else(|_| text.parse::<f64>().map(Value::from)).ok()
}

/// Long text stands within the element.
fn property(element: Node) -> Value {
    let kind = element.attribute("type").unwrap_or("string");
    let text = element.attribute("value").or(element.text()).unwrap_or_default();
    let value = match kind {
        "bool" => text.trim().eq_ignore_ascii_case("true").into(),
        "int" | "float" | "object" => number(text).unwrap_or_default(),
        _ => text.into(),
    };
    json!({"name": element.attribute("name"), "value": value})
}

/// The oldest maps have an element for each tile.
fn tile_data(element: Node) -> Value {
    let tiles: Vec<_> = element.children().filter(|child| child.has_tag_name("tile")).collect();
    if tiles.is_empty() {
        return element.text().unwrap_or_default().into();
    }
    tiles
        .iter()
        .map(|tile| number(tile.attribute("gid").unwrap_or("0")).unwrap_or_default())
        .collect()
}
