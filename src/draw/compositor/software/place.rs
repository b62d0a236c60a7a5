//! Places a sprite on the target, as shaders/sprite/place.glsl does. That file explains the rule.
//!
//! Every operation on a float here is the shader's own, in the same order, and a test holds the two equal to the bit.

use glam::{BVec2, IVec2, IVec4, UVec2, Vec2, Vec2Swizzles, Vec4, Vec4Swizzles};

use super::alpha_table::{AlphaTable, AlphaTables};
use super::class::Class;
use crate::draw::compositor::record::Record;
use crate::draw::sprite::{BlendMode, Features, Instance, Shape, View, pack_pair, square_off, unpack_pair};

/// A texture that repeats more often than every so many texels is not cut into pieces.
const SHORTEST_PIECE: u32 = 32;

const SAMPLE_BIAS: f32 = 1.0 / 2048.0;
const SCALE_TOLERANCE: f32 = 1.0 / 2_097_152.0;
const LARGEST_SNAPPED: f32 = 262_144.0;
const SLANT_MARGIN: f32 = 0.25;
const BOX_MARGIN: f32 = 0.5 - 1.0 / 1024.0;
/// Adding this rounds a float of up to 2²² to the nearest whole number, which is then in its low bits. Without SSE4.1,
/// that is several times as fast as any other way.
const ROUNDER: f32 = 12_582_912.0;

/// A record, and what the binner must know besides.
#[derive(Clone, Copy)]
pub(in crate::draw::compositor) struct Placed<'a> {
    pub record: Record,
    /// Left, top, right and bottom.
    pub bounds: IVec4,
    pub class: Class,
    /// Whether its opaque texels occlude both the colours and the ids behind them.
    pub occludes: bool,
    /// A box has none.
    pub alpha_table: Option<&'a AlphaTable>,
    /// Where in its period the source of a [repeating](Record::REPEATING) record starts.
    pub first_texel: UVec2,
}

impl Placed<'_> {
    /// Whether it is unscaled and repeats, and so is drawn as its [pieces](super::repeat::pieces).
    #[inline]
    pub fn is_cut_into_pieces(&self) -> bool {
        const BOTH: u32 = Record::UNSCALED | Record::REPEATING;
        self.record.flags & BOTH == BOTH
    }
}

/// The outline of a sprite, in pixels.
struct Footprint {
    edges: Vec4,
    center: Vec2,
    turn: Vec2,
    upright: bool,
    /// Along each of its own axes, the whole number of pixels to a texel if it was snapped, and otherwise 0.
    snapped_scale: Vec2,
}

/// A view, ready to place many sprites.
#[derive(Clone, Copy)]
pub(in crate::draw::compositor) struct Placer<'f> {
    /// See [`Item::first_finish`](crate::draw::list::Item::first_finish).
    first_finish: u32,
    /// The features of each finish of the list.
    finishes: &'f [Features],
    turn: Vec2,
    is_turned: bool,
    anchor: Vec2,
    /// The view's offset, twice.
    offset: Vec4,
    zoom: f32,
    snaps: bool,
    /// The clip's left and top, twice, and its right and bottom, twice.
    least: Vec4,
    greatest: Vec4,
}

impl<'f> Placer<'f> {
    pub fn new(view: &View, first_finish: u32, finishes: &'f [Features]) -> Self {
        let View { turn, anchor, zoom, offset, snaps, .. } = *view;
        let clip = view.clip_edges();
        let is_turned = view.is_turned();
        Self {
            first_finish,
            finishes,
            turn,
            is_turned,
            anchor,
            offset: offset.xyxy(),
            zoom,
            snaps,
            least: clip.xyxy(),
            greatest: clip.zwzw(),
        }
    }

    /// Pixels that hold the sprite, found quickly. They are mostly its very own if it is an upright quad.
    #[inline]
    pub fn rough_bounds(&self, sprite: &Instance) -> IVec4 {
        /// More than rounding can move the far edge of a snapped sprite.
        const MARGIN: Vec4 = Vec4::new(-1.0 / 16.0, -1.0 / 16.0, 1.0 / 16.0, 1.0 / 16.0);
        let center = sprite.center - self.anchor;
        let half_size = sprite.size.abs() * 0.5;
        let edges = match self.is_plain(sprite) {
            true => self.edges_around(center, half_size),
            false => self.edges_around(self.turn.rotate(center), Vec2::splat(half_size.length())) + MARGIN * 32.0,
        };
        to_integers(self.clipped(edges + MARGIN))
    }

    /// Pixels that hold any kind of sprite, and a margin of so many around it.
    #[inline]
    pub fn rough_bounds_of_any(&self, sprite: &Instance, margin: f32) -> IVec4 {
        if !sprite.is_triangle() && margin == 0.0 {
            return self.rough_bounds(sprite);
        }
        let [least, greatest] = sprite.bounds().map(|corner| corner - self.anchor);
        let half_size = (greatest - least) * 0.5;
        let reach = self.turn.x.abs() * half_size + self.turn.y.abs() * half_size.yx();
        // Far from the anchor, the sum of two corners is coarse.
        let margin = margin + 2.0 + least.abs().max(greatest.abs()).max_element() * self.zoom * (4.0 * f32::EPSILON);
        let edges = self.edges_around(self.turn.rotate((least + greatest) * 0.5), reach);
        to_integers(self.clipped(edges + Vec4::new(-margin, -margin, margin, margin)))
    }

    /// `None` if the sprite cannot be seen.
    #[inline]
    pub fn place<'a>(&self, sprite: &Instance, tables: &'a AlphaTables) -> Option<Placed<'a>> {
        let table = if sprite.shape() == Shape::Box { None } else { Some(tables.get(sprite.key)?) };
        let normal = sprite.blend() == BlendMode::Normal;
        let flags = (sprite.key & Record::FROM_KEY) | table.map_or(Record::BOX, |table| table.flags);
        let mut placed = Placed {
            record: Record { flags, tint: sprite.tint, id: sprite.id, scroll: sprite.depth, ..Record::default() },
            bounds: IVec4::ZERO,
            class: table.map_or(Class::BOXES, |table| table.class)
                | if normal { Class::empty() } else { Class::BLENDS },
            occludes: normal && sprite.tint[3] == 255 && !sprite.has(Instance::PICK_THROUGH),
            alpha_table: table,
            first_texel: UVec2::ZERO,
        };
        let needs_points = sprite.finish().is_some_and(|number| self.add_finish(sprite, number, &mut placed));
        if needs_points || !table.is_some_and(|table| self.place_unscaled(sprite, table, &mut placed)) {
            self.place_scaled(sprite, &mut placed)?;
        }
        let size = placed.bounds.zw() - placed.bounds.xy();
        placed.record.first_pixel = pack_pair(placed.bounds.xy().as_uvec2());
        placed.record.size = pack_pair(size.as_uvec2());
        size.cmpgt(IVec2::ZERO).all().then_some(placed)
    }

    /// Returns whether the finish must know where on the sprite each pixel is, as a gradient does.
    #[inline]
    fn add_finish(&self, sprite: &Instance, own_number: u32, placed: &mut Placed<'_>) -> bool {
        let number = self.first_finish + own_number;
        let features = self.finishes[number as usize];
        placed.record.tint = sprite.with_finish(number).tint;
        placed.class |= Class::of_finish(features);
        placed.occludes &= !features.contains(Features::TRANSLUCENT);
        features.contains(Features::GRADIENT_FILLS)
    }

    #[inline]
    fn is_plain(&self, sprite: &Instance) -> bool {
        !self.is_turned && sprite.rotation == 0.0 && sprite.shape() == Shape::Quad
    }

    /// The edges, in pixels, of a rectangle whose centre is given along the target's axes from the anchor.
    #[inline]
    fn edges_around(&self, center: Vec2, reach: Vec2) -> Vec4 {
        Vec4::from((center - reach, center + reach)) * self.zoom + self.offset
    }

    /// NaN comes out as an edge of the clip.
    #[inline]
    fn clipped(&self, edges: Vec4) -> Vec4 {
        edges.max(self.least).min(self.greatest)
    }

    /// A short cut for a sprite each of whose pixels is exactly one texel. It returns false for any other.
    #[inline]
    fn place_unscaled(&self, sprite: &Instance, table: &AlphaTable, placed: &mut Placed<'_>) -> bool {
        let repeats = placed.record.has(Record::REPEATING);
        let from = unpack_pair(sprite.source[0]);
        let size = sprite.source_size(repeats);
        let same_size = sprite.size.abs() * self.zoom == size.as_vec2();
        if !same_size || !self.is_plain(sprite) || sprite.has(Instance::TRANSPOSED) {
            return false;
        }
        let corner = self.edges_around(sprite.center - self.anchor, sprite.size.abs() * 0.5).xyxy();
        let first = first_pixels_from(corner);
        let between_texels = table.flags & Record::NEAREST == 0 && first != corner;
        let fits = match repeats {
            true => is_cut_exactly(sprite, table, size),
            false => (from + size).cmple(table.extent).all(),
        };
        if between_texels || !fits {
            return false;
        }
        let whole = first + Vec4::from((Vec2::ZERO, size.as_vec2()));
        let bounds = self.clipped(whole);
        placed.bounds = to_integers(bounds);
        let flip = sprite.size.cmplt(Vec2::ZERO);
        let clipped_off = to_integers((bounds - whole).abs());
        let record = &mut placed.record;
        let skipped = IVec2::select(flip, clipped_off.zw(), clipped_off.xy());
        record.source = pack_pair((table.origin + from).wrapping_add_signed(skipped));
        if repeats {
            let scroll = (sprite.scroll() + 0.5).as_uvec2();
            placed.first_texel = (from + scroll).wrapping_add_signed(skipped) % table.extent;
        }
        record.source_size = pack_pair((placed.bounds.zw() - placed.bounds.xy()).as_uvec2());
        record.flags |= Record::UNSCALED | Record::UPRIGHT | Record::NEAREST | (flip.bitmask() * Record::FLIP_X);
        true
    }

    fn place_scaled(&self, sprite: &Instance, placed: &mut Placed<'_>) -> Option<()> {
        let pixels = sprite.size * self.zoom;
        if !sprite.is_drawable() || pixels.abs().min_element() < 1e-6 {
            return None;
        }
        let record = &mut placed.record;
        let nearest = record.has(Record::NEAREST);
        let repeats = record.has(Record::REPEATING);
        let from = unpack_pair(sprite.source[0]);
        let size = sprite.source_size(repeats).max(UVec2::ONE);
        let across = |v: Vec2| if sprite.has(Instance::TRANSPOSED) { v.yx() } else { v };
        let texels = across(size.as_vec2());

        let mut footprint = self.footprint_of(sprite);
        if nearest && footprint.upright {
            footprint.snap_to_pixels(pixels.abs(), texels);
        }
        let is_snapped_box = self.snaps && placed.alpha_table.is_none() && footprint.upright && has_flat_sides(sprite);
        if is_snapped_box {
            footprint.snap_box();
        }
        let turn = footprint.turn;
        let of_box = if placed.alpha_table.is_none() { BOX_MARGIN * (turn.x.abs() + turn.y.abs()) } else { 0.0 };
        let margin = of_box + if footprint.upright { 0.0 } else { SLANT_MARGIN };
        let bounds = self.clipped(first_pixels_from(footprint.edges + Vec4::new(-margin, -margin, margin, margin)));
        placed.bounds = to_integers(bounds);
        record.flags |= if footprint.upright { Record::UPRIGHT } else { 0 };

        let mut steps = [Vec2::new(turn.x, -turn.y), turn.yx()];
        if let Some(table) = placed.alpha_table {
            let first = from.min(table.extent - 1);
            record.source = pack_pair(table.origin + first);
            record.source_size = pack_pair(size.min(table.extent - first));
            if repeats {
                record.source = pack_pair(table.origin);
                record.source_size = pack_pair(table.extent);
                record.scroll = scroll_of(sprite, across(footprint.snapped_scale));
                placed.first_texel = from % table.extent;
                placed.class |= Class::WRAPS;
            }
            record.half_size = size.as_vec2() * 0.5;
            let scale = texels * pixels.recip();
            steps = steps.map(|step| across(step * scale));
            placed.class |= if nearest { Class::SCALED } else { Class::LINEAR };
        } else {
            record.half_size = pixels.abs() * 0.5;
            let [radius, mut stroke] = [sprite.extra, sprite.source[0]].map(|bits| f32::from_bits(bits) * self.zoom);
            if is_snapped_box {
                let size = footprint.edges.zw() - footprint.edges.xy();
                record.half_size = 0.5 * if turn.x == 0.0 { size.yx() } else { size };
                stroke = if stroke > 0.0 { stroke.round_ties_even().max(1.0) } else { stroke };
            }
            record.source = radius.clamp(0.0, record.half_size.min_element()).to_bits();
            record.source_size = stroke.to_bits();
        }
        [record.along_x, record.along_y] = steps;
        let first = (bounds.xy() - footprint.center) + if nearest { 0.5 + SAMPLE_BIAS } else { 0.5 };
        record.first_point = record.along_x * first.x + record.along_y * first.y;
        Some(())
    }

    #[inline]
    fn footprint_of(&self, sprite: &Instance) -> Footprint {
        let turn =
            if sprite.rotation == 0.0 { self.turn } else { square_off(rotate(turn_by(sprite.rotation), self.turn)) };
        let center = rotate(sprite.center - self.anchor, self.turn);
        let half_size = sprite.size.abs() * 0.5;
        let reach = turn.x.abs() * half_size + turn.y.abs() * half_size.yx();
        Footprint {
            edges: self.edges_around(center, reach),
            center: center * self.zoom + self.offset.xy(),
            turn,
            upright: turn.x == 0.0 || turn.y == 0.0,
            snapped_scale: Vec2::ZERO,
        }
    }
}

impl Footprint {
    fn snap_box(&mut self) {
        self.edges = first_pixels_from(self.edges);
        self.center = 0.5 * (self.edges.xy() + self.edges.zw());
    }

    #[inline]
    fn snap_to_pixels(&mut self, pixels: Vec2, texels: Vec2) {
        // A scale too large to round in this way is too large to snap.
        let scale = (pixels * texels.recip() + ROUNDER) - ROUNDER;
        let mut size = scale * texels;
        let mut whole = (pixels - size).abs().cmplt(size * SCALE_TOLERANCE) & size.cmple(Vec2::splat(LARGEST_SNAPPED));
        if !whole.any() {
            return;
        }
        self.snapped_scale = Vec2::select(whole, scale, Vec2::ZERO);
        if self.turn.x == 0.0 {
            size = size.yx();
            whole = BVec2::new(whole.y, whole.x);
        }
        let first = first_pixels_from(self.edges).xy();
        let least = Vec2::select(whole, first, self.edges.xy());
        let greatest = Vec2::select(whole, first + size, self.edges.zw());
        self.edges = Vec4::from((least, greatest));
        self.center = Vec2::select(whole, first + 0.5 * size, self.center);
    }
}

/// Whether a repeating sprite that is drawn texel for pixel can be cut into pieces that show the same.
#[cold]
fn is_cut_exactly(sprite: &Instance, table: &AlphaTable, size: UVec2) -> bool {
    let on_texels = table.flags & Record::NEAREST != 0 || sprite.scroll() == Vec2::ZERO;
    on_texels && table.extent.min_element() >= SHORTEST_PIECE && size.max_element() as f32 <= LARGEST_SNAPPED
}

/// The fractions of a texel by which a repeating texture is scrolled, as a record holds them.
fn scroll_of(sprite: &Instance, snapped_scale: Vec2) -> u32 {
    let scroll = sprite.scroll();
    let snapped = (scroll * snapped_scale + 0.5).floor() / snapped_scale.max(Vec2::ONE);
    let scroll = Vec2::select(snapped_scale.cmpgt(Vec2::ZERO), snapped, scroll);
    pack_pair((scroll * f32::from(u16::MAX)).to_array().map(|share| share.round_ties_even() as u32))
}

fn has_flat_sides(sprite: &Instance) -> bool {
    2.0 * f32::from_bits(sprite.extra) < sprite.size.abs().min_element()
}

#[inline]
fn rotate(v: Vec2, turn: Vec2) -> Vec2 {
    turn * v.x + turn.perp() * v.y
}

/// The cosine and the sine.
#[inline]
fn turn_by(angle: f32) -> Vec2 {
    let quarters = (angle * std::f32::consts::FRAC_2_PI).round_ties_even();
    let rest = ((angle - quarters * 1.570_312_5) - quarters * 4.838_268e-4).clamp(-0.8, 0.8);
    let square = rest * rest;
    let mut series = Vec2::new(1.0 / 40_320.0, 1.0 / 362_880.0);
    series = series * square - Vec2::new(1.0 / 720.0, 1.0 / 5040.0);
    series = series * square + Vec2::new(1.0 / 24.0, 1.0 / 120.0);
    series = series * square - Vec2::new(1.0 / 2.0, 1.0 / 6.0);
    series = series * square + 1.0;
    let turn = Vec2::new(series.x, series.y * rest);
    [turn, turn.perp(), -turn, -turn.perp()][(quarters as i64 & 3) as usize]
}

/// The first pixel at or past each edge.
#[inline]
fn first_pixels_from(edges: Vec4) -> Vec4 {
    (edges - (0.5 + SAMPLE_BIAS)).ceil()
}

/// The nearest whole numbers, which must be small.
#[inline]
fn to_integers(values: Vec4) -> IVec4 {
    IVec4::from((values + ROUNDER).to_array().map(|value| value.to_bits().cast_signed()))
        - ROUNDER.to_bits().cast_signed()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sine_is_as_good_as_the_librarys_and_finite_for_any_angle() {
        for angle in (-40_000..40_000).map(|step| step as f32 * 0.0137) {
            let exact = glam::DVec2::from_angle(angle.into()).as_vec2();
            assert!(turn_by(angle).abs_diff_eq(exact, 2e-7), "{angle}");
        }
        assert!([1e9, -3e17].iter().all(|&angle| (turn_by(angle).length() - 1.0).abs() < 1e-5));
    }
}
