//! From the world to the screen, and back.

use glam::{Mat2, Vec2};

use crate::Rect;

/// A view of the world. The default shows it as it is: the origin at the top left, and one unit to a pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The point of the world that appears at the pivot.
    pub position: Vec2,
    /// The point that the camera zooms and turns about, from (0, 0) at the viewport's top left to (1, 1).
    pub pivot: Vec2,
    /// Pixels to a unit. It must be above zero.
    pub zoom: f32,
    /// The camera's clockwise turn in radians. The world appears to turn the other way.
    pub rotation: f32,
}

impl Default for Camera {
    fn default() -> Self {
        Self { position: Vec2::ZERO, pivot: Vec2::ZERO, zoom: 1.0, rotation: 0.0 }
    }
}

impl Camera {
    /// A camera that shows `position` in the middle of the viewport.
    pub fn centered_on(position: impl Into<Vec2>) -> Self {
        Self { position: position.into(), pivot: Vec2::splat(0.5), ..Self::default() }
    }

    /// The pixel position of a point of the world, when the camera fills `viewport`.
    pub fn to_screen(&self, world: impl Into<Vec2>, viewport: Rect) -> Vec2 {
        self.axes() * (world.into() - self.position) + self.pivot_in(viewport)
    }

    /// The point of the world at a pixel position. The centre of pixel (0, 0) is (0.5, 0.5).
    ///
    /// ```
    /// use ashglow::{Extent, draw::Camera, glam::vec2};
    ///
    /// let camera = Camera { zoom: 2.0, ..Camera::centered_on([1000.0, 0.0]) };
    /// assert_eq!(camera.to_world([0.0, 50.0], Extent::new(200, 100).rect()), vec2(950.0, 0.0));
    /// ```
    pub fn to_world(&self, screen: impl Into<Vec2>, viewport: Rect) -> Vec2 {
        Vec2::from_angle(self.rotation).rotate(screen.into() - self.pivot_in(viewport)) / self.zoom + self.position
    }

    /// The least and the greatest corner of a box in the world that holds all that `viewport` shows.
    pub fn visible(&self, viewport: Rect) -> [Vec2; 2] {
        self.bounds(viewport, viewport)
    }

    /// A box in the world that holds all that these `pixels` of `viewport` show.
    pub(super) fn bounds(&self, pixels: Rect, viewport: Rect) -> [Vec2; 2] {
        let corner = |unit: Vec2| self.to_world(pixels.origin() + unit * pixels.extent().as_vec2(), viewport);
        let [a, b, c, d] = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(corner);
        [a.min(b).min(c).min(d), a.max(b).max(c).max(d)]
    }

    pub(super) fn axes(&self) -> Mat2 {
        Mat2::from_scale_angle(Vec2::splat(self.zoom), -self.rotation)
    }

    pub(super) fn pivot_in(&self, viewport: Rect) -> Vec2 {
        viewport.origin() + self.pivot * viewport.extent().as_vec2()
    }

    pub(crate) fn is_valid(&self) -> bool {
        self.position.is_finite()
            && self.pivot.is_finite()
            && self.rotation.is_finite()
            && self.zoom.is_normal()
            && self.zoom > 0.0
    }
}
