//! Turns each run of a scene into items, which need nothing from the scene. What cannot be seen gives none.

use std::ops::Range;

use super::finishes::FinishTable;
use super::retained::{RetainedCuller, Visit};
use super::sort::Run;
use crate::draw::list::{InstanceSource, Item, ItemKind, Sprites, Texels, Tiles};
use crate::draw::resident::{LayerFlags, LayerUniforms, Textures, TileLayer};
use crate::draw::scene::{Content, Scene, State};
use crate::draw::sprite::{BlendMode, Features, Texture, View};
use crate::error::ensure;
use crate::gpu::host_memory::try_reserve;
use crate::gpu::{Frame, Image, Wrap};
use crate::{Extent, Rect, Result};

/// A retained layer of up to so many sprites is read on the host when it is in a group, to find that group's bounds.
const MOST_MEASURED: usize = 1 << 14;

/// What is the same for every run of one scene.
pub(super) struct Context<'a> {
    pub scene: &'a Scene,
    pub textures: &'a Textures,
    pub atlas: &'a Image,
    pub target: Extent,
    /// What every item has, besides its own.
    pub features: Features,
    pub retained_on_host: bool,
}

/// Where a run is drawn.
#[derive(Clone, Copy)]
pub(super) struct Place {
    /// The pixels that matter. Within a group, they may lie outside the target.
    pub room: Rect,
    /// An index of the draw list's masks.
    pub mask: Option<usize>,
}

#[derive(Default)]
pub(super) struct Expander {
    retained: RetainedCuller,
    pub finishes: FinishTable,
    /// The index of the last run's state, and its view. Runs often differ only in their texture.
    last_view: Option<(u32, Option<View>)>,
}

/// Adds the items of one run.
struct ItemWriter<'a> {
    context: &'a Context<'a>,
    state: &'a State,
    view: View,
    mask: Option<usize>,
    depth_tested: bool,
    first_finish: u32,
    items: &'a mut Vec<Item>,
}

impl Expander {
    /// Makes it ready for another scene.
    pub fn reset(&mut self) {
        self.retained.reset();
        self.last_view = None;
    }

    /// Adds the items for `run` to `items`. `source` has the run's own instances, if it has any.
    pub fn expand(
        &mut self,
        frame: &mut Frame<'_>,
        context: &Context<'_>,
        run: &Run,
        source: InstanceSource,
        place: Place,
        items: &mut Vec<Item>,
    ) -> Result<()> {
        let state = &context.scene.states[run.key.state as usize];
        let view = match self.last_view {
            Some((index, view)) if index == run.key.state => view,
            _ => state.view_within(place.room, context.target),
        };
        self.last_view = Some((run.key.state, view));
        let Some(view) = view else { return Ok(()) };
        let mut items = ItemWriter {
            context,
            state,
            view,
            mask: place.mask,
            depth_tested: run.key.depth_tested,
            first_finish: 0,
            items,
        };

        match state.content.map(|index| &context.scene.contents[index]) {
            None => items.add_sprites(run.key.binding, run.features, source, run.range.clone()),
            Some(Content::Retained(layer)) => {
                let layer = &mut *layer.lock();
                let overhang = context.scene.overhang(state, layer.largest_texel, view.zoom);
                let is_measured = run.group.is_some() && layer.sprites.len() <= MOST_MEASURED;
                let visit =
                    Visit { region: view.widened(overhang).bounds, on_host: context.retained_on_host || is_measured };
                self.retained.runs(frame, layer, visit, &mut self.finishes, |run, source, first_finish| {
                    items.first_finish = first_finish;
                    items.add_sprites(run.binding, run.features, source, run.range)
                })
            }
            Some(Content::Buffer(sprites)) => {
                let own = sprites.device() == frame.device();
                ensure!(own, ForeignResource, "a SpriteBuffer is another device's; make it on this one");
                items.first_finish = self.finishes.append(sprites.finishes())?;
                let median_area = sprites.median_area();
                sprites.runs().try_for_each(|(part, run)| {
                    let source = InstanceSource::Device { buffer: part.clone(), blend: run.blend, median_area };
                    items.add_sprites(run.binding, run.features, source, run.range.clone())
                })
            }
            Some(Content::Tiles(layer)) => items.add_tiles(frame, layer),
            // Earlier stages have taken these apart.
            Some(Content::Group(_) | Content::SortedRetained { .. }) => Ok(()),
        }
    }
}

impl ItemWriter<'_> {
    fn add_sprites(
        &mut self,
        binding: u32,
        features: Features,
        source: InstanceSource,
        range: Range<usize>,
    ) -> Result<()> {
        let material = self.state.material.map(|index| self.context.scene.materials[index].clone());
        self.add(binding, features, ItemKind::Sprites(Sprites { source, range, material }))
    }

    fn add_tiles(&mut self, frame: &mut Frame<'_>, layer: &TileLayer) -> Result<()> {
        let own = layer.tiles.lock().device() == frame.device();
        ensure!(own, ForeignResource, "this map is another device's; make it on this");
        let cells = layer.cells.lock().sync(frame)?[0].clone();
        let rows = layer.tiles.lock().sync(frame)?[0].clone();
        let area = Rect::touching(self.view.pixels_under(layer.bounds));
        if area.is_empty() {
            return Ok(());
        }
        self.view.anchor = layer.anchor;

        // One draw lays a pixel's tiles over one another itself, if they share a texture and blend normally. Otherwise
        // each rank of the candidates gets draws of its own, and in those no two tiles overlap.
        let [_, candidates] = layer.uniforms.ranks;
        let merges = layer.bindings.len() == 1 && layer.blend == BlendMode::Normal;
        let ranks_per_draw = if merges || layer.uniforms.has(LayerFlags::FILLS_CELLS) { candidates } else { 1 };
        for first in (0..candidates).step_by(ranks_per_draw as usize) {
            for &(binding, features) in &layer.bindings {
                let tiles = Tiles {
                    cells: cells.clone(),
                    rows: rows.clone(),
                    uniforms: LayerUniforms { ranks: [first, first + ranks_per_draw], binding, ..layer.uniforms },
                    blend: layer.blend,
                    area,
                    cells_in_view: layer.cells_in_view,
                };
                self.add(binding, features, ItemKind::Tiles(tiles))?;
            }
        }
        Ok(())
    }

    /// Adds nothing for a standalone texture that was removed.
    fn add(&mut self, binding: u32, features: Features, kind: ItemKind) -> Result<()> {
        let home = match binding {
            Texture::ATLAS => Some((self.context.atlas, Wrap::Clamp)),
            key => self.context.textures.standalone(key),
        };
        let Some((image, wrap)) = home else { return Ok(()) };
        let gathered = binding == Texture::ATLAS || self.context.textures.is_gathered(binding);
        let of_camera = self.view.features(features);
        try_reserve(self.items, 1, "a scene's draws")?;
        self.items.push(Item {
            view: self.view,
            mask: self.mask,
            depth_tested: self.depth_tested,
            texels: Texels { image: image.clone(), wrap, gathered },
            features: features | of_camera | self.context.features,
            first_finish: self.first_finish,
            kind,
            rasterised: false,
        });
        Ok(())
    }
}
