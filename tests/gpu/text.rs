//! Spans, outlines, shadows, scales and zooms, and each kind of font.

use ashglow::draw::*;
use ashglow::glam::vec2;
use ashglow::{Color, Result};

use crate::figures::{draw, ink};
use crate::fonts::*;
use crate::support::*;

fn zoomed(gpu: &mut Gpu, size: [u32; 2], zoom: f32, text: Text<'_>) -> Result<Picture> {
    draw(gpu, size, |scene| scene.with_camera(Camera { zoom, ..Camera::default() }, |scene| scene.text(text)))
}

fn count(picture: &Picture, color: [u8; 4]) -> usize {
    picture.colors.iter().filter(|&&pixel| pixel == color).count()
}

/// A letter for each pixel's colour, and `?` for a mixed one.
fn letters(picture: &Picture) -> Vec<String> {
    let letter = |pixel: &[u8; 4]| match *pixel {
        BLACK => '.',
        WHITE => '#',
        RED => 'r',
        GREEN => 'g',
        BLUE => 'b',
        _ => '?',
    };
    picture.colors.chunks(picture.extent.width as usize).map(|row| row.iter().map(letter).collect()).collect()
}

#[test]
fn spans_of_any_font_size_and_colour_wrap_as_one_text_on_shared_baselines() {
    with_gpu(|gpu| {
        let bitmap = bitmap_font(false);
        let boxes = Font::from_bytes("boxes", true_type(&['x'], 500, 400, Vec::new()))?;
        let spans = [
            TextSpan::new("L").tint(RED),
            TextSpan::new("L").size(10.0),
            TextSpan::new("x").font(&boxes).size(4.0).tint(GREEN),
            " LL".into(),
        ];
        let text = Text::spans(&spans).font(&bitmap).wrap(17.0).align(Align::Right).tint(BLUE).id(7);
        assert_eq!(text.measure(), vec2(16.0, 18.0));
        gpu.on_each_path(|gpu| {
            let picture = draw(gpu, [17, 18], |scene| scene.text(text))?;
            let rows = letters(&picture);
            let first = [".r...bb..........", ".r...bb..........", ".r...bbbbbb..gg..", ".rrr.bbbbbb..gg.."];
            assert_eq!((&rows[6..10], &*rows[2]), (&first.map(String::from)[..], ".....bb.........."));
            assert_eq!(rows[15..], [".........b...b...", ".........bbb.bbb.", "................."]);
            assert!(picture.colors.iter().zip(&picture.ids).all(|(&color, &id)| (color == BLACK) == (id == -1)));
            Ok(())
        })
    });
}

#[test]
fn an_outline_lies_under_every_glyph_and_a_shadow_under_that() {
    with_gpu(|gpu| {
        let font = bitmap_font(false);
        let text = Text::new("LL").font(&font).at([1.0, 0.0]).outline(1.0, RED).shadow([1.0, 1.0], BLUE).id(3);
        let expected =
            ["rrr.rrr...", "r#rbr#rb..", "r#rbr#rb..", "r#rrr#rrr.", "r###r###rb", "rrrrrrrrrb", ".bbbbbbbbb"];
        gpu.on_each_path(|gpu| {
            let picture = draw(gpu, [10, 7], |scene| scene.text(text))?;
            assert_eq!(letters(&picture), expected);
            assert_eq!([picture.id(0, 0), picture.id(3, 0)], [3, -1]);
            let fill = |scene: &mut Scene| scene.sprite(Sprite::rectangle([10.0, 7.0]));
            let masked = draw(gpu, [10, 7], |scene| scene.with_mask(Mask::Inside, |scene| scene.text(text), fill))?;
            assert_eq!(letters(&masked), expected.map(|row| row.replace(['r', 'b'], "#")));

            // An outline that is wider than the gaps between letters and lines covers none of them.
            let text = Text::new("Wilt\nmill").size(20.0).line_height(0.8).at([8.0, 8.0]).tint(GREEN);
            let plain = draw(gpu, [64, 48], |scene| scene.text(text))?;
            let outlined = draw(gpu, [64, 48], |scene| scene.text(text.outline(5.0, RED)))?;
            assert!(plain.colors.iter().zip(&outlined.colors).all(|(a, b)| a[1].abs_diff(b[1]) <= 1));
            assert!(count(&plain, GREEN) > 50 && count(&outlined, RED) > 500);
            Ok(())
        })?;
        // Around a square of 10: four sides, and four quarters of a circle.
        let boxes = Font::from_bytes("boxes", true_type(&['x'], 500, 400, Vec::new()))?;
        for width in [0.5, 1.0, 2.5, 6.0] {
            let text = Text::new("x").font(&boxes).size(20.0).at([8.0, 0.0]).outline(width, WHITE);
            let area = 100.0 + 40.0 * width + std::f32::consts::PI * width * width;
            let drawn = ink(&draw(gpu, [32, 32], |scene| scene.text(text))?);
            assert!((drawn / area - 1.0).abs() < 0.03, "{drawn} for {area}");
        }
        Ok(())
    });
}

#[test]
fn translucent_text_with_an_outline_or_a_shadow_fades_as_one_picture() {
    with_gpu(|gpu| {
        let pixels = bitmap_font(false);
        let spans = [TextSpan::new("Wi").tint(GREEN).underline(true), "lt\nmill".into()];
        let base = Text::spans(&spans).size(20.0).line_height(0.8).at([8.0, 8.0]).shadow([2.0, 3.0], BLUE);
        // The last is several tiles wide.
        let cases = [
            (base, 64),
            (base.outline(3.0, RED), 64),
            (Text::new("L L").font(&pixels).size(20.0).outline(4.0, RED), 64),
        ];
        let long = "mm".repeat(16);
        let cases = cases.into_iter().chain([(Text::new(&long).size(20.0).outline(2.0, RED), 640)]);
        gpu.on_each_path(|gpu| {
            for (text, width) in cases.clone() {
                let opaque = draw(gpu, [width, 48], |scene| scene.text(text))?;
                let faded = draw(gpu, [width, 48], |scene| scene.text(text.tint(Color::WHITE.with_alpha(0.6)).id(4)))?;
                for (&[r, g, b, a], &got) in opaque.colors.iter().zip(&faded.colors) {
                    let [r, g, b] = [r, g, b].map(|level| (f32::from(level) * 0.6).round() as u8);
                    assert_near(got, [r, g, b, a], 3);
                }
                assert!(faded.ids.iter().filter(|&&id| id == 4).count() > 100);
            }
            Ok(())
        })?;

        // A translucent outline is even where letters meet, and a hidden span takes its outline with it.
        let spans = ["LL".into(), TextSpan::new("L").tint(Color::TRANSPARENT)];
        let text = Text::spans(&spans).font(&pixels).at([1.0, 0.0]).outline(1.0, [255, 0, 0, 128]);
        let picture = draw(gpu, [14, 6], |scene| scene.text(text))?;
        assert_eq!([count(&picture, [128, 0, 0, 255]), count(&picture, WHITE), count(&picture, BLACK)], [33, 12, 39]);
        Ok(())
    });
}

#[test]
fn a_scale_or_a_fade_uploads_no_glyph_again() {
    with_gpu(|gpu| {
        let text = Text::new("128").size(24.0).centered().at([40.0, 24.0]).outline(2.0, BLUE);
        let mut frame = |text: Text<'_>| -> Result<(f32, bool)> {
            let picture = draw(gpu, [80, 48], |scene| scene.text(text))?;
            // The smallest glyph alone has more bytes.
            Ok((ink(&picture), gpu.queue.last_frame().counters().bytes_uploaded > 1200))
        };
        let (whole, uploaded) = frame(text.scale(1.0))?;
        assert!(uploaded && frame(text.scale(1.0).tint(Color::WHITE.with_alpha(0.9)))?.1);
        for (scale, alpha) in [(0.7, 1.0), (1.31, 1.0), (1.5, 0.5), (0.93, 0.8)] {
            let (ink, uploaded) = frame(text.scale(scale).tint(Color::WHITE.with_alpha(alpha)))?;
            assert!(!uploaded && (ink / (whole * scale * scale * alpha) - 1.0).abs() < 0.04, "{ink} at {scale}");
        }
        assert_eq!(text.scale(2.0).measure(), 2.0 * text.measure());
        Ok(())
    });
}

#[test]
fn pixel_fonts_have_no_grey_anywhere_and_are_exact_at_whole_zooms() {
    with_gpu(|gpu| {
        for font in [Font::sans().hard_edged(11), bitmap_font(false), bitmap_font(true).hard_edged(5)] {
            let text = Text::new("LL\nL L L").font(&font).align(Align::Center).underline(true).outline(1.0, RED);
            let text = text.centered().at([16.0, 16.0]);
            gpu.on_each_path(|gpu| {
                let once = zoomed(gpu, [32, 32], 1.0, text)?;
                assert!(count(&once, WHITE) > 30);
                let tripled: Vec<_> = (0..96 * 96).map(|at| once.color(at % 96 / 3, at / 96 / 3)).collect();
                assert!(zoomed(gpu, [96, 96], 3.0, text)?.colors == tripled);
                assert!(zoomed(gpu, [96, 96], 1.0, text.scale(3.0).at([48.0; 2]))?.colors == tripled);
                for shift in [0.25, 0.5, 0.7] {
                    let moved = zoomed(gpu, [32, 32], 1.0, text.at([16.0 + shift; 2]))?;
                    assert_eq!(
                        [WHITE, RED].map(|color| count(&moved, color)),
                        [WHITE, RED].map(|color| count(&once, color))
                    );
                }
                let skewed = zoomed(gpu, [48, 48], 1.37, text.at([16.3, 16.6]).rotation(0.4).italic(true))?;
                assert!(letters(&skewed).iter().all(|row| !row.contains('?')));
                Ok(())
            })?;
        }
        Ok(())
    });
}

#[test]
fn a_smooth_bitmap_font_is_exact_at_its_size_and_keeps_its_ink_at_others() {
    with_gpu(|gpu| {
        let font = bitmap_font(true);
        let words = "L".repeat(20);
        let text = Text::new(&words).font(&font).at([4.3, 4.6]);
        assert_eq!(count(&zoomed(gpu, [200, 32], 1.0, text)?, WHITE), 120);
        for zoom in [0.25, 0.45, 0.8, 2.0] {
            let picture = zoomed(gpu, [200, 32], zoom, text)?;
            let share = ink(&picture) / (120.0 * zoom * zoom);
            assert!((share - 1.0).abs() < 0.12 && letters(&picture).concat().contains('?'), "{share} at {zoom}");
        }
        Ok(())
    });
}

#[test]
fn ink_changes_smoothly_with_the_zoom_and_whole_zooms_are_crisp() {
    with_gpu(|gpu| {
        for size in [11.0, 14.0] {
            let text = Text::new("Hexes EFT").size(size);
            let zooms = (190..216).chain(296..304).chain(396..404);
            let mut before = (0, 0.0);
            for step in zooms {
                let zoom = step as f32 / 200.0;
                let share = ink(&zoomed(gpu, [160, 36], zoom, text)?) / (zoom * zoom);
                assert!(
                    step != before.0 + 1 || (share / before.1 - 1.0).abs() < 0.015,
                    "{share} at {zoom}, after {before:?}"
                );
                before = (step, share);
            }
        }
        // The top of a T fills its row of pixels.
        for zoom in [1.0, 2.0] {
            let rows = letters(&zoomed(gpu, [32, 36], zoom, Text::new("T").size(14.0))?);
            assert!(rows.iter().find(|row| row.contains(['#', '?'])).unwrap().contains("######"), "{rows:#?}");
        }
        Ok(())
    });
}

#[test]
fn large_glyphs_cost_only_while_they_are_in_view() {
    with_gpu(|gpu| {
        let words: String = ('!'..='~').chain('À'..='ž').cycle().take(1680).collect();
        let text = Text::new(&words).wrap(600.0);
        zoomed(gpu, [320, 480], 1.0, text)?;
        let before = gpu.device.memory_in_use();
        let first = zoomed(gpu, [320, 480], 31.9, text)?;
        let used = gpu.device.memory_in_use().saturating_sub(before);
        assert!(ink(&first) > 5000.0 && used < 64 << 20, "{} of ink in {used} bytes", ink(&first));
        assert!(zoomed(gpu, [320, 480], 31.9, text)? == first);
        assert!(gpu.queue.last_frame().counters().bytes_uploaded < 100_000);

        // One scene on a wider target, and in another painter, has the glyphs that then come into view.
        let mut scene = Scene::new(Color::BLACK);
        scene.text(Text::new("█   █   █").size(400.0).at([0.0, -200.0]));
        for (width, blocks) in [(64, 1), (1600, 3), (64, 1)] {
            let row = letters(&gpu.draw(&gpu.canvas(width, 1)?, &scene)?).concat().replace('?', ".");
            assert_eq!(row.split('.').filter(|block| !block.is_empty()).count(), blocks);
            if blocks == 3 {
                gpu.painter = Painter::new(&gpu.device)?;
            }
        }
        // At this size, Unicode's widest character would not fit the atlas.
        let wide = Font::from_bytes("wide", true_type(&['x'], 9000, 400, Vec::new()))?;
        let picture = zoomed(gpu, [8, 8], 1.0, Text::new("x").font(&wide).size(500.0).at([-4000.0, -400.0]))?;
        assert_eq!(count(&picture, WHITE), 64);
        Ok(())
    });
}

#[test]
fn colour_glyphs_keep_their_colours_and_are_preferred_for_emoji() {
    with_gpu(|gpu| {
        for version in [0, 1] {
            let emoji = color_font(&['1', '\u{263a}', '😀', '🚀'], version);
            let font = Font::sans().with_fallback(&emoji);
            let mut reds =
                |text: Text<'_>| zoomed(gpu, [48, 32], 1.0, text.size(20.0).tint(GREEN)).map(|it| count(&it, RED));
            for (words, expected) in [
                ("🚀", 100),
                ("😀", 100),
                ("😀😀", 200),
                ("\u{263a}\u{fe0f}", 100),
                ("\u{263a}", 0),
                ("😀\u{fe0e}", 0),
                ("1", 0),
            ] {
                assert_eq!(reds(Text::new(words).font(&font))?, expected, "{words} in COLR {version}");
            }
            let text = Text::new("🚀").font(&emoji).size(20.0).shadow([12.0, 0.0], BLUE);
            let picture = zoomed(gpu, [96, 96], 4.0, text)?;
            assert_eq!([count(&picture, RED), count(&picture, BLUE)], [1600, 1600]);
        }
        let svg = true_type(&['🚀'], 0, 400, vec![(*b"SVG ", words(&[0, 0, 10, 0, 0, 0]))]);
        assert!(Font::from_bytes("svg", svg).unwrap_err().to_string().contains("only SVG glyphs"));
        Ok(())
    });
}

#[test]
fn a_variable_font_is_regular_unless_another_weight_is_chosen() {
    with_gpu(|gpu| {
        let font = variable_font();
        let lacking = color_font(&['🚀'], 1);
        for (font, weight) in [
            (font.clone(), 400.0),
            (font.with_weight(700), 700.0),
            (font.with_weight(1), 100.0),
            (lacking.with_fallback(&font), 400.0),
            (lacking.with_fallback(&font.with_weight(900)), 900.0),
            (lacking.with_fallback(&font).with_weight(200), 200.0),
        ] {
            let drawn = ink(&zoomed(gpu, [24, 24], 1.0, Text::new("I").font(&font).size(20.0))?);
            assert!((drawn - weight / 5.0).abs() < 2.0, "{drawn} at {weight}");
        }
        Ok(())
    });
}

#[test]
fn a_text_is_sorted_as_one_and_its_flash_and_gradient_reach_all_of_it() {
    with_gpu(|gpu| {
        let font = bitmap_font(false);
        let text = Text::new("L\nL").font(&font).shadow([1.0, 0.0], BLUE);
        let alone = draw(gpu, [8, 24], |scene| scene.text(text))?;
        let wall = Sprite::rectangle([8.0, 8.0]).tint(RED);
        let sorted = draw(gpu, [8, 24], |scene| {
            scene.y_sorted(|scene| {
                scene.text(text);
                scene.sprite(wall);
            })
        })?;
        assert_eq!([WHITE, BLUE].map(|color| count(&sorted, color)), [WHITE, BLUE].map(|color| count(&alone, color)));

        let flashed = draw(gpu, [8, 24], |scene| scene.text(text.flash(GREEN, 1.0)))?;
        assert_eq!(count(&flashed, GREEN), 20);
        let gradient = gpu.painter.add_gradient(&[(0.5, Color::WHITE), (0.5, Color::BLACK)])?;
        let half = text.scale(2.0).linear_gradient(&gradient, [0.0, 0.0], [0.0, 12.0]);
        let halved = draw(gpu, [8, 24], |scene| scene.text(half))?;
        assert_eq!([count(&halved, WHITE), count(&halved, BLUE)], [24, 16]);
        Ok(())
    });
}
