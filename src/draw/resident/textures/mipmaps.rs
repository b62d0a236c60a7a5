//! Makes a texture's mip levels.

use crate::Extent;

/// Appends every smaller level to premultiplied `texels`, and returns how many levels there then are.
///
/// Each texel is the mean of the four above it, and an odd last row or column is left out. A texel of level `n` thus
/// covers an aligned square of side 2ⁿ, which is how shaders know which ones lie wholly inside a sheet's frame.
pub(super) fn append_levels(texels: &mut Vec<[u8; 4]>, extent: Extent) -> u32 {
    let levels = extent.width.min(extent.height).ilog2() + 1;
    texels.reserve(texels.len() / 3);
    let mut start = 0;
    for level in 0..levels - 1 {
        let [width, height] = [extent.width, extent.height].map(|side| (side >> level) as usize);
        for y in 0..height / 2 {
            for x in 0..width / 2 {
                let four = [0, 1, width, width + 1].map(|offset| texels[start + 2 * (y * width + x) + offset]);
                let sum = |channel: usize| four.iter().map(|texel| u32::from(texel[channel])).sum::<u32>();
                texels.push(std::array::from_fn(|channel| ((sum(channel) + 2) / 4) as u8));
            }
        }
        start += width * height;
    }
    levels
}
