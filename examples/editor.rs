//! A small level editor: a viewport panel that picks on the GPU, beside an egui inspector.
//!
//! Click to select and drag to move. Drag with the right button to pan, and scroll to zoom.

use std::task::Poll;

use ashglow::draw::{Camera, Canvas, CanvasDesc, Painter, Pick, Scene, Sprite};
use ashglow::glam::{Vec2, vec2};
use ashglow::gpu::{Frame, Image};
use ashglow::window::gui::egui::{self, DragValue, PointerButton, Ui};
use ashglow::window::gui::{Gui, ImageView};
use ashglow::window::{self, App, Host, WindowDesc, winit};
use ashglow::{Color, Result};

const GRID: f32 = 10.0;

/// A piece of the level. Its index is its id.
#[derive(Clone)]
struct Piece {
    name: String,
    center: Vec2,
    size: Vec2,
    rotation: f32,
    radius: f32,
    color: [u8; 3],
}

fn level() -> Vec<Piece> {
    let piece = |name: &str, center: [f32; 2], size: [f32; 2], rotation, radius, color| Piece {
        name: name.into(),
        center: center.into(),
        size: size.into(),
        rotation,
        radius,
        color,
    };
    let (moss, wood, gold) = ([63, 150, 120], [176, 116, 84], [255, 200, 87]);
    let mut pieces = vec![
        piece("moon", [-260.0, -200.0], [110.0, 110.0], 0.0, 55.0, [226, 220, 245]),
        piece("ramp", [-150.0, 130.0], [260.0, 20.0], -0.5, 6.0, wood),
        piece("ground", [0.0, 230.0], [800.0, 80.0], 0.0, 16.0, moss),
        piece("ledge", [60.0, 60.0], [220.0, 40.0], 0.0, 12.0, moss),
        piece("high ledge", [290.0, -50.0], [160.0, 40.0], 0.0, 12.0, moss),
        piece("door", [310.0, -110.0], [50.0, 80.0], 0.0, 14.0, [181, 108, 240]),
        piece("crate", [0.0, 10.0], [60.0, 60.0], 0.0, 5.0, wood),
        piece("player", [-330.0, 160.0], [40.0, 60.0], 0.0, 20.0, [242, 84, 125]),
    ];
    let coins = [[100.0, -20.0], [130.0, -70.0], [170.0, -110.0], [220.0, -130.0]];
    pieces.extend(coins.map(|center| piece("coin", center, [22.0, 22.0], 0.0, 11.0, gold)));
    pieces
}

fn row<T>(ui: &mut Ui, name: &str, add: impl FnOnce(&mut Ui) -> T) {
    ui.label(name);
    ui.horizontal(add);
    ui.end_row();
}

struct Level {
    pieces: Vec<Piece>,
    selected: Option<usize>,
    camera: Camera,
    canvas: Canvas,
    /// A press in the viewport, in the canvas's pixels.
    pressed: Option<Vec2>,
    /// From the pointer to the selected piece's centre, once a pick has said that the press was on it.
    grip: Option<Vec2>,
}

impl Level {
    fn inspector(&mut self, ui: &mut Ui) {
        ui.heading("Inspector");
        let Some(index) = self.selected else { return drop(ui.label("Click a piece to select it.")) };
        let piece = &mut self.pieces[index];
        egui::Grid::new("properties").show(ui, |ui| {
            row(ui, "Name", |ui| ui.text_edit_singleline(&mut piece.name));
            row(ui, "Centre", |ui| piece.center.as_mut().each_mut().map(|at| ui.add(DragValue::new(at))));
            row(ui, "Size", |ui| {
                piece.size.as_mut().each_mut().map(|side| ui.add(DragValue::new(side).range(1..=4000)))
            });
            row(ui, "Rotation", |ui| ui.drag_angle(&mut piece.rotation));
            row(ui, "Corners", |ui| ui.add(egui::Slider::new(&mut piece.radius, 0.0..=60.0)));
            row(ui, "Colour", |ui| ui.color_edit_button_srgb(&mut piece.color));
        });
        ui.horizontal(|ui| {
            if ui.button("Duplicate").clicked() {
                let piece = &self.pieces[index];
                self.pieces.push(Piece { center: piece.center + 2.0 * GRID, ..piece.clone() });
                self.selected = Some(self.pieces.len() - 1);
            }
            if ui.button("Delete").clicked() {
                self.pieces.remove(index);
                self.selected = None;
            }
        });
    }

    fn viewport(&mut self, ui: &mut Ui) -> Result<()> {
        // One pixel of the canvas to one of the screen, through any resize and at any scale.
        self.canvas.resize(ImageView::available_extent(ui))?;
        let (shown, viewport) = (ImageView::new(self.canvas.color()).show(ui), self.canvas.extent().rect());
        let Some(pixel) = shown.pointer() else { return Ok(()) };
        let world = self.camera.to_world(pixel, viewport);
        if ui.input(|input| input.pointer.primary_pressed()) {
            (self.pressed, self.grip) = (Some(pixel), None);
        }
        if let Some((index, grip)) =
            self.selected.zip(self.grip).filter(|_| shown.response.dragged_by(PointerButton::Primary))
        {
            self.pieces[index].center = ((world + grip) / GRID).round() * GRID;
        }
        // The point of the world that was under the pointer stays under it.
        let pan = if shown.response.dragged_by(PointerButton::Secondary) {
            shown.response.drag_delta()
        } else {
            egui::Vec2::ZERO
        };
        self.camera.zoom =
            (self.camera.zoom * (ui.input(|input| input.smooth_scroll_delta.y) / 300.0).exp()).clamp(0.1, 20.0);
        self.camera.position +=
            world - self.camera.to_world(pixel + vec2(pan.x, pan.y) * ui.pixels_per_point(), viewport);
        Ok(())
    }

    fn scene(&self) -> Scene {
        let mut scene = Scene::new(Color::hex(0x171429));
        scene.set_camera(self.camera);
        for line in (-20..=20).map(|line| line as f32 * 10.0 * GRID) {
            let ends = [([line, -2000.0], [line, 2000.0]), ([-2000.0, line], [2000.0, line])];
            scene.extend(
                ends.map(|(from, to)| Sprite::line(from, to, 1.0 / self.camera.zoom).tint(Color::hex(0x2a2545))),
            );
        }
        let place = |sprite: Sprite, piece: &Piece| sprite.centered().at(piece.center).rotation(piece.rotation);
        for (id, piece @ &Piece { size, radius, color: [r, g, b], .. }) in (0..).zip(&self.pieces) {
            scene.sprite(place(Sprite::rounded_box(size, radius, 0.0), piece).tint([r, g, b, 255]).id(id));
        }
        if let Some(piece) = self.selected.map(|index| &self.pieces[index]) {
            scene.sprite(place(Sprite::rounded_box(piece.size + 10.0, piece.radius + 5.0, 2.0), piece).pick_through());
        }
        scene
    }
}

struct Editor {
    gui: Gui,
    painter: Painter,
    level: Level,
    pick: Option<Pick>,
    title: String,
}

impl App for Editor {
    fn event(&mut self, event: &winit::event::WindowEvent, host: &mut Host) -> bool {
        self.gui.event(event, host)
    }

    fn frame(&mut self, frame: &mut Frame<'_>, host: &mut Host) -> Result<Image> {
        let Self { gui, painter, level, pick, title } = self;
        // The answer comes a frame or two after the press. Nothing waits for it.
        if let Some(Poll::Ready(hit)) = pick.as_ref().map(Pick::poll).transpose()? {
            let hit =
                hit.and_then(|hit| Some((hit.id as usize, level.pieces.get(hit.id as usize)?.center - hit.world)));
            ((level.selected, level.grip), *pick) = (hit.unzip(), None);
        }
        gui.run(host, |ui| {
            egui::Panel::right("inspector").default_size(280.0).show(ui, |ui| {
                level.inspector(ui);
                ui.with_layout(egui::Layout::bottom_up(egui::Align::Min), |ui| {
                    level.canvas.ids().map(|ids| ImageView::new(ids).fit([ui.available_width(), 190.0]).show(ui));
                    ui.label("What picking sees");
                });
            });
            egui::CentralPanel::no_frame().show(ui, |ui| level.viewport(ui)).inner
        })?;
        painter.draw(frame, &level.canvas, &level.scene())?;
        if let Some(pixel) = level.pressed.take() {
            *pick = Some(Pick::at(frame, &level.canvas, pixel)?.with_camera(level.camera, None));
        }
        let selected = level.selected.map(|index| &level.pieces[index]);
        let about = selected.map_or("nothing selected".into(), |piece| format!("{} at {}", piece.name, piece.center));
        if std::mem::replace(title, about) != *title {
            host.window.set_title(&format!("Level editor: {title}"));
        }
        Ok(gui.paint(frame)?.image)
    }
}

fn main() -> Result<()> {
    window::run_app(&WindowDesc::new("Level editor"), |host| {
        let canvas = Canvas::new(&host.device, &CanvasDesc { ids: true, ..CanvasDesc::new(host.extent) })?;
        let camera = Camera::centered_on([0.0, 0.0]);
        let level = Level { pieces: level(), selected: None, camera, canvas, pressed: None, grip: None };
        Ok(Editor {
            gui: Gui::new(host)?,
            painter: Painter::new(&host.device)?,
            level,
            pick: None,
            title: String::new(),
        })
    })
}
