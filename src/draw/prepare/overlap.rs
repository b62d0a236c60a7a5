//! Tells whether overlapping rectangles add up to more than some weight anywhere.

use std::ops::Range;

use glam::Vec2;

/// The comparisons that the search may make for each rectangle. So its time is linear, but for one sort.
const PATIENCE: usize = 128;

/// The least and the greatest corner.
pub(super) type Rectangle = [Vec2; 2];

#[derive(Default)]
pub(super) struct Overlap {
    rectangles: Vec<(Rectangle, u32)>,
    /// Those that the sweep has reached and not yet passed.
    open: Vec<(Rectangle, u32)>,
    /// Where along x each of those meets the newest.
    meeting: Vec<(Range<f32>, u32)>,
}

impl Overlap {
    /// False only if the weights of the `rectangles` on each point add up to `most` or less. Where finding out would
    /// take long, it says true.
    pub fn may_exceed(&mut self, most: u32, rectangles: impl Iterator<Item = (Rectangle, u32)>) -> bool {
        let rectangles = rectangles.map(|(rectangle, weight)| (without_rounding(rectangle), weight));
        self.rectangles.clear();
        self.rectangles.extend(rectangles.filter(|([least, greatest], _)| least.cmplt(*greatest).all()));
        // From the top, since text and lists come in rows, of which few are open at once.
        self.rectangles.sort_unstable_by(|([a, _], _), ([b, _], _)| a.y.total_cmp(&b.y));
        self.open.clear();
        let mut patience = PATIENCE * self.rectangles.len();
        for &([least, greatest], weight) in &self.rectangles {
            self.open.retain(|([_, end], _)| end.y > least.y);
            self.open.push(([least, greatest], weight));
            // Where rectangles overlap begins at the top of one of them, and at the left of one.
            let spans =
                self.open.iter().map(|&([start, end], weight)| (start.x.max(least.x)..end.x.min(greatest.x), weight));
            self.meeting.clear();
            self.meeting.extend(spans.filter(|(span, _)| !span.is_empty()));
            let Some(left) = patience.checked_sub(self.open.len() + self.meeting.len().pow(2)) else { return true };
            patience = left;
            let weights_at =
                |x: f32| self.meeting.iter().filter(move |(span, _)| span.contains(&x)).map(|(_, weight)| weight);
            if self.meeting.iter().any(|(span, _)| weights_at(span.start).sum::<u32>() > most) {
                return true;
            }
        }
        false
    }
}

/// Neighbours that overlap only by rounding share no pixel.
fn without_rounding([least, greatest]: Rectangle) -> Rectangle {
    [least + 1.0 / 512.0, greatest - 1.0 / 512.0]
}

#[cfg(test)]
mod tests {
    use glam::vec2;

    use super::*;

    fn may_be_three_deep(rectangles: impl Iterator<Item = Rectangle>) -> bool {
        Overlap::default().may_exceed(4, rectangles.map(|rectangle| (rectangle, 2)))
    }

    #[test]
    fn it_agrees_with_counting_every_pixel() {
        let mut rng = fastrand::Rng::with_seed(4);
        let mut deep_ones = 0;
        for _ in 0..300 {
            let mut point = |most: u8| vec2(rng.u8(..most).into(), rng.u8(..most).into());
            let rectangles: Vec<Rectangle> =
                (0..16).map(|_| point(30)).collect::<Vec<_>>().into_iter().map(|at| [at, at + point(12)]).collect();
            let depth =
                |at: Vec2| rectangles.iter().filter(|[low, high]| (at.cmpge(*low) & at.cmplt(*high)).all()).count();
            let deep = (0..42 * 42).any(|pixel| depth(vec2((pixel % 42) as f32, (pixel / 42) as f32)) >= 3);
            assert_eq!(may_be_three_deep(rectangles.iter().copied()), deep, "{rectangles:?}");
            deep_ones += u32::from(deep);
        }
        assert!((50..250).contains(&deep_ones), "{deep_ones}");
    }

    #[test]
    fn a_page_of_text_on_a_panel_is_not_deep_and_an_endless_row_is_not_searched() {
        let letter = |at: Vec2| [at * vec2(8.0, 16.0), at * vec2(8.0, 16.0) + vec2(8.0, 12.0)];
        let page = (0..4000).map(|index| letter(vec2((index % 80) as f32, (index / 80) as f32)));
        assert!(!may_be_three_deep(page.chain([[Vec2::ZERO, Vec2::splat(900.0)]])));
        assert!(may_be_three_deep((0..4000).map(|index| letter(vec2(index as f32, 0.0)))));
    }
}
