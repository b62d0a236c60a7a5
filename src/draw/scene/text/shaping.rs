//! From a paragraph's characters to its words of glyphs, each glyph from the first face that has it.

use std::ops::Range;
use std::sync::Arc;

use cosmic_text::{ShapeGlyph, ShapeLine, ShapeWord};
use smallvec::SmallVec;
use unicode_bidi::Level;
use unicode_properties::{EmojiStatus, UnicodeEmoji};
use unicode_segmentation::UnicodeSegmentation;

use super::chain::Chain;
use super::face::{Face, SANS};
use super::installed::any_installed;
use super::vector::FontFeatures;

/// Tab stops are this many spaces apart.
const TAB_SPACES: f32 = 8.0;
/// The line breaker panics at the deepest level of embedded directions that Unicode allows.
const DEEPEST_LEVEL: u8 = 124;
const AS_TEXT: char = '\u{fe0e}';
const AS_EMOJI: char = '\u{fe0f}';

/// The part of a paragraph that one span has.
#[derive(Clone)]
pub(super) struct Piece<'a> {
    pub range: Range<usize>,
    pub chain: &'a Chain,
    pub size: f32,
    /// Which of the text's spans it is.
    pub span: usize,
}

/// The index of the piece that has this byte, or of the last.
pub(super) fn piece_at(pieces: &[Piece<'_>], byte: usize) -> usize {
    pieces.partition_point(|piece| piece.range.end <= byte).min(pieces.len() - 1)
}

pub(super) struct Paragraph<'a> {
    pub text: &'a str,
    /// At least one. They are in order, and cover the text.
    pub pieces: &'a [Piece<'a>],
    pub kerning: bool,
    /// Each glyph's `metadata` is an index of this.
    pub faces: &'a mut Vec<Arc<Face>>,
}

impl Paragraph<'_> {
    /// Its words, with every length multiplied by its piece's size.
    ///
    /// The whole is shaped with one face, which finds the directions and the words. The words that this face does not
    /// settle are then shaped again.
    pub fn shape(&mut self) -> ShapeLine {
        let first = self.pieces[0].chain.first();
        let guess = if first.as_bitmap().is_some() { &*SANS } else { first };
        let features = FontFeatures { kerning: self.kerning, ligatures: true };
        let mut line = guess.shaper().expect("it is no bitmap font").shape_paragraph(self.text, features);
        let guess_index = self.index_of(guess);
        let mut pen = 0.0;
        for run in &mut line.spans {
            if run.level.number() > DEEPEST_LEVEL {
                run.level = Level::from(run.level.number() - 2);
            }
            for word in &mut run.words {
                word.glyphs.iter_mut().for_each(|glyph| glyph.metadata = guess_index);
                if let Some(range) = bytes_of(&word.glyphs).filter(|range| !self.is_settled(word, range, guess)) {
                    word.glyphs = self.shape_word(range, run.level);
                    if line.rtl {
                        word.glyphs.reverse();
                    }
                }
                word.glyphs.iter_mut().for_each(|glyph| pen += self.scale(glyph, pen));
            }
        }
        line
    }

    fn is_settled(&self, word: &ShapeWord, range: &Range<usize>, guess: &Arc<Face>) -> bool {
        let piece = &self.pieces[piece_at(self.pieces, range.start)];
        let text = &self.text[range.clone()];
        range.end <= piece.range.end
            && Arc::ptr_eq(piece.chain.first(), guess)
            && word.glyphs.iter().all(|glyph| glyph.glyph_id != 0)
            && text != "\t"
            && (text.is_ascii() || !piece.chain.faces.iter().any(|face| face.has_color))
    }

    /// From left to right.
    fn shape_word(&mut self, word: Range<usize>, level: Level) -> Vec<ShapeGlyph> {
        let pieces = &self.pieces[piece_at(self.pieces, word.start)..=piece_at(self.pieces, word.end - 1)];
        // Letters are kerned and joined across a change of colour, but a ligature could have only one.
        let features = FontFeatures { kerning: self.kerning, ligatures: pieces.len() == 1 };
        let mut parts: Vec<Vec<ShapeGlyph>> = Vec::new();
        for same_font in pieces.chunk_by(|a, b| a.chain.serial == b.chain.serial) {
            let chain = same_font[0].chain;
            let start = word.start.max(same_font[0].range.start);
            let end = word.end.min(same_font[same_font.len() - 1].range.end);
            // A bitmap font kerns its last letter with the next, if that is its own.
            let is_followed = self.pieces[piece_at(self.pieces, end)].chain.serial == chain.serial;
            let text = if is_followed { self.text } else { &self.text[..end] };
            for (range, wants_color) in by_presentation(self.text, start..end) {
                let mut faces: SmallVec<[&Arc<Face>; 4]> = chain.faces.iter().chain([&*SANS]).collect();
                if let Some(wants_color) = wants_color {
                    faces.sort_by_key(|face| face.has_color != wants_color);
                }
                let job = Job { text, level, features, chain };
                parts.push(self.shape_with(&job, range, &faces));
            }
        }
        if level.is_rtl() {
            parts.reverse();
        }
        parts.concat()
    }

    /// Shapes with the first of `faces`, and each run of clusters that it lacks with the rest.
    fn shape_with(&mut self, job: &Job<'_>, range: Range<usize>, faces: &[&Arc<Face>]) -> Vec<ShapeGlyph> {
        let face = faces.first().copied().unwrap_or_else(|| any_installed(job.chain.first().weight));
        let mut glyphs = face.shape(job.text, range, job.level, job.features);
        let index = self.index_of(face);
        glyphs.iter_mut().for_each(|glyph| glyph.metadata = index);
        let lacks = |glyphs: &[ShapeGlyph]| glyphs.iter().any(|glyph| glyph.glyph_id == 0);
        if faces.is_empty() || !lacks(&glyphs) {
            return glyphs;
        }
        let clusters: Vec<&[ShapeGlyph]> = glyphs.chunk_by(|a, b| a.start == b.start).collect();
        let mut mended = Vec::new();
        for run in clusters.chunk_by(|a, b| lacks(a) == lacks(b)).map(<[_]>::concat) {
            match bytes_of(&run).filter(|_| lacks(&run)) {
                Some(range) => mended.extend(self.shape_with(job, range, &faces[1..])),
                None => mended.extend(run),
            }
        }
        mended
    }

    /// Takes a glyph at `pen` from ems to its piece's size, and returns its advance.
    fn scale(&self, glyph: &mut ShapeGlyph, pen: f32) -> f32 {
        let piece = &self.pieces[piece_at(self.pieces, glyph.start)];
        for length in [&mut glyph.x_advance, &mut glyph.y_advance, &mut glyph.x_offset, &mut glyph.y_offset] {
            *length = match piece.chain.grid {
                Some(grid) => (*length * grid.em).round() * (piece.size / grid.em),
                None => *length * piece.size,
            };
        }
        let stops = glyph.x_advance * TAB_SPACES;
        if self.text.get(glyph.start..glyph.end) == Some("\t") && stops > 0.0 {
            glyph.x_advance = ((pen / stops).floor() + 1.0) * stops - pen;
        }
        glyph.x_advance
    }

    fn index_of(&mut self, face: &Arc<Face>) -> usize {
        self.faces.iter().position(|known| Arc::ptr_eq(known, face)).unwrap_or_else(|| {
            self.faces.push(face.clone());
            self.faces.len() - 1
        })
    }
}

/// What stays the same from one face to the next.
struct Job<'a> {
    text: &'a str,
    level: Level,
    features: FontFeatures,
    chain: &'a Chain,
}

fn bytes_of(glyphs: &[ShapeGlyph]) -> Option<Range<usize>> {
    let start = glyphs.iter().map(|glyph| glyph.start).min()?;
    let end = glyphs.iter().map(|glyph| glyph.end).max()?;
    Some(start..end).filter(|range| !range.is_empty())
}

/// Splits `range` into runs that want a face with colour, one without, or whichever is first.
fn by_presentation(text: &str, range: Range<usize>) -> SmallVec<[(Range<usize>, Option<bool>); 1]> {
    let mut runs: SmallVec<[(Range<usize>, Option<bool>); 1]> = SmallVec::new();
    for (index, grapheme) in text[range.clone()].grapheme_indices(true) {
        let start = range.start + index;
        let end = start + grapheme.len();
        let wants_color = match grapheme.contains(AS_TEXT) {
            true => Some(false),
            false => grapheme.chars().any(is_shown_as_emoji).then_some(true),
        };
        match runs.last_mut() {
            Some((run, wish)) if *wish == wants_color => run.end = end,
            _ => runs.push((start..end, wants_color)),
        }
    }
    runs
}

/// Unicode's `Emoji_Presentation`, or the selector that asks for it.
fn is_shown_as_emoji(character: char) -> bool {
    use EmojiStatus::*;
    character == AS_EMOJI
        || matches!(
            character.emoji_status(),
            EmojiPresentation
                | EmojiPresentationAndModifierBase
                | EmojiPresentationAndEmojiComponent
                | EmojiPresentationAndModifierAndEmojiComponent
        )
}
