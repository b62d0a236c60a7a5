//! `ashglow demo`: a scene in a window, under an overlay of controls and timings.

mod app;
mod args;
mod charts;
mod live_scene;
mod overlay;
mod screenshots;
mod stats;
mod widgets;

use std::process::ExitCode;

use ashglow::gpu::QueueDesc;
use ashglow::window::{self, WindowDesc};

pub use self::args::Args;
use super::Outcome;
use crate::options::SceneOptions;
use crate::scenes;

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
