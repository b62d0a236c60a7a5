//! From spans of characters to lines of placed glyphs.
//!
//! Text is laid out at one size, its font's [`Chain::layout_size`], so a change of size alone shapes nothing again.

use std::hash::{BuildHasher, Hash, Hasher, RandomState};
use std::ops::Range;
use std::sync::Arc;

use cosmic_text::{Hinting, LayoutGlyph, LayoutLine, Wrap, fontdb};
use glam::Vec2;
use smallvec::SmallVec;

use super::cache::Cache;
use super::chain::Chain;
use super::face::Face;
use super::shaping::{Paragraph, Piece, piece_at};

/// In bytes of text.
const BUDGET: usize = 1 << 18;
const CEILING: usize = 1 << 23;
/// Each span counts as so many bytes more.
const SPAN_COST: usize = 16;
/// Text fits the width that it measures, although that was rounded on its way to the text's size and back.
const WIDTH_TOLERANCE: f32 = 1.0 + 4.0 * f32::EPSILON;

/// Where each line of a text lies between the sides of its box.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Align {
    /// On the side that its script starts from: the right for Arabic and Hebrew, the left for most others.
    #[default]
    Start,
    /// On the left.
    Left,
    /// In the middle.
    Center,
    /// On the right.
    Right,
    /// Spread to both sides, except for a paragraph's last line.
    Justify,
}

/// Everything but the spans that decides where glyphs go.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct TextFormat {
    /// As a multiple of the size. `None` is the font's own.
    pub line_height: Option<f32>,
    pub width: Option<f32>,
    pub align: Align,
    pub kerning: bool,
}

/// All of a span that decides where glyphs go.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub text: &'a str,
    pub chain: &'a Chain,
    pub size: f32,
}

/// Text laid out, from the top left corner of its box.
#[derive(Default)]
pub(super) struct Shaped {
    pub size: Vec2,
    pub runs: SmallVec<[Run; 1]>,
    pub glyphs: Vec<PlacedGlyph>,
    /// What it was made from: the spans' text, and for each its length, the serial of its font, and its size.
    text: Box<str>,
    spans: SmallVec<[(usize, u64, f32); 1]>,
    format: TextFormat,
}

/// Neighbouring glyphs of one line, span and face.
pub(super) struct Run {
    pub face: Arc<Face>,
    pub font: fontdb::ID,
    pub span: usize,
    /// The left end of its line's baseline.
    pub line_start: Vec2,
    /// Its left and its right, from there.
    pub ends: [f32; 2],
    pub glyphs: Range<usize>,
}

#[derive(Debug)]
pub(super) struct PlacedGlyph {
    /// From its line's start.
    pub offset: Vec2,
    pub id: u16,
}

/// The texts that a font has laid out lately, so that one that is drawn on every frame is shaped once.
pub(super) struct Layouts {
    hasher: RandomState,
    cache: Cache<u64, Arc<Shaped>>,
}

impl Layouts {
    pub fn new() -> Self {
        Self { hasher: RandomState::new(), cache: Cache::new(BUDGET, CEILING) }
    }

    pub fn get(&mut self, sources: &[Source<'_>], format: TextFormat) -> Arc<Shaped> {
        let mut hasher = self.hasher.build_hasher();
        let [line_height, width] = [format.line_height, format.width].map(|number| number.map_or(0, f32::to_bits));
        [line_height, width, format.align as u32, format.kerning.into()].hash(&mut hasher);
        for source in sources {
            (source.text, [source.chain.serial, source.size.to_bits().into()]).hash(&mut hasher);
        }
        let key = hasher.finish();
        let known = self.cache.get(key).filter(|shaped| shaped.is_of(sources, format));
        known.unwrap_or_else(|| {
            let cost = sources.iter().map(|source| source.text.len() + SPAN_COST).sum();
            self.cache.make(key, || (Arc::new(Shaped::new(sources, format)), cost))
        })
    }
}

/// A line before it is aligned.
struct Line {
    runs: Range<usize>,
    width: f32,
    is_rtl: bool,
}

impl Shaped {
    fn is_of(&self, sources: &[Source<'_>], format: TextFormat) -> bool {
        let mut rest = &*self.text;
        let same = |(source, span): (&Source<'_>, &(usize, u64, f32))| {
            let (text, after) = rest.split_at(span.0);
            rest = after;
            (source.text, source.chain.serial, source.size) == (text, span.1, span.2)
        };
        self.format == format && self.spans.len() == sources.len() && sources.iter().zip(&self.spans).all(same)
    }

    fn new(sources: &[Source<'_>], format: TextFormat) -> Self {
        let text: String = sources.iter().map(|source| source.text).collect();
        let spans = sources.iter().map(|source| (source.text.len(), source.chain.serial, source.size)).collect();
        let mut shaped = Self { spans, format, glyphs: Vec::with_capacity(text.chars().count()), ..Self::default() };
        let pieces = pieces_of(sources);
        let mut lines = Vec::new();
        for range in paragraphs(&text).filter(|_| !pieces.is_empty()) {
            let last_byte = range.end.saturating_sub(1).max(range.start);
            let own = &pieces[piece_at(&pieces, range.start)..=piece_at(&pieces, last_byte)];
            let within = |byte: usize| byte.clamp(range.start, range.end) - range.start;
            let clip = |piece: &Piece<'_>| within(piece.range.start)..within(piece.range.end);
            let own: SmallVec<[Piece<'_>; 1]> =
                own.iter().map(|piece| Piece { range: clip(piece), ..piece.clone() }).collect();
            shaped.add_paragraph(&text[range], &own, &mut lines);
        }
        shaped.align(&lines);
        shaped.text = text.into();
        shaped
    }

    fn add_paragraph(&mut self, text: &str, pieces: &[Piece<'_>], lines: &mut Vec<Line>) {
        let mut faces = Vec::new();
        let words = Paragraph { text, pieces, kerning: self.format.kerning, faces: &mut faces }.shape();
        let justify = (self.format.align == Align::Justify).then_some(cosmic_text::Align::Justified);
        let width = self.format.width.map(|width| width * WIDTH_TOLERANCE);
        for line in words.layout(1.0, width, Wrap::WordOrGlyph, justify, None, Hinting::Disabled) {
            let first_run = self.runs.len();
            self.add_line(&line, words.rtl, pieces, &faces);
            self.size.x = self.size.x.max(line.w);
            lines.push(Line { runs: first_run..self.runs.len(), width: line.w, is_rtl: words.rtl });
        }
    }

    fn add_line(&mut self, line: &LayoutLine, is_rtl: bool, pieces: &[Piece<'_>], faces: &[Arc<Face>]) {
        let [left, right] = ends_of(&line.glyphs);
        let left = if is_rtl { right - line.w } else { left };
        let source = |glyph: &LayoutGlyph| (piece_at(pieces, glyph.start), glyph.metadata, glyph.font_id);
        let first_run = self.runs.len();
        let mut reach: Option<Vec2> = None;
        for glyphs in line.glyphs.chunk_by(|a, b| source(a) == source(b)) {
            let (piece, face, font) = source(&glyphs[0]);
            let own = self.reach(&pieces[piece]);
            reach = Some(reach.map_or(own, |others| others.max(own)));
            let first = self.glyphs.len();
            self.glyphs.extend(glyphs.iter().map(|glyph| PlacedGlyph {
                offset: Vec2::new(glyph.x - left + glyph.x_offset, glyph.y - glyph.y_offset),
                id: glyph.glyph_id,
            }));
            self.runs.push(Run {
                face: faces[face].clone(),
                font,
                span: pieces[piece].span,
                line_start: Vec2::ZERO,
                ends: ends_of(glyphs).map(|end| end - left),
                glyphs: first..self.glyphs.len(),
            });
        }
        let [above, below] = reach.unwrap_or_else(|| self.reach(&pieces[0])).into();
        self.runs[first_run..].iter_mut().for_each(|run| run.line_start.y = self.size.y + above);
        self.size.y += above + below;
    }

    /// How far a piece needs its line to reach above the baseline, and below it. As in CSS, each gets half the leading.
    fn reach(&self, piece: &Piece<'_>) -> Vec2 {
        let metrics = piece.chain.first().metrics;
        let height = self.format.line_height.unwrap_or(metrics.line_height);
        let above = (height + metrics.ascent - metrics.descent) / 2.0;
        let [above, height] = [above, height].map(|ems| match piece.chain.grid {
            Some(grid) => (ems * grid.em).round() * (piece.size / grid.em),
            None => ems * piece.size,
        });
        Vec2::new(above, height - above)
    }

    /// Lines are aligned here, since the line breaker aligns each paragraph alone when there is no width to wrap at.
    fn align(&mut self, lines: &[Line]) {
        let room = self.format.width.unwrap_or(self.size.x);
        for line in lines {
            let share = match self.format.align {
                Align::Left => 0.0,
                Align::Center => 0.5,
                Align::Right => 1.0,
                Align::Start | Align::Justify => f32::from(u8::from(line.is_rtl)),
            };
            self.runs[line.runs.clone()].iter_mut().for_each(|run| run.line_start.x = (room - line.width) * share);
        }
    }
}

/// Where each span is in the whole text. Empty ones are left out, unless all are.
fn pieces_of<'a>(sources: &[Source<'a>]) -> SmallVec<[Piece<'a>; 1]> {
    let mut pieces: SmallVec<[Piece<'a>; 1]> = SmallVec::new();
    let mut start = 0;
    for (span, source) in sources.iter().enumerate() {
        let end = start + source.text.len();
        if end > start || (end == 0 && span + 1 == sources.len()) {
            pieces.push(Piece { range: start..end, chain: source.chain, size: source.size, span });
        }
        start = end;
    }
    pieces
}

/// What lies between Unicode's mandatory line breaks and paragraph separators. The shaper takes one paragraph at a time.
fn paragraphs(text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_break = |c: char| matches!(c, '\n'..='\r' | '\u{1c}'..='\u{1e}' | '\u{85}' | '\u{2028}' | '\u{2029}');
    let mut next = Some(0);
    std::iter::from_fn(move || {
        let start = next?;
        let found = text[start..].match_indices(is_break).next();
        let end = found.map_or(text.len(), |(index, _)| start + index);
        next = found.map(|(_, ending)| end + if text[end..].starts_with("\r\n") { 2 } else { ending.len() });
        Some(start..end)
    })
}

fn ends_of(glyphs: &[LayoutGlyph]) -> [f32; 2] {
    let ends = glyphs.iter().map(|glyph| [glyph.x, glyph.x + glyph.w]);
    ends.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap_or_default()
}
