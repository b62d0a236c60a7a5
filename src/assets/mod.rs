//! Files in, plain data out. Nothing here needs a device.
//!
//! Every error names the file at fault and, where one file asks for another, both.

mod picture;

pub use picture::{MAX_IMAGE_PIXELS, MAX_IMAGE_SIDE, decode_image, encode_png, image, save_image};
