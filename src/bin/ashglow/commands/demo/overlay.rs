//! The panel of controls, and the messages beside it. It changes nothing itself, but says what the user asked for.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use ashglow::Result;
use ashglow::gpu::PresentMode;
use ashglow::window::Host;
use ashglow::window::gui::egui::{
    Align, Align2, Area, Context, FontId, Id, Layout, Order, Rect, RichText, ScrollArea, Sense, Stroke, StrokeKind, Ui,
    vec2,
};

use super::args::PRESENT_MODES;
use super::charts;
use super::live_scene::{LiveScene, short_name};
use super::stats::Stats;
use super::widgets::{self, EMBER, FAINT, GAP, ROSE, TEXT, WELL, WIDTH, button, card, cell_width, choice, faint};
use crate::console;
use crate::options::{PATHS, SceneOptions};
use crate::scenes::{self, Knobs};

/// Between redraws, the overlay costs only its blend over the picture.
const REDRAW: Duration = Duration::from_millis(100);
const NOTICE_TIME: Duration = Duration::from_secs(4);
/// In a window narrower than this many points the panel starts folded, or it would hide most of the scene.
const ROOMY: f32 = 720.0;
const MARGIN: f32 = 12.0;
const COLUMNS: usize = 4;

const COUNTS: [(&str, Option<u32>); 6] = [
    ("auto", None),
    ("100", Some(100)),
    ("1k", Some(1000)),
    ("10k", Some(10_000)),
    ("100k", Some(100_000)),
    ("1M", Some(1_000_000)),
];
const BUFFERS: [(&str, Option<u32>); 6] =
    [("auto", None), ("2", Some(2)), ("3", Some(3)), ("4", Some(4)), ("8", Some(8)), ("16", Some(16))];
const SAMPLES: [(&str, u32); 4] = [("1", 1), ("2", 2), ("4", 4), ("8", 8)];

pub enum Action {
    /// A built-in scene, or a file.
    Open(PathBuf),
    /// The same scene with other options.
    Configure(SceneOptions),
    Present(PresentMode),
    /// An index of [`LiveScene::viewables`].
    View(usize),
    Hide,
    Pause,
    Step,
    Screenshot,
}

struct Message {
    text: String,
    /// An error stays until it is clicked, or until a scene opens.
    until: Option<Instant>,
}

pub struct DemoOverlay {
    pub visible: bool,
    pub paused: bool,
    folded: bool,
    device: String,
    /// The last file that was open, which keeps a button among the scenes.
    file: Option<PathBuf>,
    message: Option<Message>,
}

impl DemoOverlay {
    pub fn new(context: &Context, host: &Host, visible: bool) -> Self {
        widgets::set_style(context);
        let folded = (host.extent.width as f32) < ROOMY * host.input.scale;
        let device = host.device.adapter().name.clone();
        Self { visible, paused: false, folded, device, file: None, message: None }
    }

    /// Shows news or an error, even while the panel is hidden, and prints it too.
    pub fn report(&mut self, news: Result<String>) {
        let (text, until) = match news {
            Ok(text) => (text, Some(Instant::now() + NOTICE_TIME)),
            Err(error) => (error.to_string(), None),
        };
        console::note(format_args!("{}{text}", if until.is_some() { "" } else { "error: " }));
        self.message = Some(Message { text, until });
    }

    pub fn forget_error(&mut self) {
        self.message.take_if(|message| message.until.is_none());
    }

    /// `present` is the mode that is set, and those that the window has.
    pub fn show(
        &mut self,
        ui: &Ui,
        live: &LiveScene,
        stats: &Stats,
        present: (PresentMode, &[PresentMode]),
    ) -> Vec<Action> {
        let mut actions = Vec::new();
        if scenes::names().all(|name| Path::new(name) != live.name) {
            self.file = Some(live.name.clone());
        }
        self.message.take_if(|message| message.until.is_some_and(|until| until < Instant::now()));
        if self.visible || self.message.is_some() {
            ui.request_repaint_after(REDRAW);
        }
        let room = ui.content_rect().size() - vec2(MARGIN, MARGIN) * 2.0 - card().total_margin().sum();
        // A window that is too narrow for the panel gets a smaller one.
        let fit = (ui.content_rect().width() * ui.zoom_factor() / (ui.content_rect().width() - room.x + WIDTH))
            .clamp(0.5, 1.0);
        if (fit - ui.zoom_factor()).abs() > 0.005 {
            ui.set_zoom_factor(fit);
        }
        let visible = self.visible;
        let panel = |ui: &mut Ui| {
            ui.set_width(WIDTH);
            self.header(ui, stats);
            if !self.folded {
                let height = room.y - ui.min_rect().height() - GAP;
                ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
                    self.scenes(ui, live, &mut actions);
                    settings(ui, live, present, &mut actions);
                    self.transport(ui, &mut actions);
                    viewables(ui, live, &mut actions);
                    ui.add_space(GAP);
                    charts::graph(ui, stats);
                    charts::passes(ui, &stats.times);
                    self.footer(ui, live);
                });
            }
        };
        if visible {
            let area = Area::new(Id::unique("panel")).fixed_pos([MARGIN; 2]).constrain(false).fade_in(false);
            area.show(ui, |ui| card().show(ui, panel));
        }
        self.show_message(ui, room.x);
        actions
    }

    fn header(&mut self, ui: &mut Ui, stats: &Stats) {
        let (rect, response) = ui.allocate_exact_size(vec2(WIDTH, 24.0), Sense::click());
        self.folded ^= response.clicked();
        let painter = ui.painter();
        painter.text(rect.left_center(), Align2::LEFT_CENTER, "ashglow", FontId::proportional(20.0), EMBER);
        let middle = rect.right_center() - vec2(7.0, 0.0);
        let rate = format!("{:.0} fps", stats.fps);
        painter.text(middle - vec2(16.0, 0.0), Align2::RIGHT_CENTER, rate, FontId::proportional(14.0), TEXT);
        let down = if self.folded { 2.5 } else { -2.5 };
        let chevron = vec![middle + vec2(-5.0, -down), middle + vec2(0.0, down), middle + vec2(5.0, -down)];
        painter.line(chevron, Stroke::new(1.5, if response.hovered() { EMBER } else { FAINT }));
    }

    fn scenes(&self, ui: &mut Ui, live: &LiveScene, actions: &mut Vec<Action>) {
        let mut names: Vec<&Path> = scenes::names().map(Path::new).collect();
        names.extend(self.file.as_deref());
        for row in names.chunks(COLUMNS) {
            ui.horizontal(|ui| {
                for &name in row {
                    if button(ui, cell_width(WIDTH, COLUMNS), &short_name(name), name == live.name).clicked() {
                        actions.push(Action::Open(name.into()));
                    }
                }
            });
        }
    }

    fn transport(&self, ui: &mut Ui, actions: &mut Vec<Action>) {
        ui.add_space(GAP);
        ui.horizontal(|ui| {
            for (text, key, lit, action) in [
                ("Pause", "Space", self.paused, Action::Pause),
                ("Step", "N", false, Action::Step),
                ("Screenshot", "F12", false, Action::Screenshot),
            ] {
                if button(ui, cell_width(WIDTH, 3), text, lit).on_hover_text(key).clicked() {
                    actions.push(action);
                }
            }
        });
    }

    fn footer(&self, ui: &mut Ui, live: &LiveScene) {
        ui.add_space(GAP);
        if let Some(id) = live.id_text() {
            ui.horizontal(|ui| {
                ui.label(faint("Id under the cursor"));
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.monospace(id));
            });
        }
        if let Some(status) = live.scene.status(live.hovered) {
            ui.label(status);
        }
        ui.label(faint(format!("{}\nH hides this. Drop a file here to open it.", self.device)).small());
    }

    fn show_message(&mut self, ui: &Ui, room: f32) {
        let Some(Message { text, until }) = &self.message else { return };
        let area =
            Area::new(Id::unique("message")).order(Order::Foreground).anchor(Align2::RIGHT_TOP, [-MARGIN, MARGIN]);
        let shown = area.fade_in(false).sense(Sense::click()).show(ui, |ui| {
            ui.set_max_width(room.clamp(40.0, 420.0));
            card().show(ui, |ui| ui.label(RichText::new(text).color(if until.is_some() { TEXT } else { ROSE })));
        });
        if shown.response.clicked() {
            self.message = None;
            ui.request_repaint();
        }
    }
}

fn settings(ui: &mut Ui, live: &LiveScene, (mode, modes): (PresentMode, &[PresentMode]), actions: &mut Vec<Action>) {
    let now = &live.options;
    let knobs = scenes::knobs(&live.name);
    ui.add_space(GAP);
    let changes = [
        choice(ui, "Count", now.count, &COUNTS, |_| knobs.contains(Knobs::COUNT))
            .map(|count| SceneOptions { count, ..now.clone() }),
        choice(ui, "Path", now.path, &PATHS, |_| knobs.contains(Knobs::PATH))
            .map(|path| SceneOptions { path, ..now.clone() }),
        choice(ui, "Buffers", now.buffers, &BUFFERS, |_| knobs.contains(Knobs::BUFFERS))
            .map(|buffers| SceneOptions { buffers, ..now.clone() }),
        choice(ui, "Samples", now.samples, &SAMPLES, |_| knobs.contains(Knobs::SAMPLES))
            .map(|samples| SceneOptions { samples, ..now.clone() }),
    ];
    actions.extend(changes.into_iter().flatten().map(Action::Configure));
    actions.extend(choice(ui, "Present", mode, &PRESENT_MODES, |mode| modes.contains(&mode)).map(Action::Present));
}

/// A thumbnail of each attachment and history image. A click fills the window with it.
fn viewables(ui: &mut Ui, live: &LiveScene, actions: &mut Vec<Action>) {
    let viewables = live.viewables();
    let width = cell_width(WIDTH, 3);
    let size = vec2(width, (width * 9.0 / 16.0).round());
    ui.add_space(GAP);
    for row in viewables.iter().enumerate().collect::<Vec<_>>().chunks(3) {
        ui.horizontal(|ui| {
            for &(index, viewable) in row {
                ui.painter().rect_filled(Rect::from_min_size(ui.cursor().min, size), 0, WELL);
                let response = viewable.view().fit(size).show(ui).response;
                let rect = response.rect;
                let painter = ui.painter_at(response.rect);
                let name = painter.layout_no_wrap(viewable.name.clone(), FontId::proportional(11.0), TEXT);
                let plate = Align2::LEFT_BOTTOM.anchor_size(rect.left_bottom(), name.size() + vec2(8.0, 2.0));
                painter.rect_filled(plate, 0, WELL.gamma_multiply(0.8));
                painter.galley(plate.min + vec2(4.0, 0.0), name, TEXT);
                let edge =
                    [widgets::LINE, FAINT, EMBER][if index == live.viewed { 2 } else { response.hovered().into() }];
                painter.rect_stroke(rect, 0, Stroke::new(1.0, edge), StrokeKind::Inside);
                let about = format!("{}: {} {:?}", viewable.name, viewable.image.extent(), viewable.image.format());
                actions.extend(response.on_hover_text(about).clicked().then_some(Action::View(index)));
            }
        });
    }
}
