use std::sync::Arc;

use super::*;
use crate::Color;

/// The left end and the width of each line that has a glyph.
fn lines(text: Text<'_>) -> Vec<(f32, f32)> {
    let shaped = text.shaped().unwrap();
    let line = |runs: &[layout::Run]| {
        let right = runs.iter().fold(0.0, |right: f32, run| right.max(run.ends[1]));
        (runs[0].line_start.x * text.unit(), right * text.unit())
    };
    shaped.runs.chunk_by(|a, b| a.line_start == b.line_start).map(line).collect()
}

/// The glyphs of one line, from left to right.
fn glyphs(text: Text<'_>) -> Vec<u16> {
    let shaped = text.shaped().unwrap();
    let mut glyphs: Vec<_> = shaped.glyphs.iter().collect();
    glyphs.sort_by(|a, b| a.offset.x.total_cmp(&b.offset.x));
    assert!(glyphs[0].offset.x.abs() < 1e-3);
    glyphs.into_iter().map(|glyph| glyph.id).collect()
}

#[test]
fn a_size_is_the_sum_of_the_fonts_own_advances_less_kerning() {
    // DejaVu Sans has 2048 units to the em, of which A and V each advance 1401, and a line takes 2384.
    let pair = Text::new("AV").size(2048.0);
    assert_eq!(pair.kerning(false).measure(), Vec2::new(2802.0, 2384.0));
    assert!(pair.measure().x < 2750.0);
    assert_eq!(Text::new("a\r\nb\nc").size(10.0).line_height(1.5).measure().y, 45.0);
    assert!(pair.font(&Font::sans_bold()).measure().x > 2802.0);
}

#[test]
fn lines_wrap_within_the_width_and_lie_as_aligned() {
    let text = Text::new("one two three four five six Donaudampfschifffahrt").wrap(90.0);
    assert!(lines(text).len() >= 5 && lines(text).iter().all(|&(left, width)| left == 0.0 && width <= 90.0));
    assert!(lines(text.align(Align::Right)).iter().all(|&(left, width)| (left + width - 90.0).abs() < 1e-3));
    assert!((lines(text.align(Align::Justify))[0].1 - 90.0).abs() < 1e-3);
    let [(short, narrow), (long, wide)] = lines(Text::new("i\nWWW").align(Align::Center))[..] else { panic!() };
    assert_eq!((long, short), (0.0, (wide - narrow) / 2.0));
}

#[test]
fn right_to_left_scripts_are_joined_and_start_on_the_right() {
    let glyphs = |text| glyphs(Text::new(text));
    assert_eq!(glyphs("אב"), [glyphs("ב")[0], glyphs("א")[0]]);
    let forms = [glyphs("ببب"), glyphs("ب")].concat();
    assert!(forms.iter().all(|form| *form != 0 && forms.iter().filter(|other| *other == form).count() == 1));
    let [(left, width)] = lines(Text::new("שלום").wrap(200.0))[..] else { panic!() };
    assert_eq!(left + width, 200.0);
}

#[test]
fn a_missing_character_comes_from_the_first_fallback_that_has_it() {
    // The serif face has no Hebrew.
    let serif = Font::from_bytes("serif", dejavu::serif::regular()).unwrap();
    let width = |text, font: &Font| Text::new(text).font(font).measure().x;
    let with_bold = serif.with_fallback(&Font::sans_bold());
    assert_eq!(width("שלום", &serif), width("שלום", &Font::sans()));
    assert_eq!(width("שלום", &with_bold), width("שלום", &Font::sans_bold()));
    assert_eq!(width("Latin", &with_bold), width("Latin", &serif));
    assert_ne!(width("Latin", &serif), width("Latin", &Font::sans()));
}

#[test]
fn bad_fonts_are_refused_and_bad_numbers_draw_nothing() {
    for (bytes, cause) in
        [(&b"wOF2...."[..], "WOFF"), (&dejavu::sans::regular()[..99], "not a whole"), (b"", "not a whole")]
    {
        let error = Font::from_bytes("bad.ttf", bytes).unwrap_err().to_string();
        assert!(error.starts_with("bad.ttf: ") && error.contains(cause), "{error}");
    }
    let mut scene = Scene::new(None);
    for bad in [0.0, -1.0, f32::NAN, f32::INFINITY] {
        scene.text(Text::new("x").size(bad));
        scene.text(Text::new("x").line_height(bad));
        scene.text(Text::new(" ").wrap(bad));
    }
    assert!(scene.sprites.instances.is_empty());
}

#[test]
fn every_separator_starts_a_line_with_its_own_direction() {
    for separator in
        ["\n", "\r", "\r\n", "\u{b}", "\u{c}", "\u{1c}", "\u{1d}", "\u{1e}", "\u{85}", "\u{2028}", "\u{2029}"]
    {
        let words = format!("a{separator}\u{5d0}");
        let text = Text::new(&words).line_height(1.0).wrap(64.0);
        let [(left, _), (right, width)] = lines(text)[..] else { panic!("{separator:?}") };
        assert_eq!([left, right + width, text.measure().y], [0.0, 64.0, 32.0], "{separator:?}");
    }
}

#[test]
fn a_change_of_colour_moves_nothing_and_splits_only_ligatures() {
    for (words, at) in [("AVA To", 1), ("ببب سس", 2), ("a\tb אבג c", 6), ("a\r\nb", 2)] {
        let spans = [words[..at].into(), TextSpan::new(&words[at..]).tint(Color::BLACK)];
        assert_eq!(Text::spans(&spans).measure(), Text::new(words).measure());
        assert_eq!(glyphs(Text::spans(&spans)), glyphs(Text::new(words)));
    }
    assert_eq!([glyphs(Text::new("fi")).len(), glyphs(Text::spans(&["f".into(), "i".into()])).len()], [1, 2]);

    let bold = Font::sans_bold();
    let spans = [TextSpan::new("אב").font(&bold).size(32.0), "גד".into()];
    let [first, second] = [Text::new("אב").font(&bold).size(32.0), Text::new("גד")];
    assert_eq!(glyphs(Text::spans(&spans)), [glyphs(second), glyphs(first)].concat());
    assert_eq!(Text::spans(&spans).measure(), first.measure() + Vec2::X * second.measure());
}

#[test]
fn no_string_or_number_panics_and_text_fits_the_width_that_it_measures() {
    let alphabet: Vec<char> =
        "aV fi.-1(\t\n\r\0\u{1f}\u{85}\u{a0}\u{ad}\u{301}אבبل\u{64b}٣\u{200b}\u{200d}\u{200f}\u{2029}\
        \u{202a}\u{202b}\u{202c}\u{202d}\u{202e}\u{2066}\u{2067}\u{2068}\u{2069}\u{fe0f}\u{feff}😀क\u{94d}語\u{10ffff}"
            .chars()
            .collect();
    let fonts = [Font::sans(), Font::sans_bold().hard_edged(9)];
    let numbers = [0.0, -1.0, 1e-30, 0.3, 7.0, 13.3, 1e30, f32::MAX, f32::INFINITY, f32::NAN];
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..120 {
        let mut string = || (0..rng.usize(..12)).map(|_| alphabet[rng.usize(..alphabet.len())]).collect::<String>();
        let strings = [string(), string()];
        let mut number = || numbers[rng.usize(..numbers.len())];
        let spans = [TextSpan::new(&strings[0]), TextSpan::new(&strings[1]).font(&fonts[1]).size(number())];
        let wild = Text::spans(&spans).size(number()).wrap(number()).outline(number(), Color::BLACK).underline(true);
        let wild = wild.shadow([number(); 2], Color::BLACK).tint(Color::WHITE.with_alpha(number()));
        Scene::new(None).text(wild.align(Align::Justify));

        let words = strings.concat();
        let text = Text::new(&words).font(&fonts[rng.usize(..2)]).size(5.0 + 40.0 * rng.f32());
        assert_eq!(text.wrap(text.measure().x).measure().y, text.measure().y, "{words:?}");
        assert!(text.wrap(40.0 * rng.f32()).measure().is_finite(), "{words:?}");
    }
    for deep in ["\u{202b}\u{202a}", "\u{2067}\u{2066}", "\u{202b}"] {
        assert!(Text::new(&(deep.repeat(70) + "1a א")).measure().x > 0.0);
    }
}

/// The addresses of the glyphs that `add` shows.
fn shown(scene: &mut Scene, add: impl Fn(&mut Scene)) -> std::collections::BTreeSet<usize> {
    let before = scene.sprites.glyphs.len();
    add(scene);
    scene.sprites.glyphs[before..].iter().map(|(_, glyph)| Arc::as_ptr(glyph).addr()).collect()
}

#[test]
fn an_animated_size_shapes_nothing_again_and_soon_has_all_its_glyphs() {
    let font = Font::from_bytes("own", dejavu::sans::regular()).unwrap();
    let text = Text::new("1234").font(&font);
    assert!(Arc::ptr_eq(&text.size(14.1).shaped().unwrap(), &text.size(25.7).shaped().unwrap()));
    let sizes = |scene: &mut Scene| (0..3000).for_each(|step| scene.text(text.size(16.001 + step as f32 / 300.0)));
    // Four sizes to a pixel, and for each digit two places across one.
    assert!(shown(&mut Scene::new(None), sizes).len() <= 41 * 4 * 2);
}

#[test]
fn twenty_thousand_steady_labels_are_shaped_once() {
    let font = Font::from_bytes("own", dejavu::sans::regular()).unwrap();
    let frame =
        || (0..20_000).map(|n| Text::new(&format!("{n:012}")).font(&font).shaped().unwrap()).collect::<Vec<_>>();
    assert!(frame().iter().zip(frame()).all(|(first, second)| Arc::ptr_eq(first, &second)));
}
