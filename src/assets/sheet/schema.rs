//! The fields of a sheet's JSON that affect the picture.

use std::fmt;
use std::marker::PhantomData;

use glam::Vec2;
use serde::de::{Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::{Extent, Rect};

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Document {
    pub frames: Named<FrameEntry>,
    /// The pages of a sheet packed for Phaser.
    pub textures: Vec<Page>,
    pub animations: Named<Vec<String>>,
    pub meta: Meta,
}

#[derive(Deserialize)]
pub(super) struct Page {
    pub image: Option<String>,
    pub frames: Named<FrameEntry>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Meta {
    pub image: Option<String>,
    #[serde(rename = "frameTags")]
    pub frame_tags: Vec<Tag>,
    pub slices: Vec<Slice>,
    /// Aseprite's [`Layer`]s. Other tools keep other things under this name.
    pub layers: serde_json::Value,
    pub related_multi_packs: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct FrameEntry {
    filename: Option<String>,
    /// The position in the image, with the size that the pixels have when upright.
    pub frame: Area,
    #[serde(default)]
    pub rotated: bool,
    pub sprite_source_size: Option<Point>,
    pub source_size: Option<Size>,
    pub pivot: Option<Point>,
    pub anchor: Option<Point>,
    pub duration: Option<f64>,
    pub borders: Option<Borders>,
    pub scale9_borders: Option<Area>,
    pub triangles: Option<IgnoredAny>,
}

#[derive(Deserialize)]
pub(super) struct Tag {
    pub name: String,
    #[serde(deserialize_with = "whole")]
    pub from: usize,
    #[serde(deserialize_with = "whole")]
    pub to: usize,
    pub direction: Option<String>,
    pub repeat: Option<serde_json::Value>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Layer {
    pub name: String,
    pub blend_mode: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Slice {
    #[serde(default)]
    pub name: String,
    pub keys: Vec<SliceKey>,
}

#[derive(Deserialize)]
pub(super) struct SliceKey {
    #[serde(deserialize_with = "whole")]
    pub frame: usize,
    pub bounds: Area,
    pub center: Option<Area>,
    pub pivot: Option<Point>,
}

/// A packer that scales its output writes fractions, here and in the other lengths.
#[derive(Clone, Copy, Deserialize)]
pub(super) struct Area {
    pub x: f64,
    pub y: f64,
    pub w: f64,
    pub h: f64,
}

impl From<Area> for Rect {
    fn from(Area { x, y, w, h }: Area) -> Self {
        Self::new(
            x.round() as i32,
            y.round() as i32,
            ((x + w).round() - x.round()) as u32,
            ((y + h).round() - y.round()) as u32,
        )
    }
}

#[derive(Clone, Copy, Deserialize)]
pub(super) struct Point {
    x: f32,
    y: f32,
}

impl From<Point> for Vec2 {
    fn from(Point { x, y }: Point) -> Self {
        Self::new(x, y)
    }
}

#[derive(Clone, Copy, Deserialize)]
pub(super) struct Size {
    w: f64,
    h: f64,
}

impl From<Size> for Extent {
    fn from(Size { w, h }: Size) -> Self {
        Self::new(w.round() as u32, h.round() as u32)
    }
}

#[derive(Clone, Copy, Deserialize)]
pub(super) struct Borders {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

/// A whole number, which some exporters write as `8.0`.
fn whole<'de, D: Deserializer<'de>, T: TryFrom<i64>>(deserializer: D) -> Result<T, D::Error> {
    let number = f64::deserialize(deserializer)?;
    let whole = T::try_from(number as i64).ok().filter(|_| number.fract() == 0.0);
    whole.ok_or_else(|| D::Error::custom(format!("{number} is not a whole number in range")))
}

/// A hash or an array, in the file's order. Tags count frames, so a name that repeats must not lose one, as in a map.
pub(super) struct Named<T>(pub Vec<(String, T)>);

impl<T> Default for Named<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

/// What an item of an array calls itself.
pub(super) trait OwnName {
    fn own_name(&mut self) -> Option<String> {
        None
    }
}

impl OwnName for Vec<String> {}

impl OwnName for FrameEntry {
    fn own_name(&mut self) -> Option<String> {
        self.filename.take()
    }
}

impl<'de, T: Deserialize<'de> + OwnName> Deserialize<'de> for Named<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Items(PhantomData))
    }
}

struct Items<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de> + OwnName> Visitor<'de> for Items<T> {
    type Value = Named<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a hash or an array")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut hash: A) -> Result<Named<T>, A::Error> {
        std::iter::from_fn(|| hash.next_entry().transpose()).collect::<Result<_, _>>().map(Named)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut array: A) -> Result<Named<T>, A::Error> {
        let mut items = Vec::new();
        while let Some(mut item) = array.next_element::<T>()? {
            items.push((item.own_name().unwrap_or_else(|| items.len().to_string()), item));
        }
        Ok(Named(items))
    }
}
