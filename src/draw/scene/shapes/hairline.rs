//! The cheap way to draw a line too thin to have a solid core: a ribbon, whose coverage rises to a ridge and falls.
//!
//! Across a straight line, the coverage is the convolution of three boxes: the line's width, and the shadows of a
//! pixel's two sides. The ribbon joins the width and the shorter shadow into one box of the same variance, which leaves
//! a trapezium. The longer shadow is the pixels' spacing, so the ink is exact wherever the line lies.

use std::f64::consts::{FRAC_PI_4, SQRT_2};

use glam::DVec2;

use super::geometry::{Triangle, Vertex, edges, mitre, push_fan};
use super::overlap;

/// A line at least this wide covers some pixels wholly, at any angle.
pub(super) const WIDEST: f64 = SQRT_2;
/// The cosine of the sharpest turn at which a mitre is near enough to a round join: a little over 90 degrees.
const SHARPEST_TURN: f64 = -0.05;
/// The cosine of the turn below which a join's section will do for the segments beside it: about 10 degrees.
const GENTLE_TURN: f64 = 0.985;
/// Within so many pixels of any other join, the section changes to a segment's own.
const JOIN_LENGTH: f64 = 1.5;

/// A cut across the ribbon.
#[derive(Clone, Copy)]
struct Section {
    center: DVec2,
    /// From the centre to the edge where the coverage ends, on the side of the line's `perp`.
    to_foot: DVec2,
    /// How much of that way the ridge spans.
    ridge_share: f64,
    ridge_coverage: f64,
}

impl Section {
    /// That of a straight line in the direction `forward`.
    fn straight(center: DVec2, forward: DVec2, width: f64) -> Self {
        let spacing = forward.abs().max_element();
        let spread = width.hypot(forward.abs().min_element());
        Self {
            center,
            to_foot: forward.perp() * (spacing + spread) / 2.0,
            ridge_share: (spacing - spread).abs() / (spacing + spread),
            ridge_coverage: width / spacing.max(spread),
        }
    }

    /// The mean of two segments' sections, along their mitre.
    fn join(center: DVec2, ways: [DVec2; 2], width: f64) -> Self {
        let [a, b] = ways.map(|forward| Self::straight(center, forward, width));
        Self {
            center,
            to_foot: mitre(ways) * a.to_foot.length().midpoint(b.to_foot.length()),
            ridge_share: a.ridge_share.midpoint(b.ridge_share),
            ridge_coverage: a.ridge_coverage.midpoint(b.ridge_coverage),
        }
    }

    fn vertices(self) -> [Vertex; 4] {
        let ridge = self.ridge_coverage as f32;
        let places = [(-1.0, 0.0), (-self.ridge_share, ridge), (self.ridge_share, ridge), (1.0, 0.0)];
        places.map(|(share, coverage)| Vertex::new(self.center + self.to_foot * share, coverage))
    }
}

/// No two neighbours of `points` are equal. `None` for a line that turns sharply, is crowded or crosses itself.
pub(super) fn stroke(points: &[DVec2], width: f64, closed: bool) -> Option<Vec<Triangle>> {
    let sections = sections(points, width, closed)?;
    overlap::check(sections.windows(2).map(|pair| {
        let [from, to] = [pair[0], pair[1]];
        [from.center - from.to_foot, to.center - to.to_foot, to.center + to.to_foot, from.center + from.to_foot]
    }))?;
    let mut triangles = Vec::with_capacity(6 * sections.len());
    for pair in sections.windows(2) {
        let [from, to] = [pair[0].vertices(), pair[1].vertices()];
        for strip in 0..3 {
            push_fan(&mut triangles, &[from[strip], to[strip], to[strip + 1], from[strip + 1]]);
        }
    }
    Some(triangles)
}

/// Every section, in order. The last of a closed line is its first.
fn sections(points: &[DVec2], width: f64, closed: bool) -> Option<Vec<Section>> {
    let segments: Vec<_> = edges(points).take(points.len() - usize::from(!closed)).collect();
    let forward = |index: usize| (segments[index][1] - segments[index][0]).try_normalize();
    let last = segments.len().checked_sub(1)?;
    // A round end has the area of so much more line, and fades out over one pixel.
    let cap = FRAC_PI_4 * width / 2.0;
    let end = |point: DVec2, forward: DVec2, outward: DVec2| {
        let inner = Section::straight(point + outward * (cap - 0.5), forward, width);
        // In steps, since a triangle cannot hold the product of this fade and of that across the line.
        [0.0, 1.0 / 3.0, 2.0 / 3.0, 1.0].map(|along| Section {
            center: inner.center + outward * along,
            ridge_coverage: inner.ridge_coverage * (1.0 - along),
            ..inner
        })
    };

    let mut sections = Vec::with_capacity(segments.len() + 7);
    if !closed {
        sections.extend(end(points[0], forward(0)?, -forward(0)?).into_iter().rev());
    }
    for index in usize::from(!closed)..=last {
        let before = index.checked_sub(1).unwrap_or(last);
        let ways @ [arriving, leaving] = [forward(before)?, forward(index)?];
        if arriving.dot(leaving) < SHARPEST_TURN {
            return None;
        }
        let corner = segments[index][0];
        let own_section = |[from, to]: [DVec2; 2], forward: DVec2, along: f64| {
            let is_needed = arriving.dot(leaving) < GENTLE_TURN && from.distance(to) > 3.0 * JOIN_LENGTH;
            is_needed.then(|| Section::straight(corner + forward * along, forward, width))
        };
        sections.extend(own_section(segments[before], arriving, -JOIN_LENGTH));
        sections.push(Section::join(corner, ways, width));
        sections.extend(own_section(segments[index], leaving, JOIN_LENGTH));
    }
    if closed {
        sections.push(sections[0]);
    } else {
        sections.extend(end(segments[last][1], forward(last)?, forward(last)?));
    }
    Some(sections)
}
