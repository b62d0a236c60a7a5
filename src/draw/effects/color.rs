//! Colour changes that are a matrix.

use glam::{Mat4, Vec4};

use super::chain::{Pass, fitted};
use super::{Chain, Effect};
use crate::error::ensure;
use crate::gpu::{Frame, Image, built_in};
use crate::{Color, Result};

/// The share of each primary in brightness, by Rec. 709.
const LUMA: [f32; 5] = [0.2126, 0.7152, 0.0722, 0.0, 0.0];
const SAME_ALPHA: [f32; 5] = [0.0, 0.0, 0.0, 1.0, 0.0];

/// Makes each pixel `matrix * rgba + offset`, with straight alpha, on the values as the source holds them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ColorMatrix {
    /// Multiplies red, green, blue and alpha.
    pub matrix: Mat4,
    /// Is then added.
    pub offset: Vec4,
}

impl ColorMatrix {
    /// Changes nothing.
    pub const IDENTITY: Self = Self { matrix: Mat4::IDENTITY, offset: Vec4::ZERO };
    /// The negative. Alpha stays.
    pub const INVERT: Self =
        Self { matrix: Mat4::from_diagonal(Vec4::new(-1.0, -1.0, -1.0, 1.0)), offset: Vec4::new(1.0, 1.0, 1.0, 0.0) };
    /// Brightness alone.
    pub const GREY: Self = Self::from_rows([LUMA, LUMA, LUMA, SAME_ALPHA]);
    /// The browns of an old photograph, as CSS has them.
    pub const SEPIA: Self = Self::from_rows([
        [0.393, 0.769, 0.189, 0.0, 0.0],
        [0.349, 0.686, 0.168, 0.0, 0.0],
        [0.272, 0.534, 0.131, 0.0, 0.0],
        SAME_ALPHA,
    ]);

    /// From a row for each of red, green, blue and alpha: four factors and an offset, as in SVG's `feColorMatrix`.
    pub const fn from_rows([r, g, b, a]: [[f32; 5]; 4]) -> Self {
        let matrix = Mat4::from_cols_array_2d(&[
            [r[0], g[0], b[0], a[0]],
            [r[1], g[1], b[1], a[1]],
            [r[2], g[2], b[2], a[2]],
            [r[3], g[3], b[3], a[3]],
        ]);
        Self { matrix, offset: Vec4::new(r[4], g[4], b[4], a[4]) }
    }

    /// Grey at 0, unchanged at 1, and more vivid above.
    pub fn saturation(amount: f32) -> Self {
        Self { matrix: Self::GREY.matrix * (1.0 - amount) + Mat4::IDENTITY * amount, offset: Vec4::ZERO }
    }

    /// Multiplies by a colour.
    pub fn tint(Color { r, g, b, a }: Color) -> Self {
        Self { matrix: Mat4::from_diagonal(Vec4::new(r, g, b, a)), offset: Vec4::ZERO }
    }

    /// This and then `next`, in one pass.
    #[must_use]
    pub fn then(self, next: Self) -> Self {
        Self { matrix: next.matrix * self.matrix, offset: next.matrix * self.offset + next.offset }
    }
}

impl Effect for ColorMatrix {
    fn record(&self, frame: &mut Frame<'_>, chain: &mut Chain, source: &Image, target: &Image) -> Result<()> {
        ensure!(self.matrix.is_finite() && self.offset.is_finite(), Value, "{self:?} must hold finite numbers");
        let [x, y, z, w] = self.matrix.to_cols_array_2d();
        let inputs = &[fitted(source, target)];
        let push = [x, y, z, w, self.offset.into()];
        let pass = Pass::new("colour matrix", built_in!("effects/color_matrix.frag")?, inputs);
        chain.draw(frame, &Pass { push: push.as_flattened(), ..pass }, target)
    }

    fn reach(&self) -> Option<f32> {
        // An offset of alpha paints the transparent pixels too.
        (self.offset.w <= 0.0).then_some(0.0)
    }
}
