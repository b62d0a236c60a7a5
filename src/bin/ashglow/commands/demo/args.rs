//! The demo's command line.

use std::path::PathBuf;

use ashglow::gpu::PresentMode;

use crate::options::{SceneOptions, one_of, parse_frames};
use crate::scenes;

pub const PRESENT_MODES: [(&str, PresentMode); 3] =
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
    pub(super) scene: PathBuf,
    /// Close the window after this many frames
    #[arg(long, value_name = "N", value_parser = parse_frames())]
    pub(super) frames: Option<u32>,
    /// When frames reach the screen
    #[arg(long, value_name = "MODE", default_value = "fifo", value_parser = one_of(&PRESENT_MODES))]
    pub(super) present_mode: PresentMode,
    /// Start with the overlay hidden
    #[arg(long)]
    pub(super) no_overlay: bool,
    #[command(flatten)]
    pub(super) options: SceneOptions,
}
