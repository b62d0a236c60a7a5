//! What the host keeps of one texture.

use super::atlas::Plot;
use super::patches::Patches;
use super::row::TextureRow;
use crate::draw::sprite::{Features, Texture};
use crate::gpu::{Image, Wrap};
use crate::{Bitmap, Extent, Rect};

/// Changes to a texture's alphas are noted for each band of so many rows.
pub(crate) const ALPHA_BAND: usize = 32;

pub(super) enum Home {
    Atlas(Plot),
    Standalone(Image, Wrap),
    /// The user's image, which only they may change.
    Borrowed(Image, Wrap),
}

pub(super) struct Entry {
    pub texture: Texture,
    pub home: Home,
    pub patches: Patches,
    /// An update gave it translucent texels that its handles do not know of.
    pub became_translucent: bool,
    /// These are as in [`LiveTexture`].
    pub edit: u64,
    pub alphas: Vec<u8>,
    pub band_edits: Vec<u64>,
    pub is_gathered: bool,
}

/// What the host knows of a texture.
pub(crate) struct LiveTexture<'a> {
    pub key: u32,
    /// The count of all textures' edits when it was added or last moved.
    pub edit: u64,
    /// Its place in its image.
    pub rect: Rect,
    /// Its layer, if that image is the atlas.
    pub layer: Option<u32>,
    pub features: Features,
    /// Row by row. They are kept only where the host does the binning.
    pub alphas: &'a [u8],
    /// For each [band](ALPHA_BAND) of rows, the edit that last changed its alphas. It is empty until one does.
    pub band_edits: &'a [u64],
    pub wrap: Wrap,
    /// Whether the software compositor keeps it in a gather atlas, if it stands alone.
    pub is_gathered: bool,
}

impl<'a> LiveTexture<'a> {
    /// The texels after which it starts again, or its size if it does not repeat.
    pub fn period(&self) -> Extent {
        period_of(self.rect.extent(), self.wrap)
    }

    /// The edit that last changed its alphas, or 0.
    pub fn alpha_edit(&self) -> u64 {
        self.band_edits.iter().copied().max().unwrap_or(0)
    }

    /// A nearest texture with the key 1.
    #[cfg(test)]
    pub fn in_atlas(rect: Rect, alphas: &'a [u8]) -> Self {
        let features = Features::NEAREST;
        Self {
            key: 1,
            edit: 1,
            rect,
            layer: Some(0),
            features,
            alphas,
            band_edits: &[],
            wrap: Wrap::Clamp,
            is_gathered: false,
        }
    }
}

impl Entry {
    /// Its place in its image, and its layer if that is the atlas.
    pub fn place(&self) -> (Rect, Option<u32>) {
        match self.home {
            Home::Atlas(plot) => (plot.rect, Some(plot.layer)),
            _ => (self.texture.extent().rect(), None),
        }
    }

    pub fn live(&self) -> LiveTexture<'_> {
        let (rect, layer) = self.place();
        let wrap = match self.home {
            Home::Atlas(_) => Wrap::Clamp,
            Home::Standalone(_, wrap) | Home::Borrowed(_, wrap) => wrap,
        };
        LiveTexture {
            key: self.texture.key(),
            edit: self.edit,
            rect,
            layer,
            features: self.texture.features(),
            alphas: &self.alphas,
            band_edits: &self.band_edits,
            wrap,
            is_gathered: self.is_gathered,
        }
    }

    pub fn row(&self) -> TextureRow {
        let (rect, layer) = self.place();
        TextureRow::new(&self.texture, rect, layer.unwrap_or(0))
    }

    /// Keeps the alphas of `bitmap` at `rect`, and marks the bands that this changes with `edit`.
    pub fn replace_alphas(&mut self, rect: Rect, bitmap: &Bitmap, edit: u64) {
        let extent = self.texture.extent();
        let rows = self.alphas.chunks_exact_mut(extent.width as usize).enumerate().skip(rect.y as usize);
        for ((row, alphas), pixels) in rows.zip(bitmap.pixels().chunks_exact(rect.width as usize)) {
            let replace = |(alpha, pixel): (&mut u8, &[u8; 4])| std::mem::replace(alpha, pixel[3]) ^ pixel[3];
            if alphas[rect.x as usize..].iter_mut().zip(pixels).map(replace).fold(0, |all, changed| all | changed) != 0
            {
                self.band_edits.resize((extent.height as usize).div_ceil(ALPHA_BAND), 0);
                self.band_edits[row / ALPHA_BAND] = edit;
            }
        }
    }
}

pub(super) fn period_of(extent: Extent, wrap: Wrap) -> Extent {
    if wrap == Wrap::Mirror { Extent::new(2 * extent.width, 2 * extent.height) } else { extent }
}
