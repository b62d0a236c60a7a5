//! Draws scenes: prepares a draw list, and hands each of its batches to a back end.

use super::back_ends::BackEnds;
use crate::draw::compositor::Compositor;
use crate::draw::list::{Attachments, DrawList};
use crate::draw::prepare::{DrawPath, GlyphKeys, Preparer, Request, check_target};
use crate::draw::raster::Rasterizer;
use crate::draw::resident::Textures;
use crate::draw::scene::Scene;
use crate::draw::sprite::{Instance, Texture, TextureDesc};
use crate::error::ensure;
use crate::gpu::idle::IdleClock;
use crate::gpu::{Device, Frame, Image, Sampler, Target};
use crate::{Bitmap, Result};

/// Scratch for scenes of up to four times this weight is always kept.
const LIGHT_SCENE: u64 = 1 << 20;

/// Owns textures, and draws scenes with them.
///
/// Textures can be added, changed and removed at any time, even while frames that show them are in flight. Each change
/// reaches the GPU with the next scene that is drawn.
pub struct Painter {
    pub(super) textures: Textures,
    /// The textures of a load that may yet fail, while there is one.
    pub(super) added: Option<Vec<Texture>>,
    glyph_keys: GlyphKeys,
    path: DrawPath,
    preparer: Preparer,
    back_ends: BackEnds,
    /// The weight of the heaviest scene that the stages' scratch has grown for: its bytes on the host and uploaded.
    heaviest: u64,
    oversized: IdleClock,
}

impl Painter {
    /// A painter with no textures. Its pipelines are made as scenes need them.
    pub fn new(device: &Device) -> Result<Self> {
        Ok(Self {
            textures: Textures::new(device)?,
            added: None,
            glyph_keys: GlyphKeys::default(),
            path: DrawPath::Auto,
            preparer: Preparer::default(),
            back_ends: BackEnds::default(),
            heaviest: 0,
            oversized: IdleClock::default(),
        })
    }

    /// Forces a way of drawing, in place of the automatic choice.
    pub fn set_path(&mut self, path: DrawPath) {
        self.path = path;
    }

    /// Adds a texture with a linear filter. Any number of those up to 2048 pixels a side share one draw.
    pub fn add_texture(&mut self, bitmap: &Bitmap) -> Result<Texture> {
        self.add_texture_with(bitmap, &TextureDesc::default())
    }

    /// Adds a texture that is sampled as `desc` says. One that repeats or has mipmaps takes draws of its own.
    pub fn add_texture_with(&mut self, bitmap: &Bitmap, desc: &TextureDesc) -> Result<Texture> {
        self.textures.add(bitmap, desc).inspect(|&texture| self.note_added(&[texture]))
    }

    /// Makes a texture of an image with premultiplied alpha, such as a canvas's colour. Sprites show what the image
    /// holds when they are drawn. After a resize, which replaces the image, remove the texture and add it again.
    pub fn add_image(&mut self, image: &Image, sampler: Sampler) -> Result<Texture> {
        self.textures.add_image(image, sampler).inspect(|&texture| self.note_added(&[texture]))
    }

    /// Replaces the texels from `at` on with `bitmap`.
    pub fn update_texture(&mut self, texture: &Texture, at: [i32; 2], bitmap: &Bitmap) -> Result<()> {
        self.textures.update(texture, at, bitmap)
    }

    /// Frees a texture, so that its space can be used again.
    pub fn remove_texture(&mut self, texture: &Texture) -> Result<()> {
        self.textures.remove(texture)
    }

    /// Draws `scene`. Colour goes to the target's first attachment, and ids to its first R32_SINT one.
    pub fn draw<'t>(&mut self, frame: &mut Frame<'_>, target: impl Into<Target<'t>>, scene: &Scene) -> Result<()> {
        let attachments = Attachments::of(target.into())?;
        check_target(scene, attachments)?;
        let path = if Compositor::can_write(&attachments) { self.path } else { DrawPath::Raster };
        let retained_on_host = path != DrawPath::Raster && frame.device().quirks().bins_on_host;
        let request = Request { attachments, path, retained_on_host, flattens_groups: false };
        self.with_list(frame, scene, request, |frame, list, back_ends| back_ends.draw(frame, list))
    }

    /// Checks `scene`, gives the GPU what it needs for it, and hands its draw list to `work`.
    pub(super) fn with_list<T>(
        &mut self,
        frame: &mut Frame<'_>,
        scene: &Scene,
        request: Request<'_>,
        work: impl FnOnce(&mut Frame<'_>, &DrawList<'_>, &mut BackEnds) -> Result<T>,
    ) -> Result<T> {
        let own = frame.device() == self.textures.device();
        ensure!(own, ForeignResource, "this painter is another device's; make one on this");
        scene.check()?;
        let instances = self.glyph_keys.resolve(&mut self.textures, scene, request.attachments.target.extent())?;
        let synced = self.textures.sync(frame)?;
        let writes = self.textures.take_writes();
        self.back_ends.compositor.observe(frame, &self.textures, &synced.atlas, &writes);

        let uploaded_before = frame.log().counters().bytes_uploaded;
        let list = self.preparer.prepare(frame, &self.textures, synced, scene, instances, request);
        let result = list.and_then(|list| {
            let sprites: usize = list.items.iter().map(|item| item.range().len()).sum();
            let held = sprites.max(list.instances.sprites.len()) * size_of::<Instance>() + size_of_val(list.items);
            Ok((work(frame, &list, &mut self.back_ends)?, held as u64))
        });
        self.preparer.release();
        let (value, held) = result?;
        self.free_idle_scratch(frame, held + frame.log().counters().bytes_uploaded - uploaded_before);
        Ok(value)
    }

    /// Notes a scene of this weight. Once all have been far lighter than the heaviest for a while, the stages start again.
    fn free_idle_scratch(&mut self, frame: &Frame<'_>, weight: u64) {
        self.heaviest = self.heaviest.max(weight);
        if self.oversized.should_shrink(weight.max(LIGHT_SCENE), self.heaviest, frame.now()) {
            self.heaviest = 0;
            self.preparer = Preparer::default();
            self.back_ends.rasterizer = Rasterizer::default();
            self.back_ends.compositor.free_scratch();
        }
    }
}
