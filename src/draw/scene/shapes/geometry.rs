//! The plane geometry that paths share. Lengths are in pixels, and y points down.

use glam::{DVec2, Vec2};

#[derive(Clone, Copy, Debug)]
pub(super) struct Vertex {
    pub position: Vec2,
    /// How much of a pixel the path covers, if that pixel's centre is here.
    pub coverage: f32,
}

impl Vertex {
    pub fn new(position: DVec2, coverage: f32) -> Self {
        Self { position: position.as_vec2(), coverage }
    }
}

pub(super) type Triangle = [Vertex; 3];

/// Adds a convex polygon, less the triangles that have no coverage or that repeat a corner.
pub(super) fn push_fan(triangles: &mut Vec<Triangle>, polygon: &[Vertex]) {
    for pair in polygon[1..].windows(2) {
        let [a, b, c] = [polygon[0], pair[0], pair[1]];
        let shows = a.coverage + b.coverage + c.coverage > 0.0;
        if shows && a.position != b.position && b.position != c.position && c.position != a.position {
            triangles.push([a, b, c]);
        }
    }
}

/// An upright box.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bounds {
    pub min: DVec2,
    pub max: DVec2,
}

impl Bounds {
    /// The least box that holds `points`.
    pub fn of(points: impl IntoIterator<Item = DVec2>) -> Self {
        let mut bounds = Self { min: DVec2::INFINITY, max: DVec2::NEG_INFINITY };
        for point in points {
            bounds.min = bounds.min.min(point);
            bounds.max = bounds.max.max(point);
        }
        bounds
    }

    pub fn size(self) -> DVec2 {
        self.max - self.min
    }

    pub fn area(self) -> f64 {
        self.size().element_product()
    }

    pub fn is_empty(self) -> bool {
        !self.min.cmplt(self.max).all()
    }

    /// Clockwise.
    pub fn corners(self) -> [DVec2; 4] {
        [self.min, DVec2::new(self.max.x, self.min.y), self.max, DVec2::new(self.min.x, self.max.y)]
    }

    pub fn grown(self, margin: f64) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    pub fn intersection(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    /// Whether `point` is inside, and on no side.
    pub fn surrounds(self, point: DVec2) -> bool {
        self.min.cmplt(point).all() && point.cmplt(self.max).all()
    }

    /// Whether the edge between two points of the box runs along one of its sides.
    pub fn has_on_a_side(self, [from, to]: [DVec2; 2]) -> bool {
        (from.x == to.x && (from.x == self.min.x || from.x == self.max.x))
            || (from.y == to.y && (from.y == self.min.y || from.y == self.max.y))
    }
}

/// Each item of a closed chain, with the next.
pub(super) fn edges<T: Copy>(chain: &[T]) -> impl Iterator<Item = [T; 2]> {
    (1..=chain.len()).map(|next| [chain[next - 1], chain[if next == chain.len() { 0 } else { next }]])
}

/// It is positive for a clockwise contour, whose inside is where each edge's `perp` points.
pub(super) fn signed_area(contour: &[DVec2]) -> f64 {
    edges(contour).map(|[from, to]| (from - contour[0]).perp_dot(to - contour[0])).sum::<f64>() / 2.0
}

/// How many chords follow an arc to within a twentieth of a pixel.
pub(super) fn arc_steps(radius: f64, angle: f64) -> u32 {
    const TOLERANCE: f64 = 0.05;
    const LEAST_STEP: f64 = 0.01;
    let step = 2.0 * (1.0 - TOLERANCE / radius).max(0.0).acos();
    (angle / step.max(LEAST_STEP)).ceil() as u32
}

/// Each point of a closed chain, with the directions in which the chain arrives and leaves.
pub(super) fn turns(chain: &[DVec2]) -> impl Iterator<Item = (DVec2, [DVec2; 2])> {
    let mut arriving = (chain[0] - chain[chain.len() - 1]).normalize();
    edges(chain).map(move |[from, to]| {
        let leaving = (to - from).normalize();
        (from, [std::mem::replace(&mut arriving, leaving), leaving])
    })
}

/// The offset from a corner to the point that is one unit inside both its edges.
pub(super) fn mitre([arriving, leaving]: [DVec2; 2]) -> DVec2 {
    (arriving + leaving).perp() / (1.0 + arriving.dot(leaving))
}
