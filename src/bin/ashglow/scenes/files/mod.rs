//! Scenes made from the user's own files: a picture, a Tiled map, a sprite sheet or a shader.

mod map;
mod sheet;
mod view;

use std::path::Path;

use ashglow::draw::{Painter, Scene, Sprite, Texture, TextureDesc};
use ashglow::{Bitmap, Error, Extent, Rect, Result, assets};

use self::view::{Content, Viewer};
use super::interface::{Builder, Tick};
use super::user_shader;

/// Reads the file, by what its name ends in. A picture may be called anything.
pub fn find(path: &Path) -> Result<Box<Builder>> {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let refuse = |what: &str, fix: &str| Err(Error::file(path, format!("{what} is not a scene; {fix}")));
    match &*extension {
        _ if user_shader::is_one(path) => Ok(user_shader::builder(path)),
        "vert" | "comp" => refuse("a vertex or compute shader", "name a fragment shader"),
        "tmx" | "tmj" | "xml" => Ok(Viewer::<map::Map>::builder(path, assets::tiled_map(path)?)),
        "json" if assets::is_tiled_json(path) => Ok(Viewer::<map::Map>::builder(path, assets::tiled_map(path)?)),
        "json" => Ok(Viewer::<sheet::Player>::builder(path, assets::sheet(path)?)),
        "tsx" | "tsj" | "tx" | "tj" => refuse("a Tiled tileset or template", "name a map that uses it"),
        "world" | "tiled-project" => refuse("a Tiled world or project", "name one of its maps"),
        "ase" | "aseprite" | "tps" => {
            refuse("an editor's own file", "export a sprite sheet with JSON data, and name that")
        }
        _ => Ok(Viewer::<ImageFile>::builder(path, assets::image(path)?)),
    }
}

struct ImageFile(Texture);

impl Content for ImageFile {
    type Data = Bitmap;

    fn new(painter: &mut Painter, bitmap: Bitmap, _: bool) -> Result<Self> {
        painter.add_texture_with(&bitmap, &TextureDesc::NEAREST).map(Self)
    }

    fn bounds(&self) -> Rect {
        self.0.extent().rect()
    }

    fn show(&mut self, scene: &mut Scene, _: Extent, _: &Tick<'_>) -> Result<()> {
        scene.sprite(Sprite::new(&self.0).id(0));
        Ok(())
    }
}
