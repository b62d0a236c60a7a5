//! From a cel's stored bytes to a canvas.

use std::io::Read;

use super::blend::{BlendMode, blend};
use crate::assets::pixels::CLEAR;
use crate::{Bitmap, Rect};

pub(super) const DAMAGED: &str = "has damaged pixels; save the file again";

/// Exactly `length` bytes, however many the stream holds.
pub(super) fn inflate(packed: &[u8], length: usize) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    match flate2::bufread::ZlibDecoder::new(packed).take(length as u64).read_to_end(&mut bytes) {
        Ok(read) if read == length => Ok(bytes),
        _ => Err(DAMAGED.into()),
    }
}

/// Turns stored pixels into colours.
pub(super) struct PixelDecoder {
    pub bytes: usize,
    pub palette: [[u8; 4]; 256],
}

impl PixelDecoder {
    #[inline]
    pub fn color(&self, pixels: &[u8], index: usize) -> [u8; 4] {
        match pixels[index * self.bytes..][..self.bytes] {
            [r, g, b, a] => [r, g, b, a],
            [grey, alpha] => [grey, grey, grey, alpha],
            [entry] => self.palette[usize::from(entry)],
            _ => CLEAR,
        }
    }
}

/// Blends onto a canvas.
pub struct Brush<'a> {
    pub canvas: &'a mut Bitmap,
    pub mode: BlendMode,
    pub opacity: u8,
}

impl Brush<'_> {
    /// Blends `color(x, y)` over each pixel of `area` that is on the canvas, counting from the area's corner.
    pub fn paint(&mut self, area: Rect, color: impl Fn(u32, u32) -> [u8; 4]) {
        let extent = self.canvas.extent();
        let seen = area.intersect(extent.rect());
        if seen.is_empty() {
            return;
        }
        let rows = self.canvas.pixels_mut().chunks_exact_mut(extent.width as usize).skip(seen.y as usize);
        for (row, y) in rows.take(seen.height as usize).zip(seen.y.abs_diff(area.y)..) {
            for (pixel, x) in row[seen.x as usize..][..seen.width as usize].iter_mut().zip(seen.x.abs_diff(area.x)..) {
                *pixel = blend(self.mode, *pixel, color(x, y), self.opacity);
            }
        }
    }
}
