//! The compute path. It splits the target into tiles, takes each tile's sprites from front to back, stops once the tile
//! is opaque, and stores each pixel once. So a frame costs what can be seen, and not what was drawn.
//!
//! There are two ways to find a tile's sprites, [`lists`] and [`masks`]. Both make the same records of them, and hand
//! those to the same shading.

mod band;
mod lists;
mod masks;
mod output;
mod record;
mod silhouettes;
mod squares;
mod tiles;

use self::lists::Lists;
use self::masks::Masks;
use self::output::{Kernels, Output};
use self::record::Projection;
use super::instance::Features;
use super::painter::Job;
use super::plan::{Run, Store};
use crate::gpu::{Adapter, AdapterKind, Device, Format, Frame, ImageUsage, Target};
use crate::{Color, Result};

#[derive(Default)]
pub(super) struct Compositor {
    lists: Lists,
    masks: Masks,
    kernels: Kernels,
}

/// Whether this device is better off with its sprites binned by the host.
pub(super) fn bins_on_host(device: &Device) -> bool {
    device.adapter().kind == AdapterKind::Cpu
}

/// Whether tile layers are worth a compute pass here. SwiftShader takes seconds to compile each variant of it.
pub(super) fn draws_tiles(device: &Device) -> bool {
    !bins_on_host(device) || is_lavapipe(device.adapter())
}

pub(super) fn is_lavapipe(adapter: &Adapter) -> bool {
    adapter.driver.starts_with("llvmpipe")
}

/// Whether the compositor can write this target's colours and ids.
pub(super) fn can_write(target: Target<'_>) -> bool {
    let mut written =
        target.colors().iter().enumerate().filter(|&(at, image)| at == 0 || image.format() == Format::R32Sint);
    target.samples() == 1
        && target.extent().width.max(target.extent().height) <= Projection::LARGEST_TARGET
        && target.colors().first().is_some_and(|color| matches!(color.format(), Format::Rgba8 | Format::Rgba16Float))
        && written.all(|(_, image)| image.usage().contains(ImageUsage::STORAGE))
}

impl Compositor {
    /// Draws `runs`, which all have one binding, after clearing the target if there is a `background`.
    pub fn draw(
        &mut self,
        frame: &mut Frame<'_>,
        job: &Job<'_>,
        runs: &[Run],
        background: Option<Color>,
    ) -> Result<()> {
        if runs.first().is_some_and(|run| job.direct_layer(run).is_some()) {
            let (mut layers, mut background) =
                (runs.iter().filter_map(|run| Some((run, job.direct_layer(run)?))), background);
            return layers.try_for_each(|layer| self.draw_tiles(frame, job, layer, background.take()));
        }
        let turned =
            |run: &Run| if job.state(run).camera.rotation == 0.0 { Features::empty() } else { Features::ROTATED };
        let features = runs.iter().fold(job.features, |all, run| all | run.features | turned(run));
        let binding = runs.first().map_or(0, |run| run.batch.binding);
        // The sprites of a texture that was removed draw nothing, so any image will do for them.
        let texels = job.textures.bound(job.resident, binding, features);
        let texels = texels.unwrap_or((&job.resident.atlas, crate::gpu::Sampler::NEAREST));
        let mut output = Output::new(job, features, texels, background);

        let on_host = bins_on_host(frame.device()) && !runs.iter().any(|run| matches!(run.store, Store::Buffer(..)));
        let left = if on_host { self.lists.bin(frame, job, runs)? } else { usize::MAX };
        output.clear(frame, left > 0 || self.lists.fills(job.target.extent()))?;
        if left > 0 {
            self.masks.draw(frame, &mut output, &mut self.kernels, runs, left)?;
        }
        if on_host {
            self.lists.draw(frame, &mut output, &mut self.kernels)?;
        }
        Ok(())
    }
}
