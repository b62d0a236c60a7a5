//! A gather atlas for standalone textures, so that sprites with any of them can share a tile's list.

use glam::UVec2;
use guillotiere::{AllocId, AtlasAllocator, size2};
use rustc_hash::FxHashMap;

use super::gather_atlas::{Strip, fill, new_image, stand_in};
use crate::draw::list::{DrawList, Item};
use crate::draw::resident::{LiveTexture, TextureWrite, Textures};
use crate::draw::sprite::Instance;
use crate::gpu::idle::{IdleClock, Patience};
use crate::gpu::{Frame, Image, Outbox, Sampler, Staged, Wrap};
use crate::{Error, Extent, Rect, Result};

#[derive(Default)]
pub(super) struct Standalones {
    sheet: Option<Sheet>,
    /// Whether a batch has read the sheet since the last draw list.
    in_use: bool,
    unused: IdleClock,
    /// What [`Textures::edits`] was when removed textures were last looked for.
    seen_edits: u64,
    stand_in: Option<Image>,
}

struct Sheet {
    image: Image,
    allocator: AtlasAllocator,
    /// By the texture's key.
    regions: FxHashMap<u32, Region>,
    /// The rectangles that the image lacks, each in the texels of the texture that has this key.
    stale: Outbox<(u32, Rect)>,
    /// Whether any of the image has been filled.
    begun: Staged<bool>,
}

struct Region {
    id: AllocId,
    origin: UVec2,
    /// The texels of one period.
    extent: Extent,
}

impl Standalones {
    /// Follows the changes to the textures. The sheet is freed if nothing reads it.
    pub fn observe(&mut self, frame: &Frame<'_>, textures: &Textures, writes: &[TextureWrite]) {
        let needed = std::mem::take(&mut self.in_use) || self.sheet.is_none();
        let idle = self.unused.has_run_out(needed, frame.now(), Patience::LONG);
        let Some(sheet) = &mut self.sheet else { return };
        if std::mem::replace(&mut self.seen_edits, textures.edits()) != textures.edits() {
            let removed = sheet.regions.extract_if(|&key, _| textures.standalone(key).is_none());
            removed.for_each(|(_, region)| sheet.allocator.deallocate(region.id));
        }
        for write in writes {
            let Some((key, region)) = write.standalone.and_then(|key| sheet.regions.get_key_value(&key)) else {
                continue;
            };
            let wrap = textures.standalone(*key).map_or(Wrap::Clamp, |(_, wrap)| wrap);
            showing(write.rect, region.extent, wrap).for_each(|rect| sheet.stale.push((*key, rect)));
        }
        if idle || sheet.regions.is_empty() {
            self.sheet = None;
        }
    }

    /// Gives each gathered standalone texture of `items` a place, and calls `placed` with its key and where it starts.
    pub fn place(
        &mut self,
        frame: &Frame<'_>,
        list: &DrawList<'_>,
        items: &[Item],
        mut placed: impl FnMut(u32, UVec2),
    ) -> Result<()> {
        let own = items.iter().filter(|item| !item.rasterised && item.texels.gathered);
        let standing_alone = own.filter(|item| item.texels.image != list.synced.atlas);
        let keys = standing_alone.filter_map(|item| Some(list.instances.of(item).first()?.key & Instance::TEXTURE));
        let is_placed = |sheet: &mut Sheet, texture: &LiveTexture<'_>| sheet.add(texture.key, texture.period());
        let mut textures = keys.filter_map(|key| list.textures.live(key));
        if textures.clone().next().is_none() {
            return Ok(());
        }
        self.in_use = true;
        if !self.sheet.as_mut().is_some_and(|sheet| textures.clone().all(|texture| is_placed(sheet, &texture))) {
            let kept = self.sheet.take().into_iter().flat_map(|sheet| sheet.regions);
            let kept = kept.map(|(key, region)| (key, region.extent));
            let wanted = kept.chain(textures.clone().map(|texture| (texture.key, texture.period())));
            self.sheet = Some(Sheet::new(frame, wanted.collect())?);
        }
        if let Some(sheet) = &self.sheet {
            textures.by_ref().for_each(|texture| placed(texture.key, sheet.regions[&texture.key].origin));
        }
        Ok(())
    }

    /// The image, first brought up to date within `frame`. If no texture has a place, it is a stand-in.
    pub fn image(&mut self, frame: &mut Frame<'_>, textures: &Textures) -> Result<Image> {
        let Some(Sheet { image, regions, stale, begun, .. }) = &mut self.sheet else {
            return stand_in(&mut self.stand_in, frame.device());
        };
        stale.send(frame, |frame, stale| {
            stale.sort_unstable_by_key(|&(key, _)| key);
            for same in stale.chunk_by(|a, b| a.0 == b.0) {
                let key = same[0].0;
                let (Some(region), Some((source, wrap))) = (regions.get(&key), textures.standalone(key)) else {
                    continue;
                };
                // The changes of frames that did not read the sheet may cover the texture many times over.
                let whole = [(key, region.extent.rect())];
                let changed: u64 = same.iter().map(|(_, rect)| rect.extent().area()).sum();
                let rects = if changed < region.extent.area() { same } else { &whole };
                let strips: Vec<Strip> =
                    rects.iter().flat_map(|&(_, rect)| Strip::all(rect, 0, region.origin)).collect();
                fill(frame, source, Sampler { wrap, ..Sampler::NEAREST }, image, &strips, begun)?;
            }
            Ok(())
        })?;
        Ok(image.clone())
    }
}

/// The rectangles of a texture's `period` that must be gathered again when the texels of `rect` change.
fn showing(rect: Rect, period: Extent, wrap: Wrap) -> impl Iterator<Item = Rect> {
    let spans = move |start: i32, length: u32, period: u32| {
        let further = match wrap {
            Wrap::Mirror => Some(((period - length).cast_signed() - start, length)),
            // The last texel is gathered with the first.
            Wrap::Repeat if start == 0 && length < period => Some((period.cast_signed() - 1, 1)),
            _ => None,
        };
        [(start, length)].into_iter().chain(further)
    };
    spans(rect.y, rect.height, period.height).flat_map(move |(y, height)| {
        spans(rect.x, rect.width, period.width).map(move |(x, width)| Rect::new(x, y, width, height))
    })
}

impl Sheet {
    /// A sheet with these textures, and some room for more.
    fn new(frame: &Frame<'_>, wanted: FxHashMap<u32, Extent>) -> Result<Self> {
        let mut wanted = Vec::from_iter(wanted);
        wanted.sort_unstable_by_key(|&(key, extent)| (!extent.height, key));
        let sizes = wanted.iter().map(|&(_, extent)| UVec2::new(extent.width, extent.height) + 1);
        let mut size = sizes.fold(UVec2::ZERO, UVec2::max);
        let longest_side = frame.device().limits().image_size;
        loop {
            let mut allocator = AtlasAllocator::new(size2(size.x as i32, size.y as i32));
            let regions: Option<FxHashMap<u32, Region>> =
                wanted.iter().map(|&(key, extent)| Some((key, Region::new(&mut allocator, extent)?))).collect();
            if let Some(regions) = regions {
                let mut stale = Outbox::default();
                wanted.iter().for_each(|&(key, extent)| stale.push((key, extent.rect())));
                let image = new_image(frame.device(), Extent::new(size.x, size.y), 1)?;
                return Ok(Self { image, allocator, regions, stale, begun: Staged::new(false) });
            }
            if size.min_element() >= longest_side {
                return Err(Error::Limit("the standalone textures do not fit the compositor's copy of them".into()));
            }
            let shorter = if size.x < size.y { &mut size.x } else { &mut size.y };
            *shorter = (*shorter + shorter.div_ceil(2)).min(longest_side);
        }
    }

    /// Whether the texture has a place, or could be given one.
    fn add(&mut self, key: u32, extent: Extent) -> bool {
        if !self.regions.contains_key(&key) {
            let Some(region) = Region::new(&mut self.allocator, extent) else { return false };
            self.regions.insert(key, region);
            self.stale.push((key, extent.rect()));
        }
        true
    }
}

impl Region {
    fn new(allocator: &mut AtlasAllocator, extent: Extent) -> Option<Self> {
        let allocation = allocator.allocate(size2(extent.width as i32 + 1, extent.height as i32 + 1))?;
        let corner = allocation.rectangle.min;
        Some(Self { id: allocation.id, origin: UVec2::new(corner.x as u32, corner.y as u32), extent })
    }
}
