//! Polygons and lines through many points, and their way from the world to pixels and back.

use glam::{DAffine2, DVec2, Vec2};

use super::cells::{self, Sampling};
use super::geometry::{Bounds, Triangle};
use super::region::Region;
use super::{fringe, hairline};
use crate::draw::sprite::{Look, look_methods};
use crate::draw::{Camera, Scene, Sprite};
use crate::{Color, Rect};

/// No device has a target with a longer side.
const LARGEST_TARGET: f64 = 65_536.0;
/// A wider line covers the largest target from any point that an `f32` can place to the pixel.
const WIDEST_LINE: f64 = (1 << 24) as f64;
/// Neighbouring points that are nearer than this many pixels count as one.
const SAME_POINT: f64 = 1.0 / 128.0;

/// A polygon or a line through many points, with anti-aliased edges. The points are relative to its position.
///
/// No pixel is drawn twice, so a translucent path is even where it crosses itself.
///
/// ```
/// use ashglow::draw::{Path, Scene};
/// use ashglow::{Color, glam::vec2};
///
/// let arrow = [vec2(0.0, 0.0), vec2(40.0, 15.0), vec2(0.0, 30.0), vec2(10.0, 15.0)];
/// let mut scene = Scene::new(Color::BLACK);
/// scene.path(Path::polygon(&arrow).at([20.0, 20.0]).tint(Color::hex(0xffa030)).id(7));
/// scene.path(Path::outline(&arrow, 2.0).at([20.0, 20.0]).pick_through());
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use = "a path is drawn only once it is given to a Scene"]
pub struct Path<'a> {
    points: &'a [Vec2],
    kind: Kind<'a>,
    look: Look,
}

#[derive(Clone, Copy, Debug)]
enum Kind<'a> {
    Fill { holes: &'a [&'a [Vec2]] },
    Stroke { width: f32, closed: bool },
}

impl<'a> Path<'a> {
    /// The inside of a polygon, which may be concave. Where it crosses itself, the even-odd rule decides.
    pub fn polygon(points: &'a [Vec2]) -> Self {
        Self::polygon_with_holes(points, &[])
    }

    /// A [`polygon`](Self::polygon) with others cut out of it.
    pub fn polygon_with_holes(points: &'a [Vec2], holes: &'a [&'a [Vec2]]) -> Self {
        Self { points, kind: Kind::Fill { holes }, look: Look::PLAIN }
    }

    /// A line through `points`, with round joins and ends.
    pub fn line(points: &'a [Vec2], width: f32) -> Self {
        Self { points, kind: Kind::Stroke { width, closed: false }, look: Look::PLAIN }
    }

    /// A [`line`](Self::line) that returns to its first point.
    pub fn outline(points: &'a [Vec2], width: f32) -> Self {
        Self { points, kind: Kind::Stroke { width, closed: true }, look: Look::PLAIN }
    }

    look_methods!();
}

impl Scene {
    /// Adds a path, anti-aliased for the current camera. One with a point that is not finite is not drawn.
    pub fn path(&mut self, path: Path<'_>) {
        let screen = Screen::new(self.current().snapped_camera(), self.viewport());
        let to_world = screen.from_world.inverse();
        let triangles = path.triangles(&screen).into_iter().map(|triangle| {
            let corners = triangle.map(|vertex| to_world.transform_point2(vertex.position.as_dvec2()).as_vec2());
            let colors = triangle.map(|vertex| Color::WHITE.with_alpha(vertex.coverage));
            path.look.paint(Sprite::triangle(corners, colors))
        });
        self.as_one(|scene| scene.extend(triangles));
    }
}

impl Path<'_> {
    fn triangles(&self, screen: &Screen) -> Vec<Triangle> {
        let placement = DAffine2::from_angle_translation(self.look.rotation.into(), self.look.position.as_dvec2());
        let to_screen = screen.from_world * placement;
        let triangles = match self.kind {
            Kind::Fill { holes } => fill(self.points, holes, &to_screen, screen),
            Kind::Stroke { width, closed } if width > 0.0 => {
                let radius = (f64::from(width) * screen.zoom).min(WIDEST_LINE) / 2.0;
                in_pixels(self.points, &to_screen, closed).map(|points| stroke(&points, radius, closed, screen))
            }
            Kind::Stroke { .. } => None,
        };
        triangles.unwrap_or_default()
    }
}

/// `None` if a point is not finite.
fn fill(outline: &[Vec2], holes: &[&[Vec2]], to_screen: &DAffine2, screen: &Screen) -> Option<Vec<Triangle>> {
    let mut contours = vec![in_pixels(outline, to_screen, true)?];
    for hole in holes.iter().filter(|hole| !hole.is_empty()) {
        contours.push(in_pixels(hole, to_screen, true)?);
    }
    contours.retain(|contour| contour.len() >= 3);
    let exact = || cells::triangles(&Region::polygon(&contours), screen.visible, screen.sampling);
    Some(fringe::polygon(&contours).unwrap_or_else(exact))
}

fn stroke(points: &[DVec2], radius: f64, closed: bool, screen: &Screen) -> Vec<Triangle> {
    let exact = || cells::triangles(&Region::stroke(points, radius, closed), screen.visible, screen.sampling);
    let width = 2.0 * radius;
    let cheap = if width < hairline::WIDEST {
        hairline::stroke(points, width, closed)
    } else {
        fringe::stroke(points, radius, closed)
    };
    cheap.unwrap_or_else(exact)
}

/// The points on the screen, with none repeated. `None` if there are none, or if one is not finite.
fn in_pixels(points: &[Vec2], to_screen: &DAffine2, closed: bool) -> Option<Vec<DVec2>> {
    let mut pixels: Vec<_> = points.iter().map(|point| to_screen.transform_point2(point.as_dvec2())).collect();
    let first = *pixels.first()?;
    if !pixels.iter().all(|pixel| pixel.is_finite()) {
        return None;
    }
    pixels.dedup_by(|a, b| a.abs_diff_eq(*b, SAME_POINT));
    while closed && pixels.len() > 1 && pixels[pixels.len() - 1].abs_diff_eq(first, SAME_POINT) {
        pixels.pop();
    }
    Some(pixels)
}

/// What a scene knows of the pixels that it will be drawn to. It does not know its target's size.
struct Screen {
    /// To pixels, measured from a whole number of them near the camera's pivot.
    from_world: DAffine2,
    zoom: f64,
    /// All that any target could show.
    visible: Bounds,
    sampling: Sampling,
}

impl Screen {
    fn new(camera: Camera, viewport: Option<Rect>) -> Self {
        let pivot = camera.pivot.as_dvec2();
        let size = viewport.map_or(DVec2::splat(LARGEST_TARGET), |viewport| viewport.extent().as_vec2().as_dvec2());
        let (sampling, offset) = if viewport.is_some() || pivot.fract() == DVec2::ZERO {
            (Sampling::Pixels, (pivot * size).fract())
        } else {
            // The middle of a target is on a pixel's edge or on its centre, as its side is even or odd. With this
            // offset, both are the middle of a half pixel.
            (Sampling::HalfPixels, DVec2::splat(0.25))
        };
        let zoom = f64::from(camera.zoom);
        let lens = DAffine2::from_scale_angle_translation(DVec2::splat(zoom), (-camera.rotation).into(), offset);
        Self {
            from_world: lens * DAffine2::from_translation(-camera.position.as_dvec2()),
            zoom,
            visible: Bounds::of([DVec2::ZERO, -pivot * size, (1.0 - pivot) * size]).grown(1.0),
            sampling,
        }
    }
}
