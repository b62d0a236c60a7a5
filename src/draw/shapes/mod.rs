//! Lines, circles, polygons and meshes. Each becomes sprites, so it shares their order, masks, ids and draws.

mod mesh;
mod outline;

use glam::Vec2;
use lyon_tessellation::FillRule;

pub use self::mesh::Mesh;
use super::look::{Look, look_methods};
use super::{Scene, Sprite};
use crate::Color;

impl Sprite {
    /// A white rectangle with smoothed edges.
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

/// A polygon or a line through many points, with smoothed edges. The points are relative to its position.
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

/// Past this many pixels, an `f32` no longer tells one from the next.
const FARTHEST: f32 = (1 << 24) as f32;

impl Scene {
    /// Adds a path, smoothed for the current camera's zoom. One with a point that is not finite is not drawn.
    pub fn path(&mut self, Path { points, kind, look }: Path<'_>) {
        let (Some(&first), zoom) = (points.first(), self.camera().zoom) else { return };
        let pixels = |points: &[Vec2]| points.iter().map(|&point| (point - first) * zoom).collect::<Vec<_>>();
        let (mut contours, rule, opacity) = match kind {
            Kind::Fill { holes } => ([points].iter().chain(holes).map(|c| pixels(c)).collect(), FillRule::EvenOdd, 1.0),
            // A line thinner than a pixel is drawn a pixel wide, and fainter.
            Kind::Stroke { width, .. } => (vec![pixels(points)], FillRule::NonZero, (width * zoom).clamp(0.0, 1.0)),
        };
        let is_near = |point: &Vec2| point.abs().cmplt(Vec2::splat(FARTHEST)).all();
        if !(opacity > 0.0 && contours.iter().flatten().all(is_near)) {
            return;
        }
        if let Kind::Stroke { width, closed } = kind {
            contours[0].extend(closed.then_some(Vec2::ZERO));
            contours[0] = outline::stroke(&contours[0], (width * zoom).clamp(1.0, FARTHEST) / 2.0);
        }
        outline::fill(&contours, rule, &mut |triangle| {
            let corners = triangle.map(|(corner, _)| first + corner / zoom);
            let colors = triangle.map(|(_, coverage)| Color::WHITE.with_alpha(coverage * opacity));
            self.sprite(look.apply(Sprite::triangle(corners, colors)));
        });
    }
}
