//! What text, paths and meshes have in common with a sprite.

use glam::{Affine2, Vec2};

use super::blend::BlendMode;
use super::builder::Sprite;
use super::finish::{Finish, Parts};
use crate::Color;

/// The properties that a thing made of several sprites hands on to each.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Look {
    pub position: Vec2,
    pub rotation: f32,
    pub tint: Color,
    pub blend: BlendMode,
    pub layer: i32,
    pub id: i32,
    pub pick_through: bool,
    /// Its gradient is measured from `position`. The tint is not in it.
    pub finish: Finish,
}

impl Look {
    pub const PLAIN: Self = Self {
        position: Vec2::ZERO,
        rotation: 0.0,
        tint: Color::WHITE,
        blend: BlendMode::Normal,
        layer: 0,
        id: -1,
        pick_through: false,
        finish: Finish::NONE,
    };

    #[inline(always)]
    pub fn apply(&self, part: Sprite) -> Sprite {
        self.paint(part.at(self.position).rotation(self.rotation))
    }

    /// Applies all but the position and the rotation.
    #[inline(always)]
    pub fn paint(&self, mut part: Sprite) -> Sprite {
        part.finish = self.finish_in_world();
        let part = part.tint(self.tint).blend(self.blend).layer(self.layer).id(self.id);
        if self.pick_through { part.pick_through() } else { part }
    }

    /// One gradient runs across all the parts, wherever each of them is.
    #[inline]
    fn finish_in_world(&self) -> Finish {
        if !self.finish.has(Parts::GRADIENT) {
            return self.finish;
        }
        let to_world = Affine2::from_angle_translation(self.rotation, self.position);
        self.finish.with_gradient_moved(to_world).with_part(Parts::IN_WORLD, true)
    }

    /// For a thing that is stretched about its origin, and its gradient with it.
    #[cfg(feature = "text")]
    pub fn scaled(self, scale: f32) -> Self {
        Self { finish: self.finish.with_gradient_moved(Affine2::from_scale(Vec2::splat(scale))), ..self }
    }

    /// With the id so many further on, if it has one.
    #[inline]
    pub fn nth(self, index: i32) -> Self {
        Self { id: if self.id < 0 { self.id } else { self.id.wrapping_add(index) }, ..self }
    }
}

/// A sprite's builder methods, for a type with a field `look`.
macro_rules! look_methods {
    () => {
        /// Where its origin is in the world.
        pub fn at(mut self, position: impl Into<glam::Vec2>) -> Self {
            self.look.position = position.into();
            self
        }

        /// Its clockwise turn about its origin, in radians.
        pub fn rotation(mut self, rotation: f32) -> Self {
            self.look.rotation = rotation;
            self
        }

        /// Its colour and opacity. The default is white.
        pub fn tint(mut self, tint: impl Into<$crate::Color>) -> Self {
            self.look.tint = tint.into();
            self
        }

        /// See [`Sprite::flash`](crate::draw::Sprite::flash).
        pub fn flash(mut self, color: impl Into<$crate::Color>, amount: f32) -> Self {
            self.look.finish = self.look.finish.with_flash(color.into(), amount);
            self
        }

        /// See [`Sprite::add_color`](crate::draw::Sprite::add_color).
        pub fn add_color(mut self, color: impl Into<$crate::Color>) -> Self {
            self.look.finish = self.look.finish.with_added(color.into());
            self
        }

        /// See [`Sprite::palette`](crate::draw::Sprite::palette).
        pub fn palette(mut self, palette: &$crate::draw::Palette) -> Self {
            self.look.finish = self.look.finish.with_palette(palette);
            self
        }

        /// See [`Sprite::linear_gradient`](crate::draw::Sprite::linear_gradient).
        pub fn linear_gradient(
            mut self,
            gradient: &$crate::draw::Gradient,
            from: impl Into<glam::Vec2>,
            to: impl Into<glam::Vec2>,
        ) -> Self {
            self.look.finish = self.look.finish.with_linear_gradient(gradient, from.into(), to.into());
            self
        }

        /// See [`Sprite::radial_gradient`](crate::draw::Sprite::radial_gradient).
        pub fn radial_gradient(
            mut self,
            gradient: &$crate::draw::Gradient,
            center: impl Into<glam::Vec2>,
            radius: f32,
        ) -> Self {
            self.look.finish = self.look.finish.with_radial_gradient(gradient, center.into(), radius);
            self
        }

        /// See [`Sprite::data`](crate::draw::Sprite::data).
        pub fn data(mut self, data: impl Into<[f32; 4]>) -> Self {
            self.look.finish = self.look.finish.with_data(data.into());
            self
        }

        /// See [`Sprite::blend`](crate::draw::Sprite::blend).
        pub fn blend(mut self, blend: $crate::draw::BlendMode) -> Self {
            self.look.blend = blend;
            self
        }

        /// See [`Sprite::layer`](crate::draw::Sprite::layer).
        pub fn layer(mut self, layer: i32) -> Self {
            self.look.layer = layer;
            self
        }

        /// See [`Sprite::id`](crate::draw::Sprite::id).
        pub fn id(mut self, id: i32) -> Self {
            self.look.id = id;
            self
        }

        /// See [`Sprite::pick_through`](crate::draw::Sprite::pick_through).
        pub fn pick_through(mut self) -> Self {
            self.look.pick_through = true;
            self
        }
    };
}

pub(crate) use look_methods;
