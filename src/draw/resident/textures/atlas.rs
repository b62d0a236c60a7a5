//! Packs small textures into the layers of one image, so that any number of them can share a draw.

use std::cmp::Reverse;

use guillotiere::{AllocId, AtlasAllocator, size2};

use super::transfer::Transfer;
use crate::gpu::idle::{IdleClock, Moment};
use crate::gpu::{Device, Format, Image, ImageDesc, ImageRegion, ImageUsage, Outbox};
use crate::{Extent, Rect, Result};

/// The first page starts small and doubles. Sides are powers of two, so texel coordinates normalise exactly.
const FIRST_SIDE: u32 = 256;
const PAGE_SIDE: u32 = 2048;
/// An atlas of up to four times this many texels is never repacked.
const FEW_TEXELS: u64 = 256 * 256;

/// A texture's place. It stays the same when the atlas grows, and changes when that is repacked.
#[derive(Clone, Copy, Debug)]
pub(super) struct Plot {
    pub rect: Rect,
    pub layer: u32,
    id: AllocId,
}

/// Which texels are taken.
struct Pages {
    allocators: Vec<AtlasAllocator>,
    side: u32,
    most: u32,
}

pub(super) struct Atlas {
    device: Device,
    pages: Pages,
    /// It may be smaller than the pages, until the next call of [`image`](Self::image).
    image: Option<Image>,
    used_texels: u64,
    /// Whether a texture has left since the last try at repacking.
    has_gaps: bool,
    oversized: IdleClock,
}

impl Atlas {
    pub fn new(device: &Device) -> Self {
        let limits = device.limits();
        let by_size = limits.allocation_bytes / (Extent::new(PAGE_SIDE, PAGE_SIDE).area() * 4);
        Self {
            device: device.clone(),
            pages: Pages::new(by_size.min(limits.image_layers.into()) as u32),
            image: None,
            used_texels: 0,
            has_gaps: false,
            oversized: IdleClock::default(),
        }
    }

    /// Finds room, or returns `None` if the texture is larger than a page or every page is full. It needs no padding,
    /// because shaders clamp to the source rectangle.
    pub fn allocate(&mut self, extent: Extent) -> Option<Plot> {
        self.pages.allocate(extent).inspect(|_| self.used_texels += extent.area())
    }

    pub fn free(&mut self, plot: Plot) {
        self.pages.allocators[plot.layer as usize].deallocate(plot.id);
        self.used_texels -= plot.rect.extent().area();
        self.has_gaps = true;
    }

    /// The image, first replaced by a larger one if it does not hold every plot.
    pub fn image(&mut self, outbox: &mut Outbox<Transfer>) -> Result<Image> {
        let pages = self.pages.allocators.len() as u32;
        let holds_all = |image: &&Image| image.extent().width >= self.pages.side && image.desc().layers >= pages;
        if let Some(image) = self.image.as_ref().filter(holds_all) {
            return Ok(image.clone());
        }
        let image = self.pages.new_image(&self.device)?;
        if let Some(old) = self.image.replace(image.clone()) {
            let from = old.extent().rect();
            let whole_layer = |layer: u32| ImageRegion { from, from_layer: layer, to: [0, 0], to_layer: layer };
            let regions = (0..old.desc().layers.min(pages)).map(whole_layer).collect();
            outbox.push(Transfer::Move { from: old, to: image.clone(), regions });
        }
        Ok(image)
    }

    /// Whether it has been mostly empty for a while, so that [`repack`](Self::repack) is worth a try.
    pub fn is_oversized(&mut self, now: Moment) -> bool {
        self.oversized.should_shrink(self.used_texels.max(FEW_TEXELS), self.pages.texels(), now) && self.has_gaps
    }

    /// Moves `plots`, which must be all of them, to a smaller image. If they fit in none, nothing changes.
    pub fn repack(&mut self, mut plots: Vec<&mut Plot>, outbox: &mut Outbox<Transfer>) -> Result<()> {
        self.has_gaps = false;
        plots.sort_by_key(|plot| Reverse((plot.rect.height, plot.rect.width)));
        let mut pages = Pages::new(self.pages.most);
        let moved: Option<Vec<Plot>> = plots.iter().map(|plot| pages.allocate(plot.rect.extent())).collect();
        let Some(moved) = moved.filter(|_| pages.texels() < self.pages.texels()) else { return Ok(()) };
        let from = self.image(outbox)?;
        let to = pages.new_image(&self.device)?;
        let regions = plots.into_iter().zip(moved).map(|(plot, new)| {
            let old = std::mem::replace(plot, new);
            ImageRegion { from: old.rect, from_layer: old.layer, to: [new.rect.x, new.rect.y], to_layer: new.layer }
        });
        outbox.push(Transfer::Move { from, to: to.clone(), regions: regions.collect() });
        self.pages = pages;
        self.image = Some(to);
        Ok(())
    }
}

impl Pages {
    fn new(most: u32) -> Self {
        Self { allocators: vec![page(FIRST_SIDE)], side: FIRST_SIDE, most }
    }

    fn texels(&self) -> u64 {
        Extent::new(self.side, self.side).area() * self.allocators.len() as u64
    }

    fn allocate(&mut self, extent: Extent) -> Option<Plot> {
        if extent.width.max(extent.height) > PAGE_SIDE {
            return None;
        }
        loop {
            let found = self.allocators.iter_mut().zip(0..).find_map(|(page, layer)| {
                let room = page.allocate(size2(extent.width as i32, extent.height as i32))?;
                let corner = room.rectangle.min;
                Some(Plot { rect: Rect::new(corner.x, corner.y, extent.width, extent.height), layer, id: room.id })
            });
            if found.is_some() {
                return found;
            } else if self.side < PAGE_SIDE {
                self.side *= 2;
                // A grown page remembers its old borders, which a large texture may need to cross.
                match self.allocators[0].is_empty() {
                    true => self.allocators[0] = page(self.side),
                    false => self.allocators[0].grow(size2(self.side as i32, self.side as i32)),
                }
            } else if self.allocators.len() < self.most as usize {
                self.allocators.push(page(PAGE_SIDE));
            } else {
                return None;
            }
        }
    }

    fn new_image(&self, device: &Device) -> Result<Image> {
        let pages = self.allocators.len() as u32;
        // Spare layers keep the copying in proportion to what is added.
        let layers = (pages + pages / 4).min(self.most);
        let desc = ImageDesc::new("atlas", Extent::new(self.side, self.side), Format::Rgba8);
        Image::new(device, &ImageDesc { layers, usage: Some(ImageUsage::SAMPLED), ..desc })
    }
}

fn page(side: u32) -> AtlasAllocator {
    AtlasAllocator::new(size2(side as i32, side as i32))
}
