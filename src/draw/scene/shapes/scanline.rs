//! How much of each square of a grid a region covers.
//!
//! The region is cut into level slabs. Within one, the edges are in order from left to right, and the fill rule picks
//! those that bound the region. Each of these adds or takes away the area to its right.

use glam::DVec2;

use super::geometry::Bounds;
use super::region::{FillRule, Region};

/// A region with no more points than this is always cut at each of them, which is exact.
const FEW_POINTS: usize = 256;
/// A denser one is cut into even slabs, so many that an average edge meets this number.
const SLABS_PER_EDGE: f64 = 16.0;
/// The least and the most even slabs to a pixel.
const SLABS_PER_PIXEL: [f64; 2] = [4.0, 32.0];
/// A slab in which edges cross is halved, until that can move no more than this share of a square.
const CROSSING_TOLERANCE: f64 = 1.0 / 64.0;

/// A value for each square of a grid, row by row.
pub(super) struct Coverage {
    pub values: Vec<f32>,
    pub columns: usize,
}

/// An edge that is not level, in units of squares.
struct Edge {
    top: DVec2,
    bottom: f64,
    /// The change in x for each unit of y.
    slope: f64,
    winding: i32,
    /// Its x at the top and at the bottom of the current slab.
    span: [f64; 2],
}

impl Edge {
    fn new([from, to]: [DVec2; 2]) -> Option<Self> {
        let (top, bottom, winding) = if from.y < to.y { (from, to, 1) } else { (to, from, -1) };
        let slope = (bottom.x - top.x) / (bottom.y - top.y);
        slope.is_finite().then_some(Self { top, bottom: bottom.y, slope, winding, span: [0.0; 2] })
    }

    fn x_at(&self, y: f64) -> f64 {
        self.top.x + (y - self.top.y) * self.slope
    }
}

/// The coverage of `window`, which is a whole number of squares each way, with `per_pixel` of them to a pixel.
pub(super) fn coverage(region: &Region, window: Bounds, per_pixel: f64) -> Coverage {
    let region = region.clipped(window);
    let size = (window.size() * per_pixel).round();
    let to_squares = |point: DVec2| (point - window.min) * per_pixel;
    let mut edges: Vec<_> = region.edges().filter_map(|edge| Edge::new(edge.map(to_squares))).collect();
    edges.sort_unstable_by(|a, b| a.top.y.total_cmp(&b.top.y));

    let point_count = region.points().len();
    let pixels_crossed = edges.iter().map(|edge| edge.bottom - edge.top.y).sum::<f64>() / per_pixel;
    let wanted = SLABS_PER_EDGE * point_count as f64 / pixels_crossed.max(1.0);
    let slabs_per_row = (wanted.clamp(SLABS_PER_PIXEL[0], SLABS_PER_PIXEL[1]) / per_pixel).ceil();
    let even_slabs = (slabs_per_row * size.y) as usize;
    let exact = point_count <= FEW_POINTS.max(even_slabs);
    let mut cuts: Vec<f64> = if exact {
        let rows = (0..=size.y as usize).map(|row| row as f64);
        rows.chain(region.points().iter().map(|&point| to_squares(point).y.clamp(0.0, size.y))).collect()
    } else {
        (0..=even_slabs).map(|slab| slab as f64 / slabs_per_row).collect()
    };
    cuts.sort_unstable_by(f64::total_cmp);
    cuts.dedup();

    let columns = size.x as usize;
    let mut values = vec![0.0; columns * size.y as usize];
    let mut waiting = edges.into_iter().peekable();
    let mut active: Vec<Edge> = Vec::new();
    for slab in cuts.windows(2) {
        let [top, bottom] = [slab[0], slab[1]];
        let middle = (top + bottom) / 2.0;
        active.extend(std::iter::from_fn(|| waiting.next_if(|edge| edge.top.y <= middle)));
        active.retain(|edge| edge.bottom > middle);
        // An edge may end within an even slab, so it is only asked where it is in the middle.
        let levels = if exact { [top, bottom] } else { [middle; 2] };
        let row = &mut values[top as usize * columns..][..columns];
        fill_slab(row, &mut active, region.rule, levels, bottom - top);
    }
    for row in values.chunks_mut(columns) {
        let mut sum = 0.0;
        for value in row {
            sum += *value;
            *value = sum;
        }
    }
    Coverage { values, columns }
}

/// Adds a slab to `row`, which holds the difference of each square from the one to its left.
fn fill_slab(row: &mut [f32], edges: &mut [Edge], rule: FillRule, [top, bottom]: [f64; 2], height: f64) {
    for edge in edges.iter_mut() {
        edge.span = [edge.x_at(top), edge.x_at(bottom)];
    }
    // The slab above left them nearly in order, which the stable sort is quick to see.
    edges.sort_by(|a, b| (a.span[0] + a.span[1]).total_cmp(&(b.span[0] + b.span[1])));
    let cross = |pair: &[Edge]| {
        let overshoot = (pair[0].span[0] - pair[1].span[0]).max(pair[0].span[1] - pair[1].span[1]);
        overshoot.min(1.0) * height > CROSSING_TOLERANCE
    };
    if top < bottom && edges.windows(2).any(cross) {
        let middle = (top + bottom) / 2.0;
        fill_slab(row, edges, rule, [top, middle], height / 2.0);
        return fill_slab(row, edges, rule, [middle, bottom], height / 2.0);
    }
    let mut winding = 0;
    let mut was_inside = false;
    for edge in edges {
        winding += edge.winding;
        let is_inside = if rule == FillRule::EvenOdd { winding % 2 != 0 } else { winding != 0 };
        if is_inside != was_inside {
            add_right_of(row, edge.span, if is_inside { height } else { -height });
        }
        was_inside = is_inside;
    }
}

/// Adds the area to the right of an edge that goes from one x to another while it falls by `height`.
fn add_right_of(row: &mut [f32], [from, to]: [f64; 2], height: f64) {
    let left = from.min(to).max(0.0);
    let right = from.max(to).max(left);
    let mut start = left;
    for column in left as usize..row.len().min(right as usize + 1) {
        let end = right.min((column + 1) as f64);
        let fall = if left < right { height * (end - start) / (right - left) } else { height };
        let missed = fall * ((start + end) / 2.0 - column as f64);
        row[column] += (fall - missed) as f32;
        if let Some(next) = row.get_mut(column + 1) {
            *next += missed as f32;
        }
        start = end;
    }
}
