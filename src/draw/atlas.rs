//! Packs small textures into the layers of one image, so that any number of them can share a draw.

use guillotiere::{AllocId, AtlasAllocator, size2};

use crate::gpu::{Format, Frame, Image, ImageCopy, ImageDesc, ImageUsage, Limits, Staged};
use crate::{Extent, Rect, Result};

/// The first page starts small and doubles. Sides are powers of two, so texel coordinates normalise exactly.
const FIRST_SIDE: u32 = 256;
const PAGE_SIDE: u32 = 2048;

/// A texture's place. It stays the same when the atlas grows.
#[derive(Clone, Copy, Debug)]
pub(super) struct Plot {
    pub rect: Rect,
    pub layer: u32,
    id: AllocId,
}

pub(super) struct Atlas {
    pages: Vec<AtlasAllocator>,
    side: u32,
    most_pages: u32,
    image: Staged<Option<Image>>,
}

impl Atlas {
    pub fn new(limits: &Limits) -> Self {
        let by_size = limits.allocation_bytes / (Extent::new(PAGE_SIDE, PAGE_SIDE).area() * 4);
        let most_pages = by_size.min(limits.image_layers.into()) as u32;
        Self { pages: vec![page(FIRST_SIDE)], side: FIRST_SIDE, most_pages, image: Staged::new(None) }
    }

    /// Finds room, or returns `None` if the texture is larger than a page or every page is full. It needs no padding,
    /// because shaders clamp to the source rectangle.
    pub fn allocate(&mut self, extent: Extent) -> Option<Plot> {
        if extent.width.max(extent.height) > PAGE_SIDE {
            return None;
        }
        loop {
            let found = self.pages.iter_mut().zip(0..).find_map(|(page, layer)| {
                let room = page.allocate(size2(extent.width as i32, extent.height as i32))?;
                let corner = room.rectangle.min;
                Some(Plot { rect: Rect::new(corner.x, corner.y, extent.width, extent.height), layer, id: room.id })
            });
            if found.is_some() {
                return found;
            } else if self.side < PAGE_SIDE {
                self.side *= 2;
                // A grown page remembers its old borders, which a large texture may need to cross.
                match self.pages[0].is_empty() {
                    true => self.pages[0] = page(self.side),
                    false => self.pages[0].grow(size2(self.side as i32, self.side as i32)),
                }
            } else if self.pages.len() < self.most_pages as usize {
                self.pages.push(page(PAGE_SIDE));
            } else {
                return None;
            }
        }
    }

    pub fn free(&mut self, plot: Plot) {
        self.pages[plot.layer as usize].deallocate(plot.id);
    }

    /// The image, first grown within `frame` to hold every plot.
    pub fn image(&self, frame: &mut Frame<'_>) -> Result<Image> {
        let (extent, pages, old) = (Extent::new(self.side, self.side), self.pages.len() as u32, self.image.get());
        if let Some(old) = old.as_ref().filter(|old| old.extent() == extent && old.desc().layers >= pages) {
            return Ok(old.clone());
        }
        // Spare layers keep the copying in proportion to what is added.
        let (layers, usage) = ((pages + pages / 4).min(self.most_pages), Some(ImageUsage::SAMPLED));
        let image =
            Image::new(frame.device(), &ImageDesc { layers, usage, ..ImageDesc::new("atlas", extent, Format::Rgba8) })?;
        if let Some(old) = old {
            frame.copy_image(&old, &image, Some(ImageCopy { from: old.extent().rect(), to: [0, 0] }))?;
        }
        self.image.set(frame, Some(image.clone()));
        Ok(image)
    }
}

fn page(side: u32) -> AtlasAllocator {
    AtlasAllocator::new(size2(side as i32, side as i32))
}
