//! Scenes made from the user's own files: a picture, a map, a sprite sheet or a shader.

mod map;
mod sheet;
mod view;

use std::path::Path;

use ashglow::assets::{self, FileKind, HoldsTextures};
use ashglow::draw::{Painter, Scene, Sprite, Texture, TextureDesc};
use ashglow::{Bitmap, Error, Extent, Rect, Result};

use self::map::{Map, MapFile};
use self::view::{Content, Viewer};
use super::interface::{Builder, Tick};
use super::user_shader;

/// Reads the file. A shader is known by its name, and all else by its content.
pub fn find(path: &Path, level: Option<&str>) -> Result<Box<Builder>> {
    if user_shader::is_one(path) {
        return Ok(user_shader::builder(path));
    }
    if path.extension().is_some_and(|found| ["vert", "comp"].iter().any(|stage| found.eq_ignore_ascii_case(stage))) {
        return Err(Error::file(path, "a vertex or compute shader is not a scene; name a fragment shader"));
    }
    match assets::file_kind(path)? {
        FileKind::Image => Viewer::<ImageFile>::builder(path, |path| assets::image(path)),
        FileKind::Sheet => Viewer::<sheet::Player>::builder(path, |path| assets::sheet(path)),
        FileKind::LdtkProject => {
            let level = level.map(str::to_owned);
            let read = move |path: &Path| assets::ldtk_map(path, level.as_deref()).map(MapFile::Level);
            Viewer::<Map>::builder(path, read)
        }
        _ => Viewer::<Map>::builder(path, |path| assets::map(path).map(MapFile::Tiled)),
    }
}

struct ImageFile(Texture);

impl HoldsTextures for ImageFile {
    fn held_textures(&self) -> &[Texture] {
        self.0.held_textures()
    }
}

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
