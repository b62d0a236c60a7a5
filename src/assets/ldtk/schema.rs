//! The fields of LDtk's JSON that are read. Those that have a default or are optional are absent from some versions.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::RawValue;

/// LDtk also opens a file from a script that writes whole numbers as `16.0`. Only such a file pays for that.
pub(super) fn parse<T: DeserializeOwned>(json: &str) -> serde_json::Result<T> {
    serde_json::from_str(json).or_else(|error| {
        let mut document: Value = serde_json::from_str(json)?;
        drop_points(&mut document);
        serde_json::from_str(&document.to_string()).map_err(|_| error)
    })
}

fn drop_points(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_points),
        Value::Object(members) => members.values_mut().for_each(drop_points),
        _ => {
            if let Some(whole) = value.as_f64().filter(|&number| f64::from(number as i32) == number) {
                *value = (whole as i32).into();
            }
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Project {
    pub defs: Definitions,
    pub levels: Vec<Level>,
    #[serde(default)]
    pub worlds: Vec<World>,
    pub world_layout: Option<String>,
    pub default_grid_size: Option<u16>,
    pub bg_color: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct World {
    pub identifier: String,
    pub levels: Vec<Level>,
    pub world_layout: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Definitions {
    pub layers: Vec<LayerDef>,
    pub entities: Vec<EntityDef>,
    pub tilesets: Vec<TilesetDef>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct LayerDef {
    pub uid: i64,
    pub tileset_def_uid: Option<i64>,
    pub auto_tileset_def_uid: Option<i64>,
    pub tile_pivot_x: f32,
    pub tile_pivot_y: f32,
    pub parallax_factor_x: f32,
    pub parallax_factor_y: f32,
    pub int_grid_values: Vec<IntGridValue>,
}

#[derive(Deserialize)]
pub(super) struct IntGridValue {
    pub value: Option<u32>,
    pub identifier: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct EntityDef {
    pub uid: i64,
    pub width: f32,
    pub height: f32,
    pub pivot_x: f32,
    pub pivot_y: f32,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct TilesetDef {
    pub uid: i64,
    pub rel_path: Option<String>,
    pub px_wid: u32,
    pub px_hei: u32,
    pub tile_grid_size: u16,
    pub spacing: u16,
    pub padding: u16,
    pub enum_tags: Vec<EnumTag>,
    pub custom_data: Vec<CustomData>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct EnumTag {
    pub enum_value_id: String,
    pub tile_ids: Vec<u32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct CustomData {
    pub tile_id: u32,
    pub data: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Level {
    pub identifier: String,
    #[serde(default)]
    pub iid: String,
    pub px_wid: u32,
    pub px_hei: u32,
    #[serde(default)]
    pub world_x: i32,
    #[serde(default)]
    pub world_y: i32,
    #[serde(default)]
    pub world_depth: i32,
    #[serde(rename = "__bgColor")]
    pub bg_color: Option<String>,
    pub bg_rel_path: Option<String>,
    #[serde(rename = "bgPos")]
    pub bg_mode: Option<String>,
    #[serde(rename = "__bgPos")]
    pub bg_place: Option<BackgroundPlace>,
    #[serde(default)]
    pub bg_pivot_x: f32,
    #[serde(default)]
    pub bg_pivot_y: f32,
    pub external_rel_path: Option<String>,
    #[serde(default)]
    pub field_instances: Vec<Field>,
    /// Left as text until the level is asked for. They are [`Layer`]s, from the front to the back.
    pub layer_instances: Option<Box<RawValue>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct BackgroundPlace {
    pub top_left_px: [f32; 2],
    pub scale: [f32; 2],
    pub crop_rect: [f32; 4],
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Layer {
    #[serde(rename = "__identifier")]
    pub identifier: String,
    #[serde(rename = "__type")]
    pub kind: String,
    #[serde(rename = "__cWid")]
    pub columns: u32,
    #[serde(rename = "__cHei")]
    pub rows: u32,
    #[serde(rename = "__gridSize")]
    pub grid_size: u16,
    #[serde(rename = "__opacity")]
    pub opacity: Option<f32>,
    #[serde(rename = "__pxTotalOffsetX")]
    pub total_offset_x: Option<i32>,
    #[serde(rename = "__pxTotalOffsetY")]
    pub total_offset_y: Option<i32>,
    #[serde(default)]
    pub px_offset_x: i32,
    #[serde(default)]
    pub px_offset_y: i32,
    #[serde(rename = "__tilesetDefUid")]
    pub tileset_uid: Option<i64>,
    pub override_tileset_uid: Option<i64>,
    pub layer_def_uid: Option<i64>,
    pub visible: Option<bool>,
    pub int_grid_csv: Option<Vec<u32>>,
    /// The form before LDtk 0.8.
    pub int_grid: Option<Vec<OldCell>>,
    #[serde(default)]
    pub auto_layer_tiles: Vec<PlacedTile>,
    #[serde(default)]
    pub grid_tiles: Vec<PlacedTile>,
    #[serde(default)]
    pub entity_instances: Vec<Entity>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct OldCell {
    pub coord_id: usize,
    /// One less than its value.
    pub v: i64,
}

#[derive(Deserialize)]
pub(super) struct PlacedTile {
    /// Its top left corner in the layer. A rule may put it off the grid.
    pub px: [f32; 2],
    /// Its top left corner in the tileset's image.
    pub src: [i32; 2],
    /// 1 flips it across, and 2 down.
    #[serde(rename = "f", default)]
    pub flips: u8,
    #[serde(rename = "a")]
    pub alpha: Option<f32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Entity {
    #[serde(rename = "__identifier")]
    pub identifier: String,
    #[serde(default)]
    pub iid: String,
    pub def_uid: Option<i64>,
    /// Where its pivot is.
    pub px: [f32; 2],
    pub width: Option<f32>,
    pub height: Option<f32>,
    #[serde(rename = "__pivot")]
    pub pivot: Option<[f32; 2]>,
    #[serde(rename = "__tags", default)]
    pub tags: Vec<String>,
    #[serde(rename = "__tile", default)]
    pub tile: Value,
    #[serde(default)]
    pub field_instances: Vec<Field>,
}

#[derive(Deserialize)]
pub(super) struct Field {
    #[serde(rename = "__identifier")]
    pub identifier: String,
    #[serde(rename = "__type", default)]
    pub kind: String,
    #[serde(rename = "__value", default)]
    pub value: Value,
}
