//! The shapes that are one sprite each.

use glam::Vec2;

use crate::draw::Sprite;

impl Sprite {
    /// A white rectangle with anti-aliased edges.
    pub fn rectangle(size: impl Into<Vec2>) -> Self {
        Self::rounded_box(size, 0.0, 0.0)
    }

    /// A white disc, placed by its centre.
    pub fn circle(radius: f32) -> Self {
        Self::ring(radius, 0.0)
    }

    /// The outermost `stroke` of a white disc, placed by its centre.
    pub fn ring(radius: f32, stroke: f32) -> Self {
        Self::rounded_box(Vec2::splat(2.0 * radius), radius, stroke).centered()
    }

    /// A white line with flat ends. It is a rectangle that has been given a position and a rotation.
    pub fn line(from: impl Into<Vec2>, to: impl Into<Vec2>, width: f32) -> Self {
        let from = from.into();
        let way = to.into() - from;
        Self::rectangle([way.length(), width]).origin([0.0, 0.5]).at(from).rotation(way.to_angle())
    }
}
