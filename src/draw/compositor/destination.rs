//! What all compositing shaders share: the target, the texture, and what lies behind the sprites.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;
use half::f16;
use smallvec::SmallVec;

use super::gate::Gate;
use crate::draw::list::{DrawList, Item, Texels};
use crate::draw::raster::Rasterizer;
use crate::draw::sprite::{Features, View};
use crate::gpu::{Binding, Clear, ComputeDesc, ComputePipelineDesc, Dispatch, Format, Frame, Image, Shader, Use};
use crate::{Color, Result};

/// Where shaders/compositor/target.glsl has the table of finishes. The gate's bindings follow it.
const FINISHES_BINDING: usize = 8;

/// The variant of a shader that suits a [`Destination`]. build.rs lists them.
macro_rules! shader_for {
    ($destination:expr, $path:literal, with gates) => {
        match $destination.gate.gates.is_empty() {
            true => shader_for!($destination, $path),
            false => shader_for!($destination, $path, "+GATED"),
        }
    };
    ($destination:expr, $path:literal) => {
        match $destination.features.contains($crate::draw::sprite::Features::FINISHED_SPRITES) {
            true => shader_for!($destination, $path, ""),
            false => shader_for!($destination, $path, "+UNFINISHED"),
        }
    };
    ($destination:expr, $path:literal, $last:literal) => {
        match ($destination.has_half_floats(), $destination.has_ids()) {
            (false, false) => $crate::gpu::built_in!(concat!($path, $last)),
            (false, true) => $crate::gpu::built_in!(concat!($path, "+IDS", $last)),
            (true, false) => $crate::gpu::built_in!(concat!($path, "+HALF", $last)),
            (true, true) => $crate::gpu::built_in!(concat!($path, "+HALF+IDS", $last)),
        }
    };
}
pub(super) use shader_for;

/// It mirrors `TargetConstants` in shaders/compositor/target.glsl.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(super) struct TargetConstants {
    background: [f32; 4],
    extent: [u32; 2],
    texel_size: Vec2,
    background_id: i32,
    threshold: f32,
    slack: f32,
    stencil_level: u32,
}

/// One dispatch that draws, less what its destination adds.
pub(super) struct Shading<'a> {
    pub shader: &'a Shader,
    pub features: Features,
    /// The specialization constants from number 4 on.
    pub constants: &'a [u32],
    /// The bindings from number 3 on, and their uses.
    pub bindings: &'a [Binding<'a>],
    pub uses: &'a [Use<'a>],
    pub push: &'a [u8],
    pub groups: [u32; 2],
}

/// Where one batch is drawn, and with what texture.
#[derive(Clone, Copy)]
pub(super) struct Destination<'a> {
    pub list: &'a DrawList<'a>,
    pub gate: &'a Gate,
    /// Those of all the items that are composited.
    pub features: Features,
    color: &'a Image,
    texels: &'a Texels,
    /// The colour behind the sprites, until that is the target's own pixels.
    background: Option<[f32; 4]>,
}

impl<'a> Destination<'a> {
    /// There must be an item. All that are composited and not gathered must have one image.
    pub fn new(list: &'a DrawList<'a>, items: &'a [Item], gate: &'a Gate, background: Option<Color>) -> Self {
        let color = &list.attachments.target.colors()[0];
        let background = background.map(|back| as_stored(back, color));
        let own = items.iter().filter(|item| !item.rasterised);
        // What is gathered needs no sampler, but for the atlas's later pages.
        let sampled = own.clone().find(|item| !item.texels.gathered || item.texels.image == list.synced.atlas);
        let texels = &sampled.or(own.clone().next()).unwrap_or(&items[0]).texels;
        let features = own.map(|item| item.features).collect::<Features>() - Features::TRIANGLES;
        Self { list, gate, features, color, texels, background }
    }

    /// The same, for some of its items that have one image.
    pub fn sampling(&self, items: &'a [Item]) -> Self {
        Self { background: self.background, ..Self::new(self.list, items, self.gate, None) }
    }

    /// Rasterises some of the batch, over what the target holds.
    pub fn rasterise(&self, frame: &mut Frame<'_>, rasterizer: &mut Rasterizer, items: &[Item]) -> Result<()> {
        rasterizer.draw_within(frame, &self.list.storing_depth(), items, self.gate.mask)
    }

    pub fn has_half_floats(&self) -> bool {
        self.color.format() == Format::Rgba16Float
    }

    pub fn has_ids(&self) -> bool {
        self.list.attachments.id_index.is_some()
    }

    /// Whether shaders put the background behind the sprites, and not the target's own pixels.
    pub fn has_background(&self) -> bool {
        self.background.is_some()
    }

    /// Notes that the background is in the target, so that later sprites go over its own pixels.
    pub fn forget_background(&mut self) {
        self.background = None;
    }

    /// If there is a background, clears every attachment.
    pub fn clear_all(&self, frame: &mut Frame<'_>) -> Result<()> {
        let Some(background) = self.background else { return Ok(()) };
        frame.clear(self.color, Clear::Float(background))?;
        self.further_attachments().try_for_each(|image| frame.reset(image))
    }

    /// If there is a background, clears the attachments that shaders do not store to. It is for those that will store
    /// every pixel.
    pub fn clear_unstored(&self, frame: &mut Frame<'_>) -> Result<()> {
        let ids = self.list.attachments.ids();
        let mut others = self.further_attachments().filter(|&image| Some(image) != ids);
        if self.has_background() { others.try_for_each(|image| frame.reset(image)) } else { Ok(()) }
    }

    /// Those after the first that a background clears.
    fn further_attachments(&self) -> impl Iterator<Item = &'a Image> + use<'a> {
        let target = self.list.attachments.target;
        target.colors()[1..].iter().chain(target.writable_depth())
    }

    /// The start of every shader's push constants.
    pub fn constants(&self) -> TargetConstants {
        let extent = self.color.extent();
        TargetConstants {
            background: self.background.unwrap_or_default(),
            extent: [extent.width, extent.height],
            texel_size: self.texels.texel_size(),
            background_id: match self.list.attachments.ids().and_then(|ids| ids.desc().clear) {
                Some(Clear::Int([id, ..])) => id,
                _ => -1,
            },
            threshold: self.list.threshold,
            slack: View::slack(extent),
            stencil_level: self.gate.level.into(),
        }
    }

    /// Records one pass.
    pub fn dispatch(&self, frame: &mut Frame<'_>, shading: &Shading<'_>) -> Result<()> {
        let Shading { shader, features, push, groups: [x, y], .. } = *shading;
        // Sprites were snapped as they were placed, and a tile is no box.
        let features = features - Features::HOST_ONLY - Features::SNAPPED_BOXES;
        let encodes = self.color.format() == Format::Rgba8Srgb;
        let own = [features.bits(), (!self.has_background()).into(), encodes.into(), self.gate.gates.bits()];
        let constants: SmallVec<[u32; 8]> = own.iter().chain(shading.constants).copied().collect();
        let pipeline =
            frame.compute_pipeline(&ComputePipelineDesc { label: shader.label(), shader, constants: &constants })?;

        let ids = self.list.attachments.ids();
        let own = [self.color.storage(), ids.map_or(Binding::None, Image::storage), self.texels.binding(self.features)];
        let mut bindings: SmallVec<[_; 16]> = own.iter().chain(shading.bindings).copied().collect();
        bindings.resize(FINISHES_BINDING, Binding::None);
        bindings.push(self.list.finishes_binding());
        bindings.extend(self.gate.bindings());
        let own = [Use::write(self.color), Use::sampled(&self.texels.image), Use::read(&self.list.synced.table)];
        let own = own.into_iter().chain(ids.map(Use::write)).chain(self.gate.uses());
        let uses: SmallVec<[_; 12]> = own.chain(shading.uses.iter().copied()).collect();
        let dispatch = Dispatch { bindings: &bindings, push, ..Dispatch::groups(x, y, 1) };
        frame.compute(&ComputeDesc { name: "composite", uses: &uses }, |pass| pass.dispatch(&pipeline, &dispatch))
    }
}

/// A background as shaders read it back from `image`, so that a tile that is cleared and a tile that is stored cannot
/// round differently.
fn as_stored(background: Color, image: &Image) -> [f32; 4] {
    let color = if image.is_linear_light() { background.to_linear() } else { background }.premultiplied();
    let to_byte = |value: f32| (value.clamp(0.0, 1.0) * 255.0).round() / 255.0;
    match image.format() {
        Format::Rgba16Float => color.map(|value| f16::from_f32(value).to_f32()),
        Format::Rgba8Srgb => {
            let [r, g, b, a] = color;
            let Color { r, g, b, .. } = Color::from_linear(Color::rgb(r, g, b));
            let Color { r, g, b, .. } = Color::rgb(to_byte(r), to_byte(g), to_byte(b)).to_linear();
            [r, g, b, to_byte(a)]
        }
        _ => color.map(to_byte),
    }
}

/// The most turns of a shader's loops that shading one pixel of one sprite takes, which count against a driver's limit.
pub(super) fn turns_per_pixel(features: Features) -> u32 {
    // With a loop inside it, the loop over pixels is not unrolled, and takes turns of its own.
    if features.contains(Features::MIPMAPPED_FRAMES) { Features::UNALIGNED_FRAME_TURNS + 2 } else { 0 }
}

#[cfg(test)]
crate::glsl_layout::mirrors! {
    TargetConstants is "TargetConstants" in "compositor/gpu/composite.comp":
    background, extent, texel_size, background_id, threshold, slack, stencil_level
}
