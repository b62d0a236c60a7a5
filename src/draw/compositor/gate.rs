//! Masks and depth for a composited batch. A compute shader has no tests of its own, so it reads the target's stencil and
//! depth, and leaves the depths that it would write in an image for a draw to pass on.

use crate::draw::list::{DrawList, Item};
use crate::draw::raster::Rasterizer;
use crate::gpu::idle::{IdleClock, Patience};
use crate::gpu::{
    Binding, Clear, DepthTest, Device, Draw, Format, Frame, GraphicsPipelineDesc, Image, ImageDesc, Load, PassDesc,
    Shader, Use, built_in,
};
use crate::{Extent, Rect, Result};

bitflags::bitflags! {
    /// The `GATES` of shaders/compositor/gate.glsl.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(super) struct Gates: u32 {
        const TESTS_STENCIL = 1;
        const TESTS_DEPTH = 2;
        const WRITES_DEPTH = 4;
        /// The depth that is tested is a fixed-point number of so many bits.
        const DEPTH_OF_16_BITS = 8;
        const DEPTH_OF_24_BITS = 16;
    }
}

/// What lets the sprites of one batch through.
pub(super) struct Gate {
    pub gates: Gates,
    pub mask: Option<usize>,
    pub depth_tested: bool,
    /// What the stencil holds where the mask lets pixels through.
    pub level: u8,
    /// Pixels that hold all that the mask lets through.
    pub room: Rect,
    /// Pixels that hold all of the batch, if it has any gates.
    pixels: Rect,
    /// Likewise only if it has any.
    images: Option<Images>,
}

/// Each that a batch does not use is a stand-in.
#[derive(Clone)]
struct Images {
    stencil: Image,
    depth: Image,
    new_depths: Image,
}

#[derive(Default)]
pub(super) struct GateImages {
    stand_ins: Option<Images>,
    new_depths: Option<Image>,
    idle: IdleClock,
}

impl GateImages {
    /// Frees the image of new depths once no batch has needed it for a while.
    pub fn trim(&mut self, frame: &Frame<'_>) {
        if self.idle.has_run_out(self.new_depths.is_none(), frame.now(), Patience::SHORT) {
            self.new_depths = None;
        }
    }

    /// The gate of a batch. With `is_cleared`, the target's depth will hold its clear value.
    pub fn gate(&mut self, frame: &Frame<'_>, list: &DrawList<'_>, items: &[Item], is_cleared: bool) -> Result<Gate> {
        let whole = list.extent().rect();
        let first = items.iter().find(|item| !item.rasterised);
        let mask = first.and_then(|item| item.mask);
        let depth_tested = first.is_some_and(|item| item.depth_tested);
        let gates = Gates::empty();
        let mut gate = Gate { gates, mask, depth_tested, level: 0, room: whole, pixels: whole, images: None };
        let target = list.attachments.target;
        let Some(own) = target.depth().filter(|_| mask.is_some() || depth_tested) else { return Ok(gate) };

        let mut images = self.stand_ins(frame.device())?;
        gate.pixels = list.instances.pixels_of(items);
        if let Some(mask) = mask {
            gate.gates |= Gates::TESTS_STENCIL;
            images.stencil = own.clone();
            gate.level = list.masks[mask].level;
            gate.room = room_in(list, mask);
        }
        // Everything passes the farthest depth, which is what an image is cleared to unless it says otherwise.
        if depth_tested && !(is_cleared && own.desc().clear.is_none()) {
            gate.gates |= Gates::TESTS_DEPTH;
            gate.gates.set(Gates::DEPTH_OF_16_BITS, own.depth_bits() == Some(16));
            gate.gates.set(Gates::DEPTH_OF_24_BITS, own.depth_bits() == Some(24));
            images.depth = own.clone();
        }
        if depth_tested && !target.discards_depth() {
            gate.gates |= Gates::WRITES_DEPTH;
            images.new_depths = self.new_depths(frame, list.extent())?;
        }
        gate.images = (!gate.gates.is_empty()).then_some(images);
        Ok(gate)
    }

    fn stand_ins(&mut self, device: &Device) -> Result<Images> {
        let pixel = |format: Format| Image::new(device, &ImageDesc::new("no gate", Extent::new(1, 1), format));
        let images = match self.stand_ins.take() {
            Some(images) => images,
            None => Images {
                stencil: pixel(Format::R8Uint)?,
                depth: pixel(Format::R8)?,
                new_depths: pixel(Format::R32Float)?,
            },
        };
        Ok(self.stand_ins.insert(images).clone())
    }

    fn new_depths(&mut self, frame: &Frame<'_>, extent: Extent) -> Result<Image> {
        self.idle.has_run_out(true, frame.now(), Patience::SHORT);
        // One image serves the target and the smaller ones of its groups.
        let needed =
            self.new_depths.as_ref().map_or(extent, |image| image.extent().rect().union(extent.rect()).extent());
        let image = match self.new_depths.take().filter(|image| image.extent() == needed) {
            Some(image) => image,
            None => Image::new(frame.device(), &ImageDesc::new("new depths", needed, Format::R32Float))?,
        };
        Ok(self.new_depths.insert(image).clone())
    }
}

impl Gate {
    /// Makes its images ready for the batch. The target must have been cleared, if it is to be.
    pub fn open(&self, frame: &mut Frame<'_>, list: &DrawList<'_>, rasterizer: &mut Rasterizer) -> Result<()> {
        let Some(images) = &self.images else { return Ok(()) };
        if self.gates.contains(Gates::WRITES_DEPTH) {
            frame.clear(&images.new_depths, Clear::Float([1.0; 4]))?;
        }
        match self.mask {
            Some(mask) if !self.pixels.is_empty() => {
                rasterizer.draw_mask(frame, list, &images.stencil, mask, self.pixels)
            }
            _ => Ok(()),
        }
    }

    /// Passes the new depths on to the target.
    pub fn close(&self, frame: &mut Frame<'_>, list: &DrawList<'_>) -> Result<()> {
        let (Some(images), Some(depth)) = (&self.images, list.attachments.target.depth()) else { return Ok(()) };
        if !self.gates.contains(Gates::WRITES_DEPTH) || self.pixels.is_empty() {
            return Ok(());
        }
        let [vertex, fragment] = [Shader::fullscreen()?, built_in!("compositor/write_depth.frag")?];
        let desc = GraphicsPipelineDesc::new("write depth", &vertex, &fragment);
        let pipeline = frame.graphics_pipeline(&GraphicsPipelineDesc { depth: Some(DepthTest::NEAREST), ..desc })?;
        let draw = Draw { bindings: &[images.new_depths.nearest()], scissor: Some(self.pixels), ..Draw::vertices(3) };
        let uses = &[Use::sampled(&images.new_depths)];
        let desc = PassDesc { uses, load: Some(Load::Keep), ..PassDesc::new("write depth", depth) };
        frame.pass(&desc, |pass| pass.draw(&pipeline, &draw))
    }

    pub fn bindings(&self) -> impl Iterator<Item = Binding<'_>> {
        let all = self.images.iter();
        all.flat_map(|images| [images.stencil.nearest(), images.depth.nearest(), images.new_depths.storage()])
    }

    pub fn uses(&self) -> impl Iterator<Item = Use<'_>> {
        let all = self.images.iter();
        all.flat_map(|images| {
            [Use::sampled(&images.stencil), Use::sampled(&images.depth), Use::write(&images.new_depths)]
        })
    }
}

/// Pixels that hold all that `mask` and those around it let through.
fn room_in(list: &DrawList<'_>, mask: usize) -> Rect {
    let outward = std::iter::successors(Some(&list.masks[mask]), |mask| Some(&list.masks[mask.parent?]));
    let shapes = outward.filter(|mask| mask.shows_inside()).map(|mask| &list.mask_shapes[mask.shape.clone()]);
    shapes.map(|shape| list.instances.pixels_of(shape)).fold(list.extent().rect(), Rect::intersect)
}
