//! The painter's palettes and gradients.

use super::draw::Painter;
use crate::draw::sprite::{Gradient, Palette};
use crate::{Color, Result};

impl Painter {
    /// Adds a palette for [`Sprite::palette`](crate::draw::Sprite::palette). Each pair is a colour of the art, and the one
    /// to show in its place. Any number of palettes share one draw.
    ///
    /// A texel is swapped if all four of its bytes are those of the first colour. Any other keeps its own, and a
    /// transparent one stays so. Of two pairs for one colour, the first counts.
    pub fn add_palette(&mut self, swaps: &[(Color, Color)]) -> Result<Palette> {
        self.textures.lookups.add_palette(swaps)
    }

    /// Replaces all that a palette swaps, as cycling its colours does.
    pub fn update_palette(&mut self, palette: &Palette, swaps: &[(Color, Color)]) -> Result<()> {
        self.textures.lookups.update_palette(palette, swaps)
    }

    /// Frees a palette.
    pub fn remove_palette(&mut self, palette: &Palette) -> Result<()> {
        self.textures.lookups.remove(palette.0, "palette")
    }

    /// Adds a gradient for [`Sprite::linear_gradient`](crate::draw::Sprite::linear_gradient) and its like. Each stop is an
    /// offset and a colour, in rising order of offset. Any number of gradients share one draw.
    ///
    /// As in CSS, premultiplied colours are mixed, two stops at one offset make a hard edge, and the first and the last
    /// colour go on for ever.
    pub fn add_gradient(&mut self, stops: &[(f32, Color)]) -> Result<Gradient> {
        self.textures.lookups.add_gradient(stops)
    }

    /// Replaces a gradient's stops with as many others.
    pub fn update_gradient(&mut self, gradient: &Gradient, stops: &[(f32, Color)]) -> Result<()> {
        self.textures.lookups.update_gradient(gradient, stops)
    }

    /// Frees a gradient.
    pub fn remove_gradient(&mut self, gradient: &Gradient) -> Result<()> {
        self.textures.lookups.remove(gradient.key, "gradient")
    }
}
