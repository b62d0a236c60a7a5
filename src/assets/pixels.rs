//! The limits on pictures, and the cutting of them, that several readers share.

use crate::{Bitmap, Extent, Rect};

/// The most pixels that an image file may have along one side.
pub const MAX_IMAGE_SIDE: u32 = 32_768;
/// The most pixels that an image file may have: those of a square of 16,384, which take 1 GiB.
pub const MAX_IMAGE_PIXELS: u64 = 1 << 28;
/// The most pixels that a reader blends or copies to make one file's pictures. A small file can ask for any number.
const MAX_PIXELS_DRAWN: u64 = 1 << 31;

pub(super) const CLEAR: [u8; 4] = [0; 4];

pub(super) fn check_size(extent: Extent) -> Result<(), String> {
    if extent.width.max(extent.height) > MAX_IMAGE_SIDE || extent.area() > MAX_IMAGE_PIXELS {
        return Err(too_large(extent));
    }
    if extent.is_empty() {
        return Err(format!("the image is {extent}, so it has no pixels; save it at a size of at least 1x1"));
    }
    Ok(())
}

pub(super) fn too_large(size: impl std::fmt::Display) -> String {
    format!(
        "the image is {size}: the limit is {MAX_IMAGE_SIDE} pixels a side and {MAX_IMAGE_PIXELS} in all; \
         scale it down or split it"
    )
}

pub(super) fn check_drawn(pixels: u64) -> Result<(), String> {
    if pixels > MAX_PIXELS_DRAWN {
        return Err(format!("its frames or layers have more than the limit of {MAX_PIXELS_DRAWN} pixels; split it"));
    }
    Ok(())
}

pub(super) fn from_rgba(image: image::RgbaImage) -> Result<Bitmap, String> {
    let extent = Extent::new(image.width(), image.height());
    let pixels = bytemuck::try_cast_vec(image.into_raw())
        .unwrap_or_else(|(_, bytes): (_, Vec<u8>)| bytemuck::cast_slice(&bytes).to_vec());
    Bitmap::new(extent, pixels).map_err(|error| error.to_string())
}

pub(super) fn blank(extent: Extent) -> Bitmap {
    Bitmap::from_fn(extent, |_, _| CLEAR)
}

/// The pixel at (`x`, `y`) from the corner of `rect`.
#[inline]
pub(super) fn within(bitmap: &Bitmap, rect: Rect, x: u32, y: u32) -> [u8; 4] {
    bitmap.get(x.wrapping_add_signed(rect.x), y.wrapping_add_signed(rect.y)).unwrap_or(CLEAR)
}

/// The least rectangle that holds every pixel that is not wholly transparent.
pub(super) fn ink_bounds(bitmap: &Bitmap) -> Option<Rect> {
    let has_ink = |pixel: &[u8; 4]| pixel[3] != 0;
    let rows = bitmap.pixels().chunks_exact(bitmap.extent().width.max(1) as usize).enumerate();
    let mut inked =
        rows.filter_map(|(y, row)| Some((y, row.iter().position(has_ink)?, row.iter().rposition(has_ink)?)));
    let (top, mut left, mut right) = inked.next()?;
    let mut bottom = top;
    for (y, first, last) in inked {
        bottom = y;
        left = left.min(first);
        right = right.max(last);
    }
    Some(Rect::new(left as i32, top as i32, (right - left + 1) as u32, (bottom - top + 1) as u32))
}
