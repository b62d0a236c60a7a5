//! The demo's overlay and the level editor, driven by a real pointer and keyboard.

use std::collections::{HashMap, HashSet};
use std::fs;

use ashglow::{Bitmap, Extent};

use crate::desktop::{Desktop, Window};
use crate::support::*;

/// The fill of a button that is chosen, and the ink of an error.
const LIT: [u8; 4] = [0xff, 0xa9, 0x52, 255];
const ERROR_INK: [u8; 3] = [0xff, 0x8a, 0xa5];
const GREY: [u8; 4] = [128, 128, 128, 255];
/// The panel's contents lie between these columns, and the buttons of a setting begin at the third.
const LEFT: u32 = 24;
const RIGHT: u32 = 288;
const CHOICES: u32 = 84;
const SCENES_ROW: u32 = 62;
const SETTINGS: [&str; 5] = ["Count", "Path", "Buffers", "Samples", "Present"];

fn click(window: &Window<'_>, x: u32, y: u32) {
    // With no pause after the move, both arrive in one frame, as a tap on a touchpad does.
    window.xdotool(&format!("mousemove --window %w {x} {y} click 1"));
}

fn wait_for_picture(window: &mut Window<'_>, what: &str, holds: impl Fn(&Bitmap) -> bool) -> Bitmap {
    window.wait_for(what, |window| window.screenshot().filter(&holds))
}

/// The overlay of a scene whose settings are all at their first choice, which is how their rows are found.
struct Panel<'a> {
    window: Window<'a>,
    rows: Vec<u32>,
}

impl<'a> Panel<'a> {
    fn find(mut window: Window<'a>) -> Self {
        let rows = window.wait_for("the overlay's settings", |window| {
            let picture = window.screenshot()?;
            let lit = |y: u32| picture.get(CHOICES + 16, y) == Some(LIT);
            let row_starts =
                |&y: &u32| (y - 3..y).all(|y| !lit(y)) && lit(y) && lit(y + 1) && lit(y + 19) && !lit(y + 20);
            let rows: Vec<u32> = (SCENES_ROW..400).filter(row_starts).map(|top| top + 10).collect();
            (rows.len() == SETTINGS.len()).then_some(rows)
        });
        Self { window, rows }
    }

    fn click_cell(&self, left: u32, index: u32, cells: u32, y: u32) {
        click(&self.window, left + (RIGHT - left) * (2 * index + 1) / (2 * cells), y);
    }

    fn choose(&self, setting: &str, index: u32, choices: u32) {
        self.click_cell(CHOICES, index, choices, self.rows[SETTINGS.iter().position(|&name| name == setting).unwrap()]);
    }

    fn press(&self, button: &str) {
        let index = ["Pause", "Step", "Screenshot"].iter().position(|&name| name == button).unwrap();
        self.click_cell(LEFT, index as u32, 3, self.rows[SETTINGS.len() - 1] + 28);
    }

    fn view(&self, layer: u32) {
        self.click_cell(LEFT, layer % 3, 3, self.rows[SETTINGS.len() - 1] + 66 + 52 * (layer / 3));
    }

    fn paused_step(&mut self) -> u32 {
        self.window.wait_for_title("paused at step ").rsplit(' ').next().unwrap().parse().unwrap()
    }
}

/// A demo whose sun is a grey square, in the middle of a window that is just wide enough for the whole panel.
fn grey_demo<'a>(folder: &Folder, desktop: &'a Desktop, options: &str) -> Window<'a> {
    folder.save("grey.png", &Bitmap::from_fn(Extent::new(8, 8), |_, _| GREY));
    desktop.open(&mut folder.command(&format!("demo --image grey.png --size 720x440 --validate {options}")))
}

#[test]
fn every_setting_changes_the_running_scene() {
    let (folder, desktop) = (Folder::new(), Desktop::new());
    let mut panel = Panel::find(grey_demo(&folder, &desktop, ""));
    panel.choose("Count", 1, 6);
    panel.window.wait_for_title("count 100");
    // The sun and its planets have the last eight ids.
    panel.window.xdotool("mousemove --window %w 360 200");
    panel.window.wait_for_title("| id 92 |");

    panel.choose("Path", 1, 3);
    panel.window.wait_for_title("raster path");
    panel.choose("Buffers", 2, 6);
    panel.window.wait_for_title("3 buffers");
    panel.view(6);
    panel.window.wait_for_title("showing trail -2");
    panel.choose("Samples", 2, 4);
    panel.window.wait_for_title("4 samples");
    panel.choose("Present", 2, 3);
    panel.window.wait_for_title("immediate");

    panel.click_cell(LEFT, 1, 4, SCENES_ROW);
    let title = panel.window.wait_for_title("ashglow tiles");
    assert!(title.contains("characters") && !title.contains("trail") && !title.contains("count"), "{title}");
    assert_eq!(panel.window.close(), "");
}

#[test]
fn every_scene_runs_under_the_overlay_with_its_thumbnails() {
    let (folder, desktop) = (Folder::new(), Desktop::new());
    let help = folder.run("demo --help");
    let names = help.split_once("A built-in scene (").unwrap().1.split_once(')').unwrap().0;
    let mut window = desktop.open(&mut folder.command("demo --size 720x400 --count 40 --validate"));
    for name in names.split(',').map(str::trim) {
        window.wait_for_title(&format!("ashglow {name} |"));
        window.xdotool("key Next");
    }
    window.wait_for_title("ashglow sprites |");
    assert_eq!(window.close(), "");
}

#[test]
fn pause_step_viewer_and_screenshots() {
    let (folder, desktop) = (Folder::new(), Desktop::new());
    fs::write(folder.path("ashglow-sprites-001.png"), "earlier").unwrap();
    let mut panel = Panel::find(grey_demo(&folder, &desktop, "--fps 10"));
    panel.press("Pause");
    let step = panel.paused_step();
    panel.press("Step");
    panel.window.wait_for_title(&format!("paused at step {}", step + 1));
    panel.window.xdotool("key n");
    panel.window.wait_for_title(&format!("paused at step {}", step + 2));

    // Under an overlay, the scene is exactly what `render` draws.
    panel.press("Screenshot");
    let saved = |name: &str| ashglow::assets::image(folder.path(name)).ok();
    let picture = panel.window.wait_for("a screenshot", |_| saved("ashglow-sprites-002.png"));
    folder.run(&format!("render sprites --image grey.png --size 720x440 --fps 10 --frames {} --out .", step + 2));
    assert!(picture == folder.picture("color0.png"));
    assert_eq!(fs::read(folder.path("ashglow-sprites-001.png")).unwrap(), b"earlier");

    panel.view(1);
    panel.window.wait_for_title("showing ids");
    panel.window.xdotool("key F12");
    let (shown, ids) = (panel.window.wait_for("another", |_| saved("ashglow-sprites-003.png")), folder.ids("ids.npy"));
    let mut colors = HashMap::from([(-1, [0; 4])]);
    assert!(ids.iter().zip(shown.pixels()).all(|(&id, color)| colors.entry(id).or_insert(*color) == color));
    assert!(colors.values().collect::<HashSet<_>>().len() > colors.len() * 9 / 10);

    panel.window.xdotool("key space");
    panel.window.wait_for("the scene to go on", |window| (!window.title().contains("paused")).then_some(()));
    assert!(panel.window.close().contains("Saved ashglow-sprites-003.png"));
}

#[test]
fn a_dropped_file_opens_and_what_fails_keeps_the_running_scene() {
    let (folder, desktop) = (Folder::new(), Desktop::new());
    folder.save("wall #1.png", &Bitmap::from_fn(Extent::new(720, 440), |_, _| [0, 200, 0, 255]));
    fs::write(folder.path("broken.png"), "no picture").unwrap();
    let mut panel = Panel::find(grey_demo(&folder, &desktop, ""));
    let has_error = |picture: &Bitmap| {
        let inked = |pixel: [u8; 4]| (0..3).all(|at| pixel[at].abs_diff(ERROR_INK[at]) < 50);
        (320..700)
            .flat_map(|x| (20..60).map(move |y| (x, y)))
            .filter(|&(x, y)| picture.get(x, y).is_some_and(inked))
            .count()
            > 20
    };
    panel.window.xdotool("key space");
    let step = panel.paused_step();

    // No driver that the tests run on has 2 samples.
    panel.choose("Samples", 1, 4);
    wait_for_picture(&mut panel.window, "an error", has_error);
    click(&panel.window, 690, 30);
    wait_for_picture(&mut panel.window, "a click to dismiss it", |picture| !has_error(picture));
    panel.window.drop_file(&folder.path("broken.png"));
    wait_for_picture(&mut panel.window, "another error", has_error);
    panel.press("Step");
    let title = panel.window.wait_for_title(&format!("paused at step {}", step + 1));
    assert!(title.starts_with("ashglow sprites") && !title.contains("samples"), "{title}");

    panel.window.drop_file(&folder.path("wall #1.png"));
    panel.window.wait_for_title("ashglow wall #1.png");
    wait_for_picture(&mut panel.window, "the file", |picture| picture.get(690, 30) == Some([0, 200, 0, 255]));
    let messages = panel.window.close();
    assert!(messages.contains("--samples 2") && messages.contains("broken.png"), "{messages}");
}

#[test]
fn what_the_overlay_covers_is_not_picked_until_it_is_hidden() {
    let (folder, desktop) = (Folder::new(), Desktop::new());
    folder.save("grey.png", &Bitmap::from_fn(Extent::new(8, 8), |_, _| GREY));
    // At this scale the folded panel covers the middle of the window, where the sun is.
    let mut command = folder.command("demo --image grey.png --size 640x140 --count 2 --no-overlay --validate");
    let mut window = desktop.open(command.env("WINIT_X11_SCALE_FACTOR", "1.5"));
    let sun_shows = |picture: &Bitmap| picture.get(310, 70) == Some(GREY);
    wait_for_picture(&mut window, "the sun", sun_shows);
    window.xdotool("mousemove --window %w 310 70");
    window.wait_for_title("id 1");
    window.xdotool("key h");
    wait_for_picture(&mut window, "the panel", |picture| !sun_shows(picture));
    window.wait_for_title("id none");
    window.xdotool("mousemove --window %w 310 110");
    window.wait_for_title("id 1");
    click(&window, 310, 50);
    wait_for_picture(&mut window, "it to unfold", |picture| picture.get(310, 110) != Some(GREY));
    window.wait_for_title("id none");
    window.xdotool("key h");
    window.wait_for_title("id 1");
    window.close();
}

#[test]
fn the_window_first_appears_at_the_scenes_size() {
    let (folder, desktop) = (Folder::new(), Desktop::new());
    let window = desktop.open(&mut folder.command("demo tiles"));
    assert!(window.xdotool("getwindowgeometry %w").contains("480x480"));
    window.close();
}

#[test]
fn the_demo_prefers_x11_which_has_file_drops() {
    let (folder, desktop) = (Folder::new(), Desktop::new());
    let mut command = folder.command("demo tiles --frames 1");
    succeeded(desktop.attach(&mut command).env("WAYLAND_DISPLAY", folder.path("no compositor")).output().unwrap());
}

#[test]
fn the_editor_picks_and_drags_in_its_viewport_at_any_scale_and_size() {
    let desktop = Desktop::new();
    let mut command = std::process::Command::new(
        std::path::Path::new(env!("CARGO_BIN_EXE_ashglow")).with_file_name("examples/editor"),
    );
    let mut window = desktop.open(command.envs([("WINIT_X11_SCALE_FACTOR", "1.5"), ("ASHGLOW_VALIDATE", "1")]));
    window.xdotool("windowsize --sync %w 1020 600");
    // The inspector takes 420 pixels, which leaves the world's origin at (300, 300).
    let crate_at = |x: u32, y: u32| {
        move |picture: &Bitmap| {
            let wood = |x: u32| picture.get(x, y) == Some([176, 116, 84, 255]);
            picture.extent().width == 1020 && wood(x - 28) && wood(x + 28) && !wood(x + 32)
        }
    };
    wait_for_picture(&mut window, "the crate", crate_at(300, 310));
    window.xdotool("mousemove --window %w 325 290 mousedown 1");
    window.wait_for_title("crate at [0, 10]");
    window.xdotool("mousemove --window %w 425 190");
    window.wait_for_title("crate at [100, -90]");
    window.xdotool("mouseup 1");
    wait_for_picture(&mut window, "the crate to move", crate_at(400, 210));

    // A click in the inspector leaves the selection alone, and Escape there only leaves the field.
    click(&window, 900, 58);
    window.xdotool("type s");
    window.wait_for_title("crates at");
    window.xdotool("key Escape");
    click(&window, 20, 300);
    window.wait_for_title("nothing selected");
    window.close();
}
