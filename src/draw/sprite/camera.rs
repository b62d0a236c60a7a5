//! From the world to the screen, and back.

use glam::{DVec2, Mat2, Vec2};

use crate::Rect;

/// `SAMPLE_BIAS` of shaders/sprite/place.glsl. A camera rounds as a sprite's edge does, so one that it follows stays put.
const ROUNDING_BIAS: f64 = 1.0 / 2048.0;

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

    /// This camera as [`Scene::set_snapping`](crate::draw::Scene::set_snapping) makes it show `viewport`: moved by less
    /// than a pixel, so that the world's origin is on a pixel's corner. Convert points with it, and they agree with the
    /// picture and with picks.
    ///
    /// ```
    /// use ashglow::{Extent, draw::Camera, glam::vec2};
    ///
    /// let screen = Extent::new(256, 128).rect();
    /// let camera = Camera { zoom: 2.0, ..Camera::centered_on([10.3, 0.0]) };
    /// assert_eq!(camera.snapped(screen).to_world([128.0, 64.0], screen), vec2(10.5, 0.0));
    /// ```
    #[must_use]
    pub fn snapped(&self, viewport: Rect) -> Self {
        let pivot = (self.whole_pivot_in(viewport) - viewport.origin()) / viewport.extent().as_vec2().max(Vec2::ONE);
        Self { position: self.snap(self.position), pivot, ..*self }
    }

    /// The nearest way through the world that is a whole number of pixels along each axis of the screen.
    pub(crate) fn snap(&self, way: Vec2) -> Vec2 {
        let back = DVec2::from_angle(self.rotation.into());
        (back.rotate(whole_pixels(self.in_pixels(way))) / f64::from(self.zoom)).as_vec2()
    }

    /// Where a point is on the screen when the camera snaps. It is exact however far that is from the origin.
    pub(super) fn to_snapped_screen(self, world: Vec2, viewport: Rect) -> Vec2 {
        (self.in_pixels(world) - whole_pixels(self.in_pixels(self.position))).as_vec2() + self.whole_pivot_in(viewport)
    }

    fn in_pixels(&self, way: Vec2) -> DVec2 {
        let turn = square_off(Vec2::from_angle(-self.rotation));
        turn.as_dvec2().rotate(way.as_dvec2()) * f64::from(self.zoom)
    }

    fn whole_pivot_in(&self, viewport: Rect) -> Vec2 {
        whole_pixels(self.pivot_in(viewport).as_dvec2()).as_vec2()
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

fn whole_pixels(pixels: DVec2) -> DVec2 {
    (pixels - (0.5 + ROUNDING_BIAS)).ceil()
}

/// Makes a cosine and a sine that are a quarter turn, but for rounding, exactly one.
#[inline]
pub(crate) fn square_off(turn: Vec2) -> Vec2 {
    const TOLERANCE: f32 = 1e-6;
    if turn.y.abs() < TOLERANCE {
        Vec2::new(turn.x.signum(), 0.0)
    } else if turn.x.abs() < TOLERANCE {
        Vec2::new(0.0, turn.y.signum())
    } else {
        turn
    }
}
