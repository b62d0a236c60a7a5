//! The picture of a scene that is made by full-screen passes.

use ashglow::draw::effects::{Chain, Effect};
use ashglow::gpu::{Device, Format, Frame, Image, ImageDesc};
use ashglow::{Extent, Result};

use super::interface::Outputs;

/// The size of such a scene, unless it is given one. It keeps a software driver smooth.
pub const DEFAULT_SIZE: Extent = Extent::new(960, 540);

pub struct Screen {
    pub picture: Image,
    chain: Chain,
}

impl Screen {
    pub fn new(device: &Device, extent: Extent) -> Result<Self> {
        Ok(Self {
            picture: Image::new(device, &ImageDesc::new("picture", extent, Format::Rgba8))?,
            chain: Chain::new(),
        })
    }

    pub fn extent(&self) -> Extent {
        self.picture.extent()
    }

    pub fn resize(&mut self, extent: Extent) -> Result<()> {
        resize_image(&mut self.picture, extent)
    }

    /// Makes the picture from `source`.
    pub fn show(&mut self, frame: &mut Frame<'_>, effect: &dyn Effect, source: &Image) -> Result<()> {
        self.chain.apply(frame, &[effect], source, &self.picture)
    }

    pub fn outputs(&self, others: &[&Image]) -> Outputs {
        let others = others.iter().copied().cloned().collect();
        Outputs { colors: vec![self.picture.clone()], others, ..Outputs::default() }
    }
}

/// For an image that is drawn anew on every frame.
pub fn resize_image(image: &mut Image, extent: Extent) -> Result<()> {
    if extent != image.extent() {
        *image = Image::new(image.device(), &ImageDesc { extent, ..image.desc() })?;
    }
    Ok(())
}

/// Linear light that may be brighter than white.
pub fn hdr(label: &str, extent: Extent) -> ImageDesc<'_> {
    ImageDesc { linear_light: true, ..ImageDesc::new(label, extent, Format::Rgba16Float) }
}

/// A grid with one cell for each square of `side` pixels.
pub fn cells(pixels: Extent, side: u32) -> Extent {
    Extent::new(pixels.width.div_ceil(side), pixels.height.div_ceil(side))
}
