//! One thing to draw, built up a property at a time.

use glam::{IVec2, UVec2, Vec2};

use super::blend::BlendMode;
use super::features::Features;
use super::finish::Finish;
use super::instance::{Instance, Shape, pack_pair};
use super::texture::Texture;
use crate::{Color, Rect};

/// The greatest number in a source rectangle.
const SOURCE_LIMIT: u32 = 0xffff;
/// The greatest width or height of a repeating texture's source rectangle.
const REPEATED_SOURCE_LIMIT: u32 = (1 << 21) - 1;
/// A repeating texture is scrolled in steps of a texel over two to this power.
const SCROLL_BITS: u32 = 10;

/// How a sprite's source rectangle lies in its box, in texels.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Packing {
    pub size: Vec2,
    pub offset: Vec2,
    /// The source is stored turned a quarter clockwise.
    pub turned: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Geometry {
    Quad,
    Box { radius: f32, stroke: f32 },
    Triangle { corners: [Vec2; 3], values: [u32; 3], shape: Shape },
}

/// One thing to draw: a rectangle of a texture, an anti-aliased box, or a triangle. The order of its methods never
/// matters.
///
/// A sprite with a NaN or infinite position, size or rotation is not drawn.
#[derive(Clone, Copy, Debug)]
#[must_use = "a sprite is drawn only once it is given to a Scene"]
pub struct Sprite {
    pub(super) geometry: Geometry,
    texture: Texture,
    pub(super) position: Vec2,
    pub(super) size: Option<Vec2>,
    pub(super) scale: Vec2,
    pub(super) origin: Vec2,
    pub(super) rotation: f32,
    pub(super) flip: Vec2,
    pub(super) source: Rect,
    scroll: Vec2,
    pub(super) packing: Option<Packing>,
    tint: [u8; 4],
    pub(super) flags: u32,
    pub(super) blend: BlendMode,
    id: i32,
    depth: Option<f32>,
    pub(crate) layer: i32,
    pub(super) finish: Finish,
}

impl Sprite {
    /// All of `texture`, at its own size, with its top left corner at the origin.
    #[inline]
    pub fn new(texture: &Texture) -> Self {
        Self {
            geometry: Geometry::Quad,
            texture: *texture,
            position: Vec2::ZERO,
            size: None,
            scale: Vec2::ONE,
            origin: Vec2::ZERO,
            rotation: 0.0,
            flip: Vec2::ONE,
            source: texture.extent().rect(),
            scroll: Vec2::ZERO,
            packing: None,
            tint: [255; 4],
            flags: 0,
            blend: BlendMode::Normal,
            id: -1,
            depth: None,
            layer: 0,
            finish: Finish::NONE,
        }
    }

    /// A white box with anti-aliased edges and corners of this radius. Half the shorter side makes a circle or a capsule.
    /// With a `stroke` above zero, only that much of it is drawn, inwards from the edge.
    pub fn rounded_box(size: impl Into<Vec2>, radius: f32, stroke: f32) -> Self {
        Self { geometry: Geometry::Box { radius, stroke }, size: Some(size.into()), ..Self::new(&Texture::NONE) }
    }

    /// A triangle with a colour at each corner. Its corners are relative to its position; it has no size, origin,
    /// flips or depth.
    pub fn triangle(corners: [Vec2; 3], colors: [Color; 3]) -> Self {
        let values = colors.map(|color| u32::from_le_bytes(color.to_bytes()));
        Self { geometry: Geometry::Triangle { corners, values, shape: Shape::Triangle }, ..Self::new(&Texture::NONE) }
    }

    /// Like [`triangle`](Self::triangle), with a place in `texture` at each corner, from (0, 0) to (1, 1).
    pub fn textured_triangle(texture: &Texture, corners: [Vec2; 3], uvs: [Vec2; 3]) -> Self {
        let unorm = |value: f32| u32::from((value * 65535.0).round() as u16);
        let values = uvs.map(|uv| pack_pair([unorm(uv.x), unorm(uv.y)]));
        Self { geometry: Geometry::Triangle { corners, values, shape: Shape::TexturedTriangle }, ..Self::new(texture) }
    }

    /// Where its origin is in the world.
    #[inline]
    pub fn at(self, position: impl Into<Vec2>) -> Self {
        Self { position: position.into(), ..self }
    }

    /// Its size in the world, in place of its source rectangle's. A negative side mirrors it about its origin.
    #[inline]
    pub fn size(self, size: impl Into<Vec2>) -> Self {
        Self { size: Some(size.into()), ..self }
    }

    /// Multiplies its size.
    #[inline]
    pub fn scale(self, scale: f32) -> Self {
        Self { scale: Vec2::splat(scale), ..self }
    }

    /// The point that it is placed by and turns about, from (0, 0) at its top left to (1, 1) at its bottom right.
    #[inline]
    pub fn origin(self, origin: impl Into<Vec2>) -> Self {
        Self { origin: origin.into(), ..self }
    }

    /// Puts its origin in its middle.
    #[inline]
    pub fn centered(self) -> Self {
        self.origin(Vec2::splat(0.5))
    }

    /// Its clockwise turn about its origin, in radians.
    #[inline]
    pub fn rotation(self, rotation: f32) -> Self {
        Self { rotation, ..self }
    }

    /// Mirrors its picture in place: left for right, and top for bottom.
    #[inline]
    pub fn flip(self, horizontally: bool, vertically: bool) -> Self {
        let sign = |flip: bool| if flip { -1.0 } else { 1.0 };
        Self { flip: Vec2::new(sign(horizontally), sign(vertically)), ..self }
    }

    /// Mirrors its picture across the diagonal from its top left, before any flip. With flips, this gives quarter
    /// turns that are exact.
    #[inline]
    pub fn transposed(self, transposed: bool) -> Self {
        let flag = if transposed { Instance::TRANSPOSED } else { 0 };
        Self { flags: (self.flags & !Instance::TRANSPOSED) | flag, ..self }
    }

    /// The part of the texture to show. Filtering never reads outside it.
    ///
    /// If the texture repeats, the rectangle may start anywhere, and be up to 2,097,151 texels a side. Otherwise each
    /// of its numbers is clamped to 0..=65535, and past the texture's right and bottom the edge goes on.
    #[inline]
    pub fn source(self, rect: Rect) -> Self {
        let fits = (rect.x.cast_unsigned() | rect.y.cast_unsigned() | rect.width | rect.height) <= SOURCE_LIMIT;
        Self { source: if fits { rect } else { fit_source(rect, self.texture) }, packing: None, ..self }
    }

    /// Moves the source rectangle of a repeating texture by so many texels, which need not be whole. The sprite stays
    /// where it is. A texture that does not repeat is not scrolled.
    #[inline]
    pub fn scroll(self, texels: impl Into<Vec2>) -> Self {
        Self { scroll: texels.into(), ..self }
    }

    /// Multiplies its colour and its opacity. Red, green and blue may be above 1, which makes it brighter than its art.
    /// Any other tint is kept to 8 bits a component.
    #[inline]
    pub fn tint(self, tint: impl Into<Color>) -> Self {
        let tint = tint.into();
        Self { tint: tint.to_bytes(), finish: self.finish.with_tint(tint), ..self }
    }

    /// How it combines with what is under it.
    #[inline]
    pub fn blend(self, blend: BlendMode) -> Self {
        Self { blend, ..self }
    }

    /// Higher layers are drawn later. Within a layer, sprites are drawn in the order given. The default is 0.
    #[inline]
    pub fn layer(self, layer: i32) -> Self {
        Self { layer, ..self }
    }

    /// Tests it against the target's depth, from 0, nearest, to 1. It writes depth wherever it would write an id.
    ///
    /// Neighbours in drawing order that all have a depth are drawn from the farthest, so translucent ones blend rightly.
    #[inline]
    pub fn depth(self, depth: f32) -> Self {
        // Written so that NaN is the farthest, and -0.0 has the bits of 0.0.
        Self { depth: Some(if depth < 1.0 { depth.max(0.0).abs() } else { 1.0 }), ..self }
    }

    /// What the target's id attachment gets wherever this sprite's alpha reaches the scene's threshold. Without one it
    /// gets -1, so the sprite hides the ids under it.
    #[inline]
    pub fn id(self, id: i32) -> Self {
        Self { id, ..self }
    }

    /// Leaves the ids under it as they are, as a shadow or a highlight should.
    #[inline]
    pub fn pick_through(self) -> Self {
        Self { flags: self.flags | Instance::PICK_THROUGH, ..self }
    }

    /// See [`Texture::binding`].
    #[inline]
    pub(crate) fn binding(&self) -> u32 {
        self.texture.binding()
    }

    #[inline]
    pub(crate) fn is_depth_tested(&self) -> bool {
        self.depth.is_some() && !matches!(self.geometry, Geometry::Triangle { .. })
    }

    /// The compact form, and what a draw needs for it. Both leave out its [finish](Self::packed_finish).
    #[inline(always)]
    pub(crate) fn pack(&self) -> (Instance, Features) {
        let plain = if let Some(packing) = self.packing { self.unpacked(packing) } else { *self };
        (plain.instance(), plain.features())
    }

    #[inline(always)]
    fn features(&self) -> Features {
        let when = |condition: bool, features: Features| if condition { features } else { Features::empty() };
        let own = self.texture.features();
        let is_frame = || self.source != self.texture.extent().rect() && !self.texture.repeats();
        let geometry = match self.geometry {
            Geometry::Quad => when(own.contains(Features::MIPMAPS) && is_frame(), Features::MIPMAPPED_FRAMES),
            Geometry::Box { .. } => Features::BOXES,
            Geometry::Triangle { .. } => Features::TRIANGLES | Features::TINTED,
        };
        own | geometry
            | when(self.rotation != 0.0, Features::ROTATED)
            | when(self.tint != [255; 4], Features::TINTED)
            | when(self.tint[3] != 255, Features::TRANSLUCENT)
            | when(self.blend != BlendMode::Normal, Features::BLENDS)
            | when(matches!(self.blend, BlendMode::Erase | BlendMode::Subtract), Features::ERASES_OR_SUBTRACTS)
            | when(self.flags & Instance::PICK_THROUGH != 0, Features::PICK_THROUGH)
    }

    #[inline(always)]
    fn instance(&self) -> Instance {
        let size = self.size.unwrap_or(self.across(self.source.extent().as_vec2())) * self.scale;
        let (source, extra) = self.packed_source();
        let mut instance = Instance {
            center: self.in_world((0.5 - self.origin) * size),
            size: size * self.flip,
            rotation: self.rotation,
            tint: self.tint,
            source,
            key: self.texture.key() | self.flags | ((self.blend as u32) << Instance::BLEND_SHIFT),
            id: self.id,
            depth: self.depth.unwrap_or(0.0).to_bits(),
            extra,
        };
        match self.geometry {
            Geometry::Quad => {}
            Geometry::Box { radius, stroke } => {
                let scale = self.scale.x.abs();
                instance.extra = (radius * scale).to_bits();
                instance.source = [(stroke.max(0.0) * scale).to_bits(), 0];
                instance.key |= (Shape::Box as u32) << Instance::SHAPE_SHIFT;
            }
            Geometry::Triangle { corners, values, shape } => {
                let [a, b, c] = corners;
                let [a, b, c] =
                    [self.in_world(a * self.scale), self.in_world(b * self.scale), self.in_world(c * self.scale)];
                instance.center = a;
                instance.size = b;
                instance.rotation = c.x;
                instance.extra = c.y.to_bits();
                instance.source = [values[0], values[1]];
                instance.depth = values[2];
                instance.key |= (shape as u32) << Instance::SHAPE_SHIFT;
            }
        }
        instance
    }

    /// An instance's `source` and `extra`.
    #[inline(always)]
    fn packed_source(&self) -> ([u32; 2], u32) {
        let corner = IVec2::new(self.source.x, self.source.y);
        let size = UVec2::new(self.source.width, self.source.height);
        let is_plain = self.scroll == Vec2::ZERO && (size.x | size.y) <= SOURCE_LIMIT;
        match !is_plain && self.texture.repeats() {
            true => pack_repeating_source(corner, size, self.scroll, self.texture.period()),
            false => ([pack_pair(corner.as_uvec2()), pack_pair(size)], 0),
        }
    }

    /// The point of the world that is `offset` from the sprite's origin, along its own axes.
    #[inline(always)]
    fn in_world(&self, offset: Vec2) -> Vec2 {
        let turned = self.rotation != 0.0 && offset != Vec2::ZERO;
        self.position + if turned { Vec2::from_angle(self.rotation).rotate(offset) } else { offset }
    }

    /// From the picture's axes to the sprite's.
    #[inline(always)]
    pub(super) fn across(&self, v: Vec2) -> Vec2 {
        if self.flags & Instance::TRANSPOSED != 0 { Vec2::new(v.y, v.x) } else { v }
    }
}

/// The source rectangle that shows the same as `rect`, as far as a sprite can hold one.
#[cold]
fn fit_source(rect: Rect, texture: Texture) -> Rect {
    let corner = IVec2::new(rect.x, rect.y);
    let (corner, limit) = match texture.repeats() {
        true => (corner.rem_euclid(texture.period()), REPEATED_SOURCE_LIMIT),
        false => (corner.clamp(IVec2::ZERO, IVec2::splat(SOURCE_LIMIT as i32)), SOURCE_LIMIT),
    };
    Rect::new(corner.x, corner.y, rect.width.min(limit), rect.height.min(limit))
}

/// See [`Instance::extra`].
#[cold]
fn pack_repeating_source(corner: IVec2, size: UVec2, scroll: Vec2, period: IVec2) -> ([u32; 2], u32) {
    let steps = f64::from(1 << SCROLL_BITS);
    let start = ((corner.as_dvec2() + scroll.as_dvec2()) * steps).round().rem_euclid(period.as_dvec2() * steps);
    let start = start.as_uvec2();
    let fraction = start & ((1 << SCROLL_BITS) - 1);
    let high = size >> 16_u32;
    let extra = fraction.x | (fraction.y << SCROLL_BITS) | (high.x << 20) | (high.y << 25);
    ([pack_pair(start >> SCROLL_BITS), pack_pair(size & 0xffff)], extra)
}
