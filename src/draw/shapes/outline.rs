//! Outlines turned into triangles with a soft edge one pixel wide. Everything here is measured in pixels.
//!
//! The triangles do not overlap, so a translucent shape is even all over, also where its outline crosses itself.

use std::collections::BTreeMap;
use std::f32::consts::PI;

use glam::Vec2;
use lyon_tessellation::geometry_builder::{BuffersBuilder, Positions};
use lyon_tessellation::math::{Point, point};
use lyon_tessellation::{FillOptions, FillRule, FillTessellator, VertexBuffers};

/// Three corners, each with the share of its pixel that the shape covers.
pub(super) type Triangle = [(Vec2, f32); 3];

/// Fills what `contours` enclose.
pub(super) fn fill(contours: &[Vec<Vec2>], rule: FillRule, emit: &mut impl FnMut(Triangle)) {
    if let [contour] = contours
        && let Some(clockwise) = convex(contour)
    {
        let inner = fringe(contour, if clockwise { 1.0 } else { -1.0 }, emit);
        return inner[1..].windows(2).for_each(|pair| emit([inner[0], pair[0], pair[1]].map(|corner| (corner, 1.0))));
    }
    // The first pass finds the true edge. What is left inside its fringe is then filled anew, as moving the first
    // triangles' corners would fold the thin ones over their neighbours.
    let inner: Vec<_> = boundary(&triangulate(contours, rule)).iter().map(|edge| fringe(edge, 1.0, emit)).collect();
    for corners in corners(&triangulate(&inner, FillRule::NonZero)) {
        emit(corners.map(|corner| (corner, 1.0)));
    }
}

/// Which way `contour` turns, if it always turns that way and goes round once.
fn convex(contour: &[Vec2]) -> Option<bool> {
    let count = contour.len();
    let edge = |index: usize| contour[(index + 1) % count] - contour[index % count];
    let (mut total, mut unsigned) = (0.0, 0.0);
    for index in 0..count {
        let angle = edge(index).try_normalize()?.angle_to(edge(index + 1).try_normalize()?);
        (total, unsigned) = (total + angle, unsigned + angle.abs());
    }
    (count >= 3 && (unsigned - 2.0 * PI).abs() < 1e-3 && total.abs() > 6.0).then_some(total > 0.0)
}

fn triangulate(contours: &[Vec<Vec2>], rule: FillRule) -> VertexBuffers<Point, u32> {
    let mut mesh = VertexBuffers::new();
    let (mut tessellator, mut output) = (FillTessellator::new(), BuffersBuilder::new(&mut mesh, Positions));
    let options = FillOptions::DEFAULT.with_fill_rule(rule).with_tolerance(0.01);
    let mut path = tessellator.builder(&options, &mut output);
    for contour in contours.iter().filter(|contour| contour.len() >= 3) {
        path.begin(point(contour[0].x, contour[0].y));
        contour[1..].iter().for_each(|corner| _ = path.line_to(point(corner.x, corner.y)));
        path.close();
    }
    // It fails only on coordinates that are not finite, which callers have ruled out.
    let _ = path.build();
    mesh
}

fn corners(mesh: &VertexBuffers<Point, u32>) -> impl Iterator<Item = [Vec2; 3]> {
    mesh.indices
        .as_chunks()
        .0
        .iter()
        .map(|triangle: &[u32; 3]| triangle.map(|i| mesh.vertices[i as usize].to_array().into()))
}

/// The closed chains of edges that only one triangle has, each running clockwise around the inside.
fn boundary(mesh: &VertexBuffers<Point, u32>) -> Vec<Vec<Vec2>> {
    let at = |index: u32| Vec2::from(mesh.vertices[index as usize].to_array());
    // The tessellator winds all its triangles one way, so an edge that two share cancels out.
    let clockwise = corners(mesh).map(|[a, b, c]| (b - a).perp_dot(c - a)).sum::<f32>() > 0.0;
    let mut edges = BTreeMap::new();
    for &[a, b, c] in mesh.indices.as_chunks().0 {
        for (from, to) in if clockwise { [(a, b), (b, c), (c, a)] } else { [(b, a), (c, b), (a, c)] } {
            if edges.remove(&(to, from)).is_none() {
                edges.insert((from, to), ());
            }
        }
    }
    let mut chains = Vec::new();
    while let Some((&first, ())) = edges.first_key_value() {
        let (mut chain, mut edge) = (Vec::new(), Some(first));
        while let Some((from, to)) = edge {
            edges.remove(&(from, to));
            chain.push(at(from));
            // Where two parts touch at a point, the sharpest turn keeps to the same part.
            let turn = |next: &(u32, u32)| (at(to) - at(from)).angle_to(at(next.1) - at(to));
            let onward = edges.range((to, 0)..=(to, u32::MAX)).map(|(&next, ())| next);
            edge = onward.max_by(|a, b| turn(a).total_cmp(&turn(b))).filter(|_| to != first.0);
        }
        chain.dedup_by(|a, b| a.distance_squared(*b) < 1e-4);
        chains.push(chain);
    }
    chains
}

/// Emits the soft edge of a closed chain and returns its inner side. `inward` is 1 for a clockwise chain.
fn fringe(chain: &[Vec2], inward: f32, emit: &mut impl FnMut(Triangle)) -> Vec<Vec2> {
    let count = chain.len();
    let normal = |index: usize| (chain[(index + 1) % count] - chain[index % count]).normalize_or_zero().perp() * inward;
    let mitre = |index: usize| {
        let mean = (normal(index + count - 1) + normal(index)) / 2.0;
        mean / mean.length_squared().max(0.1) / 2.0
    };
    let sides: Vec<_> = (0..count).map(|index| (chain[index] + mitre(index), chain[index] - mitre(index))).collect();
    for (&(a_in, a_out), &(b_in, b_out)) in sides.iter().zip(sides.iter().cycle().skip(1)) {
        emit([(a_in, 1.0), (a_out, 0.0), (b_out, 0.0)]);
        emit([(a_in, 1.0), (b_out, 0.0), (b_in, 1.0)]);
    }
    sides.into_iter().map(|(inner, _)| inner).collect()
}

/// The contour of a line through `points`, with round joins and ends, to be filled by the non-zero rule.
pub(super) fn stroke(points: &[Vec2], radius: f32) -> Vec<Vec2> {
    let mut points = points.to_vec();
    points.dedup_by(|a, b| a.distance_squared(*b) < 1e-4);
    if let [only] = points[..] {
        points.push(only + Vec2::X * 0.01);
    }
    // Chords that stray at most a twentieth of a pixel from the arc.
    let step = (2.0 * (1.0 - 0.05 / radius).max(0.0).acos()).max(0.01);
    // One side of the way there, and then of the way back.
    let back = points.iter().rev().skip(1).take(points.len().saturating_sub(2));
    let walk: Vec<_> = points.iter().chain(back).copied().collect();
    let mut contour = Vec::new();
    for (index, &here) in walk.iter().enumerate() {
        let (before, after) =
            (here - walk[(index + walk.len() - 1) % walk.len()], walk[(index + 1) % walk.len()] - here);
        let side = |way: Vec2| -way.normalize_or_zero().perp() * radius;
        let turn = if before.normalize_or_zero() == -after.normalize_or_zero() { PI } else { before.angle_to(after) };
        let overlap = radius * (turn / 2.0).tan().abs();
        if turn > 0.0 {
            let steps = (turn / step).ceil();
            contour.extend(
                (0..=steps as u32).map(|n| here + Vec2::from_angle(turn * n as f32 / steps).rotate(side(before))),
            );
        } else if 2.0 * overlap <= before.length().min(after.length()) {
            contour.push(here + side(before) - before.normalize_or_zero() * overlap);
        } else {
            // The sides meet beyond these segments. By way of the point itself, the loop that they make stays inside.
            contour.extend([here + side(before), here, here + side(after)]);
        }
    }
    contour
}

#[cfg(test)]
mod tests {
    use glam::vec2;

    use super::*;

    /// The coverage that the triangles add up to at a point.
    fn coverage(triangles: &[Triangle], point: Vec2) -> f32 {
        let share = |&[(a, wa), (b, wb), (c, wc)]: &Triangle| {
            let weights = [(b, c), (c, a), (a, b)].map(|(p, q)| (q - p).perp_dot(point - p) / (b - a).perp_dot(c - a));
            weights.iter().all(|&weight| weight > 0.0).then(|| weights[0] * wa + weights[1] * wb + weights[2] * wc)
        };
        triangles.iter().filter_map(share).sum()
    }

    fn filled(contours: &[Vec<Vec2>], rule: FillRule) -> Vec<Triangle> {
        let mut triangles = Vec::new();
        fill(contours, rule, &mut |triangle| triangles.push(triangle));
        triangles
    }

    #[test]
    fn holes_and_crossings_have_soft_edges_whichever_way_they_wind() {
        let square = |low: f32, high: f32| vec![vec2(low, low), vec2(high, low), vec2(high, high), vec2(low, high)];
        let backward = square(0.0, 30.0).into_iter().rev().collect();
        let along = |triangles: &[Triangle]| {
            [-0.75, -0.25, 5.1, 10.25, 14.2].map(|x| (coverage(triangles, vec2(x, 15.3)) * 100.0).round())
        };
        assert_eq!(along(&filled(&[backward], FillRule::EvenOdd)), [0.0, 25.0, 100.0, 100.0, 100.0]);
        assert_eq!(
            along(&filled(&[square(0.0, 30.0), square(10.0, 20.0)], FillRule::EvenOdd)),
            [0.0, 25.0, 100.0, 25.0, 0.0]
        );
        let bow =
            filled(&[vec![vec2(0.0, 0.0), vec2(30.0, 30.0), vec2(30.0, 0.0), vec2(0.0, 30.0)]], FillRule::EvenOdd);
        let across =
            [vec2(-0.25, 9.0), vec2(30.25, 9.0), vec2(15.0, 5.0)].map(|point| (coverage(&bow, point) * 100.0).round());
        assert_eq!(across, [25.0, 25.0, 0.0]);
    }

    #[test]
    fn a_stroke_covers_what_is_within_its_radius_exactly_once() {
        let mut random = fastrand::Rng::with_seed(5);
        let mut somewhere = || vec2(random.f32(), random.f32()) * 60.0;
        for count in [1, 2, 3, 3, 5, 5, 8, 8] {
            let points: Vec<_> = (0..count).map(|_| somewhere()).collect();
            let triangles = filled(&[stroke(&points, 4.0)], FillRule::NonZero);
            for probe in (0..400).map(|_| somewhere()) {
                let to_segment = |(&a, &b): (&Vec2, &Vec2)| {
                    probe.distance(a.lerp(b, ((probe - a).dot(b - a) / (b - a).length_squared()).clamp(0.0, 1.0)))
                };
                let distance =
                    points.iter().zip(&points[1..]).map(to_segment).fold(probe.distance(points[0]), f32::min);
                let (found, expected) = (coverage(&triangles, probe), (4.5 - distance).clamp(0.0, 1.0));
                let allowed = if (distance - 4.0).abs() < 1.0 { 0.5 } else { 0.001 };
                assert!((found - expected).abs() <= allowed, "{found} at {probe}, {distance} from {points:?}");
            }
        }
    }
}
