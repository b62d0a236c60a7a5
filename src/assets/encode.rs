//! Writing image files.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use super::output;
use crate::error::{ensure, misuse};
use crate::gpu::host_memory::out_of_host_memory;
use crate::{Bitmap, Error, Extent, Result};

/// Writes a PNG or a PPM file, as the name ends in `.png` or `.ppm`. PPM has no alpha: it shows the picture over black.
///
/// The file is replaced whole or not at all, so a full disk leaves an earlier one as it was.
pub fn save_image(path: impl AsRef<Path>, bitmap: &Bitmap) -> Result<()> {
    let path = path.as_ref();
    match path.extension().map(|extension| extension.to_ascii_lowercase()) {
        Some(extension) if extension == "png" => {
            check_has_pixels(bitmap)?;
            output::write(path, |out| Ok(write_png(out, bitmap)?))
        }
        Some(extension) if extension == "ppm" => output::write(path, |out| write_ppm(out, bitmap)),
        _ => Err(Error::file(path, "images are written as PNG or PPM; end the name in .png or .ppm")),
    }
}

/// The bytes of a PNG file, compressed for speed rather than size.
pub fn encode_png(bitmap: &Bitmap) -> Result<Vec<u8>> {
    check_has_pixels(bitmap)?;
    let mut bytes = FallibleBuffer(Vec::new());
    match write_png(&mut bytes, bitmap) {
        Ok(()) => Ok(bytes.0),
        Err(png::EncodingError::IoError(_)) => Err(out_of_host_memory("a PNG file")),
        Err(error) => Err(misuse!(Value, "a {} bitmap cannot be written as a PNG: {error}", bitmap.extent())),
    }
}

/// Running out of memory is an error here, where a `Vec` would abort.
struct FallibleBuffer(Vec<u8>);

impl Write for FallibleBuffer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.try_reserve(bytes.len())?;
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn check_has_pixels(bitmap: &Bitmap) -> Result<()> {
    let extent = bitmap.extent();
    ensure!(!extent.is_empty(), Empty, "a {extent} bitmap has no pixels to write as a PNG");
    Ok(())
}

/// Compresses row by row, so that a huge picture needs no second copy.
fn write_png(out: &mut dyn Write, bitmap: &Bitmap) -> Result<(), png::EncodingError> {
    const CHUNK_BYTES: usize = 1 << 16;
    let mut encoder = png::Encoder::new(out, bitmap.extent().width, bitmap.extent().height);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::Fast);
    encoder.set_filter(png::Filter::Adaptive);
    let mut file = encoder.write_header()?;
    let mut rows = file.stream_writer_with_size(CHUNK_BYTES)?;
    rows.write_all(bitmap.pixels().as_flattened())?;
    rows.finish()?;
    file.finish()
}

fn write_ppm(out: &mut dyn Write, bitmap: &Bitmap) -> io::Result<()> {
    let Extent { width, height } = bitmap.extent();
    let mut out = BufWriter::new(out);
    write!(out, "P6\n{width} {height}\n255\n")?;
    bitmap.premultiplied().try_for_each(|pixel| out.write_all(&pixel[..3]))?;
    out.flush()
}
