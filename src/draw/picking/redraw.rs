//! Finds occluded objects that only a draw can shade: sprites with a material, and the tiles of a layer. They are drawn
//! again to an image of ids, in passes within which none occludes another.

use glam::Vec2;

use super::id_list::{IdList, Lister};
use super::ids::NOTHING;
use crate::draw::list::{Attachments, DrawList, InstanceSource, Item, ItemKind, Sprites, Tiles};
use crate::draw::raster::Rasterizer;
use crate::draw::resident::LayerUniforms;
use crate::draw::sprite::{Instance, View};
use crate::gpu::{Format, Frame, Image, ImageDesc, Target};
use crate::{Color, Extent, Rect, Result};

/// Draws parts of a list to scratch images of its size.
pub(super) struct Redrawer<'a> {
    list: &'a DrawList<'a>,
    lister: &'a Lister,
    rasterizer: &'a mut Rasterizer,
    /// Images that are made when first needed, one of each format.
    scratch: Vec<Image>,
    /// The mask that the scratch stencil holds.
    mask: Option<usize>,
}

impl<'a> Redrawer<'a> {
    pub fn new(list: &'a DrawList<'a>, lister: &'a Lister, rasterizer: &'a mut Rasterizer) -> Self {
        Self { list, lister, rasterizer, scratch: Vec::new(), mask: None }
    }

    /// Lists the ids that these of the item's sprites have within `area`.
    pub fn sprites(
        &mut self,
        frame: &mut Frame<'_>,
        item: &Item,
        sprites: &[Instance],
        area: Rect,
    ) -> Result<Vec<IdList>> {
        let passes = apart(sprites, &item.view, item.overhang(sprites), area).into_iter().map(|sprites| {
            let range = 0..sprites.len();
            let source = InstanceSource::Shared(sprites.into());
            ItemKind::Sprites(Sprites { source, range, material: item.material().cloned() })
        });
        self.draw(frame, item, passes, sprites.len() as u64, area)
    }

    /// Lists the ids that the item's tiles have within `area`. Each pixel has one tile of each rank.
    pub fn tiles(&mut self, frame: &mut Frame<'_>, item: &Item, tiles: &Tiles, area: Rect) -> Result<Vec<IdList>> {
        let area = area.intersect(tiles.area);
        if area.is_empty() || tiles.uniforms.first_id == NOTHING {
            return Ok(Vec::new());
        }
        let [first, end] = tiles.uniforms.ranks;
        let passes = (first..end).map(|rank| {
            let uniforms = LayerUniforms { ranks: [rank, rank + 1], ..tiles.uniforms };
            ItemKind::Tiles(Tiles { uniforms, area, ..tiles.clone() })
        });
        let most_ids = tiles.cells_in_view.min(area.extent().area() * u64::from(end - first));
        self.draw(frame, item, passes, most_ids, area)
    }

    /// An image that holds one less than the number returned wherever `mask` lets sprites through. With no mask, the
    /// number is 0, and the image only stands in for a stencil.
    pub fn stencil(&mut self, frame: &mut Frame<'_>, mask: Option<usize>) -> Result<(Image, u32)> {
        let Some(mask) = mask else { return Ok((self.scratch(frame, Format::R8Uint, Extent::new(1, 1))?, 0)) };
        let stencil = self.scratch(frame, Format::DepthStencil, self.list.extent())?;
        if self.mask.replace(mask) != Some(mask) {
            self.rasterizer.draw_mask(frame, self.list, &stencil, mask, stencil.extent().rect())?;
        }
        Ok((stencil, u32::from(self.list.masks[mask].level) + 1))
    }

    /// Draws each of `passes` in place of the item's own contents. They have no more than `most_ids` in all.
    fn draw(
        &mut self,
        frame: &mut Frame<'_>,
        item: &Item,
        passes: impl ExactSizeIterator<Item = ItemKind>,
        most_ids: u64,
        area: Rect,
    ) -> Result<Vec<IdList>> {
        if passes.len() == 0 {
            return Ok(Vec::new());
        }
        let ids = [self.scratch(frame, Format::R32Sint, self.list.extent())?];
        let stencil = item.mask.map(|_| self.scratch(frame, Format::DepthStencil, self.list.extent())).transpose()?;
        self.mask = None;
        let list = DrawList { attachments: Attachments::of(Target::new(&ids, stencil.as_ref()))?, ..self.list.clone() };
        let mut draw = |frame: &mut Frame<'_>, kind: ItemKind| {
            let item = Item { kind, depth_tested: false, ..item.clone() };
            self.rasterizer.draw(frame, &list, &[item], Some(Color::BLACK))
        };

        // With more ids than one list can keep apart, each pass needs room for all of its pixels.
        if most_ids > IdList::EXACT {
            let mut lists = Vec::new();
            for kind in passes {
                draw(frame, kind)?;
                lists.extend(self.lister.list(frame, &ids[0], area)?);
            }
            return Ok(lists);
        }
        let all = IdList::gather(frame, most_ids, |frame, sink| {
            passes.enumerate().try_for_each(|(index, kind)| {
                draw(frame, kind)?;
                self.lister.scan(frame, sink, &ids[0], area, index == 0)
            })
        })?;
        Ok(vec![all])
    }

    fn scratch(&mut self, frame: &Frame<'_>, format: Format, extent: Extent) -> Result<Image> {
        if let Some(image) = self.scratch.iter().find(|image| image.format() == format) {
            return Ok(image.clone());
        }
        let image = Image::new(frame.device(), &ImageDesc::new("pick scratch", extent, format))?;
        self.scratch.push(image.clone());
        Ok(image)
    }
}

/// Deals the sprites that can be picked in `area` into passes, so that no two in one share a cell of a grid. Each
/// may reach `overhang` past its bounds.
fn apart(sprites: &[Instance], view: &View, overhang: f32, area: Rect) -> Vec<Vec<Instance>> {
    const CELLS: usize = 128;
    let size = area.extent().as_vec2();
    let cell = |at: Vec2| (at / size * CELLS as f32).as_usizevec2().min([CELLS - 1; 2].into());
    let pickable = |sprite: &&Instance| sprite.id != NOTHING && !sprite.has(Instance::PICK_THROUGH);
    let mut passes: Vec<Vec<Instance>> = Vec::new();
    // For each cell, the first pass from which on it is free.
    let mut free = vec![[0; CELLS]; CELLS];
    for sprite in sprites.iter().filter(pickable).filter(|sprite| sprite.touches(view.widened(overhang).bounds)) {
        // A pixel of margin holds an anti-aliased edge.
        let [least, greatest] = sprite.bounds();
        let [low, high] =
            view.pixels_under([least - overhang, greatest + overhang]).map(|corner| corner - area.origin());
        let [low, high] = [low - 1.0, high + 1.0];
        if low.cmpgt(size).any() || high.cmplt(Vec2::ZERO).any() {
            continue;
        }
        let [first, last] = [low, high].map(cell);
        let rows = &mut free[first.y..=last.y];
        let pass = rows.iter().flat_map(|row| &row[first.x..=last.x]).fold(0, |latest, &pass| pass.max(latest));
        rows.iter_mut().for_each(|row| row[first.x..=last.x].fill(pass + 1));
        passes.resize_with(passes.len().max(pass + 1), Vec::new);
        passes[pass].push(*sprite);
    }
    passes
}
