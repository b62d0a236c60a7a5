//! A second copy of the atlas for software drivers, which shaders/compositor/squares.comp describes.

use super::output::Kernels;
use crate::draw::painter::Job;
use crate::draw::sprite::pair;
use crate::draw::textures::Texels;
use crate::gpu::{ComputeDesc, Device, Dispatch, Format, Frame, Image, ImageDesc, ImageUsage, Staged, Use, built_in};
use crate::{Extent, Result};

/// The copy is four times the size, so it stops at this many pages. Textures on later ones go through the sampler.
const PAGES: u32 = 4;
/// The rows that one workgroup fills.
const STRIP: u32 = 16;

/// Whether the squares have this texture.
pub(super) fn holds(texels: &Texels<'_>) -> bool {
    texels.layer.is_some_and(|layer| layer < PAGES)
}

/// Whether they have every texture of the atlas.
pub(super) fn hold_all(job: &Job<'_>) -> bool {
    job.resident.atlas.desc().layers <= PAGES
}

/// The image, and the last edit of the textures that it has.
#[derive(Default)]
pub(super) struct Squares(Staged<Option<(Image, u64)>>, Option<Image>);

impl Squares {
    /// An image to bind for a shader that names the squares, and is specialised not to read them.
    pub fn stand_in(&mut self, device: &Device) -> Result<Image> {
        let desc = ImageDesc::new("no squares", Extent::new(1, 1), Format::Rgba32Uint);
        let image = self
            .1
            .take()
            .map_or_else(|| Image::new(device, &ImageDesc { usage: Some(ImageUsage::STORAGE), ..desc }), Ok)?;
        Ok(self.1.insert(image).clone())
    }

    /// The image, first brought up to date within `frame`.
    pub fn image(&self, frame: &mut Frame<'_>, job: &Job<'_>, kernels: &mut Kernels) -> Result<Image> {
        let atlas = &job.resident.atlas;
        let (side, layers) = (atlas.extent().width + 1, atlas.desc().layers.min(PAGES));
        let fits = |(image, _): &(Image, u64)| image.extent().width == side && image.desc().layers == layers;
        let (image, known) = match self.0.get().filter(fits) {
            Some((image, known)) if known == job.textures.edits() => return Ok(image),
            Some(stale) => stale,
            None => {
                let desc = ImageDesc::new("atlas squares", Extent::new(side, side), Format::Rgba32Uint);
                (Image::new(frame.device(), &ImageDesc { layers, usage: Some(ImageUsage::STORAGE), ..desc })?, 0)
            }
        };
        let mut strips = Vec::new();
        for Texels { rect, layer, .. } in job.textures.texels().flatten().filter(|t| t.edit > known && holds(t)) {
            // A texel is in four squares, so they reach one further each way.
            for top in (0..=rect.height).step_by(STRIP as usize) {
                let size = pair(rect.width as u16 + 1, STRIP.min(rect.height + 1 - top) as u16);
                strips.push([rect.x.cast_unsigned(), rect.y.cast_unsigned() + top, size, layer.unwrap_or(0)]);
            }
        }
        let most = frame.device().limits().workgroup_count[0] as usize;
        for (index, strips) in strips.chunks(most).enumerate() {
            let pipeline = kernels.get(frame.device(), built_in!("compositor/squares.comp")?, [0; 3])?;
            let bindings = [atlas.nearest(), image.storage(), frame.upload(strips)?.into()];
            let write = if known == 0 && index == 0 { Use::overwrite(&image) } else { Use::write(&image) };
            frame.compute(&ComputeDesc { name: "atlas squares", uses: &[Use::sampled(atlas), write] }, |pass| {
                pass.dispatch(
                    &pipeline,
                    &Dispatch { bindings: &bindings, ..Dispatch::groups(strips.len() as u32, 1, 1) },
                )
            })?;
        }
        self.0.set(frame, Some((image.clone(), job.textures.edits())));
        Ok(image)
    }
}
