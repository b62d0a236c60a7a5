//! Files in, plain data out. Nothing here needs a device.
//!
//! Every error names the file at fault and, where one file asks for another, both.

mod encode;
pub(crate) mod file;
mod ktx;
pub(crate) mod output;
mod picture;
#[cfg(test)]
mod scratch;
mod sheet;
mod tiled;

pub use self::encode::{encode_png, save_image};
pub use self::file::MAX_FILE_BYTES;
pub use self::ktx::{Ktx2, MAX_KTX2_BYTES, decode_ktx2, ktx2};
pub use self::picture::{MAX_IMAGE_PIXELS, MAX_IMAGE_SIDE, decode_image, image};
pub use self::sheet::sheet;
pub use self::tiled::{MAX_MAP_CELLS, MAX_MAP_TILES, is_tiled_json, tiled_map};

/// Reads a TrueType or OpenType font, or the first in a collection.
#[cfg(feature = "text")]
pub fn font(path: impl AsRef<std::path::Path>) -> crate::Result<crate::draw::Font> {
    let path = path.as_ref();
    crate::draw::Font::from_bytes(path, file::read(path).map_err(|problem| crate::Error::file(path, problem))?)
}
