//! Makes a texture's mip levels.

use crate::Extent;

/// Appends every smaller level to premultiplied `texels`, and returns how many levels there then are.
///
/// Each texel is the mean of the four above it, and an odd last row or column is left out. A texel of level `n` thus
/// covers an aligned square of side 2ⁿ, which is how shaders know which ones lie wholly inside a sheet's frame.
pub(super) fn append_levels(texels: &mut Vec<[u8; 4]>, extent: Extent) -> u32 {
    let (mut start, mut width, mut height, mut levels) = (0, extent.width as usize, extent.height as usize, 1);
    texels.reserve(texels.len() / 3 + width + height);
    while width.min(height) > 1 {
        for y in 0..height / 2 {
            for x in 0..width / 2 {
                let four = [0, 1, width, width + 1].map(|offset| texels[start + 2 * (y * width + x) + offset]);
                let mean =
                    |channel: usize| ((four.iter().map(|texel| u32::from(texel[channel])).sum::<u32>() + 2) / 4) as u8;
                texels.push(std::array::from_fn(mean));
            }
        }
        (start, width, height, levels) = (start + width * height, width / 2, height / 2, levels + 1);
    }
    levels
}
