//! Where a map's cells lie, and in which order they are drawn.

use std::ops::RangeInclusive;

use glam::{DVec2, IVec2, Vec2};

use crate::error::ensure;
use crate::{Extent, Rect, Result};

/// The shape and the size of a map's cells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    /// How cells are arranged.
    pub layout: Layout,
    /// The box around one cell. A tile may be larger or smaller: it stands in the box's bottom left corner.
    pub cell: Extent,
    /// Moves every cell. Without it, the box of cell (0, 0) starts at the world's origin, or beside it if staggered.
    pub origin: Vec2,
}

/// How cells are arranged. Where tiles overlap, a later one covers an earlier one; rows go down and to the right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// Rectangles.
    Orthogonal {
        /// Each row is drawn from the right.
        leftward: bool,
        /// Rows are drawn from the bottom.
        upward: bool,
    },
    /// Diamonds, with x running down to the right and y down to the left.
    Isometric,
    /// Diamonds, in rows or columns of which every other is shifted.
    Staggered(Stagger),
    /// Hexagons, with the length of the sides that lie along the staggered axis.
    Hexagonal(Stagger, u32),
}

/// Which cells of a staggered or hexagonal map are shifted by half a cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stagger {
    /// Columns are shifted down, rather than rows to the right.
    pub columns: bool,
    /// The even ones are shifted, rather than the odd ones.
    pub even: bool,
}

/// Every layout, seen as level rows of evenly spaced boxes in which alternate rows are shifted. A place in it is a
/// *site*: (column, row). Sites are what is drawn in order and searched by rectangle; cells are what is stored.
#[derive(Clone, Copy, Debug)]
pub(super) struct Lattice {
    pub origin: DVec2,
    pub stride: DVec2,
    /// How far even and odd rows are shifted to the right.
    pub shift: [f64; 2],
    pub cell: DVec2,
}

impl Grid {
    /// A grid of rectangles.
    pub const fn orthogonal(cell: Extent) -> Self {
        Self { layout: Layout::Orthogonal { leftward: false, upward: false }, cell, origin: Vec2::ZERO }
    }

    /// The centre of `cell` in the world.
    pub fn center(&self, cell: IVec2) -> Vec2 {
        let lattice = self.lattice();
        (lattice.corner(self.site_of(cell)) + lattice.cell / 2.0).as_vec2()
    }

    /// The cell whose rectangle, diamond or hexagon holds `point`.
    ///
    /// ```
    /// use ashglow::draw::{Grid, Layout};
    /// use ashglow::{Extent, glam::ivec2};
    ///
    /// let grid = Grid { layout: Layout::Isometric, ..Grid::orthogonal(Extent::new(64, 32)) };
    /// assert_eq!(grid.cell_at(grid.center(ivec2(3, -7))), ivec2(3, -7));
    /// ```
    pub fn cell_at(&self, point: Vec2) -> IVec2 {
        let lattice = self.lattice();
        let point = point.as_dvec2();
        let columns = match self.layout {
            Layout::Orthogonal { .. } => return ((point - lattice.origin) / lattice.stride).floor().as_ivec2(),
            Layout::Isometric => false,
            Layout::Staggered(stagger) | Layout::Hexagonal(stagger, _) => stagger.columns,
        };
        let swap = |v: DVec2| if columns { DVec2::new(v.y, v.x) } else { v };
        let half = swap(lattice.cell / 2.0);
        let slope = (swap(lattice.cell).y - f64::from(self.side())) / 2.0;
        // How far the point is beyond the cell's slanted edges.
        let beyond = |site: IVec2| {
            let away = swap((point - lattice.corner(site) - lattice.cell / 2.0).abs());
            away.y - half.y + slope * away.x / half.x
        };
        let (low, high) = (point - lattice.cell, point);
        let sites = lattice
            .rows(low.y, high.y)
            .flat_map(|row| lattice.columns(row, low.x, high.x).map(move |column| IVec2::new(column, row)));
        self.cell_of(sites.min_by(|&a, &b| beyond(a).total_cmp(&beyond(b))).unwrap_or_default())
    }

    /// The part of the world that Tiled counts as a map of these cells. Tiled has no [`origin`](Self::origin), so that
    /// does not move it.
    pub fn bounds(&self, cells: Rect) -> Rect {
        let lattice = self.lattice();
        let (first, count) = (cells.origin().as_dvec2(), cells.extent().as_vec2().as_dvec2());
        let (corner, size) = match self.layout {
            Layout::Orthogonal { .. } => (first * lattice.cell, count * lattice.cell),
            Layout::Isometric => (first.element_sum() * lattice.cell / 2.0, count.element_sum() * lattice.cell / 2.0),
            Layout::Staggered(stagger) | Layout::Hexagonal(stagger, _) => {
                let half_step = DVec2::new(lattice.stride.x / 2.0, lattice.stride.y);
                let (along, across) = if stagger.columns { (DVec2::X, DVec2::Y) } else { (DVec2::Y, DVec2::X) };
                let step = half_step * (along + 2.0 * across);
                let shifted = if count.dot(along) > 1.0 { half_step * across } else { DVec2::ZERO };
                (first * step, count * step + (half_step - f64::from(self.side())) * along + shifted)
            }
        };
        Rect::new(corner.x as i32, corner.y as i32, size.x as u32, size.y as u32)
    }

    /// Fails if its cells are too small or too large to draw, or its origin is not finite.
    pub fn check(&self) -> Result<()> {
        let cell = self.cell;
        let side = self.side();
        ensure!(
            self.lattice().stride.min_element() > 0.0 && cell.width.max(cell.height).max(side) <= 1 << 15,
            Value,
            "a map's cells cannot be {cell}: each side must be from 1 (2 if staggered) to 32768 pixels"
        );
        ensure!(self.origin.is_finite(), Value, "a grid's origin cannot be {}", self.origin);
        Ok(())
    }

    fn side(&self) -> u32 {
        match self.layout {
            Layout::Hexagonal(_, side) => side,
            _ => 0,
        }
    }

    pub(super) fn lattice(&self) -> Lattice {
        let origin = self.origin.as_dvec2();
        let cell = self.cell.as_vec2().as_dvec2();
        match self.layout {
            Layout::Orthogonal { .. } => Lattice { origin, stride: cell, shift: [0.0; 2], cell },
            Layout::Isometric => {
                Lattice { origin, stride: DVec2::new(cell.x, cell.y / 2.0), shift: [0.0, cell.x / 2.0], cell }
            }
            Layout::Staggered(stagger) | Layout::Hexagonal(stagger, _) => {
                // Tiled rounds these cells down to even sizes, so that every one starts on a whole pixel.
                let cell = (cell / 2.0).floor() * 2.0;
                let side = f64::from(self.side()) * if stagger.columns { DVec2::X } else { DVec2::Y };
                let step = ((cell - side) / 2.0).trunc() + side;
                let shift = if stagger.even { [step.x, 0.0] } else { [0.0, step.x] };
                Lattice { origin, stride: DVec2::new(2.0 * step.x, step.y), shift, cell }
            }
        }
    }

    pub(super) fn cell_of(&self, IVec2 { x: column, y: row }: IVec2) -> IVec2 {
        match self.layout {
            Layout::Isometric => {
                let x = column.wrapping_add(row - (row >> 1));
                IVec2::new(x, row.wrapping_sub(x))
            }
            Layout::Staggered(stagger) | Layout::Hexagonal(stagger, _) if stagger.columns => {
                IVec2::new((column << 1) | ((row & 1) ^ i32::from(stagger.even)), row >> 1)
            }
            _ => IVec2::new(column, row),
        }
    }

    pub(super) fn site_of(&self, IVec2 { x, y }: IVec2) -> IVec2 {
        match self.layout {
            Layout::Isometric => IVec2::new(x.wrapping_sub(y) >> 1, x.wrapping_add(y)),
            Layout::Staggered(stagger) | Layout::Hexagonal(stagger, _) if stagger.columns => {
                IVec2::new(x >> 1, (y << 1) | ((x & 1) ^ i32::from(stagger.even)))
            }
            _ => IVec2::new(x, y),
        }
    }
}

impl Lattice {
    /// The top left corner of a site's box.
    pub fn corner(&self, site: IVec2) -> DVec2 {
        self.origin + site.as_dvec2() * self.stride + DVec2::X * self.shift[(site.y & 1) as usize]
    }

    /// The rows whose top is between `low` and `high`.
    pub fn rows(&self, low: f64, high: f64) -> RangeInclusive<i32> {
        between(low - self.origin.y, high - self.origin.y, self.stride.y)
    }

    /// The columns of `row` whose left side is between `low` and `high`.
    pub fn columns(&self, row: i32, low: f64, high: f64) -> RangeInclusive<i32> {
        let start = self.origin.x + self.shift[(row & 1) as usize];
        between(low - start, high - start, self.stride.x)
    }
}

fn between(low: f64, high: f64, stride: f64) -> RangeInclusive<i32> {
    let stride = stride.max(0.5);
    (low / stride).ceil() as i32..=(high / stride).floor() as i32
}

#[cfg(test)]
mod tests {
    use glam::{ivec2, vec2};

    use super::*;

    fn grid(layout: Layout) -> Grid {
        Grid { layout, ..Grid::orthogonal(Extent::new(32, 24)) }
    }

    #[test]
    fn cells_lie_where_tiled_puts_them() {
        let (rows, even_columns) = (Stagger::default(), Stagger { columns: true, even: true });
        let centres = |layout| [ivec2(0, 0), ivec2(1, 0), ivec2(0, 1)].map(|cell| grid(layout).center(cell).to_array());
        assert_eq!(centres(Layout::Isometric), [[16.0, 12.0], [32.0, 24.0], [0.0, 24.0]]);
        assert_eq!(centres(Layout::Staggered(rows)), [[16.0, 12.0], [48.0, 12.0], [32.0, 24.0]]);
        assert_eq!(centres(Layout::Hexagonal(rows, 12)), [[16.0, 12.0], [48.0, 12.0], [32.0, 30.0]]);
        assert_eq!(centres(Layout::Hexagonal(even_columns, 16)), [[16.0, 24.0], [40.0, 12.0], [16.0, 48.0]]);
    }

    #[test]
    fn a_point_belongs_to_the_cell_whose_outline_holds_it() {
        let mut random = fastrand::Rng::with_seed(3);
        // Each layout with one corner of its cell, from the centre.
        let mut cases = vec![(Grid::orthogonal(Extent::new(32, 24)), vec2(16.0, 12.0))];
        cases.push((grid(Layout::Isometric), vec2(16.0, 0.0)));
        for (columns, even) in [(false, false), (false, true), (true, false), (true, true)] {
            let stagger = Stagger { columns, even };
            cases.push((grid(Layout::Staggered(stagger)), vec2(0.0, 12.0)));
            let corner = if columns { vec2(5.0, 12.0) } else { vec2(16.0, 5.0) };
            cases.push((grid(Layout::Hexagonal(stagger, 10)), corner));
        }
        for (grid, corner) in cases {
            for _ in 0..200 {
                let cell = ivec2(random.i32(-99..99), random.i32(-99..99));
                let sign = vec2(if random.bool() { 1.0 } else { -1.0 }, if random.bool() { 1.0 } else { -1.0 });
                assert_eq!(grid.cell_at(grid.center(cell) + corner * sign * 0.98), cell, "{grid:?}");
                assert_ne!(grid.cell_at(grid.center(cell) + corner * sign * 1.02), cell, "{grid:?}");
            }
        }
    }
}
