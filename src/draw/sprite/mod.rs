//! One thing to draw, built up a property at a time.

mod parts;

use glam::Vec2;

pub(super) use self::parts::Packing;
use super::instance::{Features, Instance, Shape};
use super::{BlendMode, Texture};
use crate::{Color, Rect};

#[derive(Clone, Copy, Debug)]
enum Geometry {
    Quad,
    Box { radius: f32, stroke: f32 },
    Triangle { corners: [Vec2; 3], values: [u32; 3], shape: Shape },
}

/// One thing to draw: a rectangle of a texture, a smooth-edged box, or a triangle. The order of its methods never
/// matters.
///
/// A sprite with a NaN or infinite position, size or rotation is not drawn.
#[derive(Clone, Copy, Debug)]
#[must_use = "a sprite is drawn only once it is given to a Scene"]
pub struct Sprite {
    geometry: Geometry,
    texture: Texture,
    position: Vec2,
    size: Option<Vec2>,
    scale: Vec2,
    origin: Vec2,
    rotation: f32,
    flip: Vec2,
    source: [u16; 4],
    packing: Option<Packing>,
    tint: [u8; 4],
    flags: u32,
    blend: BlendMode,
    id: i32,
    depth: Option<f32>,
    pub(super) layer: i32,
}

impl Sprite {
    /// All of `texture`, at its own size, with its top left corner at the origin.
    #[inline]
    pub fn new(texture: &Texture) -> Self {
        let extent = texture.extent();
        Self {
            geometry: Geometry::Quad,
            texture: *texture,
            position: Vec2::ZERO,
            size: None,
            scale: Vec2::ONE,
            origin: Vec2::ZERO,
            rotation: 0.0,
            flip: Vec2::ONE,
            source: [0, 0, extent.width as u16, extent.height as u16],
            packing: None,
            tint: [255; 4],
            flags: 0,
            blend: BlendMode::Normal,
            id: -1,
            depth: None,
            layer: 0,
        }
    }

    /// A white box with smoothed edges and corners of this radius. Half the shorter side makes a circle or a capsule.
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
        let unorm = |value: f32| (value * 65535.0).round() as u16;
        let values = uvs.map(|uv| pair(unorm(uv.x), unorm(uv.y)));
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
        Self { flags: self.flags & !Instance::TRANSPOSED | if transposed { Instance::TRANSPOSED } else { 0 }, ..self }
    }

    /// The part of the texture to show. Filtering never reads outside it. Past its right and bottom edges, a texture
    /// repeats if it was made to, and otherwise its edge goes on. Each number is clamped to 0..=65535.
    #[inline]
    pub fn source(self, rect: Rect) -> Self {
        let (start, length) = (|at: i32| at.clamp(0, 0xffff) as u16, |length: u32| length.min(0xffff) as u16);
        Self { source: [start(rect.x), start(rect.y), length(rect.width), length(rect.height)], packing: None, ..self }
    }

    /// Multiplies its colour and its opacity. The tint is kept to 8 bits a component.
    #[inline]
    pub fn tint(self, tint: impl Into<Color>) -> Self {
        Self { tint: tint.into().to_bytes(), ..self }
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

    /// The texture's key if it stands alone, and 0 if it needs no binding but the atlas.
    #[inline]
    pub(super) fn binding(&self) -> u32 {
        self.texture.binding()
    }

    #[inline]
    pub(super) fn is_depth_tested(&self) -> bool {
        self.depth.is_some() && !matches!(self.geometry, Geometry::Triangle { .. })
    }

    /// The compact form, and what a run needs in order to draw it.
    #[inline(always)]
    pub(super) fn pack(&self) -> (Instance, Features) {
        self.packing.map_or(*self, |packing| self.unpacked(packing)).pack_plain()
    }

    #[inline(always)]
    fn pack_plain(&self) -> (Instance, Features) {
        let [x, y, width, height] = self.source;
        let transposed = self.flags & Instance::TRANSPOSED != 0;
        let natural = if transposed { [height, width] } else { [width, height] }.map(f32::from);
        let size = self.size.unwrap_or(natural.into()) * self.scale;
        let turned = |offset: Vec2| match self.rotation == 0.0 || offset == Vec2::ZERO {
            true => offset,
            false => Vec2::from_angle(self.rotation).rotate(offset),
        };
        let mut instance = Instance {
            center: self.position + turned((0.5 - self.origin) * size),
            size: size * self.flip,
            rotation: self.rotation,
            tint: self.tint,
            source: [pair(x, y), pair(width, height)],
            key: self.texture.key() | self.flags | (self.blend as u32) << Instance::BLEND_SHIFT,
            id: self.id,
            depth: self.depth.unwrap_or(0.0).to_bits(),
            radius: 0.0,
        };
        let mut features = self.texture.features();
        for (feature, present) in [
            (Features::ROTATED, self.rotation != 0.0),
            (Features::TINTED, self.tint != [255; 4]),
            (Features::SOFT, self.tint[3] != 255),
            (Features::BLENDS, self.blend != BlendMode::Normal),
            (Features::PICK_THROUGH, self.flags & Instance::PICK_THROUGH != 0),
        ] {
            features |= if present { feature } else { Features::empty() };
        }
        match self.geometry {
            Geometry::Quad => {}
            Geometry::Box { radius, stroke } => {
                let scale = self.scale.x.abs();
                (instance.radius, instance.source) = (radius * scale, [(stroke.max(0.0) * scale).to_bits(), 0]);
                instance.key |= (Shape::Box as u32) << Instance::SHAPE_SHIFT;
                features |= Features::BOXES;
            }
            Geometry::Triangle { corners, values, shape } => {
                let [a, b, c] = corners.map(|corner| self.position + turned(corner * self.scale));
                (instance.center, instance.size, instance.rotation, instance.radius) = (a, b, c.x, c.y);
                (instance.source, instance.depth) = ([values[0], values[1]], values[2]);
                instance.key |= (shape as u32) << Instance::SHAPE_SHIFT;
                features |= Features::TRIANGLES | Features::TINTED;
            }
        }
        (instance, features)
    }
}

#[inline]
pub(super) fn pair(low: u16, high: u16) -> u32 {
    u32::from(low) | u32::from(high) << 16
}
