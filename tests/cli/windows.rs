//! Several windows from one device and one event loop, driven through the example.
#![cfg(target_os = "linux")]

use std::path::Path;
use std::process::Command;

use ashglow::{Bitmap, Extent};

use crate::desktop::{Desktop, Window};

/// The map, once it has this size and shows the white frame of the main view.
fn map_of(window: &mut Window<'_>, extent: Extent) -> (String, Bitmap) {
    window.wait_for("the map", |window| {
        let id = window.find("Map")?;
        let shown = window.screenshot_of(&id)?;
        (shown.extent() == extent && shown.pixels().contains(&[255; 4])).then_some((id, shown))
    })
}

#[test]
fn a_second_window_has_its_own_picture_size_and_input_and_closes_alone() {
    let desktop = Desktop::new();
    let example = Path::new(env!("CARGO_BIN_EXE_ashglow")).with_file_name("examples").join("two_windows");
    let mut window = desktop.open(Command::new(example).env("ASHGLOW_VALIDATE", "1"));
    window.choose("Two windows");
    let (map, before) = map_of(&mut window, Extent::new(320, 240));
    // The main view is 800 by 500, at a tenth.
    assert_eq!([119, 120, 199, 200].map(|x| before.get(x, 120) == Some([255; 4])), [false, true, true, false]);

    window.xdotool(&format!("windowmove {map} 1250 700 windowsize {map} 300 200"));
    map_of(&mut window, Extent::new(300, 200));
    // Far from the middle of the world, the main view is empty.
    window.xdotool(&format!("windowactivate --sync {map} mousemove --window {map} 2 2 mousedown 1"));
    let is_empty = |shown: &Bitmap| shown.pixels().iter().all(|&pixel| pixel == [0x10, 0x20, 0x30, 255]);
    window.wait_for("the main view to move", |window| window.screenshot().filter(is_empty));
    window.xdotool("mouseup 1");

    window.request_close(&map);
    window.wait_for("the map to close", |window| window.find("Map").is_none().then_some(()));
    window.xdotool("windowactivate --sync %w key m");
    map_of(&mut window, Extent::new(320, 240));
    window.close();
}
