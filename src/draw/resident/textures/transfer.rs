//! Copies of texels that wait in an outbox. Each names its own images, so it can be recorded again after a dropped frame
//! whatever has been added, moved or removed since.

use super::patches::Patch;
use crate::Result;
use crate::gpu::{Frame, Image, ImageRegion, ImageWrite};

#[derive(Debug)]
pub(super) enum Transfer {
    /// Patches that do not overlap, each with its layer, and the key of the texture unless the image is the atlas.
    Write { image: Image, patches: Vec<(Patch, u32)>, standalone: Option<u32> },
    /// From the atlas's last image to its next.
    Move { from: Image, to: Image, regions: Vec<ImageRegion> },
}

impl Transfer {
    pub fn record(&self, frame: &mut Frame<'_>) -> Result<()> {
        match self {
            Self::Write { image, patches, .. } => {
                let writes = patches
                    .iter()
                    .map(|(patch, layer)| ImageWrite { layer: *layer, ..ImageWrite::new(patch.rect, &patch.texels) });
                frame.write_image(image, &writes.collect::<Vec<_>>())
            }
            Self::Move { from, to, regions } => frame.copy_image_regions(from, to, regions),
        }
    }
}
