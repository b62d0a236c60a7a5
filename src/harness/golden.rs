//! Golden images: is this picture the one that was approved?

use std::fmt;
use std::path::Path;

use super::npy::Array;
use crate::{Bitmap, Error, Extent, Result, assets};

/// Where two pictures, or two arrays, differ. One pixel past the tolerance is a difference: there is no score by which
/// many right pixels could hide a wrong one.
///
/// ```
/// use ashglow::harness::Difference;
/// use ashglow::{Bitmap, Extent};
///
/// let golden = Bitmap::from_fn(Extent::new(4, 4), |_, _| [100, 0, 0, 255]);
/// let drawn = Bitmap::from_fn(Extent::new(4, 4), |x, y| [if (x, y) == (3, 1) { 102 } else { 100 }, 0, 0, 255]);
/// assert!(Difference::of_bitmaps(&golden, &drawn, 2).matches());
/// assert_eq!(Difference::of_bitmaps(&golden, &drawn, 1).first, Some([3, 1]));
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Difference {
    /// The two sizes.
    pub extents: [Extent; 2],
    /// How many pixels differ by more than the tolerance, or lie in only one of the two.
    pub differing: u64,
    /// The x and y of the first of those, in reading order.
    pub first: Option<[u32; 2]>,
    /// The largest difference of any channel or value where the two overlap, within the tolerance or not.
    pub largest: f64,
    /// The first input in dim grey, with pixels that differ in red and those within the tolerance in blue.
    pub picture: Bitmap,
    tolerance: u8,
    /// The two values at `first`.
    example: String,
}

impl Difference {
    /// Compares two pictures, allowing each channel to differ by `tolerance` levels of 255. Colours are compared
    /// premultiplied, so the colour of an invisible pixel does not count.
    pub fn of_bitmaps(a: &Bitmap, b: &Bitmap, tolerance: u8) -> Self {
        let premultiplied = [a, b].map(|bitmap| bitmap.premultiplied().collect::<Vec<_>>());
        let gap = |i: usize, j: usize| {
            (0..4).map(|c| premultiplied[0][i][c].abs_diff(premultiplied[1][j][c])).fold(0, u8::max).into()
        };
        let shade = |i: usize| (premultiplied[0][i][..3].iter().map(|&value| u32::from(value)).sum::<u32>() / 3) as u8;
        let show = |i: usize, j: usize| format!("RGBA {:?} and {:?}", a.pixels()[i], b.pixels()[j]);
        Self::measure([a.extent(), b.extent()], tolerance, gap, shade, show)
    }

    /// Compares two arrays of ids, depths or stencil values exactly. NaN equals NaN.
    pub fn of_arrays(a: &Array, b: &Array) -> Self {
        let values = |i, j| (a.values().at(i), b.values().at(j));
        let gap = |i, j| match values(i, j) {
            (a, b) if a == b || a.is_nan() && b.is_nan() => 0.0,
            (a, b) if a.is_nan() || b.is_nan() => f64::INFINITY,
            (a, b) => (a - b).abs(),
        };
        // Scatters neighbouring ids over the greys, so that shapes show, and leaves "nothing" black.
        let shade = |i| match a.values().at(i) {
            -1.0 => 0,
            value => 96 + (value.mul_add(0.618, 0.2).rem_euclid(1.0) * 159.0) as u8,
        };
        let show = |i, j| format!("{} and {}", values(i, j).0, values(i, j).1);
        Self::measure([a.extent(), b.extent()], 0, gap, shade, show)
    }

    /// Compares two picture files within `tolerance`, or two `.npy` files exactly, whatever the tolerance.
    pub fn of_files(a: impl AsRef<Path>, b: impl AsRef<Path>, tolerance: u8) -> Result<Self> {
        let (a, b) = (a.as_ref(), b.as_ref());
        match [a, b].map(|path| path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("npy"))) {
            [true, true] => Ok(Self::of_arrays(&Array::load(a)?, &Array::load(b)?)),
            [false, false] => Ok(Self::of_bitmaps(&assets::image(a)?, &assets::image(b)?, tolerance)),
            _ => Err(Error::file(
                b,
                format!("cannot be compared with {}; give two pictures or two .npy files", a.display()),
            )),
        }
    }

    /// Whether the two have one size, and no pixel differs by more than the tolerance.
    pub fn matches(&self) -> bool {
        self.differing == 0 && self.extents[0] == self.extents[1]
    }

    /// The closures take the index of a pixel in the first input and, if they take two, in the second.
    fn measure(
        extents: [Extent; 2],
        tolerance: u8,
        gap: impl Fn(usize, usize) -> f64,
        shade: impl Fn(usize) -> u8,
        show: impl Fn(usize, usize) -> String,
    ) -> Self {
        let [a, b] = extents;
        let index = |extent: Extent, x, y| y as usize * extent.width as usize + x as usize;
        let mut differing = 0;
        let mut first = None;
        let mut largest = 0f64;
        let mut example = String::new();
        // The picture has the first input's size: a box around a wide one and a tall one could dwarf both.
        let picture = Bitmap::from_fn(a, |x, y| {
            let (i, j) = (index(a, x, y), index(b, x, y));
            let gap = (x < b.width && y < b.height).then(|| gap(i, j));
            largest = largest.max(gap.unwrap_or(0.0));
            let grey = shade(i) / 3;
            match gap {
                Some(0.0) => [grey, grey, grey, 255],
                Some(gap) if gap <= tolerance.into() => [grey, grey + 40, grey + 140, 255],
                _ => {
                    differing += 1;
                    if first.is_none() {
                        first = Some([x, y]);
                        example = gap.map_or_else(String::new, |_| show(i, j));
                    }
                    [255, 32, 32, 255]
                }
            }
        });
        differing += b.area() - a.rect().intersect(b.rect()).extent().area();
        Self { extents, differing, first, largest, picture, tolerance, example }
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { extents: [a, b], differing, largest, tolerance, example, .. } = self;
        match self.first {
            _ if a != b => write!(f, "different: the sizes are {a} and {b}"),
            Some([x, y]) => write!(
                f,
                "different: {differing} of {} pixels differ by more than {tolerance}, and by up to {largest}; \
                 the first is at ({x}, {y}), with {example}",
                a.area()
            ),
            None if *largest == 0.0 => write!(f, "same: all {} pixels are equal", a.area()),
            None => write!(f, "same within {tolerance}: the largest difference is {largest}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn flat(width: u32, height: u32, pixel: [u8; 4]) -> Bitmap {
        Bitmap::from_fn(Extent::new(width, height), |_, _| pixel)
    }

    #[test]
    fn one_wrong_pixel_fails_and_is_marked() {
        let golden = flat(200, 100, [30, 30, 30, 255]);
        let mut drawn = golden.clone();
        drawn.pixels_mut()[0][2] = 32;
        drawn.pixels_mut()[200 * 7 + 5][3] = 252;
        let difference = Difference::of_bitmaps(&golden, &drawn, 2);
        assert_eq!((difference.differing, difference.first, difference.largest), (1, Some([5, 7]), 3.0));
        let marks = [(5, 7), (0, 0), (9, 9)].map(|(x, y)| difference.picture.get(x, y).unwrap());
        assert_eq!(marks, [[255, 32, 32, 255], [10, 50, 150, 255], [10, 10, 10, 255]]);
        assert!(Difference::of_bitmaps(&golden, &drawn, 3).matches());
    }

    #[test]
    fn invisible_colour_does_not_count_but_size_does() {
        assert!(Difference::of_bitmaps(&flat(2, 2, [255, 0, 255, 0]), &flat(2, 2, [0; 4]), 0).matches());
        let turned = Difference::of_bitmaps(&flat(3, 2, [0; 4]), &flat(2, 3, [0; 4]), 255);
        assert_eq!((turned.matches(), turned.differing), (false, 4));
        assert_eq!(turned.to_string(), "different: the sizes are 3x2 and 2x3");
    }

    #[test]
    fn arrays_are_compared_exactly() {
        let ids = |id: i32| Array::new(Extent::new(2, 1), vec![-1, id]).unwrap();
        let difference = Difference::of_arrays(&ids(16_777_216), &ids(16_777_217));
        assert!(difference.to_string().ends_with("(1, 0), with 16777216 and 16777217"));
        let depth = |value: f32| Array::new(Extent::new(1, 1), vec![value]).unwrap();
        assert!(Difference::of_arrays(&depth(f32::NAN), &depth(f32::NAN)).matches());
        assert!(!Difference::of_arrays(&depth(f32::NAN), &depth(0.0)).matches());
    }
}
