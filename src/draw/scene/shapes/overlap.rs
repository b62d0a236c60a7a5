//! Checks that the quadrilaterals along a path's edges leave each other alone.

use glam::DVec2;

use super::geometry::{Bounds, edges};

/// Two quadrilaterals that overlap by less than this only touch.
pub(super) const TOUCH: f64 = 1e-4;
/// Farther from the origin, a vertex is too coarse to hold a fringe.
const FARTHEST: f64 = (1 << 17) as f64;
/// The search for overlaps gives up after so many pairs for each part, which keeps it and the tessellator near linear.
const PAIRS_PER_PART: usize = 128;

/// If each of `quads` is convex and clockwise and overlaps no other, gives the axis along which a sweep meets the fewest
/// at once.
pub(super) fn check(quads: impl Iterator<Item = [DVec2; 4]>) -> Option<usize> {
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
