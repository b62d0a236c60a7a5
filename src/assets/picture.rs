//! Reading image files.

use std::io::{self, BufRead, BufReader, Cursor, Seek};
use std::path::Path;

use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits};

use super::file;
use crate::{Bitmap, Error, Extent, Result};

/// The most pixels that an image file may have along one side.
pub const MAX_IMAGE_SIDE: u32 = 32_768;
/// The most pixels that an image file may have: those of a square of 16,384, which take 1 GiB.
pub const MAX_IMAGE_PIXELS: u64 = 1 << 28;

const FIX: &str = "save it as PNG, JPEG, BMP or PPM";

/// Reads a PNG, JPEG, BMP or PPM file, whatever its name ends in.
///
/// The values are those stored: gamma and colour profiles are not applied, and 16 bits are rounded to 8. An Exif
/// orientation is applied. A size past [`MAX_IMAGE_SIDE`] or [`MAX_IMAGE_PIXELS`] is refused from the header.
///
/// ```
/// use ashglow::{Bitmap, Extent, assets};
///
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("ramp.png");
/// let ramp = Bitmap::from_fn(Extent::new(256, 1), |x, _| [x as u8, 0, 0, 128]);
/// assets::save_image(&path, &ramp)?;
/// assert_eq!(assets::image(&path)?, ramp);
/// # Ok::<(), ashglow::Error>(())
/// ```
pub fn image(path: impl AsRef<Path>) -> Result<Bitmap> {
    let path = path.as_ref();
    read(path, Orient::Upright).map_err(|problem| Error::file(path, problem))
}

/// As [`image()`], for a file that is already in memory, such as one from `include_bytes!`. Errors call it `name`.
pub fn decode_image(name: &str, bytes: &[u8]) -> Result<Bitmap> {
    decode(Cursor::new(bytes), Orient::Upright).map_err(|problem| Error::file(name, problem))
}

/// Whether an Exif orientation counts. Map editors and sheet packers address the pixels as they are stored.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Orient {
    Upright,
    AsStored,
}

/// The picture, or what is wrong with the file, for the caller to say who asked for it.
pub(super) fn read(path: &Path, orient: Orient) -> Result<Bitmap, String> {
    decode(BufReader::new(file::open(path)?), orient)
}

pub(super) fn decode(mut source: impl BufRead + Seek, orient: Orient) -> Result<Bitmap, String> {
    let unreadable = |error| format!("cannot be read: {error}");
    let Ok(format) = image::guess_format(source.fill_buf().map_err(unreadable)?) else {
        return Err(format!("is not an image that ashglow reads; {FIX}"));
    };
    if format == ImageFormat::Jpeg && !jpeg_is_whole(&mut source).map_err(unreadable)? {
        return Err("this JPEG file is damaged or cut short; save it again".into());
    }
    let mut reader = ImageReader::with_format(source, format);
    let format = format!("{format:?}").to_uppercase();
    let explain = |error: ImageError| match error {
        ImageError::Unsupported(error) => format!("this {format} file cannot be read ({error}); {FIX}"),
        ImageError::Limits(_) => too_large("too large"),
        error => format!("this {format} file is damaged or cut short ({}); save it again", error.to_string().trim()),
    };

    // The default allowance is below the stated limit, which is checked from the header instead.
    let mut limits = Limits::default();
    limits.max_alloc = Some(MAX_IMAGE_PIXELS * 8);
    reader.limits(limits);
    let mut decoder = reader.into_decoder().map_err(explain)?;
    let (width, height) = decoder.dimensions();
    let extent = Extent::new(width, height);
    if width.max(height) > MAX_IMAGE_SIDE || extent.area() > MAX_IMAGE_PIXELS {
        return Err(too_large(extent));
    }
    if extent.is_empty() {
        return Err(format!("the image is {extent}, so it has no pixels; save it at a size of at least 1x1"));
    }

    let orientation = decoder.orientation().map_err(explain)?;
    let mut picture = DynamicImage::from_decoder(decoder).map_err(explain)?;
    if orient == Orient::Upright {
        picture.apply_orientation(orientation);
    }
    let extent = Extent::new(picture.width(), picture.height());
    let pixels = bytemuck::try_cast_vec(picture.into_rgba8().into_raw())
        .unwrap_or_else(|(_, bytes): (_, Vec<u8>)| bytemuck::cast_slice(&bytes).to_vec());
    Bitmap::new(extent, pixels).map_err(|error| error.to_string())
}

/// Whether the end marker follows the scan. The decoder would fill what is missing with grey, and report nothing.
fn jpeg_is_whole(source: &mut (impl BufRead + Seek)) -> io::Result<bool> {
    let mut bytes = Vec::new();
    source.read_to_end(&mut bytes)?;
    source.rewind()?;
    // The segments before the scan are stepped over, since one may hold a thumbnail with an end of its own.
    let mut rest = &bytes[2..];
    while let &[0xFF, 0xC0..=0xD9 | 0xDB..=0xFE, high, low, ..] = rest {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    Ok(rest.windows(2).any(|pair| pair == [0xFF, 0xD9]))
}

fn too_large(size: impl std::fmt::Display) -> String {
    format!(
        "the image is {size}: the limit is {MAX_IMAGE_SIDE} pixels a side and {MAX_IMAGE_PIXELS} in all; \
         scale it down or split it"
    )
}

#[cfg(test)]
mod tests;
