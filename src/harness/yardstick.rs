//! A fixed piece of work, timed between a scene's frames, that tells how fast the machine was just then.
//!
//! A software driver shares its cores with other programs and other virtual machines, which can halve its speed for a
//! whole run. Nothing in the scene's own samples tells that from a regression.

use crate::gpu::{
    Adapter, Clear, Device, DeviceDesc, Draw, Format, GraphicsPipeline, Image, ImageDesc, Load, PassDesc, Queue,
    QueueDesc, Quirks, Use, built_in,
};
use crate::{Extent, Result};

/// How often the shared image passes from one thread to all.
const EXCHANGES: u32 = 4;

/// Reports that users keep are measured against this work, so it must never change.
pub(super) struct Yardstick {
    /// Of a device of its own, so that it can run while a scene's frame is open, and is in none of the scene's counts.
    queue: Queue,
    pipeline: GraphicsPipeline,
    source: Image,
    target: Image,
    shared: Image,
}

impl Yardstick {
    /// Returns `None` for a real GPU, whose speed the host's load does not decide.
    pub fn new(adapter: &Adapter) -> Result<Option<Self>> {
        if !Quirks::of(adapter).shares_host_cores {
            return Ok(None);
        }
        let device = Device::new(&DeviceDesc { selector: Some(&adapter.index.to_string()), ..DeviceDesc::default() })?;
        let image = |label, side| Image::new(&device, &ImageDesc::new(label, Extent::new(side, side), Format::Rgba8));
        let mut yardstick = Self {
            queue: Queue::new(&device, &QueueDesc { timing: true, ..QueueDesc::default() })?,
            pipeline: GraphicsPipeline::fullscreen(&device, "yardstick", &built_in!("yardstick.frag")?)?,
            source: image("yardstick source", 64)?,
            target: image("yardstick target", 512)?,
            shared: image("yardstick shared", 1024)?,
        };
        // The first time compiles it.
        yardstick.speed()?;
        Ok(Some(yardstick))
    }

    /// Does the work, and returns how many times a second the machine could.
    pub fn speed(&mut self) -> Result<Option<f64>> {
        let mut frame = self.queue.begin_frame()?;
        let uses = &[Use::sampled(&self.source)];
        let desc = PassDesc { uses, load: Some(Load::Discard), ..PassDesc::new("yardstick", &self.target) };
        let draw = Draw { bindings: &[self.source.linear()], ..Draw::vertices(3) };
        frame.pass(&desc, |pass| pass.draw(&self.pipeline, &draw))?;
        // One thread clears an image, and then all threads do. This feels what other virtual machines do to the caches
        // and the memory, which the shader does not.
        for _ in 0..EXCHANGES {
            frame.clear(&self.shared, Clear::Float([0.5; 4]))?;
            let load = Some(Load::ClearTo(Clear::Float([1.0; 4])));
            frame.pass(&PassDesc { load, ..PassDesc::new("exchange", &self.shared) }, |_| Ok(()))?;
        }
        frame.submit()?.wait()?;
        let time = self.queue.drain_timings()?.last().and_then(|timing| timing.gpu_ms);
        Ok(time.filter(|&ms| ms > 0.0).map(|ms| 1000.0 / ms))
    }
}
