//! Entities as objects, and fields as properties.

use std::collections::HashMap;

use glam::Vec2;
use serde_json::{Map, Value};

use super::schema::{Definitions, Entity, EntityDef, Field, Layer};
use crate::Color;
use crate::draw::{MapObject, ObjectShape, Properties, Property};

/// A colour as `#rrggbb`.
pub(super) fn color(text: &str) -> Option<Color> {
    u32::from_str_radix(text.strip_prefix('#')?, 16).ok().map(Color::hex)
}

pub(super) struct FieldReader<'a> {
    definitions: &'a Definitions,
    /// The id of each of the level's entities, by its iid. They count from 1, from the back to the front.
    ids: HashMap<&'a str, u32>,
    last_id: u32,
}

impl<'a> FieldReader<'a> {
    pub fn new(definitions: &'a Definitions, layers: &'a [Layer]) -> Self {
        let entities = layers.iter().rev().flat_map(|layer| &layer.entity_instances);
        Self { definitions, ids: entities.map(|entity| &*entity.iid).zip(1..).collect(), last_id: 0 }
    }

    /// Layers must come from the back to the front.
    pub fn objects(&mut self, layer: &Layer) -> Vec<MapObject> {
        layer.entity_instances.iter().map(|entity| self.object(entity)).collect()
    }

    fn object(&mut self, entity: &Entity) -> MapObject {
        let no_definition = EntityDef::default();
        let definition = self.definitions.entities.iter().find(|known| Some(known.uid) == entity.def_uid);
        let definition = definition.unwrap_or(&no_definition);
        let size = Vec2::new(entity.width.unwrap_or(definition.width), entity.height.unwrap_or(definition.height));
        let pivot = Vec2::from(entity.pivot.unwrap_or([definition.pivot_x, definition.pivot_y]));

        let mut properties = self.properties(&entity.field_instances);
        let members = [("x".to_owned(), Property::Float(pivot.x)), ("y".to_owned(), Property::Float(pivot.y))];
        properties.insert("__pivot".into(), Property::Class(members.into()));
        properties.insert("__tags".into(), Property::List(entity.tags.iter().cloned().map(Property::Text).collect()));
        properties.extend(self.property("Tile", &entity.tile).map(|tile| ("__tile".into(), tile)));
        self.last_id += 1;
        MapObject {
            id: self.last_id,
            name: entity.iid.clone(),
            class: entity.identifier.clone(),
            properties,
            ..MapObject::new(ObjectShape::Rectangle, Vec2::from(entity.px) - pivot * size, size)
        }
    }

    /// A field that is null is left out.
    pub fn properties(&self, fields: &[Field]) -> Properties {
        let property = |field: &Field| Some((field.identifier.clone(), self.property(&field.kind, &field.value)?));
        fields.iter().filter_map(property).collect()
    }

    fn property(&self, kind: &str, value: &Value) -> Option<Property> {
        Some(match value {
            Value::Null => return None,
            &Value::Bool(value) => Property::Bool(value),
            Value::Number(number) => match number.as_i64().and_then(|whole| whole.try_into().ok()) {
                Some(whole) if kind != "Float" => Property::Int(whole),
                _ => Property::Float(number.as_f64()? as f32),
            },
            Value::String(text) if kind == "Color" => Property::Color(color(text)?),
            Value::String(text) => Property::Text(text.clone()),
            Value::Array(items) => {
                let kind = kind.strip_prefix("Array<").and_then(|inner| inner.strip_suffix('>')).unwrap_or_default();
                Property::List(items.iter().filter_map(|item| self.property(kind, item)).collect())
            }
            Value::Object(members) => Property::Class(self.members(members)),
        })
    }

    /// The members of a point, a tile or a reference, and what its ids stand for.
    fn members(&self, stored: &Map<String, Value>) -> Properties {
        let member = |(name, value): (&String, &Value)| Some((name.clone(), self.property("", value)?));
        let mut members: Properties = stored.iter().filter_map(member).collect();
        let entity = stored.get("entityIid").and_then(|iid| self.ids.get(iid.as_str()?));
        members.extend(entity.map(|&id| ("object".to_owned(), Property::Object(id))));
        let uid = stored.get("tilesetUid").and_then(Value::as_i64);
        let tileset = self.definitions.tilesets.iter().find(|tileset| Some(tileset.uid) == uid);
        members
            .extend(tileset.and_then(|tileset| Some(("image".to_owned(), Property::Text(tileset.rel_path.clone()?)))));
        members
    }
}
