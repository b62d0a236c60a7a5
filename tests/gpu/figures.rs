//! Sheets, nine-slices, shapes, meshes and text, and that they share the sprites' order, masks, ids and draws.

use ashglow::draw::*;
use ashglow::glam::{Vec2, vec2};
use ashglow::{Bitmap, Color, Extent, Misuse, Rect, Result};

use crate::support::*;

pub fn draw(gpu: &mut Gpu, [width, height]: [u32; 2], add: impl FnOnce(&mut Scene)) -> Result<Picture> {
    let mut scene = Scene::new(Color::BLACK);
    add(&mut scene);
    gpu.draw(&gpu.canvas(width, height)?, &scene)
}

/// The area covered in white, in pixels.
pub fn ink(picture: &Picture) -> f32 {
    picture.colors.iter().map(|color| f32::from(color[1]) / 255.0).sum()
}

/// One picture of 32×32 as two frames: whole, and trimmed to 28×29 at (2, 2) and turned.
fn star(gpu: &mut Gpu) -> Result<Sheet> {
    let upright = |x: u32, y: u32| {
        if (2..30).contains(&x) && (2..31).contains(&y) { [x as u8 * 8, y as u8 * 8, 99, 255] } else { [0; 4] }
    };
    let packed = |x: u32, y: u32| match (x, y) {
        (..=31, _) => upright(x, y),
        (33..62, 1..29) => upright(2 + (y - 1), 2 + (61 - x)),
        _ => RED,
    };
    let whole = SheetFrame { pivot: vec2(8.0, 32.0), ..SheetFrame::new("whole", Rect::new(0, 0, 32, 32)) };
    let trimmed = SheetFrame {
        name: "packed".into(),
        source: Rect::new(33, 1, 29, 28),
        rotated: true,
        offset: Vec2::splat(2.0),
        ..whole.clone()
    };
    let data = SheetData {
        images: vec![Bitmap::from_fn(Extent::new(64, 32), packed)],
        frames: vec![whole, trimmed],
        animations: vec![Animation::looping("both", 0..2)],
        ..SheetData::default()
    };
    Sheet::new(&mut gpu.painter, data, &TextureDesc::NEAREST)
}

#[test]
fn a_trimmed_and_rotated_frame_stays_where_the_whole_one_is_however_it_is_drawn() {
    with_gpu(|gpu| {
        let sheet = star(gpu)?;
        let picture =
            draw(gpu, [32, 32], |scene| scene.extend(sheet.play("both", 0.15).map(|frame| frame.at([8.0, 32.0]))))?;
        assert_eq!(
            [(1, 2), (2, 2), (29, 30), (30, 30)].map(|(x, y)| picture.color(x, y)),
            [BLACK, [16, 16, 99, 255], [232, 240, 99, 255], BLACK]
        );

        let ways: [fn(&mut Scene, Sprite); 5] = [
            |scene, frame| scene.sprite(frame.flip(true, false)),
            |scene, frame| scene.sprite(frame.transposed(true).flip(false, true).scale(2.0)),
            |scene, frame| scene.sprite(frame.centered().size([-32.0, 64.0]).rotation(std::f32::consts::FRAC_PI_2)),
            |scene, frame| scene.nine_slice(frame.size([48.0, 40.0]), Rect::new(1, 9, 8, 4)),
            |scene, frame| {
                scene.nine_slice(frame.size([40.0, 48.0]).transposed(true).flip(true, false), Rect::new(4, 9, 8, 4))
            },
        ];
        let frames = [sheet.named("whole")?, sheet.named("packed")?].map(|frame| frame.at([40.0, 70.0]));
        for (index, way) in ways.into_iter().enumerate() {
            let whole = draw(gpu, [96, 96], |scene| way(scene, frames[0]))?;
            assert!(ink(&whole) > 300.0 && whole == draw(gpu, [96, 96], |scene| way(scene, frames[1]))?, "way {index}");
        }
        assert_misuse(sheet.play("run", 0.0), Misuse::Value, &["\"run\"", "\"both\""]);
        Ok(())
    });
}

#[test]
fn a_nine_slice_keeps_its_corners_until_they_no_longer_fit() {
    with_gpu(|gpu| {
        let art = Bitmap::from_fn(Extent::new(5, 5), |x, y| [x as u8, y as u8, 9, 255]);
        let panel = Sprite::new(&gpu.painter.add_texture_with(&art, &TextureDesc::NEAREST)?);
        let center = Rect::new(2, 1, 1, 3);
        let picture = draw(gpu, [9, 8], |scene| scene.nine_slice(panel.size([9.0, 8.0]), center))?;
        let (columns, rows) = ([0, 1, 2, 2, 2, 2, 2, 3, 4], [0, 1, 1, 2, 2, 3, 3, 4]);
        assert!(picture.colors.into_iter().eq(rows.into_iter().flat_map(|y| columns.map(|x| [x, y, 9, 255]))));
        let narrow = draw(gpu, [8, 1], |scene| scene.nine_slice(panel.size([2.0, 5.0]).scale(4.0), center))?;
        assert!(narrow.colors.iter().map(|color| color[0]).eq([0, 0, 1, 1, 3, 3, 4, 4]));
        assert_misuse(
            draw(gpu, [1, 1], |scene| scene.nine_slice(panel, Rect::new(2, 2, 9, 1))),
            Misuse::OutOfBounds,
            &["5x5"],
        );
        Ok(())
    });
}

#[test]
fn shapes_cover_their_true_area_with_soft_edges_at_any_zoom() {
    const ARROW: [Vec2; 4] = [vec2(2.0, 2.0), vec2(22.0, 10.0), vec2(2.0, 18.0), vec2(8.0, 10.0)];
    const BOX: [Vec2; 4] = [vec2(4.3, 4.3), vec2(20.3, 4.3), vec2(20.3, 20.3), vec2(4.3, 20.3)];
    let pi = std::f32::consts::PI;
    type Add = fn(&mut Scene);
    let shapes: [(Add, f32); 7] = [
        (|scene| scene.sprite(Sprite::circle(9.0).at([12.2, 11.7])), pi * 81.0),
        (|scene| scene.sprite(Sprite::ring(9.0, 2.0).at([12.2, 11.7])), pi * 32.0),
        (|scene| scene.sprite(Sprite::rounded_box([20.0, 10.0], 4.0, 0.0).at([1.3, 2.6])), 200.0 - 16.0 * (4.0 - pi)),
        (|scene| scene.sprite(Sprite::line([3.0, 4.0], [19.0, 16.0], 1.5)), 30.0),
        (|scene| scene.path(Path::polygon(&ARROW)), 112.0),
        (|scene| scene.path(Path::outline(&BOX, 2.0)), 124.0 + pi),
        (|scene| scene.path(Path::line(&ARROW[..2], 0.2)), 0.2 * 21.7),
    ];
    with_gpu(|gpu| {
        gpu.on_each_path(|gpu| {
            for ((index, (add, area)), zoom) in
                shapes.into_iter().enumerate().flat_map(|shape| [(shape, 1.0), (shape, 4.0)])
            {
                let picture =
                    draw(gpu, [96, 96], |scene| scene.with_camera(Camera { zoom, ..Camera::default() }, add))?;
                let (found, soft) =
                    (ink(&picture) / zoom / zoom, picture.colors.iter().filter(|c| (1..255).contains(&c[1])).count());
                assert!((found / area - 1.0).abs() < 0.05, "shape {index} covers {found}, not {area}, at zoom {zoom}");
                assert!(
                    (20.0..170.0).contains(&(soft as f32 / zoom)),
                    "shape {index} has {soft} soft pixels at zoom {zoom}"
                );
            }
            Ok(())
        })
    });
}

#[test]
fn a_mesh_maps_its_texture_and_refuses_a_missing_corner() {
    with_gpu(|gpu| {
        let texture = gpu.painter.add_texture_with(&bitmap(2, &[RED, GREEN, BLUE, WHITE]), &TextureDesc::NEAREST)?;
        let corners = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE].map(|unit| (unit * 2.0, vec2(1.0 - unit.x, unit.y)));
        let mesh = Mesh::textured(&texture, &corners, &[[0, 1, 2], [2, 1, 3]]);
        let picture = draw(gpu, [3, 2], |scene| scene.mesh(mesh.at([1.0, 0.0]).id(4)))?;
        assert_eq!(
            (picture.colors, picture.ids),
            (vec![BLACK, GREEN, RED, BLACK, WHITE, BLUE], vec![-1, 4, 4, -1, 4, 4])
        );
        assert_misuse(
            draw(gpu, [1, 1], |scene| scene.mesh(Mesh::textured(&texture, &corners, &[[0, 1, 4]]))),
            Misuse::OutOfBounds,
            &["corner 4"],
        );
        Ok(())
    });
}

#[test]
fn each_blend_mode_follows_its_formula() {
    with_gpu(|gpu| {
        let (under, over) = (gpu.solid(4, 1, [200, 100, 0, 255])?, gpu.solid(1, 1, [255, 51, 102, 255])?);
        let modes = [BlendMode::Add, BlendMode::Multiply, BlendMode::Screen, BlendMode::Normal];
        gpu.on_each_path(|gpu| {
            let sprites = modes.iter().zip(0u8..).map(|(&mode, x)| Sprite::new(&over).at([x.into(), 0.0]).blend(mode));
            let picture = draw(gpu, [4, 1], |scene| scene.extend([Sprite::new(&under)].into_iter().chain(sprites)))?;
            let expected = [[255, 151, 102, 255], [200, 20, 0, 255], [255, 131, 102, 255], [255, 51, 102, 255]];
            picture.colors.into_iter().zip(expected).for_each(|(got, wanted)| assert_near(got, wanted, 1));
            Ok(())
        })
    });
}

#[test]
fn text_is_as_sharp_through_a_zoom_as_at_that_size_and_fills_what_it_measures() {
    with_gpu(|gpu| {
        let text = Text::new("Hé Привет").size(12.0).id(3);
        gpu.on_each_path(|gpu| {
            let large = draw(gpu, [240, 50], |scene| scene.text(text.size(36.0)))?;
            // Neither a zoom nor a position between pixels blurs it.
            let zoomed = Camera { zoom: 3.0, position: vec2(0.1, 0.1), ..Camera::default() };
            assert!(
                large
                    == draw(gpu, [240, 50], |scene| scene
                        .with_camera(zoomed, |scene| scene.text(text.at([0.1, 0.1]))))?
            );
            let inked = (0..240).filter(|&x| (0..50).any(|y| large.color(x, y) == WHITE && large.id(x, y) == 3));
            let right = inked.max().unwrap() as f32;
            assert!((0.0..4.0).contains(&(text.size(36.0).measure().x - right)), "the ink ends at {right}");

            let turned =
                draw(gpu, [200, 200], |scene| scene.text(text.size(36.0).centered().at([100.0; 2]).rotation(0.7)))?;
            assert!((ink(&turned) / ink(&large) - 1.0).abs() < 0.1);
            Ok(())
        })
    });
}

#[test]
fn a_kept_scene_of_text_is_right_in_any_painter_and_after_many_other_glyphs() {
    with_gpu(|gpu| {
        let (font, canvas) = (Font::sans().with_fallback(&Font::sans_bold()), gpu.canvas(40, 20)?);
        let mut kept = Scene::new(Color::BLACK);
        kept.text(Text::new("kept").font(&font));
        gpu.painter.draw(&mut gpu.queue.begin_frame()?, &canvas, &kept)?;
        let first = gpu.draw(&canvas, &kept)?;
        assert!(ink(&first) > 50.0);

        // Each of these fonts is gone by the next frame, so the painter frees its glyphs.
        for size in 0..4 {
            let other = Font::from_bytes("other", crate::fonts::true_type(&['x'], 500, 400, Vec::new()))?;
            draw(gpu, [1, 1], |scene| scene.text(Text::new("x").font(&other).size(50.0 - size as f32)))?;
        }
        assert_eq!(gpu.draw(&canvas, &kept)?, first);
        gpu.painter = Painter::new(&gpu.device)?;
        gpu.solid(9, 9, RED)?;
        assert_eq!(gpu.draw(&canvas, &kept)?, first);
        Ok(())
    });
}

#[test]
fn sprites_text_and_shapes_mix_in_one_order_and_mask_without_more_draws() {
    with_gpu(|gpu| {
        let red = gpu.solid(12, 12, RED)?;
        let square = [Vec2::ZERO, vec2(8.0, 0.0), vec2(8.0, 8.0), vec2(0.0, 8.0)];
        let pile = |scene: &mut Scene| {
            scene.text(Text::new("█").size(40.0).at([-2.0, -8.0]).tint(GREEN).id(1));
            scene.sprite(Sprite::new(&red).id(2));
            scene.path(Path::polygon(&square).tint(BLUE).id(3));
            scene.sprite(Sprite::rectangle([4.0, 4.0]).id(4));
        };
        let diagonal = |picture: &Picture| [2, 6, 10, 14].map(|at| (picture.color(at, at), picture.id(at, at)));
        let mut commands = Vec::new();
        gpu.painter.set_path(DrawPath::Raster);
        for count in [1, 50] {
            draw(gpu, [16, 16], |scene| (0..count).for_each(|_| pile(scene)))?;
            let counters = gpu.queue.last_frame().counters();
            commands.push(counters.draws + counters.dispatches);
        }
        assert_eq!(commands, [2, 2], "one draw for the colours, and one for the ids");
        gpu.on_each_path(|gpu| {
            assert_eq!(diagonal(&draw(gpu, [16, 16], pile)?), [(WHITE, 4), (BLUE, 3), (RED, 2), (GREEN, 1)]);
            let stencil = |scene: &mut Scene| scene.text(Text::new("█").size(40.0).at([8.0, -8.0]));
            let masked = draw(gpu, [16, 16], |scene| scene.with_mask(Mask::Inside, stencil, pile))?;
            assert_eq!(diagonal(&masked), [(BLACK, -1), (BLACK, -1), (RED, 2), (GREEN, 1)]);
            Ok(())
        })
    });
}
