//! A painter's textures: their handles, the table that shaders find them in, and their uploads.

use std::collections::{HashSet, VecDeque};
use std::sync::atomic::{AtomicU32, Ordering};

use bytemuck::{Pod, Zeroable};

use super::atlas::{Atlas, Plot};
use super::compositor::bins_on_host;
use super::instance::Features;
use super::mipmaps::append_levels;
use super::sprite::pair;
use crate::error::{ensure, misuse};
use crate::gpu::{
    Buffer, Device, Filter, Format, Frame, Image, ImageDesc, ImageUsage, ImageWrite, Numeric, Outbox, Sampler, Staged,
    Wrap,
};
use crate::{Bitmap, Error, Extent, Rect, Result};

/// A key is a slot of the table and, above it, that slot's generation.
const SLOT_BITS: u32 = 17;
pub(super) const KEY_MASK: u32 = (1 << 24) - 1;

/// Each painter starts at another generation, so one painter's handle rarely passes for another's.
static FIRST_GENERATION: AtomicU32 = AtomicU32::new(0);

/// How a texture is sampled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TextureDesc {
    /// The filter.
    pub filter: Filter,
    /// What a source rectangle shows past the texture's edge.
    pub wrap: Wrap,
    /// Whether it has mip levels, which keep it smooth when it is drawn at less than half its size.
    pub mipmaps: bool,
}

impl TextureDesc {
    /// Hard pixels, for pixel art.
    pub const NEAREST: Self = Self { filter: Filter::Nearest, wrap: Wrap::Clamp, mipmaps: false };
}

/// Names one of a [`Painter`](super::Painter)'s textures. Once that is removed, its sprites draw nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Texture {
    key: u32,
    binding: u32,
    extent: [u16; 2],
    features: Features,
}

impl Texture {
    /// For shapes, which sample nothing. Slot 0 is never given out.
    pub(super) const NONE: Self = Self { key: 0, binding: 0, extent: [0; 2], features: Features::empty() };

    /// For a soft texture of the atlas, whose key the painter checks before it draws.
    #[cfg(feature = "text")]
    pub(super) fn guessed(key: u32, extent: Extent, filter: Filter) -> Self {
        let features = Features::SOFT | if filter == Filter::Nearest { Features::NEAREST } else { Features::LINEAR };
        Self { key, binding: 0, extent: [extent.width as u16, extent.height as u16], features }
    }

    /// Makes a sprite of this texture ask for all that one of `other` would.
    pub(super) fn allow_for(&mut self, other: &Self) {
        self.features |= other.features;
    }

    /// The size in texels.
    #[inline]
    pub fn extent(&self) -> Extent {
        Extent::new(self.extent[0].into(), self.extent[1].into())
    }

    #[inline]
    pub(super) fn key(&self) -> u32 {
        self.key
    }

    #[inline]
    pub(super) fn binding(&self) -> u32 {
        self.binding
    }

    #[inline]
    pub(super) fn features(&self) -> Features {
        self.features
    }
}

/// A row of the table. It mirrors `Placement` in shaders/include/ashglow/instance.glsl.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
struct Placement {
    origin: u32,
    size: u32,
    layer_and_filter: u32,
    key: u32,
}

impl Placement {
    /// No sprite has this key.
    const VACANT: Self = Self { origin: 0, size: 0, layer_and_filter: 0, key: u32::MAX };
}

enum Home {
    Atlas(Plot),
    Own(Image, Sampler),
    /// The user's image, which only they may change.
    Borrowed(Image, Sampler),
}

struct Entry {
    texture: Texture,
    home: Home,
    /// An update gave it soft texels that its handles do not know of.
    softened: bool,
    /// These two are as in [`Texels`].
    edit: u64,
    alphas: Vec<u8>,
}

/// What the compositor may know of a texture.
pub(super) struct Texels<'a> {
    pub key: u32,
    /// What [`Textures::edits`] was when it was last changed.
    pub edit: u64,
    /// Its place in its image.
    pub rect: Rect,
    /// Its layer, if that image is the atlas.
    pub layer: Option<u32>,
    pub nearest: bool,
    /// Row by row. They are kept only where the host does the binning.
    pub alphas: &'a [u8],
}

struct Upload {
    key: u32,
    /// In the texture's own texels.
    rect: Rect,
    texels: Vec<[u8; 4]>,
}

/// What a frame's draws bind.
pub(super) struct Resident {
    pub atlas: Image,
    pub table: Buffer,
}

pub(super) struct Textures {
    device: Device,
    atlas: Atlas,
    entries: Vec<Option<Entry>>,
    table: Vec<Placement>,
    /// The next key of each free slot, oldest first, so that a key comes round again as late as can be.
    free: VecDeque<u32>,
    first_generation: u32,
    softened: usize,
    uploads: Outbox<Upload>,
    version: u64,
    edits: u64,
    /// The table's buffer, and the version that it holds.
    uploaded: Staged<Option<(Buffer, u64)>>,
}

pub(super) fn slot_of(key: u32) -> usize {
    (key & ((1 << SLOT_BITS) - 1)) as usize
}

fn is_soft(bitmap: &Bitmap) -> bool {
    bitmap.pixels().iter().any(|pixel| !matches!(pixel[3], 0 | 255))
}

impl Textures {
    pub fn new(device: &Device) -> Self {
        Self {
            device: device.clone(),
            atlas: Atlas::new(device.limits()),
            entries: vec![None],
            table: vec![Placement::VACANT],
            free: VecDeque::new(),
            first_generation: FIRST_GENERATION.fetch_add(1, Ordering::Relaxed) << SLOT_BITS & KEY_MASK,
            softened: 0,
            uploads: Outbox::default(),
            version: 0,
            edits: 0,
            uploaded: Staged::new(None),
        }
    }

    pub fn add(&mut self, bitmap: &Bitmap, desc: &TextureDesc) -> Result<Texture> {
        let (extent, sampler) = (bitmap.extent(), Sampler { filter: desc.filter, wrap: desc.wrap });
        self.check_room(extent)?;
        let mut features = Features::empty();
        features.set(Features::SOFT, is_soft(bitmap));
        features.set(Features::MIPMAPS, desc.mipmaps);
        let plain = desc.wrap == Wrap::Clamp && !desc.mipmaps;
        // The total alpha of a texture this size still fits in 32 bits.
        let binned = plain && bins_on_host(&self.device) && extent.area() <= 1 << 24;
        let alphas = if binned { bitmap.pixels().iter().map(|pixel| pixel[3]).collect() } else { Vec::new() };
        let plot = plain.then(|| self.atlas.allocate(extent)).flatten();
        let Some(plot) = plot else {
            let home = Home::Own(self.own_image(bitmap, desc.mipmaps)?, sampler);
            return Ok(self.insert(home, extent, sampler, features, alphas));
        };
        let texture = self.insert(Home::Atlas(plot), extent, sampler, features, alphas);
        self.uploads.push(Upload { key: texture.key, rect: extent.rect(), texels: bitmap.premultiplied().collect() });
        Ok(texture)
    }

    pub fn add_image(&mut self, image: &Image, sampler: Sampler) -> Result<Texture> {
        ensure!(*image.device() == self.device, ForeignResource, "{image:?} is another device's; make it on this one");
        let drawable = image.format().numeric() == Numeric::Float && image.usage().contains(ImageUsage::SAMPLED);
        ensure!(drawable, FormatMismatch, "{image:?} cannot be a sprite; use a colour image that can be sampled");
        self.check_room(image.extent())?;
        let mut features = Features::SOFT;
        features.set(Features::TEXELS_ARE_LIGHT, image.is_linear_light());
        Ok(self.insert(Home::Borrowed(image.clone(), sampler), image.extent(), sampler, features, Vec::new()))
    }

    pub fn update(&mut self, texture: &Texture, [x, y]: [i32; 2], bitmap: &Bitmap) -> Result<()> {
        let (rect, whole) = (Rect { x, y, ..bitmap.extent().rect() }, texture.extent().rect());
        let borrowed = matches!(self.entry(texture)?.home, Home::Borrowed(..));
        ensure!(!borrowed, MissingUsage, "this texture is your own Image; change it with Frame::write_image");
        ensure!(
            whole.contains(rect) && !rect.is_empty(),
            OutOfBounds,
            "{rect} is not inside a {} texture",
            whole.extent()
        );
        let mipmaps = texture.features.contains(Features::MIPMAPS);
        ensure!(!mipmaps || rect == whole, SizeMismatch, "a texture with mipmaps must be updated whole, not {rect}");
        let replacement = mipmaps.then(|| self.own_image(bitmap, true)).transpose()?;
        let Some(entry) = &mut self.entries[slot_of(texture.key)] else { return Ok(()) };
        if !entry.softened && !texture.features.contains(Features::SOFT) && is_soft(bitmap) {
            (entry.softened, self.softened) = (true, self.softened + 1);
        }
        self.edits += 1;
        entry.edit = self.edits;
        let rows = entry.alphas.chunks_exact_mut(whole.width as usize).skip(y as usize);
        for (alphas, pixels) in rows.zip(bitmap.pixels().chunks_exact(rect.width as usize)) {
            alphas[x as usize..].iter_mut().zip(pixels).for_each(|(alpha, pixel)| *alpha = pixel[3]);
        }
        match (replacement, &mut entry.home) {
            (Some(replacement), Home::Own(image, _)) => *image = replacement,
            _ => {
                self.uploads.retain(|older| older.key != texture.key || !rect.contains(older.rect));
                self.uploads.push(Upload { key: texture.key, rect, texels: bitmap.premultiplied().collect() });
            }
        }
        Ok(())
    }

    pub fn remove(&mut self, texture: &Texture) -> Result<()> {
        self.entry(texture)?;
        let slot = slot_of(texture.key);
        if let Some(entry) = self.entries[slot].take() {
            self.softened -= usize::from(entry.softened);
            if let Home::Atlas(plot) = entry.home {
                self.atlas.free(plot);
            }
        }
        self.uploads.retain(|upload| upload.key != texture.key);
        self.free.push_back((texture.key + (1 << SLOT_BITS)) & KEY_MASK);
        (self.table[slot], self.version, self.edits) = (Placement::VACANT, self.version + 1, self.edits + 1);
        Ok(())
    }

    /// How many times a texture has been added, changed or removed.
    pub fn edits(&self) -> u64 {
        self.edits
    }

    /// The texture in each slot of the table.
    pub fn texels(&self) -> impl ExactSizeIterator<Item = Option<Texels<'_>>> {
        self.entries.iter().map(|entry| {
            let Entry { texture, home, edit, alphas, .. } = entry.as_ref()?;
            let plot = if let Home::Atlas(plot) = home { Some(plot) } else { None };
            let (rect, layer) = (plot.map_or(texture.extent().rect(), |plot| plot.rect), plot.map(|plot| plot.layer));
            let nearest = texture.features.contains(Features::NEAREST);
            Some(Texels { key: texture.key, edit: *edit, rect, layer, nearest, alphas })
        })
    }

    /// What every run must allow for, beyond what its sprites' handles say.
    pub fn hidden_features(&self) -> Features {
        if self.softened > 0 { Features::SOFT } else { Features::empty() }
    }

    /// The image and sampler for a batch's `binding`, or `None` if that texture was removed.
    pub fn bound<'a>(
        &'a self,
        resident: &'a Resident,
        binding: u32,
        features: Features,
    ) -> Option<(&'a Image, Sampler)> {
        if binding == 0 {
            let linear = features.contains(Features::LINEAR);
            return Some((&resident.atlas, if linear { Sampler::LINEAR } else { Sampler::NEAREST }));
        }
        match &find(&self.entries, binding)?.home {
            Home::Own(image, sampler) | Home::Borrowed(image, sampler) => Some((image, *sampler)),
            Home::Atlas(_) => None,
        }
    }

    /// Records whatever the GPU does not have yet.
    pub fn sync(&mut self, frame: &mut Frame<'_>) -> Result<Resident> {
        let atlas = self.atlas.image(frame)?;
        self.uploads.send(frame, |frame, uploads| send(frame, &atlas, &self.entries, uploads))?;
        let bytes = size_of_val(&self.table[..]) as u64;
        let table = match self.uploaded.get() {
            Some((table, version)) if version == self.version => return Ok(Resident { atlas, table }),
            Some((table, _)) if table.size() >= bytes => table,
            _ => Buffer::new(&self.device, "texture table", bytes.next_power_of_two())?,
        };
        frame.write_buffer(&table, 0, &self.table)?;
        self.uploaded.set(frame, Some((table.clone(), self.version)));
        Ok(Resident { atlas, table })
    }

    fn entry(&self, texture: &Texture) -> Result<&Entry> {
        let entry = find(&self.entries, texture.key).filter(|entry| entry.texture == *texture);
        entry.ok_or_else(|| misuse!(Stale, "the {} texture was removed, or is another painter's", texture.extent()))
    }

    fn check_room(&self, extent: Extent) -> Result<()> {
        ensure!(!extent.is_empty(), Empty, "a {extent} texture has no pixels");
        let most = self.device.limits().image_size.min(u16::MAX.into());
        if extent.width.max(extent.height) > most {
            return Err(Error::Limit(format!("a {extent} image is too large: the device allows {most} pixels a side")));
        }
        if self.free.is_empty() && self.entries.len() == 1 << SLOT_BITS {
            return Err(Error::Limit(format!(
                "a painter holds at most {} textures; remove some",
                (1 << SLOT_BITS) - 1
            )));
        }
        Ok(())
    }

    fn own_image(&self, bitmap: &Bitmap, mipmaps: bool) -> Result<Image> {
        let mut texels: Vec<[u8; 4]> = bitmap.premultiplied().collect();
        let levels = if mipmaps { append_levels(&mut texels, bitmap.extent()) } else { 1 };
        let desc = ImageDesc::new("texture", bitmap.extent(), Format::Rgba8);
        Image::with_data(&self.device, &ImageDesc { levels, usage: Some(ImageUsage::SAMPLED), ..desc }, &texels)
    }

    fn insert(
        &mut self,
        home: Home,
        extent: Extent,
        sampler: Sampler,
        mut features: Features,
        alphas: Vec<u8>,
    ) -> Texture {
        let key = self.free.pop_front().unwrap_or_else(|| {
            self.entries.push(None);
            self.table.push(Placement::VACANT);
            self.first_generation | (self.entries.len() as u32 - 1)
        });
        let nearest = sampler.filter == Filter::Nearest;
        features |= if nearest { Features::NEAREST } else { Features::LINEAR };
        features.set(Features::REPEATS, sampler.wrap != Wrap::Clamp);
        let (binding, rect, layer) = match home {
            Home::Atlas(plot) => (0, plot.rect, plot.layer),
            _ => (key, extent.rect(), 0),
        };
        let texture = Texture { key, binding, extent: [extent.width as u16, extent.height as u16], features };
        self.table[slot_of(key)] = Placement {
            origin: pair(rect.x as u16, rect.y as u16),
            size: pair(texture.extent[0], texture.extent[1]),
            layer_and_filter: pair(layer as u16, nearest.into()),
            key,
        };
        self.edits += 1;
        self.entries[slot_of(key)] = Some(Entry { texture, home, softened: false, edit: self.edits, alphas });
        self.version += 1;
        texture
    }
}

fn find(entries: &[Option<Entry>], key: u32) -> Option<&Entry> {
    entries.get(slot_of(key))?.as_ref().filter(|entry| entry.texture.key == key)
}

/// Records `uploads` in order, in as few passes as keep two changes to one texture apart.
fn send(frame: &mut Frame<'_>, atlas: &Image, entries: &[Option<Entry>], uploads: &[Upload]) -> Result<()> {
    let (mut writes, mut written) = (Vec::new(), HashSet::new());
    for Upload { key, rect, texels } in uploads {
        match find(entries, *key).map(|entry| &entry.home) {
            Some(Home::Atlas(plot)) => {
                if written.contains(key) {
                    frame.write_image(atlas, &std::mem::take(&mut writes))?;
                    written.clear();
                }
                let rect = Rect { x: plot.rect.x + rect.x, y: plot.rect.y + rect.y, ..*rect };
                writes.push(ImageWrite { layer: plot.layer, ..ImageWrite::new(rect, texels) });
                written.insert(*key);
            }
            Some(Home::Own(image, _)) => frame.write_image(image, &[ImageWrite::new(*rect, texels)])?,
            Some(Home::Borrowed(..)) | None => {}
        }
    }
    frame.write_image(atlas, &writes)
}
