//! A check that the peers draw the same thing.

use std::fs;
use std::io::Cursor;
use std::path::Path;

use anyhow::{Context, Result, ensure};

fn load(path: &Path) -> Result<Vec<[u8; 3]>> {
    let file = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let mut reader = png::Decoder::new(Cursor::new(file)).read_info()?;
    let mut bytes = vec![0; reader.output_buffer_size().context("the picture is too large")?];
    let channels = reader.next_frame(&mut bytes)?.color_type.samples();
    ensure!(channels >= 3, "{} is not in colour", path.display());
    Ok(bytes.chunks_exact(channels).map(|pixel| [pixel[0], pixel[1], pixel[2]]).collect())
}

/// The mean over the pixels of the largest difference in a channel, and the share of pixels where that is plain to see.
pub fn difference(a: &Path, b: &Path) -> Result<String> {
    let (a, b) = (load(a)?, load(b)?);
    ensure!(a.len() == b.len(), "the pictures differ in size");
    let gaps = a.iter().zip(&b).map(|(a, b)| (0..3).map(|c| a[c].abs_diff(b[c])).fold(0, u8::max));
    let mean = gaps.clone().map(f64::from).sum::<f64>() / a.len() as f64;
    let share = gaps.filter(|&gap| gap > 8).count() as f64 / a.len() as f64;
    Ok(format!("{mean:.2}, {:.2}%", share * 100.0))
}
