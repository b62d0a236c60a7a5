//! Tells whether rectangles lie three deep anywhere.

use glam::Vec2;

/// The comparisons that the search may make for each rectangle. So its time is linear, but for one sort.
const PATIENCE: usize = 64;

/// The least and the greatest corner.
pub(super) type Rectangle = [Vec2; 2];

#[derive(Default)]
pub(super) struct Overlap {
    rectangles: Vec<Rectangle>,
    /// Those that the sweep has reached and not yet passed.
    open: Vec<Rectangle>,
    /// What those have in common with the newest.
    shared: Vec<Rectangle>,
}

impl Overlap {
    /// False only if no point is inside three of `rectangles`. Where finding out would take long, it says true.
    pub fn may_be_three_deep(&mut self, rectangles: impl Iterator<Item = Rectangle>) -> bool {
        self.rectangles.clear();
        self.rectangles.extend(rectangles.filter(has_area));
        // From the top, since text and lists come in rows, of which few are open at once.
        self.rectangles.sort_unstable_by(|a, b| a[0].y.total_cmp(&b[0].y));
        self.open.clear();
        let mut patience = PATIENCE * self.rectangles.len();
        for newest in &self.rectangles {
            self.open.retain(|open| open[1].y > newest[0].y);
            self.shared.clear();
            for shared in self.open.iter().map(|open| intersection(open, newest)).filter(has_area) {
                if self.shared.iter().any(|other| has_area(&intersection(other, &shared))) {
                    return true;
                }
                self.shared.push(shared);
            }
            let Some(left) = patience.checked_sub(self.open.len() + self.shared.len().pow(2) / 2) else { return true };
            patience = left;
            self.open.push(*newest);
        }
        false
    }
}

fn intersection(a: &Rectangle, b: &Rectangle) -> Rectangle {
    [a[0].max(b[0]), a[1].min(b[1])]
}

/// Neighbours that overlap only by rounding share no pixel.
fn has_area([least, greatest]: &Rectangle) -> bool {
    (*greatest - *least).cmpgt(Vec2::splat(1.0 / 256.0)).all()
}

#[cfg(test)]
mod tests {
    use glam::vec2;

    use super::*;

    #[test]
    fn it_agrees_with_counting_every_pixel() {
        let mut rng = fastrand::Rng::with_seed(4);
        let mut overlap = Overlap::default();
        let mut deep_ones = 0;
        for _ in 0..300 {
            let mut point = |most: u8| vec2(rng.u8(..most).into(), rng.u8(..most).into());
            let rectangles: Vec<Rectangle> =
                (0..16).map(|_| point(30)).collect::<Vec<_>>().into_iter().map(|at| [at, at + point(12)]).collect();
            let depth =
                |at: Vec2| rectangles.iter().filter(|[low, high]| (at.cmpge(*low) & at.cmplt(*high)).all()).count();
            let deep = (0..42 * 42).any(|pixel| depth(vec2((pixel % 42) as f32, (pixel / 42) as f32)) >= 3);
            assert_eq!(overlap.may_be_three_deep(rectangles.iter().copied()), deep, "{rectangles:?}");
            deep_ones += u32::from(deep);
        }
        assert!((50..250).contains(&deep_ones), "{deep_ones}");
    }

    #[test]
    fn a_page_of_text_on_a_panel_is_not_deep_and_an_endless_row_is_not_searched() {
        let letter = |at: Vec2| [at * vec2(8.0, 16.0), at * vec2(8.0, 16.0) + vec2(8.0, 12.0)];
        let page = (0..4000).map(|index| letter(vec2((index % 80) as f32, (index / 80) as f32)));
        assert!(!Overlap::default().may_be_three_deep(page.chain([[Vec2::ZERO, Vec2::splat(900.0)]])));
        assert!(Overlap::default().may_be_three_deep((0..4000).map(|index| letter(vec2(index as f32, 0.0)))));
    }
}
