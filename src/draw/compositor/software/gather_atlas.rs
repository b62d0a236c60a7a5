//! The 2×2 gather atlas: a second copy of the atlas, which shaders/compositor/software/gather_atlas.comp describes.

use bytemuck::{Pod, Zeroable};
use glam::UVec2;

use crate::draw::list::DrawList;
use crate::draw::resident::TextureWrite;
use crate::draw::sprite::pack_pair;
use crate::gpu::idle::{IdleClock, Patience};
use crate::gpu::{
    Binding, ComputeDesc, ComputePipelineDesc, Device, Dispatch, Format, Frame, Image, ImageDesc, ImageUsage, Outbox,
    Sampler, Staged, Use, built_in,
};
use crate::{Extent, Rect, Result};

/// The copy is four times the size, so it stops at this many pages. Textures on later ones go through the sampler.
const PAGES: u32 = 4;
/// The most rows that one workgroup fills.
const STRIP_HEIGHT: u32 = 16;

/// It mirrors `Strip` in the shader.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(super) struct Strip {
    /// These three are pairs.
    origin: u32,
    size: u32,
    /// Where the source's first texel goes.
    shift: u32,
    layer: u32,
}

impl Strip {
    /// The strips for a rectangle of texels. A texel is in four elements, so they reach one further each way.
    pub fn all(rect: Rect, layer: u32, shift: UVec2) -> impl Iterator<Item = Self> {
        (0..=rect.height).step_by(STRIP_HEIGHT as usize).map(move |top| Self {
            origin: pack_pair(rect.corner().as_uvec2() + UVec2::new(0, top)),
            size: pack_pair([rect.width + 1, STRIP_HEIGHT.min(rect.height + 1 - top)]),
            shift: pack_pair(shift),
            layer,
        })
    }
}

#[derive(Default)]
pub(in crate::draw::compositor) struct GatherAtlas {
    copy: Option<AtlasCopy>,
    /// Whether a shader has read the copy since the last draw list.
    in_use: bool,
    unused: IdleClock,
    stand_in: Option<Image>,
}

struct AtlasCopy {
    atlas: Image,
    image: Image,
    /// The rectangles of the atlas that the image lacks, with their layers.
    stale: Outbox<(Rect, u32)>,
    /// Whether any of the image has been filled. Until then it need not be cleared.
    begun: Staged<bool>,
}

impl GatherAtlas {
    /// Whether it has the textures on this layer of the atlas.
    pub fn holds(layer: u32) -> bool {
        layer < PAGES
    }

    pub fn holds_all(atlas: &Image) -> bool {
        atlas.desc().layers <= PAGES
    }

    /// Notes what was written to the atlas. The copy is freed if that is another image now, or if nothing reads it.
    pub(super) fn observe(&mut self, frame: &Frame<'_>, atlas: &Image, writes: &[TextureWrite]) {
        let needed = std::mem::take(&mut self.in_use) || self.copy.is_none();
        let idle = self.unused.has_run_out(needed, frame.now(), Patience::LONG);
        self.copy.take_if(|copy| idle || copy.atlas != *atlas);
        if let Some(copy) = &mut self.copy {
            let own = writes.iter().filter(|write| write.standalone.is_none());
            own.for_each(|write| copy.stale.push((write.rect, write.layer)));
        }
    }

    /// An image to bind for a shader that names the gather atlas, and is specialised not to read it.
    pub fn stand_in(&mut self, device: &Device) -> Result<Image> {
        stand_in(&mut self.stand_in, device)
    }

    /// The image, first brought up to date within `frame`.
    pub fn image(&mut self, frame: &mut Frame<'_>, list: &DrawList<'_>) -> Result<Image> {
        self.in_use = true;
        let copy = self.copy.take().map_or_else(|| AtlasCopy::new(list), Ok)?;
        let AtlasCopy { atlas, image, stale, begun } = self.copy.insert(copy);
        stale.send(frame, |frame, stale| {
            let held = stale.iter().filter(|&&(_, layer)| Self::holds(layer));
            let strips: Vec<Strip> = held.flat_map(|&(rect, layer)| Strip::all(rect, layer, UVec2::ZERO)).collect();
            fill(frame, atlas, Sampler::NEAREST, image, &strips, begun)
        })?;
        Ok(image.clone())
    }
}

impl AtlasCopy {
    fn new(list: &DrawList<'_>) -> Result<Self> {
        let atlas = list.synced.atlas.clone();
        let side = atlas.extent().width + 1;
        let image = new_image(atlas.device(), Extent::new(side, side), atlas.desc().layers.min(PAGES))?;
        let mut stale = Outbox::default();
        let plots = list.textures.slots().flatten().filter_map(|texture| Some((texture.rect, texture.layer?)));
        plots.for_each(|plot| stale.push(plot));
        Ok(Self { atlas, image, stale, begun: Staged::new(false) })
    }
}

/// An image of one element, which is made once and `kept`.
pub(super) fn stand_in(kept: &mut Option<Image>, device: &Device) -> Result<Image> {
    let image = kept.take().map_or_else(|| new_image(device, Extent::new(1, 1), 1), Ok)?;
    Ok(kept.insert(image).clone())
}

pub(super) fn new_image(device: &Device, extent: Extent, layers: u32) -> Result<Image> {
    let desc = ImageDesc::new("gather atlas", extent, Format::Rgba32Uint);
    Image::new(device, &ImageDesc { layers, usage: Some(ImageUsage::STORAGE | ImageUsage::SAMPLED), ..desc })
}

/// Fills strips of `image` from `source`. `begun` says whether any of it has been filled before.
pub(super) fn fill(
    frame: &mut Frame<'_>,
    source: &Image,
    sampler: Sampler,
    image: &Image,
    strips: &[Strip],
    begun: &Staged<bool>,
) -> Result<()> {
    for strips in strips.chunks(frame.device().limits().workgroup_count[0] as usize) {
        let shader = built_in!("compositor/software/gather_atlas.comp")?;
        let pipeline = frame.compute_pipeline(&ComputePipelineDesc::new("gather atlas", &shader))?;
        let bindings = [Binding::Sampled(source, sampler), image.storage(), frame.upload(strips)?.into()];
        let dispatch = Dispatch { bindings: &bindings, ..Dispatch::groups(strips.len() as u32, 1, 1) };
        let uses = [Use::sampled(source), if begun.get() { Use::write(image) } else { Use::overwrite(image) }];
        frame
            .compute(&ComputeDesc { name: "gather atlas", uses: &uses }, |pass| pass.dispatch(&pipeline, &dispatch))?;
        begun.set(frame, true);
    }
    Ok(())
}

#[cfg(test)]
crate::glsl_layout::mirrors! {
    Strip is "Strip" in "compositor/software/gather_atlas.comp":
    origin, size, shift, layer
}
