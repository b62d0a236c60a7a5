//! The program that tests/cli/controls.rs drives. A window needs the main thread, which no test has.
//!
//! Each window's title tells what it has had. With the argument `app`, it has a GUI and a second window.

use ashglow::draw::Canvas;
use ashglow::glam::Vec2;
use ashglow::gpu::{Format, Frame, Image, ImageDesc};
use ashglow::window::gui::{Gui, egui};
use ashglow::window::{self, App, Host, Input, Key, WindowDesc, WindowKey, winit};
use ashglow::{Color, Extent, Result};

#[derive(Default)]
struct Record {
    line: String,
    typed: usize,
    escapes: u32,
    lefts: u32,
}

impl Record {
    fn update(&mut self, name: &str, input: &Input, extent: Extent) {
        input.edit(&mut self.line);
        self.typed += input.text().chars().count();
        self.escapes += u32::from(input.pressed(Key::Escape));
        self.lefts += u32::from(input.repeated(Key::ArrowLeft));
        if input.pressed(Key::F2) {
            input.window.set_ime(Some(Vec2::ZERO));
        }
        if input.pressed(Key::F11) {
            input.window.toggle_fullscreen();
        }
        if input.pressed(Key::F12) {
            input.window.close();
        }
        let Self { line, typed, escapes, lefts } = self;
        let full = input.window.is_fullscreen();
        let width = extent.width;
        let title = format!("{name} [{line}] typed={typed} escapes={escapes} lefts={lefts} full={full} width={width}");
        input.window.set_title(&title);
    }
}

struct TwoWindows {
    gui: Gui,
    field: String,
    picture: Image,
    records: [Record; 2],
    second: Option<WindowKey>,
}

impl App for TwoWindows {
    fn event(&mut self, event: &winit::event::WindowEvent, host: &mut Host) -> bool {
        self.gui.event(event, host)
    }

    fn frame(&mut self, frame: &mut Frame<'_>, host: &mut Host) -> Result<Image> {
        let focus = host.input.pressed(Key::F3);
        let mut has_focus = false;
        self.gui.run(host, |ui| {
            let field = ui.add(egui::TextEdit::singleline(&mut self.field));
            has_focus = field.has_focus();
            if focus {
                field.request_focus();
            }
            Ok(())
        })?;
        self.records[0].update(&format!("focus={has_focus} field={}", self.field), &host.input, host.extent);
        if host.input.pressed(Key::F4) {
            self.second = Some(host.open_window("second", Extent::new(100, 100)));
        }
        if let Some(second) = self.second.and_then(|key| host.extra_window(key)) {
            if second.picture.replace(self.picture.clone()).is_none() {
                second.input.window.set_fullscreen(true);
            }
            self.records[1].update("second", &second.input, second.extent);
        }
        frame.clear(&self.picture, Color::BLACK)?;
        Ok(self.picture.clone())
    }
}

fn main() -> Result<()> {
    let desc = WindowDesc { extent: Extent::new(200, 100), escape_closes: false, ..WindowDesc::new("typist") };
    if std::env::args().any(|argument| argument == "app") {
        return window::run_app(&WindowDesc { extent: Extent::new(120, 100), ..desc.clone() }, |host| {
            host.extent = desc.extent;
            let picture = Image::new(&host.device, &ImageDesc::new("picture", host.extent, Format::Rgba8))?;
            Ok(TwoWindows {
                gui: Gui::new(host)?,
                field: String::new(),
                picture,
                records: <_>::default(),
                second: None,
            })
        });
    }
    window::run_with(&WindowDesc { fullscreen: true, ..desc }, |_| {
        let mut record = Record::default();
        Ok(move |frame: &mut Frame<'_>, canvas: &Canvas, input: &Input| {
            record.update("closure", input, canvas.extent());
            frame.clear(canvas.color(), Color::BLACK)
        })
    })
}
