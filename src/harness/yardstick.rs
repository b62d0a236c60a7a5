//! A fixed piece of work, timed between a scene's frames, that tells how fast the machine was just then.
//!
//! A software driver shares its cores with other programs and other virtual machines, which can halve its speed for a
//! whole run. Nothing in the scene's own samples tells that from a regression.

use crate::gpu::{
    AdapterKind, Device, Draw, Format, Frame, GraphicsPipeline, Image, ImageDesc, Load, PassDesc, Receipt, Use,
    built_in,
};
use crate::{Extent, Result};

/// Reports that users keep are measured against this work, so it must never change.
pub(super) struct Yardstick {
    pipeline: GraphicsPipeline,
    source: Image,
    target: Image,
}

impl Yardstick {
    /// Returns `None` for a real GPU, whose speed the host's load does not decide.
    pub fn new(device: &Device) -> Result<Option<Self>> {
        if device.adapter().kind != AdapterKind::Cpu {
            return Ok(None);
        }
        let image = |label, side| Image::new(device, &ImageDesc::new(label, Extent::new(side, side), Format::Rgba8));
        let pipeline = GraphicsPipeline::fullscreen(device, "yardstick", &built_in!("yardstick.frag")?)?;
        Ok(Some(Self { pipeline, source: image("yardstick source", 64)?, target: image("yardstick target", 512)? }))
    }

    /// Records the work in a frame of its own, and submits it.
    pub fn submit(&self, mut frame: Frame<'_>) -> Result<Receipt> {
        let uses = &[Use::sampled(&self.source)];
        let desc = PassDesc { uses, load: Some(Load::Discard), ..PassDesc::new("yardstick", &self.target) };
        let draw = Draw { bindings: &[self.source.linear()], ..Draw::vertices(3) };
        frame.pass(&desc, |pass| pass.draw(&self.pipeline, &draw))?;
        frame.submit()
    }
}
