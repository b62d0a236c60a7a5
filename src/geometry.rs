//! Sizes and rectangles in whole pixels. The origin is top left, and y points down.

use std::fmt;

use glam::{IVec2, IVec4, Vec2};

/// A width and a height in pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Extent {
    /// Pixels across.
    pub width: u32,
    /// Pixels down.
    pub height: u32,
}

impl Extent {
    /// An extent of `width` by `height`.
    pub const fn new(width: u32, height: u32) -> Self {
        Self { width, height }
    }

    /// The number of pixels.
    pub const fn area(self) -> u64 {
        self.width as u64 * self.height as u64
    }

    /// Whether there are no pixels.
    pub const fn is_empty(self) -> bool {
        self.width == 0 || self.height == 0
    }

    /// The rectangle that covers every pixel.
    pub const fn rect(self) -> Rect {
        Rect::new(0, 0, self.width, self.height)
    }

    /// The whole tiles that fit in it, row by row, from `margin` pixels in and `spacing` pixels apart.
    ///
    /// ```
    /// use ashglow::{Extent, Rect};
    ///
    /// let mut tiles = Extent::new(265, 199).tiles(Extent::new(32, 32), 1, 1);
    /// assert_eq!(tiles.nth(9), Some(Rect::new(34, 34, 32, 32)));
    /// ```
    pub fn tiles(self, tile: Self, margin: u32, spacing: u32) -> impl Iterator<Item = Rect> {
        let starts = move |length: u32, size: u32| {
            let end = if size == 0 { 0 } else { length.saturating_sub(size - 1) };
            (margin..end).step_by(size.saturating_add(spacing).max(1) as usize)
        };
        starts(self.height, tile.height).flat_map(move |y| {
            starts(self.width, tile.width).map(move |x| Rect::new(x as i32, y as i32, tile.width, tile.height))
        })
    }

    /// The extent as a vector.
    pub const fn as_vec2(self) -> Vec2 {
        Vec2::new(self.width as f32, self.height as f32)
    }

    /// With its sides swapped, if it is `sideways`.
    pub(crate) const fn upright(self, sideways: bool) -> Self {
        if sideways { Self::new(self.height, self.width) } else { self }
    }
}

impl fmt::Display for Extent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

/// A rectangle of pixels. It may lie partly or wholly outside an image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Rect {
    /// The first column.
    pub x: i32,
    /// The first row.
    pub y: i32,
    /// The number of columns.
    pub width: u32,
    /// The number of rows.
    pub height: u32,
}

impl Rect {
    /// A rectangle whose top left pixel is (`x`, `y`).
    pub const fn new(x: i32, y: i32, width: u32, height: u32) -> Self {
        Self { x, y, width, height }
    }

    /// The pixels from the one that holds `a` to the one that holds `b`, as a rubber band has them. The corners may come
    /// in any order. If either is NaN there are none.
    pub fn spanning(a: impl Into<Vec2>, b: impl Into<Vec2>) -> Self {
        let a = a.into();
        let b = b.into();
        if a.is_nan() || b.is_nan() {
            return Self::default();
        }
        let first = a.min(b).floor().as_ivec2();
        let last = a.max(b).floor().as_ivec2();
        let side = |first: i32, last: i32| last.abs_diff(first).saturating_add(1);
        Self::new(first.x, first.y, side(first.x, last.x), side(first.y, last.y))
    }

    /// The width and the height.
    pub const fn extent(self) -> Extent {
        Extent::new(self.width, self.height)
    }

    /// The top left corner as a vector.
    pub const fn origin(self) -> Vec2 {
        Vec2::new(self.x as f32, self.y as f32)
    }

    /// One past the last column.
    pub const fn right(self) -> i64 {
        self.x as i64 + self.width as i64
    }

    /// One past the last row.
    pub const fn bottom(self) -> i64 {
        self.y as i64 + self.height as i64
    }

    /// Whether there are no pixels.
    pub const fn is_empty(self) -> bool {
        self.extent().is_empty()
    }

    /// Whether every pixel of `other` is in this rectangle.
    pub const fn contains(self, other: Self) -> bool {
        self.x <= other.x && self.y <= other.y && other.right() <= self.right() && other.bottom() <= self.bottom()
    }

    /// The pixels in both rectangles, which may be none.
    pub fn intersect(self, other: Self) -> Self {
        let x = self.x.max(other.x);
        let y = self.y.max(other.y);
        let width = (self.right().min(other.right()) - i64::from(x)).max(0);
        let height = (self.bottom().min(other.bottom()) - i64::from(y)).max(0);
        Self::new(x, y, width as u32, height as u32)
    }

    /// The pixels that any part of a rectangle lies in, given its least and greatest corner.
    pub(crate) fn touching([least, greatest]: [Vec2; 2]) -> Self {
        let first = least.floor();
        let size = greatest.ceil() - first;
        Self::new(first.x as i32, first.y as i32, size.x as u32, size.y as u32)
    }

    /// The top left pixel.
    pub(crate) const fn corner(self) -> IVec2 {
        IVec2::new(self.x, self.y)
    }

    /// Its left, top, right and bottom.
    pub(crate) const fn edges(self) -> IVec4 {
        IVec4::new(self.x, self.y, self.right() as i32, self.bottom() as i32)
    }

    pub(crate) fn translated(self, by: IVec2) -> Self {
        Self { x: self.x.saturating_add(by.x), y: self.y.saturating_add(by.y), ..self }
    }

    /// With so many more pixels on each side. They must all have coordinates that fit.
    pub(crate) fn grown(self, margin: u32) -> Self {
        Self::new(self.x - margin as i32, self.y - margin as i32, self.width + 2 * margin, self.height + 2 * margin)
    }

    /// The least rectangle that holds every pixel of both.
    pub(crate) fn union(self, other: Self) -> Self {
        if self.is_empty() || other.is_empty() {
            return if self.is_empty() { other } else { self };
        }
        let corner = self.corner().min(other.corner());
        let width = self.right().max(other.right()) - i64::from(corner.x);
        let height = self.bottom().max(other.bottom()) - i64::from(corner.y);
        Self::new(corner.x, corner.y, width as u32, height as u32)
    }
}

impl fmt::Display for Rect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at ({}, {})", self.extent(), self.x, self.y)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_span_holds_both_of_its_corners() {
        assert_eq!(Rect::spanning([5.5, -0.5], [2.0, 3.0]), Rect::new(2, -1, 4, 5));
        assert!(Rect::spanning([f32::NEG_INFINITY; 2], [1e30; 2]).contains(Extent::new(9, 9).rect()));
        assert!(Rect::spanning([f32::NAN, 0.0], [1.0; 2]).is_empty());
    }

    #[test]
    fn intersections_survive_extreme_rectangles() {
        let screen = Extent::new(100, 50).rect();
        assert_eq!(Rect::new(-5, 40, 10, 20).intersect(screen), Rect::new(0, 40, 5, 10));
        assert_eq!(Rect::new(i32::MIN, i32::MIN, u32::MAX, u32::MAX).intersect(screen), screen);
        assert!(Rect::new(i32::MAX, 0, u32::MAX, 1).intersect(screen).is_empty());
        assert!(!screen.contains(Rect::new(1, 0, u32::MAX, 1)));
    }
}
