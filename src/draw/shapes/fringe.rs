//! The cheap way to draw a path: a solid inside, and a fringe around it that fades out over one pixel.
//!
//! That is only right while no part of the fringe meets another, so each function here first checks that, and gives
//! `None` for a path that is too thin, too crowded or crosses itself.

use std::f64::consts::{FRAC_1_SQRT_2, PI, SQRT_2};

use glam::DVec2;
use lyon_tessellation::geometry_builder::{BuffersBuilder, Positions};
use lyon_tessellation::math::{Point, point};
use lyon_tessellation::{FillOptions, FillTessellator, Orientation, VertexBuffers};

use super::geometry::{Bounds, Triangle, Vertex, arc_steps, edges, push_fan, signed_area};

/// How far the fringe reaches to each side of an edge.
const REACH: f64 = 0.5;
/// How far a pixel reaches across a diagonal edge. A polygon must have room for this, or it may gain or lose ink.
const DIAGONAL_REACH: f64 = FRAC_1_SQRT_2;
/// The cosine of the turn past which a corner is cut off and not mitred: about 100 degrees.
const SHARP_TURN: f64 = -0.17;
/// And of the turn past which a polygon's corner is a sliver: about 165 degrees.
const SLIVER_TURN: f64 = -0.966;
/// Two parts of a fringe that overlap by less than this only touch.
const TOUCH: f64 = 1e-4;
/// Farther from the origin, a vertex is too coarse to hold a fringe.
const FARTHEST: f64 = (1 << 17) as f64;
/// The search for overlaps gives up after so many pairs for each part, which keeps it and the tessellator near linear.
const PAIRS_PER_PART: usize = 128;

/// A line across the fringe, from full coverage to none.
#[derive(Clone, Copy)]
struct Spoke {
    inner: DVec2,
    outer: DVec2,
}

/// The fringe of one contour. The inside is where the `perp` of each edge points.
type Ring = Vec<Spoke>;

/// The first contour is the outline, and the others are holes. Each has three points or more.
pub(super) fn polygon(contours: &[Vec<DVec2>]) -> Option<Vec<Triangle>> {
    let rings = |reach| -> Option<Vec<Ring>> {
        contours.iter().enumerate().map(|(index, contour)| polygon_ring(contour, index > 0, reach)).collect()
    };
    let sweep = check(&rings(DIAGONAL_REACH)?)?;
    let rings = rings(REACH)?;
    let mut triangles = fringe(&rings);
    fill(&rings, sweep, &mut triangles)?;
    Some(triangles)
}

/// No two neighbours of `points` are equal.
pub(super) fn stroke(points: &[DVec2], radius: f64, closed: bool) -> Option<Vec<Triangle>> {
    /// A solid core that is narrower than twice this is left out.
    const NO_CORE: f64 = 0.005;
    let mut segments = edges(points).take(points.len() - usize::from(!closed));
    let is_thin = 2.0 * radius < SQRT_2;
    if radius < REACH - NO_CORE || points.len() < 2 || (is_thin && segments.any(is_long_diagonal)) {
        return None;
    }
    let radius = if radius < REACH + NO_CORE { REACH } else { radius };
    let backward = points.iter().rev().copied();
    let rings = if closed {
        vec![stroke_ring(points, radius)?, stroke_ring(&backward.collect::<Vec<_>>(), radius)?]
    } else {
        let there_and_back: Vec<_> = points.iter().copied().chain(backward.skip(1).take(points.len() - 2)).collect();
        vec![stroke_ring(&there_and_back, radius)?]
    };
    let sweep = check(&rings)?;
    let mut triangles = fringe(&rings);
    if radius > REACH {
        fill(&rings, sweep, &mut triangles)?;
    }
    Some(triangles)
}

/// Along a diagonal, the pixels' centres are all at a few distances from a line. Its two fringes alone would then give
/// a thin one up to an eighth more or less ink than it has.
fn is_long_diagonal([from, to]: [DVec2; 2]) -> bool {
    /// The chords of a curve are shorter than this, and their errors cancel.
    const LONG: f64 = 12.0;
    const DIAGONAL_SLOPE: f64 = 0.85;
    let way = (to - from).abs();
    way.min_element() > LONG.max(way.max_element() * DIAGONAL_SLOPE)
}

/// Each point of a closed chain, with the directions in which the chain arrives and leaves.
fn turns(chain: &[DVec2]) -> impl Iterator<Item = (DVec2, [DVec2; 2])> {
    let mut arriving = (chain[0] - chain[chain.len() - 1]).normalize();
    edges(chain).map(move |[from, to]| {
        let leaving = (to - from).normalize();
        (from, [std::mem::replace(&mut arriving, leaving), leaving])
    })
}

/// The offset from a corner to the point that is one unit inside both its edges.
fn mitre([arriving, leaving]: [DVec2; 2]) -> DVec2 {
    (arriving + leaving).perp() / (1.0 + arriving.dot(leaving))
}

fn push_mitre(ring: &mut Ring, corner: DVec2, ways: [DVec2; 2], reach: f64) {
    let inward = mitre(ways) * reach;
    ring.push(Spoke { inner: corner + inward, outer: corner - inward });
}

/// A sharp corner narrows to nothing at its tip, where a mitre would still give it half a pixel.
fn push_corner(ring: &mut Ring, corner: DVec2, [arriving, leaving]: [DVec2; 2], reach: f64) {
    if arriving.dot(leaving) > SHARP_TURN {
        return push_mitre(ring, corner, [arriving, leaving], reach);
    }
    let inward = mitre([arriving, leaving]) * reach;
    let across = mitre([arriving, -leaving]) * reach;
    if arriving.perp_dot(leaving) > 0.0 {
        ring.extend([corner - across, corner + across].map(|outer| Spoke { inner: corner + inward, outer }));
    } else {
        ring.extend([corner + across, corner - across].map(|inner| Spoke { inner, outer: corner - inward }));
    }
}

fn polygon_ring(contour: &[DVec2], is_hole: bool, reach: f64) -> Option<Ring> {
    let mut contour = contour.to_vec();
    if (signed_area(&contour) < 0.0) != is_hole {
        contour.reverse();
    }
    let mut ring = Ring::with_capacity(2 * contour.len());
    for (corner, ways) in turns(&contour) {
        if ways[0].dot(ways[1]) < SLIVER_TURN {
            return None;
        }
        push_corner(&mut ring, corner, ways, reach);
    }
    Some(ring)
}

/// One side of a line along a closed chain. Where that turns straight back, the side goes round the line's end.
fn stroke_ring(chain: &[DVec2], radius: f64) -> Option<Ring> {
    /// With a narrower core, a corner that is cut off would touch the line's other side in the middle of an edge.
    const ROOMY_CORE: f64 = 0.1;
    /// The cosine of the sharpest turn at which a mitre will do in its place: 120 degrees.
    const MITRED_TURN: f64 = -0.5;
    let core = radius - REACH;
    let mut ring = Ring::new();
    for (center, ways @ [arriving, leaving]) in turns(chain) {
        let turn = if arriving == -leaving { PI } else { arriving.perp_dot(leaving).atan2(arriving.dot(leaving)) };
        let steps = arc_steps(radius, turn.abs());
        let spoke =
            |outward: DVec2| Spoke { inner: center + outward * core, outer: center + outward * (radius + REACH) };
        if turn > 0.0 && steps > 1 {
            let direction =
                |step| DVec2::from_angle(turn * f64::from(step) / f64::from(steps)).rotate(-arriving.perp());
            ring.extend((0..=steps).map(direction).map(spoke));
        } else if core >= ROOMY_CORE {
            push_corner(&mut ring, center - mitre(ways) * radius, ways, REACH);
        } else if arriving.dot(leaving) > MITRED_TURN {
            ring.push(spoke(-mitre(ways)));
        } else {
            return None;
        }
    }
    Some(ring)
}

/// The part of a fringe between two spokes. It is clockwise, unless the fringe has folded over.
fn quad([from, to]: [Spoke; 2]) -> [DVec2; 4] {
    [from.inner, from.outer, to.outer, to.inner]
}

/// If no part of the fringe is folded or overlaps another, gives the axis along which a sweep meets the fewest at once.
fn check(rings: &[Ring]) -> Option<usize> {
    let quads = rings.iter().flat_map(|ring| edges(ring).map(quad));
    let mut parts: Vec<_> = quads.map(|quad| (Bounds::of(quad), quad)).collect();
    let is_near = |point: &DVec2| point.abs().cmplt(DVec2::splat(FARTHEST)).all();
    if parts.is_empty() || !parts.iter().all(|(_, quad)| quad.iter().all(is_near) && is_convex(quad)) {
        return None;
    }
    let whole = Bounds::of(parts.iter().flat_map(|(bounds, _)| [bounds.min, bounds.max]));
    let crowding = parts.iter().map(|(bounds, _)| bounds.size()).sum::<DVec2>() / whole.size();
    let axis = crowding.min_position();
    parts.sort_unstable_by(|(a, _), (b, _)| a.min[axis].total_cmp(&b.min[axis]));

    let mut pairs_left = PAIRS_PER_PART * parts.len();
    for (index, (bounds, quad)) in parts.iter().enumerate() {
        let abreast = parts[index + 1..].iter().take_while(|(other, _)| other.min[axis] < bounds.max[axis]);
        for (other_bounds, other) in abreast {
            pairs_left = pairs_left.checked_sub(1)?;
            if !(bounds.intersection(*other_bounds).is_empty() || is_beside(quad, other) || is_beside(other, quad)) {
                return None;
            }
        }
    }
    Some(axis)
}

fn is_convex(&[a, b, c, d]: &[DVec2; 4]) -> bool {
    [[a, b, c], [b, c, d], [c, d, a], [d, a, b]].iter().all(|&[p, q, r]| (q - p).perp_dot(r - q) > -TOUCH)
}

/// Whether all of `other` is outside one edge of `quad`.
fn is_beside(quad: &[DVec2; 4], other: &[DVec2; 4]) -> bool {
    edges(quad).any(|[from, to]| {
        let way = to - from;
        let margin = TOUCH * (way.x.abs() + way.y.abs());
        other.iter().all(|&point| way.perp_dot(point - from) < margin)
    })
}

fn fringe(rings: &[Ring]) -> Vec<Triangle> {
    let mut triangles = Vec::with_capacity(3 * rings.iter().map(Vec::len).sum::<usize>());
    for [a, b, c, d] in rings.iter().flat_map(|ring| edges(ring).map(quad)) {
        push_fan(&mut triangles, &[Vertex::new(a, 1.0), Vertex::new(b, 0.0), Vertex::new(c, 0.0), Vertex::new(d, 1.0)]);
    }
    triangles
}

/// Adds the solid inside. `None` if the rings are not nested as their directions say, as when a hole is outside.
fn fill(rings: &[Ring], sweep_axis: usize, triangles: &mut Vec<Triangle>) -> Option<()> {
    /// The areas may differ by this many pixels.
    const SAME_AREA: f64 = 0.01;
    let inner_side = |ring: &Ring| {
        // Rounded as a vertex is, so that the tessellator sees the fringe's very corners.
        let mut contour: Vec<_> = ring.iter().map(|spoke| spoke.inner.as_vec2().as_dvec2()).collect();
        contour.dedup();
        contour
    };
    let contours: Vec<_> = rings.iter().map(inner_side).collect();
    if let [contour] = &contours[..]
        && contour.len() >= 3
        && turns(contour).all(|(_, [arriving, leaving])| arriving.perp_dot(leaving) > 0.0)
    {
        push_fan(triangles, &contour.iter().map(|&corner| Vertex::new(corner, 1.0)).collect::<Vec<_>>());
        return Some(());
    }

    let mut mesh = VertexBuffers::<Point, u32>::new();
    let mut output = BuffersBuilder::new(&mut mesh, Positions);
    let mut tessellator = FillTessellator::new();
    let orientation = [Orientation::Horizontal, Orientation::Vertical][sweep_axis];
    let options = FillOptions::even_odd().with_sweep_orientation(orientation).with_tolerance(TOUCH as f32);
    let mut path = tessellator.builder(&options, &mut output);
    for contour in &contours {
        let mut corners = contour.iter().map(|corner| point(corner.x as f32, corner.y as f32));
        path.begin(corners.next()?);
        corners.for_each(|corner| _ = path.line_to(corner));
        path.close();
    }
    path.build().ok()?;

    let mut area = 0.0;
    for indices in mesh.indices.as_chunks::<3>().0 {
        let corners = indices.map(|index| DVec2::from(mesh.vertices[index as usize].to_f64().to_array()));
        area += signed_area(&corners).abs();
        triangles.push(corners.map(|corner| Vertex::new(corner, 1.0)));
    }
    let expected: f64 = contours.iter().map(|contour| signed_area(contour)).sum();
    ((area - expected).abs() < SAME_AREA).then_some(())
}
