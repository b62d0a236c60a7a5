//! The demo's frame: what the user asked for, then the scene's step, then the overlay.

use std::fmt::Write;
use std::path::Path;

use ashglow::gpu::{Format, Frame, Image, ImageDesc};
use ashglow::window::gui::Gui;
use ashglow::window::winit::event::WindowEvent;
use ashglow::window::{App, Host, Input, Key};
use ashglow::{Extent, Result};

use super::args::{Args, PRESENT_MODES};
use super::live_scene::{LiveScene, short_name};
use super::overlay::{Action, DemoOverlay};
use super::screenshots::Screenshots;
use super::stats::{OWN_SCOPE, Stats, milliseconds};
use crate::options::{PATHS, SceneOptions};
use crate::scenes::{self, Knobs, Recipe};

/// The length of a single step, unless `--fps` gives one.
const SINGLE_STEP: f32 = 1.0 / 60.0;
/// A picture whose longer side is under this many pixels, such as an icon, opens at a multiple of its size.
const LEAST_WINDOW: u32 = 256;
/// The share of the display that a window opens at, at most.
const MOST_OF_DISPLAY: f32 = 0.9;

pub struct DemoApp<'a> {
    args: &'a Args,
    live: LiveScene,
    stats: Stats,
    gui: Gui,
    overlay: DemoOverlay,
    /// What the overlay asked for, to be done at the start of the next frame.
    actions: Vec<Action>,
    screenshots: Screenshots,
    /// The viewed image as a picture, unless that is the scene's own.
    viewer: Option<Image>,
}

impl<'a> DemoApp<'a> {
    pub fn new(args: &'a Args, recipe: &Recipe, host: &mut Host) -> Result<Self> {
        let live = LiveScene::new(&args.scene, recipe, &host.device)?;
        let display = host.window.current_monitor().map(|monitor| monitor.size());
        let display = display.map(|size| Extent::new(size.width, size.height)).filter(|size| !size.is_empty());
        host.extent = args.options.size.unwrap_or_else(|| window_size(live.scene.shown().extent(), display));
        let gui = Gui::new(host)?;
        let overlay = DemoOverlay::new(gui.context(), host, !args.no_overlay);
        Ok(Self {
            args,
            live,
            stats: Stats::default(),
            gui,
            overlay,
            actions: Vec::new(),
            screenshots: Screenshots::default(),
            viewer: None,
        })
    }

    fn read_keys(&mut self, input: &Input) {
        let names: Vec<&str> = scenes::names().collect();
        let at = names.iter().position(|&name| Path::new(name) == self.live.name);
        let neighbour = |by: usize| Action::Open(names[at.map_or(0, |at| (at + by) % names.len())].into());
        self.actions.extend(input.pressed(Key::PageDown).then(|| neighbour(1)));
        self.actions.extend(input.pressed(Key::PageUp).then(|| neighbour(names.len() - 1)));
        let keys = [
            (Key::KeyH, Action::Hide),
            (Key::Space, Action::Pause),
            (Key::KeyN, Action::Step),
            (Key::F12, Action::Screenshot),
        ];
        self.actions.extend(keys.into_iter().filter(|&(key, _)| input.pressed(key)).map(|(_, action)| action));
    }

    /// Runs another scene, if it can be built and can take its first step. Otherwise the running one stays.
    fn replace(&mut self, frame: &mut Frame<'_>, host: &Host, name: &Path, options: &SceneOptions) -> Result<()> {
        let mut live = LiveScene::new(name, &scenes::find(name, options)?, &host.device)?;
        live.step(frame, host, SINGLE_STEP)?;
        if name == self.live.name {
            live.viewed = self.live.viewed.min(live.viewables().len() - 1);
        }
        self.live = live;
        self.stats = Stats::starting_at(frame.number());
        self.overlay.forget_error();
        Ok(())
    }

    fn open(&mut self, frame: &mut Frame<'_>, host: &Host, name: &Path) -> Result<()> {
        // A count that suits one scene may swamp the next.
        let SceneOptions { count, buffers, .. } = self.args.options;
        let set = if name == self.args.scene { self.args.options.set.clone() } else { Vec::new() };
        let level = self.args.options.level.clone().filter(|_| name == self.args.scene);
        self.replace(frame, host, name, &SceneOptions { count, buffers, set, level, ..self.live.options.clone() })
    }

    /// Does what was asked, and moves the scene on. It returns whether a screenshot is wanted.
    fn advance(&mut self, frame: &mut Frame<'_>, host: &mut Host) -> Result<bool> {
        self.read_keys(&host.input);
        self.actions.extend(host.input.dropped_file.take().map(Action::Open));
        let mut single_step = false;
        let mut stepped = false;
        let mut screenshot = false;
        for action in std::mem::take(&mut self.actions) {
            let mut replaced = None;
            match action {
                Action::Open(name) => replaced = Some(self.open(frame, host, &name)),
                Action::Configure(options) => {
                    replaced = Some(self.replace(frame, host, &self.live.name.clone(), &options))
                }
                Action::Present(mode) => host.present_mode = mode,
                Action::View(viewable) => self.live.viewed = viewable,
                Action::Hide => self.overlay.visible ^= true,
                Action::Pause => self.overlay.paused ^= true,
                Action::Step => {
                    self.overlay.paused = true;
                    single_step = true;
                }
                Action::Screenshot => screenshot = true,
            }
            match replaced {
                Some(Ok(())) => stepped = true,
                Some(Err(error)) => self.overlay.report(Err(error)),
                None => {}
            }
            self.gui.invalidate();
        }
        let runs = single_step || !self.overlay.paused || self.live.steps == 0;
        if runs && !stepped {
            self.live.step(frame, host, if single_step { SINGLE_STEP } else { host.input.delta })?;
        }
        Ok(screenshot)
    }

    /// What fills the window. Every image is shown at the size of the scene's picture, so the cursor means the same.
    fn picture(&mut self, frame: &mut Frame<'_>) -> Result<Image> {
        let own = self.live.scene.shown();
        let viewed = Some(self.live.viewed).filter(|&index| index > 0);
        let Some(viewable) = viewed.and_then(|index| self.live.viewables().into_iter().nth(index)) else {
            self.viewer = None;
            return Ok(own);
        };
        let viewer = match self.viewer.take().filter(|viewer| viewer.extent() == own.extent()) {
            Some(viewer) => viewer,
            None => Image::new(frame.device(), &ImageDesc::new("viewer", own.extent(), Format::Rgba8))?,
        };
        self.gui.painter().draw_view(frame, &viewer, &viewable.view())?;
        Ok(self.viewer.insert(viewer).clone())
    }

    fn title(&self, host: &Host) -> String {
        let LiveScene { name, options, scene, steps, hovered, viewed, .. } = &self.live;
        let times = &self.stats.times;
        let passes: Vec<String> =
            times.passes.iter().map(|(name, ms)| format!("{name} {}", milliseconds(*ms))).collect();
        let mut title =
            format!("ashglow {} | {:.0} fps | GPU {}", short_name(name), self.stats.fps, milliseconds(times.gpu_ms));
        let _ = write!(title, " ({})", passes.join(", "));
        let mode = PRESENT_MODES[1..].iter().find(|&&(_, mode)| mode == host.present_mode);
        let path = PATHS[1..].iter().find(|&&(_, path)| path == options.path);
        let knobs = scenes::knobs(name);
        let parts = [
            self.live.id_text().map(|id| format!("id {id}")),
            scene.status(*hovered),
            options.count.filter(|_| knobs.contains(Knobs::COUNT)).map(|count| format!("count {count}")),
            path.filter(|_| knobs.contains(Knobs::PATH)).map(|(name, _)| format!("{name} path")),
            options.buffers.filter(|_| knobs.contains(Knobs::BUFFERS)).map(|buffers| format!("{buffers} buffers")),
            (options.samples > 1 && knobs.contains(Knobs::SAMPLES)).then(|| format!("{} samples", options.samples)),
            mode.map(|(name, _)| name.to_string()),
            self.live
                .viewables()
                .get(*viewed)
                .filter(|_| *viewed > 0)
                .map(|viewable| format!("showing {}", viewable.name)),
            self.overlay.paused.then(|| format!("paused at step {steps}")),
        ];
        parts.into_iter().flatten().fold(title, |title, part| format!("{title} | {part}"))
    }
}

impl App for DemoApp<'_> {
    fn event(&mut self, event: &WindowEvent, host: &mut Host) -> bool {
        self.gui.event(event, host)
    }

    fn frame(&mut self, frame: &mut Frame<'_>, host: &mut Host) -> Result<Image> {
        for saved in self.screenshots.finished() {
            self.overlay.report(saved.map(|path| format!("Saved {}", path.display())));
            self.gui.invalidate();
        }
        if self.stats.add(&mut host.timings) {
            host.window.set_title(&self.title(host));
        }
        let screenshot = self.advance(frame, host)?;
        host.exit |= self.args.frames.is_some_and(|frames| frame.number() >= frames.into());
        frame.scope(OWN_SCOPE, |frame| {
            self.live.pick(frame, &host.input)?;
            let picture = self.picture(frame)?;
            if screenshot && let Err(error) = self.screenshots.take(frame, &picture, &self.live.name) {
                self.overlay.report(Err(error));
            }
            if self.gui.is_due() {
                let present = (host.present_mode, host.present_modes.clone());
                self.gui.run(host, |ui| {
                    self.actions.extend(self.overlay.show(ui, &self.live, &self.stats, (present.0, &present.1)));
                    Ok(())
                })?;
            }
            host.overlay = Some(self.gui.paint(frame)?);
            Ok(picture)
        })
    }
}

/// The picture's own size, as far as that makes a usable window.
fn window_size(picture: Extent, display: Option<Extent>) -> Extent {
    let size = picture.as_vec2() * LEAST_WINDOW.div_ceil(picture.width.max(picture.height)) as f32;
    let room = display.map_or(f32::INFINITY, |display| (display.as_vec2() / size).min_element());
    let size = (size * if room < 1.0 { room * MOST_OF_DISPLAY } else { 1.0 }).round().as_uvec2();
    Extent::new(size.x.max(1), size.y.max(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_window_has_the_pictures_size_unless_that_is_tiny_or_past_the_display() {
        let size = |width, height| window_size(Extent::new(width, height), Some(Extent::new(1920, 1000)));
        assert_eq!(size(1280, 720), Extent::new(1280, 720));
        assert_eq!(size(30, 16), Extent::new(270, 144));
        assert_eq!(size(4000, 4000), Extent::new(900, 900));
        assert_eq!(size(16384, 1), Extent::new(1728, 1));
    }
}
