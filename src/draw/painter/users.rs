//! The calls of other types that need a painter. They are here so that those types need not know of it.

use super::draw::Painter;
use crate::draw::list::Attachments;
use crate::draw::picking::{AreaPick, Picker, ids_of};
use crate::draw::prepare::{DrawPath, Request};
use crate::draw::scene::Scene;
use crate::draw::scene::sheet::{Sheet, SheetData};
use crate::draw::scene::tiles::{MapData, TileMap};
use crate::draw::sprite::TextureDesc;
use crate::gpu::{Frame, Target};
use crate::{Rect, Result};

impl Sheet {
    /// Adds the sheet's images to `painter`. Neither filtering nor mipmaps carry one frame into another.
    pub fn new(painter: &mut Painter, data: SheetData, desc: &TextureDesc) -> Result<Self> {
        Self::load(&mut painter.textures, data, desc).inspect(|sheet| painter.note_added(sheet.textures()))
    }
}

impl TileMap {
    /// Adds the map's images to `painter`, to be sampled as `desc` says, and uploads its cells.
    pub fn new(painter: &mut Painter, data: MapData, desc: &TextureDesc) -> Result<Self> {
        Self::load(&mut painter.textures, data, desc).inspect(|map| painter.note_added(map.textures()))
    }
}

impl Picker {
    /// Like [`visible`](Self::visible), and also asks for each sprite and tile of `scene` that would have a pixel in
    /// `rect` if nothing occluded it. Masks, scissors, materials and the alpha threshold apply as in drawing.
    ///
    /// `painter` should have drawn `scene` to `target`, which is not changed. The sprites of a
    /// [`SpriteBuffer`](crate::draw::SpriteBuffer) count by their own alpha, whatever their material makes of it.
    pub fn all<'t>(
        &mut self,
        frame: &mut Frame<'_>,
        painter: &mut Painter,
        target: impl Into<Target<'t>>,
        scene: &Scene,
        rect: Rect,
    ) -> Result<AreaPick> {
        let ids = ids_of("pick", frame, target.into())?;
        let attachments = Attachments::of(ids.into())?;
        let request = Request { attachments, path: DrawPath::Raster, retained_on_host: true, flattens_groups: true };
        painter.with_list(frame, scene, request, |frame, list, back_ends| {
            self.visible_and_occluded(frame, ids, list, &mut back_ends.rasterizer, rect)
        })
    }
}
