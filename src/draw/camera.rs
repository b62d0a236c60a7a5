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

    fn bounds(&self, pixels: Rect, viewport: Rect) -> [Vec2; 2] {
        let corner = |unit: Vec2| self.to_world(pixels.origin() + unit * pixels.extent().as_vec2(), viewport);
        let [a, b, c, d] = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(corner);
        [a.min(b).min(c).min(d), a.max(b).max(c).max(d)]
    }

    fn axes(&self) -> Mat2 {
        Mat2::from_scale_angle(Vec2::splat(self.zoom), -self.rotation)
    }

    fn pivot_in(&self, viewport: Rect) -> Vec2 {
        viewport.origin() + self.pivot * viewport.extent().as_vec2()
    }

    pub(super) fn is_valid(&self) -> bool {
        self.position.is_finite()
            && self.pivot.is_finite()
            && self.rotation.is_finite()
            && self.zoom.is_normal()
            && self.zoom > 0.0
    }
}

/// A camera on a particular target, in the form that shaders use: `pixel = axes * (point - anchor) + offset`.
#[derive(Clone, Copy, Debug)]
pub(super) struct View {
    pub axes: Mat2,
    /// A whole number near the camera. Subtracting it first is exact, which keeps precision far from the origin.
    pub anchor: Vec2,
    pub offset: Vec2,
    pub zoom: f32,
    /// The pixels that may change. It is inside the target.
    pub clip: Rect,
    /// A box in the world that holds `clip` and a margin for smoothed edges.
    pub bounds: [Vec2; 2],
}

impl View {
    pub fn new(camera: &Camera, viewport: Rect, clip: Rect) -> Self {
        let (axes, anchor) = (camera.axes(), camera.position.round());
        let offset = camera.pivot_in(viewport) - axes * (camera.position - anchor);
        let [least, greatest] = camera.bounds(clip, viewport);
        let margin = 2.0 / camera.zoom + least.abs().max(greatest.abs()) * (2.0 * f32::EPSILON);
        Self { axes, anchor, offset, zoom: camera.zoom, clip, bounds: [least - margin, greatest + margin] }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_view_and_both_conversions_agree() {
        let camera = Camera { zoom: 1.37, rotation: 0.6, ..Camera::centered_on([300.25, -41.5]) };
        let (viewport, world) = (Rect::new(10, 20, 640, 480), Vec2::new(333.0, 7.0));
        let (screen, view) = (camera.to_screen(world, viewport), View::new(&camera, viewport, viewport));
        assert!(camera.to_world(screen, viewport).abs_diff_eq(world, 1e-3));
        assert!((view.axes * (world - view.anchor) + view.offset).abs_diff_eq(screen, 1e-3));
        assert_eq!(camera.to_screen(camera.position, viewport), Vec2::new(330.0, 260.0));
    }
}
