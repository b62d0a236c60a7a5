//! Evidence of what a scene drew, so that a fast wrong result shows.

use image::{RgbaImage, imageops};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::gpu::host_memory::try_collect;
use crate::{Bitmap, Extent, assets};

/// The longest side of the copy that a web page shows.
const PREVIEW_SIDE: u32 = 640;

/// The last picture of a scene's run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Picture {
    /// Pixels across.
    pub width: u32,
    /// Pixels down.
    pub height: u32,
    /// The SHA-256 of its RGBA bytes, with straight alpha and rows from the top, in hexadecimal.
    pub sha256: String,
    /// Whether every pixel looks the same.
    pub blank: bool,
    /// A small copy as a PNG file, for the web page. JSON does not hold it.
    #[serde(skip)]
    pub(super) preview: Option<Vec<u8>>,
}

impl Picture {
    /// Describes `bitmap`.
    pub fn of(bitmap: &Bitmap) -> Self {
        let Extent { width, height } = bitmap.extent();
        let first = bitmap.premultiplied().next();
        Self {
            width,
            height,
            sha256: Sha256::digest(bitmap.pixels().as_flattened()).iter().map(|byte| format!("{byte:02x}")).collect(),
            blank: bitmap.premultiplied().all(|pixel| Some(pixel) == first),
            preview: preview(bitmap),
        }
    }
}

fn preview(bitmap: &Bitmap) -> Option<Vec<u8>> {
    let Extent { width, height } = bitmap.extent();
    let shrink = width.max(height).div_ceil(PREVIEW_SIDE).max(1);
    let small = Extent::new(width.div_ceil(shrink), height.div_ceil(shrink));
    // Averaging straight alpha would let the colour of invisible pixels through.
    let premultiplied = try_collect(bitmap.premultiplied(), "a preview").ok()?;
    let whole = RgbaImage::from_raw(width, height, premultiplied.into_flattened())?;
    let shrunk = if shrink == 1 { whole } else { imageops::thumbnail(&whole, small.width, small.height) };
    let straight = Bitmap::from_premultiplied(small, bytemuck::pod_collect_to_vec(&shrunk)).ok()?;
    assets::encode_png(&straight).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hash_is_that_of_the_bytes() {
        let picture = Picture::of(&Bitmap::from_fn(Extent::new(1, 1), |_, _| *b"abcd"));
        assert_eq!(picture.sha256, "88d4266fd4e6338d13b845fcf289579d209c897823b9217da3e161936f031589");
    }

    #[test]
    fn one_visible_pixel_is_not_blank() {
        let blank = |paint: fn(u32, u32) -> [u8; 4]| Picture::of(&Bitmap::from_fn(Extent::new(700, 3), paint)).blank;
        assert!(blank(|_, _| [9, 9, 9, 255]));
        assert!(blank(|x, _| [x as u8, 0, 0, 0]));
        assert!(!blank(|x, y| [u8::from((x, y) == (699, 2)), 0, 0, 255]));
    }
}
