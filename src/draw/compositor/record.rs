//! Places a sprite on the target. shaders/compositor/bin.comp does the same on a GPU.

use bytemuck::{Pod, Zeroable};
use glam::{BVec2, IVec2, IVec4, Mat2, UVec2, Vec2, Vec4, Vec4Swizzles};

use super::silhouettes::{Silhouette, Silhouettes};
use crate::draw::BlendMode;
use crate::draw::camera::View;
use crate::draw::instance::{Instance, Shape};

/// A sprite as it lies on the target. It mirrors `Record` in shaders/compositor/record.glsl.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(super) struct Record {
    /// The first pixel and the size of its bounds, clipped. Like the next, each is two 16-bit halves.
    pub corner: u32,
    pub size: u32,
    /// The first of the texels that it may sample. A box has the bits of its radius here, and of its stroke below.
    pub source: u32,
    /// The atlas layer, the flags below, and the instance's own for blending and picking.
    pub flags: u32,
    pub source_size: u32,
    pub tint: [u8; 4],
    pub id: i32,
    pub unused: u32,
    /// How `point` changes from one pixel to the next.
    pub along_x: Vec2,
    pub along_y: Vec2,
    /// Where the first pixel falls on the sprite, from its centre: in texels, or for a box in pixels.
    pub point: Vec2,
    /// In the same units.
    pub half_size: Vec2,
}

impl Record {
    pub const NEAREST: u32 = 1 << 16;
    /// Its edges run along the target's, so it covers exactly its bounds.
    pub const UPRIGHT: u32 = 1 << 17;
    pub const BOX: u32 = 1 << 18;
    /// It is drawn texel for pixel. `source` is the part within its bounds, and it needs no field after `unused`.
    pub const UNSCALED: u32 = 1 << 19;
    pub const FLIP_X: u32 = 1 << 20;
    pub const FLIP_Y: u32 = 1 << 21;
    const FROM_KEY: u32 = Instance::PICK_THROUGH | 3 << Instance::BLEND_SHIFT;

    #[inline]
    pub fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }

    /// All that the tile at `corner` needs of an unscaled record, whose first half is `words`:
    ///
    /// - a bit for each column that it covers, one for each row, the flags, and at the top the layer;
    /// - the texel that would fall on the tile's first pixel, plus 8 each way so that it is never negative;
    /// - the tint and the id.
    #[inline]
    pub fn stamp(words: &[[u32; 4]], corner: IVec2) -> [u32; 4] {
        let ([first, size, source, flags], [_, tint, id, _]) = (words[0], words[1]);
        let (start, size) = (unpack(first).as_ivec2() - corner, unpack(size).as_ivec2());
        let lines = |start: i32, size: i32| (1 << (start + size).min(8)) - (1_u32 << start.max(0));
        let flip = BVec2::new(flags & Self::FLIP_X != 0, flags & Self::FLIP_Y != 0);
        let texel = unpack(source).wrapping_add_signed(IVec2::select(flip, size - 1 + start, -start) + 8);
        [lines(start.x, size.x) | lines(start.y, size.y) << 8 | flags & !0xffff | flags << 28, pack(texel), tint, id]
    }
}

bitflags::bitflags! {
    /// What it takes to draw a sprite. A tile is drawn by the cheapest pipeline that can draw all of its sprites.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(super) struct Needs: u8 {
        const SCALED = 1;
        const LINEAR = 2 | Self::SCALED.bits();
        /// Its texels are not among the squares.
        const SAMPLER = 4 | Self::LINEAR.bits();
        const BOXES = 8 | Self::SCALED.bits();
        const BLENDS = 16;
    }
}

/// A record, and what the binner must know besides.
pub(super) struct Placed<'a> {
    pub record: Record,
    /// Left, top, right and bottom.
    pub bounds: IVec4,
    pub needs: Needs,
    /// Whether its opaque texels hide both the colours and the ids behind them.
    pub hides: bool,
    /// A box has none.
    pub silhouette: Option<&'a Silhouette>,
}

#[inline]
pub(super) fn pack(pair: UVec2) -> u32 {
    pair.x | pair.y << 16
}

#[inline]
pub(super) fn unpack(pair: u32) -> UVec2 {
    UVec2::new(pair & 0xffff, pair >> 16)
}

/// Makes a direction that is a quarter turn, but for rounding, exactly one.
#[inline]
fn squared_off(way: Vec2) -> Vec2 {
    Vec2::select(way.abs().cmplt(Vec2::splat(way.abs().max_element() * 1e-6)), Vec2::ZERO, way)
}

/// Edges in 256ths of a pixel, rounded up so that none moves across a pixel's centre. Those far off any target are
/// clamped, as is NaN.
#[inline]
fn snap(edges: Vec4) -> IVec4 {
    // From 32,768 to 65,536, a float's last bit is a 256th.
    const SHIFT: f32 = 40_960.0;
    let edges = edges.max(Vec4::splat(-8192.0)).min(Vec4::splat(24_575.0));
    let nearest = edges + SHIFT;
    let shifted = Vec4::select((nearest - SHIFT).cmplt(edges), nearest + 1.0 / 256.0, nearest);
    IVec4::from(shifted.to_array().map(|edge| edge.to_bits().cast_signed())) - SHIFT.to_bits().cast_signed()
}

/// The first pixel whose centre is at or past each edge: the top-left rule.
#[inline]
fn first_pixels(snapped: IVec4) -> IVec4 {
    (snapped + 127) >> 8
}

#[inline]
pub(super) fn join(first: Vec2, second: Vec2) -> Vec4 {
    Vec4::new(first.x, first.y, second.x, second.y)
}

/// A view, ready to place many sprites.
#[derive(Clone, Copy, Debug)]
pub(super) struct Projection {
    pub axes: Mat2,
    pub anchor: Vec2,
    pub offset: Vec2,
    pub zoom: f32,
    /// Left, top, right and bottom.
    pub clip: IVec4,
    turned: bool,
}

impl Projection {
    /// The greatest width or height of a target that it can place sprites on.
    pub const LARGEST_TARGET: u32 = 16_384;

    pub fn new(view: &View) -> Self {
        let View { axes, anchor, offset, zoom, clip, .. } = *view;
        let way = squared_off(axes.x_axis);
        let clip = IVec4::new(clip.x, clip.y, clip.right() as i32, clip.bottom() as i32);
        Self { axes: Mat2::from_cols(way, way.perp()), anchor, offset, zoom, clip, turned: way != Vec2::new(zoom, 0.0) }
    }

    /// Pixels that hold the sprite, found quickly: exactly its own if it is an upright quad, or else a few more.
    #[inline]
    pub fn rough_bounds(&self, sprite: &Instance) -> IVec4 {
        self.clipped(first_pixels(self.rough_edges(sprite)))
    }

    #[inline]
    fn is_plain(&self, sprite: &Instance) -> bool {
        !self.turned && sprite.rotation == 0.0 && sprite.shape() == Shape::Quad
    }

    #[inline]
    fn rough_edges(&self, sprite: &Instance) -> IVec4 {
        let (center, half) = (sprite.center - self.anchor, sprite.size.abs() * 0.5);
        if self.is_plain(sprite) {
            // On a grid, the sums are exact, so neighbours agree on the edge between them.
            return snap(join(center - half, center + half) * self.zoom + join(self.offset, self.offset));
        }
        let (middle, radius) = (self.axes * center + self.offset, half.length() * self.zoom + 2.0);
        snap(join(middle - radius, middle + radius))
    }

    #[inline]
    fn clipped(&self, pixels: IVec4) -> IVec4 {
        pixels.max(self.clip.xyxy()).min(self.clip.zwzw())
    }

    /// `None` if the sprite cannot be seen.
    #[inline]
    pub fn place<'a>(&self, sprite: &Instance, silhouettes: &'a Silhouettes) -> Option<Placed<'a>> {
        let silhouette = if sprite.shape() == Shape::Box { None } else { Some(silhouettes.get(sprite.key)?) };
        let normal = sprite.blend() == BlendMode::Normal;
        let flags = sprite.key & Record::FROM_KEY | silhouette.map_or(Record::BOX, |silhouette| silhouette.flags);
        let mut placed = Placed {
            record: Record { flags, tint: sprite.tint, id: sprite.id, ..Record::default() },
            bounds: IVec4::ZERO,
            needs: silhouette.map_or(Needs::BOXES, |silhouette| silhouette.needs)
                | if normal { Needs::empty() } else { Needs::BLENDS },
            hides: normal && sprite.tint[3] == 255 && sprite.key & Instance::PICK_THROUGH == 0,
            silhouette,
        };
        if !silhouette.is_some_and(|silhouette| self.place_unscaled(sprite, silhouette, &mut placed)) {
            self.place_scaled(sprite, &mut placed)?;
        }
        let (corner, size) = (placed.bounds.xy(), placed.bounds.zw() - placed.bounds.xy());
        (placed.record.corner, placed.record.size) = (pack(corner.as_uvec2()), pack(size.as_uvec2()));
        size.cmpgt(IVec2::ZERO).all().then_some(placed)
    }

    /// Places the sprite if each of its pixels is exactly one texel.
    #[inline]
    fn place_unscaled(&self, sprite: &Instance, silhouette: &Silhouette, placed: &mut Placed<'_>) -> bool {
        let [from, span] = sprite.source.map(unpack);
        let same_size = sprite.size.abs() * self.zoom == span.as_vec2();
        if !same_size || !self.is_plain(sprite) || sprite.key & Instance::TRANSPOSED != 0 {
            return false;
        }
        let edges = self.rough_edges(sprite);
        let whole = first_pixels(edges);
        let between_texels = silhouette.flags & Record::NEAREST == 0 && (edges.x | edges.y) & 0xff != 0;
        if between_texels || whole.zw() - whole.xy() != span.as_ivec2() || (from + span).cmpgt(silhouette.extent).any()
        {
            return false;
        }
        placed.bounds = self.clipped(whole);
        let flip = sprite.size.cmplt(Vec2::ZERO);
        let cut = IVec2::select(flip, whole.zw() - placed.bounds.zw(), placed.bounds.xy() - whole.xy());
        let record = &mut placed.record;
        record.source = pack((silhouette.origin + from).wrapping_add_signed(cut));
        record.source_size = pack((placed.bounds.zw() - placed.bounds.xy()).as_uvec2());
        record.flags |= Record::UNSCALED | Record::UPRIGHT | Record::NEAREST | (flip.bitmask() * Record::FLIP_X);
        true
    }

    fn place_scaled(&self, sprite: &Instance, placed: &mut Placed<'_>) -> Option<()> {
        let pixels = sprite.size * self.zoom;
        if !sprite.is_drawable() || pixels.abs().min_element() < 1e-6 {
            return None;
        }
        let way = if sprite.rotation == 0.0 { Vec2::X } else { squared_off(Vec2::from_angle(sprite.rotation)) };
        // A pixel of margin holds a box's smoothed edge.
        let half = sprite.size.abs() * 0.5 + if placed.silhouette.is_none() { self.zoom.recip() } else { 0.0 };
        let (center, u, v) = (sprite.center - self.anchor, way * half.x, way.perp() * half.y);
        let [a, b, c, d] = [u + v, u - v, v - u, -u - v].map(|corner| self.axes * (center + corner));
        let mut edges = join(a.min(b).min(c.min(d)), a.max(b).max(c.max(d))) + join(self.offset, self.offset);
        let (record, way) = (&mut placed.record, self.axes * way / self.zoom);
        match way.x == 0.0 || way.y == 0.0 {
            true => record.flags |= Record::UPRIGHT,
            false => edges += Vec4::new(-0.25, -0.25, 0.25, 0.25),
        }
        placed.bounds = self.clipped(first_pixels(snap(edges)));

        let mut steps = [Vec2::new(way.x, -way.y), Vec2::new(way.y, way.x)];
        if let Some(silhouette) = placed.silhouette {
            let [from, span] = sprite.source.map(unpack);
            let (first, span) = (from.min(silhouette.extent - 1), span.max(UVec2::ONE));
            (record.source, record.source_size) =
                (pack(silhouette.origin + first), pack(span.min(silhouette.extent - first)));
            record.half_size = span.as_vec2() * 0.5;
            let transpose = |v: Vec2| if sprite.key & Instance::TRANSPOSED != 0 { Vec2::new(v.y, v.x) } else { v };
            let scale = transpose(span.as_vec2()) / pixels;
            steps = steps.map(|step| transpose(step * scale));
            placed.needs |= if record.has(Record::NEAREST) { Needs::SCALED } else { Needs::LINEAR };
        } else {
            record.half_size = pixels.abs() * 0.5;
            record.source = (sprite.radius * self.zoom).clamp(0.0, record.half_size.min_element()).to_bits();
            record.source_size = (f32::from_bits(sprite.source[0]) * self.zoom).to_bits();
        }
        let first = placed.bounds.xy().as_vec2() + 0.5 - (self.axes * center + self.offset);
        ([record.along_x, record.along_y], record.point) = (steps, steps[0] * first.x + steps[1] * first.y);
        Some(())
    }
}
