//! A blit: all that one tile needs of a sprite that is drawn texel for pixel, in a single load.

use glam::{BVec2, IVec2};

use super::cover::TILE;
use crate::draw::compositor::record::Record;
use crate::draw::sprite::{pack_pair, unpack_pair};

/// The blit for the tile at `corner`, from the `words` that start with an unscaled record. Its own words are:
///
/// 1. from the lowest bit: 8 bits for the columns that it covers, 8 for the rows, the record's flags where that has
///    them, and in the top 2 the layer;
/// 2. the texel that would fall on the tile's first pixel, plus a tile each way so that it is never negative;
/// 3. the tint;
/// 4. the id.
#[inline]
pub(super) fn blit_of(words: &[[u32; 4]], corner: IVec2) -> [u32; 4] {
    let [first_pixel, size, source, flags] = words[0];
    let [_, tint, id, _] = words[1];
    let start = unpack_pair(first_pixel).as_ivec2() - corner;
    let size = unpack_pair(size).as_ivec2();
    let lines = |start: i32, size: i32| (1 << (start + size).min(TILE)) - (1_u32 << start.max(0));
    let coverage = lines(start.x, size.x) | (lines(start.y, size.y) << 8);
    let flip = BVec2::new(flags & Record::FLIP_X != 0, flags & Record::FLIP_Y != 0);
    let texel = unpack_pair(source).wrapping_add_signed(IVec2::select(flip, size - 1 + start, -start) + TILE);
    [coverage | (flags & 0xffff_0000) | (flags << 30), pack_pair(texel), tint, id]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_has_the_covered_lines_and_the_first_pixels_texel() {
        // Five by twenty pixels from (14, 3), with the texels from (100, 200) of layer 2.
        let record =
            |flags: u32| [[pack_pair([14, 3]), pack_pair([5, 20]), pack_pair([100, 200]), flags | 2], [0, 7, 9, 0]];
        let corner = IVec2::new(16, 0);
        assert_eq!(blit_of(&record(0), corner), [0x8000_f807, pack_pair([102 + 8, 197 + 8]), 7, 9]);
        let flipped = blit_of(&record(Record::FLIP_Y), corner);
        assert_eq!(flipped, [0x8000_f807 | Record::FLIP_Y, pack_pair([102 + 8, 222 + 8]), 7, 9]);
    }
}
