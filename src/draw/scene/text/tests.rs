use super::*;

/// The left end and the width of each line.
fn lines(text: Text<'_>) -> Vec<(f32, f32)> {
    text.shaped().1.lines.iter().map(|line| (line.start.x, line.width)).collect()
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
    let glyphs = |text| -> Vec<_> {
        let mut glyphs: Vec<_> =
            Text::new(text).shaped().1.lines[0].glyphs.iter().map(|g| (g.offset.x, g.key.glyph_id)).collect();
        glyphs.sort_by(|a, b| a.0.total_cmp(&b.0));
        assert!(glyphs[0].0.abs() < 1e-3);
        glyphs.into_iter().map(|(_, glyph)| glyph).collect()
    };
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
