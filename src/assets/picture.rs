//! Reading image files.

use std::io::{self, BufRead, BufReader, Cursor, Read, Seek};
use std::path::Path;

use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits};

use super::aseprite::{Document, Flattener};
use super::file::{self, MAX_FILE_BYTES};
use super::pixels::{MAX_IMAGE_PIXELS, check_size, from_rgba, too_large};
use super::signature::Signature;
use crate::{Bitmap, Error, Extent, Result};

const WHAT_IS_READ: &str = "images are read as PNG, JPEG, GIF, WebP, TGA, BMP, PPM or Aseprite files";

/// Reads a PNG, JPEG, GIF, WebP, TGA, BMP, PPM or Aseprite file, whatever its name ends in. An animation gives its first
/// frame, and an Aseprite file its visible layers merged.
///
/// The values are those stored: gamma and colour profiles are not applied, and 16 bits are rounded to 8. An Exif
/// orientation is applied. A size past [`MAX_IMAGE_SIDE`](super::MAX_IMAGE_SIDE) or [`MAX_IMAGE_PIXELS`] is refused
/// from the header.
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
    let format = match Signature::of(source.fill_buf().map_err(unreadable)?) {
        Some(Signature::Image(format)) if format.reading_enabled() => format,
        Some(Signature::Aseprite) => {
            let mut bytes = Vec::new();
            source.take(MAX_FILE_BYTES).read_to_end(&mut bytes).map_err(unreadable)?;
            return Flattener::new(&Document::parse(&bytes)?, 1)?.next_picture();
        }
        Some(other) => return Err(format!("is {}; {WHAT_IS_READ}", other.describe())),
        None => return Err(format!("is not an image of a known kind; {WHAT_IS_READ}")),
    };
    if format == ImageFormat::Jpeg && !jpeg_is_whole(&mut source).map_err(unreadable)? {
        return Err("this JPEG file is damaged or cut short; save it again".into());
    }
    let mut reader = ImageReader::with_format(source, format);
    let explain = |error: ImageError| explain(format, error);
    reader.limits(limits());
    let mut decoder = reader.into_decoder().map_err(explain)?;
    let (width, height) = decoder.dimensions();
    check_size(Extent::new(width, height))?;

    let orientation = decoder.orientation().map_err(explain)?;
    let mut picture = DynamicImage::from_decoder(decoder).map_err(explain)?;
    if orient == Orient::Upright {
        picture.apply_orientation(orientation);
    }
    from_rgba(picture.into_rgba8())
}

/// The default allowance is below the stated limit, which is checked from the header instead.
pub(super) fn limits() -> Limits {
    let mut limits = Limits::default();
    limits.max_alloc = Some(MAX_IMAGE_PIXELS * 8);
    limits
}

pub(super) fn explain(format: ImageFormat, error: ImageError) -> String {
    let format = format!("{format:?}").to_uppercase();
    match error {
        ImageError::Unsupported(error) => format!("this {format} file cannot be read ({error}); save it as PNG"),
        ImageError::Limits(_) => too_large("too large"),
        error => format!("this {format} file is damaged or cut short ({}); save it again", error.to_string().trim()),
    }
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

#[cfg(test)]
mod tests;
