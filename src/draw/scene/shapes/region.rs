//! The part of the plane that a path covers, as contours that may cross and overlap in any way.

use std::f64::consts::PI;

use glam::{DVec2, Vec2Swizzles};

use super::geometry::{Bounds, arc_steps, edges, signed_area};

/// Which points a region's contours cover.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum FillRule {
    /// Those that they go round an odd number of times.
    EvenOdd,
    /// Those inside any of them. Each is convex and clockwise.
    Union,
}

#[derive(Clone, Debug)]
pub(super) struct Region {
    pub rule: FillRule,
    points: Vec<DVec2>,
    /// Where each contour starts in `points`, and where the last ends.
    starts: Vec<usize>,
}

impl Region {
    fn new(rule: FillRule) -> Self {
        Self { rule, points: Vec::new(), starts: vec![0] }
    }

    pub fn polygon(contours: &[Vec<DVec2>]) -> Self {
        let mut region = Self::new(FillRule::EvenOdd);
        contours.iter().for_each(|contour| region.push(contour));
        region
    }

    /// All that is within `radius` of a line through `points`, of which no two neighbours are equal.
    ///
    /// Each segment is a rectangle with a round nose, which also fills the outside of the join that follows.
    pub fn stroke(points: &[DVec2], radius: f64, closed: bool) -> Self {
        let nose = half_circle(radius);
        let mut region = Self::new(FillRule::Union);
        let segments = if closed { points.len() } else { (points.len() - 1).max(1) };
        for (index, [from, to]) in edges(points).take(segments).enumerate() {
            let forward = (to - from).normalize_or(DVec2::X);
            region.points.extend(nose.iter().map(|&offset| to + forward.rotate(offset)));
            let tail = if index == 0 { &nose[..] } else { &[nose[0], nose[nose.len() - 1]] };
            region.points.extend(tail.iter().map(|&offset| from - forward.rotate(offset)));
            region.starts.push(region.points.len());
        }
        region
    }

    fn push(&mut self, contour: &[DVec2]) {
        if contour.len() >= 3 {
            self.points.extend_from_slice(contour);
            self.starts.push(self.points.len());
        }
    }

    pub fn points(&self) -> &[DVec2] {
        &self.points
    }

    pub fn contours(&self) -> impl Iterator<Item = &[DVec2]> {
        self.starts.windows(2).map(|range| &self.points[range[0]..range[1]])
    }

    pub fn edges(&self) -> impl Iterator<Item = [DVec2; 2]> {
        self.contours().flat_map(edges)
    }

    /// The sum of the contours' areas, which counts an overlap more than once.
    pub fn gross_area(&self) -> f64 {
        self.contours().map(signed_area).sum()
    }

    /// Every so many of the contours.
    pub fn thinned(&self, stride: usize) -> Self {
        let mut region = Self::new(self.rule);
        self.contours().step_by(stride).for_each(|contour| region.push(contour));
        region
    }

    pub fn scaled(&self, scale: f64) -> Self {
        let points = self.points.iter().map(|&point| point * scale).collect();
        Self { rule: self.rule, points, starts: self.starts.clone() }
    }

    /// Whether `point` is well inside a contour of a union, so that no edge through it can show.
    pub fn occludes(&self, point: DVec2) -> bool {
        const MARGIN: f64 = 1e-6;
        let is_inside = |[from, to]: [DVec2; 2]| {
            let way = to - from;
            way.perp_dot(point - from) >= MARGIN * (way.x.abs() + way.y.abs())
        };
        self.rule == FillRule::Union && self.contours().any(|contour| edges(contour).all(is_inside))
    }

    /// The part inside `window`, by Sutherland and Hodgman's method. New edges lie exactly on the window's sides.
    pub fn clipped(&self, window: Bounds) -> Self {
        let mut region = Self::new(self.rule);
        let mut kept = Vec::new();
        let mut scratch = Vec::new();
        for contour in self.contours() {
            let bounds = Bounds::of(contour.iter().copied());
            if bounds.intersection(window).is_empty() {
                continue;
            }
            kept.clear();
            kept.extend_from_slice(contour);
            for axis in 0..2 {
                for (side, farthest, outward) in [(window.min, bounds.min, -1.0), (window.max, bounds.max, 1.0)] {
                    if (farthest[axis] - side[axis]) * outward > 0.0 {
                        clip(&kept, axis, side[axis], outward, &mut scratch);
                        std::mem::swap(&mut kept, &mut scratch);
                    }
                }
            }
            region.push(&kept);
        }
        region
    }

    /// With x and y exchanged.
    pub fn transposed(&self) -> Self {
        // In reverse, so that clockwise stays clockwise.
        let points = self.points.iter().rev().map(|point| point.yx()).collect();
        let starts = self.starts.iter().rev().map(|start| self.points.len() - start).collect();
        Self { rule: self.rule, points, starts }
    }
}

/// Clockwise, from straight up through +x to straight down.
fn half_circle(radius: f64) -> Vec<DVec2> {
    const LEAST_STEPS: u32 = 4;
    let steps = arc_steps(radius, PI).max(LEAST_STEPS);
    let step = PI / f64::from(steps);
    // The corners stand out by what the chords cut off, so that a small dot has its true area.
    let bulge = (step / step.sin()).sqrt();
    let between = (1..steps).map(|index| DVec2::from_angle(step * f64::from(index) - PI / 2.0) * bulge);
    [DVec2::NEG_Y].into_iter().chain(between).chain([DVec2::Y]).map(|direction| direction * radius).collect()
}

/// Sets `kept` to what of `contour` does not pass `limit` in the direction `outward`, which is 1 or -1 along `axis`.
fn clip(contour: &[DVec2], axis: usize, limit: f64, outward: f64, kept: &mut Vec<DVec2>) {
    kept.clear();
    let Some(&(mut from)) = contour.last() else { return };
    let mut from_beyond = (from[axis] - limit) * outward;
    for &to in contour {
        let to_beyond = (to[axis] - limit) * outward;
        if from_beyond * to_beyond < 0.0 {
            // From the nearer end, which keeps the precision if the other is very far.
            let (near, far) = if from_beyond.abs() < to_beyond.abs() { (from, to) } else { (to, from) };
            let mut crossing = near + (far - near) * ((limit - near[axis]) / (far[axis] - near[axis]));
            crossing[axis] = limit;
            kept.push(crossing);
        }
        if to_beyond <= 0.0 {
            kept.push(to);
        }
        from = to;
        from_beyond = to_beyond;
    }
    kept.dedup();
}
