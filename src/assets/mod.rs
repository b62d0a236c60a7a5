//! Files in, plain data out. No reader needs a device, and [`Reloadable`] runs one again when its files are saved.
//!
//! Every error names the file at fault and, where one file asks for another, both.

mod aseprite;
#[cfg(feature = "text")]
mod bitmap_font;
mod encode;
pub(crate) mod file;
mod kind;
mod ktx;
mod ldtk;
mod map;
mod map_limits;
pub(crate) mod output;
mod picture;
mod pixels;
mod reload;
#[cfg(test)]
mod scratch;
mod sheet;
mod signature;
mod tiled;

#[cfg(feature = "text")]
pub use self::bitmap_font::{decode_bitmap_font, font};
pub use self::encode::{encode_png, save_image};
pub use self::file::MAX_FILE_BYTES;
pub use self::kind::{FileKind, file_kind, is_tiled_json};
pub use self::ktx::{Ktx2, MAX_KTX2_BYTES, decode_ktx2, ktx2};
pub use self::ldtk::{LdtkLevel, LdtkProject, ldtk_map};
pub use self::map::map;
pub use self::map_limits::{MAX_MAP_CELLS, MAX_MAP_TILES};
pub use self::picture::{decode_image, image};
pub use self::pixels::{MAX_IMAGE_PIXELS, MAX_IMAGE_SIDE};
pub use self::reload::{HoldsTextures, Reloadable};
pub use self::sheet::sheet;
pub use self::tiled::{tiled_map, tiled_world, tiled_world_maps};
