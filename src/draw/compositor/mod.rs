//! The compute path. It splits the target into tiles, takes each tile's sprites from front to back, stops once the tile
//! is opaque, and stores each pixel once. So a frame costs what can be seen, and not what was drawn.
//!
//! There are two ways to find a tile's sprites: [`gpu`] does it on the device, and [`software`], for drivers that run
//! on the host's own cores, on the host. Both make the same records of them, and hand those to the same shading.

mod destination;
mod gpu;
mod record;
mod software;
mod tile_layer;

#[cfg(test)]
mod tests;

use self::destination::Destination;
use self::gpu::GpuCompositor;
use self::record::LARGEST_TARGET;
use self::software::SoftwareCompositor;
use super::list::{Attachments, DrawList, Item};
use super::resident::Textures;
use crate::gpu::{Format, Frame, Image, ImageDesc, ImageKind, ImageUsage};
use crate::{Color, Rect, Result};

#[derive(Default)]
pub(super) struct Compositor {
    gpu: GpuCompositor,
    software: SoftwareCompositor,
}

impl Compositor {
    /// Whether it can write this target's colours and ids.
    pub fn can_write(attachments: &Attachments<'_>) -> bool {
        let extent = attachments.target.extent();
        let mut written = attachments.color.into_iter().chain(attachments.ids());
        attachments.target.samples() == 1
            && extent.width.max(extent.height) <= LARGEST_TARGET
            && attachments.color.is_some_and(|color| matches!(color.format(), Format::Rgba8 | Format::Rgba16Float))
            && written.all(is_storage_picture)
    }

    /// Follows the changes to the textures. It must be told after every sync, whether or not it then draws.
    pub fn observe(&mut self, frame: &Frame<'_>, textures: &Textures, atlas: &Image, atlas_writes: Vec<(Rect, u32)>) {
        self.software.observe(frame, textures, atlas, atlas_writes);
    }

    /// Frees the memory that follows the size of a scene.
    pub fn free_scratch(&mut self) {
        self.gpu = GpuCompositor::default();
        self.software.free_scratch();
    }

    /// Draws the items of one composited batch, after clearing the target if there is a `background`.
    pub fn draw(
        &mut self,
        frame: &mut Frame<'_>,
        list: &DrawList<'_>,
        items: &[Item],
        mut background: Option<Color>,
    ) -> Result<()> {
        if items.iter().all(|item| item.tiles().is_none()) {
            return self.draw_sprites(frame, Destination::new(list, items, background), items);
        }
        for (item, tiles) in items.iter().filter_map(|item| Some((item, item.tiles()?))) {
            let destination = Destination::new(list, std::slice::from_ref(item), background.take());
            tile_layer::draw(frame, destination, item, tiles, &mut self.software.gather_atlas)?;
        }
        Ok(())
    }

    fn draw_sprites(&mut self, frame: &mut Frame<'_>, mut destination: Destination<'_>, items: &[Item]) -> Result<()> {
        let on_host = frame.device().quirks().bins_on_host && items.iter().all(|item| item.on_device().is_none());
        if !on_host {
            destination.clear_unstored(frame)?;
            return self.gpu.draw(frame, &mut destination, items, usize::MAX);
        }
        // The host's lists grow with the sprites. Those that they have no room for are behind the rest, and come first.
        let left_over = self.software.bin(frame, &destination, items)?;
        if left_over > 0 {
            destination.clear_unstored(frame)?;
            self.gpu.draw(frame, &mut destination, items, left_over)?;
        } else if self.software.stores_every_pixel(destination.list.extent()) {
            destination.clear_unstored(frame)?;
        } else {
            destination.clear_all(frame)?;
        }
        self.software.draw(frame, &mut destination)
    }
}

/// Whether an `image2D` reaches all of `image`.
fn is_storage_picture(image: &Image) -> bool {
    let ImageDesc { kind, levels, layers, .. } = image.desc();
    image.usage().contains(ImageUsage::STORAGE) && kind == ImageKind::D2 && levels == 1 && layers == 1
}
