//! Escape, typed text and full screen, in each kind of window.
#![cfg(target_os = "linux")]

use std::path::Path;
use std::process::Command;

use crate::desktop::Desktop;

fn typist(way: &str) -> Command {
    let program = Path::new(env!("CARGO_BIN_EXE_ashglow")).with_file_name("examples").join("typist");
    let mut command = Command::new(program);
    // The locale has the table of dead keys.
    command.arg(way).env("LC_ALL", "C.UTF-8");
    command
}

#[test]
fn the_first_frames_have_the_size_that_setup_asked_for_however_slow_the_window_manager_is() {
    let desktop = Desktop::new();
    let title = desktop.open_unmanaged(&mut typist("app"), "width=").title();
    assert!(title.ends_with("width=200"), "{title}");
}

#[test]
fn a_closure_starts_in_full_screen_keeps_escape_gets_text_and_quits() {
    let desktop = Desktop::new();
    desktop.set_keyboard("de");
    let mut window = desktop.open(&mut typist("closure"));
    window.wait_for_title("full=true width=1600");
    window.xdotool("windowactivate --sync %w key Escape F11");
    window.wait_for_title("escapes=1 lefts=0 full=false width=200");

    window.xdotool("key A x BackSpace ctrl+c Return Tab space dead_acute e ssharp at");
    window.wait_for_title("[A éß@] typed=6 ");
    window.xdotool("keydown BackSpace");
    window.wait_for_title("[] typed=6 ");
    window.xdotool("keyup BackSpace keydown Left");
    window.wait_for("a key to repeat", |window| {
        let title = window.title();
        (!title.contains("lefts=0 ") && !title.contains("lefts=1 ")).then_some(())
    });
    window.xdotool("keyup Left keydown q");
    window.wait_for_title("[qqq");
    window.xdotool("keyup q key F2 F11");
    window.wait_for_title("full=true width=1600");
    // Now X's own input method composes it.
    window.xdotool("key dead_circumflex o b");
    window.wait_for_title("qôb]");
    window.close_with("F12");
}

#[test]
fn a_gui_keeps_what_is_typed_into_it_and_a_second_window_has_its_own() {
    let desktop = Desktop::new();
    let mut window = desktop.open(&mut typist("app"));
    window.wait_for_title("full=false width=200");
    window.xdotool("windowactivate --sync %w key a F3");
    window.wait_for_title("focus=true field= [a]");
    window.xdotool("key b c BackSpace Escape");
    window.wait_for_title("focus=false");
    window.xdotool("key d Escape F4");
    window.wait_for_title("[ad] typed=2 escapes=1 ");

    let second = window.wait_for("a second window in full screen", |window| window.find("second.*true width=1600"));
    window.xdotool(&format!("windowactivate --sync {second} key z F11"));
    window.wait_for("it to shrink", |window| window.find("second .z. .*false width=100"));
    window.xdotool("key F12");
    window.wait_for("it to close", |window| window.find("second.*").is_none().then_some(()));
    window.wait_for_title("[ad] typed=2 escapes=1 lefts=0 full=false");
    window.close_with("F12");
}
