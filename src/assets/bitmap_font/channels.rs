//! From a page as a tool saved it to glyphs with straight alpha, white where they have no colours of their own.
//!
//! The pixels decide more than the description does. Many tools write the same `alphaChnl=1 redChnl=0` whatever they
//! save, and a page of 8 bits is grey whichever channel it stands for.

use super::description::{Content, Description};
use crate::{Bitmap, Rect};

const ALPHA: usize = 3;
const FULL: u8 = u8::MAX;

/// The one channel that a character's bits name, if its font is packed four to a page.
pub(super) fn packed_channel(bits: i64) -> Option<usize> {
    [4, 2, 1, 8].iter().position(|&bit| bit == bits)
}

/// `rects` are those of the glyphs that are in this `channel` of the page, or in all of them.
pub(super) fn decode(mut page: Bitmap, channel: Option<usize>, rects: &[Rect], font: &Description) -> Bitmap {
    let pixels = page.pixels();
    let varies = |channel: usize| pixels.iter().any(|pixel| pixel[channel] != pixels[0][channel]);
    let has_both = |channel: usize| font.has_outline && font.channels[channel] == Content::Both;
    let mut visible = pixels.iter().filter(|pixel| pixel[ALPHA] > 0);

    let (channel, has_both, inverse) = if let Some(channel) = channel {
        (channel, has_both(ALPHA), 0)
    } else if varies(ALPHA) {
        let is_blank = font.channels[0] == Content::Zero && visible.clone().all(|pixel| pixel[..ALPHA] == [0; 3]);
        let is_premultiplied_white = visible.all(|&pixel| pixel == [pixel[ALPHA]; 4]);
        if !(is_blank || is_premultiplied_white || has_both(ALPHA)) {
            return page;
        }
        (ALPHA, has_both(ALPHA), 0)
    } else {
        let varying: Vec<usize> = (0..ALPHA).filter(|&channel| varies(channel)).collect();
        let channel = varying.first().copied().unwrap_or(0);
        let is_one_colour = pixels.iter().all(|pixel| varying.iter().all(|&other| pixel[other] == pixel[channel]));
        let background = background(&page, rects);
        let inverse = background.map_or(0, |background| background[channel]);
        if !(is_one_colour && matches!(inverse, 0 | FULL)) {
            page.pixels_mut().iter_mut().for_each(|pixel| pixel[ALPHA] = FULL);
            return background.into_iter().fold(page, |page, [r, g, b, _]| page.with_color_key([r, g, b]));
        }
        (channel, has_both(channel) || has_both(ALPHA), inverse)
    };
    for pixel in page.pixels_mut() {
        let value = pixel[channel] ^ inverse;
        *pixel = if has_both { glyph_in_outline(value) } else { [FULL, FULL, FULL, value] };
    }
    page
}

/// Values up to the middle fade a black outline in, and those past it a white glyph over that.
fn glyph_in_outline(value: u8) -> [u8; 4] {
    let doubled = 2 * u16::from(value);
    let grey = doubled.saturating_sub(FULL.into()) as u8;
    [grey, grey, grey, doubled.min(FULL.into()) as u8]
}

/// The colour that most pixels outside the glyphs have, if there are any.
fn background(page: &Bitmap, rects: &[Rect]) -> Option<[u8; 4]> {
    let width = page.extent().width as usize;
    let mut is_spare = vec![true; page.pixels().len()];
    for rect in rects.iter().map(|rect| rect.intersect(page.extent().rect())).filter(|rect| !rect.is_empty()) {
        for row in is_spare.chunks_exact_mut(width).skip(rect.y as usize).take(rect.height as usize) {
            row[rect.x as usize..][..rect.width as usize].fill(false);
        }
    }
    // Boyer and Moore's majority vote.
    let mut leader = None;
    let mut lead = 0_usize;
    for (&pixel, _) in page.pixels().iter().zip(is_spare).filter(|(_, is_spare)| *is_spare) {
        if lead == 0 {
            leader = Some(pixel);
        }
        lead = if leader == Some(pixel) { lead + 1 } else { lead - 1 };
    }
    leader
}

/// Whether the pages have so few levels of alpha that they cannot be anti-aliased: none, all, and perhaps a shadow's.
pub(super) fn is_pixel_art<'a>(pages: impl Iterator<Item = &'a Bitmap>) -> bool {
    const MOST_LEVELS: usize = 3;
    let mut is_used = [false; 256];
    pages.flat_map(Bitmap::pixels).for_each(|pixel| is_used[usize::from(pixel[ALPHA])] = true);
    is_used.iter().filter(|&&is_used| is_used).count() <= MOST_LEVELS
}
