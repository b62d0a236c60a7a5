//! Pictures in ordinary memory.

use std::fmt;

use crate::error::{ensure, misuse};
use crate::{Error, Extent, Result};

/// A picture in ordinary memory: rows from the top, each pixel red, green, blue and straight alpha.
#[derive(Clone, PartialEq, Eq)]
pub struct Bitmap {
    extent: Extent,
    pixels: Vec<[u8; 4]>,
}

impl Bitmap {
    /// Wraps `pixels`, which must fill `extent` exactly.
    pub fn new(extent: Extent, pixels: Vec<[u8; 4]>) -> Result<Self> {
        let given = pixels.len() as u64;
        let needed = extent.area();
        ensure!(given == needed, SizeMismatch, "a {extent} bitmap takes {needed} pixels, but {given} were given");
        Ok(Self { extent, pixels })
    }

    /// A picture whose pixel at (x, y) is `paint(x, y)`.
    ///
    /// ```
    /// use ashglow::{Bitmap, Extent};
    ///
    /// let ramp = Bitmap::from_fn(Extent::new(256, 1), |x, _| [x as u8, 0, 0, 255]);
    /// assert_eq!(ramp.get(9, 0), Some([9, 0, 0, 255]));
    /// ```
    pub fn from_fn(extent: Extent, mut paint: impl FnMut(u32, u32) -> [u8; 4]) -> Self {
        let mut pixels = Vec::with_capacity(extent.area() as usize);
        for y in 0..extent.height {
            pixels.extend((0..extent.width).map(|x| paint(x, y)));
        }
        Self { extent, pixels }
    }

    /// A picture from 8-bit palette art. The index `transparent` is the colour key; other entries of the same colour
    /// stay opaque.
    pub fn from_indexed(extent: Extent, indices: &[u8], palette: &[[u8; 3]], transparent: Option<u8>) -> Result<Self> {
        let look_up = |&index: &u8| match palette.get(usize::from(index)) {
            _ if Some(index) == transparent => Ok([0; 4]),
            Some(&[r, g, b]) => Ok([r, g, b, 255]),
            None => Err(misuse!(OutOfBounds, "palette index {index} is used, but the palette has {}", palette.len())),
        };
        let mut pixels = Vec::new();
        pixels.try_reserve_exact(indices.len()).map_err(|_| Error::OutOfMemory(format!("making a {extent} bitmap")))?;
        for index in indices {
            pixels.push(look_up(index)?);
        }
        Self::new(extent, pixels)
    }

    /// Makes every pixel of exactly this colour transparent. All others keep their alpha.
    #[must_use]
    pub fn with_color_key(mut self, key: [u8; 3]) -> Self {
        self.pixels.iter_mut().filter(|pixel| pixel[..3] == key).for_each(|pixel| *pixel = [0; 4]);
        self
    }

    /// The width and the height.
    pub fn extent(&self) -> Extent {
        self.extent
    }

    /// The pixel at (`x`, `y`), if there is one.
    pub fn get(&self, x: u32, y: u32) -> Option<[u8; 4]> {
        let inside = x < self.extent.width && y < self.extent.height;
        inside.then(|| self.pixels[y as usize * self.extent.width as usize + x as usize])
    }

    /// Every pixel, row by row.
    pub fn pixels(&self) -> &[[u8; 4]] {
        &self.pixels
    }

    /// Every pixel, row by row, to change.
    pub fn pixels_mut(&mut self) -> &mut [[u8; 4]] {
        &mut self.pixels
    }

    /// Every pixel with its colour multiplied by its alpha, as textures and targets hold it.
    pub fn premultiplied(&self) -> impl ExactSizeIterator<Item = [u8; 4]> {
        self.pixels.iter().map(|&[r, g, b, a]| {
            let scale = |value: u8| ((u32::from(value) * u32::from(a) + 127) / 255) as u8;
            [scale(r), scale(g), scale(b), a]
        })
    }

    /// The inverse of [`premultiplied`](Self::premultiplied): premultiplying the result gives `pixels` again.
    pub fn from_premultiplied(extent: Extent, mut pixels: Vec<[u8; 4]>) -> Result<Self> {
        for [r, g, b, a] in pixels.iter_mut().filter(|pixel| pixel[3] != 255) {
            let alpha = u32::from(*a);
            for value in [r, g, b] {
                *value = (u32::from(*value) * 255 + alpha / 2).checked_div(alpha).map_or(0, |v| v.min(255)) as u8;
            }
        }
        Self::new(extent, pixels)
    }
}

impl fmt::Debug for Bitmap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Bitmap({})", self.extent)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Misuse;

    #[test]
    fn every_premultiplied_value_survives_straight_alpha() {
        let all = Bitmap::from_fn(Extent::new(256, 256), |value, alpha| [value as u8, 0, 255, alpha as u8]);
        let premultiplied: Vec<_> = all.premultiplied().collect();
        let straight = Bitmap::from_premultiplied(all.extent(), premultiplied.clone()).unwrap();
        assert!(straight.premultiplied().eq(premultiplied));
    }

    #[test]
    fn a_palette_key_is_an_index_and_not_a_colour() {
        let art = Bitmap::from_indexed(Extent::new(2, 1), &[0, 1], &[[9, 9, 9], [9, 9, 9]], Some(0)).unwrap();
        assert_eq!(art.pixels(), [[0; 4], [9, 9, 9, 255]]);
        let error = Bitmap::from_indexed(Extent::new(1, 1), &[2], &[[0; 3]], None).unwrap_err();
        assert_eq!(error.misuse(), Some(Misuse::OutOfBounds));
    }
}
