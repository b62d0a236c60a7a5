//! Triangles with the true coverage of any region, however thin it is and however often it crosses itself.
//!
//! The region is cut into upright cells until each is one of three kinds.
//!
//! | The cell has | It becomes |
//! |---|---|
//! | No edge | A rectangle, or nothing |
//! | A few edges that go straight through | Strips along them, whose number does not depend on their length |
//! | Many edges for its size | Runs of pixels |
//!
//! No crossing is looked for among more than a few edges, so the time does not grow with their number. Cells meet on
//! level and upright lines between the pixels' centres, so no gap opens there when the rasteriser rounds their corners.

use glam::{DVec2, Vec2Swizzles};

use super::geometry::{Bounds, Triangle, Vertex, edges, push_fan};
use super::region::{FillRule, Region};
use super::scanline::{self, Coverage};

/// A region may have this many triangles, and some for each of its points. Past that it is drawn more coarsely.
const MOST_TRIANGLES: usize = 1 << 21;
const MOST_TRIANGLES_PER_POINT: usize = 8;
/// The most edges among which corners and crossings are looked for.
const FEW_EDGES: usize = 48;
/// The most edges that get strips in one cell.
const MOST_STRIP_EDGES: usize = 6;
/// Runs are cheaper than more cells while an average edge crosses no more rows than this.
const ROWS_PER_EDGE: f64 = 6.0;
/// And while the cell has no more pixels than this, for each edge and in all.
const PIXELS_PER_EDGE: f64 = 256.0;
const MOST_PIXELS: f64 = (1 << 18) as f64;
/// A cell with no longer side is never cut.
const SMALL_SIDE: f64 = 6.0;
/// Coverage this near to none or to all is that.
const HALF_LEVEL: f32 = 0.5 / 255.0;
/// How far a run's gradient may stray from the coverage.
const RUN_TOLERANCE: f32 = 2.0 / 255.0;
/// How far a pixel reaches from its centre.
const HALF_PIXEL: f64 = 0.5;

/// Where the pixels' centres may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sampling {
    /// In the middle of each unit square.
    Pixels,
    /// In the middle of any quarter of one.
    HalfPixels,
}

/// The triangles of what `region` has inside `visible`.
pub(super) fn triangles(region: &Region, visible: Bounds, sampling: Sampling) -> Vec<Triangle> {
    let limit = MOST_TRIANGLES + MOST_TRIANGLES_PER_POINT * region.points().len();
    triangles_within(limit, region, visible, sampling)
}

fn triangles_within(limit: usize, region: &Region, visible: Bounds, sampling: Sampling) -> Vec<Triangle> {
    let reach = Bounds::of(region.points().iter().copied()).grown(HALF_PIXEL).intersection(visible);
    if reach.is_empty() {
        return Vec::new();
    }
    let mut cutter = Cutter { triangles: Vec::new(), sampling, limit };
    cutter.add_cell(region, Bounds { min: reach.min.floor(), max: reach.max.ceil() });
    if cutter.triangles.len() <= limit {
        return cutter.triangles;
    }
    drop(cutter);
    if sampling == Sampling::HalfPixels {
        return triangles_within(limit, region, visible, Sampling::Pixels);
    }
    let half_visible = Bounds { min: visible.min / 2.0, max: visible.max / 2.0 };
    let mut coarse = triangles_within(limit, &region.scaled(0.5), half_visible, sampling);
    coarse.as_flattened_mut().iter_mut().for_each(|vertex| vertex.position *= 2.0);
    coarse
}

struct Cutter {
    triangles: Vec<Triangle>,
    sampling: Sampling,
    /// It stops once it has more triangles than this.
    limit: usize,
}

impl Cutter {
    /// `cell` has whole coordinates.
    fn add_cell(&mut self, region: &Region, cell: Bounds) {
        if self.triangles.len() > self.limit {
            return;
        }
        let window = cell.grown(HALF_PIXEL);
        let region = &region.clipped(window);
        if region.points().is_empty() {
            return;
        }
        if is_in_one_contour(region, window) {
            return self.add_solid(cell);
        }
        let mut edges: Vec<_> = region.edges().filter(|&edge| !window.has_on_a_side(edge)).collect();
        let corners = (edges.len() <= FEW_EDGES).then(|| visible_corners(region, &edges, window));
        let is_straight = corners.as_ref().is_some_and(Vec::is_empty);
        if is_straight {
            edges.retain(|&[from, to]| !region.occludes(from.midpoint(to)));
        }

        let travel: DVec2 = edges.iter().map(|&[from, to]| (to - from).abs()).sum();
        let count = edges.len() as f64;
        let has_short_edges = travel.min_element() <= ROWS_PER_EDGE * count;
        let is_dense = has_short_edges && cell.area() <= MOST_PIXELS.min(PIXELS_PER_EDGE * count);
        if is_dense || cell.size().max_element() <= SMALL_SIDE {
            self.add_runs(region, cell, travel.y > travel.x);
        } else if is_straight && edges.len() <= MOST_STRIP_EDGES {
            self.add_strips(region, cell, &edges);
        } else {
            drop(edges);
            for part in split(cell, &corners.unwrap_or_default()) {
                self.add_cell(region, part);
            }
        }
    }

    fn add_solid(&mut self, cell: Bounds) {
        push_fan(&mut self.triangles, &cell.corners().map(|corner| Vertex::new(corner, 1.0)));
    }

    /// Cuts the cell along lines beside `edges`, between which the coverage is all but linear.
    fn add_strips(&mut self, region: &Region, cell: Bounds, edges: &[[DVec2; 2]]) {
        let mut pieces = vec![cell.corners().to_vec()];
        for &[from, to] in edges {
            let normal = (to - from).normalize_or(DVec2::X).perp();
            for offset in bends(normal) {
                cut_pieces(&mut pieces, |point| normal.dot(point - from) - offset);
            }
        }
        let mut known: Vec<Vertex> = Vec::new();
        let mut vertex_at = |point: DVec2| {
            known.iter().copied().find(|vertex| vertex.position == point.as_vec2()).unwrap_or_else(|| {
                let pixel = Bounds::of([point]).grown(HALF_PIXEL);
                let vertex = Vertex::new(point, snapped(scanline::coverage(region, pixel, 1.0).values[0]));
                known.push(vertex);
                vertex
            })
        };
        for piece in pieces {
            let polygon: Vec<_> = piece.into_iter().map(&mut vertex_at).collect();
            push_fan(&mut self.triangles, &polygon);
        }
    }

    /// Runs go the way that most edges do, since they are longest so, and the fewest edges cross each row.
    fn add_runs(&mut self, region: &Region, cell: Bounds, upright: bool) {
        if is_saturated(region, cell.grown(HALF_PIXEL)) {
            return self.add_solid(cell);
        }
        if !upright {
            return self.add_rows(region, cell);
        }
        let first = self.triangles.len();
        self.add_rows(&region.transposed(), Bounds { min: cell.min.yx(), max: cell.max.yx() });
        for vertex in self.triangles[first..].as_flattened_mut() {
            vertex.position = vertex.position.yx();
        }
    }

    fn add_rows(&mut self, region: &Region, cell: Bounds) {
        let (coverage, pitch) = match self.sampling {
            Sampling::Pixels => (scanline::coverage(region, cell, 1.0), 1.0),
            Sampling::HalfPixels => (sliding_mean(&scanline::coverage(region, cell.grown(0.25), 2.0)), 0.5),
        };
        let Coverage { mut values, columns } = coverage;
        values.iter_mut().for_each(|value| *value = snapped(*value));
        let rows: Vec<_> = values.chunks(columns).collect();
        let mut top = cell.min.y;
        for equal_rows in rows.chunk_by(|a, b| a == b) {
            let bottom = top + equal_rows.len() as f64 * pitch;
            let mut left = cell.min.x;
            let mut rest = equal_rows[0];
            while !rest.is_empty() {
                let (length, [start, end]) = first_run(rest);
                let right = left + length as f64 * pitch;
                let corners = [(left, top, start), (right, top, end), (right, bottom, end), (left, bottom, start)];
                push_fan(&mut self.triangles, &corners.map(|(x, y, value)| Vertex::new(DVec2::new(x, y), value)));
                rest = &rest[length..];
                left = right;
            }
            top = bottom;
        }
    }
}

/// Whether one contour of a union, which has been clipped to `window`, covers all of it.
fn is_in_one_contour(region: &Region, window: Bounds) -> bool {
    let covers = |contour: &[DVec2]| window.corners().iter().all(|corner| contour.contains(corner));
    region.rule == FillRule::Union && region.contours().any(covers)
}

/// Whether a union lies so many layers deep that a few of its contours are seen to cover all of `window`.
fn is_saturated(region: &Region, window: Bounds) -> bool {
    /// So many layers, strewn at random, leave far less than half a level uncovered.
    const ENOUGH_LAYERS: f64 = 12.0;
    if region.rule != FillRule::Union {
        return false;
    }
    let stride = (region.gross_area() / window.area() / ENOUGH_LAYERS) as usize;
    stride > 1 && scanline::coverage(&region.thinned(stride), window, 1.0).values.into_iter().all(|v| snapped(v) == 1.0)
}

/// The places inside `window` where the region's outline may turn: the ends of edges, and their crossings.
fn visible_corners(region: &Region, edges: &[[DVec2; 2]], window: Bounds) -> Vec<DVec2> {
    let mut corners = Vec::new();
    for (index, &edge) in edges.iter().enumerate() {
        corners.push(edge[0]);
        corners.extend(edges[..index].iter().filter_map(|&other| crossing(edge, other)));
    }
    corners.retain(|&corner| window.surrounds(corner) && !region.occludes(corner));
    corners
}

/// Where two edges cross. Those that lie along each other do not.
fn crossing([a, b]: [DVec2; 2], [c, d]: [DVec2; 2]) -> Option<DVec2> {
    const ALONG: f64 = 1e-6;
    let [a_side, b_side] = [a, b].map(|point| (d - c).perp_dot(point - c));
    let [c_side, d_side] = [c, d].map(|point| (b - a).perp_dot(point - a));
    let crosses = a_side * b_side < 0.0 && c_side * d_side < 0.0 && (a_side - b_side).abs() > ALONG * c.distance(d);
    crosses.then(|| a.lerp(b, a_side / (a_side - b_side)))
}

/// Cuts at one end of the widest stretch that has none of `corners`, or else across the middle of the longer side.
fn split(cell: Bounds, corners: &[DVec2]) -> [Bounds; 2] {
    let mut axis = cell.size().max_position();
    let mut cut = cell.min[axis].midpoint(cell.max[axis]).floor();
    let mut widest = SMALL_SIDE;
    for candidate in 0..2 {
        let [low, high] = [cell.min[candidate], cell.max[candidate]];
        let mut places: Vec<_> = corners.iter().map(|corner| corner[candidate]).collect();
        places.extend([low - HALF_PIXEL, high + HALF_PIXEL]);
        places.sort_unstable_by(f64::total_cmp);
        for pair in places.windows(2) {
            let start = (pair[0] + HALF_PIXEL).ceil();
            let end = (pair[1] - HALF_PIXEL).floor();
            if end - start > widest && (low < start || end < high) {
                widest = end - start;
                axis = candidate;
                cut = if low < start { start } else { end };
            }
        }
    }
    let mut parts = [cell; 2];
    parts[0].max[axis] = cut;
    parts[1].min[axis] = cut;
    parts
}

/// The distances from an edge at which strips meet. A pixel's coverage is linear in its distance while the edge
/// crosses two opposite sides of it, and a parabola while the edge cuts a corner off.
fn bends(normal: DVec2) -> impl Iterator<Item = f64> {
    /// A parabola that is narrower than the first of these counts as a kink. One wider than the second is two strips.
    const PARABOLA: [f64; 2] = [0.05, 0.3];
    let linear = normal.abs().max_element();
    let parabola = normal.abs().min_element();
    let distances = [
        (parabola > PARABOLA[0]).then_some((linear - parabola) / 2.0),
        (parabola > PARABOLA[1]).then_some(linear / 2.0),
        Some((linear + parabola) / 2.0),
    ];
    distances.into_iter().flatten().flat_map(|distance| [-distance, distance])
}

/// Cuts each convex piece in two where `distance`, a linear function, is zero. Neighbours gain the same corner.
fn cut_pieces(pieces: &mut Vec<Vec<DVec2>>, distance: impl Fn(DVec2) -> f64) {
    /// A corner this near is on the line, so that no piece is too thin for the rasteriser to keep it the right way up.
    const ON_LINE: f64 = 1.0 / 256.0;
    let side = |point: DVec2| Some(distance(point)).filter(|distance| distance.abs() > ON_LINE).unwrap_or(0.0);
    for index in 0..pieces.len() {
        let piece = &pieces[index];
        if piece.iter().all(|&point| side(point) >= 0.0) || piece.iter().all(|&point| side(point) <= 0.0) {
            continue;
        }
        let mut behind = Vec::new();
        let mut ahead = Vec::new();
        for [from, to] in edges(piece) {
            let [from_side, to_side] = [side(from), side(to)];
            behind.extend((from_side <= 0.0).then_some(from));
            ahead.extend((from_side >= 0.0).then_some(from));
            if from_side * to_side < 0.0 {
                // This form gives the same bits whichever way the edge runs.
                let corner = (from * to_side - to * from_side) / (to_side - from_side);
                behind.push(corner);
                ahead.push(corner);
            }
        }
        pieces[index] = behind;
        pieces.push(ahead);
    }
}

fn snapped(coverage: f32) -> f32 {
    match coverage {
        ..HALF_LEVEL => 0.0,
        _ if coverage > 1.0 - HALF_LEVEL => 1.0,
        _ => coverage,
    }
}

/// The mean of every two by two squares.
fn sliding_mean(Coverage { values, columns }: &Coverage) -> Coverage {
    let mut means = Vec::with_capacity(values.len());
    for (upper, lower) in values.chunks(*columns).zip(values.chunks(*columns).skip(1)) {
        means.extend((1..*columns).map(|x| (upper[x - 1] + upper[x] + lower[x - 1] + lower[x]) / 4.0));
    }
    Coverage { values: means, columns: columns - 1 }
}

/// How many of `values` one gradient can stand for, and that gradient's values at the outer sides of its end squares.
/// Empty and full squares get runs of their own, which are exact.
fn first_run(values: &[f32]) -> (usize, [f32; 2]) {
    let first = values[0];
    if first == 0.0 || first == 1.0 {
        return (values.iter().take_while(|&&value| value == first).count(), [first; 2]);
    }
    // The slopes that fit so far. A vertex holds only 0 to 1, which limits them too.
    let mut least = 2.0 * (first - 1.0);
    let mut most = 2.0 * first;
    let mut length = 1;
    let mut slope = 0.0;
    for &value in values[1..].iter().take_while(|&&value| 0.0 < value && value < 1.0) {
        let distance = length as f32;
        least = least.max((value - RUN_TOLERANCE - first) / distance).max(-first / (distance + 0.5));
        most = most.min((value + RUN_TOLERANCE - first) / distance).min((1.0 - first) / (distance + 0.5));
        if least > most {
            break;
        }
        slope = ((value - first) / distance).clamp(least, most);
        length += 1;
    }
    (length, [first - slope * 0.5, first + slope * (length as f32 - 0.5)])
}

#[cfg(test)]
mod tests {
    use super::*;

    const EVERYWHERE: Bounds = Bounds { min: DVec2::splat(-1e6), max: DVec2::splat(1e6) };

    fn ink(triangles: &[Triangle]) -> f64 {
        let ink = |[a, b, c]: &Triangle| {
            let area = (b.position - a.position).as_dvec2().perp_dot((c.position - a.position).as_dvec2()).abs() / 2.0;
            area * f64::from(a.coverage + b.coverage + c.coverage) / 3.0
        };
        triangles.iter().map(ink).sum()
    }

    #[test]
    fn a_path_takes_no_more_triangles_for_being_long() {
        for length in [100.0, 100_000.0] {
            let bow =
                [DVec2::ZERO, DVec2::new(0.8, 0.6), DVec2::new(0.8, 0.0), DVec2::new(0.0, 0.6)].map(|p| p * length);
            let triangles = triangles(&Region::stroke(&bow, 0.125, false), EVERYWHERE, Sampling::Pixels);
            assert!(triangles.len() < 500, "{} for {length}", triangles.len());
            assert!((ink(&triangles) / (2.6 * length * 0.25) - 1.0).abs() < 0.03, "{} for {length}", ink(&triangles));
        }
    }

    #[test]
    fn past_the_limit_a_path_is_coarser_and_keeps_its_ink() {
        let mut random = fastrand::Rng::with_seed(1);
        let points: Vec<_> = (0..40).map(|_| DVec2::new(random.f64(), random.f64()) * 100.0).collect();
        let region = Region::stroke(&points, 0.4, false);
        let [fine, coarse] =
            [usize::MAX, 1000].map(|limit| triangles_within(limit, &region, EVERYWHERE, Sampling::HalfPixels));
        assert!(fine.len() > 4000 && coarse.len() <= 1000, "{} and {}", fine.len(), coarse.len());
        assert!((ink(&coarse) / ink(&fine) - 1.0).abs() < 0.02);
    }
}
