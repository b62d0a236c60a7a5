//! Says what a file is, by its content.

use std::collections::HashMap;
use std::io::Read;
use std::path::Path;

use image::ImageFormat;
use quick_xml::events::Event;
use serde::de::IgnoredAny;

use super::file::{open, read_text};
use super::signature::{HEAD_BYTES, Signature};
use crate::{Error, Result};

const WHAT_IS_READ: &str = "ashglow reads PNG, JPEG, GIF, WebP, TGA, BMP, PPM and Aseprite images; Tiled maps and \
    worlds; LDtk projects; and sprite sheets as TexturePacker or Aseprite JSON, Starling XML or a libGDX atlas";

/// Which reader a file is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileKind {
    /// [`image`](super::image()) reads it.
    Image,
    /// [`sheet`](super::sheet()) reads it. A GIF or an Aseprite file is an image as well.
    Sheet,
    /// [`tiled_map`](super::tiled_map) reads it.
    TiledMap,
    /// [`tiled_world`](super::tiled_world) reads it.
    TiledWorld,
    /// [`LdtkProject`](super::LdtkProject) reads it.
    LdtkProject,
}

/// Says which reader a file is for, whatever its name. If there is none, the error says what the file is.
pub fn file_kind(path: impl AsRef<Path>) -> Result<FileKind> {
    let path = path.as_ref();
    identify(path).map(Format::kind).map_err(|problem| Error::file(path, problem))
}

/// Whether a JSON file is a Tiled map. A map and a sprite sheet may both end in `.json`.
pub fn is_tiled_json(path: impl AsRef<Path>) -> bool {
    identify(path.as_ref()) == Ok(Format::TiledMap)
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Format {
    Image(ImageFormat),
    Aseprite,
    SheetJson,
    Starling,
    Gdx,
    TiledMap,
    TiledWorld,
    LdtkProject,
}

impl Format {
    fn kind(self) -> FileKind {
        match self {
            Self::Image(ImageFormat::Gif) | Self::Aseprite | Self::SheetJson | Self::Starling | Self::Gdx => {
                FileKind::Sheet
            }
            Self::Image(_) => FileKind::Image,
            Self::TiledMap => FileKind::TiledMap,
            Self::TiledWorld => FileKind::TiledWorld,
            Self::LdtkProject => FileKind::LdtkProject,
        }
    }

    /// The problem with giving a file of this format to the reader of another kind.
    pub fn mistaken_for(self, wanted: &str) -> String {
        let (what, reader) = match self.kind() {
            FileKind::Image => ("an image", "image"),
            FileKind::Sheet => ("a sprite sheet", "sheet"),
            FileKind::TiledMap => ("a Tiled map", "tiled_map"),
            FileKind::TiledWorld => ("a Tiled world", "tiled_world"),
            FileKind::LdtkProject => ("an LDtk project", "ldtk_map"),
        };
        format!("is {what}, not {wanted}; assets::{reader} reads it")
    }
}

/// Fails unless the file has this format, which is called `wanted`.
pub(super) fn expect(path: &Path, format: Format, wanted: &str) -> Result<()> {
    match identify(path) {
        Ok(found) if found == format => Ok(()),
        Ok(found) => Err(Error::file(path, found.mistaken_for(wanted))),
        Err(problem) => Err(Error::file(path, problem)),
    }
}

pub(super) fn identify(path: &Path) -> Result<Format, String> {
    let mut head = Vec::new();
    open(path)?.take(HEAD_BYTES).read_to_end(&mut head).map_err(|error| format!("cannot be read: {error}"))?;
    let (start, ..) = encoding_rs::UTF_8.decode(&head);
    match Signature::of(&head) {
        // The name of an atlas's image may start as a BMP or a PPM file does.
        _ if is_gdx(&start) => Ok(Format::Gdx),
        Some(Signature::Image(format)) => Ok(Format::Image(format)),
        Some(Signature::Aseprite) => Ok(Format::Aseprite),
        Some(foreign) => Err(not_read(&foreign.describe())),
        None if head.is_empty() => Err("is empty; save it again".into()),
        None if start.trim_start().starts_with('{') => identify_json(&read_text(path)?),
        None if start.trim_start().starts_with('<') => identify_xml(&read_text(path)?),
        None => {
            let first_line = start.trim_start().lines().next().filter(|line| !line.contains(char::is_control));
            let hint = first_line.map_or(String::new(), |line| format!(" (it starts with \"{line:.24}\")"));
            Err(format!("is not an image, a map or a sprite sheet of a known kind{hint}; {WHAT_IS_READ}"))
        }
    }
}

fn not_read(what: &str) -> String {
    format!("is {what}; {WHAT_IS_READ}")
}

const PART_OF_A_MAP: &str = "is a Tiled tileset, template or project; name a map that uses it";

fn identify_json(text: &str) -> Result<Format, String> {
    let keys: HashMap<String, IgnoredAny> =
        serde_json::from_str(text).map_err(|error| format!("is not whole JSON ({error}); save it again"))?;
    let has = |wanted: &str| wanted.split(' ').all(|key| keys.contains_key(key));
    if has("frames") {
        Ok(Format::SheetJson)
    } else if has("bones") || has("skeleton") {
        Err("is a Spine skeleton, and skeletons are not read; open its .atlas, or export its frames as a sheet".into())
    } else if has("armature") {
        Err(not_read("a DragonBones skeleton"))
    } else if has("orientation") || has("tilesets layers tilewidth") {
        Ok(Format::TiledMap)
    } else if has("defs levels") {
        Ok(Format::LdtkProject)
    } else if has("layerInstances") {
        Err("is one level of an LDtk project; name the project's .ldtk file, and the level".into())
    } else if has("asset") {
        Err(not_read("a glTF model"))
    } else if has("textures") {
        Ok(Format::SheetJson)
    } else if has("maps") || has("patterns") {
        Ok(Format::TiledWorld)
    } else if has("tilewidth") || has("object type") || has("folders") {
        Err(PART_OF_A_MAP.into())
    } else if has("ogmoVersion") {
        Err(not_read("an Ogmo Editor file"))
    } else if has("fr ip op") {
        Err(not_read("a Lottie animation"))
    } else {
        Err(not_read("JSON with no frames, layers or levels, so it is not a sprite sheet or a map"))
    }
}

fn identify_xml(text: &str) -> Result<Format, String> {
    let mut reader = quick_xml::Reader::from_str(text);
    let root = loop {
        match reader.read_event().map_err(|error| format!("is not whole XML ({error}); save it again"))? {
            Event::Start(root) | Event::Empty(root) => {
                break String::from_utf8_lossy(root.name().as_ref()).into_owned();
            }
            Event::Eof => return Err("is XML with no element; save it again".into()),
            _ => {}
        }
    };
    match &*root {
        "map" => Ok(Format::TiledMap),
        "TextureAtlas" => Ok(Format::Starling),
        "tileset" | "template" => Err(PART_OF_A_MAP.into()),
        "svg" => Err(not_read("an SVG drawing")),
        "plist" => Err(not_read("a property list, such as a Cocos2d sheet")),
        "font" => Err(not_read("a BMFont font")),
        "spriter_data" => Err(not_read("a Spriter skeleton")),
        "data" if text.contains("texturePackerVersion") => {
            Err("is a TexturePacker project; publish its sheet as JSON, and name that".into())
        }
        _ => Err(not_read(&format!("XML whose root is <{root:.40}>"))),
    }
}

/// An atlas starts with the name of an image, and one of that page's few fields.
fn is_gdx(start: &str) -> bool {
    const PAGE_FIELDS: [&str; 5] = ["size", "format", "filter", "repeat", "pma"];
    let mut lines = start.split(['\r', '\n']).map(str::trim).filter(|line| !line.is_empty());
    let is_name = |line: &&str| !line.starts_with(['{', '<']) && !line.contains(char::is_control);
    let Some(image) = lines.next().filter(is_name) else { return false };
    let is_field = |line: &str| line.split_once(':').is_some_and(|(key, _)| PAGE_FIELDS.contains(&key.trim()));
    image.starts_with("data:image/") || ImageFormat::from_path(image).is_ok() || lines.next().is_some_and(is_field)
}
