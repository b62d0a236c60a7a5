//! A camera on a particular target.

use bytemuck::{Pod, Zeroable};
use glam::{IVec2, Vec2, Vec4};

use super::camera::{Camera, square_off};
use super::features::Features;
use crate::{Extent, Rect};

/// A view's offset is a whole number of these parts of a pixel. Sprites on a grid then land on one too, and never on
/// the point half a step from it, where shaders/sprite/place.glsl decides their edges.
const OFFSET_STEPS: f32 = 1024.0;

/// How the world lies on the target: `pixel = turn.rotate(point - anchor) * zoom + offset`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct View {
    /// The cosine and the sine of the world's turn on the target.
    pub turn: Vec2,
    /// A whole point near the camera. Subtracting it first is exact, which keeps precision far from the origin.
    pub anchor: Vec2,
    pub offset: Vec2,
    pub zoom: f32,
    /// The pixels that may change. They are inside the target, and there is at least one.
    pub clip: Rect,
    /// A box in the world that holds `clip` and a margin for anti-aliased edges.
    pub bounds: [Vec2; 2],
    /// The world's origin is on a pixel's corner, and upright boxes are moved to whole pixels.
    pub snaps: bool,
}

/// It mirrors `View` in shaders/include/ashglow/view.glsl.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct ShaderView {
    /// Left, top, right and bottom.
    clip: [f32; 4],
    turn: Vec2,
    anchor: Vec2,
    offset: Vec2,
    zoom: f32,
    /// See [`View::slack`].
    slack: f32,
}

impl View {
    /// `None` if `scissor` leaves no pixel of the target.
    pub fn new(camera: &Camera, viewport: Option<Rect>, scissor: Option<Rect>, target: Extent) -> Option<Self> {
        let viewport = viewport.unwrap_or(target.rect());
        let clip = scissor.map_or(target.rect(), |scissor| scissor.intersect(target.rect()));
        if clip.is_empty() {
            return None;
        }
        let anchor = camera.position.round();
        let offset = camera.pivot_in(viewport) - camera.axes() * (camera.position - anchor);
        Some(Self {
            turn: square_off(Vec2::from_angle(-camera.rotation)),
            anchor,
            offset: (offset * OFFSET_STEPS).round() / OFFSET_STEPS,
            zoom: camera.zoom,
            clip,
            bounds: with_margin(camera.bounds(clip, viewport), camera.zoom),
            snaps: false,
        })
    }

    /// Like [`new`](Self::new), for a camera that moves in whole pixels.
    pub fn snapping(camera: &Camera, viewport: Option<Rect>, scissor: Option<Rect>, target: Extent) -> Option<Self> {
        let pixels = viewport.unwrap_or(target.rect());
        let bounds = Self::new(&camera.snapped(pixels), viewport, scissor, target)?.bounds;
        let view = Self::new(camera, viewport, scissor, target)?;
        // The offset is not rounded to steps: that would move the world against the pixels whenever the anchor changed.
        Some(Self { offset: camera.to_snapped_screen(view.anchor, pixels), bounds, snaps: true, ..view })
    }

    /// What it adds to the features of the sprites that it shows.
    pub fn features(&self, of_sprites: Features) -> Features {
        let mut features = Features::empty();
        features.set(Features::ROTATED, self.is_turned());
        features.set(Features::SNAPPED_BOXES, self.snaps && of_sprites.contains(Features::BOXES));
        features
    }

    /// A few times the rounding error in a position on a target of this size, in pixels.
    pub fn slack(target: Extent) -> f32 {
        target.as_vec2().max_element().max(512.0) * 4.0 * f32::EPSILON
    }

    pub fn is_turned(&self) -> bool {
        self.turn != Vec2::X
    }

    /// The left, top, right and bottom of the clip.
    pub fn clip_edges(&self) -> Vec4 {
        self.clip.edges().as_vec4()
    }

    /// The least and the greatest corner, in pixels and within the clip, of a rectangle that holds a box of the world.
    pub fn pixels_under(&self, [least, greatest]: [Vec2; 2]) -> [Vec2; 2] {
        let corners = [least, Vec2::new(least.x, greatest.y), Vec2::new(greatest.x, least.y), greatest];
        let [a, b, c, d] = corners.map(|corner| self.turn.rotate(corner - self.anchor) * self.zoom + self.offset);
        let first = self.clip.origin();
        let end = first + self.clip.extent().as_vec2();
        [a.min(b).min(c).min(d), a.max(b).max(c).max(d)].map(|corner| corner.max(first).min(end))
    }

    /// The same view, with bounds that hold only these pixels and their margin.
    pub fn culling_to(&self, pixels: Rect) -> Self {
        let center = pixels.origin() + pixels.extent().as_vec2() / 2.0;
        let center = Vec2::new(self.turn.x, -self.turn.y).rotate(center - self.offset) / self.zoom + self.anchor;
        let half = pixels.extent().as_vec2() / 2.0;
        let reach = (self.turn.x.abs() * half + self.turn.y.abs() * Vec2::new(half.y, half.x)) / self.zoom;
        Self { bounds: with_margin([center - reach, center + reach], self.zoom), ..*self }
    }

    /// The same view on a target in which everything lies so many pixels further on.
    pub fn translated(&self, by: IVec2) -> Self {
        Self { offset: self.offset + by.as_vec2(), clip: self.clip.translated(by), ..*self }
    }

    /// The same view, with bounds that reach so many units further each way.
    pub fn widened(&self, by: f32) -> Self {
        Self { bounds: [self.bounds[0] - by, self.bounds[1] + by], ..*self }
    }

    pub fn for_shader(&self, target: Extent) -> ShaderView {
        let Self { turn, anchor, offset, zoom, .. } = *self;
        ShaderView { clip: self.clip_edges().into(), turn, anchor, offset, zoom, slack: Self::slack(target) }
    }
}

/// Widens a box of the world by enough for anti-aliased edges, and for rounding.
fn with_margin([least, greatest]: [Vec2; 2], zoom: f32) -> [Vec2; 2] {
    let margin = 2.0 / zoom + least.abs().max(greatest.abs()) * (2.0 * f32::EPSILON);
    [least - margin, greatest + margin]
}

#[cfg(test)]
crate::glsl_layout::mirrors! {
    ShaderView is "View" in "raster/sprite.vert":
    clip, turn, anchor, offset, zoom, slack
}

#[cfg(test)]
mod tests {
    use super::*;

    const TARGET: Extent = Extent::new(800, 600);

    #[test]
    fn the_view_and_both_conversions_agree() {
        let camera = Camera { zoom: 1.37, rotation: 0.6, ..Camera::centered_on([300.25, -41.5]) };
        let viewport = Rect::new(10, 20, 640, 480);
        let world = Vec2::new(333.0, 7.0);
        let screen = camera.to_screen(world, viewport);
        let view = View::new(&camera, Some(viewport), None, TARGET).unwrap();
        assert!(camera.to_world(screen, viewport).abs_diff_eq(world, 1e-3));
        assert!(view.pixels_under([world; 2])[0].abs_diff_eq(screen, 1e-3));
        assert_eq!(camera.to_screen(camera.position, viewport), Vec2::new(330.0, 260.0));
    }

    #[test]
    fn a_clip_is_inside_the_target_or_there_is_no_view() {
        let clip = |scissor| View::new(&Camera::default(), None, Some(scissor), TARGET).map(|view| view.clip);
        assert_eq!(clip(Rect::new(-5, 590, 10, u32::MAX)), Some(Rect::new(0, 590, 5, 10)));
        for far in [Rect::new(0, 600, 9, 9), Rect::new(i32::MAX, 0, 9, 9), Rect::new(i32::MIN, i32::MIN, 9, 9)] {
            assert_eq!(clip(far), None);
        }
    }
}
