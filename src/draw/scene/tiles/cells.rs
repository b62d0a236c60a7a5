//! What each cell of a layer holds.

use std::fmt;
use std::ops::BitOr;

use glam::IVec2;

use crate::error::misuse;
use crate::{Error, Rect, Result};

/// What a cell holds: a number in [`MapData::tiles`](super::MapData::tiles), and how that tile is turned.
///
/// The bits are those of a Tiled global id, so `Tile(7) | Tile::FLIP_X` is `Tile(0x8000_0007)`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Tile(pub u32);

impl Tile {
    /// An empty cell.
    pub const NONE: Self = Self(0);
    /// Mirrors left and right.
    pub const FLIP_X: Self = Self(1 << 31);
    /// Mirrors top and bottom.
    pub const FLIP_Y: Self = Self(1 << 30);
    /// Swaps x and y, before the flips. On a hexagonal map it is [`TURN_60`](Self::TURN_60) instead.
    pub const TRANSPOSE: Self = Self(1 << 29);
    /// On a hexagonal map, turns 60° clockwise, after the flips.
    pub const TURN_60: Self = Self::TRANSPOSE;
    /// On a hexagonal map, turns 120° clockwise, after the flips.
    pub const TURN_120: Self = Self(1 << 28);

    /// The tile's number without its flags. 0 is no tile.
    pub const fn number(self) -> u32 {
        self.0 & (Self::TURN_120.0 - 1)
    }

    /// Whether `flag` is set.
    pub const fn has(self, flag: Self) -> bool {
        self.0 & flag.0 != 0
    }
}

impl BitOr for Tile {
    type Output = Self;

    fn bitor(self, flag: Self) -> Self {
        Self(self.0 | flag.0)
    }
}

/// Cells along a side of a chunk. `shaders/sprite/tile_layer.glsl` has the same.
pub(super) const CHUNK: u32 = 32;

/// The cells of one tile layer. Empty stretches take almost no memory.
#[derive(Clone, PartialEq)]
pub struct Cells {
    area: Rect,
    /// The very words that the GPU reads: for each chunk of the area the index of its first cell, or 0 while it is
    /// empty, and then the chunks.
    words: Vec<u32>,
}

impl Cells {
    /// The most cells that a layer's area may span, whether or not they hold tiles.
    pub const MAX_AREA: u64 = 1 << 30;

    /// Empty cells over `area`, which is counted in cells and may start anywhere.
    pub fn new(area: Rect) -> Result<Self> {
        let chunks = u64::from(area.width.div_ceil(CHUNK)) * u64::from(area.height.div_ceil(CHUNK));
        let reach = [area.x.into(), area.y.into(), area.right(), area.bottom()].map(i64::unsigned_abs);
        if chunks > Self::MAX_AREA / u64::from(CHUNK * CHUNK) || reach.iter().any(|&cells| cells > 1 << 24) {
            return Err(Error::Limit(format!(
                "a tile layer of {area} is past the limit of {} cells, each within {} of the origin; split the map",
                Self::MAX_AREA,
                1 << 24
            )));
        }
        Ok(Self { area, words: vec![0; chunks as usize] })
    }

    /// Cells over `area`, each holding `tile(cell)`.
    pub fn from_fn(area: Rect, mut tile: impl FnMut(IVec2) -> Tile) -> Result<Self> {
        let mut cells = Self::new(area)?;
        for y in area.y..area.bottom() as i32 {
            for x in area.x..area.right() as i32 {
                cells.set(IVec2::new(x, y), tile(IVec2::new(x, y)))?;
            }
        }
        Ok(cells)
    }

    /// The cells that can hold a tile.
    pub fn area(&self) -> Rect {
        self.area
    }

    /// What `cell` holds. Outside the area that is [`Tile::NONE`].
    #[inline]
    pub fn get(&self, cell: IVec2) -> Tile {
        match self.locate(cell) {
            Some((chunk, within)) if self.words[chunk] != 0 => Tile(self.words[self.words[chunk] as usize + within]),
            _ => Tile::NONE,
        }
    }

    /// Puts `tile` in `cell`, which must be inside the area.
    #[inline]
    pub fn set(&mut self, cell: IVec2, tile: Tile) -> Result<()> {
        let area = self.area;
        let (chunk, within) =
            self.locate(cell).ok_or_else(|| misuse!(OutOfBounds, "cell {cell} is outside the layer's {area}"))?;
        if self.words[chunk] == 0 {
            if tile.number() == 0 {
                return Ok(());
            }
            self.words[chunk] = self.words.len() as u32;
            self.words.resize(self.words.len() + (CHUNK * CHUNK) as usize, 0);
        }
        let at = self.words[chunk] as usize + within;
        self.words[at] = if tile.number() == 0 { 0 } else { tile.0 };
        Ok(())
    }

    /// Replaces each tile that is not empty with `change(tile)`.
    pub fn replace_tiles(&mut self, mut change: impl FnMut(Tile) -> Tile) {
        let chunks = self.chunk_count();
        for word in self.words[chunks..].iter_mut().filter(|word| **word != 0) {
            let tile = change(Tile(*word));
            *word = if tile.number() == 0 { 0 } else { tile.0 };
        }
    }

    fn chunk_count(&self) -> usize {
        (self.area.width.div_ceil(CHUNK) * self.area.height.div_ceil(CHUNK)) as usize
    }

    /// The index of a cell's chunk, and of the cell within it.
    #[inline]
    fn locate(&self, cell: IVec2) -> Option<(usize, usize)> {
        let (x, y) = (cell.x.wrapping_sub(self.area.x) as u32, cell.y.wrapping_sub(self.area.y) as u32);
        (x < self.area.width && y < self.area.height).then(|| {
            let chunk = y / CHUNK * self.area.width.div_ceil(CHUNK) + x / CHUNK;
            (chunk as usize, (y % CHUNK * CHUNK + x % CHUNK) as usize)
        })
    }

    /// How many words there would be after this [`set`](Self::set).
    pub(super) fn len_after(&self, cell: IVec2, tile: Tile) -> usize {
        let grows = tile.number() != 0 && self.locate(cell).is_some_and(|(chunk, _)| self.words[chunk] == 0);
        self.words.len() + if grows { (CHUNK * CHUNK) as usize } else { 0 }
    }

    /// The indices of the words that say what `cell` holds.
    pub(super) fn words_of(&self, cell: IVec2) -> impl Iterator<Item = usize> {
        let stored = self.locate(cell).filter(|&(chunk, _)| self.words[chunk] != 0);
        stored.into_iter().flat_map(|(chunk, within)| [chunk, self.words[chunk] as usize + within])
    }

    /// Each tile once for every set of flags that it has, and at least one of those whose number is `kinds` or more.
    pub(super) fn distinct(&self, kinds: usize) -> impl Iterator<Item = Tile> {
        let mut seen = vec![0u16; kinds + 1];
        self.words[self.chunk_count()..].iter().map(|&word| Tile(word)).filter(move |tile| {
            let turns = &mut seen[kinds.min(tile.number() as usize)];
            let turn = 1 << (tile.0 >> 28);
            tile.0 != 0 && std::mem::replace(turns, *turns | turn) & turn == 0
        })
    }

    /// The memory that it takes, here and again on the GPU. Chunks of 32×32 empty cells take next to none.
    pub fn bytes(&self) -> u64 {
        size_of_val(self.words()) as u64
    }

    pub(super) fn words(&self) -> &[u32] {
        &self.words
    }
}

impl fmt::Debug for Cells {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Cells({})", self.area)
    }
}

#[cfg(test)]
mod tests {
    use glam::ivec2;

    use super::*;
    use crate::Misuse;

    #[test]
    fn far_apart_tiles_cost_two_chunks() {
        let mut cells = Cells::new(Rect::new(-5, -5, 20_010, 20_010)).unwrap();
        let empty = cells.words().len();
        cells.set(ivec2(-5, -5), Tile(1)).unwrap();
        cells.set(ivec2(20_004, 20_004), Tile(2) | Tile::FLIP_X).unwrap();
        cells.set(ivec2(900, 900), Tile::NONE).unwrap();
        assert_eq!(cells.words().len() - empty, 2 * 32 * 32);
        let read = [ivec2(-5, -5), ivec2(-4, -5), ivec2(20_004, 20_004), ivec2(-6, 0)].map(|cell| cells.get(cell));
        assert_eq!(read, [Tile(1), Tile::NONE, Tile(0x8000_0002), Tile::NONE]);
        assert_eq!(cells.set(ivec2(20_005, 0), Tile(1)).unwrap_err().misuse(), Some(Misuse::OutOfBounds));
        assert!(matches!(Cells::new(Rect::new(0, 0, u32::MAX, u32::MAX)), Err(Error::Limit(_))));
    }
}
