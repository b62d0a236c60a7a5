//! The methods that give a sprite a finish.

use glam::{Affine2, Mat2, Vec2};

use super::blend::BlendMode;
use super::builder::{Geometry, Sprite};
use super::finish::{Finish, Gradient, Palette, Parts};
use super::instance::Instance;
use crate::Color;

impl Sprite {
    /// Mixes its colour towards `color` by `amount`, from 0 to 1, as a hit does. Its own alpha stays, and that of `color`
    /// scales the amount. At 0 it costs nothing.
    #[inline]
    pub fn flash(mut self, color: impl Into<Color>, amount: f32) -> Self {
        self.finish = self.finish.with_flash(color.into(), amount);
        self
    }

    /// Adds `color` to its own, after the tint. Its own alpha stays, and that of `color` scales what is added.
    #[inline]
    pub fn add_color(mut self, color: impl Into<Color>) -> Self {
        self.finish = self.finish.with_added(color.into());
        self
    }

    /// Shows its texels in other colours. They are swapped before they are filtered or tinted.
    #[inline]
    pub fn palette(mut self, palette: &Palette) -> Self {
        self.finish = self.finish.with_palette(palette);
        self
    }

    /// Multiplies its colour by a gradient, whose offsets 0 and 1 are at `from` and `to`. Those are measured from its
    /// origin, and move, turn and [scale](Self::scale) with it. Flips leave them alone.
    pub fn linear_gradient(mut self, gradient: &Gradient, from: impl Into<Vec2>, to: impl Into<Vec2>) -> Self {
        self.finish = self.finish.with_linear_gradient(gradient, from.into(), to.into());
        self
    }

    /// Like [`linear_gradient`](Self::linear_gradient), with offset 0 at `center` and 1 on a circle around it.
    pub fn radial_gradient(mut self, gradient: &Gradient, center: impl Into<Vec2>, radius: f32) -> Self {
        self.finish = self.finish.with_radial_gradient(gradient, center.into(), radius);
        self
    }

    /// Four numbers of its own, which a [`Material`](crate::draw::Material) gets from `sprite_data()`. Sprites with
    /// different data still share a draw.
    #[inline]
    pub fn data(mut self, data: impl Into<[f32; 4]>) -> Self {
        self.finish = self.finish.with_data(data.into());
        self
    }

    /// Its finish, if it needs one. `instance` is its compact form, which must then be given the finish's number.
    #[inline(always)]
    pub(crate) fn packed_finish(&self, instance: &Instance) -> Option<Finish> {
        if !self.finish.is_needed() {
            return None;
        }
        let finish = self.finish.with_part(Parts::IS_LIGHT, matches!(self.blend, BlendMode::Add | BlendMode::Subtract));
        if !finish.has(Parts::GRADIENT) {
            return Some(finish);
        }
        let half_size = 0.5 * instance.size;
        let half_axes = match self.geometry {
            Geometry::Triangle { .. } => None,
            Geometry::Box { .. } => Some(Mat2::from_diagonal(half_size.abs())),
            Geometry::Quad => Some(Mat2::from_cols(self.across(Vec2::X) * half_size, self.across(Vec2::Y) * half_size)),
        };
        let Self { position, rotation, scale, .. } = *self;
        Some(Pose { position, rotation, scale, center: instance.center, half_axes }.place_gradient(finish))
    }
}

/// How a sprite lies in the world.
struct Pose {
    position: Vec2,
    rotation: f32,
    scale: Vec2,
    center: Vec2,
    /// From its centre to its edges along each axis of its picture, before the turn. A triangle has none.
    half_axes: Option<Mat2>,
}

impl Pose {
    /// Measures the gradient in the points that shaders have. It is kept out of the code that adds every sprite.
    #[inline(never)]
    fn place_gradient(&self, finish: Finish) -> Finish {
        let turn = Mat2::from_angle(self.rotation);
        let to_world = match finish.has(Parts::IN_WORLD) {
            true => Affine2::IDENTITY,
            false => Affine2::from_mat2_translation(turn * Mat2::from_diagonal(self.scale), self.position),
        };
        let Some(half_axes) = self.half_axes else { return finish.with_gradient_moved(to_world) };
        let from_center = Affine2 { translation: to_world.translation - self.center, ..to_world };
        finish.with_gradient_moved(Affine2::from_mat2((turn * half_axes).inverse()) * from_center)
    }
}
