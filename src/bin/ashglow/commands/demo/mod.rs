//! `ashglow demo`: a scene in a window, under an overlay of controls and timings.

mod app;
mod charts;
mod overlay;
mod screenshots;
mod stage;
mod stats;
mod widgets;

use std::process::ExitCode;

use ashglow::gpu::{PresentMode, QueueDesc};
use ashglow::window::{self, WindowDesc};

use super::Outcome;
use crate::options::{SceneOptions, one_of, parse_frames};
use crate::scenes;

const PRESENT_MODES: [(&str, PresentMode); 3] =
    [("fifo", PresentMode::Fifo), ("mailbox", PresentMode::Mailbox), ("immediate", PresentMode::Immediate)];

const KEYS: &str = "\
Keys:
  H                   Hide or show the overlay
  Space               Pause or go on
  N                   Move on by one step
  Page Up, Page Down  Change the scene
  F12                 Save a screenshot in the current folder
  Escape              Close the window

Drop a file on the window to open it.";

#[derive(clap::Args)]
#[command(after_help = KEYS)]
pub struct Args {
    #[arg(default_value = scenes::DEFAULT, help = scenes::help())]
    scene: String,
    /// Close the window after this many frames
    #[arg(long, value_name = "N", value_parser = parse_frames())]
    frames: Option<u32>,
    /// When frames reach the screen
    #[arg(long, value_name = "MODE", default_value = "fifo", value_parser = one_of(&PRESENT_MODES))]
    present_mode: PresentMode,
    /// Start with the overlay hidden
    #[arg(long)]
    no_overlay: bool,
    #[command(flatten)]
    options: SceneOptions,
}

pub fn run(args: &Args) -> Outcome {
    let recipe = scenes::find(&args.scene, &SceneOptions { in_window: true, ..args.options.clone() })?;
    let desc = WindowDesc {
        present_mode: args.present_mode,
        file_drops: true,
        device: args.options.gpu.desc(),
        queue: QueueDesc { timing: true, ..QueueDesc::default() },
        ..WindowDesc::new("ashglow")
    };
    window::run_app(&desc, |host| app::DemoApp::new(args, &recipe, host))?;
    Ok(ExitCode::SUCCESS)
}
