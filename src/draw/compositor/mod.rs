//! The compute path. It splits the target into tiles, takes each tile's sprites from front to back, stops once the tile
//! is opaque, and stores each pixel once. So a frame costs what can be seen, and not what was drawn.
//!
//! There are two ways to find a tile's sprites: [`gpu`] does it on the device, and [`software`], for drivers that run
//! on the host's own cores, on the host. Both make the same records of them, and hand those to the same shading.

mod destination;
mod gate;
mod gpu;
mod record;
mod software;
mod tile_layer;

#[cfg(test)]
mod tests;

use self::destination::Destination;
use self::gate::GateImages;
use self::gpu::GpuCompositor;
use self::record::LARGEST_TARGET;
use self::software::SoftwareCompositor;
use super::list::{Attachments, DrawList, Item};
use super::raster::Rasterizer;
use super::resident::{TextureWrite, Textures};
use super::sprite::Features;
use crate::Result;
use crate::gpu::{Format, Frame, Image, ImageDesc, ImageKind, ImageUsage};

#[derive(Default)]
pub(super) struct Compositor {
    gpu: GpuCompositor,
    software: SoftwareCompositor,
    gate_images: GateImages,
}

impl Compositor {
    /// Whether it can write this target's colours and ids.
    pub fn can_write(attachments: &Attachments<'_>) -> bool {
        let extent = attachments.target.extent();
        let mut written = attachments.color.into_iter().chain(attachments.ids());
        attachments.target.samples() == 1
            && extent.width.max(extent.height) <= LARGEST_TARGET
            && attachments
                .color
                .is_some_and(|color| matches!(color.format(), Format::Rgba8 | Format::Rgba8Srgb | Format::Rgba16Float))
            && written.all(is_storage_picture)
    }

    /// Follows the changes to the textures. It must be told after every sync, whether or not it then draws.
    pub fn observe(&mut self, frame: &Frame<'_>, textures: &Textures, atlas: &Image, writes: &[TextureWrite]) {
        self.software.observe(frame, textures, atlas, writes);
        self.gate_images.trim(frame);
    }

    /// Frees the memory that follows the size of a scene.
    pub fn free_scratch(&mut self) {
        self.gpu = GpuCompositor::default();
        self.software.free_scratch();
    }

    /// Draws the items of one composited batch, after clearing the target if the list has a background.
    pub fn draw(
        &mut self,
        frame: &mut Frame<'_>,
        list: &DrawList<'_>,
        items: &[Item],
        rasterizer: &mut Rasterizer,
    ) -> Result<()> {
        let mut background = list.background;
        let gate = self.gate_images.gate(frame, list, items, background.is_some())?;
        if items[0].tiles().is_some() && !items[0].rasterised {
            for (item, tiles) in items.iter().filter_map(|item| Some((item, item.tiles()?))) {
                let destination = Destination::new(list, std::slice::from_ref(item), &gate, background.take());
                tile_layer::draw(frame, destination, item, tiles, &mut self.software.gather_atlas)?;
            }
            return Ok(());
        }
        self.draw_sprites(frame, Destination::new(list, items, &gate, background), items, rasterizer)?;
        gate.close(frame, list)?;
        // Its passes kept the depth for one another.
        let target = list.attachments.target;
        target.depth().filter(|_| target.discards_depth()).map_or(Ok(()), |depth| frame.reset(depth))
    }

    fn draw_sprites(
        &mut self,
        frame: &mut Frame<'_>,
        mut destination: Destination<'_>,
        items: &[Item],
        rasterizer: &mut Rasterizer,
    ) -> Result<()> {
        let Destination { list, gate, .. } = destination;
        if !frame.device().quirks().bins_on_host || items[0].on_device().is_some() {
            destination.clear_unstored(frame)?;
            gate.open(frame, list, rasterizer)?;
            return self.gpu.draw(frame, &mut destination, items);
        }
        let left_over = self.software.bin(frame, &destination, items)?;
        if left_over == 0 && self.software.stores_every_pixel(list.extent()) {
            destination.clear_unstored(frame)?;
        } else {
            destination.clear_all(frame)?;
        }
        gate.open(frame, list, rasterizer)?;
        if left_over > 0 {
            destination.forget_background();
            self.draw_left_over(frame, &destination, items, left_over, rasterizer)?;
        }
        self.software.draw(frame, &mut destination, items, rasterizer)
    }

    /// The host's lists grow with the sprites. This draws the first `parts` of `items`, for which they had no room.
    fn draw_left_over(
        &mut self,
        frame: &mut Frame<'_>,
        destination: &Destination<'_>,
        items: &[Item],
        mut parts: usize,
        rasterizer: &mut Rasterizer,
    ) -> Result<()> {
        let left_of = |item: &Item| {
            let own = parts.min(item.parts());
            parts -= own;
            let start = item.range().start;
            (own > 0).then(|| {
                if own < item.parts() { item.with_range(start..start + own, item.features) } else { item.clone() }
            })
        };
        let items: Vec<Item> = items.iter().map_while(left_of).collect();
        let image_of = |item: &Item| {
            let is_rasterised = item.rasterised || item.features.contains(Features::TRIANGLES);
            (!is_rasterised).then(|| item.texels.image.clone())
        };
        items.chunk_by(|a, b| image_of(a) == image_of(b)).try_for_each(|alike| match image_of(&alike[0]) {
            Some(_) => self.gpu.draw(frame, &mut destination.sampling(alike), alike),
            None => destination.rasterise(frame, rasterizer, alike),
        })
    }
}

/// Whether an `image2D` reaches all of `image`.
fn is_storage_picture(image: &Image) -> bool {
    let ImageDesc { kind, levels, layers, .. } = image.desc();
    image.usage().contains(ImageUsage::STORAGE) && kind == ImageKind::D2 && levels == 1 && layers == 1
}
