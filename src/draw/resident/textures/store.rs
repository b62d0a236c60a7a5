//! Adds, changes and removes textures, and brings the GPU up to date with that.

use std::sync::atomic::{AtomicU64, Ordering};

use super::atlas::Atlas;
use super::entry::{Entry, Home, LiveTexture, period_of};
use super::keys::{Keys, slot_of};
use super::mipmaps::append_levels;
use super::patches::{Patch, Patches};
use super::row::TextureRow;
use super::transfer::Transfer;
use crate::draw::resident::lookups::Lookups;
use crate::draw::resident::mirror::Mirror;
use crate::draw::sprite::{Features, Texture, TextureDesc};
use crate::error::{ensure, misuse};
use crate::gpu::{Buffer, Device, Format, Frame, Image, ImageDesc, ImageUsage, Outbox, Sampler, Wrap};
use crate::{Bitmap, Error, Extent, Rect, Result};

/// Twice this, a repeating texture's period, still fits a sprite's 16 bits.
const LARGEST_SIDE: u32 = 1 << 15;
/// The total alpha of a texture of this many texels still fits 32 bits.
const MOST_ALPHAS: u64 = 1 << 24;
/// The most texels of standalone textures that the software compositor gathers, at 16 bytes each. Those that are added
/// later go through the sampler.
const MOST_GATHERED: u64 = 20 << 20;
/// The longest side of one of those, which a float must hold with eleven bits of a fraction.
const LONGEST_GATHERED: u32 = 4096;

static SERIALS: AtomicU64 = AtomicU64::new(1);

/// Texels that a sync wrote.
pub(crate) struct TextureWrite {
    /// The key of the texture, unless they are in the atlas.
    pub standalone: Option<u32>,
    pub rect: Rect,
    pub layer: u32,
}

/// What a frame's draws bind.
#[derive(Clone)]
pub(crate) struct SyncedTextures {
    pub atlas: Image,
    pub table: Buffer,
}

pub(crate) struct Textures {
    device: Device,
    keys: Keys,
    /// By slot. Boxed, because spent slots stay.
    entries: Vec<Option<Box<Entry>>>,
    table: Mirror<TextureRow>,
    atlas: Atlas,
    /// The slots that may have patches.
    patched: Vec<usize>,
    outbox: Outbox<Transfer>,
    /// What the last sync wrote.
    writes: Vec<TextureWrite>,
    /// The texels of all the standalone textures that are gathered.
    gathered: u64,
    /// How many entries have become translucent.
    became_translucent: usize,
    edits: u64,
    /// They are named and outlived by sprites as textures are.
    pub lookups: Lookups,
}

impl Textures {
    pub fn new(device: &Device) -> Result<Self> {
        let mut table = Mirror::new(device, "texture table", &[])?;
        table.set(0, TextureRow::VACANT);
        Ok(Self {
            device: device.clone(),
            keys: Keys::new(),
            entries: Vec::new(),
            table,
            atlas: Atlas::new(device),
            patched: Vec::new(),
            outbox: Outbox::default(),
            writes: Vec::new(),
            gathered: 0,
            became_translucent: 0,
            edits: 0,
            lookups: Lookups::default(),
        })
    }

    pub fn device(&self) -> &Device {
        &self.device
    }

    pub fn add(&mut self, bitmap: &Bitmap, desc: &TextureDesc) -> Result<Texture> {
        let extent = bitmap.extent();
        self.check_size(extent)?;
        let mut features = Features::of_filter(desc.filter);
        features.set(Features::TRANSLUCENT, is_translucent(bitmap));
        features.set(Features::MIPMAPS, desc.mipmaps);
        features.set(Features::REPEATS, desc.wrap != Wrap::Clamp);
        let plain = desc.wrap == Wrap::Clamp && !desc.mipmaps;
        let is_binned = !desc.mipmaps && self.device.quirks().bins_on_host;
        let keeps_alphas = is_binned && period_of(extent, desc.wrap).area() <= MOST_ALPHAS;
        let alphas = if keeps_alphas { bitmap.pixels().iter().map(|pixel| pixel[3]).collect() } else { Vec::new() };

        let Some(plot) = plain.then(|| self.atlas.allocate(extent)).flatten() else {
            let home = Home::Standalone(self.standalone_image(bitmap, desc.mipmaps)?, desc.wrap);
            return self.insert(home, extent, features, alphas);
        };
        let texture =
            self.insert(Home::Atlas(plot), extent, features, alphas).inspect_err(|_| self.atlas.free(plot))?;
        self.patch(&texture, extent.rect(), bitmap)?;
        Ok(texture)
    }

    /// Adds all of these, or none.
    pub fn add_all<'a>(&mut self, wanted: impl IntoIterator<Item = (&'a Bitmap, TextureDesc)>) -> Result<Vec<Texture>> {
        let mut added = Vec::new();
        for (bitmap, desc) in wanted {
            match self.add(bitmap, &desc) {
                Ok(texture) => added.push(texture),
                Err(error) => return added.iter().try_for_each(|texture| self.remove_unshown(texture)).and(Err(error)),
            }
        }
        Ok(added)
    }

    pub fn add_image(&mut self, image: &Image, sampler: Sampler) -> Result<Texture> {
        ensure!(*image.device() == self.device, ForeignResource, "{image:?} is another device's; make it on this one");
        ensure!(
            image.is_plain_texture(),
            FormatMismatch,
            "{image:?} cannot be a sprite; use a 2D colour image of one sample that can be sampled"
        );
        self.check_size(image.extent())?;
        let mut features = Features::of_filter(sampler.filter) | Features::TRANSLUCENT | Features::UNBOUNDED;
        features.set(Features::TEXELS_ARE_LIGHT, image.is_linear_light());
        features.set(Features::REPEATS, sampler.wrap != Wrap::Clamp);
        self.insert(Home::Borrowed(image.clone(), sampler.wrap), image.extent(), features, Vec::new())
    }

    pub fn update(&mut self, texture: &Texture, [x, y]: [i32; 2], bitmap: &Bitmap) -> Result<()> {
        let borrowed = matches!(entry_of(&mut self.entries, texture)?.home, Home::Borrowed(..));
        ensure!(!borrowed, MissingUsage, "this texture is your own Image; change it with Frame::write_image");
        let rect = Rect { x, y, ..bitmap.extent().rect() };
        let extent = texture.extent();
        let inside = extent.rect().contains(rect) && !rect.is_empty();
        ensure!(inside, OutOfBounds, "{rect} is not inside a {extent} texture");

        if texture.features().contains(Features::MIPMAPS) {
            ensure!(rect == extent.rect(), SizeMismatch, "a texture with mipmaps must be updated whole, not {rect}");
            let replacement = self.standalone_image(bitmap, true)?;
            if let Home::Standalone(image, _) = &mut entry_of(&mut self.entries, texture)?.home {
                *image = replacement;
            }
        } else {
            self.patch(texture, rect, bitmap)?;
        }

        let entry = entry_of(&mut self.entries, texture)?;
        let known = entry.became_translucent || texture.features().contains(Features::TRANSLUCENT);
        if !known && is_translucent(bitmap) {
            entry.became_translucent = true;
            self.became_translucent += 1;
        }
        self.edits += 1;
        entry.replace_alphas(rect, bitmap, self.edits);
        Ok(())
    }

    pub fn remove(&mut self, texture: &Texture) -> Result<()> {
        self.vacate(texture)?;
        self.keys.retire(texture.key());
        Ok(())
    }

    /// Removes a texture that no sprite will be drawn with, so that its key need not be used up.
    pub fn remove_unshown(&mut self, texture: &Texture) -> Result<()> {
        self.vacate(texture)?;
        self.keys.give_back(texture.key());
        Ok(())
    }

    /// Records whatever the GPU does not have yet.
    pub fn sync(&mut self, frame: &mut Frame<'_>) -> Result<SyncedTextures> {
        if self.atlas.is_oversized(frame.now()) {
            self.repack_atlas()?;
        }
        let atlas = self.atlas.image(&mut self.outbox)?;
        self.post_patches(&atlas);
        let writes = &mut self.writes;
        self.outbox.send(frame, |frame, transfers| {
            for transfer in transfers {
                transfer.record(frame)?;
                if let Transfer::Write { ref image, ref patches, standalone } = *transfer
                    && (standalone.is_some() || *image == atlas)
                {
                    writes.extend(patches.iter().map(|&(ref patch, layer)| TextureWrite {
                        standalone,
                        rect: patch.rect,
                        layer,
                    }));
                }
            }
            Ok(())
        })?;
        Ok(SyncedTextures { atlas, table: self.table.sync(frame)?[0].clone() })
    }

    /// Takes what was written since the last call.
    pub fn take_writes(&mut self) -> Vec<TextureWrite> {
        std::mem::take(&mut self.writes)
    }

    /// How many times a texture has been added, changed, moved or removed.
    pub fn edits(&self) -> u64 {
        self.edits
    }

    /// The texture in each slot of the table.
    pub fn slots(&self) -> impl ExactSizeIterator<Item = Option<LiveTexture<'_>>> {
        self.entries.iter().map(|entry| entry.as_deref().map(Entry::live))
    }

    /// The texture that has this key, unless it was removed.
    pub fn live(&self, key: u32) -> Option<LiveTexture<'_>> {
        self.find(key).map(Entry::live)
    }

    /// See [`LiveTexture::is_gathered`].
    pub fn is_gathered(&self, key: u32) -> bool {
        self.find(key).is_some_and(|entry| entry.is_gathered)
    }

    /// What every draw must allow for, beyond what its sprites' handles say.
    pub fn features_from_updates(&self) -> Features {
        if self.became_translucent > 0 { Features::TRANSLUCENT } else { Features::empty() }
    }

    /// Whether the texture that has this key can give a pixel an alpha that is neither 0 nor 1.
    pub fn may_mix(&self, key: u32) -> bool {
        self.find(key).is_some_and(|entry| entry.became_translucent || entry.texture.features().may_mix())
    }

    /// The image of the standalone texture that has this key, and its wrap, unless it was removed.
    pub fn standalone(&self, key: u32) -> Option<(&Image, Wrap)> {
        match &self.find(key)?.home {
            Home::Standalone(image, wrap) | Home::Borrowed(image, wrap) => Some((image, *wrap)),
            Home::Atlas(_) => None,
        }
    }

    fn find(&self, key: u32) -> Option<&Entry> {
        self.entries.get(slot_of(key))?.as_deref().filter(|entry| entry.texture.key() == key)
    }

    fn check_size(&self, extent: Extent) -> Result<()> {
        ensure!(!extent.is_empty(), Empty, "a {extent} texture has no pixels");
        let most = self.device.limits().image_size.min(LARGEST_SIDE);
        if extent.width.max(extent.height) > most {
            return Err(Error::Limit(format!("a {extent} image is too large: the device allows {most} pixels a side")));
        }
        Ok(())
    }

    fn standalone_image(&self, bitmap: &Bitmap, mipmaps: bool) -> Result<Image> {
        let mut texels: Vec<[u8; 4]> = bitmap.premultiplied().collect();
        let levels = if mipmaps { append_levels(&mut texels, bitmap.extent()) } else { 1 };
        let desc = ImageDesc::new("texture", bitmap.extent(), Format::Rgba8);
        Image::with_data(&self.device, &ImageDesc { levels, usage: Some(ImageUsage::SAMPLED), ..desc }, &texels)
    }

    fn insert(&mut self, home: Home, extent: Extent, features: Features, alphas: Vec<u8>) -> Result<Texture> {
        let too_many = || Error::Limit(format!("a painter holds at most {} textures; remove some", Keys::MOST));
        let key = self.keys.take().ok_or_else(too_many)?;
        let serial = SERIALS.fetch_add(1, Ordering::Relaxed);
        let texture = Texture::new(key, serial, !matches!(home, Home::Atlas(_)), extent, features);
        self.edits += 1;
        let gathered = match home {
            Home::Standalone(_, wrap) if !alphas.is_empty() => self.gathered_texels(period_of(extent, wrap)),
            _ => 0,
        };
        self.gathered += gathered;
        let entry = Entry {
            texture,
            home,
            patches: Patches::default(),
            became_translucent: false,
            edit: self.edits,
            alphas,
            band_edits: Vec::new(),
            is_gathered: gathered > 0,
        };
        let slot = slot_of(key);
        self.table.set(slot, entry.row());
        self.entries.resize_with(self.entries.len().max(slot + 1), || None);
        self.entries[slot] = Some(Box::new(entry));
        Ok(texture)
    }

    /// The texels of a standalone texture with this period if there is room to gather it, and otherwise 0.
    fn gathered_texels(&self, period: Extent) -> u64 {
        // Any that are within the budget then fit one image, however they are shaped.
        let has_room = self.device.limits().image_size >= 4 * LONGEST_GATHERED;
        let fits =
            period.width.max(period.height) <= LONGEST_GATHERED && self.gathered + period.area() <= MOST_GATHERED;
        if has_room && fits { period.area() } else { 0 }
    }

    fn vacate(&mut self, texture: &Texture) -> Result<()> {
        let entry = entry_of(&mut self.entries, texture)?;
        self.became_translucent -= usize::from(entry.became_translucent);
        self.gathered -= if entry.is_gathered { entry.live().period().area() } else { 0 };
        if let Home::Atlas(plot) = entry.home {
            self.atlas.free(plot);
        }
        let slot = slot_of(texture.key());
        self.entries[slot] = None;
        self.table.set(slot, TextureRow::VACANT);
        self.edits += 1;
        Ok(())
    }

    fn patch(&mut self, texture: &Texture, rect: Rect, bitmap: &Bitmap) -> Result<()> {
        // A slot is listed again each time that it gets another texture, and there may be no frame in between.
        if self.patched.len() > 2 * self.entries.len() {
            self.patched.sort_unstable();
            self.patched.dedup();
        }
        let patches = &mut entry_of(&mut self.entries, texture)?.patches;
        if patches.is_empty() {
            self.patched.push(slot_of(texture.key()));
        }
        patches.push(Patch { rect, texels: bitmap.premultiplied().collect() }, texture.extent().rect());
        Ok(())
    }

    /// Turns all patches into transfers: one for the atlas, and one for each standalone texture.
    fn post_patches(&mut self, atlas: &Image) {
        let mut in_atlas = Vec::new();
        for slot in std::mem::take(&mut self.patched) {
            let Some(entry) = &mut self.entries[slot] else { continue };
            let (place, layer) = entry.place();
            let patches = entry.patches.take().into_iter().map(|Patch { rect, texels }| {
                let rect = Rect { x: place.x + rect.x, y: place.y + rect.y, ..rect };
                (Patch { rect, texels }, layer.unwrap_or(0))
            });
            match &entry.home {
                Home::Atlas(_) => in_atlas.extend(patches),
                Home::Standalone(image, _) | Home::Borrowed(image, _) => {
                    self.outbox.push(Transfer::Write {
                        image: image.clone(),
                        patches: patches.collect(),
                        standalone: Some(entry.texture.key()),
                    });
                }
            }
        }
        if !in_atlas.is_empty() {
            self.outbox.push(Transfer::Write { image: atlas.clone(), patches: in_atlas, standalone: None });
        }
    }

    fn repack_atlas(&mut self) -> Result<()> {
        let plots = self.entries.iter_mut().flatten().filter_map(|entry| match &mut entry.home {
            Home::Atlas(plot) => Some(plot),
            _ => None,
        });
        self.atlas.repack(plots.collect(), &mut self.outbox)?;
        self.edits += 1;
        for entry in self.entries.iter_mut().flatten().filter(|entry| matches!(entry.home, Home::Atlas(_))) {
            entry.edit = self.edits;
            self.table.set(slot_of(entry.texture.key()), entry.row());
        }
        Ok(())
    }
}

fn entry_of<'a>(entries: &'a mut [Option<Box<Entry>>], texture: &Texture) -> Result<&'a mut Entry> {
    let entry = entries.get_mut(slot_of(texture.key())).and_then(Option::as_deref_mut);
    let stale = || misuse!(Stale, "the {} texture was removed, or is another painter's", texture.extent());
    entry.filter(|entry| entry.texture == *texture).ok_or_else(stale)
}

fn is_translucent(bitmap: &Bitmap) -> bool {
    bitmap.pixels().iter().any(|pixel| !matches!(pixel[3], 0 | 255))
}
