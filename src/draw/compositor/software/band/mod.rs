//! Lists, for each tile in a band of the target, the sprites that can be seen in it.

mod levels;
mod visit;

use std::ops::Range;

use glam::{IVec2, IVec4};

use super::alpha_table::AlphaTable;
use super::blit::blit_of;
use super::class::Class;
use super::cover::TILE;
use super::place::Placed;
use super::repeat;
use crate::draw::compositor::record::Record;
use crate::draw::sprite::pack_pair;
use crate::{Extent, Rect};

/// The rows of tiles in a band. There are eight, so one byte tells which tiles of a column are open.
const ROWS: usize = 8;
/// The height of a band, in pixels.
pub(super) const HEIGHT: i32 = ROWS as i32 * TILE;

/// Marks a hit that stands for the end of a list. Its other bits are an index of the ended lists.
const ENDS_LIST: u32 = 1 << 31;

/// A sprite of a batch, or a whole tile layer or group.
#[derive(Clone, Copy)]
pub(super) struct Part {
    pub item: u32,
    pub index: u32,
}

/// A part that is rasterised within one band.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Rasterised {
    pub level: u32,
    pub item: u32,
    pub index: u32,
    /// The first column of pixels that it may change, and one past the last.
    pub columns: [u16; 2],
}

/// What one tile has so far.
#[derive(Clone, Copy, Default)]
struct Tally {
    sprites: u32,
    class: Class,
}

/// Where one tile's list is, counted from the start of the band's own lists or blits.
#[derive(Clone, Copy)]
pub(super) struct Head {
    pub first_pixel: u32,
    pub start: u32,
    pub end: u32,
    pub class: Class,
}

/// Sprites come from front to back. A tile closes when one of them occludes all of it, and then takes no more.
#[derive(Default)]
pub(super) struct Band {
    pub top: i32,
    /// The target's right and bottom edges.
    limit: IVec2,
    /// For each column, a bit for each tile that is open.
    open: Vec<u8>,
    open_tiles: u32,
    /// Column by column.
    tallies: Vec<Tally>,
    /// The columns from the first to the last that any sprite reached. A nearly empty band costs only these.
    reached: Option<Range<usize>>,
    /// A tile and a record, in the order found.
    hits: Vec<(u32, u32)>,
    /// How many of those are of unscaled sprites, and so may become blits.
    unscaled_hits: usize,
    /// The level of each tile's next list, or none until a sprite is rasterised.
    levels: Vec<u32>,
    /// The lists that a rasterised sprite has ended: each one's tile, level and tally.
    ended: Vec<(u32, u32, Tally)>,
    /// Whether any tile's level is so high that sprites may join the rasterised ones.
    is_deep: bool,
    /// How many more sprites may be rasterised though they could be composited.
    may_join: u8,
    pub rasterised: Vec<Rasterised>,
    /// The length of the longest list.
    pub longest: u32,
    pub records: Vec<[u32; 4]>,
    /// These are filled by [`finish`](Self::finish).
    pub blits: Vec<[u32; 4]>,
    pub lists: Vec<u32>,
    /// Those of the lists that have nothing behind them.
    pub heads: Vec<Head>,
    /// Those of the ended lists, with their levels.
    pub upper_heads: Vec<(u32, Head)>,
}

impl Band {
    /// Only the tiles that touch `room` start out open.
    pub fn reset(&mut self, top: i32, target: Extent, room: Rect) {
        self.top = top;
        self.limit = IVec2::new(target.width as i32, target.height as i32);
        let columns = target.width.div_ceil(TILE as u32);
        let room = if room.is_empty() { IVec4::ZERO } else { room.edges() };
        let rows = self.rows(room);
        self.open.clear();
        // `is_open` reads eight columns at a time.
        self.open.resize(columns as usize + 8, 0);
        self.open[columns_of(room)].fill(rows);
        self.open_tiles = columns_of(room).len() as u32 * rows.count_ones();
        if let Some(reached) = self.reached.take() {
            self.tallies[reached.start * ROWS..reached.end * ROWS].fill(Tally::default());
        }
        self.tallies.resize(columns as usize * ROWS, Tally::default());
        self.hits.clear();
        self.unscaled_hits = 0;
        self.longest = 0;
        self.records.clear();
        self.blits.clear();
        self.lists.clear();
        self.heads.clear();
        self.upper_heads.clear();
        self.levels.clear();
        self.ended.clear();
        self.is_deep = false;
        self.may_join = 0;
        self.rasterised.clear();
    }

    pub fn is_closed(&self) -> bool {
        self.open_tiles == 0
    }

    /// The most bytes that it can need in one buffer.
    pub fn bytes(&self) -> usize {
        ((self.records.len() + self.unscaled_hits) * size_of::<[u32; 4]>()).max(self.hits.len() * size_of::<u32>())
    }

    fn pixel_rows(&self) -> Range<i32> {
        self.top..self.top + HEIGHT
    }

    /// A bit for each row of tiles that `bounds` reach.
    #[inline]
    fn rows(&self, bounds: IVec4) -> u8 {
        let [top, bottom] = [bounds.y, bounds.w + TILE - 1].map(|y| (y - self.top).clamp(0, HEIGHT) / TILE);
        ((1_u32 << bottom) - (1 << top)) as u8
    }

    /// Whether any tile within `bounds` is open. This is all that an occluded sprite costs.
    #[inline]
    pub fn is_open(&self, bounds: IVec4) -> bool {
        let [first, last] = [bounds.x, bounds.z - 1].map(|x| x as usize / TILE as usize);
        let rows = self.rows(bounds);
        match self.open[first..].first_chunk() {
            Some(&columns) if last - first < 8 => {
                let open = u64::from_le_bytes(columns) & u64::from_le_bytes([rows; 8]);
                let columns_past_last = first + 7 - last;
                open << (8 * columns_past_last) != 0
            }
            _ => self.open[first..=last].iter().fold(0, |all, column| all | column) & rows != 0,
        }
    }

    /// Adds a sprite behind those so far. With `keep_clear`, it is listed even where its texels are all transparent.
    #[inline]
    pub fn add(&mut self, sprite: &Placed<'_>, part: Part, keep_clear: bool) {
        if self.may_join > 0 && self.joins_rasterised(sprite, part) {
            return;
        }
        match sprite.alpha_table {
            Some(table) if sprite.is_cut_into_pieces() => self.add_pieces(sprite, table, keep_clear),
            _ => self.list(sprite, keep_clear),
        }
    }

    /// Closes the tiles in which a sprite that is rasterised is opaque.
    pub fn occlude(&mut self, sprite: &Placed<'_>) {
        match sprite.alpha_table {
            Some(table) if sprite.is_cut_into_pieces() => {
                repeat::pieces(*sprite, table, self.pixel_rows())
                    .for_each(|piece| self.visit_covered::<false>(&piece, false));
            }
            _ => self.visit_covered::<false>(sprite, false),
        }
    }

    #[cold]
    fn add_pieces(&mut self, sprite: &Placed<'_>, table: &AlphaTable, keep_clear: bool) {
        repeat::pieces(*sprite, table, self.pixel_rows()).for_each(|piece| self.list(&piece, keep_clear));
    }

    #[inline]
    fn list(&mut self, sprite: &Placed<'_>, keep_clear: bool) {
        let record = &sprite.record;
        let earlier_hits = self.hits.len();
        self.visit_covered::<true>(sprite, keep_clear);
        if record.has(Record::UNSCALED) {
            self.unscaled_hits += self.hits.len() - earlier_hits;
        }
        if let (Some(&(first, _)), Some(&(last, _))) = (self.hits.get(earlier_hits), self.hits.last()) {
            let columns = first as usize / ROWS..last as usize / ROWS + 1;
            let reached = self.reached.get_or_insert(columns.clone());
            *reached = reached.start.min(columns.start)..reached.end.max(columns.end);
            let words: &[[u32; 4]; 4] = bytemuck::cast_ref(record);
            self.records.extend_from_slice(&words[..2]);
            if !record.has(Record::UNSCALED) {
                self.records.extend_from_slice(&words[2..]);
            }
            if record.has(Record::REPEATING) {
                self.records.push([sprite.first_texel.x, sprite.first_texel.y, 0, 0]);
            }
        }
    }

    /// Sorts the hits into a list for each tile, by counting.
    ///
    /// Where all of a tile's sprites are unscaled, its list holds their blits and not their numbers. The shader then
    /// reads straight through memory, and saves a load that would mostly miss the cache.
    pub fn finish(&mut self) {
        let Some(reached) = self.reached.clone() else { return };
        let corner = |tile: usize| IVec2::new((tile / ROWS) as i32 * TILE, self.top + (tile % ROWS) as i32 * TILE);
        let mut blits = 0;
        let mut listed = 0;
        // From here on, a tally is one past where its next entry goes. The lists are filled from their ends.
        let mut head_of = |tile: usize, tally: &mut Tally| {
            let end = if tally.class.contains(Class::SCALED) { &mut listed } else { &mut blits };
            let start = *end;
            *end += tally.sprites;
            tally.sprites = *end;
            Head { first_pixel: pack_pair(corner(tile).as_uvec2()), start, end: *end, class: tally.class }
        };
        for tile in (0..ROWS).flat_map(|row| reached.clone().map(move |column| column * ROWS + row)) {
            if self.tallies[tile].sprites > 0 {
                self.heads.push(head_of(tile, &mut self.tallies[tile]));
            }
        }
        for (tile, level, tally) in &mut self.ended {
            self.upper_heads.push((*level, head_of(*tile as usize, tally)));
        }
        self.blits.resize(blits as usize, [0; 4]);
        self.lists.resize(listed as usize, 0);
        for &(tile, record) in self.hits.iter().rev() {
            let tally = &mut self.tallies[tile as usize];
            if record & ENDS_LIST != 0 {
                *tally = self.ended[(record - ENDS_LIST) as usize].2;
                continue;
            }
            tally.sprites -= 1;
            let next = tally.sprites as usize;
            match tally.class.contains(Class::SCALED) {
                true => self.lists[next] = record,
                false => self.blits[next] = blit_of(&self.records[record as usize..], corner(tile as usize)),
            }
        }
        if self.lists.is_empty() {
            self.records.clear();
        }
    }
}

/// The columns of tiles that `bounds` reach.
fn columns_of(bounds: IVec4) -> Range<usize> {
    bounds.x as usize / TILE as usize..(bounds.z as usize).div_ceil(TILE as usize)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::draw::compositor::software::alpha_table::AlphaTables;
    use crate::draw::compositor::software::place::Placer;
    use crate::draw::resident::LiveTexture;
    use crate::draw::sprite::{Camera, Features, Sprite, Texture, View, unpack_pair};

    const TARGET: Extent = Extent::new(400, 20);
    /// Its left half is opaque, and its right half clear.
    const HALF: Texture = Texture::new(1, 1, false, Extent::new(16, 8), Features::NEAREST);

    /// The first pixel of each tile that has a list, and the ids on that. The sprites are given from the front.
    fn lists_of(sprites: &[Sprite], keep_clear: bool) -> Vec<([u32; 2], Vec<u32>)> {
        let alphas: Vec<u8> = (0..128).map(|at| if at % 16 < 8 { 255 } else { 0 }).collect();
        let tables = AlphaTables::of(&LiveTexture::in_atlas(Rect::new(0, 0, 16, 8), &alphas));
        let placer = Placer::new(&View::new(&Camera::default(), None, None, TARGET).unwrap(), 0, &[]);
        let mut band = Band::default();
        band.reset(0, TARGET, TARGET.rect());
        for placed in sprites.iter().filter_map(|sprite| placer.place(&sprite.pack().0, &tables)) {
            band.add(&placed, Part { item: 0, index: 0 }, keep_clear);
        }
        band.finish();
        let id = |head: &Head, at: u32| match head.class.contains(Class::SCALED) {
            true => band.records[band.lists[at as usize] as usize + 1][2],
            false => band.blits[at as usize][3],
        };
        let list = |head: &Head| (head.start..head.end).map(|at| id(head, at)).collect();
        band.heads.iter().map(|head| (unpack_pair(head.first_pixel).into(), list(head))).collect()
    }

    #[test]
    fn an_opaque_sprite_closes_the_tiles_that_it_spans_and_a_clear_one_is_not_listed() {
        let half = Sprite::new(&HALF);
        let stack = [half.at([4.0, 0.0]).id(1), half.id(2), half.id(3), half.flip(true, false).id(4)];
        assert_eq!(lists_of(&stack, false), [([0, 0], vec![1, 2]), ([8, 0], vec![1, 4])]);
        assert_eq!(lists_of(&stack[1..3], true), [([0, 0], vec![2]), ([8, 0], vec![2, 3])]);
    }

    #[test]
    fn a_sprite_that_lets_anything_through_closes_nothing() {
        let half = Sprite::new(&HALF).id(1);
        for front in [half.tint([255, 255, 255, 254]), half.pick_through(), half.blend(crate::draw::BlendMode::Add)] {
            assert_eq!(lists_of(&[front, half.id(2)], false), [([0, 0], vec![1, 2])]);
        }
    }

    #[test]
    fn a_slanting_line_is_listed_along_its_length_and_not_across_its_bounds() {
        let lists = lists_of(&[Sprite::line([0.0, 2.0], [400.0, 18.0], 1.0).id(1)], false);
        let has = |pixel: [u32; 2]| lists.iter().any(|(first, _)| *first == pixel.map(|at| at / 8 * 8));
        assert!((0..400).all(|x| has([x, 2 + x / 25])));
        assert!(lists.len() < 90, "{} of 150 tiles", lists.len());
    }
}
