//! The cheap way to draw a path: a solid inside, and a fringe around it that fades out over one pixel.
//!
//! That is only right while no part of the fringe meets another, so each function here first checks that, and gives
//! `None` for a path that is too thin, too crowded or crosses itself.

use std::f64::consts::{FRAC_1_SQRT_2, PI};

use glam::DVec2;
use lyon_tessellation::geometry_builder::{BuffersBuilder, Positions};
use lyon_tessellation::math::{Point, point};
use lyon_tessellation::{FillOptions, FillTessellator, Orientation, VertexBuffers};

use super::geometry::{Triangle, Vertex, arc_steps, edges, mitre, push_fan, signed_area, turns};
use super::overlap::{self, TOUCH};

/// How far the fringe reaches to each side of an edge.
const REACH: f64 = 0.5;
/// How far a pixel reaches across a diagonal edge. A polygon must have room for this, or it may gain or lose ink.
const DIAGONAL_REACH: f64 = FRAC_1_SQRT_2;
/// The cosine of the turn past which a corner is cut off and not mitred: about 100 degrees.
const SHARP_TURN: f64 = -0.17;
/// And of the turn past which a polygon's corner is a sliver: about 165 degrees.
const SLIVER_TURN: f64 = -0.966;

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

/// No two neighbours of `points` are equal, and the line is too wide for a hairline, so that it has a solid core.
pub(super) fn stroke(points: &[DVec2], radius: f64, closed: bool) -> Option<Vec<Triangle>> {
    if points.len() < 2 {
        return None;
    }
    let backward = points.iter().rev().copied();
    let rings = if closed {
        vec![stroke_ring(points, radius), stroke_ring(&backward.collect::<Vec<_>>(), radius)]
    } else {
        let there_and_back: Vec<_> = points.iter().copied().chain(backward.skip(1).take(points.len() - 2)).collect();
        vec![stroke_ring(&there_and_back, radius)]
    };
    let sweep = check(&rings)?;
    let mut triangles = fringe(&rings);
    fill(&rings, sweep, &mut triangles)?;
    Some(triangles)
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
fn stroke_ring(chain: &[DVec2], radius: f64) -> Ring {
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
        } else {
            push_corner(&mut ring, center - mitre(ways) * radius, ways, REACH);
        }
    }
    ring
}

/// The part of a fringe between two spokes. It is clockwise, unless the fringe has folded over.
fn quad([from, to]: [Spoke; 2]) -> [DVec2; 4] {
    [from.inner, from.outer, to.outer, to.inner]
}

/// See [`overlap::check`].
fn check(rings: &[Ring]) -> Option<usize> {
    overlap::check(rings.iter().flat_map(|ring| edges(ring).map(quad)))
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
