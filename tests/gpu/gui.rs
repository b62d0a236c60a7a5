//! The egui painter, without a window.

use ashglow::glam::vec2;
use ashglow::gpu::*;
use ashglow::window::gui::egui::{self, Color32, ColorImage, Context, RawInput, TextureOptions, Ui, pos2};
use ashglow::window::gui::{GuiPainter, ImageView};
use ashglow::{Color, Extent, Misuse, Rect, Result};

use crate::support::*;

const SIDE: u32 = 60;

struct Rig {
    context: Context,
    painter: GuiPainter,
    target: Image,
    scale: f32,
    events: Vec<egui::Event>,
}

impl Rig {
    fn new(gpu: &Gpu, format: Format, scale: f32) -> Result<Self> {
        let (painter, target) = (GuiPainter::new(&gpu.device), gpu.image("target", SIDE, SIDE, format)?);
        Ok(Self { context: Context::default(), painter, target, scale, events: Vec::new() })
    }

    fn run(&mut self, add: impl FnMut(&mut Ui)) -> Result<()> {
        let screen_rect = Some(points(0.0, 0.0, SIDE as f32 / self.scale));
        let mut input = RawInput { screen_rect, events: std::mem::take(&mut self.events), ..RawInput::default() };
        input.viewports.entry(input.viewport_id).or_default().native_pixels_per_point = Some(self.scale);
        self.painter.prepare(&self.context, &mut self.context.run_ui(input, add))
    }

    /// Draws over blue, and returns the sRGB-encoded value of each pixel.
    fn draw(&mut self, gpu: &mut Gpu) -> Result<Picture> {
        let colors = gpu.frame(|frame| {
            frame.clear(&self.target, Color::from(BLUE))?;
            self.painter.draw(frame, &self.target)?;
            frame.read_image(&self.target)
        })?;
        Ok(Picture { extent: self.target.extent(), colors: colors.bitmap()?.pixels().to_vec(), ids: Vec::new() })
    }

    fn show(&mut self, gpu: &mut Gpu, view: ImageView) -> Result<Picture> {
        self.run(|ui| drop(view.clone().show(ui)))?;
        self.draw(gpu)
    }
}

fn points(x: f32, y: f32, side: f32) -> egui::Rect {
    egui::Rect::from_min_size(pos2(x, y), egui::Vec2::splat(side))
}

fn image<T: bytemuck::Pod>(gpu: &Gpu, width: u32, format: Format, data: &[T]) -> Result<Image> {
    Image::with_data(&gpu.device, &ImageDesc::new("shown", Extent::new(width, data.len() as u32 / width), format), data)
}

#[test]
fn shapes_are_scaled_clipped_blended_and_cleared_in_srgb_encoded_values() {
    with_gpu(|gpu| {
        for format in [Format::Rgba8, Format::Rgba8Srgb] {
            let mut rig = Rig::new(gpu, format, 1.5)?;
            rig.run(|ui| {
                let painter = ui.painter();
                painter.with_clip_rect(points(-5.0, -5.0, 15.0)).rect_filled(
                    points(2.0, 2.0, 30.0),
                    0,
                    Color32::from_gray(128),
                );
                painter.rect_filled(points(20.0, 20.0, 10.0), 0, Color32::from_rgba_premultiplied(128, 0, 0, 128));
                painter.add(egui::Shape::Clear(points(20.0, 2.0, 4.0)));
            })?;
            let picture = rig.draw(gpu)?;
            [(3, 3), (14, 14)].into_iter().for_each(|(x, y)| assert_near(picture.color(x, y), [128, 128, 128, 255], 1));
            assert_eq!([picture.color(2, 3), picture.color(15, 14), picture.color(32, 5)], [BLUE, BLUE, [0; 4]]);
            assert_near(
                picture.color(35, 35),
                if format.is_srgb() { [188, 0, 187, 255] } else { [128, 0, 127, 255] },
                1,
            );
            let area = rig.painter.area();
            assert!(area.contains(Rect::new(3, 3, 42, 42)) && Rect::new(1, 1, 46, 46).contains(area), "{area}");
        }
        Ok(())
    });
}

#[test]
fn texture_changes_survive_a_dropped_frame_and_outputs_that_are_never_drawn() {
    with_gpu(|gpu| {
        let mut rig = Rig::new(gpu, Format::Rgba8, 1.0)?;
        let mut texture =
            rig.context.load_texture("", ColorImage::filled([2, 1], Color32::RED), TextureOptions::NEAREST);
        let id = texture.id();
        let show =
            |ui: &mut Ui| _ = ui.painter().image(id, points(0.0, 0.0, 8.0), points(0.0, 0.0, 1.0), Color32::WHITE);
        for color in [Color32::WHITE, Color32::GREEN] {
            rig.run(show)?;
            texture.set_partial([1, 0], ColorImage::filled([1, 1], color), TextureOptions::NEAREST);
        }
        // The output that frees it still shows it.
        let mut texture = Some(texture);
        rig.run(|ui| {
            show(ui);
            texture = None;
        })?;
        rig.painter.draw(&mut gpu.queue.begin_frame()?, &rig.target)?;
        let picture = rig.draw(gpu)?;
        assert_eq!([picture.color(3, 4), picture.color(4, 4)], [RED, GREEN]);
        assert_misuse(rig.run(show), Misuse::Stale, &["unknown", "ImageView"]);
        Ok(())
    });
}

#[test]
fn text_that_is_new_in_a_later_frame_is_drawn() {
    with_gpu(|gpu| {
        let mut draw = |texts: &[&str]| {
            let mut rig = Rig::new(gpu, Format::Rgba8, 2.0)?;
            let pictures = texts.iter().map(|&text| rig.run(|ui| drop(ui.label(text))).and_then(|()| rig.draw(gpu)));
            pictures.collect::<Result<Vec<_>>>()
        };
        let (first, later) = (draw(&["Åž"])?, draw(&["hi", "Åž"])?);
        assert!(first[0].colors.iter().filter(|&&color| color != BLUE).count() > 60);
        assert_ne!(later[0], later[1]);
        first[0].colors.iter().zip(&later[1].colors).for_each(|(&a, &b)| assert_near(a, b, 2));
        Ok(())
    });
}

#[test]
fn every_kind_of_attachment_can_be_shown() {
    with_gpu(|gpu| {
        let mut rig = Rig::new(gpu, Format::Rgba8, 1.0)?;
        let ids = image(gpu, 6, Format::R32Sint, &[-1, 0, 1, 16_777_216, 16_777_217, 1])?;
        let shown = rig.show(gpu, ImageView::new(&ids))?.colors;
        assert!(shown[0] == BLUE && shown[2] == shown[5], "-1 is transparent, and an id has one colour");
        assert!((0..5).all(|a| (0..a).all(|b| shown[a] != shown[b])), "{:?}", &shown[..6]);

        let light = ImageDesc { linear_light: true, ..ImageDesc::new("light", Extent::new(1, 1), Format::Rgba32Float) };
        let light = Image::with_data(&gpu.device, &light, &[0.2158f32, 9.0, 0.0, 1.0])?;
        assert_near(rig.show(gpu, ImageView::new(&light))?.colors[0], [128, 255, 0, 255], 1);
        let one_channel = image(gpu, 1, Format::R8, &[77u8])?;
        assert_eq!(rig.show(gpu, ImageView::new(&one_channel))?.colors[0], [77, 77, 77, 255]);
        let signed = image(gpu, 2, Format::R32Float, &[-0.25f32, 0.5])?;
        let greys = rig.show(gpu, ImageView::new(&signed).levels([-0.5, 0.75]))?.colors;
        assert_eq!(greys[..2], [[51, 51, 51, 255], [204, 204, 204, 255]]);
        let bytes = image(gpu, 1, Format::Rgba8Uint, &[[9u8, 99, 199, 255]])?;
        assert_eq!(rig.show(gpu, ImageView::new(&bytes))?.colors[0], [9, 99, 199, 255]);

        let depth = gpu.image("depth", 2, 2, Format::DepthStencil)?;
        gpu.frame(|frame| frame.clear(&depth, Clear::DepthStencil(0.2, 1)))?;
        assert_near(rig.show(gpu, ImageView::new(&depth))?.colors[0], [204, 204, 204, 255], 1);
        assert_eq!(rig.show(gpu, ImageView::stencil(&depth))?.colors[0], shown[2]);
        assert_misuse(rig.show(gpu, ImageView::stencil(&ids)), Misuse::FormatMismatch, &["no stencil"]);

        gpu.frame(|frame| rig.painter.draw_view(frame, &rig.target, &ImageView::new(&ids)))?;
        let whole = gpu.read::<[u8; 4]>(&rig.target)?;
        assert_eq!([whole[0], whole[whole.len() - 1]], [[0; 4], shown[5]]);
        Ok(())
    });
}

#[test]
fn a_view_fills_its_panel_texel_for_pixel_and_maps_the_pointer_at_any_scale() {
    with_gpu(|gpu| {
        for scale in [1.0, 1.25, 1.5, 2.0] {
            let mut rig = Rig::new(gpu, Format::Rgba8, scale)?;
            let (mut seen, left) = (None, (8.0 * scale) as u32);
            rig.events.push(egui::Event::PointerMoved(pos2(40.5, 21.5) / scale));
            for _ in 0..2 {
                rig.run(|ui| {
                    let panel = egui::Panel::left("side").exact_size(8.0).resizable(false).show_separator_line(false);
                    panel.frame(egui::Frame::NONE).show(ui, |ui| ui.take_available_space());
                    let Extent { width, height } = ImageView::available_extent(ui);
                    let texels: Vec<_> =
                        (0..width * height).map(|at| [(at % width) as u8, (at / width) as u8, 0, 255]).collect();
                    seen = Some(ImageView::new(&image(gpu, width, Format::Rgba8, &texels).unwrap()).show(ui));
                })?;
            }
            let (picture, shown) = (rig.draw(gpu)?, seen.unwrap());
            for (x, y) in (left..SIDE).flat_map(|x| (0..SIDE).map(move |y| (x, y))) {
                assert_eq!(picture.color(x, y), [(x - left) as u8, y as u8, 0, 255], "at scale {scale}");
            }
            let pixel = shown.pointer().unwrap();
            assert!(pixel.abs_diff_eq(vec2(40.5 - left as f32, 21.5), 1e-3), "{pixel} at scale {scale}");
            assert!(shown.to_point(pixel).distance(pos2(40.5, 21.5) / scale) < 1e-3);
        }
        Ok(())
    });
}

#[test]
fn a_fitted_view_keeps_its_shape_and_averages_what_it_shrinks() {
    with_gpu(|gpu| {
        let stripes: Vec<_> = (0..80 * 40).map(|at| if at % 4 == 0 { WHITE } else { BLACK }).collect();
        let view = ImageView::new(&image(gpu, 80, Format::Rgba8, &stripes)?).fit([20.0, 20.0]);
        let picture = Rig::new(gpu, Format::Rgba8, 1.0)?.show(gpu, view)?;
        assert_eq!([picture.color(9, 4), picture.color(9, 15)], [BLUE; 2]);
        (5..15).for_each(|y| assert_near(picture.color(9, y), [64, 64, 64, 255], 2));
        Ok(())
    });
}

#[test]
fn a_texture_that_found_no_memory_arrives_with_the_next_output() {
    with_gpu(|gpu| {
        let mut rig = Rig::new(gpu, Format::Rgba8, 1.0)?;
        rig.run(|_| {})?;
        let plain = |side, color| ColorImage::filled([side; 2], color);
        let mut texture = rig.context.load_texture("late", plain(2, Color32::RED), TextureOptions::NEAREST);
        texture.set_partial([1, 1], plain(1, Color32::GREEN), TextureOptions::NEAREST);
        let show = |ui: &mut Ui| {
            ui.painter().image(texture.id(), points(0.0, 0.0, 20.0), points(0.0, 0.0, 1.0), Color32::WHITE);
        };
        gpu.device.inject_fault(Some("vkAllocateMemory"), 0, ash::vk::Result::ERROR_OUT_OF_DEVICE_MEMORY);
        assert!(matches!(rig.run(show), Err(ashglow::Error::OutOfMemory(_))));
        rig.run(show)?;
        let picture = rig.draw(gpu)?;
        assert_eq!([picture.color(5, 5), picture.color(15, 15)], [RED, GREEN]);
        Ok(())
    });
}
