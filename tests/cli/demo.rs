//! `ashglow demo` in a real window.

use ashglow::{Bitmap, Extent};

use crate::desktop::Desktop;
use crate::support::*;

const GREY: [u8; 4] = [128, 128, 128, 255];

fn greys(picture: &Bitmap) -> usize {
    picture.pixels().iter().filter(|&&pixel| pixel == GREY).count()
}

#[test]
fn the_window_shows_the_users_image_through_resizing_and_minimising() {
    let (folder, desktop) = (Folder::new(), Desktop::new());
    folder.save("grey.png", &Bitmap::from_fn(Extent::new(32, 32), |_, _| GREY));
    let mut window = desktop.open(&mut folder.command("demo --image grey.png --size 320x240 --count 40 --validate"));
    let shows = |extent: Extent| move |picture: &Bitmap| picture.extent() == extent && greys(picture) > 2000;
    window.wait_for("grey sprites", |window| window.screenshot().filter(shows(Extent::new(320, 240))));
    let title = window.wait_for_title("fps");
    assert!(["GPU", "sprites", "trail", "id "].iter().all(|word| title.contains(word)), "{title}");

    // The depth-tested sprites have the last ids, and the sun is in the middle.
    window.xdotool("mousemove --window %w 160 130");
    window.wait_for_title("id 3");

    window.xdotool("windowminimize --sync %w");
    window.xdotool("windowactivate --sync %w windowsize --sync %w 501 333");
    window.wait_for("the new size", |window| window.screenshot().filter(shows(Extent::new(501, 333))));
    window.close();
}

#[test]
fn a_frame_count_closes_the_window_in_every_present_mode_and_at_any_scale() {
    let (folder, desktop) = (Folder::new(), Desktop::new());
    for (mode, scale) in [("fifo", "1"), ("mailbox", "1.5"), ("immediate", "2")] {
        let mut command = folder.command(&format!("demo tiles --frames 12 --present-mode {mode} --validate"));
        succeeded(desktop.attach(command.env("WINIT_X11_SCALE_FACTOR", scale)).output().unwrap());
    }
}
