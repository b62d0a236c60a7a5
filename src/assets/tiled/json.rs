//! Tiled's JSON files, respelled as its XML.

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::element::Element;

/// Any object of the format. What is not named here is an attribute, or a child too small to need a type.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Node {
    tilesets: Vec<Node>,
    tileset: Option<Box<Node>>,
    /// An array or, before Tiled 1.2, a hash by id.
    tiles: Value,
    objectgroup: Option<Box<Node>>,
    layers: Vec<Node>,
    chunks: Vec<Node>,
    objects: Vec<Node>,
    object: Option<Box<Node>>,
    /// Left as text, since an array of numbers is already CSV.
    data: Option<Box<RawValue>>,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

pub(super) fn parse(json: &str) -> Result<Element, String> {
    let wrong = |error| format!("is not a whole JSON file of Tiled ({error}); save it again from Tiled");
    let root: Node = serde_json::from_str(json).map_err(wrong)?;
    let name = match root.rest.get("type").and_then(Value::as_str) {
        _ if root.rest.contains_key("orientation") || !root.layers.is_empty() => "map",
        Some("template") => "template",
        Some("world") => "world",
        _ if root.rest.contains_key("tilewidth") => "tileset",
        _ => "JSON document",
    };
    root.into_element(name).map_err(wrong)
}

impl Node {
    fn into_element(mut self, name: &str) -> serde_json::Result<Element> {
        if !matches!(name, "object" | "tile") {
            self.rest.remove("type");
        }
        let tiles = self.take_tiles()?;
        let mut element = with_attributes(name, &self.rest);
        for (key, value) in &self.rest {
            element.children.extend(small_child(key, value, &self.rest));
        }
        let text = match self.data.as_deref().map(RawValue::get) {
            Some(array) if array.starts_with('[') => array.trim_matches(['[', ']']).to_owned(),
            Some(string) => serde_json::from_str(string)?,
            None => String::new(),
        };
        match name {
            "chunk" => element.text = text,
            "layer" => {
                let children = self.chunks.into_iter().map(|chunk| chunk.into_element("chunk"));
                let children = children.collect::<Result<_, _>>()?;
                element.children.push(Element { text, children, ..with_attributes("data", &self.rest) });
            }
            _ => {}
        }

        let layers = self.layers.into_iter().map(|layer| match layer.rest.get("type").and_then(Value::as_str) {
            Some("tilelayer") | None => ("layer".to_owned(), layer),
            Some(kind) => (kind.to_owned(), layer),
        });
        let called = |name: &'static str| move |node| (name.to_owned(), node);
        let tilesets = self.tilesets.into_iter().chain(self.tileset.map(|node| *node)).map(called("tileset"));
        let objects = self.objects.into_iter().chain(self.object.map(|node| *node)).map(called("object"));
        let tiles = tiles.into_iter().map(called("tile"));
        let collision = self.objectgroup.map(|node| *node).map(called("objectgroup"));
        for (name, node) in tilesets.chain(tiles).chain(collision).chain(layers).chain(objects) {
            element.children.push(node.into_element(&name)?);
        }
        Ok(element)
    }

    /// A tileset's tiles. Before Tiled 1.2, their properties and the types of those had hashes of their own.
    fn take_tiles(&mut self) -> serde_json::Result<Vec<Node>> {
        let mut tiles = match self.tiles.take() {
            Value::Array(tiles) if !tiles.is_empty() => return tiles.into_iter().map(serde_json::from_value).collect(),
            Value::Object(tiles) => tiles,
            _ => Map::new(),
        };
        for (hash, key) in [("tileproperties", "properties"), ("tilepropertytypes", "propertytypes")] {
            let Some(Value::Object(by_id)) = self.rest.remove(hash) else { continue };
            for (id, value) in by_id {
                if let Value::Object(tile) = tiles.entry(id).or_insert(Map::new().into()) {
                    tile.insert(key.into(), value);
                }
            }
        }
        let with_id = |(id, tile): (String, Value)| {
            let mut tile: Node = serde_json::from_value(tile)?;
            tile.rest.insert("id".into(), id.into());
            Ok(tile)
        };
        tiles.into_iter().map(with_id).collect()
    }
}

fn with_attributes(name: &str, object: &Map<String, Value>) -> Element {
    let mut element = Element::new(name);
    for (key, value) in object.iter().filter(|(key, _)| key.chars().all(|c| c.is_ascii_alphabetic())) {
        match value {
            Value::Bool(value) => element.set(key, u8::from(*value)),
            // A script may write a whole number as 1.0, and this drops the point.
            Value::Number(value) => element.set(key, value.as_f64().unwrap_or_default()),
            Value::String(value) => element.set(key, value),
            _ => {}
        }
    }
    element
}

fn small_child(key: &str, value: &Value, parent: &Map<String, Value>) -> Option<Element> {
    let mut child = value.as_object().map_or_else(|| Element::new(key), |object| with_attributes(key, object));
    let items = value.as_array().into_iter().flatten();
    match key {
        "tileoffset" => {}
        "ellipse" | "capsule" | "point" if value == true => {}
        "text" => child.text = child.attributes.remove("text").unwrap_or_default(),
        "image" if value != "" => {
            child.set("source", value.as_str()?);
            if let Some(Value::String(key)) = parent.get("transparentcolor") {
                child.set("trans", key);
            }
        }
        "polygon" | "polyline" => {
            child.set("points", items.map(|at| format!("{},{}", at["x"], at["y"])).collect::<Vec<_>>().join(" "));
        }
        "animation" => child.children.extend(items.filter_map(Value::as_object).map(|f| with_attributes("frame", f))),
        // Before Tiled 1.2 they were a hash, with their types in another.
        "properties" if value.is_object() => {
            child.attributes.clear();
            for (name, value) in value.as_object()? {
                let kind = parent.get("propertytypes").and_then(|types| types.get(name));
                let typed = serde_json::json!({ "value": value, "type": kind });
                child.children.push(property("property", &name.as_str().into(), &typed));
            }
        }
        "properties" => child.children.extend(items.map(|item| property("property", &item["name"], item))),
        _ => return None,
    }
    Some(child)
}

/// `typed` has a `value`, and a `type` unless it is a member of a class.
fn property(tag: &str, name: &Value, typed: &Value) -> Element {
    let mut element = Element::new(tag);
    element.set("name", name.as_str().unwrap_or_default());
    let kind = match &typed["value"] {
        Value::Object(members) => {
            let member = |(name, value): (&String, _)| {
                property("property", &name.as_str().into(), &serde_json::json!({ "value": value }))
            };
            let children = members.iter().map(member).collect();
            element.children.push(Element { children, ..Element::new("properties") });
            "class"
        }
        Value::Array(items) => {
            element.children.extend(items.iter().map(|item| property("item", &Value::Null, item)));
            "list"
        }
        Value::String(text) => {
            element.set("value", text);
            "string"
        }
        value => {
            element.set("value", value);
            match value {
                Value::Bool(_) => "bool",
                _ if value.is_i64() => "int",
                _ => "float",
            }
        }
    };
    element.set("type", typed["type"].as_str().unwrap_or(kind));
    element
}
