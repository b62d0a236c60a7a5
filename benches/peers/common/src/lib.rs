//! What the Rust peers share: the command line, the timing loop, the scene format and the pass benchmarks.

mod passes;
mod scene;
mod timing;

use std::fs::File;
use std::path::Path;

pub use passes::PassBenchmark;
pub use scene::{Motion, Scene, Sprite, on_screen};
pub use timing::{Args, measure};

/// Saves RGBA8 rows, which may be padded, without their alpha.
pub fn save_png(path: &Path, width: u32, height: u32, rows: &[u8]) {
    let tight: Vec<u8> = rows
        .chunks_exact(rows.len() / height as usize)
        .flat_map(|row| row.chunks_exact(4).take(width as usize))
        .flat_map(|pixel| [pixel[0], pixel[1], pixel[2]])
        .collect();
    let mut encoder = png::Encoder::new(File::create(path).expect("create the PNG"), width, height);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    encoder.write_header().and_then(|mut w| w.write_image_data(&tight)).expect("write the PNG");
}
